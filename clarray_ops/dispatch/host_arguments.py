"""A fused function's NumPy argument, as the memory of an Array.

The function may also reach that memory by another name, and other threads may use the rest of it. So each
operation reads what the host holds at that moment, and each write reaches the host before the next statement.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
from numpy.typing import NDArray

from clarray_ops.core.layout import Layout
from clarray_ops.core.ordering import laid_out
from clarray_ops.dispatch.allocation import empty_beside
from clarray_ops.dispatch.bind import bind
from clarray_ops.dispatch.config import config_context
from clarray_ops.dispatch.device import download
from clarray_ops.primitives.base import Primitive
from clarray_ops.primitives.map import Elementwise
from clarray_ops.runtime.arrays import coincide, layout_of, view_of, wrap
from clarray_ops.runtime.borrowing import (
    BORROWED_ALIGNMENT,
    Bytes,
    address_of,
    can_borrow,
    fit_together,
    layout_in_place,
    with_borrowed,
)
from clarray_ops.runtime.buffers import Unmade, buffer_of, events_of
from clarray_ops.runtime.host_memory import check_host
from clarray_ops.runtime.streams import Stream
from clarray_ops.runtime.transfers import upload, upload_as

NAME = "fuse"
# A CPU copies a host operand, so as to defer its reader, if that costs no more than this many launches ...
LENT_LAUNCHES = 8
COPIED_SHARE = 8  # ... or if the result is this many times larger


class HostMemory(Unmade):
    """Offsets count from the lowest byte that the argument spans."""

    def __init__(self, stream: Stream, host: NDArray[Any]) -> None:
        layout = Layout(host.shape, host.strides, host.dtype)
        (first, end), address = layout.extent, address_of(host)
        self._stream, self._count, self._is_dense = stream, host.size, end - first == host.nbytes
        self.size = end - first
        self._bytes = np.asarray(Bytes([host], address + first, address + end, host.flags.writeable))
        self._mirror: cla.Array | None = None  # of all those bytes, on the device
        self._snapshot: NDArray[Any] | None = None  # what that holds
        self._handed: cla.Array | None = None  # the copy that other code has got as `base_data`
        self.array: Any = wrap(stream, layout, self, stream.pool, -first)
        vars(self.array).update(_read_only=not host.flags.writeable, _is_host_data=True)
        self.events = events_of(self.array)

    def place(self) -> tuple[int, int]:
        return 0, address_of(self._bytes)

    def on_host(self, array: cla.Array) -> NDArray[Any] | None:
        return self.view(array) if self._handed is None else None

    def view(self, array: cla.Array, memory: NDArray[Any] | None = None) -> NDArray[Any]:
        """What one of its arrays stands for."""
        offset = array.offset if array.size else 0
        view = np.ndarray(
            array.shape, array.dtype, self._bytes if memory is None else memory, offset, array.strides
        )
        view.flags.writeable &= not vars(array).get("_read_only")
        return view

    def bind(self, primitive: Primitive[Any], inputs: Sequence[Any], out: Any) -> Any:
        """For operands of which some have such memory."""
        host = _on_host(out)
        views: dict[int, Any] = {id(x): _on_host(x) for x in inputs}
        is_read = host is not None and any(
            isinstance(x, cla.Array) and coincide(NAME, x, out) for x in inputs
        )
        if host is not None and not (is_read and _may_keep(primitive)):
            given = [x if views[id(x)] is None else views[id(x)] for x in inputs]
            with config_context(device=self._stream.queue):
                bind(primitive, *given, out=host, small_on_host=0)
            return out
        large = {id(x): views[id(x)] for x in inputs if host is None and self._is_lent(primitive, x)}
        if not fit_together(self._stream, [*large.values()]):
            large = {}
        before = None if host is None else host.copy("K")

        def work(lent: list[Any]) -> Any:
            moved = dict(zip(large, lent, strict=True))
            for x in lent:
                x._is_host_data = True
            for x in inputs:
                if id(x) not in moved:
                    moved[id(x)] = x if views[id(x)] is None else vars(x)["base_data"].read(x)
            target = out
            if host is not None:
                layout = laid_out("K", out.shape, out.dtype, (layout_of(NAME, out),))
                target = empty_beside(NAME, layout, [out])
            result = bind(primitive, *[moved[id(x)] for x in inputs], out=target, scalar=False)
            if lent:
                result.finish()
            return result

        result = with_borrowed(NAME, self._stream, [*large.values()], work)
        if host is None or before is None:
            return result
        _write_changes(host, before, download(NAME, result))
        return out

    def _is_lent(self, primitive: Primitive[Any], x: Any) -> bool:
        view, stream = _on_host(x), self._stream
        return view is not None and runs_at_once(stream, primitive, layout_in_place(view))

    def read(self, array: cla.Array) -> Any:
        """Its present values, on the device. Most views that are read again need no second upload."""
        view = self.view(array)
        if self._mirror is None and self._is_dense and 2 * view.size >= self._count:
            self._mirror, self._snapshot = self._mirrored()
        elif self._snapshot is None or not np.array_equal(
            _bits(view), _bits(self.view(array, self._snapshot))
        ):
            copy: Any = upload_as(
                NAME, self._stream, view, laid_out("K", view.shape, view.dtype, (layout_of(NAME, array),))
            )
            copy._is_host_data = True
            return copy
        assert self._mirror is not None
        copy = view_of(self._mirror, Layout(array.shape, array.strides, array.dtype), array.offset)
        copy._is_host_data = True
        return copy

    def _mirrored(self) -> tuple[cla.Array, NDArray[Any] | None]:
        """A CPU works on the snapshot itself. For a GPU, a large one would cost more than a second upload."""
        stream, size = self._stream, self._bytes.size
        layout = Layout.contiguous((size,), self._bytes.dtype)
        if not can_borrow(stream, layout):
            is_small = size < stream.compiler.profile.tuning.smallest_staged_bytes
            values = self._bytes.copy() if is_small else self._bytes
            return upload(NAME, stream, values), values if is_small else None
        check_host(NAME, size)
        room = np.empty(size + BORROWED_ALIGNMENT, np.uint8)
        snapshot = room[-address_of(room) % BORROWED_ALIGNMENT :][:size]
        snapshot[...] = self._bytes
        flags = cl.mem_flags.READ_ONLY | cl.mem_flags.USE_HOST_PTR
        memory = stream.allocate(NAME, size, lambda _: cl.Buffer(stream.context, flags, hostbuf=snapshot))
        return wrap(stream, layout, memory, stream.pool), snapshot

    def make(self) -> Any:
        """For a kernel of the user's. From now on the argument is this copy, until `close` writes it back."""
        if self._handed is None:
            self._snapshot = self._bytes.copy()
            self._handed = upload(NAME, self._stream, self._snapshot)
            vars(self._handed)["events"] = self.events
        return buffer_of(self._handed)

    def made(self) -> Any:
        return self if self._handed is None else buffer_of(self._handed)

    def close(self) -> None:
        if self._handed is not None and self._bytes.flags.writeable:
            assert self._snapshot is not None
            _write_changes(self._bytes, self._snapshot, download(NAME, self._handed))
        self._mirror = self._snapshot = self.array = None


def runs_at_once(stream: Stream, primitive: Primitive[Any], source: Layout) -> bool:
    """Whether a CPU reads that host operand where it is, since a copy would cost more than fusing saves."""
    result = math.prod(primitive.request.shape) * primitive.request.dtype.itemsize
    least = max(LENT_LAUNCHES * stream.compiler.profile.launch_bytes, result // COPIED_SHARE)
    return source.nbytes > least and can_borrow(stream, source) and not primitive.wants_packed(source)


def _may_keep(primitive: Primitive[Any]) -> bool:
    """Whether some elements of a result that is also an input may be left as they were, as under a mask."""
    return not isinstance(primitive, Elementwise) or any(
        len(term.args) == 3 for term in primitive.request.term.walk()
    )


def _on_host(x: Any) -> NDArray[Any] | None:
    memory = vars(x)["base_data"] if isinstance(x, cla.Array) else None
    return memory.on_host(x) if isinstance(memory, HostMemory) else None


def _bits(x: NDArray[Any]) -> NDArray[Any]:
    """With one more axis, for the words of an element."""
    return x[..., None].view(f"u{min(x.itemsize, 8)}")


def _write_changes(host: NDArray[Any], before: NDArray[Any], after: NDArray[Any]) -> None:
    differ = _bits(before) != _bits(after)
    changed = differ[..., 0] if differ.shape[-1] == 1 else differ.any(-1)
    np.copyto(host, after, where=True if changed.all() else changed)
