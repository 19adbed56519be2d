"""A CPU's copy, in which a work-item moves long stretches."""

from __future__ import annotations

from clarray_ops.core.arithmetic import ceil_div, even_share
from clarray_ops.core.layout import WORD
from clarray_ops.core.schedule import Schedule
from clarray_ops.primitives.copy.walks import (
    CACHE_LINE,
    IN,
    Move,
    Walk,
    launch_walk,
    marked,
    nearness,
    points,
)


def runs(schedule: Schedule, job: Move) -> None:
    """The offsets count bytes."""
    tuning, itemsize = schedule.profile.tuning, job.source.layout.dtype.itemsize
    run, axes = job.space.fastest.size, list(job.space.outer.axes)
    if not axes or run > tuning.copy_stretch_bytes:
        axes.insert(0, job.space.fastest.every(itemsize, run // itemsize))
        run = itemsize
    long_enough = [axis.size >= tuning.copy_shortest_walk or run >= CACHE_LINE for axis in axes]
    walk = axes.pop(long_enough.index(True) if any(long_enough) else 0)
    most = max(1, tuning.copy_stretch_bytes // run)
    if run < CACHE_LINE <= abs(walk.strides[IN]):
        most = min(most, tuning.copy_scattered_steps)
    steps = even_share(walk.size, most)
    stretches = marked(walk.every(steps, ceil_div(walk.size, steps)), steps)
    visits = sorted([stretches, *(marked(axis, 0) for axis in axes)], key=nearness)
    per_group = schedule.profile.tasks_per_group(points(visits), steps * run)
    params = {"tasks_per_group": per_group, "walk_steps": steps, "run_bytes": run}
    launch = Walk(visits, walk, params, {"RUN": run if run <= WORD else 0})
    launch_walk(schedule, job, "copy/runs", "runs", launch, ceil_div(points(visits), per_group), 1)
