"""`ufunc.at`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from clarray_ops.arguments.common import (
    DType,
    check_broadcast,
    drops_imaginary,
    shape_of,
    warn_of_discard,
)
from clarray_ops.arguments.formulas import POSITION, Rule, constant, input_term
from clarray_ops.arguments.indexing import dense_shape
from clarray_ops.arguments.segments import Fold, Updates
from clarray_ops.core.elements import BOOL
from clarray_ops.dispatch.bind import bind
from clarray_ops.dispatch.config import backend
from clarray_ops.dispatch.formulas import Builder, loop_dtypes
from clarray_ops.dispatch.operands import Operand, indexable, may_overlap, operand
from clarray_ops.dispatch.precision import affordable
from clarray_ops.modes import current
from clarray_ops.ops.copies import converted
from clarray_ops.ops.folding import EXTREMES, LOGICAL, WRAPPING, total_in_any_order
from clarray_ops.ops.indexing import Selection, selection
from clarray_ops.ops.loops import loop_terms
from clarray_ops.ops.positions import INT32, INT64
from clarray_ops.ops.rules import chosen
from clarray_ops.ops.shapes import flattened
from clarray_ops.primitives.segment import Update
from clarray_ops.reference import segments
from clarray_ops.reference.results import cast

MOST_AXES_AT = 32  # NumPy crashes if the selection has more
_WHOLE = (*EXTREMES, np.floor_divide, np.remainder, np.fmod, np.power)  # which have loops for integers


def update_at(name: str, function: np.ufunc, rule: Rule, a: Any, index: Any, given: Sequence[Any]) -> None:
    """`given` holds the values, if the ufunc is binary."""
    whole = indexable(name, a)
    values = [_values(name, function, whole, x) for x in given]
    dtypes = _loop(name, function, whole, values)
    found = selection(whole, index)
    target, positions = found.view, _positions(name, found, all(x.size == 1 for x in values))
    dense = dense_shape(shape_of(target), shape_of(positions), found.axes, found.place)
    for x in values:
        check_broadcast(name, "the value", shape_of(x), dense)
    if 0 in dense:
        return
    if len(dense) + (not positions.ndim) > MOST_AXES_AT:
        raise ValueError(f"{name}: the indices select {len(dense)} axes, more than NumPy takes here")
    if drops_imaginary(dtypes[-1], target.dtype):
        warn_of_discard(name)

    values = [_apart(name, x, dtypes[1], target) for x in values]
    fold = _fold(name, function, rule, target.dtype, values, dtypes)
    repeats = found.mask is None and positions.size > 1
    request = Updates(name, shape_of(target), target.dtype, found.axes, found.place, fold, repeats)
    operands: list[Any] = [target, positions, *values]
    if all(isinstance(x, np.ndarray) for x in operands) and backend() != "opencl" and current.get() is None:
        segments.update(request, *operands)  # `bind` would copy the whole target
    else:
        bind(Update(request), *operands, out=target)


def _values(name: str, function: np.ufunc, target: Operand, given: Any) -> Operand:
    """A Python number is not weak here. NumPy would take uint64 and signed integers through float64."""
    values, dtype = operand(name, given), target.dtype
    loop = loop_dtypes(name, function, (dtype, values.dtype, None))[0]
    if loop.kind != "f" or {dtype.kind, values.dtype.kind} != {"i", "u"}:
        return values
    fits = type(given) is int and 0 <= given <= np.iinfo(dtype).max
    if function not in (np.add, np.subtract, np.multiply) and not (fits and function in _WHOLE):
        return values
    return cast(values, dtype) if isinstance(values, np.ndarray) else converted(name, values, dtype, "K")


def _loop(name: str, function: np.ufunc, target: Operand, values: Sequence[Operand]) -> list[DType]:
    if function in LOGICAL:
        return [BOOL] * 3
    dtypes = loop_dtypes(name, function, (target.dtype, *[x.dtype for x in values], None))
    return [affordable(name, dtype, target.dtype, [target, *values]) for dtype in dtypes]


def _positions(name: str, found: Selection, is_uniform: bool) -> Any:
    """With the same value for all, nothing depends on a mask's count, so there is no need to wait for it."""
    mask = found.mask
    if not found.picks:
        return np.zeros((), INT32)
    if mask is None or not is_uniform or isinstance(mask, np.ndarray):
        return found.positions()
    formula, dtype = Builder(name), INT32 if mask.size <= np.iinfo(INT32).max else INT64
    return formula.run(chosen(formula.term(flattened(name, mask)), POSITION.cast(dtype), constant(-1, dtype)))


def _apart(name: str, values: Operand, loop: DType, target: Operand) -> Any:
    """The values where the updates cannot change them, and no wider than the device need take them."""
    if isinstance(values, np.ndarray):
        return values if np.can_cast(values.dtype, loop) or values.dtype.kind in "iu" else cast(values, loop)
    return converted(name, values, None, "K") if may_overlap(name, values, target) else values


def _fold(
    name: str,
    function: np.ufunc,
    rule: Rule,
    dtype: DType,
    values: Sequence[Operand],
    dtypes: Sequence[DType],
) -> Fold:
    formula, loop = Builder(name), dtypes[0]
    terms = [formula.term(x) for x in (np.empty((), dtype), *values)]
    step = loop_terms(formula, [rule], terms, dtypes, None)[0].cast(dtype)
    if not values:
        return Fold(function, step)
    # NumPy casts after every step. Unless that only rounds or wraps, the order of the steps shows.
    is_free = loop == dtype or function in LOGICAL or (loop.kind == dtype.kind and loop.kind in "fc")
    is_free |= loop.kind in "iu" and dtype.kind in "iu" and function in WRAPPING
    is_guarded = not is_free and function in EXTREMES and dtype.kind in "iu" and loop.kind != "c"
    if not (is_free or is_guarded):
        return Fold(function, step)
    return Fold(
        function, step, total_in_any_order(name, rule, loop, input_term(0, values[0].dtype)), is_guarded
    )
