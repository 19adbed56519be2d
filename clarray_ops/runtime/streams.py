"""A command queue with what the library keeps for it, such as a memory pool."""

from __future__ import annotations

import atexit
import contextlib
import functools
import os
import threading
import weakref
from collections.abc import Callable
from typing import Any, TypeVar

import pyopencl as cl
import pyopencl.array as cla

from clarray_ops.runtime import forks
from clarray_ops.runtime.avals import Aval
from clarray_ops.runtime.buffers import events_of, open_traces
from clarray_ops.runtime.cache import Cache
from clarray_ops.runtime.compiler import Compiler
from clarray_ops.runtime.devices import all_devices, describe, is_gpu
from clarray_ops.runtime.forks import check_process
from clarray_ops.runtime.host_memory import host_room
from clarray_ops.runtime.pending import finish_held, hold, release_all_finished
from clarray_ops.runtime.pinned import free_pinned, open_rings
from clarray_ops.runtime.pool import IDLE_SHARE, Pool, all_pools, is_out_of_memory

QUEUES_KEPT = 32
CONTEXTS_KEPT = 8
CACHED_ENTRIES = 2**12  # for each queue; a call takes up to four
CACHED_VIEWS = 2**8
CACHED_BYTES = 2**27  # of their tables and constants on the device
PLANS_KEPT = 64  # of VkFFT, for each queue; they take as much memory as idle blocks may
T = TypeVar("T")


class Stream:
    def __init__(self, queue: cl.CommandQueue, compiler: Compiler) -> None:
        self.queue, self.compiler = queue, compiler
        self.context, self.device = compiler.context, compiler.device
        # Staged calls by their signatures, graphs by their structure, and the executables of both.
        self.cache: Cache[Any] = Cache(CACHED_ENTRIES, CACHED_BYTES)
        self.aval = functools.lru_cache(CACHED_ENTRIES)(functools.partial(Aval, self))
        self.indexed = functools.lru_cache(CACHED_VIEWS)(Aval.indexed)
        # NVIDIA's driver gives buffers well beyond the size that it promises.
        device = compiler.device
        self.largest_buffer = (
            device.global_mem_size if "NVIDIA" in device.vendor else device.max_mem_alloc_size
        )
        self.plans: Cache[Any] = Cache(PLANS_KEPT, device.global_mem_size // IDLE_SHARE)
        self.pool = Pool(queue, compiler, self.largest_buffer)
        self.in_order = self.pool.in_order
        self.latest: cl.Event | None = None  # of our last launch, if later ones follow it without being told
        _living[queue.int_ptr] = self

    @functools.cached_property
    def in_order_queue(self) -> cl.CommandQueue:
        """For a library whose launches take no events."""
        return self.queue if self.in_order else cl.CommandQueue(self.context, self.device)

    def events_before(self, array: cla.Array) -> list[cl.Event]:
        """What work on this queue must wait for before it touches the array."""
        pool: Any = array.allocator
        if events_of(array) or pool is self.pool or type(pool) is not Pool:
            return list(events_of(array))
        return [pool.former_work()]  # an unwritten block of another queue's pool

    def needing_memory(self, name: str, nbytes: int, action: Callable[..., T], *arguments: Any) -> T:
        """If the action runs out of memory: wait for pending work, empty the pools and try once more.

        Some drivers allocate only when a command first uses a buffer, so commands go through here too.
        """
        try:
            return action(*arguments)
        except (cl.Error, MemoryError) as error:
            return self.retried(error, name, nbytes, action, *arguments)

    def retried(
        self, error: Exception, name: str, nbytes: int, action: Callable[..., T], *arguments: Any
    ) -> T:
        """The second half of that, for a caller that has made the first try itself."""
        if not is_out_of_memory(error):
            raise error
        self._make_room()
        try:
            return action(*arguments)
        except (cl.Error, MemoryError) as again:
            if not is_out_of_memory(again):
                raise
        raise self.out_of_memory(name, nbytes) from None

    def allocate(self, name: str, nbytes: int, allocator: Callable[[int], Any]) -> Any:
        if nbytes > self.largest_buffer:
            raise self.out_of_memory(name, nbytes)
        take = self.pool.take if allocator is self.pool else allocator
        try:
            return take(nbytes)
        except (cl.Error, MemoryError) as error:
            return self.retried(error, name, nbytes, take, nbytes)

    def fresh(self, name: str, nbytes: int, allocator: Callable[[int], Any], events: list[cl.Event]) -> Any:
        """The memory of a new array that has those events.

        A user's allocator counts on the queue's order: it may reuse a busy block or migrate a new one.
        """
        if not nbytes:
            return None
        memory = self.allocate(name, nbytes, allocator)
        if allocator is not self.pool and not self.in_order:
            events.append(self.pool.former_work())
        return memory

    def check_size(self, name: str, nbytes: int) -> None:
        """Refuses at once what no freeing of memory could help."""
        if nbytes > self.largest_buffer:
            raise self.out_of_memory(name, nbytes)

    def out_of_memory(self, name: str, nbytes: int) -> MemoryError:
        device = self.compiler.device
        total = device.global_mem_size
        available = total - sum([pool.active_bytes for pool in all_pools() if pool.device == device])
        if not is_gpu(device):
            available = min(available, host_room().available)
        limit = f", and one buffer has at most {self.largest_buffer:,}" if self.largest_buffer < total else ""
        return MemoryError(
            f"{name}: cannot allocate {nbytes:,} bytes on {describe(device)}, where at most "
            f"{max(available, 0):,} of {total:,} are available{limit}"
        )

    def _make_room(self) -> None:
        self.queue.finish()
        finish_held()
        for stream in _all_streams():  # for the tables of calls that were made before
            stream.cache.clear()
        free_memory()


def _forget(stream: Stream) -> None:
    """Its arrays may keep its pool, and its work must still end before the process does."""
    stream.cache.clear()
    stream.plans.clear()
    stream.pool.free_idle()
    with contextlib.suppress(cl.Error):
        hold(stream.pool.former_work(), [stream.queue, stream.context])


_compilers: Cache[Compiler] = Cache(CONTEXTS_KEPT)
_streams: Cache[Stream] = Cache(QUEUES_KEPT, forget=_forget)
_context_streams: Cache[Stream] = Cache(CONTEXTS_KEPT)
_device_streams: dict[cl.Device, Stream] = {}
_living: weakref.WeakValueDictionary[int, Stream] = weakref.WeakValueDictionary()  # arrays keep theirs
_opening = threading.RLock()
_latest: Stream | None = None


def stream_of_queue(queue: cl.CommandQueue) -> Stream:
    global _latest
    stream = _latest
    if stream is None or stream.queue is not queue or forks.is_forked:
        stream = _latest = _find_stream(queue)
    return stream


def _find_stream(queue: cl.CommandQueue) -> Stream:
    check_process()
    stream = _streams.get(queue.int_ptr)
    if stream is None:
        with _opening:
            stream = _living.get(queue.int_ptr)
            if stream is None:
                key = context, device = queue.context, queue.device
                own = _device_streams.get(device)
                compiler = own.compiler if own is not None and own.context == context else _compilers.get(key)
                stream = Stream(queue, compiler or _compilers.add(key, Compiler(context, device)))
        stream = _streams.add(queue.int_ptr, stream)
    return stream


def stream_of_device(device: cl.Device) -> Stream:
    """The library's own queue on that device, which lives as long as the process."""
    check_process()
    with _opening:
        if device not in _device_streams:
            context = cl.Context([device])
            _device_streams[device] = Stream(cl.CommandQueue(context, device), Compiler(context, device))
        return _device_streams[device]


def stream_of_context(context: cl.Context, device: cl.Device | None = None) -> Stream:
    """A queue for an array that has none."""
    device = device or context.devices[0]
    own = _device_streams.get(device)
    if own is not None and own.context == context:
        return stream_of_device(device)
    check_process()
    key = (context, device)
    return _context_streams.get(key) or _context_streams.add(
        key, stream_of_queue(cl.CommandQueue(context, device))
    )


def free_memory() -> None:
    """Give the idle blocks of the library's memory pools back to their devices.

    It also frees the pinned memory, and the plans of FFTs.

    >>> clo.free_memory()
    """
    if forks.is_forked:
        return
    release_all_finished()
    for stream in _all_streams():
        stream.plans.clear()
    for pool in all_pools():
        pool.free_idle()
    free_pinned()


def _all_streams() -> list[Stream]:
    return [stream for ref in _living.valuerefs() if (stream := ref()) is not None]


def _note_fork() -> None:
    """It takes no lock, since the thread that held one is gone."""
    streams = _all_streams()
    if streams or all_devices.cache_info().currsize:
        forks.mark_forked([*streams, *open_rings(), *open_traces])
        open_traces.clear()


@atexit.register
def _finish_all() -> None:
    """PoCL can crash if the process ends while it is compiling a kernel."""
    if forks.is_forked:
        return
    for stream in _all_streams():
        with contextlib.suppress(cl.Error):
            stream.queue.finish()
    finish_held()
    with contextlib.suppress(cl.Error):
        free_pinned()  # while the driver is still there to unmap it


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_note_fork)
