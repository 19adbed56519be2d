"""The variants for a CPU, whose work-items each walk long runs with explicit vectors."""

from __future__ import annotations

from clarray_ops.core.arithmetic import ceil_div, even_share, power_of_two_within
from clarray_ops.core.layout import Axis
from clarray_ops.core.schedule import Macros, Params
from clarray_ops.primitives.reduce import common
from clarray_ops.primitives.reduce.sharing import Sharing, Work, share
from clarray_ops.primitives.reduce.stages import IN, ReduceProblem

PASS_ROWS = 4  # PASS of kernels/reduce/strips.cl


def variants(problem: ReduceProblem) -> common.Variants:
    tuning, inner, columns = problem.schedule.profile.tuning, problem.reduced.fastest, problem.kept.fastest
    rows_are_runs = inner.strides[IN] == 1
    longest = tuning.long_row if columns.size >= tuning.cpu_lanes else tuning.short_row
    short = inner.size <= longest and columns.size >= tuning.few_cpu_lanes
    return {
        "short row": (rows_are_runs and short, _spaced_rows),
        "row": (rows_are_runs and inner.size >= _row_lanes(problem), _rows),
        "narrow column": (common.is_narrow(problem, tuning.cpu_lanes), _narrow_columns),
        "column": (columns.strides[IN] == 1 and columns.size >= 2, _columns),
    }


def _row_lanes(problem: ReduceProblem) -> int:
    """Lanes are merged one by one, which takes longer than folding a row that is not long."""
    tuning = problem.schedule.profile.tuning
    few = problem.reduced.size < tuning.long_row or problem.reduced.fastest.size < tuning.cpu_lanes
    return tuning.few_cpu_lanes if few else tuning.cpu_lanes


def _column_lanes(problem: ReduceProblem, columns: int) -> int:
    return min(problem.schedule.profile.tuning.cpu_lanes, power_of_two_within(columns))


def _rows(problem: ReduceProblem) -> None:
    ahead = problem.schedule.profile.tuning.row_prefetch_bytes // problem.itemsize
    common.along_rows(problem, "row", _row_lanes(problem), ahead)


def _columns(problem: ReduceProblem) -> None:
    common.across_columns(problem, "column", _share_columns, _launch_columns)


def _spaced_rows(problem: ReduceProblem) -> None:
    """Short rows are columns whose lanes lie a row apart."""
    common.across_columns(problem, "short row", _share_columns, _launch_columns)


def _narrow_columns(problem: ReduceProblem) -> None:
    common.narrow_columns(problem, problem.schedule.profile.tuning.cpu_lanes, _share_columns, _launch_columns)


def _share_columns(problem: ReduceProblem, columns: int, most_splits: int) -> Sharing:
    profile, lanes, lines = problem.schedule.profile, _column_lanes(problem, columns), problem.kept.outer.size
    vectors, inner = ceil_div(columns, lanes), problem.reduced.fastest
    piece = _strip_size(problem, vectors, lanes)
    pieces, longest_chunk = ceil_div(vectors, piece), problem.reducer.longest_chunk
    params = {"pieces": pieces, "piece_size": piece, **_strip_reading(problem, piece, lanes)}
    if lines * pieces >= profile.tuning.strips_per_core * profile.compute_units:
        most_splits = 1
    if problem.kept.fastest.strides[IN] != 1:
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
    distance = tuning.prefetch_bytes // problem.itemsize
    (rows, (stride, *_)), spacing = problem.reduced.fastest, problem.kept.fastest.strides[IN]
    if spacing != 1:
        return {"ahead": max(distance, lanes * spacing) if spacing < 2 * rows else 0}
    streamed = vectors >= tuning.streamed_vectors and problem.reduced.size > tuning.cached_streams
    if vectors * lanes > distance or rows <= PASS_ROWS:
        ahead = distance // PASS_ROWS  # along the row
    elif streamed:
        ahead = PASS_ROWS * stride
    else:
        ahead = min(rows, problem.reducer.longest_chunk) * stride
        ahead = max(ahead, distance) if stride <= vectors * lanes else ahead
    return {"streamed": int(streamed), "ahead": ahead}


def _strip_capacity(problem: ReduceProblem) -> int:
    tuning = problem.schedule.profile.tuning
    affordable = power_of_two_within(tuning.strip_bytes // (tuning.cpu_lanes * problem.reducer.lane_bytes))
    return min(tuning.strip_vectors, affordable)


def _strip_size(problem: ReduceProblem, vectors: int, lanes: int) -> int:
    """Cutting rows into strips shares them out with no partial totals, but narrow strips are slow to read."""
    fair = ceil_div(problem.kept.outer.size * vectors, problem.schedule.profile.workers)
    vector_bytes = lanes * problem.itemsize * max(problem.kept.fastest.strides[IN], 1)
    narrowest = ceil_div(problem.schedule.profile.tuning.strip_row_bytes, vector_bytes)
    return even_share(vectors, min(_strip_capacity(problem), max(fair, narrowest)))


def _launch_columns(
    problem: ReduceProblem, variant: str, columns: Axis, sharing: Sharing, params: Params
) -> None:
    spacing = columns.strides[IN]
    macros: Macros = {
        "LANES": _column_lanes(problem, columns.size),
        "ACCESS": "PLAIN",
        "STRIP": _strip_capacity(problem),
    }
    if spacing != 1:
        tuning = problem.schedule.profile.tuning
        longest = tuning.packed_cpu_byte_row if problem.itemsize == 1 else tuning.packed_cpu_row
        packed = spacing * (problem.reduced.fastest.size == spacing <= longest)
        macros = {
            **macros,
            "ACCESS": "SPACED",
            "PART_LENGTH": problem.reducer.longest_chunk,
            "PACKED": packed,
        }
    problem.launch(
        "strips", variant, problem.kept.outer, sharing, macros, {**common.column_params(columns), **params}
    )
