"""The columns of the store's three tables, and how rows gain those that came after them."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

import pyarrow as pa

from noisesweep.config.groups import GROUPS
from noisesweep.config.settings import RULES, cell_columns

# A column that has held two of these takes the later.
_TYPES = {
    type(None): pa.null(),
    bool: pa.bool_(),
    int: pa.int64(),
    float: pa.float64(),
    str: pa.string(),
}
_INTEGERS = pa.list_(pa.int32())


def _fields(kind: pa.DataType, names: str) -> list[tuple[str, pa.DataType]]:
    return [(name, kind) for name in names.split()]


_POSITION = [("cell", pa.string()), *_fields(pa.int64(), "seed episode step")]
_OUTCOME = [
    *_fields(pa.int64(), "seed steps episodes cut_episodes"),
    *_fields(pa.float64(), "cumulative_reward final_reward final_length mean_length"),
    *_fields(pa.int64(), "diverged_at passage_time goal"),
    *_fields(pa.float64(), "test_length test_reward test_success"),
    ("test_goal", pa.int64()),
    ("heated_route", pa.bool_()),
    *_fields(_INTEGERS, "path greedy_actions"),
]


def schemas() -> dict[str, pa.Schema]:
    """The columns that every store has. Its `runs` also has any that some cell or batch brought."""
    settings = [(name, _TYPES[entry.kind]) for name, entry in cell_columns().items()]
    return {
        "curves": pa.schema([*_POSITION, *_fields(pa.float64(), "length reward")]),
        "checkpoints": pa.schema([*_POSITION, ("epsilon", pa.float64()), ("greedy_actions", _INTEGERS)]),
        "runs": pa.schema([*settings, *_OUTCOME]),
    }


def plugin_columns(config: Mapping[str, Any]) -> dict[str, Any]:
    """The settings in a cell's description that only plugins know, by column."""
    return {_plugin_column(key): value for key, value in config.items() if "." in key and key not in RULES}


@cache
def _plugin_column(key: str) -> str:
    """An agent's go by their names, and other parts' take their group's too. No two keys get one column."""
    taken = schemas()["runs"].names
    short = key.removeprefix("agent.")
    if short in taken or short.startswith((*(f"{group}_" for group in GROUPS), "test_", "region_")):
        short = key
    return key if short.replace(".", "_") in taken else short.replace(".", "_")


def covering(found: Iterable[pa.Schema]) -> pa.Schema:
    """The schema of `runs` that has room for all these."""
    declared, order = schemas()["runs"], list(_TYPES.values())
    types = {field.name: field.type for field in declared}
    for field in (field for schema in distinct(found) for field in schema):
        if types.setdefault(field.name, field.type) != field.type:
            types[field.name] = max(types[field.name], field.type, key=order.index)
    names = [*declared.names, *sorted(types.keys() - set(declared.names))]
    return pa.schema([(name, types[name]) for name in names])


def distinct(found: Iterable[pa.Schema]) -> list[pa.Schema]:
    seen: list[pa.Schema] = []
    for schema in found:
        if schema not in seen:
            seen.append(schema)
    return seen


def repeated(value: Any, count: int, kind: pa.DataType | None = None) -> pa.Array:
    return pa.repeat(pa.scalar(value, kind), count)


def conform(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """A column that the rows lack gets the value that means its setting is absent."""
    if table.schema == schema:
        return table
    absent, own = {name: entry.absent for name, entry in cell_columns().items()}, set(table.column_names)
    columns = [
        table[field.name] if field.name in own else repeated(absent.get(field.name), len(table), field.type)
        for field in schema
    ]
    return pa.Table.from_arrays(columns, schema=schema)  # which casts
