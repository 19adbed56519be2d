"""Philox, and the elementary functions that define a sample's bits. Each works in its argument's dtype."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Values: TypeAlias = NDArray[Any]

HALF = 2**32 - 1
_SINE = [(-1) ** k / math.factorial(2 * k + 1) for k in range(1, 8)]
_COSINE = [(-1) ** k / math.factorial(2 * k) for k in range(9)]
_EXP = [1 / math.factorial(k) for k in range(14)]
_ATANH = [1 / k for k in range(3, 22, 2)]
_LOG = [-0.4999999, 0.3333395, -0.25001755, 0.19962071, -0.16570514, 0.14917989, -0.14307483, 0.08734751]


def philox(key: int, salt: int, index: Values, attempt: int = 0, purpose: int = 0) -> tuple[Values, Values]:
    """Philox4x32-10 of the counters (index, salt + attempt and purpose), as two uint64 for each."""
    c0, c1 = index & HALF, index >> 32
    c2, c3 = (
        np.full_like(index, (salt + attempt) & HALF),
        np.full_like(index, ((salt >> 32) + purpose) & HALF),
    )
    for k in range(10):
        k0, k1 = (key + k * 0x9E3779B9) & HALF, ((key >> 32) + k * 0xBB67AE85) & HALF
        first, second = c0 * 0xD2511F53, c2 * 0xCD9E8D57
        c0, c1, c2, c3 = second >> 32 ^ c1 ^ k0, second & HALF, first >> 32 ^ c3 ^ k1, first & HALF
    return c0 << 32 | c1, c2 << 32 | c3


def by_width(x: Values, single: Any, double: Any) -> Any:
    return single if x.itemsize == 4 else double


def mad(a: Values, b: Any, c: Any) -> Values:
    """a * b + c, which in float32 is rounded once.

    float64 holds the product. Its sum can round wrongly a second time only if it lands midway between two
    float32, and then it is moved toward the exact one.
    """
    if a.itemsize == 8:
        return np.asarray(a * b + c)
    product, addend = a.astype(np.float64) * np.float32(b), np.broadcast_to(np.float32(c), a.shape)
    total = product + addend
    midway = np.flatnonzero(total.view(np.uint64) & 2**29 - 1 == 2**28)
    x, y, rounded = product[midway], addend[midway], total[midway]
    error = (x - (rounded - (rounded - x))) + (y - (rounded - x))
    total[midway] += np.sign(error) * abs(np.spacing(rounded))
    return np.asarray(total.astype(np.float32))


def polynomial(x: Values, coefficients: Sequence[float]) -> Values:
    total = np.full_like(x, coefficients[-1])
    for coefficient in coefficients[-2::-1]:
        total = mad(total, x, coefficient)
    return total


def inverse_root(x: Values) -> Values:
    if x.itemsize == 8:
        return 1 / np.sqrt(x)
    y = (0x5F375A86 - (x.view(np.int32) >> 1 & 0x3FFFFFFF)).view(np.float32)
    for _ in range(3):
        y = y * mad(-0.5 * x * y, y, 1.5)
    return y


def root(x: Values) -> Values:
    return np.sqrt(x) if x.itemsize == 8 else x * inverse_root(x)


def quotient(x: Values, y: Values) -> Values:
    return np.asarray(x / y if x.itemsize == 8 else x * inverse_root(y) * inverse_root(y))


def atanh_excess(s: Values) -> Values:
    """atanh(s) - s, for |s| up to 0.172."""
    return np.asarray(s * (s * s) * polynomial(s * s, _ATANH))


def log(x: Values, excess: Values | None = None) -> Values:
    """`excess` is x - 1, which near 1 may have more digits than x."""
    mantissa, exponent = np.frexp(x)
    is_low = mantissa < math.sqrt(0.5)
    f, exponent = np.where(is_low, 2 * mantissa, mantissa) - 1, exponent - is_low
    f = f if excess is None else np.where(exponent == 0, excess, f)
    s = f / (2 + f)
    near = mad(f * f, polynomial(f, _LOG), f) if x.itemsize == 4 else 2 * (s + atanh_excess(s))
    return mad(exponent.astype(x.dtype), math.log(2), near)


def exp(x: Values) -> Values:
    """For x up to about 0. It is 0 for a NaN."""
    x = np.fmax(x, by_width(x, -120, -800))
    twos = (x * math.log2(math.e) - 0.5).astype(np.int32)
    upper, lower = by_width(x, (2839 / 2**12, 3.1946183e-5), (2977044471 / 2**32, 1.9082149292705877e-10))
    r = x - twos.astype(x.dtype) * upper - twos.astype(x.dtype) * lower
    return np.asarray(np.ldexp(polynomial(r, _EXP[: by_width(x, 8, 14)]), twos))


def on_circle(radius: Values, angle: Values) -> tuple[Values, Values]:
    """The first bit of the uint64 angle mirrors, the second swaps, and the next give -45 to 45 degrees."""
    digits = by_width(radius, 23, 52)
    theta = ((angle << 2 >> 64 - digits).astype(radius.dtype) * 2.0**-digits - 0.5) * (math.pi / 2)
    square = theta * theta
    sine = mad(theta * square, polynomial(square, _SINE[: by_width(radius, 4, 7)]), theta)
    cosine = polynomial(square, _COSINE[: by_width(radius, 5, 9)])
    length, swaps = np.where(angle >> 63, -radius, radius), angle >> 62 & 1
    return length * np.where(swaps, sine, cosine), length * np.where(swaps, cosine, sine)


def fraction(bits: Values, dtype: Any) -> Values:
    """A uint64 as a number above 0 and up to 1."""
    return np.asarray((bits >> 32).astype(dtype) * 2.0**-32 + ((bits & HALF).astype(dtype) + 0.5) * 2.0**-64)
