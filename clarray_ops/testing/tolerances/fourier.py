"""Fourier transforms."""

from __future__ import annotations

import math

import numpy as np

from clarray_ops.testing.differences import Verdict, within
from clarray_ops.testing.tolerances.common import Outcome, arithmetic, epsilon, magnitudes, unless_overflowing

# For each doubling of the points: a twiddle, a product and a sum. Bluestein's takes three such transforms.
ROUNDINGS = 4


def _transform(outcome: Outcome) -> list[Verdict]:
    """The error follows the sum of the magnitudes in one transform, which is bin 0 of theirs.

    Which results of a transform are NaN, and which infinite, depends on its factors.
    """
    (found,), a, keywords = outcome.found, outcome.data, outcome.keywords("out")
    if not a.size or not found.size:
        return [within(found, outcome.expected[0], 0)]
    default = (-2, -1) if outcome.name.endswith("2") else None
    axes = keywords.get("axes", default) if outcome.name[-1] in "2n" else [keywords.get("axis", -1)]
    axes = range(-len(a.shape if keywords.get("s") is None else keywords["s"]), 0) if axes is None else axes
    axes = tuple({int(axis) % a.ndim for axis in axes})
    exact = outcome.reference(a.astype(np.promote_types(a.dtype, np.float64)), **keywords)
    sizes = np.abs(outcome.reference(magnitudes(a), **keywords)).max(axes, keepdims=True)
    points, work = math.prod([2 * exact.shape[axis] for axis in axes]), np.result_type(a.dtype, 1j)
    error = ROUNDINGS * (1 + math.log2(points)) * (epsilon(work) * sizes + float(arithmetic(work).tiny))
    error = unless_overflowing(
        error, 4 * points * np.maximum(sizes, magnitudes(a).max(axes, keepdims=True)), work
    )
    is_spoiled = ~np.isfinite(exact).all(axes, keepdims=True)
    return [
        within(
            found, exact, np.where(is_spoiled & ~np.isfinite(found).all(axes, keepdims=True), np.inf, error)
        )
    ]


_NAMES = [f"{i}{r}fft{rank}" for i in ("", "i") for r in ("", "r") for rank in ("", "2", "n")]
RULES = dict.fromkeys([*_NAMES, "hfft", "ihfft"], _transform)
