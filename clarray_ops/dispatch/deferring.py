"""The trace of a fused function. It is flushed when the function ends or needs a value."""

from __future__ import annotations

import contextlib
import traceback
import weakref
from collections.abc import Callable, Mapping, Sequence
from operator import attrgetter, itemgetter
from typing import Any

import numpy as np
import pyopencl.array as cla

from clarray_ops.dispatch.bind import bind
from clarray_ops.dispatch.config import profile_of, profile_override
from clarray_ops.dispatch.executables import schedule_of, weight_of
from clarray_ops.dispatch.graph import Graph, Ref
from clarray_ops.dispatch.staging import Staged
from clarray_ops.dispatch.trace import HEAVY_LAUNCHES, Deferred, Trace, graph_of, logging
from clarray_ops.dispatch.twins import Twinned
from clarray_ops.errors import UnsupportedError
from clarray_ops.modes import current, with_value
from clarray_ops.runtime import arrays as results
from clarray_ops.runtime import forks
from clarray_ops.runtime.arrays import place_of, wrap
from clarray_ops.runtime.avals import ON_HOST, UNUSUAL, Aval
from clarray_ops.runtime.buffers import Unmade, flush_for_all, open_traces
from clarray_ops.runtime.counters import counts
from clarray_ops.runtime.executable import Executable
from clarray_ops.runtime.streams import Stream

MOST_LOGGED = 1024  # operations in one graph
LARGE_WRITES = 12  # in one graph, if it can end there. Steps that take turns with a twin need an even number.
SOON = -1  # as the room of a log: it should end before the next entry, unless that would store more values
UPLOADED_SHARE = 16  # the uploads that a graph keeps alive take at most the device's memory divided by this

_first, _number, _referent = itemgetter(0), attrgetter("number"), weakref.ref.__call__
_instance, _set_fields = object.__new__, vars(cla.Array)["__dict__"].__set__  # quicker than `from_fields`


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
    _large_writes = 0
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
        if self._large_writes >= LARGE_WRITES and self.room == SOON:
            self._large_writes -= 2  # if not now, then after two more
            self.room = 0 if self._stores_nothing_more() else MOST_LOGGED
        if stream is not self.stream or len(self.log) >= self.room:
            if self.log or self.made:
                self.flush()
            self.stream, self.room, self.uploaded = stream, MOST_LOGGED, counts["bytes_to_device"]
        if len(open_traces) > self.is_open:
            flush_for_all(arrays, written, but=self)

    def note_large_write(self) -> None:
        """A long loop of updates is run in parts, so that the device works while the host logs the next."""
        self._large_writes += 1
        if self._large_writes >= LARGE_WRITES and self.room:
            self.room = SOON

    def _stores_nothing_more(self) -> bool:
        """Whether each value that is still alive has been written to, and so would be made anyway."""
        return all((memory := ref()) is None or memory.number in self.written for ref in reversed(self.made))

    def note_uploads(self) -> None:
        if (counts["bytes_to_device"] - self.uploaded) * UPLOADED_SHARE > self.stream.device.global_mem_size:
            self.room = 0

    def record_one(self, staged: Staged, arrays: Sequence[Any], scalars: Sequence[Any]) -> Any:
        """`record` for a call with a `sole_output` that can wait. Most operations spend their time here."""
        with logging:
            if (
                staged.stream is not self.stream
                or len(self.log) >= self.room
                or len(open_traces) > self.is_open
            ):
                self.make_way(staged.stream, arrays, ())
            memory, made, fields = Deferred(), self.made, staged.outputs[0].copy()
            memory.trace = self
            memory.number = number = len(made)
            memory.nbytes = fields["nbytes"]
            memory.allocator = fields["allocator"]
            memory.events = fields["events"] = []
            fields["base_data"] = memory
            result = _instance(results._result_class)
            _set_fields(result, fields)
            entry: tuple[Any, ...] = (staged.graph, number, len(self.scalars))
            for x in arrays:
                own = x.__dict__
                given = own["base_data"]
                if type(given) is Deferred and given.trace is self:
                    entry += given.number, own["offset"]
                else:
                    entry += (
                        self._numbers.get((id(given), own["offset"], own.get("_aval"))) or self.input(x),
                        0,
                    )
            made.append(weakref.ref(memory))
            if scalars:
                self.scalars += scalars
            self.log.append(entry)
            if not self.is_open:
                self.flush()
            return result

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
            stream, scalars, careful = self.stream, self.scalars, self.traits & UNUSUAL != 0
            arrays, alive = [*map(_first, self.inputs)], [*filter(None, map(_referent, self.made))]
            work, unmade = None, alive[:]
            try:
                if self._tries:
                    work = self._prepared(alive, arrays)
            except BaseException as error:
                if self._tries < 2 or isinstance(error, Exception):  # after Ctrl-C there is another try
                    self._close(alive, unmade)
                raise
            try:
                self.clear()
                if work is None:
                    return
                if type(work) is Graph:
                    with_value(current, None, _interpret, stream, work, arrays, scalars, unmade)
                else:
                    for memory in alive:
                        careful = careful or memory.allocator is not stream.pool
                    work.run(stream, arrays + alive, scalars, careful)  # type: ignore[union-attr]
                unmade.clear()
                for memory in alive:
                    if not memory.events and memory.nbytes:  # an array of `empty`
                        memory.events.append(stream.pool.former_work())
            finally:
                self._close(alive, unmade)

    def _close(self, alive: list[Deferred], unmade: list[Deferred]) -> None:
        if self.log or self.made:
            self.clear()
        self._homes, self.room, self._tries, self._large_writes = (0, 0, {}), 0, self._tries or 1, 0
        for memory in unmade:
            memory.base_data = Lost(self.explains)
        for memory in alive:
            memory.trace = None

    def _key(self, alive: list[Deferred]) -> tuple[Any, ...]:
        """The arguments of `graph_of`, the other two of `compiled`, and what else decides the plan."""
        groups: tuple[int, ...] = ()
        inputs, are_plain = self.inputs, False
        if self.written:
            groups = _alias_groups(inputs, self._buffers()) if len(inputs) > 1 else ()
            are_plain = not self.traits & (UNUSUAL | ON_HOST)
        return (
            tuple(self.log), len(inputs), tuple(map(_number, alive)), len(self.scalars), groups, are_plain,
            profile_override.get(),
        )  # fmt: skip

    def _prepared(self, alive: list[Deferred], arrays: list[Any]) -> Executable | Graph | None:
        """The executable, and memory for the values. Failing that the graph, whose steps fail in turn.

        It adds to the inputs' `arrays` any twins that the executable takes.
        """
        if forks.is_forked:
            forks.check_process()
        stream, key = self.stream, self._key(alive)
        found = stream.cache.get(key)
        try:
            if found is None:
                graph, executable = compiled(stream, graph_of(*key[:4]), *key[4:6])
                found = stream.cache.add(
                    key, executable or graph, weight_of(executable.weight if executable else 0)
                )
            if type(found) is not Graph:
                for memory in alive:
                    memory.allocate(stream)
            if type(found) is Twinned:
                arrays += found.twins(stream, arrays)
                return found.executable
        except (MemoryError, RuntimeError):
            from clarray_ops.dispatch.fusion import pruned

            return pruned(graph_of(*key[:4]))
        return found  # type: ignore[no-any-return]


def expect_wait() -> None:
    """Before slow work on the host that ends in a wait. Long deferred work then runs meanwhile."""
    mode = current.get()
    if isinstance(mode, Deferring) and mode.defers:
        with logging:
            nbytes = sum([x.nbytes for x, _ in mode.inputs])
            if nbytes and nbytes >= HEAVY_LAUNCHES * profile_of(mode.stream).launch_bytes:
                mode.flush()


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


def compiled(
    stream: Stream, graph: Graph, groups: Sequence[int], are_plain: bool, building: bool = True
) -> tuple[Graph, Any]:
    """The fused graph and its executable. Failing that, the unfused one, and its executable if it has one.

    `are_plain` says that the inputs lie in plain buffers, so that they may have twins.
    """
    from clarray_ops.dispatch.fusion import compacted, fused, pruned, with_twins

    graph = pruned(graph)
    turned, groups, twins = with_twins(graph, groups, profile_of(stream), are_plain)
    for candidate, twinned in ((compacted(fused(stream, turned, groups)), twins), (graph, [])):
        # The step that the device cannot do or build falls back, or raises, in its turn.
        with contextlib.suppress(UnsupportedError, ValueError):
            if building:
                executable = candidate.linked(stream)
                return candidate, Twinned(executable, twinned) if twinned else executable
            for node in candidate.nodes:
                schedule_of(stream, node.instruction)
            return candidate, None
    return graph, None


def _interpret(
    stream: Stream, graph: Graph, arrays: Sequence[Any], scalars: Sequence[bytes], left: list[Deferred]
) -> None:
    """Node by node through `bind`, which has the fallback. `arrays` are the inputs.

    `left` has the outputs, and loses each that is completed.
    """
    unmade = dict(enumerate(left, len(arrays)))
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
        left.remove(unmade.pop(value))
    for node in graph.nodes:
        bind(node.primitive, *map(operand, node.inputs), out=operand(node.out))
        if last_write[node.out.value] is node and node.out.value in unmade:
            left.remove(unmade.pop(node.out.value))
        for x in node.inputs:
            if last_use[x.value] is node:
                values.pop(x.value, None)
