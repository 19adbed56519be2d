"""Applying weights, one axis at a time."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import DType
from clarray_ops.arguments.resampling import FixedPoint, Resampling, Sampling
from clarray_ops.reference import alpha
from clarray_ops.reference.results import cast
from clarray_ops.reference.weights import settled, windows

BLOCK = 2**20  # weights that are held at a time


def compute(request: Resampling, a: NDArray[Any]) -> NDArray[Any]:
    result = np.empty(request.shape, request.dtype)
    if result.size == 0:
        return result
    if request.premultiply:
        return alpha.divided(compute(request._replace(premultiply=False), alpha.multiplied(a)))
    if (axis := request.channel_axis) is not None:
        planes = np.split(a, a.shape[axis], axis)
        return np.concatenate(
            [compute(request.of_channels(range(k, k + 1)), x) for k, x in enumerate(planes)], axis
        )
    cval = np.frombuffer(request.cval, np.complex128)[0]
    cval, outside = cval if request.dtype.kind == "c" else cval.real, []
    with np.errstate(all="ignore"):
        for number, stage in enumerate(request.stages, 1):
            for sampling in sorted(stage.samplings, key=lambda one: len(one.outputs) / one.n):
                if stage.fixed:
                    a = _fixed_point(a, sampling, stage.fixed)
                elif sampling.method == "nearest" and sampling.overhangs:
                    picks = settled(sampling)[0][:, 0]
                    a = a.take(picks, sampling.axis, mode="clip")
                    outside.append((*[slice(None)] * sampling.axis, picks == len(sampling.inputs)))
                elif sampling.method == "nearest":
                    a = a.take(windows(sampling).firsts, sampling.axis, mode="clip")
                else:
                    a = _weighted(a, sampling, cval)
            if stage.fixed:
                a = (a + stage.fixed.bias - (stage.fixed.away & (a < 0))) >> stage.fixed.shift
            if request.rescale and number == len(request.stages):
                a = a.astype(np.float64) * request.rescale[0] + request.rescale[1]
            a = _stored(a, stage.dtype, request.rounding)
    result[...] = a
    for place in outside:
        result[place] = border_element(request)
    return result


def border_element(request: Resampling) -> NDArray[Any]:
    """What an output that has only the border constant becomes."""
    value: NDArray[Any] = np.frombuffer(request.cval, np.complex128)
    value = value if request.dtype.kind == "c" else value.real
    with np.errstate(all="ignore"):
        value = value * request.rescale[0] + request.rescale[1] if request.rescale else value
        return _stored(value, request.dtype, request.rounding)


def _fixed_point(a: NDArray[Any], sampling: Sampling, fixed: FixedPoint) -> NDArray[np.int64]:
    firsts, weights = windows(sampling)
    lines = np.moveaxis(a, sampling.axis, -1)
    total = np.zeros((*lines.shape[:-1], len(firsts)), np.int64)
    for k, column in enumerate(weights.astype(np.int64).T):
        total += (lines.take(firsts + k, -1, mode="clip") * column) >> fixed.term_shift
    return np.moveaxis(total, -1, sampling.axis)


def _weighted(a: NDArray[Any], sampling: Sampling, cval: complex) -> NDArray[Any]:
    if sampling.recipe:  # it makes all its weights at once
        return _weighted_block(a, sampling, cval)
    outputs = sampling.outputs
    width = windows(sampling._replace(kept=outputs[:1])).weights.shape[1]
    block = max(1, BLOCK // width)
    parts = [
        _weighted_block(a, sampling._replace(kept=outputs[first : first + block]), cval)
        for first in range(0, len(outputs), block)
    ]
    return np.concatenate(parts, sampling.axis) if parts[1:] else parts[0]


def _weighted_block(a: NDArray[Any], sampling: Sampling, cval: complex) -> NDArray[Any]:
    n, (j, weights) = len(sampling.inputs), settled(sampling)

    def terms(rows: slice, taps: slice) -> NDArray[Any]:
        """Weighted values, with the chosen outputs or taps along the last axis."""
        w, inputs = weights[rows, taps].ravel(), j[rows, taps].ravel()
        values = lines[..., np.minimum(inputs, n - 1)]
        if sampling.mode == "constant":
            values = np.where(inputs == n, cval, values)
        if values.dtype.kind == "c":  # part by part, or an infinite one would make the other NaN
            found = np.empty(values.shape, np.complex128)
            found.real, found.imag = values.real * w, values.imag * w
        else:
            found = values * w
        found[..., w == 0] = 0
        return found

    # Loop over the taps or over the outputs, whichever are fewer.
    lines, everything, (m, width) = np.moveaxis(a, sampling.axis, -1), slice(None), j.shape
    if width <= m:
        result = terms(everything, slice(0, 1))
        for k in range(1, width):
            result += terms(everything, slice(k, k + 1))
    else:
        result = np.stack([terms(slice(i, i + 1), everything).sum(axis=-1) for i in range(m)], axis=-1)
    return np.moveaxis(result, -1, sampling.axis)


def _stored(a: NDArray[Any], dtype: DType, rounding: str) -> NDArray[Any]:
    if a.dtype.kind in "iu" and dtype.kind in "iu":
        own, limits = np.iinfo(a.dtype), np.iinfo(dtype)
        a = np.clip(a, max(own.min, limits.min), min(own.max, limits.max))
    elif dtype.kind in "iu":
        a = _to_integer(a.astype(np.float64), dtype, rounding)
    return cast(np.asarray(a), dtype)


def _to_integer(x: NDArray[np.float64], dtype: DType, rounding: str) -> NDArray[Any]:
    whole = np.rint(x)
    if rounding == "half_up":
        whole = np.floor(x) + (x - np.floor(x) >= 0.5)
    elif rounding == "trunc":
        # A sum that misses an integer only by the rounding of its weights counts as that integer.
        whole = np.where(np.abs(x - whole) <= np.abs(x) * 2.0**-48, whole, np.trunc(x))
    limits = np.iinfo(dtype)
    inside = (whole > limits.min) & (whole < float(limits.max))
    result = np.where(inside, whole, 0).astype(dtype)
    result[whole <= limits.min] = limits.min
    result[whole >= float(limits.max)] = limits.max
    return result
