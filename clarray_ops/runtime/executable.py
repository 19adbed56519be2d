"""Any number of launches with their temporaries. Memory, offsets and scalars are bound in each run."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

import pyopencl as cl
from pyopencl import Event, enqueue_nd_range_kernel

from clarray_ops.runtime.buffers import Unmade, buffer_of
from clarray_ops.runtime.builds import Compiled
from clarray_ops.runtime.counters import counts
from clarray_ops.runtime.pending import cover, held, hold, launching, record, release_finished
from clarray_ops.runtime.repeats import RUNS_BEFORE_REPEAT, Repeat
from clarray_ops.runtime.vkfft import Transformer

_place = itemgetter("base_data", "offset")


class Step(NamedTuple):
    compiled: Compiled | Transformer
    global_size: tuple[int]
    local_size: tuple[int]
    fixed: tuple[Any, ...]  # the Params and the tables
    operands: tuple[tuple[int, int] | None, ...]  # the number of a value, and how many bytes into it


class Executable:
    def __init__(
        self, name: str, steps: Sequence[Step], arrays: Sequence[int], scalars: Sequence[int],
        temporaries: Mapping[int, int], weight: int = 0,
    ) -> None:  # fmt: skip
        """`arrays` and `scalars` are the values that `run` is given, and `temporaries` has the others' bytes.

        `weight` is the bytes of its tables.
        """
        self.name, self.steps, self.temporaries, self.weight = name, steps, temporaries, weight
        # A run lists each array's memory and offset, the scalars, and then `_rest`. A launch picks from that.
        self._rest: list[Any] = []
        self._shifted: list[tuple[int, int, int]] = []  # an offset that is another plus a constant
        start = 2 * len(arrays) + len(scalars)

        def listed(value: Any) -> int:
            self._rest.append(value)
            return start + len(self._rest) - 1

        nothing = listed(None)
        pairs = {None: (nothing, listed(0))} | {(x, 0): (2 * k, 2 * k + 1) for k, x in enumerate(arrays)}
        pairs |= {(x, 0): (nothing, k) for k, x in enumerate(scalars, 2 * len(arrays))}
        pairs |= {(x, 0): (listed(None), pairs[None][1]) for x in temporaries}
        last_use = {x[0]: k for k, step in enumerate(steps) for x in step.operands if x}
        unmade = dict(temporaries)
        self._launches: list[Any] = []
        self._params = []  # where a run lists each step's
        for k, step in enumerate(steps):
            for x in step.operands:
                if x is not None and x not in pairs:
                    memory, offset = pairs[x[0], 0]
                    pairs[x] = memory, listed(0)
                    self._shifted.append((pairs[x][1], offset, x[1]))
            self._params.append(start + len(self._rest))
            pick = itemgetter(*map(listed, step.fixed), *[at for x in step.operands for at in pairs[x]])
            used = {x[0]: pairs[x][0] for x in step.operands if x and x[0] in temporaries}
            makes = [(at, unmade.pop(x)) for x, at in used.items() if unmade.get(x)]
            drops = [at for x, at in used.items() if last_use[x] == k]
            places = enumerate(step.operands)
            memories = [(len(step.fixed) + 2 * n, pairs[x][0]) for n, x in places if pairs[x][0] != nothing]
            self._launches.append((*step[:3], pick, memories, object(), makes, drops))
        self.counted = len(steps) if arrays else 0  # without any, it fills a plan's tables, once
        self._repeat: Repeat | None = None
        self._runs = 0

    def _as_repeat(self, arrays: int) -> Repeat | None:
        """If it is one kernel, which takes each array, and no part of one."""
        if len(self._launches) != 1 or self.temporaries or self._shifted:
            return None
        compiled, global_size, local_size, pick, memories, *_ = self._launches[0]
        places, rest = [(place, at // 2) for place, at in memories], self._rest
        if type(compiled) is Transformer or {k for _, k in places} != set(range(arrays)):
            return None
        sizes = global_size, local_size
        return Repeat(self.name, compiled.new_kernel(), sizes, places, lambda given: pick(given + rest))

    def run(
        self, stream: Any, arrays: Sequence[Any], scalars: Sequence[bytes], careful: bool = True,
        sizes: Sequence[tuple[tuple[int], Sequence[Any]]] = (),
    ) -> None:  # fmt: skip
        """In order with all other work on the arrays.

        The last event is recorded on the inputs too, so that a later write waits for this read. Without
        `careful`, every array is on the stream and has no UNUSUAL memory. `sizes` replaces each step's
        global size, and the first of its `fixed`.
        """
        if not (careful or sizes):
            if self._repeat is None:
                self._runs += 1
                if self._runs == RUNS_BEFORE_REPEAT and stream.in_order:
                    self._repeat = self._as_repeat(len(arrays))
            elif self._repeat.run(stream, arrays, scalars):
                return
        arguments: list[Any] = []
        histories = []
        for x in arrays:
            own = x.__dict__
            if isinstance(own["base_data"], Unmade):
                buffer_of(x)
            arguments += _place(own)
            histories.append(own["events"])
        if not self._launches:
            return
        numbers = arguments[1::2]
        numbers += scalars
        arguments += scalars
        arguments += self._rest
        if self._shifted:
            for at, offset, shift in self._shifted:
                arguments[at] = arguments[offset] + shift
        queue, launches = stream.queue, self._launches
        if sizes:
            launches = []
            for k, (compiled, _, local_size, pick, memories, _, makes, drops) in enumerate(self._launches):
                (global_size, fixed), at = sizes[k], self._params[k]
                arguments[at : at + len(fixed)] = fixed
                launches.append((compiled, global_size, local_size, pick, memories, object(), makes, drops))
        try:
            with launching:
                earlier: Any = None
                for events in map(stream.events_before, arrays) if careful else histories:
                    if events and (events[-1] is not stream.latest or len(events) > 1):
                        earlier = events if earlier is None else earlier + events
                for compiled, global_size, local_size, pick, memories, token, makes, drops in launches:
                    if makes:
                        for at, nbytes in makes:
                            arguments[at] = stream.allocate(self.name, nbytes, stream.pool)
                    if type(compiled) is Transformer:
                        event = compiled.enqueue(stream, self.name, pick(arguments), earlier)
                    else:
                        if compiled.launch is token and compiled.numbers == numbers and not careful:
                            kernel = compiled.kernel
                            for place, at in memories:
                                kernel.set_arg(place, arguments[at])
                        else:
                            given, compiled.launch = pick(arguments), None
                            kernel = compiled.kernel_for(given) if careful else compiled.kernel
                            kernel.set_args(*given)
                            compiled.numbers, compiled.launch = numbers, None if careful else token
                        try:
                            event = enqueue_nd_range_kernel(
                                queue, kernel, global_size, local_size, None, earlier
                            )
                        except (cl.Error, MemoryError) as error:
                            given = queue, kernel, global_size, local_size, None, earlier
                            nbytes = arrays[-1].nbytes if arrays else 0
                            event = stream.retried(error, self.name, nbytes, enqueue_nd_range_kernel, *given)
                    earlier = None if stream.in_order else [event]
                    if drops:
                        for at in drops:
                            arguments[at] = None
                for events in histories:
                    if not events:
                        events.append(event)
                    elif type(events[0]) is Event and len(events) == 1:
                        events[0] = event
                    else:
                        record(event, events)
                if stream.in_order:
                    stream.latest = event
                counts["launches"] += self.counted
            if careful and not all(_can_be_dropped(stream, x) for x in arrays):
                hold(event, arguments[: 2 * len(arrays) : 2])
            queue.flush()
        except BaseException:
            cover(queue, arrays, arguments)
            raise
        if held:
            release_finished()


def _can_be_dropped(stream: Any, array: Any) -> bool:
    """Whether the memory outlasts the work on this queue, even if the array is deleted now.

    OpenCL sees to that for a plain buffer. A block of the queue's own pool is reused only by later work.
    """
    memory = buffer_of(array)
    if type(memory) is cl.Buffer:
        return memory.hostbuf is None
    return array.allocator is stream.pool or memory is None
