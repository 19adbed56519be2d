"""The variants for a GPU, whose neighbouring work-items read neighbouring words."""

from __future__ import annotations

from functools import partial

from clarray_ops.engines.reduce import common
from clarray_ops.engines.reduce.sharing import Sharing, Work, share
from clarray_ops.engines.reduce.stages import IN, Job
from clarray_ops.plan.arithmetic import ceil_div, power_of_two_within
from clarray_ops.plan.layout import WORD, Axis
from clarray_ops.plan.schedule import Params

LOCAL_BANK_BYTES = 32  # rows of a multiple of this size would all start in a few banks of local memory


def variants(job: Job) -> common.Variants:
    lanes, inner, columns = _lanes(job), job.reduced.fastest, job.kept.fastest
    rows_are_runs = inner.strides[IN] == 1 or inner.size == 1
    short = inner.size == job.reduced.size <= job.schedule.profile.tuning.short_row and columns.size >= lanes
    short = short and columns.strides[IN] == inner.size and _rows_per_tile(job) > 0
    short = short and inner.size * job.itemsize % LOCAL_BANK_BYTES != 0
    return {
        "short row": (rows_are_runs and short, _short_rows),
        "row": (rows_are_runs and inner.size >= lanes, _rows),
        "narrow column": (common.is_narrow(job, lanes), _narrow_columns),
        "column": (columns.strides[IN] == 1 and columns.size >= lanes, _columns),
    }


def _lanes(job: Job) -> int:
    affordable = power_of_two_within(job.schedule.profile.tuning.accumulator_bytes // job.reducer.lane_bytes)
    return min(WORD // job.itemsize, affordable)


def _rows(job: Job) -> None:
    common.along_rows(job, "row", _lanes(job))


def _columns(job: Job) -> None:
    # Misaligned small elements take so many registers that few large groups would fit a compute unit.
    share_columns = partial(_share_columns, small_groups=job.itemsize < 4)
    common.across_columns(job, "column", share_columns, _launch_columns)


def _narrow_columns(job: Job) -> None:
    common.narrow_columns(job, _lanes(job), _share_columns, _launch_columns)


def _share_columns(job: Job, columns: int, most_splits: int, small_groups: bool = False) -> Sharing:
    lanes = _lanes(job)
    vectors = ceil_div(columns, lanes)
    work = Work(
        job.kept.outer.size * vectors,
        job.reduced.outer.size,
        job.reduced.fastest.size,
        lanes * job.itemsize,
        job.reducer.longest_chunk,
        most_splits,
        small_groups=small_groups,
        total_bytes=job.reducer.total_bytes,
    )
    sharing = share(job.schedule.profile, work, team_is_minor=False)
    return sharing._replace(params={**sharing.params, "pieces": vectors, "piece_size": 1})


def _launch_columns(job: Job, variant: str, columns: Axis, sharing: Sharing, params: Params) -> None:
    macros = common.vectors(job, _lanes(job), job.kept.outer, job.reduced, columns.size)
    job.launch(
        "columns", variant, job.kept.outer, sharing, macros, {**common.column_params(columns), **params}
    )


def _tile_elements(job: Job) -> int:
    profile = job.schedule.profile
    return min(profile.tuning.short_row_tile_bytes, profile.local_share) // job.itemsize


def _rows_per_tile(job: Job) -> int:
    """A multiple of WORD, so that all tiles are aligned alike, and of the group if that many fit."""
    rows, group = _tile_elements(job) // job.reduced.size, job.schedule.profile.small_group_size
    return rows - rows % (max(group, WORD) if rows >= group else WORD)


def _short_rows(job: Job) -> None:
    columns, lines, rows = job.kept.fastest, job.kept.outer, _rows_per_tile(job)
    pieces = ceil_div(columns.size, rows)
    params = {"pieces": pieces, "piece_size": rows, "slots": job.reduced.size}
    sharing = Sharing(1, lines.size * pieces, job.schedule.profile.small_group_size, params)
    macros = {
        **common.vectors(job, WORD // job.itemsize, lines, job.reduced.outer),
        "TILE": _tile_elements(job),
    }
    job.launch("short_rows", "short row", lines, sharing, macros, common.column_params(columns))
