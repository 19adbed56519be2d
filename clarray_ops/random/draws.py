"""One call of a generator: where its results go, and how far it has read the stream."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from clarray_ops.arguments.common import DType, Shape
from clarray_ops.core.layout import Layout
from clarray_ops.dispatch.allocation import empty_beside, empty_on, stream_or_host
from clarray_ops.dispatch.bind import as_scalar, bind
from clarray_ops.dispatch.calls import Operation, call
from clarray_ops.dispatch.config import DeviceLike
from clarray_ops.dispatch.operands import Operand, is_on_host
from clarray_ops.dispatch.staging import note_number
from clarray_ops.modes import current
from clarray_ops.primitives.base import Primitive
from clarray_ops.primitives.random.pcg import State
from clarray_ops.runtime.arrays import allocated


class Draw:
    """It works on a copy of the state, which the generator takes over if the whole call succeeds."""

    __slots__ = ("_beside", "_device", "name", "state")

    def __init__(self, name: str, state: State, device: DeviceLike | None) -> None:
        self.name, self.state, self._device = name, state, device
        self._beside: list[Operand] = []

    def key(self) -> list[np.uint64]:
        """Philox's key and salt, which are the next two words."""
        first = self.state.after(1, 64)
        self.state = first.after(1, 64)
        return [np.uint64(first.word), np.uint64(self.state.word)]

    def follow(self, *operands: Any) -> None:
        """New arrays go beside the first operand that is on a device, and otherwise to the generator's."""
        self._beside += [x for x in operands if _is_on_device(x)]

    def new(self, shape: Shape, dtype: DType) -> Any:
        layout = Layout.contiguous(shape, dtype)
        if self._beside:
            return empty_beside(self.name, layout, self._beside)
        stream = None if current.get() else stream_or_host(self.name, self._device)
        if stream is None:
            return empty_on(self.name, layout, self._device)
        stream.check_size(self.name, layout.nbytes)
        # With its aval, which saves a third of a small call's time.
        return allocated(self.name, stream, stream.aval(shape, layout.strides, dtype, 0, 0).fields)


def _is_on_device(x: Any) -> bool:
    """A fused function's NumPy argument is not, nor what it computes from those alone."""
    is_scalar = x is None or isinstance(x, np.generic)
    return not (is_scalar or is_on_host(x) or getattr(x, "_is_host_data", False))


def is_explained() -> bool:
    """Whether the call is only described, so that no array on a device has values."""
    return (mode := current.get()) is not None and mode.explains


def fill(kind: Callable[[Any], Primitive[Any]], request: Any, target: Operand, *inputs: Any) -> Any:
    """`bind`, staged once for any values of the NumPy scalars among the inputs."""
    call(_operation(kind, request), (target, *inputs))
    return target


@functools.lru_cache(maxsize=1024)
def _operation(kind: Callable[[Any], Primitive[Any]], request: Any) -> Operation:
    """Host arrays are no part of its signature, so new values of them stage nothing."""

    def bound(target: Operand, *inputs: Any) -> None:
        operands = [note_number(x, np.asarray(x)) if isinstance(x, np.generic) else x for x in inputs]
        bind(kind(request), *operands, out=target)

    return Operation(request.name, bound, binds_numbers=True, constant_size=0)


def finished(result: Any, size: Any, out: Any = None) -> Any:
    """`out`, or the result, which without a size or an axis is a scalar."""
    return out if out is not None else as_scalar(result) if size is None else result
