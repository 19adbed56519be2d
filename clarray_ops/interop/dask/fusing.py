"""A fused function on Dask arrays, whose `argmax` and `argmin` break ties as on the whole array.

Dask's own go by the order of the chunks. So while the function runs, its arguments and all the arrays that it
makes belong to a subclass. They stay the same objects, and have Dask's class again afterwards.
"""

from __future__ import annotations

import collections
import contextlib
import contextvars
import threading
from collections.abc import Callable
from typing import Any

import dask
import dask.array as da
import numpy as np

from clarray_ops.errors import lazy_among
from clarray_ops.ops import reductions

_adopted: contextvars.ContextVar[list[Any] | None] = contextvars.ContextVar("adopted", default=None)
_lock = threading.Lock()  # arrays and Dask's settings are shared between threads
_holds: collections.Counter[int] = collections.Counter()  # by the identity of an array
_plugged = contextlib.ExitStack()  # open while any array is held


def _in_c_order(ours: Callable[..., Any]) -> Callable[..., Any]:
    def method(self: Any, axis: Any = None, *, split_every: Any = None, out: Any = None, **rest: Any) -> Any:
        if out is None:
            with contextlib.suppress(TypeError, ValueError):  # Dask also takes dates and masked chunks
                return ours(self, axis, **rest)
        return getattr(da, ours.__name__)(self, axis, split_every=split_every, out=out, **rest)

    return method


class _Array(da.Array):  # type: ignore[misc]
    __slots__ = ()
    argmax, argmin = _in_c_order(reductions.argmax), _in_c_order(reductions.argmin)

    def __array_function__(self, function: Any, types: Any, args: Any, keywords: Any) -> Any:
        if function in (np.argmax, np.argmin) and len(args) in (1, 2) and args[0] is self:
            return getattr(self, function.__name__)(*args[1:], **keywords)
        return super().__array_function__(function, types, args, keywords)


def _adopt(x: Any) -> None:
    """As one of its `array_plugins`, Dask calls it with each new array."""
    if (adopted := _adopted.get()) is not None and type(x) in (da.Array, _Array):
        with _lock:
            if not _holds:
                plugins = [*dask.config.get("array_plugins", ()), _adopt]
                _plugged.enter_context(dask.config.set(array_plugins=plugins))
            adopted.append(x)
            _holds[id(x)] += 1
            x.__class__ = _Array


def call(function: Callable[..., Any], args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    """Within another fused function, the arrays are held until that one ends."""
    adopted: list[Any] = []
    token = _adopted.set(_adopted.get() or adopted)
    try:
        for x in lazy_among((*args, *keywords.values())):
            _adopt(x)
        return function(*args, **keywords)
    finally:
        _adopted.reset(token)
        with _lock:
            for x in adopted:
                _holds[id(x)] -= 1
                if not _holds[id(x)]:
                    del _holds[id(x)]
                    x.__class__ = da.Array
            if not _holds:
                _plugged.close()
