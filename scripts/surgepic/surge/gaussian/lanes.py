"""Four doubles in one register, for numba.

Numba vectorises only a loop's own index, so a matrix product cannot otherwise keep a tile of its
sums in registers. LLVM maps these to whatever the processor has. No index is checked.

Numba's cache does not see edits to this file: after one, touch kernels.py.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

WIDTH = 4
_DOUBLES = ir.VectorType(ir.DoubleType(), WIDTH)
_INT = ir.IntType(32)


class _Lanes(types.Type):
    pass


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _DOUBLES)


_LANES = _Lanes("lanes")


@intrinsic
def zeros(_: Any) -> Any:
    return _LANES(), lambda *_: _DOUBLES(None)


@intrinsic
def repeat(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """`matrix[row, column]` in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value = builder.load(_address(context, builder, matrix, arguments, ir.DoubleType()))
        first = builder.insert_element(_DOUBLES(ir.Undefined), value, _INT(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_INT, WIDTH)(None))

    if matrix.dtype == types.float64:
        return _LANES(matrix, types.intp, types.intp), emit
    return None


@intrinsic
def load(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """`matrix[row, column : column + WIDTH]`, from single or double precision."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        stored = ir.VectorType(context.get_value_type(matrix.dtype), WIDTH)
        address = _address(context, builder, matrix, arguments, stored)
        return builder.fpext(builder.load(address, align=1), _DOUBLES)

    if matrix.layout == "C" and matrix.dtype in (types.float32, types.float64):
        return _LANES(matrix, types.intp, types.intp), emit
    return None


@intrinsic
def store(_: Any, matrix: Any, row: Any, column: Any, lanes: Any) -> Any:
    """`matrix[row, column : column + WIDTH] = lanes`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, matrix, arguments, _DOUBLES)
        builder.store(arguments[3], address, align=1)

    if matrix.layout == "C" and matrix.dtype == types.float64:
        return types.void(matrix, types.intp, types.intp, _LANES), emit
    return None


@intrinsic
def prefetch(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """Ask for `matrix[row, column]` to be cached. A place outside the matrix does no harm."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, matrix, arguments, ir.IntType(8))
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        to_read, second_level, as_data = _INT(0), _INT(2), _INT(1)
        builder.call(function, [address, to_read, second_level, as_data])

    return types.void(matrix, types.intp, types.intp), emit


@intrinsic
def add_product(_: Any, sums: Any, first: Any, second: Any) -> Any:
    """`sums + first * second`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        product = builder.fmul(*arguments[1:], flags=["contract"])
        return builder.fadd(arguments[0], product, flags=["contract"])

    return _LANES(_LANES, _LANES, _LANES), emit


@intrinsic
def total(_: Any, lanes: Any) -> Any:
    """The sum of the lanes."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        a, b, c, d = (builder.extract_element(arguments[0], _INT(at)) for at in range(WIDTH))
        return builder.fadd(builder.fadd(a, c), builder.fadd(b, d))

    return types.float64(_LANES), emit


def _address(context: Any, builder: Any, matrix: Any, arguments: Any, pointee: Any) -> Any:
    """Of the matrix that is the first argument, at the next two."""
    array = context.make_array(matrix)(context, builder, arguments[0])
    item = cgutils.get_item_pointer(context, builder, matrix, array, arguments[1:3])
    return builder.bitcast(item, pointee.as_pointer())
