"""Print each cell's settings, or the whole sweep as a primary config."""

from typing import Any

from noisesweep import seeds
from noisesweep.config.layers import twin
from noisesweep.config.plan import Job, Plan
from noisesweep.config.sharing.resolved import as_config
from noisesweep.config.sharing.text import as_yaml


def _settings(job: Job) -> dict[str, Any]:
    settings = {"cell": job.cell.id, **job.cell.description, "seeds": seeds.describe(job.seeds)}
    if job.search:
        del settings["cell"]  # which one, only the search can tell
        for key, written in job.search.written.items():
            settings.pop(key, None)
            settings[twin(key)] = written
    return settings


def run(plan: Plan, resolve: bool = False) -> None:
    documents = [as_config(plan)] if resolve else map(_settings, plan.jobs)
    # A config is saved through a pipe of any encoding, so it is kept to ASCII.
    print(as_yaml(documents, allow_unicode=not resolve), end="")
