"""A plan as one primary config that gives the same cells and seeds."""

from typing import Any

from noisesweep.config.groups import GROUPS
from noisesweep.config.layers import Values
from noisesweep.config.map_names import shipped_maps
from noisesweep.config.plan import Plan
from noisesweep.config.sharing.blocks import factored
from noisesweep.config.sharing.report import as_mapping
from noisesweep.config.sharing.text import literal


def as_config(plan: Plan) -> dict[str, Any]:
    """What all cells share is nested at the top level. The rest is a study, written in place."""
    short = {str(file): name for name, file in shipped_maps().items()}
    points = [
        {k: short.get(v, v) if k == "env.map" else v for k, v in point.items()} for point in plan.points
    ]
    shared, blocks = factored(points)
    defaults: list[Any] = [{group: shared[group]} for group in GROUPS if group in shared]
    settings = {key: value for key, value in shared.items() if key not in GROUPS}
    settings |= {"output": str(plan.output), "workers": plan.workers}
    if plan.slurm:
        defaults.append({"override hydra/launcher": "submitit_slurm"})
        settings |= {f"hydra.launcher.{key}": value for key, value in plan.slurm.items()}
    study = {"description": literal(plan.study.description), "report": plan.study.report, "blocks": blocks}
    settings |= {f"study.{key}": value for key, value in study.items() if value}
    settings |= {"report": report} if (report := as_mapping(plan.report)) else {}
    return {"defaults": [*defaults, "_self_"], **_nested(settings)}


def _nested(values: Values) -> dict[str, Any]:
    tree: dict[str, Any] = {}
    for key, value in values.items():
        *sections, name = key.split(".")
        branch = tree
        for section in sections:
            branch = branch.setdefault(section, {})
        branch[name] = value
    return tree
