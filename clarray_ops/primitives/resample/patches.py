"""The inputs of a tile of output rows, as kernels/resample/staged.h lays them out in local memory."""

from __future__ import annotations

import bisect
from typing import NamedTuple

import numpy as np

from clarray_ops.core.arithmetic import ceil_div, round_up
from clarray_ops.core.layout import WORD
from clarray_ops.core.schedule import Params
from clarray_ops.primitives.resample.filters import Indices
from clarray_ops.primitives.resample.passes import Pass


class Patch(NamedTuple):
    """Its rows follow x, or y if it is `transposed`. Channels that lie apart get a plane each."""

    job: Pass
    transposed: bool
    lefts: Indices  # where each tile begins along x: in elements, or if transposed in pixels ...
    span: int  # ... and how far any reaches

    @classmethod
    def of(cls, job: Pass, transposed: bool, size: int) -> Patch:
        """For tiles that are `size` output elements wide."""
        x, channels = job.x, job.channels.size
        cuts = np.arange(0, x.size * channels, size)
        if x.taps is None:
            return cls(job, transposed, cuts, min(size, channels))
        starts, pixels = x.taps.starts, cuts // channels
        lasts = starts[(np.minimum(cuts + size, x.size * channels) - 1) // channels]  # may be in two tiles
        lefts = np.minimum(np.minimum.reduceat(starts, pixels), lasts)
        steps = int((np.maximum(np.maximum.reduceat(starts, pixels), lasts) - lefts).max()) + x.width - 1
        if transposed:
            return cls(job, transposed, lefts, steps + 1)
        return cls(job, transposed, lefts * x.in_stride, steps * x.in_stride + channels // _planes(job))

    def most_rows(self, local_bytes: int) -> int:
        """How many output rows have inputs that fit, wherever they begin."""
        y = self.job.y
        inputs = bisect.bisect(range(1, local_bytes), local_bytes, key=self._bytes)
        if inputs < y.width or y.taps is None:
            return min(y.size, max(0, inputs - y.width + 1))
        ends = np.searchsorted(y.taps.starts, y.taps.starts + (inputs - y.width), "right")
        return int((ends - np.arange(y.size))[ends < y.size].min(initial=y.size))

    def params(self, rows: int) -> Params:
        """For tiles of that many output rows."""
        y, tops = self.job.y, np.arange(0, self.job.y.size, rows)
        if y.taps is None:
            return self._params(min(rows, y.size))
        bottoms = np.minimum(tops + rows, y.size) - 1
        return self._params(int((y.taps.starts[bottoms] - y.taps.starts[tops]).max()) + y.width)

    def _params(self, inputs: int) -> dict[str, int]:
        """For that many inputs along y."""
        job, itemsize = self.job, self.job.source.layout.dtype.itemsize
        count, elements, stride = inputs, self.span, job.y.in_stride
        if self.transposed:
            count, elements, stride = self.span, (inputs - 1) * stride + job.channels.size, job.x.in_stride
        # Neighbouring work-items read different rows of a transposed patch, so those start in many banks.
        words = ceil_div(elements * itemsize + WORD - itemsize, WORD) | self.transposed
        pitch = words * WORD + stride * itemsize % WORD
        return {
            "in_rows": count,
            "in_bytes": elements * itemsize,
            "in_words": words,
            "in_pitch": pitch,
            "planes": _planes(job),
            "plane_stride": job.channels.in_stride,
            "plane_pitch": round_up(count * pitch, WORD) + job.channels.in_stride * itemsize % WORD,
        }

    def _bytes(self, inputs: int) -> int:
        params = self._params(inputs)
        return params["planes"] * params["plane_pitch"] + WORD


def _planes(job: Pass) -> int:
    return 1 if job.channels.in_stride == 1 else job.channels.size
