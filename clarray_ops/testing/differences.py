"""What a result may be, and the words for one that is not."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Index: TypeAlias = tuple[int, ...]


class Verdict(NamedTuple):
    """Which elements of a result are wrong."""

    wrong: NDArray[np.bool_]
    expected: NDArray[Any]
    allowed: Callable[[Index], str]  # how far that element may be off

    def excusing(self, excused: ArrayLike) -> Verdict:
        return self._replace(wrong=self.wrong & ~np.asarray(excused))

    def complaint(self, found: NDArray[Any]) -> str | None:
        if not self.wrong.any():
            return None
        index = tuple(map(int, np.unravel_index(np.argmax(self.wrong), self.wrong.shape)))
        return (
            f"{np.count_nonzero(self.wrong)} of {self.wrong.size} elements differ, first at index {index}: "
            f"found {found[index]!s}, expected {self.expected[index]!s} ({self.allowed(index)})"
        )


def same_bits(found: NDArray[Any], expected: NDArray[Any]) -> Verdict:
    a, b = (np.ascontiguousarray(x).reshape(-1, 1).view(np.uint8) for x in (found, expected))
    return Verdict((a != b).any(axis=1).reshape(found.shape), expected, lambda _: "bit for bit")


def equal(found: NDArray[Any], expected: NDArray[Any], *, signed_zeros: bool = False) -> Verdict:
    """All NaNs are equal."""
    wrong = np.zeros(found.shape, np.bool_)
    for a, b in _parts(found, expected):
        differ = (a != b) | (np.signbit(a) != np.signbit(b)) if signed_zeros else a != b
        wrong |= differ & ((a == a) | (b == b))
    return Verdict(wrong, expected, lambda _: "exactly")


def between(found: NDArray[Any], expected: NDArray[Any], low: NDArray[Any], high: NDArray[Any]) -> Verdict:
    return Verdict(
        np.asarray((found < low) | (found > high)),
        expected,
        lambda at: "exactly" if low[at] == high[at] else f"from {low[at]} to {high[at]}",
    )


def within(found: NDArray[Any], exact: ArrayLike, error: ArrayLike) -> Verdict:
    """Off by at most `error` before the cast to the result's dtype, with NaNs and infinities in place.

    An infinite error allows anything.
    """
    centre, margin = np.broadcast_to(exact, found.shape), np.broadcast_to(error, found.shape)
    with np.errstate(all="ignore"):
        if found.dtype.kind not in "fc":
            return _truncated(found, centre.real, margin)
        limits, wrong = np.finfo(found.dtype), np.zeros(found.shape, np.bool_)
        for ours, true in _parts(found, centre):
            a, b = ours.astype(np.float64), true.astype(np.float64)
            bound = margin + float(limits.eps) * np.abs(b) + float(limits.smallest_subnormal)
            close = np.isfinite(b) & (np.abs(a - b) <= bound)
            reach = np.minimum(abs(a), abs(b)) * (1 + float(limits.eps)) + margin
            at_overflow = np.isinf(a - b) & (reach >= limits.max) & (a * np.sign(b) > 0)
            wrong |= ~(close | (a == b) | (np.isnan(a) & np.isnan(b)) | at_overflow | np.isinf(margin))
        shown = (centre if found.dtype.kind == "c" else centre.real).astype(found.dtype)
    return Verdict(wrong, shown, lambda at: f"within {float(margin[at]):.3g} before its rounding")


def _truncated(found: NDArray[Any], exact: NDArray[Any], error: NDArray[Any]) -> Verdict:
    if found.dtype.kind == "b":
        return equal(found, np.asarray(exact != 0)).excusing((abs(exact) <= error) & (error > 0))
    low, high = (np.asarray(np.trunc(exact + side * error)) for side in (-1, 1))
    return between(found, exact, low, high).excusing(unfit(low, found.dtype) | unfit(high, found.dtype))


def unfit(x: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[np.bool_]:
    """Where the cast of floats to that dtype is left to the platform."""
    if x.dtype.kind not in "fc" or dtype.kind not in "iu":
        return np.zeros(x.shape, np.bool_)
    whole, limits = np.trunc(x.real.astype(np.float64)), np.iinfo(dtype)
    return np.asarray(~((whole >= limits.min) & (whole < float(limits.max + 1))))


def _parts(found: NDArray[Any], expected: NDArray[Any]) -> list[tuple[NDArray[Any], NDArray[Any]]]:
    if found.dtype.kind == "c":
        return [(found.real, expected.real), (found.imag, expected.imag)]
    return [(found, expected.real)]
