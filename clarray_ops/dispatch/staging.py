"""Staging: running a function once on stand-ins, for the graph that serves every call of that signature."""

from __future__ import annotations

import struct
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyopencl.array as cla
from numpy.typing import NDArray

from clarray_ops.arguments.common import DType
from clarray_ops.core.layout import WORD, Layout
from clarray_ops.dispatch.config import profile_override
from clarray_ops.dispatch.executables import weight_of
from clarray_ops.dispatch.graph import Graph
from clarray_ops.dispatch.trace import Deferred, Trace, graph_of, urgency
from clarray_ops.modes import NotStageable, current, with_value
from clarray_ops.runtime.arrays import aval_of, from_fields
from clarray_ops.runtime.avals import FOREIGN, ON_HOST, OWN_ALLOCATOR, PLAIN, UNUSUAL
from clarray_ops.runtime.streams import Stream

WEAK = (int, float, complex)  # Python numbers take the precision of the arrays that they meet
_STRUCT_CODES = {"b1": "?", "i1": "b", "i2": "h", "i4": "i", "i8": "q", "u1": "B", "u2": "H", "u4": "I"}
_STRUCT_CODES |= {"u8": "Q", "f2": "e", "f4": "f", "f8": "d", "c8": "ff", "c16": "dd"}


class Result(NamedTuple):
    """An array that a staged call returns."""

    source: int  # among its arguments, its constants and its outputs
    fields: dict[str, Any] | None = None  # of a view of that
    shift: int = 0


class Staged:
    """A call without its memory, its offsets and, if it has `packers`, its numbers."""

    name: str
    stream: Stream
    graph: Graph | None  # None if it only makes views
    constants: list[cla.Array]  # host operands, uploaded; they follow the arguments
    scalars: list[bytes]
    packers: list[tuple[int, int, Callable[[Any], bytes]]] | None  # a scalar, its number, and the conversion
    outputs: list[dict[str, Any]]  # their fields; the allocator may be the number of an argument
    written: list[int]
    results: list[Result]
    sequence: Callable[[list[Any]], Any] | None  # makes one value of the results, unless there is just one
    careful: bool
    urgency: int
    sole_output: dict[str, Any] | None  # if all that it does is to fill that one and return it
    executable: Any = None  # once it has run
    weight: int


class _Staging(Trace):
    stages = True

    def __init__(self, stream: Stream) -> None:
        super().__init__()
        self.stream = stream
        self.converted: dict[int, tuple[Any, NDArray[Any]]] = {}  # by an operand's identity: its number

    def require(self) -> None:
        raise NotStageable

    def make_way(self, stream: Stream, arrays: Sequence[Any], written: Sequence[int]) -> None:
        if stream is not self.stream:
            raise NotStageable

    def _operands(
        self, name: str, stream: Stream, inputs: Sequence[Any], layouts: Sequence[Layout]
    ) -> tuple[list[Any], list[Any]]:
        """A scalar stays the operand that it was, which tells where it came from."""
        arrays, _ = super()._operands(name, stream, inputs, layouts)
        return arrays, [x for x, layout in zip(inputs, layouts, strict=True) if layout.immediate]

    def stand_in(self, array: cla.Array) -> Any:
        """An allocator of the user's is replaced by the argument's number."""
        aval, memory, number = aval_of("", array), Deferred(), len(self.inputs)
        memory.trace, memory.number = self, ~number
        self.inputs.append((None, aval))
        allocator = (
            number if aval.traits & OWN_ALLOCATOR else None if aval.traits & FOREIGN else self.stream.pool
        )
        fields = {**aval.fields, "allocator": allocator, "offset": aval.layout.misalignment}
        stand_in = from_fields(fields, memory, [])
        if aval.traits & PLAIN:
            vars(stand_in).pop("_aval", None)
            stand_in.__class__ = cla.Array
        return stand_in


def note_number(number: Any, operand: NDArray[Any]) -> NDArray[Any]:
    """The 0-d operand is only that argument of the call, so another value may take its place."""
    if isinstance(mode := current.get(), _Staging):
        mode.converted[id(operand)] = number, operand
    return operand


def stage(
    name: str, function: Callable[..., Any], args: Sequence[Any], keywords: Mapping[str, Any],
    arrays: Sequence[cla.Array], numbers: Sequence[Any], aliases: Sequence[tuple[int, int, bool]],
) -> Staged | None:  # fmt: skip
    """None if the call must be made directly. `arrays` and `numbers` are among the arguments, in their order.

    `aliases` has the pairs of arrays that overlap, and whether they start at one address.
    """
    avals = [aval_of(name, x) for x in arrays]
    if any(aval.stream is not avals[0].stream or aval.traits & ON_HOST for aval in avals):
        return None
    trace = _Staging(avals[0].stream)
    stand_ins = [trace.stand_in(x) for x in arrays]
    if len({written for _, written, _ in aliases}) > 1:
        return None
    for k, written, coincide in aliases:
        if coincide:
            vars(stand_ins[k])["base_data"] = vars(stand_ins[written])["base_data"]
        else:
            trace.overlaps = {*trace.overlaps, (~k, ~written), (~written, ~k)}
    rest = iter(stand_ins)
    args, values = _replaced(args, rest), _replaced(list(keywords.values()), rest)
    try:
        with np.errstate(all="raise", under="ignore"):  # NumPy's warnings are for every call to give
            result = with_value(current, trace, function, *args, **dict(zip(keywords, values, strict=True)))
        return _staged(name, trace, stand_ins, numbers, result)
    except (NotStageable, FloatingPointError):
        return None


def _replaced(x: Any, arrays: Any) -> Any:
    if type(x) in (list, tuple):
        return type(x)([_replaced(item, arrays) for item in x])
    return next(arrays) if isinstance(x, cla.Array) else x


def _staged(name: str, trace: _Staging, stand_ins: list[Any], numbers: Sequence[Any], result: Any) -> Staged:
    staged, stream, given = Staged(), trace.stream, len(stand_ins)
    staged.name, staged.stream = name, stream
    staged.constants = [x for x, _ in trace.inputs[given:]]
    staged.weight = weight_of(sum(x.nbytes for x in staged.constants))
    staged.careful = any(aval.traits & UNUSUAL for _, aval in trace.inputs)

    is_several = isinstance(result, list | tuple)
    returned = list(result) if is_several else [] if result is None else [result]
    staged.sequence = getattr(type(result), "_make", type(result)) if is_several else None
    if not all(isinstance(x, cla.Array) and type(vars(x)["base_data"]) is Deferred for x in returned):
        raise NotStageable
    roots = {id(root): root for root in (vars(x).get("_base", x) for x in returned)}
    made = [x for x in roots.values() if vars(x)["base_data"].number >= 0]
    sources = {id(x): k for k, x in enumerate([*stand_ins, *staged.constants, *made])}

    def fields(x: Any) -> dict[str, Any]:
        found = aval_of(name, x).fields
        return {key: value for key, value in found.items() if key != "_aval"} if staged.careful else found

    staged.outputs = [{**fields(x), "allocator": x.allocator} for x in made]
    staged.results = []
    for x in returned:
        root = vars(x).get("_base", x)
        view = () if x is root else (fields(x), x.offset - root.offset)
        staged.results.append(Result(sources[id(root)], *view))

    wanted = [vars(x)["base_data"].number for x in made]
    graph = graph_of(trace.log, len(trace.inputs), wanted, len(trace.scalars), [x.offset for x in stand_ins])
    staged.graph = graph.interned(stream, profile_override.get()) if graph.nodes or made else None
    staged.written = sorted({node.out.value for node in graph.nodes if node.out.value < graph.inputs})
    if any(k >= given for k in staged.written):
        raise NotStageable
    staged.urgency = urgency(
        name, stream, graph.nodes[-1].instruction if graph.nodes else None, stand_ins, staged.written
    )
    is_whole = staged.results == [Result(len(trace.inputs))] and len(made) == 1 and not is_several
    staged.sole_output = staged.outputs[0] if is_whole and not (staged.written or staged.careful) else None
    staged.scalars = [x.tobytes().ljust(WORD, b"\0") for x in trace.scalars]
    staged.packers = _packers(trace, numbers)
    return staged


def _packers(trace: _Staging, numbers: Sequence[Any]) -> list[tuple[int, int, Callable[[Any], bytes]]] | None:
    """None unless each number is one of the scalars, and can be told from the others."""
    places, found = {id(x): k for k, x in enumerate(numbers)}, []
    for k, scalar in enumerate(trace.scalars):
        number = trace.converted.get(id(scalar), (scalar,))[0]
        if id(number) in places:
            pack = _packer(number, scalar.dtype)
            if pack is None:
                return None
            found.append((k, places[id(number)], pack))
    return found if len({place for _, place, _ in found}) == len(numbers) else None


def _packer(number: Any, dtype: DType) -> Callable[[Any], bytes] | None:
    """What converts such numbers as NumPy does, or raises for those that NumPy refuses or warns of."""
    if type(number) not in WEAK and number.dtype == dtype:
        return lambda x: x.tobytes().ljust(WORD, b"\0")
    pack = struct.Struct(f"<{_STRUCT_CODES[f'{dtype.kind}{dtype.itemsize}']}{WORD - dtype.itemsize}x").pack
    if type(number) is int:
        if number > np.iinfo(np.int64).max:  # NumPy may have chosen the dtype by the value
            return None
    elif dtype.kind in "iu" and isinstance(number, float | np.integer):
        return lambda x: pack(int(x) if x == x else None)
    elif dtype.kind == "f" and isinstance(number, np.integer):
        return lambda x: pack(x if abs(int(x)) <= 2**53 else None)  # no double comes between in NumPy
    elif dtype.kind not in "fc" or not isinstance(number, float | complex | np.floating):
        return None
    return (lambda x: pack(x.real, x.imag)) if dtype.kind == "c" else pack
