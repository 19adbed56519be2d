"""How the rows of a formula with folds are laid on a device. It refuses what separate launches do better."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from clarray_ops.arguments.formulas import Special, Term
from clarray_ops.core import formulas
from clarray_ops.core.arithmetic import ceil_div, power_of_two_above, power_of_two_within, round_up
from clarray_ops.core.layout import WORD, Axis, Layout, Space
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.core.schedule import Launch, Macros, Schedule, View
from clarray_ops.errors import UnsupportedError
from clarray_ops.primitives.copy.transfer import transfer
from clarray_ops.primitives.fusion.inlined import SCALAR_BYTES
from clarray_ops.primitives.rowwise import RowFormula
from clarray_ops.primitives.rowwise.folds import LONGEST_ROW
from clarray_ops.primitives.rowwise.rounds import Rounds

PARAMS_INDICES = 16
MOST_UNROLLED = 32  # steps; a chunk of kernels/rowwise/rowwise.h


class Geometry(NamedTuple):
    """Form 0 is the result's, and those of the inputs follow."""

    layouts: Sequence[Layout]
    row: Axis
    columns: Axis  # of size 1 unless the lanes lie across rows
    rest: Space
    largest: int  # the form of the operand with the most memory

    @property
    def across(self) -> bool:
        return self.columns.size > 1

    @property
    def of_lanes(self) -> Axis:
        return self.columns if self.across else self.row

    @property
    def size(self) -> int:
        return self.row.size * self.columns.size * self.rest.size

    def units(self, lanes: int) -> int:
        return ceil_div(self.columns.size, lanes) * self.rest.size

    def steps(self, lanes: int) -> int:
        """In a row."""
        return self.row.size if self.across else ceil_div(self.row.size, lanes)

    def access(self, gpu: bool, lanes: int, form: int) -> str:
        """One of those in kernels/rowwise/rowwise.h."""
        layout, stride = self.layouts[form], self.of_lanes.strides[form]
        if stride == 0 or lanes == 1:
            return "SAME"
        origin, *steps = self.rest.steps_in(form)
        start = layout.misalignment // layout.dtype.itemsize + origin
        is_aligned = math.gcd(start, *steps, self.row.strides[form] * self.across) % lanes == 0
        return "SPACED" if stride != 1 else "RUN" if not gpu else "ALIGNED" if is_aligned else "SPACED"


class Sharing(NamedTuple):
    rounds: Rounds
    lanes: int
    team: int = 1
    group: int = 1
    room: int = 1  # steps that a work-item can keep
    unrolled: bool = False


def plan(schedule: Schedule, request: RowFormula, *operands: View) -> None:
    (*inputs, target), profile, term = operands, schedule.profile, request.term
    if formulas.is_complex(term) or not (profile.gpu or formulas.has_vectors(term)):
        raise UnsupportedError("the formula takes one element at a time")
    geometry = _geometry(profile, request, [target, *inputs])
    inputs = [
        x if k in term.tables() else _packed(schedule, request, geometry, 1 + k, x)
        for k, x in enumerate(inputs)
    ]
    geometry = _geometry(profile, request, [target, *inputs], geometry.across)
    moving = [k for k, stride in enumerate(geometry.row.strides[1:]) if stride]
    rounds = functools.partial(Rounds, term, moving, request.shape == request.frame)
    sharing = _on_gpu(profile, geometry, term, rounds) if profile.gpu else _on_cpu(profile, geometry, rounds)

    lanes, width, units = sharing.lanes, sharing.group // sharing.team, geometry.units(sharing.lanes)
    accesses = [geometry.access(profile.gpu, lanes, form) for form in range(len(operands))]
    own = Space((geometry.row, geometry.columns), (0,) * len(operands))
    wide, rank = schedule.is_wide(own.reach + geometry.rest.reach, geometry.size), len(geometry.rest.axes)
    index = 8 if wide else 4
    records = (4 + rank) * round_up((3 + len(operands)) * index, WORD)
    if PARAMS_INDICES * index + records + len(operands) * SCALAR_BYTES > profile.argument_bytes:
        raise UnsupportedError("the formula has too many operands for one kernel")
    macros: Macros = {
        "RANK": rank,
        "FORMS": len(operands),
        "LANES": lanes,
        "ACROSS": int(geometry.across),
        "TEAMS": int(sharing.team > 1),
        "STEPS": sharing.room,
        "UNROLLED": int(sharing.unrolled),
        "ARGUMENTS": " ".join(
            f"{'SCALAR' if x.layout.immediate else 'ARRAY'}(in{k})," for k, x in enumerate(inputs)
        ),
        **sharing.rounds.macros(geometry.layouts[1:], accesses),
        **formulas.prelude(term),
    }
    tasks, itemsize = ceil_div(units, width), geometry.layouts[geometry.largest].dtype.itemsize
    per_group = 1 if sharing.group > 1 else profile.tasks_per_group(tasks, geometry.size // units * itemsize)
    ahead = profile.tuning.rowwise_ahead_bytes if geometry.across else profile.tuning.prefetch_bytes
    params = {
        "tasks": tasks, "tasks_per_group": per_group, "units": units,
        "vectors": ceil_div(geometry.columns.size, lanes), "team_log": sharing.team.bit_length() - 1,
        "width_log": width.bit_length() - 1, "steps": ceil_div(geometry.steps(lanes), sharing.team),
        "ahead": ahead // itemsize,
        "later_ahead": max(ahead // itemsize, geometry.row.size * (not geometry.across)),
        "in_place": int(any(x.slot == target.slot for x in inputs)),
    }  # fmt: skip
    variant, groups = "across" if geometry.across else "along", ceil_div(tasks, per_group)
    schedule.launches.append(
        Launch(
            "rowwise/rounds", variant, groups, sharing.group, wide, macros, params, [],
            [*inputs, target], (own, geometry.rest),
        )
    )  # fmt: skip


def distinct_bytes(layout: Layout) -> int:
    """Without what a broadcast repeats."""
    lengths = [n for n, stride in zip(layout.shape, layout.strides, strict=True) if stride]
    return math.prod(lengths) * layout.dtype.itemsize


def _geometry(
    profile: DeviceProfile, request: RowFormula, operands: Sequence[View], across: bool | None = None
) -> Geometry:
    """Unless it is given, the lanes lie as the largest operand does."""
    frame, tables, layouts = request.frame, request.term.tables(), [x.layout for x in operands]
    still = (0,) * len(frame)
    steps = [still if k - 1 in tables else x.broadcast_to(frame).steps for k, x in enumerate(layouts)]
    largest = max(range(len(layouts)), key=lambda k: distinct_bytes(layouts[k]) * any(steps[k]))
    axes, origin = list(map(Axis, frame, zip(*steps, strict=True))), (0,) * len(steps)

    def apart(axis: Axis) -> float:
        return abs(axis.strides[largest]) or math.inf

    reduced = Space.of([axes[k] for k in request.axes], origin).ordered(apart)
    if len(reduced.axes) != 1 or reduced.size > LONGEST_ROW:
        raise UnsupportedError("the elements of a row are not evenly spaced, or too many")
    kept = Space.of([axis for k, axis in enumerate(axes) if k not in request.axes], origin).ordered(apart)
    row, columns = reduced.fastest, kept.fastest
    if across is None:
        across = apart(columns) < apart(row)
        if not profile.gpu and across:  # a vector that is gathered beats one that is mostly empty
            across = columns.size >= min(row.size, profile.tuning.rowwise_few_lanes)
        elif not profile.gpu:  # ... and the folding of lanes after a few steps
            across = row.size < min(columns.size, profile.tuning.rowwise_short_row)
        across = {"along": False, "across": True}.get(profile.variant or "", across) and columns.size > 1
    rest = kept.outer if across else kept
    # Rows that read the same memory follow each other.
    rest = Space(tuple(sorted(rest.axes, key=lambda axis: abs(axis.strides[largest]))), origin)
    return Geometry(layouts, row, columns if across else Axis(1, origin), rest, largest)


def _packed(schedule: Schedule, request: RowFormula, geometry: Geometry, form: int, x: View) -> View:
    """A copy whose lanes are neighbours, of an input that would be gathered again and again."""
    profile, layout, stride = schedule.profile, x.layout, geometry.of_lanes.strides[form]
    itemsize, tuning = layout.dtype.itemsize, profile.tuning
    is_gathered = abs(stride) * itemsize > 2 * WORD if profile.gpu else stride not in (0, 1)
    work = geometry.size * itemsize
    if not is_gathered or work < max(tuning.rowwise_reuse * distinct_bytes(layout), profile.launch_bytes):
        return x
    layout = layout.broadcast_to(request.frame)
    shape = tuple([n if step else 1 for n, step in zip(layout.shape, layout.strides, strict=True)])
    # The axes of the lanes come first; the others keep their order, and so still merge.
    order = sorted(
        range(len(shape)), key=lambda k: (abs(layout.steps[k]) < abs(stride), abs(layout.steps[k]))
    )
    strides, unit = [0] * len(shape), itemsize
    for k in order:
        strides[k], unit = unit * (shape[k] > 1), unit * shape[k]
    copy = View(schedule.scratch(shape, layout.dtype).slot, Layout(shape, tuple(strides), layout.dtype))
    transfer(schedule, View(x.slot, layout.viewed(shape, layout.strides, 0)), copy)
    return copy


def _on_gpu(profile: DeviceProfile, geometry: Geometry, term: Term, rounds: Callable[..., Rounds]) -> Sharing:
    """A team is as large as it must be to keep its row in registers, and to fill the device."""
    tuning, across = profile.tuning, geometry.across
    arrays = [x for x, stride in zip(geometry.layouts, geometry.of_lanes.strides, strict=True) if stride]
    itemsize = max([x.dtype.itemsize for x in arrays], default=WORD)
    lanes = math.gcd(WORD // itemsize, geometry.of_lanes.size) if formulas.has_vectors(term) else 1
    while geometry.access(True, lanes, geometry.largest) == "SPACED":
        lanes //= 2
    steps, units = geometry.steps(lanes), geometry.units(lanes)

    keeping = rounds(lambda _: True)
    is_long = not across and geometry.row.size * itemsize > tuning.rowwise_long_row_bytes
    if is_long and keeping.kept and len(keeping.folds) > tuning.rowwise_long_row_folds:
        raise UnsupportedError("the reductions' own kernels read so long a row faster")
    shared = sum([x.dtype.itemsize for x in keeping.folds]) * (lanes if across else 1)
    most = power_of_two_within(min(profile.max_group_size, profile.local_share // shared))
    # Neighbouring work-items fill a few sectors of memory together.
    run = power_of_two_within(tuning.rowwise_run_bytes // (lanes * itemsize))
    width = min(run, power_of_two_above(units), most) if across else 1
    least = 1 if across else min(run, power_of_two_within(steps // 2), most)
    room = min(
        max(tuning.rowwise_kept_bytes // (lanes * max(keeping.kept_bytes, 4)), 1), tuning.rowwise_kept_steps
    )
    team = min(max(power_of_two_above(ceil_div(steps, room)), least), most // width)
    keeps = bool(keeping.kept) and ceil_div(steps, team) <= min(2 * room, MOST_UNROLLED)
    if not keeps:
        wanted = ceil_div(steps, tuning.rowwise_streamed_steps)
        if not keeping.kept and across:  # all that a team gives here is more work-items
            wanted = min(wanted, ceil_div(profile.workers, units))
        team = min(max(power_of_two_above(wanted), least), most // width)
    own = ceil_div(steps, team)
    # A row that is read several times spares little memory traffic to make up for idle units.
    needed = profile.workers // (1 if keeping.kept else tuning.rowwise_idle_share)
    if own > MOST_UNROLLED and units * team < needed:
        raise UnsupportedError("so few rows would leave most of the device idle")
    group = min(max(team * width, profile.small_group_size), most)
    if not keeps:
        return Sharing(rounds(lambda _: False), lanes, team, group)
    own = round_up(own, max(power_of_two_within(own) // 2, 1))  # so that lengths share builds
    return Sharing(rounds(lambda _: True, loads_first=True), lanes, team, group, own, unrolled=True)


def _on_cpu(profile: DeviceProfile, geometry: Geometry, rounds: Callable[..., Rounds]) -> Sharing:
    """The row is read again from the cache. Only what is slow to compute or to gather is kept."""
    tuning, largest = profile.tuning, geometry.layouts[geometry.largest]
    lanes = min(tuning.cpu_lanes, power_of_two_within(geometry.of_lanes.size))
    if geometry.size * largest.dtype.itemsize > tuning.bytes_per_group:
        is_scattered = abs(geometry.row.strides[geometry.largest]) > 1
        if is_scattered and geometry.row.size > tuning.rowwise_streams:
            raise UnsupportedError("a reduction reads so many rows of memory faster one after another")
        units = geometry.units(lanes)
        if units < 4 * profile.compute_units and units % profile.compute_units:
            raise UnsupportedError("so few rows would leave cores idle")

    def is_slow(step: Term) -> bool:
        if step.op is Special.INPUT:
            return geometry.across or geometry.access(False, lanes, 1 + int(step.value)) == "SPACED"
        return formulas.operations(step) >= tuning.hidden_operations

    keeping = rounds(is_slow)
    room = tuning.rowwise_stack_bytes // (lanes * max(keeping.kept_bytes, 1))
    if keeping.kept and geometry.steps(lanes) <= room:
        return Sharing(keeping, lanes, room=room)
    return Sharing(rounds(lambda _: False), lanes)
