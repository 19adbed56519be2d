"""A CPU's passes through lines in its cache."""

from __future__ import annotations

from collections.abc import Callable

from clarray_ops.core.arithmetic import ceil_div, even_share, round_up
from clarray_ops.core.schedule import Macros, Params
from clarray_ops.primitives.resample.passes import Line, Pass
from clarray_ops.primitives.resample.tiling import Launcher
from clarray_ops.primitives.resample.writes import REGROUPED, VECTOR, Writing, writing_for
from clarray_ops.primitives.resample.x_taps import LineTaps, line_taps

RING_SLOTS = 12  # the most y taps that a ring serves


def cpu_variants(
    job: Pass, writing_for: Callable[[Pass], Writing | None] = writing_for
) -> dict[str, Launcher | None]:
    """Best first."""
    if job.y.taps is None and job.x.taps and job.channels.size >= job.schedule.profile.tuning.shortest_line:
        # Where only one axis is resampled, a long run behind it serves as x.
        job = job._replace(y=job.x, x=job.channels, channels=Line(1, 1, 1))
        if job.any_size or job.long:
            return {}
    elif not job.has_dense_x:
        return {}
    writing = writing_for(job.with_rows())
    return {"rings": rings(writing), "lines": lines(writing)} if writing else {}


def lines(writing: Writing) -> Launcher | None:
    job, tuning = writing.job, writing.job.schedule.profile.tuning
    capacity, room = tuning.line_bytes // job.conversions.work.itemsize, writing.room(tuning.line_bytes)
    taps = line_taps(job, capacity, writing.most_sums(room))
    if taps is None:
        return None
    rows = _block_rows(taps) if writing.block or len(taps.tiling.starts) == 1 else 1
    return lambda: _launch("lines", taps, writing, rows, {"CAPACITY": capacity, "LINE": room}, {})


def rings(writing: Writing) -> Launcher | None:
    job, y, tuning = writing.job, writing.job.y, writing.job.schedule.profile.tuning
    if y.taps is None or y.width > RING_SLOTS or y.is_long or job.any_size:
        return None
    if y.size <= len(y.taps.span) and job.variant != "rings":
        return None
    capacity, room = tuning.line_bytes // job.conversions.work.itemsize, writing.room(tuning.ring_bytes)
    taps = line_taps(job, capacity, writing.most_sums(room // (y.width + 1)))
    if taps is None:
        return None
    macros = {"CAPACITY": capacity, **ring_macros(room, 1 if writing.folds else writing.planes.size)}
    return lambda: _launch("rings", taps, writing, _block_rows(taps), macros, {"slots": y.width})


def ring_macros(room: int, planes: int) -> Macros:
    return {"RING": room + (RING_SLOTS + 1) * planes * 2 * VECTOR, "SLOTS": RING_SLOTS}


def _block_rows(taps: LineTaps) -> int:
    """As many as leave every core its share of tasks."""
    job, profile = taps.job, taps.job.schedule.profile
    share = job.y.size * len(taps.tiling.starts) * job.batch.size // profile.workers
    return round_up(even_share(job.y.size, max(1, min(profile.tuning.strip_rows, share))), REGROUPED)


def _launch(kernel: str, taps: LineTaps, writing: Writing, rows: int, macros: Macros, params: Params) -> None:
    """A task makes a tile of this many rows."""
    job, tiling, profile = taps.job, taps.tiling, taps.job.schedule.profile
    blocks, sums = ceil_div(job.y.size, rows), tiling.size * job.channels.size
    tasks = len(tiling.starts) * blocks * job.batch.size
    touched = min(rows, job.y.size) * writing.planes.size * (tiling.vectors * job.lanes * job.y.width + sums)
    per_group = profile.tasks_per_group(tasks, touched * job.conversions.work.itemsize)
    result = job.target.layout
    large = result.nbytes >= profile.tuning.streamed_bytes
    macros = {"LANES": job.lanes, "ACCESS": "PLAIN", **taps.macros, **writing.macros, **macros}
    params = {
        **tiling.params,
        **taps.params,
        **params,
        "tasks": tasks,
        "tasks_per_group": per_group,
        "y_blocks": blocks,
        "block_rows": rows,
        "planes": writing.planes.size,
        "plane_out_stride": writing.planes.out_stride,
        "plane_stride": writing.planes.in_stride,
        "plane_pitch": round_up(sums, VECTOR) + VECTOR,
        "streaming": int(large and sums * result.dtype.itemsize >= profile.tuning.streamed_line_bytes),
    }
    job.launch(
        kernel, kernel, ceil_div(tasks, per_group), 1, job.batch, macros, params,
        tile_starts=tiling.starts, own_table=taps.windows(),
    )  # fmt: skip
