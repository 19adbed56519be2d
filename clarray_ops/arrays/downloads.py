"""Implicit downloads. NumPy's callers take one for a view of the array, so a write into it must not pass."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyopencl.array as cla
from numpy.typing import DTypeLike, NDArray

from clarray_ops.core.layout import Layout
from clarray_ops.dispatch.config import backend
from clarray_ops.dispatch.device import download
from clarray_ops.errors import UnsupportedError, naming_errors
from clarray_ops.runtime.arrays import layout_of, view_of
from clarray_ops.runtime.buffers import buffer_of
from clarray_ops.runtime.host_memory import check_host

NAME = "asarray"
BYTE = np.dtype(np.uint8)
MOST_SURPLUS = 2  # at most this many times the bytes of a view's elements cross to the host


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
    with naming_errors(NAME):
        if copy or (dtype is not None and np.dtype(dtype) != array.dtype):  # NumPy too would give a copy
            return np.asarray(download(NAME, array), dtype)
        return np.asarray(_ReadOnly(_as_a_view(array)))


def _as_a_view(array: cla.Array) -> NDArray[Any]:
    """With its strides, on which `as_strided` counts, and the rest of its array if that is little more."""
    layout, offset = layout_of(NAME, array), int(array.offset)
    if not (layout.size and layout.shape):
        return download(NAME, array)
    first, end = layout.extent
    for start, stop in ((0, buffer_of(array).size or offset + end), (offset + first, offset + end)):
        if stop - start <= MOST_SURPLUS * layout.nbytes:
            window = view_of(array, Layout.contiguous((stop - start,), BYTE), start - offset)
            return np.ndarray(
                layout.shape, layout.dtype, download(NAME, window), offset - start, array.strides
            )
    check_host(NAME, end - first, " for a view with its gaps, which .get() leaves out,")
    view = np.ndarray(layout.shape, layout.dtype, np.zeros(end - first, BYTE), -first, array.strides)
    view[...] = download(NAME, array)
    return view


def is_implicit_download(x: Any) -> bool:
    """Or a view of one."""
    while isinstance(x, np.ndarray):
        x = x.base
    return isinstance(x, _ReadOnly)
