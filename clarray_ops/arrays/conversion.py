"""Between host data, pyopencl's arrays and ours."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyopencl.array as cla
from numpy.typing import DTypeLike, NDArray

from clarray_ops.arguments.common import (
    MOST_AXES,
    drops_imaginary,
    integer,
    memory_order,
    supported_dtype,
    warn_of_discard,
)
from clarray_ops.arguments.host import host_array
from clarray_ops.arrays.chunks import register_with_dask
from clarray_ops.core.layout import Layout
from clarray_ops.dispatch.allocation import handle_of, named_device, placed, stream_or_host
from clarray_ops.dispatch.config import DeviceLike, stream_for
from clarray_ops.dispatch.device import contiguous_copy, download
from clarray_ops.dispatch.operands import Data, is_scalar, operand
from clarray_ops.dispatch.views import as_array, as_ours
from clarray_ops.errors import named
from clarray_ops.hints import Array
from clarray_ops.ops.copies import converted
from clarray_ops.reference.results import cast
from clarray_ops.runtime.arrays import layout_of, stream_of
from clarray_ops.runtime.transfers import upload


@named
def asarray(
    a: Data, dtype: DTypeLike | None = None, order: Any = None, *, device: DeviceLike | None = None,
    copy: bool | None = None,
) -> Array:  # fmt: skip
    """An `Array`: a pyopencl array is wrapped without a copy and shares its events; host data is uploaded.

    With `copy=True` the result never shares memory with `a`; with `copy=False` it does, or a ValueError is
    raised. Where there is no OpenCL device at all, backend "auto" gives an ndarray and a warning.

    >>> clo.asarray([1, 2, 3], dtype="float32")
    Array([1., 2., 3.], dtype=float32)
    """
    register_with_dask()
    wanted = None if dtype is None else supported_dtype("asarray", dtype)
    data = operand("asarray", a, wanted)
    order = memory_order("asarray", order)
    if isinstance(data, cla.Array):
        return _from_device(data, data.dtype if wanted is None else wanted, order, device, copy)
    host = host_array("asarray", data)
    if wanted is not None and drops_imaginary(host.dtype, wanted):
        warn_of_discard("asarray")
    host = host if wanted is None else cast(host, wanted)
    stream = stream_or_host("asarray", device)
    if stream is None:
        return np.array(np.asarray(host, order=order), copy=copy is not False)  # type: ignore[return-value]
    if copy is False:
        raise ValueError("asarray: host data cannot reach a device without a copy, but copy=False")
    return upload("asarray", stream, host, order)  # type: ignore[return-value]


@named
def array(
    object: Data, dtype: DTypeLike | None = None, *, copy: bool | None = True, order: Any = "K",
    subok: bool = False, ndmin: int = 0, ndmax: int = 0, device: DeviceLike | None = None,
) -> Array:  # fmt: skip
    """`numpy.array`: as `asarray`, but a copy by default, and with at least `ndmin` axes.

    >>> clo.array([1, 2], ndmin=2)
    Array([[1, 2]])
    """
    least = integer("array", "ndmin", ndmin)
    if least > MOST_AXES:
        raise ValueError(f"array: an array has at most {MOST_AXES} axes, not ndmin={least}")
    result = asarray(object, dtype, order, device=device, copy=copy)
    if integer("array", "ndmax", ndmax) and max(least, result.ndim) > ndmax:
        raise ValueError(f"array: the result has {max(least, result.ndim)} axes, but ndmax={ndmax}")
    return result[(None,) * (least - result.ndim)] if result.ndim < least else result


def _from_device(
    data: cla.Array, dtype: np.dtype[Any], order: Any, device: DeviceLike | None, copy: bool | None
) -> Any:
    layout, array = layout_of("asarray", data), named_device(as_ours(data))
    if is_scalar(array) and copy is not False:
        array = as_array("asarray", array)
    stream = stream_of(array) if device is None or device == handle_of(array) else stream_for(device)
    ordered = {"C": layout.c_contiguous, "F": layout.transposed.c_contiguous}.get(order, True)
    shared = dtype == array.dtype and ordered and stream.context == array.context
    if copy is False and not shared:
        raise ValueError("asarray: another dtype, order or context needs a copy, but copy=False")
    if device is not None:
        array = placed("asarray", array, device)
    if shared and not copy:
        return array
    return converted("asarray", array, dtype, order, copy=bool(copy) and array.context == data.context)


@named
def asnumpy(a: Data) -> NDArray[Any]:
    """Download any view of a device array, ours or pyopencl's. Host data becomes an ndarray.

    >>> clo.asnumpy(clo.asarray([1, 2, 3])[::2])
    array([1, 3])
    """
    data = operand("asnumpy", a)
    return download("asnumpy", data) if isinstance(data, cla.Array) else host_array("asnumpy", data)


@named
def to_pyopencl(a: Data) -> cla.Array:
    """A plain C-contiguous `pyopencl.array.Array`, with bool as int8, for pyopencl's functions and kernels.

    It shares memory with `a` if that is C-contiguous already.

    >>> type(clo.to_pyopencl(clo.asarray([1.0, 2.0])))
    <class 'pyopencl.array.Array'>
    """
    name = "to_pyopencl"
    data = operand(name, a)
    if not isinstance(data, cla.Array):
        data = upload(name, stream_for(None), host_array(name, data))
    stream, layout = stream_of(data), layout_of(name, data)
    if not (layout.c_contiguous and layout.aligned):
        data = contiguous_copy(name, stream, data)
    dtype = np.dtype(np.int8) if data.dtype.kind == "b" else data.dtype
    strides = Layout.contiguous(layout.shape, dtype).strides
    return cla.Array(
        stream.queue, layout.shape, dtype, allocator=data.allocator, data=data.base_data, offset=data.offset,
        strides=strides, events=data.events,
    )  # fmt: skip
