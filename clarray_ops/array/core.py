"""The Array class."""

from __future__ import annotations

import operator
from typing import Any, Self, cast

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
from numpy.typing import DTypeLike, NDArray

from clarray_ops.arguments.common import shape_of
from clarray_ops.dispatch.config import DeviceHandle, DeviceLike, backend, lane_for
from clarray_ops.dispatch.device import download
from clarray_ops.errors import UnsupportedError
from clarray_ops.runtime.arrays import context_of, lane_of, upload, use_result_class
from clarray_ops.runtime.lanes import Lane, lane_of_queue


class Array(cla.Array):
    """A `pyopencl.array.Array` that can download any view and move between devices. Make one with `asarray`.

    >>> x = clo.asarray([[1, 2, 3], [4, 5, 6]])
    >>> x[:, ::-2].get()
    array([[3, 1],
           [6, 4]])
    """

    __module__ = "clarray_ops"

    @property
    def device(self) -> DeviceHandle:
        """An opaque, hashable handle, equal for arrays of the same context and device."""
        target = lane_of(self).target
        return DeviceHandle(target.context, target.device)

    def to_device(self, device: DeviceLike, /, *, stream: None = None) -> Array:
        """The array on another device or queue. Within one context, that is a view of the same memory."""
        if stream is not None:
            raise ValueError(
                f"to_device: there are no streams, so pass a queue as the device, not {stream!r}"
            )
        if isinstance(device, DeviceHandle) and device == self.device:
            return self
        return moved_to(lane_for(device), self)

    def get(self, queue: cl.CommandQueue | None = None, ary: NDArray[Any] | None = None) -> NDArray[Any]:
        """Wait for the array and download it, into `ary` if that is given."""
        if queue is not None and queue.context != self.context:
            raise ValueError("get: the queue belongs to another context than the array")
        if ary is not None and (ary.shape != self.shape or ary.dtype != self.dtype):
            raise TypeError(
                f"get: ary is {ary.shape} {ary.dtype}, but the array is {self.shape} {self.dtype}"
            )
        host = download("get", self, None if queue is None else lane_of_queue(queue))
        if ary is None:
            return host
        ary[...] = host
        return ary

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if backend() == "opencl":
            raise UnsupportedError("backend='opencl' forbids an implicit download; use .get() or asnumpy()")
        if copy is False:
            raise ValueError("a device array cannot be seen from the host without a copy")
        return np.asarray(self.get(), dtype)

    def __getitem__(self, index: Any) -> Self:
        """pyopencl's indexing, except that a slice such as [5:2] is empty; pyopencl gives it elements."""
        entries = list(index) if isinstance(index, tuple) else [index]
        explicit = sum(entry is not None and entry is not Ellipsis for entry in entries)
        if explicit > self.ndim:
            raise IndexError(f"too many indices: the array has {self.ndim} axes, but {explicit} were indexed")
        axis = 0
        for k, entry in enumerate(entries):
            if isinstance(entry, slice) and not range(self.shape[axis])[entry]:
                entries[k] = slice(0, 0)
            axis += self.ndim - explicit if entry is Ellipsis else entry is not None
        inherited: Any = super()
        return cast("Self", inherited.__getitem__(tuple(entries) if isinstance(index, tuple) else entries[0]))

    def item(self) -> Any:
        """The only element, as a Python scalar."""
        if self.size != 1:
            raise ValueError(f"item: only an array of one element is a scalar, not one of shape {self.shape}")
        return self.get().item()

    def __bool__(self) -> bool:
        if self.size != 1:
            raise ValueError(f"the truth value of an array of shape {self.shape} is ambiguous")
        return bool(self.item())

    def __int__(self) -> int:
        return int(self._scalar())

    def __float__(self) -> float:
        return float(self._scalar())

    def __complex__(self) -> complex:
        return complex(self._scalar())

    def __index__(self) -> int:
        if self.dtype.kind not in "iu":
            raise TypeError(f"only an integer array can be an index, not one of dtype {self.dtype}")
        return operator.index(self._scalar())

    def _scalar(self) -> Any:
        if self.shape:
            raise TypeError(f"only a 0-d array converts to a Python scalar, not one of shape {self.shape}")
        return self.item()

    def __format__(self, spec: str) -> str:
        return format(self.get(), spec)

    def __str__(self) -> str:
        return str(self.get())

    def __repr__(self) -> str:
        return "Array" + repr(self.get()).removeprefix("array")


def view_as(cls: type[cla.Array], array: cla.Array, **changes: Any) -> Any:
    """The same memory and events under another class, with some of the constructor's arguments changed."""
    arguments = {
        "shape": shape_of(array), "dtype": array.dtype, "strides": tuple(map(int, array.strides)),
        "data": array.base_data, "offset": array.offset, "events": array.events, "allocator": array.allocator,
        "_fast": True, "_size": int(array.size), "_context": context_of(array), "_queue": array.queue,
    }  # fmt: skip
    return cls(None, **{**arguments, **changes})


def moved_to(lane: Lane, array: Array) -> Array:
    if array.queue == lane.queue:
        return array
    if array.context == lane.target.context:
        return cast("Array", view_as(Array, array, _queue=lane.queue))
    return cast("Array", upload("to_device", lane, array.get()))


use_result_class(Array)
