"""Five workloads through the command, each beside the JAX baseline."""

import statistics
import subprocess
import sys

from benchmarks.timing import heading, nanoseconds_per_step, row

NOISY = "noise.sigma=0.25 agent.lambda=0.7"
# The overrides, and enough runs for a few seconds.
WORKLOADS = {
    "heated1d-q": ("env=heated1d agent=q noise.T=3", 10_000),
    "grid1d-q_lambda": (f"env=grid1d agent=q_lambda {NOISY}", 1500),
    "grid1d-pf": (f"env=grid1d agent=pf {NOISY}", 500),
    "grid2d-q_lambda": (f"env=grid2d agent=q_lambda {NOISY}", 600),
    "grid2d-pf": (f"env=grid2d agent=pf {NOISY}", 80),
}


def run() -> None:
    heading("workload", "JAX, ns a step", "noisesweep, ns a step", "times as fast")
    ratios = []
    for name, (overrides, runs) in WORKLOADS.items():
        theirs = float(subprocess.check_output([sys.executable, "-m", "benchmarks.baseline", name]))
        ours = nanoseconds_per_step(overrides, runs)
        ratios.append(theirs / ours)
        row(f"`{name}`", f"{theirs:,.1f}", f"{ours:,.1f}", f"{ratios[-1]:.1f}")
    row("geometric mean", "", "", f"{statistics.geometric_mean(ratios):.1f}")
