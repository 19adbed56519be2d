"""Distances are exact, but for the rounding of a float32 root and of sums with a `sampling`."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.testing.differences import Verdict, equal, within
from clarray_ops.testing.tolerances.common import Outcome, epsilon

ROOT_ROUNDINGS = 3  # what OpenCL allows a float32 root
TIE_ROUNDINGS = 32  # the costs of a band's sites may each round to that of the one before


def _euclidean(outcome: Outcome) -> list[Verdict]:
    """Of two sites whose distances differ only by rounding, either may be found."""
    sampling, verdicts = outcome.named.get("sampling"), []
    roundings = 0 if sampling is None else TIE_ROUNDINGS + outcome.data.ndim
    error = roundings * epsilon(np.float64 if outcome.has_float64 else np.float32)
    for found, expected in zip(outcome.found, outcome.expected, strict=True):
        if found.dtype.kind == "i":
            verdict = equal(found, expected)
            if error and found.size:
                ours, theirs = _lengths(found, sampling), _lengths(expected, sampling)
                is_zero = np.atleast_1d(outcome.data == 0)
                is_site = is_zero.ravel()[np.ravel_multi_index(tuple(found), is_zero.shape, "clip")]
                verdict = verdict.excusing(is_site & (abs(ours - theirs) <= error * theirs))
            verdicts.append(verdict)
        elif found.dtype == np.float64 and not error:
            verdicts.append(equal(found, expected))
        else:
            root = 0 if outcome.rounds_correctly or found.dtype == np.float64 else ROOT_ROUNDINGS
            verdicts.append(within(found, expected, (error + root * epsilon(np.float32)) * expected))
    return verdicts


def _lengths(indices: NDArray[Any], sampling: Any) -> NDArray[Any]:
    steps = np.moveaxis(indices - np.indices(indices.shape[1:]), 0, -1) * np.asarray(sampling, np.float64)
    return np.asarray(np.hypot.reduce(abs(steps), -1))


RULES = {"ndimage.distance_transform_edt": _euclidean}
