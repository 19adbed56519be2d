"""Einstein's summation."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from clarray_ops.arguments.common import (
    DType,
    broadcasts_to,
    check_cast,
    check_casting,
    check_out,
    drops_imaginary,
    memory_order,
    shape_of,
    supported_dtype,
    warn_of_discard,
)
from clarray_ops.arguments.einsum import (
    NAME,
    Equation,
    Labels,
    equation_of,
    numpys_path,
    path_of,
    shaped_like,
    split_arguments,
)
from clarray_ops.core.elements import FLOAT16, FLOAT32
from clarray_ops.core.ordering import laid_out
from clarray_ops.dispatch.allocation import empty_beside
from clarray_ops.dispatch.bind import as_scalar
from clarray_ops.dispatch.calls import operation
from clarray_ops.dispatch.lazy import require_concrete
from clarray_ops.dispatch.operands import Operand, Out, exact_layout, operand, output
from clarray_ops.dispatch.views import element_of, viewed
from clarray_ops.errors import named
from clarray_ops.hints import Result
from clarray_ops.ops.assignment import assign, beside
from clarray_ops.ops.copies import converted
from clarray_ops.ops.tensors import Contraction, Tensor


@operation
def einsum(
    *operands: Any, out: Out = None, optimize: Any = False, dtype: DTypeLike | None = None,
    order: str | None = "K", casting: Any = "safe",
) -> Result:  # fmt: skip
    """`numpy.einsum`. It contracts pairs in the order of `einsum_path`, without `optimize` too.

    >>> np.einsum("ij,j->i", clo.asarray([[1, 2], [3, 4]]), [10, 1])
    Array([12, 34])
    """
    subscripts, given = split_arguments(operands)
    arrays = [operand(NAME, x) for x in given]
    target: Any = output(NAME, out)
    everything = arrays if target is None else [*arrays, target]
    require_concrete(everything)
    equation = equation_of(subscripts, tuple(map(shape_of, arrays)), optimize is not False)
    tensors, order = list(map(Tensor, arrays, equation.inputs)), memory_order(NAME, order)
    wanted = None if dtype is None else supported_dtype(NAME, dtype)
    check_casting(NAME, casting)
    check_cast(NAME, arrays[0].dtype, arrays[0].dtype, casting)
    inputs, kept = [_moving(x) for x in tensors], _kept(equation)
    path = path_of(inputs, kept, equation.lengths, optimize)
    if len(arrays) == 1 and target is None and len(equation.output) == len(equation.lengths):
        return _view(tensors[0], equation.output)

    loop = np.result_type(*{x.dtype for x in everything}) if wanted is None else wanted
    _check_casts(arrays, target, loop, casting)
    shape = equation.shape
    if target is not None and not (target.ndim == len(shape) and broadcasts_to(shape, shape_of(target))):
        check_out(NAME, target, shape, None)
    if order == "A":
        order = "F" if all(exact_layout(NAME, x).transposed.c_contiguous for x in arrays) else "C"
    if 0 in equation.lengths.values():
        if target is None:
            zeros = empty_beside(NAME, laid_out(order, shape, loop), arrays)
            assign(NAME, zeros, 0)
            return as_scalar(zeros)
        assign(NAME, target, 0)
        return target

    factors = [x.seen_as(labels) for x, labels in zip(tensors, inputs, strict=True)]
    factors = [Tensor(_prepared(x.array, loop, everything), x.labels) for x in factors]
    work, kept = FLOAT32 if loop == FLOAT16 else loop, kept[::-1] if order == "F" else kept
    fits = target is not None and target.shape == shape and target.dtype == loop == work
    into = Tensor(target, equation.output).seen_as(kept).array if fits else None
    found = Contraction(work, "K" if order == "K" else "C").along(path, factors, kept, into)
    if found.array is into:
        return target
    result = Tensor(converted(NAME, found.array, loop, "K", copy=False), kept).seen_as(equation.output).array
    if target is None:
        return as_scalar(result) if found.labels == () == equation.output else result
    assign(NAME, target, result)
    return target


@named
def einsum_path(*operands: Any, optimize: Any = "greedy", einsum_call: bool = False) -> Any:
    """`numpy.einsum_path`, which needs only the shapes.

    >>> np.einsum_path("ij,jk,k", clo.ones((9, 9)), clo.ones((9, 9)), clo.ones(9))[0]
    ['einsum_path', (1, 2), (0, 1)]
    """
    has_text = bool(operands) and isinstance(operands[0], str)
    places = range(1, len(operands)) if has_text else range(0, len(operands) - 1, 2)
    arrays = {k: operand("einsum_path", operands[k]) for k in places}
    shapes = {k: exact_layout("einsum_path", x).shape for k, x in arrays.items()}
    given = [shaped_like(shapes[k]) if k in shapes else x for k, x in enumerate(operands)]
    found = numpys_path(*given, optimize=optimize, einsum_call=einsum_call)
    return (list(arrays.values()), found[1]) if einsum_call else found


def _moving(x: Tensor) -> Labels:
    """Its distinct labels, without those along which it is broadcast."""
    return tuple([label for label, n in x.lengths.items() if n != 1])


def _kept(equation: Equation) -> Labels:
    return tuple([label for label in equation.output if equation.lengths[label] != 1])


def _view(x: Tensor, labels: Labels) -> Any:
    """What sums nothing of one operand. As in NumPy, `dtype` and `order` have no say."""
    if not labels:
        return element_of(NAME, x.array)
    return viewed(NAME, x.array, lambda v: v[...]) if labels == x.labels else x.seen_as(labels).array


def _check_casts(arrays: Sequence[Operand], target: Operand | None, loop: DType, casting: Any) -> None:
    """NumPy reads `out` too."""
    casts = [(x.dtype, loop) for x in arrays]
    casts += [] if target is None else [(loop, target.dtype), (target.dtype, loop)]
    for cast in casts:
        check_cast(NAME, *cast, casting)
    if any(drops_imaginary(x.dtype, loop) for x in arrays):
        warn_of_discard(NAME)


def _prepared(x: Operand, loop: DType, others: Sequence[Operand]) -> Any:
    """Where the others are. Steps work in float32 for float16, so what that rounds is rounded first."""
    x = beside(NAME, x, others)
    return converted(NAME, x, loop, "K") if loop == FLOAT16 and not np.can_cast(x.dtype, loop) else x
