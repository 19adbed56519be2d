"""The short way of one launch that keeps coming back, as each step of a program's loop does."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import pyopencl as cl
from pyopencl import Event, enqueue_nd_range_kernel

from clarray_ops.runtime.buffers import Unmade
from clarray_ops.runtime.counters import counts
from clarray_ops.runtime.pending import cover, held, launching, release_finished

RUNS_BEFORE_REPEAT = 64  # making a kernel object takes about as long as that many launches


class Repeat:
    """It has a kernel object to itself, which keeps its tables and offsets from one run to the next."""

    __slots__ = ("_arguments", "_kernel", "_name", "_numbers", "_places", "_set_arg", "_sizes")

    def __init__(
        self, name: str, kernel: cl.Kernel, sizes: Sequence[tuple[int]], places: Sequence[tuple[int, int]],
        arguments: Callable[[list[Any]], Sequence[Any]],
    ) -> None:  # fmt: skip
        """`places` pairs the number of each argument that is memory with that of its array.

        `arguments` gives them all, from a list of each array's memory and offset, and then the scalars.
        """
        self._kernel, self._set_arg, self._sizes = kernel, kernel.set_arg, sizes
        self._name, self._places, self._arguments = name, places, arguments
        self._numbers: list[Any] | None = None

    def run(self, stream: Any, arrays: Sequence[Any], scalars: Sequence[bytes]) -> bool:
        """For usual memory on an in-order queue. False if nothing was enqueued, as for any other case."""
        numbers, histories, earlier = [], [], []
        queue, set_arg, (global_size, local_size) = stream.queue, self._set_arg, self._sizes
        try:
            with launching:
                latest = stream.latest
                for place, k in self._places:
                    own = arrays[k].__dict__
                    memory, events = own["base_data"], own["events"]
                    if events and (events[0] is not latest or len(events) > 1):
                        if len(events) > 1 or type(events[0]) is not Event:
                            return False
                        earlier += events
                    if isinstance(memory, Unmade):
                        return False
                    set_arg(place, memory)
                    numbers.append(own["offset"])
                    histories.append(events)
                if scalars:
                    numbers += scalars
                if numbers != self._numbers:
                    self._bind(arrays, scalars, numbers)
                given = queue, self._kernel, global_size, local_size, None, earlier or None
                try:
                    event = enqueue_nd_range_kernel(*given)
                except (cl.Error, MemoryError) as error:
                    event = stream.retried(
                        error, self._name, arrays[-1].nbytes, enqueue_nd_range_kernel, *given
                    )
                for events in histories:
                    if events:
                        events[0] = event
                    else:
                        events.append(event)
                stream.latest = event
                counts["launches"] += 1
            queue.flush()
        except BaseException:
            cover(queue, arrays, [x.__dict__["base_data"] for x in arrays])
            raise
        if held:
            release_finished()
        return True

    def _bind(self, arrays: Sequence[Any], scalars: Sequence[bytes], numbers: list[Any]) -> None:
        given: list[Any] = []
        for x in arrays:
            given += x.__dict__["base_data"], x.__dict__["offset"]
        given += scalars
        self._numbers = None  # in case of Ctrl-C
        self._kernel.set_args(*self._arguments(given))
        self._numbers = numbers
