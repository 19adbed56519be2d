"""NumPy's functions that look only at shapes, dtypes and addresses."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import pyopencl.array as cla
from numpy.lib.stride_tricks import as_strided

from clarray_ops.arrays.downloads import is_implicit_download
from clarray_ops.dispatch.device import on_host
from clarray_ops.runtime.arrays import layout_of, overlap, place_of


def _on_stand_ins(function: Callable[..., Any]) -> Callable[..., Any]:
    def stand_in(x: Any) -> Any:
        return np.broadcast_to(np.zeros((), x.dtype), x.shape) if isinstance(x, cla.Array) else x

    return lambda *args, **keywords: function(
        *map(stand_in, args), **{k: stand_in(x) for k, x in keywords.items()}
    )


def size(a: Any, axis: Any = None) -> Any:
    return _on_stand_ins(np.size)(a, on_host("size", axis))


def may_share_memory(a: Any, b: Any, /, max_work: Any = 0) -> bool:
    if max_work:
        return shares_memory(a, b, max_work)
    # This is how callers such as `rng.permutation` ask whether to copy `np.asarray(x)` before they write.
    return is_implicit_download(a) or is_implicit_download(b) or _overlap(a, b)


def _overlap(a: Any, b: Any) -> bool:
    return isinstance(a, cla.Array) and isinstance(b, cla.Array) and overlap("may_share_memory", a, b)


def shares_memory(a: Any, b: Any, /, max_work: Any = -1) -> bool:
    if not _overlap(a, b):
        return False
    # NumPy solves this from addresses alone, so the views below, which reach nowhere, are never read.
    origin = np.zeros(1, a.dtype).view(np.uint8)
    distance = place_of(b)[1] - place_of(a)[1]
    starts = origin, as_strided(origin, (2,), (distance,))[1:]
    layouts = [layout_of("shares_memory", x) for x in (a, b)]
    views = [
        as_strided(at, (*x.shape, x.dtype.itemsize), (*x.strides, 1))
        for at, x in zip(starts, layouts, strict=True)
    ]
    return np.shares_memory(views[0], views[1], max_work)


_BY_TYPE: tuple[Any, ...] = (
    np.shape, np.ndim, np.result_type, np.can_cast, np.common_type, np.iscomplexobj, np.isrealobj,
)  # fmt: skip
FUNCTIONS: dict[Any, Callable[..., Any]] = {
    **{function: _on_stand_ins(function) for function in _BY_TYPE},
    np.size: size,
    np.shares_memory: shares_memory,
    np.may_share_memory: may_share_memory,
}
