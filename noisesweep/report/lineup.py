"""Who is compared with whom, and how a sentence names them and the settings at which they meet."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from noisesweep.config.plan import show
from noisesweep.config.report_options import Plot
from noisesweep.report.cells import Result, grouped
from noisesweep.report.view import View
from noisesweep.report.words import heading

WORLD = ("env", "env.map")
MOST_LISTED = 4


def is_noise(key: str) -> bool:
    return key.startswith(("noise.", "test.noise."))


def joined(words: Iterable[str], last: str = "and", most: int | None = MOST_LISTED) -> str:
    """a, b and c; or a, b, c and 5 others."""
    words = list(words)
    if most and len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1:,} others"]
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def divergence(results: Iterable[Result]) -> str:
    """Empty if none of their runs diverged."""
    results = list(results)
    diverged, runs = sum(r.diverged for r in results), sum(r.count for r in results)
    if diverged == runs:
        return "diverged in every run"
    return f"diverged in {diverged:,} of {runs:,} runs" if diverged else ""


def noted(name: str, *notes: str) -> str:
    return f"{name} ({'; '.join(filter(None, notes))})" if any(notes) else name


def _rivals(view: View) -> list[str]:
    """The user's series, or else the agents or, if there is but one, the first key that could be chosen."""

    def could_be_chosen(keys: Iterable[str]) -> list[str]:
        return [key for key in keys if not is_noise(key) and key not in WORLD]

    def varies(key: str) -> bool:
        return len({view.agent(r) if key == "agent" else r.point[key] for r in view.results}) > 1

    asked = list(filter(varies, view.plot.series or ()))
    usual = list(filter(varies, ["agent", *could_be_chosen(view.axes)]))[:1]
    return (
        could_be_chosen(asked) or usual or asked
    )  # noise levels or worlds are rivals only if nothing else is


class Lineup:
    """The values of `keys` are rivals, which meet at each setting of the `axes`."""

    def __init__(self, view: View, keys: Sequence[str] | None = None) -> None:
        self.view, self.keys = view, list(keys or _rivals(view) or ["agent"])
        self.axes, self.heading, self.kind = view.axes, "agent", "agent"
        self.name = cache(view.agent)
        if self.keys != ["agent"]:
            self.heading, self.kind = "series", joined(map(view.words.name, self.keys))
            # A key that only some rivals have makes variants of them.
            partial = [key for key in view.axes if any(r.point[key] is None for r in view.results)]
            self.keys += [key for key in partial if key.partition(".")[0] in self.keys]
            lines = View(view.results, Plot(series=tuple(self.keys))).along()
            self.axes, self.name = lines.panel_keys, cache(lines.series)
        self._setting = cache(lambda result: {key: self._value(result, key) for key in self.axes})

    def _value(self, result: Result, key: str) -> Any:
        return self.view.agent(result, *self.keys) if key == "agent" else self.view.value(result, key)

    def place(self, result: Result, *without: str) -> tuple[Any, ...]:
        return tuple(value for key, value in self._setting(result).items() if key not in without)

    def meetings(self, results: Iterable[Result], *without: str) -> list[list[Result]]:
        return list(grouped(results, lambda result: self.place(result, *without)).values())

    def setting(self, result: Result, *without: str) -> dict[str, Any]:
        """As a table's columns."""
        return {heading(key): value for key, value in self._setting(result).items() if key not in without}

    def world(self, result: Result) -> str:
        """Empty if worlds are the rivals."""
        return "" if set(WORLD) & set(self.keys) else self.view.world(result)

    def opening(self, some: Sequence[Result], among: Sequence[Result], *without: str) -> str:
        """Of a sentence about some settings of one world: "On u_maze at σ=0.1 to 0.3"."""
        world = self.world(some[0])
        words = " ".join(filter(None, [world and f"on {world}", self.where(some, among, *without)]))
        return words[:1].upper() + words[1:] or "Here"

    def where(self, some: Sequence[Result], among: Sequence[Result], *without: str) -> str:
        """In few words, and true of just those settings."""
        keys = [key for key in self.axes if key not in without]
        keys = [key for key in keys if len({self._setting(r)[key] for r in among}) > 1]
        places = [{tuple(self._setting(r)[key] for key in keys): r for r in each} for each in (some, among)]
        ours, every = places
        if len(ours) == len(every) and keys[1:]:
            return "in every setting"
        box = [{place[axis] for place in ours} for axis in range(len(keys))]
        if len(ours) == sum(all(map(set.__contains__, box, place)) for place in every):
            return self._phrases(keys, some, among)
        slices = []  # along each axis, the values at which it holds of every setting
        for axis, key in enumerate(keys):
            failing = {place[axis] for place in every.keys() - ours.keys()}
            slices.append((key, [result for place, result in ours.items() if place[axis] not in failing]))
        key, whole = max(slices, key=lambda each: len(each[1]))
        if whole:
            rest = list(set(ours.values()) - set(whole))
            others = f"in {len(rest):,} other settings" if rest[1:] else self._phrases(keys, rest, among)
            return f"{self._phrases([key], whole, among)}, and also {others}"
        if len(ours) == 2:
            return ", and ".join(self._phrases(keys, [result], among) for result in ours.values())
        return f"in {len(ours):,} of {len(every):,} settings (one is {self._phrases(keys, some[:1], among)})"

    def _needed(self, keys: Sequence[str], some: Sequence[Result], among: Sequence[Result]) -> Sequence[str]:
        """A noise that is off, or a list of values, goes without saying if the other keys allow no other."""
        box = {key: {self._setting(r)[key] for r in some} for key in keys}
        off = [key for key in keys if is_noise(key) and not any(r.point[key] for r in some)]
        for spare in [*off, *(key for key in keys if len(box[key]) > 1 and key not in off)]:
            misfits = ({key for key in box if self._setting(r)[key] not in box[key]} for r in among)
            if len(box) > 1 and {spare} not in misfits:
                del box[spare]
        return list(box)

    def _phrases(self, keys: Sequence[str], some: Sequence[Result], among: Sequence[Result]) -> str:
        keys = self._needed(keys, some, among)
        phrases = {key: self._phrase(key, some, among, "or" if keys[1:] else "and") for key in keys}
        groups = {
            "for": [key for key in keys if key == "agent"],
            "at": list(filter(is_noise, keys)),
            "with": [key for key in keys if key != "agent" and not is_noise(key)],
        }
        lists = {word: joined(filter(None, map(phrases.get, own))) for word, own in groups.items()}
        return " ".join(f"{word} {text}" for word, text in lists.items() if text)

    def _phrase(self, key: str, some: Sequence[Result], among: Sequence[Result], last: str) -> str:
        ours, every = ({self._setting(r)[key]: r for r in each} for each in (some, among))
        if len(ours) == len(every) > 2:
            return f"every {self.view.words.name(key)}"
        values, tried = ([value for value in each if value is not None] for each in (ours, every))
        if not values or key == "agent":
            return joined(values, last)
        if all(type(value) in (int, float) for value in tried):
            values.sort()
            if len(values) == sum(values[0] <= value <= values[-1] for value in tried) > 2:
                return f"{self.view.phrase(ours[values[0]], key)} to {show(values[-1])}"
        words = [self.view.phrase(ours[values[0]], key), *map(show, values[1:])]
        bare = key in ("encoding", "perception") and "=" not in words[0] and key not in words[0].lower()
        return joined(words, last) + f" {key}" * bare
