"""`pad`, of which only means and ramps round in another way than NumPy's."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.testing.differences import Verdict, equal, same_bits, unfit, within
from clarray_ops.testing.tolerances.common import (
    SUM_ROUNDINGS,
    Outcome,
    epsilon,
    magnitudes,
    widened,
)

RAMP_ROUNDINGS = 8  # a difference, a quotient, a product and a sum, real or complex


def judge(outcome: Outcome) -> list[Verdict]:
    (found,), (expected,), named = outcome.found, outcome.expected, outcome.named
    mode = named.get("mode")
    if mode in ("mean", "median", "linear_ramp") and found.size and found.ndim:
        return [_computed(outcome, mode)]
    if mode in ("maximum", "minimum"):  # which zero or NaN they choose is left to the platform
        return [equal(found, expected).excusing(np.isnan(found) & np.isnan(expected))]
    if named.get("reflect_type") == "odd":
        return [equal(found, expected, signed_zeros=True)]
    return [same_bits(found, expected).excusing(mode == "empty" and ~_inside(outcome))]


def _inside(outcome: Outcome) -> NDArray[Any]:
    return np.pad(np.ones(outcome.data.shape, np.bool_), outcome.named["pad_width"])


def _computed(outcome: Outcome, mode: Any) -> Verdict:
    """Each axis adds its roundings to those of the margins that it is made from."""
    (found,), (expected,), data = outcome.found, outcome.expected, outcome.data
    same, keywords = equal(found, expected), outcome.keywords("mode")
    if mode == "linear_ramp":
        if outcome.has_float64 and outcome.rounds_correctly and data.dtype.kind != "c":  # NumPy's very steps
            return same.excusing(unfit(np.pad(widened(data), mode=mode, **keywords), data.dtype))
        ends = magnitudes(keywords.get("end_values", 0)).max()
        size, roundings = np.pad(magnitudes(data), keywords["pad_width"], "edge") + ends, RAMP_ROUNDINGS
    else:
        size, roundings = np.pad(magnitudes(data), mode="mean", **keywords), SUM_ROUNDINGS
        if mode == "median":  # half of the magnitudes are at least the middle's, and two are added
            roundings = 2**data.ndim
    if data.dtype.kind in "fc":
        error = data.ndim * (roundings * epsilon(data.dtype) + float(np.finfo(data.dtype).eps)) * size
        near = within(found, np.pad(widened(data), mode=mode, **keywords), error)
    elif mode == "linear_ramp":  # a floor in float32
        near = within(found, widened(expected), data.ndim)
    else:  # ours are exact, and NumPy's sums of wide integers are not
        is_rounded = size * max(data.shape) >= 2**52
        near = within(
            found, widened(expected), data.ndim * (roundings * epsilon(float) * size + 1) * is_rounded
        )
        near = near.excusing(np.isnan(size))  # a NaN as an integer
    return near._replace(wrong=same.wrong & (near.wrong | _inside(outcome)))
