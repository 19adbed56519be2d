"""The bytes of a call's arrays, before and after it."""

from __future__ import annotations

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
import pyopencl.array as cla
from numpy.lib.array_utils import byte_bounds
from numpy.typing import NDArray

from clarray_ops.core.layout import Layout
from clarray_ops.dispatch.device import download
from clarray_ops.runtime.arrays import layout_of, place_of, view_of
from clarray_ops.runtime.buffers import buffer_of

NAME = "assert_matches_reference"
_BYTE = np.dtype(np.uint8)


class Snapshot(NamedTuple):
    """A copy of a device array's whole buffer, or of all that a host array spans. No kernel makes it."""

    array: Any
    memory: NDArray[np.uint8]
    offset: int  # of the array's first element in `memory`
    home: int  # as in `place_of`
    start: int  # of `memory` there

    @classmethod
    def of(cls, array: Any) -> Snapshot:
        if not array.size:
            return cls(array, np.empty(0, _BYTE), 0, 0, 0)
        if isinstance(array, np.ndarray):
            first, end = byte_bounds(array)
            interface = {"data": (first, True), "shape": (end - first,), "typestr": "|u1", "version": 3}
            memory = np.array(SimpleNamespace(__array_interface__=interface))
            return cls(array, memory, array.ctypes.data - first, 0, first)
        offset, (home, at) = int(array.offset), place_of(array)
        size = buffer_of(array).size or offset + layout_of(NAME, array).extent[1]
        whole: cla.Array = view_of(array, Layout.contiguous((size,), _BYTE), -offset)
        return cls(array, download(NAME, whole), offset, home, at - offset)

    def values(self) -> NDArray[Any]:
        """A new host array with the same values and strides."""
        return self._view(self.memory.copy(), self.array.dtype)

    def owns(self, home: int, addresses: NDArray[np.intp]) -> NDArray[np.bool_]:
        """Which of those bytes are part of the array's elements."""
        marks = np.zeros(self.memory.size + 2, np.bool_)  # with one more at each end, for all that lie beyond
        if home == self.home:
            self._view(marks[1:], np.dtype((np.bool_, self.array.dtype.itemsize)))[...] = True
        return marks.take(addresses - self.start + 1, mode="clip")

    def _view(self, memory: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
        shape = tuple(map(int, self.array.shape))
        if not self.array.size:
            return np.empty(shape, dtype)
        view = np.ndarray(shape, (np.void, dtype.itemsize), memory, self.offset, self.array.strides)
        return view.view(dtype)


def stray_write(before: Snapshot, after: Snapshot, outputs: Sequence[Snapshot]) -> str | None:
    """The first change that is not in an element of one of the outputs, in words."""
    changed = np.flatnonzero(before.memory != after.memory)
    for output in outputs:
        if changed.size:
            changed = changed[~output.owns(before.home, changed + before.start)]
    if not changed.size:
        return None
    inside = changed[before.owns(before.home, changed + before.start)]
    if not inside.size:
        at = changed[0]
        return (
            f"byte {at} of its memory, which is outside the view, was changed from "
            f"{before.memory[at]:#04x} to {after.memory[at]:#04x}"
        )
    marks = np.zeros(before.memory.size, np.bool_)
    marks[inside] = True
    touched = before._view(marks, np.dtype((np.bool_, before.array.dtype.itemsize))).any(axis=-1)
    index = tuple(np.argwhere(touched)[0].tolist())
    return f"it was changed at index {index}, from {before.values()[index]!s} to {after.values()[index]!s}"
