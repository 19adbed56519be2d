"""The standard's inspection API, and what it asks about dtypes."""

from __future__ import annotations

from typing import Any

import numpy as np

from clarray_ops.arguments.common import DTYPES, MOST_AXES, DType
from clarray_ops.dispatch.config import DeviceHandle, DeviceLike, stream_for
from clarray_ops.errors import UnsupportedError, named
from clarray_ops.runtime.devices import devices

_STANDARD = [dtype for dtype in DTYPES if dtype != np.float16]


class Info:
    """What `__array_namespace_info__()` gives. A device without float64 lists no dtype that needs it."""

    def capabilities(self) -> dict[str, Any]:
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": MOST_AXES}

    def default_device(self) -> DeviceHandle:
        return _handle(None)

    def devices(self) -> tuple[DeviceHandle, ...]:
        """It opens each of them. The default one may be in a context of the user's."""
        return tuple(dict.fromkeys(map(_handle, (None, *devices()))))

    def default_dtypes(self, *, device: DeviceLike | None = None) -> dict[str, DType]:
        real, index = np.dtype(np.float64 if has_float64(device) else np.float32), np.dtype(np.intp)
        return {
            "real floating": real, "complex floating": np.result_type(real, 1j), "integral": index,
            "indexing": index,
        }  # fmt: skip

    def dtypes(self, *, device: DeviceLike | None = None, kind: Any = None) -> dict[str, DType]:
        lacking = () if has_float64(device) else (np.float64, np.complex128)
        return {x.name: x for x in _STANDARD if x not in lacking and (kind is None or np.isdtype(x, kind))}


def has_float64(device: DeviceLike | None) -> bool:
    """With no device at all, NumPy does the work."""
    try:
        return stream_for(device).compiler.profile.float64
    except UnsupportedError:
        if device is not None:
            raise
    return True


def _handle(device: DeviceLike | None) -> DeviceHandle:
    target = stream_for(device).compiler
    return DeviceHandle(target.context, target.device)


class _Limits:
    """NumPy's, in Python's numbers."""

    def __init__(self, limits: Any) -> None:
        self._limits = limits

    def __getattr__(self, name: str) -> Any:
        found = getattr(object.__getattribute__(self, "_limits"), name)
        return found.item() if isinstance(found, np.generic) else found

    def __repr__(self) -> str:
        return repr(self._limits)


@named
def finfo(type: Any, /) -> Any:
    """The limits of a floating dtype, or of an array's."""
    return _Limits(np.finfo(np.result_type(type)))


@named
def iinfo(type: Any, /) -> Any:
    """The limits of an integer dtype, or of an array's."""
    return _Limits(np.iinfo(np.result_type(type)))
