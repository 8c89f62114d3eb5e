"""Hydra's own keys: which mean something here, and what to write instead of the others."""

from typing import Any

from noisesweep.errors import NoisesweepError, one_of

PARAMS = "hydra.sweeper.params"
KEYS = ("hydra.run.dir", "hydra.sweep.dir", "hydra.mode", "hydra/launcher", "hydra.launcher", PARAMS)
# These say what noisesweep does anyway.
_TRUE_ANYWAY = {"hydra.job.chdir": False, "hydra.output_subdir": None, "hydra/sweeper": "basic"}
_LOGGING = "leave it out, and redirect stderr for a log"
_INSTEAD = {
    "hydra.sweep.subdir": "leave it out: all conditions share one store, hydra.sweep.dir",
    "hydra.sweeper": f"sweep under {PARAMS}, or search with tune.<key>",
    "hydra.searchpath": "name the folder with --config-dir",
    "hydra.job.chdir": "leave it out: the working directory never changes",
    "hydra.job.name": "name a study or a primary config, and the report takes its name",
    "hydra.job.env_set": "export the variable, or put that in hydra.launcher.setup",
    "hydra.job.env_copy": "export the variable, or put that in hydra.launcher.setup",
    "hydra.output_subdir": "leave it out: every row of the store holds its settings",
    "hydra.callbacks": "call noisesweep.run from a script of your own",
    "hydra.verbose": _LOGGING,
    "hydra.job_logging": _LOGGING,
    "hydra.hydra_logging": _LOGGING,
}


def check(key: str, value: Any, where: str = "") -> None:
    """Refuse a key of Hydra's that would have no effect."""
    dotted = key.replace("/", ".") + "."
    if not dotted.startswith("hydra.") or key.startswith(("hydra.launcher.", f"{PARAMS}.")):
        return
    if key in KEYS[:4] or (key, value) in _TRUE_ANYWAY.items():
        return
    advice = (advice for start, advice in _INSTEAD.items() if dotted.startswith(f"{start}."))
    others = f"leave it out; of Hydra's keys there are {one_of(key, KEYS)}"
    raise NoisesweepError(f"{where}{key}={value} is not allowed: {next(advice, others)}")
