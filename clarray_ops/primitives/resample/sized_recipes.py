"""New sizes of other libraries' integer recipes: the kernels for any size, with tables from the host.

Their sums are exact, so any kernel gives the same bits.
"""

from __future__ import annotations

import functools
from collections.abc import Sequence

import numpy as np

from clarray_ops.arguments.common import DType
from clarray_ops.arguments.resampling import Resampling, Sampling, Stage
from clarray_ops.core.layout import Axis, Space
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.core.schedule import Table
from clarray_ops.primitives.resample.passes import MOST_PLAIN_TAPS
from clarray_ops.primitives.resample.sized import Numbers, Planner
from clarray_ops.primitives.resample.sized_kernels import PARAMS
from clarray_ops.primitives.resample.taps import Taps, tap_table, unfolded_table

LONGEST = 2**16  # a longer axis's table is worth a full plan
MOST_CPU_PIXELS = 2**21  # so is a larger result, whose own kernels save a CPU more than they take to plan


@functools.lru_cache(maxsize=64)
def recipe_planner(profile: DeviceProfile, stage: Stage, data: DType) -> RecipePlanner | None:
    """For a stage in fixed point, given without its samplings."""
    if profile.variant not in (None, "sized"):
        return None
    stages = (stage._replace(samplings=(Sampling(0, 1, 1, "linear"),)),)
    return RecipePlanner(getattr(profile, "untuned", profile), Resampling("", (), stage.dtype, stages), data)


class RecipePlanner(Planner):
    """A side's `parameter` is its Taps."""

    def _side(self, sampling: Sampling | None, n: int, stride: int, out_stride: int) -> Numbers | None:
        if sampling is None:
            return super()._side(None, n, stride, out_stride)
        m, whole = sampling.m, (sampling.region, sampling.kept, sampling.window) == (None,) * 3
        if not (whole and stride > 0 and 1 < n <= LONGEST and 0 < m <= LONGEST):
            return None
        taps = unfolded_table(sampling, self.work) if self.term_shift else tap_table(sampling, self.work, 0)
        if taps.width > min(MOST_PLAIN_TAPS, n):
            return None
        step = max(
            n / m, (n - 1) / max(m - 1, 1) * (sampling.coords == "align_corners"), float(sampling.step or 0)
        )
        out_step = out_stride // self._out_size
        return m, n, step, 0, n, taps, taps.width, taps.width, False, stride // self._size, out_step

    def _tasks(
        self, variant: str, y: Numbers, x: Numbers, padded: int, channels: int, images: int
    ) -> Numbers | None:
        is_large = images * y[0] * x[0] > MOST_CPU_PIXELS and not self.profile.gpu
        return None if is_large else super()._tasks(variant, y, x, padded, channels, images)

    def tables(self, values: Numbers) -> Sequence[Table] | None:
        """None if a tile has more inputs than was planned, or a tap along x leaves the axis."""
        p = dict(zip(PARAMS, values, strict=True))
        y = p["y_parameter"] or _copies(p["y_size"], 1 << self.term_shift, self.work)
        x = p["x_parameter"] or _copies(p["x_size"], 1 << self.term_shift, self.work)
        lefts = x.starts[:: p["tile_size"]]
        steps = x.starts - lefts.repeat(p["tile_size"])[: len(x.starts)]
        if x.outside or steps[steps.argmin()] < 0 or steps[steps.argmax()] + x.width > p["tile_inputs"]:
            return None
        x_weights = (x if x.width == p["x_taps"] else x.widened(p["x_taps"])).weights
        inner = Axis(p["inner_images"], (p["inner_in_stride"], p["inner_out_stride"]))
        outer = Axis(p["outer_images"], (p["outer_in_stride"], p["outer_out_stride"]))
        return (
            (Space.of((inner, outer), (p["in_origin"], p["out_origin"])),),
            np.concatenate([y.starts, x.starts, lefts * p["x_in_stride"]]),
            np.concatenate([y.weights, x_weights.T if self.profile.gpu else x_weights], axis=None),
        )


@functools.lru_cache(maxsize=64)
def _copies(n: int, one: int, dtype: DType) -> Taps:
    return Taps(n, np.arange(n), np.full((n, 1), one, dtype))
