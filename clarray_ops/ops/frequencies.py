"""The frequencies of a Fourier transform, and their order."""

from __future__ import annotations

from typing import Any

import numpy as np

from clarray_ops.arguments.common import DType, Ints, axis_of, integers, real_number, shape_of
from clarray_ops.core.elements import FLOAT64
from clarray_ops.dispatch.calls import operation
from clarray_ops.dispatch.config import DeviceLike
from clarray_ops.dispatch.device import scalars_on_host
from clarray_ops.dispatch.operands import Data, operand
from clarray_ops.errors import named, shown
from clarray_ops.hints import Array, Result
from clarray_ops.ops import ufuncs as u
from clarray_ops.ops.ranges import arange
from clarray_ops.ops.tiling import roll


@operation
def fftshift(x: Data, axes: Ints | None = None) -> Result:
    """`numpy.fft.fftshift`: the zero frequency moves to the middle.

    >>> np.fft.fftshift(clo.asarray([0, 1, 2, -2, -1]))
    Array([-2, -1,  0,  1,  2])
    """
    return _shifted("fftshift", x, axes, 1)


@operation
def ifftshift(x: Data, axes: Ints | None = None) -> Result:
    """`numpy.fft.ifftshift`."""
    return _shifted("ifftshift", x, axes, -1)


def _shifted(name: str, x: Data, axes: Any, direction: int) -> Any:
    data = operand(name, x)
    given = range(data.ndim) if axes is None else integers(name, "axes", axes)
    chosen = tuple([axis_of(name, axis, data.ndim) for axis in given])
    return roll(data, tuple([direction * (shape_of(data)[axis] // 2) for axis in chosen]), chosen)


@named
def fftfreq(n: int, d: float = 1.0, device: DeviceLike | None = None) -> Array:
    """`numpy.fft.fftfreq`, on a device.

    >>> clo.fft.fftfreq(4, 0.5)
    Array([ 0. ,  0.5, -1. , -0.5])
    """
    return frequencies("fftfreq", n, d, FLOAT64, device)


@named
def rfftfreq(n: int, d: float = 1.0, device: DeviceLike | None = None) -> Array:
    """`numpy.fft.rfftfreq`, on a device."""
    return frequencies("rfftfreq", n, d, FLOAT64, device)


def frequencies(name: str, n: Any, d: Any, dtype: DType, device: DeviceLike | None) -> Any:
    n, d = scalars_on_host(name, n), scalars_on_host(name, d)
    if not isinstance(n, int | np.integer) or n < 0:
        raise ValueError(f"{name}: n must be an integer of at least 1, not {shown(n)}")
    n, spacing = int(n), real_number(name, "d", d)
    if n * spacing == 0:
        raise ZeroDivisionError(f"{name}: {n} samples that are {spacing} apart have no frequencies")
    if name == "rfftfreq":
        numbers = arange(n // 2 + 1, device=device)
    else:
        numbers = ifftshift(arange(-(n // 2), n - n // 2, device=device))
    step = 1 / (n * (d if isinstance(d, np.floating) else spacing))
    return u.multiply(numbers, dtype.type(step), dtype=dtype)
