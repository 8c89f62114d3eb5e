"""A plan as one primary config that gives the same cells and seeds."""

import json
from typing import Any

from noisesweep.config.groups import GROUPS
from noisesweep.config.layers import Axes, Values
from noisesweep.config.map_names import shipped_maps
from noisesweep.config.plan import Plan
from noisesweep.config.reporting.writing import as_mapping

_WORLD = {"env.gym", "env.gym_options"}  # options go with their world, so these stay in one layer


def as_config(plan: Plan) -> dict[str, Any]:
    """What all cells share is nested at the top level. The rest is a study, written in place."""
    short = {str(file): name for name, file in shipped_maps().items()}
    points = [
        {k: short.get(v, v) if k == "env.map" else v for k, v in point.items()} for point in plan.points
    ]
    shared = {k: v for k, v in points[0].items() if all(k in point and point[k] == v for point in points)}
    if any(key in point and key not in shared for point in points for key in _WORLD):
        shared = {key: value for key, value in shared.items() if key not in _WORLD}
    defaults: list[Any] = [{group: shared[group]} for group in GROUPS if group in shared]
    settings = {key: value for key, value in shared.items() if key not in GROUPS}
    settings |= {"output": str(plan.output), "workers": plan.workers}
    if plan.slurm:
        defaults.append({"override hydra/launcher": "submitit_slurm"})
        settings |= {f"hydra.launcher.{key}": value for key, value in plan.slurm.items()}
    blocks = _joined([{key: value for key, value in point.items() if key not in shared} for point in points])
    study = {
        "description": plan.study.description,
        "report": plan.study.report,
        "blocks": any(blocks) and blocks,
    }
    settings |= {f"study.{key}": value for key, value in study.items() if value}
    settings |= {"report": report} if (report := as_mapping(plan.report)) else {}
    return json.loads(json.dumps({"defaults": [*defaults, "_self_"], **_nested(settings)}))


def _nested(values: Values) -> dict[str, Any]:
    tree: dict[str, Any] = {}
    for key, value in values.items():
        *sections, name = key.split(".")
        branch = tree
        for section in sections:
            branch = branch.setdefault(section, {})
        branch[name] = value
    return tree


def _joined(points: list[Values]) -> list[Values]:
    """Few blocks with the same points: those that differ in one key alone become one, key by key."""
    blocks: list[Axes] = [{key: [value] for key, value in point.items()} for point in points]
    for key in reversed(
        dict.fromkeys(key for point in points for key in point if not key.startswith("tune."))
    ):
        alike: dict[str, Axes] = {}
        for block in blocks:
            first = alike.setdefault(repr(sorted((block | {key: [key in block]}).items())), block)
            if first is not block and key in block:
                first[key] += block[key]
        blocks = list(alike.values())
    distinct = (
        {key: list({repr(v): v for v in values}.values()) for key, values in b.items()} for b in blocks
    )
    return [
        {key: values if len(values) > 1 else values[0] for key, values in block.items()} for block in distinct
    ]
