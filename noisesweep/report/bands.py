"""The band or bar about a mean: one of `report.band`."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from noisesweep.report.statistics import Bounds, mean_interval

MEANINGS = {
    "ci": "Means over runs, with 95 % intervals that allow for rare failures which no seed showed. Two may"
    " overlap where the difference is clear.",
    "sem": "Means over runs, ± their standard error.",
    "sd": "Means over runs, ± the runs' standard deviation.",
    "percentiles": "Means over runs, with the 10th to 90th percentile of the runs.",
    "none": "Means over runs.",
}


def band(
    kind: str, values: np.ndarray, bounds: Callable[[], Sequence[Bounds]] = list
) -> dict[str, np.ndarray]:
    """`low` and `high`, of values by run and point. Only an interval needs each point's `bounds`."""
    runs = pd.DataFrame(values)
    if kind == "none":
        return {}
    if kind == "ci":
        _, low, high = np.transpose([mean_interval(*point) for point in zip(values.T, bounds(), strict=True)])
    elif kind == "percentiles":  # NumPy is far quicker, but pandas skips gaps
        gaps = np.isnan(values).any()
        low, high = runs.quantile([0.1, 0.9]).to_numpy() if gaps else np.quantile(values, [0.1, 0.9], axis=0)
    else:
        reach = runs.sem() if kind == "sem" else runs.std()
        low, high = (runs.mean() - reach).to_numpy(), (runs.mean() + reach).to_numpy()
    return {"low": low, "high": high}
