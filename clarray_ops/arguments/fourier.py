"""The checks of Fourier transforms."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from clarray_ops.arguments.common import DType, Shape, Shaped, axis_of, integer, real_dtype, shape_of
from clarray_ops.errors import shown, warn

NORMS = ("backward", "ortho", "forward")


@dataclass(frozen=True)
class Transform:
    """Along distinct axes, each of which is first cut or padded with zeros to its length."""

    name: str
    shape: Shape
    dtype: DType
    axes: Shape
    lengths: Shape
    inverse: bool
    halved: bool  # whether the signal is real, and the spectrum has half of the last of `axes`
    divides: bool  # whether an inverse is divided by the number of points; nothing else is scaled

    @property
    def full_shape(self) -> Shape:
        """Of the signal."""
        own = dict(zip(self.axes, self.lengths, strict=True))
        return tuple([own.get(axis, n) for axis, n in enumerate(self.shape)])

    @property
    def spectrum_shape(self) -> Shape:
        return _halved(self.full_shape, self.axes[-1]) if self.halved else self.full_shape


def _halved(shape: Shape, axis: int) -> Shape:
    return (*shape[:axis], shape[axis] // 2 + 1, *shape[axis + 1 :])


def check_norm(name: str, norm: Any) -> str:
    if norm is None or (isinstance(norm, str) and norm in NORMS):
        return norm or "backward"
    raise ValueError(f'{name}: norm must be "backward", "ortho" or "forward", not {shown(norm)}')


def check_axis(name: str, a: Shaped, n: Any, axis: Any, to_real: bool) -> list[tuple[int, int]]:
    """The one axis with its length."""
    axis = axis_of(name, axis, len(a.shape))
    return [(axis, _length(name, shape_of(a)[axis], n, to_real))]


def check_axes(name: str, a: Shaped, s: Any, axes: Any, to_real: bool) -> list[tuple[int, int]]:
    """Each axis with its length. An axis may come twice."""
    shape = shape_of(a)
    sizes = None if s is None else _listed(name, "s", s)
    if axes is None:
        if sizes is not None:
            warn(f"{name}: `s` without `axes` is deprecated in NumPy; name the axes too", DeprecationWarning)
        axes = range(-len(shape if sizes is None else sizes), 0)
    chosen = [axis_of(name, axis, len(shape)) for axis in _listed(name, "axes", axes)]
    if sizes is None:
        sizes = [None] * len(chosen)
    elif len(sizes) != len(chosen):
        raise ValueError(f"{name}: s has {len(sizes)} lengths, but there are {len(chosen)} axes")
    elif any(n is None for n in sizes):
        warn(f"{name}: None in `s` is deprecated in NumPy; -1 keeps an axis's length", DeprecationWarning)
    found = []
    for k, (axis, n) in enumerate(zip(chosen, sizes, strict=True), 1):
        n = shape[axis] if n is not None and integer(name, "s", n) == -1 else n
        found.append((axis, _length(name, shape[axis], n, to_real and k == len(chosen))))
    return found


def _listed(name: str, what: str, values: Any) -> list[Any]:
    if not isinstance(values, list | tuple | range | np.ndarray) or getattr(values, "ndim", 1) != 1:
        raise TypeError(f"{name}: {what} must be a sequence of integers, not {shown(values)}")
    if len(values[:1025]) > 1024:
        raise ValueError(f"{name}: {what} has far too many entries")
    return list(values)


def _length(name: str, own: int, given: Any, to_real: bool) -> int:
    default = 2 * (own - 1) if to_real else own
    n = default if given is None else integer(name, "a transform's length", given)
    if n < 1:
        raise ValueError(f"{name}: a transform needs at least one point, not {n}")
    return n


def check_transforms(
    name: str, a: Shaped, axes: Sequence[tuple[int, int]], norm: str, *, inverse: bool, real: bool
) -> tuple[list[Transform], float]:
    """Those that follow each other, which is one unless an axis comes twice; and the factor of the last."""
    if real and not axes:
        raise IndexError(f"{name}: a real transform needs an axis, but none of shape {shape_of(a)} is chosen")
    if real and not inverse and a.dtype.kind == "c":
        raise TypeError(f"{name}: the data must be real, not {a.dtype}")
    runs: list[dict[int, int]] = []
    for axis, n in axes if real and inverse else axes[::-1]:  # in the order of their application
        if not runs or axis in runs[-1]:
            runs.append({})
        runs[-1][axis] = n

    shape, dtype, found = shape_of(a), np.result_type(a.dtype, 1j), []
    divides = inverse and norm == "backward"
    for run in runs:
        halved = real and run is (runs[-1] if inverse else runs[0])
        own = list(run) if inverse else list(run)[::-1]
        shape = tuple([run.get(axis, n) for axis, n in enumerate(shape)])
        shape = _halved(shape, own[-1]) if halved and not inverse else shape
        result = real_dtype(dtype) if halved and inverse else dtype
        lengths = tuple([run[axis] for axis in own])
        found.append(Transform(name, shape, result, tuple(own), lengths, inverse, halved, divides))
    points = math.prod([float(n) for _, n in axes])
    is_scaled = norm == "forward" and not inverse
    return found, points**-0.5 if norm == "ortho" else 1 / points if is_scaled else 1.0
