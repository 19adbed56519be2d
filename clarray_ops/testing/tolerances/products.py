"""Products of matrices and vectors."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.testing.differences import Verdict, equal, within
from clarray_ops.testing.tolerances.common import Outcome, arithmetic, epsilon, magnitudes, unless_overflowing


def _product(outcome: Outcome) -> list[Verdict]:
    """Each term is rounded, and so is each addition, in any order. A complex term is two in each part."""
    (found,), (expected,) = outcome.found, outcome.expected
    a, b = map(np.asarray, list(outcome.named.values())[:2])
    loop = np.dtype(outcome.named.get("dtype") or np.result_type(a, b))
    if loop.kind not in "fc":
        return [equal(found, expected)]
    keywords = {key: x for key, x in outcome.named.items() if key in ("axis", "axes")}

    def product(x: NDArray[Any], y: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(outcome.reference(x, y, **keywords))

    a, b = (np.asarray(x if loop.kind == "c" else x.real).astype(loop) for x in (a, b))
    exact = product(*(x.astype(np.promote_types(loop, np.float64)) for x in (a, b)))
    sizes, terms = product(magnitudes(a), magnitudes(b)), product(np.ones(a.shape), np.ones(b.shape))
    error = 2 * (terms + 1) * (epsilon(loop) * sizes + float(arithmetic(loop).tiny))
    if found.dtype != loop:
        error += float(np.finfo(loop).eps) * sizes + float(np.finfo(loop).smallest_subnormal)
        error = np.where(sizes < float(np.finfo(loop).max), error, np.inf)
    verdict = within(found, exact, unless_overflowing(error, sizes, loop))
    # Which parts of a complex product are infinite, and which NaN, depends on how it is multiplied out.
    return [verdict.excusing((loop.kind == "c") & ~np.isfinite(exact) & ~np.isfinite(found))]


RULES = dict.fromkeys(("matmul", "vecdot", "dot", "inner", "vdot", "tensordot"), _product)
