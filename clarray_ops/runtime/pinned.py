"""Large transfers to and from a GPU, through a ring of pinned blocks.

Threads copy between the host's array and some blocks while the device reads or writes the others. Only the
calling thread uses OpenCL, on a queue that runs nothing else, so a transfer waits for no kernel.
"""

from __future__ import annotations

import contextlib
import itertools
import threading
import weakref
from collections import deque
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pyopencl as cl
from numpy.typing import NDArray

from clarray_ops.core.arithmetic import ceil_div
from clarray_ops.runtime.compiler import Compiler
from clarray_ops.runtime.copiers import HostCopy, start_copiers
from clarray_ops.runtime.pool import is_out_of_memory


class _Piece(NamedTuple):
    host: NDArray[Any]
    pinned: NDArray[Any]  # of the same shape, in a block
    offset: int  # in the device's buffer


class Ring:
    """Moves the elements of a host view, in C order, to or from a range of a buffer that no work is using.

    It makes one transfer at a time, which is complete when the method returns.
    """

    def __init__(self, compiler: Compiler) -> None:
        self._context, self._tuning = compiler.context, compiler.profile.tuning
        self._queue = cl.CommandQueue(compiler.context, compiler.device)
        self._blocks: list[NDArray[np.uint8]] = []
        self._lock = threading.Lock()

    def send(self, host: NDArray[Any], buffer: Any, offset: int) -> None:
        length = self._tuning.ring_blocks
        threads = min(start_copiers(self._tuning.copy_threads), length)
        sending: deque[cl.Event] = deque()

        def send_oldest() -> None:
            copy, piece = copying[0]
            copy.finish()
            sending.append(self._enqueue(buffer, piece.pinned, dst_offset=piece.offset))
            copying.popleft()

        with self._lock, self._transfer(host, offset) as (pieces, copying):
            for piece in pieces:
                if len(copying) + len(sending) == length:
                    sending.popleft().wait()
                copying.append((HostCopy(piece.pinned, piece.host), piece))
                copying[-1][0].start()
                if len(copying) == threads:
                    send_oldest()
            while copying:
                send_oldest()
            cl.wait_for_events(list(sending))

    def receive(self, host: NDArray[Any], buffer: Any, offset: int) -> None:
        length = self._tuning.ring_blocks
        ahead = max(length - start_copiers(self._tuning.copy_threads), 1)
        receiving: deque[tuple[cl.Event, _Piece]] = deque()

        def copy_oldest() -> None:
            event, piece = receiving.popleft()
            event.wait()
            copying.append((HostCopy(piece.host, piece.pinned), piece))
            copying[-1][0].start()

        with self._lock, self._transfer(host, offset) as (pieces, copying):
            for piece in pieces:
                if len(copying) + len(receiving) == length:
                    copying[0][0].finish()
                    copying.popleft()
                receiving.append((self._enqueue(piece.pinned, buffer, src_offset=piece.offset), piece))
                if len(receiving) == ahead:
                    copy_oldest()
            while receiving:
                copy_oldest()
            for copy, _ in reversed(copying):  # the last is the one that no thread may have begun
                copy.finish()

    def free_idle(self) -> None:
        if not self._lock.locked():
            with self._lock:
                self._blocks = []
                self._queue.finish()

    @contextlib.contextmanager
    def _transfer(
        self, host: NDArray[Any], offset: int
    ) -> Iterator[tuple[Iterator[_Piece], deque[tuple[HostCopy, _Piece]]]]:
        """Gives the pieces, and a place for their copies. Blocks that an error leaves busy are not kept."""
        copying: deque[tuple[HostCopy, _Piece]] = deque()
        blocks, self._blocks = self._blocks, []
        try:
            yield self._pieces(host, offset, blocks), copying
        except BaseException:
            for copy, _ in copying:
                copy.cancel()
            with contextlib.suppress(cl.Error):
                self._queue.finish()
            raise
        self._blocks = blocks

    def _pieces(self, host: NDArray[Any], offset: int, blocks: list[NDArray[np.uint8]]) -> Iterator[_Piece]:
        tuning = self._tuning
        most = min(
            max(host.nbytes // tuning.ring_blocks, tuning.smallest_piece_bytes), tuning.pinned_block_bytes
        )
        for k, part in zip(itertools.cycle(range(tuning.ring_blocks)), parts_of(host, most)):
            if k == len(blocks):
                blocks.append(self._new_block())
            yield _Piece(part, np.ndarray(part.shape, part.dtype, blocks[k]), offset)
            offset += part.nbytes

    def _new_block(self) -> NDArray[np.uint8]:
        """It is unmapped and freed with the ndarray. Where no memory can be pinned, any other will do."""
        flags = cl.mem_flags.READ_WRITE | cl.mem_flags.ALLOC_HOST_PTR
        access: Any = cl.map_flags.READ | cl.map_flags.WRITE
        nbytes = self._tuning.pinned_block_bytes
        block: NDArray[np.uint8]
        try:
            buffer = cl.Buffer(self._context, flags, nbytes)
            block, _ = cl.enqueue_map_buffer(self._queue, buffer, access, 0, (nbytes,), np.dtype("u1"))
        except cl.Error as error:
            if not is_out_of_memory(error) and error.code != cl.status_code.MAP_FAILURE:
                raise
            block = np.empty(nbytes, np.uint8)
        return block

    def _enqueue(self, target: Any, source: Any, **offset: Any) -> cl.Event:
        event: cl.Event = cl.enqueue_copy(self._queue, target, source, is_blocking=False, **offset)
        self._queue.flush()
        return event


def parts_of(host: NDArray[Any], most: int) -> Iterator[NDArray[Any]]:
    """Views of at most so many bytes, or of one element, which follow each other in C order."""
    if host.flags.c_contiguous:
        host = host.reshape(-1)
    rows = most * len(host) // host.nbytes
    if rows == 0 and host.ndim > 1:
        for row in host:
            yield from parts_of(row, most)
        return
    count = ceil_div(len(host), max(rows, 1))
    for k in range(count):
        yield host[len(host) * k // count : len(host) * (k + 1) // count]


_rings: weakref.WeakKeyDictionary[Compiler, Ring] = weakref.WeakKeyDictionary()
_opening = threading.Lock()


def has_own_memory(compiler: Compiler) -> bool:
    return compiler.profile.gpu and not compiler.device.host_unified_memory


def ring_for(compiler: Compiler, nbytes: int) -> Ring | None:
    """None if a transfer of that size is better left to the driver."""
    if nbytes < compiler.profile.tuning.smallest_staged_bytes or not has_own_memory(compiler):
        return None
    with _opening:
        return _rings.get(compiler) or _rings.setdefault(compiler, Ring(compiler))


def open_rings() -> list[Ring]:
    return list(_rings.values())


def free_pinned() -> None:
    with _opening:
        rings = open_rings()
    for ring in rings:
        ring.free_idle()
