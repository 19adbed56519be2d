"""The calls that are timed, and their data."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

import clarray_ops as clo
from clarray_ops.arguments.common import Shape

FEWEST_BYTES = 2**23  # of an input: one 1080p plane of float32 fits
MOST_BYTES = 2**28  # far beyond any GPU's cache
MEMORY_SHARE = 32  # an input takes at most the device's memory divided by this
PASS_SECONDS = 0.005  # an input stops doubling once a copy of it takes this long
RANDOM_ELEMENTS = 1_000_003  # repeated to fill an input; a prime, so that no two rows are alike


class Workload(NamedTuple):
    name: str
    family: str
    dtype: str
    item: Shape  # the input is as many of these as fit
    function: Callable[..., Any]
    keywords: Mapping[str, Any] = {}
    growth: int = 1  # of the result over the input, or of the time over that of a few copies
    view: Callable[[Any], Any] | None = None  # of the input, for the function to work on

    @property
    def is_float_sum(self) -> bool:
        return self.function in (clo.sum, clo.var, clo.cumsum, _product) and np.dtype(self.dtype).kind == "f"

    def shape(self, nbytes: int) -> Shape:
        item_bytes = math.prod(self.item) * np.dtype(self.dtype).itemsize
        return (max(1, nbytes // (item_bytes * self.growth)), *self.item)


def _channels_first(x: clo.Array) -> Any:
    return x.transpose(0, 3, 1, 2)


@clo.fuse
def _product(x: clo.Array, left: Any = ..., right: Any = ...) -> Any:
    return clo.matmul(x[left], x[right])


_FRAME, _NHWC, _NCHW = (1080, 1920, 3), {"layout": "NHWC"}, {"layout": "NCHW"}
_BLOCKS = {"block_shape": (2, 2), "paddings": ((0, 1), (0, 1))}
WORKLOADS = (
    Workload("thumbnails", "resample", "u1", _FRAME, clo.resize,
             {**_NHWC, "new_shape": (224, 224), "antialias": True}),
    Workload("thumbnails of floats", "resample", "f4", (1, 1080, 1920), clo.resize,
             {**_NCHW, "new_shape": (224, 224), "antialias": True}),
    Workload("1080p to 720p", "resample", "u1", _FRAME, clo.resize, {**_NHWC, "new_shape": (720, 1280)}),
    Workload("doubling features", "resample", "f4", (63, 129, 64), clo.resize, {**_NHWC, "scale": 2}, 4),
    Workload("cubic doubling", "resample", "f4", (1, 539, 961), clo.resize,
             {**_NCHW, "scale": 2, "method": "cubic"}, 4),
    Workload("space to batch, features", "copy", "f4", (127, 127, 64), clo.space_to_batch_nd, _BLOCKS),
    Workload("space to batch, frames", "copy", "u1", (1079, 1919, 3), clo.space_to_batch_nd, _BLOCKS),
    Workload("space to batch, planes", "copy", "f4", (8, 255, 255), clo.space_to_batch_nd,
             {**_BLOCKS, "axes": (2, 3)}),
    Workload("channels first, features", "transpose", "f4", (127, 129, 96), clo.ascontiguousarray,
             view=_channels_first),
    Workload("channels first, frames", "transpose", "u1", _FRAME, clo.ascontiguousarray,
             view=_channels_first),
    Workload("square root of a crop", "formula", "f4", (1021,), clo.sqrt, view=lambda x: x[:, 8:-8]),
    Workload("inverting bytes", "formula", "u1", (1021,), clo.invert),
    Workload("sum of all", "reduce", "f4", (), clo.sum),
    Workload("sum of rows", "reduce", "f4", (4099,), clo.sum, {"axis": 1}),
    Workload("sum of columns", "reduce", "f4", (16384,), clo.sum, {"axis": 0}),
    Workload("sum of channels", "reduce", "u1", (3,), clo.sum, {"axis": 0}),
    Workload("variance of planes", "reduce", "f4", (64, 128, 128), clo.var, {"axis": (0, 2, 3)}),
    Workload("argmax across planes", "reduce", "f4", (21, 256, 256), clo.argmax, {"axis": 1}),
    Workload("argmax of short rows", "reduce", "f4", (21,), clo.argmax, {"axis": 1}),
    Workload("running total", "scan", "f4", (), clo.cumsum),
    Workload("running totals of columns", "scan", "i4", (4099,), clo.cumsum, {"axis": 0, "dtype": "i4"}),
    Workload("histogram", "bins", "f4", (), clo.fuse(lambda x: clo.histogram(x, 100, (0, 256))[0])),
    Workload("sort", "sort", "f4", (), clo.sort, growth=8),
    Workload("argsort", "sort", "f4", (), clo.argsort, growth=8),
    Workload("sorted rows", "sort", "f4", (1021,), clo.sort, growth=8),
    Workload("median", "select", "f4", (), clo.median),
    Workload("medians of rows", "select", "f4", (16381,), clo.median, {"axis": 1}),
    Workload("matrix product", "product", "f4", (256,), _product, {"right": slice(256)}, 8),
    Workload("matrix times vector", "product", "f4", (509,), _product, {"right": 0}),
    Workload("vector times matrix", "product", "f4", (509,), _product, {"left": (..., 0)}),
    Workload("median filter", "stencil", "u1", (4099,), clo.ndimage.median_filter, {"size": 5}, 8),
)  # fmt: skip


def input_bytes() -> int:
    """How large an input suits the default device's memory and speed."""
    device = clo.get_queue().device
    most = min(MOST_BYTES, device.global_mem_size // MEMORY_SHARE, device.max_mem_alloc_size // 4)
    nbytes = FEWEST_BYTES
    while 2 * nbytes <= most and _copying_seconds(nbytes) < PASS_SECONDS:
        nbytes *= 2
    return nbytes


def make_inputs(workloads: tuple[Workload, ...], nbytes: int) -> dict[str, clo.Array]:
    """By the workload's name. Those of one dtype share their memory, and no value is negative."""
    random = np.random.default_rng(0).random(RANDOM_ELEMENTS) * 256
    flat = {
        dtype: clo.asarray(np.resize(random.astype(dtype), nbytes // np.dtype(dtype).itemsize))
        for dtype in {workload.dtype for workload in workloads}
    }
    inputs = {}
    for one in workloads:
        shape = one.shape(nbytes)
        x = flat[one.dtype][: math.prod(shape)].reshape(shape)
        inputs[one.name] = one.view(x) if one.view else x
    return inputs


def _copying_seconds(nbytes: int) -> float:
    x, times = clo.zeros(nbytes, np.uint8), []
    for _ in range(4):
        start = time.perf_counter()
        clo.copy(x).finish()
        times.append(time.perf_counter() - start)
    return min(times)
