"""Sorting and selecting where each work-item walks long runs."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from clarray_ops.arguments.common import DType
from clarray_ops.core.arithmetic import ceil_div, power_of_two_above, round_up
from clarray_ops.core.elements import value_type
from clarray_ops.core.schedule import View
from clarray_ops.primitives.sort.problem import SortProblem
from clarray_ops.primitives.sort.selection import room_for, select

CHUNK_VECTORS = 8  # as in kernels/sort/bitonic.h
FEWEST_LANES = 4
SORTING, MERGING, RESTORING = range(3)  # the steps of kernels/sort/blocks.cl


def variants(problem: SortProblem) -> dict[str, Callable[[SortProblem], None]]:
    """Best first."""
    tuning = problem.schedule.profile.tuning
    sorts: dict[str, Callable[[SortProblem], None]] = (
        {"ranks": _ranks} if problem.length <= tuning.longest_ranked and not problem.varies else {}
    )
    code = _code_of(problem)
    # Digits win where a register holds few codes, and sooner if those are twice as wide as the keys.
    if (
        code is not None
        and tuning.register_bytes // code.itemsize >= FEWEST_LANES << problem.request.positions
    ):
        sorts["blocks"] = _blocks
    sorts["digits"] = _digits
    if code is not None:
        sorts["blocks"] = _blocks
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


def _piece(problem: SortProblem) -> int:
    """A length that gives each core a piece."""
    profile = problem.schedule.profile
    wanted = power_of_two_above(ceil_div(profile.compute_units, problem.lines.size))
    return min(problem.length, max(profile.tuning.shortest_sorted_piece, ceil_div(problem.length, wanted)))


def _code_of(problem: SortProblem) -> DType | None:
    """What networks would sort. None where that is no one word, or where a pass or two of digits do."""
    dtype = problem.source.layout.dtype
    if problem.request.positions:
        return np.dtype(np.int64) if dtype.itemsize == 4 and problem.length <= 2**32 else None
    return np.dtype(f"i{dtype.itemsize}") if dtype.kind != "c" and dtype.itemsize > 1 else None


def _blocks(problem: SortProblem) -> None:
    schedule, lines, code = problem.schedule, problem.lines.size, _code_of(problem)
    assert code is not None
    tuning = schedule.profile.tuning
    lanes = max(min(tuning.cpu_lanes, tuning.register_bytes // code.itemsize), FEWEST_LANES)
    piece, padded = (round_up(n, CHUNK_VECTORS * lanes) for n in (_piece(problem), problem.length))
    whole, tasks = piece == padded, lines * ceil_div(padded, piece)
    per_group = schedule.profile.tasks_per_group(tasks, piece * code.itemsize) if whole else 1
    runs, spare = (schedule.scratch((ceil_div(lines, per_group), padded), code) for _ in range(2))

    def launch(step: int, tasks: int, first: View, second: View, **own: int) -> None:
        problem.launch(
            "blocks", "blocks", [problem.source, first, second, problem.target], tasks=tasks, group=1,
            per_group=per_group, macros={"CODE": value_type(code), "LANES": lanes}, located=True, step=step,
            piece=piece, padded=padded, most_counted=tuning.widest_counted_range, **own,
        )  # fmt: skip

    launch(SORTING, tasks, runs, spare, last=whole)
    if whole:
        return
    for run, source, merged in problem.passes(piece, runs, spare):
        launch(MERGING, tasks, source, spare if source is runs else runs, run=run, last=merged is None)
    if problem.source.layout.dtype.kind == "f" and not problem.request.positions:
        launch(RESTORING, lines, runs, spare)


def _digits(problem: SortProblem) -> None:
    profile, lines, piece = problem.schedule.profile, problem.lines.size, _piece(problem)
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
