"""Draw a world with its optimal policy, and give its exact baselines."""

import math

import numpy as np

from noisesweep.cli.preview_graph import print_graph
from noisesweep.cli.preview_hidden import print_bounds, print_pomdp, senses_of
from noisesweep.cli.text import counted, print_table
from noisesweep.config.cell import Cell
from noisesweep.config.naming import label, telling_keys
from noisesweep.config.plan import Plan
from noisesweep.world import exact
from noisesweep.world.graph import Graph
from noisesweep.world.grid import Grid
from noisesweep.world.pomdp import Pomdp
from noisesweep.world.table import Table

ARROWS = "<>v^"
MOST_VALUED = 12  # rows or columns of a map whose values are printed
ENDLESS = 1e7  # times the largest reward
DEFAULT_GAMMA = 0.95  # for an agent that has none


def run(plan: Plan) -> None:
    cells = list(
        {
            (job.cell.world, job.cell.cut, job.cell["agent.gamma"], senses_of(job.cell)): job.cell
            for job in plan.jobs
        }.values()
    )
    keys = telling_keys(cells)
    for cell in cells:
        for phase, start in enumerate(cell.world.task.starts):
            title = label(cell, keys) if keys else cell.map_name
            print(f"{title}, after {cell.world.task.unit} {start:,}" if start else title)
            if isinstance(cell.world.source, Pomdp):
                print_pomdp(cell, cell.world.source)
            else:
                _print_phase(cell, phase, cell.world.grid_after(start))
            print_bounds(cell, phase)


def _arrows(grid: Grid, actions: np.ndarray) -> list[str]:
    symbols = zip("".join(grid.rows), grid.cells, actions.tolist(), strict=True)
    drawn = "".join(ARROWS[action] if kind.is_floor else symbol for symbol, kind, action in symbols)
    return [drawn[first : first + grid.shape[1]] for first in range(0, len(drawn), grid.shape[1])]


def _best_actions(table: Table, richest: exact.Solution, gamma: float) -> dict[str, np.ndarray]:
    """One action for each state, to be both drawn and scored. Of equally paid ones, the quickest."""
    surest = exact.best_by_passage_time(table)
    return {
        "surest": surest.policy.argmax(axis=1),
        f"best at gamma={gamma:g}": np.where(richest.policy > 0, surest.values, -np.inf).argmax(axis=1),
    }


def _figure(value: float, decimals: int = 4) -> str:
    if not math.isfinite(value):
        return "-"
    return f"{value:.3e}" if 0 < abs(value) < 1e-3 else f"{value:,.{decimals}f}"


def _print_values(grid: Grid, values: np.ndarray, gamma: float) -> None:
    symbols = zip("".join(grid.rows), grid.cells, values, strict=True)
    texts = [f"{value:z.3f}" if kind.is_floor else symbol for symbol, kind, value in symbols]
    print(f"\nEach square's best return at gamma={gamma:g}:")
    for row in np.reshape(texts, grid.shape):
        print("  ".join(text.rjust(max(map(len, texts))) for text in row))


def _print_scores(table: Table, policies: dict[str, np.ndarray], cut: int | None) -> None:
    rows = []
    for name, policy in policies.items():
        means, passage = exact.scores(table, policy, cut)
        row = {"policy": name, "passage time": _figure(passage.time, 2)}
        row |= {"goal probability": _figure(means.success, 6), "episode length": _figure(means.length)}
        rows.append(row | {"episode reward": _figure(means.reward)})
    print(f"\nWith a time limit of {counted(cut, 'step')}:" if cut else "\nWith no time limit:")
    print_table(rows)


def _print_phase(cell: Cell, phase: int, grid: Grid | None) -> None:
    table, cut = cell.world.task.tables[phase], cell.cut
    gamma = DEFAULT_GAMMA if cell["agent.gamma"] is None else cell["agent.gamma"]
    richest = exact.best_by_return(table, gamma)
    best = _best_actions(table, richest, gamma)
    if gamma == 1:  # the solver's stand-in for an endless sum is a huge one
        endless = np.abs(richest.values) > ENDLESS * np.abs(table.outcomes["reward"]).max()
        richest = richest._replace(
            values=np.where(endless, np.copysign(np.inf, richest.values), richest.values)
        )
    has_goal = table.outcomes["success"].any()
    if not has_goal:
        del best["surest"]
    if isinstance(source := cell.world.source, Graph):
        print_graph(source, phase, richest, gamma)
    if grid:
        panels = [["map", *grid.rows], *([name, *_arrows(grid, actions)] for name, actions in best.items())]
        for line in zip(*panels, strict=True):
            print("   ".join(entry.ljust(max(grid.shape[1], 8)) for entry in line).rstrip())
        if max(grid.shape) <= MOST_VALUED:
            _print_values(grid, richest.values.max(axis=1), gamma)
    policies = {name: np.eye(table.actions)[actions] for name, actions in best.items()}
    policies["chance"] = exact.uniform_policy(table)
    if cut:
        _print_scores(table, policies, cut)
        print(f"The optimum, which may heed the steps left, earns {_figure(exact.most_reward(table, cut))}.")
    _print_scores(table, policies, None)
    if has_goal:
        print("\nPassage time is the mean length of the episodes that reach a goal.")
    if has_goal and (table.outcomes["terminated"] & ~table.outcomes["success"]).any():
        print("Quickest is among the policies that, with no time limit, are likeliest to reach one.")
    print()
