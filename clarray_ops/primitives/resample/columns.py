"""A GPU's pass for few taps, whose work-items walk down columns."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from clarray_ops.core.arithmetic import ceil_div, even_share, round_up
from clarray_ops.core.layout import WORD
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.core.schedule import Macros
from clarray_ops.core.tuning import Tuning
from clarray_ops.primitives.resample.passes import COMPILED_PIXELS, IN, OUT, Line, Pass
from clarray_ops.primitives.resample.patches import Patch
from clarray_ops.primitives.resample.tiling import Launcher

# Each of these is a build of its own.
WIDTHS = (2, 3, 4, 5, 6)


def columns(job: Pass) -> Launcher | None:
    """None also where it would be slower than the other variants, unless it is asked for."""
    found = None
    for found in _cuts(job):
        if found.pays:
            return found.launch
    return found.launch if found and "columns" in (job.variant, job.schedule.profile.variant) else None


def usually_pays(
    tuning: Tuning, y_taps: int, x_taps: int, y_step: float, x_step: float, width: int, channels: int,
    pixel_bytes: int,
) -> bool:  # fmt: skip
    """What `Cut.pays` comes to for packed rows. `width` is the output's, and `pixel_bytes` the input's."""
    elements, gang = tuning.column_elements // (2 if y_taps == x_taps == 2 else 4), tuning.coalesced_items
    row = width * channels
    if y_taps not in WIDTHS or x_taps not in WIDTHS or y_step > y_taps or 3 * row < 2 * gang * elements:
        return False
    size = even_share(row, tuning.small_group_size * elements)
    rows = tuning.shortest_column * (tuning.small_group_size // gang // ceil_div(size, gang * elements))
    row_bytes = (size / channels * x_step + x_taps) * pixel_bytes + 2 * WORD
    return ((rows - 1) * y_step + y_taps + 1) * row_bytes <= tuning.column_tile_bytes


class Cut(NamedTuple):
    patch: Patch
    lanes: int  # elements in a column
    elements: int  # that a work-item takes from each row
    size: int  # output elements across a tile
    most_rows: int

    @property
    def gangs(self) -> int:
        """Across a tile."""
        return ceil_div(self.size, _gang(self.patch.job.schedule.profile) * self.elements)

    @property
    def bands(self) -> int:
        profile = self.patch.job.schedule.profile
        return profile.small_group_size // _gang(profile) // self.gangs

    @property
    def pays(self) -> bool:
        """Whether it reads no rows in vain, and keeps most work-items busy for several rows."""
        job = self.patch.job
        y, profile = job.y, job.schedule.profile
        skips = y.taps is not None and len(y.taps.span) > y.size * y.width
        is_wide = 3 * job.x.size * job.channels.size >= 2 * _gang(profile) * self.elements
        return is_wide and not skips and self.most_rows >= self.bands * profile.tuning.shortest_column

    def launch(self) -> None:
        job, profile = self.patch.job, self.patch.job.schedule.profile
        y, x, target, tuning = job.y, job.x, job.target.layout, profile.tuning
        share = tuning.column_bytes if self.lanes == 1 else tuning.vector_column_bytes
        # A small result is cut finer, so that it still fills the device.
        tallest = min(share // target.dtype.itemsize, target.size // profile.workers) // self.elements
        bands = min(self.bands, self.most_rows, tuning.column_tile_rows)
        tallest = max(1, min(tallest, tuning.column_tile_rows // bands))
        rows = even_share(ceil_div(y.size, bands), min(tallest, self.most_rows // bands))
        patches = even_share(ceil_div(y.size, bands * rows), tallest // rows)
        tiles, y_blocks = len(self.patch.lefts), ceil_div(y.size, bands * rows * patches)
        macros: Macros = {
            "LANES": self.lanes,
            "ACCESS": "ALIGNED",
            "COLUMNS": self.elements // self.lanes,
            "GANG": _gang(profile),
            "PIXEL": x.in_stride if x.in_stride in COMPILED_PIXELS else "ANY",
            "TRANSPOSED": int(self.patch.transposed),
            "TILE_BYTES": _tile_bytes(profile),
            "TILE_ROWS": tuning.column_tile_rows,
            "X_TAPS": x.width if x.taps else "NONE",
            "Y_TAPS": y.width if y.taps else "NONE",
            **job.subnormal_loads,
        }
        params = {
            **self.patch.params(bands * rows),
            "tiles": tiles,
            "tile_size": self.size,
            "y_blocks": y_blocks,
            "bands": bands,
            "band_rows": rows,
            "patches": patches,
            "gangs": self.gangs,
            "row_size": x.size * job.channels.size,
            "pixel": job.channels.size,
        }
        job.launch(
            "columns", "columns", tiles * y_blocks * job.batch.size, profile.small_group_size, job.batch,
            macros, params, tile_starts=self.patch.lefts, taps_apart=True,
        )  # fmt: skip


def _cuts(given: Pass) -> Iterator[Cut]:
    """The ways whose patches fit local memory, best first."""
    if not _has_few_taps(given):
        return
    (job, transposed), profile = _along_output(given), given.schedule.profile
    y, x, channels = job.y, job.x, job.channels
    is_packed = channels.out_stride == 1 and (x.size == 1 or x.out_stride == channels.size)
    if not is_packed or (x.taps and not given.has_dense_x) or (y.taps and (np.diff(y.taps.starts) < 0).any()):
        return
    most = profile.tuning.column_elements
    widest = most if max(x.width, y.width) <= 2 and not transposed else most // 2  # for want of registers
    for elements in (widest, widest // 2):
        lanes, across = _lanes(job, elements), _gang(profile) if transposed else profile.small_group_size
        if lanes * job.target.layout.dtype.itemsize == WORD:
            elements = lanes
        size = round_up(even_share(x.size * channels.size, across * elements), _gang(profile) * lanes)
        patch = Patch.of(job, transposed, size)
        if most_rows := patch.most_rows(_tile_bytes(profile)):
            yield Cut(patch, lanes, elements, size, most_rows)


def _has_few_taps(job: Pass) -> bool:
    tables = [line.taps for line in (job.y, job.x) if line.taps]
    if (
        job.conversions.macros["TERM_SHIFT"] and len(tables) == 2
    ):  # truncated terms show which axis went first
        return False
    return bool(tables) and not job.any_size and all(t.width in WIDTHS and not t.outside for t in tables)


def _along_output(job: Pass) -> tuple[Pass, bool]:
    """With x and the channels as the output's rows have them, and whether the input's rows follow y."""
    y, x, channels, profile = job.y, job.x, job.channels.size, job.schedule.profile
    if y.taps is None and (
        2 * channels >= _gang(profile) * profile.tuning.column_elements or not job.has_dense_x
    ):
        return job._replace(y=x, x=Line(1, channels, channels)), False
    if y.taps and y.out_stride == channels != x.out_stride:
        return job._replace(y=x, x=y), True
    for axis in job.batch.axes if channels == 1 else ():
        if axis.strides[OUT] == 1 and axis.size == x.out_stride:
            return job._replace(channels=Line.along(axis), batch=job.batch.without(axis)).with_rows(), False
    return job.with_rows(), False


def _lanes(job: Pass, most: int) -> int:
    source, target = job.source.layout, job.target.layout
    return math.gcd(
        most if job.channels.in_stride == 1 else 1, WORD // max(source.dtype.itemsize, target.dtype.itemsize),
        source.misalignment // source.dtype.itemsize, target.misalignment // target.dtype.itemsize,
        job.channels.size, job.x.in_stride, job.y.in_stride, job.y.out_stride,
        *job.batch.steps_in(IN), *job.batch.steps_in(OUT),
    )  # fmt: skip


def _gang(profile: DeviceProfile) -> int:
    return math.gcd(profile.tuning.coalesced_items, profile.small_group_size)


def _tile_bytes(profile: DeviceProfile) -> int:
    return min(profile.tuning.column_tile_bytes, profile.local_share)
