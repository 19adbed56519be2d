"""The sort engine: a stable order along one axis, or the first few of it."""

from __future__ import annotations

from clarray_ops.arguments.sorting import Sorting
from clarray_ops.engines.sort import cpu, gpu
from clarray_ops.engines.sort.job import Job
from clarray_ops.plan.schedule import Schedule, View


def plan(schedule: Schedule, request: Sorting, source: View, target: View) -> None:
    job = Job.of(schedule, request, source, target)
    schedule.choose((gpu if schedule.profile.gpu else cpu).variants(job))(job)
