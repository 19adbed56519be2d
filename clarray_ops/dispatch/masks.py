"""Binding a selection by a mask: a launch that reads the mask, a wait for the count, and one more launch."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from clarray_ops.arguments.common import Shape, shape_of
from clarray_ops.arguments.masks import ENTRY, Ledger, Masked
from clarray_ops.dispatch.bind import bind
from clarray_ops.dispatch.calls import Operation, call
from clarray_ops.dispatch.device import values_of
from clarray_ops.dispatch.lazy import require_concrete
from clarray_ops.dispatch.operands import Operand
from clarray_ops.dispatch.views import sliced
from clarray_ops.primitives.compact import Deposit, Extract, Locate, Mark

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
        return bind(
            Extract(Masked(self.name, self.shape_in(data), data.dtype, self.shape)), data, self.ledger
        )

    def deposit(self, target: Operand, values: Operand) -> None:
        """`target[mask] = values`, for values of its dtype that broadcast."""
        if self.picked:
            request = Masked(self.name, shape_of(target), target.dtype, self.shape)
            bind(Deposit(request), target, self.ledger, values, out=target)

    def positions(self) -> Any:
        """In C order."""
        return bind(Locate(Masked(self.name, (self.picked,), INDEX, (math.prod(self.shape),))), self.ledger)

    def coordinates(self, order: str) -> Any:
        """A row for each element."""
        request = Masked(self.name, (self.picked, len(self.shape)), INDEX, self.shape)
        return bind(Locate(request, order), self.ledger)


def marked(name: str, flat: Operand, shape: Shape | None = None) -> Marked:
    """The elements of a 1-D array that are not zero, as a mask of that shape. It waits for their count."""
    ledger, counts = call(_MARK, (name, flat))
    picked = int(np.add.reduce(values_of(name, counts), dtype=INDEX))
    return Marked(name, shape_of(flat) if shape is None else shape, ledger, picked)


def _mark(name: str, flat: Operand) -> tuple[Any, Any]:
    require_concrete([flat])
    ledger = Ledger(int(flat.size))
    entries = bind(Mark(Masked(name, (ledger.entries,), ENTRY, shape_of(flat))), flat)
    return entries, sliced(name, entries, 0, slice(ledger.pieces))


_MARK = Operation("count_nonzero", _mark)
