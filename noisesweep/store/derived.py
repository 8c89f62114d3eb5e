"""The columns of `runs` that follow from a run's path and curve, and from its cell's settings.

So a region can be named, and a run of an older version completed, without computing the run again.
"""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from noisesweep.config.cell import Cell
from noisesweep.engine.recording import FINAL_EPISODES
from noisesweep.store.chunk import Entry, Rows
from noisesweep.store.tables import plugin_columns, repeated

REGION = "region_"
ROUTE = "heated_route"  # a region of this name also fills the column that it had before there were regions
SETTINGS = "plugin_columns"  # in a chunk's origin, if its plugins' settings are columns
Columns = dict[str, pa.Array]
Reader = Callable[[str, list[str]], pa.Table]  # of a chunk: some columns of a table


def region_digests(cell: Cell) -> dict[str, str]:
    """For a chunk's origin, which says what its region columns mean."""
    return {
        each.name: hashlib.sha256(repr(each[1:]).encode()).hexdigest()[:12] for each in cell.world.regions
    }


def is_outdated(entry: Entry, cell: Cell) -> bool:
    return bool(entry.origin.get("regions") != region_digests(cell))


def is_derived(column: str) -> bool:
    return column in ("goal", "final_reward", ROUTE) or column.startswith(REGION)


def region_columns(cell: Cell) -> dict[str, str]:
    """By name, the column of each region's share: of the test's episodes, or else of the one rollout."""
    return {
        each.name: "test_" * bool(cell["test.episodes"]) + REGION + each.name for each in cell.world.regions
    }


def region_schema(cell: Cell) -> pa.Schema:
    return pa.schema([(REGION + region.name, pa.float64()) for region in cell.world.regions])


def of_paths(cell: Cell, paths: pa.Array, arrived: np.ndarray) -> Columns:
    states, edges = paths.flatten().to_numpy(), paths.offsets.to_numpy()
    edges = edges - edges[0]
    columns = {"goal": pa.array(states[edges[1:] - 1], pa.int64(), mask=~arrived)}
    for region in cell.world.regions:
        visited = np.logical_or.reduceat(np.isin(states, region.states), edges[:-1])
        counted = arrived & ~visited if region.avoid else visited
        columns[REGION + region.name] = pa.array(counted.astype(float))
        if region.name == ROUTE:
            columns[ROUTE] = pa.array(counted, mask=~arrived)
    return columns


def _final_rewards(curves: pa.Table, runs: int) -> pa.Array:
    """Added up in the engine's order."""
    last = curves["reward"].to_numpy().reshape(runs, -1)[:, -FINAL_EPISODES:]
    return pa.array(last.cumsum(axis=1)[:, -1] / last.shape[1])


def updated(
    runs: pa.Table, entry: Entry, cell: Cell, read: Reader, wanted: list[str] | None = None
) -> pa.Table:
    """An outdated chunk's runs, with the cell's regions. A step budget's curve cannot give final reward."""
    rollouts = read("runs", ["path", "passage_time"]).combine_chunks()
    arrived = rollouts["passage_time"].is_valid().to_numpy()
    columns = of_paths(cell, rollouts["path"].chunk(0), arrived)
    if (
        "regions" not in entry.origin
        and cell["train.episodes"]
        and "final_reward" in (wanted or ["final_reward"])
    ):
        columns["final_reward"] = _final_rewards(read("curves", ["reward"]), len(rollouts))
    kept = {name: runs[name] for name in runs.column_names if not name.startswith(REGION)}
    return pa.table(kept | columns)


def lacking_settings(entry: Entry) -> dict[str, Any]:
    """By column, the plugins' settings that an older chunk has only in `params`."""
    return plugin_columns(entry.config) if entry.origin["plugins"] and SETTINGS not in entry.origin else {}


def with_settings(runs: pa.Table, entry: Entry) -> pa.Table:
    columns = {name: repeated(value, len(entry.seeds)) for name, value in lacking_settings(entry).items()}
    return pa.table({name: runs[name] for name in runs.column_names} | columns) if columns else runs


def rows_with_settings(rows: Rows) -> Rows:
    if not lacking_settings(rows.entry):
        return rows
    entry = replace(rows.entry, origin={**rows.entry.origin, SETTINGS: True})
    return Rows(entry, {**rows.tables, "runs": with_settings(rows.tables["runs"], rows.entry)})


def updated_rows(rows: Rows, cell: Cell) -> Rows:
    runs = updated(
        rows.tables["runs"], rows.entry, cell, lambda table, names: rows.tables[table].select(names)
    )
    entry = replace(rows.entry, origin={**rows.entry.origin, "regions": region_digests(cell)})
    return Rows(entry, {**rows.tables, "runs": runs})
