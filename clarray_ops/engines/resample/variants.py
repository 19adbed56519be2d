"""The ways to lay a resampling pass on a device, and which of them suit a layout."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from clarray_ops.engines.resample.passes import IN, Line, Pass
from clarray_ops.plan.arithmetic import ceil_div, even_share, round_up
from clarray_ops.plan.elements import vector_access
from clarray_ops.plan.layout import WORD, Axis, Space
from clarray_ops.plan.schedule import Macros
from clarray_ops.plan.taps import Indices

PLANAR_LANES = 16  # the only width at which lines.cl runs vectors along the taps


class Tiling(NamedTuple):
    """The x axis, cut into tiles whose inputs fit a line of fast memory."""

    size: int  # outputs in a tile
    starts: Indices  # the first element that each tile reads
    vectors: int  # how many each reads


def eligible_variants(job: Pass) -> dict[str, Callable[[], None]]:
    """Best first."""
    profile, channels = job.schedule.profile, job.channels.size
    variants: dict[str, Callable[[], None]] = {}
    if job.hooks.work.kind != "c" and not job.long:
        if channels >= _lanes(job):
            variants["direct"] = partial(_direct, job, vectors=True)
        if job.x.taps and 0 < job.x.in_stride <= profile.tuning.sparse_pixels * channels:
            # A tile of a single row has room for the widest filters.
            name = "tiles" if profile.gpu else "lines"
            tiled = (_tiles(job, profile.tuning.tile_rows) or _tiles(job, 1)) if profile.gpu else _lines(job)
            # Wide pixels are vectors as they are. Then two stages pay only on a GPU, or by saving taps.
            saves_little = job.y.taps is None or (job.y.width <= 2 and not profile.gpu)
            direct_is_better = saves_little and channels >= profile.tuning.wide_pixel
            if tiled:
                variants = {**variants, name: tiled} if direct_is_better else {name: tiled, **variants}
    return {**variants, "general": partial(_direct, job, vectors=False)}


def _lanes(job: Pass) -> int:
    profile = job.schedule.profile
    return WORD // job.source.layout.dtype.itemsize if profile.gpu else profile.tuning.cpu_lanes


def _access(job: Pass, lanes: int, *strides: int) -> str:
    steps = [*job.batch.steps_in(IN), job.y.in_stride, *strides]
    return vector_access(job.schedule.profile.gpu and lanes > 1, job.source.layout, lanes, steps)


def _direct(job: Pass, vectors: bool) -> None:
    profile, lanes = job.schedule.profile, _lanes(job) if vectors else 1
    if job.y.taps is None:  # the kernel's inner loop is over y
        job = job._replace(y=job.x, x=job.y)
    y, x, count = job.y, job.x, ceil_div(job.channels.size, lanes)
    axes = [Axis(size, (*strides, 0, 0)) for size, strides in job.batch.axes]
    axes += [Axis(y.size, (0, y.out_stride, 1, 0)), Axis(x.size, (0, x.out_stride, 0, 1))]
    space = Space.of(axes, (*job.batch.origin, 0, 0)).ordered(lambda axis: abs(axis.strides[1]))

    vector_bytes = lanes * job.hooks.work.itemsize
    steps = 1 if profile.gpu else even_share(count, ceil_div(profile.tuning.line_bytes, vector_bytes))
    packs = ceil_div(count, steps)
    tasks, group, per_group = space.size * packs, profile.group_size, 1
    if not profile.gpu:
        group, per_group = 1, profile.tasks_per_group(tasks, steps * vector_bytes * y.width * x.width)
    macros: Macros = {
        "LANES": lanes,
        "ACCESS": _access(job, lanes, x.in_stride, job.channels.size),
        "LONG": int(job.long),
    }
    params = {"tasks": tasks, "tasks_per_group": per_group, "packs": packs, "pack_steps": steps}
    variant = "direct" if vectors else "general"
    job.launch("direct", variant, ceil_div(tasks, group * per_group), group, space, macros, params)


def _with_rows(job: Pass) -> Pass:
    """If only x is resampled, the next axis in memory serves as y."""
    if job.y.taps:
        return job
    return job._replace(y=Line.along(job.batch.fastest), batch=job.batch.outer)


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


def _tiles(job: Pass, rows: int) -> Callable[[], None] | None:
    job, profile, lanes = _with_rows(job), job.schedule.profile, _lanes(job)
    tuning, channels = profile.tuning, job.channels
    capacity = min(tuning.tile_bytes, profile.local_bytes // 2) // (rows * job.hooks.work.itemsize)
    # A small result is cut finer, so that it still reaches every compute unit.
    outputs = min(tuning.tile_outputs, job.target.layout.size // (2 * profile.compute_units))
    outputs = max(outputs, profile.small_group_size * rows)
    access = _access(job, lanes)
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


def _lines(job: Pass) -> Callable[[], None] | None:
    job, profile, lanes = _with_rows(job), job.schedule.profile, _lanes(job)
    x, channels = job.x, job.channels.size
    pack = 1 if channels == x.in_stride == 1 else 4 if channels <= 4 else lanes
    if x.taps and pack == 1 and lanes == PLANAR_LANES:
        job = job._replace(x=x._replace(taps=x.taps.widened(2 if x.width <= 2 else round_up(x.width, 4))))
    capacity = profile.tuning.line_bytes // job.hooks.work.itemsize
    tiling = _tiling(job, lanes, False, capacity, capacity // channels)
    if tiling is None:
        return None

    tasks = len(tiling.starts) * job.y.size * job.batch.size
    touched = tiling.vectors * lanes * job.y.width + tiling.size * channels
    per_group = profile.tasks_per_group(tasks, touched * job.hooks.work.itemsize)
    macros: Macros = {"LANES": lanes, "ACCESS": "PLAIN", "CAPACITY": capacity, "PACK": pack}
    params = {**_tile_params(tiling), "tasks": tasks, "tasks_per_group": per_group, "y_blocks": job.y.size}
    return lambda: job.launch(
        "lines", "lines", ceil_div(tasks, per_group), 1, job.batch, macros, params, tile_starts=tiling.starts
    )


def _tile_params(tiling: Tiling) -> dict[str, int]:
    return {"tiles": len(tiling.starts), "tile_size": tiling.size, "tile_vectors": tiling.vectors}
