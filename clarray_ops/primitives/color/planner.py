"""The one launch of a conversion."""

from __future__ import annotations

import math

from clarray_ops.arguments.vision.colors import CHANNELS, Conversion
from clarray_ops.core.arithmetic import ceil_div, even_share
from clarray_ops.core.layout import WORD, Axis, Space
from clarray_ops.core.schedule import Launch, Schedule, View
from clarray_ops.primitives.color.images import WORD_TYPES, Images
from clarray_ops.primitives.color.models import model_macros, operations


def convert(schedule: Schedule, request: Conversion, source: View, target: View) -> Launch:
    profile, tuning = schedule.profile, schedule.profile.tuning
    layouts = target.layout, source.layout
    sides = Images.of(request.target, target.layout), Images.of(request.source, source.layout)
    x, y, batch = _axes(request, *sides)
    is_dense = all(side.is_dense(step) for side, step in zip(sides, x.strides, strict=True))
    variant = schedule.choose({name: name for name in ["vectors"] * is_dense + ["general"]})

    itemsize, rows = max(layout.dtype.itemsize for layout in layouts), max(side.rows for side in sides)
    gathers = request.target.axis is None and CHANNELS[request.target.space] > 0
    macros = {**model_macros(request), "FORMS": 2, "ROWS": rows, "GATHERS": int(gathers)}
    macros["COLOR_CPU"] = int(not profile.gpu)
    alignments = [
        side.alignment(layout, x.strides[k], x.size, [y.strides[k], *batch.steps_in(k)])
        for k, (side, layout) in enumerate(zip(sides, layouts, strict=True))
    ]
    if profile.gpu:
        # Stores that leave gaps between neighbouring work-items are slow, and the narrower the slower.
        words = [math.gcd(WORD, alignment) for alignment in alignments]
        reach = min(tuning.color_bytes, 2 * min(words)) // itemsize
        if sides[0].is_interleaved(x.strides[0]):
            reach = min(reach, min(tuning.interleaved_color_bytes, words[0]) // target.layout.dtype.itemsize)
        lanes, steps = max(2, reach if variant == "vectors" else 0), 1
    else:
        lanes = tuning.cpu_lanes
        steps = even_share(ceil_div(x.size, lanes), ceil_div(tuning.copy_stretch_bytes, lanes * itemsize))
    for k, name in enumerate(("INTO", "FROM")):
        macros |= sides[k].macros(name, x.strides[k])
        macros[f"{name}_WORD"] = WORD_TYPES[math.gcd(WORD, alignments[k]) if profile.gpu else 1]
        if variant == "general" and (is_dense or profile.gpu):
            macros[f"{name}_DENSE"] = 0

    stretches, bands = ceil_div(x.size, steps * lanes), y.size // rows
    tasks = stretches * bands * batch.size
    group = profile.small_group_size if profile.gpu else 1
    work = min(x.size, steps * lanes) * rows * operations(request)
    per_group = group if profile.gpu else profile.tasks_per_group(tasks, work)
    params = {
        "tasks": tasks, "tasks_per_group": per_group, "stretches": stretches, "bands": bands,
        "reach": steps * lanes, "width": x.size, "height": y.size,
    }  # fmt: skip
    for k, name in enumerate(("out", "in")):
        params |= {f"{name}_x": x.strides[k], f"{name}_y": y.strides[k], f"{name}_channel": sides[k].channel}
    wide = schedule.is_wide(tasks, x.size, y.size * 2, *[2 * layout.reach for layout in layouts])
    return Launch(
        "color/convert", variant, ceil_div(tasks, per_group), group, wide, {**macros, "LANES": lanes}, params,
        [(batch,)], [source, target],
    )  # fmt: skip


def _axes(request: Conversion, target: Images, source: Images) -> tuple[Axis, Axis, Space]:
    """x, y and all the others, with the target's form first. Without a frame, any axes will do."""
    axes = list(map(Axis, request.pixels, zip(target.steps, source.steps, strict=True)))
    origin = target.origin, source.origin
    if request.has_frame:
        return axes[-1], axes[-2], Space.of(axes[:-2], origin).in_memory_order()
    space = Space.of(axes, origin).in_memory_order()
    return space.fastest, space.outer.fastest, space.outer.outer
