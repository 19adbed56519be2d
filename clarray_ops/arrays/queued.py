"""The methods that take pyopencl's `queue` and `wait_for`, besides any arguments of NumPy's."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyopencl as cl
from numpy.typing import DTypeLike, NDArray

from clarray_ops.arguments.common import shape_of, supported_dtype
from clarray_ops.arguments.reductions import NO_VALUE
from clarray_ops.dispatch.bind import as_scalar
from clarray_ops.dispatch.device import download
from clarray_ops.dispatch.operands import writable
from clarray_ops.dispatch.views import restrided
from clarray_ops.errors import named, shown
from clarray_ops.hints import Array
from clarray_ops.ops import logic, shapes, ufuncs
from clarray_ops.ops.assignment import as_assigned, assign
from clarray_ops.ops.copies import converted
from clarray_ops.ops.indexing import set_item
from clarray_ops.runtime.arrays import ArrayBase, layout_of, stream_of
from clarray_ops.runtime.forks import check_process
from clarray_ops.runtime.pending import add_event
from clarray_ops.runtime.streams import stream_of_queue

_Queue = cl.CommandQueue | None


class Queued(ArrayBase):
    @named
    def with_queue(self, queue: _Queue) -> Array:
        """A view whose work goes to that queue, which belongs to the array's context."""
        self._check_queue("with_queue", queue)
        view = restrided(self, shape_of(self), self.strides)
        view.queue = queue
        return view

    @named
    def get(self, queue: _Queue = None, ary: NDArray[Any] | None = None) -> NDArray[Any]:
        """Wait for the array and download it, into `ary` if that is given."""
        self._check_queue("get", queue)
        if ary is not None and (_array("get", ary, "shape").shape != self.shape or ary.dtype != self.dtype):
            raise TypeError(
                f"get: ary is {ary.shape} {ary.dtype}, but the array is {self.shape} {self.dtype}"
            )
        stream = None if queue is None else stream_of_queue(queue)
        if ary is None or (type(ary) is np.ndarray and ary.flags.writeable):
            return download("get", self, stream, ary)
        ary[...] = download("get", self, stream)  # a subclass may have its own rules, and NumPy has the error
        return ary

    @named
    def get_async(self, queue: _Queue = None, ary: NDArray[Any] | None = None) -> tuple[Any, cl.Event]:
        """Start a download. Gives the ndarray, and the event to wait for before reading it."""
        if ary is not None:
            _check_receiver(ary, self)
        order = "C" if ary is None or ary.flags.c_contiguous else "F"
        source = self._on("get_async", queue or stream_of(self).queue)
        return super(Queued, converted("get_async", source, None, order, copy=False)).get_async(ary=ary)

    @named
    def map_to_host(
        self, queue: _Queue = None, flags: Any = None, is_blocking: bool = True, wait_for: cl.WaitList = None
    ) -> Any:
        """pyopencl's method, for an array that lies inside its buffer."""
        check_process()
        layout_of("map_to_host", self)
        return super().map_to_host(queue, flags, is_blocking, wait_for)

    @named
    def set(self, ary: NDArray[Any], queue: _Queue = None, async_: bool = False) -> None:
        """Upload an ndarray of this size and dtype, in order with all other work on the array."""
        if _array("set", ary, "reshape").size != self.size or ary.dtype != self.dtype:
            raise ValueError(
                f"set: ary is {ary.shape} {ary.dtype}, but the array is {self.shape} {self.dtype}"
            )
        target, waits = self._on("set", queue), not async_
        assign("set", writable("set", target), ary.reshape(self.shape))
        if waits:
            target.finish()

    @named
    def copy(self, order: Any = "C", queue: Any = NO_VALUE) -> Array:
        """`ndarray.copy`. As in pyopencl, `queue=None` gives a copy that has no queue."""
        if isinstance(order, cl.CommandQueue):
            order, queue = "K", order
        result = converted("copy", self._on("copy", None if queue is NO_VALUE else queue), None, order or "C")
        if queue is None:
            result.queue = None
        return as_scalar(result) if self._is_scalar else result

    @named
    def astype(
        self, dtype: DTypeLike, order: Any = "K", casting: Any = "unsafe", subok: bool = True,
        copy: bool = True, *, queue: _Queue = None,
    ) -> Array:  # fmt: skip
        """`ndarray.astype`."""
        if isinstance(order, cl.CommandQueue):
            order, queue = "K", order
        result = converted(
            "astype", self._on("astype", queue), supported_dtype("astype", dtype), order, casting, copy=copy
        )
        return as_scalar(result) if self._is_scalar and result is not self else result

    @named
    def any(
        self, axis: Any = None, out: Any = None, keepdims: bool = False, *, where: Any = True,
        queue: _Queue = None, wait_for: cl.WaitList = None,
    ) -> Array:  # fmt: skip
        """`ndarray.any`."""
        if isinstance(axis, cl.CommandQueue):
            axis, out, queue, wait_for = None, None, axis, wait_for if out is None else out
        return logic.any(self._on("any", queue, wait_for), axis, out, keepdims, where=where)

    @named
    def all(
        self, axis: Any = None, out: Any = None, keepdims: bool = False, *, where: Any = True,
        queue: _Queue = None, wait_for: cl.WaitList = None,
    ) -> Array:  # fmt: skip
        """`ndarray.all`."""
        if isinstance(axis, cl.CommandQueue):
            axis, out, queue, wait_for = None, None, axis, wait_for if out is None else out
        return logic.all(self._on("all", queue, wait_for), axis, out, keepdims, where=where)

    @named
    def fill(self: Any, value: Any, queue: _Queue = None, wait_for: cl.WaitList = None) -> Array:
        """Set every element. Like pyopencl's, it gives the array."""
        target = writable("fill", self._on("fill", queue, wait_for))
        if not isinstance(value, int | float | np.number):
            value = as_assigned("fill", value, self.dtype, 0)
            if value.shape:
                raise ValueError(f"fill: the value must be one number, not of shape {shape_of(value)}")
        assign("fill", target, value)
        return self

    @named
    def setitem(self, subscript: Any, value: Any, queue: _Queue = None, wait_for: cl.WaitList = None) -> None:
        """`x[subscript] = value`."""
        set_item(self._on("setitem", queue, wait_for), subscript, value)

    @named
    def mul_add(self, selffac: Any, other: Any, otherfac: Any, queue: _Queue = None) -> Array:
        """`selffac * self + otherfac * other`."""
        return ufuncs.add(ufuncs.multiply(selffac, self._on("mul_add", queue)), otherfac * other)

    @named
    def reverse(self, queue: _Queue = None) -> Array:
        """A copy with every axis reversed."""
        return converted("reverse", shapes.flip(self._on("reverse", queue)), None, "K")

    def _on(self, name: str, queue: _Queue, wait_for: cl.WaitList = None) -> Any:
        """The array on that queue, ready only after those events."""
        self._check_queue(name, queue)
        if wait_for:
            events = list(wait_for)
            if not all(isinstance(event, cl.Event) for event in events):
                raise TypeError(f"{name}: wait_for must be a list of pyopencl events, not {shown(wait_for)}")
            for event in events:
                add_event(self, event)
        return self if queue is None or queue == self.queue else self.with_queue(queue)

    def _check_queue(self, name: str, queue: _Queue) -> None:
        if queue is None:
            return
        if not isinstance(queue, cl.CommandQueue):
            raise TypeError(f"{name}: queue must be a pyopencl CommandQueue, not {type(queue).__name__}")
        if queue.context != self.context:
            raise ValueError(f"{name}: the queue belongs to another context than the array")


def _array(name: str, ary: Any, attribute: str) -> Any:
    """`ary` itself, if it has a dtype and that attribute."""
    if not (hasattr(ary, "dtype") and hasattr(ary, attribute)):
        raise TypeError(f"{name}: ary must be an ndarray, not {type(ary).__name__}")
    return ary


def _check_receiver(ary: Any, source: ArrayBase) -> None:
    """The driver writes the bytes of `source` straight into it."""
    if not isinstance(ary, np.ndarray):
        raise TypeError(f"get_async: ary must be an ndarray, not {type(ary).__name__}")
    if not ary.flags.forc:
        raise ValueError(f"get_async: ary must be contiguous, but its strides are {ary.strides}")
    if ary.size != source.size or ary.dtype != source.dtype:
        raise TypeError(
            f"get_async: ary is {ary.shape} {ary.dtype}, but the array is {source.shape} {source.dtype}"
        )
    if ary.size and not ary.flags.writeable:
        raise ValueError("get_async: ary is read-only")
