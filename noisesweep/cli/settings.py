"""Print each cell's resolved settings as YAML."""

from typing import Any

import yaml

from noisesweep import seeds
from noisesweep.config.plan import Job, Plan


def _settings(job: Job) -> dict[str, Any]:
    settings = {"cell": job.cell.id, **job.cell.description, "seeds": seeds.describe(job.seeds)}
    if job.search:
        del settings["cell"]  # which one, only the search can tell
        for key in job.search.keys:
            del settings[key]
            tried = dict.fromkeys(cell[key] for cell in job.search.candidates)
            settings[key.replace("agent.", "tune.")] = list(tried)
    return settings


def run(plan: Plan) -> None:
    print(yaml.safe_dump_all(map(_settings, plan.jobs), sort_keys=False, allow_unicode=True), end="")
