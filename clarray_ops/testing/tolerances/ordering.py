"""What rests on a sort. NumPy's is not stable here, so it may keep either zero, and any of the NaNs."""

from __future__ import annotations

import numpy as np

from clarray_ops.testing.differences import Verdict, equal, within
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
    if outcome.name == "median":
        return [within(found, expected, 0).excusing(np.isnan(found) & np.isnan(expected))]
    keywords = outcome.keywords("out", "overwrite_input")
    if data.dtype.kind == "i":  # whose differences overflow in NumPy
        expected = outcome.reference(data.astype(np.float64), **keywords)
    largest = np.max(magnitudes(data), keywords.get("axis"), keepdims=keywords.get("keepdims", False))
    rounding = max(float(np.finfo(x.dtype).eps) for x in (found, data) if x.dtype.kind == "f")
    return [within(found, expected, 4 * rounding * largest)]


RULES = {
    **dict.fromkeys(("unique", "unique_all", "unique_counts", "unique_inverse", "unique_values"), _distinct),
    **dict.fromkeys(("median", "quantile", "percentile"), _between_two),
}
