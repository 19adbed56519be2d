"""OpenCV's cv2.resize."""

from __future__ import annotations

import numpy as np

from clarray_ops.arguments.compat import tables
from clarray_ops.arguments.compat.rules import EITHER_BORDER, CompatCall, names
from clarray_ops.arguments.compat.tables import Reals
from clarray_ops.arguments.resampling import FixedPoint, Resampling, ResizeCall, Sampling, Stage, Windows

_OWN = ("nearest", "nearest_exact", "linear", "linear_exact", "cubic", "lanczos4", "area")
METHODS = names(*_OWN) | {prefix + method: method for prefix in ("", "inter_") for method in _OWN}

WIDTH_PASS, HEIGHT_PASS = FixedPoint(4), FixedPoint(2, bias=2, term_shift=16)
VECTOR_CHANNELS = (1, 3, 4)  # with which halving rounds ties up
NUDGE = 1 / 16  # less than the means of four integers lie apart
TRACE = 2.0**-60  # a weight that leaves its neighbour's at exactly 1


def request(call: ResizeCall) -> Resampling:
    library = CompatCall.of(call, METHODS, round)
    method, axes = library.method, library.axes()
    library.allow(
        coords=["asymmetric" if method == "nearest" else "half_pixel"],
        antialias=[False, True] if method == "area" else [False],
        mode=["edge"] if method in ("cubic", "lanczos4") else EITHER_BORDER,
        cubic_a=[-0.75], nearest=["floor" if method == "nearest" else "half_up"],
    )  # fmt: skip
    library.allow_data("uint8", "uint16", "int16", *(["int8", "int32"] if method == "linear_exact" else []))
    library.keep_dtype()
    library.refuse_roi()
    blends = method == "linear_exact" or (method == "linear" and call.data == np.uint8)
    library.allow(rounding=["half_up" if blends else "half_even"])

    samplings = [library.sampling(axis, parameter=-0.75) for axis in axes]
    if call.scale and method != "nearest_exact" and any(one.m != one.n for one in samplings):
        samplings = [one._replace(step=library.step(one.axis)) for one in samplings]
    if method.startswith("nearest"):
        recipe = _nearest if method == "nearest" else _nearest_exact
        return library.at_once(library.with_work(samplings, method="nearest", recipe=recipe))
    if 0 in call.shape or 0 in library.lengths:
        return library.at_once([])
    return _filtered(library, samplings)


def _filtered(library: CompatCall, samplings: list[Sampling]) -> Resampling:
    method, data, steps = library.method, library.call.data, [1 / _factor(one) for one in samplings]
    # At exactly half the size its linear methods are its area, whose rounding depends on the channels.
    halves = steps == [2, 2]
    channels = library.channels(tuple([one.axis for one in samplings]))
    ties_up = halves and channels in VECTOR_CHANNELS
    overhangs = any(2 * one.m > one.n for one in samplings)
    if ties_up and overhangs and data.kind != "f" and method not in ("cubic", "lanczos4"):
        return _halved_with_overhang(library, samplings)
    if halves and (method == "linear" or (method == "linear_exact" and channels != 2)):
        method = method if ties_up and data == np.uint8 else "area"

    if method == "area" and min(steps, default=1) >= 1:
        shrunk = library.with_work(samplings, method="area", mode="renormalize")
        return library.at_once(shrunk, rounding="half_up" if ties_up else "half_even")
    if method == "linear_exact" and data.kind != "f":
        if data != np.uint8:
            return library.at_once(library.with_work(samplings, method="linear"), rounding="half_up")
        work = library.with_work(samplings, method="linear", recipe=_exact_weights)
        return library.at_once(work, FixedPoint(8 * len(work), 2 ** (8 * len(work)) // 2))
    method = "linear" if method == "linear_exact" else method
    if data == np.uint8 and method in ("linear", "area"):
        return _in_fixed_point(library, [one._replace(method=method) for one in samplings])
    return library.at_once(
        library.with_work(samplings, method=method, recipe=_growing if method == "area" else None)
    )


def _in_fixed_point(library: CompatCall, samplings: list[Sampling]) -> Resampling:
    """Both passes truncate, so a lone one does the arithmetic of the other too."""
    work = library.with_work(samplings)
    if not work:
        return library.at_once([])
    width = samplings[-1]._replace(recipe=_width_weights)
    if work == samplings[-1:] and not (len(samplings) == 1 and library.is_height(width.axis)):
        return library.at_once([width], FixedPoint(11, bias=2**10))
    if len(work) == 1:
        return library.at_once(
            [work[0]._replace(recipe=_height_weights)], FixedPoint(2, bias=2, term_shift=9)
        )
    height = samplings[0]._replace(recipe=_height_weights)
    return library.staged(
        [Stage((width,), np.dtype(np.int16), WIDTH_PASS), Stage((height,), library.call.data, HEIGHT_PASS)]
    )


def _halved_with_overhang(library: CompatCall, samplings: list[Sampling]) -> Resampling:
    """Ties go up, but to even in a last row or column that has half of its pixels.

    So every mean gets a nudge before it is rounded to even, and the border's constant takes that back there.
    """
    halved = library.at_once(library.with_work(samplings, method="area", mode="constant", recipe=_halves))
    return halved._replace(rescale=(1.0, NUDGE), cval=np.complex128(-NUDGE / TRACE).tobytes())


def _halves(sampling: Sampling) -> Windows:
    firsts = 2 * tables.outputs(sampling, np.int64)
    return tables.pairs(firsts, np.where(firsts + 1 < sampling.n, 0.5, TRACE), 1)


def _factor(sampling: Sampling) -> float:
    return sampling.m / sampling.n if sampling.step is None else float(1 / sampling.step)


def _nearest(sampling: Sampling) -> Windows:
    return tables.picks(tables.outputs(sampling) * (1 / _factor(sampling)))


def _nearest_exact(sampling: Sampling) -> Windows:
    return tables.running_picks(0, sampling.n / sampling.m, sampling.m)


def _positions(sampling: Sampling) -> Reals:
    return np.arange(0.5, sampling.m) * (1 / _factor(sampling)) - 0.5


def _between(sampling: Sampling) -> tuple[Reals, Reals]:
    """The first of two taps, and the float32 weight of the second."""
    if sampling.method == "area":
        i, factor = tables.outputs(sampling), _factor(sampling)
        firsts = np.floor(i * (1 / factor))
        return firsts, np.maximum((i + 1 - (firsts + 1) * factor).astype(np.float32), 0) % 1
    x = _positions(sampling).astype(np.float32)
    firsts = np.floor(x)
    return firsts, x - firsts


def _growing(sampling: Sampling) -> Windows:
    firsts, seconds = _between(sampling)
    return tables.pairs(firsts, seconds.astype(np.float64), 1)


def _eleven_bits(firsts: Reals, seconds: Reals) -> Windows:
    firsts, weights = tables.pairs(firsts, seconds, 1)
    return Windows(firsts, np.rint(weights * 2048).astype(np.int32))


def _height_weights(sampling: Sampling) -> Windows:
    return _eleven_bits(*_between(sampling))


def _width_weights(sampling: Sampling) -> Windows:
    firsts, seconds = _between(sampling)
    return _eleven_bits(firsts, seconds * ((firsts >= 0) & (firsts < sampling.n - 1)))


def _exact_weights(sampling: Sampling) -> Windows:
    x = _positions(sampling)
    return tables.pairs(np.floor(x), np.rint((x - np.floor(x)) * 256).astype(np.int32), 256)
