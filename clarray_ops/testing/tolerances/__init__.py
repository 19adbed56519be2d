"""How far each operation's results may lie from the reference's.

Movement and integers are exact. A bound for floats counts the roundings of the device's arithmetic, and
scales them by the magnitudes that take part. None comes from trial.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from clarray_ops.testing.differences import Verdict
from clarray_ops.testing.tolerances import (
    contractions,
    editing,
    elementwise,
    exact,
    fourier,
    matrices,
    ordering,
    products,
    quantized,
    reductions,
    resampling,
    signals,
    statistics,
    updates,
)
from clarray_ops.testing.tolerances.common import Outcome

_RULES: dict[str, Callable[[Outcome], list[Verdict]]] = {
    **exact.RULES,
    **ordering.RULES,
    **products.RULES,
    **quantized.RULES,
    **reductions.RULES,
    **resampling.RULES,
    **statistics.RULES,
    **matrices.RULES,
    **contractions.RULES,
    **editing.RULES,
    **signals.RULES,
    **fourier.RULES,
    **updates.RULES,
}


def judge(outcome: Outcome) -> list[Verdict]:
    """A verdict for each result."""
    is_elementwise = isinstance(outcome.reference, np.ufunc) and not outcome.reference.signature
    is_elementwise = is_elementwise or outcome.name.endswith(".outer")
    with np.errstate(all="ignore"):
        if outcome.name.startswith(("ndimage.", "segmentation.")):
            from clarray_ops.testing.tolerances import ndimage  # it imports all the recipes

            return ndimage.judge(outcome)
        if outcome.name.startswith("vision."):
            from clarray_ops.testing.tolerances import vision

            return vision.RULES.get(outcome.name, exact.same_values)(outcome)
        return (elementwise.judge if is_elementwise else _RULES.get(outcome.name, exact.same_values))(outcome)
