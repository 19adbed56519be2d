"""Where a quantile lies among sorted values, by each of NumPy's methods."""

from __future__ import annotations

from collections.abc import Callable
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
# The other methods' places, from q times the count, and from q times one less.
_BY_RANK: dict[str, Callable[[Any], Any]] = {
    "inverted_cdf": lambda rank: np.ceil(rank) - 1,
    "averaged_inverted_cdf": lambda rank: (np.ceil(rank) - 1 + np.floor(rank)) / 2,
    "closest_observation": lambda rank: np.rint(rank) - 1,
}
_BY_SPAN: dict[str, Callable[[Any], Any]] = {
    "linear": lambda span: span,
    "lower": np.floor,
    "higher": np.ceil,
    "nearest": np.rint,
    "midpoint": lambda span: (np.floor(span) + np.ceil(span)) / 2,
}
# These take one of the values.
DISCRETE = ("inverted_cdf", "closest_observation", "lower", "higher", "nearest")
MOST_ROUNDING = 2.0**-10  # of a place, however few digits `q` has


class Neighbours(NamedTuple):
    """The two sorted values beside each quantile. Each field has the shape of `q` and the counts together."""

    first: Any
    second: Any
    part: Any  # the weight of the second
    on_one: Any  # whether one has no weight, but for the rounding of `q` and of the place


def in_precision(q: NDArray[Any], longest: int) -> NDArray[Any]:
    """As in NumPy, places have the precision of `q`, unless that cannot tell so many values apart."""
    return q.astype(np.float64) if q.dtype.kind != "f" or 2 * longest > 2 ** np.finfo(q.dtype).nmant else q


def neighbours_of(method: str, q: NDArray[Any], count: Any) -> Neighbours:
    """`q` comes from `in_precision`. Counts are positive int64, in anything with ufuncs and `astype`."""
    places = _places(method, q, count.astype(q.dtype))
    below = np.floor(places)
    first, second = (np.minimum(np.maximum(below.astype(np.int64) + k, 0), count - 1) for k in (0, 1))
    part = places - below
    # Percentile 7 of 101 values has the place 7.000000000000001, which must not bring in an infinity.
    rounding = 2 * np.finfo(q.dtype).eps * (abs(places) + int(method in _PLOTTING))
    return Neighbours(first, second, part, np.minimum(part, 1 - part) <= np.minimum(rounding, MOST_ROUNDING))


def _places(method: str, q: NDArray[Any], count: Any) -> Any:
    """Counted from 0, with a fraction between two values. They may lie beyond either end."""
    if method in _PLOTTING:
        alpha, beta = _PLOTTING[method]
        return count * q + (alpha + q * (1 - alpha - beta)) - 1
    return _BY_RANK[method](count * q) if method in _BY_RANK else _BY_SPAN[method]((count - 1) * q)
