"""Gaussian filters and pyramids."""

from __future__ import annotations

from typing import Any

from numpy.typing import ArrayLike, DTypeLike

from clarray_ops.arguments.common import Ints
from clarray_ops.arguments.filters import (
    check_gaussian_filter,
    check_gaussian_pyramid,
    gaussian_filter_of_sizes,
)
from clarray_ops.arguments.images import pixels_of
from clarray_ops.dispatch.bind import bind
from clarray_ops.dispatch.calls import operation, operation_of_sizes
from clarray_ops.dispatch.device import on_host
from clarray_ops.dispatch.operands import Data, Out, operand, output
from clarray_ops.hints import Result
from clarray_ops.primitives.resample import Resample


@operation_of_sizes(gaussian_filter_of_sizes, "sigma")
def gaussian_filter(
    a: Data, sigma: ArrayLike, *, axes: Ints | None = None, layout: str | None = None,
    mode: str = "symmetric", cval: complex = 0, truncate: float = 4.0, dtype: DTypeLike | None = None,
    out: Out = None,
) -> Result:  # fmt: skip
    """Blur with a Gaussian. With its defaults it gives `scipy.ndimage.gaussian_filter`'s values on floats.

    sigma
        The standard deviation in elements: one number, or one for each filtered axis. 0 leaves an axis alone.
    axes, layout
        The axes to filter, as in `resize`. By default all are, but for a Pillow image's colours. One sigma
        for an array that may hold colours needs one of the two.
    mode, cval
        What lies outside, as in `resize`. "reflect" is refused, since it has two meanings: SciPy's is
        "symmetric", and `numpy.pad`'s is "mirror".
    truncate
        The filter reaches int(truncate * sigma + 0.5) elements each way.
    dtype
        The result's, by default that of `out`, or else of `a`. Integers are rounded once, half to even.

    >>> clo.gaussian_filter(clo.asarray(np.array([0, 0, 200, 0, 0], np.uint8)), 1)
    Array([12, 48, 80, 48, 12], dtype=uint8)
    """
    name = "gaussian_filter"
    data, target = operand(name, a), output(name, out)
    sigma, cval = on_host(name, (sigma, cval))
    request = check_gaussian_filter(
        data, sigma, axes, layout, mode, cval, truncate, dtype, target, pixels_of(a)
    )
    return bind(Resample(request), data, out=target)


@operation
def gaussian_pyramid(
    a: Data, levels: int, *, axes: Ints | None = None, layout: str | None = None, step: str = "half",
    mode: str = "edge", cval: complex = 0,
) -> list[Result]:  # fmt: skip
    """A list of `levels` arrays: a copy of `a`, and then each a blurred and smaller form of the one before.

    The blur is (1 4 6 4 1) / 16 along each axis, and integers are truncated, as in Arm Compute Library.

    axes, layout
        The axes that shrink, as in `resize`. By default all do, but for a Pillow image's colours. An array
        that may hold colours needs one of the two.
    step
        "half" takes a length n to (n + 1) // 2. "orb" takes four levels for that.
    mode, cval
        What lies outside, as in `resize`.

    >>> [level.shape for level in clo.gaussian_pyramid(clo.zeros((480, 640, 3), np.uint8), 3, layout="HWC")]
    [(480, 640, 3), (240, 320, 3), (120, 160, 3)]
    """
    name = "gaussian_pyramid"
    data = operand(name, a)
    requests = check_gaussian_pyramid(
        data, levels, axes, layout, step, mode, on_host(name, cval), pixels_of(a)
    )
    pyramid: list[Any] = [data]
    for request in requests:
        pyramid.append(bind(Resample(request), pyramid[-1], scalar=False))
    return pyramid[1:]
