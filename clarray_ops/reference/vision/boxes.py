"""Overlaps of boxes, and non-maximum suppression."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clarray_ops.arguments.host import host_array
from clarray_ops.arguments.vision.boxes import check_pairs, check_suppression, check_threshold, work_dtype


def box_iou(boxes1: ArrayLike, boxes2: ArrayLike) -> NDArray[Any]:
    name = "vision.box_iou"
    first, second = host_array(name, boxes1), host_array(name, boxes2)
    dtype, work = check_pairs(name, first, second), work_dtype(first, second)
    return _iou(first.astype(work)[..., :, None, :], second.astype(work)[..., None, :, :]).astype(dtype, "C")


def nms(boxes: ArrayLike, scores: ArrayLike, iou_threshold: float) -> NDArray[np.intp]:
    return _checked("vision.nms", iou_threshold, boxes, scores)


def batched_nms(
    boxes: ArrayLike, scores: ArrayLike, idxs: ArrayLike, iou_threshold: float
) -> NDArray[np.intp]:
    return _checked("vision.batched_nms", iou_threshold, boxes, scores, idxs)


def _checked(name: str, threshold: float, *given: ArrayLike) -> NDArray[np.intp]:
    operands = [host_array(name, x) for x in given]
    limit = check_threshold(name, threshold, operands[0])
    check_suppression(name, *operands)
    return kept(limit, *operands)


def kept(
    threshold: Any, boxes: NDArray[Any], scores: NDArray[Any], classes: NDArray[Any] | None = None
) -> NDArray[np.intp]:
    corners, found = boxes.astype(threshold.dtype), []
    left = (len(scores) - 1 - np.argsort(scores[::-1], kind="stable"))[::-1]  # NaN first, and ties by index
    while left.size:
        best, left = left[0], left[1:]
        found.append(best)
        overlaps = _iou(corners[best], corners[left]) > threshold
        left = left[~(overlaps if classes is None else overlaps & (classes[left] == classes[best]))]
    return np.array(found, np.intp)


def _iou(a: NDArray[Any], b: NDArray[Any]) -> NDArray[Any]:
    with np.errstate(all="ignore"):
        shared = np.maximum(np.minimum(a[..., 2:], b[..., 2:]) - np.maximum(a[..., :2], b[..., :2]), 0)
        inter, own, other = (x.prod(-1) for x in (shared, a[..., 2:] - a[..., :2], b[..., 2:] - b[..., :2]))
        return np.asarray(inter / (own + other - inter))
