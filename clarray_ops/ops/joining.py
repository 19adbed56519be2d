"""Joining arrays: one copy for each, or one formula for a few channels."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyopencl.array as cla
from numpy.typing import DTypeLike

from clarray_ops.arguments.common import (
    DType,
    Shape,
    axis_of,
    check_cast,
    check_out,
    shape_of,
    supported_dtype,
)
from clarray_ops.arguments.formulas import constant
from clarray_ops.core.elements import BOOL, BYTE, FLOAT16
from clarray_ops.core.layout import Layout
from clarray_ops.dispatch.allocation import empty_beside
from clarray_ops.dispatch.calls import operation
from clarray_ops.dispatch.operands import Data, Operand, Out, is_on_host, leader, may_overlap, operand, output
from clarray_ops.dispatch.staging import WEAK
from clarray_ops.dispatch.views import check_parts, sliced, viewed
from clarray_ops.errors import naming_errors
from clarray_ops.hints import Result
from clarray_ops.ops.assignment import assign
from clarray_ops.ops.lookups import profile_beside
from clarray_ops.ops.rules import chosen
from clarray_ops.ops.shapes import flattened
from clarray_ops.ops.ufuncs import equal
from clarray_ops.ops.universal import Steps

MOST_CHANNELS = 4


@operation
def concatenate(
    arrays: Sequence[Data], /, axis: int | None = 0, out: Out = None, *, dtype: DTypeLike | None = None,
    casting: Any = "same_kind",
) -> Result:  # fmt: skip
    """`numpy.concatenate`.

    >>> clo.concatenate([clo.arange(2), [7, 8]])
    Array([0, 1, 7, 8])
    """
    name = "concatenate"
    parts = _operands(name, arrays)
    if axis is None and isinstance(arrays, list | tuple):  # Python numbers take the arrays' precision
        given = [x if type(x) in WEAK else part.dtype for x, part in zip(arrays, parts, strict=True)]
        common = np.result_type(*given)
        parts = [operand(name, x, common) if type(x) in WEAK else parts[k] for k, x in enumerate(given)]
    return joined(name, parts, axis, out, dtype, casting)


@operation
def stack(
    arrays: Sequence[Data], axis: int = 0, out: Out = None, *, dtype: DTypeLike | None = None,
    casting: Any = "same_kind",
) -> Result:  # fmt: skip
    """`numpy.stack`.

    >>> clo.stack([clo.arange(2), [7, 8]], axis=1)
    Array([[0, 7],
           [1, 8]])
    """
    name = "stack"
    parts = _operands(name, arrays)
    shapes = dict.fromkeys(map(shape_of, parts))
    if len(shapes) > 1:
        raise ValueError(f"{name}: all arrays must have the same shape, not {' and '.join(map(str, shapes))}")
    axis = axis_of(name, axis, parts[0].ndim + 1)
    return joined(name, [sliced(name, x, axis, None) for x in parts], axis, out, dtype, casting)


@operation
def hstack(tup: Sequence[Data], *, dtype: DTypeLike | None = None, casting: Any = "same_kind") -> Result:
    """`numpy.hstack`.

    >>> clo.hstack([clo.arange(2), 7])
    Array([0, 1, 7])
    """
    parts = [viewed("hstack", x, np.atleast_1d) for x in _operands("hstack", tup)]
    return joined("hstack", parts, int(parts[0].ndim > 1), None, dtype, casting)


@operation
def vstack(tup: Sequence[Data], *, dtype: DTypeLike | None = None, casting: Any = "same_kind") -> Result:
    """`numpy.vstack`.

    >>> clo.vstack([clo.arange(2), [7, 8]])
    Array([[0, 1],
           [7, 8]])
    """
    parts = [viewed("vstack", x, np.atleast_2d) for x in _operands("vstack", tup)]
    return joined("vstack", parts, 0, None, dtype, casting)


@operation
def dstack(tup: Sequence[Data]) -> Result:
    """`numpy.dstack`."""
    return joined("dstack", [viewed("dstack", x, np.atleast_3d) for x in _operands("dstack", tup)], 2)


@operation
def column_stack(tup: Sequence[Data]) -> Result:
    """`numpy.column_stack`."""
    name = "column_stack"
    parts = [x if x.ndim > 1 else viewed(name, x, lambda v: np.atleast_2d(v).T) for x in _operands(name, tup)]
    return joined(name, parts, 1)


@operation
def append(arr: Data, values: Data, axis: int | None = None) -> Result:
    """`numpy.append`."""
    return joined("append", _operands("append", [arr, values]), axis)


def _operands(name: str, arrays: Any) -> list[Operand]:
    if not hasattr(arrays, "__getitem__"):
        raise TypeError(
            f"{name}: the arrays must be in a sequence such as a list, not in a {type(arrays).__name__}"
        )
    check_parts(name, arrays)
    parts = [operand(name, x) for x in arrays]
    if not parts:
        raise ValueError(f"{name}: it needs at least one array")
    return parts


def _are_channels(parts: list[Operand], shape: Shape, dtype: DType) -> bool:
    """Whether each is one of a few channels of a large result, whose bits a choice among them keeps."""
    if not 1 < len(parts) == shape[-1] <= MOST_CHANNELS or dtype in (BOOL, FLOAT16) or dtype.kind == "c":
        return False
    if any(not isinstance(x, cla.Array) or is_on_host(x) or x.shape[-1] != 1 for x in parts):
        return False
    if any(map(_is_transposed, parts)):
        return False
    profile = profile_beside(parts[0])
    has_dtype = profile.float64 or dtype != np.float64  # a copy needs none
    return has_dtype and math.prod(shape) >= profile.tuning.interleaved_elements


def _is_transposed(x: Any) -> bool:
    """A copy reads such a part in tiles, and a formula element by element."""
    strides = [abs(stride) for n, stride in zip(x.shape, x.strides, strict=True) if n > 1]
    return any(0 < stride < strides[-1] for stride in strides)


def _interleaved(name: str, parts: list[Operand], shape: Shape, dtype: DType) -> Any:
    """One formula, which writes whole vectors where a copy of each part would write single elements."""
    steps = Steps(name)
    term, *others = [steps.term(x, dtype) for x in parts]
    channel = steps.term(np.arange(len(parts), dtype=BYTE))
    for k, other in enumerate(others, 1):
        term = chosen(steps(equal, channel, constant(k, BYTE)), other, term)
    return steps.run(term, shape=shape, order="C")


def joined(
    name: str, parts: list[Operand], axis: Any, out: Out = None, dtype: Any = None, casting: Any = "same_kind"
) -> Any:
    if axis is None:
        parts, axis = [flattened(name, x) for x in parts], 0
    target, first = output(name, out), shape_of(parts[0])
    if target is not None and dtype is not None:
        raise TypeError(f"{name}: give out or dtype, not both")
    if not first:
        raise ValueError(f"{name}: 0-d arrays cannot be concatenated")
    axis = axis_of(name, axis, len(first))
    for number, shape in enumerate(map(shape_of, parts)):
        if len(shape) != len(first) or any(n != first[k] for k, n in enumerate(shape) if k != axis):
            raise ValueError(
                f"{name}: array {number} has shape {shape}, which does not fit {first} along axis {axis}"
            )
    shape = (*first[:axis], sum(shape_of(x)[axis] for x in parts), *first[axis + 1 :])
    check_out(name, target, shape, None)
    if dtype is None:
        dtype = np.result_type(*{x.dtype for x in parts}) if target is None else target.dtype
    dtype = supported_dtype(name, dtype)
    with naming_errors(name):
        for x in parts:
            check_cast(name, x.dtype, dtype, casting)

    operands = parts if target is None else [*parts, target]
    leader(name, operands)
    if target is None and _are_channels(parts, shape, dtype):
        return _interleaved(name, parts, shape, dtype)
    result = target
    if result is None or is_on_host(result) or any(may_overlap(name, x, result) for x in parts):
        result = empty_beside(name, Layout.contiguous(shape, dtype), operands)
    start = 0
    for x in parts:
        assign(name, sliced(name, result, axis, slice(start, start + x.shape[axis])), x)
        start += x.shape[axis]
    if target is None or result is target:
        return result
    assign(name, target, result)
    return target
