"""Where a quantile lies among sorted values, by each of NumPy's methods."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

# Hyndman and Fan's continuous methods: value k of n is the quantile (k - alpha) / (n + 1 - alpha - beta).
_PLOTTING = {
    "interpolated_inverted_cdf": (0, 1),
    "hazen": (1 / 2, 1 / 2),
    "weibull": (0, 0),
    "median_unbiased": (1 / 3, 1 / 3),
    "normal_unbiased": (3 / 8, 3 / 8),
}
# These take one of the values.
DISCRETE = ("inverted_cdf", "closest_observation", "lower", "higher", "nearest")
MOST_ROUNDING = 2.0**-10  # of a place, however few digits `q` has


class Neighbours(NamedTuple):
    """The two sorted values beside each quantile. Each field has the shape of `q`."""

    first: NDArray[np.int64]
    second: NDArray[np.int64]
    part: NDArray[Any]  # the weight of the second
    on_one: NDArray[np.bool_]  # whether one has no weight, but for the rounding of `q` and of the place


def neighbours_of(method: str, q: NDArray[Any], count: int) -> Neighbours:
    places = _places(method, np.asarray(q), count)
    below = np.floor(places)
    first, second = (np.asarray(np.clip(below.astype(np.int64) + k, 0, count - 1)) for k in (0, 1))
    part = np.asarray(places - below)
    # Percentile 7 of 101 values has the place 7.000000000000001, which must not bring in an infinity.
    rounding = 2 * np.finfo(places.dtype).eps * (abs(places) + (method in _PLOTTING))
    on_one = np.minimum(part, 1 - part) <= np.minimum(rounding, MOST_ROUNDING)
    return Neighbours(first, second, part, np.asarray(on_one))


def _places(method: str, q: NDArray[Any], count: int) -> NDArray[Any]:
    """Counted from 0, with a fraction between two values. They may lie beyond either end.

    As in NumPy they have the precision of `q`, unless that cannot tell so many values apart.
    """
    if q.dtype.kind != "f" or 2 * count > 2 ** np.finfo(q.dtype).nmant:
        q = q.astype(np.float64)
    rank, span = count * q, (count - 1) * q
    if method in _PLOTTING:
        alpha, beta = _PLOTTING[method]
        return np.asarray(rank + (alpha + q * (1 - alpha - beta)) - 1)
    places = {
        "linear": span,
        "lower": np.floor(span),
        "higher": np.ceil(span),
        "nearest": np.rint(span),
        "midpoint": (np.floor(span) + np.ceil(span)) / 2,
        "inverted_cdf": np.ceil(rank) - 1,
        "averaged_inverted_cdf": (np.ceil(rank) - 1 + np.floor(rank)) / 2,
        "closest_observation": np.rint(rank) - 1,
    }
    return np.asarray(places[method])
