"""The first few positions of long lines; kernels/sort/selecting.h explains the terms."""

from __future__ import annotations

from clarray_ops.core.arithmetic import ceil_div, power_of_two_within
from clarray_ops.core.schedule import Macros
from clarray_ops.primitives.sort.problem import SortProblem


def room_for(problem: SortProblem, most_bytes: int) -> int:
    """For the candidates. It is 0 if the problem is not one for a selection."""
    tuning, most = problem.schedule.profile.tuning, power_of_two_within(most_bytes // problem.entry_bytes)
    rooms = [min(room, most) for room in (tuning.small_room, tuning.large_room)]
    return next((room for room in rooms if 2 * problem.kept <= room), 0) if problem.request.positions else 0


def select(problem: SortProblem, kernel: str, group: int, wanted: int, shortest: int, macros: Macros) -> None:
    """Lines are cut until there are `wanted` tasks, but not into pieces shorter than `shortest`."""
    profile, lines = problem.schedule.profile, problem.lines.size
    piece = min(problem.length, max(shortest, ceil_div(problem.length, ceil_div(wanted, lines))))
    pieces = ceil_div(problem.length, piece)
    runs = problem.entries(lines * pieces * problem.kept) if pieces > 1 else None
    bytes_per_task = piece * problem.source.layout.dtype.itemsize
    problem.launch(
        kernel, kernel, [problem.source, runs or problem.target], tasks=lines * pieces, group=group,
        per_group=1 if profile.gpu else profile.tasks_per_group(lines * pieces, bytes_per_task),
        macros=macros, piece=piece, pieces=pieces, last=runs is None,
    )  # fmt: skip
    if runs is not None:
        problem.launch(
            kernel, kernel, [runs, problem.target], tasks=lines, group=group, macros=macros,
            length=pieces * problem.kept, piece=pieces * problem.kept, second=1, last=1,
        )  # fmt: skip
