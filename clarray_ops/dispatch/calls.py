"""The path of every operation from checked arguments to a result."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyopencl.array as cla
from numpy.typing import NDArray

from clarray_ops.arguments.common import Request
from clarray_ops.dispatch.config import backend, lane_for
from clarray_ops.dispatch.device import DeviceCall, copy_into, download
from clarray_ops.dispatch.explain import Plan, explaining
from clarray_ops.dispatch.fallback import allow_fallback
from clarray_ops.dispatch.operands import Operand, device_layout, leader
from clarray_ops.engines.staging import Engine
from clarray_ops.errors import UnsupportedError
from clarray_ops.plan.layout import Layout
from clarray_ops.plan.profile import SMALL_HOST_CALL
from clarray_ops.reference.results import cast, deliver
from clarray_ops.runtime.arrays import empty, lane_of, overlap, upload, write
from clarray_ops.runtime.counters import count
from clarray_ops.runtime.devices import describe
from clarray_ops.runtime.launch import launch


class Operation(NamedTuple):
    engine: Engine
    reference: Callable[..., NDArray[Any]]  # takes the request and the inputs, on the host
    small_on_host: int = SMALL_HOST_CALL


def run(operation: Operation, request: Request, inputs: Sequence[Operand], out: Operand | None) -> Any:
    first, chosen = leader(request.name, (*inputs, out)), backend()
    if chosen == "numpy":
        return _by_numpy(operation, request, inputs, out, first, "the back end is set to it")
    if chosen == "auto" and first is None and _is_small_host_call(operation, request, inputs, out):
        return _by_numpy(operation, request, inputs, out, first, "it is faster for so little host data")
    try:
        return _by_opencl(operation, request, inputs, out, first)
    except UnsupportedError as error:
        cause = str(error)
    allow_fallback(request.name, cause)
    if not explaining.get():
        count("fallbacks")
    return _by_numpy(operation, request, inputs, out, first, cause)


def _is_small_host_call(
    operation: Operation, request: Request, inputs: Sequence[Operand], out: Operand | None
) -> bool:
    on_host = all(x is None or isinstance(x, np.ndarray) for x in (*inputs, out))
    return on_host and math.prod(inputs[0].shape) + math.prod(request.shape) < operation.small_on_host


def _by_opencl(
    operation: Operation, request: Request, inputs: Sequence[Any], out: Any, first: cla.Array | None
) -> Any:
    name = request.name
    lane = lane_for(None) if first is None else lane_of(first)
    out_on_device = out is not None and not isinstance(out, np.ndarray)
    call = DeviceCall(
        operation.engine,
        request,
        tuple([device_layout(name, x) for x in inputs]),
        device_layout(name, out) if out_on_device else Layout.contiguous(request.shape, request.dtype),
        isinstance(out, cla.Array)
        and any(isinstance(x, cla.Array) and overlap(name, x, out) for x in inputs),
    )
    if explaining.get():
        launches, reason = call.schedule(lane).launches, f"on {describe(lane.target.device)}"
        return Plan(request.shape, request.dtype if out is None else out.dtype, "opencl", reason, launches)

    prepared = call.prepare(lane)
    to_host = not out_on_device and (first is None or out is not None)
    arrays = [x if isinstance(x, cla.Array) else upload(name, lane, x, borrow=to_host) for x in inputs]
    result = out if out_on_device else empty(name, lane, call.out, first)
    launch(name, lane, prepared, [*arrays, result])
    return deliver(download(name, result, lane), out) if to_host else result


def _by_numpy(
    operation: Operation,
    request: Request,
    inputs: Sequence[Any],
    out: Any,
    first: cla.Array | None,
    reason: str,
) -> Any:
    name = request.name
    if explaining.get():
        for x in inputs:
            device_layout(name, x)
        return Plan(request.shape, request.dtype if out is None else out.dtype, "numpy", reason, [])
    result = operation.reference(
        request, *(download(name, x) if isinstance(x, cla.Array) else x for x in inputs)
    )
    if first is None or isinstance(out, np.ndarray):
        return deliver(result, out)
    lane = lane_of(first)
    if out is None:
        out = empty(name, lane, Layout.contiguous(request.shape, request.dtype), first)
    values = cast(result, out.dtype)
    if device_layout(name, out).c_contiguous:
        write(name, lane, out, values)
    else:
        copy_into(name, lane, upload(name, lane, values), out)
    return out
