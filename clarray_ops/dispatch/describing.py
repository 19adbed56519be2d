"""The trace of a fused function under `explain`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyopencl.array as cla

from clarray_ops.core.layout import Layout
from clarray_ops.dispatch.deferring import Deferring, Lost, compiled
from clarray_ops.dispatch.executables import schedule_of
from clarray_ops.dispatch.explaining import Explanation
from clarray_ops.dispatch.fallback import allow_fallback
from clarray_ops.dispatch.host_arguments import runs_at_once
from clarray_ops.dispatch.trace import Deferred, graph_of
from clarray_ops.errors import UnsupportedError
from clarray_ops.modes import current, with_value
from clarray_ops.primitives.instruction import Instruction
from clarray_ops.runtime.arrays import ArrayBase, wrap
from clarray_ops.runtime.buffers import buffer_of
from clarray_ops.runtime.devices import describe
from clarray_ops.runtime.streams import Stream
from clarray_ops.runtime.transfers import upload_as


class Describing(Deferring):
    """It notes the launches of each graph, and runs none."""

    explains, defers = True, False  # staging would upload the host operands

    def __init__(self, explanation: Explanation) -> None:
        super().__init__()
        self.explanation = explanation
        self._hosts: dict[int, tuple[Any, Layout, Lost]] = {}  # by the identity of a stand-in's memory
        self._last = Deferring()  # with the log of the last graph

    def stand_in(self, stream: Stream, layout: Layout, given: Any) -> Any:
        memory = Lost(explained=True)
        if isinstance(given, np.ndarray):
            self._hosts[id(memory)] = given, layout, memory
        return wrap(stream, layout, memory, stream.pool)

    def require(self) -> None:
        Lost(explained=True).make()

    def flush_for(self, array: cla.Array, writes: bool) -> None:
        if current.get() is self:
            super().flush_for(array, writes)

    def _has_only(self, arrays: Sequence[Any]) -> bool:
        return False  # an early flush would change no launch

    def _operands(
        self, name: str, stream: Stream, inputs: Sequence[Any], layouts: Sequence[Layout]
    ) -> tuple[list[Any], list[Any]]:
        given = [
            x if layout.immediate or isinstance(x, cla.Array) else self.stand_in(stream, layout, x)
            for x, layout in zip(inputs, layouts, strict=True)
        ]
        return super()._operands(name, stream, given, layouts)

    def add(
        self, stream: Stream, instruction: Instruction, inputs: Sequence[Any], out: Any, layout: Layout,
        first: cla.Array,
    ) -> Any:  # fmt: skip
        result = super().add(stream, instruction, inputs, out, layout, first)
        for x, own in zip(inputs, instruction.inputs, strict=True):
            is_host = isinstance(x, ArrayBase) and id(vars(x)["base_data"]) in self._hosts
            if is_host and runs_at_once(stream, instruction.primitive, own):
                self.flush()
        return result

    def _prepared(self, alive: list[Deferred], arrays: list[Any]) -> None:
        key, last = self._key(alive), self._last
        graph, _ = compiled(self.stream, graph_of(*key[:4]), key[4], key[5], building=False)
        for node in graph.nodes:
            try:
                launches = schedule_of(self.stream, node.instruction).launches
                self.explanation.note("opencl", f"on {describe(self.stream.device)}", launches)
            except UnsupportedError as error:
                allow_fallback(node.primitive.request.name, str(error))
                self.explanation.note("numpy", str(error))
        last.written |= {number for number in self.written if number < 0}
        last.stream, last.log, last.inputs, last.scalars = self.stream, self.log, self.inputs, self.scalars
        last.made, last.traits = self.made, self.traits

    def make_stored(self) -> None:
        """Once its result is dropped: give values to the arrays that the function has stored.

        They may have replaced its state. It cannot be done if the function also writes to older arrays.
        """
        last = self._last
        if last.written or not any(ref() for ref in last.made):
            return
        for x, _ in last.inputs:
            if host := self._hosts.get(id(vars(x)["base_data"])):
                copy = with_value(current, None, upload_as, "explain", last.stream, *host[:2])
                vars(x).update(base_data=buffer_of(copy), events=vars(copy)["events"])
        try:
            for x, _ in last.inputs:
                buffer_of(x)
        except TypeError:  # it has no values either
            return
        with_value(current, None, last.flush)
