"""Images of different sizes, in a launch for each stage and for as many buffers as a kernel takes."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from clarray_ops.arguments.batches import Batch, Placement
from clarray_ops.arguments.common import DType, Shape
from clarray_ops.arguments.methods import SMOOTHING
from clarray_ops.arguments.resampling import Resampling, Sampling, Stage
from clarray_ops.core.arithmetic import round_up
from clarray_ops.core.layout import WORD, packed_strides
from clarray_ops.core.schedule import Macros, Schedule, View
from clarray_ops.primitives.crop.arithmetic import Arithmetic
from clarray_ops.primitives.crop.launches import Geometry, Results, add_launch
from clarray_ops.primitives.crop.tables import Tables
from clarray_ops.primitives.resample.conversions import work_dtype

LONGEST_AXIS = 2**16  # a longer one is worth launches of its own, whose wide sums are compensated
MOST_BUFFERS = 64
BYTES_PER_BUFFER = 32  # of a kernel's arguments, half of which are left for the rest

Home: TypeAlias = tuple[int, int | None]


class _Array(NamedTuple):
    """An image in an operand. It counts elements."""

    view: View
    first: int
    shape: Shape
    steps: Shape


class _Job(NamedTuple):
    stage: Stage
    source: _Array
    target: _Array
    starts: Sequence[int]  # for each axis, where its outputs begin in the target
    origins: Sequence[int]  # ... and which input is the source's first


def is_batched(batch: Batch, data: DType) -> bool:
    """Whether these kernels can do it."""
    if (
        len(batch.axes) != 2
        or len(batch.shape) > 4
        or "c" in (data.kind, batch.dtype.kind)
        or 0 in batch.shape
    ):
        return False
    distinct = {id(one): one for one in batch.placements}.values()
    return all(max(*one.shape, *one.lengths) <= LONGEST_AXIS and _kind(one.request) for one in distinct)


def _kind(request: Resampling) -> tuple[Any, ...] | None:
    """What the images of a launch share. None if a stage mixes recipes or formulas."""
    kind: list[Any] = [request.rounding, request.cval, request.rescale]
    for samplings, dtype, fixed in request.stages:
        if not samplings or request.premultiply:
            return None
        one, other = samplings[0], samplings[-1]
        if one.recipe and other.recipe:
            kind.append((dtype, fixed, one.method == other.method == "nearest", one.mode))
        elif (
            one[3:10] != other[3:10]
            or one.recipe
            or other.recipe
            or (one.step, other.step) != (None, None)
            or len(request.stages) > 1
            or (one is other and one.method in SMOOTHING)
        ):
            return None
        else:
            kind.append((dtype, *one[3:10]))
    return tuple(kind)


def plan(schedule: Schedule, batch: Batch, homes: Sequence[Home], *operands: View) -> None:
    *inputs, target = operands
    buffers = min(MOST_BUFFERS, schedule.profile.argument_bytes // BYTES_PER_BUFFER)
    kinds: dict[Any, list[int]] = {}
    for number, one in enumerate(batch.placements):
        kinds.setdefault(_kind(one.request), []).append(number)
    frame, (pitch, *steps) = batch.shape[1:], target.layout.steps
    for numbers in kinds.values():
        for some in _sharing_launches(numbers, homes, buffers) if homes else [numbers]:
            placements = [batch.placements[k] for k in some]
            sources = [_image(inputs, homes, k, batch.placements[k].shape) for k in some]
            targets = [_Array(target, k * pitch, frame, tuple(steps)) for k in some]
            for jobs in _stages(schedule, batch, placements, sources, targets):
                _add_jobs(schedule, batch, placements[0].request, jobs, buffers)


def _sharing_launches(numbers: list[int], homes: Sequence[Home], buffers: int) -> Iterator[list[int]]:
    some, used = list[int](), set[int]()
    for number in numbers:
        if len(used) == buffers and homes[number][0] not in used:
            yield some
            some, used = [], set()
        some.append(number)
        used.add(homes[number][0])
    yield some


def _image(inputs: Sequence[View], homes: Sequence[Home], number: int, shape: Shape) -> _Array:
    if not homes:
        steps = inputs[0].layout.steps
        return _Array(inputs[0], number * steps[0], shape, steps[1:])
    view, first = inputs[homes[number][0]], homes[number][1]
    return _Array(view, first or 0, shape, view.layout.steps if first is None else packed_strides(shape))


def _stages(
    schedule: Schedule,
    batch: Batch,
    placements: list[Placement],
    sources: list[_Array],
    targets: list[_Array],
) -> Iterator[list[_Job]]:
    """With two stages, the first makes only the rows or columns that the second reads."""
    rank = len(batch.shape) - 1
    origins = [[0] * rank for _ in placements]
    if len(placements[0].request.stages) > 1:
        dtype, size, parts = placements[0].request.stages[0].dtype, 0, []
        for k, (one, source) in enumerate(zip(placements, sources, strict=True)):
            (made,), (later,) = (stage.samplings for stage in one.request.stages)
            real = work_dtype(one.request, one.request.stages[1], dtype)
            read, shape, between = Tables.inputs_of(later, real), list(source.shape), list(source.shape)
            origins[k][later.axis] = read.start
            shape[later.axis] = between[later.axis] = len(read)
            between[made.axis] = len(made.outputs)
            first = source.first + read.start * source.steps[later.axis]
            sources[k] = source._replace(first=first, shape=tuple(shape))
            parts.append((size, tuple(between), packed_strides(between)))
            size += round_up(math.prod(between), WORD)
        scratch, zeros = schedule.scratch((size,), dtype), [0] * rank
        arrays = [_Array(scratch, *part) for part in parts]
        yield [
            _Job(one.request.stages[0], source, array, zeros, zeros)
            for one, source, array in zip(placements, sources, arrays, strict=True)
        ]
        sources = arrays
    jobs = []
    for one, source, target, own in zip(placements, sources, targets, origins, strict=True):
        starts = [0] * rank
        for axis, start in zip(batch.axes, one.starts, strict=True):
            starts[axis] = max(start, 0)
        jobs.append(_Job(one.request.stages[-1], source, target, starts, own))
    yield jobs


def _add_jobs(schedule: Schedule, batch: Batch, request: Resampling, jobs: list[_Job], buffers: int) -> None:
    stage, source, target, *_ = jobs[0]
    y, x = sorted(batch.axes)
    channel = next((axis for axis in range(len(source.shape)) if axis not in batch.axes), None)
    channels = 1 if channel is None else source.shape[channel]
    pads = batch.padding and stage is request.stages[-1]
    blanks = np.broadcast_to(
        np.frombuffer(batch.padding, batch.dtype) if pads else stage.dtype.type(0), channels
    )
    sampling = stage.samplings[0]
    # The host's tables have their borders folded in, and a nearest input is never outside.
    mode = "edge" if sampling.recipe or sampling.method == "nearest" else sampling.mode
    shares = "constant" if sampling.mode == "constant" and sampling.method != "nearest" else mode
    arithmetic = Arithmetic.of(schedule.profile, request, stage, source.view.layout.dtype, shares, blanks)
    arithmetic = arithmetic.weighed_by("tables") if sampling.recipe else arithmetic.by_formula(sampling)
    arithmetic = arithmetic.in_mode(mode)
    tables = Tables(arithmetic.real, stage) if sampling.recipe else None

    slots: dict[int, tuple[int, View]] = {}
    rows = []
    for job in jobs:
        own, made = job.source, job.target
        row = [slots.setdefault(own.view.slot, (len(slots), own.view))[0], own.first, made.first]
        row += (0, 0) if channels == 1 or channel is None else (own.steps[channel], made.steps[channel])
        for axis in (y, x):
            row += _line(job, axis, tables)
        rows.append(row)

    first, *others = [view for _, view in slots.values()]
    macros: Macros = {"GEOMETRY": "crop/jobs.h", "SOURCES(X)": _sources(buffers), "TABLES": int(bool(tables))}
    listed = [np.array(rows, np.int64).view(np.uint64), *(tables.arrays() if tables else (None, None))]
    operands = [first, target.view, *others, *[None] * (buffers - len(slots))]
    height, width = (max([job.target.shape[axis] for job in jobs]) for axis in (y, x))
    results = Results(len(jobs), height, width, channels, channel is not None and channel > x)
    add_launch(schedule, results, arithmetic, Geometry(macros, {}, listed, operands))


def _line(job: _Job, axis: int, tables: Tables | None) -> list[int]:
    """A JobLine of jobs.h. An axis that the stage leaves alone is copied."""
    n, m, begin = job.source.shape[axis], job.target.shape[axis], job.starts[axis]
    sampling: Sampling | None = next((one for one in job.stage.samplings if one.axis == axis), None)
    outputs = sampling.outputs if sampling else range(n)
    line = [
        n,
        job.source.steps[axis] * (n > 1),
        m,
        job.target.steps[axis] * (m > 1),
        begin,
        begin + len(outputs),
    ]
    if tables:
        return line + tables.entry(sampling, n, job.origins[axis])
    return [*line, sampling.m if sampling else n, outputs.start, 0]


@functools.cache
def _sources(buffers: int) -> str:
    return " ".join(f"X({k})" for k in range(1, buffers))
