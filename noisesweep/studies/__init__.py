"""A folder per study, named as its file's `report` key. Each has a `layout.py`, which makes its report.

Every sweep imports this package and each study's `__init__.py`, so they import nothing that is slow.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from noisesweep.config.cell import Cell
from noisesweep.config.plan import Plan
from noisesweep.config.reporting.declared import LAYOUTS
from noisesweep.studies.papers import Published

if TYPE_CHECKING:
    from noisesweep.report.document import Report


def build_report(plan: Plan, seed: int | None = None) -> "Report":
    from noisesweep.report.build import build

    name = plan.study.report
    return build(plan, seed, import_module(f"{__name__}.{name}.layout").layout if name else None)


def published(cell: Cell) -> Published | None:
    """What a paper prints for this cell, from the first study that has it."""
    studies = (import_module(f"{__name__}.{name}") for name in LAYOUTS)
    return next(
        filter(None, (study.published(cell) for study in studies if hasattr(study, "published"))), None
    )
