"""The first few positions of long lines; kernels/sort/selecting.h explains the terms."""

from __future__ import annotations

from clarray_ops.engines.sort.job import Job
from clarray_ops.plan.arithmetic import ceil_div, power_of_two_within
from clarray_ops.plan.schedule import Macros


def room_for(job: Job, most_bytes: int) -> int:
    """For the candidates. It is 0 if the job is not one for a selection."""
    tuning, most = job.schedule.profile.tuning, power_of_two_within(most_bytes // job.entry_bytes)
    rooms = [min(room, most) for room in (tuning.small_room, tuning.large_room)]
    return next((room for room in rooms if 2 * job.kept <= room), 0) if job.request.positions else 0


def select(job: Job, kernel: str, group: int, wanted: int, shortest: int, macros: Macros) -> None:
    """Lines are cut until there are `wanted` tasks, but not into pieces shorter than `shortest`."""
    profile, lines = job.schedule.profile, job.lines.size
    piece = min(job.length, max(shortest, ceil_div(job.length, ceil_div(wanted, lines))))
    pieces = ceil_div(job.length, piece)
    runs = job.entries(lines * pieces * job.kept) if pieces > 1 else None
    bytes_per_task = piece * job.source.layout.dtype.itemsize
    job.launch(
        kernel, kernel, [job.source, runs or job.target], tasks=lines * pieces, group=group, macros=macros,
        per_group=1 if profile.gpu else profile.tasks_per_group(lines * pieces, bytes_per_task),
        piece=piece, pieces=pieces, last=runs is None,
    )  # fmt: skip
    if runs is not None:
        job.launch(
            kernel, kernel, [runs, job.target], tasks=lines, group=group, macros=macros,
            length=pieces * job.kept, piece=pieces * job.kept, second=1, last=1,
        )  # fmt: skip
