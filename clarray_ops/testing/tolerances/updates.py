"""`ufunc.at` and `ufunc.reduceat`, which fold values into the elements of a result."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import DType
from clarray_ops.arguments.segments import LONGEST_ORDERED_RUN
from clarray_ops.arrays.protocols import UFUNCS
from clarray_ops.ops.special import SPELLINGS
from clarray_ops.reference.results import cast
from clarray_ops.reference.segments import later_values
from clarray_ops.testing.differences import Verdict, equal, within
from clarray_ops.testing.tolerances.common import (
    SUM_ROUNDINGS,
    Outcome,
    epsilon,
    magnitudes,
    unless_overflowing,
    widened,
)
from clarray_ops.testing.tolerances.elementwise import EXTREMES, error_scale, ulps_of


class _Folds(NamedTuple):
    function: np.ufunc
    loop: DType
    first: NDArray[Any]  # flat: what each element starts from, in the dtype that it has between steps
    owners: NDArray[Any]  # for each step, in order, its element
    values: list[NDArray[Any]]  # and its value, unless the ufunc is unary
    is_reordered: NDArray[np.bool_]  # of each element: whether its steps may be taken in another order


def _at(outcome: Outcome) -> list[Verdict]:
    function, data = _ufunc(outcome), outcome.data
    owners = np.asarray(np.arange(data.size).reshape(data.shape)[outcome.named["indices"]])
    values = [np.broadcast_to(x, owners.shape).ravel() for x in outcome.named.get("b", ())]
    loop = function.resolve_dtypes((data.dtype, *[x.dtype for x in values], None))[-1]
    is_long = np.bincount(owners.ravel(), minlength=data.size) > LONGEST_ORDERED_RUN
    return [_judged(outcome, _Folds(function, loop, data.ravel(), owners.ravel(), values, is_long))]


def _reduceat(outcome: Outcome) -> list[Verdict]:
    function, named, (found,) = _ufunc(outcome), outcome.named, outcome.found
    (axis,) = np.ravel(named.get("axis") or 0)
    kinds = (None if named.get("out") is None else found.dtype, outcome.data.dtype, None)
    asked = (named.get("dtype") and np.dtype(named["dtype"]), None, None)
    loop = function.resolve_dtypes(kinds, signature=asked, casting="unsafe", reduction=True)[0]
    data, starts = cast(outcome.data, loop), np.asarray(named["indices"], np.intp)
    counts, places = later_values(starts, data.shape[axis])
    owners = np.arange(found.size).reshape(found.shape).repeat(counts, axis).ravel()
    first, values = data.take(starts, axis).ravel(), [data.take(places, axis).ravel()]
    is_long = np.bincount(owners, minlength=found.size) > 1
    return [_judged(outcome, _Folds(function, loop, first, owners, values, is_long))]


def _ufunc(outcome: Outcome) -> np.ufunc:
    function: np.ufunc = getattr(outcome.reference, "__self__")  # noqa: B009
    return function


def _judged(outcome: Outcome, folds: _Folds) -> Verdict:
    """NumPy's result, unless a step is approximate or the order is free."""
    (found,), (expected,), name = outcome.found, outcome.expected, folds.function.__name__
    same = equal(found, expected, signed_zeros=name not in (*EXTREMES, "nextafter"))
    if folds.loop.kind not in "fc" or not same.wrong.any():
        return same
    is_narrowed = not outcome.has_float64 and np.finfo(folds.loop).bits == 64
    work = np.dtype(np.float32) if is_narrowed else folds.loop
    ulps = max(ulps_of(name, folds.loop, outcome.rounds_correctly), is_narrowed)
    is_total = name in ("add", "subtract", "multiply") and folds.first.dtype.kind in "fc" and not is_narrowed
    if not (is_total or ulps):
        return same
    exact, error = _total(folds) if is_total else _replayed(folds, ulps * epsilon(work))
    if found.dtype != folds.loop:
        error = error + float(np.finfo(folds.loop).eps) * magnitudes(exact)
    near = within(found, exact.reshape(found.shape), error.reshape(found.shape))
    is_free = folds.is_reordered.reshape(found.shape) | bool(ulps)
    return near._replace(wrong=same.wrong & (near.wrong | ~is_free))


def _total(folds: _Folds) -> tuple[NDArray[Any], NDArray[Any]]:
    """A sum is as accurate as a reduction. A product rounds once for each factor, or thrice if complex."""
    (values,), exact = folds.values, widened(folds.first.astype(folds.loop))
    folds.function.at(exact, folds.owners, widened(values))
    if folds.function is np.multiply:
        counts = np.bincount(folds.owners, minlength=exact.size)
        return exact, (3 if folds.loop.kind == "c" else 1) * counts * epsilon(folds.loop) * magnitudes(exact)
    size = magnitudes(folds.first) + np.bincount(folds.owners, magnitudes(values), exact.size)
    return exact, unless_overflowing(SUM_ROUNDINGS * epsilon(folds.loop) * size, size, folds.loop)


def _replayed(folds: _Folds, relative: float) -> tuple[NDArray[Any], NDArray[Any]]:
    """Step by step: each errs by itself, and carries on the error so far."""
    state, error = folds.first.copy(), np.zeros(folds.first.shape)
    order = np.argsort(folds.owners, stable=True)
    turns = np.arange(order.size) - np.searchsorted(folds.owners[order], folds.owners[order])
    shifts = np.array([0, -1, 1, -1j, 1j] if state.dtype.kind == "c" else [0, -1, 1])[:, None]
    for turn in range(turns.max(initial=-1) + 1):
        steps = order[turns == turn]
        own, values = folds.owners[steps], [x[steps] for x in folds.values]
        inputs = [cast(np.where(error[own] > 0, state[own] + shifts * error[own], state[own]), folds.loop)]
        results = folds.function(*inputs, *values)
        margin = relative * error_scale(folds.function.__name__, [*inputs, *values], results, folds.loop)
        state[own] = cast(results[0], state.dtype)
        ends = np.concatenate([cast(results + side * margin, state.dtype) for side in (-1, 1)])
        gaps = np.where(ends == state[own], 0, abs(widened(ends) - widened(state[own]))).max(axis=0)
        error[own] = np.where(np.isnan(gaps), np.where(error[own] > 0, np.inf, 0), gaps)
    return state, error


RULES: dict[str, Any] = {
    **{f"{name}.at": _at for name in (*[ufunc.__name__ for ufunc in UFUNCS], *SPELLINGS)},
    **{f"{ufunc.__name__}.reduceat": _reduceat for ufunc in UFUNCS},
}
