"""Sorting and selecting where each work-item walks long runs."""

from __future__ import annotations

from collections.abc import Callable

from clarray_ops.engines.sort.job import Job
from clarray_ops.engines.sort.selection import room_for, select
from clarray_ops.plan.arithmetic import ceil_div, power_of_two_above, round_up


def variants(job: Job) -> dict[str, Callable[[Job], None]]:
    """Best first."""
    tuning = job.schedule.profile.tuning
    sorts: dict[str, Callable[[Job], None]] = {"ranks": _ranks} if job.length <= tuning.longest_ranked else {}
    sorts["digits"] = _digits
    if not room_for(job, tuning.strip_bytes):
        return sorts
    return (
        {"heap": _heap, **sorts} if job.length >= tuning.heap_share * job.kept else {**sorts, "heap": _heap}
    )


def _lanes(job: Job) -> int:
    """Of keys, which have at least four bytes. The widest have no vectors."""
    tuning, size = job.schedule.profile.tuning, max(job.source.layout.dtype.itemsize, 4)
    return 1 if size > 8 else min(tuning.cpu_lanes, max(2, tuning.register_bytes // size))


def _ranks(job: Job) -> None:
    profile, lines, lanes = job.schedule.profile, job.lines.size, _lanes(job)
    job.launch(
        "ranks", "ranks", [job.source, job.target], tasks=lines,
        per_group=profile.tasks_per_group(lines, job.length * max(job.length, job.entry_bytes)),
        macros={"LANES": lanes, "LONGEST": round_up(profile.tuning.longest_ranked, lanes)},
    )  # fmt: skip


def _digits(job: Job) -> None:
    profile, lines = job.schedule.profile, job.lines.size
    wanted = power_of_two_above(ceil_div(profile.compute_units, lines))
    piece = min(job.length, max(profile.tuning.shortest_sorted_piece, ceil_div(job.length, wanted)))
    whole, tasks = piece == job.length, lines * ceil_div(job.length, piece)
    per_group = profile.tasks_per_group(tasks, piece * job.entry_bytes) if whole else 1
    runs, spare = (job.entries(ceil_div(lines, per_group) * job.length) for _ in range(2))
    job.launch(
        "digits", "digits", [job.source, runs, spare, job.target if whole else None], tasks=tasks,
        per_group=per_group, piece=piece, last=whole,
    )  # fmt: skip
    for run, source, merged in [] if whole else job.passes(piece, runs, spare):
        job.launch(
            "merge_runs", "merge", [source, merged, None if merged else job.target], tasks=tasks, piece=piece,
            run=run, last=merged is None,
        )  # fmt: skip


def _heap(job: Job) -> None:
    profile, tuning = job.schedule.profile, job.schedule.profile.tuning
    macros = {
        "ROOM": tuning.large_room,
        "LANES": 1 if job.source.layout.dtype.kind == "c" else _lanes(job),
    }
    shortest = max(tuning.shortest_sorted_piece, tuning.heap_share * job.kept)
    select(job, "heap", 1, profile.compute_units, shortest, macros)
