"""The one door from a checked call to its result."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyopencl.array as cla
from numpy.typing import NDArray

from clarray_ops.arguments.common import check_size
from clarray_ops.core.layout import Layout
from clarray_ops.dispatch.config import backend, stream_for
from clarray_ops.dispatch.device import copy_into, download
from clarray_ops.dispatch.executables import executable_of, run_of, schedule_of
from clarray_ops.dispatch.explaining import Explanation, Placeholder, explanation
from clarray_ops.dispatch.fallback import allow_fallback
from clarray_ops.dispatch.hosted import plan_hosted
from clarray_ops.dispatch.lazy import Lazy
from clarray_ops.dispatch.operands import (
    Operand,
    device_layout,
    exact_layout,
    following,
    input_layout,
    is_on_host,
    leader,
    may_overlap,
    on_device,
)
from clarray_ops.errors import UnsupportedError
from clarray_ops.modes import current, leave_staging
from clarray_ops.primitives.base import Primitive
from clarray_ops.primitives.instruction import Instruction
from clarray_ops.reference.results import cast, deliver
from clarray_ops.runtime.arrays import ArrayBase, coincide, empty, stream_of
from clarray_ops.runtime.avals import measure
from clarray_ops.runtime.buffers import Unmade, flush_for, open_traces
from clarray_ops.runtime.counters import count
from clarray_ops.runtime.devices import describe
from clarray_ops.runtime.host_memory import check_host
from clarray_ops.runtime.streams import Stream
from clarray_ops.runtime.transfers import new_host_array, upload, write


def bind(
    primitive: Primitive[Any], *inputs: Operand, out: Operand | None = None, scalar: bool = True,
    small_on_host: float | None = None,
) -> Any:  # fmt: skip
    """Apply the primitive: now, in the current trace's graph, or only in an explanation.

    With `scalar`, a new result without axes is a scalar. `small_on_host` replaces the primitive's own.
    """
    request = primitive.request
    if 0 in request.shape:  # any other that is too big finds no memory
        check_size(request.name, request.shape, request.dtype)
    result = _bound(primitive, inputs, out, small_on_host)
    if out is not None:
        return result
    result = following(inputs, result)
    return as_scalar(result) if scalar and not request.shape else result


def as_scalar(fresh: Any) -> Any:
    """A new array that has no axes as a scalar; any other as it is."""
    if fresh.shape:
        return fresh
    if isinstance(fresh, ArrayBase):
        fresh._is_scalar = True
    return fresh[()] if isinstance(fresh, np.ndarray) else fresh


def _bound(primitive: Primitive[Any], inputs: Sequence[Any], out: Any, small: float | None) -> Any:
    request, operands = primitive.request, (*inputs, out)
    first = leader(request.name, operands)
    for x in operands:
        if isinstance(x, Lazy):
            return x.bind(primitive, inputs, out)
        memory = x.__dict__["base_data"] if isinstance(x, cla.Array) else None
        if isinstance(memory, Unmade) and memory.on_host(x) is not None:
            return memory.bind(primitive, inputs, out)  # type: ignore[attr-defined]
    chosen, on_host = backend(), first is None and all(x is None or is_on_host(x) for x in operands)
    if chosen == "numpy":
        return _by_numpy(primitive, inputs, out, first, "the back end is set to it")
    if chosen == "auto" and on_host:
        size = math.prod(request.shape) + max([x.size for x in inputs], default=0)
        if size < (primitive.small_on_host if small is None else small):
            return _by_numpy(primitive, inputs, out, first, "it is faster for so little work on host data")
    try:
        stream = stream_for(None) if first is None else stream_of(first)
        if on_host if out is None else is_on_host(out):
            return _to_host(primitive, inputs, out, first, stream)
        return _to_device(primitive, inputs, out, first, stream)
    except UnsupportedError as error:
        cause = str(error)
    allow_fallback(request.name, cause)
    if not explanation():
        count("fallbacks")
    return _by_numpy(primitive, inputs, out, first, cause)


def _to_device(
    primitive: Primitive[Any], inputs: Sequence[Any], out: Any, first: cla.Array | None, stream: Stream
) -> Any:
    name, mode = primitive.request.name, current.get()
    layouts = tuple([input_layout(name, x, primitive.takes_scalars) for x in inputs])
    shared = [] if out is None else [k for k, x in enumerate(inputs) if may_overlap(name, x, out)]
    in_place = all(
        primitive.works_in_place(k) and (inputs[k] is out or coincide(name, inputs[k], out)) for k in shared
    )
    layout = primitive.layout(layouts) if out is None else device_layout(name, out)
    instruction = Instruction(
        primitive, layouts, measure(*layout[:4])[0], not in_place, tuple(shared) if in_place else ()
    )
    if isinstance(mode, Explanation):
        return _explained(mode, stream, instruction, Placeholder(layout, first) if out is None else out)
    if mode is not None and mode.logs:
        return mode.add(stream, instruction, inputs, out, layout, first)  # type: ignore[attr-defined]

    result = empty(name, stream, layout, first) if out is None else out  # before any table is built
    executable = None if mode is None else executable_of(stream, instruction, final=True)
    run = executable.run if executable else run_of(stream, instruction)
    _flush_for(inputs, out)
    arrays, scalars = on_device(name, stream, inputs, layouts)
    run(stream, [*arrays, result], scalars)
    if mode is not None:
        mode.note_run(executable)
    return result


def _to_host(
    primitive: Primitive[Any], inputs: Sequence[Any], out: Any, first: cla.Array | None, stream: Stream
) -> Any:
    if found := explanation():
        instruction = plan_hosted(stream, primitive, inputs, out).instruction
        result = Placeholder(instruction.out, first, True) if out is None else out
        return _explained(found, stream, instruction, result)
    _check_runnable(first)
    if found := getattr(current.get(), "explanation", None):  # the fused function goes on with an ndarray
        instruction = plan_hosted(stream, primitive, inputs, out).instruction
        return _explained(
            found,
            stream,
            instruction,
            np.zeros(instruction.out.shape, instruction.out.dtype) if out is None else out,
        )
    _flush_for(inputs, out)
    return plan_hosted(stream, primitive, inputs, out).run(stream, inputs, out, first)


def _explained(found: Explanation, stream: Stream, instruction: Instruction, result: Any) -> Any:
    found.note("opencl", f"on {describe(stream.device)}", schedule_of(stream, instruction).launches)
    return result


def _by_numpy(
    primitive: Primitive[Any], inputs: Sequence[Any], out: Any, first: cla.Array | None, reason: str
) -> Any:
    request = primitive.request
    name = request.name
    layout = primitive.layout(
        tuple([(exact_layout if first is None else device_layout)(name, x) for x in inputs])
    )
    if found := explanation():
        found.note("numpy", reason)
        return Placeholder(layout, first, all(map(is_on_host, inputs))) if out is None else out
    _check_runnable(first)
    check_host(name, math.prod(request.shape) * request.dtype.itemsize)
    result = primitive.reference(*(download(name, x) if isinstance(x, cla.Array) else x for x in inputs))
    if isinstance(out, np.ndarray):
        return deliver(result, out)
    if first is None:
        return _in_order(result, layout)
    stream = stream_of(first)
    out = empty(name, stream, layout, first) if out is None else out
    values = cast(result, out.dtype)
    flush_for(out)
    if device_layout(name, out).c_contiguous:
        write(name, stream, out, values)
    else:
        copy_into(name, stream, upload(name, stream, values), out)
    return out


def _check_runnable(first: cla.Array | None) -> None:
    """Before work that no graph can hold."""
    leave_staging()
    if first is not None and (mode := current.get()) is not None and mode.explains:
        raise TypeError("explain: this call of a fused function runs step by step, so it has no plan")


def _flush_for(inputs: Sequence[Any], out: Any) -> None:
    if open_traces:
        for x in (*inputs, out):
            if isinstance(x, cla.Array):
                flush_for(x, x is out)


def _in_order(result: NDArray[Any], wanted: Layout) -> NDArray[Any]:
    """NumPy's result with the strides that a device's would have."""
    if wanted.packed:
        return np.asarray(result, order="C" if wanted.c_contiguous else "F")
    if result.strides == wanted.strides:
        return result
    return np.asarray(deliver(result, new_host_array(wanted)))
