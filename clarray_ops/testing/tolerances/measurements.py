"""Statistics of labelled regions. Both sides add a label's n terms in float64, in some order."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from clarray_ops.reference import measurements, properties
from clarray_ops.testing.differences import Verdict, equal, within
from clarray_ops.testing.tolerances.common import (
    SUM_ROUNDINGS,
    Outcome,
    epsilon,
    magnitudes,
    unless_overflowing,
)

_EPSILON = epsilon(float)
_WIDE = np.dtype(float)


def _counts_and_sizes(outcome: Outcome) -> tuple[Any, Any]:
    """Of each label: its elements, and the sum of their magnitudes."""
    sizes, regions = magnitudes(outcome.data), outcome.keywords()
    return measurements.sum(np.ones_like(sizes), **regions), measurements.sum(sizes, **regions)


def _sum(outcome: Outcome) -> list[Verdict]:
    """That of one region is a reduction in the data's own precision."""
    (found,), (expected,), (counts, sizes) = outcome.found, outcome.expected, _counts_and_sizes(outcome)
    if found.dtype.kind not in "fc":
        return [equal(found, expected)]
    if not found.ndim:
        data = outcome.data
        expected = outcome.reference(data.astype(np.promote_types(data.dtype, float)), **outcome.keywords())
    error = (counts * _EPSILON + (0 if found.ndim else SUM_ROUNDINGS * epsilon(found.dtype))) * sizes
    return [within(found, expected, unless_overflowing(error, sizes, found.dtype))]


def _mean(outcome: Outcome) -> list[Verdict]:
    _, sizes = _counts_and_sizes(outcome)
    return [within(outcome.found[0], outcome.expected[0], unless_overflowing(_EPSILON * sizes, sizes, _WIDE))]


def _variance_error(variance: Any, counts: Any, sizes: Any) -> Any:
    """Each deviation is off by the error of the mean."""
    shift, variance = _EPSILON * sizes, magnitudes(variance)
    error = (counts + 4) * _EPSILON * variance + shift * (shift + 2 * np.sqrt(variance))
    return unless_overflowing(error + np.finfo(float).tiny, sizes**2, _WIDE)


def _variance(outcome: Outcome) -> list[Verdict]:
    (found,), (expected,) = outcome.found, outcome.expected
    return [within(found, expected, _variance_error(expected, *_counts_and_sizes(outcome)))]


def _root_error(root: Any, error: Any) -> Any:
    """Given that of its square."""
    return np.fmin(np.sqrt(error), error / magnitudes(root))


def _deviation(outcome: Outcome) -> list[Verdict]:
    (found,), (expected,) = outcome.found, outcome.expected
    error = _variance_error(expected**2, *_counts_and_sizes(outcome))
    return [within(found, expected, _root_error(expected, error))]


def _quotient_error(quotient: Any, length: Any, counts: Any, sizes: Any, sums: Any) -> Any:
    """Of a weighted mean of coordinates below that length. Nothing bounds it if the weights may cancel."""
    slack = (counts + 2) * _EPSILON * sizes
    error = np.where(2 * slack > abs(sums), np.inf, 2 * slack * (length + magnitudes(quotient)) / abs(sums))
    return unless_overflowing(np.nan_to_num(error, posinf=np.inf), sizes * length, _WIDE)


def _centres(outcome: Outcome) -> list[Verdict]:
    shape, sums = outcome.data.shape, measurements.sum(outcome.data.astype(float), **outcome.keywords())
    own = [np.ravel(x)[:, None] for x in (*_counts_and_sizes(outcome), sums)]
    errors = _quotient_error(np.reshape(outcome.expected, (-1, len(shape))), np.array(shape), *own)
    return list(map(within, outcome.found, outcome.expected, errors.ravel()))


def _extremes(outcome: Outcome) -> list[Verdict]:
    """The two zeros are equal."""
    return list(map(equal, outcome.found, outcome.expected))


def _median(outcome: Outcome) -> list[Verdict]:
    """Half of a sum, which is rounded."""
    return [within(outcome.found[0], outcome.expected[0], 0)]


def _table(outcome: Outcome) -> list[Verdict]:
    """scikit-image works out the shapes in float64 too, from coordinates that are below `length`."""
    named, labels = outcome.named, np.asarray(outcome.named["label_image"])
    spacing, given = named.get("spacing"), named.get("intensity_image")
    length = max(labels.shape) * (1 if spacing is None else np.abs(spacing).max())
    data = np.zeros(labels.shape) if given is None else np.asarray(given, float)
    data = data.reshape(*labels.shape, -1)
    index = np.unique(labels[labels > 0])
    counts = measurements.sum(1.0, labels, index)
    sizes = measurements.sum(magnitudes(data).max(-1), labels, index)
    sums = np.min([abs(measurements.sum(x, labels, index)) for x in np.moveaxis(data, -1, 0)], 0)
    moments = 8 * (counts + 8) * _EPSILON * length**2
    shapes = properties.regionprops_table(labels, None, ["inertia_tensor_eigvals"], spacing=spacing)
    major, minor = list(shapes.values())[:2]

    def verdict(key: str, found: Any, expected: Any) -> Verdict:
        if found.dtype.kind == "i":
            return equal(found, expected)
        if "orientation" in key:  # of an axis, which has no direction
            expected = expected + np.pi * np.nan_to_num(np.round((found - expected) / np.pi))
        errors: dict[str, Callable[[], Any]] = {
            "weighted": lambda: _quotient_error(expected, length, counts, sizes, sums),
            "std": lambda: _root_error(expected, _variance_error(expected**2, counts, sizes)),
            "mean": lambda: unless_overflowing(_EPSILON * sizes, sizes, _WIDE),
            "intensity": lambda: 0,
            "inertia": lambda: moments,
            "axis": lambda: _root_error(expected, 30 * moments),
            "eccentricity": lambda: np.where(major, _root_error(expected, 2 * moments / major), 0),
            "orientation": lambda: 2 * moments / (major - minor),
        }
        error = next(
            (x() for word, x in errors.items() if word in key), (counts + 8) * _EPSILON * abs(expected)
        )
        return within(found, expected, error)

    names, *columns = zip(outcome.found, outcome.expected, strict=True)
    keys = names[1].tobytes().decode().split(" ") if columns else []
    return [equal(*names), *[verdict(key, *pair) for key, pair in zip(keys, columns, strict=True)]]


RULES: dict[str, Callable[[Outcome], list[Verdict]]] = {
    "ndimage.sum": _sum,
    "ndimage.sum_labels": _sum,
    "ndimage.mean": _mean,
    "ndimage.variance": _variance,
    "ndimage.standard_deviation": _deviation,
    "ndimage.center_of_mass": _centres,
    **{f"ndimage.{name}": _extremes for name in ("minimum", "maximum", "extrema")},
    "ndimage.median": _median,
    "segmentation.regionprops_table": _table,
}
