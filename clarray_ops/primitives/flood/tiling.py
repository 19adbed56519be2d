"""The tiles of a flood, and their colours: tiles of one colour have no neighbours in each other."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator

import numpy as np

from clarray_ops.arguments.common import Shape
from clarray_ops.core.arithmetic import ceil_div
from clarray_ops.core.layout import Axis, Space
from clarray_ops.primitives.flood.workspace import Workspace

NARROWEST = 4  # so that a byte for each cell has room for the flags of the tiles


class Tiling:
    """A tile's sides are powers of two, and 1 before the last three axes."""

    def __init__(self, space: Workspace, cells: int, widest: int) -> None:
        sides = [1] * (len(space.sides) - 1) + [NARROWEST]
        most = [*space.sides[:-1], min(space.sides[-1], widest)]
        while math.prod(sides) < cells and (short := [k for k in (-1, -2, -3) if sides[k] < most[k]]):
            sides[min(short, key=lambda k: (k != -1 and not space.reach[k], sides[k]))] *= 2
        self.space, self.sides = space, tuple(sides)
        self.counts = tuple(map(ceil_div, space.sides, sides))
        self.box: Shape = tuple([n + 2 * r for n, r in zip(sides, space.reach, strict=True)])  # with its halo
        self._periods = [
            min(ceil_div(r, n) + 1, k) for r, n, k in zip(space.reach, sides, self.counts, strict=True)
        ]
        along_axes = (np.count_nonzero(space.offsets, axis=1) == 1).all() and (
            space.reach <= np.array(sides)
        ).all()
        self.chequered = bool(along_axes) and math.prod(self._periods) > 2

    @property
    def size(self) -> int:
        """Of the numbers that tiles may have."""
        return math.prod(self.space.walled[:-3]) * math.prod(self.counts[-3:])

    def colours(self) -> Iterator[Space]:
        """With the forms that `open_tile` in flood.h reads."""
        steps = [n * stride for n, stride in zip(self.sides, self.space.strides, strict=True)]
        xs = [0] * (len(steps) - 1) + [self.sides[-1]]
        axes = [Axis(count, (step, x, 1)) for count, step, x in zip(self.counts, steps, xs, strict=True)]
        periods = [1] * (len(axes) - 1) + [2] if self.chequered else self._periods
        for colour in itertools.product(*map(range, periods)):
            starts = [0] * len(axes) if self.chequered else colour
            tiles = Space((), (self.space.margin, 0, colour[-1]))
            for axis, start in zip(axes, starts, strict=True):
                tiles = tiles.moved(axis, start)
            own = zip(axes, periods, starts, strict=True)
            yield Space.of([x.every(n, ceil_div(x.size - k, n)) for x, n, k in own][::-1], tiles.origin)

    @property
    def params(self) -> dict[str, int]:
        space = self.space
        found = dict(zip(("pile", "column", "row"), space.walled[-3:], strict=True))
        found |= dict(zip(("depth", "height", "width"), space.sides[-3:], strict=True))
        for axis, letter in zip((-3, -2, -1), "zyx", strict=True):
            found[f"{letter}_bits"] = self.sides[axis].bit_length() - 1
            found |= {f"{letter}_tiles": self.counts[axis], f"{letter}_reach": space.reach[axis]}
        if any(space.reach[:-3]):  # every cell is on the rim
            found["x_reach"] = self.sides[-1]
        return found | {"chequered": int(self.chequered)}
