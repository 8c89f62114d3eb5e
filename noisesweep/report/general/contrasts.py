"""The comparisons that the user planned, as one family of tests."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from noisesweep.config.naming import telling_keys
from noisesweep.config.plan import show
from noisesweep.config.report_options import Contrast
from noisesweep.report import paired
from noisesweep.report.cells import Result, distinct, grouped
from noisesweep.report.contests import amount, mean_words, size
from noisesweep.report.document import Caution, Report, Table
from noisesweep.report.general.chosen import shown_by
from noisesweep.report.general.coping import p_words
from noisesweep.report.general.differences import GUARDED, METHOD, corrected, formats, too_few_seeds
from noisesweep.report.lineup import WORLD, Lineup, divergence, is_noise, noted
from noisesweep.report.view import View
from noisesweep.report.words import heading

MOST_SENTENCES = 4
DETAILS = ["effect_size", "guarded_low", "guarded_high", "pairs", "first_diverged", "second_diverged"]
CAPTION = (
    "The first minus the second, at each setting of the other keys. With two keys, the means are differences"
    f" along the second key. {METHOD} Holm's correction is over these planned tests alone. {GUARDED}"
)


class Case(NamedTuple):
    """A contrast at one setting of the other keys."""

    contrast: Contrast
    metric: str
    sides: tuple[Result, ...]  # two or four, the first key's first value first
    keys: list[str]  # the others, which tell its cases apart
    found: paired.Difference

    @property
    def halves(self) -> tuple[Sequence[Result], Sequence[Result]]:
        middle = len(self.sides) // 2
        return self.sides[:middle], self.sides[middle:]

    @property
    def means(self) -> Sequence[float]:
        means = self.found.means
        return means if len(means) == 2 else (means[0] - means[1], means[2] - means[3])


def _meet(first: list[Result], second: list[Result], key: str) -> bool:
    """Whether two sides must agree on a key. One may lack it, or keep to a value of its own."""
    ours, theirs = ({result.point[key] for result in side} - {None} for side in (first, second))
    return bool(ours & theirs) or min(len(ours), len(theirs)) > 1 or is_noise(key) or key in WORLD


def _matches(sides: list[list[Result]], keys: list[str]) -> list[tuple[Result, ...]]:
    """Each way to take a result from every side, at one setting."""
    found: list[tuple[Result, ...]] = [()]
    for count, side in enumerate(sides):
        shared = [(at, key) for at in range(count) for key in keys if _meet(sides[at], side, key)]
        values = {result: [result.point[key] for _, key in shared] for result in side}
        found = [
            (*earlier, result)
            for earlier in found
            for wanted in [[earlier[at].point[key] for at, key in shared]]
            for result, own in values.items()
            if all(a == b or a is None or b is None for a, b in zip(wanted, own, strict=True))
        ]
    return found


def _metrics(contrast: Contrast, view: View, result: Result) -> Sequence[str]:
    if contrast.metric:
        return [contrast.metric]
    of_tests = result.cell["test.episodes"] and any(
        key.startswith("test.") for key in (*contrast.compare, *contrast.where)
    )
    return result.test_metrics if of_tests and view.plot.metric != result.metric else result.metrics


def _cases(contrast: Contrast, view: View) -> Iterator[Case]:
    corners = grouped(
        shown_by(contrast, view.results), lambda result: tuple(result.point[key] for key in contrast.compare)
    )
    sides = [
        distinct(corners.get(corner, []), lambda result: _metrics(contrast, view, result)[0])
        for corner in itertools.product(*contrast.compare.values())
    ]
    keys = [key for side in sides for key in telling_keys([result.point for result in side])]
    keys = list(dict.fromkeys([*keys, *contrast.where]))
    for match in _matches(sides, keys):
        for metric in _metrics(contrast, view, match[0]):
            samples, bounds = [r.values(metric) for r in match], [r.bounds(metric) for r in match]
            weights = paired.DIFFERENCE_OF_DIFFERENCES[: len(match)]
            yield Case(contrast, metric, match, keys, paired.difference(samples, weights, bounds))


def _setting(view: View, case: Case) -> dict[str, Any]:
    """With any noise or world in which the sides differ unasked, so that nothing confounds them unseen."""
    compared = {*case.contrast.compare, *(WORLD if set(WORLD) & set(case.contrast.compare) else ())}
    unasked = [key for key in view.axes if (is_noise(key) or key in WORLD) and key not in compared]
    setting = {}
    for key in dict.fromkeys([*case.keys, *unasked]):
        having = [result for result in case.sides if result.point[key] is not None]
        named = (
            view.agent(r, *case.keys, *compared) if key == "agent" else view.value(r, key) for r in having
        )
        values = list(dict.fromkeys(named))
        if len(values) > (key not in case.keys):
            setting[key] = values[0] if len(values) == 1 else " vs ".join(map(show, values))
    return setting


def _names(view: View, case: Case) -> list[str]:
    key = next(iter(case.contrast.compare))
    return [
        view.agent(half[0], *case.keys) if key == "agent" else view.phrase(half[0], key)
        for half in case.halves
    ]


def _row(view: View, case: Case) -> dict[str, Any]:
    diverged = [sum(result.diverged for result in half) for half in case.halves]
    return (
        {"metric": view.words.name(case.metric)}
        | dict(zip(("first", "second"), _names(view, case), strict=True))
        | dict(zip(("first_diverged", "second_diverged"), diverged, strict=True))
        | {"pairs": case.found.pairs}
        | dict(zip(("first_mean", "second_mean"), case.means, strict=True))
        | case.found.columns()
    )


def _sentence(view: View, case: Case, p: float, verdict: str) -> str:
    gap, what = case.found.estimate, view.words.name(case.metric)
    setting = _setting(view, case)
    place = [
        value if key == "agent" else view.words.setting(key, value)
        for key, value in setting.items()
        if key not in WORLD
    ]
    worlds = dict.fromkeys(map(view.world, case.sides))
    where = ", ".join([*(worlds if len(worlds) == 1 else ()), *place])
    lead = noted(f"Planned contrast {case.contrast.name}", where)
    if math.isnan(gap.value):
        return f"{lead}: a side has no {what}."
    first, second = (
        noted(name, mean_words(mean, gap.value), divergence(half))
        for name, mean, half in zip(_names(view, case), case.means, case.halves, strict=True)
    )
    if len(case.sides) > 2:
        key = list(case.contrast.compare)[1]
        ends = [view.agent(r, *case.keys) if key == "agent" else view.phrase(r, key) for r in case.sides[:2]]
        what = f"the change in {what} from {ends[1]} to {ends[0]}"
    test = "" if math.isnan(p) else f" (corrected {p_words(p)})"
    if case.found.pairs > 1 and not gap.value and math.isnan(gap.low):
        return f"{lead}: {what} is the same for {first} and {second} in every seed."
    if verdict != "yes":
        if gap.low > 0 or gap.high < 0:
            test = f", which does not survive the correction for several tests{test}"
        return f"{lead}: in {what}, {first} minus {second} is {verdict}: {amount(gap, case.metric)}{test}."
    way, by = "higher" if gap.value > 0 else "lower", amount(size(gap), case.metric)
    return f"{lead}: {what} is {way} for {first} than for {second}, by {by}{test}."


def report(view: View) -> Report:
    planned = [(contrast, list(_cases(contrast, view))) for contrast in view.options.contrasts]
    findings: list[str] = [
        Caution(f"The planned contrast {contrast.name} has no setting that all its sides were run at.")
        for contrast, own in planned
        if not own
    ]
    if not (cases := [case for _, own in planned for case in own]):
        return Report(findings)
    settings = [_setting(view, case) for case in cases]
    keys = dict.fromkeys(key for setting in settings for key in setting)
    data = corrected(
        [
            {"contrast": case.contrast.name} | {heading(k): setting.get(k) for k in keys} | _row(view, case)
            for case, setting in zip(cases, settings, strict=True)
        ]
    )
    data = data[
        sorted(data, key=DETAILS.__contains__)
    ]  # the verdicts stay in view where the table is too wide
    table = Table("contrasts", "Planned contrasts", CAPTION, data, formats(view))
    tests = grouped(zip(cases, data["p_Holm"], data["differs"], strict=True), lambda t: t[0].contrast.name)
    share = MOST_SENTENCES if len(cases) <= MOST_SENTENCES else max(MOST_SENTENCES // len(tests), 1)
    told = [sentence for own in tests.values() for sentence in _sentences(view, own, share)]
    return Report(told + findings + too_few_seeds(table), [table])


def _sentences(view: View, tests: list[tuple[Case, float, str]], most: int) -> list[str]:
    """One for each setting or, past `most`, for the widest gap each way, with how many go that way."""
    if len(tests) <= most:
        return [_sentence(view, *test) for test in tests]
    sentences, lineup = [], Lineup(view, list(tests[0][0].contrast.compare)[:1])
    for own in grouped(tests, lambda test: test[0].metric).values():
        ways = grouped(own, lambda test: test[2] == "yes" and math.copysign(1, test[0].found.estimate.value))
        for way in [way for way in ways if way] or [False]:
            widest = max(ways[way], key=lambda test: abs(test[0].found.estimate.value))
            some, among = ([case.sides[0] for case, _, _ in each] for each in (ways[way], own))
            where = f"in {len(some):,} of its {len(among):,} settings"
            if len({lineup.place(result) for result in among}) == len(among):
                where = lineup.where(some, among, *widest[0].contrast.compare)
            verb = "goes this way" if way else "is unresolved"
            tally = f"It {verb} {where}, and that is its widest gap" if some[1:] else f"It {verb} only there"
            sentences.append(f"{_sentence(view, *widest)} {tally}.")
    return sentences
