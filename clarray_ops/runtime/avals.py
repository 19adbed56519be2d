"""Abstract values: all that a call's work depends on in an array, as one object that is quick to hash."""

from __future__ import annotations

import functools
from typing import Any, TypeAlias

import numpy as np

from clarray_ops.arguments.common import DType, Shape
from clarray_ops.arguments.host import may_repeat
from clarray_ops.core.layout import WORD, Layout

# An array's traits. The first four are attributes of ArrayBase.
READ_ONLY, SCALAR, ELEMENT, HOST_DATA = 1, 2, 4, 8
ATTRIBUTES = {
    READ_ONLY: "_read_only",
    SCALAR: "_is_scalar",
    ELEMENT: "_is_element",
    HOST_DATA: "_is_host_data",
}
NO_QUEUE = 16
PLAIN = 32  # it is pyopencl's own class
FOREIGN = 64  # its allocator is not its queue's pool, so other code may hold its memory
OWN_ALLOCATOR = 128  # it has an allocator of the user's, which results take over
UNUSUAL = 256  # its memory is not simply a buffer of its own that outlasts the work on its queue
ON_HOST = 512  # it stands for a fused function's host argument

# Of a basic index: a position on its axis, what `slice.indices` gives for it, or None for a new axis.
Entry: TypeAlias = int | tuple[int, int, int] | None


class Aval:
    """Compared by identity. `Stream.aval` gives the same one for the same arguments."""

    def __init__(
        self, stream: Any, shape: Shape, strides: Shape, dtype: DType, misalignment: int, traits: int
    ) -> None:
        self.stream, self.traits = stream, traits
        self.layout, *self.extent = measure(shape, strides, dtype, misalignment)
        self.shape, self.strides = self.layout.shape, tuple(map(int, strides))
        self.is_distinct = not may_repeat(self.shape, self.strides, dtype.itemsize)  # no two elements overlap
        queue = None if traits & NO_QUEUE else stream.queue
        self.fields = fields_of(stream.context, queue, self.layout, self.strides, stream.pool)
        self.fields.update({name: True for trait, name in ATTRIBUTES.items() if traits & trait})
        if not traits & UNUSUAL:  # the alignment of such memory is found for each array
            self.fields["_aval"] = self

    @functools.cached_property
    def transposed(self) -> dict[str, Any] | None:
        """The fields of that view, unless it takes more than those."""
        if self.traits & UNUSUAL or not self.shape:
            return None
        layout = self.layout
        found = self.stream.aval(
            self.shape[::-1], self.strides[::-1], layout.dtype, layout.misalignment, self.traits
        )
        return found.fields  # type: ignore[no-any-return]

    def indexed(self, entries: tuple[Entry, ...]) -> tuple[dict[str, Any], int] | None:
        """The fields of that view and the bytes to its start, or None if NumPy is to make it."""
        lengths, steps, strides = [], [], self.strides
        axis = shift = 0
        for entry in entries:
            if entry is None:
                lengths.append(1)
                steps.append(0)
                continue
            if isinstance(entry, tuple):
                n = len(range(*entry))
                if n == 0 or (n == 1 and entry[2] != 1):
                    return None
                lengths.append(n)
                steps.append(entry[2] * strides[axis])
                entry = entry[0]
            shift += entry * strides[axis]
            axis += 1
        shape, strides = (*lengths, *self.shape[axis:]), (*steps, *strides[axis:])
        dtype, misalignment = self.layout[2:4]
        found = self.stream.aval(shape, strides, dtype, (misalignment + shift) % WORD, self.traits)
        return (found.fields, shift) if found.extent[1] else None


def fields_of(context: Any, queue: Any, layout: Layout, strides: Shape, allocator: Any) -> dict[str, Any]:
    """What pyopencl's constructor sets, but for `base_data` and `events`."""
    size = layout.size
    return {
        "queue": queue, "context": context, "shape": layout.shape, "dtype": layout.dtype, "strides": strides,
        "nbytes": size * layout.dtype.itemsize, "size": size, "allocator": allocator, "offset": 0,
        "_flags": None, "base_data": None, "events": None,
    }  # fmt: skip


@functools.lru_cache(maxsize=1024)
def measure(shape: Any, strides: Any, dtype: np.dtype[Any], misalignment: int) -> tuple[Layout, int, int]:
    """A layout and its extent."""
    used = tuple([int(stride) if n > 1 else 0 for n, stride in zip(shape, strides, strict=True)])
    layout = Layout(tuple(map(int, shape)), used, dtype, misalignment)
    return layout, *layout.extent
