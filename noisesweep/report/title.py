"""A report's title: the user's, the study's, or one made from the sweep."""

from collections.abc import Iterable, Sequence

from noisesweep.config.cell import Cell
from noisesweep.config.plan import Plan, show
from noisesweep.report.lineup import MOST_LISTED, joined
from noisesweep.report.style import agent_label
from noisesweep.report.words import Words, chosen

LONGEST_DESCRIPTION = 100  # characters that still read as a title
NOISES = {
    "sigma": "observation",
    "dropout": "dropout",
    "spikes": "spiking",
    **dict.fromkeys(("T", "drift", "slip", "sideways"), "movement"),
    "reward": "reward",
}


def title_of(plan: Plan, own: str = "") -> str:
    """`own` is that of the study's layout. Its description will do only for the sweep that it describes."""
    description = " ".join(plan.study.description.split()).removesuffix(".")
    apt = len(description) <= LONGEST_DESCRIPTION and all(word.startswith("study=") for word in plan.choosing)
    return plan.report.title or own or description * apt or _from_sweep(plan)


def _from_sweep(plan: Plan) -> str:
    cells, words = [job.cell for job in plan.jobs], Words(plan.report.labels)
    agents = (chosen(words.labels, "agent", cell["agent"]) or agent_label(cell["agent"]) for cell in cells)
    worlds = (show(words.value("env.map", cell.map_name)) for cell in cells)
    noise = f" under {_joined(kinds, 'kinds of')} noise" if (kinds := _noises(cells)) else ""
    return f"{_joined(agents, 'agents')}{noise} on {_joined(worlds, 'worlds')}"


def _noises(cells: Sequence[Cell]) -> list[str]:
    built_in = [
        kind
        for key, kind in NOISES.items()
        if any(cell[f"noise.{key}"] or cell[f"test.noise.{key}"] for cell in cells)
    ]
    return built_in + [cell["noise"] for cell in cells if cell["noise"]]


def _joined(names: Iterable[str], plural: str) -> str:
    distinct = dict.fromkeys(names)
    return joined(distinct) if len(distinct) <= MOST_LISTED else f"{len(distinct)} {plural}"
