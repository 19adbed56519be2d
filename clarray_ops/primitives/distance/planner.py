"""A pass for each axis, and what comes before and after them."""

from __future__ import annotations

import itertools

from clarray_ops.arguments.distances import INDEX, Chamfer, Transform
from clarray_ops.arguments.formulas import input_term
from clarray_ops.core.elements import BOOL
from clarray_ops.core.schedule import Macros, Params, Schedule, View
from clarray_ops.primitives.copy.transfer import transfer
from clarray_ops.primitives.distance.bands import Pass, Planes, bits_type
from clarray_ops.primitives.distance.chamfer import sweep
from clarray_ops.primitives.distance.problem import Problem
from clarray_ops.primitives.map.formulas import compute


def plan(schedule: Schedule, request: Transform | Chamfer, source: View, result: View) -> None:
    target = result if result.layout.c_contiguous else schedule.scratch(request.shape, request.dtype)
    if isinstance(request, Chamfer):
        _chamfer(schedule, request, source, target)
    else:
        _separable(schedule, request, source, target)
    if target is not result:
        transfer(schedule, target, result)


def _separable(schedule: Schedule, request: Transform, source: View, target: View) -> None:
    if (request.stage or request.gives == "labels") and not source.layout.c_contiguous:
        source, scattered = schedule.scratch(source.layout.shape, source.layout.dtype), source
        transfer(schedule, scattered, source)
    problem = Problem(schedule, request, source, target)
    axes = [axis for axis in request.axes if request.image[axis] > 1] or list(request.axes[-1:])
    planes = Planes(source)
    if request.stage and axes:
        planes = Planes(costs := problem.rotated(axes[0], problem.cost))
        _sites(problem, "costs", source, None, costs, axes[0])

    has_keys = request.gives != "distances"
    for axis, following in itertools.pairwise([*axes, None]):
        assert axis is not None
        if following is not None:
            keys = problem.rotated(following, problem.index) if has_keys else None
            written = Planes(problem.rotated(following, problem.cost), keys)
        else:
            written = (
                Planes(None, schedule.scratch((problem.size,), problem.index)) if has_keys else Planes(target)
            )
        Pass(problem, axis, planes, is_binary=planes.costs is source).plan(written, following)
        planes = written
    if has_keys or not axes:
        _sites(problem, request.gives, source, planes.keys, target, request.axes.stop % len(request.image))


def _chamfer(schedule: Schedule, request: Chamfer, source: View, target: View) -> None:
    problem = Problem(schedule, Transform(request.name, request.image, INDEX, "indices", "taxicab"), target)
    keys = schedule.scratch(request.image, problem.index) if request.gives == "indices" else None
    steps = schedule.scratch(request.image, INDEX) if keys else target
    compute(schedule, input_term(0, source.layout.dtype).cast(BOOL).cast(INDEX), source, steps)
    sweep(schedule, request, steps, keys, problem.wide)
    if keys:
        _sites(problem, "indices", source, keys, target, 0)


def _sites(problem: Problem, gives: str, source: View, keys: View | None, out: View, slowest: int) -> None:
    """`slowest` is that axis of the keys, or of the costs."""
    request = problem.request
    known = request.axes.start
    macros: Macros = {"GIVES": gives.upper(), "KEYS": int(bool(keys))}
    params: Params = {"known": known, "stop": request.axes.stop if keys else known}
    if gives == "distances":
        own_macros, own_params = problem.roots()
        macros, params = {**macros, **own_macros}, {**params, **own_params}
    elif gives == "labels":
        macros, params = {**macros, "OUT": bits_type(request.dtype)}, {**params, "too_far": problem.too_far()}
    tables = problem.axes(slowest, problem.padding(slowest) * (gives == "costs")), problem.spacings
    problem.launch("sites", problem.size, 16, macros, params, tables, [source, keys, out])
