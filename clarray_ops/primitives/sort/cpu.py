"""Sorting and selecting where each work-item walks long runs."""

from __future__ import annotations

from collections.abc import Callable

from clarray_ops.core.arithmetic import ceil_div, power_of_two_above, round_up
from clarray_ops.primitives.sort.problem import SortProblem
from clarray_ops.primitives.sort.selection import room_for, select


def variants(problem: SortProblem) -> dict[str, Callable[[SortProblem], None]]:
    """Best first."""
    tuning = problem.schedule.profile.tuning
    sorts: dict[str, Callable[[SortProblem], None]] = (
        {"ranks": _ranks} if problem.length <= tuning.longest_ranked and not problem.varies else {}
    )
    sorts["digits"] = _digits
    if not room_for(problem, tuning.strip_bytes):
        return sorts
    return (
        {"heap": _heap, **sorts}
        if problem.length >= tuning.heap_share * problem.kept
        else {**sorts, "heap": _heap}
    )


def _lanes(problem: SortProblem) -> int:
    """Of keys, which have at least four bytes. The widest have no vectors."""
    tuning, size = problem.schedule.profile.tuning, max(problem.source.layout.dtype.itemsize, 4)
    return 1 if size > 8 else min(tuning.cpu_lanes, max(2, tuning.register_bytes // size))


def _ranks(problem: SortProblem) -> None:
    profile, lines, lanes = problem.schedule.profile, problem.lines.size, _lanes(problem)
    problem.launch(
        "ranks", "ranks", [problem.source, problem.target], tasks=lines,
        per_group=profile.tasks_per_group(lines, problem.length * max(problem.length, problem.entry_bytes)),
        macros={"LANES": lanes, "LONGEST": round_up(profile.tuning.longest_ranked, lanes)},
    )  # fmt: skip


def _digits(problem: SortProblem) -> None:
    profile, lines = problem.schedule.profile, problem.lines.size
    wanted = power_of_two_above(ceil_div(profile.compute_units, lines))
    piece = min(problem.length, max(profile.tuning.shortest_sorted_piece, ceil_div(problem.length, wanted)))
    whole, tasks = piece == problem.length, lines * ceil_div(problem.length, piece)
    per_group = profile.tasks_per_group(tasks, piece * problem.entry_bytes) if whole else 1
    runs, spare = (problem.entries(ceil_div(lines, per_group) * problem.length) for _ in range(2))
    problem.launch(
        "digits", "digits", [problem.source, runs, spare, problem.target if whole else None], tasks=tasks,
        per_group=per_group, piece=piece, last=whole,
    )  # fmt: skip
    for run, source, merged in [] if whole else problem.passes(piece, runs, spare):
        problem.launch(
            "merge_runs", "merge", [source, merged, None if merged else problem.target], tasks=tasks,
            piece=piece, run=run, last=merged is None,
        )  # fmt: skip


def _heap(problem: SortProblem) -> None:
    profile, tuning = problem.schedule.profile, problem.schedule.profile.tuning
    macros = {
        "ROOM": tuning.large_room,
        "LANES": 1 if problem.source.layout.dtype.kind == "c" else _lanes(problem),
    }
    shortest = max(tuning.shortest_sorted_piece, tuning.heap_share * problem.kept)
    select(problem, "heap", 1, profile.compute_units, shortest, macros)
