"""A GPU's pass for small integers whose height shrinks, which reads and converts each input once."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from clarray_ops.core.arithmetic import ceil_div, round_up
from clarray_ops.core.elements import FLOAT32
from clarray_ops.core.schedule import Macros
from clarray_ops.primitives.resample.filters import Indices
from clarray_ops.primitives.resample.passes import COMPILED_PIXELS, Pass
from clarray_ops.primitives.resample.taps import Taps
from clarray_ops.primitives.resample.tiling import Launcher, Tiling, cut_into_tiles

OPEN_OUTPUTS = (2, 4, 6)  # each of these is a build of its own
WEIGHT_ROOM = 256  # so is each multiple of this many vectors of x weights
OWN_ELEMENTS = 8  # of each row, for a work-item
VECTOR_BYTES = 8  # that it reads at once
FOUR = 4  # floats in a vector of local memory
LEAST_OVERLAP = 1.5


class Steps(NamedTuple):
    """The way down the input, as in kernels/resample/sweeps.cl."""

    lows: Indices  # the first row that counts in each step, and the end of the last
    rows: int  # that a step reads
    each: int  # steps for an output
    open: int  # outputs whose sums are under way


def sweeps(job: Pass) -> Launcher | None:
    """None also where it would be slower than the tiles, unless it is asked for."""
    y, x, profile = job.y, job.x, job.schedule.profile
    tuning = profile.tuning
    asked = "sweeps" in (job.variant, profile.variant)
    if not (y.taps and x.taps and _suits(job) and (asked or job.source.layout.size >= tuning.smallest_sweep)):
        return None
    # The x weights follow those of y in one table, and are read as whole vectors.
    y_taps, x_taps = y.taps.aligned(1, FOUR), x.taps.aligned(FOUR // math.gcd(FOUR, x.in_stride), FOUR)
    lanes, capacity = _lanes(job), OWN_ELEMENTS * profile.small_group_size
    unit = lanes if job.access(lanes) == "ALIGNED" else FOUR
    steps = _steps(y.taps, tuning.sweep_step_rows)
    tiling = cut_into_tiles(job, unit, True, capacity, tuning.sweep_weights // x_taps.width)
    if steps is None or tiling is None:
        return None
    tiling = tiling._replace(vectors=ceil_div(tiling.vectors * unit, lanes))
    padded = job._replace(y=y._replace(taps=y_taps), x=x._replace(taps=x_taps))
    sweep = Sweep(padded, steps, tiling, y.width / (steps.rows * steps.each))
    fits = sweep.most_bands > 0 and sweep.local_bytes <= profile.local_bytes
    return sweep.launch if fits and (asked or sweep.pays) else None


class Sweep(NamedTuple):
    job: Pass
    steps: Steps
    tiling: Tiling
    overlap: float  # how many outputs an input row is a tap of

    @property
    def rows(self) -> int:
        """In a band."""
        profile = self.job.schedule.profile
        return min(profile.tuning.sweep_band_rows, profile.small_group_size)

    @property
    def most_bands(self) -> int:
        outputs = self.job.schedule.profile.tuning.sweep_steps // self.steps.each
        return (outputs - self.steps.open + 1) // self.rows

    @property
    def x_fours(self) -> int:
        return round_up(self.tiling.size * self.job.x.width // FOUR, WEIGHT_ROOM)

    @property
    def local_bytes(self) -> int:
        """A little more than the kernel declares."""
        profile, steps = self.job.schedule.profile, self.steps
        sums = self.rows * OWN_ELEMENTS * profile.small_group_size + 128
        factors = profile.tuning.sweep_steps * (round_up(steps.rows * steps.open, FOUR) + 2)
        return FLOAT32.itemsize * (sums + factors + (FOUR + 1) * self.x_fours)

    @property
    def pays(self) -> bool:
        """Whether the tiles would load each row several times, and most work-items have a part of it."""
        capacity = OWN_ELEMENTS * self.job.schedule.profile.small_group_size
        is_wide = 2 * self.tiling.vectors * _lanes(self.job) > capacity
        shrinks = self.steps.rows > 1 and self.job.x.size <= self.job.x.period
        return is_wide and shrinks and self.overlap >= LEAST_OVERLAP

    def strip(self, columns: int) -> int:
        """The output rows of a work-group. Groups live long, so their last wave should fill the device."""
        profile, height = self.job.schedule.profile, self.job.y.size
        wave = ceil_div(profile.workers, profile.small_group_size)
        most = max(1, min(profile.tuning.sweep_rows // self.rows, self.most_bands))
        return min(
            range(self.rows, (most + 1) * self.rows, self.rows),
            key=lambda rows: ceil_div(columns * ceil_div(height, rows), wave) * (rows + self.steps.open),
        )

    def launch(self) -> None:
        (job, steps, tiling, _), profile, lanes = self, self.job.schedule.profile, _lanes(self.job)
        tuning, group, columns = profile.tuning, profile.small_group_size, len(tiling.starts) * job.batch.size
        strip = self.strip(columns)
        blocks = ceil_div(job.y.size, strip)
        macros: Macros = {
            "LANES": lanes, "ACCESS": job.access(lanes), "UNITS": OWN_ELEMENTS // lanes, "ROWS": self.rows,
            "PIXEL": job.x.in_stride, "CHANNELS": job.channels.size, "X_FOURS": self.x_fours,
            "OPEN": steps.open, "STEP_ROWS": steps.rows, "STEPS": tuning.sweep_steps,
            "ONE_STEP": int(steps.each == 1), "Y_TAPS": "ANY", "X_TAPS": "ANY", **job.subnormal_loads,
        }  # fmt: skip
        params = {**tiling.params, "y_blocks": blocks, "strip_rows": strip, "steps": steps.each}
        job.launch(
            "sweeps", "sweeps", columns * blocks, group, job.batch, macros, params,
            tile_starts=np.concatenate([tiling.starts, steps.lows]),
        )  # fmt: skip


def _lanes(job: Pass) -> int:
    return VECTOR_BYTES // job.source.layout.dtype.itemsize


def _suits(job: Pass) -> bool:
    data, tables = job.source.layout.dtype, [line.taps for line in (job.y, job.x) if line.taps]
    return (
        data.kind in "iu" and data.itemsize <= 2 and job.conversions.work == FLOAT32
        and job.variant in (None, "sweeps") and not job.any_size and not job.has_shares
        and job.has_dense_x and job.channels.size <= job.x.in_stride and job.x.in_stride in COMPILED_PIXELS
        and not any(taps.outside or taps.rows is not None for taps in tables)
    )  # fmt: skip


def _steps(taps: Taps, most_rows: int) -> Steps | None:
    """An output is finished after its last input. None if too many begin before that."""
    firsts, lasts = taps.reach()
    lasts = np.maximum.accumulate(lasts)
    longest = int(np.diff(lasts).max(initial=1))
    each = ceil_div(longest, min(most_rows, taps.n))
    rows = ceil_div(longest, each)
    for count in OPEN_OUTPUTS:
        ends = np.concatenate([lasts[0] - longest * np.arange(count, 0, -1), lasts]) + 1
        if (firsts >= ends[:-count]).all():
            lows = np.minimum(ends[:-1, None] + rows * np.arange(each), ends[1:, None])
            return Steps(np.append(lows, ends[-1]).clip(0), rows, each, count)
    return None
