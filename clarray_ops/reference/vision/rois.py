"""The bins of boxes, as means of bilinear samples. Positions have the roundings of torchvision's steps."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.vision.rois import FARTHEST_EDGE, RoiAlignment
from clarray_ops.reference.vision.remapping import in_order


def compute(
    request: RoiAlignment, images: NDArray[Any], boxes: NDArray[Any], dtype: Any = None
) -> NDArray[Any]:
    """`dtype` replaces the result's."""
    result, real = np.zeros(request.shape, dtype or request.dtype), request.real_dtype.type
    targets, sources = (in_order(x, request.layout, "NHWC") for x in (result, images))
    with np.errstate(all="ignore"):
        for target, box in zip(targets, boxes.astype(real), strict=True) if result.size else ():
            x1, y1, x2, y2 = edges = box[1:] * real(request.spatial_scale) - real(request.aligned / 2)
            if not (0 <= box[0] < len(sources) and (abs(edges) <= FARTHEST_EDGE).all()):
                continue
            image = sources[int(box[0])]
            rows = _bins(request, y1, y2, target.shape[0], image.shape[0])
            columns = _bins(request, x1, x2, target.shape[1], image.shape[1])
            used = np.unique(np.concatenate([x for x, _ in columns]))
            lines = np.array([np.tensordot(weights, image[np.ix_(y, used)], 1) for y, weights in rows])
            for j, (x, weights) in enumerate(columns):
                target[:, j] = weights @ lines[:, np.searchsorted(used, x)]
    return result


def _bins(request: RoiAlignment, start: Any, end: Any, m: int, n: int) -> list[tuple[Any, Any]]:
    """Along one axis: the pixels that have a weight in each bin, and those weights."""
    real = type(start)
    size = (end - start if request.aligned else max(end - start, real(1))) / real(m)
    count, found = request.sampling_ratio or max(math.ceil(size), 0), []
    for k in range(m):
        base, first, stop = start + real(k) * size, 0, count
        if count > 2 * n and not request.sampling_ratio:  # most of them lie outside
            first = max(first, int((-1 - float(base)) * count / float(size)) - 16)
            stop = min(stop, int((n - float(base)) * count / float(size)) + 16)
        places = (base + (np.arange(first, stop).astype(real) + real(0.5)) * size / real(count)).astype(float)
        places = np.clip(places[(places >= -1) & (places <= n)], 0, n - 1)
        below = places.astype(np.int64)
        pixels, weights = (
            np.concatenate([below, below + 1]),
            np.concatenate([below + 1 - places, places - below]),
        )
        pixels, which = np.unique(pixels[weights != 0], return_inverse=True)
        found.append((pixels, np.bincount(which, weights[weights != 0]) / max(count, 1)))
    return found
