"""From the engine's batch of runs to rows of the three tables."""

import time
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from noisesweep import engine
from noisesweep.config.cell import Cell
from noisesweep.engine.file_terms import in_file_terms
from noisesweep.store import derived
from noisesweep.store.chunk import Entry, Rows
from noisesweep.store.marker import versions
from noisesweep.store.tables import plugin_columns, repeated, schemas

if TYPE_CHECKING:
    from noisesweep.engine.simulate import Batch

FEW_ROWS = 100
_repeated_before = lru_cache(256, typed=True)(repeated)  # small cells spend most of their time here


def tabulate(cell: Cell, seeds: range, batch: "Batch") -> Rows:
    numbers, batch = np.arange(seeds.start, seeds.stop), in_file_terms(cell.world, batch)

    def over_time(rows: np.ndarray) -> dict[str, Any]:
        return {"cell": cell.id, "seed": numbers.repeat(rows.shape[1]), **_fields(rows)}

    greedy = _lists(batch.greedy, np.full(batch.checkpoints.size, batch.greedy.shape[2]))
    columns = {
        "curves": over_time(batch.curves),
        "checkpoints": over_time(batch.checkpoints) | {"greedy_actions": greedy},
        "runs": cell.columns | plugin_columns(cell.description) | {"seed": numbers} | _outcomes(cell, batch),
    }
    origin = {
        "engine": engine.VERSION,
        "revisions": cell.versions,
        "parts": sorted(cell.part_versions),
        "noisy": cell.setup.is_noisy,
        "plugins": cell.plugins,
        "regions": derived.region_digests(cell),
        "versions": versions(),
    } | ({derived.SETTINGS: True} if cell.plugins else {})
    entry = Entry(cell.id, seeds, round(time.time(), 3), cell.description, origin)
    return Rows(entry, {name: _table(schema, columns[name]) for name, schema in schemas().items()})


def _fields(records: np.ndarray) -> dict[str, np.ndarray]:
    return {name: records[name].ravel() for name in records.dtype.names or ()}


def _lists(values: np.ndarray, lengths: np.ndarray) -> pa.Array:
    return pa.ListArray.from_arrays(np.concatenate([[0], lengths.cumsum()]).astype(np.int32), values.ravel())


def _outcomes(cell: Cell, batch: "Batch") -> dict[str, Any]:
    summaries = _fields(batch.summaries) | _fields(batch.scores)
    rollout, diverged_at = summaries.pop("rollout"), summaries["diverged_at"]
    lengths = np.abs(rollout) + 1
    paths = batch.paths[:, : lengths.max()]
    walked = np.arange(paths.shape[1]) < lengths[:, None]
    path = _lists(paths[walked], lengths)
    return {
        **summaries,
        **derived.of_paths(cell, path, rollout > 0),
        **_of_the_test(cell, batch.tallies),
        "diverged_at": pa.array(diverged_at, mask=diverged_at == 0),
        "passage_time": pa.array(rollout, mask=rollout < 0),
        "path": path,
        "greedy_actions": _lists(batch.greedy[:, -1], np.full(len(rollout), batch.greedy.shape[2])),
    }


def _of_the_test(cell: Cell, tallies: np.ndarray) -> dict[str, Any]:
    if not cell["test.episodes"]:
        return {}
    goals, counts = np.split(tallies, [cell.world.source.states], axis=1)
    shares = zip(cell.world.regions, counts.T / cell["test.episodes"], strict=True)
    commonest = pa.array(goals.argmax(axis=1), pa.int64(), mask=~goals.any(axis=1))
    return {"test_goal": commonest} | {f"test_{derived.REGION}{region.name}": each for region, each in shares}


def _table(declared: pa.Schema, columns: dict[str, Any]) -> pa.Table:
    """A column that is not declared takes the type of its values."""
    count, types = len(columns["seed"]), dict(zip(declared.names, declared.types, strict=True))

    def array(name: str) -> pa.Array:
        values, kind = columns.get(name), types.get(name)
        if isinstance(values, np.ndarray):
            missing = np.isnan(values) if values.dtype.kind == "f" else None
            return pa.array(values, kind, mask=missing if missing is not None and missing.any() else None)
        if isinstance(values, pa.Array):
            return values
        if isinstance(values, float):  # as a fractional T is, whose column then widens
            kind = pa.float64()
        return (_repeated_before if count <= FEW_ROWS else repeated)(values, count, kind)

    return pa.table({name: array(name) for name in types | columns})
