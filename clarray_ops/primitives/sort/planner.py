"""A stable order along one axis, or the first few of it."""

from __future__ import annotations

from clarray_ops.arguments.sorting import Sorting
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.primitives.sort import cpu, gpu
from clarray_ops.primitives.sort.problem import SortProblem


def plan(
    schedule: Schedule, request: Sorting, source: View, target: View, *, varies: bool = False,
    key_bytes: range | None = None,
) -> None:  # fmt: skip
    """The keywords are what a caller may know of the fields of `SortProblem`."""
    problem = SortProblem.of(schedule, request, source, target)
    problem = problem._replace(varies=varies, key_bytes=key_bytes or problem.key_bytes)
    schedule.choose((gpu if schedule.profile.gpu else cpu).variants(problem))(problem)
