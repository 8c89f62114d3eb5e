"""The compiler options of the whole engine, and the means to teach Numba new operations."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import numba
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, overload

Function = TypeVar("Function", bound=Callable[..., Any])
Definition = Callable[..., tuple[Any, Callable[..., Any]] | None]

# Without Numba's runtime nothing allocates or counts references.
OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "nogil": True}
INLINED = OPTIONS | {"forceinline": True, "no_cfunc_wrapper": True}
APART = INLINED | {"forceinline": False}


@cache
def _register(function: Any, inline: bool) -> None:
    overload(function, jit_options=INLINED if inline else APART, strict=False)(
        lambda *arguments, **keywords: function
    )


def jit(function: Function) -> Function:
    """Compile a hook or a helper into whatever calls it."""
    _register(function, True)
    return function


def jit_apart(function: Function) -> Function:
    """Like `jit`, for a function that runs seldom and should stay out of the hot loop."""
    _register(function, False)
    return function


def primitive(define: Definition) -> Callable[..., Any]:
    """Make a function of `define(*argument types) -> (result type, emit)`.

    `emit(context, builder, *values)` writes its LLVM instructions. None refuses the types.
    """

    def function(*arguments: Any) -> Any:
        raise TypeError(f"{define.__name__} can be called only from compiled code")

    function.__name__ = function.__qualname__ = define.__name__
    function.__doc__ = define.__doc__
    extend(function, (numba.types.VarArg(numba.types.Any),))(define)
    return function


def extend(function: Any, *patterns: tuple[Any, ...]) -> Callable[[Definition], Definition]:
    """Extend `function`, often an operator, to the argument types in `patterns`."""

    def register(define: Definition) -> Definition:
        class Template(AbstractTemplate):
            key = function

            def generic(self, arguments: tuple[Any, ...], keywords: Any) -> Any:
                plain = tuple(numba.types.unliteral(kind) for kind in arguments)
                defined = define(*plain) if any(_fits(plain, p) for p in patterns) else None
                return defined and defined[0](*plain)

        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            defined = define(*signature.args)
            assert defined is not None
            result = defined[1](context, builder, *values)
            return context.get_dummy_value() if result is None else result

        infer_global(function, numba.types.Function(Template))
        for pattern in patterns:
            lower_builtin(function, *pattern)(lower)
        return define

    return register


def _fits(arguments: tuple[Any, ...], pattern: tuple[Any, ...]) -> bool:
    if isinstance(pattern[0], numba.types.VarArg):
        return True
    return len(arguments) == len(pattern) and all(
        wanted is numba.types.Any or isinstance(kind, wanted)
        for kind, wanted in zip(arguments, pattern, strict=True)
    )


@intrinsic
def stay_apart(typing: Any) -> Any:
    """Forbid LLVM to inline the calling function."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.function.attributes.add("noinline")
        return context.get_dummy_value()

    return numba.types.none(), emit
