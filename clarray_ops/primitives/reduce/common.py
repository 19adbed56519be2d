"""What the variants for GPUs and for CPUs have in common."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TypeAlias

from clarray_ops.core.elements import vector_access
from clarray_ops.core.layout import Axis, Space
from clarray_ops.core.schedule import Macros, Params
from clarray_ops.primitives.reduce.sharing import Sharing, Work, share
from clarray_ops.primitives.reduce.stages import IN, OUT, POSITION, ReduceProblem

# By name and best first: whether a variant suits the problem, and the function that plans it.
Variants: TypeAlias = dict[str, tuple[bool, Callable[[ReduceProblem], None]]]
ShareColumns: TypeAlias = Callable[[ReduceProblem, int, int], Sharing]
LaunchColumns: TypeAlias = Callable[[ReduceProblem, str, Axis, Sharing, Params], None]


def vectors(problem: ReduceProblem, lanes: int, kept: Space, reduced: Space, *strides: int) -> Macros:
    """For vectors that start at the points of these spaces, and at multiples of `strides` from there."""
    steps = [
        kept.origin[IN] + reduced.origin[IN],
        *kept.steps_in(IN)[1:],
        *reduced.steps_in(IN)[1:],
        *strides,
    ]
    gpu = problem.schedule.profile.gpu and lanes > 1
    return {"LANES": lanes, "ACCESS": vector_access(gpu, problem.source.layout, lanes, steps)}


def general(problem: ReduceProblem) -> None:
    along_rows(problem, "general", 1)


def along_rows(
    problem: ReduceProblem, variant: str, lanes: int, ahead: int = 0, may_split: bool = True
) -> None:
    inner, segments, reducer = problem.reduced.fastest, problem.reduced.outer, problem.reducer
    gpu, has_operands = problem.schedule.profile.gpu, problem.mask or problem.center
    work = Work(
        problem.kept.size,
        segments.size,
        inner.size // lanes,
        lanes * problem.itemsize,
        reducer.longest_chunk if gpu or has_operands else reducer.longest_run,
        problem.most_partials if may_split and not problem.partial else 1,
        lanes * reducer.lane_bytes,
        total_bytes=reducer.total_bytes,
    )
    team_is_minor = not 0 < problem.kept.fastest.strides[IN] < inner.strides[IN]
    sharing = share(problem.schedule.profile, work, team_is_minor)
    first = problem.with_partials(sharing.splits) if sharing.splits > 1 else problem
    macros = {**vectors(problem, lanes, problem.kept, segments), "MASKED": int(problem.mask is not None)}
    if lanes > 1 and inner.strides[IN] != 1:
        macros.update({"ACCESS": "SPACED", "GAPS": 1})
    if not gpu and reducer.settled is not None and positions_rise(problem.reduced):
        macros["SETTLED"] = reducer.settled
    params = {"rest": inner.size % lanes, "split_stride": 1, "ahead": ahead}
    first.launch("rows", variant, first.kept, sharing, macros, params)
    if first is not problem:
        problem.merge(first, sharing.splits)


def positions_rise(reduced: Space) -> bool:
    """In the order of reading. Reducers without positions have zeros."""
    steps = [0, *reduced.steps_in(POSITION)[1:]]
    return steps == sorted(steps)


def across_columns(
    problem: ReduceProblem, variant: str, share_columns: ShareColumns, launch: LaunchColumns
) -> None:
    columns = problem.kept.fastest.size
    sharing = share_columns(problem, columns, problem.most_partials)
    first = problem.with_partials(sharing.splits, columns) if sharing.splits > 1 else problem
    launch(first, variant, first.kept.fastest, sharing, {"split_stride": columns})
    if first is not problem:
        problem.merge(first, sharing.splits, columns)


def is_narrow(problem: ReduceProblem, lanes: int) -> bool:
    tuning, inner, columns = problem.schedule.profile.tuning, problem.reduced.fastest, problem.kept.fastest
    rows_per_line = lanes // math.gcd(lanes, columns.size)
    return (
        columns.strides[IN] == 1
        and inner.strides[IN] == columns.size < tuning.narrow_columns
        and 1 < rows_per_line < min(problem.most_partials, inner.size // tuning.fewest_slots_per_item)
    )


def narrow_columns(
    problem: ReduceProblem, lanes: int, share_columns: ShareColumns, launch: LaunchColumns
) -> None:
    """Read several rows as one line of whole vectors. Each row of that line leaves a partial total."""
    inner, columns = problem.reduced.fastest, problem.kept.fastest.size
    rows = lanes // math.gcd(lanes, columns)
    lines, left_over = divmod(inner.size, rows)
    segments = problem.reduced.outer
    whole = problem._replace(reduced=Space((inner.every(rows, lines), *segments.axes), segments.origin))
    sharing = share_columns(whole, rows * columns, (problem.most_partials - 1) // rows)
    parts = sharing.splits * rows + bool(left_over)

    first = whole.with_partials(parts, columns)
    params = {"split_stride": rows * columns, "period": columns, "period_stride": inner.strides[POSITION]}
    launch(first, "narrow column", Axis(rows * columns, (1, 1)), sharing, params)
    if left_over:
        rest = Space((inner.every(1, left_over), *segments.axes), segments.origin).moved(inner, lines * rows)
        general(first._replace(reduced=rest, kept=first.kept.moved(Axis(parts, (0, columns)), parts - 1)))
    problem.merge(first, parts, columns)


def column_params(columns: Axis) -> Params:
    return {
        "columns": columns.size,
        "column_in_stride": columns.strides[IN],
        "column_out_stride": columns.strides[OUT],
    }
