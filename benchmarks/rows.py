"""The workloads.

To run one by hand:

    case = ROWS["14"].case(twin=True)
    x = clo.asarray(case.make_input())
    case.call(x).finish()
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from numpy.typing import NDArray

import clarray_ops as clo
from benchmarks import inputs
from benchmarks.work import Reduce, Resize, Shape, SpaceToBatch, Work

CPU_DIVISOR = 8


@dataclass(frozen=True)
class Case:
    """A row at one size."""

    row: str
    twin: bool
    dtype: str
    shape: Shape
    work: Work

    @property
    def name(self) -> str:
        return f"{self.row} odd" if self.twin else self.row

    @property
    def result_shape(self) -> Shape:
        return self.work.result_shape(self.shape)

    def describe(self) -> str:
        return f"{self.work.describe(self.shape)}, {self.dtype} {'x'.join(map(str, self.shape))}"

    def make_input(self) -> NDArray[Any]:
        picks_greatest = self.work.function in ("argmax", "max")
        return (inputs.scores if picks_greatest else inputs.samples)(self.shape, self.dtype)

    def call(self, a: Any, library: Any = clo) -> Any:
        """The work, done by `clarray_ops` or `clarray_ops.reference`."""
        return getattr(library, self.work.function)(a, **self.work.keywords())

    def kernels(self, a: Any) -> list[str]:
        plan = clo.explain(getattr(clo, self.work.function), a, **self.work.keywords())
        return [f"{launch.kernel} ({launch.variant})" for launch in plan.launches]


@dataclass(frozen=True)
class Row:
    """A workload at a GPU's size. Its odd-sized twin adds `shift` to the shape and resizes to `twin_size`."""

    name: str
    dtype: str
    shape: Shape
    shift: Shape
    work: Work
    twin_size: Shape | None = None

    def case(self, *, twin: bool = False, cpu: bool = False) -> Case:
        shape, work = self.shape, self.work
        if cpu:
            shape = (shape[0] // CPU_DIVISOR, *shape[1:])
        if twin:
            shape = tuple(n + step for n, step in zip(shape, self.shift, strict=True))
            if isinstance(work, Resize) and self.twin_size:
                work = replace(work, size=self.twin_size)
        return Case(self.name, twin, self.dtype, shape, work)


_FRAMES, _FRAMES_SHIFT = (64, 1080, 1920, 3), (0, 3, -3, 0)

# In a twin every length is odd but the batch; 3 and 21 channels are odd already.
_ROWS = (
    Row("1", "uint8", _FRAMES, _FRAMES_SHIFT, Resize("NHWC", (224, 224), antialias=True), (223, 227)),
    Row("2", "uint8", _FRAMES, _FRAMES_SHIFT, Resize("NHWC", (720, 1280)), (719, 1283)),
    Row("3", "float32", (16, 256, 256, 64), (0, -3, 3, -1), Resize("NHWC", scale=(2, 2))),
    Row("4", "float32", (16, 64, 256, 256), (0, -1, -3, 3), Resize("NCHW", scale=(2, 2))),
    Row("5", "float16", (16, 256, 256, 64), (0, -3, 3, -1), Resize("NHWC", scale=(2, 2))),
    Row("6", "float32", (16, 64, 256, 256), (0, -1, -3, 3), Resize("NCHW", scale=(2, 2), method="nearest")),
    Row("9", "float32", (128, 512, 512), (-1, -3, 3), Resize("DHW", scale=(4, 1, 1))),
    Row("10", "float32", (32, 255, 255, 64), (0, 2, -2, -1), SpaceToBatch("NHWC")),
    Row("11", "float32", (32, 64, 255, 255), (0, -1, 2, -2), SpaceToBatch("NCHW")),
    Row("12", "uint8", (64, 1079, 1919, 3), (0, 2, -2, 0), SpaceToBatch("NHWC")),
    Row("13", "float32", (2**28,), (-3,), Reduce("sum")),
    Row("14", "float32", (16384, 16384), (3, -3), Reduce("sum", 1)),
    Row("15", "float32", (16384, 16384), (3, -3), Reduce("sum", 0)),
    Row("16", "float32", (2**26, 3), (-3, 0), Reduce("sum", 1)),
    Row("17", "uint8", _FRAMES, _FRAMES_SHIFT, Reduce("sum", (0, 1, 2))),
    Row("18", "float32", (64, 64, 256, 256), (0, -1, -3, 3), Reduce("var", (0, 2, 3))),
    Row("19", "float32", (8, 21, 1024, 1024), (0, 0, -3, 3), Reduce("argmax", 1)),
    Row("20", "float32", (8, 1024, 1024, 21), (0, -3, 3, 0), Reduce("argmax", 3)),
    Row("21", "float16", (2048, 128256), (-1, 3), Reduce("argmax", 1)),
    Row("22", "int32", (2**28,), (-3,), Reduce("argmax")),
    Row("23", "int16", (512, 1024, 1024), (-1, -3, 3), Reduce("max", 0)),
    Row("S", "float32", (32, 32), (1, -1), Reduce("sum", 1)),
)
ROWS = {row.name: row for row in _ROWS}

# This row times the cost of a call. The floor does not apply to it, and the means leave it out.
OVERHEAD_ROW = "S"
