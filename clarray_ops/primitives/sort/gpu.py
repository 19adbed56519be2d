"""Sorting and selecting where work-items run side by side."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from clarray_ops.core.arithmetic import ceil_div, power_of_two_above
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.primitives.sort import radix
from clarray_ops.primitives.sort.problem import SortProblem
from clarray_ops.primitives.sort.selection import room_for, select

FEW_ITEMS = (3, 7)  # for lines that short


def variants(problem: SortProblem) -> dict[str, Callable[[SortProblem], None]]:
    """Best first."""
    profile = problem.schedule.profile
    room = room_for(problem, profile.local_share)
    sorts: dict[str, Callable[[SortProblem], None]] = {"tiles": _tiles}
    if tiling := radix.tiling_of(problem):
        is_faster = radix.pays(problem, tiling)
        sorts = {"radix": radix.sort, **sorts} if is_faster else {**sorts, "radix": radix.sort}
    if room and problem.length >= max(profile.tuning.shortest_sieve, 4 * room):
        return {"sieve": _sieve, **sorts}
    return {**sorts, "sieve": _sieve} if room else sorts


def _tile_shape(profile: DeviceProfile, problem: SortProblem) -> tuple[int, int]:
    """Work-items, and the entries of each."""
    group, tuning = profile.group_size, profile.tuning
    budget = min(tuning.sort_tile_bytes, profile.local_bytes * 7 // 8)
    while True:
        items = min(tuning.sort_items, (budget // group - 2 * problem.index_bytes) // problem.entry_bytes)
        if items >= min(FEW_ITEMS[-1], tuning.sort_items) or group == 1:
            items -= 1 - items % 2
            return group, min(
                [items, *(few for few in FEW_ITEMS if few >= problem.length and not problem.varies)]
            )
        group //= 2


def _tiles(problem: SortProblem) -> None:
    group, items = _tile_shape(problem.schedule.profile, problem)
    lines, tile, macros = problem.lines.size, group * items, {"ITEMS": items}
    team, pieces = (
        min(group, power_of_two_above(ceil_div(problem.length, items))),
        ceil_div(problem.length, tile),
    )
    across = bool(problem.lines.axes) and problem.lines.fastest.strides[0] < abs(problem.along.strides[0])
    runs, groups = (
        problem.entries(lines * problem.length) if pieces > 1 else None,
        ceil_div(lines, group // team),
    )
    problem.launch(
        "tiles", "tiles", [problem.source, runs, None if runs else problem.target], tasks=groups * pieces,
        group=group, macros=macros, lines=groups, all_lines=lines, team=team, piece=tile, last=runs is None,
        across=across, neighbours=group // team if across else team * items,
    )  # fmt: skip
    if runs is None:
        return
    tasks, searchers = lines * pieces, problem.schedule.profile.small_group_size
    splits = problem.schedule.scratch((2 * tasks,), np.dtype(f"i{problem.index_bytes}"))
    for run, source, merged in problem.passes(tile, runs):
        problem.launch(
            "splits", "merge", [source, splits], tasks=2 * tasks, group=searchers, per_group=searchers,
            located=False, piece=tile, run=run,
        )  # fmt: skip
        problem.launch(
            "merge_tiles", "merge", [source, splits, merged, None if merged else problem.target], tasks=tasks,
            group=group, macros=macros, piece=tile, run=run, last=merged is None,
        )  # fmt: skip


def _sieve(problem: SortProblem) -> None:
    profile = problem.schedule.profile
    group, items = profile.small_group_size, profile.tuning.sieve_items
    room = room_for(problem, profile.local_share)
    shortest = max(4 * group * items, 8 * room)
    select(problem, "sieve", group, profile.workers // group, shortest, {"ROOM": room, "ITEMS": items})
