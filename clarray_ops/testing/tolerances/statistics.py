"""Functions that are a few roundings around a sum."""

from __future__ import annotations

import functools
import math
from typing import Any

import numpy as np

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
from clarray_ops.testing.tolerances.elementwise import LOOSE_ULPS, ULPS
from clarray_ops.testing.tolerances.exact import same_values


def _softmax(outcome: Outcome) -> list[Verdict]:
    """exp magnifies the rounding of its argument, which is at most the logarithm of the share."""
    data = outcome.data
    work = data.dtype if data.dtype.kind == "f" else np.dtype(np.float64)
    exact = np.asarray(outcome.reference(data.astype(np.float64), **outcome.keywords("out")))
    shares, tiny = magnitudes(exact), float(arithmetic(work).tiny)
    arguments = math.log(data.size + 1) - np.log(np.maximum(shares, tiny))
    roundings = 2 * ULPS["exp"] + SUM_ROUNDINGS + LOOSE_ULPS["divide"] + arguments
    error = roundings * epsilon(work) * shares + tiny
    if outcome.found[0].dtype != work:
        error += float(np.finfo(work).eps) * shares + float(np.finfo(work).smallest_subnormal)
    return [within(outcome.found[0], exact, error)]


def _norm(outcome: Outcome) -> list[Verdict]:
    """A modulus and a power of each element, their sum, and a root whose exponent is rounded."""
    (found,), order = outcome.found, outcome.named.get("ord")
    exact = outcome.reference(widened(outcome.data), **outcome.keywords())
    power = 2.0 if order is None or isinstance(order, str) else float(order)
    power = 1.0 if power == 0 or math.isinf(power) else power
    size, limits = magnitudes(exact), arithmetic(found.dtype)
    roundings = ULPS["hypot"] + (ULPS["power"] + SUM_ROUNDINGS) / abs(power) + ULPS["power"]
    error = (roundings + abs(np.log(np.where(size > 0, size, 1)))) * epsilon(found.dtype) * size
    # The device's powers stay in range, but NumPy's may not, and a subnormal modulus has few digits.
    powers, widest = widened(size) ** power, np.finfo(np.longdouble)
    is_known = (powers > outcome.data.size * widest.tiny / widest.eps) & (powers < widest.max)
    if outcome.data.dtype.kind == "c" and power != 2:
        moduli = magnitudes(outcome.data)
        is_subnormal = (moduli > 0) & (moduli < limits.tiny / limits.eps)
        is_known &= ~(
            is_subnormal.any() & (size**power <= outcome.data.size * float(limits.tiny / limits.eps))
        )
    return [within(found, exact, np.where(is_known | (size == 0), error, np.inf))]


def _bincount(outcome: Outcome) -> list[Verdict]:
    """Both sides add a bin's weights plainly, in float64."""
    (found,), (expected,), weights = outcome.found, outcome.expected, outcome.named.get("weights")
    if weights is None or not outcome.data.size:
        return same_values(outcome)
    counts, totals = (np.bincount(outcome.data, x, found.size) for x in (None, magnitudes(weights)))
    return [
        within(found, expected, unless_overflowing(counts * epsilon(float) * totals, totals, found.dtype))
    ]


def _histogram(outcome: Outcome) -> list[Verdict]:
    """NumPy may take differences of a running total, so every weight counts in every bin's error."""
    (found, edges), weights = outcome.found, outcome.named.get("weights")
    density, same_edges = outcome.named.get("density"), equal(edges, outcome.expected[1])
    inexact = weights is not None and np.asarray(weights).dtype.kind in "fc"
    if not inexact and not density:
        return same_values(outcome)
    keywords, error = outcome.keywords("density"), np.zeros(found.shape)
    if inexact:
        given = np.asarray(weights)
        keywords["weights"] = given.astype(np.promote_types(given.dtype, np.float64))
        error += given.size * epsilon(float) * magnitudes(given).sum() if np.isfinite(given).all() else np.inf
    sums = outcome.reference(outcome.data, **keywords)[0]
    if not density:
        return [within(found, sums, error), same_edges]
    # The sums are rounded to the weights' dtype, added up, and divided twice.
    rounding = float(np.finfo(np.asarray(weights).dtype).eps) if inexact else epsilon(float)
    error += (SUM_ROUNDINGS + 3) * rounding * magnitudes(sums)
    widths, total = np.diff(edges).astype(float), sums.sum()
    error = (error + error.sum() * abs(sums / total)) / abs(widths * total)
    return [within(found, sums / widths / total, np.where(np.isnan(error), np.inf, error)), same_edges]


def _joint_histogram(outcome: Outcome) -> list[Verdict]:
    """A cell's weights are added in float64. A density is that over the total and over each width."""
    (found, *edges), (expected, *wanted) = outcome.found, outcome.expected
    weights, density = outcome.named.get("weights"), outcome.named.get("density")
    if weights is None and not density:
        return same_values(outcome)

    def sums(weights: Any) -> Any:
        return outcome.reference(**outcome.named | {"weights": weights, "density": False})[0]

    error = np.zeros(found.shape)
    if weights is not None:
        sizes = sums(magnitudes(weights))
        error += unless_overflowing(sums(None) * epsilon(float) * sizes, sizes, found.dtype)
    if density:
        cells = sums(weights)
        total, volumes = (
            cells.sum(),
            functools.reduce(np.multiply.outer, [np.diff(x).astype(float) for x in wanted]),
        )
        error += (2 * SUM_ROUNDINGS + 2 * len(edges)) * epsilon(float) * magnitudes(cells)
        error = (error + error.sum() * abs(cells / total)) / abs(volumes * total)
    return [within(found, expected, np.where(np.isnan(error), np.inf, error)), *map(equal, edges, wanted)]


RULES = {
    "softmax": _softmax,
    "norm": _norm,
    "vector_norm": _norm,
    "matrix_norm": _norm,
    "bincount": _bincount,
    "histogram": _histogram,
    "histogram2d": _joint_histogram,
    "histogramdd": _joint_histogram,
}
