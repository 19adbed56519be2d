"""Covariances and correlations."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from clarray_ops.arguments.common import (
    DType,
    check_real,
    real_dtype,
    real_number,
    shape_of,
    supported_dtype,
)
from clarray_ops.arguments.complex_parts import joined as complex_of
from clarray_ops.arguments.complex_parts import parts
from clarray_ops.arguments.formulas import Term
from clarray_ops.arguments.products import SUMMED, Product
from clarray_ops.core.elements import FLOAT32, FLOAT64
from clarray_ops.core.layout import Layout
from clarray_ops.dispatch.allocation import empty_beside
from clarray_ops.dispatch.bind import bind
from clarray_ops.dispatch.calls import operation
from clarray_ops.dispatch.device import on_host
from clarray_ops.dispatch.lazy import require_concrete
from clarray_ops.dispatch.operands import Data, Operand, operand, optional_operand
from clarray_ops.dispatch.reductions import average
from clarray_ops.dispatch.views import sliced, viewed
from clarray_ops.errors import warn
from clarray_ops.hints import Result
from clarray_ops.ops import ufuncs as u
from clarray_ops.ops.assignment import beside
from clarray_ops.ops.checking import evaluated, first_fault, summed
from clarray_ops.ops.copies import converted
from clarray_ops.ops.joining import joined
from clarray_ops.ops.products import matmul
from clarray_ops.ops.shapes import real
from clarray_ops.ops.universal import Steps
from clarray_ops.primitives.product import Contract


class WeightsShapeError(ValueError, RuntimeError):
    """There is not one weight for each observation. NumPy raises RuntimeError."""


@operation
def cov(
    m: Data, y: Data | None = None, rowvar: bool = True, bias: bool = False, ddof: int | None = None,
    fweights: Data | None = None, aweights: Data | None = None, *, dtype: DTypeLike | None = None,
) -> Result:  # fmt: skip
    """`numpy.cov`. It waits only to check weights that are on a device.

    >>> np.cov(clo.asarray([[0, 1, 2], [4, 2, 0]]))
    Array([[ 1., -2.],
           [-2.,  4.]])
    """
    name = "cov"
    lost = float(on_host(name, bias) == 0) if ddof is None else real_number(name, "ddof", on_host(name, ddof))
    if not lost.is_integer():
        raise ValueError(f"{name}: ddof must be a whole number, not {lost}")
    counts, trusts = optional_operand(name, fweights), optional_operand(name, aweights)
    given = [x for x in (counts, trusts) if x is not None]
    data, kind = _variables(name, m, y, rowvar, dtype, given)
    if not data.shape[0]:
        return empty_beside(name, Layout.contiguous((0, 0), FLOAT64), [data])
    if given:
        weights, whole, freedom = _weights(name, counts, trusts, int(data.shape[1]), lost)
        kind = np.promote_types(kind, FLOAT64)
        sums = _weighted_scatter(name, data, kind, beside(name, weights, [data]), whole)
    else:
        sums, freedom = _scatter(name, data, kind), _freedom(name, data, lost)
    steps = Steps(name)
    divisor = steps.term(freedom, real_dtype(sums.dtype))
    term = _by_parts(lambda part: steps(u.divide, part, divisor), steps.term(sums))
    return steps.run(term.cast(kind), order="C", scalar=False)


@operation
def corrcoef(
    x: Data, y: Data | None = None, rowvar: bool = True, *, dtype: DTypeLike | None = None
) -> Result:
    """`numpy.corrcoef`.

    >>> np.corrcoef(clo.asarray([0, 1, 2]), [4, 2, 0]).round(9)
    Array([[ 1., -1.],
           [-1.,  1.]])
    """
    name = "corrcoef"
    data, kind = _variables(name, x, y, rowvar, dtype, [])
    if not data.shape[0]:
        return empty_beside(name, Layout.contiguous((0, 0), FLOAT64), [data])
    _freedom(name, data, 1)  # it cancels
    sums, steps = _scatter(name, data, kind), Steps(name)
    term = steps.term(sums)
    if not sums.ndim:
        return steps.run(steps(u.divide, term, term).cast(kind))
    squares = viewed(name, real(sums), np.diagonal)
    down, across = (steps(u.sqrt, steps.term(x)) for x in (sliced(name, squares, 1, None), squares))

    def correlation(part: Term) -> Term:
        ratio = steps(u.divide, steps(u.divide, part, down), across)
        return steps(u.minimum, steps(u.maximum, ratio, -1), 1)

    return steps.run(_by_parts(correlation, term).cast(kind), order="C")


def _variables(
    name: str, m: Data, y: Data | None, rowvar: Any, dtype: Any, others: list[Operand]
) -> tuple[Any, DType]:
    """One matrix with a row for each, and the result's dtype."""
    arrays = [operand(name, m), *([] if y is None else [operand(name, y)])]
    require_concrete([*arrays, *others])
    for x in arrays:
        if x.ndim > 2:
            raise ValueError(f"{name}: the data may have two axes at most, not shape {shape_of(x)}")
    kind = (
        np.result_type(FLOAT64, *[x.dtype for x in arrays]) if dtype is None else supported_dtype(name, dtype)
    )
    if kind.kind not in "fc":
        raise TypeError(f"{name}: dtype must be a float or complex one, not {kind}")
    rows = [viewed(name, x, np.atleast_2d) for x in arrays]
    if not on_host(name, rowvar):  # a vector is one variable, and so is a y of one row
        turns = arrays[0].ndim != 1, rows[-1].shape[0] != 1
        rows = [viewed(name, x, np.transpose) if turn else x for x, turn in zip(rows, turns, strict=False)]
    if len(rows) > 1 and rows[0].shape[0]:
        data = joined(name, rows, 0, dtype=kind, casting="unsafe")
    else:
        data = rows[0] if np.can_cast(rows[0].dtype, kind) else converted(name, rows[0], kind, "K")
    return beside(name, data, [*arrays, *others]), kind


def _freedom(name: str, data: Operand, lost: float) -> float:
    if data.shape[1] <= lost:
        warn(f"{name}: degrees of freedom <= 0, with {data.shape[1]} observations", RuntimeWarning)
    return max(int(data.shape[1]) - lost, 0.0)


def _weights(
    name: str, counts: Operand | None, trusts: Operand | None, length: int, lost: float
) -> tuple[Any, Any, Any]:
    """The product of fweights and aweights, its sum, and the degrees of freedom."""
    given = {key: x for key, x in (("fweights", counts), ("aweights", trusts)) if x is not None}
    for key, x in given.items():
        check_real(name, key, x)
        if x.shape != (length,):
            raise WeightsShapeError(f"{name}: {key} has shape {shape_of(x)}, for {length} observations")
    steps = Steps(name)
    terms = [steps.term(x, FLOAT64) for x in given.values()]
    faults: dict[Exception, Term] = {}
    if counts is not None:
        broken = steps(u.not_equal, terms[0], steps(u.rint, terms[0]))
        faults[TypeError(f"{name}: fweights must be whole numbers")] = broken
    for key, term in zip(given, terms, strict=True):
        faults[ValueError(f"{name}: {key} must not be negative")] = steps(u.less, term, 0)
    if (fault := first_fault(steps, list(faults.values()))) is not None:
        raise list(faults)[fault]

    product = functools.reduce(functools.partial(steps, u.multiply), terms)
    weights, sums = evaluated(steps, product), Steps(name)
    whole, bias = summed(name, weights), sums.term(lost)
    if trusts is not None and lost:
        trusted = summed(name, evaluated(steps, steps(u.multiply, product, terms[-1])))
        bias = sums(u.divide, sums(u.multiply, bias, sums.term(trusted)), sums.term(whole))
    freedom = sums(u.subtract, sums.term(whole), bias)
    fault = first_fault(sums, [sums(u.equal, sums.term(whole), 0), sums(u.less_equal, freedom, 0)])
    if fault == 0:
        raise ZeroDivisionError(f"{name}: the weights add up to zero")
    if fault == 1:
        warn(f"{name}: degrees of freedom <= 0, with these weights and ddof={lost:g}", RuntimeWarning)
        return weights, whole, 0.0
    return weights, whole, evaluated(sums, freedom)


def _scatter(name: str, data: Operand, kind: DType) -> Any:
    """The sums of products of deviations. float16 is worked in float32."""
    work = np.promote_types(kind, FLOAT32)
    means = average(name, "mean", data, 1, work, None, 0, True, True) if data.size else 0
    deviations: Any = u.subtract(data, means, dtype=work)
    return _products(name, deviations, deviations)


def _weighted_scatter(name: str, data: Operand, work: DType, weights: Operand, whole: Operand) -> Any:
    steps = Steps(name)
    sums = steps.term(matmul(data, weights, dtype=work))
    means = steps.run(_by_parts(lambda part: steps(u.divide, part, steps.term(whole)), sums))
    deviations = u.subtract(data, sliced(name, means, 1, None))
    return _products(name, deviations, u.multiply(deviations, weights))


def _products(name: str, a: Operand, b: Operand) -> Any:
    """Of each row of `a` with the conjugate of each row of `b`. A single one comes without axes."""
    count = int(a.shape[0])
    request = Product(name, (count, count), a.dtype, (1, SUMMED), (0, SUMMED), a.dtype.kind == "c")
    return viewed(name, bind(Contract(request), b, a), np.squeeze)


def _by_parts(function: Callable[[Term], Term], x: Term) -> Term:
    return complex_of(*map(function, parts(x))) if x.dtype.kind == "c" else function(x)
