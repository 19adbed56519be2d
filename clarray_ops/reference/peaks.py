"""Local maxima, one label and one peak at a time."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.host import host_array
from clarray_ops.arguments.peaks import Peaks, Spacing, check_peaks
from clarray_ops.errors import naming_errors
from clarray_ops.reference import ndimage


def peaks(request: Peaks, whole: NDArray[Any], labels: NDArray[Any] | None) -> NDArray[np.int64]:
    image, found = whole[request.crop], [np.empty((0, whole.ndim), np.int64)]
    if not image.size:
        return found[0]
    with np.errstate(over="ignore"):
        above = image > request.threshold(whole.min, whole.max)
    if labels is None:
        maxima = _maxima(request, whole)
        is_flat = maxima.all() and math.prod(request.window) > 1 and whole.size > 1
        points = _spaced(request.spacing, image, np.argwhere(maxima[request.crop] & above & (not is_flat)))
    else:
        labels = labels[request.crop]
        numbers = labels[labels > 0]
        cells = np.argwhere(labels > 0)[np.argsort(numbers, stable=True)]
        for own in np.split(cells, np.cumsum(np.unique_counts(numbers).counts))[:-1]:
            own = own[_within(request, image, own) & above[*own.T]]
            found.append(_spaced(request.spacing, image, own)[: request.most_per_label])
        points = np.concatenate(found)
        if request.most is not None and len(points) > request.most:
            points = _spaced(request.spacing, image, np.unique(points, axis=0))
    return np.array(points[: request.most] + [axis.start for axis in request.interior], np.int64, order="C")


def _maxima(request: Peaks, image: NDArray[Any]) -> NDArray[np.bool_]:
    window = {"size": request.window} if request.footprint is None else {"footprint": request.cells}
    return np.asarray(image == ndimage.maximum_filter(image, mode="nearest", **window))


def _within(request: Peaks, image: NDArray[Any], cells: NDArray[Any]) -> NDArray[np.bool_]:
    """Which cells of a label are maxima, within its box. If all are, those count that an opening removes."""
    places, sides = tuple((cells - cells.min(axis=0)).T), np.ptp(cells, axis=0) + 1
    box = np.full(sides, -np.inf if image.dtype.kind == "f" else np.iinfo(image.dtype).min, image.dtype)
    inside = np.zeros(sides, bool)
    box[places], inside[places] = image[*cells.T], True
    maxima = _maxima(request, box)[places]
    is_flat = maxima.all() and math.prod(request.window) > 1
    return np.asarray(~ndimage.binary_opening(inside)[places] if is_flat else maxima)


def _spaced(spacing: Spacing | None, image: NDArray[Any], points: NDArray[Any]) -> NDArray[Any]:
    points = points[np.argsort(-image[tuple(points.T)], stable=True)]
    if spacing is None:
        return points
    kept = [points[:0]]
    while len(points):
        kept.append(points[:1].copy())
        points = points[1:][~spacing.is_near(list(abs(points[1:] - points[0]).T * 1.0))]
    return np.concatenate(kept)


def peak_local_max(
    image: Any, min_distance: Any = 1, threshold_abs: Any = None, threshold_rel: Any = None,
    exclude_border: Any = True, num_peaks: Any = math.inf, footprint: Any = None, labels: Any = None,
    num_peaks_per_label: Any = math.inf, p_norm: Any = math.inf,
) -> NDArray[np.int64]:  # fmt: skip
    name = "segmentation.peak_local_max"
    with naming_errors(name):
        data, regions = host_array(name, image), None if labels is None else host_array(name, labels)
        request = check_peaks(
            name, data, regions, min_distance, threshold_abs, threshold_rel, exclude_border, num_peaks,
            footprint, num_peaks_per_label, p_norm,
        )  # fmt: skip
        return peaks(request, data, regions)
