"""Showing what a call would do."""

from __future__ import annotations

import contextvars
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pyopencl.array as cla
from numpy.typing import DTypeLike

from clarray_ops.arguments.common import DType, Ints, Shape, new_shape, shape_of, supported_dtype
from clarray_ops.dispatch import lazy
from clarray_ops.plan.layout import Layout
from clarray_ops.plan.schedule import Launch


@dataclass
class Trace:
    """The steps of the call that is being explained."""

    reasons: dict[str, str] = field(default_factory=dict)  # by back end; a step that does no work has ""
    launches: list[Launch] = field(default_factory=list)

    def note(self, backend: str, reason: str, launches: list[Launch] | None = None) -> None:
        self.reasons.setdefault(backend, reason)
        self.launches += launches or []


# While this is set, dispatch notes each step in it, and gives a Placeholder for each new array.
explaining: contextvars.ContextVar[Trace | None] = contextvars.ContextVar("explaining", default=None)


@dataclass(frozen=True, init=False)
class ArraySpec:
    """Stands in `explain` for a C-contiguous array on the default device."""

    __module__ = "clarray_ops"
    shape: Shape
    dtype: DType

    def __init__(self, shape: Ints, dtype: DTypeLike) -> None:
        object.__setattr__(self, "shape", new_shape("ArraySpec", shape))
        object.__setattr__(self, "dtype", supported_dtype("ArraySpec", dtype))


@dataclass(frozen=True, eq=False)
class Placeholder:
    """An array that a call which is only explained does not make."""

    layout: Layout
    like: cla.Array | None = None  # an array on its queue, unless that is the default one
    on_host: bool = False

    @property
    def shape(self) -> Shape:
        return self.layout.shape

    @property
    def dtype(self) -> DType:
        return self.layout.dtype

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return self.layout.size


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

    It raises what the call would raise, except for errors that lie in a device array's values. An `ArraySpec`
    may take the place of any array. Of several results, the plan has the first one's shape and dtype.

    >>> plan = clo.explain(clo.reduce_sum, clo.ArraySpec((4096, 4096), "float32"), axis=0)
    >>> plan.shape, plan.backend, plan.launches[0].variant
    ((4096,), 'opencl', 'column')
    """
    is_ours = str(getattr(function, "__module__", "")).startswith("clarray_ops.ops.")
    if not is_ours and getattr(function, "_is_fused", False) is not True:
        raise TypeError(
            f"explain: expected an operation such as clarray_ops.resize, or a fused one, not {function!r}"
        )
    if lazy.is_among((*args, *keywords.values())):
        raise TypeError(
            "explain: a Dask array has a plan for each chunk; give ArraySpec(x.chunksize, x.dtype)"
        )
    trace = Trace()
    result = with_value(explaining, trace, function, args, keywords)
    if not trace.reasons:
        raise TypeError(f"explain: {function.__name__} works on shapes alone, so it has no plan")
    result = result[0] if isinstance(result, tuple | list) else result
    if result is None:  # it changes its first argument
        result = args[0] if args else next(iter(keywords.values()))
    backend = next((name for name in ("numpy", "opencl") if name in trace.reasons), None)
    if backend is None:
        backend = "opencl" if isinstance(result, cla.Array | Placeholder | ArraySpec) else "numpy"
    reason = trace.reasons.get(backend, "it needs no kernel")
    return Plan(shape_of(result), result.dtype, backend, reason, trace.launches)


def with_value(
    variable: contextvars.ContextVar[Any], value: Any, function: Callable[..., Any], args: Sequence[Any],
    keywords: Mapping[str, Any],
) -> Any:  # fmt: skip
    """Call the function while the variable has that value. Not even Ctrl-C can leave it set."""
    context = contextvars.copy_context()
    context.run(variable.set, value)
    return context.run(function, *args, **keywords)


def note_no_work() -> None:
    trace = explaining.get()
    if trace:
        trace.note("", "")
