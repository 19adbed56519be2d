"""Repeating a call that was one request, without checking or planning it again."""

from __future__ import annotations

import contextvars
import functools
import itertools
from collections.abc import Callable, Iterable, Mapping
from types import EllipsisType, MappingProxyType
from typing import Any, NamedTuple, ParamSpec

import numpy as np
import pyopencl as cl
import pyopencl.array as cla

from clarray_ops import errors
from clarray_ops.arguments.common import DTYPES
from clarray_ops.arguments.reductions import Missing
from clarray_ops.core.layout import Layout
from clarray_ops.dispatch import lazy
from clarray_ops.dispatch.config import backend
from clarray_ops.dispatch.device import profile_override
from clarray_ops.dispatch.explaining import explaining, with_value
from clarray_ops.errors import LONGEST_SEQUENCE
from clarray_ops.runtime.arrays import allocator_for
from clarray_ops.runtime.buffers import buffer_of
from clarray_ops.runtime.compiler import PREPARED_BYTES, SMALLEST_PREPARED_BYTES, Prepared
from clarray_ops.runtime.pool import Pool
from clarray_ops.runtime.repeats import Repeat, has_parts, is_plain
from clarray_ops.runtime.streams import Stream, stream_of_queue
from clarray_ops.tracing import tracing

# For each queue. Repeats keep their tables on the device, so they are bounded as the prepared calls are.
KEPT = PREPARED_BYTES // SMALLEST_PREPARED_BYTES

P = ParamSpec("P")
_EXACT = frozenset([int, bool, str, type, type(None), EllipsisType, Missing, *map(type, DTYPES)])
_NUMPY_SCALARS = frozenset(dtype.type for dtype in DTYPES)


class Made(NamedTuple):
    """What a request with its result on a device came to."""

    prepared: Prepared
    inputs: list[Any]  # arrays, and the bytes of scalars
    layout: Layout
    result: cla.Array
    # From a fused function, which vouches for the request: the array that each input is a view of.
    bases: list[cla.Array] | None = None


# While this is set, dispatch appends to it for each request: None, unless it is of that kind.
recording: contextvars.ContextVar[list[Made | None] | None] = contextvars.ContextVar("made", default=None)


def repeatable(function: Callable[P, Any]) -> Callable[P, Any]:
    """For a function that looks only at its arguments, and at a device array's values only in requests.

    It names errors as `errors.named` does, without the cost of a second wrapper.
    """
    name = errors.public_name(function)

    @functools.wraps(function)
    def call(*args: P.args, **keywords: P.kwargs) -> Any:
        if (tracer := tracing.get()) and tracer.in_body:
            return tracer.call(call, args, keywords)
        try:
            return remembered(function, args, keywords)
        except errors.REFUSALS as error:
            raise errors.with_name(name, error) from None

    return call


def remembered(
    function: Callable[..., Any], args: tuple[Any, ...], keywords: Mapping[str, Any] = MappingProxyType({})
) -> Any:
    """Call such a function."""
    if explaining.get() or profile_override.get() or tracing.get() or recording.get() is not None:
        return function(*args, **keywords)
    key: list[Any] = [function, backend(), len(args)]
    arrays: list[Any] = []
    known = _describe(args, key, arrays)
    if keywords:
        key += keywords
        known = known and _describe(keywords.values(), key, arrays)
    queue = arrays[0].queue if known and arrays else None
    if queue is None:
        return (function if known else lazy.chosen(function, args, keywords))(*args, **keywords)

    stream, borrowed = stream_of_queue(queue), False
    for x in arrays:
        memory, allocator, shape = x.__dict__["base_data"], x.allocator, x.shape
        if not is_plain(memory) or (x.queue is not queue and x.queue != queue):
            return function(*args, **keywords)
        if allocator is not stream.pool:
            if type(allocator) is Pool:
                return function(*args, **keywords)
            borrowed = borrowed or allocator is not None or type(memory) is not cl.Buffer
        key += shape, x.strides, x.dtype, x.offset, memory.size
        if not shape:
            key.append(getattr(x, "_is_scalar", False))
    if len(arrays) > 1:
        key += _sharing(arrays)
    repeat = stream.repeats.get(whole := tuple(key))
    result = None if repeat is None else repeat.run(stream, arrays, borrowed)
    return _record(stream, whole, arrays, function, args, keywords) if result is None else result


def _sharing(arrays: list[Any]) -> list[tuple[bool, bool]]:
    """For each pair, whether they are one array, and whether they lie in one buffer."""
    pairs = []
    for a, b in itertools.combinations(arrays, 2):
        pairs.append((a is b, buffer_of(a).int_ptr == buffer_of(b).int_ptr))
    return pairs


def _describe(values: Iterable[Any], key: list[Any], arrays: list[Any] | None) -> bool:
    """Adds to `key` what tells the values from all others, and collects the device arrays among them."""
    for x in values:
        kind = type(x)
        if kind in _EXACT:
            key += kind, x
        elif kind is tuple or kind is list:
            key += kind, len(x)
            if len(x) > LONGEST_SEQUENCE or not _describe(x, key, None):
                return False
        elif arrays is not None and isinstance(x, cla.Array):
            key.append(kind)
            arrays.append(x)
        elif kind is float:
            if x != x:  # NaNs differ in their bits
                return False
            key += kind, x.hex()  # which tells the zeros apart
        elif kind in _NUMPY_SCALARS or (
            kind is np.ndarray and x.size <= LONGEST_SEQUENCE and x.dtype in DTYPES
        ):
            key += kind, x.dtype, x.shape, x.tobytes()
        else:
            return False
    return True


def _record(
    stream: Stream, key: Any, arrays: list[cla.Array], function: Callable[..., Any], args: tuple[Any, ...],
    keywords: Mapping[str, Any],
) -> Any:  # fmt: skip
    requests: list[Made | None] = []
    warnings_before = errors.warnings_given
    result = with_value(recording, requests, function, args, keywords)
    made = requests[0] if len(requests) == 1 else None
    if (
        made
        and made.result is result
        and errors.warnings_given == warnings_before
        and (constants := _constants(stream, made, arrays)) is not None
    ):
        given = [*made.inputs, result]
        repeat, kept = (
            Repeat(made.prepared, given, arrays, made.layout, made.bases, constants),
            stream.repeats,
        )
        is_heavy = repeat.weight > 2 * SMALLEST_PREPARED_BYTES
        if len(kept) >= KEPT or (is_heavy and sum(r.weight for r in list(kept.values())) > PREPARED_BYTES):
            kept.clear()
        kept[key] = repeat
    return result


def _constants(stream: Stream, made: Made, arrays: list[cla.Array]) -> list[cla.Array] | None:
    """What a repeat must hold besides the call's arrays. None if the request cannot stand for the call."""
    if not made.prepared.steps or made.prepared.weight > PREPARED_BYTES:
        return None
    if made.bases is None:
        return [] if _stands_for(made, arrays) else None
    others = [x for x in made.bases if not any(x is y for y in arrays)]
    are_ours = all(x.queue == stream.queue and x.allocator is stream.pool for x in others)
    are_ours = are_ours and all(is_plain(buffer_of(x)) for x in others)
    follows = made.result.queue == stream.queue and made.result.allocator is allocator_for(stream, arrays[0])
    return others if are_ours and follows else None


def _stands_for(made: Made, arrays: list[cla.Array]) -> bool:
    """Whether the request took the call's arrays, each as often as the call did, and no others."""
    used = [x for x in made.inputs if not isinstance(x, bytes)]
    if any(x is made.result for x in arrays):
        used.append(made.result)
        if has_parts([buffer_of(x) for x in arrays]):
            return False
    # A new result takes its allocator from the first operand.
    return sorted(map(id, used)) == sorted(map(id, arrays)) and used[0] is arrays[0]
