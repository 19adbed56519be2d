"""The work of the array rows: operators, casts and copies, written as with NumPy.

Each kind treats the entries of the first axis independently, so its result can be checked in pieces.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks import inputs
from benchmarks.work import Shape


class ArrayWork(ABC):
    # An expression of several calls: each but the last writes an array of the result's size for the next.
    calls = 1

    @abstractmethod
    def apply(self, xp: Any, /, *operands: Any) -> Any:
        """The work, for a namespace like NumPy's."""

    @abstractmethod
    def describe(self, shape: Shape) -> str: ...

    def other_operands(self, shape: Shape, dtype: str) -> tuple[NDArray[Any], ...]:
        """The operands after the first, which has this shape and dtype."""
        return ()

    def other_shapes(self, shape: Shape) -> tuple[Shape, ...]:
        """Theirs, without making them."""
        return ()

    def other_dtype(self, dtype: str) -> str:
        return dtype

    def result_shape(self, shape: Shape) -> Shape:
        return shape


@dataclass(frozen=True)
class Add(ArrayWork):
    """Add two arrays of one shape."""

    def apply(self, xp: Any, /, *operands: Any) -> Any:
        a, b = operands
        return a + b

    def describe(self, shape: Shape) -> str:
        return "a + b"

    def other_operands(self, shape: Shape, dtype: str) -> tuple[NDArray[Any], ...]:
        return (inputs.samples(shape, dtype, seed=1),)

    def other_shapes(self, shape: Shape) -> tuple[Shape, ...]:
        return (shape,)


@dataclass(frozen=True)
class Normalise(ArrayWork):
    """Shift and scale each of three channels on the last axis."""

    calls = 2

    def apply(self, xp: Any, /, *operands: Any) -> Any:
        x, mean, std = operands
        return (x - mean) / std

    def describe(self, shape: Shape) -> str:
        return "(x - mean) / std"

    def other_operands(self, shape: Shape, dtype: str) -> tuple[NDArray[Any], ...]:
        # No divisor is a power of two, so a product with the reciprocal fails the check.
        return np.array([0.485, 0.456, 0.406], dtype), np.array([0.229, 0.224, 0.225], dtype)

    def other_shapes(self, shape: Shape) -> tuple[Shape, ...]:
        return shape[-1:], shape[-1:]


@dataclass(frozen=True)
class Cast(ArrayWork):
    """Convert to `dtype`."""

    dtype: str

    def apply(self, xp: Any, /, *operands: Any) -> Any:
        (x,) = operands
        return x.astype(self.dtype)

    def describe(self, shape: Shape) -> str:
        return f"astype {self.dtype}"


@dataclass(frozen=True)
class Transpose(ArrayWork):
    """Copy to a C-contiguous array with its axes in this order, which keeps the first axis first."""

    axes: Shape

    def apply(self, xp: Any, /, *operands: Any) -> Any:
        (x,) = operands
        return xp.ascontiguousarray(x.transpose(*self.axes))

    def describe(self, shape: Shape) -> str:
        return f"contiguous transpose {self.axes}"

    def result_shape(self, shape: Shape) -> Shape:
        return tuple(shape[axis] for axis in self.axes)
