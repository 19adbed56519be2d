"""Implicit downloads. NumPy's callers take one for a view of the array, so a write into it must not pass."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyopencl.array as cla
from numpy.typing import DTypeLike, NDArray

from clarray_ops.dispatch.config import backend
from clarray_ops.dispatch.device import download
from clarray_ops.errors import UnsupportedError, blaming
from clarray_ops.plan.layout import Layout
from clarray_ops.runtime.arrays import layout_of, view_of
from clarray_ops.runtime.buffers import buffer_of

NAME = "asarray"
MOST_SURPLUS = 4  # a view's download takes at most this many times the bytes of its elements


class _ReadOnly:
    """The base of such a download. NumPy lets nobody make a view of it writable."""

    def __init__(self, values: NDArray[Any]) -> None:
        self._values = values
        self.__array_interface__ = {**values.__array_interface__, "data": (values.ctypes.data, True)}


def implicit_download(array: cla.Array, dtype: DTypeLike | None, copy: bool | None) -> NDArray[Any]:
    if backend() == "opencl":
        raise UnsupportedError("backend='opencl' forbids an implicit download; use .get() or asnumpy()")
    if copy is False:
        raise ValueError("a device array cannot be seen from the host without a copy; .get() makes one")
    with blaming(NAME):
        values = np.asarray(download(NAME, array) if copy else _as_a_view(array), dtype)
    if copy:
        return values
    if values.dtype.kind not in "biufc":  # such as objects, which the interface does not carry safely
        values.flags.writeable = False
        return values
    return np.asarray(_ReadOnly(values))


def _as_a_view(array: cla.Array) -> NDArray[Any]:
    """With its strides and what lies around it, unless that is much more: `as_strided` counts on both."""
    layout, offset = layout_of(NAME, array), int(array.offset)
    if layout.size:
        first, end = (offset + reach for reach in layout.extent)
        for start, stop in ((0, buffer_of(array).size or end), (first, end)):
            if stop - start <= MOST_SURPLUS * layout.nbytes:
                window = view_of(
                    array, Layout.contiguous((stop - start,), np.dtype(np.uint8)), start - offset
                )
                return np.ndarray(
                    layout.shape, layout.dtype, download(NAME, window), offset - start, array.strides
                )
    return download(NAME, array)


def is_implicit_download(x: Any) -> bool:
    """Or a view of one."""
    while isinstance(x, np.ndarray):
        x = x.base
    return isinstance(x, _ReadOnly)
