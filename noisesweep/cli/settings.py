"""Print each cell's resolved settings as YAML."""

import yaml

from noisesweep import seeds
from noisesweep.config.plan import Plan


def run(plan: Plan) -> None:
    cells = [
        {"cell": job.cell.id, **job.cell.description, "seeds": seeds.describe(job.seeds)} for job in plan.jobs
    ]
    print(yaml.safe_dump_all(cells, sort_keys=False, allow_unicode=True), end="")
