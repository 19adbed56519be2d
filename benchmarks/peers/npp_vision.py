"""The vision rows in NPP. Its batches are lists of structs on the device, which each call uploads once."""

from __future__ import annotations

import functools
from ctypes import c_int, c_uint, c_void_p
from typing import Any

import cupy
import numpy as np
from numpy.typing import NDArray

from benchmarks.peers import npp
from benchmarks.peers.base import NoSuchCallError, Way
from benchmarks.peers.npp import Rect, Size, StreamContext
from benchmarks.vision_work import Crops, Decode, Rotations, VisionWork
from benchmarks.work import Shape

# NppiWarpAffineBatchCXR and NppiImageDescriptor.
WARP_ENTRY = np.dtype([*npp.BATCH_FIELDS, ("matrix", "u8"), ("inverse", "f8", 6)], True)
DESCRIPTOR = np.dtype([("data", "u8"), ("step", "i4"), ("size", "i4", 2)], True)

_NORMALISE = cupy.ElementwiseKernel(
    "uint8 x, float32 mean, float32 std", "float16 y", "y = (x / 255.0f - mean) / std", "normalise"
)


def ways(work: VisionWork, shape: Shape, context: StreamContext) -> list[Way]:
    match work:
        case Rotations():
            return _rotations(shape, context)
        case Crops(antialias=False):
            return [functools.partial(_crops(context), work.size)]
        case Decode():
            return [_decoding(work, shape, context)]
    raise NoSuchCallError("it has no antialiased linear filter")


def _starts(a: Any) -> NDArray[Any]:
    return np.asarray(a.data.ptr + np.arange(len(a)) * a.strides[0])


def _rotations(shape: Shape, context: StreamContext) -> list[Way]:
    """It writes only the pixels whose source is inside, so the result starts as zeros."""
    count, height, width, _ = shape
    size, whole, step = Size(width, height), Rect(0, 0, width, height), 3 * width
    types = c_void_p, Size, c_int, Rect, c_void_p, c_int, Rect, c_void_p, c_int
    one = npp.function("nppig", "nppiWarpAffine_8u_C3R", *types)
    prepare = npp.function("nppig", "nppiWarpAffineBatchInit", c_void_p, c_uint)
    many = npp.function("nppig", "nppiWarpAffineBatch_8u_C3R", Size, Rect, Rect, c_int, c_void_p, c_uint)
    listed = np.zeros((), [("entries", WARP_ENTRY, count), ("matrices", "f8", (count, 2, 3))])
    sent, entries = cupy.empty(listed.nbytes, np.uint8), listed["entries"]
    entries["source_step"] = entries["target_step"] = step
    entries["matrix"] = sent.data.ptr + entries.nbytes + 48 * np.arange(count)

    def batched(a: Any, matrices: NDArray[Any]) -> Any:
        y = cupy.zeros_like(a)
        entries["source"], entries["target"], listed["matrices"] = _starts(a), _starts(y), matrices
        sent.set(listed.reshape(1).view(np.uint8))
        prepare(sent.data.ptr, count, context)
        many(size, whole, whole, npp.LINEAR, sent.data.ptr, count, context)
        return y

    def one_by_one(a: Any, matrices: NDArray[Any]) -> Any:
        y, first = cupy.zeros_like(a), matrices.ctypes.data
        for k, (source, target) in enumerate(zip(_starts(a).tolist(), _starts(y).tolist(), strict=True)):
            one(source, size, step, whole, target, step, whole, first + 48 * k, npp.LINEAR, context)
        return y

    return [batched, one_by_one]


def _crops(context: StreamContext) -> Way:
    types = c_int, c_int, c_void_p, c_void_p, c_void_p, c_uint, c_int
    many = npp.function("nppig", "nppiResizeBatch_8u_C3R_Advanced", *types)

    def batched(size: Shape, a: Any, boxes: NDArray[Any], indices: NDArray[Any]) -> Any:
        count, (height, width) = len(boxes), size
        y = cupy.empty((count, *size, 3), np.uint8)
        listed = np.zeros((), [("images", DESCRIPTOR, (2, count)), ("rois", "i4", (count, 8))])
        for images, x, starts in zip(
            listed["images"], (a, y), (_starts(a)[indices], _starts(y)), strict=True
        ):
            images["data"], images["step"], images["size"] = starts, x.strides[1], x.shape[2:0:-1]
        rois = listed["rois"]
        rois[:, :2], rois[:, 2:4], rois[:, 6:] = boxes[:, :2], boxes[:, 2:] - boxes[:, :2], (width, height)
        sent = cupy.empty(listed.nbytes, np.uint8)
        sent.set(listed.reshape(1).view(np.uint8))
        lists = [sent.data.ptr + k * count * DESCRIPTOR.itemsize for k in range(3)]
        many(width, height, *lists, count, npp.LINEAR, context)
        return y

    return batched


def _decoding(work: Decode, shape: Shape, context: StreamContext) -> Way:
    """It has no normalising to planar float16, so one kernel of CuPy's does that."""
    count, height, width = shape[0], shape[1] * 2 // 3, shape[2]
    convert = npp.function("nppicc", "nppiNV12ToRGB_8u_P2C3R", c_void_p * 2, c_int, c_void_p, c_int, Size)
    resize, size = _crops(context), Size(width, height)
    boxes, indices = np.tile([0, 0, width, height], (count, 1)), np.arange(count)

    def way(frames: Any, mean: Any, std: Any) -> Any:
        rgb = cupy.empty((count, height, width, 3), np.uint8)
        for source, target in zip(_starts(frames).tolist(), _starts(rgb).tolist(), strict=True):
            convert((c_void_p * 2)(source, source + height * width), width, target, 3 * width, size, context)
        small = resize(work.size, rgb, boxes, indices)
        return _NORMALISE(small.transpose(0, 3, 1, 2), mean[:, None, None], std[:, None, None])

    return way
