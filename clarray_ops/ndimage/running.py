"""From the arguments of a call to its recipe's steps, and from those to `bind`."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import pyopencl.array as cla
from numpy.typing import DTypeLike

from clarray_ops.arguments.components import Selection
from clarray_ops.arguments.formulas import Formula
from clarray_ops.arguments.ndimage.common import is_array
from clarray_ops.arguments.ndimage.steps import OPERANDS, OPTIONAL, Repeated, Step, converged, evaluate
from clarray_ops.arguments.resampling import Resampling
from clarray_ops.arguments.stencils import Stencil
from clarray_ops.arguments.warps import Warp
from clarray_ops.dispatch.bind import bind
from clarray_ops.dispatch.device import on_host, values_of
from clarray_ops.dispatch.lazy import Lazy, interop
from clarray_ops.dispatch.operands import Out, operand, writable
from clarray_ops.dispatch.views import as_ours
from clarray_ops.ops.logic import array_equal
from clarray_ops.primitives.label import Select
from clarray_ops.primitives.map import Elementwise
from clarray_ops.primitives.resample import Resample
from clarray_ops.primitives.stencil import Filter
from clarray_ops.primitives.warp import Interpolate

MOST_LAZY_ITERATIONS = 4096  # more reach so far that they are one task, which can stop early

Modes: TypeAlias = str | Sequence[str]
Output: TypeAlias = Out | DTypeLike  # an array to fill, or the result's dtype

_PRIMITIVES: dict[type, Any] = {
    Formula: Elementwise,
    Resampling: Resample,
    Selection: Select,
    Stencil: Filter,
    Warp: Interpolate,
}


def run(recipe: Callable[..., Step], *args: Any, **keywords: Any) -> Any:
    """The function that has the recipe's name and signature."""
    name, given = f"ndimage.{recipe.__name__}", dict(zip(_parameters(recipe), args, strict=False)) | keywords
    given = {key: argument(name, key, x) for key, x in given.items()}
    return bound(name, recipe(**given), given["output"])


def argument(name: str, key: str, x: Any) -> Any:
    """As a recipe takes it."""
    if key == "output":
        return writable(name, x, "output") if isinstance(x, Lazy) or is_array(x) else x
    if key not in OPERANDS or (x is None and key in OPTIONAL):
        return on_host(name, x)
    return as_ours(operand(name, x)) if isinstance(x, cla.Array) and key == "matrix" else operand(name, x)


def bound(name: str, step: Step, output: Any = None) -> Any:
    """`output` is the last step's to fill, if it is an array."""
    inputs = [
        evaluate(x, functools.partial(_apply, name), functools.partial(_repeat, name)) for x in step.inputs
    ]
    return _apply(
        name, step.request, inputs, output if isinstance(output, Lazy) or is_array(output) else None
    )


def _apply(name: str, request: Any, inputs: list[Any], out: Any = None) -> Any:
    return bind(_PRIMITIVES[type(request)](request._replace(name=name)), *inputs, out=out, scalar=False)


def _repeat(name: str, node: Repeated, inputs: list[Any]) -> Any:
    function = functools.partial(
        converged,
        functools.partial(_apply, name),
        functools.partial(_are_equal, name),
        node.step.request,
        node.times,
    )
    if not any(isinstance(x, Lazy) for x in inputs):
        return function(*inputs)
    if node.times is None or node.times > MOST_LAZY_ITERATIONS:
        return interop("binding").in_one_task(name, function, inputs, node.dtype)
    (x, *others), request = inputs, node.step.request
    for done in range(0, node.times, request.iterations):
        x = _apply(
            name, request._replace(iterations=min(request.iterations, node.times - done)), [x, *others]
        )
    return x


def _are_equal(name: str, a: Any, b: Any) -> bool:
    return bool(values_of(name, array_equal(a, b)))


@functools.cache
def _parameters(recipe: Callable[..., Step]) -> tuple[str, ...]:
    return tuple(inspect.signature(recipe).parameters)
