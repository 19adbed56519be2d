"""A pass whose work-items read every tap from global memory."""

from __future__ import annotations

from clarray_ops.core.arithmetic import ceil_div, even_share
from clarray_ops.core.layout import Axis, Space
from clarray_ops.core.schedule import Macros
from clarray_ops.primitives.resample.passes import Pass


def direct(job: Pass, vectors: bool) -> None:
    profile, lanes = job.schedule.profile, job.lanes if vectors else 1
    if job.y.taps is None:  # the kernel's inner loop is over y
        job = job._replace(y=job.x, x=job.y)
    y, x, count = job.y, job.x, ceil_div(job.channels.size, lanes)
    axes = [Axis(size, (*strides, 0, 0)) for size, strides in job.batch.axes]
    axes += [Axis(y.size, (0, y.out_stride, 1, 0)), Axis(x.size, (0, x.out_stride, 0, 1))]
    space = Space.of(axes, (*job.batch.origin, 0, 0)).ordered(lambda axis: abs(axis.strides[1]))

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
