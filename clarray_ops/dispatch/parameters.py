"""Parameters that are data, such as matrices and boxes. New values of them stage and build nothing."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import numpy as np
import pyopencl.array as cla
from numpy.typing import NDArray

from clarray_ops.dispatch import lazy
from clarray_ops.dispatch.calls import operation
from clarray_ops.dispatch.config import backend
from clarray_ops.dispatch.explaining import ArraySpec, Placeholder
from clarray_ops.dispatch.labelled import unlabelled
from clarray_ops.dispatch.operands import holds_device_array
from clarray_ops.errors import REFUSALS, public_name, with_name
from clarray_ops.hints import Function, P, R, narrowed
from clarray_ops.modes import current
from clarray_ops.runtime.arrays import stream_of
from clarray_ops.runtime.buffers import Unmade
from clarray_ops.runtime.streams import Stream
from clarray_ops.runtime.transfers import send

Prepare: TypeAlias = Callable[[str, Any], NDArray[Any]]  # of the function's name and a host value


def operation_of_parameters(
    check: Callable[..., None] | None = None, /, **preparers: Prepare
) -> Callable[[Callable[P, R]], Function[P, R]]:
    """`operation`, for a function with such parameters.

    One that is given on the host is checked and made an ndarray by its preparer. Beside a device array it is
    then sent to that device, so that only its shape and dtype are in the call's signature. Before that,
    `check` sees all the arguments, for values that are wrong only beside the others.
    """

    def decorator(function: Callable[P, R]) -> Function[P, R]:
        name, staged = public_name(function), operation(function)
        names = list(inspect.signature(function).parameters)
        places = [(names.index(key), key, prepare) for key, prepare in preparers.items()]

        @functools.wraps(function)
        def public(*given: Any, **keywords: Any) -> Any:
            args = list(given)
            try:
                homes: list[tuple[Any, int | str]] = []
                values: list[Any] = []
                for place, key, prepare in places:
                    value = args[place] if place < len(args) else keywords.get(key)
                    if isinstance(value := unlabelled(value), cla.Array):
                        value = _as_it_was_given(value)
                    if type(value) is np.ndarray or (value is not None and _is_host_value(value)):
                        home: Any = args if place < len(args) else keywords
                        at = place if home is args else key
                        home[at] = value = prepare(name, value)
                        homes.append((home, at))
                        values.append(value)
                if values and (stream := _stream_beside((*given, *keywords.values()))):
                    if check:
                        check(*args, **keywords)
                    for (home, at), value in zip(homes, send(name, stream, values), strict=True):
                        home[at] = value
            except REFUSALS as error:
                raise with_name(name, error) from None
            return staged(*args, **keywords)

        return narrowed(public)

    return decorator


def _as_it_was_given(array: cla.Array) -> Any:
    """A fused function's NumPy argument is checked as it would be outside."""
    memory = array.__dict__["base_data"]
    host = memory.on_host(array) if isinstance(memory, Unmade) else None
    return array if host is None else host


def _stream_beside(values: Iterable[Any]) -> Stream | None:
    """Of the first device array. None if the call is only described, or stands for one on the host."""
    mode = current.get()
    if (mode is None or (mode.defers and not mode.explains)) and backend() != "numpy":
        for x in values:
            if isinstance(x := unlabelled(x), cla.Array) and not x.__dict__.get("_is_host_data"):
                return stream_of(x)
    return None


def _is_host_value(value: Any) -> bool:
    if isinstance(value, cla.Array | ArraySpec | Placeholder | lazy.Lazy):
        return False
    is_listed = isinstance(value, list | tuple)
    if is_listed and (holds_device_array(value) or any(isinstance(x, ArraySpec) for x in value)):
        return False
    return not lazy.is_among([value])
