"""Sorting a call's arguments into host and device operands."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
import pyopencl.array as cla
from numpy.typing import ArrayLike, NDArray

from clarray_ops.arguments.common import DTYPES, DType, shape_of, supported_dtype
from clarray_ops.arguments.host import check_distinct, host_array, host_out
from clarray_ops.core.layout import WORD, Layout
from clarray_ops.core.ordering import laid_out
from clarray_ops.dispatch.device import copy_into
from clarray_ops.dispatch.explaining import ArraySpec, Placeholder, explanation
from clarray_ops.dispatch.labelled import is_labelled, unlabelled
from clarray_ops.dispatch.lazy import Lazy
from clarray_ops.modes import leave_staging
from clarray_ops.runtime.arrays import ArrayBase, context_of, empty, layout_of, overlap, stream_of, view_of
from clarray_ops.runtime.borrowing import layout_in_place
from clarray_ops.runtime.devices import describe
from clarray_ops.runtime.streams import Stream
from clarray_ops.runtime.transfers import as_uploaded, upload, upload_as

T = TypeVar("T")

Operand: TypeAlias = cla.Array | NDArray[Any] | Placeholder

# What users may pass as an input, and as out=.
Data: TypeAlias = cla.Array | ArrayLike | ArraySpec | Placeholder
Out: TypeAlias = Operand | ArraySpec | None


def operand(name: str, x: Any, python_dtype: DType | None = None) -> Operand:
    """`python_dtype` is for Python numbers and lists of them."""
    if isinstance(x, cla.Array):
        if x.dtype not in DTYPES:
            native = supported_dtype(name, x.dtype)
            raise TypeError(f"{name}: the device array is big-endian ({x.dtype}); upload it as {native}")
        return x
    if isinstance(x, ArraySpec):
        if not explanation():
            raise TypeError(f"{name}: an ArraySpec has no values; it is for explain()")
        return Placeholder(Layout.contiguous(x.shape, x.dtype))
    if isinstance(x, Placeholder | Lazy):
        return cast("Operand", x)
    if (held := unlabelled(x)) is not x:
        return operand(name, held)
    if isinstance(x, list | tuple) and holds_device_array(x):
        return _stacked(name, [operand(name, item, python_dtype) for item in x])
    return host_array(name, x, python_dtype)


def _stacked(name: str, items: list[Operand]) -> Operand:
    """A list that holds device arrays, as one new array on their device."""
    shapes, first = dict.fromkeys(map(shape_of, items)), leader(name, items)
    if len(shapes) > 1:
        raise ValueError(f"{name}: the arrays in a list differ in shape: {' and '.join(map(str, shapes))}")
    part = Layout.contiguous(shape_of(items[0]), np.result_type(*{x.dtype for x in items}))
    layout = Layout.contiguous((len(items), *part.shape), part.dtype)
    if first is None or explanation():
        return Placeholder(layout, first)
    leave_staging()
    stream = stream_of(first)
    result = following(items, empty(name, stream, layout, first))
    for k, x in enumerate(items):
        source = x if isinstance(x, cla.Array) else upload(name, stream, np.asarray(x))
        copy_into(name, stream, source, view_of(result, part, k * part.nbytes))
    return result


def following(operands: Sequence[Any], result: T) -> T:
    """A new array, which stands for host data if all the device arrays among its operands do."""
    arrays = [x for x in operands if isinstance(x, cla.Array)]
    if arrays and isinstance(result, ArrayBase) and all(vars(x).get("_is_host_data") for x in arrays):
        result._is_host_data = True
    return result


def holds_device_array(items: Sequence[Any]) -> bool:
    kinds = set(map(type, items))
    if any(issubclass(kind, cla.Array) for kind in kinds):
        return True
    if any(map(is_labelled, kinds)) and any(unlabelled(x) is not x for x in items):
        return True
    return bool(kinds & {list, tuple}) and any(
        holds_device_array(x) for x in items if type(x) in (list, tuple)
    )


def optional_operand(name: str, x: Any) -> Operand | None:
    return None if x is None else operand(name, x)


def output(name: str, out: Any) -> Operand | None:
    return None if out is None else writable(name, out, "out")


def writable(name: str, x: Any, what: str = "the destination") -> Operand:
    """`x` itself, if it can be written. `bind` sees to a lazy one."""
    if isinstance(x, Lazy):
        return operand(name, x)
    if not isinstance(x := unlabelled(x), cla.Array | ArraySpec | Placeholder):
        return host_out(name, x, what)
    target = operand(name, x)
    layout = device_layout(name, target)
    check_distinct(name, what, layout.shape, layout.strides, layout.dtype.itemsize)
    if isinstance(target, ArrayBase) and target._read_only:
        raise ValueError(f"{name}: {what} is read-only")
    return target


def indexable(name: str, x: Any) -> Operand:
    """An array through which to assign to `x`. That may be a scalar, as the Array API standard asks."""
    if isinstance(x, ArrayBase) and x._is_element:  # `x[0][...] = 1` would leave x as it is
        raise TypeError(f"{name}: an element of an array is a copy, so assign to the array itself")
    # The views of a scalar are copies, and those of an array over its memory are not.
    return writable(
        name, view_of(x, layout_of(name, x)) if is_scalar(x) else x, "the assignment's destination"
    )


def is_scalar(x: Any) -> bool:
    return isinstance(x, ArrayBase) and x._is_scalar


def is_on_host(x: Operand) -> bool:
    return isinstance(x, np.ndarray) or (isinstance(x, Placeholder) and x.on_host)


def device_layout(name: str, x: Operand) -> Layout:
    """The layout that an operand has, or will have, on the device."""
    if isinstance(x, cla.Array):
        return layout_of(name, x)
    return as_uploaded(x) if isinstance(x, np.ndarray) else x.layout


def input_layout(name: str, x: Operand, immediates: bool) -> Layout:
    """With `immediates`, a host scalar travels as a kernel argument."""
    if isinstance(x, cla.Array):
        return layout_of(name, x)
    if immediates and not x.shape and is_on_host(x):
        return Layout((), (), x.dtype, 0, True)
    if isinstance(x, Placeholder) and x.on_host:  # as it would be uploaded
        return laid_out("A", x.shape, x.dtype, (x.layout,))
    return device_layout(name, x)


def on_device(
    name: str, stream: Stream, inputs: Sequence[Any], layouts: Sequence[Layout]
) -> tuple[list[cla.Array], list[bytes]]:
    """The inputs, in their planned layouts, as an executable takes them: the arrays and the scalars."""
    arrays, scalars = [], []
    for x, layout in zip(inputs, layouts, strict=True):
        if layout.immediate:
            scalars.append(x.tobytes().ljust(WORD, b"\0"))
        else:
            arrays.append(x if isinstance(x, cla.Array) else upload_as(name, stream, x, layout))
    return arrays, scalars


def layout_on_host(x: NDArray[Any] | Placeholder) -> Layout:
    return x.layout if isinstance(x, Placeholder) else layout_in_place(x)


def leader(name: str, operands: Sequence[Operand | None]) -> cla.Array | None:
    """The first device array, whose context all the others must share."""
    first = None
    for x in operands:
        x = x.like if isinstance(x, Placeholder) else x
        if not isinstance(x, cla.Array):
            continue
        if first is None:
            first = x
        elif x.context is not first.context and x.context != first.context:
            raise ValueError(
                f"{name}: the arrays are in different contexts, one on {_home(first)} and one on {_home(x)}; "
                "move one with clarray_ops.asarray(x).to_device(...)"
            )
    return first


def _home(array: cla.Array) -> str:
    return describe(context_of(array).devices[0] if array.queue is None else array.queue.device)


def exact_layout(name: str, x: Operand) -> Layout:
    """The layout that an operand has where it is."""
    return Layout(x.shape, x.strides, x.dtype) if isinstance(x, np.ndarray) else device_layout(name, x)


def may_overlap(name: str, a: Operand, b: Operand) -> bool:
    """Whether they are device arrays whose ranges of memory meet."""
    if isinstance(a, cla.Array) and isinstance(b, cla.Array):
        return overlap(name, a, b)
    return a is b and isinstance(a, Placeholder)
