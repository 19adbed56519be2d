"""The passes that bring a tile of the input into fast memory, and apply the x taps from there."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from clarray_ops.engines.resample.passes import Pass
from clarray_ops.plan.arithmetic import ceil_div, even_share, round_up
from clarray_ops.plan.filters import Indices
from clarray_ops.plan.schedule import Macros

Launcher: TypeAlias = Callable[[], None]

PLANAR_LANES = 16  # the only width at which lines.cl runs vectors along the taps
BAND = 16  # rows in a band, and bytes in the vectors that it is transposed from


class Tiling(NamedTuple):
    """The x axis, cut into tiles whose inputs fit a line of fast memory."""

    size: int  # outputs in a tile
    starts: Indices  # the first element that each tile reads
    vectors: int  # how many each reads


def _tiling(job: Pass, lanes: int, aligned: bool, capacity: int, most_outputs: int) -> Tiling | None:
    """The widest tiles that read at most `capacity` elements, if even one output's inputs fit."""
    assert job.x.taps
    firsts = job.x.taps.starts * job.x.in_stride
    footprint = (job.x.width - 1) * job.x.in_stride + job.channels.size
    size = min(job.x.size, most_outputs)
    while size > 0:
        size = even_share(job.x.size, size)
        cuts = np.arange(0, job.x.size, size)
        starts = np.minimum.reduceat(firsts, cuts)
        if aligned:
            starts -= starts % lanes
        vectors = ceil_div(int((np.maximum.reduceat(firsts, cuts) - starts).max()) + footprint, lanes)
        if vectors * lanes <= capacity:
            return Tiling(size, starts, vectors)
        size = min(size - 1, max(1, size * capacity // (vectors * lanes)))
    return None


def tiles(job: Pass, rows: int) -> Launcher | None:
    job, profile, lanes = job.with_rows(), job.schedule.profile, job.lanes
    tuning, channels = profile.tuning, job.channels
    capacity = min(tuning.tile_bytes, profile.local_bytes // 2) // (rows * job.hooks.work.itemsize)
    # A small result is cut finer, so that it still reaches every compute unit.
    outputs = min(tuning.tile_outputs, job.target.layout.size // (2 * profile.compute_units))
    outputs = max(outputs, profile.small_group_size * rows)
    access = job.access(lanes, job.x.period * job.x.in_stride if job.x.outside else 0)
    tiling = _tiling(job, lanes, access == "ALIGNED", capacity, max(1, outputs // (rows * channels.size)))
    if tiling is None:
        return None

    most_bands = min(capacity // (tiling.vectors * lanes), outputs // (rows * tiling.size * channels.size))
    bands = even_share(ceil_div(job.y.size, rows), max(1, most_bands))
    y_blocks = ceil_div(job.y.size, bands * rows)
    pack = 4 if channels.out_stride == 1 and channels.size % 4 == job.x.in_stride % 4 == 0 else 1
    macros: Macros = {"LANES": lanes, "ACCESS": access, "ROWS": rows, "CAPACITY": capacity, "PACK": pack}
    params = {
        **_tile_params(tiling),
        "packs": channels.size // pack,
        "tile_items": tiling.size * channels.size // pack,
        "y_blocks": y_blocks,
        "bands": bands,
    }
    groups = len(tiling.starts) * y_blocks * job.batch.size
    return lambda: job.launch(
        "tiles", "tiles", groups, profile.small_group_size, job.batch, macros, params,
        tile_starts=tiling.starts, taps_apart=True,
    )  # fmt: skip


def lines(job: Pass) -> Launcher | None:
    job, profile, lanes = job.with_rows(), job.schedule.profile, job.lanes
    x, channels = job.x, job.channels.size
    pack = 1 if channels == x.in_stride == 1 else 4 if channels <= 4 else lanes
    if x.taps and pack == 1 and lanes == PLANAR_LANES:
        width = 2 if x.width <= 2 and not job.any_size else round_up(x.width, 4)
        job = job._replace(x=x._replace(taps=x.taps.widened(width)))
    capacity = profile.tuning.line_bytes // job.hooks.work.itemsize
    tiling = _tiling(job, lanes, False, capacity, capacity // channels)
    if tiling is None:
        return None

    tasks = len(tiling.starts) * job.y.size * job.batch.size
    touched = tiling.vectors * lanes * job.y.width + tiling.size * channels
    per_group = profile.tasks_per_group(tasks, touched * job.hooks.work.itemsize)
    sliding = x.taps.sliding if x.taps and x.in_stride == channels else range(0)
    macros: Macros = {
        "LANES": lanes,
        "ACCESS": "PLAIN",
        "CAPACITY": capacity,
        "PACK": pack,
        "SLIDING": int(bool(sliding)),
    }
    params = {
        **_tile_params(tiling),
        "tasks": tasks,
        "tasks_per_group": per_group,
        "y_blocks": job.y.size,
        "sliding_first": sliding.start,
        "sliding_end": sliding.stop,
    }
    return lambda: job.launch(
        "lines", "lines", ceil_div(tasks, per_group), 1, job.batch, macros, params, tile_starts=tiling.starts
    )


def bands(job: Pass) -> Launcher | None:
    """Fixed-point taps along x alone. On bytes, the same element of 16 rows is a vector."""
    profile, channels = job.schedule.profile, job.channels.size
    if job.y.taps or job.hooks.work.kind != "i" or job.source.layout.dtype.itemsize != 1 or job.lanes != BAND:
        return None
    job, tuning = job.with_rows(), profile.tuning
    room = min(tuning.band_bytes, profile.local_bytes // 2) if profile.gpu else tuning.line_bytes
    capacity, access = room // BAND**2 * BAND, job.access(BAND)
    most_outputs = tuning.band_outputs * profile.small_group_size if profile.gpu else capacity
    tiling = _tiling(job, BAND, access == "ALIGNED", capacity, most_outputs // channels)
    if tiling is None:
        return None

    y_blocks = ceil_div(job.y.size, BAND)
    tasks = len(tiling.starts) * y_blocks * job.batch.size
    per_group = 1 if profile.gpu else profile.tasks_per_group(tasks, tiling.vectors * BAND**2)
    macros: Macros = {"LANES": BAND, "ACCESS": access, "CAPACITY": capacity}
    params = {
        **_tile_params(tiling),
        "tasks": tasks,
        "tasks_per_group": per_group,
        "packs": channels,
        "y_blocks": y_blocks,
    }
    kernel, group = ("band_tiles", profile.small_group_size) if profile.gpu else ("band_lines", 1)
    return lambda: job.launch(
        kernel, "bands", ceil_div(tasks, per_group), group, job.batch, macros, params,
        tile_starts=tiling.starts, taps_apart=profile.gpu,
    )  # fmt: skip


def _tile_params(tiling: Tiling) -> dict[str, int]:
    return {"tiles": len(tiling.starts), "tile_size": tiling.size, "tile_vectors": tiling.vectors}
