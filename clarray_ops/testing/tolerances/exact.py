"""Operations that do not round, or round just as NumPy does."""

from __future__ import annotations

import numpy as np

from clarray_ops.arrays.topics import TOPICS
from clarray_ops.testing.differences import Verdict, equal, same_bits, unfit
from clarray_ops.testing.tolerances import padding
from clarray_ops.testing.tolerances.common import Outcome
from clarray_ops.testing.tolerances.elementwise import EXTREMES

_MOVES = [
    "space_to_batch_nd", "batch_to_space_nd", "space_to_depth", "depth_to_space", "take", "take_along_axis",
    "compress", "copy", "tile", "repeat", "roll", "numpy.resize", "real", "imag", "sort", "top_k",
    *(function.__name__ for function in TOPICS["Views"]),
]  # fmt: skip
# Which of 0.0 and -0.0 these choose is left to the platform.
_CHOICES = ["clip", *(f"{name}.accumulate" for name in EXTREMES)]
_REDUCTIONS = ["reduce_min", "reduce_max", "nanmin", "nanmax", "ptp", *(f"{x}.reduce" for x in EXTREMES)]


def same_values(outcome: Outcome) -> list[Verdict]:
    return [equal(a, b, signed_zeros=True) for a, b in zip(outcome.found, outcome.expected, strict=True)]


def moved(outcome: Outcome) -> list[Verdict]:
    return list(map(same_bits, outcome.found, outcome.expected))


def _chosen(outcome: Outcome) -> list[Verdict]:
    return list(map(equal, outcome.found, outcome.expected))


def _chosen_in_any_order(outcome: Outcome) -> list[Verdict]:
    """Which of several complex NaNs comes out depends on the order, in NumPy too."""
    (found,), (expected,) = outcome.found, outcome.expected
    return [equal(found, expected).excusing(np.isnan(found) & np.isnan(expected))]


def _cast(outcome: Outcome) -> list[Verdict]:
    (found,), data = outcome.found, outcome.data
    if found.dtype == data.dtype:
        return moved(outcome)
    return [same_values(outcome)[0].excusing(unfit(data, found.dtype))]


def _unset(outcome: Outcome) -> list[Verdict]:
    return [moved(outcome)[0].excusing(True)]


RULES = {
    **dict.fromkeys(_MOVES, moved),
    **dict.fromkeys(_CHOICES, _chosen),
    **dict.fromkeys(_REDUCTIONS, _chosen_in_any_order),
    "astype": _cast,
    "ascontiguousarray": _cast,
    "empty": _unset,
    "empty_like": _unset,
    "pad": padding.judge,
}
