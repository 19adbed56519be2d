"""Short lines are searched whole, and long ones in pieces; kernels/select/select.h explains the terms."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clarray_ops.core.arithmetic import ceil_div, power_of_two_above, power_of_two_within, round_up
from clarray_ops.core.layout import WORD, Space
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.core.schedule import Launch, Macros, Params, Schedule, View
from clarray_ops.primitives.copy.transfer import transfer
from clarray_ops.primitives.sort.problem import flip_of, key_macros

BYTE = np.dtype(np.uint8)
TARGET_BYTES = 48  # a bound on the size of a Target, ...
SEARCH_BYTES = 96  # ... and on what a Search has for each
FEWEST_CELLS = 4  # for each target
LONGEST_PIECE = 2**30  # a piece counts in 32 bits
BATCH = 16  # GPU: the most elements that a work-item holds


def plan(schedule: Schedule, spoils: bool, source: View, places: View, target: View) -> None:
    profile, source = schedule.profile, _forwards(schedule, source)
    places = View(places.slot, places.layout.broadcast_to(target.layout.shape))
    most = _most_targets(profile)
    for first in range(0, target.layout.shape[0], most):
        problem = _Problem.of(
            schedule, spoils, source, *(_rows(schedule, x, first, most) for x in (places, target))
        )
        (_whole if problem.length <= profile.tuning.longest_selected_whole else _in_pieces)(problem)


def contiguous_lines(schedule: Schedule, source: View) -> View:
    shape, strides, dtype = source.layout[:3]
    if strides[-1] == dtype.itemsize:
        return source
    copy = schedule.scratch(shape, dtype)
    transfer(schedule, source, copy)
    return copy


def _forwards(schedule: Schedule, source: View) -> View:
    """The order within a line does not matter, so a reversed one needs no copy."""
    shape, (*strides, stride) = source.layout[:2]
    if stride < 0:
        source = schedule.part(source, shape, (*strides, -stride), (shape[-1] - 1) * stride)
    return contiguous_lines(schedule, source)


def _most_targets(profile: DeviceProfile) -> int:
    fitting = power_of_two_within(profile.local_share // SEARCH_BYTES)
    return min(profile.tuning.most_selected, fitting) if profile.gpu else profile.tuning.most_selected


def _rows(schedule: Schedule, view: View, first: int, most: int) -> View:
    (count, *shape), strides = view.layout[:2]
    if count <= most:
        return view
    return schedule.part(view, (min(most, count - first), *shape), strides, first * strides[0])


class _Problem(NamedTuple):
    schedule: Schedule
    spoils: bool
    source: View
    places: View
    target: View
    lines: Space
    wide: bool

    @classmethod
    def of(cls, schedule: Schedule, spoils: bool, source: View, places: View, target: View) -> _Problem:
        steps = source.layout.steps[:-1], target.layout.steps[1:], places.layout.steps[1:]
        lines = Space.over(source.layout.shape[:-1], *steps).in_memory_order()
        wide = schedule.is_wide(source.layout.size, *(x.layout.reach for x in (source, places, target)))
        return cls(schedule, spoils, source, places, target, lines, wide)

    @property
    def length(self) -> int:
        return self.source.layout.shape[-1]

    @property
    def targets(self) -> int:
        return self.target.layout.shape[0]

    @property
    def index_bytes(self) -> int:
        return 8 if self.wide else 4

    @property
    def room_for_targets(self) -> int:
        few, most = self.schedule.profile.tuning.few_selected, _most_targets(self.schedule.profile)
        return min(few, most) if self.targets <= few else most

    @property
    def largest_group(self) -> int:
        profile = self.schedule.profile
        most = min(profile.tuning.select_group_size, profile.max_group_size, profile.local_bytes // 64)
        return power_of_two_within(most) if profile.gpu else 1

    def bins(self, wanted: int) -> int:
        profile = self.schedule.profile
        if profile.gpu:
            wanted = min(wanted, profile.local_share // self.index_bytes)
        return max(power_of_two_within(wanted), FEWEST_CELLS * self.room_for_targets)

    def launch(
        self, kernel: str, operands: Sequence[View], *, tasks: int, group: int, bins: int, cells: int,
        per_group: int = 1, **own: int,
    ) -> None:  # fmt: skip
        """It has room for `bins` cells, and uses `cells`. `own` are parameters."""
        tuning, dtype = self.schedule.profile.tuning, self.source.layout.dtype
        macros: Macros = {
            **key_macros(dtype), "TARGETS": self.room_for_targets, "BINS": bins, "ROOM": tuning.select_room,
            "LANES": tuning.cpu_lanes, "AHEAD": tuning.row_prefetch_bytes,
            "LOADS": min(tuning.select_loads, BATCH * dtype.itemsize // WORD),
        }  # fmt: skip
        params: Params = {
            "tasks": tasks, "tasks_per_group": per_group, "lines": self.lines.size, "length": self.length,
            "targets": self.targets, "bin_bits": cells.bit_length() - 1, "flip": flip_of(dtype, False),
            "place_stride": self.places.layout.steps[0], "out_stride": self.target.layout.steps[0],
            "spoils": self.spoils, **own,
        }  # fmt: skip
        groups, tables = ceil_div(tasks, per_group), [(self.lines,)]
        self.schedule.launches.append(
            Launch(f"select/{kernel}", kernel, groups, group, self.wide, macros, params, tables, operands)
        )


def _whole(problem: _Problem) -> None:
    profile, tuning, lines = problem.schedule.profile, problem.schedule.profile.tuning, problem.lines.size
    group = problem.largest_group
    if profile.gpu:
        # Each size is a build, so they are few.
        while group >= 4 * tuning.coalesced_items and group // 4 * tuning.select_items >= problem.length:
            group //= 4
        bins = cells = problem.bins(tuning.select_bins * group // problem.largest_group)
        per_group = 1
    else:
        bins = problem.bins(tuning.select_bins)
        cells = min(bins, power_of_two_above(max(problem.length // 4, 4 * FEWEST_CELLS * problem.targets)))
        per_group = profile.tasks_per_group(lines, 4 * problem.length * problem.source.layout.dtype.itemsize)
    operands = [problem.source, problem.places, problem.target]
    problem.launch("whole", operands, tasks=lines, group=group, bins=bins, cells=cells, per_group=per_group)


def _in_pieces(problem: _Problem) -> None:
    schedule, length, lines = problem.schedule, problem.length, problem.lines.size
    profile, tuning, dtype = schedule.profile, schedule.profile.tuning, problem.source.layout.dtype
    group, bins = problem.largest_group, problem.bins(tuning.select_bins)
    # Each piece repeats the steps between the passes, so there are just enough to fill the device.
    wanted = profile.workers // group if profile.gpu else profile.compute_units
    pieces = max(1, wanted // lines if profile.gpu else ceil_div(wanted, lines))
    piece = min(LONGEST_PIECE, round_up(max(tuning.shortest_selected_piece, ceil_div(length, pieces)), WORD))
    tasks, room = lines * ceil_div(length, piece), round_up(ceil_div(piece, tuning.select_kept_share), WORD)
    size = power_of_two_within(min(tuning.select_sample, max(2, length // tuning.select_sample_share)))

    samples, kept = schedule.scratch((lines, size), dtype), schedule.scratch((tasks, room), dtype)
    states = schedule.scratch((lines, 2, problem.targets, TARGET_BYTES), BYTE)
    totals = schedule.scratch((lines, 3, bins + 3, problem.index_bytes), BYTE)
    sizes = schedule.scratch((tasks,), np.dtype(np.uint32))
    problem.launch(
        "sample", [problem.source, problem.places, samples, states, totals], tasks=lines, group=group,
        bins=bins, cells=bins, sample_bits=size.bit_length() - 1,
    )  # fmt: skip
    # The first pass may miss, and each target may then need a range of its own.
    passes = 1 + ceil_div(8 * dtype.itemsize, (bins // power_of_two_above(problem.targets)).bit_length() - 1)
    operands = [problem.source, states, totals, kept, sizes, problem.target]
    for number in range(passes + 1):
        last = number == passes
        problem.launch(
            "pieces", operands, tasks=lines if last else tasks, group=group, bins=bins, cells=bins,
            number=number, last=last, piece=piece, room=room,
        )  # fmt: skip
