"""Putting the files' layers and the command line in their order about the study."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from noisesweep.config import commas, map_names
from noisesweep.config.expansion import Expansion
from noisesweep.config.launch import launch_values, single
from noisesweep.config.layers import Axes, Layer, Values, is_launch
from noisesweep.config.library import Library, blaming
from noisesweep.config.overrides import parse_params
from noisesweep.config.plan import listed
from noisesweep.config.reporting.entries import Given
from noisesweep.config.reporting.words import apart
from noisesweep.config.resolve import Resolver
from noisesweep.config.study import as_axes, load_study
from noisesweep.errors import NoisesweepError


def sweeper_params(library: Library) -> list[Layer]:
    layers = []
    for sheet in library.primary.params:
        with blaming(sheet.file):
            axes = parse_params(apart(sheet.values)[0], library.folders)
        layers.append(Layer(library.settle(sheet.file, axes), sheet.file))
    return layers


class Layering:
    """Under one choice of experiment: the study, the launch keys of each layer, and the cells."""

    def __init__(self, library: Library, typed: Axes, names: map_names.MapNames) -> None:
        resolver, sheets = Resolver(library, names), library.primary.overlays
        self.library, self.known = library, resolver.known
        typed = {key: library.interpolator.early(key, values) for key, values in typed.items()}
        layers = [
            *(Layer(as_axes(s.file, apart(s.values)[0]), s.file) for s in sheets),
            *sweeper_params(library),
            Layer(typed),
        ]
        naming = [layer for layer in layers if "study" in layer.axes][-1:]
        self.study = load_study(library, next((single(layer, "study") for layer in naming), None))
        # An experiment lies above the study, as does the file that names it. Other files give it defaults.
        raised = (
            s.path.rpartition("/")[0] in library.picks or s.file in [n.file for n in naming] for s in sheets
        )
        cut = next((index for index, is_above in enumerate(raised) if is_above), len(sheets))
        blocks = [Layer(block, self.study.file) for block in self.study.blocks]
        floor = [Layer({k: [v] for k, v in s.values.items()}, s.file) for s in library.primary.floor]
        self.launching = [
            *map(launch_values, floor + layers[:cut]),
            _agreed(blocks),
            *map(launch_values, layers[cut:]),
        ]
        if "env.map" in typed:
            typed["env.map"] = map_names.meant(
                typed["env.map"], _own_maps(resolver, layers + blocks), library.folders
            )
        for layer in layers + blocks:
            for key, values in layer.axes.items():
                commas.warn(key, values, layer.where)
        kept = [replace(layer, axes=_of_cells(layer.axes, "study", *library.picks)) for layer in layers]
        study = replace(self.study, blocks=[_of_cells(block) for block in self.study.blocks])
        self.expansion = Expansion(resolver, kept[:cut], study, kept[cut:])
        self._resolver, self._layers = resolver, layers + blocks
        files = [apart(sheet.values)[1] for sheet in (*sheets, *library.primary.params)]
        own = [Given(values, layer.file) for values, layer in zip(files, layers, strict=False)]
        beneath = [*(Given(sheet.values, sheet.file) for sheet in library.primary.report), *own[:cut]]
        self.report_keys = [
            *(_under(given, [*kept, *blocks]) for given in beneath),
            *(_under(given, kept[cut:]) for given in study.report_keys),
            *(_under(given, kept[index:]) for index, given in enumerate(own[cut:], cut)),
        ]

    def names(self) -> Iterator[str]:
        """Those in any layer, in force or not, and then those of the layers' worlds, which are read."""
        given = {
            (k, v): None
            for layer in self._layers
            for k, vs in layer.axes.items()
            for v in vs
            if isinstance(v, str)
        }
        for _, value in given:
            yield from (Path(value).name, Path(value).stem)
        for key, value in [("env", self.library.primary.choices["env"]), *given]:
            if key in ("env", "env.map", "env.gym"):
                with suppress(NoisesweepError):
                    cell = self._resolver.resolve({key: value}).cell
                    yield from (cell.map_name, *(region.name for region in cell.world.regions))


def _under(given: Given, layers: list[Layer]) -> Given:
    """Narrowed if others among the layers shape the sweep. config.yaml holds defaults for every sweep."""
    others = (layer for layer in layers if layer.file != given.file)
    shaped = any(not key.startswith("seeds") for layer in others for key in layer.axes)
    general = given.general or bool(given.file and given.file.stem == "config")
    return replace(given, narrowed=general or shaped, general=general)


def _of_cells(axes: Axes, *also: str) -> Axes:
    return {key: values for key, values in axes.items() if not is_launch(key) and key not in also}


def _agreed(blocks: list[Layer]) -> Values:
    values: Values = {}
    for block in blocks:
        if "study" in block.axes:
            raise NoisesweepError(
                f"{block.where}to build on another study, begin with `defaults: [it, _self_]`"
            )
        for key, value in launch_values(block).items():
            if values.setdefault(key, value) != value:
                raise NoisesweepError(
                    f"{block.where}{key}={listed([values[key], value])} is not allowed: it takes one value"
                )
    return values


def _own_maps(resolver: Resolver, layers: list[Layer]) -> list[str | None]:
    envs = [name for layer in layers for name in layer.axes.get("env", [])] or [
        resolver.library.primary.choices["env"]
    ]
    written = [name for layer in layers if layer.file for name in layer.axes.get("env.map", [])]
    return [*written, *(resolver.group_values("env", str(env)).get("env.map") for env in envs)]
