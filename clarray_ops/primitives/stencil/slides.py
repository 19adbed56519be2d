"""A long box along one axis, for kernels/stencil/slide.cl."""

from __future__ import annotations

from clarray_ops.core.arithmetic import ceil_div
from clarray_ops.core.elements import BYTE
from clarray_ops.primitives.stencil.geometry import Geometry, Line
from clarray_ops.primitives.stencil.problem import StencilProblem


def slide(problem: StencilProblem) -> None:
    profile, (x, y, others, channels) = problem.profile, problem.geometry
    if not x.is_plain:  # each row is walked by itself, and a pixel is a strip
        pixel = Line(-1, channels, channels, in_stride=1, out_stride=1)
        along = x._replace(in_stride=channels, out_stride=channels)
        problem = problem._replace(geometry=Geometry(pixel, along, [y, *others]))
    geometry, rows = problem.geometry, profile.tuning.slide_rows
    size, itemsize = geometry.y.window.size, problem.cells.dtype.itemsize
    lanes = min(problem.lanes, 4) if profile.gpu else problem.lanes
    lanes = lanes if geometry.width >= lanes else 1
    vectors = 1 if profile.gpu else max(1, profile.tuning.cpu_stencil_row_bytes // (problem.lanes * itemsize))
    strips = geometry.tiles(lanes * vectors, size)
    per_group = problem.per_group(strips.size, size * min(lanes * vectors, geometry.width), own=True)
    checkpoints = ceil_div(min(size, geometry.y.m), rows) - 1
    owners = strips.size if profile.gpu else ceil_div(strips.size, per_group)
    nbytes = owners * checkpoints * vectors * lanes * itemsize
    problem.launch(
        "slide", "slide", strips, [],
        [problem.source, problem.schedule.scratch((nbytes,), BYTE) if nbytes else None, problem.target],
        {**problem.reading(lanes, geometry.width), "PUT_WIDTH": lanes, "ROWS": rows, "VECTORS": vectors},
        {"size": size, "checkpoints": checkpoints}, per_group,
    )  # fmt: skip
