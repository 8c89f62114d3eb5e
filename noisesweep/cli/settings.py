"""Print each cell's settings, or the whole sweep as a primary config."""

import re
from typing import Any

import yaml

from noisesweep import seeds
from noisesweep.config.export import as_config
from noisesweep.config.layers import twin
from noisesweep.config.plan import Job, Plan

_NUMERIC = re.compile(r"[-+.]*\d")


class _Dumper(getattr(yaml, "CSafeDumper", yaml.SafeDumper)):  # type: ignore[misc]
    """Quotes any text that begins like a number, since 1e3 is one to us, and not to PyYAML."""

    def represent_scalar(self, tag: str, value: str, style: str | None = None) -> Any:
        return super().represent_scalar(
            tag, value, "'" if tag.endswith(":str") and _NUMERIC.match(value) else style
        )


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
    print(yaml.dump_all(documents, Dumper=_Dumper, sort_keys=False, allow_unicode=not resolve), end="")
