"""What single runs learned, recomputed from the seed: values, policies and place fields."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from noisesweep.engine.parts import clean_features
from noisesweep.report.cells import Result, grouped
from noisesweep.report.document import Chart, Report
from noisesweep.report.map_sheet import Group, Panel, map_sheet
from noisesweep.report.maps import map_frame
from noisesweep.report.style import WIDTH
from noisesweep.report.view import View
from noisesweep.sweep.replay import replay_run
from noisesweep.world.exact import greedy_policy
from noisesweep.world.grid import MOVES, Grid

MOST_RUNS = 6
FIELDS = 4  # for each run
SCALES = {"value": "Value", "expected_visits": "Successor value"}
VALUES = (
    "The highest action value at what the agent sees in each state, less noise. Arrows are its greedy"
    " actions, where the squares have room for them."
)
PLACE_FIELDS = (
    "Each panel is one feature's successor value from every state under the greedy action: the discounted"
    " sum of that feature that the agent expects. For a square, which is ringed, that is its visits."
    " Rows, columns and features count from 0."
)


def chosen_run(view: View, result: Result, seed: int | None) -> tuple[int, int, str]:
    """Its seed, the phase of the task in which it ended, and its name."""
    seed = result.job.seeds[0].start if seed is None else int(seed)
    episodes, steps, diverged_at = result.read("episodes", "steps", "diverged_at").loc[[seed]].to_numpy()[0]
    phase = int(result.cell.world.task.phase_of(episodes, steps))
    words = [view.name(result), f"seed {seed}"]
    words += [f"after {phase} change{'s' * (phase > 1)} of task"] * (phase > 0)
    words += [] if np.isnan(diverged_at) else [f"diverged in episode {diverged_at:,.0f}"]
    return seed, phase, ", ".join(words)


def report(view: View, seed: int | None) -> Report:
    """Of each agent in each world and encoding, the first cell. Those that learn nothing come last."""
    # A run of an older version cannot be computed again.
    current = [result for result in view.results if result.store.stored_id(result.cell) == result.cell.id]
    drawable = [result for result in current if result.cell.world.grid_after(0)]
    drawable.sort(key=lambda result: result.cell["policy"] is None)
    groups = grouped(drawable, lambda r: (r.point.map_name, r.cell["agent"], r.cell["encoding"]))
    values, fields = [], []
    for result, *_ in list(groups.values())[:MOST_RUNS]:
        chosen, phase, title = chosen_run(view, result, seed)
        replay = replay_run(result.cell, chosen)
        job = replace(result.job, seeds=(range(chosen, chosen + 1),))
        stored = result.store.table("runs", [job], ["greedy_actions"]).to_pylist()[0]
        grid = result.cell.world.source.grids[phase]
        policy = greedy_policy(stored["greedy_actions"], grid.actions)
        best = np.where(grid.where("is_floor"), replay.values.max(axis=1), np.nan)
        values.append(Panel(title, grid, best, policy))
        setup = result.cell.setup
        if "W" in replay.weights and setup.perception.declares("IDENTITY") and not setup.plugins:
            clean = clean_features(setup)
            inputs = None if clean is None else clean[phase]
            fields.append(Group(title, _place_fields(grid, replay.weights["W"], policy, inputs)))
    return Report(
        charts=_charts(view, ("values", "Values and policy of one run", VALUES), [Group("", values)], "value")
        + _charts(view, ("place_fields", "Place fields of one run", PLACE_FIELDS), fields, "expected_visits")
    )


def _place_fields(
    grid: Grid, successors: np.ndarray, policy: np.ndarray, inputs: np.ndarray | None
) -> list[Panel]:
    """`inputs` are the features of each state; None for the one-hot."""
    floor = grid.where("is_floor")
    features = np.flatnonzero(floor if inputs is None else inputs[floor].any(axis=0))
    panels = []
    for feature in np.unique(
        features[np.linspace(0, len(features) - 1, FIELDS).round().astype(int)] if len(features) else []
    ):
        with np.errstate(all="ignore"):  # a diverged run's weights overflow
            by_action = successors[:, feature] if inputs is None else successors[:, feature] @ inputs.T
            field = np.where(floor, (by_action * policy.T).sum(axis=0), np.nan)
        if inputs is None:
            name = "row {}, column {}".format(*divmod(int(feature), grid.shape[1]))
            panels.append(Panel(name, grid, field, ringed=int(feature)))
        else:
            panels.append(Panel(f"feature {feature}", grid, field))
    return panels


def _frame(heading: str, panel: Panel, quantity: str) -> pd.DataFrame:
    actions = {} if panel.policy is None else dict(zip(MOVES, panel.policy.T, strict=False))
    name = f"{heading}: {panel.title}" if heading else panel.title
    return map_frame(panel.grid).assign(panel=name, **{quantity: panel.values}, **actions)


def _charts(view: View, about: tuple[str, str, str], groups: list[Group], quantity: str) -> list[Chart]:
    """Maps of one row have a figure of their own."""
    (name, title, caption), charts = about, []
    for strips in (False, True):
        alike = [
            Group(heading, kept)
            for heading, panels in groups
            if (kept := [panel for panel in panels if (panel.grid.shape[0] == 1) == strips])
        ]
        if alike:
            data = pd.concat(
                _frame(heading, panel, quantity) for heading, panels in alike for panel in panels
            )
            draw = partial(
                map_sheet, alike, view.words.labels.get(quantity, SCALES[quantity]), view.plot.width or WIDTH
            )
            charts.append(Chart(name + "_1d" * strips, title + " in 1D" * strips, caption, data, draw))
    return charts
