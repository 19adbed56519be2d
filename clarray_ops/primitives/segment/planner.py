"""Updates in the order of their indices, or sorted into runs; and the segments of an axis."""

from __future__ import annotations

import math

from clarray_ops.arguments.formulas import input_term
from clarray_ops.arguments.indexing import dense_shape
from clarray_ops.arguments.segments import LONGEST_ORDERED_RUN, LONGEST_ORDERED_SEGMENT, Segments, Updates
from clarray_ops.arguments.sorting import INDEX, Sorting
from clarray_ops.core import formulas
from clarray_ops.core.arithmetic import ceil_div
from clarray_ops.core.elements import memory_type
from clarray_ops.core.layout import Axis, Layout, Space
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.primitives.copy.transfer import transfer
from clarray_ops.primitives.segment.problem import AT_TARGET, AT_VALUE, FoldProblem, converted
from clarray_ops.primitives.sort import planner as sort

MOST_UNSORTED = 16  # GPU: so many updates in a row take no longer than sorting them
STRETCH = 256  # CPU: columns that a task takes at least, so that cores seldom share a cache line
SHARE = 1024  # CPU: distinct updates that a task makes
ORIGIN = (0, 0)


def plan_updates(schedule: Schedule, request: Updates, before: View, positions: View, *rest: View) -> None:
    *given, target = rest
    if before.slot != target.slot:
        transfer(schedule, before, target)
    if not positions.layout.size:
        return
    assert positions.layout.c_contiguous
    shape, steps, axes, place = request.shape, target.layout.steps, request.axes, request.place
    dense, end = dense_shape(shape, positions.layout.shape, axes, place), place + len(positions.layout.shape)
    reads = given[0].layout.broadcast_to(dense).steps if given else (0,) * len(dense)
    writes = dense_shape(steps, (0,) * (end - place), axes, place)
    every = list(map(Axis, dense, zip(reads, writes, strict=True)))
    columns = Space.of(every[:place] + every[end:], ORIGIN).ordered(lambda axis: abs(axis.strides[AT_TARGET]))
    listed = _in_c_order(every[place:end])
    picked = _in_c_order([Axis(shape[axis], (0, steps[axis])) for axis in axes])
    across = not picked.axes or _is_nearer(columns.fastest, picked.fastest, AT_TARGET)
    wide = schedule.is_wide(math.prod(dense), columns.reach + listed.reach + picked.reach)
    problem = FoldProblem(
        schedule,
        request.fold,
        "",
        given[0] if given else None,
        columns,
        listed,
        picked,
        across,
        wide,
        positions,
    )

    profile, variants = schedule.profile, {"in order": _in_order, "runs": _runs}
    if not profile.gpu or not request.repeats:
        del variants["runs"]
    elif listed.size > MOST_UNSORTED and columns.size < profile.workers:
        variants = dict(reversed(variants.items()))
    variant = schedule.choose({name: name for name in variants})
    variants[variant](problem._replace(variant=variant), request, target)


def _in_order(problem: FoldProblem, request: Updates, target: View) -> None:
    profile, columns, count = problem.schedule.profile, problem.columns, problem.listed.size
    inner, stretch = columns.fastest, 1
    if problem.across and not profile.gpu:
        stretch = max(STRETCH, ceil_div(inner.size, ceil_div(profile.compute_units, columns.outer.size)))
        stretch = min(stretch, inner.size)
    share = count if request.repeats else 1 if profile.gpu else min(count, ceil_div(SHARE, stretch))
    problem._replace(columns=columns.outer).launch(
        "in_order", {**problem.stepping(), "STRETCHED": int(stretch > 1)}, [target], ceil_div(count, share),
        share * stretch, share=share, stretch=stretch, length=inner.size,
        pieces=ceil_div(inner.size, stretch), column_value_step=inner.strides[AT_VALUE],
        column_target_step=inner.strides[AT_TARGET],
    )  # fmt: skip


def _runs(problem: FoldProblem, request: Updates, target: View) -> None:
    schedule, positions, count = problem.schedule, problem.positions, problem.listed.size
    assert positions is not None
    flat = Layout.contiguous((count,), positions.layout.dtype)._replace(
        misalignment=positions.layout.misalignment
    )
    order, sorting = schedule.scratch((count,), INDEX), Sorting(request.name, (count,), INDEX, 0, False, True)
    used = range(ceil_div((problem.picked.size - 1).bit_length(), 8) or 1)
    sort.plan(schedule, sorting, View(positions.slot, flat), order, varies=True, key_bytes=used)
    problem = problem._replace(order=order)
    tree, leaf = problem.plant_tree() if count > LONGEST_ORDERED_RUN else (None, 0)
    longest = LONGEST_ORDERED_RUN if leaf else count
    problem.launch("runs", problem.folding(), [tree, target], count, 1, leaf=leaf, longest=longest)


def plan_segments(schedule: Schedule, request: Segments, data: View, starts: View, target: View) -> None:
    assert starts.layout.c_contiguous
    axes = list(map(Axis, data.layout.shape, zip(data.layout.steps, target.layout.steps, strict=True)))
    along, count = axes.pop(request.axis), starts.layout.size
    columns = Space.of(axes, ORIGIN).ordered(lambda axis: abs(axis.strides[AT_VALUE]) or math.inf)
    listed, picked = Space.of([along], ORIGIN), Space.of([along._replace(size=count)], ORIGIN)
    across = _is_nearer(columns.fastest, along, AT_VALUE)
    wide = schedule.is_wide(data.layout.size, target.layout.size, data.layout.reach, target.layout.reach)
    problem = FoldProblem(schedule, request.fold, "segments", data, columns, listed, picked, across, wide)
    tree, leaf = problem.plant_tree() if request.has_long else (None, 0)

    running = request.fold.step.dtype
    first = input_term(0, data.layout.dtype).cast(request.dtype).cast(running)
    macros = {
        **problem.folding(),
        "TARGET": memory_type(request.dtype),
        "OPENING(n)": " return ".join(formulas.statements(first)),
        "CLOSED(x, n)": converted(running, request.dtype),
    }
    problem.launch(
        "segments", macros, [tree, starts, target], count, ceil_div(along.size, count), leaf=leaf,
        longest=LONGEST_ORDERED_SEGMENT if leaf else along.size,
    )  # fmt: skip


def _in_c_order(axes: list[Axis]) -> Space:
    return Space.of(reversed(axes), ORIGIN).ordered(lambda _: 0)


def _is_nearer(column: Axis, other: Axis, form: int) -> bool:
    return abs(column.strides[form]) < abs(other.strides[form])
