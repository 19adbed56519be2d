"""Bounds that are carried from step to step, through casts and arithmetic."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.formulas import Formula, Rule, Term, input_term
from clarray_ops.reference import formulas, stencils, warps
from clarray_ops.testing.differences import Verdict, equal, unfit, within
from clarray_ops.testing.tolerances.common import SUM_ROUNDINGS, arithmetic, epsilon, magnitudes
from clarray_ops.testing.tolerances.elementwise import COMPLEX_ULPS, LOOSE_ULPS, ULPS

_LAST_SUMMED_RADIUS = 25  # beyond it, the transform of a disk is a short series


class Bounded(NamedTuple):
    """The device's values are within `error` of the reference's plus `shift`; integers modulo their range.

    Only integers have a shift: a cast may leave them open to one side. An infinite error allows anything.
    """

    value: NDArray[Any]
    shift: NDArray[Any]
    error: NDArray[Any]

    @classmethod
    def exactly(cls, value: NDArray[Any]) -> Bounded:
        zeros = np.broadcast_to(0.0, value.shape)
        return cls(value, zeros, zeros)

    @classmethod
    def rounded(cls, value: NDArray[Any], error: NDArray[Any]) -> Bounded:
        """Floats that differ before their rounding may go to neighbouring values, or only one overflow."""
        if value.dtype.kind in "fc":
            limits, sizes = np.finfo(value.dtype), magnitudes(value)
            widened = error + float(limits.eps) * sizes + float(limits.smallest_subnormal)
            error = np.where(error == 0, 0, np.where(sizes + widened < float(limits.max), widened, np.inf))
        elif value.dtype.kind == "b":
            error = np.where(error == 0, 0, np.inf)
        return cls.exactly(value)._replace(error=np.broadcast_to(error, value.shape))

    @classmethod
    def cast(
        cls, value: NDArray[Any], exact: NDArray[Any], error: NDArray[Any], *, saturates: bool = False
    ) -> Bounded:
        """`value` is the cast of a number within `error` of `exact`: a warp's saturating one, or C's."""
        if value.dtype.kind in "fc":
            may_overflow = (error > 0) & np.isinf(value) & (np.abs(exact) - error < np.finfo(value.dtype).max)
            return cls.rounded(value, np.where(may_overflow, np.inf, error))
        convert = warps.rounded if saturates else stencils.wrapped
        ends = [np.where(error == 0, value, convert(exact + side * error, value.dtype)) for side in (-1, 1)]
        low, high = (_difference(end, value) for end in ends)
        is_open = ~(error < (0.5 if value.dtype == bool else 2.0 ** (8 * value.itemsize - 3)))
        if not saturates:  # C leaves these open
            is_open |= ~((exact - error >= -(2.0**63)) & (exact + error <= 2.0**64))
        return cls(
            value, np.where(is_open, 0, (low + high) / 2), np.where(is_open, np.inf, abs(high - low) / 2)
        )

    @property
    def reach(self) -> NDArray[Any]:
        """How far the device's values may be from the reference's."""
        return np.asarray(np.abs(self.shift) + self.error)

    @property
    def is_exact(self) -> bool:
        return not self.error.any()

    def unwrapped(self) -> Bounded:
        """As plain numbers: an integer that may have wrapped is anywhere in its range."""
        if self.value.dtype.kind not in "iu" or self.is_exact:
            return self
        unsigned, limits = f"u{self.value.itemsize}", np.iinfo(self.value.dtype)
        above_least = self.value.astype(unsigned) - np.array(limits.min).astype(unsigned)
        stays = (self.error - self.shift <= above_least) & (self.error + self.shift <= ~above_least)
        return self._replace(error=np.where(stays, self.error, float(limits.max - limits.min)))

    def verdict(self, found: NDArray[Any]) -> Verdict:
        if self.is_exact:
            return equal(found, self.value)
        if found.dtype.kind in "fc":
            return within(found, self.value, self.error)
        low, high = self.shift - self.error, self.shift + self.error
        span, off = 2.0 ** (8 * found.itemsize), _difference(found, self.value)
        wrong = np.logical_and.reduce([(off + lap < low) | (off + lap > high) for lap in (-span, 0, span)])
        return Verdict(
            np.asarray(wrong),
            self.value,
            lambda at: f"off by {low[at]:.0f} to {high[at]:.0f}" if self.error[at] else "exactly",
        )


def _difference(a: NDArray[Any], b: NDArray[Any]) -> NDArray[np.float64]:
    """Of integers, the shorter way around their range."""
    signed = f"i{a.itemsize}"
    return np.asarray(a.astype(signed) - b.astype(signed), np.float64)


def of_formula(request: Formula, inputs: Sequence[Bounded], rounds_correctly: bool) -> Bounded:
    found = {input_term(k, x.value.dtype): x for k, x in enumerate(inputs)}
    for term in request.term.walk():
        if term not in found:
            found[term] = _of_term(term, [found[arg] for arg in term.args], rounds_correctly)
    return Bounded(*(np.broadcast_to(x, request.shape) for x in found[request.term]))


def _of_term(term: Term, args: list[Bounded], rounds_correctly: bool) -> Bounded:
    alone = Term(
        term.op, term.dtype, tuple([input_term(k, x.dtype) for k, x in enumerate(term.args)]), term.value
    )
    value = formulas.evaluate(alone, [x.value for x in args], ())
    if not args:
        return Bounded.exactly(value)
    if not isinstance(term.op, Rule):
        return _converted(value, args[0].unwrapped())
    function, carried = term.op.function, np.asarray(sum(x.reach for x in args))
    if function is np.multiply:
        carried = _of_product(*args)
    elif function is np.sqrt and value.dtype.kind in "iu":
        carried = np.where(args[0].value <= carried, np.where(carried, np.inf, 0), np.ceil(np.sqrt(carried)))
    elif function is np.sqrt:
        is_signed = any(x.dtype.kind == "i" for x in term.args[0].args)  # squares that may have wrapped
        carried = _of_root(args[0], is_signed, rounds_correctly)
    elif getattr(function, "__module__", "").endswith(".fourier"):
        carried = carried + _of_profile(args[0].value)
    if function in (np.multiply, np.sqrt) and value.dtype.kind == "c":
        error = COMPLEX_ULPS * (
            epsilon(value.dtype) * magnitudes(value) + float(arithmetic(value.dtype).tiny)
        )
        carried = np.where(np.isfinite(value), carried + error, np.inf)
    return Bounded.rounded(value, np.where(np.isnan(carried), np.inf, carried))


def _converted(value: NDArray[Any], x: Bounded) -> Bounded:
    if x.value.dtype.kind not in "fc" or value.dtype.kind not in "iu":
        return Bounded.rounded(value, x.reach)
    exact = x.value.real.astype(np.float64)
    is_open = unfit(exact - x.error, value.dtype) | unfit(exact + x.error, value.dtype)
    return Bounded.cast(value, exact, np.where(is_open, np.inf, x.error))


def _of_product(a: Bounded, b: Bounded) -> NDArray[Any]:
    return np.asarray(magnitudes(a.value) * b.reach + (magnitudes(b.value) + b.reach) * a.reach)


def _of_root(x: Bounded, is_signed: bool, rounds_correctly: bool) -> NDArray[Any]:
    """A number that may be on the other side of 0, or of the complex root's cut, can give another root."""
    root = np.sqrt(magnitudes(x.value))
    error = np.fmin(np.sqrt(x.error), x.error / root)
    if x.value.dtype.kind == "c":
        crosses = (x.error > 0) & (x.value.real < x.error) & (np.abs(x.value.imag) <= x.error)
        return np.asarray(np.where(crosses, 2 * (root + error), error))
    is_loose = not rounds_correctly and x.value.dtype != np.float64
    error = error + is_loose * LOOSE_ULPS["sqrt"] * epsilon(x.value.dtype) * root
    return np.where(is_signed & (np.abs(x.value) <= x.error) & (x.error > 0), np.inf, error)


def _of_profile(radius: NDArray[Any]) -> NDArray[Any]:
    """The transform of a disk or a ball, whose size and slope are at most 1: a mean of cosines of radii.

    At a radius of 0.1, the reference's own two terms for a ball are 300 times their difference.
    """
    roundings = SUM_ROUNDINGS + (ULPS["cos"] + 1) * np.minimum(magnitudes(radius), _LAST_SUMMED_RADIUS)
    return np.asarray(roundings * epsilon(radius.dtype) + 2 * 300 * epsilon(np.float64))
