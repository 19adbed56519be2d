"""The products and diagonals of `numpy.linalg`, under its names and with its signatures."""

from __future__ import annotations

import functools
import itertools
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.linalg import LinAlgError
from numpy.typing import DTypeLike

from clarray_ops.arguments.common import axis_of, check_out, shape_of
from clarray_ops.core.ordering import laid_out
from clarray_ops.dispatch.calls import operation
from clarray_ops.dispatch.device import on_host
from clarray_ops.dispatch.operands import Data, Out, exact_layout, operand, output
from clarray_ops.dispatch.views import as_ours, check_parts, element_of, viewed
from clarray_ops.hints import Result, narrowed
from clarray_ops.ops import products, shapes, statistics, vectors
from clarray_ops.ops.assignment import beside
from clarray_ops.ops.diagonals import diagonal_matrices
from clarray_ops.ops.matrices import inv


@narrowed
def matmul(x1: Data, x2: Data, /) -> Result:
    """`numpy.linalg.matmul`."""
    return products.matmul(x1, x2)


@narrowed
def vecdot(x1: Data, x2: Data, /, *, axis: int = -1) -> Result:
    """`numpy.linalg.vecdot`."""
    return products.vecdot(x1, x2, axis=axis)


@narrowed
def tensordot(x1: Data, x2: Data, /, *, axes: Any = 2) -> Result:
    """`numpy.linalg.tensordot`."""
    return products.tensordot(x1, x2, axes)


@narrowed
def matrix_transpose(x: Data, /) -> Result:
    """`numpy.linalg.matrix_transpose`."""
    return shapes.matrix_transpose(x)


@operation
def outer(x1: Data, x2: Data, /) -> Result:
    """`numpy.linalg.outer`, which takes only vectors."""
    a, b = operand("outer", x1), operand("outer", x2)
    if (a.ndim, b.ndim) != (1, 1):
        raise ValueError(f"outer: each operand needs one axis, not shapes {shape_of(a)} and {shape_of(b)}")
    return vectors.outer(a, b)


@operation
def cross(x1: Data, x2: Data, /, *, axis: int = -1) -> Result:
    """`numpy.linalg.cross`, which takes only vectors of three elements."""
    a, b, along = operand("cross", x1), operand("cross", x2), operator.index(on_host("cross", axis))
    if any(x.shape[axis_of("cross", along, x.ndim)] != 3 for x in (a, b)):
        raise ValueError(f"cross: axis {along} needs length 3, in shapes {shape_of(a)} and {shape_of(b)}")
    return vectors.cross(a, b, axis=along)


@operation
def diagonal(x: Data, /, *, offset: int = 0) -> Result:
    """`numpy.linalg.diagonal`: a read-only view, of the last two axes."""
    return shapes.view_by(np.diagonal, x, offset, -2, -1)


@operation
def trace(x: Data, /, *, offset: int = 0, dtype: DTypeLike | None = None) -> Result:
    """`numpy.linalg.trace`: of the last two axes.

    >>> np.linalg.trace(clo.ones((3, 2, 2)))
    Array([2., 2., 2.])
    """
    return statistics.trace(x, offset, -2, -1, dtype)


@operation
def matrix_power(a: Data, n: int) -> Result:
    """`numpy.linalg.matrix_power`, by repeated squaring. A negative power is one of the inverse.

    >>> np.linalg.matrix_power(clo.asarray([[1, 1], [1, 0]]), 10)
    Array([[89, 55],
           [55, 34]])
    """
    name = "matrix_power"
    square: Any = operand(name, a)
    shape = shape_of(square)
    if len(shape) < 2 or shape[-2] != shape[-1]:
        raise LinAlgError(f"{name}: the last two axes must be square, not of shape {shape}")
    exponent = operator.index(on_host(name, n))
    if exponent == 0:
        layout = laid_out("like", shape, square.dtype, (exact_layout(name, square),))
        return diagonal_matrices(name, layout, 1, square)
    if exponent < 0:
        square = inv(square)
    result = square
    for bit in f"{abs(exponent):b}"[1:]:
        result = products.matmul(result, result)
        result = products.matmul(result, square) if bit == "1" else result
    return as_ours(result)


@operation
def multi_dot(arrays: Sequence[Data], *, out: Out = None) -> Result:
    """`numpy.linalg.multi_dot`: a chain of products, in the order with the fewest terms.

    >>> np.linalg.multi_dot([clo.ones((2, 3)), clo.ones((3, 4)), clo.ones(4)])
    Array([12., 12.])
    """
    name = "multi_dot"
    if len(arrays) < 2:
        raise ValueError(f"{name}: it needs at least two arrays, not {len(arrays)}")
    check_parts(name, arrays)
    chain, target = [operand(name, arrays[k]) for k in range(len(arrays))], output(name, out)
    if len(chain) == 2:
        return products.dot(*chain, out=target)
    given = list(map(shape_of, chain))
    sizes = [(1,) * (len(given[0]) == 1) + given[0], *given[1:-1], given[-1] + (1,) * (len(given[-1]) == 1)]
    if any(len(shape) != 2 for shape in sizes):
        raise LinAlgError(f"{name}: it takes matrices, and vectors at the ends, not shapes {given}")
    if any(a[1] != b[0] for a, b in itertools.pairwise(sizes)):
        raise ValueError(f"{name}: the shapes {given} do not fit each other")
    others = chain if target is None else [*chain, target]
    chain = [beside(name, x, others) for x in chain]
    cuts = _best_cuts((sizes[0][0], *[shape[1] for shape in sizes]))
    # NumPy's `out` keeps an axis for a vector at either end.
    if target is not None and target.ndim == 2 and given != sizes:
        ends = tuple([0 if len(given[k]) == 1 else slice(None) for k in (0, -1)])
        check_out(name, target, (sizes[0][0], sizes[-1][1]), None)
        result = _chained(chain, cuts, viewed(name, target, lambda x: x[(*ends, ...)]))
        return result if result.ndim else element_of(name, result)
    return _chained(chain, cuts, target)


@functools.lru_cache(maxsize=256)
def _best_cuts(lengths: tuple[int, ...]) -> tuple[int, ...]:
    """The products in their order. Cut k lies before matrix k, whose shape is `lengths[k : k + 2]`."""
    count = len(lengths) - 1
    best: dict[tuple[int, int], tuple[int, int]] = {(k, k + 1): (0, k) for k in range(count)}  # terms, cut
    for width in range(2, count + 1):
        for start, end in zip(range(count), range(width, count + 1), strict=False):
            best[start, end] = min(
                (best[start, cut][0] + best[cut, end][0] + lengths[start] * lengths[cut] * lengths[end], cut)
                for cut in range(start + 1, end)
            )
    cuts, spans = [], [(0, count)]
    for start, end in spans:
        if end - start > 1:
            cuts.append(best[start, end][1])
            spans += [(start, cuts[-1]), (cuts[-1], end)]
    return tuple(reversed(cuts))


def _chained(chain: list[Any], cuts: Sequence[int], out: Out) -> Any:
    """Each cut is closed by the product of what lies to either side."""
    starts = list(range(len(chain)))
    for cut in cuts[:-1]:
        k = starts.index(cut)
        chain[k - 1 : k + 1] = [products.dot(chain[k - 1], chain[k])]
        del starts[k]
    return products.dot(chain[0], chain[1], out)
