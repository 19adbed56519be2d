"""The variants for a CPU, whose work-items each walk long runs with explicit vectors."""

from __future__ import annotations

import math

from clarray_ops.core.arithmetic import ceil_div, power_of_two_within, round_up
from clarray_ops.core.elements import BOOL
from clarray_ops.core.layout import Axis, Space
from clarray_ops.core.schedule import Macros, Params
from clarray_ops.core.tuning import Tuning
from clarray_ops.primitives.reduce import common
from clarray_ops.primitives.reduce.sharing import Sharing, Work, share
from clarray_ops.primitives.reduce.stages import IN, ReduceProblem

PASS_ROWS = 4  # PASS of kernels/reduce/strips.cl


def variants(problem: ReduceProblem) -> common.Variants:
    tuning, inner, columns = problem.schedule.profile.tuning, problem.reduced.fastest, problem.kept.fastest
    # Where an axis is too short for lanes, such as the channels of a pixel, they lie along the next one.
    along = problem._replace(reduced=_long_axis_first(problem.reduced, tuning))
    across = problem._replace(kept=_long_axis_first(problem.kept, tuning))
    row, column = along.reduced.fastest, across.kept.fastest
    few, has_outputs = tuning.few_cpu_lanes, column.size >= tuning.few_cpu_lanes
    rows_are_nearer = _distance(row) < _distance(column) and problem.reduced.size > tuning.short_row
    by_rows = row.size >= few and (rows_are_nearer or not has_outputs)
    if not problem.reducer.vectors:
        return {
            "spaced column": (column.size >= 2 and not by_rows, lambda _: _spaced_columns(problem)),
            "spaced row": (row is not inner, lambda _: common.along_rows(along, "spaced row", 1)),
        }

    rows_are_runs = inner.strides[IN] == 1
    longest = tuning.long_row if column.size >= tuning.cpu_lanes else tuning.short_row
    short = inner.size <= longest and has_outputs and not (by_rows and row is not inner)
    return {
        "short row": (rows_are_runs and short, lambda _: _short_rows(across)),
        "row": (rows_are_runs and inner.size >= _row_lanes(problem), _rows),
        "pixels": (_are_pixels(problem), _pixels),
        "narrow column": (common.is_narrow(problem, tuning.cpu_lanes), _narrow_columns),
        "column": (
            columns.strides[IN] == 1 and columns.size >= (few if by_rows or has_outputs else 2),
            _columns,
        ),
        "spaced row": (by_rows and row.size >= _row_lanes(along), lambda _: _rows(along, "spaced row")),
        "spaced column": (column.size >= 2, lambda _: _spaced_columns(across)),
    }


def _long_axis_first(space: Space, tuning: Tuning) -> Space:
    if space.fastest.size >= tuning.few_cpu_lanes:
        return space
    long = next((axis for axis in space.axes if axis.size >= tuning.cpu_lanes), None)
    return space if long is None else Space((long, *space.without(long).axes), space.origin)


def _distance(axis: Axis) -> float:
    """Between neighbours in memory. A broadcast axis has none, and is best walked last."""
    return axis.strides[IN] or math.inf


def _row_lanes(problem: ReduceProblem) -> int:
    """Lanes are merged one by one, which takes longer than folding a row that is not long."""
    tuning = problem.schedule.profile.tuning
    few = problem.reduced.size < tuning.long_row or problem.reduced.fastest.size < tuning.cpu_lanes
    return tuning.few_cpu_lanes if few else tuning.cpu_lanes


def _column_lanes(problem: ReduceProblem, columns: int) -> int:
    most = problem.schedule.profile.tuning.cpu_lanes if problem.reducer.vectors else 1
    return min(most, power_of_two_within(columns))


def _may_split(problem: ReduceProblem) -> bool:
    reducer, source = problem.reducer, problem.source.layout
    # A search among bools is likely to end at once.
    lane_bytes = 2 if reducer.settled is not None and source.dtype == BOOL else reducer.lane_bytes
    return source.size * lane_bytes > problem.schedule.profile.tuning.one_launch_bytes


def _rows(problem: ReduceProblem, variant: str = "row") -> None:
    ahead = problem.schedule.profile.tuning.row_prefetch_bytes // problem.itemsize
    common.along_rows(problem, variant, _row_lanes(problem), ahead, _may_split(problem))


def _columns(problem: ReduceProblem) -> None:
    common.across_columns(problem, "column", _share_columns, _launch_columns)


def _spaced_columns(problem: ReduceProblem) -> None:
    common.across_columns(problem, "spaced column", _share_columns, _launch_columns)


def _short_rows(problem: ReduceProblem) -> None:
    """Short rows are columns whose lanes lie a row apart."""
    common.across_columns(problem, "short row", _share_columns, _launch_columns)


def _pixels_per_slot(problem: ReduceProblem) -> int:
    lanes = problem.schedule.profile.tuning.cpu_lanes
    return lanes // math.gcd(lanes, problem.kept.fastest.size)


def _are_pixels(problem: ReduceProblem) -> bool:
    tuning, inner, channels = problem.schedule.profile.tuning, problem.reduced.fastest, problem.kept.fastest
    pixels = _pixels_per_slot(problem)
    return (
        channels.strides[IN] == 1
        and inner.strides[IN] == channels.size
        and pixels * channels.size <= tuning.most_pixel_vectors * tuning.cpu_lanes
        and 1 < pixels <= inner.size // tuning.fewest_slots_per_item
    )


def _pixels(problem: ReduceProblem) -> None:
    profile, reducer, channels = problem.schedule.profile, problem.reducer, problem.kept.fastest.size
    pixels, lanes, segments = _pixels_per_slot(problem), profile.tuning.cpu_lanes, problem.reduced.outer.size
    (slots, rest), vectors = divmod(problem.reduced.fastest.size, pixels), pixels * channels // lanes
    longest_chunk = reducer.longest_run if vectors == 1 else reducer.longest_chunk
    most_splits = problem.most_partials if _may_split(problem) else 1
    slot_bytes = vectors * lanes * problem.itemsize
    work = Work(problem.kept.outer.size, segments, slots, slot_bytes, longest_chunk, most_splits)
    sharing = share(profile, work, team_is_minor=True)
    first = problem.with_partials(sharing.splits, channels) if sharing.splits > 1 else problem
    params = {
        **common.column_params(first.kept.fastest), "pixels": pixels, "rest": rest, "split_stride": channels,
        "ahead": profile.tuning.row_prefetch_bytes // problem.itemsize,
    }  # fmt: skip
    macros: Macros = {"LANES": lanes, "ACCESS": "PLAIN", "VECTORS": vectors}
    first.launch("pixels", "pixels", first.kept.outer, sharing, macros, params)
    if first is not problem:
        problem.merge(first, sharing.splits, channels)


def _narrow_columns(problem: ReduceProblem) -> None:
    common.narrow_columns(problem, problem.schedule.profile.tuning.cpu_lanes, _share_columns, _launch_columns)


def _reads_short_rows(problem: ReduceProblem) -> bool:
    """Whether kernels/reduce/spaced.h does the reading."""
    inner, columns = problem.reduced.fastest, problem.kept.fastest
    has_quads = problem.reducer.vectors and columns.size >= problem.schedule.profile.tuning.few_cpu_lanes
    return has_quads and inner.strides[IN] == 1 and columns.strides[IN] != 1


def _share_columns(problem: ReduceProblem, columns: int, most_splits: int) -> Sharing:
    profile, lanes, lines = problem.schedule.profile, _column_lanes(problem, columns), problem.kept.outer.size
    vectors, inner, tuning = ceil_div(columns, lanes), problem.reduced.fastest, profile.tuning
    # Partial totals are written and merged one at a time, so each must stand for many elements.
    worthwhile = max(1, problem.reduced.size * problem.itemsize // tuning.bytes_per_partial)
    piece = _strip_size(problem, vectors, lanes, worthwhile)
    pieces, longest_chunk = ceil_div(vectors, piece), problem.reducer.longest_chunk
    params = {"pieces": pieces, "piece_size": piece, **_strip_reading(problem, piece, lanes)}
    for_each_core = ceil_div(profile.compute_units, lines * pieces)
    most_splits = min(most_splits, max(1, worthwhile // for_each_core) * for_each_core)
    if lines * pieces >= tuning.strips_per_core * profile.compute_units:
        most_splits = 1
    if _reads_short_rows(problem):
        longest_chunk, most_splits = inner.size, min(most_splits, problem.reduced.outer.size)
    slot_bytes = piece * lanes * problem.itemsize
    work = Work(
        lines * pieces, problem.reduced.outer.size, inner.size, slot_bytes, longest_chunk, most_splits
    )
    sharing = share(profile, work, team_is_minor=False)
    return sharing._replace(params={**sharing.params, **params})


def _strip_reading(problem: ReduceProblem, vectors: int, lanes: int) -> Params:
    """Whether a strip of this many vectors is read row by row, and how far ahead it prefetches."""
    tuning = problem.schedule.profile.tuning
    distance = tuning.strip_prefetch_bytes // problem.itemsize
    (rows, (stride, *_)), spacing = problem.reduced.fastest, problem.kept.fastest.strides[IN]
    if _reads_short_rows(problem):
        return {"ahead": max(distance, lanes * spacing) if spacing < 2 * rows else 0}
    streamed = vectors >= tuning.streamed_vectors and problem.reduced.size > tuning.cached_streams
    if vectors * lanes > distance or rows <= PASS_ROWS:
        ahead = distance // PASS_ROWS  # along the row
    elif streamed:
        ahead = PASS_ROWS * stride
    else:
        ahead = min(rows, problem.reducer.longest_chunk) * stride
        ahead = max(ahead, distance) if stride <= vectors * lanes else ahead
    return {"streamed": int(streamed and stride > spacing), "ahead": ahead}


def _strip_capacity(problem: ReduceProblem) -> int:
    tuning = problem.schedule.profile.tuning
    affordable = power_of_two_within(tuning.strip_bytes // (tuning.cpu_lanes * problem.reducer.lane_bytes))
    return min(tuning.strip_vectors, affordable)


def _strip_size(problem: ReduceProblem, vectors: int, lanes: int, splits: int) -> int:
    """Cutting rows into strips shares them out with no partial totals, but narrow strips are slow to read."""
    profile, lines = problem.schedule.profile, problem.kept.outer.size
    fair = ceil_div(lines * vectors, profile.workers)
    vector_bytes = lanes * problem.itemsize * max(problem.kept.fastest.strides[IN], 1)
    narrowest = ceil_div(profile.tuning.strip_row_bytes, vector_bytes)
    pieces = ceil_div(vectors, min(_strip_capacity(problem), max(fair, narrowest)))
    # Where splits cannot keep every core busy, strips must.
    for_each_core = ceil_div(profile.compute_units, lines * splits)
    if problem.source.layout.nbytes >= 2 * profile.tuning.bytes_per_group:
        most = vectors * vector_bytes // profile.tuning.narrowest_strip_bytes
        pieces = max(pieces, min(round_up(pieces, for_each_core), most))
    return ceil_div(vectors, pieces)


def _launch_columns(
    problem: ReduceProblem, variant: str, columns: Axis, sharing: Sharing, params: Params
) -> None:
    spacing, lanes = columns.strides[IN], _column_lanes(problem, columns.size)
    macros: Macros = {
        "LANES": lanes,
        "ACCESS": "PLAIN" if spacing == 1 and lanes > 1 else "SPACED",
        "STRIP": _strip_capacity(problem),
    }
    if _reads_short_rows(problem):
        tuning = problem.schedule.profile.tuning
        longest = tuning.packed_cpu_byte_row if problem.itemsize == 1 else tuning.packed_cpu_row
        packed = spacing * (problem.reduced.fastest.size == spacing <= longest)
        macros = {**macros, "PART_LENGTH": problem.reducer.longest_chunk, "PACKED": packed}
    problem.launch(
        "strips", variant, problem.kept.outer, sharing, macros, {**common.column_params(columns), **params}
    )
