"""The arguments of interpolation, polynomials and convolution along one axis."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from clarray_ops.arguments.common import DType, Shape, Shaped, broadcast_shape, check_real, integer, shape_of
from clarray_ops.errors import shown

MODES = ("valid", "same", "full")  # NumPy also knows them by these numbers


class Interpolation(NamedTuple):
    """Of the points, the knots, their values, and then those of `left` and `right` that are given."""

    name: str
    shape: Shape
    dtype: DType
    has_left: bool = False
    has_right: bool = False


class Polynomial(NamedTuple):
    """Of the coefficients, which lie along their first axis with the highest power first, and the points."""

    name: str
    shape: Shape
    dtype: DType


class Convolution(NamedTuple):
    """Of two lines. A correlation reverses and conjugates the second."""

    name: str
    shape: Shape
    dtype: DType
    mode: str
    correlates: bool
    first: int  # where the result starts in the full one


def check_interp(name: str, x: Shaped, xp: Shaped, fp: Shaped) -> Interpolation:
    check_real(name, "x", x)
    check_real(name, "xp", xp)
    if len(xp.shape) != 1 or xp.shape != fp.shape:
        raise ValueError(
            f"{name}: xp and fp must be 1-D and equally long, not {shape_of(xp)} and {shape_of(fp)}"
        )
    may_be_empty = 0 in x.shape and np.lib.NumpyVersion(np.__version__) >= "2.5.0"
    if not (xp.shape[0] or may_be_empty):
        raise ValueError(f"{name}: xp is empty, so there is nothing to interpolate between")
    return Interpolation(name, shape_of(x), np.dtype(complex if fp.dtype.kind == "c" else float))


def check_polynomial(name: str, p: Shaped, x: Shaped) -> Polynomial:
    if not p.shape:
        raise TypeError(f"{name}: p must be a sequence of coefficients, not a single number")
    if not p.shape[0]:
        return Polynomial(name, shape_of(x), x.dtype)
    shape = broadcast_shape(name, (shape_of(p)[1:], shape_of(x)))
    return Polynomial(name, shape, np.result_type(p.dtype, x.dtype))


def check_convolution(name: str, a: Shaped, v: Shaped, mode: Any, *, correlates: bool) -> Convolution:
    for what, x in (("a", a), ("v", v)):
        if len(x.shape) != 1 or not x.shape[0]:
            raise ValueError(f"{name}: {what} must be 1-D and not empty, but has shape {shape_of(x)}")
    if isinstance(mode, int | np.integer) and 0 <= integer(name, "mode", mode) < len(MODES):
        mode = MODES[mode]
    if not (isinstance(mode, str) and mode in MODES):
        error = ValueError if isinstance(mode, str | int | np.integer) else TypeError
        raise error(f"{name}: mode must be one of {', '.join(map(repr, MODES))}, not {shown(mode)}")
    shorter, longer = sorted(shape_of(a) + shape_of(v))
    # Of an even number of taps, either middle one could be the centre.
    middle = shorter // 2 if correlates and v.shape > a.shape else (shorter - 1) // 2
    count, first = {
        "valid": (longer - shorter + 1, shorter - 1),
        "same": (longer, middle),
        "full": (longer + shorter - 1, 0),
    }[mode]
    return Convolution(name, (count,), np.result_type(a.dtype, v.dtype), mode, correlates, first)
