"""The memory pool."""

from __future__ import annotations

import contextlib
import re
import threading
import warnings
import weakref
from typing import Any

import pyopencl as cl
import pyopencl.tools

from clarray_ops.runtime.compiler import Compiler
from clarray_ops.runtime.devices import is_gpu, is_simulator
from clarray_ops.runtime.host_memory import LARGE_BYTES, host_room

IDLE_SHARE = 8  # idle blocks take at most the device's memory divided by this
# A block that fits closely serves hardly any other size, so only the first of several like sizes gets one.
LIKE_SIZE_BITS = 5  # like sizes share this many leading bits
FITTED_BITS = 12  # a block for the first is less than 2^-12 larger than was asked ...
ROUNDED_BITS = 7  # ... and one for the others, less than 2^-7
# Sizes that keep changing would fill hundreds of such bins. That shows once the idle blocks exceed both of:
HOARD_BYTES = 2**24
HOARD_FACTOR = 8  # times the most that was in use at once
COARSE_BITS = 3  # those sizes then get blocks that are less than 2^-3 larger
MOST_EXPOSED = 1024
# pyopencl warns of a deferred allocator, since a lack of memory then shows late; see Stream.needing_memory.
_QUIET = ("ignore", re.compile("Memory pools expect non-deferred"), UserWarning, re.compile(__name__), 0)


class Pool:
    """The allocator of the arrays that the library makes on one queue."""

    def __init__(self, queue: cl.CommandQueue, compiler: Compiler, largest_buffer: int) -> None:
        self._queue, self._context, self.device = queue, compiler.context, compiler.device
        self.in_order = not queue.properties & cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE
        self._largest_buffer = largest_buffer
        self._most_idle = compiler.device.global_mem_size // IDLE_SHARE
        # Without this flag PoCL allocates at the first launch, and aborts the process if that fails.
        flags = cl.mem_flags.READ_WRITE | (0 if is_gpu(compiler.device) else cl.mem_flags.ALLOC_HOST_PTR)
        # ImmediateAllocator enqueues a migration, which crashes NVIDIA's driver while another thread reads.
        self._fresh = pyopencl.tools.DeferredAllocator(compiler.context, flags)
        self._bins: list[pyopencl.tools.MemoryPool] = []
        self._retired: list[pyopencl.tools.MemoryPool] = []  # former bins, which reuse no block
        self._exposed: list[Any] = []  # blocks that are kept from returning to the bins
        self._exposed_bytes = 0
        self._retiring = threading.RLock()
        self._first_sizes: dict[int, int] = {}  # by their leading bits
        self._bins_by_size: dict[int, pyopencl.tools.MemoryPool] = {}
        self._peak = self._largest = self._largest_coarse = 0
        # Reuse is safe only if work runs in order. And a block's padding would hide overruns from Oclgrind.
        if self.in_order and not is_simulator(compiler.device):
            self._bins = self._new_bins()
        with _listing:
            _pools.add(self)

    def __call__(self, nbytes: int) -> Any:
        """A buffer that is never reused. pyopencl asks an operand's allocator for results on any queue."""
        return self._secured(self._fresh(nbytes), nbytes)

    def take(self, nbytes: int) -> Any:
        """A block for work on the pool's own queue, where earlier work may still be using it."""
        bins = self._bins_by_size.get(nbytes)
        if bins is None and (bins := self._bins_for(nbytes)) is None:
            return self(nbytes)
        before = bins.managed_bytes
        block: Any = bins.allocate(nbytes)
        block._pool = self
        if bins.managed_bytes != before:
            self._review(nbytes)
            return self._secured(block, nbytes)
        if self._peak > self._most_idle and self.managed_bytes - self.active_bytes > self._most_idle:
            self._free_held()
        return block

    def _bins_for(self, nbytes: int) -> pyopencl.tools.MemoryPool | None:
        known = self._bins_by_size  # first, since another thread may be replacing both
        if not self._bins:
            return None
        fitted, rounded, coarse = self._bins
        shift = int(nbytes >> LIKE_SIZE_BITS).bit_length()
        if nbytes <= self._largest_coarse:
            bins = coarse
        elif self._first_sizes.setdefault(nbytes >> shift << shift, nbytes) == nbytes:
            bins = fitted
        else:
            bins = rounded
        if (
            2 * nbytes > self._largest_buffer
            and bins.alloc_size(bins.bin_number(nbytes)) > self._largest_buffer
        ):
            return None
        if bins is fitted:  # there are few such sizes
            known[nbytes] = bins
        return bins

    def withhold(self, block: Any) -> None:
        """Never reuse the block.

        pyopencl's pool can only free all of its blocks or none, so such blocks are kept until that pays.
        """
        with self._retiring:
            self._exposed.append(block)
            self._exposed_bytes += block.size
            others = sum([bins.managed_bytes for bins in self._bins]) - self._exposed_bytes
            if self._exposed_bytes >= min(others, self._most_idle) or len(self._exposed) >= MOST_EXPOSED:
                self._retire()

    @property
    def managed_bytes(self) -> int:
        """Of all its blocks, idle or not."""
        return sum([bins.managed_bytes for bins in self._bins + self._retired])

    @property
    def active_bytes(self) -> int:
        return sum([bins.active_bytes for bins in self._bins + self._retired])

    def former_work(self) -> cl.Event:
        """Completes when the earlier owners of every block that has been handed out are done with it."""
        marker = cl.enqueue_marker(self._queue)
        self._queue.flush()
        return marker

    def free_idle(self) -> None:
        self._first_sizes, self._bins_by_size = {}, {}
        self._largest = self._largest_coarse = 0
        self._retire()
        self._free_held()
        self._peak = self.active_bytes

    def _new_bins(self) -> list[pyopencl.tools.MemoryPool]:
        # `catch_warnings` would undo what other threads do to the filters meanwhile.
        filters: Any = warnings.filters
        filters.insert(0, _QUIET)
        try:
            return [
                pyopencl.tools.MemoryPool(self._fresh, n) for n in (FITTED_BITS, ROUNDED_BITS, COARSE_BITS)
            ]
        finally:
            with contextlib.suppress(ValueError):  # another thread has reset them
                filters.remove(_QUIET)

    def _retire(self) -> None:
        """Let go of the exposed blocks. OpenCL frees each once no array and no command needs it."""
        with self._retiring:
            if self._exposed:
                for bins in self._bins:
                    bins.stop_holding()
                self._retired = [bins for bins in self._retired + self._bins if bins.active_bytes]
                self._bins = self._new_bins()
                self._bins_by_size = {}
                self._exposed, self._exposed_bytes = [], 0

    def _free_held(self) -> None:
        for bins in self._bins:
            bins.free_held()

    def _review(self, nbytes: int) -> None:
        """After the pool has grown by a block."""
        active = self.active_bytes
        self._peak, self._largest = max(self._peak, active), max(self._largest, nbytes)
        closely_fitted = sum([bins.managed_bytes - bins.active_bytes for bins in self._bins[:2]])
        if closely_fitted > max(HOARD_BYTES, HOARD_FACTOR * self._peak):
            self._largest_coarse, self._bins_by_size = self._largest, {}
            self._free_held()
        elif self.managed_bytes - active > self._most_idle:
            self._free_held()

    def _secured(self, block: Any, nbytes: int) -> Any:
        """Drivers provide new memory when it is first used. Find out now if a large block will get none."""
        if nbytes < LARGE_BYTES:
            return block
        try:
            if is_gpu(self.device):
                byte = cl.Buffer(self._context, cl.mem_flags.READ_WRITE, 1)
                cl.enqueue_copy(self._queue, byte, block, byte_count=1)
            elif nbytes > (room := host_room()).available or taken_bytes(self.device) > room.total:
                raise MemoryError(f"the host has no room for {nbytes:,} bytes more")
        except BaseException:
            block.release()
            self._free_held()
            raise
        return block


_pools: weakref.WeakSet[Pool] = weakref.WeakSet()  # an array keeps its pool, when the queue's stream is gone
_listing = threading.Lock()


def all_pools() -> list[Pool]:
    with _listing:
        return list(_pools)


def expose(memory: Any) -> None:
    """Code of others gets this memory. It may read it on any queue, and leave no event to wait for."""
    if type(memory) is cl.Buffer or type(memory) is pyopencl.tools.PooledBuffer:
        if pool := vars(memory).get("_pool"):
            pool.withhold(memory)
        vars(memory)["_pool"] = None


def is_exposed(memory: Any) -> bool:
    return getattr(memory, "_pool", True) is None


def taken_bytes(device: cl.Device) -> int:
    return sum([pool.managed_bytes for pool in all_pools() if pool.device == device])


def is_out_of_memory(error: BaseException) -> bool:
    status = cl.status_code
    if not isinstance(error, cl.Error):
        return isinstance(error, MemoryError)
    if error.code == status.OUT_OF_RESOURCES:  # from a launch, it is about registers or local memory
        return "Enqueue" not in error.routine
    return error.code in (
        status.MEM_OBJECT_ALLOCATION_FAILURE,
        status.OUT_OF_HOST_MEMORY,
        status.INVALID_BUFFER_SIZE,
    )
