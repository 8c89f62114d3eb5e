"""A report's options as the `report:` of a YAML file that gives them again."""

from dataclasses import asdict
from typing import Any

from noisesweep.config.report_options import Plot, Recovery, ReportOptions, Selection
from noisesweep.config.sharing.text import literal


def as_mapping(options: ReportOptions) -> dict[str, Any]:
    figures = [
        _given(name=each.name, title=each.title, caption=each.caption, where=_where(each.where))
        | _changed(each.plot, options.plot)
        for each in options.figures
    ]
    contrasts = [
        _given(name=each.name, compare=each.compare, where=_where(each.where), metric=each.metric)
        for each in options.contrasts
    ]
    recovery = {} if options.recovery == Recovery() else asdict(options.recovery)
    return literal(
        _given(name=options.name, title=options.title)
        | _changed(options.plot, Plot())
        | _given(labels=options.labels, colors=options.colors, recovery=recovery)
        | _given(contrasts=contrasts, figures=figures)
    )


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value or value == ""}


def _where(selection: Selection) -> dict[str, Any]:
    return {key: values if len(values) > 1 else values[0] for key, values in selection.items()}


def _changed(plot: Plot, beneath: Plot) -> dict[str, Any]:
    return {name: value for name, value in asdict(plot).items() if value != getattr(beneath, name)}
