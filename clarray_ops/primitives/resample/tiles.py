"""A GPU's passes through local memory."""

from __future__ import annotations

from functools import partial

from clarray_ops.core.arithmetic import ceil_div, even_share
from clarray_ops.core.schedule import Macros
from clarray_ops.primitives.resample.columns import columns
from clarray_ops.primitives.resample.passes import Pass
from clarray_ops.primitives.resample.sweeps import sweeps
from clarray_ops.primitives.resample.tiling import Launcher, cut_into_tiles


def gpu_variants(job: Pass) -> dict[str, Launcher | None]:
    """Best first."""
    return {"columns": columns(job), "sweeps": sweeps(job), "tiles": best_tiles(job)}


def best_tiles(job: Pass, most_in_a_row: int | None = None, plane_stride: int = 0) -> Launcher | None:
    """`most_in_a_row` limits the elements that a group makes of each row, in all its bands together.

    A group may go on to the same tile of other images, `plane_stride` apart.
    """
    x, profile = job.x, job.schedule.profile
    if not job.has_dense_x:
        return None
    tiles = partial(_tiles, most_in_a_row=most_in_a_row, plane_stride=plane_stride)
    assert x.taps
    tuning, shrinks = profile.tuning, x.size < len(x.taps.span)
    room = min(tuning.tile_bytes, profile.local_share) // job.conversions.work.itemsize
    if job.any_size:
        return tiles(job, 1, room)
    rows = tuning.tall_tile_rows if x.width > 2 and not shrinks else tuning.tile_rows
    # Where the reading is most of the work, many small groups hide its latency better than a few large ones.
    snug = tuning.tile_loads * profile.small_group_size * job.lanes
    if shrinks and x.width * x.in_stride * tuning.tile_footprints * rows <= snug < room:
        return tiles(job, rows, snug)
    # A single row has room for the widest filters.
    return tiles(job, rows, room) or tiles(job, 1, room)


def _tiles(job: Pass, rows: int, room: int, most_in_a_row: int | None, plane_stride: int) -> Launcher | None:
    """`room` counts the sums that local memory holds."""
    job, profile, lanes = job.with_rows(), job.schedule.profile, job.lanes
    tuning, channels = profile.tuning, job.channels
    capacity = room // rows
    # A small result is cut finer, so that it still reaches every compute unit.
    outputs = min(tuning.tile_outputs, job.target.layout.size // (2 * profile.compute_units))
    outputs = max(outputs, profile.small_group_size * rows)
    outputs = min(outputs, (most_in_a_row or outputs) * rows)
    access = job.access(lanes, plane_stride, job.x.period * job.x.in_stride if job.x.outside else 0)
    tiling = cut_into_tiles(
        job, lanes, access == "ALIGNED", capacity, max(1, outputs // (rows * channels.size))
    )
    if tiling is None:
        return None

    most_bands = min(capacity // (tiling.vectors * lanes), outputs // (rows * tiling.size * channels.size))
    bands = even_share(ceil_div(job.y.size, rows), max(1, most_bands))
    y_blocks = ceil_div(job.y.size, bands * rows)
    pack = 4 if channels.out_stride == 1 and channels.size % 4 == job.x.in_stride % 4 == 0 else 1
    macros: Macros = {"LANES": lanes, "ACCESS": access, "ROWS": rows, "CAPACITY": capacity, "PACK": pack}
    macros = {**macros, **job.subnormal_loads}
    params = {
        **tiling.params,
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
