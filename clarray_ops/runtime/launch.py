"""Enqueuing a prepared call in order with all other work on its arrays."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from typing import Any

import pyopencl as cl
import pyopencl.array as cla

from clarray_ops.plan.layout import WORD, Layout
from clarray_ops.runtime.arrays import wrap
from clarray_ops.runtime.counters import count
from clarray_ops.runtime.lanes import Lane, hold, is_finished, release_finished
from clarray_ops.runtime.target import Prepared, Step

# A kernel's arguments are shared state, and so are the event lists of arrays that threads share.
_lock = threading.Lock()


def launch(name: str, lane: Lane, prepared: Prepared, given: Sequence[cla.Array | bytes]) -> None:
    """`given` are the inputs and then the result. An immediate input is given as its bytes.

    The last event is recorded on the inputs too, so that a later write waits for this read.
    """
    if not prepared.steps:
        return
    release_finished()
    scratch = [lane.allocate(name, nbytes, lane.pool) for nbytes in prepared.scratch_bytes]
    arrays = [x for x in given if not isinstance(x, bytes)]
    operands = [_arguments(x) for x in given]
    operands += [(buffer, 0) for buffer in scratch]
    operands.append((None, 0))

    nbytes = arrays[-1].nbytes + sum(prepared.scratch_bytes)
    event = lane.needing_memory(name, nbytes, _enqueue, lane, prepared, arrays, operands)
    lane.queue.flush()
    count("launches", len(prepared.steps))

    if not all(_can_be_dropped(lane, array) for array in arrays):
        hold(event, [buffer for buffer, _ in operands])


class Repeat:
    """One launch that makes a new array, ready for other inputs of the same layouts, offsets and scalars.

    Their memory is buffers of the lane's own pool. All that can wait is done after the kernel has been sent.
    """

    def __init__(self, step: Step, inputs: Sequence[cla.Array | bytes], layout: Layout) -> None:
        self._step, self._layout, self._nbytes = step, layout, layout.nbytes
        self._kernel = step.compiled.kernel((False,) * len(step.slots))
        operands = [(None, _arguments(x)[1]) for x in inputs] + [(None, 0)]
        self._arguments = [*step.fixed, *(part for slot in step.slots for part in operands[slot])]
        # For each argument that is memory, its place and the number of its array; the result is the last.
        arrays = [slot for slot, x in enumerate([*inputs, None]) if not isinstance(x, bytes)]
        places = enumerate(step.slots)
        self._memories = [
            (len(step.fixed) + 2 * k, arrays.index(slot)) for k, slot in places if slot in arrays
        ]

    def run(self, lane: Lane, arrays: list[cla.Array]) -> cla.Array | None:
        """None if the driver refuses, which `launch` knows how to deal with."""
        step, queue, arguments = self._step, lane.queue, self._arguments.copy()
        try:
            memories = [*[x.base_data for x in arrays], lane.pool(self._nbytes)]
            for place, number in self._memories:
                arguments[place] = memories[number]
            with _lock:
                earlier = [event for x in arrays for event in x.events]
                event = self._kernel(queue, step.global_size, step.local_size, *arguments, wait_for=earlier)
                queue.flush()
                _record(event, arrays)
        except cl.Error:
            return None
        result = wrap(lane, self._layout, memories[-1], lane.pool)
        result.events.append(event)
        count("launches")
        release_finished()
        return result


def _enqueue(
    lane: Lane, prepared: Prepared, arrays: Sequence[cla.Array], operands: list[tuple[Any, Any]]
) -> cl.Event:
    """Only the last step writes the result, so this may be repeated after a failure."""
    with _lock:
        earlier = [event for array in arrays for event in lane.events_before(array)]
        for step in prepared.steps:
            arguments = [part for slot in step.slots for part in operands[slot]]
            kernel = step.compiled.kernel(
                tuple([isinstance(memory, cl.SVMPointer) for memory in arguments[::2]])
            )
            event = kernel(
                lane.queue, step.global_size, step.local_size, *step.fixed, *arguments, wait_for=earlier
            )
            earlier = [event]
        _record(event, arrays)
    return event


def _arguments(x: cla.Array | bytes) -> tuple[Any, Any]:
    return (None, x.ljust(WORD, b"\0")) if isinstance(x, bytes) else (x.base_data, int(x.offset))


def _record(event: cl.Event, arrays: Sequence[cla.Array]) -> None:
    for array in arrays:
        # Dropping a pending NannyEvent would block. The new event stands for all the others.
        guards = [old for old in array.events if isinstance(old, cl.NannyEvent) and not is_finished(old)]
        array.events[:] = [*guards, event]


def _can_be_dropped(lane: Lane, array: cla.Array) -> bool:
    """Whether the memory outlasts the work on this queue, even if the array is deleted now.

    OpenCL sees to that for a plain buffer. A block of the queue's own pool is reused only by later work.
    """
    memory = array.base_data
    if type(memory) is cl.Buffer:
        return memory.hostbuf is None
    return array.allocator is lane.pool or memory is None
