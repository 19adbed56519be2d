"""Host arrays that a CPU device reads and writes where they are."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
from numpy.typing import NDArray

from clarray_ops.plan.layout import WORD, Layout
from clarray_ops.runtime.arrays import measure, wrap
from clarray_ops.runtime.lanes import Lane
from clarray_ops.runtime.pending import release_finished

BORROWED_ALIGNMENT = 128  # Intel's runtime copies host memory that is aligned to less
_BYTE = np.dtype(np.uint8)


class _Bytes:
    """A range of addresses, for `np.asarray`, that keeps its owner alive."""

    def __init__(self, owner: NDArray[Any], start: int, end: int, writable: bool) -> None:
        self._owner = owner
        data = (start, not writable)
        self.__array_interface__ = {"version": 3, "typestr": "|u1", "shape": (end - start,), "data": data}


def address_of(host: NDArray[Any]) -> int:
    return host.ctypes.data


def layout_in_place(host: NDArray[Any]) -> Layout:
    return measure(host.shape, host.strides, host.dtype, address_of(host) % WORD)[0]


def can_borrow(lane: Lane, layout: Layout) -> bool:
    if lane.target.profile.gpu:
        return False
    aligned, span = _needs(layout)
    return aligned and 0 < span <= lane.largest_buffer - BORROWED_ALIGNMENT


@functools.lru_cache(maxsize=1024)
def _needs(layout: Layout) -> tuple[bool, int]:
    first, end = layout.extent
    return layout.aligned, end - first


def borrow(name: str, lane: Lane, host: NDArray[Any], *, writable: bool = False) -> cla.Array:
    """The buffer starts with a few unused bytes, which lie in the same page as the lowest element."""
    address, flags = address_of(host), cl.mem_flags
    layout, first, end = measure(host.shape, host.strides, host.dtype, address % WORD)
    start = address + first - (address + first) % BORROWED_ALIGNMENT
    memory = np.asarray(_Bytes(host, start, address + end, writable))
    how = flags.USE_HOST_PTR | (flags.READ_WRITE if writable else flags.READ_ONLY)
    buffer = lane.allocate(name, memory.size, lambda _: cl.Buffer(lane.target.context, how, hostbuf=memory))
    return wrap(lane, layout, buffer, lane.pool, address - start)


def hand_back(name: str, lane: Lane, array: cla.Array) -> None:
    """Wait for the work on a borrowed array. OpenCL promises the host its results only once it is mapped."""
    buffer: Any = array.base_data
    _, first, end = measure(array.shape, array.strides, array.dtype, array.offset % WORD)

    def map_and_unmap() -> None:
        mapped, ready = cl.enqueue_map_buffer(
            lane.queue, buffer, cl.map_flags.READ, array.offset + first, (end - first,), _BYTE,
            wait_for=array.events, is_blocking=False,
        )  # fmt: skip
        cl.wait_for_events([ready, mapped.base.release(lane.queue, [ready])])

    lane.needing_memory(name, array.nbytes, map_and_unmap)
    release_finished()
