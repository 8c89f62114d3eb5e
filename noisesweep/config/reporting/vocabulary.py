"""Finding a sweep's keys and values by the names that people give them."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from pathlib import Path, PurePath
from typing import Any

from noisesweep.config.cell import Content
from noisesweep.config.folders import options
from noisesweep.config.groups import GROUPS
from noisesweep.config.layers import Values, is_path
from noisesweep.config.map_names import shipped_maps
from noisesweep.config.naming import telling_keys
from noisesweep.config.plan import Job, listed, show
from noisesweep.config.report_options import FIGURE_METRICS, TIMES, Selection
from noisesweep.config.reporting.values import scalar
from noisesweep.config.settings import METRICS, RULES, column
from noisesweep.errors import NoisesweepError, nearest, one_of

BASELINES = ("chance", "optimum")
QUANTITIES = (
    *METRICS,
    *TIMES,
    "length",
    "reward",
    "episode_length",
    "passage_time",
    *FIGURE_METRICS,
)


class Lacking(NoisesweepError):
    """What another sweep could have, but this one has not."""


class Unknown(NoisesweepError):
    """What is nowhere in the sweep's files or ours, and so is likely misspelt."""


def _spelt(value: Any) -> str:
    value = scalar(value)
    return show(float(value) if type(value) is int else value)


def _spellings(value: Any) -> set[str]:
    """A matrix also goes by its file's name alone."""
    return {_spelt(value), *([value.rpartition("@")[0]] if isinstance(value, Content) else [])}


class Vocabulary:
    """`known` holds the keys of every part that was read, and `written` gives the names in any layer."""

    def __init__(
        self,
        jobs: Sequence[Job],
        known: Collection[str],
        written: Callable[[], Iterable[str]],
        folders: list[Path],
    ) -> None:
        self.jobs, self.known, self._written, self._folders = jobs, known, written, folders

    @cached_property
    def conditions(self) -> list[Values]:
        """Each job's settings, but for those that a search chooses."""
        return [
            {k: v for k, v in job.cell.description.items() if not (job.search and k in job.search.keys)}
            for job in self.jobs
        ]

    @cached_property
    def values(self) -> dict[str, list[Any]]:
        found: dict[str, dict[Any, None]] = {}
        for condition in self.conditions:
            for key, value in condition.items():
                found.setdefault(key, {})[value] = None
        return {key: list(values) for key, values in found.items()}

    @cached_property
    def axes(self) -> list[str]:
        return [key for key in telling_keys([job.cell for job in self.jobs]) if key in self.values]

    @cached_property
    def _elsewhere(self) -> set[str]:
        """The names of what a sweep could have."""
        names = {*self.known, *map(column, self.known), *shipped_maps()}
        names |= {name for group in GROUPS for name in options(group, self._folders)}
        return names | {choice for rule in RULES.values() for choice in rule.choices}

    def _fault(self, problem: str, *names: Any) -> NoisesweepError:
        """A misspelling stays a fault however the sweep is narrowed."""
        words = [name for name in names if isinstance(scalar(name), str)]
        forms = [{word, re.sub(r".*/|@.*", "", word)} for word in words]
        possible = all(each & self._elsewhere or not each.isdisjoint(self._written()) for each in forms)
        return (Lacking if possible else Unknown)(problem)

    def _keys_named(self, name: str) -> list[str]:
        found = [name] if name in self.values else [key for key in self.values if column(key) == name]
        return [key for key in found if key in self.axes] or found

    def key(self, name: str, *also: str) -> str:
        """In full. `also` holds what else may stand in its place."""
        if len(found := [name] if name in also else self._keys_named(name)) == 1:
            return found[0]
        if found:
            raise NoisesweepError(f"{name} could be {' or '.join(found)}; write it in full")
        if self._tuned(name):
            raise Lacking(f"{name} is tuned, so it is no axis of the sweep")
        varied = f"it varies {', '.join(self.axes)}" if self.axes else "it varies none"
        akin = [key for key in self.axes if key.startswith(f"{name}.")]
        hint = nearest(akin[0] if akin else name, {*self.values, *map(column, self.values), *also})
        raise self._fault(f"the sweep has no key {name}; {varied}{hint}", name)

    def _matches(self, key: str, name: Any) -> list[Any]:
        spellings = [_spelt(name)]
        if is_path(key):  # a path for the file's name, which has its suffix and folders only where it must
            parts = PurePath(str(name)).parts
            tails = ["/".join(parts[start:]) for start in range(len(parts))]
            spellings += [each for tail in tails for each in (tail, re.sub(r"\.\w+$", "", tail))]
        found = ([v for v in self.values[key] if each in _spellings(v)] for each in spellings)
        return next(filter(None, found), [])

    def value(self, key: str, name: Any) -> Any:
        """Null also stands for the conditions that lack the key."""
        if scalar(name) is None and self.chosen({key: (None,)}):
            return None
        if len(found := self._matches(key, name)) == 1:
            return found[0]
        if found:
            raise NoisesweepError(f"{name} could be {' or '.join(found)}; write it in full")
        shown = list(map(show, self.values[key]))
        hint = nearest(name, shown) if isinstance(scalar(name), str) else ""
        raise self._fault(f"the sweep has no {key}={show(name)}; it has {listed(shown)}{hint}", name)

    def key_having(self, pair: Sequence[Any]) -> str:
        found = [key for key in self.values if all(self._matches(key, name) for name in pair)]
        if len(found := [key for key in found if key in self.axes] or found) == 1:
            return found[0]
        if found:
            example = f"{found[0]}={pair[0]} vs {pair[1]}"
            raise NoisesweepError(f"{' and '.join(found)} each have those values; write '{example}'")
        for key in self.axes:
            if any(self._matches(key, name) for name in pair):
                for name in pair:
                    self.value(key, name)
        varied = "; ".join(f"{key}={listed(self.values[key])}" for key in self.axes) or "no key"
        raise self._fault(f"no key of the sweep has {pair[0]} and {pair[1]}; it varies {varied}", *pair)

    def name(self, typed: str, of_a_line: bool) -> str:
        """What a label or, if it must be `of_a_line`, a colour is kept under."""
        regions = {region.name for job in self.jobs for region in job.cell.world.regions}
        own = {*BASELINES, *regions, *(() if of_a_line else QUANTITIES)}
        if typed in own or (not of_a_line and typed in self.values):
            return typed
        for key in self.values:
            if len(found := self._matches(key, typed)) == 1:
                return show(found[0])
        if typed not in self.known:  # it may be a value under its key, as noise.sigma=0.1 or sigma.0.1
            for mark in reversed(list(re.finditer("[.=]", typed))):
                if self._keys_named(typed[: mark.start()]):
                    key = self.key(typed[: mark.start()])
                    return f"{key}={show(self.value(key, typed[mark.end() :]))}"
        if self._keys_named(typed):
            if of_a_line:
                shown = listed(self.values[self.key(typed)])
                raise NoisesweepError(f"{typed} is a key, and a colour is for one of its values: {shown}")
            return self.key(typed)
        if not of_a_line and (tuned := self._tuned(typed)):
            return tuned
        names = {show(value) for key in ("agent", *self.axes) for value in self.values[key]}
        names |= set() if of_a_line else set(self.axes)
        raise self._fault(f"the sweep has no {typed}; it has {one_of(typed, names)}", typed)

    def _tuned(self, name: str) -> str | None:
        keys = (key for job in self.jobs if job.search for key in job.search.keys)
        return next((key for key in keys if name in (key, column(key))), None)

    def widened(self, selection: Selection, named: Selection) -> Selection:
        """So that `lambda: 0.7` does not shut out a `named` agent that has no λ."""
        groups = [self.chosen({key: (value,)}) for key, values in named.items() for value in values]
        lacked = {key for key in selection for group in groups if all(key not in each for each in group)}
        return {
            key: tuple(dict.fromkeys([*values, *[None] * (key in lacked)]))
            for key, values in selection.items()
        }

    def chosen(self, selection: Selection) -> list[Values]:
        return [
            condition
            for condition in self.conditions
            if all(condition.get(key) in values for key, values in selection.items())
        ]
