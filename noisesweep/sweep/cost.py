"""What a cell's runs need: to size chunks, to choose a kernel, and to refuse a huge sweep."""

from collections.abc import Hashable, Sequence
from functools import lru_cache

from noisesweep import limits, seeds
from noisesweep.config.cell import Cell
from noisesweep.config.plan import Job
from noisesweep.engine.assembly import part_records
from noisesweep.engine.faults import blaming
from noisesweep.engine.senses import seen_features
from noisesweep.engine.setup import Setup
from noisesweep.errors import NoisesweepError
from noisesweep.kernels.layout import Record
from noisesweep.kernels.packing import Plan

CHUNK_BYTES = 48 * 2**20  # of results in memory
PRICE = 0.3  # seconds to save by a kernel for one size. It takes about 1 s, but later sweeps have it free
SMALL = 256  # features; up to there, knowing the size lets the compiler unroll
QUICKEST_STEP = 1e-8  # seconds, with features


def kind_of(cell: Cell) -> Hashable:
    """Equal for cells whose steps cost alike: the same parts, sizes and counts, whatever their rates."""
    source = cell.world.source
    settings = (value for key, value in cell.settings.items() if key != "noise.T")  # which is in the table
    counts = tuple(bool(value) if isinstance(value, float) else value for value in settings)
    return tuple(cell.code.values()), source.states, source.actions, counts


def repays_specialising(setup: Setup, runs: int, seconds: float) -> bool:
    """Of so many runs, which take so many seconds on the kernel for any size, or 0 if that is not known."""
    seconds = max(seconds, runs * (setup.steps or setup.episodes or 0) * QUICKEST_STEP * (not setup.tabular))
    if seconds < PRICE:
        return False
    saving = 0.05 if seen_features(setup) > SMALL else 0.1 if setup.tabular else 0.35
    return seconds * saving > PRICE


def run_bytes(cell: Cell) -> int:
    """Of the state of a run's parts."""
    setup = cell.setup
    with blaming(setup.plugins):
        return Plan(Record(part_records(setup))).bytes


@lru_cache(maxsize=1024)
def output_bytes(cell: Cell) -> int:
    """Of one run's results while they are in memory."""
    setup, source = cell.setup, cell.world.source
    by_state = (setup.checkpoint_rows + bool(setup.test)) * source.states
    return 120 * setup.curve_rows + 12 * by_state + 4 * setup.rollout_steps + 2 * len(source.text) + 500


def check_limits(jobs: Sequence[Job]) -> None:
    rows, checked = 0, set()
    for job in jobs:
        cell = job.cell
        rows += (seeds.count(job.seeds) + (job.search.budget if job.search else 0)) * cell.setup.curve_rows
        if (kind := (kind_of(cell), cell.world.source)) in checked:
            continue
        checked.add(kind)
        try:
            size = run_bytes(cell)
        except NoisesweepError:
            if not cell.plugins:
                raise
            continue  # a plugin's fault, which fails its own cells and no others
        except MemoryError:
            size = limits.BYTES_PER_RUN + 1
        if size > limits.BYTES_PER_RUN:
            raise NoisesweepError(
                f"agent={cell['agent']} with perception={cell['perception']} needs over"
                f" {limits.BYTES_PER_RUN // 2**30} GiB a run on {cell.world.source.states:,} states;"
                " draw a smaller map, or use fewer features"
            )
    if rows > limits.CURVE_ROWS:
        raise NoisesweepError(
            f"the sweep has {rows:,} runs × episodes, over the limit of {limits.CURVE_ROWS:,};"
            " lower seeds.count or train.episodes"
        )
