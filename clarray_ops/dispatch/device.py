"""Copying and downloading arrays at once, whatever the mode."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np
import pyopencl.array as cla
from numpy.typing import NDArray

from clarray_ops.arguments.formulas import Formula, input_term
from clarray_ops.core.layout import Layout
from clarray_ops.dispatch.executables import executable_of
from clarray_ops.dispatch.explaining import ArraySpec, Placeholder
from clarray_ops.dispatch.labelled import unlabelled
from clarray_ops.dispatch.lazy import Lazy, NotLazy
from clarray_ops.modes import current, leave_staging
from clarray_ops.primitives.instruction import Instruction
from clarray_ops.primitives.map import Elementwise
from clarray_ops.reference.results import deliver
from clarray_ops.runtime.arrays import aval_of, empty, layout_of, stream_of
from clarray_ops.runtime.avals import ON_HOST, UNUSUAL
from clarray_ops.runtime.buffers import Unmade, flush_for, open_traces
from clarray_ops.runtime.pool import is_exposed
from clarray_ops.runtime.streams import Stream
from clarray_ops.runtime.transfers import read, read_small


class Batch:
    """A packed array that we never write. The first of its elements to be read downloads all of them."""

    def __init__(self, array: cla.Array) -> None:
        self.array = array

    @functools.cached_property
    def _values(self) -> NDArray[Any]:
        return download("iteration", self.array)

    def value_of(self, element: cla.Array) -> NDArray[Any]:
        return np.ndarray(element.shape, element.dtype, self._values, element.offset)


def copy_into(name: str, stream: Stream, source: cla.Array, target: cla.Array) -> None:
    """Between arrays of one shape that do not overlap."""
    flush_for(source, writes=False)
    flush_for(target)
    layout = layout_of(name, source)
    copy = Formula(name, layout.shape, target.dtype, input_term(0, source.dtype).cast(target.dtype))
    instruction = Instruction(Elementwise(copy), (layout,), layout_of(name, target))
    executable_of(stream, instruction).run(stream, [source, target], ())


def contiguous_copy(name: str, stream: Stream, source: cla.Array) -> cla.Array:
    leave_staging()
    layout = layout_of(name, source)
    target = empty(name, stream, Layout.contiguous(layout.shape, layout.dtype), source)
    copy_into(name, stream, source, target)
    return target


def download(
    name: str, array: cla.Array, stream: Stream | None = None, out: NDArray[Any] | None = None
) -> NDArray[Any]:
    """Any view. Only its own elements cross to the host, into `out` if that is given."""
    leave_staging()
    memory = vars(array)["base_data"]
    values = memory.on_host(array) if isinstance(memory, Unmade) else None
    if (batch := vars(array).get("_batch")) and not is_exposed(memory):
        values = batch.value_of(array)
    if values is not None:
        return values.copy("A") if out is None else np.asarray(deliver(values, out))
    flush_for(array, writes=False)
    if out is not None and out.dtype != array.dtype:
        deliver(download(name, array, stream), out)
        return out
    stream = stream or stream_of(array)
    if not layout_of(name, array).packed:
        array = contiguous_copy(name, stream, array)
    return read(name, stream, array, layout_of(name, array), out)


def read_item(name: str, array: cla.Array) -> Any:
    """The only element, as a Python scalar. It takes half the time of `download`."""
    if "_batch" in vars(array):
        return download(name, array).item()
    aval = aval_of(name, array)
    if aval.traits & (UNUSUAL | ON_HOST) or current.get() is not None or open_traces:
        return download(name, array).item()
    return read_small(name, aval.stream, array, np.empty((), array.dtype)).item()


def on_host(name: str, value: Any) -> Any:
    """An argument whose values the host needs, with any device arrays in it downloaded."""
    if isinstance(value := unlabelled(value), cla.Array):
        return download(name, value)
    if isinstance(value, Lazy):
        raise NotLazy
    if isinstance(value, ArraySpec | Placeholder):
        raise TypeError(
            f"explain: the work of {name} depends on an array's values, which explain does not have"
        )
    if type(value) in (list, tuple):
        return type(value)([on_host(name, item) for item in value])
    return value


def scalars_on_host(name: str, value: Any) -> Any:
    """`on_host`, for NumPy's functions that take a scalar but no array without axes."""
    if type(value) in (list, tuple):
        return [scalars_on_host(name, item) for item in value]
    found = on_host(name, value)
    return found if found is value else found[()]


def values_of(name: str, x: Any) -> Any:
    """An operand or a result on the host, for work that cannot go on without its values."""
    return np.asarray(on_host(name, x))


def checked_value(name: str, result: Any) -> Any:
    """A 0-d result that only decides whether to raise an error; None if the call is only explained."""
    return None if isinstance(result, Placeholder) else values_of(name, result)[()]
