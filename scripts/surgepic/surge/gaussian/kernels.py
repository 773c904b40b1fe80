"""The two products of one donor's block of expression, with its genotype folded in.

With so few contexts, BLAS spends nearly half of a product on repacking the block. These read it
where it lies, in the precision that it is stored in, and sum in double. Each keeps four contexts
by three vectors of sums, which fill the registers. Numba vectorises only a loop's own index, so
the vectors are intrinsics, which check no index. They stay in this file, as numba's cache would
miss edits to another.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from surgepic.compiled import compiled

TILE = 504  # pairs at a time, so that their weights stay in cache
RUN = 48  # rows at a time, as the processor follows only so many
WIDTH = 4
SPAN = 3 * WIDTH  # pairs in three vectors
_DOUBLES, _INT = ir.VectorType(ir.DoubleType(), WIDTH), ir.IntType(32)


@compiled(nogil=True)
def update_block(
    data: tuple[np.ndarray, ...],
    system: tuple[np.ndarray, ...],
    old: np.ndarray,
    relaxation: float,
    moments: tuple[np.ndarray, ...],
) -> np.ndarray:
    """Some samples' new contexts, which are also added to the `moments`.

    It is one call so that threads do not queue for the interpreter between its small products.
    """
    block, covariates, genotype = data
    weights, covariate_scores, inverse, offset = system
    sums, squares, with_expression, with_covariates = moments
    contexts = (donor_scores(block, genotype, weights) - covariates @ covariate_scores) @ inverse
    for n in range(len(contexts)):
        for k in range(len(offset)):
            contexts[n, k] = old[n, k] + relaxation * (contexts[n, k] + offset[k] - old[n, k])
            sums[k] += contexts[n, k]
    add_donor_products(with_expression, block, genotype, contexts)
    with_covariates += covariates.T @ contexts
    squares += contexts.T @ contexts
    return contexts


@compiled(nogil=True)
def donor_scores(block: np.ndarray, genotype: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`block @ (weights * genotype).T`, for n x T, T and K x T."""
    samples, pairs = block.shape
    count, last, whole = len(weights), samples - 1, pairs - pairs % WIDTH
    scores, effects = np.zeros((samples + 2, count + 3)), np.zeros((count + 3, TILE))
    for start in range(0, whole, TILE):
        stop = min(start + TILE, whole)
        dosages = genotype[start:stop]
        for k in range(count):
            effect, weight = effects[k], weights[k, start:stop]
            for t in range(stop - start):
                effect[t] = weight[t] * dosages[t]
        for n in range(0, samples, 3):
            second, third = min(n + 1, last), min(n + 2, last)
            for k in range(0, count, 4):
                a = b = c = d = zeros(), zeros(), zeros()
                for t in range(start, stop, WIDTH):
                    # The first three passes over these rows each fetch one of the next.
                    prefetch(block, n + 3 + min(k // 4, 2), t)
                    values = load(block, n, t), load(block, second, t), load(block, third, t)
                    a = _add_products(a, values, load(effects, k, t - start))
                    b = _add_products(b, values, load(effects, k + 1, t - start))
                    c = _add_products(c, values, load(effects, k + 2, t - start))
                    d = _add_products(d, values, load(effects, k + 3, t - start))
                _add_totals(scores, n, k, a)
                _add_totals(scores, n, k + 1, b)
                _add_totals(scores, n, k + 2, c)
                _add_totals(scores, n, k + 3, d)
    for n in range(samples):
        for k in range(count):
            for t in range(whole, pairs):
                scores[n, k] += block[n, t] * genotype[t] * weights[k, t]
    return scores[:samples, :count]


@compiled(nogil=True)
def add_donor_products(
    products: np.ndarray, block: np.ndarray, genotype: np.ndarray, contexts: np.ndarray
) -> None:
    """`products += contexts.T @ block * genotype`, for K x T, n x T, T and n x K."""
    samples, pairs = block.shape
    count, whole = len(products), pairs - pairs % SPAN
    padded, dosages = np.zeros((samples, count + 3)), genotype.reshape(1, pairs)
    for n in range(samples):
        for k in range(count):
            padded[n, k] = contexts[n, k]
    runs = 1 + samples // RUN
    for run in range(runs):
        rows = range(samples * run // runs, samples * (run + 1) // runs)
        for t in range(0, whole, SPAN):
            for k in range(0, count, 4):
                a = b = c = d = zeros(), zeros(), zeros()
                ahead = t + 2 * SPAN + k // 4 % 2 * 8  # passes take turns at two cache lines
                for n in rows:
                    prefetch(block, n, ahead)
                    values = _load_span(block, n, t)
                    a = _add_products(a, values, repeat(padded, n, k))
                    b = _add_products(b, values, repeat(padded, n, k + 1))
                    c = _add_products(c, values, repeat(padded, n, k + 2))
                    d = _add_products(d, values, repeat(padded, n, k + 3))
                scales = _load_span(dosages, 0, t)
                _add_span(products, k, t, a, scales)
                _add_span(products, k + 1, t, b, scales)
                _add_span(products, k + 2, t, c, scales)
                _add_span(products, k + 3, t, d, scales)
    for n in range(samples):
        for k in range(count):
            for t in range(whole, pairs):
                products[k, t] += contexts[n, k] * block[n, t] * genotype[t]


@njit(inline="always")
def _add_totals(scores: np.ndarray, row: int, column: int, sums: Any) -> None:
    scores[row, column] += total(sums[0])
    scores[row + 1, column] += total(sums[1])
    scores[row + 2, column] += total(sums[2])


@njit(inline="always")
def _add_span(matrix: np.ndarray, row: int, column: int, values: Any, scales: Any) -> None:
    if row < len(matrix):
        old = _load_span(matrix, row, column)
        store(matrix, row, column, add_product(old[0], values[0], scales[0]))
        store(matrix, row, column + WIDTH, add_product(old[1], values[1], scales[1]))
        store(matrix, row, column + 2 * WIDTH, add_product(old[2], values[2], scales[2]))


@njit(inline="always")
def _load_span(matrix: np.ndarray, row: int, column: int) -> Any:
    second, third = column + WIDTH, column + 2 * WIDTH
    return load(matrix, row, column), load(matrix, row, second), load(matrix, row, third)


@njit
def _add_products(sums: Any, values: Any, factor: Any) -> Any:
    return (
        add_product(sums[0], values[0], factor),
        add_product(sums[1], values[1], factor),
        add_product(sums[2], values[2], factor),
    )


class _Vector(types.Type):
    """`WIDTH` doubles in one SIMD register. LLVM maps it to whatever the processor has."""


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _DOUBLES)


_VECTOR = _Vector("vector")


@intrinsic
def zeros(_: Any) -> Any:
    return _VECTOR(), lambda *_: _DOUBLES(None)


@intrinsic
def repeat(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """`matrix[row, column]` in every element."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value = builder.load(_address(context, builder, matrix, arguments, ir.DoubleType()))
        first = builder.insert_element(_DOUBLES(ir.Undefined), value, _INT(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_INT, WIDTH)(None))

    if matrix.dtype == types.float64:
        return _VECTOR(matrix, types.intp, types.intp), emit
    return None


@intrinsic
def load(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """`matrix[row, column : column + WIDTH]`, from single or double precision."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        stored = ir.VectorType(context.get_value_type(matrix.dtype), WIDTH)
        address = _address(context, builder, matrix, arguments, stored)
        return builder.fpext(builder.load(address, align=1), _DOUBLES)

    if matrix.layout == "C" and matrix.dtype in (types.float32, types.float64):
        return _VECTOR(matrix, types.intp, types.intp), emit
    return None


@intrinsic
def store(_: Any, matrix: Any, row: Any, column: Any, vector: Any) -> Any:
    """`matrix[row, column : column + WIDTH] = vector`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, matrix, arguments, _DOUBLES)
        builder.store(arguments[3], address, align=1)

    if matrix.layout == "C" and matrix.dtype == types.float64:
        return types.void(matrix, types.intp, types.intp, _VECTOR), emit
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

    return _VECTOR(_VECTOR, _VECTOR, _VECTOR), emit


@intrinsic
def total(_: Any, vector: Any) -> Any:
    """The sum of the elements."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        a, b, c, d = (builder.extract_element(arguments[0], _INT(at)) for at in range(WIDTH))
        return builder.fadd(builder.fadd(a, c), builder.fadd(b, d))

    return types.float64(_VECTOR), emit


def _address(context: Any, builder: Any, matrix: Any, arguments: Any, pointee: Any) -> Any:
    """Of the matrix that is the first argument, at the next two."""
    array = context.make_array(matrix)(context, builder, arguments[0])
    item = cgutils.get_item_pointer(context, builder, matrix, array, arguments[1:3])
    return builder.bitcast(item, pointee.as_pointer())
