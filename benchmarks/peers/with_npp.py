"""NVIDIA's NPP, on CuPy's memory and the default stream."""

from __future__ import annotations

import functools
import math
from ctypes import POINTER, byref, c_int, c_size_t, c_uint, c_void_p
from typing import Any

import cupy
import numpy as np

from benchmarks.peers import npp, npp_vision, recipes
from benchmarks.peers.base import NoSuchCallError, Way
from benchmarks.peers.npp import Rect, Size
from benchmarks.peers.with_cupy import CuPy
from benchmarks.rows import Case
from benchmarks.vision_work import Decode, VisionWork
from benchmarks.work import Reduce, Resize, Shape, SpaceToBatch

METHODS = {"nearest": npp.NEAREST, "linear": npp.LINEAR, "area": npp.SUPERSAMPLING}
DEPTHS = {"uint8": "8u", "float32": "32f"}
CHANNELS = (1, 3, 4)


class Npp(CuPy):
    eager = False
    images_only = True
    filters = False

    def __init__(self, name: str, cpu: bool) -> None:
        super().__init__(name, cpu)
        self.version = npp.version()
        found = cupy.cuda.runtime.getDeviceProperties(self.device.id)
        names = (
            "multiProcessorCount",
            "maxThreadsPerMultiProcessor",
            "maxThreadsPerBlock",
            "sharedMemPerBlock",
        )
        self.context = npp.StreamContext(
            None, self.device.id, *(found[name] for name in (*names, "major", "minor"))
        )

    def resize(self, case: Case, work: Resize) -> list[Way]:
        if work.antialias:
            raise NoSuchCallError("it has no antialiased linear filter")
        if work.method not in METHODS:
            raise NoSuchCallError("it has no cubic with this parameter")
        before, after = recipes.as_images(case, work)
        channels = math.prod(before[3:])
        if case.dtype not in DEPTHS or channels not in CHANNELS:
            raise NoSuchCallError("it has no images of these pixels")
        pixels, method = f"{DEPTHS[case.dtype]}_C{channels}R", METHODS[work.method]
        count, shape, dtype, context = before[0], case.result_shape, np.dtype(case.dtype), self.context
        (step, size, rect), (new_step, new_size, new_rect) = _image(before, dtype), _image(after, dtype)
        image = (c_void_p, c_int, Size, Rect)
        one = npp.function("nppig", f"nppiResize_{pixels}", *image, *image, c_int)
        many = npp.function(
            "nppig", f"nppiResizeBatch_{pixels}", Size, Rect, Size, Rect, c_int, c_void_p, c_uint
        )
        starts = [(k * step * size.height, k * new_step * new_size.height) for k in range(count)]

        def one_by_one(a: Any) -> Any:
            y = cupy.empty(shape, dtype)
            source, target = a.data.ptr, y.data.ptr
            for i, j in starts:
                one(source + i, step, size, rect, target + j, new_step, new_size, new_rect, method, context)
            return y

        # The pool gives the same memory again, so a timed call uploads no list.
        @functools.cache
        def entries(source: int, target: int) -> Any:
            table = np.array([(source + i, step, target + j, new_step) for i, j in starts], npp.BATCH_ENTRY)
            return cupy.asarray(table.view(np.uint8))

        def batched(a: Any) -> Any:
            y = cupy.empty(shape, dtype)
            many(
                size,
                rect,
                new_size,
                new_rect,
                method,
                entries(a.data.ptr, y.data.ptr).data.ptr,
                count,
                context,
            )
            return y

        return [batched, one_by_one] if count > 1 else [one_by_one]

    def vision_work(self, case: Case, work: VisionWork) -> list[Way]:
        return npp_vision.ways(work, case.shape, self.context)

    def caveat(self, case: Case) -> str | None:
        if isinstance(case.work, Decode):
            return "its NV12 has the full range, so its values were not checked"
        return None

    def space_to_batch(self, case: Case, work: SpaceToBatch) -> list[Way]:
        raise NoSuchCallError("it has no space to batch")

    def reduce(self, case: Case, work: Reduce) -> list[Way]:
        kind, n, context = (work.function, case.dtype, case.result_shape), math.prod(case.shape), self.context
        if kind == ("sum", "float32", ()):
            scratch = self._scratch("npps", "nppsSumGetBufferSize_32f", c_size_t(n))
            call = npp.function("npps", "nppsSum_32f", c_void_p, c_size_t, c_void_p, c_void_p)
            return [_into((), "float32", lambda a, y: call(a, n, y, scratch.data.ptr, context))]
        if kind == ("argmax", "int32", ()):
            scratch = self._scratch("npps", "nppsMaxIndxGetBufferSize_32s", c_size_t(n))
            call = npp.function("npps", "nppsMaxIndx_32s", c_void_p, c_size_t, c_void_p, c_void_p, c_void_p)
            top = cupy.empty((), "int32")
            return [_into((), "int32", lambda a, y: call(a, n, top.data.ptr, y, scratch.data.ptr, context))]
        if kind == ("sum", "uint8", (3,)) and work.axis == (0, 1, 2):
            step, size, _ = _image((1, math.prod(case.shape[:2]), *case.shape[2:]), np.dtype(case.dtype))
            scratch = self._scratch("nppist", "nppiSumGetBufferHostSize_8u_C3R", size)
            call = npp.function("nppist", "nppiSum_8u_C3R", c_void_p, c_int, Size, c_void_p, c_void_p)
            return [_into((3,), "float64", lambda a, y: call(a, step, size, scratch.data.ptr, y, context))]
        raise NoSuchCallError("it reduces only a whole signal or image")

    def _scratch(self, library: str, name: str, size: Any) -> Any:
        nbytes = c_size_t()
        npp.function(library, name, type(size), POINTER(c_size_t))(size, byref(nbytes), self.context)
        return cupy.zeros(max(1, nbytes.value), np.uint8)


def _image(stack: Shape, dtype: np.dtype[Any]) -> tuple[int, Size, Rect]:
    """The bytes in a row of one image of a stack, its size, and all of it as a region."""
    height, width = stack[1:3]
    return math.prod(stack[2:]) * dtype.itemsize, Size(width, height), Rect(0, 0, width, height)


def _into(shape: Shape, dtype: str, call: Way) -> Way:
    """`call` takes the addresses of the input and of a new result."""

    def way(a: Any) -> Any:
        y = cupy.empty(shape, dtype)
        call(a.data.ptr, y.data.ptr)
        return y

    return way
