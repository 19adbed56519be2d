"""The last pass of a resampling, with a reduction over axes that it does not resample."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import NamedTuple, TypeAlias

import numpy as np

from clarray_ops.arguments.reductions import collapsed
from clarray_ops.core.arithmetic import ceil_div
from clarray_ops.core.layout import Axis, Layout, Space
from clarray_ops.core.schedule import Launch, Macros, Schedule
from clarray_ops.core.tuning import Tuning
from clarray_ops.errors import UnsupportedError
from clarray_ops.primitives.fusion import Epilogue
from clarray_ops.primitives.fusion.numbering import Numbering
from clarray_ops.primitives.reduce.reducers import reducer_for
from clarray_ops.primitives.resample.arithmetic import THROUGH_LINES, Sum, arithmetic_of
from clarray_ops.primitives.resample.chain import Chain
from clarray_ops.primitives.resample.columns import WIDTHS
from clarray_ops.primitives.resample.filters import Indices
from clarray_ops.primitives.resample.lines import cpu_variants
from clarray_ops.primitives.resample.passes import Line, Pass
from clarray_ops.primitives.resample.taps import Taps
from clarray_ops.primitives.resample.tiles import best_tiles
from clarray_ops.primitives.resample.writes import Writing

Axes: TypeAlias = dict[int, int]  # for each reduced axis, what a step along it adds to the position


class Fold(NamedTuple):
    launch: Launch
    numbering: Numbering
    target_space: Space | None = None  # if the target is not written by the same flat indices
    libraries: str = ""


class _Split(NamedTuple):
    """The reduced axes as the kernels with two stages take them."""

    source: Layout
    channel: int | None  # the one that is contiguous in the source
    others: Axes


def plan_fold(
    schedule: Schedule, chain: Chain, alone: Launch, numbering: Numbering, axes: Axes, epilogue: Epilogue,
    wide: bool,
) -> Fold:  # fmt: skip
    """`alone` is the launch that would have written the resampled array."""
    reduction, sums = epilogue.reduction, arithmetic_of(alone)
    if reduction is None or reduction.masked or reduction.centered or sums is None:
        raise UnsupportedError("the reduction has operands of its own, or the taps an order of their own")
    reducer = reducer_for(reduction, epilogue.formula.dtype, None, wide)
    fold, split = None, _split(chain.last_pass(numbering.layout).source.layout, axes)
    if split is not None and schedule.profile.variant != "folds":
        if alone.kernel in THROUGH_LINES and reducer.vectors:
            fold = _in_lines(schedule, chain, alone, numbering, split)
        elif alone.kernel == "resample/tiles":
            fold = _in_tiles(schedule, chain, numbering, split)
    if fold is None or arithmetic_of(fold.launch) != sums:
        # With the reduced axes last, the results' flat indices have no gaps, and most targets need no map.
        turned = numbering.ordered(lambda axis: math.inf if axis in axes else numbering.layout.strides[axis])
        assert turned
        launch = _in_registers(schedule, chain, sums, turned.layout, axes, reducer.longest_chunk)
        launch = replace(launch, macros={**launch.macros, "DOUBTS": int(not _is_plain(epilogue))})
        fold = Fold(launch, turned, turned.without(axes))

    lanes = fold.launch.macros["LANES"] if fold.launch.kernel in THROUGH_LINES else 1
    own = {**reducer.macros, "LANES": lanes, "IN_ORDER": 1}
    macros = {f"FOLD.{name}": value for name, value in own.items()}
    macros |= {"FOLD": "resample/reducer.h", "CHUNK": reducer.longest_chunk}
    params = {"has_initial": reducer.params.get("has_initial", 0), "ending": reducer.params.get("value", b"")}
    launch = replace(
        fold.launch, macros={**fold.launch.macros, **macros}, params={**fold.launch.params, **params}
    )
    return fold._replace(launch=launch, libraries=str(reducer.macros["LIBRARIES"]))


def _is_plain(epilogue: Epilogue) -> bool:
    """Whether the reduction takes the resampled elements as they are."""
    return len(list(epilogue.formula.term.walk())) == 1


def _without(layout: Layout, axes: Axes) -> Layout:
    return layout._replace(shape=collapsed(layout.shape, axes))


def _reduced_space(source: Layout, layout: Layout, axes: Axes) -> Space:
    """Its forms are the input's offset, the flat index and the position."""
    found = [Axis(layout.shape[k], (source.steps[k], layout.steps[k], step)) for k, step in axes.items()]
    return Space.of(found, (0, 0, 0)).ordered(lambda axis: abs(axis.strides[0]))


def _split(source: Layout, axes: Axes) -> _Split | None:
    """None if counting planes and channels does not give the positions."""
    channel = next((axis for axis in axes if source.steps[axis] == 1), None)
    if len(axes) > 1 and any(axes.values()):
        return None
    return _Split(source, channel, {axis: step for axis, step in axes.items() if axis != channel})


def _in_tiles(schedule: Schedule, chain: Chain, numbering: Numbering, split: _Split) -> Fold | None:
    """A GPU's own kernel, with the totals of a whole tile in its work-items."""
    planes = _reduced_space(split.source, numbering.layout, split.others)
    job, group = chain.last_pass(_without(numbering.layout, split.others)), schedule.profile.small_group_size
    slots = 1 if split.channel is None else numbering.layout.shape[split.channel]
    kept = job.channels.size // slots
    fits = kept <= group and (split.channel is None or job.channels.size == slots) and not planes.outer.axes
    count, (in_stride, out_stride, _) = planes.fastest
    launcher = best_tiles(job, group * slots, in_stride) if fits else None
    if launcher is None:
        return None
    launcher()
    launch = schedule.launches.pop()
    params = {
        **launch.params, "packs": kept, "tile_items": int(launch.params["tile_size"]) * kept, "planes": count,
        "plane_stride": in_stride, "plane_out_stride": out_stride, "slots": slots,
    }  # fmt: skip
    launch = replace(launch, macros={**launch.macros, "PACK": 1}, params=params)
    return Fold(replace(launch, kernel="resample/folded_tiles", variant="folded tiles"), numbering)


def _in_lines(
    schedule: Schedule, chain: Chain, alone: Launch, given: Numbering, split: _Split
) -> Fold | None:
    """A CPU's own kernels, with a line for each plane."""
    (source, channel, others), tuning = split, schedule.profile.tuning
    numbering = given.ordered(lambda axis: abs(source.strides[axis]))
    assert numbering
    planes = _reduced_space(source, numbering.layout, others)
    pixel = 0 if channel is None else numbering.layout.shape[channel]
    if planes.outer.axes:
        return None

    def writing_for(job: Pass) -> Writing | None:
        x, channels = job.x, job.channels
        packed = (channels.size == 1 or channels.out_stride == 1) and (
            x.size == 1 or x.out_stride == channels.size
        )
        if not packed or (pixel and not pixel == channels.size <= tuning.folded_channels):
            return None
        return Writing(job, "FOLDED", tuning.folded_channels * bool(pixel), Line.along(planes.fastest))

    job = chain.last_pass(_without(numbering.layout, others))
    launcher = cpu_variants(job, writing_for).get(alone.variant)
    if launcher is None:
        return None
    launcher()
    launch = replace(schedule.launches.pop(), variant=f"folded {alone.variant}")
    return Fold(launch, numbering, None if channel is None else numbering.without([channel]))


def _in_registers(
    schedule: Schedule, chain: Chain, sums: list[Sum], layout: Layout, axes: Axes, chunk: int
) -> Launch:
    job, profile = chain.last_pass(_without(layout, axes)), schedule.profile
    inner, outer, *_ = *sums, None, None
    if inner and (job.x.taps is None or (job.x.in_stride, job.x.size) != inner[:2]):
        job = job._replace(y=job.x, x=job.y)
    y, x, rows, tops = job.y, job.x, 1, None
    macros: Macros = {
        "LANES": 1,
        "ACCESS": "PLAIN",
        "X_TOTALS": inner.totals if inner else 1,
        "Y_TOTALS": outer.totals if outer else 1,
    }
    if y.taps and y.width in WIDTHS and macros["Y_TOTALS"] == 1 and y.out_stride > x.out_stride:
        rows, tops = _row_sets(y.taps, profile.tuning)
        macros = {**macros, "Y_TAPS": y.width, **({"X_TAPS": x.width} if x.width in WIDTHS else {})}

    kept = [Axis(size, (*strides, 0, 0)) for size, strides in job.batch.axes]
    kept += [
        Axis(job.channels.size, (job.channels.in_stride, job.channels.out_stride, 0, 0)),
        Axis(y.size if tops is None else len(tops) - 1, (0, 0, 1, 0)),
        Axis(x.size, (0, x.out_stride, 0, 1)),
    ]
    space = Space.of(kept, (*job.batch.origin, 0, 0))
    space = space.ordered(lambda axis: y.out_stride if axis.strides[2] else abs(axis.strides[1]))
    reduced = _reduced_space(job.source.layout, layout, axes)
    slots, (in_stride, out_stride, position_stride) = reduced.fastest
    segments = Space(tuple([Axis(size, (*strides, 0)) for size, strides in reduced.outer.axes]), (0, 0, 0, 0))

    group = profile.small_group_size if profile.gpu else 1
    touched = reduced.size * rows * y.width * x.width * job.conversions.work.itemsize
    per_group = group if profile.gpu else profile.tasks_per_group(space.size, touched)
    params = {
        "tasks": space.size, "tasks_per_group": per_group, "segments": segments.size, "slots": slots,
        "slot_in_stride": in_stride, "slot_out_stride": out_stride, "position_stride": position_stride,
    }  # fmt: skip
    macros = {**macros, "ROWS": rows, "ONE_CHUNK": int(segments.size == 1 and slots <= chunk)}
    macros["X_NEIGHBOURS"] = int(rows > 1 and x.in_stride == 1 and not x.outside)
    job.launch(
        "folds", "folds", ceil_div(space.size, per_group), group, space, macros, params,
        tile_starts=tops, taps_apart=profile.gpu, own_table=((segments,), ()),
    )  # fmt: skip
    return schedule.launches.pop()


def _row_sets(taps: Taps, tuning: Tuning) -> tuple[int, Indices]:
    """For sets of rows that start at one input: the most in a set, and the rows between which they lie."""
    m = len(taps.starts)
    firsts = np.flatnonzero(np.diff(taps.starts, prepend=taps.starts[0] - 1))
    runs = np.diff(firsts, append=m)
    choices = [2**k for k in range(max(1, tuning.folded_weights // taps.width).bit_length())]
    rows = min(choices, key=lambda n: int(-(-runs // n).sum()) * (n + taps.width))
    begins = (np.arange(m) - np.repeat(firsts, runs)) % rows == 0
    return rows, np.append(np.flatnonzero(begins), m)
