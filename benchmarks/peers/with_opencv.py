"""OpenCV, an image or a plane at a time, on its own threads."""

from __future__ import annotations

import functools
import math
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from benchmarks.image_work import Box, Correlate, ImageWork, Remap, Rotate, Sobel, TopHat
from benchmarks.peers import recipes
from benchmarks.peers.base import NoSuchCallError, Peer, Way
from benchmarks.rows import Case
from benchmarks.vision_work import Crops, Decode, Rotations, VisionWork
from benchmarks.work import Reduce, Resize

# The most channels that its sum takes.
SCALAR_CHANNELS = 4
# The widest median that it takes of anything but bytes.
WIDEST_MEDIAN = 5
# SciPy's "reflect".
BORDER = cv2.BORDER_REFLECT
METHODS = {
    "nearest": cv2.INTER_NEAREST,
    "linear": cv2.INTER_LINEAR,
    "cubic": cv2.INTER_CUBIC,
    "area": cv2.INTER_AREA,
}


class OpenCV(Peer):
    images_only = filters = True
    version = cv2.__version__

    def resize(self, case: Case, work: Resize) -> list[Way]:
        if work.antialias:
            raise NoSuchCallError("it has no antialiased linear filter")
        if case.dtype == "float16":
            raise NoSuchCallError("it does not interpolate float16")
        before, after = recipes.as_images(case, work)
        size, method = (after[2], after[1]), METHODS[work.method]

        def way(a: NDArray[Any]) -> NDArray[Any]:
            result = np.empty(after, a.dtype)
            for image, target in zip(a.reshape(before), result, strict=True):
                cv2.resize(image, size, dst=target, interpolation=method)
            return result

        return [way]

    def reduce(self, case: Case, work: Reduce) -> list[Way]:
        shape, axes = case.shape, work.axes(case.shape)
        if work.function == "var":
            return [_channel_variances]
        outer, inner = math.prod(shape[: axes[0]]), math.prod(shape[axes[-1] + 1 :])
        if work.function == "sum" and outer == 1 and inner <= SCALAR_CHANNELS:
            return [lambda a: cv2.sumElems(a.reshape(1, -1, inner))[:inner]]
        if work.function == "argmax" and outer == inner == 1:
            return [lambda a: cv2.minMaxLoc(a.reshape(1, -1))[3][0]]

        def fold(matrix: NDArray[Any], axis: int) -> NDArray[Any]:
            if work.function == "argmax":
                return cv2.reduceArgMax(matrix, axis)
            return cv2.reduce(matrix, axis, cv2.REDUCE_SUM if work.function == "sum" else cv2.REDUCE_MAX)

        if inner == 1:
            return [lambda a: fold(a.reshape(outer, -1), 1)]
        return [lambda a: [fold(matrix, 0) for matrix in a.reshape(outer, -1, inner)]]

    def image_work(self, case: Case, work: ImageWork) -> list[Way]:
        if len(case.shape) > 2:
            raise NoSuchCallError("it does not filter or warp volumes")
        match work:
            case Rotate():
                matrix, offset = work.mapping(case.shape)
                xy = np.column_stack([matrix[::-1, ::-1], offset[::-1]])
                flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
                return [lambda a: cv2.warpAffine(a, xy, case.shape[::-1], flags=flags)]
            case Remap():
                return [lambda a, points: cv2.remap(a, points[1], points[0], cv2.INTER_LINEAR)]
            case Correlate():
                return [lambda a: cv2.filter2D(a, -1, work.keywords["weights"], borderType=BORDER)]
            case Sobel():
                return [lambda a: cv2.Sobel(a, -1, 1, 0, borderType=BORDER)]
            case Box("uniform_filter", size):
                return [lambda a: cv2.blur(a, (size, size), borderType=BORDER)]
            case Box("median_filter", size):
                if size > WIDEST_MEDIAN and case.dtype != "uint8":
                    raise NoSuchCallError("its wide medians take only bytes")
                return [lambda a: cv2.medianBlur(a, size)]
            case Box("maximum_filter", size):
                box = np.ones((size, size), np.uint8)
                return [lambda a: cv2.dilate(a, box, borderType=BORDER)]
            case TopHat():
                disk = work.keywords["footprint"].astype(np.uint8)
                return [lambda a: cv2.morphologyEx(a, cv2.MORPH_TOPHAT, disk, borderType=BORDER)]
        return super().image_work(case, work)

    def vision_work(self, case: Case, work: VisionWork) -> list[Way]:
        match work:
            case Rotations():
                return [_rotated]
            case Crops(antialias=True):
                raise NoSuchCallError("it has no antialiased linear filter")
            case Crops():
                return [functools.partial(_cropped, work)]
            case Decode():
                return [functools.partial(_decoded, work), functools.partial(_looked_up, work)]
        return [_suppressed]

    def caveat(self, case: Case) -> str | None:
        if isinstance(case.work, Rotate):
            return "its cubic is another one, without a prefilter, so its values were not checked"
        return None


def _channel_variances(a: NDArray[Any]) -> NDArray[Any]:
    """The variance of each channel of an NCHW array."""
    channels = a.reshape(*a.shape[:2], -1).swapaxes(0, 1)
    return np.array([cv2.meanStdDev(channel)[1].item() ** 2 for channel in channels])


def _rotated(a: NDArray[Any], matrices: NDArray[Any]) -> NDArray[Any]:
    result = np.empty_like(a)
    for image, matrix, target in zip(a, matrices, result, strict=True):
        cv2.warpAffine(image, matrix, image.shape[1::-1], dst=target)
    return result


def _cropped(work: Crops, a: NDArray[Any], boxes: NDArray[Any], indices: NDArray[Any]) -> NDArray[Any]:
    result = np.empty(work.result_shape(a.shape), a.dtype)
    for k, (left, top, right, bottom), target in zip(
        indices, boxes.astype(int).tolist(), result, strict=True
    ):
        cv2.resize(a[k, top:bottom, left:right], work.size[::-1], dst=target)
    return result


def _small_frames(work: Decode, frames: NDArray[Any]) -> list[Any]:
    return [cv2.resize(cv2.cvtColor(x, cv2.COLOR_YUV2RGB_NV12), work.size[::-1]) for x in frames]


def _decoded(work: Decode, frames: NDArray[Any], mean: NDArray[Any], std: NDArray[Any]) -> Any:
    """Its blobs are float32."""
    params = cv2.dnn.Image2BlobParams((1 / (255 * std)).tolist(), work.size[::-1], (255 * mean).tolist())
    return cv2.dnn.blobFromImagesWithParams(_small_frames(work, frames), params)


def _looked_up(work: Decode, frames: NDArray[Any], mean: NDArray[Any], std: NDArray[Any]) -> NDArray[Any]:
    tables = ((np.arange(256) / 255 - mean[:, None]) / std[:, None]).astype(np.float16).view(np.uint16)
    result = np.empty(work.result_shape(frames.shape), np.uint16)
    for image, targets in zip(_small_frames(work, frames), result, strict=True):
        for plane, table, target in zip(cv2.split(image), tables, targets, strict=True):
            cv2.LUT(plane, table, dst=target)
    return result.view(np.float16)


def _suppressed(boxes: NDArray[Any], scores: Any, threshold: float) -> Any:
    sized: Any = np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]], dtype=float)
    return cv2.dnn.NMSBoxes(sized, scores, 0, threshold)
