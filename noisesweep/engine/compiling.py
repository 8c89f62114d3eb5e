"""Compiling a kernel for one layout, with a disk cache that cannot go stale."""

import hashlib
import logging
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
from numba.core import event

from noisesweep.kernels.compiler import OPTIONS
from noisesweep.kernels.layout import Region

PACKAGE = Path(__file__).parent.parent
COMPILED_SOURCES = ["kernels/*.py", "plugin.py", "agents/*.py", "observation/*.py", "engine/*.py"]

log = logging.getLogger(__name__)
_building = threading.Lock()


@cache
def _source_digest() -> bytes:
    files = sorted(file for pattern in COMPILED_SOURCES for file in PACKAGE.glob(pattern))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).digest()


class _Announcer(event.Listener):
    def __init__(self) -> None:
        self.labels: dict[Any, str] = {}

    def on_start(self, started: Any) -> None:
        if label := self.labels.pop(started.data["dispatcher"], None):
            log.info("Compiling %s. This takes a few seconds, once.", label)

    def on_end(self, ended: Any) -> None:
        pass


_announcer = _Announcer()
event.register("numba:compile", _announcer)


def cached_kernel(function: Callable[..., Any], layout: Region | None = None, label: str = "") -> Any:
    """`function`, compiled with `layout` as its global `RUN`."""
    with _building:
        kernel = _specialise(function, layout)
        if label and not kernel.signatures:
            _announcer.labels[kernel] = label
        return kernel


@cache
def _specialise(function: Callable[..., Any], layout: Region | None) -> Any:
    # Numba notices neither a changed global nor an edit to a callee's file, and two processes that
    # add to one function's index can overwrite each other's code. A name per variant avoids all three.
    digest = hashlib.sha256(_source_digest() + str(layout and layout.description).encode())
    variant = FunctionType(function.__code__, function.__globals__ | {"RUN": layout})
    variant.__qualname__ = f"{function.__name__}_{digest.hexdigest()[:20]}"
    try:
        return numba.njit(cache=True, **OPTIONS)(variant)
    except RuntimeError:  # neither the package's folder nor the user's cache can be written to
        return numba.njit(**OPTIONS)(variant)
