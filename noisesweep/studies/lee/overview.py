"""The figure that leads the page: our means against the published ones, and the control."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.figure import Figure

from noisesweep.report import plots
from noisesweep.report.document import Chart
from noisesweep.report.plots import text
from noisesweep.report.style import Looks
from noisesweep.report.view import View
from noisesweep.studies.lee import folding
from noisesweep.studies.lee.cells import Cells
from noisesweep.studies.lee.paper import GRIDS, printed


def _means(view: View, cells: Cells) -> pd.DataFrame:
    return pd.DataFrame(
        {"panel": view.words.axis(metric), "series": view.agent(cells[spot]), "grid": GRIDS[spot.env]}
        | {"sigma": spot.sigma, "published": theirs.value, "mean": cells[spot].runs[metric].mean()}
        | {"diverged": cells[spot].diverged}
        for _, metric, spot, theirs in printed()
        if spot in cells
    )


def _control(view: View, controls: Sequence[folding.Control]) -> pd.DataFrame:
    return pd.DataFrame(
        {"panel": f"{view.agent(result)} in 1D", "series": noise, "sigma": spot.sigma}
        | {**estimate.columns("mean"), "diverged": lost, **result.levels(folding.METRIC)}
        for spot, result, gaussian, diverged in controls
        for noise, estimate, lost in (
            ("folded noise", result.estimate(folding.METRIC), result.diverged),
            ("Gaussian noise", gaussian, diverged),
        )
    )


def chart(view: View, cells: Cells, controls: Sequence[folding.Control]) -> Chart:
    means, control = _means(view, cells), _control(view, controls)
    looks: Looks = {name: look | {"linestyle": "", "markersize": 4} for name, look in view.looks.items()}

    def draw() -> Figure:
        figure = plots.new_figure(3)
        axes = figure.subplots(1, 2 + bool(controls))
        for ax, (title, rows) in zip(axes, plots.split(means, "panel").items(), strict=False):
            for name, own in plots.split(rows, "series").items():
                stable = own["diverged"] == 0
                ax.plot("published", "mean", data=own[stable], label=name, **looks[name])
                ax.plot("published", "mean", data=own[~stable], label=f"_{name}", mfc="none", **looks[name])
            ax.axline(
                *[(rows["published"].min() + step,) * 2 for step in (0, 1)],
                color="0.8",
                zorder=0,
                label="_equal",
            )
            ax.set(title=text.wrapped(title, 1.6, text.NORMAL), xlabel="Published mean", ylabel="Our mean")
        for ax in axes[2:]:
            look, (folded, gaussian) = view.looks[view.agent(controls[0].folded)], control["series"].unique()
            noises = {folded: look, gaussian: look | {"marker": "o", "color": "0.25"}}
            plots.lines(ax, control, "sigma", "mean", noises)
            ax.set(
                title=text.wrapped(control["panel"][0], 1.5, text.NORMAL),
                xlabel=view.words.axis("sigma"),
                ylabel=view.words.axis(folding.METRIC),
            )
            ax.set_ylim(top=1.35 * ax.get_ylim()[1])  # room for its legend
            ax.legend(
                [line for line in ax.lines if line.get_label() in noises], list(noises), loc="upper right"
            )
        for ax, letter in zip(axes, "abc", strict=False):
            ax.set_title(letter, loc="left", weight="bold", ha="right")
        plots.legend(figure, pd.concat([means, control]), looks)
        return figure

    caption = "a, b: each point is a mean in the paper's tables; on the grey line ours equals it."
    caption += " A hollow point has runs whose values diverged."
    if controls:
        caption += (
            " c: means with 95 % intervals, under the absolute value of the noise, as in a and b, and in"
            f" {folding.RUNS} runs that the report makes under Gaussian noise."
        )
    return Chart(
        "overview", "Our means beside the published ones", caption, pd.concat([means, control]), draw
    )
