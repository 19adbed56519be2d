"""Calls that differ from earlier ones only in their sizes. They run kernels for any size, and aren't kept."""

from __future__ import annotations

import functools
import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, cast

import pyopencl as cl

from clarray_ops.arguments.common import DType, Shape
from clarray_ops.arguments.resampling import Resampling, Sampling
from clarray_ops.core.layout import Layout
from clarray_ops.core.schedule import Schedule
from clarray_ops.dispatch.config import overrides, profile_of
from clarray_ops.errors import REFUSALS
from clarray_ops.primitives.base import importing
from clarray_ops.primitives.instruction import Instruction
from clarray_ops.primitives.resample import Resample
from clarray_ops.runtime import forks
from clarray_ops.runtime.arrays import aval_of, empty, from_fields, overlap
from clarray_ops.runtime.avals import HOST_DATA, ON_HOST, READ_ONLY, UNUSUAL, fields_of
from clarray_ops.runtime.buffers import flush_for_all, open_traces
from clarray_ops.runtime.executable import Executable
from clarray_ops.runtime.packing import params_packer
from clarray_ops.runtime.pool import COARSE_BITS
from clarray_ops.runtime.streams import Stream

if TYPE_CHECKING:
    from clarray_ops.primitives.resample.sized import Planner

# A size gets a plan of its own if it is among the first of its kind, or has come back so often, or for so
# many elements.
FIRST_SIZES = 2
REPEATS = 8
REPEATED_ELEMENTS = 2**26
SIZES_REMEMBERED = 1024


class Sizes:
    """The short way through a function of one array and `out`, past its usual checks and its staging.

    `checks` takes all the arguments of a call. It gives None, or the call's request and what makes the shape
    and the samplings of a like call, from the array's shape and the arguments of those `names`.
    """

    def __init__(
        self, function: Callable[..., Any], checks: Callable[..., Any], names: Sequence[str],
        describe: Callable[[Any, list[Any]], Any],
    ) -> None:  # fmt: skip
        """`describe` adds what tells a value from all others to a key."""
        self._function, self._checks, self._names, self._describe = function, checks, names, describe

    def call(self, args: Sequence[Any], keywords: Mapping[str, Any], arrays: list[Any]) -> Any:
        """None if the call must go the usual way, as a refused one does. `arrays` are all that it has."""
        a, out = arrays[0], cast("Any", keywords.get("out"))
        if (
            not 0 < len(args) < 3
            or args[0] is not a
            or (arrays[-1] is not out if len(arrays) == 2 else out is not None or arrays[1:])
        ):
            return None
        given = a.__dict__.get("_aval") or aval_of("", a)
        stream, traits, (shape, strides, dtype, misalignment, _) = given.stream, given.traits, given.layout
        sizes, key = {}, [self, overrides(), dtype, len(shape), None if out is None else out.dtype]
        for name, x in keywords.items():
            if name in self._names:
                sizes[name] = x
            elif type(x) is str:
                key += name, x
            elif name != "out":
                key.append(name)
                self._describe(x, key)
        try:
            known = stream.cache.get(tuple(key))
            if known is None:
                known = self._learned(stream, tuple(key), args, keywords)
            if not known:
                return None
            name, kind, check, fields = known
            result_shape, samplings = check(shape, *args[1:], **sizes)
            written = None if out is None else aval_of(name, out)
        except REFUSALS:
            return None

        if written is None:
            packed, nbytes = [], fields["nbytes"]
            for n in result_shape[::-1]:
                packed.append(nbytes)
                nbytes *= n
            out_strides = tuple(packed[::-1])
        else:
            traits, out_strides = traits | written.traits, written.layout.strides
            if written.stream is not stream or written.traits & READ_ONLY or not written.is_distinct:
                return None
            if (
                written.shape != result_shape
                or out.dtype != fields["dtype"]
                or not written.layout.aligned
                or overlap(name, a, out)
            ):
                return None
        if traits & (ON_HOST | HOST_DATA) or math.gcd(misalignment, *strides) % dtype.itemsize:
            return None
        found = kind.executable(samplings, shape, strides, out_strides)
        if found is None:
            return None

        if open_traces or forks.is_forked:
            forks.check_process()
            flush_for_all(arrays, range(1, len(arrays)))
        if out is None and (traits & UNUSUAL or key[1]):
            out = empty(name, stream, Layout(result_shape, out_strides, fields["dtype"]), a)
        elif out is None:  # in a block that suits many sizes
            coarse = 1 << max(nbytes.bit_length() - 1 - COARSE_BITS, 0)
            out = from_fields(fields, stream.allocate(name, nbytes + coarse - 1 & -coarse, stream.pool), [])
            out.__dict__.update(
                shape=result_shape, strides=out_strides, nbytes=nbytes, size=nbytes // fields["nbytes"]
            )
        found[0].run(stream, (a, out), (), traits & UNUSUAL != 0, found[1])
        return out

    def _learned(self, stream: Stream, key: Any, args: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
        """What all like calls share, or False."""
        bound = inspect.signature(self._function).bind(*args, **keywords)
        bound.apply_defaults()
        found = self._checks(**bound.arguments)
        if found is None or overrides() == "numpy":
            return stream.cache.add(key, False)
        request, check = found
        if not request.samplings:  # which tells nothing of the others
            return False
        kind = _kind_of(stream, request, args[0].dtype)
        if kind is None:
            return stream.cache.add(key, False)
        fields = fields_of(stream.context, stream.queue, Layout((), (), request.dtype), (), stream.pool)
        return stream.cache.add(key, (request.name, kind, check, fields))


def passing_run(stream: Stream, instruction: Instruction) -> Callable[..., None] | None:
    """In place of `Executable.run`. None if the instruction is to be planned in full and kept."""
    primitive, inputs, out, overlapping, _ = instruction
    if type(primitive) is not Resample or overlapping or out.dtype != primitive.request.dtype:
        return None
    kind = out.aligned and inputs[0].aligned and _kind_of(stream, primitive.request, inputs[0].dtype)
    found = kind and kind.executable(primitive.request.samplings, *inputs[0][:2], out.strides)
    return functools.partial(found[0].run, sizes=found[1]) if found else None


def _kind_of(stream: Stream, request: Resampling, data: DType) -> _Kind | None:
    """All calls on a queue write their tables to the same memory, so they must run in order."""
    with importing:
        from clarray_ops.primitives.resample.sized import planner_for
    planner = planner_for(profile_of(stream), request, data)
    if planner is None or not stream.in_order or stream.compiler.unusable:
        return None
    return stream.cache.get(planner) or stream.cache.add(planner, _Kind(stream, request.name, planner))  # type: ignore[no-any-return]


class _Kind:
    """What a stream knows of the calls that share a planner."""

    def __init__(self, stream: Stream, name: str, planner: Planner) -> None:
        self._stream, self._name, self._planner = stream, name, planner
        self._is_forced = planner.profile.variant == "sized"
        self._sizes = 0
        self._seen: dict[int, int] = {}  # how often, by their hashes
        self._prepared: dict[Any, dict[str, Any]] = {}

    def executable(
        self, samplings: Sequence[Sampling], shape: Shape, strides: Shape, out_strides: Shape
    ) -> tuple[Executable, Any] | None:
        """With the `sizes` of its run, on aligned arrays apart. None if the size is to be planned in full."""
        key = hash((*samplings, shape, strides, out_strides))
        if repeats := self._seen.get(key, 0):
            elements = math.prod(shape) * (1 + math.prod([one.m / (one.n or 1) for one in samplings]))
            is_kept = repeats >= REPEATS or repeats * elements >= REPEATED_ELEMENTS
        else:
            self._sizes += 1
            repeats = REPEATS * (is_kept := self._sizes <= FIRST_SIZES)
            if len(self._seen) >= SIZES_REMEMBERED:
                self._seen = {}
        self._seen[key] = repeats + 1
        sized = (
            None
            if is_kept and not self._is_forced
            else self._planner.plan(samplings, shape, strides, out_strides)
        )
        if sized is None:
            return None
        variant, layout, _, fill_items, items, values = sized
        variants = self._prepared.get(layout)
        if variants is None:  # all at once, so that no build comes later
            variants = self._prepared[layout] = self._prepare(layout)
        if not variants:
            return None
        executable, pack_fill, pack = variants[variant]
        return executable, (((fill_items,), pack_fill(values)), ((items,), pack(values)))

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
            schedule.launches = [*self._planner.launches(variant, *layout)]
            if not profile.float64 and schedule.launches[-1].needs_float64:
                return {}
            if any(stream.compiler.largest_group(one) < one.group_size for one in schedule.launches):
                return {}
            steps = [
                step._replace(fixed=(step.fixed[0], *tables, *step.fixed[4:]))
                for step in stream.compiler.prepare(schedule)
            ]
            packers = map(params_packer, schedule.launches, [PARAMS] * 2, self._planner.aliases)
            found[variant] = Executable(self._name, steps, [0, 1], [], {}), *packers
        return found
