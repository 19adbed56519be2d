"""Otsu's choice among the bins of a histogram."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.host import host_array

LARGEST_UNSHIFTED = 2**32  # beyond it, float64 sums would lose the differences between integer centres


def given_histogram(name: str, hist: Any) -> tuple[NDArray[Any], NDArray[Any]]:
    """Counts, or counts and the bins' centres."""
    parts = [host_array(name, x) for x in (hist if isinstance(hist, tuple | list) else [hist])]
    if not isinstance(hist, tuple | list):
        parts.append(np.arange(parts[0].size))
    if len(parts) != 2 or parts[0].ndim != 1 or parts[0].shape != parts[1].shape:
        raise ValueError("hist must be an array of counts, or a pair of counts and as many centres of bins")
    used = np.flatnonzero(parts[0] > 0)
    if used.size < 2:
        raise ValueError(f"hist needs two bins that are not empty, but has {used.size}")
    return parts[0][used[0] : used[-1] + 1], parts[1][used[0] : used[-1] + 1]


def best_split(counts: NDArray[Any], centres: NDArray[Any]) -> Any:
    """The last centre of the lower class, where the variance between the classes is greatest.

    The variance is flat there, so its rounding decides: these dtypes and this order are scikit-image's.
    """
    counts, places = counts.astype(np.float32), centres
    if centres.dtype.kind in "iu" and abs(int(least := centres.min())) > LARGEST_UNSHIFTED:
        places = (centres - least).astype(np.uint64)
    classes = []
    for step in (1, -1):
        sizes = np.cumsum(counts[::step])
        classes.append((sizes[::step], (np.cumsum((counts * places)[::step]) / sizes)[::step]))
    (lower, lower_mean), (upper, upper_mean) = classes
    return centres[np.argmax(lower[:-1] * upper[1:] * (lower_mean[:-1] - upper_mean[1:]) ** 2)]
