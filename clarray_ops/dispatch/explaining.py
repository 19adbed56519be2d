"""What stands in for arrays and launches while a call is only explained."""

from __future__ import annotations

from dataclasses import dataclass

import pyopencl.array as cla
from numpy.typing import DTypeLike

from clarray_ops.arguments.common import DType, Ints, Shape, new_shape, supported_dtype
from clarray_ops.core.layout import Layout
from clarray_ops.core.schedule import Launch
from clarray_ops.modes import Mode, current


class Explanation(Mode):
    """The steps of the call that is being explained. `bind` gives a Placeholder for each new array."""

    explains = True

    def __init__(self) -> None:
        self.reasons: dict[str, str] = {}  # by back end
        self.launches: list[Launch] = []

    def note(self, backend: str, reason: str, launches: list[Launch] | None = None) -> None:
        self.reasons.setdefault(backend, reason)
        self.launches += launches or []


def explanation() -> Explanation | None:
    mode = current.get()
    return mode if isinstance(mode, Explanation) else None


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
