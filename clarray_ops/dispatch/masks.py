"""Binding a selection by a mask: a launch that reads the mask, a wait for the count, and one more launch."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from clarray_ops.arguments.common import DType, Shape, shape_of
from clarray_ops.arguments.masks import ENTRY, Ledger, Masked
from clarray_ops.core.layout import Layout
from clarray_ops.dispatch.bind import bind
from clarray_ops.dispatch.calls import Operation, call
from clarray_ops.dispatch.config import backend, profile_override
from clarray_ops.dispatch.device import values_of
from clarray_ops.dispatch.executables import executable_of
from clarray_ops.dispatch.lazy import require_concrete
from clarray_ops.dispatch.operands import Operand
from clarray_ops.dispatch.views import sliced
from clarray_ops.modes import current
from clarray_ops.primitives.compact import Deposit, Extract, Locate, Mark, Project
from clarray_ops.primitives.instruction import Instruction
from clarray_ops.runtime.arrays import empty
from clarray_ops.runtime.buffers import flush_for, flush_for_all
from clarray_ops.runtime.streams import Stream
from clarray_ops.runtime.transfers import read_small

INDEX = np.dtype(np.intp)


class Marked(NamedTuple):
    """A mask that has been read, so it may be overwritten."""

    name: str
    shape: Shape
    ledger: Operand
    picked: int

    def shape_in(self, data: Operand) -> Shape:
        """Of `data[mask]`."""
        return self.picked, *shape_of(data)[len(self.shape) :]

    def extracted(self, data: Operand) -> Any:
        return self._rows(Extract, self.shape, self.shape_in(data), data.dtype, data, self.ledger)

    def deposit(self, target: Operand, values: Operand) -> None:
        """`target[mask] = values`, for values of its dtype that broadcast."""
        if self.picked:
            request = Masked(self.name, shape_of(target), target.dtype, self.shape)
            bind(Deposit(request), target, self.ledger, values, out=target)

    def positions(self) -> Any:
        """In C order."""
        return self._rows(Locate, (math.prod(self.shape),), (self.picked,), INDEX, self.ledger)

    def coordinates(self) -> Any:
        """A row for each element."""
        request = Masked(self.name, (self.picked, len(self.shape)), INDEX, self.shape)
        return bind(Locate(request), self.ledger)

    def coordinate(self, axis: int) -> Any:
        return self._rows(Project, self.shape, (self.picked,), INDEX, self.ledger, axis=axis)

    def _rows(
        self, kind: type[Extract | Locate | Project], mask: Shape, shape: Shape, dtype: DType, *inputs: Any,
        axis: int | None = None,
    ) -> Any:  # fmt: skip
        """`bind`. The launch does not depend on the count, so ordinary arrays need no plan for a new one."""
        stream = _plain_stream(inputs)
        if stream is None or 0 in shape:
            return bind(kind(Masked(self.name, shape, dtype, mask, axis)), *inputs)
        key: tuple[Any, ...] = kind, self.name, mask, axis, inputs[0]._aval, profile_override.get()
        executable = stream.cache.get(key)
        if executable is None:
            some = Layout.contiguous((2, *shape[1:]), dtype)
            layouts = tuple([x._aval.layout for x in inputs])
            instruction = Instruction(kind(Masked(self.name, some.shape, dtype, mask, axis)), layouts, some)
            executable = stream.cache.add(key, executable_of(stream, instruction))
        layout = Layout.contiguous(shape, dtype)
        stream.check_size(self.name, layout.nbytes)
        result = empty(self.name, stream, layout)
        flush_for_all(inputs, ())
        executable.run(stream, [*inputs, result], (), False)
        return result


def marked(name: str, flat: Operand, shape: Shape | None = None, *, picked: int | None = None) -> Marked:
    """The elements of a 1-D array that are not zero, as a mask of that shape.

    It waits for their count, unless that is given.
    """
    ledger = call(_MARK, (name, flat))
    if picked is None:
        picked = int(np.add.reduce(_first_values(name, ledger, Ledger(int(flat.size)).pieces), dtype=INDEX))
    return Marked(name, shape_of(flat) if shape is None else shape, ledger, picked)


def _first_values(name: str, fresh: Any, count: int) -> Any:
    """Of a new 1-D array, on the host."""
    stream = _plain_stream([fresh])
    if stream is None or not count:
        return values_of(name, sliced(name, fresh, 0, slice(count)))
    flush_for(fresh, writes=False)
    return read_small(name, stream, fresh, np.empty(count, fresh.dtype))


def _plain_stream(arrays: Sequence[Any]) -> Stream | None:
    """Theirs, if they are ordinary arrays on it and work on them may simply be run."""
    mode, first = current.get(), getattr(arrays[0], "_aval", None)
    if first is None or (mode is not None and (mode.explains or not mode.defers)) or backend() == "numpy":
        return None
    for x in arrays:
        aval = getattr(x, "_aval", None)
        if aval is None or aval.traits or aval.stream is not first.stream:
            return None
    return None if first.stream.compiler.unusable else first.stream


def _mark(name: str, flat: Operand) -> Any:
    require_concrete([flat])
    return bind(Mark(Masked(name, (Ledger(int(flat.size)).entries,), ENTRY, shape_of(flat))), flat)


_MARK = Operation("count_nonzero", _mark)
