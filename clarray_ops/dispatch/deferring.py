"""The trace of a fused function. It is flushed when the function ends or needs a value."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np
import pyopencl.array as cla

from clarray_ops.core.layout import Layout
from clarray_ops.dispatch.bind import bind
from clarray_ops.dispatch.config import profile_override
from clarray_ops.dispatch.executables import schedule_of, weight_of
from clarray_ops.dispatch.explaining import Explanation
from clarray_ops.dispatch.fallback import allow_fallback
from clarray_ops.dispatch.graph import Graph, Ref
from clarray_ops.dispatch.trace import Deferred, Input, Trace, graph_of
from clarray_ops.errors import UnsupportedError
from clarray_ops.modes import current, with_value
from clarray_ops.runtime.arrays import place_of, wrap
from clarray_ops.runtime.buffers import Unmade, flush_for, open_traces
from clarray_ops.runtime.counters import counts
from clarray_ops.runtime.devices import describe
from clarray_ops.runtime.forks import check_process
from clarray_ops.runtime.streams import Stream

MOST_LOGGED = 1024  # operations in one graph
UPLOADED_SHARE = 16  # the uploads that a graph keeps alive take at most the device's memory divided by this

# One for all traces, since each may flush another when their threads share an array.
_logging = threading.RLock()


class Lost(Unmade):
    """In place of the memory of work that never ran."""

    def __init__(self, explained: bool) -> None:
        self._explained = explained

    def make(self) -> None:
        if self._explained:
            raise TypeError(
                "explain: the fused function needs an array's values, which explain does not have"
            )
        raise ValueError("fuse: this array has no values, as the work that would have made it failed")


class Deferring(Trace):
    defers = True

    def __init__(self) -> None:
        super().__init__()
        self._room = MOST_LOGGED  # how long the log may get
        self._uploaded = counts["bytes_to_device"]
        self._is_open = True

    def close(self) -> None:
        """A context that was copied meanwhile still has this mode, and then runs each operation at once."""
        try:
            self._is_open = False
            self.flush()
        finally:
            with contextlib.suppress(ValueError):
                open_traces.remove(self)

    def record(
        self, stream: Stream, applied: Any, arrays: Sequence[Any], scalars: Sequence[Any],
        outputs: Sequence[tuple[dict[str, Any], Any]], written: Sequence[int], is_exposed: bool,
    ) -> list[Any]:  # fmt: skip
        with _logging:
            if stream is not self.stream or len(self.log) >= self._room:
                self.flush()
                self.stream = stream
            if len(open_traces) > self._is_open:
                for k, x in enumerate(arrays):
                    flush_for(x, k in written, but=self)
            results = Trace.record(self, stream, applied, arrays, scalars, outputs, written, is_exposed)
            if is_exposed or not self._is_open:
                self.flush()
            return results

    def _input(self, array: cla.Array) -> int:
        uploaded = counts["bytes_to_device"] - self._uploaded
        if uploaded and uploaded * UPLOADED_SHARE > self.stream.device.global_mem_size:
            self._room = 0
        return super()._input(array)

    def require(self, memory: Deferred) -> None:
        self.flush()

    def flush_for(self, array: cla.Array, writes: bool) -> None:
        with _logging:
            memory = array.__dict__["base_data"]
            is_own = type(memory) is Deferred and memory.trace is self
            is_written = self.homes.get(place_of(array)[0]) if self.homes else None
            if is_own or is_written or (writes and is_written is not None):
                self.require(memory)

    def flush(self) -> None:
        """Run what is logged. Only the values that some array still refers to are made."""
        with _logging:
            if not self.log and not self.made:
                return
            log, inputs, scalars, homes, careful = (
                self.log,
                self.inputs,
                self.scalars,
                self.homes,
                self.careful,
            )
            alive = [memory for ref in self.made if (memory := ref()) is not None]
            self._reset()
            self._room, self._uploaded = MOST_LOGGED, counts["bytes_to_device"]
            buffers: Sequence[Any] = ()
            try:
                groups = _alias_groups(inputs, homes) if any(homes.values()) else ()
                buffers = self._run(log, inputs, alive, scalars, groups, careful)
            finally:
                for k, memory in enumerate(alive):
                    memory.memory, memory.trace = (
                        buffers[k].base_data if buffers else Lost(self.explains),
                        None,
                    )

    def _run(
        self, log: list[tuple[Any, ...]], inputs: list[Input], alive: list[Deferred], scalars: list[bytes],
        groups: tuple[int, ...], careful: bool,
    ) -> list[Any]:  # fmt: skip
        check_process()
        stream, wanted = self.stream, tuple([memory.number for memory in alive])
        key = tuple(log), len(inputs), wanted, len(scalars), groups, profile_override.get()
        found = stream.cache.get(key)
        if found is None:
            graph, executable = _compiled(stream, graph_of(*key[:4]), groups)
            found = graph.outputs, executable or graph
            stream.cache.add(key, found, weight_of(executable.weight if executable else 0))
        sizes, work = found
        outputs = []
        for memory, nbytes in zip(alive, sizes, strict=True):
            buffer, allocator = (
                stream.fresh("fuse", nbytes, memory.allocator, memory.events),
                memory.allocator,
            )
            outputs.append(
                SimpleNamespace(
                    base_data=buffer, offset=0, events=memory.events, allocator=allocator, nbytes=nbytes
                )
            )
            careful |= allocator is not stream.pool
        arrays = [x.storage for x in inputs] + outputs
        if type(work) is Graph:
            with_value(current, None, _interpret, stream, work, arrays, scalars)
        else:
            work.run(stream, arrays, scalars, careful)
        for x in outputs:
            if x.nbytes and not x.events:  # an array of `empty`
                x.events.append(stream.pool.former_work())
        return outputs


class Describing(Deferring):
    """For `explain`. It notes the launches of each graph, and runs none."""

    explains, defers = True, False  # staging would upload the host operands

    def __init__(self, explanation: Explanation) -> None:
        super().__init__()
        self._explanation = explanation

    def stand_in(self, stream: Stream, layout: Layout) -> Any:
        return wrap(stream, layout, Lost(explained=True), stream.pool)

    def require(self, memory: Deferred) -> None:
        Lost(explained=True).make()

    def flush_for(self, array: cla.Array, writes: bool) -> None:
        if current.get() is self:
            super().flush_for(array, writes)

    def _operands(
        self, name: str, stream: Stream, inputs: Sequence[Any], layouts: Sequence[Layout]
    ) -> tuple[list[Any], list[Any]]:
        given = [
            x if layout.immediate or isinstance(x, cla.Array) else self.stand_in(stream, layout)
            for x, layout in zip(inputs, layouts, strict=True)
        ]
        return super()._operands(name, stream, given, layouts)

    def _run(
        self, log: list[tuple[Any, ...]], inputs: list[Input], alive: list[Deferred], scalars: list[bytes],
        groups: tuple[int, ...], careful: bool,
    ) -> list[Any]:  # fmt: skip
        graph = graph_of(log, len(inputs), [memory.number for memory in alive], len(scalars))
        graph, _ = _compiled(self.stream, graph, groups, building=False)
        for node in graph.nodes:
            try:
                launches = schedule_of(self.stream, node.instruction).launches
                self._explanation.note("opencl", f"on {describe(self.stream.device)}", launches)
            except UnsupportedError as error:
                allow_fallback(node.primitive.request.name, str(error))
                self._explanation.note("numpy", str(error))
        return []


def _alias_groups(inputs: Sequence[Input], homes: dict[int, bool]) -> tuple[int, ...]:
    """For each input, the first of those in a written buffer that it may overlap, through any others."""
    groups = list(range(len(inputs)))
    spans = sorted(
        (x.home, x.address + x.aval.extent[0], x.address + x.aval.extent[1], k)
        for k, x in enumerate(inputs)
        if homes[x.home]
    )
    members: list[list[int]] = []
    reach = (0, 0)
    for home, first, end, k in spans:
        if members and home == reach[0] and first < reach[1]:
            members[-1].append(k)
            reach = home, max(end, reach[1])
        else:
            members.append([k])
            reach = home, end
    for group in members:
        first = min(group)
        for k in group:
            groups[k] = first
    return tuple(groups)


def _compiled(
    stream: Stream, graph: Graph, groups: Sequence[int], building: bool = True
) -> tuple[Graph, Any]:
    """The fused graph and its executable. Failing that, the unfused one, and its executable if it has one."""
    from clarray_ops.dispatch.fusion import fused, pruned

    graph = pruned(graph)
    for candidate in (fused(stream, graph, groups), graph):
        # The step that the device cannot do or build falls back, or raises, in its turn.
        with contextlib.suppress(UnsupportedError, ValueError):
            if building:
                return candidate, candidate.linked(stream)
            for node in candidate.nodes:
                schedule_of(stream, node.instruction)
            return candidate, None
    return graph, None


def _interpret(stream: Stream, graph: Graph, arrays: Sequence[Any], scalars: Sequence[bytes]) -> None:
    """Node by node through `bind`, which has the fallback."""
    values, sizes = dict(enumerate(arrays)), graph.temporary_sizes
    last_use = {x.value: node for node in graph.nodes for x in (*node.inputs, node.out)}

    def operand(x: Ref) -> Any:
        if x.layout.immediate:
            return np.frombuffer(scalars[x.value - graph.first_scalar], x.layout.dtype, 1).reshape(())
        if x.value not in values:
            memory = stream.fresh("fuse", sizes[x.value], stream.pool, [])
            values[x.value] = SimpleNamespace(base_data=memory, offset=0, events=[], allocator=stream.pool)
        storage = values[x.value]
        array = wrap(stream, x.layout, storage.base_data, storage.allocator, storage.offset + x.shift)
        vars(array)["events"] = storage.events
        return array

    for node in graph.nodes:
        bind(node.primitive, *map(operand, node.inputs), out=operand(node.out))
        for x in node.inputs:
            if last_use[x.value] is node:
                values.pop(x.value, None)
