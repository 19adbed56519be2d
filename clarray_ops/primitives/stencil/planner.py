"""Which kernels a stencil gets, and the copies that give them rows without gaps."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial

from clarray_ops.arguments.stencils import BINARY, Stencil
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.primitives.copy.transfer import transfer
from clarray_ops.primitives.stencil import cells, tiles
from clarray_ops.primitives.stencil.binary import erode
from clarray_ops.primitives.stencil.geometry import Geometry, lines_of
from clarray_ops.primitives.stencil.levels import by_levels
from clarray_ops.primitives.stencil.problem import StencilProblem
from clarray_ops.primitives.stencil.slides import slide
from clarray_ops.primitives.stencil.walks import walk, walked_geometry

SHORTEST_ROW = 8  # shorter ones, such as the colours of a pixel, are worth a transposed copy ...
LONG_AXIS = 32  # ... in which an axis of this length is the row
MOST_PADDING = 4  # times their length, by which rows may grow in the copies that hold long chords


def plan(schedule: Schedule, request: Stencil, source: View, *operands: View) -> None:
    *others, target = operands
    second = others[0] if others else None
    if request.kind in BINARY and second:
        _masked(schedule, request, source, second, target)
        return
    geometry = Geometry.in_rows(lines_of(request, source.layout, target.layout))
    if geometry is None:
        _through_copies(schedule, request, source, others, target)
        return
    if geometry.width < SHORTEST_ROW and max(request.shape, default=0) >= LONG_AXIS:
        _through_copies(schedule, request, source, others, target, request.shape.index(max(request.shape)))
        return
    problem = StencilProblem(
        schedule, request, geometry, _cells(schedule, request, source, second), source, target, second
    )
    schedule.choose({name: launcher for name, launcher in _variants(problem).items() if launcher})()


def _cells(schedule: Schedule, request: Stencil, source: View, second: View | None) -> cells.Cells:
    data = source.layout.dtype
    if request.kind in BINARY:
        return cells.truth_cells(data, request.dtype)
    if request.kind == "mean":
        return cells.mean_cells(schedule.profile, request, data)
    if second is None:
        return cells.ordered_cells(request, data)
    if request.kind == "weighted":
        return cells.weighted_cells(schedule.profile, request, data, second.layout.dtype)
    return cells.raised_cells(request, data, second.layout.dtype)


def _variants(problem: StencilProblem) -> Mapping[str, Callable[[], None] | None]:
    """Best first, and None for one that cannot do the work."""
    request, tuning, (x, y, *_) = problem.request, problem.profile.tuning, problem.geometry
    if request.kind in BINARY:
        return {"bits": partial(erode, problem, None)}
    if request.kind == "weighted":
        return {"march": tiles.march(problem), "weighted": partial(tiles.weighted, problem)}
    if request.kind == "rank":
        lines = lines_of(request, problem.source.layout, problem.target.layout)
        walked = {"walk": lambda: walk(problem._replace(geometry=walked_geometry(request, lines)))}
        wanted = problem.target.layout.size >= tuning.network_results or problem.profile.variant == "network"
        network = wanted and request.cells.sum() <= tuning.network_cells and tiles.network(problem)
        return {"network": network, **walked} if network else walked
    chords = {"chords": partial(tiles.chords, problem)}
    windowed = [line for line in (x, y, *problem.geometry.others) if not line.is_plain]
    is_wide = tuning.widest_chords <= x.window.size <= MOST_PADDING * x.m
    if request.footprint and not problem.second and is_wide:
        return {"levels": partial(by_levels, problem, plan), **chords}
    if request.footprint or problem.second or len(windowed) != 1:
        return chords
    found = {"sweep": tiles.sweep(problem) if y.is_plain else None, "slide": partial(slide, problem)}
    if windowed[0].window.size < (tuning.shortest_box if problem.profile.gpu else tuning.cpu_shortest_box):
        return {**chords, **found}
    plain = {n: axis for axis, n in enumerate(request.shape) if request.windows[axis].size == 1}
    if not x.is_plain and not found["sweep"] and max(plain, default=0) >= LONG_AXIS:
        turned = partial(_through_copies, problem.schedule, request, problem.source, [], problem.target)
        return {"turned": partial(turned, plain[max(plain)]), **found, **chords}
    return {**found, **chords}


def _masked(schedule: Schedule, request: Stencil, source: View, mask: View, target: View) -> None:
    """Both inputs must fall into the same rows."""
    found = [Geometry.in_rows(lines_of(request, x.layout, target.layout)) for x in (source, mask)]
    shapes = {one and (one.channels, *[line[:3] for line in (one.x, one.y, *one.others)]) for one in found}
    if not (found[0] and found[1] and len(shapes) == 1):
        _through_copies(schedule, request, source, [mask], target)
        return
    problem, masking = (
        StencilProblem(schedule, request, geometry, _cells(schedule, request, x, None), x, target)
        for x, geometry in ((source, found[0]), (mask, found[1]))
    )
    erode(problem, masking)


def _through_copies(
    schedule: Schedule, request: Stencil, source: View, others: list[View], target: View, fastest: int = -1
) -> None:
    """With the arrays copied, or made, in C order; but that one axis is the fastest."""
    order = sorted(range(len(request.shape)), key=lambda axis: axis == fastest)

    def in_order(view: View) -> View:
        if fastest < 0 and view.layout.c_contiguous:
            return view
        slot, layout = schedule.scratch(tuple([view.layout.shape[k] for k in order]), view.layout.dtype)
        strides = tuple([layout.strides[order.index(k)] for k in range(len(order))])
        return View(slot, layout._replace(shape=view.layout.shape, strides=strides))

    images = [source, *others] if request.kind in BINARY else [source]
    copies, result = [in_order(x) for x in images], in_order(target)
    for image, copy in zip(images, copies, strict=True):
        if copy is not image:
            transfer(schedule, image, copy)
    plan(schedule, request, *copies, *others[len(images) - 1 :], result)
    if result is not target:
        transfer(schedule, result, target)
