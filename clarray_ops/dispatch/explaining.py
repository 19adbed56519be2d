"""What stands in for arrays and launches while a call is only explained."""

from __future__ import annotations

import contextvars
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pyopencl.array as cla
from numpy.typing import DTypeLike

from clarray_ops.arguments.common import DType, Ints, Shape, new_shape, supported_dtype
from clarray_ops.core.layout import Layout
from clarray_ops.core.schedule import Launch


@dataclass
class Trace:
    """The steps of the call that is being explained."""

    reasons: dict[str, str] = field(default_factory=dict)  # by back end; a step that does no work has ""
    launches: list[Launch] = field(default_factory=list)

    def note(self, backend: str, reason: str, launches: list[Launch] | None = None) -> None:
        self.reasons.setdefault(backend, reason)
        self.launches += launches or []


# While this is set, dispatch notes each step in it, and gives a Placeholder for each new array.
explaining: contextvars.ContextVar[Trace | None] = contextvars.ContextVar("explaining", default=None)


@dataclass(frozen=True, init=False)
class ArraySpec:
    """Stands in `explain` for a C-contiguous array on the default device."""

    __module__ = "clarray_ops"
    shape: Shape
    dtype: DType

    def __init__(self, shape: Ints, dtype: DTypeLike) -> None:
        object.__setattr__(self, "shape", new_shape("ArraySpec", shape))
        object.__setattr__(self, "dtype", supported_dtype("ArraySpec", dtype))


@dataclass(frozen=True, eq=False)
class Placeholder:
    """An array that a call which is only explained does not make."""

    layout: Layout
    like: cla.Array | None = None  # an array on its queue, unless that is the default one
    on_host: bool = False

    @property
    def shape(self) -> Shape:
        return self.layout.shape

    @property
    def dtype(self) -> DType:
        return self.layout.dtype

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return self.layout.size


def with_value(
    variable: contextvars.ContextVar[Any], value: Any, function: Callable[..., Any], args: Sequence[Any],
    keywords: Mapping[str, Any],
) -> Any:  # fmt: skip
    """Call the function while the variable has that value. Not even Ctrl-C can leave it set."""
    context = contextvars.copy_context()
    context.run(variable.set, value)
    return context.run(function, *args, **keywords)


def note_no_work() -> None:
    trace = explaining.get()
    if trace:
        trace.note("", "")
