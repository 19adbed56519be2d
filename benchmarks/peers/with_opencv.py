"""OpenCV, an image or a plane at a time, on its own threads."""

from __future__ import annotations

import math
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from benchmarks.peers import recipes
from benchmarks.peers.base import NoSuchCallError, Peer, Way
from benchmarks.rows import Case
from benchmarks.work import Reduce, Resize

# The most channels that its sum takes.
SCALAR_CHANNELS = 4
METHODS = {
    "nearest": cv2.INTER_NEAREST,
    "linear": cv2.INTER_LINEAR,
    "cubic": cv2.INTER_CUBIC,
    "area": cv2.INTER_AREA,
}


class OpenCV(Peer):
    images_only = True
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


def _channel_variances(a: NDArray[Any]) -> NDArray[Any]:
    """The variance of each channel of an NCHW array."""
    channels = a.reshape(*a.shape[:2], -1).swapaxes(0, 1)
    return np.array([cv2.meanStdDev(channel)[1].item() ** 2 for channel in channels])
