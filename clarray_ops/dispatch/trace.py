"""A trace: operations are logged instead of launched, and their results have no memory yet."""

from __future__ import annotations

import itertools
import threading
import weakref
from collections.abc import Collection, Sequence
from typing import Any

import pyopencl.array as cla

from clarray_ops.core.layout import Layout
from clarray_ops.dispatch.config import profile_of
from clarray_ops.dispatch.graph import Graph, Node, Ref
from clarray_ops.dispatch.operands import on_device
from clarray_ops.modes import Mode
from clarray_ops.primitives.instruction import Instruction
from clarray_ops.primitives.map import Elementwise
from clarray_ops.runtime.arrays import allocator_for, aval_of, from_fields
from clarray_ops.runtime.avals import FOREIGN, PLAIN, UNUSUAL, Aval, fields_of
from clarray_ops.runtime.buffers import Unmade, open_traces
from clarray_ops.runtime.counters import counts
from clarray_ops.runtime.pool import is_exposed
from clarray_ops.runtime.streams import Stream

# Why work is not left in the log. The device should not idle while the host logs more.
HEAVY = 1  # it is long, and nothing before it can join it
FINAL = 2  # ... nor anything after it
EXPOSED = 3  # pyopencl's own functions may use an array that it reads, or read one that it writes
HEAVY_LAUNCHES = 4  # long work takes as much time as this many launches
LARGE_WRITE_BYTES = 2**23  # a device takes about as long for these as the host to log a few operations

# One for all traces, since each may flush another when their threads share an array.
logging = threading.RLock()


class Deferred(Unmade):
    """What a traced array and its views have in place of a buffer.

    The flush gives it the attributes of an array that an executable reads.
    """

    trace: Trace | None  # until then
    number: int
    allocator: Any
    events: list[Any]
    base_data: Any
    offset: int
    nbytes: int

    @property
    def size(self) -> int | None:  # type: ignore[override]
        return self.__dict__.get("nbytes")  # a stand-in has none

    def allocate(self, stream: Stream) -> Deferred:
        self.base_data = stream.fresh("fuse", self.nbytes, self.allocator, self.events)
        self.offset = 0
        return self

    def make(self) -> Any:
        while (trace := self.trace) is not None:
            trace.require()
        return self.base_data.make() if isinstance(self.base_data, Unmade) else self.base_data

    def made(self) -> Any:
        return self if self.trace is not None or isinstance(self.base_data, Unmade) else self.base_data

    def may_overlap(self, other: Any) -> bool:
        return self.trace is not None and (self.number, getattr(other, "number", None)) in self.trace.overlaps


class Trace(Mode):
    """Its log is also the key of its executable, so logging is only a few appends.

    An entry is what was applied, the numbers of its first new value and of its first scalar, and for each
    array the number of its value and its offset. Inputs count down from -1, and new values up from 0.
    """

    logs = True
    stream: Any = None
    overlaps: Collection[tuple[int, Any]] = ()  # of stand-ins, which have no addresses
    room = 0  # how long the log may get before `make_way`
    uploaded = 0  # the count of bytes when the log began
    is_open = True

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self.log: list[tuple[Any, ...]] = []
        self.inputs: list[tuple[Any, Aval]] = []  # the arrays from outside
        self.written: set[int] = set()  # the numbers of the values that are changed
        self.made: list[weakref.ref[Deferred]] = []
        self.scalars: list[Any] = []
        self.traits = 0  # of any input. One of another stream counts as UNUSUAL.
        self._numbers: dict[tuple[int, int, Aval], int] = {}

    def require(self) -> None:
        """Somebody needs the values."""
        raise NotImplementedError

    def make_way(self, stream: Stream, arrays: Sequence[Any], written: Sequence[int]) -> None:
        """Before an entry, if the log is full or of another stream, or if other traces are open."""
        raise NotImplementedError

    def flush(self) -> None:
        """After an entry that cannot wait."""

    def note_uploads(self) -> None:
        """Before an input, if any array has been uploaded since the log began."""

    def note_large_write(self) -> None:
        """Of the entry that is being logged."""

    def record(
        self, stream: Stream, applied: Any, arrays: Sequence[Any], scalars: Sequence[Any],
        outputs: Sequence[dict[str, Any]], written: Sequence[int], urgency: int,
    ) -> list[Any]:  # fmt: skip
        """Gives an array for the fields of each of `outputs`.

        `applied` is a Graph, an Instruction, or the bytes of an unwritten array.
        """
        with logging:
            if urgency == HEAVY and self.log and self._has_only(arrays):
                self.flush()
            if stream is not self.stream or len(self.log) >= self.room or len(open_traces) > self.is_open:
                self.make_way(stream, arrays, written)
            made = self.made
            entry: tuple[Any, ...] = (applied, len(made), len(self.scalars))
            for x in arrays:
                own = x.__dict__
                memory = own["base_data"]
                if type(memory) is Deferred and memory.trace is self:
                    entry += memory.number, own["offset"]
                else:
                    known = self._numbers.get((id(memory), own["offset"], own.get("_aval")))
                    entry += known or self.input(x), 0
            if written:
                for k in written:
                    self.written.add(entry[3 + 2 * k])
                    own = arrays[k].__dict__
                    urgency = EXPOSED if is_exposed(own["base_data"]) else urgency
                    if own["nbytes"] >= LARGE_WRITE_BYTES:
                        self.note_large_write()
            results = []
            for fields in outputs:
                memory = Deferred()
                memory.trace = self
                memory.number = len(made)
                memory.nbytes = fields["nbytes"]
                memory.allocator = fields["allocator"]
                memory.events = []
                made.append(weakref.ref(memory))
                results.append(from_fields(fields, memory, memory.events))
            if scalars:
                self.scalars += scalars
            self.log.append(entry)
            if (urgency or not self.is_open) and (
                urgency == EXPOSED
                or not self.is_open
                or (urgency == FINAL and self._has_only([*arrays, *results]))
            ):
                self.flush()
            return results

    def _has_only(self, arrays: Sequence[Any]) -> bool:
        """Whether a flush now would store no value but theirs, and so would prevent no fusion."""
        own = [x.__dict__["base_data"] for x in arrays]
        for ref in reversed(self.made):  # the latest are the likeliest to be alive
            if (memory := ref()) is not None and not any(memory is other for other in own):
                return False
        return True

    def add(
        self, stream: Stream, instruction: Instruction, inputs: Sequence[Any], out: Any, layout: Layout,
        first: cla.Array,
    ) -> Any:  # fmt: skip
        """For `bind`. `layout` is that of a new result."""
        name = instruction.primitive.request.name
        arrays, scalars = self._operands(name, stream, inputs, instruction.inputs)
        written = [] if out is None else [len(arrays)]
        arrays += [out] * len(written)
        outputs = [] if written else [_output(stream, layout, first)]
        why = urgency(name, stream, instruction, arrays, written)
        results = self.record(stream, instruction, arrays, scalars, outputs, written, why)
        return out if written else results[0]

    def empty(self, stream: Stream, layout: Layout, like: cla.Array | None) -> Any:
        return self.record(stream, layout.nbytes, (), (), [_output(stream, layout, like)], (), 0)[0]

    def _operands(
        self, name: str, stream: Stream, inputs: Sequence[Any], layouts: Sequence[Layout]
    ) -> tuple[list[Any], list[Any]]:
        return on_device(name, stream, inputs, layouts)

    def input(self, array: Any) -> int:
        """The number of an array from outside."""
        if counts["bytes_to_device"] != self.uploaded:
            self.note_uploads()
        own, unused = array.__dict__, ~len(self.inputs)
        aval, memory = own.get("_aval") or aval_of("fuse", array), own["base_data"]
        if type(memory) is Deferred:
            memory = own["base_data"] = memory.made()
        number = self._numbers.setdefault((id(memory), own["offset"], aval), unused)
        if number == unused:
            self.inputs.append((array, aval))
            self.traits |= aval.traits if aval.stream is self.stream else UNUSUAL
        return number


def _output(stream: Stream, layout: Layout, like: cla.Array | None) -> dict[str, Any]:
    return fields_of(stream.context, stream.queue, layout, layout.strides, allocator_for(stream, like))


def urgency(
    name: str, stream: Stream, last: Instruction | None, arrays: Sequence[cla.Array], written: Sequence[int]
) -> int:
    """Of work on those arrays that ends with that instruction."""
    for k, x in enumerate(arrays):
        if aval_of(name, x).traits & (PLAIN | FOREIGN if k in written else PLAIN):
            return EXPOSED
    if last is None or isinstance(last.primitive, Elementwise) or last.primitive.main.takes_prologue:
        return 0
    profile = profile_of(stream)
    if sum([x.nbytes for x in (*last.inputs, last.out)]) < HEAVY_LAUNCHES * profile.launch_bytes:
        return 0
    return HEAVY if last.primitive.main.takes_epilogue else FINAL


def graph_of(
    log: Sequence[tuple[Any, ...]],
    inputs: int,
    wanted: Sequence[int],
    scalars: int,
    origins: Sequence[int] = (),
) -> Graph:
    """`wanted` has the numbers of its outputs. The first inputs' offsets count from `origins`."""
    first_scalar = inputs + len(wanted)
    numbers = {~k: k for k in range(inputs)} | {number: k for k, number in enumerate(wanted, inputs)}
    outputs, nodes = dict.fromkeys(range(inputs, first_scalar), 0), []
    temporaries: list[int] = []

    def new(number: int | None, nbytes: int) -> tuple[int, int]:
        if number is not None and number in numbers:
            outputs[numbers[number]] = nbytes
            return numbers[number], 0
        temporaries.append(nbytes)
        value = first_scalar + scalars + len(temporaries) - 1
        if number is not None:
            numbers[number] = value
        return value, 0

    for applied, made, scalar, *pairs in log:
        values = [
            (numbers[number], int(offset) - (origins[~number] if -len(origins) <= number < 0 else 0))
            for number, offset in zip(pairs[::2], pairs[1::2], strict=True)
        ]
        own_scalars = zip(itertools.count(first_scalar + scalar), itertools.repeat(0))
        if isinstance(applied, Graph):
            values += [new(number, nbytes) for number, nbytes in enumerate(applied.outputs, made)]
            values += itertools.islice(own_scalars, applied.scalars)
            values += [new(None, nbytes) for nbytes in applied.temporaries]
            nodes += [_moved(node, values) for node in applied.nodes]
        elif isinstance(applied, Instruction):
            primitive, layouts, layout, overlapping, in_place = applied
            if len(values) == sum(not x.immediate for x in layouts):
                values.append(new(made, layout.nbytes))
            arrays, out = iter(values), values[-1]
            places = [next(own_scalars if x.immediate else arrays) for x in layouts]
            places = [out if k in in_place else place for k, place in enumerate(places)]
            refs = tuple([Ref(value, x, shift) for (value, shift), x in zip(places, layouts, strict=True)])
            nodes.append(Node(primitive, refs, Ref(out[0], layout, out[1]), overlapping))
        else:
            new(made, applied)
    nodes = [node for node in nodes if node.out.layout.size]
    return Graph(tuple(nodes), inputs, tuple(outputs.values()), scalars, tuple(temporaries))


def _moved(node: Node, values: Sequence[tuple[int, int]]) -> Node:
    *inputs, out = [
        Ref(values[x.value][0], x.layout, values[x.value][1] + x.shift) for x in (*node.inputs, node.out)
    ]
    return Node(node.primitive, tuple(inputs), out, node.overlapping)
