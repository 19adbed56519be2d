"""The work of the algorithm rows, which take more than one pass over their data."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks import inputs
from benchmarks.array_work import ArrayWork
from benchmarks.work import Shape


@dataclass(frozen=True)
class TopK(ArrayWork):
    """The largest `k` of each row, in order, with their indices. The values are checked."""

    k: int

    def apply(self, xp: Any, /, *operands: Any) -> Any:
        (x,) = operands
        if hasattr(xp, "top_k"):
            return xp.top_k(x, self.k)[0]
        indices = xp.argpartition(x, -self.k, axis=-1)[:, -self.k :]
        return xp.sort(xp.take_along_axis(x, indices, axis=-1), axis=-1)[:, ::-1]

    def describe(self, shape: Shape) -> str:
        return f"top_k {self.k}"

    def result_shape(self, shape: Shape) -> Shape:
        return (*shape[:-1], self.k)


@dataclass(frozen=True)
class Sort(ArrayWork):
    """Sort one long line. A peer may take its default sort, which need not be stable."""

    def apply(self, xp: Any, /, *operands: Any) -> Any:
        return xp.sort(*operands)

    def describe(self, shape: Shape) -> str:
        return "sort"


@dataclass(frozen=True)
class Matmul(ArrayWork):
    """Multiply by a square matrix."""

    def apply(self, xp: Any, /, *operands: Any) -> Any:
        a, b = operands
        return a @ b

    def describe(self, shape: Shape) -> str:
        return f"a @ b, with b {shape[-1]}x{shape[-1]}"

    def other_operands(self, shape: Shape, dtype: str) -> tuple[NDArray[Any], ...]:
        return (inputs.samples(*self.other_shapes(shape), dtype, seed=1),)

    def other_shapes(self, shape: Shape) -> tuple[Shape, ...]:
        return ((shape[-1], shape[-1]),)

    def exact(self, a: NDArray[Any], b: NDArray[Any]) -> NDArray[Any]:
        return a.astype(np.float64) @ b.astype(np.float64)
