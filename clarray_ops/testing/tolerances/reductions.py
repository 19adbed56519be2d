"""Sums, products, means and spreads, running ones too.

NumPy's own functions lose more digits than the device may, so they are evaluated in its widest floats.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import DType, real_dtype, supported_dtype
from clarray_ops.arguments.reductions import NO_VALUE
from clarray_ops.reference.results import cast
from clarray_ops.testing.differences import Verdict, equal, unfit, within
from clarray_ops.testing.tolerances.common import (
    SUM_ROUNDINGS,
    Outcome,
    arithmetic,
    epsilon,
    magnitudes,
    unless_overflowing,
    widened,
)

_OUR_SUMS = ("reduce_sum", "reduce_sum_square", "reduce_mean")
_OURS = (*_OUR_SUMS, "reduce_prod", "var", "std")


class _Fold(NamedTuple):
    """A call whose arithmetic is in floats."""

    outcome: Outcome
    work: DType  # the result's dtype before it is cast to that of `out`
    terms: NDArray[Any]

    def sums(self, x: NDArray[Any]) -> NDArray[Any]:
        """Adds up, for each output, the entries of `x` that stand where its terms do."""
        name, named, shape = self.outcome.name, self.outcome.named, self.outcome.found[0].shape
        axis = named.get("axis", 0 if "." in name else None)  # as a ufunc's methods have it
        if name == "trace":
            return np.asarray(np.trace(x, **self.outcome.keywords("dtype", "out")))
        if named.get("include_initial"):
            return np.cumulative_sum(x, axis=axis, include_initial=True)
        if "cum" in name:
            return np.cumsum(x, axis if x.ndim else None).reshape(shape)
        axes = None if axis is None or not x.ndim else tuple(map(int, np.ravel(axis)))
        return np.reshape(np.sum(x, axes, where=np.asarray(named.get("where", True), np.bool_)), shape)

    @property
    def counts(self) -> NDArray[Any]:
        counted = self.terms == self.terms if self.outcome.name.startswith("nan") else True
        return self.sums(np.broadcast_to(counted, self.terms.shape).astype(np.float64)).clip(min=1)

    @property
    def underflow(self) -> NDArray[Any]:
        """What is lost, if any term is so small that its square or a difference's may be subnormal."""
        sizes, limits = magnitudes(self.terms), arithmetic(self.work)
        small = (sizes > 0) & (sizes < np.sqrt(limits.tiny) / limits.eps)
        return np.where(self.sums(small) > 0, self.counts * float(limits.tiny), 0)

    @property
    def initial(self) -> float:
        given = self.outcome.named.get("initial")
        return 0 if given is None or given is NO_VALUE else float(magnitudes(given))

    def exact(self) -> NDArray[Any]:
        outcome, keywords = self.outcome, self.outcome.keywords("dtype", "out")
        if outcome.name not in _OURS:
            return np.asarray(outcome.reference(widened(self.terms), **keywords))
        plain = outcome.expected[0]
        if plain.dtype != self.work:
            plain = np.asarray(outcome.reference(outcome.data, dtype=self.work, **keywords))
        if outcome.name not in _OUR_SUMS or epsilon(self.work) > epsilon(np.float64):
            return plain
        # The reference adds plainly in float64, which loses more than the device may.
        terms = widened(self.terms)
        total = self.sums(abs(terms) ** 2 if outcome.name == "reduce_sum_square" else terms)
        if self.initial:
            total = total + outcome.named["initial"]
        return np.where(np.isfinite(plain), total / (self.counts if "mean" in outcome.name else 1), plain)


def _sum_error(fold: _Fold, exact: NDArray[Any]) -> NDArray[Any]:
    name, sizes = fold.outcome.name, magnitudes(fold.terms)
    total = fold.sums(sizes**2 if name == "reduce_sum_square" else sizes) + fold.initial
    error = SUM_ROUNDINGS * epsilon(fold.work) * total + fold.underflow
    if name.endswith("mean"):  # it is scaled on the device, so only these float64 sizes can overflow
        return np.asarray(error / fold.counts)
    return unless_overflowing(error, total, fold.work)


def _product_error(fold: _Fold, exact: NDArray[Any]) -> NDArray[Any]:
    """A rounding for each factor, and up to four if it is complex."""
    error = 4 * (fold.counts + 1) * epsilon(fold.work) * magnitudes(exact)
    if fold.work.kind != "c":
        return np.asarray(error)
    # Whether an infinity times a number has a NaN part depends on the order.
    skipped = np.isnan(fold.terms) & fold.outcome.name.startswith("nan")
    is_finite = fold.sums(~np.isfinite(fold.terms) & ~skipped) == 0
    return np.where(is_finite & _stays_in_range(fold), error, np.inf)


def _stays_in_range(fold: _Fold) -> NDArray[Any]:
    """Whether a float64 product does, in whatever order it is taken."""
    sizes = magnitudes(fold.terms)
    powers, start = np.log2(np.where(sizes > 0, sizes, 1)), abs(np.log2(fold.initial or 1))
    reach = np.maximum(fold.sums(powers.clip(min=0)), -fold.sums(powers.clip(max=0))) + start
    return np.asarray(reach < -np.finfo(np.float64).minexp)


def _real_product(fold: _Fold) -> NDArray[Any]:
    """By logarithms, with the exponents kept apart as on the device, so nothing overflows on the way."""
    terms, given = widened(fold.terms), fold.outcome.named.get("initial")
    if fold.outcome.name.startswith("nan"):
        terms = np.where(np.isnan(terms), 1, terms)
    first = 1 if given is None or given is NO_VALUE else cast(np.asarray(given), fold.work)
    (fractions, exponents), (start, shift) = np.frexp(terms), np.frexp(widened(first))
    powers = fold.sums(np.log2(abs(fractions)))
    whole = np.where(np.isfinite(powers), np.rint(powers), 0)
    sign = np.where(fold.sums(terms < 0) % 2, -1, 1)
    exponent = np.clip(whole + fold.sums(exponents) + shift, -(2**20), 2**20).astype(np.int32)
    return np.asarray(np.ldexp(sign * start * np.exp2(powers - whole), exponent))


def _spread_error(fold: _Fold, exact: NDArray[Any]) -> NDArray[Any]:
    """Up to 64 terms share a pivot. It is one of them, so their squares are at most 65 times too large."""
    name, counts, sizes = fold.outcome.name, fold.counts, magnitudes(fold.terms)
    mean = fold.outcome.named.get("mean")
    squares = fold.sums((sizes if mean is None or mean is NO_VALUE else sizes + magnitudes(mean)) ** 2)
    error = 65 * np.minimum(counts + 2, 64) / 2 * epsilon(fold.work) * magnitudes(exact)
    error = error + fold.underflow / counts  # a device may take a subnormal for 0
    if name not in _OURS:  # NumPy's mean is rounded, so even equal values have a spread
        floor = counts * float(np.finfo(np.longdouble).eps) ** 2 * squares
        floor = floor + (fold.underflow if arithmetic(fold.work).bits == 64 else 0)  # and its squares vanish
        error = error + (np.sqrt(floor) if name.endswith("std") else floor)
    if mean is None or mean is NO_VALUE:
        return np.asarray(error)
    farthest = fold.sums(sizes + magnitudes(mean) >= float(arithmetic(fold.work).max))
    return np.where(farthest > 0, np.inf, error)  # a deviation from a given mean may overflow


def _work_dtype(outcome: Outcome) -> DType:
    data, result, asked = outcome.data.dtype, outcome.found[0].dtype, outcome.named.get("dtype")
    if asked is not None:
        return supported_dtype(outcome.name, asked)
    if outcome.named.get("out") is None:
        return result
    if data.kind not in "fc" and outcome.name.endswith(("mean", "var", "std")):
        data = np.dtype(np.float64)
    if outcome.name.endswith(("var", "std", "square")):
        data = real_dtype(data)
    return np.promote_types(data, result)


def _judge(bound: Callable[[_Fold, NDArray[Any]], NDArray[Any]], outcome: Outcome) -> list[Verdict]:
    (found,), (expected,), work, data = outcome.found, outcome.expected, _work_dtype(outcome), outcome.data
    if work.kind not in "fc":
        undefined = _Fold(outcome, work, data).sums(unfit(data, work)) > 0
        return [equal(found, expected).excusing(undefined)]
    keeps = np.can_cast(data.dtype, work) or outcome.name.endswith(("var", "std", "square"))
    fold = _Fold(outcome, work, data if keeps else cast(data, work))
    exact = fold.exact()
    if bound is _product_error and work.kind == "f":
        exact = np.where(_stays_in_range(fold), exact, _real_product(fold))
    error = bound(fold, exact)
    if found.dtype != work:
        error = error + float(np.finfo(work).eps) * magnitudes(exact)
    return [within(found, exact, error)]


RULES = {
    name: functools.partial(_judge, bound)
    for bound, names in [
        (_sum_error, "reduce_sum reduce_sum_square reduce_mean nansum nanmean trace add.reduce"),
        (_sum_error, "cumsum cumulative_sum nancumsum add.accumulate"),
        (_product_error, "cumprod cumulative_prod nancumprod multiply.accumulate"),
        (_product_error, "reduce_prod nanprod multiply.reduce"),
        (_spread_error, "var std nanvar nanstd"),
    ]
    for name in names.split()
}
