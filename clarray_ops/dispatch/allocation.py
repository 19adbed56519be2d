"""Where new arrays go, and moving arrays between devices."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyopencl.array as cla

from clarray_ops.arguments.common import check_size, shape_of
from clarray_ops.core.layout import Layout
from clarray_ops.dispatch.config import DeviceHandle, DeviceLike, backend, stream_for
from clarray_ops.dispatch.device import values_of
from clarray_ops.dispatch.explaining import Placeholder, explanation
from clarray_ops.dispatch.fallback import allow_fallback
from clarray_ops.dispatch.lazy import require_concrete
from clarray_ops.dispatch.operands import Operand, following, is_on_host, leader
from clarray_ops.dispatch.trace import Trace
from clarray_ops.errors import UnsupportedError
from clarray_ops.modes import current, leave_staging
from clarray_ops.runtime.arrays import empty, stream_of, view_of, wrap
from clarray_ops.runtime.buffers import Unmade
from clarray_ops.runtime.host_memory import check_host
from clarray_ops.runtime.streams import Stream
from clarray_ops.runtime.transfers import upload


def empty_beside(name: str, layout: Layout, operands: Sequence[Operand]) -> Any:
    """Where the result of a call on these operands belongs."""
    require_concrete(operands)
    first = leader(name, operands)
    if first is None and all(map(is_on_host, operands)):
        return _on_host(name, layout)
    stream = stream_for(None) if first is None else stream_of(first)
    return following(operands, _on_device(name, layout, stream, first))


def empty_on(name: str, layout: Layout, device: DeviceLike | None) -> Any:
    stream = stream_or_host(name, device)
    return _on_host(name, layout) if stream is None else _on_device(name, layout, stream, None)


def unwritten(array: Any) -> Any:
    """For the user's own kernels, on any queue: its events cover the work of its memory's earlier owners."""
    if (
        isinstance(array, cla.Array)
        and not isinstance(current.get(), Trace)
        and array.size
        and not array.events
    ):
        array.events.append(stream_of(array).pool.former_work())
    return array


def stream_or_host(name: str, device: DeviceLike | None) -> Stream | None:
    """None, with the fallback's warning, if the default device is asked for and there is none."""
    try:
        return stream_for(device)
    except UnsupportedError as error:
        if device is not None:
            raise
        if backend() != "numpy":
            allow_fallback(name, str(error))
    return None


def _on_device(name: str, layout: Layout, stream: Stream, like: cla.Array | None) -> Any:
    check_size(name, layout.shape, layout.dtype)
    stream.check_size(name, layout.nbytes)
    if isinstance(trace := current.get(), Trace):
        return trace.empty(stream, layout, like)
    if not explanation():
        return empty(name, stream, layout, like)
    return Placeholder(layout, wrap(stream, Layout.contiguous((0,), layout.dtype), None, stream.pool))


def _on_host(name: str, layout: Layout) -> Any:
    check_size(name, layout.shape, layout.dtype)
    if explanation():
        return Placeholder(layout, on_host=True)
    leave_staging()
    check_host(name, layout.nbytes)
    return np.ndarray(layout.shape, layout.dtype, strides=layout.strides)


def placed(name: str, data: Operand, device: DeviceLike | None) -> Any:
    """On that device or queue. Within one context, that is a view of the same memory."""
    if isinstance(data, cla.Array) and isinstance(device, DeviceHandle) and device == handle_of(data):
        return named_device(data)
    stream = stream_for(device)
    if isinstance(data, cla.Array) and data.context == stream.context:
        return named_device(data if data.queue == stream.queue else data.with_queue(stream.queue))
    if isinstance(data, Placeholder) or explanation():
        return _on_device(name, Layout.contiguous(shape_of(data), data.dtype), stream, None)
    return upload(name, stream, values_of(name, data))


def named_device(array: Any) -> Any:
    """An array that was asked for on a device stays there when a fused function returns it."""
    if not vars(array).get("_is_host_data"):
        return array
    memory = vars(array)["base_data"]
    if isinstance(memory, Unmade) and (values := memory.on_host(array)) is not None:
        return upload("asarray", stream_of(array), values)
    view = view_of(array, Layout(array.shape, array.strides, array.dtype))
    view._is_host_data = False
    return view


def handle_of(array: cla.Array) -> DeviceHandle:
    target = stream_of(array).compiler
    return DeviceHandle(target.context, target.device)
