"""The work of the fused rows: functions of several calls, which we run under `fuse`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks.array_work import Add, ArrayWork, Normalise
from benchmarks.work import Resize, Shape


class FusedWork(ArrayWork):
    """Its floor counts no array between the calls."""


@dataclass(frozen=True)
class Preprocess(FusedWork):
    """Resize NHWC bytes, normalise each channel, and store the result as NCHW float16."""

    resize: Resize

    def apply(self, xp: Any, /, *operands: Any) -> Any:
        frames, mean, std = operands
        x = xp.resize(frames, **self.resize.keywords(), dtype=np.float32)
        return xp.ascontiguousarray(self.normalised(x, mean, std).transpose(0, 3, 1, 2), dtype=np.float16)

    @staticmethod
    def normalised(x: Any, mean: Any, std: Any) -> Any:
        return (x / 255 - mean) / std

    def describe(self, shape: Shape) -> str:
        return f"{self.resize.describe(shape)}, normalised, as NCHW float16"

    def other_operands(self, shape: Shape, dtype: str) -> tuple[NDArray[Any], ...]:
        return Normalise().other_operands(shape, self.other_dtype(dtype))

    def other_shapes(self, shape: Shape) -> tuple[Shape, ...]:
        return Normalise().other_shapes(shape)

    def other_dtype(self, dtype: str) -> str:
        return "float32"

    def result_shape(self, shape: Shape) -> Shape:
        n, h, w, c = self.resize.result_shape(shape)
        return n, c, h, w


@dataclass(frozen=True)
class Labels(FusedWork):
    """Resize NCHW logits, and take the best class of each pixel."""

    resize: Resize

    def apply(self, xp: Any, /, *operands: Any) -> Any:
        return xp.argmax(xp.resize(*operands, **self.resize.keywords()), axis=1)

    def describe(self, shape: Shape) -> str:
        return f"{self.resize.describe(shape)}, then argmax axis 1"

    def result_shape(self, shape: Shape) -> Shape:
        n, _, h, w = self.resize.result_shape(shape)
        return n, h, w


@dataclass(frozen=True)
class Chain(FusedWork, Add):
    """Five elementwise steps on two arrays of one shape."""

    def apply(self, xp: Any, /, *operands: Any) -> Any:
        a, b = operands
        return xp.sqrt(abs(a * 1.7 - b)) / 3

    def describe(self, shape: Shape) -> str:
        return "sqrt(abs(a * 1.7 - b)) / 3"


@dataclass(frozen=True)
class Distances(FusedWork, Add):
    """The squared distances between the rows of two matrices."""

    def apply(self, xp: Any, /, *operands: Any) -> Any:
        a, b = operands
        return ((a - b) ** 2).sum(1)

    def describe(self, shape: Shape) -> str:
        return "((a - b) ** 2).sum(1)"

    def result_shape(self, shape: Shape) -> Shape:
        return shape[:1]
