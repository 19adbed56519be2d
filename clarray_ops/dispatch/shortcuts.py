"""Repeating a call that was one launch, without checking or planning it again."""

from __future__ import annotations

import contextvars
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
from pyopencl.tools import PooledBuffer

from clarray_ops.dispatch.config import backend
from clarray_ops.dispatch.device import profile_override
from clarray_ops.dispatch.explain import explaining
from clarray_ops.plan.layout import Layout
from clarray_ops.runtime.arrays import empty
from clarray_ops.runtime.lanes import lane_of_queue
from clarray_ops.runtime.launch import launch
from clarray_ops.runtime.target import Prepared


class Step(NamedTuple):
    """What one request came to."""

    name: str
    prepared: Prepared
    inputs: list[Any]  # arrays, and the bytes of scalars
    layout: Layout
    result: Any


# While this is set, dispatch appends a Step for each request that makes a new device array, else None.
recording: contextvars.ContextVar[list[Step | None] | None] = contextvars.ContextVar("steps", default=None)


def remembered(function: Callable[..., Any], *args: Any) -> Any:
    """`function(*args)`, for a function that gives no warning and looks only at its arguments.

    Of a device array it may see the values only through requests, which must take the arrays in order.
    """
    arrays = [x for x in args if isinstance(x, cla.Array)]
    queue = arrays[0].queue if arrays else None
    if queue is None or explaining.get() or profile_override.get() or recording.get() is not None:
        return function(*args)
    key = (function, backend(), *[_signature(x, queue) for x in args])
    if None in key:
        return function(*args)
    lane = lane_of_queue(queue)
    step: Step | None = lane.target.shortcuts.get(key)
    if step is not None:
        result = empty(step.name, lane, step.layout, arrays[0])
        given = [arrays[x] if type(x) is int else x for x in step.inputs]
        launch(step.name, lane, step.prepared, [*given, result])
        return result

    steps: list[Step | None] = []
    token = recording.set(steps)
    try:
        result = function(*args)
    finally:
        recording.reset(token)
    step = steps[0] if len(steps) == 1 else None
    if step is not None and step.result is result and result.shape:
        used = [id(x) for x in step.inputs if not isinstance(x, bytes)]
        if used == list(map(id, arrays)):
            numbers = iter(range(len(arrays)))
            inputs = [x if isinstance(x, bytes) else next(numbers) for x in step.inputs]
            lane.target.shortcuts.add(key, step._replace(inputs=inputs, result=None))
    return result


def _signature(x: Any, queue: cl.CommandQueue) -> Hashable:
    """All that checks and plans can know of an argument, or None if that is not simple to say."""
    kind = type(x)
    if isinstance(x, cla.Array):
        memory: Any = x.base_data
        plain = type(memory) is PooledBuffer or (type(memory) is cl.Buffer and memory.hostbuf is None)
        return (x.shape, x.strides, x.dtype, x.offset, memory.size) if plain and x.queue is queue else None
    if kind is float:
        return x.hex()  # which tells the zeros apart
    if x is None or kind in (int, bool, str, type) or isinstance(x, np.dtype):
        return kind, x
    return None
