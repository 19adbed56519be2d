"""Cutting an index space into the rows and tasks of kernels/map/map.h."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clarray_ops.arguments.common import Shape
from clarray_ops.core.arithmetic import ceil_div, even_share
from clarray_ops.core.layout import Axis, Space
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.core.schedule import Launch, Macros, Params, Schedule, Table, View


class Rows(NamedTuple):
    inner: Axis
    outer: Axis  # of size 1 if a row has one axis
    starts: Space
    realigned: bool = False  # whether steps start where the first form is aligned, instead of with the row
    period: int = 0  # the elements of one step along `outer`, if the kernel is built for that number
    middle: Axis | None = None  # between the other two; only with a period

    @classmethod
    def of(cls, profile: DeviceProfile, space: Space, lanes: int) -> Rows:
        """`space` is in memory order."""
        inner, outer = space.fastest, space.outer.fastest
        if outer.size == 1:
            return cls.single(space)
        double = cls(inner, outer, space.outer.outer)
        forms = range(len(space.origin))
        wrapping = [k for k in forms if double.lane_stride(k, lanes) is None]
        if inner.size < profile.tuning.short_map_row:
            # A CPU pays less for a task than for a vector that it reads lane by lane.
            by_lanes = any(outer.strides[k] or outer.size < profile.tuning.short_map_row for k in wrapping)
            return cls.single(space) if by_lanes and not profile.gpu and 1 < lanes <= inner.size else double
        # On a GPU, long rows keep all steps busy and the large operands aligned. Only small, broadcast
        # operands may pay for that with a load for each lane, unless there are many lanes.
        if wrapping and lanes > profile.tuning.spaced_map_lanes and is_long(profile, inner.size, lanes):
            return cls.single(space)
        cheap = all(double.is_run(k, lanes) or 0 in (inner.strides[k], outer.strides[k]) for k in forms)
        return double if profile.gpu and cheap else cls.single(space)

    @classmethod
    def single(cls, space: Space) -> Rows:
        return cls(space.fastest, Space((), space.origin).fastest, space.outer)

    @classmethod
    def periodic(cls, space: Space, most: int) -> Rows | None:
        """Of a long axis and the one or two before it, if those have at most so many elements."""
        if len(space.axes) < 2 or space.fastest.size > most:
            return None
        inner, second, rest = space.fastest, space.outer.fastest, space.outer.outer
        if rest.axes and inner.size * second.size <= most:
            return cls(inner, rest.fastest, rest.outer, False, inner.size * second.size, second)
        return cls(inner, second, rest, False, inner.size)

    @property
    def axes(self) -> list[Axis]:
        """In the order of the kernel's table."""
        return [self.inner, self.outer, *([self.middle] if self.middle else [])]

    @property
    def length(self) -> int:
        return (self.period or self.inner.size) * self.outer.size

    def is_linear(self, form: int) -> bool:
        """Whether that form rises evenly along the whole row."""
        stride = self.inner.strides[form]
        if self.middle and self.middle.strides[form] != stride * self.inner.size:
            return False
        return self.outer.size == 1 or self.outer.strides[form] == stride * (self.period or self.inner.size)

    def lane_stride(self, form: int, lanes: int) -> int | None:
        """What that form rises by from lane to lane, unless that differs where the inner axis wraps."""
        never_wraps = self.inner.size % lanes == 0 and not self.realigned
        return self.inner.strides[form] if never_wraps or self.is_linear(form) else None

    def is_run(self, form: int, lanes: int) -> bool:
        return self.lane_stride(form, lanes) == 1

    def run_steps(self, form: int) -> list[int]:
        """What the starts of a run's vectors are sums of multiples of, besides the vector's length."""
        wraps = [0] if self.is_linear(form) else [axis.strides[form] for axis in self.axes[1:]]
        return [*self.starts.steps_in(form), *wraps]


def is_long(profile: DeviceProfile, length: int, lanes: int) -> bool:
    """Whether a GPU's row is worth the ragged ends that align its steps."""
    return length >= profile.tuning.realigned_map_steps * lanes


class Work(NamedTuple):
    kernel: str
    variant: str
    lanes: int
    itemsize: int  # of the widest operand
    macros: Macros
    operands: Sequence[View | None]
    params: Params = {}  # noqa: RUF012
    spaces: tuple[Space, ...] = ()  # for the table, after the rows and the tasks
    tables: tuple[Table, ...] = ()  # the kernel's last


class _Cut(NamedTuple):
    """Rows as tasks."""

    row: Space
    tasks: Space
    spacing: int
    reach: int
    steps: int
    items: int  # that share a stretch of a row
    bound: int  # on every index


def launch(schedule: Schedule, rows: Rows, work: Work) -> None:
    profile, cut = schedule.profile, _cut(schedule.profile, rows, work)
    is_whole = not rows.starts.axes and not any(rows.starts.origin)
    flat = profile.gpu and cut.items == profile.small_group_size and is_whole
    _append(schedule, rows, [cut], work, flat, [])


def launch_pieces(schedule: Schedule, pieces: Sequence[Rows], work: Work, flags: Sequence[Shape]) -> None:
    """`flags` are the last fields of each Piece of kernels/map/formula.cl."""
    cuts = [_cut(schedule.profile, pieces[0], work)]
    cuts += [_cut(schedule.profile, rows, work, cuts[0].steps) for rows in pieces[1:]]
    table, task, record = [], 0, 0
    for rows, cut, own in zip(pieces, cuts, flags, strict=True):
        table.append([task, task + cut.tasks.size, record, rows.length, cut.spacing, cut.reach, *own])
        task, record = task + cut.tasks.size, record + 2 + len(cut.row.axes) + len(cut.tasks.axes)
    _append(schedule, pieces[0], cuts, work, False, [np.array(table, np.int64)])


def _append(
    schedule: Schedule, rows: Rows, cuts: Sequence[_Cut], work: Work, flat: bool, tables: Sequence[Table]
) -> None:
    profile, first, tasks = schedule.profile, cuts[0], sum(cut.tasks.size for cut in cuts)
    group = profile.small_group_size if profile.gpu else 1
    per_group = group if profile.gpu else profile.tasks_per_group(tasks, first.reach * work.itemsize)
    params = {
        "tasks": tasks, "tasks_per_group": per_group, "length": rows.length, "spacing": first.spacing,
        "reach": first.reach, **work.params,
    }  # fmt: skip
    macros: Macros = {
        "FORMS": len(first.row.origin), "TWO_AXES": int(rows.outer.size > 1), "STEPS": first.steps,
        "WALKS": int(not profile.gpu), "FLAT": int(flat), "PERIOD": rows.period,
        "INNER": rows.inner.size if rows.period else 0, **work.macros,
    }  # fmt: skip
    spaces = (*[space for cut in cuts for space in (cut.row, cut.tasks)], *work.spaces)
    sizes = [value for value in work.params.values() if isinstance(value, int)]
    wide = schedule.is_wide(tasks, *[cut.bound for cut in cuts], *sizes)
    groups, tables = ceil_div(tasks, per_group), [spaces, *tables, *work.tables]
    schedule.launches.append(
        Launch(work.kernel, work.variant, groups, group, wide, macros, params, tables, work.operands)
    )


def _cut(profile: DeviceProfile, rows: Rows, work: Work, steps: int = 0) -> _Cut:
    """A GPU's `steps` are chosen here, unless they are given."""
    tuning, lanes, still = profile.tuning, work.lanes, (0,) * len(rows.inner.strides)
    vectors = ceil_div(rows.length + (lanes - 1) * rows.realigned, lanes)
    # Operands that a row reads against their grain. Tasks that share their cache lines run side by side.
    crossed = [k for k, stride in enumerate(rows.inner.strides) if abs(stride) > 1]
    across = [axis for axis in rows.starts.axes if _crosses(axis, rows, crossed)]
    scattered = across and any(abs(rows.inner.strides[k]) > tuning.short_map_row for k in crossed)
    if profile.gpu:
        if not steps and lanes > 1 and rows.outer.size == rows.starts.size == 1:
            steps = 1  # more steps share the cost of finding a place, and one plain row has no such cost
        steps = steps or min(tuning.map_steps, ceil_div(tuning.map_bytes_per_item, lanes * work.itemsize))
        most = ceil_div(tuning.coalesced_items, lanes) if scattered else profile.small_group_size
        items = (
            most
            if vectors >= tuning.map_steps * most * steps
            else ceil_div(even_share(vectors, most * steps), steps)
        )
        spacing, reach = items * lanes, items * lanes * steps
    else:
        elements = tuning.copy_scattered_steps if scattered else tuning.copy_stretch_bytes // work.itemsize
        steps, items, spacing = 1, 1, lanes
        reach = even_share(vectors, ceil_div(elements, lanes)) * lanes

    def marked(axes: Sequence[Axis]) -> list[Axis]:
        return [Axis(axis.size, (*axis.strides, 0)) for axis in axes]

    axes = [
        Axis(items, (*still, lanes)),
        *marked(across),
        Axis(ceil_div(vectors * lanes, reach), (*still, reach)),
        *marked([axis for axis in rows.starts.axes if not _crosses(axis, rows, crossed)]),
    ]
    tasks = Space.of(axes, (*rows.starts.origin, 0))
    row = Space(tuple(marked(rows.axes)), (*still, 0))
    whole = Space((*row.axes, *marked(rows.starts.axes)), tasks.origin)
    bound = max(whole.reach + sum(space.reach for space in work.spaces), tasks.reach)
    return _Cut(row, tasks, spacing, reach, steps, items, bound)


def _crosses(axis: Axis, rows: Rows, forms: Sequence[int]) -> bool:
    return any(0 < abs(axis.strides[k]) < abs(rows.inner.strides[k]) for k in forms)
