"""Axes whose tap table would be large beside the data: cut into blocks that share one, or done without."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from clarray_ops.arguments.common import DType, real_dtype
from clarray_ops.arguments.resampling import Resampling, Sampling, Stage
from clarray_ops.core.arithmetic import ceil_div, round_up
from clarray_ops.core.layout import Axis, Space
from clarray_ops.core.schedule import Launch, Schedule, View
from clarray_ops.primitives.resample.conversions import conversions_for, work_dtype
from clarray_ops.primitives.resample.fills import weight_lanes
from clarray_ops.primitives.resample.filters import METHODS, Footprints
from clarray_ops.primitives.resample.table_sizes import OUTPUT_BYTES
from clarray_ops.primitives.resample.taps import has_one_row

WEIGHT_BYTES = 8  # on the host and the device
MOST_LINES = 4  # that share a work-item's weights
HEAVIEST = 128  # no filter of kernels/resample/filters.h reaches this
ROUNDINGS = 16  # two compensated sums, the totals of their lanes, and their quotient


class Piece(NamedTuple):
    request: Resampling
    source: View
    target: View


def cut(schedule: Schedule, view: View, axis: int, start: int, length: int) -> View:
    shape, strides = view.layout[:2]
    return schedule.part(view, (*shape[:axis], length, *shape[axis + 1 :]), strides, start * strides[axis])


def long_axis(schedule: Schedule, request: Resampling, source: View, target: View) -> Footprints | None:
    """One that should not have a table of all its outputs."""
    tuning, (stage, *_) = schedule.profile.tuning, request.stages
    most = max(tuning.tap_table_bytes, (source.layout.nbytes + target.layout.nbytes) // 2)
    for sampling in stage.samplings:
        if sampling.recipe is None and sampling.method != "nearest":
            found, m = Footprints.of(sampling), len(sampling.outputs)
            repeats = max(len(found.interior) - found.period, 0)
            rows = 1 if has_one_row(sampling, tuning) else m - repeats * (2 * repeats >= m)
            size = OUTPUT_BYTES * m + WEIGHT_BYTES * rows * min(found.width, len(sampling.inputs))
            if size > most or schedule.profile.variant == "apply":
                return found
    return None


def _block(schedule: Schedule, found: Footprints) -> int:
    """Outputs after which the weights repeat, if they do so often enough."""
    block = round_up(schedule.profile.tuning.repeated_outputs, found.period)
    return block if len(found.interior) >= 4 * block and schedule.profile.variant != "apply" else 0


def in_blocks(schedule: Schedule, found: Footprints, whole: Piece) -> Iterator[Piece]:
    """The blocks, as one more axis, and what lies before and after them. Nothing if there are none."""
    request, source, target = whole
    sampling, block, begin = found.sampling, _block(schedule, found), found.interior.start
    if not block:
        return
    axis, outputs, count = sampling.axis, sampling.outputs, len(found.interior) // block

    def piece(own: Sampling, source: View, target: View) -> Piece:
        (stage,) = request.stages
        samplings = tuple([own if one.axis == axis else one for one in stage.samplings])
        stages = (stage._replace(samplings=samplings),)
        return Piece(request._replace(shape=target.layout.shape, stages=stages), source, target)

    def blocks(view: View, start: int, length: int, advance: int) -> View:
        view = cut(schedule, view, axis, start, length)
        shape, strides = view.layout[:2]
        return schedule.part(view, (*shape, count), (*strides, advance), 0)

    for first, end in (0, begin), (begin + count * block, len(outputs)):
        if first < end:
            yield piece(
                sampling._replace(kept=outputs[first:end]),
                source,
                cut(schedule, target, axis, first, end - first),
            )
    mode = "edge" if sampling.mode == "wrap" else sampling.mode
    first, end = found.extent(begin)[0], found.extent(begin + block - 1)[0] + found.width
    yield piece(
        sampling._replace(kept=outputs[begin : begin + block], window=sampling.inputs[first:end], mode=mode),
        blocks(source, first, end - first, block * found.step // found.unit * source.layout.strides[axis]),
        blocks(target, begin, block, block * target.layout.strides[axis]),
    )


def apart(schedule: Schedule, sampling: Sampling, whole: Piece) -> list[Piece]:
    """That axis and the others, with the sums in an array between. What shrinks more is first."""
    request, source, target = whole
    (stage,) = request.stages
    groups = [(sampling,), tuple([one for one in stage.samplings if one is not sampling])]
    first, second = sorted(groups, key=lambda group: math.prod(len(s.outputs) / len(s.inputs) for s in group))
    lengths = {one.axis: len(one.outputs) for one in first}
    shape = tuple([lengths.get(axis, n) for axis, n in enumerate(source.layout.shape)])
    work = work_dtype(request, stage, source.layout.dtype)
    between = schedule.scratch(shape, work)
    return [
        Piece(
            request._replace(shape=shape, dtype=work, stages=(Stage(first, work),), rescale=None),
            source,
            between,
        ),
        Piece(request._replace(stages=(stage._replace(samplings=second),)), between, target),
    ]


def without_table(schedule: Schedule, found: Footprints, whole: Piece, roundings: int) -> None:
    """For a request of that one axis, whose data has suffered so many roundings."""
    (request, source, target), profile, axis = whole, schedule.profile, found.sampling.axis
    data: DType = source.layout.dtype
    conversions = conversions_for(request, request.stages[0], data, data, request.dtype, last=True)
    axes = [
        Axis(m, (*steps, 0, 0))
        for m, *steps in zip(request.shape, source.layout.steps, target.layout.steps, strict=True)
    ]
    m, (in_stride, out_stride, *_) = axes.pop(axis)
    others = Space.of(axes, (0, 0, 0, 0)).ordered(lambda one: abs(one.strides[0]))
    lines, (line_in_stride, line_out_stride, *_) = others.fastest
    pack = min(lines, MOST_LINES)
    packs = Axis(lines, (line_in_stride, line_out_stride, 0, 1)).every(pack, ceil_div(lines, pack))
    space = Space.of([Axis(m, (0, out_stride, 1, 0)), packs, *others.outer.axes], others.origin)
    space = space.ordered(lambda one: abs(one.strides[1]))

    group = profile.small_group_size if profile.gpu else 1
    team = group > 1 and found.width >= 4 * group
    per_group = 1 if team else group if profile.gpu else profile.tasks_per_group(space.size, 32 * found.width)
    lanes = 1 if conversions.work.kind == "c" else weight_lanes(profile)
    method, diameter = METHODS[found.sampling.method]
    macros = {
        **conversions.macros, "FORMS": 4, "PACK": pack, "TEAM": int(team), "LANES": lanes, "METHOD": method,
        "DIAMETER": "a.diameter" if found.sampling.method == "blur" else diameter,
    }  # fmt: skip
    shrink = real_dtype(conversions.work).type(0.5 ** (HEAVIEST * found.width).bit_length())
    params = {
        **conversions.params, "along": found.record(), "shrink": shrink.tobytes(), "tasks": space.size,
        "tasks_per_group": per_group, "roundings": roundings + ROUNDINGS, "in_stride": in_stride,
        "lines": lines, "line_in_stride": line_in_stride, "line_out_stride": line_out_stride,
    }  # fmt: skip
    wide = schedule.is_wide(space.reach, source.layout.reach, 2 * found.sampling.n, found.width)
    groups = ceil_div(space.size, per_group)
    schedule.launches.append(
        Launch("taps/apply", "apply", groups, group, wide, macros, params, [(space,)], [source, target])
    )
