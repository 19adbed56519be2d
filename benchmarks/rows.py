"""The workloads: function rows, which are one call, and the other families.

To run one by hand:

    case = ROWS["14"].case(twin=True)
    operands = [clo.asarray(a) for a in case.make_operands()]
    case.call(*operands).finish()
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

import clarray_ops as clo
from benchmarks import inputs
from benchmarks.algorithm_work import Matmul, Sort, TopK
from benchmarks.array_work import Add, ArrayWork, Cast, Normalise, Transpose
from benchmarks.fused_work import Chain, Distances, FusedWork, Labels, Preprocess
from benchmarks.image_work import Affine, Box, Correlate, Dilate, Gaussian, Remap, Rotate, Sobel, TopHat
from benchmarks.numerical_work import (
    Eigh,
    Gradient,
    Interp,
    NanMedian,
    Normal,
    NumericalWork,
    Solve,
    Spectrum,
)
from benchmarks.object_work import Distance, FillHoles, Label, Mean, ObjectWork, Reconstruct, Table, Watershed
from benchmarks.vision_work import Crops, Decode, RoiAlign, Rotations, Suppress, VisionWork
from benchmarks.work import Reduce, Resize, Shape, SpaceToBatch, Work

CPU_DIVISOR = 8
# The array rows' target on a CPU holds from this size of input up, so there they also run at this size.
SMALL_BYTES = 2**24


@dataclass(frozen=True)
class Case:
    """A row at one size."""

    row: str
    twin: bool
    dtype: str
    shape: Shape
    work: Work | ArrayWork
    small: bool = False
    from_host: bool = False

    @property
    def name(self) -> str:
        return self.row + (" small" if self.small else "") + (" odd" if self.twin else "")

    @property
    def result_shape(self) -> Shape:
        return self.work.result_shape(self.shape)

    @property
    def operand_shapes(self) -> tuple[Shape, ...]:
        return (self.shape, *(self.work.other_shapes(self.shape) if isinstance(self.work, ArrayWork) else ()))

    @property
    def operand_dtypes(self) -> tuple[str, ...]:
        other = self.work.other_dtype(self.dtype) if isinstance(self.work, ArrayWork) else self.dtype
        return (self.dtype, *[other] * (len(self.operand_shapes) - 1))

    def describe(self) -> str:
        return f"{self.work.describe(self.shape)}, {self.dtype} {'x'.join(map(str, self.shape))}"

    def make_input(self) -> NDArray[Any]:
        """The first operand, which in a function row is the only one."""
        if isinstance(self.work, NumericalWork | ObjectWork | VisionWork):
            return self.work.first_operand(self.shape, self.dtype)
        if isinstance(self.work, Dilate):
            return inputs.blobs(self.shape)
        picks_greatest = isinstance(self.work, Reduce) and self.work.function in ("argmax", "max")
        return (inputs.scores if picks_greatest else inputs.samples)(self.shape, self.dtype)

    def make_operands(self) -> tuple[NDArray[Any], ...]:
        others = self.work.other_operands(self.shape, self.dtype) if isinstance(self.work, ArrayWork) else ()
        return (self.make_input(), *others)

    def bind(self, *operands: Any, library: Any = clo) -> Callable[[], Any]:
        """The work, ready to time. `library` may be the row's reference: ours, or NumPy for an array row."""
        if isinstance(self.work, FusedWork) and library is clo:
            return functools.partial(clo.fuse(functools.partial(self.work.apply, clo)), *operands)
        if isinstance(self.work, VisionWork):
            return functools.partial(self.work.ours(self.shape), *operands)
        if isinstance(self.work, NumericalWork):
            return functools.partial(self.work.prepared(library), *operands)
        if isinstance(self.work, ArrayWork):
            return functools.partial(self.work.apply, library, *operands)
        return functools.partial(getattr(library, self.work.function), *operands, **self.work.keywords())

    def call(self, *operands: Any, library: Any = clo) -> Any:
        return self.bind(*operands, library=library)()

    def bytes_moved(self, operands: tuple[NDArray[Any], ...], result_dtype: np.dtype[Any]) -> int:
        """Bytes read and written by all the calls. An intermediate array is both written and read."""
        intermediates = self.work.calls - 1 if isinstance(self.work, ArrayWork) else 0
        written = math.prod(self.result_shape) * result_dtype.itemsize
        return sum(a.nbytes for a in operands) + (2 * intermediates + 1) * written


@dataclass(frozen=True)
class Row:
    """A workload at a GPU's size. Its odd-sized twin adds `shift` to the shape and resizes to `twin_size`."""

    name: str
    dtype: str
    shape: Shape
    shift: Shape
    work: Work | ArrayWork
    twin_size: Shape | None = None
    from_host: bool = False  # whether the input and the result are in host memory
    cpu_shape: Shape | None = None  # in place of an eighth of the first axis

    def cases(self, *, twins: bool, cpu: bool) -> list[Case]:
        """Every size at which the row runs on this kind of device."""
        sizes = (False, True) if cpu and self.name in ARRAY_ROWS else (False,)
        kinds = (False, True) if twins else (False,)
        return [self.case(twin=twin, cpu=cpu, small=small) for small in sizes for twin in kinds]

    def case(self, *, twin: bool = False, cpu: bool = False, small: bool = False) -> Case:
        shape, work = self.shape, self.work
        if cpu:
            shape = self.cpu_shape or (max(1, shape[0] // CPU_DIVISOR), *shape[1:])
        if small:
            shape = _shrink(shape, SMALL_BYTES // np.dtype(self.dtype).itemsize)
        if twin:
            shape = tuple(n + step for n, step in zip(shape, self.shift, strict=True))
            if isinstance(work, Resize | Crops | Decode) and self.twin_size:
                work = replace(work, size=self.twin_size)
            if isinstance(work, Preprocess):
                work = Preprocess(replace(work.resize, size=self.twin_size))
        return Case(self.name, twin, self.dtype, shape, work, small, self.from_host)


def _shrink(shape: Shape, elements: int) -> Shape:
    """A shape of about this many elements. An axis is shortened only once those before it are down to 1."""
    first, rest = shape[0], shape[1:]
    if math.prod(rest) > elements:
        return (1, *_shrink(rest, elements))
    return (min(first, round(elements / math.prod(rest))), *rest)


_FRAMES, _FRAMES_SHIFT = (64, 1080, 1920, 3), (0, 3, -3, 0)
_PLANES_SHIFT = (0, 0, 3, -3)
_THUMBNAILS = Resize("NHWC", (224, 224), antialias=True)
# PyTorch's and OpenCV's cubic. The parameter changes only the weights, not the work.
_CUBIC = Resize("NCHW", scale=(2, 2), method="cubic", cubic_a=-0.75)
_AREA = Resize("NCHW", (270, 480), method="area")
_CHANNELS_FIRST = Transpose((0, 3, 1, 2))

# In a twin every length is odd but the batch; 3 and 21 channels are odd already.
_FUNCTION_ROWS = (
    Row("1", "uint8", _FRAMES, _FRAMES_SHIFT, _THUMBNAILS, (223, 227)),
    Row("2", "uint8", _FRAMES, _FRAMES_SHIFT, Resize("NHWC", (720, 1280)), (719, 1283)),
    Row("3", "float32", (16, 256, 256, 64), (0, -3, 3, -1), Resize("NHWC", scale=(2, 2))),
    Row("4", "float32", (16, 64, 256, 256), (0, -1, -3, 3), Resize("NCHW", scale=(2, 2))),
    Row("5", "float16", (16, 256, 256, 64), (0, -3, 3, -1), Resize("NHWC", scale=(2, 2))),
    Row("6", "float32", (16, 64, 256, 256), (0, -1, -3, 3), Resize("NCHW", scale=(2, 2), method="nearest")),
    Row("7", "float32", (8, 3, 1080, 1920), _PLANES_SHIFT, _CUBIC),
    Row("8", "float32", (32, 3, 1080, 1920), _PLANES_SHIFT, _AREA, (271, 479)),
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
    Row(
        "P",
        "uint8",
        _FRAMES,
        _FRAMES_SHIFT,
        replace(_THUMBNAILS, method="linear", compat="pillow"),
        (223, 227),
    ),
)
_SMALL_ROWS = (
    Row("S", "float32", (32, 32), (1, -1), Reduce("sum", 1)),
    Row("S1", "uint8", (1, *_FRAMES[1:]), _FRAMES_SHIFT, _THUMBNAILS, (223, 227)),
    Row("S2", "uint8", (1, *_FRAMES[1:]), _FRAMES_SHIFT, Resize("NHWC", (720, 1280)), (719, 1283)),
    Row("S3", "uint8", (1, 256, 256, 3), _FRAMES_SHIFT, Resize("NHWC", (224, 224)), (223, 227)),
)
_HOST_ROWS = tuple(
    replace(row, name=f"H{row.name}", from_host=True) for row in _FUNCTION_ROWS if row.name in ("1", "19")
)
_ARRAY_ROWS = (
    Row("E1", "float32", (128, 1024, 1024), (0, -3, 3), Add()),
    Row("E2", "float32", (32, 1080, 1920, 3), _FRAMES_SHIFT, Normalise()),
    Row("E3", "uint8", _FRAMES, _FRAMES_SHIFT, Cast("float16")),
    Row("E4", "uint8", _FRAMES, _FRAMES_SHIFT, _CHANNELS_FIRST),
    Row("E5", "float32", (32, 1080, 1920, 3), _FRAMES_SHIFT, _CHANNELS_FIRST),
    Row("E6", "float32", (32, 256, 256, 64), (0, -3, 3, -1), _CHANNELS_FIRST),
    Row("E7", "float16", (64, 256, 256, 64), (0, -3, 3, -1), _CHANNELS_FIRST),
)
_FUSED_ROWS = (
    Row("F1", "uint8", _FRAMES, _FRAMES_SHIFT, Preprocess(_THUMBNAILS), (223, 227)),
    Row("F2", "float32", (8, 21, 128, 128), _PLANES_SHIFT, Labels(Resize("NCHW", scale=(8, 8)))),
    Row("F3", "float32", (128, 1024, 1024), (0, -3, 3), Chain()),
    Row("F4", "float32", (8192, 16384), (3, -3), Distances()),
)
_ALGORITHM_ROWS = (
    Row("A1", "float32", (4096, 50257), (-3, 2), TopK(5)),
    Row("A2", "float32", (2**26,), (-3,), Sort()),
    Row("A3", "float32", (4096, 4096), (3, -3), Matmul()),
)
_PLANE, _SMALL_PLANE, _VOLUME = (8192, 8192), (4096, 4096), (256, 512, 512)
# A CPU shortens every axis, or most of a warp's points would lie outside. It takes less than these eighths
# where SciPy would need about two seconds or more.
_CPU_PLANE, _CPU_VOLUME = (2048, 4096), (128, 256, 256)
_IMAGE_SHIFTS = {2: (3, -3), 3: (-1, -3, 3)}
_SHEAR = Affine(((1, 0.2, 0), (-0.2, 0.95, 0.1), (0, -0.1, 1)))
_IMAGE_ROWS = tuple(
    Row(name, dtype, shape, _IMAGE_SHIFTS[len(shape)], work, cpu_shape=cpu_shape)
    for name, dtype, shape, cpu_shape, work in (
        ("I1", "float32", _VOLUME, _CPU_VOLUME, _SHEAR),
        ("I2", "float32", _PLANE, _CPU_PLANE, Rotate(17)),
        ("I3", "float32", _PLANE, _CPU_PLANE, Remap()),
        ("I4", "float32", _PLANE, _CPU_PLANE, Correlate((5, 5))),
        ("I5", "float32", _PLANE, (2048, 2048), Correlate((15, 15))),
        ("I6", "float32", _VOLUME, _CPU_VOLUME, Correlate((3, 3, 3))),
        ("I7", "float32", _VOLUME, _CPU_VOLUME, Gaussian(2)),
        ("I8", "float32", _PLANE, _CPU_PLANE, Box("uniform_filter", 31)),
        ("I9", "float32", _PLANE, _CPU_PLANE, Sobel()),
        ("I10", "uint8", _PLANE, _CPU_PLANE, Box("median_filter", 3)),
        ("I11", "uint16", _PLANE, (1024, 2048), Box("median_filter", 5)),
        ("I12", "uint16", _SMALL_PLANE, (512, 1024), Box("median_filter", 15)),
        ("I13", "uint16", _VOLUME, (64, 128, 256), Box("median_filter", 3)),
        ("I14", "uint16", _PLANE, _CPU_PLANE, Box("maximum_filter", 31)),
        ("I15", "uint16", _SMALL_PLANE, (1024, 1024), TopHat(15)),
        ("I16", "bool", _VOLUME, _CPU_VOLUME, Dilate(5)),
    )
)
_OBJECT_ROWS = tuple(
    Row(name, dtype, shape, _IMAGE_SHIFTS[len(shape)], work, cpu_shape=cpu_shape)
    for name, dtype, shape, cpu_shape, work in (
        ("O1", "bool", _SMALL_PLANE, (2048, 2048), FillHoles()),
        ("O2", "bool", _PLANE, _CPU_PLANE, Label()),
        ("O3", "bool", _VOLUME, _CPU_VOLUME, Label()),
        ("O4", "bool", _VOLUME, _CPU_VOLUME, Distance()),
        ("O5", "float32", _PLANE, _CPU_PLANE, Mean()),
        ("O6", "float64", _SMALL_PLANE, (2048, 2048), Watershed()),
        ("O7", "float32", (2048, 2048), (1024, 2048), Reconstruct()),
        ("O8", "float32", _SMALL_PLANE, (2048, 2048), Table()),
    )
)
_VISION_ROWS = (
    Row("V1", "uint8", (32, 1080, 1920, 3), _FRAMES_SHIFT, Rotations(30)),
    Row("V2", "float32", (2, 256, 200, 304), (0, -3, 3, -1), RoiAlign(), cpu_shape=(1, 64, 200, 304)),
    Row("V3", "uint8", _FRAMES, _FRAMES_SHIFT, Crops(), (223, 227)),
    Row("V4", "uint8", (256, 224, 224, 3), (-1, -1, 3, 0), Rotations(180)),
    Row("V5", "uint8", (32, 1620, 1920), (0, -3, 6), Decode(), (639, 643)),
    Row("V6", "float32", (1000, 4), (-3, 0), Suppress(), cpu_shape=(1000, 4)),
    Row("V7", "float32", (20000, 4), (3, 0), Suppress(), cpu_shape=(20000, 4)),
    Row("V8", "uint8", _FRAMES, _FRAMES_SHIFT, Crops(antialias=True), (223, 227)),
)
_MATRICES = (10**6, 3, 3)
_NUMERICAL_ROWS = (
    Row("N1", "float32", _VOLUME, (-1, -3, 3), Spectrum(), cpu_shape=_CPU_VOLUME),
    Row("N2", "float32", (2**27,), (-3,), Normal()),
    Row("N3", "float32", _MATRICES, (3, 0, 0), Eigh(), cpu_shape=_MATRICES),
    Row("N4", "float32", _MATRICES, (3, 0, 0), Solve(), cpu_shape=_MATRICES),
    Row("N5", "float32", (16, 2048, 2048), (-1, -3, 3), NanMedian(), cpu_shape=(16, 512, 1024)),
    Row("N6", "float64", (2**25,), (-3,), Interp(1000)),
    Row("N7", "float32", _PLANE, (3, -3), Gradient(), cpu_shape=_CPU_PLANE),
)
_ALL_ROWS = (
    *_FUNCTION_ROWS, *_SMALL_ROWS, *_HOST_ROWS, *_ARRAY_ROWS, *_FUSED_ROWS, *_ALGORITHM_ROWS, *_IMAGE_ROWS,
    *_OBJECT_ROWS, *_VISION_ROWS, *_NUMERICAL_ROWS,
)  # fmt: skip
ROWS = {row.name: row for row in _ALL_ROWS}
ALGORITHM_ROWS = frozenset(row.name for row in _ALGORITHM_ROWS)
IMAGE_ROWS = frozenset(row.name for row in _IMAGE_ROWS)
OBJECT_ROWS = frozenset(row.name for row in _OBJECT_ROWS)
VISION_ROWS = frozenset(row.name for row in _VISION_ROWS)
NUMERICAL_ROWS = frozenset(row.name for row in _NUMERICAL_ROWS)
FUSED_ROWS = frozenset(row.name for row in _FUSED_ROWS)
SMALL_ROWS = frozenset(row.name for row in _SMALL_ROWS)
HOST_ROWS = frozenset(row.name for row in _HOST_ROWS)
ARRAY_ROWS = frozenset(row.name for row in _ARRAY_ROWS)

# This row times the cost of a call. The floor does not apply to it.
OVERHEAD_ROW = "S"
# This row gives Pillow's very bits. It is judged against Pillow, and against the row that it repeats.
PILLOW_ROW, PLAIN_ROW = "P", "1"
# This one repeats it too, with more work on its result.
PREPROCESS_ROW = "F1"
# The rows that go into the geometric means.
MEAN_ROWS = frozenset(row.name for row in _FUNCTION_ROWS) - {PILLOW_ROW}
FAMILIES = {
    "Resizing, blocks and reductions": MEAN_ROWS,
    "Small calls, host data and Pillow's bits": SMALL_ROWS | HOST_ROWS | {PILLOW_ROW},
    "Array expressions": ARRAY_ROWS,
    "Fused functions": FUSED_ROWS,
    "Sorting and products": ALGORITHM_ROWS,
    "Filters, morphology and warps": IMAGE_ROWS,
    "Objects": OBJECT_ROWS,
    "Vision": VISION_ROWS,
    "Numerics": NUMERICAL_ROWS,
}
