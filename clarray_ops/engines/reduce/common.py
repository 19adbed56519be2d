"""What the variants for GPUs and for CPUs have in common."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TypeAlias

from clarray_ops.engines.reduce.sharing import Sharing, Work, share
from clarray_ops.engines.reduce.stages import IN, OUT, POSITION, Job
from clarray_ops.plan.elements import vector_access
from clarray_ops.plan.layout import Axis, Space
from clarray_ops.plan.schedule import Macros, Params

# By name and best first: whether a variant suits the job, and the function that plans it.
Variants: TypeAlias = dict[str, tuple[bool, Callable[[Job], None]]]
ShareColumns: TypeAlias = Callable[[Job, int, int], Sharing]
LaunchColumns: TypeAlias = Callable[[Job, str, Axis, Sharing, Params], None]


def vectors(job: Job, lanes: int, kept: Space, reduced: Space, *strides: int) -> Macros:
    """For vectors that start at the points of these spaces, and at multiples of `strides` from there."""
    steps = [
        kept.origin[IN] + reduced.origin[IN],
        *kept.steps_in(IN)[1:],
        *reduced.steps_in(IN)[1:],
        *strides,
    ]
    gpu = job.schedule.profile.gpu and lanes > 1
    return {"LANES": lanes, "ACCESS": vector_access(gpu, job.source.layout, lanes, steps)}


def general(job: Job) -> None:
    along_rows(job, "general", 1)


def along_rows(job: Job, variant: str, lanes: int, ahead: int = 0) -> None:
    inner, segments = job.reduced.fastest, job.reduced.outer
    most_splits = 1 if job.partial else job.most_partials
    work = Work(
        job.kept.size,
        segments.size,
        inner.size // lanes,
        lanes * job.itemsize,
        job.reducer.longest_chunk,
        most_splits,
        lanes * job.reducer.lane_bytes,
        total_bytes=job.reducer.total_bytes,
    )
    team_is_minor = not 0 < job.kept.fastest.strides[IN] < inner.strides[IN]
    sharing = share(job.schedule.profile, work, team_is_minor)
    first = job.with_partials(sharing.splits) if sharing.splits > 1 else job
    macros = {**vectors(job, lanes, job.kept, segments), "MASKED": int(job.mask is not None)}
    params = {"rest": inner.size % lanes, "split_stride": 1, "ahead": ahead}
    first.launch("rows", variant, first.kept, sharing, macros, params)
    if first is not job:
        job.merge(first, sharing.splits)


def across_columns(job: Job, variant: str, share_columns: ShareColumns, launch: LaunchColumns) -> None:
    columns = job.kept.fastest.size
    sharing = share_columns(job, columns, job.most_partials)
    first = job.with_partials(sharing.splits, columns) if sharing.splits > 1 else job
    launch(first, variant, first.kept.fastest, sharing, {"split_stride": columns})
    if first is not job:
        job.merge(first, sharing.splits, columns)


def is_narrow(job: Job, lanes: int) -> bool:
    tuning, inner, columns = job.schedule.profile.tuning, job.reduced.fastest, job.kept.fastest
    rows_per_line = lanes // math.gcd(lanes, columns.size)
    return (
        columns.strides[IN] == 1
        and inner.strides[IN] == columns.size < tuning.narrow_columns
        and 1 < rows_per_line < min(job.most_partials, inner.size // tuning.fewest_slots_per_item)
    )


def narrow_columns(job: Job, lanes: int, share_columns: ShareColumns, launch: LaunchColumns) -> None:
    """Read several rows as one line of whole vectors. Each row of that line leaves a partial total."""
    inner, columns = job.reduced.fastest, job.kept.fastest.size
    rows = lanes // math.gcd(lanes, columns)
    lines, left_over = divmod(inner.size, rows)
    segments = job.reduced.outer
    whole = job._replace(reduced=Space((inner.every(rows, lines), *segments.axes), segments.origin))
    sharing = share_columns(whole, rows * columns, (job.most_partials - 1) // rows)
    parts = sharing.splits * rows + bool(left_over)

    first = whole.with_partials(parts, columns)
    params = {"split_stride": rows * columns, "period": columns, "period_stride": inner.strides[POSITION]}
    launch(first, "narrow column", Axis(rows * columns, (1, 1)), sharing, params)
    if left_over:
        rest = Space((inner.every(1, left_over), *segments.axes), segments.origin).moved(inner, lines * rows)
        general(first._replace(reduced=rest, kept=first.kept.moved(Axis(parts, (0, columns)), parts - 1)))
    job.merge(first, parts, columns)


def column_params(columns: Axis) -> Params:
    return {
        "columns": columns.size,
        "column_in_stride": columns.strides[IN],
        "column_out_stride": columns.strides[OUT],
    }
