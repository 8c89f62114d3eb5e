"""How compiled code reads and writes a packed block: `me.alpha`, `me.w[a]`, `me.learn(...)`."""

import operator
from functools import cache
from pathlib import Path
from typing import Any

from numba import types
from numba.core import cgutils, errors
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr
from numba.extending import (
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
)

from noisesweep.kernels.compiler import extend, jit, primitive
from noisesweep.kernels.layout import Link, OneHot, Operand, Region
from noisesweep.kernels.simd import F64, I64, Simd, pointer

PACKAGE = Path(__file__).parent.parent


@register_model(Region)
class _RegionModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Region) -> None:
        super().__init__(manager, kind, cgutils.voidptr_t)


@register_model(OneHot)
class _OneHotModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: OneHot) -> None:
        super().__init__(manager, kind, I64)


def _read(context: Any, builder: Any, kind: Any, address: Any) -> Any:
    if isinstance(kind, Region):
        return address
    stored = cgutils.voidptr_t if isinstance(kind, Link) else context.get_value_type(kind)
    return builder.load(pointer(builder, address, 0, stored))


def _write(builder: Any, kind: Any, address: Any, value: Any) -> None:
    if not isinstance(kind, Region):
        builder.store(value, pointer(builder, address, 0, value.type))
        return
    # `me.w += x` ends by assigning me.w to itself, which LLVM folds away here.
    with builder.if_then(builder.icmp_unsigned("!=", address, value)):
        cgutils.raw_memmove(builder, address, value, I64(kind.size), 1)


@infer_getattr
class _Fields(AttributeTemplate):
    key = Region

    def generic_resolve(self, region: Region, name: str) -> Any:
        if name in region.fields:
            kind = region.fields[name][1]
            return kind.target if isinstance(kind, Link) else kind
        if name in region.hooks:
            return _method(region, name)
        if not region.shape:
            raise errors.TypingError(f"no setting or state {name!r} among {', '.join(region.fields)}")
        return None


@lower_getattr_generic(Region)
def _get_field(context: Any, builder: Any, region: Region, base: Any, name: str) -> Any:
    offset, kind = region.fields[name]
    return _read(context, builder, kind, pointer(builder, base, offset))


@lower_setattr_generic(Region)
def _set_field(context: Any, builder: Any, signature: Any, values: Any, name: str) -> None:
    offset, kind = signature.args[0].fields[name]
    _write(builder, kind, pointer(builder, values[0], offset), values[1])


def defined_at(function: Any) -> str:
    return f"{function.__code__.co_filename}, line {function.__code__.co_firstlineno}"


@cache
def _method(record: Region, name: str) -> Any:
    """Let `record.name(...)` call the function that the record holds under that name."""
    hook = jit(record.hooks[name])

    def resolve(typing: Any, arguments: tuple[Any, ...]) -> tuple[Any, Any]:
        typing.refresh()
        function = typing.resolve_value_type(hook)
        return function, function.get_call_type(typing, arguments, {})

    class Method(AbstractTemplate):
        key = record, name

        def generic(self, arguments: tuple[Any, ...], keywords: Any) -> Any:
            signature = resolve(self.context, (record, *arguments))[1]
            given, wanted = types.unliteral(signature.return_type), record.returns.get(name)
            if wanted not in (None, given):
                raise TypeError(f"{defined_at(hook)}: {name} returns {given}, but must return {wanted}")
            return signature.as_method()

    @lower_builtin(Method.key, types.VarArg(types.Any))
    def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return context.get_function(*resolve(context.typing_context, signature.args))(builder, values)

    return types.BoundFunction(Method, record)


def position(context: Any, builder: Any, array: Operand, kind: Any, index: Any) -> Simd:
    """An index as 64 bits. In a plugin's own lines it is checked against the array's length."""
    index = context.cast(builder, index, kind, types.int64)
    place, length = errors.loc_info["loc"], array.shape[0]  # type: ignore[attr-defined]
    if PACKAGE not in Path(place.filename).parents:
        with cgutils.if_unlikely(builder, builder.icmp_unsigned(">=", index, I64(length))):
            message = f"{place.filename}, line {place.line}: an index is outside 0 to {length - 1}"
            context.call_conv.return_user_exc(builder, IndexError, (message,))
    return Simd(builder, index)


def item_address(context: Any, builder: Any, array: Region, base: Any, kind: Any, index: Any) -> Any:
    return pointer(builder, base, position(context, builder, array, kind, index) * array.stride)


@extend(operator.getitem, (Region, types.Integer))
def _get_item(array: Region, kind: Any) -> Any:
    def emit(context: Any, builder: Any, base: Any, index: Any) -> Any:
        address = item_address(context, builder, array, base, kind, index)
        return _read(context, builder, array.item, address)

    return (array.item, emit) if array.shape else None


@extend(operator.getitem, (OneHot, types.Integer))
def _get_feature(vector: OneHot, kind: Any) -> Any:
    def emit(context: Any, builder: Any, hot: Any, index: Any) -> Any:
        same = position(context, builder, vector, kind, index).compare("==", Simd(builder, hot))
        return same.convert("uitofp", F64).value

    return types.float64, emit


def store_item(array: Region, kind: Any, given: Any) -> Any:
    """The definition of `array[i] = value` for a number, or a value of the item's own type."""

    def emit(context: Any, builder: Any, base: Any, index: Any, value: Any) -> None:
        address = item_address(context, builder, array, base, kind, index)
        _write(builder, array.item, address, context.cast(builder, value, given, array.item))

    numbers = isinstance(array.item, types.Number) and isinstance(given, types.Number | types.Boolean)
    return (types.none, emit) if numbers or given == array.item else None


@extend(len, (Operand,))
def _length(array: Operand) -> Any:
    return (types.int64, lambda *_: I64(array.shape[0])) if array.shape else None


@primitive
def region_at(base: Any, offset: Any, like: Any) -> Any:
    """The memory `offset` bytes past `base` (a region or an address), typed as `like` is."""

    def emit(context: Any, builder: Any, start: Any, distance: Any, _: Any) -> Any:
        if not isinstance(base, Region):
            start = builder.inttoptr(start, cgutils.voidptr_t)
        return pointer(builder, start, Simd(builder, distance))

    return getattr(like, "instance_type", like), emit


@primitive
def is_raised(flag: Region) -> Any:
    """Read a flag that another thread sets; a plain load would be hoisted out of the loop."""

    def emit(context: Any, builder: Any, base: Any) -> Any:
        value = builder.load_atomic(pointer(builder, base, 0, I64), "monotonic", 8)
        return builder.icmp_unsigned("!=", value, I64(0))

    return types.boolean, emit


@primitive
def one_hot(index: Any, like: Operand) -> Any:
    """The one-hot vector at `index`, as long as the rows of `like`."""
    kind = OneHot(like.shape[-1])
    return kind, lambda context, builder, value, _: position(context, builder, kind, index, value).value


@primitive
def copy(target: Region, source: Region) -> Any:
    def emit(context: Any, builder: Any, address: Any, value: Any) -> None:
        _write(builder, target, address, value)

    return (types.none, emit) if target == source else None


@primitive
def item_of_each(arrays: Region, index: Any) -> Any:
    """`arrays[:, index]`, as a view."""
    item = arrays.item.item
    kind = Region(0, (arrays.shape[0], *item.shape), item, arrays.stride)
    return kind, lambda _, builder, base, i: pointer(builder, base, Simd(builder, i) * arrays.item.stride)
