"""One run of a function on traced arrays, whose requests are collected instead of launched."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import numpy as np
import pyopencl.array as cla

from clarray_ops.arguments.formulas import Formula
from clarray_ops.arguments.resampling import Resampling
from clarray_ops.core.layout import Layout
from clarray_ops.dispatch.calls import Call
from clarray_ops.dispatch.config import stream_for
from clarray_ops.dispatch.explaining import Placeholder, with_value
from clarray_ops.dispatch.operands import input_layout
from clarray_ops.fusion.joining import joined
from clarray_ops.fusion.program import Program, array_of
from clarray_ops.fusion.steps import Ref, Step, Value
from clarray_ops.fusion.tape import Tape
from clarray_ops.fusion.traced import Memory, Traced, memory_of, refuse_values
from clarray_ops.fusion.trees import leaves
from clarray_ops.primitives import entries
from clarray_ops.runtime.arrays import allocator_for, layout_of, stream_of, view_of
from clarray_ops.runtime.streams import Stream
from clarray_ops.runtime.transfers import upload
from clarray_ops.tracing import tracing

# The public functions whose purpose is to bring values to the host.
_DOWNLOADS = (
    "get", "get_async", "item", "tolist", "tobytes", "tofile", "dump", "dumps", "map_to_host", "asnumpy",
    "allclose", "array_equal",
)  # fmt: skip


class Trace:
    def __init__(self, *, explained: bool) -> None:
        self.tape = Tape(Traced)
        self.in_body = True
        self.is_repeatable = True  # whether its steps are all that the function does
        self.names_device = False  # whether it puts an array on a device, or takes one from there
        self.arrays: dict[Value, Any] = {}  # the values that exist
        self._explained, self._is_over = explained, False
        self._steps: list[Step] = []
        self._memories: list[Memory] = []
        self._outside: dict[int, Value] = {}
        self._requests = 0

    def argument(self, array: cla.Array | Placeholder) -> Any:
        if isinstance(array, Placeholder):
            value = Value(array.layout, stream_for(None), stream_for(None).pool)
        else:
            value = _value_of(array)
        self.arrays[value] = array
        traced = self._array(
            value, value.layout._replace(strides=getattr(array, "strides", value.layout.strides))
        )
        vars(traced).update({name: getattr(array, name, False) for name in ("_read_only", "_is_scalar")})
        self.tape.add_array(traced)
        return traced

    def call(self, function: Callable[..., Any], args: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
        name = getattr(function, "__name__", "")
        given = [x for x in leaves((tuple(args), dict(keywords))) if isinstance(x, Traced)]
        if given and name in _DOWNLOADS:
            refuse_values(
                "a conversion to a Python number, as for a branch," if name == "item" else f"{name}()"
            )
        self.names_device |= name in ("asarray", "to_device")
        before, self.in_body = self._requests, False
        try:
            result = function(*args, **keywords)
            if self._requests == before and isinstance(result, Traced) and any(result is x for x in given):
                # For another layout it may be a copy, so the tape must tell them apart.
                result = _twin(result)
        except BaseException:
            self.tape.discard()  # the function may catch it, and it may depend on a size
            raise
        finally:
            self.in_body = True
        if isinstance(result, Traced) or (result is None and given):
            self.tape.add_call(function, args, keywords, result)
        elif given or self._requests > before:
            self.tape.discard()
        if any(x is np.squeeze for x in args):  # the result's rank depends on the sizes
            self.tape.discard()
        return result

    def defer(self, call: Call) -> Any:
        operation, request, inputs, out, _, first = call
        assert first is not None
        self._note_work()
        stream = stream_of(first)
        refs = tuple([self._operand(request.name, stream, x, operation.immediates) for x in inputs])
        if out is None:
            layouts = tuple([input_layout(request.name, x, operation.immediates) for x in inputs])
            out = self.empty(call.layout(layouts), stream, first)
        elif not (_writes_all(call) and self._replace_value(out)):
            self._steps.append(Step(operation, request, refs, self._ref(out), changes=True))
            self.is_repeatable &= isinstance(out, Traced)
            return out
        self._steps.append(Step(operation, request, refs, Ref.of(memory_of(out).value)))
        return out

    def empty(self, layout: Layout, stream: Stream, like: cla.Array | None) -> Any:
        self._note_work()
        self.names_device |= like is None
        return self._array(Value(layout, stream, allocator_for(stream, like), is_made=True), layout)

    def may_overlap(self, a: Any, b: Any) -> bool:
        """Arguments may overlap in a later call."""
        first, second = (self._ref(x).value for x in (a, b))
        return first is second or not (first.is_made or second.is_made)

    def settle(self) -> None:
        if self._is_over:
            raise ValueError(
                "fuse: this array has no values, as the call that traced it failed or was explained"
            )
        if self._explained:
            raise TypeError(
                "explain: the fused function needs an array's values, which explain does not have"
            )
        self.is_repeatable = False
        self.tape.discard()
        self.run(self.program(self.in_use()))

    def in_use(self) -> set[Value]:
        return {memory.value for memory in self._memories if memory.arrays()}

    def program(self, wanted: Collection[Value]) -> Program:
        return Program(joined(self._steps, wanted, building=not self._explained), wanted)

    def run(self, program: Program) -> None:
        """Afterwards no array is a traced one."""
        with_value(tracing, None, program.run, [self.arrays], {})
        for memory in self._memories:
            if memory.arrays():
                memory.realise(array_of(Ref.of(memory.value), self.arrays, whole=True))
        self._steps, self._memories, self.arrays = [], [], {}

    def close(self) -> None:
        self._is_over, self.in_body = True, False
        self._steps, self._memories, self.arrays, self._outside = [], [], {}, {}

    def _note_work(self) -> None:
        self._requests += 1
        if self.in_body:
            self.tape.discard()

    def _array(self, value: Value, layout: Layout) -> Any:
        self._memories.append(Memory(self, value))
        return self._memories[-1].array(layout)

    def _operand(self, name: str, stream: Stream, x: Any, immediates: bool) -> Any:
        if isinstance(x, cla.Array):
            return self._ref(x)
        if immediates and not x.shape:
            return x.copy()
        if self._explained:
            value = Value(input_layout(name, x, False), stream, stream.pool)
            self.arrays[value] = Placeholder(value.layout)
            return Ref.of(value)
        return Ref.of(_value_of(uploaded := upload(name, stream, x), uploaded))

    def _ref(self, array: cla.Array) -> Ref:
        if isinstance(array, Traced):
            if memory_of(array).trace is self:
                return memory_of(array).ref(array)
            memory_of(array).trace.settle()
        self.names_device |= self.is_repeatable
        if id(array) not in self._outside:
            self._outside[id(array)] = _value_of(array, array)
        return Ref.of(self._outside[id(array)])

    def _replace_value(self, out: cla.Array) -> bool:
        """If it is all of an array that the function made, a new value takes the place of the old one."""
        ref = self._ref(out)
        old, layout = ref.value, ref.layout
        if (
            not old.is_made
            or ref.shift
            or (0, old.layout.nbytes) != layout.extent
            or layout.nbytes != old.layout.nbytes
        ):
            return False
        layout = old.layout if ref.is_whole else layout
        memory_of(out).value = Value(layout, old.stream, old.allocator, is_made=True)
        return True


def _value_of(array: cla.Array, outside: cla.Array | None = None) -> Value:
    stream = stream_of(array)
    return Value(layout_of("fuse", array), stream, allocator_for(stream, array), outside=outside)


def _writes_all(call: Call) -> bool:
    return isinstance(call.request, Formula | Resampling) or call.operation.engine is entries.reduce


def _twin(array: Traced) -> Any:
    twin = view_of(array, Layout(array.shape, array.strides, array.dtype))
    twin._is_scalar, twin._base = array._is_scalar, array._base
    return twin
