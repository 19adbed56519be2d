"""Enqueuing a prepared call in order with all other work on its arrays."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import pyopencl as cl
import pyopencl.array as cla

from clarray_ops.core.layout import WORD
from clarray_ops.runtime.buffers import buffer_of
from clarray_ops.runtime.compiler import Prepared
from clarray_ops.runtime.counters import count
from clarray_ops.runtime.pending import cover, hold, launching, record, release_finished
from clarray_ops.runtime.streams import Stream


def launch(name: str, stream: Stream, prepared: Prepared, given: Sequence[cla.Array | bytes]) -> None:
    """`given` are the inputs and then the result. An immediate input is given as its bytes.

    The last event is recorded on the inputs too, so that a later write waits for this read.
    """
    if not prepared.steps:
        return
    release_finished()
    scratch = [stream.allocate(name, nbytes, stream.pool) for nbytes in prepared.scratch_bytes]
    arrays = [x for x in given if not isinstance(x, bytes)]
    operands = [kernel_arguments(x) for x in given]
    operands += [(buffer, 0) for buffer in scratch]
    operands.append((None, 0))

    nbytes = arrays[-1].nbytes + sum(prepared.scratch_bytes)
    memory = [buffer for buffer, _ in operands]
    try:
        event = stream.needing_memory(name, nbytes, _enqueue, stream, prepared, arrays, operands)
        if not all(_can_be_dropped(stream, array) for array in arrays):
            hold(event, memory)
        stream.queue.flush()
    except BaseException:
        cover(stream.queue, arrays, memory)
        raise
    count("launches", len(prepared.steps))


def _enqueue(
    stream: Stream, prepared: Prepared, arrays: Sequence[cla.Array], operands: list[tuple[Any, Any]]
) -> cl.Event:
    """Only the last step writes the result, so this may be repeated after a failure."""
    with launching:
        earlier = [event for array in arrays for event in stream.events_before(array)]
        for step in prepared.steps:
            arguments = [part for slot in step.slots for part in operands[slot]]
            kernel = step.compiled.kernel(
                tuple([isinstance(memory, cl.SVMPointer) for memory in arguments[::2]])
            )
            event = kernel(
                stream.queue, step.global_size, step.local_size, *step.fixed, *arguments, wait_for=earlier
            )
            earlier = [event]
        record(event, arrays)
    return event


def kernel_arguments(x: cla.Array | bytes) -> tuple[Any, Any]:
    return (None, x.ljust(WORD, b"\0")) if isinstance(x, bytes) else (buffer_of(x), int(x.offset))


def _can_be_dropped(stream: Stream, array: cla.Array) -> bool:
    """Whether the memory outlasts the work on this queue, even if the array is deleted now.

    OpenCL sees to that for a plain buffer. A block of the queue's own pool is reused only by later work.
    """
    memory = buffer_of(array)
    if type(memory) is cl.Buffer:
        return memory.hostbuf is None
    return array.allocator is stream.pool or memory is None
