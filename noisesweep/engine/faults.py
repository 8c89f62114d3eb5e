"""Turning an error in a plugin, or pages of Numba's complaints about one, into its file and line."""

import linecache
import re
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from numba.core.errors import NumbaError, UnsupportedBytecodeError

from noisesweep.errors import NoisesweepError

_PLACE = re.compile(r'File "(.+?)", line (\d+)|(?:During: .* at|Raised from) (.+) \((\d+)\)')
_OPENING = re.compile(r"Failed in nopython mode pipeline \(step: [^\n]*\)\n")


@contextmanager
def blaming(plugins: Sequence[str]) -> Iterator[None]:
    """Report whatever goes wrong within as a fault of these files, if there are any."""
    try:
        yield
    except (NoisesweepError, OSError, MemoryError):
        raise
    except Exception as error:
        if not plugins:
            raise
        raise NoisesweepError(_explain(error, plugins)) from None


def _explain(error: Exception, plugins: Sequence[str]) -> str:
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    if text.startswith(tuple(plugins)):
        return text
    if isinstance(error, SyntaxError):
        places, reason = [(error.filename or "", error.lineno)], error.msg
    elif isinstance(error, NumbaError | UnsupportedBytecodeError):
        # Numba nests its messages; the cause opens the innermost, and its place comes first.
        cause = _OPENING.split(text)[-1].strip()
        places = [(m[1] or m[3], int(m[2] or m[4])) for m in _PLACE.finditer(cause)]
        reason = _plainly(cause)
    else:
        frames = reversed(traceback.extract_tb(error.__traceback__))
        places, reason = [(f.filename, f.lineno) for f in frames], f"{type(error).__name__}: {text}"
    if unknown := re.search(r"name '(\w+)' is not defined", reason):  # Numba gives this no place
        places += [
            (plugin, number)
            for plugin in plugins
            for number, line in enumerate(linecache.getlines(plugin), 1)
            if re.search(rf"^[^#]*\b{unknown[1]}\b", line)
        ]
    for file, line in places:
        for plugin in plugins:
            if Path(file).resolve() == Path(plugin).resolve():
                return f"{plugin}, line {line}: {reason}"
    return f"{' or '.join(plugins)}: {reason}"


def _plainly(cause: str) -> str:
    if "NRT required" in cause or cause.startswith("Only accept returning of array"):
        return "compiled code cannot make arrays or lists; declare the array in state()"
    if re.match(r"Cannot cast .* to array", cause):
        return "an array keeps its place; assign to it with [:] ="
    if match := re.match(r"Untyped global name '(\w+)'.*class 'function'", cause):
        return f"the function {match[1]} needs @jit"
    if cause.startswith("No implementation") and (match := re.search(r">>> (.*)", cause)):
        return f"these arguments do not fit: {match[1]}"
    return cause.splitlines()[0]
