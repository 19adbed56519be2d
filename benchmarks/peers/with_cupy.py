"""CuPy: NumPy's calls on the GPU, and SciPy's ndimage."""

from __future__ import annotations

import functools
from typing import Any

import cupy
import cupyx.scipy
import numpy as np
from cupyx.scipy import ndimage
from numpy.typing import NDArray

from benchmarks.image_work import Dilate, ImageWork
from benchmarks.peers.base import NoSuchCallError, Way
from benchmarks.peers.with_numpy import NumPy
from benchmarks.rows import Case
from benchmarks.work import Index, Resize, Shape


class CuPy(NumPy):
    version = cupy.__version__
    xp = cupy
    filters = True
    libraries = cupyx.scipy

    def __init__(self, name: str, cpu: bool) -> None:
        super().__init__(name, cpu)
        self.device = cupy.cuda.Device()
        self.device.synchronize()

    def resize(self, case: Case, work: Resize) -> list[Way]:
        if work.method == "area":
            return super().resize(case, work)
        if work.method == "cubic":
            raise NoSuchCallError("its cubic is a spline over the whole axis, which is other work")
        if work.antialias:
            raise NoSuchCallError("it has no antialiased resize")
        factors = [m / n for n, m in zip(case.shape, case.result_shape, strict=True)]
        order = 0 if work.method == "nearest" else 1
        return [lambda a: ndimage.zoom(a, factors, order=order, mode="nearest", grid_mode=True)]

    def image_work(self, case: Case, work: ImageWork) -> list[Way]:
        keywords = {k: cupy.asarray(x) if isinstance(x, np.ndarray) else x for k, x in work.keywords.items()}
        if isinstance(work, Dilate):
            keywords["brute_force"] = True  # it has no other way to iterate
        return [functools.partial(getattr(ndimage, work.function), **keywords)]

    def upload(self, case: Case, a: NDArray[Any]) -> Any:
        # cupy.asarray would first allocate as much pinned memory, which is slow.
        x = cupy.empty(a.shape, a.dtype)
        x.set(a)
        return x

    def empty(self, shape: Shape, dtype: str) -> Any:
        # As coordinates, stale bytes could send a read outside the input.
        return cupy.zeros(shape, dtype)

    def wait(self, result: Any) -> None:
        self.device.synchronize()

    def download(self, case: Case, result: Any, index: Index) -> NDArray[Any]:
        return np.asarray(cupy.asnumpy(result[index]))

    def free_memory(self) -> None:
        cupy.get_default_memory_pool().free_all_blocks()
