"""Launches by VkFFT, through pyvkfft. That knows nothing of events, offsets or shared virtual memory."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import pyopencl as cl

from clarray_ops.core.dft import Dft
from clarray_ops.runtime.buffers import as_buffer
from clarray_ops.runtime.vkfft.plans import Plan, checked_plan


class Transformer:
    """It stands for a compiled kernel in an executable. The plan is the stream's, which may drop it."""

    name = "vkfft"

    def __init__(self, dft: Dft) -> None:
        self._key, self._inverse = dft._replace(inverse=False), dft.inverse
        sides = (dft.spectrum, dft.signal) if dft.inverse else (dft.signal, dft.spectrum)
        self._source_bytes, self._target_bytes = (side.nbytes for side in sides)

    def planned(self, stream: Any) -> Plan:
        found: Plan | None = stream.plans.get(self._key)
        if found is None:
            found = checked_plan(stream, self._key)
            found = stream.plans.add(self._key, found, found.nbytes)
        return found

    def enqueue(self, stream: Any, name: str, arguments: Sequence[Any], earlier: Any) -> cl.Event:
        """`arguments` are the memory and the offset of the source, and those of the target."""
        plan, queue = stream.needing_memory(name, 0, self.planned, stream), stream.in_order_queue
        source, target = (as_buffer(stream.context, memory) for memory in arguments[::2])
        start, place = arguments[1::2]
        packed = stream.allocate(name, self._source_bytes, stream.pool) if start else source
        result = stream.allocate(name, self._target_bytes, stream.pool) if place else target
        if earlier:
            stream.queue.flush()
            cl.enqueue_barrier(queue, earlier)
        if start:
            cl.enqueue_copy(queue, packed, source, byte_count=self._source_bytes, src_offset=start)
        plan.enqueue(queue, packed, result, self._inverse)
        if place:
            cl.enqueue_copy(queue, target, result, byte_count=self._target_bytes, dst_offset=place)
        event = cl.enqueue_marker(queue)
        if not stream.in_order:
            queue.flush()
        return event
