"""Showing what a call would do."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import pyopencl.array as cla

from clarray_ops.arguments.common import DType, Shape, shape_of
from clarray_ops.core.schedule import Launch
from clarray_ops.dispatch import lazy
from clarray_ops.dispatch.explaining import ArraySpec, Explanation, Placeholder
from clarray_ops.modes import current, with_value

_HOMES = tuple(
    f"clarray_ops.{package}."
    for package in ("ops", "fft", "linalg", "ndimage", "random", "segmentation", "vision")
)

# By the identity of one of NumPy's functions, the operation that it leads to. arrays/protocols.py sets it.
numpys_functions: Callable[[], Mapping[int, Callable[..., Any]]] = dict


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

    def _repr_html_(self) -> str:
        from clarray_ops.dispatch.markup import plan_card

        return plan_card(self)


def explain(function: Callable[..., Any], /, *args: Any, **keywords: Any) -> Plan:
    """Check a call and show its kernels, without building, allocating or running anything.

    The function is one of ours, a fused one, or one of NumPy's that runs on the device.
    It raises what the call would raise, except for errors that lie in a device array's values. An `ArraySpec`
    may take the place of any array. Of several results, the plan has the first one's shape and dtype.

    >>> plan = clo.explain(clo.reduce_sum, clo.ArraySpec((4096, 4096), "float32"), axis=0)
    >>> plan.shape, plan.backend, plan.launches[0].variant
    ((4096,), 'opencl', 'column')
    """
    is_ours = str(getattr(function, "__module__", "")).startswith(_HOMES)
    is_ours = is_ours or getattr(function, "_is_fused", False) is True
    ours = function if is_ours else numpys_functions().get(id(function))
    if ours is None:
        raise TypeError(
            f"explain: expected an operation such as clarray_ops.resize, or a fused one, not {function!r}"
        )
    if lazy.is_among((*args, *keywords.values())):
        raise TypeError(
            "explain: a Dask array has a plan for each chunk; give ArraySpec(x.chunksize, x.dtype)"
        )
    trace = Explanation()
    result = with_value(current, trace, ours, *args, **keywords)
    result = result[0] if isinstance(result, tuple | list) else result
    if result is None:  # it changes its first argument
        result = args[0] if args else next(iter(keywords.values()))
    if function.__name__ == "label" and isinstance(result, int):  # it fills its last argument
        result = keywords["output"] if "output" in keywords else args[-1]
    if not hasattr(result, "dtype"):
        raise TypeError(f"explain: {function.__name__} works on shapes alone, so it has no plan")
    backend = next((name for name in ("numpy", "opencl") if name in trace.reasons), None)
    if backend is None:
        backend = "opencl" if isinstance(result, cla.Array | Placeholder | ArraySpec) else "numpy"
    reason = trace.reasons.get(backend, "it needs no kernel")
    return Plan(shape_of(result), result.dtype, backend, reason, trace.launches)
