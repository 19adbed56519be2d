"""A whole call: its engine's launches, and the copies that spare engines the awkward operands."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import TypeAlias

from clarray_ops.arguments.common import Request
from clarray_ops.core.layout import Layout
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.primitives.entries import transfer

# Takes the schedule, the request, a view of each input and one of the result. All are aligned, and
# the result has the request's dtype, is not empty and overlaps no input, except one in its own slot.
Engine: TypeAlias = Callable[..., None]


def schedule_call(
    profile: DeviceProfile,
    engine: Engine,
    request: Request,
    inputs: Sequence[Layout],
    out: Layout,
    overlapping: bool,
    in_place: Collection[int] = (),
) -> Schedule:
    """`in_place` numbers the inputs that are the very view that the result is."""
    schedule = Schedule(profile, len(inputs) + 1)
    if out.size == 0:
        return schedule
    target = View(len(inputs), out)
    sources = [
        _aligned(schedule, View(target.slot if slot in in_place else slot, layout))
        for slot, layout in enumerate(inputs)
    ]
    if out.aligned and out.dtype == request.dtype and not overlapping:
        engine(schedule, request, *sources, target)
        return schedule
    result = schedule.scratch(out.shape, request.dtype)
    engine(schedule, request, *sources, result)
    if not out.aligned and out.dtype != request.dtype:
        result, uncast = schedule.scratch(out.shape, out.dtype), result
        transfer(schedule, uncast, result)
    transfer(schedule, result, target)
    return schedule


def plan_copy(schedule: Schedule, request: Request, source: View, target: View) -> None:
    """The engine whose result is its input."""
    transfer(schedule, source, target)


def _aligned(schedule: Schedule, view: View) -> View:
    if view.layout.aligned:
        return view
    if view.layout.size == 0:
        return View(view.slot, Layout.contiguous(view.layout.shape, view.layout.dtype))
    moved = schedule.scratch(view.layout.shape, view.layout.dtype)
    transfer(schedule, view, moved)
    return moved
