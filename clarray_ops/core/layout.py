"""Where an array's elements lie, and the index spaces that kernels walk."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from clarray_ops.arguments.common import DType, Shape

WORD = 16  # bytes in the widest load, to which every buffer is aligned


class Layout(NamedTuple):
    """An array without its memory."""

    shape: Shape
    strides: Shape  # in bytes
    dtype: DType
    misalignment: int = 0  # the address of element (0, ..., 0), modulo WORD
    immediate: bool = False  # whether it is one host scalar, which travels as a kernel argument

    @staticmethod
    @functools.lru_cache(maxsize=1024)
    def contiguous(shape: Shape, dtype: DType) -> Layout:
        return Layout(shape, packed_strides(shape, dtype.itemsize), dtype)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        return self.size * self.dtype.itemsize

    @property
    def aligned(self) -> bool:
        """Whether every element starts at a multiple of its size."""
        moving = [stride for n, stride in zip(self.shape, self.strides, strict=True) if n > 1]
        return math.gcd(self.misalignment, *moving) % self.dtype.itemsize == 0

    @property
    def transposed(self) -> Layout:
        return Layout(self.shape[::-1], self.strides[::-1], self.dtype, self.misalignment, self.immediate)

    @property
    def c_contiguous(self) -> bool:
        return _is_packed(self.shape, self.strides, self.dtype.itemsize)

    @property
    def packed(self) -> bool:
        """Whether the elements fill their memory, in C or in Fortran order."""
        return self.c_contiguous or _is_packed(self.shape[::-1], self.strides[::-1], self.dtype.itemsize)

    @property
    def order(self) -> str:
        """What NumPy's order "A" stands for."""
        return "F" if self.packed and not self.c_contiguous else "C"

    @property
    def steps(self) -> Shape:
        """The strides of an aligned layout, in elements."""
        return tuple([stride // self.dtype.itemsize for stride in self.strides])

    @property
    def extent(self) -> tuple[int, int]:
        """The first byte in use and the end of the last, counted from element (0, ..., 0)."""
        if 0 in self.shape:
            return 0, 0
        reaches = [(n - 1) * stride for n, stride in zip(self.shape, self.strides, strict=True)]
        return sum(r for r in reaches if r < 0), sum(r for r in reaches if r > 0) + self.dtype.itemsize

    @property
    def last(self) -> int:
        """How many elements the highest in memory lies after element (0, ..., 0)."""
        return self.extent[1] // self.dtype.itemsize - 1

    @property
    def reach(self) -> int:
        """A bound on the offsets of its elements, in elements and to either side."""
        return max(map(abs, self.extent)) // self.dtype.itemsize

    def viewed(self, shape: Shape, strides: Shape, shift: int) -> Layout:
        """Of a view that starts `shift` bytes further on, with a stride of 0 on each axis of length 1."""
        moving = tuple([stride if n > 1 else 0 for n, stride in zip(shape, strides, strict=True)])
        return Layout(shape, moving, self.dtype, (self.misalignment + shift) % WORD)

    def broadcast_to(self, shape: Shape) -> Layout:
        own = [0 if n == 1 else stride for n, stride in zip(self.shape, self.strides, strict=True)]
        return self._replace(shape=shape, strides=(0,) * (len(shape) - len(own)) + tuple(own))


@functools.lru_cache(maxsize=1024)
def _is_packed(shape: Shape, strides: Shape, itemsize: int) -> bool:
    axes = zip(shape, strides, packed_strides(shape, itemsize), strict=True)
    return 0 in shape or all(n == 1 or own == packed for n, own, packed in axes)


def packed_strides(shape: Sequence[int], unit: int = 1) -> Shape:
    """The strides of C order."""
    strides = []
    for n in reversed(shape):
        strides.append(unit)
        unit *= max(n, 1)
    return tuple(reversed(strides))


class Axis(NamedTuple):
    size: int
    strides: Shape  # what one step adds to each form

    def every(self, step: int, size: int) -> Axis:
        """`size` points of this axis, `step` apart."""
        return Axis(size, tuple([stride * step for stride in self.strides]))


class Space(NamedTuple):
    """A box of points. Each point has a few forms: sums that are linear in its coordinates.

    A form is an offset into an operand, or a coordinate that the kernel needs.
    """

    axes: tuple[Axis, ...]  # fastest first
    origin: Shape  # the forms at the first point

    @classmethod
    def of(cls, axes: Iterable[Axis], origin: Iterable[int]) -> Space:
        return cls(tuple([axis for axis in axes if axis.size != 1]), tuple(origin))

    @classmethod
    def over(cls, shape: Shape, *forms: Shape) -> Space:
        """The elements of that shape. Each form is given as its strides, and starts at 0."""
        return cls.of(map(Axis, shape, zip(*forms, strict=True)), [0] * len(forms))

    @property
    def size(self) -> int:
        return math.prod([axis.size for axis in self.axes])

    @property
    def reach(self) -> int:
        """A bound on the number of points and on every form."""
        forms = [
            abs(start) + sum(axis.size * abs(axis.strides[form]) for axis in self.axes)
            for form, start in enumerate(self.origin)
        ]
        return max(self.size, *forms)

    @property
    def fastest(self) -> Axis:
        return self.axes[0] if self.axes else Axis(1, (0,) * len(self.origin))

    @property
    def outer(self) -> Space:
        """Without the fastest axis."""
        return Space(self.axes[1:], self.origin)

    def without(self, axis: Axis) -> Space:
        """Less that very axis; another may be equal to it."""
        return Space(tuple([other for other in self.axes if other is not axis]), self.origin)

    def moved(self, axis: Axis, steps: int) -> Space:
        """With the origin moved along `axis`."""
        return Space(
            self.axes, tuple(at + steps * s for at, s in zip(self.origin, axis.strides, strict=True))
        )

    def ordered(self, key: Callable[[Axis], float]) -> Space:
        """The same points with the axes sorted, and joined where one continues another."""
        axes: list[Axis] = []
        for axis in sorted(self.axes, key=key):
            if axes and axis == axes[-1].every(axes[-1].size, axis.size):
                axes[-1] = Axis(axes[-1].size * axis.size, axes[-1].strides)
            else:
                axes.append(axis)
        return Space(tuple(axes), self.origin)

    def in_memory_order(self) -> Space:
        """The same points, so ordered that the first form rises as slowly as it can."""
        space, axes = self, []
        for axis in self.axes:
            if axis.strides[0] < 0:
                space = space.moved(axis, axis.size - 1)
            axes.append(axis.every(-1, axis.size) if axis.strides[0] < 0 else axis)
        return Space(tuple(axes), space.origin).ordered(lambda axis: axis.strides[0] or math.inf)

    def in_units(self, *units: int) -> Space:
        """With the first forms, which count bytes, divided by these sizes."""

        def divided(forms: Shape) -> Shape:
            return (*(form // unit for form, unit in zip(forms, units, strict=False)), *forms[len(units) :])

        return Space.of([Axis(size, divided(strides)) for size, strides in self.axes], divided(self.origin))

    def steps_in(self, form: int) -> list[int]:
        """The numbers of which that form is always a sum of multiples."""
        return [self.origin[form], *(axis.strides[form] for axis in self.axes)]
