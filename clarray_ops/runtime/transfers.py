"""Copies between the host and a device."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
from numpy.typing import NDArray

from clarray_ops.core.layout import WORD, Layout
from clarray_ops.core.ordering import axes_by_stride
from clarray_ops.runtime.arrays import from_fields, in_host_memory, wrap
from clarray_ops.runtime.buffers import as_buffer, buffer_of, events_of
from clarray_ops.runtime.counters import count
from clarray_ops.runtime.devices import is_gpu
from clarray_ops.runtime.filling import filled_buffer
from clarray_ops.runtime.forks import check_process
from clarray_ops.runtime.host_memory import check_host
from clarray_ops.runtime.pending import hold, release_finished, wait_for
from clarray_ops.runtime.pinned import Ring, ring_for
from clarray_ops.runtime.streams import Stream

MOST_SENT_BYTES = 2**20

_copy_later = functools.partial(cl.enqueue_copy, is_blocking=False)


def as_uploaded(host: NDArray[Any], order: str = "K") -> Layout:
    """Unless `order` is "C" or "F", Fortran order is kept, and everything else arrives in C order."""
    if order == "F" or (order != "C" and host.flags.f_contiguous and not host.flags.c_contiguous):
        return Layout.contiguous(host.shape[::-1], host.dtype).transposed
    return Layout.contiguous(host.shape, host.dtype)


def upload(name: str, stream: Stream, host: NDArray[Any], order: str = "K") -> cla.Array:
    """Does not wait for the queue."""
    return upload_as(name, stream, host, as_uploaded(host, order))


def upload_as(name: str, stream: Stream, host: NDArray[Any], layout: Layout) -> cla.Array:
    """The layout has no gaps, and its axes may be in any order."""
    context, flags = stream.context, cl.mem_flags
    if host.size == 0:
        return wrap(stream, layout, None, stream.pool)
    stream.check_size(name, host.nbytes)
    if not is_gpu(stream.device):
        check_host(name, host.nbytes)
    host = host.transpose(axes_by_stride(layout))
    ring = ring_for(stream.compiler, host.nbytes)
    # A block of the pool may still be in use by queued work, so the buffer is a new one.
    is_large = host.nbytes >= stream.compiler.profile.tuning.smallest_staged_bytes
    if ring is None and is_large and not is_gpu(stream.device):
        memory = stream.allocate(name, host.nbytes, lambda _: filled_buffer(stream.compiler, host))
    elif ring is None:
        how, packed = flags.READ_WRITE | flags.COPY_HOST_PTR, np.ascontiguousarray(host)
        memory = stream.allocate(name, host.nbytes, lambda _: cl.Buffer(context, how, hostbuf=packed))
    else:
        memory = stream.allocate(name, host.nbytes, lambda size: cl.Buffer(context, flags.READ_WRITE, size))
        stream.needing_memory(name, host.nbytes, ring.send, host, memory, 0)
    count("bytes_to_device", host.nbytes)
    return wrap(stream, layout, memory, stream.pool)


def send(name: str, stream: Stream, hosts: Sequence[NDArray[Any]]) -> list[cla.Array]:
    """`upload`, for the few values that one call needs: one copy of them is queued, into a block of the pool.

    A buffer of their own would cost more, and on a GPU freeing it waits for the queue.
    """
    check_process()
    release_finished()  # a call that is refused, or has nothing to launch, releases nothing
    packed, starts = b"", []
    for host in hosts:
        if not 0 < host.nbytes <= MOST_SENT_BYTES:
            return [upload(name, stream, one, "C") for one in hosts]
        packed += bytes(-len(packed) % WORD)
        starts.append(len(packed))
        packed += host.tobytes()
    memory = stream.allocate(name, len(packed), stream.pool)
    events = [stream.needing_memory(name, len(packed), _copy_later, stream.queue, memory, packed)]
    hold(events[0], [])  # to drop the event is to wait for it
    count("bytes_to_device", len(packed))
    arrays = []
    for host, start in zip(hosts, starts, strict=True):
        shape, strides, dtype, _, _ = Layout.contiguous(host.shape, host.dtype)
        arrays.append(from_fields(stream.aval(shape, strides, dtype, 0, 0).fields, memory, events))
        arrays[-1].__dict__["offset"] = start
    return arrays


def new_host_array(layout: Layout) -> NDArray[Any]:
    """For a layout that has no gaps."""
    if layout.packed:  # an axis of length 1 may have any stride there, and gets NumPy's
        return np.empty(layout.shape, layout.dtype, order="C" if layout.c_contiguous else "F")
    return np.ndarray(layout.shape, layout.dtype, strides=layout.strides)


def read(
    name: str, stream: Stream, array: cla.Array, layout: Layout, out: NDArray[Any] | None = None
) -> NDArray[Any]:
    """Download an array whose layout has no gaps. `out` is any view of its shape and dtype."""
    fresh = out is None
    if out is None:
        check_host(name, layout.nbytes)
        out = new_host_array(layout)
    if out.size == 0:
        return out
    host = np.asarray(out).transpose(axes_by_stride(layout))
    ring, offset = _ring_when_idle(name, stream, array), int(array.offset)
    if ring is not None:
        stream.needing_memory(name, host.nbytes, ring.receive, host, buffer_of(array), offset)
    else:
        direct = host.flags.c_contiguous and (fresh or not in_host_memory(array))
        packed = host if direct else np.empty(host.shape, host.dtype)
        _copy(name, stream, array, packed, as_buffer(stream.context, buffer_of(array)), src_offset=offset)
        if packed is not host:
            host[...] = packed
    count("bytes_to_host", host.nbytes)
    release_finished()
    return out


def read_small(name: str, stream: Stream, array: cla.Array, out: NDArray[Any]) -> NDArray[Any]:
    """`read`, for a few bytes in a plain buffer."""
    check_process()
    _copy(name, stream, array, out, buffer_of(array), src_offset=int(array.offset))
    count("bytes_to_host", out.nbytes)
    return out


def write(name: str, stream: Stream, array: cla.Array, host: NDArray[Any]) -> None:
    """Overwrite a C-contiguous array, and wait until that is done."""
    if host.size == 0:
        return
    earlier = list(events_of(array))
    ring, offset = _ring_when_idle(name, stream, array), int(array.offset)
    if ring is not None:
        stream.needing_memory(name, host.nbytes, ring.send, host, buffer_of(array), offset)
    else:
        buffer = as_buffer(stream.context, buffer_of(array))
        _copy(name, stream, array, buffer, np.ascontiguousarray(host), dst_offset=offset)
    wait_for(array, earlier)  # they are done, and an iterator sees by their absence that it was written
    count("bytes_to_device", host.nbytes)


def _ring_when_idle(name: str, stream: Stream, array: cla.Array) -> Ring | None:
    """If the array goes through a ring, this waits for all that a copy on the stream's queue would follow."""
    ring = ring_for(stream.compiler, array.nbytes)
    if ring is None or in_host_memory(array):
        return None
    earlier = stream.events_before(array)
    stream.needing_memory(name, array.nbytes, lambda: cl.enqueue_marker(stream.queue, earlier).wait())
    return ring


def _copy(name: str, stream: Stream, array: cla.Array, target: Any, source: Any, **offset: Any) -> None:
    copy = functools.partial(cl.enqueue_copy, wait_for=stream.events_before(array), **offset)
    stream.needing_memory(name, array.nbytes, copy, stream.queue, target, source)
