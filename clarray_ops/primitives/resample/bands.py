"""Fixed-point passes over transposed bytes."""

from __future__ import annotations

from clarray_ops.core.arithmetic import ceil_div
from clarray_ops.core.schedule import Macros
from clarray_ops.primitives.resample.passes import Pass
from clarray_ops.primitives.resample.tiling import Launcher, cut_into_tiles

BAND = 16  # rows in a band, and bytes in the vectors that it is transposed from
MOST_CHANNELS = 4  # whose sums a CPU makes side by side


def bands(job: Pass) -> Launcher | None:
    """Fixed-point taps along x alone. On bytes, the same element of 16 rows is a vector."""
    profile, channels = job.schedule.profile, job.channels.size
    if (
        job.y.taps
        or job.conversions.work.kind != "i"
        or job.source.layout.dtype.itemsize != 1
        or job.lanes != BAND
    ):
        return None
    job, tuning = job.with_rows(), profile.tuning
    room = min(tuning.band_bytes, profile.local_share) if profile.gpu else tuning.line_bytes
    capacity, access = room // BAND**2 * BAND, job.access(BAND)
    most_outputs = tuning.band_outputs * profile.small_group_size if profile.gpu else capacity
    tiling = cut_into_tiles(job, BAND, access == "ALIGNED", capacity, most_outputs // channels)
    if tiling is None:
        return None

    y_blocks = ceil_div(job.y.size, BAND)
    tasks = len(tiling.starts) * y_blocks * job.batch.size
    per_group = 1 if profile.gpu else profile.tasks_per_group(tasks, tiling.vectors * BAND**2)
    macros: Macros = {"LANES": BAND, "ACCESS": access, "CAPACITY": capacity}
    if not profile.gpu:
        macros = {**macros, "PACK": channels if channels <= MOST_CHANNELS else 1}
    params = {
        **tiling.params,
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
