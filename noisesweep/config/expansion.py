"""From layers of axes, and the study among them, to jobs."""

import itertools
import math
from collections.abc import Container, Iterable, Iterator
from dataclasses import replace
from functools import partial

from noisesweep import limits
from noisesweep.config.interpolation import is_pending
from noisesweep.config.keys import check_keys, check_used
from noisesweep.config.layers import Axes, Layer, Values, canonical, merged, outside, twin
from noisesweep.config.plan import Job, listed
from noisesweep.config.resolve import Resolved, Resolver
from noisesweep.config.search import Search, first_values
from noisesweep.config.study import Study
from noisesweep.errors import NoisesweepError

PRESET_GROUPS = ("noise", "seeds")  # naming one of these over a study is like typing its values


def check_size(cells: int) -> None:
    if cells > limits.CELLS:
        raise NoisesweepError(f"the sweep has over {limits.CELLS:,} conditions; give an axis fewer values")


def product(axes: Axes) -> Iterator[Values]:
    return (dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values()))


def _points(layers: Iterable[Axes]) -> Iterator[tuple[Values, ...]]:
    return itertools.product(*map(product, layers))


def _without(axes: Axes, keys: Container[str]) -> Axes:
    """A replaced `env.gym` stays to say whose the options beside it are."""
    return {k: v[:1] if k in keys else v for k, v in axes.items() if k not in keys or k == "env.gym"}


def _in_force(layers: list[Layer], over: Iterable[Layer] = ()) -> list[Layer]:
    """Without the keys that a later layer sets or tunes."""
    kept, taken = [], {name for layer in over for key in layer.axes for name in (key, twin(key))}
    for layer in reversed(layers):
        kept.append(replace(layer, axes=_without(layer.axes, taken)))
        taken |= {*layer.axes, *map(twin, layer.axes)}
    return kept[::-1]


def _swept(layer: Layer) -> Axes:
    """`tune.alpha=…` is no axis of the sweep, but of a search within each of its cells."""
    return {key: values for key, values in layer.axes.items() if not key.startswith("tune.")}


def _tuned(layers: Iterable[Layer]) -> Axes:
    grid = {twin(k): values for layer in layers for k, values in layer.axes.items() if k.startswith("tune.")}
    return {key: values[0] if isinstance(values[0], list) else values for key, values in grid.items()}


def _first(grid: Axes) -> Axes:
    return {key: first_values(key, values) for key, values in grid.items()}


def _respelt(layer: Layer) -> Layer:
    """tune.agent.alpha is tune.alpha."""
    axes = {key.replace("tune.agent.", "tune.", 1): values for key, values in layer.axes.items()}
    if len(axes) < len(layer.axes):
        raise NoisesweepError(f"{layer.where}a key is tuned twice, as tune.<key> and as tune.agent.<key>")
    return replace(layer, axes=axes)


class Expansion:
    """The study's blocks lie over the layers `beneath`. Those `above` narrow it; the last is typed."""

    def __init__(self, resolver: Resolver, beneath: list[Layer], study: Study, above: list[Layer]) -> None:
        self.resolver, self.study = resolver, study
        beneath, above = list(map(_respelt, beneath)), list(map(_respelt, above))
        blocks = [_respelt(Layer(block, study.file)) for block in study.blocks]
        check_keys(resolver, [*beneath, *blocks, *above])
        self.above = _in_force(above)
        self.blocks = [_in_force([*beneath, block]) for block in blocks]
        self.study_axes = {
            key: [canonical(key, value) for value in study.axis(key) if not is_pending(value)]
            for key in {key for block in blocks for key in _swept(block)}
        }
        # An axis that the command line narrows or replaces counts once.
        self.size = sum(
            math.prod(len(values) for layer in layers for values in _swept(layer).values())
            for layers in (_in_force([*block, *above]) for block in self.blocks)
        )

    def jobs(self) -> list[tuple[Job, Values]]:
        """Each with the keys that give it. A cell may come more than once."""
        points, tuned = [], _tuned(self.above)
        givens = list(map(self._given, _points(map(_swept, self.above))))
        for layers in self.blocks:
            grid = _tuned(_in_force(layers, self.above)) | tuned
            for given in givens:
                points += [
                    (*point, self._used(*point, grid)) for point in self._narrowed(layers, given, tuned)
                ]
        check_size(sum(math.prod(map(len, _first(grid).values())) for *_, grid in points))
        found = [self._job(*point) for point in points]
        if not found:
            given_text = " ".join(f"{k}={listed(v)}" for layer in self.above for k, v in layer.axes.items())
            raise NoisesweepError(
                f"study={self.study.name or self.study.file} has no condition with {given_text}"
            )
        beneath = [layer for layers in self.blocks for layer in _in_force(layers[:-1], self.above)]
        used = {key for _, point in found for key in point}
        check_used(used, beneath, [layers[-1] for layers in self.blocks], self.above)
        return found

    def _given(self, points: tuple[Values, ...]) -> Values:
        layers = []
        for point in (merged(points[:-1]), points[-1]):
            presets = (self.resolver.group_values(g, str(point[g])) for g in PRESET_GROUPS if g in point)
            layers += [*presets, point]
        return merged(layers)

    def _narrowed(self, layers: list[Layer], given: Values, tuned: Axes) -> Iterator[tuple[Values, Values]]:
        """A value that the study itself gives a key picks cells; any other applies to all of them."""
        picking = {
            key: canonical(key, value)
            for key, value in given.items()
            if key in self.study_axes and not key.startswith("seeds") and not is_pending(value)
            if canonical(key, value) in self.study_axes[key]
        }
        applied = {key: value for key, value in given.items() if key not in picking}
        kept = (
            {
                key: [
                    v
                    for v in values
                    if key not in picking or is_pending(v) or canonical(key, v) == picking[key]
                ]
                or values[:1]
                for key, values in _without(_swept(layer), {*applied, *tuned}).items()
            }
            for layer in layers
        )
        for point in map(merged, _points(kept)):
            values = self.resolver.resolve(point, applied).values if picking else {}
            if all(values.get(key, wanted) == wanted for key, wanted in picking.items()):
                yield point, applied

    def _used(self, point: Values, applied: Values, grid: Axes) -> Axes:
        """Without the keys that its parts lack. One of the noise may yet be switched on by another."""
        values = self.resolver.resolve(point, applied, next(product(_first(grid)))).values if grid else {}
        return {key: grid[key] for key in grid if key in values or key.startswith("noise.")}

    def _job(self, point: Values, applied: Values, grid: Axes) -> tuple[Job, Values]:
        resolve = partial(self.resolver.resolve, point, applied)
        found = list(map(resolve, product(_first(grid))))
        values = found[0].values
        reported = range(values["seeds.start"], values["seeds.start"] + values["seeds.count"])
        tuned = {key: grid[key] for key in grid if any(key in each.values for each in found)}
        if not tuned:
            return Job(found[0].cell, (reported,)), outside(values, "tuning")
        search = Search.of(found, tuned, resolve)
        if reported.start < search.start + search.budget and search.start < reported.stop:
            raise NoisesweepError(
                f"seeds.start={reported.start} and tuning.start={search.start} would report seeds that the"
                " search uses; move them apart"
            )
        return Job(found[0].cell, (reported,), search), _written(found, search)


def _written(found: list[Resolved], search: Search) -> Values:
    """The keys that give a search. One that follows a tuned key stays as it was written."""
    values: Values = {}
    for each in found:
        for key, value in each.values.items():
            if key not in search.keys and values.setdefault(key, value) != value:
                values[key] = each.formulas.get(key, value)
    return values | {twin(key): value for key, value in search.written.items()}
