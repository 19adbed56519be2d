"""Images of different sizes, in a launch for each stage and for as many buffers as a kernel takes."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from clarray_ops.arguments.batches import Batch
from clarray_ops.arguments.common import Shape
from clarray_ops.arguments.resampling import Resampling, Stage
from clarray_ops.core.arithmetic import round_up
from clarray_ops.core.layout import WORD, packed_strides
from clarray_ops.core.schedule import Macros, Schedule, View
from clarray_ops.primitives.crop.arithmetic import Arithmetic
from clarray_ops.primitives.crop.kinds import kind_of, requests_of
from clarray_ops.primitives.crop.launches import Geometry, Results, add_launch
from clarray_ops.primitives.crop.tables import Tables
from clarray_ops.primitives.resample.conversions import work_dtype
from clarray_ops.reference.resampling import border_element

OTHER_ROUNDINGS = 6  # of a sum, besides one for each tap
MOST_BUFFERS = 64
BYTES_PER_BUFFER = 32  # of a kernel's arguments, half of which are left for the rest

Home: TypeAlias = tuple[int, int | None]


class _Array(NamedTuple):
    """An image in an operand. It counts elements."""

    view: View
    first: int
    shape: Shape
    steps: Sequence[int]


class _Job(NamedTuple):
    stage: Stage
    source: _Array
    target: _Array
    fits: dict[int, tuple[int, int]]  # by axis: the resized length, and its start in the target
    origin: int = 0  # the input along its axis with which the source begins


def plan(schedule: Schedule, batch: Batch, homes: Sequence[Home], *operands: View) -> None:
    *inputs, target = operands
    buffers = min(MOST_BUFFERS, schedule.profile.argument_bytes // BYTES_PER_BUFFER)
    requests, (pitch, *steps) = requests_of(batch), target.layout.steps
    kinds: dict[Any, list[int]] = {}
    for number, request in enumerate(requests):
        kinds.setdefault(batch.call.compat and kind_of(request), []).append(number)
    for numbers in kinds.values():
        for some in _sharing_launches(numbers, homes, buffers) if homes else [numbers]:
            jobs, request = [], requests[some[0]]
            for k in some:
                shape, lengths, starts, _ = batch.placements[k]
                source, made = (
                    _image(inputs, homes, k, shape),
                    _Array(target, k * pitch, batch.shape[1:], steps),
                )
                fits = dict(zip(batch.call.axes, zip(lengths, starts, strict=True), strict=True))
                jobs.append(_Job(requests[k].stages[-1], source, made, fits))
            if len(request.stages) > 1:
                earlier, jobs = _in_two_stages(schedule, jobs, [requests[k] for k in some])
                _add_jobs(schedule, batch, request, earlier, buffers)
            _add_jobs(schedule, batch, request, jobs, buffers)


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


def _in_two_stages(
    schedule: Schedule, jobs: list[_Job], requests: list[Resampling]
) -> tuple[list[_Job], list[_Job]]:
    """Each along one axis. The first makes only the rows or columns that the second reads."""
    dtype = requests[0].stages[0].dtype
    real, size = work_dtype(requests[0], jobs[0].stage, dtype), 0
    scratch, earlier, later = schedule.next_scratch((0,), dtype), [], []
    for (stage, source, target, fits, _), request in zip(jobs, requests, strict=True):
        (first,), (second,) = request.stages[0].samplings, stage.samplings
        read, shape = Tables.inputs_of(second, real), list(source.shape)
        shape[second.axis] = len(read)
        part = _Array(
            source.view, source.first + read.start * source.steps[second.axis], tuple(shape), source.steps
        )
        shape[first.axis] = len(first.outputs)
        between = _Array(scratch, size, tuple(shape), packed_strides(shape))
        size += round_up(math.prod(shape), WORD)
        start = fits[first.axis][1]
        earlier.append(_Job(request.stages[0], part, between, {first.axis: (first.m, min(start, 0))}))
        fits = fits | {first.axis: (len(first.outputs), max(start, 0))}
        later.append(_Job(stage, between, target, fits, read.start))
    scratch = schedule.scratch((size,), dtype)
    return (
        [job._replace(target=job.target._replace(view=scratch)) for job in earlier],
        [job._replace(source=job.source._replace(view=scratch)) for job in later],
    )


def _add_jobs(schedule: Schedule, batch: Batch, request: Resampling, jobs: list[_Job], buffers: int) -> None:
    stage, source, target, *_ = jobs[0]
    y, x = sorted(batch.call.axes)
    channel = next((axis for axis in range(len(source.shape)) if axis not in batch.call.axes), None)
    channels = 1 if channel is None else source.shape[channel]
    blanks = np.zeros(channels, stage.dtype)
    if stage is request.stages[-1]:
        blanks[:] = np.frombuffer(batch.padding, batch.dtype) if batch.padding else border_element(request)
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
    macros: Macros = {"GEOMETRY": "crop/jobs.h", "SOURCES(X)": _sources(buffers), "LISTED": int(bool(tables))}
    params = {"roundings": 2 * _most_taps(batch, arithmetic, tables) + OTHER_ROUNDINGS}
    listed = [np.array(rows, np.int64).view(np.uint64), *(tables.arrays() if tables else (None, None))]
    operands = [first, target.view, *others, *[None] * (buffers - len(slots))]
    height, width = (max([job.target.shape[axis] for job in jobs]) for axis in (y, x))
    results = Results(len(jobs), height, width, channels, channel is not None and channel > x)
    add_launch(schedule, results, arithmetic, Geometry(macros, params, listed, operands))


def _most_taps(batch: Batch, arithmetic: Arithmetic, tables: Tables | None) -> int:
    """Along an axis, where a truncation must allow for their error."""
    if tables or arithmetic.taps or batch.first.rounding != "trunc":
        return tables.widest if tables else arithmetic.taps or 0
    axes = batch.call.axes
    steps = [one.shape[k] / m for one in batch.placements for k, m in zip(axes, one.lengths, strict=True)]
    return math.ceil(max(int(arithmetic.macros["DIAMETER"]), 1) * max(1, *steps))


def _line(job: _Job, axis: int, tables: Tables | None) -> list[int]:
    """A JobLine of jobs.h. An axis that the stage leaves alone is copied."""
    stage, source, target, fits, origin = job
    n, m = source.shape[axis], target.shape[axis]
    length, start = fits.get(axis) or (n, 0)
    line = [
        n,
        source.steps[axis] * (n > 1),
        m,
        target.steps[axis] * (m > 1),
        max(start, 0),
        min(start + length, m),
    ]
    if tables is None:
        return [*line, length, start, 0]
    for sampling in stage.samplings:
        if sampling.axis == axis:
            return line + tables.entry(sampling, origin)
    return line + tables.copying(n)


@functools.cache
def _sources(buffers: int) -> str:
    return " ".join(f"X({k})" for k in range(1, buffers))
