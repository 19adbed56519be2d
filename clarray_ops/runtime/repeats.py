"""Launching a call again on other arrays of the same layouts, at the least cost to the host."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import pyopencl as cl
import pyopencl.array as cla
from pyopencl import enqueue_nd_range_kernel
from pyopencl.tools import PooledBuffer

from clarray_ops.core.layout import Layout
from clarray_ops.runtime.arrays import wrapper
from clarray_ops.runtime.compiler import Prepared
from clarray_ops.runtime.counters import count
from clarray_ops.runtime.launch import kernel_arguments
from clarray_ops.runtime.pending import cover, hold, launching, record, release_finished
from clarray_ops.runtime.streams import Stream

# A kernel, its global and local sizes, and which of a run's memories goes into which of its arguments.
_Step: TypeAlias = tuple[cl.Kernel, tuple[int], tuple[int], list[tuple[int, int]]]


def is_plain(memory: Any) -> bool:
    """Whether it is device memory, and so is aligned as every other such buffer is."""
    kind = type(memory)
    return kind is PooledBuffer or (kind is cl.Buffer and memory.hostbuf is None)


class Repeat:
    """A call's launches, each with a kernel object of its own that holds every argument but the memory."""

    def __init__(
        self, prepared: Prepared, given: Sequence[cla.Array | bytes], arrays: Sequence[cla.Array],
        layout: Layout, bases: Sequence[cla.Array] | None = None, constants: Sequence[cla.Array] = (),
    ) -> None:  # fmt: skip
        """`given` is what `launch` took. `arrays` has all of those arrays, but for a result that was new.

        With `bases`, the inputs in memory are views of those, and `constants` has any that `arrays` lacks.
        """
        self.weight, self._prepared, self._constants = prepared.weight, prepared, list(constants)
        arrays = [*arrays, *constants]
        numbers = {id(x): k for k, x in enumerate(arrays)}
        views = [x for x in given[:-1] if not isinstance(x, bytes)]
        numbers |= {id(view): numbers[id(base)] for view, base in zip(views, bases or (), strict=False)}
        self._out = numbers.get(id(given[-1]))
        self._layout, self._is_scalar = layout, getattr(given[-1], "_is_scalar", False)
        self._nbytes, self._scratch_bytes = layout.nbytes, prepared.scratch_bytes

        # A run lists its memory as: the arrays', the result's, the scratch arrays'.
        self._sources = [None if isinstance(x, bytes) else numbers.get(id(x), len(arrays)) for x in given]
        self._sources += [*range(len(arrays) + 1, len(arrays) + 1 + len(self._scratch_bytes)), None]
        self._offsets = [kernel_arguments(x)[1] for x in given] + [0] * (len(self._scratch_bytes) + 1)
        self._steps: list[_Step] = []  # made by the first run, since most calls are never repeated
        self._wrap: Callable[[Any, Any, cl.Event], cla.Array] | None = None

    def run(self, stream: Stream, arrays: list[cla.Array], borrowed: bool) -> cla.Array | None:
        """`borrowed` says that an array has an allocator of the user's.

        Gives None where the call needs the full checks, or the driver refuses, which `launch` can deal with.
        """
        queue, pool = stream.queue, stream.pool
        if self._constants:
            arrays = arrays + self._constants
        memories: list[Any] = []
        for x in arrays:
            memories.append(x.__dict__["base_data"])
        result = None if self._out is None else arrays[self._out]
        if result is not None and (getattr(result, "_read_only", False) or has_parts(memories)):
            return None
        allocator = arrays[0].allocator if borrowed and arrays[0].allocator is not None else pool
        if borrowed and result is None and stream.must_wait_after(allocator):
            return None
        try:
            made = (pool.take if allocator is pool else allocator)(self._nbytes) if result is None else None
            if borrowed and result is None and not is_plain(made):
                return None
            memories.append(made)
            for nbytes in self._scratch_bytes:
                memories.append(pool.take(nbytes))
            with launching:
                earlier: list[cl.Event] = []
                for x in arrays:
                    earlier += x.events
                for kernel, global_size, local_size, places in self._steps or self._make_steps():
                    for place, source in places:
                        kernel.set_arg(place, memories[source])
                    event = enqueue_nd_range_kernel(queue, kernel, global_size, local_size, None, earlier)
                    earlier = [event]
                record(event, arrays)
            if borrowed:
                hold(event, memories)
        except BaseException as error:
            cover(queue, arrays, memories)
            if isinstance(error, cl.Error | MemoryError):
                return None
            raise
        queue.flush()
        count("launches", len(self._steps))
        release_finished()
        if result is not None:
            return result
        if self._wrap is None:
            self._wrap = wrapper(stream, self._layout, made, self._is_scalar)
        return self._wrap(made, allocator, event)

    def _make_steps(self) -> list[_Step]:
        steps = []
        for step in self._prepared.steps:
            arguments, places = list(step.fixed), []
            for slot in step.slots:
                if (source := self._sources[slot]) is not None:
                    places.append((len(arguments), source))
                arguments += None, self._offsets[slot]
            kernel = step.compiled.new_kernel()
            kernel.set_args(*arguments)
            steps.append((kernel, step.global_size, step.local_size, places))
        self._steps = steps
        return steps


def has_parts(memories: Sequence[Any]) -> bool:
    """Whether one is a sub-buffer, which may overlap another buffer."""
    parent = cl.mem_info.ASSOCIATED_MEMOBJECT
    return any(type(memory) is cl.Buffer and memory.get_info(parent) is not None for memory in memories)
