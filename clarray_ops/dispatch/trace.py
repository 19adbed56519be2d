"""A trace: operations are logged instead of launched, and their results have no memory yet."""

from __future__ import annotations

import itertools
import weakref
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple

import pyopencl.array as cla

from clarray_ops.core.layout import Layout
from clarray_ops.dispatch.graph import Graph, Node, Ref
from clarray_ops.dispatch.operands import on_device
from clarray_ops.modes import Mode
from clarray_ops.primitives.instruction import Instruction
from clarray_ops.runtime.arrays import allocator_for, aval_of, from_fields, place_of
from clarray_ops.runtime.avals import FOREIGN, PLAIN, UNUSUAL, Aval, fields_of
from clarray_ops.runtime.buffers import Unmade
from clarray_ops.runtime.streams import Stream


class Deferred(Unmade):
    """What a traced array and its views have in place of a buffer."""

    __slots__ = ("__weakref__", "allocator", "events", "memory", "number", "trace")

    trace: Trace | None  # until that has been flushed
    number: int
    allocator: Any
    events: list[Any]
    memory: Any  # afterwards

    def make(self) -> Any:
        while (trace := self.trace) is not None:
            trace.require(self)
        return self.memory.make() if isinstance(self.memory, Unmade) else self.memory

    def made(self) -> Any:
        return self if self.trace is not None or isinstance(self.memory, Unmade) else self.memory

    def may_overlap(self, other: Any) -> bool:
        return self.trace is not None and (self.number, getattr(other, "number", None)) in self.trace.overlaps


class Input(NamedTuple):
    """An array from outside the trace."""

    storage: Any  # with the attributes of the array that an executable reads
    aval: Aval
    home: int
    address: int


class Trace(Mode):
    """Its log is also the key of its executable, so logging is only a few appends.

    An entry is what was applied, the numbers of its first new value and of its first scalar, and then for each
    array the number of its value and its offset. Inputs count down from -1, and new values up from 0.
    """

    logs = True

    def __init__(self) -> None:
        self.stream: Any = None
        self.overlaps: set[tuple[int, Any]] = set()  # of stand-ins, which have no addresses
        self._reset()

    def _reset(self) -> None:
        self.log: list[tuple[Any, ...]] = []
        self.inputs: list[Input] = []
        self.made: list[weakref.ref[Deferred]] = []
        self.scalars: list[Any] = []
        self.homes: dict[int, bool] = {}  # the inputs' buffers, and whether each is written
        self.careful = False
        self._numbers: dict[tuple[int, int, Aval], int] = {}

    def require(self, memory: Deferred) -> None:
        """Somebody needs its values."""
        raise NotImplementedError

    def record(
        self, stream: Stream, applied: Any, arrays: Sequence[Any], scalars: Sequence[Any],
        outputs: Sequence[tuple[dict[str, Any], Any]], written: Sequence[int], is_exposed: bool,
    ) -> list[Any]:  # fmt: skip
        """Gives an array for each of `outputs`, which has its fields and its allocator.

        `applied` is a Graph, an Instruction, or the bytes of an unwritten array. `is_exposed` says that
        code of others may use the memory without telling us.
        """
        made = self.made
        entry = [applied, len(made), len(self.scalars)]
        for x in arrays:
            own = x.__dict__
            memory = own["base_data"]
            if type(memory) is Deferred and memory.trace is self:
                entry.append(memory.number)
                entry.append(own["offset"])
            else:
                entry.append(
                    self._numbers.get((id(memory), own["offset"], own.get("_aval"))) or self._input(x)
                )
                entry.append(0)
        for k in written:
            if (number := entry[3 + 2 * k]) < 0:
                self.homes[self.inputs[~number].home] = True
        results = []
        for fields, allocator in outputs:
            memory = Deferred()
            memory.trace = self
            memory.number = len(made)
            memory.allocator = allocator
            memory.events = []
            made.append(weakref.ref(memory))
            results.append(from_fields(fields, memory, memory.events))
        self.scalars += scalars
        self.log.append(tuple(entry))
        return results

    def add(
        self, stream: Stream, instruction: Instruction, inputs: Sequence[Any], out: Any, layout: Layout,
        first: cla.Array,
    ) -> Any:  # fmt: skip
        """For `bind`. `layout` is that of a new result."""
        name = instruction.primitive.request.name
        arrays, scalars = self._operands(name, stream, inputs, instruction.inputs)
        if out is None:
            outputs = [_output(stream, layout, first)]
            return self.record(
                stream, instruction, arrays, scalars, outputs, (), is_exposed(name, arrays, ())
            )[0]
        written = [len(arrays)]
        arrays.append(out)
        self.record(stream, instruction, arrays, scalars, (), written, is_exposed(name, arrays, written))
        return out

    def empty(self, stream: Stream, layout: Layout, like: cla.Array | None) -> Any:
        return self.record(stream, layout.nbytes, (), (), [_output(stream, layout, like)], (), False)[0]

    def _operands(
        self, name: str, stream: Stream, inputs: Sequence[Any], layouts: Sequence[Layout]
    ) -> tuple[list[Any], list[Any]]:
        return on_device(name, stream, inputs, layouts)

    def _input(self, array: cla.Array) -> int:
        own, aval = array.__dict__, aval_of("fuse", array)
        if type(own["base_data"]) is Deferred:
            own["base_data"] = own["base_data"].made()
        key = id(own["base_data"]), own["offset"], aval
        if key not in self._numbers:
            storage = SimpleNamespace(
                base_data=own["base_data"], offset=own["offset"], events=own["events"],
                allocator=own["allocator"], nbytes=own["nbytes"],
            )  # fmt: skip
            self.inputs.append(new := Input(storage, aval, *place_of(array)))
            self.homes.setdefault(new.home, False)
            self.careful |= bool(aval.traits & UNUSUAL) or aval.stream is not self.stream
            self._numbers[key] = -len(self.inputs)
        return self._numbers[key]


def _output(stream: Stream, layout: Layout, like: cla.Array | None) -> tuple[dict[str, Any], Any]:
    allocator = allocator_for(stream, like)
    return fields_of(stream.context, stream.queue, layout, layout.strides, allocator), allocator


def is_exposed(name: str, arrays: Sequence[cla.Array], written: Sequence[int]) -> bool:
    """Whether pyopencl's own functions may use an array that this work reads, or read one that it writes."""
    traits = [aval_of(name, x).traits for x in arrays]
    return any(one & PLAIN for one in traits) or any(traits[k] & FOREIGN for k in written)


def graph_of(
    log: Sequence[tuple[Any, ...]],
    inputs: int,
    wanted: Sequence[int],
    scalars: int,
    origins: Sequence[int] = (),
) -> Graph:
    """`wanted` has the numbers of the values that it gives. The first inputs' offsets count from `origins`."""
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
