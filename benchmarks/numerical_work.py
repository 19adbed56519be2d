"""The work of the numerical rows: transforms, random numbers, small matrices and everyday functions."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

import clarray_ops as clo
from benchmarks import inputs
from benchmarks.array_work import ArrayWork
from benchmarks.work import Index, Shape

CHECKED = 2**16  # matrices, points or draws, at one end of a result


class NumericalWork(ArrayWork):
    """It is written for NumPy, which hands a device array to us. Of several results one is checked."""

    peers: tuple[str, ...] = ("NumPy", "CuPy")
    error = 1e-5  # as a share of the largest value

    def prepared(self, xp: Any) -> Callable[..., Any]:
        return functools.partial(self.apply, np if xp is clo else xp)

    def first_operand(self, shape: Shape, dtype: str) -> NDArray[Any]:
        return inputs.samples(shape, dtype)

    def known(self, *operands: NDArray[Any]) -> tuple[Index, NDArray[Any]]:
        """A part of the result, and its values. By default the entries of the first axis are independent."""
        last = slice(-CHECKED, None)
        parts = [a[last] if len(a) == len(operands[0]) else a for a in operands]
        return (last,), self.apply(np, *parts)


@dataclass(frozen=True)
class Spectrum(NumericalWork):
    def apply(self, xp: Any, /, *operands: Any) -> Any:
        return xp.fft.rfftn(*operands)

    def describe(self, shape: Shape) -> str:
        return "rfftn"

    def first_operand(self, shape: Shape, dtype: str) -> NDArray[Any]:
        return inputs.samples(shape, dtype) - np.float32(0.5)  # or the mean would dwarf every other bin

    def result_shape(self, shape: Shape) -> Shape:
        return (*shape[:-1], shape[-1] // 2 + 1)

    def known(self, *operands: NDArray[Any]) -> tuple[Index, NDArray[Any]]:
        (a,) = operands
        wave = np.exp(-2j * np.pi * np.arange(len(a)) / len(a))
        plane = sum(factor * layer.astype(np.float64) for factor, layer in zip(wave, a, strict=True))
        return (1,), np.fft.fft2(plane)[:, : a.shape[-1] // 2 + 1].astype(np.result_type(a, 1j))


@dataclass(frozen=True)
class Normal(NumericalWork):
    """The operand only gives the shape and the dtype."""

    peers = ("NumPy", "CuPy", "PyTorch")

    def prepared(self, xp: Any) -> Callable[..., Any]:
        return functools.partial(self.apply, xp.random.default_rng(0))

    def apply(self, xp: Any, /, *operands: Any) -> Any:
        """`xp` is a generator."""
        return xp.standard_normal(operands[0].shape, dtype=operands[0].dtype)

    def describe(self, shape: Shape) -> str:
        return "standard_normal"

    def known(self, *operands: NDArray[Any]) -> tuple[Index, NDArray[Any]]:
        return (slice(CHECKED),), self.prepared(clo.reference)(operands[0][:CHECKED])


@dataclass(frozen=True)
class Eigh(NumericalWork):
    def apply(self, xp: Any, /, *operands: Any) -> Any:
        return xp.linalg.eigh(*operands)[0]

    def describe(self, shape: Shape) -> str:
        return "eigh"

    def result_shape(self, shape: Shape) -> Shape:
        return shape[:-1]


@dataclass(frozen=True)
class Solve(NumericalWork):
    def apply(self, xp: Any, /, *operands: Any) -> Any:
        return xp.linalg.solve(*operands)

    def describe(self, shape: Shape) -> str:
        return "solve, one column each"

    def first_operand(self, shape: Shape, dtype: str) -> NDArray[Any]:
        """Well conditioned, and with the largest entries off the diagonal."""
        return inputs.samples(shape, dtype) + shape[-1] * np.eye(shape[-1], dtype=dtype)[::-1]

    def other_operands(self, shape: Shape, dtype: str) -> tuple[NDArray[Any], ...]:
        return (inputs.samples(self.result_shape(shape), dtype, seed=1),)

    def other_shapes(self, shape: Shape) -> tuple[Shape, ...]:
        return (self.result_shape(shape),)

    def result_shape(self, shape: Shape) -> Shape:
        return (*shape[:-1], 1)


@dataclass(frozen=True)
class NanMedian(NumericalWork):
    def apply(self, xp: Any, /, *operands: Any) -> Any:
        return xp.nanmedian(*operands, axis=0)

    def describe(self, shape: Shape) -> str:
        return "nanmedian over axis 0, 5% NaN"

    def first_operand(self, shape: Shape, dtype: str) -> NDArray[Any]:
        return np.where(inputs.samples(shape, dtype, seed=1) < 0.05, np.nan, inputs.samples(shape, dtype))

    def result_shape(self, shape: Shape) -> Shape:
        return shape[1:]

    def known(self, *operands: NDArray[Any]) -> tuple[Index, NDArray[Any]]:
        return (slice(-16, None),), self.apply(np, operands[0][:, -16:])


@dataclass(frozen=True)
class Interp(NumericalWork):
    """Unsorted points, between unevenly spaced knots."""

    knots: int
    error = 1e-12

    def apply(self, xp: Any, /, *operands: Any) -> Any:
        return xp.interp(*operands)

    def describe(self, shape: Shape) -> str:
        return f"interp, {self.knots} knots"

    def other_operands(self, shape: Shape, dtype: str) -> tuple[NDArray[Any], ...]:
        places, values = np.random.default_rng(0).random((2, self.knots), dtype)
        return np.sort(places), values

    def other_shapes(self, shape: Shape) -> tuple[Shape, ...]:
        return (self.knots,), (self.knots,)


@dataclass(frozen=True)
class Gradient(NumericalWork):
    def apply(self, xp: Any, /, *operands: Any) -> Any:
        return xp.gradient(*operands)[0]

    def describe(self, shape: Shape) -> str:
        return "gradient along both axes"

    def known(self, *operands: NDArray[Any]) -> tuple[Index, NDArray[Any]]:
        return (slice(-16, None),), self.apply(np, operands[0][-17:])[1:]
