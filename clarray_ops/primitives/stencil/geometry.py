"""The axes of a stencil, in the parts that kernels/stencil/stencil.h gives them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.stencils import Stencil, Window
from clarray_ops.core.arithmetic import ceil_div
from clarray_ops.core.borders import MODES
from clarray_ops.core.layout import Axis, Layout, Space

MOST_CHANNELS = 16  # a longer run without a window is a row by itself


class Line(NamedTuple):
    """One axis, or several neighbours without a window."""

    number: int = -1  # in the array
    n: int = 1  # inputs
    m: int = 1  # results
    window: Window = Window()
    in_stride: int = 0
    out_stride: int = 0

    @property
    def is_plain(self) -> bool:
        return self.window[:2] == (1, 0) and self.n == self.m

    def steps_by(self, stride: int) -> bool:
        return (self.n == 1 or self.in_stride == stride) and (self.m == 1 or self.out_stride == stride)

    def params(self, prefix: str, channels: int = 1) -> dict[str, int]:
        lengths = {"n": self.n, "m": self.m, "start": self.window.start}
        scaled = {f"{prefix}_{name}": value * channels for name, value in lengths.items()}
        return {**scaled, f"{prefix}_mode": MODES.index(self.window.mode)}


def lines_of(request: Stencil, source: Layout, target: Layout) -> list[Line]:
    """The result's fastest first."""
    columns = zip(source.shape, target.shape, request.windows, source.steps, target.steps, strict=True)
    found = [Line(k, *column) for k, column in enumerate(columns)]
    lines: list[Line] = []
    found.reverse()
    if not target.c_contiguous:
        found.sort(key=lambda one: abs(one.out_stride) if one.m > 1 else math.inf)
    for line in sorted(found, key=lambda one: one.n == one.m == 1):
        last = lines[-1] if lines else Line(n=0)
        follows = line[-2:] == (last.n * last.in_stride, last.n * last.out_stride)
        if follows and line.is_plain and last.is_plain:
            lines[-1] = last._replace(n=last.n * line.n, m=last.n * line.n)
        elif not (line.is_plain and line.n == 1):
            lines.append(line)
    return lines


class Geometry(NamedTuple):
    x: Line
    y: Line
    others: list[Line]
    channels: int = 1  # elements from one pixel of x to the next

    @classmethod
    def in_rows(cls, lines: Sequence[Line]) -> Geometry | None:
        """None unless the rows are without gaps, in both arrays."""
        x, *rest = lines or [Line()]
        if not x.steps_by(1):
            return None
        channels = 1
        if x.is_plain and x.n <= MOST_CHANNELS and rest and not rest[0].is_plain and rest[0].steps_by(x.n):
            channels, x = x.n, rest.pop(0)
        y = min(rest, key=lambda line: line.is_plain, default=Line())
        return cls(x, y, [line for line in rest if line is not y], channels)

    @property
    def outer(self) -> list[Line]:
        return [line for line in self.others if not line.is_plain]

    @property
    def width(self) -> int:
        return self.x.m * self.channels

    @property
    def planes(self) -> int:
        return math.prod([line.window.size for line in self.outer])

    @property
    def params(self) -> dict[str, int]:
        return {
            **self.x.params("x", self.channels), **self.y.params("y"), "channels": self.channels,
            "pixel": self.channels, "x_pixels": self.x.n,
            "y_in": self.y.in_stride, "y_out": self.y.out_stride, "outer_axes": len(self.outer),
        }  # fmt: skip

    @property
    def outer_table(self) -> NDArray[np.int64]:
        rows = [
            (n, m, window.start, MODES.index(window.mode), stride, window.size)
            for _, n, m, window, stride, _ in self.outer
        ]
        return np.array(rows, np.int64)

    @property
    def reach(self) -> int:
        """A bound on every index, but for the offsets of the results."""
        lines = [self.x, self.y, *self.others]
        spans = [2 * line.n + line.m + line.window.size + abs(line.window.start) for line in lines]
        return max(sum(line.n * abs(line.in_stride) for line in lines), max(spans) * self.channels)

    def tiles(self, width: int, height: int, x_stride: int = 1, depth: int = 1) -> Space:
        """The forms of each tile's first result. Along the one outer axis, tiles lie `depth` apart."""
        axes = [
            Axis(ceil_div(self.width, width), (0, width * x_stride, width, 0, 0)),
            Axis(ceil_div(self.y.m, height), (0, height * self.y.out_stride, 0, height, 0)),
        ]
        place = 1
        for line in self.others:
            step = (line.in_stride, 0) if line.is_plain else (0, place)
            every = 1 if line.is_plain else depth
            axes.append(
                Axis(1, (step[0], line.out_stride, 0, 0, step[1])).every(every, ceil_div(line.m, every))
            )
            place *= 1 if line.is_plain else line.m
        return Space.of(axes, [0] * 5)

    def arranged(self, cells: NDArray[Any]) -> NDArray[Any]:
        """An array of the window's shape as (planes, rows, pixels)."""
        order = [line.number for line in (*reversed(self.outer), self.y, self.x) if line.number >= 0]
        turned = cells.transpose(*[k for k in range(cells.ndim) if k not in order], *order)
        return turned.reshape(self.planes, self.y.window.size, self.x.window.size)

    def offsets(self, request: Stencil, operand: Layout) -> tuple[list[int], int, int]:
        """In weights or a structure: of each plane's first element, and the strides along y and x."""
        steps = iter([step for n, step in zip(operand.shape, operand.steps, strict=True) if n > 1])
        strides = [next(steps) if size > 1 else 0 for size in request.sizes] + [0]  # the last for no axis
        firsts = [0]
        if request.flipped:
            firsts = [sum((size - 1) * stride for size, stride in zip(request.sizes, strides, strict=False))]
            strides = [-stride for stride in strides]
        for line in self.outer:
            firsts = [first + k * strides[line.number] for k in range(line.window.size) for first in firsts]
        return firsts, strides[self.y.number], strides[self.x.number]


def in_strides(lines: Iterable[Line]) -> list[int]:
    """The numbers of which a row's offset is a sum of multiples, as `vector_access` takes them."""
    return [0, *[line.in_stride for line in lines if line.n > 1]]
