"""Reductions, with NumPy's signatures, dtypes and NaN rules."""

from __future__ import annotations

from numpy.typing import DTypeLike

from clarray_ops.arguments.common import Ints
from clarray_ops.arguments.reductions import NO_VALUE, Missing
from clarray_ops.dispatch.calls import operation
from clarray_ops.dispatch.operands import Data, Out
from clarray_ops.dispatch.reductions import average, position, total
from clarray_ops.hints import Result


@operation
def argmax(
    a: Data, axis: int | None = None, out: Out = None, *, keepdims: bool = False,
    dtype: DTypeLike | None = None,
) -> Result:  # fmt: skip
    """The index of the first NaN, or else of the first maximum; without `axis`, counted in C order.

    `dtype` is the index type, by default `intp`. uint8 suits label maps.

    >>> clo.argmax(clo.asarray([[1, 9, 9], [7, 2, 3]]), axis=1, dtype="uint8")
    Array([1, 0], dtype=uint8)
    """
    return position("argmax", "argmax", a, axis, out, keepdims, dtype)


@operation
def argmin(
    a: Data, axis: int | None = None, out: Out = None, *, keepdims: bool = False,
    dtype: DTypeLike | None = None,
) -> Result:  # fmt: skip
    """The index of the first NaN, or else of the first minimum; see `argmax`.

    >>> int(clo.argmin(clo.asarray([[4, 2], [2, 8]])))
    1
    """
    return position("argmin", "argmin", a, axis, out, keepdims, dtype)


@operation
def reduce_sum(
    a: Data, axis: Ints | None = None, dtype: DTypeLike | None = None, out: Out = None,
    keepdims: bool = False, initial: complex | Missing | None = NO_VALUE, where: Data = True,
) -> Result:  # fmt: skip
    """`numpy.sum`. A float32 sum is within 1e-5 * sum(abs(a)) of the exact one, on any axis, at any length.

    >>> clo.reduce_sum(clo.asarray(np.full((3, 2), 100, np.int8)), axis=0)
    Array([300, 300])
    """
    return total("reduce_sum", "sum", a, axis, dtype, out, keepdims, initial, where)


@operation
def reduce_sum_square(
    a: Data, axis: Ints | None = None, dtype: DTypeLike | None = None, out: Out = None,
    keepdims: bool = False, initial: complex | Missing | None = NO_VALUE, where: Data = True,
) -> Result:  # fmt: skip
    """The sum of abs(a)**2. Elements are widened to the result's dtype before they are squared.

    >>> int(clo.reduce_sum_square(clo.asarray(np.array([30, 40], np.uint8))))
    2500
    """
    return total("reduce_sum_square", "sum_square", a, axis, dtype, out, keepdims, initial, where)


@operation
def reduce_prod(
    a: Data, axis: Ints | None = None, dtype: DTypeLike | None = None, out: Out = None,
    keepdims: bool = False, initial: complex | Missing | None = NO_VALUE, where: Data = True,
) -> Result:  # fmt: skip
    """`numpy.prod`. On a device, a float product overflows or vanishes only if the whole product does.

    >>> clo.reduce_prod(clo.asarray([[1, 2], [3, 4]]), axis=1)
    Array([ 2, 12])
    """
    return total("reduce_prod", "prod", a, axis, dtype, out, keepdims, initial, where)


@operation
def reduce_min(
    a: Data, axis: Ints | None = None, out: Out = None, keepdims: bool = False,
    initial: complex | Missing | None = NO_VALUE, where: Data = True,
) -> Result:  # fmt: skip
    """`numpy.min`: NaN if any element is.

    >>> clo.reduce_min(clo.asarray([[3, 5], [4, 1]]), axis=0)
    Array([3, 1])
    """
    return total("reduce_min", "min", a, axis, None, out, keepdims, initial, where)


@operation
def reduce_max(
    a: Data, axis: Ints | None = None, out: Out = None, keepdims: bool = False,
    initial: complex | Missing | None = NO_VALUE, where: Data = True,
) -> Result:  # fmt: skip
    """`numpy.max`: NaN if any element is.

    >>> float(clo.reduce_max(clo.asarray([3, np.nan, 8])))
    nan
    """
    return total("reduce_max", "max", a, axis, None, out, keepdims, initial, where)


@operation
def reduce_mean(
    a: Data, axis: Ints | None = None, dtype: DTypeLike | None = None, out: Out = None,
    keepdims: bool = False, *, where: Data = True,
) -> Result:  # fmt: skip
    """`numpy.mean`. Integers give float64; ask for dtype=float32 on a device without it.

    The mean of finite floats is finite, even if their sum is not.

    >>> clo.reduce_mean(clo.asarray([[1, 2], [3, 6]]), axis=1)
    Array([1.5, 4.5])
    """
    return average("reduce_mean", "mean", a, axis, dtype, out, 0, keepdims, where)


@operation
def var(
    a: Data, axis: Ints | None = None, dtype: DTypeLike | None = None, out: Out = None, ddof: float = 0,
    keepdims: bool = False, *, where: Data = True, mean: Data | Missing = NO_VALUE,
    correction: float | Missing = NO_VALUE,
) -> Result:  # fmt: skip
    """`numpy.var`, in one pass that loses no digits to a large mean. It overflows only if the variance does.

    >>> float(clo.var(clo.asarray(np.array([20001, 20002, 20003], np.float32)), ddof=1))
    1.0
    """
    return average("var", "var", a, axis, dtype, out, ddof, keepdims, where, mean, correction)


@operation
def std(
    a: Data, axis: Ints | None = None, dtype: DTypeLike | None = None, out: Out = None, ddof: float = 0,
    keepdims: bool = False, *, where: Data = True, mean: Data | Missing = NO_VALUE,
    correction: float | Missing = NO_VALUE,
) -> Result:  # fmt: skip
    """`numpy.std`: the square root of `var`, even where that overflows or vanishes.

    >>> float(clo.std(clo.asarray([1.0, 5.0])))
    2.0
    """
    return average("std", "std", a, axis, dtype, out, ddof, keepdims, where, mean, correction)
