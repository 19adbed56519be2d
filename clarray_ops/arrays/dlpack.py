"""DLPack. Tensors cross through the host, since no other library could use a buffer of our context."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyopencl.array as cla

from clarray_ops.arrays.conversion import asarray
from clarray_ops.dispatch.allocation import stream_or_host
from clarray_ops.dispatch.config import DeviceLike
from clarray_ops.dispatch.device import download
from clarray_ops.errors import named, shown
from clarray_ops.hints import Array
from clarray_ops.runtime.arrays import context_of, stream_of
from clarray_ops.runtime.devices import all_devices

CPU, OPENCL = 1, 4  # DLPack's kinds of device


def device_of(array: cla.Array) -> tuple[int, int]:
    """The number counts the devices of all platforms. It is 0 for a sub-device."""
    device, known = stream_of(array).device, list(all_devices())
    return OPENCL, known.index(device) if device in known else 0


def exported(array: cla.Array, stream: Any, max_version: Any, dl_device: Any, copy: bool | None) -> Any:
    name = "__dlpack__"
    if stream is not None:
        raise ValueError(f"{name}: there are no streams, so stream must be None, not {shown(stream)}")
    if dl_device is None or tuple(dl_device) != (CPU, 0):
        raise BufferError(
            f"{name}: an OpenCL array can only be exported as a copy on the host. Use x.get(), as in "
            "torch.from_numpy(x.get()), or ask for the copy, as in numpy.from_dlpack(x, device='cpu')"
        )
    if copy is not None and not copy:
        raise BufferError(
            f"{name}: copy=False, but a device array reaches the host only as a copy; use .get()"
        )
    return download(name, array).__dlpack__(max_version=max_version, copy=copy)


@named
def from_dlpack(x: Any, /, *, device: DeviceLike | None = None, copy: bool | None = None) -> Array:
    """An `Array` from any DLPack tensor. All but a pyopencl array are copied, by way of the host.

    It raises BufferError if `copy=False` forbids that.

    >>> clo.from_dlpack(np.arange(3))
    Array([0, 1, 2])
    """
    name, shares = "from_dlpack", copy is not None and not copy
    if isinstance(x, cla.Array):
        stream = None if device is None else stream_or_host(name, device)
        if shares and stream is not None and stream.context != context_of(x):
            raise BufferError(f"{name}: another context needs a copy, but copy=False")
        return asarray(x, device=device, copy=copy)
    if not hasattr(x, "__dlpack__") or not hasattr(x, "__dlpack_device__"):
        raise AttributeError(f"{name}: type {type(x).__name__} does not have DLPack; use asarray")
    if shares and stream_or_host(name, device) is not None:
        raise BufferError(f"{name}: a tensor cannot reach an OpenCL device without a copy, but copy=False")
    on_host = x.__dlpack_device__()[0] == CPU  # an older producer takes no keywords
    try:
        host = np.from_dlpack(x) if on_host else np.from_dlpack(x, device="cpu", copy=copy)
    except (BufferError, RuntimeError) as error:  # such as for bfloat16
        raise BufferError(f"{name}: {error}") from None
    return asarray(host, device=device, copy=copy)
