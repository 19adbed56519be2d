"""The variants for a GPU, whose neighbouring work-items read neighbouring words."""

from __future__ import annotations

from functools import partial

from clarray_ops.core.arithmetic import ceil_div, power_of_two_within
from clarray_ops.core.layout import WORD, Axis
from clarray_ops.core.schedule import Macros, Params
from clarray_ops.primitives.reduce import common, words
from clarray_ops.primitives.reduce.sharing import Sharing, Work, share
from clarray_ops.primitives.reduce.stages import IN, POSITION, ReduceProblem

LOCAL_BANK_BYTES = 32  # rows of a multiple of this size would all start in a few banks of local memory


def variants(problem: ReduceProblem) -> common.Variants:
    if not problem.reducer.vectors:
        return {}
    lanes, inner, columns = _lanes(problem), problem.reduced.fastest, problem.kept.fastest
    rows_are_runs = inner.strides[IN] == 1 or inner.size == 1
    short = (
        inner.size == problem.reduced.size <= problem.schedule.profile.tuning.short_row
        and columns.size >= lanes
    )
    short = short and columns.strides[IN] == inner.size and _rows_per_tile(problem) > 0
    short = short and inner.size * problem.itemsize % LOCAL_BANK_BYTES != 0
    long = inner.size >= problem.schedule.profile.tuning.fewest_slots_per_item * WORD
    pixels = columns.strides[IN] == 1 and columns.size > 1 and long and words.suits(problem, columns.size)
    return {
        "short row": (rows_are_runs and short, _short_rows),
        "window": (_is_window(problem), _windows),
        "row": (rows_are_runs and inner.size >= lanes, _rows),
        "pixels": (pixels, lambda _: words.plan(problem, "pixels", columns.size)),
        "narrow column": (common.is_narrow(problem, lanes), _narrow_columns),
        "column": (columns.strides[IN] == 1 and columns.size >= lanes, _columns),
    }


def _is_window(problem: ReduceProblem) -> bool:
    """Whether an output has a few short lines of elements, as in pooling, and words serve neither axis."""
    tuning, lanes = problem.schedule.profile.tuning, _lanes(problem)
    reduced, inner, columns = problem.reduced, problem.reduced.fastest, problem.kept.fastest
    is_small = (
        len(reduced.axes) <= 2 and inner.size <= tuning.widest_window and reduced.size <= tuning.short_row
    )
    has_columns = columns.strides[IN] == 1 and columns.size >= lanes
    is_row = len(reduced.axes) < 2 and inner.strides[IN] == 1 and inner.size >= lanes
    return is_small and problem.kept.size >= tuning.fewest_windows and not (has_columns or is_row)


def _windows(problem: ReduceProblem) -> None:
    outputs, group = problem.kept.size, problem.schedule.profile.group_size
    sharing = Sharing(1, ceil_div(outputs, group), group, {"outputs": outputs})
    macros: Macros = {
        **words.in_registers(problem),
        "LANES": 1,
        "ACCESS": "PLAIN",
        "WIDTH": problem.reduced.fastest.size,
        "IN_ORDER": int(common.positions_rise(problem.reduced)),
    }
    lines = problem.reduced.outer.fastest
    params = {
        "units": lines.size,
        "line_stride": lines.strides[IN],
        "line_position_stride": lines.strides[POSITION],
    }
    problem.launch("windows", "window", problem.kept, sharing, macros, params)


def _lanes(problem: ReduceProblem) -> int:
    affordable = power_of_two_within(
        problem.schedule.profile.tuning.accumulator_bytes // problem.reducer.lane_bytes
    )
    return min(WORD // problem.itemsize, affordable)


def _rows(problem: ReduceProblem) -> None:
    """Very long rows of large elements are quicker with a total for each lane."""
    is_long = problem.reduced.size > problem.schedule.profile.tuning.longest_row_of_words
    if not (is_long and problem.itemsize >= 4) and words.suits(problem, 1):
        words.plan(problem, "row", 1)
    else:
        common.along_rows(problem, "row", _lanes(problem))


def _columns(problem: ReduceProblem) -> None:
    # Misaligned small elements take so many registers that few large groups would fit a compute unit.
    share_columns = partial(_share_columns, small_groups=problem.itemsize < 4)
    common.across_columns(problem, "column", share_columns, _launch_columns)


def _narrow_columns(problem: ReduceProblem) -> None:
    common.narrow_columns(problem, _lanes(problem), _share_columns, _launch_columns)


def _share_columns(
    problem: ReduceProblem, columns: int, most_splits: int, small_groups: bool = False
) -> Sharing:
    lanes = _lanes(problem)
    vectors = ceil_div(columns, lanes)
    work = Work(
        problem.kept.outer.size * vectors,
        problem.reduced.outer.size,
        problem.reduced.fastest.size,
        lanes * problem.itemsize,
        problem.reducer.longest_chunk,
        most_splits,
        small_groups=small_groups,
        total_bytes=problem.reducer.total_bytes,
    )
    sharing = share(problem.schedule.profile, work, team_is_minor=False)
    return sharing._replace(params={**sharing.params, "pieces": vectors, "piece_size": 1})


def _launch_columns(
    problem: ReduceProblem, variant: str, columns: Axis, sharing: Sharing, params: Params
) -> None:
    macros = common.vectors(problem, _lanes(problem), problem.kept.outer, problem.reduced, columns.size)
    tuning, is_light = problem.schedule.profile.tuning, problem.reducer.lane_bytes <= 4 * problem.itemsize
    is_short = tuning.column_batch < problem.reduced.size <= tuning.longest_batched_column
    if problem.itemsize >= 4 and is_light and is_short:
        macros = {**macros, "BATCH": tuning.column_batch}
    problem.launch(
        "columns", variant, problem.kept.outer, sharing, macros, {**common.column_params(columns), **params}
    )


def _tile_elements(problem: ReduceProblem) -> int:
    profile = problem.schedule.profile
    return min(profile.tuning.short_row_tile_bytes, profile.local_share) // problem.itemsize


def _rows_per_tile(problem: ReduceProblem) -> int:
    """A multiple of WORD, so that all tiles are aligned alike, and of the group if that many fit."""
    rows, group = _tile_elements(problem) // problem.reduced.size, problem.schedule.profile.small_group_size
    return rows - rows % (max(group, WORD) if rows >= group else WORD)


def _short_rows(problem: ReduceProblem) -> None:
    columns, lines, rows = problem.kept.fastest, problem.kept.outer, _rows_per_tile(problem)
    pieces = ceil_div(columns.size, rows)
    params = {"pieces": pieces, "piece_size": rows, "slots": problem.reduced.size}
    sharing = Sharing(1, lines.size * pieces, problem.schedule.profile.small_group_size, params)
    macros = {
        **common.vectors(problem, WORD // problem.itemsize, lines, problem.reduced.outer),
        "TILE": _tile_elements(problem),
    }
    problem.launch("short_rows", "short row", lines, sharing, macros, common.column_params(columns))
