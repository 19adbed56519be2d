"""The memory of an array, as the library itself reaches it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Protocol

import pyopencl as cl
import pyopencl.array as cla
from numpy.typing import NDArray


class Unmade:
    """What an array has in place of a buffer, as the result of deferred work does."""

    __slots__ = ()
    size: int | None = None  # in bytes, if its arrays are to be checked against it

    def make(self) -> Any:
        """The buffer, in which its arrays have the same offsets."""
        raise NotImplementedError

    def made(self) -> Any:
        """The buffer if it exists, and else itself."""
        return self

    def place(self) -> tuple[int, int]:
        """As `arrays.place_of` gives it."""
        return -id(self), 0

    def may_overlap(self, other: Any) -> bool:
        """Besides what their places say."""
        return False

    def on_host(self, array: cla.Array) -> NDArray[Any] | None:
        """If the array's values are there."""
        return None


class OpenTrace(Protocol):
    def flush_for(self, array: cla.Array, writes: bool) -> None:
        """Run the deferred work, if some of it must come before that use of the array."""


open_traces: list[OpenTrace] = []  # of all threads


def flush_for(array: cla.Array, writes: bool = True, but: OpenTrace | None = None) -> None:
    """Before any use of an array's memory that is not itself deferred."""
    for trace in open_traces[:]:
        if trace is not but:
            trace.flush_for(array, writes)


def flush_for_all(arrays: Sequence[cla.Array], written: Sequence[int], but: OpenTrace | None = None) -> None:
    """`written` has the numbers of those that will be written."""
    for k, x in enumerate(arrays):
        flush_for(x, k in written, but)


def buffer_of(array: Any) -> Any:
    """`base_data`, for work that records its event on the array. The pool may then still reuse the block."""
    own = array.__dict__
    if isinstance(own["base_data"], Unmade):
        own["base_data"] = own["base_data"].make()
    return own["base_data"]


def as_buffer(context: cl.Context, memory: Any) -> Any:
    """Shared virtual memory is no good to VkFFT, or to a copy from an offset, but a buffer over it is."""
    return memory.as_buffer(context) if isinstance(memory, cl.SVMPointer) else memory


def events_of(array: Any) -> list[Any]:
    """`events`, without those of deferred work."""
    return array.__dict__["events"]  # type: ignore[no-any-return]
