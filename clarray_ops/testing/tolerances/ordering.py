"""What rests on a sort. NumPy's is not stable here, so it may keep either zero, and any of the NaNs."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.testing.differences import Verdict, equal, same_bits, within
from clarray_ops.testing.tolerances.common import Outcome, magnitudes


def _distinct(outcome: Outcome) -> list[Verdict]:
    found, expected = outcome.found, outcome.expected
    if not outcome.named.get("sorted", True) and len(expected) == expected[0].ndim == 1:
        expected = [np.sort(expected[0])]
    verdicts = list(map(equal, found, expected))
    verdicts[0] = verdicts[0].excusing(np.isnan(found[0]) & np.isnan(expected[0]))
    if found[0].ndim == 1 and np.isnan(found[0]).sum() > 1:  # an inverse may lead to any of the NaNs
        nans = np.flatnonzero(np.isnan(found[0]))
        for k in range(1, len(found)):
            if found[k].shape == outcome.data.shape:
                either = np.isnan(outcome.data) & np.isin(found[k], nans) & np.isin(expected[k], nans)
                verdicts[k] = verdicts[k].excusing(either)
    return verdicts


def _between_two(outcome: Outcome) -> list[Verdict]:
    """A difference, a product and a sum, of the values beside the quantile."""
    (found,), (expected,), data = outcome.found, outcome.expected, outcome.data
    if found.dtype.kind not in "fc":
        return [equal(found, expected)]
    if outcome.name.endswith("median") or not data.size:
        return [within(found, expected, 0).excusing(np.isnan(found) & np.isnan(expected))]
    keywords = outcome.keywords("out", "overwrite_input")
    if data.dtype.kind == "i":  # whose differences overflow in NumPy
        expected = outcome.reference(data.astype(np.float64), **keywords)
    largest = np.max(magnitudes(data), keywords.get("axis"), keepdims=keywords.get("keepdims", False))
    rounding = max(float(np.finfo(x.dtype).eps) for x in (found, data) if x.dtype.kind == "f")
    return [within(found, expected, 4 * rounding * largest)]


def _members(outcome: Outcome) -> list[Verdict]:
    verdicts = list(map(equal, outcome.found, outcome.expected))
    return [verdicts[0].excusing(np.isnan(outcome.found[0]) & np.isnan(outcome.expected[0])), *verdicts[1:]]


def _partitioned(outcome: Outcome) -> list[Verdict]:
    """Any order of a line's own elements is right, if sorting the parts between the `kth` sorts the line."""
    (found,), data, axis = outcome.found, outcome.data, outcome.named.get("axis", -1)
    if not data.size:
        return [equal(found, outcome.expected[0])]
    data, axis = (data.ravel(), 0) if axis is None or not data.ndim else (data, axis)
    length, values = data.shape[axis], found
    if outcome.name == "argpartition":
        values = np.take_along_axis(data, np.clip(found, 0, length - 1), axis)
        places = np.arange(length).reshape(-1, *[1] * (data.ndim - 1 - axis % data.ndim))
        own = equal(np.sort(found, axis), np.broadcast_to(places, found.shape))
    else:
        own = same_bits(_by_bits(found, axis), _by_bits(data, axis))
    kth = np.unique(np.asarray(outcome.named["kth"]).astype(np.int64) % length)
    parts = np.split(values, np.union1d(kth, kth + 1), axis)
    order = equal(np.concatenate([np.sort(x, axis) for x in parts], axis), np.sort(data, axis))
    return [Verdict(own.wrong | order.wrong, outcome.expected[0], lambda _: "or another partition")]


def _by_bits(x: NDArray[Any], axis: int) -> NDArray[Any]:
    return np.sort(x.view(f"V{x.itemsize}"), axis).view(x.dtype)


RULES = {
    **dict.fromkeys(("unique", "unique_all", "unique_counts", "unique_inverse", "unique_values"), _distinct),
    **dict.fromkeys(("median", "quantile", "percentile"), _between_two),
    **dict.fromkeys(("nanmedian", "nanquantile", "nanpercentile"), _between_two),
    **dict.fromkeys(("intersect1d", "union1d", "setdiff1d", "setxor1d"), _members),
    **dict.fromkeys(("partition", "argpartition"), _partitioned),
}
