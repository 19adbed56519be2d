"""The patterns that kernels/weaves.h reads with whole vectors and a shuffle."""

from __future__ import annotations

import math
from typing import NamedTuple

from clarray_ops.core.arithmetic import ceil_div, power_of_two_within
from clarray_ops.core.layout import WORD
from clarray_ops.core.profile import DeviceProfile

NARROW_LOAD = 4  # bytes; a GPU takes a short span in these, which are cheaper to shift than words
FEWEST_GPU_LANES = 8  # fewer are read as fast one by one


class Weave(NamedTuple):
    period: int
    inner: int
    near: int
    far: int
    apart: int
    width: int = 0
    loads: int = 0

    def __str__(self) -> str:
        return ", ".join(map(str, self))

    @property
    def loaded_bytes(self) -> int:
        """On a GPU."""
        return NARROW_LOAD * self.width * self.loads

    def fitted(self, profile: DeviceProfile, lanes: int, itemsize: int) -> Weave | None:
        """With its loads. None if the elements lie too far apart to gain by them."""
        most = profile.tuning.woven_loads
        if not profile.gpu:
            spans = [
                self._span(first, lanes) for first in range(0, self.period, math.gcd(self.period, lanes))
            ]
            width = power_of_two_within(min(lanes, *spans))
            loads = ceil_div(max(spans), width)
            return self._replace(width=width, loads=loads) if loads <= most else None
        if lanes < FEWEST_GPU_LANES or self.period * itemsize > WORD:
            return None
        span = self._span(0, lanes + self.period - 1) * itemsize
        if not self.apart:  # nothing is known to follow it
            return self if span <= most * WORD else None
        size = NARROW_LOAD if span < WORD - NARROW_LOAD else WORD
        loads = ceil_div(span + size - itemsize, size)
        return self._replace(width=size // NARROW_LOAD, loads=loads) if loads <= most + 1 else None

    def offsets(self, first: int, count: int) -> list[int]:
        places = [
            (j // self.period, *divmod(j % self.period, self.inner)) for j in range(first, first + count)
        ]
        return [i * self.apart + j * self.far + k * self.near for i, j, k in places]

    def margins(self, lanes: int, itemsize: int) -> tuple[int, int]:
        """The elements that must precede and follow a GPU's lanes, so that its loads stay among theirs."""
        if not self.apart:
            return 0, 0
        beyond = self.loaded_bytes // itemsize - self._span(0, lanes + self.period - 1)
        spare = self.period * ceil_div(beyond, abs(self.apart))
        return (0, spare + self.period - 1) if self.apart > 0 else (spare, self.period - 1)

    def reach(self, lanes: int, itemsize: int) -> tuple[int, int]:
        """How far below and above its first lane a GPU's loads may reach, where that can leave the array."""
        if not self.apart:
            return 0, 0
        low, firsts = min(self.offsets(0, lanes + self.period - 1)), self.offsets(0, self.period)
        return max(firsts) - low, low + self.loaded_bytes // itemsize - 1 - min(firsts)

    def _span(self, first: int, count: int) -> int:
        offsets = self.offsets(first, count)
        return max(offsets) - min(offsets) + 1
