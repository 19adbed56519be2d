"""Showing what a call would do."""

from __future__ import annotations

import contextvars
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from numpy.typing import DTypeLike

from clarray_ops.arguments.common import DType, Ints, Shape, integers, supported_dtype
from clarray_ops.plan.schedule import Launch

MOST_AXES = 64  # as in NumPy

# While this is set, dispatch returns a Plan in place of a result.
explaining = contextvars.ContextVar("explaining", default=False)


@dataclass(frozen=True, init=False)
class ArraySpec:
    """Stands in `explain` for a C-contiguous array on the default device."""

    __module__ = "clarray_ops"
    shape: Shape
    dtype: DType

    def __init__(self, shape: Ints, dtype: DTypeLike) -> None:
        lengths = integers("ArraySpec", "shape", shape)
        if any(n < 0 for n in lengths):
            raise ValueError(f"ArraySpec: shape {lengths} has a negative length")
        if len(lengths) > MOST_AXES:
            raise ValueError(f"ArraySpec: an array has at most {MOST_AXES} axes, not {len(lengths)}")
        object.__setattr__(self, "shape", lengths)
        object.__setattr__(self, "dtype", supported_dtype("ArraySpec", dtype))


@dataclass(frozen=True, repr=False)
class Plan:
    """The result's shape and dtype, the back end ("opencl" or "numpy"), why that one, and its launches."""

    __module__ = "clarray_ops"
    shape: Shape
    dtype: DType
    backend: str
    reason: str
    launches: list[Launch]

    def __repr__(self) -> str:
        rows = [(one.kernel, one.variant, f"{one.groups} x {one.group_size}") for one in self.launches]
        table = [("kernel", "variant", "groups x size"), *rows] if rows else []
        lines = [f"  {kernel:<18} {variant:<14} {size}" for kernel, variant, size in table]
        return "\n".join([f"{self.shape} {self.dtype} by {self.backend}: {self.reason}", *lines])


def explain(function: Callable[..., Any], /, *args: Any, **keywords: Any) -> Plan:
    """Check a call and show its kernels, without building, allocating or running anything.

    It raises what the call would raise. An `ArraySpec` may take the place of any array.

    >>> plan = clo.explain(clo.reduce_sum, clo.ArraySpec((4096, 4096), "float32"), axis=0)
    >>> plan.shape, plan.backend, plan.launches[0].variant
    ((4096,), 'opencl', 'column')
    """
    if not str(getattr(function, "__module__", "")).startswith("clarray_ops.ops."):
        raise TypeError(f"explain: expected an operation such as clarray_ops.resize, not {function!r}")
    token = explaining.set(True)
    try:
        plan = function(*args, **keywords)
    finally:
        explaining.reset(token)
    if not isinstance(plan, Plan):
        raise TypeError(f"explain: {function.__name__} works on shapes alone, so it has no plan")
    return plan
