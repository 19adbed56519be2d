"""TensorFlow's tf.image.resize, and the resize ops of its version 1."""

from __future__ import annotations

from fractions import Fraction

import numpy as np

from clarray_ops.arguments.compat import tables
from clarray_ops.arguments.compat.rules import EITHER_BORDER, CompatCall, names
from clarray_ops.arguments.compat.tables import Reals
from clarray_ops.arguments.methods import SMOOTHING
from clarray_ops.arguments.resampling import Resampling, ResizeCall, Sampling, Windows, check_kinds

METHODS_1 = names("nearest", "linear", "cubic", "area")
METHODS_2 = METHODS_1 | names("lanczos3", "lanczos5", "gaussian", "mitchell", mitchellcubic="mitchell")
INTEGERS = ("uint8", "int8", "uint16", "int16", "int32", "int64")
CUBIC_STEPS = 1024  # between two pixels, in the table of its cubic's weights
GAUSSIAN_RADIUS = np.float32(1.5)


def request_2(call: ResizeCall) -> Resampling:
    library = CompatCall.of(call, METHODS_2)
    library.allow(coords=["half_pixel"])
    return _request(library, "half_pixel")


def request_1(call: ResizeCall) -> Resampling:
    library = CompatCall.of(call, METHODS_1)
    library.allow(antialias=[False])
    return _request(library, call.coords or "asymmetric")


def _request(library: CompatCall, coords: str) -> Resampling:
    call, method, antialias = library.call, library.method, bool(library.call.antialias)
    a, mode = (-0.5, "renormalize") if coords == "half_pixel" else (-0.75, "edge")
    either = method in ("nearest", "area") or (method == "linear" and not antialias)
    library.allow(mode=EITHER_BORDER if either else [mode], cubic_a=[a], nearest=[rounding_of(coords)])
    library.allow_data(*INTEGERS)
    library.refuse_roi()
    dtype = call.dtype or (call.data if method == "nearest" else np.dtype(np.float32))
    check_kinds(call.name, call.data, dtype)

    recipes = {"nearest": nearest, "cubic": None if antialias else _cubic, "gaussian": _gaussian}
    samplings = [
        library.sampling(
            axis, coords=coords, antialias=antialias, mode="edge" if either else mode, parameter=a,
            recipe=recipes.get(method),
        )
        for axis in library.axes()
    ]  # fmt: skip
    samplings = samplings if method in SMOOTHING else library.with_work(samplings)
    if method == "area":
        samplings = [_cells(one) for one in samplings]
    return library.at_once(samplings, rounding=call.rounding or "half_even", dtype=dtype)


def rounding_of(coords: str) -> str:
    """What its nearest does with a position."""
    return "floor" if coords == "asymmetric" else "half_up"


def _cells(sampling: Sampling) -> Sampling:
    """An area's cells start at the first pixel's edge; align_corners only shortens them."""
    n, m = sampling.n, sampling.m
    shorter = sampling.coords == "align_corners" and min(n, m) > 1
    return sampling._replace(coords="half_pixel", step=Fraction(n - 1, m - 1) if shorter else None)


def _scaled(sampling: Sampling) -> Reals:
    """The float32 product that positions are made from."""
    corners = int(sampling.coords == "align_corners" and sampling.m > 1)
    step = np.float32(sampling.n - corners) / np.float32(sampling.m - corners)
    return (tables.outputs(sampling, np.float32) + 0.5 * (sampling.coords == "half_pixel")) * step


def nearest(sampling: Sampling) -> Windows:
    return tables.picks(_scaled(sampling).astype(np.float64) + 0.5 * (sampling.coords == "align_corners"))


def _cubic(sampling: Sampling) -> Windows:
    x, a = _scaled(sampling) - 0.5 * (sampling.coords == "half_pixel"), sampling.parameter
    below = np.floor(x)
    u = abs(np.arange(-1.0, 3) - np.rint((x - below) * CUBIC_STEPS)[:, None] / CUBIC_STEPS)
    weights = (u - 1) * np.where(u < 1, ((a + 2) * u - 1) * u - 1, a * (u - 2) ** 2)
    return Windows(below.astype(np.int64) - 1, weights)


def _gaussian(sampling: Sampling) -> Windows:
    """The filter is far from zero where it is cut off, so float32's rounding decides which taps count."""
    step = 1 / (np.float32(sampling.m) / np.float32(sampling.n))
    stretch = max(step, np.float32(1)) if sampling.antialias else np.float32(1)
    centres = (tables.outputs(sampling, np.float32) + 0.5) * step
    firsts = np.ceil(centres - GAUSSIAN_RADIUS * stretch - 0.5).astype(np.int64)
    lasts = np.floor(centres + GAUSSIAN_RADIUS * stretch - 0.5).astype(np.int64)
    inputs = firsts[:, None] + np.arange((lasts - firsts).max() + 1)
    u = abs((inputs.astype(np.float32) + 0.5 - centres[:, None]) * (1 / stretch))
    inside = (u < GAUSSIAN_RADIUS) & (inputs <= lasts[:, None])
    return Windows(firsts, np.where(inside, np.exp(-2 * u.astype(np.float64) ** 2), 0))
