"""Passes whose work-items read every tap from global memory."""

from __future__ import annotations

from clarray_ops.core.arithmetic import ceil_div, even_share, power_of_two_above, power_of_two_within
from clarray_ops.core.layout import Axis, Space
from clarray_ops.core.schedule import Macros
from clarray_ops.primitives.resample.passes import COMPILED_PIXELS, Pass


def direct(job: Pass, vectors: bool) -> None:
    profile, lanes = job.schedule.profile, job.lanes if vectors else 1
    if job.y.taps is None:  # the kernel's inner loop is over y
        job = job._replace(y=job.x, x=job.y)
    y, x, count = job.y, job.x, ceil_div(job.channels.size, lanes)
    space = _positions(job)
    vector_bytes = lanes * job.conversions.work.itemsize
    steps = 1 if profile.gpu else even_share(count, ceil_div(profile.tuning.line_bytes, vector_bytes))
    packs = ceil_div(count, steps)
    tasks, group, per_group = space.size * packs, profile.group_size, 1
    if not profile.gpu:
        group, per_group = 1, profile.tasks_per_group(tasks, steps * vector_bytes * y.width * x.width)
    macros: Macros = {
        "LANES": lanes,
        "ACCESS": job.access(lanes, x.in_stride, job.channels.size),
        "LONG": int(job.long),
    }
    params = {"tasks": tasks, "tasks_per_group": per_group, "packs": packs, "pack_steps": steps}
    variant = "direct" if vectors else "general"
    job.launch("direct", variant, ceil_div(tasks, group * per_group), group, space, macros, params)


def dots(job: Pass) -> None:
    """For a long pass of one axis. The order of its sums depends on nothing but the number of taps."""
    job, profile = job._replace(y=job.x, x=job.y), job.schedule.profile
    y, space, group, team = job.y, _positions(job), 1, 1
    tasks = space.size * job.channels.size
    if profile.gpu:
        group = getattr(profile, "untuned", profile).group_size  # since `tune` may change no bit
        group = min(group, power_of_two_within(profile.max_group_size))
        team = min(group, power_of_two_above(ceil_div(y.width, profile.tuning.team_taps)))
    per_group = group // team if profile.gpu else profile.tasks_per_group(tasks, y.width * 4)
    macros: Macros = {
        "LANES": 1 if profile.gpu else job.lanes,
        "ACCESS": "PLAIN",
        "LONG": 1,
        "SPACING": y.in_stride if y.in_stride in COMPILED_PIXELS and not profile.gpu else "ANY",
    }
    params = {"tasks": tasks, "tasks_per_group": per_group, "packs": job.channels.size, "team": team}
    job.launch("dots", "dots", ceil_div(tasks, per_group), group, space, macros, params)


def _positions(job: Pass) -> Space:
    axes = [Axis(size, (*strides, 0, 0)) for size, strides in job.batch.axes]
    axes += [Axis(job.y.size, (0, job.y.out_stride, 1, 0)), Axis(job.x.size, (0, job.x.out_stride, 0, 1))]
    return Space.of(axes, (*job.batch.origin, 0, 0)).ordered(lambda axis: abs(axis.strides[1]))
