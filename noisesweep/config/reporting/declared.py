"""Each `report.` key's one declaration, from which its checks, help, completion and reference follow."""

from pathlib import Path
from typing import Any, NamedTuple

from noisesweep.config.report_options import BANDS, FIGURE_METRICS, SCALES, TIMES, Plot, Recovery
from noisesweep.config.reporting import values
from noisesweep.config.settings import METRICS
from noisesweep.rules import FLAG, FRACTION, Rule

# config/ may not import the layouts, so it goes by the names of their folders.
_STUDIES = Path(__file__).parents[2] / "studies"
LAYOUTS = tuple(sorted(file.parent.name for file in _STUDIES.glob("*/__init__.py")))


class Key(NamedTuple):
    read: values.Reader
    allowed: str
    meaning: str
    default: Any = None
    choices: tuple[str, ...] = ()  # for completion


def _choice(choices: tuple[str, ...], meaning: str) -> Key:
    return Key(values.by(Rule(str, choices=choices)), ", ".join(choices), meaning, choices=choices)


_EPISODES = values.by(Rule(int, 1, 10_000))
_LENGTH = "a length: `89mm`, `12cm`, `3.4in`"

# The fields of a Plot, which the report and each of the user's figures can set.
PLOT = {
    "metric": _choice((*METRICS, "passage_time"), "what is compared"),
    "series": Key(values.names, "keys", "what makes the lines"),
    "panels": Key(values.names, "keys", "what makes the panels"),
    "x": Key(values.text, f"a key, {', '.join(TIMES)}", "the x axis", choices=TIMES),
    "band": _choice(BANDS, "the band or error bar about a mean"),
    "xlim": Key(values.limits, "`[low,high]`", "the ends of the x axis; null leaves one free"),
    "ylim": Key(values.limits, "`[low,high]`", "the ends of the y axis"),
    "xscale": _choice(SCALES, "the scale of the x axis"),
    "yscale": _choice(SCALES, "the scale of the y axis"),
    "width": Key(
        values.width,
        "single, double, or a length",
        "a figure's width: single is 3.4 inches and double 7",
        choices=tuple(values.COLUMNS),
    ),
    "height": Key(values.inches, _LENGTH, "a figure's height"),
    "baselines": Key(
        values.by(FLAG),
        "true, false",
        "whether to draw chance and the optimum",
        Plot.baselines,
        ("false", "true"),
    ),
}
RECOVERY = {
    "length": Key(
        values.by(Rule(float, 1, 1000)),
        "1 to 1,000",
        "a good episode is at most so many times the optimum's length",
        Recovery.length,
    ),
    "reward": Key(
        values.by(FRACTION), "0 to 1", "and loses at most this share of its reward", Recovery.reward
    ),
    "window": Key(
        _EPISODES, "whole, 1 to 10,000", "recovery takes so many episodes in a row", Recovery.window
    ),
    "good": Key(_EPISODES, "whole, 1 to 10,000", "of which so many are good; null is 8 in 10"),
}
FIGURE = PLOT | {
    "metric": _choice((*METRICS, "passage_time", *FIGURE_METRICS), "what it shows"),
    "title": Key(values.text, "text", "its title"),
    "caption": Key(values.text, "text", "its caption"),
}
CONTRAST = {"metric": PLOT["metric"]}

# Those that take one value, without the `report.`.
KEYS = {
    "name": Key(values.file_name, "a folder's name", "the report's folder in `reports/`"),
    "title": Key(values.text, "text", "the title of its page"),
    "layout": _choice(LAYOUTS, "a study's own layout; `report=lee` is short for it"),
    **PLOT,
    **{f"recovery.{name}": key for name, key in RECOVERY.items()},
}
# Those that go on with a name of the user's.
NAMED = {
    "labels.<name>": Key(values.text, "text", "what to call an agent, key, value or metric"),
    "colors.<name>": Key(values.colour, "`#0072B2`, `teal`", "the colour of an agent or value"),
    "figures.<name>.<key>": Key(
        values.text,
        "`metric` to `baselines`, `where.<key>`, `title`, `caption`",
        "a figure of your own",
    ),
    "contrasts": Key(values.text, "`'sf vs q, pf vs q'`", "planned comparisons"),
    "contrasts.<name>.<key>": Key(
        values.text, "`compare.<key>`, `where.<key>`, `metric`", "a planned comparison in full"
    ),
}
SECTIONS = ("labels", "colors", "recovery", "figures", "contrasts")
