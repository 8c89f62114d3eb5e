"""More workers, more seeds and more episodes. Wall time of the whole command."""

from benchmarks.timing import heading, row, scratch, sweep, timed

PARALLEL = {
    "one condition": "agent=pf noise.sigma=0.25 seeds.count=400",
    "a mixed study": "study=lee seeds.count=25",
}
CELLS = "agent=q,q_lambda noise.sigma=0.1,0.25"
SIZES = {
    "300 seeds, 3,000 episodes": f"{CELLS} seeds.count=300",
    "10 times the seeds": f"{CELLS} seeds.count=3000",
    "10 times the episodes": f"{CELLS} seeds.count=300 train.episodes=30000",
}
READ = "import sys, pandas; pandas.read_parquet(sys.argv[1])"


def run() -> None:
    heading("sweep", "1 worker, s", "2 workers, s", "times as fast")
    for name, overrides in PARALLEL.items():
        sweep(f"{overrides.rpartition(' ')[0]} seeds.count=1 train.episodes=1")  # compiles
        one, two = (sweep(f"{overrides} workers={workers}").wall for workers in (1, 2))
        row(name, f"{one:.1f}", f"{two:.1f}", f"{one / two:.2f}")

    heading("four conditions", "sweep, s", "sweep, MB", "report, s", "report, MB", "pandas reads the runs, s")
    for name, overrides in SIZES.items():
        with scratch() as store:
            trained, reported = sweep(overrides, store), sweep(f"report {overrides}", store)
            read = timed("-c", READ, str(store / "runs"))
        costs = (
            f"{value:,.{digits}f}"
            for c in (trained, reported)
            for value, digits in ((c.wall, 1), (c.megabytes, 0))
        )
        row(name, *costs, f"{read.wall:.1f}")
