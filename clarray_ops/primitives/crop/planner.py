"""Crops and blurs of an array of images."""

from __future__ import annotations

import struct

import numpy as np

from clarray_ops.arguments.filters import LARGEST_RADIUS
from clarray_ops.arguments.vision.crops import FARTHEST, Images, longest_side
from clarray_ops.core.arithmetic import ceil_div
from clarray_ops.core.elements import FLOAT32, FLOAT64, memory_type, parameter, value_type
from clarray_ops.core.schedule import Launch, Macros, Schedule, View
from clarray_ops.primitives.crop.arithmetic import Arithmetic
from clarray_ops.primitives.crop.launches import Geometry, Results, add_launch
from clarray_ops.primitives.remap.planner import lettered
from clarray_ops.reference.resampling import border_element


def plan_crop(schedule: Schedule, request: Images, source: View, boxes: View, *others: View) -> None:
    *given, target = others
    indices, flips = given[0] if request.indexed else None, given[-1] if request.flipped else None
    results, params, arithmetic = _images(schedule, request, source, target)
    x_is_width = request.layout.index("W") > request.layout.index("H")
    box_stride, edge_stride = _steps(boxes)
    params |= {
        "box_stride": box_stride, "edge_stride": 2 * edge_stride, "flips_y": int(not x_is_width),
        "y_edges" if x_is_width else "x_edges": edge_stride,
    }  # fmt: skip
    params["y_longest"], params["x_longest"] = map(longest_side, request.each.samplings)
    macros = {"GEOMETRY": "crop/boxes.h", **_reals("BOX", boxes), "FARTHEST": FARTHEST}
    for view, macro, stride in [(indices, "SOURCE", "index_stride"), (flips, "FLIP", "flip_stride")]:
        if view:
            macros[macro], params[stride] = memory_type(view.layout.dtype), sum(_steps(view))
    geometry = Geometry(macros, params, [], [source, target, boxes, indices, flips])
    add_launch(schedule, results, arithmetic.by_formula(request.each.samplings[0]), geometry)


def plan_blur(schedule: Schedule, request: Images, source: View, sigmas: View, target: View) -> None:
    """A row of weights for each axis of each sigma, and then the sums."""
    profile = schedule.profile
    results, params, arithmetic = _images(schedule, request, source, target)
    y_row, x_row = (2 * min(params[n], LARGEST_RADIUS) + 2 for n in ("y_n", "x_n"))
    count = sigmas.layout.size
    rows = schedule.scratch((count, y_row + x_row), arithmetic.real)
    params |= {"row_stride": (y_row + x_row) * (count > 1), "x_row": y_row}

    group_size = profile.small_group_size if profile.gpu else 1
    per_group = 1 if profile.gpu else profile.tasks_per_group(2 * count, y_row + x_row)
    own = {
        **params, "mode": arithmetic.params["mode"], "tasks": 2 * count, "tasks_per_group": per_group,
        "truncate": struct.pack("d", request.truncate), "sigma_stride": sum(_steps(sigmas)),
    }  # fmt: skip
    macros = {
        "REAL": value_type(arithmetic.real), **_reals("SIGMA", sigmas), "LARGEST_RADIUS": LARGEST_RADIUS,
        "DOUBLES": int(profile.float64),
    }  # fmt: skip
    wide = schedule.is_wide(*[x.layout.reach for x in (source, sigmas, rows, target)])
    groups = ceil_div(2 * count, group_size * per_group)
    schedule.launches.append(
        Launch("crop/gaussian", "gaussian", groups, group_size, wide, macros, own, [], [sigmas, rows])
    )

    data = source.layout.dtype
    copies = {"COPIES": 1} if data == request.dtype and (data.kind == "f" or data.itemsize == 8) else {}
    geometry = Geometry(
        {"GEOMETRY": "crop/sigmas.h", "BORDER": 0, **copies}, params, [], [source, target, rows]
    )
    add_launch(schedule, results, arithmetic.weighed_by("gaussians"), geometry)


def _images(
    schedule: Schedule, request: Images, source: View, target: View
) -> tuple[Results, dict[str, int], Arithmetic]:
    """The kernels' x is the later of H and W."""
    y, x = [letter for letter in request.layout if letter in "HW"]
    n, step = lettered(source.layout, request.layout)
    m, out_step = lettered(target.layout, request.result_layout)
    params = {
        "images": n["N"], "in_stride": step["N"], "out_stride": out_step["N"],
        "y_n": n[y], "y_stride": step[y], "y_m": m[y], "y_out_stride": out_step[y],
        "x_n": n[x], "x_stride": step[x], "x_m": m[x], "x_out_stride": out_step[x],
        "channel_stride": step["C"], "channel_out_stride": out_step["C"],
    }  # fmt: skip
    each = request.each
    blanks = np.broadcast_to(border_element(each), m["C"])
    mode = each.samplings[0].mode
    arithmetic = Arithmetic.of(schedule.profile, each, each.stages[0], source.layout.dtype, mode, blanks)
    return Results(m["N"], m[y], m[x], m["C"], abs(step["C"]) < abs(step[x])), params, arithmetic


def _steps(view: View) -> list[int]:
    return [step * (n > 1) for n, step in zip(view.layout.shape, view.layout.steps, strict=True)]


def _reals(name: str, view: View) -> Macros:
    """Doubles are read as their bits, on any device, and all else as floats."""
    dtype = view.layout.dtype
    memory, loaded = parameter(dtype, FLOAT32)
    return {name: memory} if dtype == FLOAT64 else {name: memory, f"LOAD_{name}(x)": loaded}
