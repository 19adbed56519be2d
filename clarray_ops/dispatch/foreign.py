"""The fallback for NumPy functions that have no kernel."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from types import BuiltinFunctionType
from typing import Any

import numpy as np
import pyopencl.array as cla
from numpy.typing import NDArray

from clarray_ops.arguments.host import host_array
from clarray_ops.dispatch.bind import as_scalar
from clarray_ops.dispatch.device import copy_into, download
from clarray_ops.dispatch.fallback import allow_fallback
from clarray_ops.dispatch.labelled import unlabelled
from clarray_ops.dispatch.lazy import require_concrete
from clarray_ops.dispatch.operands import following, leader, operand, writable
from clarray_ops.dispatch.views import restrided
from clarray_ops.errors import REFUSALS, refuse_lazy, with_name
from clarray_ops.modes import current
from clarray_ops.runtime.arrays import layout_of, stream_of
from clarray_ops.runtime.counters import count
from clarray_ops.runtime.streams import Stream
from clarray_ops.runtime.transfers import upload


def by_numpy(
    name: str, function: Callable[..., Any], args: Sequence[Any], keywords: Mapping[str, Any],
    what: str | None = None, *, stream: Stream | None = None, stacklevel: int = 1,
) -> Any:  # fmt: skip
    """Call it on downloaded copies, write back those that it changes, and upload the arrays that it gives.

    `what` is the use of it that has no kernel, if others have. Results go to `stream`, or to the operands'.
    """
    leaves: list[Any] = []
    try:
        args, keywords = _mapped((args, dict(keywords)), unlabelled)
        _mapped((args, keywords), leaves.append)
        return _by_numpy(name, function, args, keywords, leaves, what, stream, stacklevel + 1)
    except REFUSALS as error:
        if any(callable(x) and not isinstance(x, type | BuiltinFunctionType) for x in leaves):
            raise  # it may come from that callback, whose author has worded it already
        raise with_name(name, error) from None


def _by_numpy(
    name: str, function: Callable[..., Any], args: Sequence[Any], keywords: Mapping[str, Any],
    leaves: list[Any], what: str | None, stream: Stream | None, stacklevel: int,
) -> Any:  # fmt: skip
    refuse_lazy(name, leaves)
    require_concrete(leaves)
    arrays = {id(x): operand(name, x) for x in leaves if isinstance(x, cla.Array)}
    for x in leaves:
        if isinstance(x, np.ndarray) and type(x) is not np.ndarray:
            host_array(name, x)  # refuses a masked array
    first = leader(name, list(arrays.values()))
    allow_fallback(name, f"{what or name} has no kernel", stacklevel + 1)
    if getattr(current.get(), "explains", False):
        raise TypeError(f"explain: {what or name} has no kernel, and NumPy's work has no plan")
    count("fallbacks")

    mirrors = {key: _Mirror(name, array) for key, array in arrays.items()}

    def argument(x: Any) -> Any:
        if id(x) not in mirrors:
            return x
        host = mirrors[id(x)].host
        return host[()] if getattr(x, "_is_scalar", False) and x is not keywords.get("out") else host

    host_args, host_keywords = _mapped((args, dict(keywords)), argument)
    result = function(*host_args, **host_keywords)
    for mirror in mirrors.values():
        mirror.write_back()

    target = stream if first is None else stream_of(first)
    given = {id(mirror.host): mirror.array for mirror in mirrors.values()}
    outs = keywords.get("out"), [x for x in args[1:] if x is result]
    _mapped(outs, lambda x: given.setdefault(id(x), x))

    def returned(x: Any) -> Any:
        if target is None or not isinstance(x, np.ndarray | np.generic) or isinstance(x, str | bytes):
            return x
        if id(x) in given:
            return given[id(x)]
        values = host_array(name, x)
        for mirror in mirrors.values():
            if np.may_share_memory(values, mirror.host):
                return mirror.view(values)
        array = following(list(arrays.values()), upload(name, target, values))
        return as_scalar(array) if isinstance(x, np.generic) else array

    return _mapped(result, returned)


class _Mirror:
    """A device array, and the copy of it that NumPy works on."""

    def __init__(self, name: str, array: Any) -> None:
        self.name, self.array, self.original = name, array, download(name, array)
        self.host = self.original.copy("K")
        self.host.flags.writeable = getattr(array.flags, "writeable", True)

    def write_back(self) -> None:
        before, after = (x.ravel("K").view(np.uint8) for x in (self.original, self.host))
        if not np.array_equal(before, after):
            writable(self.name, self.array)
            stream = stream_of(self.array)
            copy_into(self.name, stream, upload(self.name, stream, self.host), self.array)

    def view(self, part: NDArray[Any]) -> Any:
        """The device's form of a view of the copy. If the layouts differ, that is a read-only copy."""
        if layout_of(self.name, self.array).packed:
            shift = part.ctypes.data - self.host.ctypes.data
            read_only = not part.flags.writeable
            return restrided(self.array, part.shape, part.strides, shift, part.dtype, read_only=read_only)
        copy = upload(self.name, stream_of(self.array), part)
        return restrided(copy, part.shape, copy.strides, read_only=True)


def _mapped(x: Any, function: Callable[[Any], Any]) -> Any:
    """With the function applied to whatever the lists, tuples and dicts hold."""
    if isinstance(x, dict):
        return {key: _mapped(item, function) for key, item in x.items()}
    if not isinstance(x, list | tuple):
        return function(x)
    items = [_mapped(item, function) for item in x]
    return getattr(type(x), "_make", type(x))(items)
