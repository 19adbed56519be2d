"""Statistics of labelled regions. A sequence as `index` gives a result for each of its labels."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from clarray_ops.arguments.common import shape_of
from clarray_ops.arguments.measurements import (
    INDEX,
    REAL,
    as_points,
    centres,
    check_real,
    moments_of,
    unraveled,
)
from clarray_ops.dispatch.calls import operation
from clarray_ops.dispatch.device import values_of
from clarray_ops.dispatch.operands import Data
from clarray_ops.dispatch.reductions import total
from clarray_ops.errors import named
from clarray_ops.hints import Result
from clarray_ops.ndimage.callbacks import by_scipy
from clarray_ops.ndimage.medians import medians
from clarray_ops.ndimage.regions import Call, call_of
from clarray_ops.ops import ufuncs
from clarray_ops.ops.copies import converted
from clarray_ops.ops.elementwise import where
from clarray_ops.ops.measuring import Columns, downloaded
from clarray_ops.ops.shapes import imag, real
from clarray_ops.reference import measurements as reference


@operation
def sum_labels(input: Data, labels: Data | None = None, index: Data | None = None) -> Result:
    """The sum over each label of `index`, or over all labels above 0. Its bits are the same in every run.

    >>> clo.ndimage.sum_labels(clo.asarray([3, 1, 4, 1, 5]), [1, 1, 0, 2, 2], [2, 1, 7])
    Array([6., 4., 0.])
    """
    return _sum(call_of("ndimage.sum_labels", input, labels, index))


@operation
def sum(input: Data, labels: Data | None = None, index: Data | None = None) -> Result:
    """`sum_labels`.

    >>> clo.ndimage.sum(clo.asarray([3, 1, 4, 1, 5]), [1, 1, 0, 2, 2])
    Array(10)
    """
    return _sum(call_of("ndimage.sum", input, labels, index))


@operation
def mean(input: Data, labels: Data | None = None, index: Data | None = None) -> Result:
    """The mean of each label, in float64. That of one which does not occur is NaN.

    >>> clo.ndimage.mean(clo.asarray([3, 1, 4, 1, 5]), [1, 1, 0, 2, 2], [1, 2])
    Array([2., 3.])
    """
    call = call_of("ndimage.mean", input, labels, index)
    return _by_parts(call, "mean", lambda x, y: ufuncs.add(x, ufuncs.multiply(y, 1j)))


@operation
def variance(input: Data, labels: Data | None = None, index: Data | None = None) -> Result:
    """The mean squared deviation from each label's mean.

    >>> clo.ndimage.variance(clo.asarray([3, 1, 4, 1, 5]), [1, 1, 0, 2, 2], [1, 2])
    Array([1., 4.])
    """
    call = call_of("ndimage.variance", input, labels, index)
    return _by_parts(call, "variance", lambda x, y: converted(call.name, ufuncs.add(x, y), complex, "K"))


@operation
def standard_deviation(input: Data, labels: Data | None = None, index: Data | None = None) -> Result:
    """The square root of `variance`.

    >>> clo.ndimage.standard_deviation(clo.asarray([3, 1, 4, 1, 5]), [1, 1, 0, 2, 2], [1, 2])
    Array([1., 2.])
    """
    call = call_of("ndimage.standard_deviation", input, labels, index)
    return _by_parts(
        call, "standard_deviation", lambda x, y: converted(call.name, ufuncs.hypot(x, y), complex, "K")
    )


@operation
def minimum(input: Data, labels: Data | None = None, index: Data | None = None) -> Result:
    """The least value of each label, or 0 if it does not occur. For one label alone, that is an error.

    >>> clo.ndimage.minimum(clo.asarray([3, 1, 4, 2, 5]), [1, 1, 0, 2, 2], [1, 2, 3])
    Array([1, 2, 0])
    """
    return _extreme(call_of("ndimage.minimum", input, labels, index), "minimum")


@operation
def maximum(input: Data, labels: Data | None = None, index: Data | None = None) -> Result:
    """The greatest value of each label, or 0 if it does not occur. For one label alone, that is an error.

    >>> clo.ndimage.maximum(clo.asarray([3, 1, 4, 2, 5]), [1, 1, 0, 2, 2], [1, 2, 3])
    Array([3, 5, 0])
    """
    return _extreme(call_of("ndimage.maximum", input, labels, index), "maximum")


@operation
def median(input: Data, labels: Data | None = None, index: Data | None = None) -> Result:
    """The median of each label. It sorts the elements.

    >>> clo.ndimage.median(clo.asarray([3, 1, 8, 2, 5]), [1, 1, 1, 2, 2], [1, 2])
    Array([3. , 3.5])
    """
    return medians(call_of("ndimage.median", input, labels, index))


@operation
def minimum_position(input: Data, labels: Data | None = None, index: Data | None = None) -> Any:
    """The coordinates of each label's first least value, as tuples on the host.

    >>> clo.ndimage.minimum_position(clo.asarray([[3, 1], [0, 2]]), [1, 2], [1, 2]) == [(1, 0), (0, 1)]
    True
    """
    return _with_positions(call_of("ndimage.minimum_position", input, labels, index), [], ["minimum"])[0]


@operation
def maximum_position(input: Data, labels: Data | None = None, index: Data | None = None) -> Any:
    """The coordinates of each label's first greatest value, as tuples on the host.

    >>> clo.ndimage.maximum_position(clo.asarray([[3, 1], [7, 7]]))
    (np.int64(1), np.int64(0))
    """
    return _with_positions(call_of("ndimage.maximum_position", input, labels, index), [], ["maximum"])[0]


@operation
def extrema(input: Data, labels: Data | None = None, index: Data | None = None) -> Any:
    """`minimum`, `maximum`, `minimum_position` and `maximum_position` at once.

    >>> clo.ndimage.extrema(clo.asarray([3, 1, 7, 2]))
    (Array(1), Array(7), (np.int64(1),), (np.int64(2),))
    """
    both = ["minimum", "maximum"]
    return tuple(_with_positions(call_of("ndimage.extrema", input, labels, index), both, both))


@operation
def center_of_mass(input: Data, labels: Data | None = None, index: Data | None = None) -> Any:
    """Each label's mean coordinates, weighted by the input, as tuples on the host.

    >>> clo.ndimage.center_of_mass(clo.asarray([[0, 1, 0], [0, 0, 3]]))
    (np.float64(0.75), np.float64(1.75))
    """
    call = call_of("ndimage.center_of_mass", input, labels, index)
    check_real(call.name, "the input", call.regions.values)
    own = shape_of(call.regions.values)
    statistics = moments_of(call.name, own, call.shape)
    finish = functools.partial(_centres, own, statistics)
    if call.is_lazy:
        return call.lazily(statistics, finish, (len(own),), REAL)
    found = finish(downloaded(call.name, statistics, call.regions))
    return as_points(found, call.regions.length, several=bool(call.result_shape))


@named
def labeled_comprehension(
    input: Data, labels: Data | None, index: Data | None, func: Callable[..., Any], out_dtype: DTypeLike,
    default: Any, pass_positions: bool = False,
) -> Any:  # fmt: skip
    """SciPy's own, as a fallback: a function of each label's values.

    >>> clo.ndimage.labeled_comprehension(np.array([3, 1, 4, 9]), [1, 1, 2, 2], [1, 2, 3], np.ptp, int, -1)
    array([ 2,  5, -1])
    """
    return by_scipy(
        reference.labeled_comprehension, input, labels, index, func, out_dtype, default, pass_positions
    )


def _sum(call: Call) -> Any:
    """That of one region has the dtype of NumPy's."""
    if call.result_shape:
        return call.arrays("sum")[0]
    mask, data = call.regions[:2]
    return total(call.name, "sum", data if call.is_whole else where(mask, data, np.zeros((), data.dtype)))


def _by_parts(call: Call, statistic: str, join: Callable[[Any, Any], Any]) -> Any:
    """The data of one region may be complex."""
    data = call.regions.values
    if data.dtype.kind != "c" or call.result_shape:
        return call.arrays(statistic)[0]
    parts = [call._replace(regions=call.regions._replace(values=part(data))) for part in (real, imag)]
    return join(*[part.arrays(statistic)[0] for part in parts])


def _extreme(call: Call, statistic: str) -> Any:
    data = call.regions.values
    if call.is_whole and data.size and data.dtype.kind != "c":
        return total(call.name, statistic[:3], data)
    return call.arrays(statistic, occupied=True)[0]


def _with_positions(call: Call, values: list[str], extremes: list[str]) -> list[Any]:
    """Arrays of those values, and then the positions of the extremes."""
    statistics, several = [f"{one}_position" for one in extremes], bool(call.result_shape)
    if call.is_lazy:
        finishes = [functools.partial(_coordinates, call.shape, one) for one in statistics]
        return call.arrays(*values, occupied=True) + [
            call.lazily([one], finish, (len(call.shape),), INDEX, occupied=not several)
            for one, finish in zip(statistics, finishes, strict=True)
        ]
    found = call.arrays(*values, *statistics, occupied=True)
    positions = [unraveled(values_of(call.name, x).ravel(), call.shape) for x in found[len(values) :]]
    return found[: len(values)] + [as_points(x, call.regions.length, several=several) for x in positions]


def _coordinates(shape: tuple[int, ...], statistic: str, columns: Columns) -> Any:
    return unraveled(columns[statistic], shape)


def _centres(own: tuple[int, ...], statistics: list[str], columns: Columns) -> Any:
    return centres(own, *[columns[one] for one in statistics])
