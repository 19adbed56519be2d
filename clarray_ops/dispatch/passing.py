"""Resamplings of sizes that come and go. They run kernels for any size, and leave nothing in the cache."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import pyopencl as cl

from clarray_ops.arguments.common import DType, Shape
from clarray_ops.arguments.resampling import Resampling, Sampling
from clarray_ops.core.layout import Layout
from clarray_ops.core.schedule import Schedule
from clarray_ops.dispatch.config import profile_of
from clarray_ops.primitives.base import importing
from clarray_ops.primitives.instruction import Instruction
from clarray_ops.primitives.resample import Resample
from clarray_ops.runtime.arrays import empty
from clarray_ops.runtime.executable import Executable
from clarray_ops.runtime.packing import params_packer
from clarray_ops.runtime.streams import Stream

if TYPE_CHECKING:
    from clarray_ops.primitives.resample.sized import Planner

# Random sizes meet again by chance, so a size must come back often or soon to get a plan of its own.
FIRST_SIZES = 2  # of a kind have one at once
REPEATS = 8  # have one ...
CALLS_REMEMBERED = 1024  # ... within so many calls of the kind
REPEATED_ELEMENTS = 2**26  # so have fewer repeats that add up to this ...
SOON = 4  # ... and are at most this many calls apart, on average

Run: TypeAlias = tuple[Callable[..., None], Any]  # as `Executable.run`, with its `sizes`


def passing_run(stream: Stream, instruction: Instruction) -> Callable[..., None] | None:
    """In place of `Executable.run`. None if the instruction is to be planned in full and kept."""
    primitive, inputs, out, overlapping, _ = instruction
    if type(primitive) is not Resample or overlapping or out.dtype != primitive.request.dtype:
        return None
    source = inputs[0]
    found = (
        out.aligned
        and source.aligned
        and run_for(stream, source.dtype, primitive.request, *source[:2], out.strides)
    )
    return functools.partial(found[0], sizes=found[1]) if found else None


def run_for(
    stream: Stream, data: DType, request: Resampling, shape: Shape, strides: Shape, out_strides: Shape
) -> Run | None:
    """`Kind.run_for` of any request."""
    kind = kind_of(stream, request, data)
    if kind is None or len(request.stages) == 1:
        return kind.run_for(request.samplings, shape, strides, out_strides) if kind else None
    first, second = request.stages
    lengths = {one.axis: one.m for one in first.samplings}
    between = Layout.contiguous(tuple([lengths.get(axis, n) for axis, n in enumerate(shape)]), first.dtype)
    if 0 in between.shape or kind.is_kept(request.samplings, shape, strides, out_strides):
        return None
    later = kind_of(stream, request._replace(stages=(second,)), first.dtype)
    one = kind.planned(first.samplings, shape, strides, between.strides)
    other = one and later and later.planned(second.samplings, *between[:2], out_strides)
    if not (one and other):
        return None

    def run(
        stream: Stream, arrays: Sequence[Any], scalars: Any, careful: bool = True, sizes: Any = ()
    ) -> None:
        made = empty(request.name, stream, between)
        one[0](stream, (arrays[0], made), (), careful, one[1])
        other[0](stream, (made, arrays[1]), (), careful, other[1])

    return run, ()


def kind_of(stream: Stream, request: Resampling, data: DType) -> Kind | None:
    """Of its first stage. All calls on a queue write their tables to one place, so they must run in order."""
    with importing:
        from clarray_ops.primitives.resample.sized import planner_for
        from clarray_ops.primitives.resample.sized_recipes import recipe_planner
    stages, profile = request.stages, profile_of(stream)
    if len(stages) <= 2 and all(stage.fixed for stage in stages):
        planner: Planner | None = recipe_planner(profile, stages[0]._replace(samplings=()), data)
    else:
        planner = planner_for(profile, request, data)
    if planner is None or not stream.in_order or stream.compiler.unusable:
        return None
    kind: Kind = stream.cache.get(planner) or stream.cache.add(planner, Kind(stream, request.name, planner))
    return kind


class Kind:
    """What a stream knows of the calls that share a planner."""

    def __init__(self, stream: Stream, name: str, planner: Planner) -> None:
        self._stream, self._name, self._planner = stream, name, planner
        self._is_forced = planner.profile.variant == "sized"
        self._sizes = self._calls = 0
        self._seen: dict[int, tuple[int, int]] = {}  # by their hashes: how often, and since which call
        self._prepared: dict[Any, dict[str, Any]] = {}

    def run_for(self, *call: Any) -> Run | None:
        """For the arguments of `planned`. None if that size is to be planned in full."""
        return None if self.is_kept(*call) else self.planned(*call)

    def is_kept(
        self, samplings: Sequence[Sampling], shape: Shape, strides: Shape, out_strides: Shape
    ) -> bool:
        """It notes one more call of that size."""
        key = hash((*samplings, shape, strides, out_strides))
        self._calls = calls = self._calls + 1
        if not calls % CALLS_REMEMBERED:
            self._seen = {}
        repeats, since = self._seen.get(key) or (0, calls)
        if repeats:
            elements = math.prod(shape) * (1 + math.prod([one.m / (one.n or 1) for one in samplings]))
            is_heavy = repeats * elements >= REPEATED_ELEMENTS and calls - since <= SOON * repeats
            is_kept = repeats >= REPEATS or is_heavy
        else:
            self._sizes += 1
            repeats = REPEATS * (is_kept := self._sizes <= FIRST_SIZES)
        self._seen[key] = repeats + 1, since
        return is_kept and not self._is_forced

    def planned(
        self, samplings: Sequence[Sampling], shape: Shape, strides: Shape, out_strides: Shape
    ) -> Run | None:
        """For aligned arrays that do not overlap."""
        sized = self._planner.plan(samplings, shape, strides, out_strides)
        if sized is None:
            return None
        variant, layout, _, fill_items, items, values = sized
        variants = self._prepared.get(layout)
        if variants is None:  # all at once, so that no build comes later
            variants = self._prepared[layout] = self._prepare(layout)
        if not variants:
            return None
        run, pack, pack_fill = variants[variant]
        if pack_fill:
            return run, (((fill_items,), (pack_fill(values),)), ((items,), (pack(values),)))
        stream, tables = self._stream, self._planner.tables(values)
        if tables is None:
            return None
        buffers = stream.needing_memory(
            self._name, 0, stream.compiler.uploaded, tables, self._planner.profile.wide_indices
        )
        return run, (((items,), (pack(values), *buffers)),)

    def _prepare(self, layout: tuple[int, int, bool]) -> dict[str, Any]:
        """Nothing if the device cannot run them."""
        from clarray_ops.primitives.resample.sized_kernels import PARAMS, TABLE_BYTES

        stream, profile, found = self._stream, self._planner.profile, {}
        tables = stream.cache.get(TABLE_BYTES) or stream.cache.add(
            TABLE_BYTES,
            [cl.Buffer(stream.context, cl.mem_flags.READ_WRITE, nbytes) for nbytes in TABLE_BYTES],
        )
        for variant in self._planner.variants:
            schedule = Schedule(profile, 2)
            schedule.launches = self._planner.launches(variant, *layout)
            if not profile.float64 and schedule.launches[-1].needs_float64:
                return {}
            if any(stream.compiler.largest_group(one) < one.group_size for one in schedule.launches):
                return {}
            steps = [
                step._replace(fixed=(step.fixed[0], *tables, *step.fixed[4:]))
                for step in stream.compiler.prepare(schedule)
            ]
            *fill, pack = map(params_packer, schedule.launches, [PARAMS] * 2, self._planner.aliases)
            found[variant] = (
                Executable(self._name, steps, [0, 1], [], {}).run,
                pack,
                fill[0] if fill else None,
            )
        return found
