"""A temperature that heats no square. Sweeping it would show agents that heat cannot harm.

Only training is refused: the key is in those cells' ids, and their stored runs must still load.
"""

from collections.abc import Sequence

from noisesweep.config.plan import Job
from noisesweep.errors import NoisesweepError


def refuse_idle_heat(jobs: Sequence[Job]) -> None:
    """As with any key, it is enough that one of the sweep's worlds uses it."""
    hot = [job.cell for job in jobs if job.cell["noise.T"] or job.cell["test.noise.T"]]
    swept = len({(job.cell["noise.T"], job.cell["test.noise.T"]) for job in jobs}) > 1
    if hot and swept and not any(cell.world.takes_heat for cell in hot):
        raise NoisesweepError(
            f"noise.T would do nothing on {hot[0].map_name}, whose heated squares set their own temperature;"
            " give the squares that it should heat `heated: true` in the legend"
        )
