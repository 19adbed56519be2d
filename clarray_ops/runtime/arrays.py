"""pyopencl arrays as memory: their layout and their making."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import pyopencl as cl
import pyopencl.array as cla

from clarray_ops.core.layout import WORD, Layout
from clarray_ops.runtime import pending
from clarray_ops.runtime.buffers import Unmade, buffer_of
from clarray_ops.runtime.forks import check_process
from clarray_ops.runtime.pool import Pool, expose
from clarray_ops.runtime.streams import Stream, stream_of_context, stream_of_queue

MOST_EVENTS = 12  # as in pyopencl, `add_event` waits for any that are older


class _Exposing:
    """`base_data`, through which pyopencl and the user's kernels get the memory. We use `buffer_of`."""

    def __get__(self, array: Any, owner: type | None = None) -> Any:
        if array is None:
            return self
        memory = buffer_of(array)
        expose(memory)
        return memory

    def __set__(self, array: Any, memory: Any) -> None:
        array.__dict__["base_data"] = memory


class ArrayBase(cla.Array):
    """What our arrays know of themselves besides what pyopencl's do."""

    base_data: Any = _Exposing()
    _base: cla.Array | None = None  # the array that this is a view of
    _read_only = False
    _is_scalar = False  # whether NumPy would have given a scalar, which `+=` replaces instead of changing it
    _is_element = False  # whether it is a scalar that indexing has copied out of a larger array

    def add_event(self, evt: cl.Event) -> None:
        """Make later work on the array follow this event, and keep its memory until then."""
        if not isinstance(evt, cl.Event):
            raise TypeError(f"add_event: evt must be a pyopencl Event, not {type(evt).__name__}")
        check_process()
        pending.add_event(self, evt)
        pending.wait_for(self, self.events[:-MOST_EVENTS])

    def finish(self) -> None:
        """Wait for all work on the array."""
        check_process()
        pending.wait_for(self, list(self.events))


_result_class = ArrayBase


def use_result_class(cls: type[ArrayBase]) -> None:
    """Breaks the package's one cycle: Array's methods call the operations, which return Arrays."""
    global _result_class
    _result_class = cls


def result_class() -> type[ArrayBase]:
    return _result_class


def stream_of(array: cla.Array) -> Stream:
    return stream_of_context(context_of(array)) if array.queue is None else stream_of_queue(array.queue)


def context_of(array: cla.Array) -> cl.Context:
    if array.context is None:
        check_process()
        raise ValueError("the array has neither a queue nor a context; give it a queue with with_queue()")
    return array.context


def layout_of(name: str, array: cla.Array) -> Layout:
    """Checked against the array's buffer, which pyopencl does not do."""
    own = vars(array)
    memory, offset = own["base_data"], int(own["offset"])
    address = offset + memory.svm_ptr if isinstance(memory, cl.SVMPointer) else offset
    if (
        type(memory) is cl.Buffer
        and memory.hostbuf is not None
        and _host_address(memory) % array.dtype.itemsize
    ):
        address = 1  # the driver may use that memory or a copy of it, so count on no alignment
    layout, first, end = measure(array.shape, array.strides, array.dtype, address % WORD)
    available = 0 if memory is None else memory.size
    if end and (offset + first < 0 or (available is not None and offset + end > available)):
        raise ValueError(
            f"{name}: an array of shape {layout.shape}, strides {layout.strides} and offset {offset} reaches "
            f"from byte {offset + first} to {offset + end}, past its buffer of {available} bytes"
        )
    return layout


@functools.lru_cache(maxsize=1024)
def measure(shape: Any, strides: Any, dtype: np.dtype[Any], misalignment: int) -> tuple[Layout, int, int]:
    """A layout and its extent."""
    used = tuple([int(stride) if n > 1 else 0 for n, stride in zip(shape, strides, strict=True)])
    layout = Layout(tuple(map(int, shape)), used, dtype, misalignment)
    return layout, *layout.extent


def overlap(name: str, a: cla.Array, b: cla.Array) -> bool:
    """Whether the ranges of memory that two arrays span have a byte in common."""
    if a.size == 0 or b.size == 0:
        return False
    (a_home, a_at), (b_home, b_at) = place_of(a), place_of(b)
    if a_home != b_home:
        return False
    (a_first, a_end), (b_first, b_end) = layout_of(name, a).extent, layout_of(name, b).extent
    return a_at + a_first < b_at + b_end and b_at + b_first < a_at + a_end


def coincide(name: str, a: cla.Array, b: cla.Array) -> bool:
    """Whether each element of `a` lies exactly where the same element of `b` does."""
    (a_shape, a_strides, *_), (b_shape, b_strides, *_) = layout_of(name, a), layout_of(name, b)
    same_layout = (a_shape, a_strides, a.dtype.itemsize) == (b_shape, b_strides, b.dtype.itemsize)
    return same_layout and place_of(a) == place_of(b)


def place_of(array: cla.Array) -> tuple[int, int]:
    """The buffer that an array is part of, or 0 for the host's address space, and its offset there."""
    memory = buffer_of(array)
    offset = int(array.offset)
    if isinstance(memory, cl.SVMPointer):
        return 0, memory.svm_ptr + offset
    if memory.flags & cl.mem_flags.USE_HOST_PTR:
        return 0, _host_address(memory) + offset
    parent = memory.get_info(cl.mem_info.ASSOCIATED_MEMOBJECT)
    return (memory.int_ptr, offset) if parent is None else (parent.int_ptr, memory.offset + offset)


def in_host_memory(array: cla.Array) -> bool:
    """Whether an ndarray may overlap it."""
    memory = buffer_of(array)
    return isinstance(memory, cl.SVMPointer) or bool(memory.flags & cl.mem_flags.USE_HOST_PTR)


def _host_address(buffer: Any) -> int:
    return int(buffer.get_host_array((1,), np.uint8).ctypes.data)


def wrap(stream: Stream, layout: Layout, memory: Any, allocator: Any, offset: int = 0) -> cla.Array:
    return _new(stream.context, stream.queue, layout, memory, allocator, offset, None)


def _new(
    context: Any, queue: Any, layout: Layout, memory: Any, allocator: Any, offset: int, events: Any
) -> ArrayBase:
    array = _result_class(
        None, layout.shape, layout.dtype, allocator=allocator, data=memory, offset=offset,
        strides=layout.strides, events=events, _fast=True, _size=layout.size, _context=context,
    )  # fmt: skip
    array.queue = queue  # given one, pyopencl's constructor would read `base_data`
    return array


class _Unreachable(Unmade):
    def make(self) -> None:
        check_process()


def without_memory(layout: Layout) -> cla.Array:
    """For a process that cannot use OpenCL. Any use of the array says so."""
    return _new(None, None, layout, _Unreachable(), None, 0, None)


def wrapper(
    stream: Stream, layout: Layout, example: Any, is_scalar: bool
) -> Callable[[Any, Any, cl.Event], cla.Array]:
    """Does as `wrap` for memory like the example, its allocator and an event, in a quarter of the time."""
    model = wrap(stream, layout, example, None)
    cls, fields = type(model), {**vars(model), "base_data": None, "_is_scalar": is_scalar}

    def wrapped(memory: Any, allocator: Any, event: cl.Event) -> cla.Array:
        array = object.__new__(cls)
        array.__dict__ = own = fields.copy()
        own["base_data"], own["allocator"], own["events"] = memory, allocator, [event]
        return array

    return wrapped


def view_of(array: cla.Array, layout: Layout, shift: int = 0, read_only: bool = False) -> Any:
    """The same memory, events and queue, from `shift` bytes further on."""
    own = vars(array)
    memory, offset = own["base_data"], int(own["offset"]) + shift
    view = _new(context_of(array), array.queue, layout, memory, array.allocator, offset, own["events"])
    base = getattr(array, "_base", None)
    view._base = array if base is None else base
    view._read_only = read_only or getattr(array, "_read_only", False)
    return memory.adopt(view) if isinstance(memory, Unmade) else view


def allocator_for(stream: Stream, like: cla.Array | None) -> Any:
    """The user's allocator if `like` has one. Each of our pools serves only its own queue."""
    return (
        stream.pool
        if like is None or like.allocator is None or type(like.allocator) is Pool
        else like.allocator
    )


def empty(name: str, stream: Stream, layout: Layout, like: cla.Array | None = None) -> cla.Array:
    allocator, nbytes = allocator_for(stream, like), layout.nbytes
    array = wrap(stream, layout, stream.allocate(name, nbytes, allocator) if nbytes else None, allocator)
    if nbytes and stream.must_wait_after(allocator):
        array.events.append(stream.pool.former_work())
    return array
