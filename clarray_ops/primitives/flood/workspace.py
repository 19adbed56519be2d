"""Where the fields of a flood lie. That does not depend on the device."""

from __future__ import annotations

import functools
import math
from typing import NamedTuple

import numpy as np

from clarray_ops.arguments.common import DType, Shape
from clarray_ops.arguments.flooding import Terrain
from clarray_ops.core.arithmetic import round_up
from clarray_ops.core.layout import WORD, Layout, packed_strides
from clarray_ops.core.schedule import NARROW_INDEX_LIMIT, Schedule, View

MOST_LANES = 16
LINE = 128  # bytes, to which the fields are aligned
LEVELS, MINIMA = ("levels",), ("steps",)
BASINS = ("levels", "steps", "roots")
LINES = (*BASINS, "lines")


class Flood(NamedTuple):
    terrain: Terrain
    rules: tuple[str, ...]  # one of the above


def key_dtype(dtype: DType) -> DType:
    """Of the unsigned integers that are ordered as such values are."""
    return np.dtype(np.uint64 if dtype.itemsize == 8 else np.uint32)


class Workspace:
    """The image loses its axes of length 1, and gets at least three. Walls follow it along each."""

    def __init__(self, flood: Flood) -> None:
        terrain = self.terrain = flood.terrain
        self._axes = [axis for axis, n in enumerate(terrain.shape) if n > 1]
        added = max(3 - len(self._axes), 0)
        self.sides = (1,) * added + tuple([terrain.shape[axis] for axis in self._axes])
        self.offsets = np.pad(terrain.offsets[:, self._axes], [(0, 0), (added, 0)])
        self.reach: Shape = tuple(abs(self.offsets).max(axis=0, initial=0).tolist())
        self.walled = tuple([n + r for n, r in zip(self.sides, self.reach, strict=True)])
        self.strides = packed_strides(self.walled)
        self.span = round_up(math.prod(self.walled), MOST_LANES)
        self.margin = round_up(
            1 + sum(map(math.prod, zip(self.reach, self.strides, strict=True))), MOST_LANES
        )
        self.cells = self.span + 2 * self.margin
        self.key = key_dtype(terrain.dtype)
        self.position = np.dtype(np.int32 if self.cells < NARROW_INDEX_LIMIT else np.int64)
        self.far = 2 ** (8 * self.position.itemsize - 1) - 1  # FAR in flood.h

        rules, key, position = flood.rules, self.key.itemsize, self.position.itemsize
        itemsizes = {
            "level": key,
            "ground": max(key * ("levels" in rules), position * ("roots" in rules)),
            "steps": position * ("steps" in rules),
            "link": position * ("roots" in rules),
            "past": 8 * ("roots" in rules),
            "cut": "lines" in rules,
            "woken": 1,  # and `fresh`, for tiles of any size
        }
        self.starts, self.nbytes = {}, LINE
        for field, itemsize in itemsizes.items():
            self.starts[field] = self.nbytes
            self.nbytes += round_up(self.cells * itemsize, LINE)

    def run(self, schedule: Schedule, state: View, start: int, nbytes: int) -> View:
        """Those bytes, as words."""
        return schedule.part(state, (nbytes // state.layout.dtype.itemsize,), state.layout.strides, start)

    def image(self, schedule: Schedule, state: View, field: str, dtype: DType) -> View:
        """A field without its walls, in the terrain's shape."""
        steps = dict(zip(reversed(self._axes), reversed(self.strides), strict=False))
        strides = tuple([steps.get(axis, 0) * dtype.itemsize for axis in range(len(self.terrain.shape))])
        typed = View(state.slot, Layout((), (), dtype, state.layout.misalignment))
        return schedule.part(
            typed, self.terrain.shape, strides, self.starts[field] + self.margin * dtype.itemsize
        )

    @property
    def params(self) -> dict[str, int]:
        return {"margin": self.margin} | {field: start // WORD for field, start in self.starts.items()}


workspace_of = functools.lru_cache(maxsize=64)(Workspace)
