"""What a command costs apart from training."""

from benchmarks.timing import heading, row, scratch, sweep, timed

TINY = "train.episodes=10 seeds.count=1"
THOUSAND = f"{TINY} agent.alpha=range(0.01,0.405,0.01) noise.sigma=range(0.01,0.255,0.01)"
API = "import sys, noisesweep; noisesweep.run(*sys.argv[1:])"


def run() -> None:
    heading("command", "seconds")
    with scratch() as folder:
        sweep(f"{TINY} noise.sigma=0.1")
        costs = {
            "`--help`": timed("-m", "noisesweep", "--help"),
            "a tiny run": sweep(f"{TINY} noise.sigma=0.1"),
            "the same from Python": timed(
                "-c", API, *TINY.split(), "noise.sigma=0.1", f"output={folder / 'api'}"
            ),
            "a tiny run of `pf`, compiling it first": sweep(
                f"{TINY} agent=pf noise.sigma=0.25", environment={"NUMBA_CACHE_DIR": str(folder / "cache")}
            ),
            "1,000 tiny conditions": sweep(THOUSAND, folder / "store"),
            "finding those complete": sweep(THOUSAND, folder / "store"),
        }
    for name, cost in costs.items():
        row(name, f"{cost.wall:.1f}")
