"""A primitive on operands of known layouts: its launches, and the copies that spare it the awkward ones."""

from __future__ import annotations

from typing import Any, NamedTuple

from clarray_ops.arguments.common import Shape
from clarray_ops.core.layout import Layout
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.primitives.base import Primitive


class Instruction(NamedTuple):
    """All that a plan depends on besides the device."""

    primitive: Primitive[Any]
    inputs: tuple[Layout, ...]
    out: Layout
    overlapping: bool = False  # whether the result must be computed apart, since it overlaps an input
    in_place: Shape = ()  # the inputs that are the very view that the result is

    def plan(self, profile: DeviceProfile) -> Schedule:
        primitive, inputs, out, overlapping, in_place = self
        schedule, dtype = Schedule(profile, len(inputs) + 1), primitive.request.dtype
        if out.size == 0:
            return schedule

        target = View(len(inputs), out)
        sources = [
            _aligned(schedule, View(target.slot if slot in in_place else slot, layout))
            for slot, layout in enumerate(inputs)
        ]
        if out.aligned and out.dtype == dtype and not overlapping:
            primitive.plan(schedule, *sources, target)
            return schedule

        result = schedule.scratch(out.shape, dtype)
        primitive.plan(schedule, *sources, result)
        if not out.aligned and out.dtype != dtype:
            result, uncast = schedule.scratch(out.shape, out.dtype), result
            _transfer(schedule, uncast, result)
        _transfer(schedule, result, target)
        return schedule


def _aligned(schedule: Schedule, view: View) -> View:
    if view.layout.aligned:
        return view
    if view.layout.size == 0:
        return View(view.slot, Layout.contiguous(view.layout.shape, view.layout.dtype))
    moved = schedule.scratch(view.layout.shape, view.layout.dtype)
    _transfer(schedule, view, moved)
    return moved


def _transfer(schedule: Schedule, source: View, target: View) -> None:
    from clarray_ops.primitives.copy.transfer import transfer

    transfer(schedule, source, target)
