"""Host arrays that a CPU device reads and writes where they are.

OpenCL leaves work on overlapping host-pointer buffers undefined. So a call's arrays that overlap share one
buffer, and a thread waits for memory that another has on loan.
"""

from __future__ import annotations

import contextlib
import functools
import threading
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
from numpy.typing import NDArray

from clarray_ops.core.layout import WORD, Layout
from clarray_ops.runtime.arrays import wrap
from clarray_ops.runtime.avals import measure
from clarray_ops.runtime.buffers import buffer_of, events_of
from clarray_ops.runtime.pending import release_all_finished
from clarray_ops.runtime.streams import Stream

BORROWED_ALIGNMENT = 128  # Intel's runtime copies host memory that is aligned to less
_BYTE = np.dtype(np.uint8)
T = TypeVar("T")


class _Span(NamedTuple):
    """The addresses of one buffer, and the numbers of the arrays in it."""

    start: int
    end: int
    members: list[int]


_loans: list[tuple[list[_Span], threading.Lock]] = []  # each lasts while its lock is held
_claiming = threading.Lock()


class Bytes:
    """A range of addresses, for `np.asarray`, that keeps its owners alive."""

    def __init__(self, owners: list[NDArray[Any]], start: int, end: int, writable: bool) -> None:
        self._owners = owners
        data = (start, not writable)
        self.__array_interface__ = {"version": 3, "typestr": "|u1", "shape": (end - start,), "data": data}


def address_of(host: NDArray[Any]) -> int:
    return host.ctypes.data


def layout_in_place(host: NDArray[Any]) -> Layout:
    return measure(host.shape, host.strides, host.dtype, address_of(host) % WORD)[0]


def can_borrow(stream: Stream, layout: Layout) -> bool:
    if stream.compiler.profile.gpu:
        return False
    aligned, span = _needs(layout)
    return aligned and 0 < span <= stream.largest_buffer - BORROWED_ALIGNMENT


@functools.lru_cache(maxsize=1024)
def _needs(layout: Layout) -> tuple[bool, int]:
    first, end = layout.extent
    return layout.aligned, end - first


def fit_together(stream: Stream, hosts: Sequence[NDArray[Any]]) -> bool:
    """Whether arrays that can each be borrowed still can where they must share a buffer."""
    if sum([_needs(layout_in_place(x))[1] + BORROWED_ALIGNMENT for x in hosts]) <= stream.largest_buffer:
        return True
    return all(span.end - span.start <= stream.largest_buffer for span in _spans(hosts))


def with_borrowed(
    name: str, stream: Stream, hosts: Sequence[NDArray[Any]], work: Callable[[list[cla.Array]], T], *,
    writes_last: bool = False,
) -> T:  # fmt: skip
    """`work` gets them as device arrays. It waits for what it enqueues, and keeps none of them."""
    if not hosts:
        return work([])
    spans, loan = _spans(hosts), threading.Lock()
    with loan:
        _claim(spans, loan)
        try:
            return work(_wrapped(name, stream, hosts, spans, len(hosts) - 1 if writes_last else None))
        except BaseException:  # such as Ctrl-C; the caller must not get its arrays back while they are in use
            with contextlib.suppress(cl.Error):
                stream.queue.finish()
            raise
        finally:
            release_all_finished()


def _spans(hosts: Sequence[NDArray[Any]]) -> list[_Span]:
    """Each starts with a few unused bytes, which lie in the same page as the lowest element."""
    bounds = []
    for number, host in enumerate(hosts):
        address = address_of(host)
        _, first, end = measure(host.shape, host.strides, host.dtype, address % WORD)
        bounds.append((address + first - (address + first) % BORROWED_ALIGNMENT, address + end, number))
    spans: list[_Span] = []
    for start, end, number in sorted(bounds):
        if spans and start < spans[-1].end:
            spans[-1] = _Span(spans[-1].start, max(end, spans[-1].end), [*spans[-1].members, number])
        else:
            spans.append(_Span(start, end, [number]))
    return spans


def _claim(spans: list[_Span], loan: threading.Lock) -> None:
    while True:
        with _claiming:
            _loans[:] = [(theirs, lock) for theirs, lock in _loans if lock.locked()]
            rivals = [lock for theirs, lock in _loans if _meet(spans, theirs)]
            if not rivals:
                _loans.append((spans, loan))
                return
        with rivals[0]:
            pass


def _meet(ours: list[_Span], theirs: list[_Span]) -> bool:
    return any(a.start < b.end and b.start < a.end for a in ours for b in theirs)


def _wrapped(
    name: str, stream: Stream, hosts: Sequence[NDArray[Any]], spans: list[_Span], written: int | None
) -> list[cla.Array]:
    arrays, flags = {}, cl.mem_flags
    for start, end, members in spans:
        memory = np.asarray(Bytes([hosts[k] for k in members], start, end, written in members))
        how = flags.USE_HOST_PTR | (flags.READ_WRITE if written in members else flags.READ_ONLY)
        make = functools.partial(cl.Buffer, stream.context, how, hostbuf=memory)
        buffer = stream.allocate(name, memory.size, make)
        for k in members:
            arrays[k] = wrap(
                stream, layout_in_place(hosts[k]), buffer, stream.pool, address_of(hosts[k]) - start
            )
    return [arrays[k] for k in range(len(hosts))]


def hand_back(name: str, stream: Stream, array: cla.Array) -> None:
    """Wait for the work on a borrowed array. OpenCL promises the host its results only once it is mapped."""
    buffer: Any = buffer_of(array)
    _, first, end = measure(array.shape, array.strides, array.dtype, array.offset % WORD)

    def map_and_unmap() -> None:
        mapped, ready = cl.enqueue_map_buffer(
            stream.queue, buffer, cl.map_flags.READ, array.offset + first, (end - first,), _BYTE,
            wait_for=events_of(array), is_blocking=False,
        )  # fmt: skip
        cl.wait_for_events([ready, mapped.base.release(stream.queue, [ready])])

    stream.needing_memory(name, array.nbytes, map_and_unmap)
