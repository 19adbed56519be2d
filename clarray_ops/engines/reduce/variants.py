"""The ways to lay a reduction on a device, and which of them suit a layout."""

from __future__ import annotations

import math
from collections.abc import Callable

from clarray_ops.engines.reduce.sharing import Sharing, Work, share
from clarray_ops.engines.reduce.stages import IN, OUT, POSITION, Job
from clarray_ops.plan.arithmetic import ceil_div, even_share, power_of_two_within
from clarray_ops.plan.elements import vector_access
from clarray_ops.plan.layout import WORD, Axis, Space
from clarray_ops.plan.schedule import Macros, Params

LOCAL_BANK_BYTES = 32  # rows of a multiple of this size would all start in a few banks of local memory


def eligible_variants(job: Job) -> dict[str, Callable[[Job], None]]:
    """Best first."""
    if not job.reducer.vectors or job.source.layout.size == 0:
        return {"general": _general}
    profile, lanes = job.schedule.profile, _lanes(job)
    inner, columns = job.reduced.fastest, job.kept.fastest
    rows_are_runs = inner.strides[IN] == 1
    columns_are_runs = columns.strides[IN] == 1

    short = (
        rows_are_runs and inner.size == job.reduced.size <= profile.tuning.short_row and columns.size >= lanes
    )
    if profile.gpu:
        short = short and columns.strides[IN] == inner.size and _rows_per_tile(job) > 0
        short = short and inner.size * job.itemsize % LOCAL_BANK_BYTES != 0
    rows_per_line = lanes // math.gcd(lanes, columns.size)
    narrow = (
        columns_are_runs
        and inner.strides[IN] == columns.size < profile.tuning.narrow_columns
        and 1 < rows_per_line < min(job.most_partials, inner.size // profile.tuning.fewest_slots_per_item)
    )
    variants = {
        "short row": (short, _short_rows if profile.gpu else _spaced_rows),
        "row": (rows_are_runs and inner.size >= _row_lanes(job), _rows),
        "narrow column": (narrow, _narrow_columns),
        "column": (columns_are_runs and columns.size >= lanes, _columns),
        "general": (True, _general),
    }
    return {name: variant for name, (eligible, variant) in variants.items() if eligible}


def _lanes(job: Job) -> int:
    profile = job.schedule.profile
    if not profile.gpu:
        return profile.tuning.cpu_lanes
    affordable = power_of_two_within(profile.tuning.accumulator_bytes // job.reducer.lane_bytes)
    return min(WORD // job.itemsize, affordable)


def _row_lanes(job: Job) -> int:
    """A CPU merges its lanes one by one, which takes longer than folding a row that is not long."""
    profile = job.schedule.profile
    few = job.reduced.size < profile.tuning.long_row or job.reduced.fastest.size < profile.tuning.cpu_lanes
    return profile.tuning.few_cpu_lanes if few and not profile.gpu else _lanes(job)


def _vectors(job: Job, lanes: int, kept: Space, reduced: Space, *strides: int) -> Macros:
    """For vectors that start at the points of these spaces, and at multiples of `strides` from there."""
    steps = [
        kept.origin[IN] + reduced.origin[IN],
        *kept.steps_in(IN)[1:],
        *reduced.steps_in(IN)[1:],
        *strides,
    ]
    gpu = job.schedule.profile.gpu and lanes > 1
    return {"LANES": lanes, "ACCESS": vector_access(gpu, job.source.layout, lanes, steps)}


def _general(job: Job) -> None:
    _along_rows(job, "general", 1)


def _rows(job: Job) -> None:
    _along_rows(job, "row", _row_lanes(job))


def _along_rows(job: Job, variant: str, lanes: int) -> None:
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
    )
    team_is_minor = not 0 < job.kept.fastest.strides[IN] < inner.strides[IN]
    sharing = share(job.schedule.profile, work, team_is_minor)
    first = job.with_partials(sharing.splits) if sharing.splits > 1 else job
    macros = {**_vectors(job, lanes, job.kept, segments), "MASKED": int(job.mask is not None)}
    first.launch(
        "rows", variant, first.kept, sharing, macros, {"rest": inner.size % lanes, "split_stride": 1}
    )
    if first is not job:
        job.merge(first, sharing.splits)


def _columns(job: Job, variant: str = "column") -> None:
    columns = job.kept.fastest.size
    sharing = _share_columns(job, columns, job.most_partials)
    first = job.with_partials(sharing.splits, columns) if sharing.splits > 1 else job
    _launch_columns(first, variant, first.kept.fastest, sharing, {"split_stride": columns})
    if first is not job:
        job.merge(first, sharing.splits, columns)


def _spaced_rows(job: Job) -> None:
    """On a CPU, short rows are columns whose lanes lie a row apart."""
    _columns(job, "short row")


def _narrow_columns(job: Job) -> None:
    """Read several rows as one line of whole vectors. Each row of that line leaves a partial total."""
    inner, columns, lanes = job.reduced.fastest, job.kept.fastest.size, _lanes(job)
    rows = lanes // math.gcd(lanes, columns)
    lines, left_over = divmod(inner.size, rows)
    segments = job.reduced.outer
    whole = job._replace(reduced=Space((inner.every(rows, lines), *segments.axes), segments.origin))
    sharing = _share_columns(whole, rows * columns, (job.most_partials - 1) // rows)
    parts = sharing.splits * rows + bool(left_over)

    first = whole.with_partials(parts, columns)
    params = {"split_stride": rows * columns, "period": columns, "period_stride": inner.strides[POSITION]}
    _launch_columns(first, "narrow column", Axis(rows * columns, (1, 1)), sharing, params)
    if left_over:
        rest = Space((inner.every(1, left_over), *segments.axes), segments.origin).moved(inner, lines * rows)
        _general(first._replace(reduced=rest, kept=first.kept.moved(Axis(parts, (0, columns)), parts - 1)))
    job.merge(first, parts, columns)


def _share_columns(job: Job, columns: int, most_splits: int) -> Sharing:
    profile, lanes, lines = job.schedule.profile, _lanes(job), job.kept.outer.size
    tuning, vectors = profile.tuning, ceil_div(columns, lanes)
    piece = 1 if profile.gpu else _strip_size(job, vectors)
    streamed = (
        job.kept.fastest.strides[IN] == 1
        and piece >= tuning.streamed_vectors
        and job.reduced.size > tuning.cached_streams
    )
    pieces, slot_bytes = ceil_div(vectors, piece), piece * lanes * job.itemsize
    work = Work(
        lines * pieces,
        job.reduced.outer.size,
        job.reduced.fastest.size,
        slot_bytes,
        job.reducer.longest_chunk,
        most_splits,
    )
    sharing = share(profile, work, team_is_minor=False)
    return sharing._replace(
        params={**sharing.params, "pieces": pieces, "piece_size": piece, "streamed": int(streamed)}
    )


def _strip_capacity(job: Job) -> int:
    tuning = job.schedule.profile.tuning
    affordable = power_of_two_within(tuning.strip_bytes // (_lanes(job) * job.reducer.lane_bytes))
    return min(tuning.strip_vectors, affordable)


def _strip_size(job: Job, vectors: int) -> int:
    """Long columns can be split between cores. Short ones have to be cut into enough strips."""
    profile, most = job.schedule.profile, _strip_capacity(job)
    if job.reduced.size <= job.reducer.longest_chunk:
        fair = ceil_div(job.kept.outer.size * vectors, profile.workers)
        most = min(most, max(fair, 4 * profile.tuning.streamed_vectors))
    return even_share(vectors, most)


def _launch_columns(job: Job, variant: str, columns: Axis, sharing: Sharing, params: Params) -> None:
    profile, lines = job.schedule.profile, job.kept.outer
    macros = dict(_vectors(job, _lanes(job), lines, job.reduced, columns.size))
    if not profile.gpu:
        macros["STRIP"] = _strip_capacity(job)
    if columns.strides[IN] != 1:
        macros["ACCESS"] = "SPACED"
    kernel = "columns" if profile.gpu else "strips"
    job.launch(kernel, variant, lines, sharing, macros, {**_column_params(columns), **params})


def _column_params(columns: Axis) -> Params:
    return {
        "columns": columns.size,
        "column_in_stride": columns.strides[IN],
        "column_out_stride": columns.strides[OUT],
    }


def _tile_elements(job: Job) -> int:
    profile = job.schedule.profile
    return min(profile.tuning.short_row_tile_bytes, profile.local_bytes // 2) // job.itemsize


def _rows_per_tile(job: Job) -> int:
    """A multiple of WORD, so that all tiles are aligned alike, and of the group if that many fit."""
    rows, group = _tile_elements(job) // job.reduced.size, job.schedule.profile.small_group_size
    return rows - rows % (max(group, WORD) if rows >= group else WORD)


def _short_rows(job: Job) -> None:
    columns, lines, rows = job.kept.fastest, job.kept.outer, _rows_per_tile(job)
    pieces = ceil_div(columns.size, rows)
    params = {"pieces": pieces, "piece_size": rows, "slots": job.reduced.size}
    sharing = Sharing(1, lines.size * pieces, job.schedule.profile.small_group_size, params)
    macros = {**_vectors(job, WORD // job.itemsize, lines, job.reduced.outer), "TILE": _tile_elements(job)}
    job.launch("short_rows", "short row", lines, sharing, macros, _column_params(columns))
