"""Draw a world with its optimal policy, and give its exact baselines."""

import numpy as np

from noisesweep.cli.text import number, print_table
from noisesweep.config.cell import Cell
from noisesweep.config.plan import Plan, label, varying
from noisesweep.world import exact
from noisesweep.world.grid import Grid

ARROWS = "<>v^"
DEFAULT_GAMMA = 0.95  # for an agent that has none


def run(plan: Plan) -> None:
    cells = list(
        {(job.cell.world, job.cell.cut, job.cell["agent.gamma"]): job.cell for job in plan.jobs}.values()
    )
    keys = varying(cells)
    for cell in cells:
        for phase, start in enumerate(cell.world.task.starts):
            title = label(cell, keys) if keys else cell.map_name
            print(f"{title}, after episode {start:,}" if start else title)
            _print_phase(cell, phase, cell.world.grid_after(start))


def _arrows(grid: Grid, policy: np.ndarray) -> list[str]:
    """Of equally good actions, the first is drawn."""
    symbols = zip("".join(grid.rows), grid.cells, policy.argmax(axis=1), strict=True)
    drawn = "".join(ARROWS[action] if kind.is_floor else symbol for symbol, kind, action in symbols)
    return [drawn[first : first + grid.shape[1]] for first in range(0, len(drawn), grid.shape[1])]


def _print_phase(cell: Cell, phase: int, grid: Grid | None) -> None:
    table = cell.world.task.tables[phase]
    gamma = DEFAULT_GAMMA if cell["agent.gamma"] is None else cell["agent.gamma"]
    best = {
        "quickest": exact.best_by_passage_time(table).policy,
        f"best at gamma={gamma:g}": exact.best_by_return(table, gamma).policy,
    }
    if grid:
        panels = [["map", *grid.rows], *([name, *_arrows(grid, policy)] for name, policy in best.items())]
        for line in zip(*panels, strict=True):
            print("   ".join(entry.ljust(max(grid.shape[1], 8)) for entry in line).rstrip())
    rows = []
    for name, policy in (best | {"chance": exact.uniform_policy(table)}).items():
        means = exact.episode(table, policy, cell.cut)
        row = {"policy": name, "passage time": number(exact.passage(table, policy).time)}
        row |= {"goal probability": f"{means.success:.6f}", "episode length": f"{means.length:,.4f}"}
        rows.append(row | {"episode reward": f"{means.reward:,.4f}"})
    print()
    print_table(rows)
    if (table.outcomes["terminated"] & ~table.outcomes["success"]).any():
        print("Passage time counts only successes; quickest is among the policies likeliest to succeed.")
    print(f"Episodes are cut at {cell.cut:,} steps.\n" if cell.cut else "Episodes are not cut.\n")
