"""A traced function as requests, and the arrays between them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import pyopencl.array as cla

from clarray_ops.arguments.common import Request
from clarray_ops.core.layout import WORD, Layout
from clarray_ops.dispatch.calls import Operation
from clarray_ops.runtime.streams import Stream


@dataclass(frozen=True, eq=False)
class Value:
    """An argument, an array from outside the function, or one that it makes."""

    layout: Layout
    stream: Stream
    allocator: Any
    is_made: bool = False
    outside: cla.Array | None = None


class Ref(NamedTuple):
    """A view of a value."""

    value: Value
    layout: Layout  # without a misalignment, and with a stride of 0 on each axis of length 1
    shift: int = 0  # in bytes

    @classmethod
    def of(cls, value: Value, layout: Layout | None = None, shift: int = 0) -> Ref:
        layout = value.layout if layout is None else layout
        return cls(
            value, Layout(layout.shape, layout.broadcast_to(layout.shape).strides, layout.dtype), shift
        )

    @property
    def is_whole(self) -> bool:
        return self == Ref.of(self.value)

    @property
    def placed(self) -> Layout:
        """As a planner will see it."""
        return self.layout._replace(misalignment=(self.value.layout.misalignment + self.shift) % WORD)


class Step(NamedTuple):
    operation: Operation
    request: Request
    inputs: tuple[Any, ...]  # each a Ref, or a host scalar that travels as a kernel argument
    out: Ref
    changes: bool = False  # whether it writes into an array that exists, instead of making one

    @property
    def read(self) -> list[Value]:
        return [x.value for x in self.inputs if isinstance(x, Ref)]
