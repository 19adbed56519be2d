"""Derivatives, integrals, interpolation and filters along one axis, and their kin."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.testing.differences import Verdict, equal, within
from clarray_ops.testing.tolerances.common import (
    SUM_ROUNDINGS,
    Outcome,
    arithmetic,
    epsilon,
    magnitudes,
    unless_overflowing,
    widened,
)
from clarray_ops.testing.tolerances.elementwise import COMPLEX_ULPS, LOOSE_ULPS, ULPS

_DIVISION = LOOSE_ULPS["divide"]
_TINY = float(np.finfo(float).tiny)  # in place of a weight that is not finite, so that their sum is not 0


def _near(found: NDArray[Any], exact: Any, roundings: Any, sizes: Any, own: Any = None) -> Verdict:
    """So many roundings of such sizes, in the device's floats or in the dtype `own`."""
    limits = arithmetic(found.dtype) if own is None else np.finfo(own)
    error = roundings * (float(limits.eps) * sizes + float(limits.tiny))
    verdict = within(found, exact, unless_overflowing(error, sizes, found.dtype))
    # Which parts of a complex number are infinite, and which NaN, depends on how it is multiplied out.
    return verdict.excusing((found.dtype.kind == "c") & ~np.isfinite(exact) & ~np.isfinite(found))


def _gradient(outcome: Outcome) -> list[Verdict]:
    """Two differences and two gaps, their weights, and a division by the span: a dozen roundings.

    Weights are at most 4 over the smaller gap. The reference's own sum of weighted values cancels, so the
    values count, and not only their differences.
    """
    data, keywords = outcome.data, outcome.keywords("varargs")
    given = [np.asarray(x) for x in outcome.named.get("varargs", ())]
    axes = np.ravel(range(data.ndim) if keywords.get("axis") is None else keywords["axis"]).astype(int)
    spacings = (given or [np.array(1.0)]) * (1 if given[1:] else len(axes))
    verdicts = []
    for found, axis, spacing in zip(outcome.found, axes, spacings, strict=True):
        exact = np.gradient(widened(data), widened(spacing), **{**keywords, "axis": axis})
        values = np.moveaxis(magnitudes(data), axis, -1)
        n = values.shape[-1]
        gaps = np.broadcast_to(magnitudes(np.diff(widened(spacing)) if spacing.ndim else spacing), n - 1)
        near = np.clip(np.clip(np.arange(n) - 1, 0, max(n - 3, 0))[:, None] + np.arange(3), 0, n - 1)
        sizes = 4 * values[..., near].sum(-1) / gaps[np.minimum(near[:, :2], n - 2)].min(-1)
        is_coarse = (
            spacing.ndim and spacing.dtype.kind in "fc" and spacing.real.itemsize < found.real.itemsize
        )
        own = spacing.dtype if is_coarse or (spacing.ndim and spacing.dtype == np.float16) else None
        sizes = np.moveaxis(np.where(np.isnan(sizes), np.inf, sizes), -1, axis)
        verdicts.append(_near(found, exact, 9 + 3 * _DIVISION, sizes, own))
    return verdicts


def _trapezoid(outcome: Outcome) -> list[Verdict]:
    """Each area is rounded as NumPy rounds it, but for a complex product. Then comes a sum."""
    (found,), y, named = outcome.found, outcome.data, outcome.named
    axis, widths = named.get("axis", -1), named.get("dx", 1.0)
    if named.get("x") is not None:
        x = np.asarray(named["x"])
        widths = np.diff(x, axis=axis) if x.ndim > 1 else np.diff(x).reshape(-1, *[1] * (~axis % y.ndim))
    n = y.shape[axis]
    areas = widths * (y.take(np.arange(1, n), axis) + y.take(np.arange(n - 1), axis)) / 2.0
    return [_near(found, widened(areas).sum(axis), SUM_ROUNDINGS + 2, magnitudes(areas).sum(axis))]


def _interp(outcome: Outcome) -> list[Verdict]:
    """The same steps as NumPy's, whose compiler may fuse the last two."""
    (found,), (expected,) = outcome.found, outcome.expected
    return [within(found, expected, 2 * epsilon(float) * magnitudes(outcome.named["fp"]).max(initial=0))]


def _polyval(outcome: Outcome) -> list[Verdict]:
    """The same steps as NumPy's. Only some of its loops fuse a complex product as the device does."""
    (found,), (expected,) = outcome.found, outcome.expected
    if found.dtype.kind != "c":
        return [equal(found, expected)]
    p, x = magnitudes(outcome.named["p"]), magnitudes(outcome.named["x"])
    return [_near(found, expected, 4 * len(p), np.polyval(p, x))]


def _convolution(outcome: Outcome) -> list[Verdict]:
    """Each term is rounded, and so is each addition, in any order. A complex term is two in each part."""
    (found,), (expected,) = outcome.found, outcome.expected
    if found.dtype.kind not in "fc":
        return [equal(found, expected)]
    a, v = (np.asarray(outcome.named[key]).astype(found.dtype) for key in "av")
    keywords = {key: x for key, x in outcome.named.items() if key == "mode"}
    exact, sizes = (outcome.reference(f(a), f(v), **keywords) for f in (widened, magnitudes))
    return [_near(found, exact, 2 * (min(a.size, v.size) + 1), sizes)]


def _angle(outcome: Outcome) -> list[Verdict]:
    """An arctangent and a product, on either side."""
    (found,), (expected,) = outcome.found, outcome.expected
    roundings = 2 if found.dtype == np.float16 else 2 * (ULPS["arctan2"] + 1)
    return [_near(found, expected, roundings, magnitudes(expected), found.dtype)]


def _sinc(outcome: Outcome) -> list[Verdict]:
    """A sine and a division, on either side, of the same rounded argument."""
    (found,), (expected,) = outcome.found, outcome.expected
    roundings = {"f": 2 * (ULPS["sin"] + _DIVISION), "c": 4 * COMPLEX_ULPS}[found.dtype.kind]
    return [
        _near(
            found, expected, 2 if found.dtype == np.float16 else roundings, magnitudes(expected), found.dtype
        )
    ]


def _unwrap(outcome: Outcome) -> list[Verdict]:
    """The corrections are NumPy's. It adds them up plainly, so each running total may round once more."""
    (found,), (expected,), data = outcome.found, outcome.expected, outcome.data
    if found.dtype.kind != "f" or not found.size:
        return [equal(found, expected)]
    axis = outcome.named.get("axis", -1)
    totals = magnitudes(widened(expected) - data)
    corrections = magnitudes(np.diff(widened(expected) - data, axis=axis, prepend=0)).cumsum(axis)
    sizes = totals.cumsum(axis) + SUM_ROUNDINGS * corrections + magnitudes(expected)
    return [_near(found, expected, 1, sizes, found.dtype)]


def _average(outcome: Outcome) -> list[Verdict]:
    """A sum of rounded products, over a sum whose relative error grows where the weights cancel."""
    data, keywords = outcome.data, outcome.keywords("a", "weights", "returned")
    given = outcome.named.get("weights")
    weights = np.ones(data.shape) if given is None else np.asarray(given)
    if not data.size:
        return list(map(equal, outcome.found, outcome.expected))
    exact, scale = np.average(widened(data), weights=widened(weights), returned=True, **keywords)
    size, weight = np.average(
        magnitudes(data), weights=magnitudes(weights) + _TINY, returned=True, **keywords
    )
    # NumPy sums weights from the host, and does so plainly along any axis but the last.
    terms = 0 if given is None else math.ceil(data.size / np.size(exact))
    # float16 products and sums are rounded to float16.
    dtype, sizes = outcome.found[0].dtype, (size + magnitudes(exact)) * weight / np.abs(scale).astype(float)
    roundings = terms + 2 if dtype == np.float16 else terms + SUM_ROUNDINGS + 1 + _DIVISION
    sizes = np.where((size + 1) * weight < np.finfo(dtype).max, np.nan_to_num(sizes, nan=np.inf), np.inf)
    verdicts = [_near(outcome.found[0], exact, roundings, sizes, dtype)]
    return verdicts + [_near(x, scale, roundings, weight, dtype) for x in outcome.found[1:]]


RULES = {
    "gradient": _gradient,
    "trapezoid": _trapezoid,
    "interp": _interp,
    "polyval": _polyval,
    "convolve": _convolution,
    "correlate": _convolution,
    "angle": _angle,
    "sinc": _sinc,
    "unwrap": _unwrap,
    "average": _average,
}
