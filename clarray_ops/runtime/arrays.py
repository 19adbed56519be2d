"""pyopencl arrays as memory: their layout, their overlap and their making."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
from pyopencl.tools import PooledBuffer

from clarray_ops.core.layout import WORD, Layout
from clarray_ops.runtime import avals, pending
from clarray_ops.runtime.avals import ATTRIBUTES, UNUSUAL, Aval, fields_of, measure
from clarray_ops.runtime.buffers import Unmade, buffer_of, events_of, flush_for, open_traces
from clarray_ops.runtime.forks import check_process
from clarray_ops.runtime.pool import Pool, expose
from clarray_ops.runtime.streams import Stream, stream_of_context, stream_of_queue

MOST_EVENTS = 12  # as in pyopencl, `add_event` waits for any that are older


class _Handed:
    """`base_data` or `events`, through which pyopencl and the user's kernels get at the memory.

    The library itself uses `buffer_of` and `events_of`.
    """

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, array: Any, owner: type | None = None) -> Any:
        if array is None:
            return self
        if open_traces and "base_data" in array.__dict__:
            flush_for(array)
        if self._name == "base_data":
            expose(buffer_of(array))
        return array.__dict__[self._name]

    def __set__(self, array: Any, value: Any) -> None:
        array.__dict__[self._name] = value


class ArrayBase(cla.Array):
    """What our arrays know of themselves besides what pyopencl's do."""

    base_data: Any = _Handed()
    events: Any = _Handed()
    _aval: Aval | None = None  # until an attribute is set
    _base: cla.Array | None = None  # the array that this is a view of
    _read_only = False
    _is_scalar = False  # whether NumPy would have given a scalar, which `+=` replaces instead of changing it
    _is_element = False  # whether it is a scalar that indexing has copied out of a larger array
    _is_host_data = False  # whether it would be an ndarray, were it not inside a fused function

    def __setattr__(self, name: str, value: Any) -> None:
        if open_traces and name in ("base_data", "offset", "events") and "_flags" in self.__dict__:
            flush_for(self)
        self.__dict__.pop("_aval", None)
        object.__setattr__(self, name, value)

    def add_event(self, evt: cl.Event) -> None:
        """Make later work on the array follow this event, and keep its memory until then."""
        if not isinstance(evt, cl.Event):
            raise TypeError(f"add_event: evt must be a pyopencl Event, not {type(evt).__name__}")
        check_process()
        flush_for(self)
        pending.add_event(self, evt)
        pending.wait_for(self, events_of(self)[:-MOST_EVENTS])

    def finish(self) -> None:
        """Wait for all work on the array."""
        check_process()
        pending.wait_for(self, list(self.events))


_result_class = ArrayBase
_instance = object.__new__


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


def aval_of(name: str, array: cla.Array) -> Aval:
    own = array.__dict__
    if (found := own.get("_aval")) is None:
        stream, misalignment = stream_of(array), layout_of(name, array).misalignment
        found = stream.aval(array.shape, array.strides, array.dtype, misalignment, _traits(array, stream))
        if isinstance(array, ArrayBase):
            own["_aval"] = found
    return found


def _traits(array: cla.Array, stream: Stream) -> int:
    own = array.__dict__
    memory, allocator = own["base_data"], own["allocator"]
    traits = avals.NO_QUEUE * (own["queue"] is None)
    if isinstance(array, ArrayBase):
        traits |= sum([trait for trait, name in ATTRIBUTES.items() if own.get(name)])
    else:
        traits |= avals.PLAIN
    if allocator is not stream.pool:
        traits |= avals.FOREIGN if allocator is None else avals.FOREIGN | UNUSUAL
        traits |= avals.OWN_ALLOCATOR * (allocator is not None and type(allocator) is not Pool)
    if isinstance(memory, Unmade):
        return traits | avals.ON_HOST * (memory.on_host(array) is not None)
    if type(memory) is cl.Buffer:
        is_usual = memory.hostbuf is None and memory.get_info(cl.mem_info.ASSOCIATED_MEMOBJECT) is None
    else:
        is_usual = memory is None or (type(memory) is PooledBuffer and allocator is stream.pool)
    return traits if is_usual else traits | UNUSUAL


def layout_of(name: str, array: cla.Array) -> Layout:
    """Checked against the array's buffer, which pyopencl does not do."""
    own = array.__dict__
    if "_aval" in own:
        return own["_aval"].layout  # type: ignore[no-any-return]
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
    if end and available is not None and (offset + first < 0 or offset + end > available):
        raise ValueError(
            f"{name}: an array of shape {layout.shape}, strides {layout.strides} and offset {offset} reaches "
            f"from byte {offset + first} to {offset + end}, past its buffer of {available} bytes"
        )
    return layout


def overlap(name: str, a: cla.Array, b: cla.Array) -> bool:
    """Whether the ranges of memory that two arrays span have a byte in common."""
    if a.size == 0 or b.size == 0:
        return False
    (a_home, a_at), (b_home, b_at) = place_of(a), place_of(b)
    if a_home != b_home:
        memory = a.__dict__["base_data"]
        return isinstance(memory, Unmade) and memory.may_overlap(b.__dict__["base_data"])
    (a_first, a_end), (b_first, b_end) = layout_of(name, a).extent, layout_of(name, b).extent
    return a_at + a_first < b_at + b_end and b_at + b_first < a_at + a_end


def coincide(name: str, a: cla.Array, b: cla.Array) -> bool:
    """Whether each element of `a` lies exactly where the same element of `b` does."""
    (a_shape, a_strides, *_), (b_shape, b_strides, *_) = layout_of(name, a), layout_of(name, b)
    same_layout = (a_shape, a_strides, a.dtype.itemsize) == (b_shape, b_strides, b.dtype.itemsize)
    return same_layout and place_of(a) == place_of(b)


def place_of(array: cla.Array) -> tuple[int, int]:
    """The buffer that an array is part of, or 0 for the host's address space, and its offset there."""
    own = array.__dict__
    memory, offset = own["base_data"], int(own["offset"])
    if isinstance(memory, Unmade) and isinstance(memory := memory.made(), Unmade):
        home, start = memory.place()
        return home, start + offset
    if memory is None:
        return -1, 0
    if "_aval" in own and not own["_aval"].traits & UNUSUAL:
        return memory.int_ptr, offset
    if isinstance(memory, cl.SVMPointer):
        return 0, memory.svm_ptr + offset
    if memory.flags & cl.mem_flags.USE_HOST_PTR:
        return 0, _host_address(memory) + offset
    parent = memory.get_info(cl.mem_info.ASSOCIATED_MEMOBJECT)
    return (memory.int_ptr, offset) if parent is None else (parent.int_ptr, memory.offset + offset)


def in_host_memory(array: cla.Array) -> bool:
    """Whether an ndarray may overlap it."""
    return place_of(array)[0] == 0


def _host_address(buffer: Any) -> int:
    return int(buffer.get_host_array((1,), np.uint8).ctypes.data)


def from_fields(fields: dict[str, Any], memory: Any, events: list[Any]) -> Any:
    """Twenty times as fast as pyopencl's constructor."""
    array = _instance(_result_class)
    own = array.__dict__
    own.update(fields)
    own["base_data"] = memory
    own["events"] = events
    return array


def allocated(name: str, stream: Stream, fields: dict[str, Any]) -> Any:
    """A new array in the stream's pool."""
    array = _instance(_result_class)
    own = array.__dict__
    own.update(fields)
    own["events"] = []
    if nbytes := fields["nbytes"]:
        try:
            own["base_data"] = stream.pool.take(nbytes)
        except (cl.Error, MemoryError) as error:
            own["base_data"] = stream.retried(error, name, nbytes, stream.pool.take, nbytes)
    return array


def wrap(stream: Stream, layout: Layout, memory: Any, allocator: Any, offset: int = 0) -> cla.Array:
    fields = fields_of(stream.context, stream.queue, layout, layout.strides, allocator)
    fields["offset"] = offset
    return from_fields(fields, memory, [])  # type: ignore[no-any-return]


class _Unreachable(Unmade):
    def make(self) -> None:
        check_process()


def without_memory(layout: Layout) -> Any:
    """For a process that cannot use OpenCL. Any use of the array says so."""
    return from_fields(fields_of(None, None, layout, layout.strides, None), _Unreachable(), [])


def view_with(array: Any, fields: dict[str, Any], shift: int) -> Any:
    """The same memory, events and queue, from `shift` bytes further on."""
    view, source = _instance(_result_class), array.__dict__
    own = view.__dict__
    own.update(fields)
    own["base_data"] = source["base_data"]
    own["events"] = source["events"]
    own["allocator"] = source["allocator"]
    own["offset"] = source["offset"] + shift
    own["_base"] = source.get("_base", array)
    return view


def view_of(array: cla.Array, layout: Layout, shift: int = 0, read_only: bool = False) -> Any:
    own = array.__dict__
    fields = fields_of(context_of(array), array.queue, layout, layout.strides, None)
    fields.update(
        _read_only=read_only or own.get("_read_only", False), _is_host_data=own.get("_is_host_data")
    )
    return view_with(array, fields, shift)


def allocator_for(stream: Stream, like: cla.Array | None) -> Any:
    """The user's allocator if `like` has one. Each of our pools serves only its own queue."""
    return (
        stream.pool
        if like is None or like.allocator is None or type(like.allocator) is Pool
        else like.allocator
    )


def empty(name: str, stream: Stream, layout: Layout, like: cla.Array | None = None) -> cla.Array:
    allocator = allocator_for(stream, like)
    array = wrap(stream, layout, None, allocator)
    array.__dict__["base_data"] = stream.fresh(name, layout.nbytes, allocator, events_of(array))
    return array
