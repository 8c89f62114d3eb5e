"""How reinforcement learning copes with noise. Start with `run`, `figures` and `replay`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from noisesweep.errors import NoisesweepError

if TYPE_CHECKING:
    from noisesweep.api import (
        figures,
        load_checkpoints,
        load_curves,
        load_runs,
        load_world,
        replay,
        run,
        solve,
    )
    from noisesweep.sweep.replay import Replay
    from noisesweep.world.hidden import Bounds

__all__ = [
    "Bounds",
    "NoisesweepError",
    "Replay",
    "figures",
    "load_checkpoints",
    "load_curves",
    "load_runs",
    "load_world",
    "replay",
    "run",
    "solve",
]


def __getattr__(name: str) -> Any:
    """Import the API on first use, so that the commands start quickly."""
    if name == "__version__":
        return import_module("importlib.metadata").version("noisesweep")
    if name not in __all__:
        raise AttributeError(f"module 'noisesweep' has no attribute {name!r}")
    return getattr(import_module("noisesweep.api"), name)


def __dir__() -> list[str]:
    return __all__
