"""The functions that call one of the user's: for whole arrays on the device, and for less on the host."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import pyopencl.array as cla

from clarray_ops.arguments.common import DType, Ints
from clarray_ops.arguments.formulas import Term
from clarray_ops.arguments.ndimage.derivatives import of_derivatives
from clarray_ops.arguments.ndimage.steps import norm, total
from clarray_ops.dispatch.calls import operation
from clarray_ops.dispatch.foreign import by_numpy
from clarray_ops.dispatch.lazy import Lazy, interop
from clarray_ops.dispatch.operands import Data, operand
from clarray_ops.errors import named
from clarray_ops.hints import Result
from clarray_ops.modes import leave_staging
from clarray_ops.ndimage.running import Modes, Output, argument, bound
from clarray_ops.ops.creation import zeros_like
from clarray_ops.reference import ndimage as reference
from clarray_ops.reference.callbacks import Callback, Keywords


@operation
def generic_laplace(
    input: Data, derivative2: Callback, output: Output = None, mode: Modes = "reflect", cval: complex = 0.0,
    extra_arguments: Sequence[Any] = (), extra_keywords: Keywords = None, *, axes: Ints | None = None,
) -> Result:  # fmt: skip
    """The sum of `derivative2(input, axis, output, mode, cval, ...)` over the axes. It stays on the device.

    >>> second = lambda x, *rest: clo.ndimage.correlate1d(x, [1, -2, 1], *rest)
    >>> clo.ndimage.generic_laplace(clo.asarray([0, 0, 9, 0, 0]), second)
    Array([  0,   9, -18,   9,   0])
    """
    extras = cval, extra_arguments, extra_keywords
    return _combined("ndimage.generic_laplace", total, input, derivative2, output, mode, axes, *extras)


@operation
def generic_gradient_magnitude(
    input: Data, derivative: Callback, output: Output = None, mode: Modes = "reflect", cval: complex = 0.0,
    extra_arguments: Sequence[Any] = (), extra_keywords: Keywords = None, *, axes: Ints | None = None,
) -> Result:  # fmt: skip
    """The length of the vector of `derivative(input, axis, output, mode, cval, ...)`. It stays on the device.

    >>> clo.ndimage.generic_gradient_magnitude(clo.asarray([0, 0, 9, 0, 0]), clo.ndimage.sobel)
    Array([0, 9, 0, 9, 0])
    """
    extras = cval, extra_arguments, extra_keywords
    return _combined(
        "ndimage.generic_gradient_magnitude", norm, input, derivative, output, mode, axes, *extras
    )


@named
def generic_filter(
    input: Data, function: Callback, size: Ints | None = None, footprint: Data | None = None,
    output: Output = None, mode: str = "reflect", cval: float = 0.0, origin: Ints = 0,
    extra_arguments: Sequence[Any] = (), extra_keywords: Keywords = None, *, axes: Ints | None = None,
) -> Any:  # fmt: skip
    """SciPy's own, as a fallback: a function of each window's values.

    >>> clo.ndimage.generic_filter(np.array([2, 8, 0, 4]), np.ptp, 3)
    array([6, 8, 8, 4])
    """
    args = input, function, size, footprint, output, mode, cval, origin, extra_arguments, extra_keywords
    return by_scipy(reference.generic_filter, *args, axes=axes)


@named
def generic_filter1d(
    input: Data, function: Callback, filter_size: int, axis: int = -1, output: Output = None,
    mode: str = "reflect", cval: float = 0.0, origin: int = 0, extra_arguments: Sequence[Any] = (),
    extra_keywords: Keywords = None,
) -> Any:  # fmt: skip
    """SciPy's own, as a fallback: a function that fills each line of the result from a padded one.

    >>> clo.ndimage.generic_filter1d(np.array([2, 8, 0, 4]), lambda x, out: np.add(x[1:], x[:-1], out), 2)
    array([ 4, 10,  8,  4])
    """
    args = input, function, filter_size, axis, output, mode, cval, origin, extra_arguments, extra_keywords
    return by_scipy(reference.generic_filter1d, *args)


@named
def vectorized_filter(
    input: Data, function: Callback, *, size: Ints | None = None, footprint: Data | None = None,
    output: Output = None, mode: str = "reflect", cval: float | None = None, origin: Ints | None = None,
    axes: Ints | None = None, batch_memory: int = 2**30,
) -> Any:  # fmt: skip
    """SciPy's own, as a fallback: a function of many windows at once, which takes `axis`.

    >>> clo.ndimage.vectorized_filter(np.array([2, 8, 0, 4]), np.ptp, size=3)
    array([6, 8, 8, 4])
    """
    return by_scipy(
        reference.vectorized_filter, input, function, size=size, footprint=footprint, output=output,
        mode=mode, cval=cval, origin=origin, axes=axes, batch_memory=batch_memory,
    )  # fmt: skip


@named
def geometric_transform(
    input: Data, mapping: Callback, output_shape: Ints | None = None, output: Output = None, order: int = 3,
    mode: str = "constant", cval: complex = 0.0, prefilter: bool = True, extra_arguments: Sequence[Any] = (),
    extra_keywords: Keywords = None,
) -> Any:  # fmt: skip
    """SciPy's own, as a fallback: a function gives each result's point. See also `map_coordinates`.

    >>> clo.ndimage.geometric_transform(np.array([2, 8, 0, 4]), lambda at: (3 - at[0],), order=0)
    array([4, 0, 8, 2])
    """
    args = input, mapping, output_shape, output, order, mode, cval, prefilter, extra_arguments, extra_keywords
    return by_scipy(reference.geometric_transform, *args)


def by_scipy(function: Callback, *args: Any, **keywords: Any) -> Any:
    if not any(isinstance(x, cla.Array) for x in (*args, *keywords.values())):
        return function(*args, **keywords)
    return by_numpy(f"ndimage.{function.__name__}", function, args, keywords, stacklevel=4)


def _combined(
    name: str, combine: Callable[..., Term], input: Any, function: Callback, output: Any, mode: Any,
    axes: Any, cval: Any, extra_arguments: Sequence[Any], extra_keywords: Keywords,
) -> Any:  # fmt: skip
    """As in SciPy, the first call has an array to fill, unless it is lazy, and the others have a dtype."""
    leave_staging()
    data, output, calls = operand(name, input), argument(name, "output", output), itertools.count()

    def derivative(axis: int, dtype: DType, border: Any) -> Any:
        if isinstance(data, Lazy):
            found = function(data.array, axis, dtype, border, cval, *extra_arguments, **extra_keywords or {})
            return operand(name, interop("binding").wrapped(name, found))
        own = zeros_like(data, dtype) if next(calls) == 0 else dtype
        found = function(data, axis, own, border, cval, *extra_arguments, **extra_keywords or {})
        return operand(name, found if own is dtype else own)

    return bound(
        name, of_derivatives(combine, data, derivative, output, mode, argument(name, "axes", axes)), output
    )
