"""A conversion's roundings on the way to RGB, and how far the way from there stretches them."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.images import UNKNOWN
from clarray_ops.arguments.vision.colors import Conversion, check_conversion
from clarray_ops.reference.vision.color_models import Planes, to_rgb
from clarray_ops.reference.vision.colors import channels_of, hue_period, ranges, stored, unrounded, white
from clarray_ops.testing.differences import Verdict, between, within
from clarray_ops.testing.tolerances.common import Outcome, epsilon, magnitudes

STEPS = 8  # epsilons, for a load or a store and a row of a matrix, with their constants
POWER_STEPS = 32  # for a root, a power of it, and two square roots that need not round correctly
# The steepest slopes: from light to sRGB and back, of Lab's root, and of a row from X, Y and Z to light.
ENCODING, DECODING, ROOT, PRIMARIES = 12.92, 2.28, 7.79, 5.3
# In 16-bit lanes, of a byte's step: three products lose up to a 32nd each, of which one is added back;
# the term is rounded to a 32nd, and the three factors of up to 128 to 2^-13.
SHORTS = 2 / 32 + 1 / 64 + 3 * 128 / 2**14
LARGEST = 1e12  # beyond this, a cube may overflow


def _conversion(outcome: Outcome) -> list[Verdict]:
    (found,), named = outcome.found, outcome.named
    keywords = {"layout": None, "matrix": "bt601", "range": None}
    keywords = {key: named.get(key, default) for key, default in keywords.items()}
    request = check_conversion(
        outcome.data, named["source"], named["target"], None, UNKNOWN, dtype=found.dtype, **keywords
    )
    channels, target = channels_of(request.source, outcome.data), request.target
    values = unrounded(request, channels)
    errors = _errors(request, channels, values)
    if target.space == "yuyv":
        errors[1:] = [np.maximum(x[..., ::2], x[..., 1::2]).repeat(2, -1) for x in errors[1:]]
    exact, error = stored(target, values), stored(target, errors)
    if target.space == "hsv":  # a hue is compared the short way round
        periods = stored(target, [np.full(request.pixels, k) for k in (hue_period(found.dtype), 0, 0)])
        exact = exact + np.nan_to_num(np.rint((found - exact) / periods), posinf=0, neginf=0) * periods
    if found.dtype.kind == "f":
        return [within(found, exact, error)]
    low, high = (np.clip(np.rint(np.nan_to_num(exact) + k * error), 0, white(found.dtype)) for k in (-1, 1))
    return [between(found, outcome.expected[0], low, high)]


def _errors(request: Conversion, channels: Planes, values: Planes) -> Planes:
    """Of each of the target's channels, in its own range."""
    source, target = request.source, request.target
    eps = epsilon(np.float64 if np.float64 in (source.dtype, target.dtype) else np.float32)
    zeros, units = zip(*ranges(target), (0, 1), strict=True)
    errors = [STEPS * eps * (magnitudes(x) + 2 * zero) for x, zero in zip(values, zeros, strict=False)]
    if source.model == target.model or (source.is_frame and target.space == "gray"):
        errors[0] = errors[0] + STEPS * eps * units[0] * source.limited
    else:
        colours = [(x - zero) / unit for x, (zero, unit) in zip(channels, ranges(source), strict=False)]
        own = _from_rgb(target.model, to_rgb(request, colours), _to_rgb(source.model, colours, eps), eps)
        errors[: len(own)] = [x + more * unit for x, more, unit in zip(errors, own, units, strict=False)]
    errors = [x + SHORTS * request.is_linear_in_bytes for x in errors]
    is_huge = np.any([abs(x) > LARGEST for x in channels], axis=0)
    return [np.where(is_huge, np.inf, x) for x in errors]


def _to_rgb(model: str, colours: Planes, eps: float) -> NDArray[Any]:
    """The error of red, green and blue."""
    if model in ("rgb", "gray"):
        return np.zeros(colours[0].shape)
    a, b, c = map(magnitudes, colours)
    if model == "ycbcr":
        return np.asarray(STEPS * eps * (1 + a + 2 * (b + c)))
    if model == "hsv":
        return np.asarray(STEPS * eps * c * (1 + b) * (6 + a / 60))
    root = np.maximum(1, (a + 16) / 116 + b / 500 + c / 200)
    return np.asarray(eps * (3 * STEPS * root**3 * PRIMARIES * ENCODING + POWER_STEPS))


def _from_rgb(model: str, rgb: Planes, error: NDArray[Any], eps: float) -> Planes:
    size = np.max([magnitudes(x) for x in rgb], axis=0)
    if model == "lab":
        root = ROOT * DECODING * error + POWER_STEPS * eps
        return [116 * root, 2 * 500 * root, 2 * 200 * root]
    if model != "hsv":
        return [2 * (error + STEPS * eps * size)] * (1 if model == "gray" else 3)

    def ratio(above: NDArray[Any], below: NDArray[Any]) -> NDArray[Any]:
        """Its error, given that of each side. Nothing is known where the divisor may vanish."""
        bound = (2 * error + 2 * error * above / below) / (below - 2 * error)
        return np.where(error == 0, 0, np.where(below > 2 * error, bound, np.inf))

    value = np.max(rgb, axis=0)
    chroma = magnitudes(value - np.min(rgb, axis=0))
    return [60 * (ratio(chroma, chroma) + STEPS * eps), ratio(chroma, magnitudes(value)), error]


RULES = {"vision.convert_color": _conversion}
