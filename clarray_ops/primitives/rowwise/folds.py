"""Reductions as terms. A fold is a term whose value comes from its argument's values all along the row.

There are four: two sums, and the extremes of integers. All else is arithmetic around them, so that reductions
of the same row share what they have in common, as a mean and a variance do.
"""

from __future__ import annotations

import functools
from typing import NoReturn

import numpy as np

from clarray_ops.arguments.common import DType
from clarray_ops.arguments.formulas import Rule, Term, constant
from clarray_ops.arguments.reductions import EXTREMES, Reduction
from clarray_ops.core.elements import BOOL, FLOAT32, FLOAT64, held_as, value_type

INT32, UINT32, UINT64 = map(np.dtype, ("i4", "u4", "u8"))
LONGEST_ROW = 2**24  # float32 counts its elements exactly
LONGEST_SPREAD = 2**16  # ... and adds the squares of a mean's error, of up to 16 units in the last place


def _only_on_a_device(*_: object) -> NoReturn:
    raise NotImplementedError


@functools.cache
def _rule(spelling: str) -> Rule:
    return Rule(_only_on_a_device, {"biuf": spelling})


SUM, WRAPPING, GREATEST, LEAST = (Rule(_only_on_a_device, {"biuf": "a"}) for _ in range(4))
WAYS = {SUM: "SUM", WRAPPING: "WRAPPING", GREATEST: "GREATEST", LEAST: "LEAST"}  # as in rowwise.h
LENGTH = Rule(_only_on_a_device, {"f": "a"})  # of the row. Its argument only has its dtype.


def folded(request: Reduction, x: Term, mask: Term | None, length: int) -> Term | None:
    """The reduction of rows of that many elements `x`. None if it has no such form."""
    op, result = request.op, request.dtype
    if request.before:
        x = applied(request.before, x)
    if request.centered or request.rule or "c" in (x.dtype.kind, result.kind):
        return None
    if request.skips_nan:
        is_number = _step("a == a", x, dtype=BOOL)
        mask = is_number if mask is None else _step("a & b", is_number, mask)
    if op in (*EXTREMES, "all", "any"):
        return _extreme(request, x.cast(result), mask)
    if request.initial is not None or result == BOOL:
        return None
    if op == "sum" and result.kind != "f":
        total = UINT32 if result.itemsize <= 4 else UINT64
        return _fold(WRAPPING, _where(mask, x.cast(result).cast(total), 0)).cast(result)
    if result.kind != "f" or (op == "mean" and not _has_mean(x.dtype, result, length)):
        return None
    if op in ("sum", "sum_square", "mean"):
        element = x if np.can_cast(x.dtype, result) else x.cast(result)
        terms = _where(mask, element.cast(held_as(result)), 0)
        if op == "mean":
            return _mean(terms, _count(mask, terms.dtype), element.dtype == terms.dtype).cast(result)
        return _fold(SUM, terms if op == "sum" else _step("a * a", terms)).cast(result)
    if op in ("var", "std", "norm") and request.ddof in (0, 1):
        work = np.result_type(x.dtype, result, FLOAT32)
        if op != "norm" and x.dtype == work == FLOAT32 and length > LONGEST_SPREAD:
            return None
        return _spread(request, _where(mask, x.cast(work), 0), mask, x.dtype == work).cast(result)
    return None


def _has_mean(data: DType, result: DType, length: int) -> bool:
    """A reduction's own kernels add integers of up to 32 bits exactly. Here only float64 can."""
    is_exact = data.itemsize == 8 or length << 8 * data.itemsize <= 2**53
    return data.kind == "f" or (result == FLOAT64 and is_exact)


def applied(term: Term, *args: Term) -> Term:
    """With those in place of its inputs."""
    return term.replacing({x: args[int(x.value)] for x in term.inputs()})


def _step(spelling: str, *args: Term | float, dtype: DType | None = None) -> Term:
    """Numbers have the dtype of the first argument, and so has the result unless it is given."""
    assert isinstance(args[0], Term)
    own = args[0].dtype
    terms = tuple([x if isinstance(x, Term) else constant(x, own) for x in args])
    return Term(_rule(spelling), dtype or own, terms)


def _fold(way: Rule, x: Term) -> Term:
    return Term(way, x.dtype, (x,))


def _where(mask: Term | None, x: Term, otherwise: float) -> Term:
    return x if mask is None else _step("convert_M(b) != (M)0 ? a : c", x, mask, otherwise)


def _count(mask: Term | None, dtype: DType) -> Term:
    if mask is None:
        return Term(LENGTH, dtype, (constant(0, dtype),))
    return _fold(WRAPPING, mask.cast(UINT32)).cast(dtype)


def _as(x: Term, dtype: DType) -> Term:
    """The same bits."""
    return _step(f"AS({value_type(dtype)}, n, a)", x, dtype=dtype)


def _extreme(request: Reduction, x: Term, mask: Term | None) -> Term | None:
    """A float is folded as an integer that has its order. A NaN wins, or for fmax and fmin it loses."""
    op, dtype = request.op, x.dtype
    way = GREATEST if op in ("max", "fmax", "any") else LEAST
    if dtype.kind != "f":
        if request.initial is not None:
            return None
        key = x.cast(dtype if dtype.itemsize >= 4 else INT32)
        return _fold(way, _where(mask, key, int(way is LEAST))).cast(dtype)  # only `all` and `any` are masked
    beaten = np.array(-np.inf if way is GREATEST else np.inf, dtype).tobytes()
    if mask is not None or request.initial not in (None, None if op[0] == "f" else beaten):
        return None
    x = x.cast(held_as(dtype))
    word = np.dtype(f"i{x.dtype.itemsize}")
    most = int(np.iinfo(word).max)
    turned = "a ^ (a >> (BITS - 1) & b)"
    of_nan = most if (way is GREATEST) == (op[0] != "f") else -most - 1
    is_number = _step("a == a", x, dtype=BOOL)
    key = _where(is_number, _step(turned, _as(x, word), most), of_nan)
    return _as(_step(turned, _fold(way, key), most), x.dtype).cast(dtype)


def _unscaled(x: Term, unit: Term | float) -> Term:
    """What only its roundings take past the largest float is that float."""
    limits = np.finfo(x.dtype)
    whole, nearly = (_step("a * b", y, unit) for y in (x, _step("a * b", x, 1 - 32 * float(limits.eps))))
    return _step("fabs(a) > c && fabs(b) <= c ? copysign(c, a) : a", whole, nearly, float(limits.max))


def _mean(x: Term, count: Term, may_overflow: bool) -> Term:
    """A second sum, of shrunken elements, serves where the first is out of range."""
    mean = _step("a / b", _fold(SUM, x), count)
    if not may_overflow:
        return mean
    shrunken = _step("a / b", _fold(SUM, _step("a * b", x, 2.0**-32)), count)
    return _step("fabs(a) <= c ? a : b", mean, _unscaled(shrunken, 2.0**32), float(np.finfo(x.dtype).max))


def _scale(x: Term, sign: int) -> Term:
    """A power of two, or for the sign -1 its inverse, after which the row's squares are well in range."""
    word, unit = np.dtype(f"i{x.dtype.itemsize}"), np.finfo(x.dtype).maxexp // 128
    peak = _as(_fold(GREATEST, _step("a & b", _as(x, word), int(np.iinfo(word).max))), x.dtype)
    scale = constant(2.0 ** (110 * unit * sign), x.dtype)
    for least, power in ((-80, 60), (-20, 0), (40, -50), (80, -100)):
        is_below = _step("a < b", peak, 2.0 ** (least * unit), dtype=BOOL)
        scale = _where(is_below, scale, 2.0 ** (power * unit * sign))
    return scale


def _spread(request: Reduction, x: Term, mask: Term | None, needs_scale: bool) -> Term:
    """The squares are taken about the mean, and the deviations' own sum makes up for its rounding.

    Where the elements are nearly equal, that would cancel most digits. But both sums are then exact, as whole
    numbers of units in the last place. So they are first moved to the float that is nearest the true mean.
    """
    scale, unit = (_scale(x, sign) if needs_scale else constant(1, x.dtype) for sign in (1, -1))
    scaled = _step("a * b", x, scale)
    if request.op == "norm":
        return _unscaled(_step("sqrt(a)", _fold(SUM, _step("a * a", scaled))), unit)
    count = _count(mask, x.dtype)
    middle = _step("a * b", _mean(x, count, needs_scale), scale)
    deviation = _where(mask, _step("a - b", scaled, middle), 0)
    squares, whole_drift = _fold(SUM, _step("a * a", deviation)), _fold(SUM, deviation)
    move = _step("(a + b / c) - a", middle, whole_drift, count)
    drift = _step("a - b * c", whole_drift, move, count)
    squares = _step("a - b * c", squares, move, _step("a + b", whole_drift, drift))
    squares = _step("a < (T)0 ? (T)0 : a", _step("a - b * (b / c)", squares, drift, count))
    variance = _step("a / fmax(b - c, (T)0)", squares, count, request.ddof)
    if request.op == "var":
        return _step("a * b * b", variance, unit)
    return _unscaled(_step("sqrt(a)", variance), unit)
