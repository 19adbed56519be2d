"""The trace of a fused function. It is flushed when the function ends or needs a value."""

from __future__ import annotations

import contextlib
import traceback
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pyopencl.array as cla

from clarray_ops.dispatch.bind import bind
from clarray_ops.dispatch.config import profile_override
from clarray_ops.dispatch.executables import schedule_of, weight_of
from clarray_ops.dispatch.graph import Graph, Ref
from clarray_ops.dispatch.trace import Deferred, Trace, graph_of, logging
from clarray_ops.errors import UnsupportedError
from clarray_ops.modes import current, with_value
from clarray_ops.runtime.arrays import place_of, wrap
from clarray_ops.runtime.avals import UNUSUAL, Aval
from clarray_ops.runtime.buffers import Unmade, flush_for_all, open_traces
from clarray_ops.runtime.counters import counts
from clarray_ops.runtime.executable import Executable
from clarray_ops.runtime.forks import check_process
from clarray_ops.runtime.streams import Stream

MOST_LOGGED = 1024  # operations in one graph
UPLOADED_SHARE = 16  # the uploads that a graph keeps alive take at most the device's memory divided by this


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

    _tries = 2  # at preparing the last graph
    _uploaded = 0  # the count of bytes when the log began
    _homes: tuple[int, int, dict[int, bool]] = (0, 0, {})

    def run(self, function: Callable[..., Any], args: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
        """Call it under this trace. Each step of the ending takes place even if Ctrl-C cuts the last short.

        A context that was copied meanwhile still has this mode, and then runs each operation at once.
        """
        outer = current.get()
        try:
            open_traces.append(self)
            current.set(self)
            result = function(*args, **keywords)
        finally:
            try:
                self.is_open = False
                current.set(outer)
                self.flush()
            except BaseException as error:
                # Without the result, only what the function wrote or stored is left to make.
                result, self._tries = None, 1
                traceback.clear_frames(error.__traceback__)
                with contextlib.suppress(Exception):
                    self.flush()
                raise
            finally:
                self._tries = 0 if self.log else 1
                if self in open_traces:
                    open_traces.remove(self)
        return result

    def make_way(self, stream: Stream, arrays: Sequence[Any], written: Sequence[int]) -> None:
        if stream is not self.stream or len(self.log) >= self.room:
            if self.log or self.made:
                self.flush()
            self.stream, self.room, self._uploaded = stream, MOST_LOGGED, counts["bytes_to_device"]
        if len(open_traces) > self.is_open:
            flush_for_all(arrays, written, but=self)

    def input(self, array: Any) -> int:
        uploaded = counts["bytes_to_device"] - self._uploaded
        if uploaded and uploaded * UPLOADED_SHARE > self.stream.device.global_mem_size:
            self.room = 0
        return super().input(array)

    def require(self) -> None:
        self.flush()

    def flush_for(self, array: cla.Array, writes: bool) -> None:
        with logging:
            memory = array.__dict__["base_data"]
            if type(memory) is Deferred and memory.trace is self:
                self.require()
            elif self.inputs and (writes or self.written):
                is_written = self._buffers().get(place_of(array)[0])
                if is_written or (writes and is_written is not None):
                    self.require()

    def _buffers(self) -> dict[int, bool]:
        """Those of the inputs, and whether each is written. Only what is new is looked at."""
        inputs, written, homes = self._homes
        homes = homes if inputs else {}
        for x, _ in self.inputs[inputs:]:
            homes.setdefault(place_of(x)[0], False)
        for number in self.written if written < len(self.written) else ():
            if number < 0:
                homes[place_of(self.inputs[~number][0])[0]] = True
        self._homes = len(self.inputs), len(self.written), homes
        return homes

    def flush(self) -> None:
        """Run what is logged. Only the values that some array still refers to are made."""
        with logging:  # even with nothing logged, as another thread may be running it
            if not self.log and not self.made:
                return
            inputs, scalars = self.inputs, self.scalars
            alive = [memory for ref in self.made if (memory := ref()) is not None]
            work, unmade = None, dict(enumerate(alive, len(inputs)))
            try:
                if self._tries:
                    work = self._prepared(alive)
            except BaseException as error:
                if self._tries < 2 or isinstance(error, Exception):  # after Ctrl-C there is another try
                    self._close(alive, unmade)
                raise
            try:
                self.clear()
                if work is not None:
                    self._run(work, inputs, alive, scalars, unmade)
            finally:
                self._close(alive, unmade)

    def _close(self, alive: list[Deferred], unmade: dict[int, Deferred]) -> None:
        if self.log or self.made:
            self.clear()
        self._homes, self.room, self._tries = (0, 0, {}), 0, self._tries or 1
        for memory in unmade.values():
            memory.base_data = Lost(self.explains)
        for memory in alive:
            memory.trace = None

    def _key(self, alive: list[Deferred]) -> tuple[Any, ...]:
        """The arguments of `graph_of`, the groups of inputs that overlap, and what else decides the plan."""
        inputs = self.inputs
        groups = _alias_groups(inputs, self._buffers()) if self.written and len(inputs) > 1 else ()
        wanted = tuple([x.number for x in alive])
        return tuple(self.log), len(inputs), wanted, len(self.scalars), groups, profile_override.get(), Trace

    def _prepared(self, alive: list[Deferred]) -> Executable | Graph | None:
        """The executable, and memory for the values. Failing that the graph, whose steps fail in turn."""
        check_process()
        stream, key = self.stream, self._key(alive)
        found = stream.cache.get(key)
        try:
            if found is None:
                graph, executable = compiled(stream, graph_of(*key[:4]), key[4])
                found = stream.cache.add(
                    key, executable or graph, weight_of(executable.weight if executable else 0)
                )
            if type(found) is not Graph:
                for memory in alive:
                    memory.allocate(stream)
        except (MemoryError, RuntimeError):
            from clarray_ops.dispatch.fusion import pruned

            return pruned(graph_of(*key[:4]))
        return found  # type: ignore[no-any-return]

    def _run(
        self, work: Executable | Graph, inputs: list[tuple[Any, Aval]], alive: list[Deferred],
        scalars: list[bytes], unmade: dict[int, Deferred],
    ) -> None:  # fmt: skip
        """It takes the values that it completes out of `unmade`."""
        stream, careful, arrays = self.stream, False, []
        for x, aval in inputs:
            arrays.append(x)
            careful = careful or aval.traits & UNUSUAL != 0 or aval.stream is not stream
        for memory in alive:
            careful = careful or memory.allocator is not stream.pool
        if isinstance(work, Graph):
            with_value(current, None, _interpret, stream, work, arrays, scalars, unmade)
        else:
            work.run(stream, arrays + alive, scalars, careful)
        unmade.clear()
        for memory in alive:
            if memory.nbytes and not memory.events:  # an array of `empty`
                memory.events.append(stream.pool.former_work())


def _alias_groups(inputs: Sequence[tuple[Any, Aval]], written: dict[int, bool]) -> tuple[int, ...]:
    """For each input, the first of those in a written buffer that it may overlap, through any others."""
    groups, spans = list(range(len(inputs))), []
    for k, (x, aval) in enumerate(inputs):
        home, address = place_of(x)
        if written[home]:
            spans.append((home, address + aval.extent[0], address + aval.extent[1], k))
    members: list[list[int]] = []
    reach = (0, 0)
    for home, first, end, k in sorted(spans):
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


def compiled(stream: Stream, graph: Graph, groups: Sequence[int], building: bool = True) -> tuple[Graph, Any]:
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


def _interpret(
    stream: Stream, graph: Graph, arrays: Sequence[Any], scalars: Sequence[bytes], unmade: dict[int, Deferred]
) -> None:
    """Node by node through `bind`, which has the fallback. `arrays` are the inputs."""
    values: dict[int, Any] = dict(enumerate(map(vars, arrays)))
    sizes = graph.temporary_sizes
    last_use = {x.value: node for node in graph.nodes for x in (*node.inputs, node.out)}
    last_write = {node.out.value: node for node in graph.nodes}

    def operand(x: Ref) -> Any:
        if x.layout.immediate:
            return np.frombuffer(scalars[x.value - graph.first_scalar], x.layout.dtype, 1).reshape(())
        if x.value not in values and x.value in unmade:
            values[x.value] = vars(unmade[x.value].allocate(stream))
        elif x.value not in values:
            memory = stream.fresh("fuse", sizes[x.value], stream.pool, [])
            values[x.value] = {"base_data": memory, "offset": 0, "events": [], "allocator": stream.pool}
        own = values[x.value]
        array = wrap(stream, x.layout, own["base_data"], own["allocator"], own["offset"] + x.shift)
        vars(array)["events"] = own["events"]
        return array

    for value in unmade.keys() - last_write.keys():
        values[value] = vars(unmade[value].allocate(stream))
        del unmade[value]
    for node in graph.nodes:
        bind(node.primitive, *map(operand, node.inputs), out=operand(node.out))
        if last_write[node.out.value] is node:
            unmade.pop(node.out.value, None)
        for x in node.inputs:
            if last_use[x.value] is node:
                values.pop(x.value, None)
