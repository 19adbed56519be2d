"""The fallback for NumPy functions that have no kernel."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pyopencl.array as cla
from numpy.typing import NDArray

from clarray_ops.arguments.host import host_array
from clarray_ops.dispatch.calls import as_scalar
from clarray_ops.dispatch.device import copy_into, download
from clarray_ops.dispatch.explain import explaining
from clarray_ops.dispatch.fallback import allow_fallback
from clarray_ops.dispatch.operands import leader, writable
from clarray_ops.runtime.arrays import lane_of, upload
from clarray_ops.runtime.counters import count
from clarray_ops.runtime.lanes import Lane


def by_numpy(
    name: str, function: Callable[..., Any], args: Sequence[Any], keywords: Mapping[str, Any],
    what: str | None = None, *, lane: Lane | None = None,
) -> Any:  # fmt: skip
    """Call it on downloaded copies, write back those that it changes, and upload the arrays that it gives.

    `what` is the use of it that has no kernel, if others have. Results go to `lane`, or to the operands'.
    """
    arrays: dict[int, cla.Array] = {}
    _mapped((args, dict(keywords)), lambda x: arrays.setdefault(id(x), x) if isinstance(x, cla.Array) else x)
    first = leader(name, list(arrays.values()))
    allow_fallback(name, f"{what or name} has no kernel")
    if explaining.get():
        raise TypeError(f"explain: {what or name} has no kernel, and NumPy's work has no plan")
    count("fallbacks")

    originals = {key: download(name, array) for key, array in arrays.items()}
    copies = {key: original.copy("K") for key, original in originals.items()}
    host_args, host_keywords = _mapped((args, dict(keywords)), lambda x: copies.get(id(x), x))
    result = function(*host_args, **host_keywords)

    changed = [key for key in arrays if not _same_bits(originals[key], copies[key])]
    for key in changed:
        writable(name, arrays[key])
    for key in changed:
        home = lane_of(arrays[key])
        copy_into(name, home, upload(name, home, copies[key]), arrays[key])

    target = lane if first is None else lane_of(first)
    given = {id(copies[key]): array for key, array in arrays.items()}
    _mapped(keywords.get("out"), lambda x: given.setdefault(id(x), x))

    def returned(x: Any) -> Any:
        if target is None or not isinstance(x, np.ndarray | np.generic) or isinstance(x, str | bytes):
            return x
        if id(x) in given:
            return given[id(x)]
        array = upload(name, target, host_array(name, x))
        return as_scalar(array) if isinstance(x, np.generic) else array

    return _mapped(result, returned)


def _mapped(x: Any, function: Callable[[Any], Any]) -> Any:
    """With the function applied to whatever the lists, tuples and dicts hold."""
    if isinstance(x, dict):
        return {key: _mapped(item, function) for key, item in x.items()}
    if not isinstance(x, list | tuple):
        return function(x)
    items = [_mapped(item, function) for item in x]
    return getattr(type(x), "_make", type(x))(items)


def _same_bits(a: NDArray[Any], b: NDArray[Any]) -> bool:
    return a.shape == b.shape and np.array_equal(*(x.ravel("K").view(np.uint8) for x in (a, b)))
