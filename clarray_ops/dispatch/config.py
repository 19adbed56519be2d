"""The default device and the back end."""

from __future__ import annotations

import contextlib
import contextvars
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, TypeAlias

import pyopencl as cl

from clarray_ops.arguments.common import choice
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.errors import naming_errors, shown
from clarray_ops.modes import leave_staging
from clarray_ops.runtime.devices import best_device, describe, find_device
from clarray_ops.runtime.forks import check_process
from clarray_ops.runtime.streams import Stream, stream_of_context, stream_of_device, stream_of_queue

BACKENDS = ("auto", "opencl", "numpy")
_ENCODED_BACKEND = getattr(os.environ, "encodekey", str)("CLARRAY_OPS_BACKEND")
# os.environ takes over a microsecond to find nothing, which the dict behind it does at once.
_ENVIRONMENT = getattr(os.environ, "_data", (_ENCODED_BACKEND,))


@dataclass(frozen=True, repr=False)
class DeviceHandle:
    """What `Array.device` gives: equal for the same context and device."""

    _context: cl.Context
    _device: cl.Device

    def __repr__(self) -> str:
        return f"<device {describe(self._device)}>"


DeviceLike: TypeAlias = str | cl.Device | cl.CommandQueue | DeviceHandle

_process: dict[str, Any] = {}
_local: contextvars.ContextVar[Mapping[str, Any]] = contextvars.ContextVar(
    "config", default=MappingProxyType({})
)


# Plans for another kind of device, or with a variant forced. It lets tests run every kernel on one device.
profile_override: contextvars.ContextVar[DeviceProfile | None] = contextvars.ContextVar(
    "profile", default=None
)


def get_config() -> dict[str, Any]:
    """The `device` and `backend` in force. A device of None stands for the best one.

    >>> sorted(clo.get_config())
    ['backend', 'device']
    """
    return {"device": default_device(), "backend": backend()}


def set_config(**settings: Any) -> None:
    """Set `device` or `backend` for the whole process. None restores the default.

    `device` is "gpu", "cpu", part of a device's or platform's name, a `pyopencl.Device`, a `CommandQueue`
    or an array's `device`. The default is CLARRAY_OPS_DEVICE, then PYOPENCL_CTX, then the best device.

    `backend` is "auto" (OpenCL, or NumPy with a warning where OpenCL cannot do the work), "opencl" (an
    error in that case) or "numpy". The default is CLARRAY_OPS_BACKEND, then "auto".

    >>> clo.set_config(backend=None)
    """
    _process.update(_checked("set_config", settings))


@contextlib.contextmanager
def config_context(**settings: Any) -> Iterator[None]:
    """Like `set_config`, for one block of code in this thread or asyncio task.

    >>> with clo.config_context(backend="numpy"):
    ...     clo.get_config()["backend"]
    'numpy'
    """
    outer = _local.get()
    try:
        _local.set({**outer, **_checked("config_context", settings)})
        yield
    finally:
        _local.set(outer)


def explicit_config() -> dict[str, Any]:
    """What `set_config` and `config_context` have chosen, without the environment's defaults."""
    return {key: value for key, value in {**_process, **_local.get()}.items() if value is not None}


def get_queue() -> cl.CommandQueue:
    """The queue of the default device.

    >>> clo.asarray([1, 2]).queue == clo.get_queue()
    True
    """
    return stream_for(None).queue


def backend() -> str:
    chosen: str | None = _local.get().get("backend", _process.get("backend"))
    if chosen is not None:
        return chosen
    if _ENCODED_BACKEND not in _ENVIRONMENT:
        return "auto"
    named = os.environ.get("CLARRAY_OPS_BACKEND")
    return choice("CLARRAY_OPS_BACKEND", "the value", named, BACKENDS) if named else "auto"


def overrides() -> DeviceProfile | str | None:
    """What decides the work of a call on device arrays, besides its arguments. It is nearly always None."""
    local = _local.get()
    chosen = local["backend"] if "backend" in local else _process.get("backend")
    if chosen == "numpy" or (chosen is None and _ENCODED_BACKEND in _ENVIRONMENT and backend() == "numpy"):
        return "numpy"
    return profile_override.get()


def profile_of(stream: Stream) -> DeviceProfile:
    """The one that its work is planned for."""
    return profile_override.get() or stream.compiler.profile


def stream_for(device: DeviceLike | None) -> Stream:
    """Raises UnsupportedError if the default is asked for and there is no device."""
    leave_staging()
    check_process()
    device = default_device() if device is None else device
    if device is None:
        return stream_of_device(best_device(os.environ.get("PYOPENCL_CTX")))
    if isinstance(device, str):
        return stream_of_device(find_device(device))
    if isinstance(device, cl.Device):
        return stream_of_device(device)
    if isinstance(device, cl.CommandQueue):
        return stream_of_queue(device)
    if isinstance(device, DeviceHandle):
        return stream_of_context(device._context, device._device)
    raise TypeError(
        "device must be a string, a pyopencl Device or CommandQueue, or an array's device, "
        f"not {shown(device)}"
    )


def default_device() -> DeviceLike | None:
    chosen: DeviceLike | None = _local.get().get("device", _process.get("device"))
    return chosen or os.environ.get("CLARRAY_OPS_DEVICE") or None


def _checked(name: str, settings: dict[str, Any]) -> dict[str, Any]:
    unknown = settings.keys() - {"device", "backend"}
    if unknown:
        raise TypeError(
            f"{name}: unknown setting {', '.join(map(repr, sorted(unknown)))}; there are device and backend"
        )
    if settings.get("backend") is not None:
        settings["backend"] = choice(name, "backend", settings["backend"], BACKENDS)
    if settings.get("device") is not None:
        with naming_errors(name):
            stream_for(settings["device"])
    return settings
