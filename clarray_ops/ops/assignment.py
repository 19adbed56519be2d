"""Writing values into an array that exists."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from clarray_ops.arguments.common import (
    MOST_AXES,
    DType,
    check_broadcast,
    check_cast,
    drops_imaginary,
    shape_of,
    warn_of_discard,
)
from clarray_ops.arguments.formulas import Term
from clarray_ops.arguments.reductions import mask_argument
from clarray_ops.core.layout import Layout
from clarray_ops.dispatch.allocation import empty_beside
from clarray_ops.dispatch.calls import Operation, call, operation_of_numbers
from clarray_ops.dispatch.formulas import Builder
from clarray_ops.dispatch.operands import Data, Operand, is_on_host, operand, writable
from clarray_ops.dispatch.staging import WEAK, note_number
from clarray_ops.dispatch.views import viewed
from clarray_ops.errors import naming_errors
from clarray_ops.modes import leave_staging
from clarray_ops.ops.rules import chosen
from clarray_ops.reference.results import cast


def assign(name: str, target: Operand, value: Any, where: Operand | None = None) -> None:
    """`target[...] = value`, for a target that has been found writable."""
    call(_ASSIGN, (name, target, value, where))


def _assign(name: str, target: Operand, value: Any, where: Operand | None) -> None:
    source, shape = as_assigned(name, value, target.dtype, target.ndim), shape_of(target)
    check_broadcast(name, "the value", shape_of(source), shape)
    if isinstance(source, np.ndarray) and source.itemsize > target.dtype.itemsize:
        source = cast(source, target.dtype)  # less to upload, and the device need not have the wider dtype
    formula = Builder(name)
    term = formula.term(source, target.dtype)
    formula.run(term if where is None else masked(formula, term, where, target), target, shape=shape)


_ASSIGN = Operation("assignment", _assign, binds_numbers=True)


def as_assigned(name: str, value: Any, dtype: DType, ndim: int = MOST_AXES) -> Operand:
    """Python's values must fit `dtype`. An array loses its leading axes of length 1 beyond `ndim`."""
    if isinstance(value, (*WEAK, np.generic, str)) or value is None:
        if isinstance(value, np.complexfloating) and dtype.kind != "c":
            leave_staging()  # NumPy warns
        element = np.empty((), dtype)
        with naming_errors(name):
            element[()] = value
        return note_number(value, element)
    source = operand(name, value, dtype)
    if drops_imaginary(source.dtype, dtype):
        warn_of_discard(name)
    return source if isinstance(value, list | tuple) else trimmed(name, source, ndim)


def trimmed(name: str, source: Operand, ndim: int) -> Operand:
    extra = source.ndim - ndim
    if extra > 0 and set(source.shape[:extra]) == {1}:
        source = viewed(name, source, lambda x: x[(0,) * extra + (...,)])
    return source


def beside(name: str, source: Operand, others: Sequence[Operand]) -> Operand:
    """Host data is uploaded if one of the others is on a device, so that the work on it is done there."""
    if not is_on_host(source) or all(map(is_on_host, others)):
        return source
    copy: Operand = empty_beside(name, Layout.contiguous(shape_of(source), source.dtype), others)
    assign(name, copy, source)
    return copy


def masked(formula: Builder, term: Term, where: Operand, target: Operand) -> Term:
    """The term where the mask is true, and elsewhere what the target holds."""
    return chosen(formula.term(where), formula.term(term, target.dtype), formula.term(target))


def mask_operand(name: str, where: Any) -> Operand | None:
    """None if it selects everything."""
    given = mask_argument(where)
    mask = None if given is None else operand(name, given)
    if mask is not None and mask.dtype.kind != "b":
        raise TypeError(f"{name}: where must be of dtype bool, not {mask.dtype}")
    return mask


@operation_of_numbers
def copyto(dst: Data, src: Data, casting: Any = "same_kind", where: Data = True) -> None:
    """`numpy.copyto`."""
    name = "copyto"
    target, mask = writable(name, dst), mask_operand(name, where)
    if type(src) in WEAK:
        source: Operand = np.empty((), target.dtype)
        with naming_errors(name):
            np.copyto(source, src, casting)  # type: ignore[arg-type]
        note_number(src, source)  # type: ignore[arg-type]
    else:
        source = operand(name, src)
        with naming_errors(name):
            check_cast(name, source.dtype, target.dtype, casting)
    if mask is not None:
        check_broadcast(name, "where", shape_of(mask), shape_of(target))
    assign(name, target, source, mask)
