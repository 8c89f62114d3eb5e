"""Fitting the keys to a sweep. What it lacks is a fault, or is dropped if the sweep was narrowed since."""

import itertools
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any

from noisesweep.config.plan import listed
from noisesweep.config.report_options import (
    TIMES,
    Contrast,
    OwnFigure,
    Plot,
    Recovery,
    ReportOptions,
    Selection,
)
from noisesweep.config.reporting import values
from noisesweep.config.reporting.declared import PLOT
from noisesweep.config.reporting.entries import ANY_KEY, Entry, Tree
from noisesweep.config.reporting.vocabulary import Lacking, Unknown, Vocabulary
from noisesweep.config.settings import TEST_METRICS
from noisesweep.errors import NoisesweepError


class _Dropped(Exception):
    """An entry no longer applies."""


@contextmanager
def _at(*entries: Entry) -> Iterator[None]:
    """Blame a fault on these entries: on one that was written for this very sweep, if there is one."""
    try:
        yield
    except NoisesweepError as error:
        entry = min(reversed(entries), key=lambda entry: entry.given.narrowed)
        if isinstance(error, Unknown) and entry.given.general:
            if "did you mean" in str(error):
                logging.getLogger("noisesweep").warning(
                    "%s: %s is unused: %s", entry.given.file, entry.key, error
                )
            raise _Dropped from None
        if isinstance(error, Lacking) and entry.given.narrowed:
            raise _Dropped from None
        with entry.given.blaming():
            key = entry.key.partition(f".compare.{ANY_KEY}")[0]
            raise NoisesweepError(" ".join(f"{key}: {error}".splitlines())) from None


def _kept(entry: Entry, find: Callable[[Any], Any]) -> tuple[Any, ...]:
    """Those of its values that the sweep still has."""
    found = []
    for value in entry.value:
        with suppress(_Dropped), _at(entry):
            found.append(find(value))
    return tuple(dict.fromkeys(found))


def value_of(tree: Tree, name: str) -> Any:
    return tree[name].value if name in tree else None


def fitted(tree: Tree, sweep: Vocabulary) -> ReportOptions:
    plot, figures, contrasts, recovery = Plot(), [], [], Recovery()
    for name in (name for name in PLOT if name in tree):
        with suppress(_Dropped):
            plot = _with(plot, name, tree[name], sweep, {})
    _check_scales(plot, tree)
    for name, own in tree.get("figures", {}).items():
        with suppress(_Dropped):
            figures.append(_figure(name, own, plot, sweep))
    for name, own in tree.get("contrasts", {}).items():
        with suppress(_Dropped):
            contrasts.append(_contrast(name, own, sweep))
    with suppress(_Dropped):
        recovery = _recovery(tree.get("recovery", {}), sweep)
    for one, other in itertools.combinations(figures, 2):
        if one.name.casefold() == other.name.casefold():  # as on Windows and macOS
            raise NoisesweepError(
                f"report.figures: {one.name} and {other.name} would share files; rename one"
            )
    return ReportOptions(
        name=value_of(tree, "name"),
        title=value_of(tree, "title"),
        plot=plot,
        labels=_by_name(tree.get("labels", {}), partial(sweep.name, of_a_line=False)),
        colors=_by_name(tree.get("colors", {}), partial(sweep.name, of_a_line=True)),
        recovery=recovery,
        contrasts=tuple(contrasts),
        figures=tuple(figures),
    )


def _by_name(tree: Tree, find: Callable[[str], str]) -> dict[str, str]:
    found = {}
    for name, entry in tree.items():
        with suppress(_Dropped), _at(entry):
            found[find(name)] = entry.value
    return {name: value for name, value in found.items() if value is not None}


def _with(plot: Plot, name: str, entry: Entry, sweep: Vocabulary, where: Selection) -> Plot:
    value = getattr(Plot, name) if entry.value is None else entry.value
    if value and name in ("series", "panels"):
        value = _kept(entry, sweep.key) or None
    elif value and name == "x":
        with _at(entry):
            value = sweep.key(value, *TIMES)
    elif name == "metric":
        _check_metric(entry, sweep, where)
    return replace(plot, **{name: value})


def _check_metric(entry: Entry, sweep: Vocabulary, where: Selection) -> None:
    with _at(entry):
        if entry.value in TEST_METRICS and not any(each["test.episodes"] for each in sweep.chosen(where)):
            raise Lacking(f"{entry.value} needs a test; add test.episodes=20, here and to the sweep")


def _check_scales(plot: Plot, tree: Tree) -> None:
    for axis in "xy":
        ends, own = (
            getattr(plot, f"{axis}lim"),
            [tree[n] for n in (f"{axis}scale", f"{axis}lim") if n in tree],
        )
        if getattr(plot, f"{axis}scale") == "log" and any(end is not None and end <= 0 for end in ends):
            with _at(*own):
                raise NoisesweepError(f"a log scale has no 0, so {axis}lim must lie above it, or be null")


def _selection(tree: Tree, sweep: Vocabulary) -> Selection:
    selection = {}
    for name, entry in tree.items():
        with _at(entry):
            key = sweep.key(name)
        selection[key] = _kept(entry, partial(sweep.value, key))
    _check_met(selection, list(tree.values()), sweep)
    return sweep.widened(selection, selection)


def _check_met(selection: Selection, entries: list[Entry], sweep: Vocabulary) -> None:
    if not sweep.chosen(selection):
        with _at(*entries):
            wanted = " ".join(f"{key}={listed(values)}" for key, values in selection.items())
            raise Lacking(f"the sweep has no condition with {wanted}")


def _figure(name: str, tree: Tree, plot: Plot, sweep: Vocabulary) -> OwnFigure:
    values.file_name("report.figures: the name", name)
    where = _selection(tree.get("where", {}), sweep)
    for field in (field for field in PLOT if field in tree):
        plot = _with(plot, field, tree[field], sweep, where)
    _check_scales(plot, tree)
    return OwnFigure(name, plot, where, value_of(tree, "title"), value_of(tree, "caption"))


def _contrast(name: str, tree: Tree, sweep: Vocabulary) -> Contrast:
    compare, pairs = {}, tree.get("compare", {})
    if len(pairs) not in (1, 2):
        raise NoisesweepError(
            f"report.contrasts: {name or 'each'} needs a `compare` with one key, as in {{agent: [sf, q]}},"
            " or with two for an interaction"
        )
    where = _selection(tree.get("where", {}), sweep)
    for typed, entry in pairs.items():
        with _at(entry):
            key = sweep.key_having(entry.value) if typed.startswith(ANY_KEY) else sweep.key(typed)
            first, second = (sweep.value(key, value) for value in entry.value)
            if first == second or key in compare or key in where:
                raise NoisesweepError(f"a contrast takes two different values of {key}, and names it once")
        compare[key] = first, second
    where = sweep.widened(where, compare)
    for side in itertools.product(*compare.values()):
        corner = {key: (value,) for key, value in zip(compare, side, strict=True)}
        _check_met({**where, **corner}, [*tree.get("where", {}).values(), *pairs.values()], sweep)
    if "metric" in tree:
        _check_metric(tree["metric"], sweep, {**where, **compare})
    return Contrast(name, compare, where, value_of(tree, "metric"))


def _recovery(tree: Tree, sweep: Vocabulary) -> Recovery:
    if not tree:
        return Recovery()
    recovery = Recovery(**{name: entry.value for name, entry in tree.items()})
    if "good" not in tree:
        recovery = replace(recovery, good=-(-recovery.window * Recovery.good // Recovery.window))
    with _at(*tree.values()):
        if recovery.good > recovery.window:
            raise NoisesweepError(f"a window of {recovery.window} cannot hold {recovery.good} good episodes")
        if all(len(job.cell.world.conditions) == 1 for job in sweep.jobs):
            raise Lacking("no task of the sweep changes, so there is nothing to recover from")
    return recovery
