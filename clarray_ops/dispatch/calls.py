"""The path of every operation from checked arguments to a result."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyopencl.array as cla
from numpy.typing import NDArray

from clarray_ops.arguments.common import Request, check_size
from clarray_ops.core.layout import Layout
from clarray_ops.core.ordering import laid_out
from clarray_ops.core.profile import SMALL_HOST_CALL
from clarray_ops.dispatch.config import backend, stream_for
from clarray_ops.dispatch.device import DeviceCall, copy_into, download
from clarray_ops.dispatch.explaining import Placeholder, explaining
from clarray_ops.dispatch.fallback import allow_fallback
from clarray_ops.dispatch.hosted import plan_hosted
from clarray_ops.dispatch.operands import (
    Operand,
    as_given,
    device_layout,
    exact_layout,
    input_layout,
    is_on_host,
    leader,
    may_overlap,
)
from clarray_ops.dispatch.shortcuts import Made, recording
from clarray_ops.errors import UnsupportedError
from clarray_ops.primitives.staging import Engine
from clarray_ops.reference.results import cast, deliver
from clarray_ops.runtime.arrays import ArrayBase, coincide, empty, stream_of
from clarray_ops.runtime.counters import count
from clarray_ops.runtime.devices import describe
from clarray_ops.runtime.host_memory import check_host
from clarray_ops.runtime.launch import launch
from clarray_ops.runtime.streams import Stream
from clarray_ops.runtime.transfers import new_host_array, upload, write
from clarray_ops.tracing import tracing


class Operation(NamedTuple):
    engine: Engine
    reference: Callable[..., NDArray[Any]]  # takes the request and the inputs, on the host
    small_on_host: float = SMALL_HOST_CALL
    in_place: bool = False  # whether the engine may write the very view that it reads
    immediates: bool = False  # whether it takes host scalars as kernel arguments


class Call(NamedTuple):
    operation: Operation
    request: Request
    inputs: Sequence[Any]
    out: Any
    order: str | Layout
    first: cla.Array | None

    def layout(self, inputs: tuple[Layout, ...]) -> Layout:
        """Of a new result."""
        if isinstance(self.order, Layout):
            return self.order
        if self.order == "C":
            return Layout.contiguous(self.request.shape, self.request.dtype)
        return laid_out(self.order, self.request.shape, self.request.dtype, inputs)

    @property
    def on_host(self) -> bool:
        return all(x is None or is_on_host(x) for x in (*self.inputs, self.out))

    def unmade(self, layout: Layout) -> Any:
        """The result of a call that is only explained."""
        return Placeholder(layout, self.first, self.on_host) if self.out is None else self.out


def run(
    operation: Operation, request: Request, inputs: Sequence[Operand], out: Operand | None, *,
    order: str | Layout = "C", scalar: bool = True,
) -> Any:  # fmt: skip
    """`order` is that of `laid_out`, or a layout. With `scalar`, a new result without axes is a scalar."""
    if 0 in request.shape:  # any other that is too big finds no memory
        check_size(request.name, request.shape, request.dtype)
    result = _run(Call(operation, request, inputs, out, order, leader(request.name, (*inputs, out))))
    return as_scalar(result) if scalar and out is None and not request.shape else result


def as_scalar(fresh: Any) -> Any:
    """A new array that has no axes as a scalar; any other as it is."""
    if fresh.shape:
        return fresh
    if isinstance(fresh, ArrayBase):
        fresh._is_scalar = True
    return fresh[()] if isinstance(fresh, np.ndarray) else fresh


def _run(call: Call) -> Any:
    chosen, steps, tracer = backend(), recording.get(), tracing.get()
    if tracer and call.first is not None:
        if chosen != "numpy" and not isinstance(call.out, np.ndarray):
            return tracer.defer(call)
        tracer.settle()
    if steps is not None:
        steps.append(None)
    if chosen == "numpy":
        return _by_numpy(call, "the back end is set to it")
    if chosen == "auto" and call.first is None and call.on_host:
        size = math.prod(call.request.shape) + max([x.size for x in call.inputs], default=0)
        if size < call.operation.small_on_host:
            return _by_numpy(call, "it is faster for so little work on host data")
    try:
        return _by_opencl(call)
    except UnsupportedError as error:
        cause = str(error)
    allow_fallback(call.request.name, cause)
    if not explaining.get():
        count("fallbacks")
    return _by_numpy(call, cause)


def _by_opencl(call: Call) -> Any:
    operation, request, inputs, out, _, first = call
    name = request.name
    stream = stream_for(None) if first is None else stream_of(first)
    if (first is None and call.on_host) if out is None else is_on_host(out):
        return _to_host(call, stream)
    layouts = tuple([input_layout(name, x, operation.immediates) for x in inputs])
    shared = [] if out is None else [k for k, x in enumerate(inputs) if may_overlap(name, x, out)]
    in_place = operation.in_place and all(inputs[k] is out or coincide(name, inputs[k], out) for k in shared)
    device_call = DeviceCall(
        operation.engine,
        request,
        layouts,
        call.layout(layouts) if out is None else device_layout(name, out),
        bool(shared) and not in_place,
        tuple(shared) if in_place else (),
    )
    if explaining.get():
        return _explained(call, stream, device_call)

    result = empty(name, stream, device_call.out, first) if out is None else out  # before any table is built
    prepared = device_call.prepare(stream)
    given = [as_given(name, stream, x, layout) for x, layout in zip(inputs, layouts, strict=True)]
    launch(name, stream, prepared, [*given, result])
    steps = recording.get()
    if steps:
        steps[-1] = Made(prepared, given, device_call.out, result)
    return result


def _to_host(call: Call, stream: Stream) -> Any:
    operation, request, inputs, out, _, first = call
    hosted = plan_hosted(
        stream, operation.engine, request, inputs, out, in_place=operation.in_place,
        immediates=operation.immediates, new_layout=call.layout,
    )  # fmt: skip
    if explaining.get():
        return _explained(call, stream, hosted.device_call)
    return hosted.run(stream, inputs, out, first)


def _explained(call: Call, stream: Stream, device_call: DeviceCall) -> Any:
    trace = explaining.get()
    assert trace is not None
    trace.note("opencl", f"on {describe(stream.device)}", device_call.schedule(stream).launches)
    return call.unmade(device_call.out)


def _by_numpy(call: Call, reason: str) -> Any:
    operation, request, inputs, out, _, first = call
    name, trace = request.name, explaining.get()
    layouts = tuple([(exact_layout if first is None else device_layout)(name, x) for x in inputs])
    if trace:
        trace.note("numpy", reason)
        return call.unmade(call.layout(layouts))
    check_host(name, math.prod(request.shape) * request.dtype.itemsize)
    result = operation.reference(
        request, *(download(name, x) if isinstance(x, cla.Array) else x for x in inputs)
    )
    if isinstance(out, np.ndarray):
        return deliver(result, out)
    if first is None:
        return _in_order(result, call.layout(layouts))
    stream = stream_of(first)
    if out is None:
        out = empty(name, stream, call.layout(layouts), first)
    values = cast(result, out.dtype)
    if device_layout(name, out).c_contiguous:
        write(name, stream, out, values)
    else:
        copy_into(name, stream, upload(name, stream, values), out)
    return out


def _in_order(result: NDArray[Any], wanted: Layout) -> NDArray[Any]:
    """NumPy's result with the strides that a device's would have."""
    if wanted.packed:
        return np.asarray(result, order="C" if wanted.c_contiguous else "F")
    if result.strides == wanted.strides:
        return result
    return np.asarray(deliver(result, new_host_array(wanted)))
