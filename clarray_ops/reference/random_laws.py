"""The distributions in NumPy, with the bits that the kernels give. kernels/random explains the methods."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from clarray_ops.arguments.common import DType, Shape
from clarray_ops.reference.random_functions import (
    HALF,
    Values,
    atanh_excess,
    by_width,
    exp,
    fraction,
    inverse_root,
    log,
    on_circle,
    philox,
    polynomial,
    quotient,
    root,
)

CHUNK = 2**14  # results that are made at once, so that the temporaries stay in the cache
LEAST_REJECTED_MEAN = 10
LONGEST_SEARCH = 100

_LOG_TAIL = [(-1) ** k / k for k in range(4, 13)]
_STIRLING = [1 / 12, -1 / 360, 1 / 1260, -1 / 1680, 1 / 1188, -691 * (1 / 360360)]


class Source(NamedTuple):
    key: int
    salt: int
    indices: Values

    def at(self, chosen: Values) -> Source:
        return Source(self.key, self.salt, self.indices[chosen])


def sample(law: str, key: int, salt: int, shape: Shape, dtype: DType, a: Values, b: Values) -> Values:
    result = np.empty(math.prod(shape), dtype)
    a, b = np.broadcast_to(a, shape), np.broadcast_to(b, shape)
    with np.errstate(all="ignore"):
        for start in range(0, result.size, CHUNK):
            part = slice(start, min(start + CHUNK, result.size))
            source = Source(key, salt, np.arange(part.start, part.stop, dtype=np.uint64))
            result[part] = _LAWS[law](source, a.flat[part], b.flat[part])
    return result.reshape(shape)


def order(key: int, salt: int, count: int) -> Values:
    """The indices, sorted by their blocks."""
    return np.lexsort(philox(key, salt, np.arange(count, dtype=np.uint64))[::-1])


def _normals(uniform: Values, angle: Values) -> tuple[Values, Values]:
    return on_circle(root(-2 * log(uniform)), angle)


def _normal(source: Source, loc: Values, scale: Values) -> Values:
    samples = by_width(loc, 4, 2)
    x, y = philox(source.key, source.salt, source.indices[::samples] // samples)
    if samples == 2:
        return np.asarray(loc + scale * np.ravel(_normals(fraction(x, np.float64), y), "F")[: len(loc)])
    bits = np.ravel([x, y], "F")
    uniform = (bits >> 32).astype(np.float32) * 2.0**-32 + ((bits & 127) * 2 + 1).astype(
        np.float32
    ) * 2.0**-40
    return np.ravel(_normals(uniform, bits << 32), "F")[: len(loc)]


def _exponentials(bits: Values, dtype: DType) -> Values:
    return -log(fraction(bits, dtype), -fraction(~bits, dtype))


def _exponential(source: Source, _: Values, scale: Values) -> Values:
    bits = np.ravel(philox(source.key, source.salt, source.indices[::2] // 2), "F")
    return np.asarray(scale * _exponentials(bits[: len(scale)], scale.dtype))


def _accepted(
    source: Source, purpose: int, attempt: Callable[..., tuple[Values, Values]], *parameters: Values
) -> Values:
    """The first value of each element that `attempt` accepts. That takes a block and the parameters."""
    values, left = np.empty_like(parameters[0]), np.arange(len(source.indices))
    for number in itertools.count():
        if not left.size:
            break
        block = philox(*source.at(left), number, purpose)
        values[left], is_accepted = attempt(*block, *[x[left] for x in parameters])
        left = left[~is_accepted]
    return values


def _gamma_attempt(x: Values, y: Values, shape: Values) -> tuple[Values, Values]:
    d = np.where(shape < 1, shape + 1, shape) - 1 / 3
    angle = y >> 32 << 32 | 2**31
    t = _normals(fraction(x, d.dtype), angle)[0] * (inverse_root(d) * (1 / 3))
    w, square = 1 + t, t * t
    terms = (w - 1) * (1 + (w - 1) * ((w - 1) * (1 / 3) - 0.5))
    series = -(d * square) * square * polynomial(t, _LOG_TAIL[: by_width(d, 5, 9)])
    left = np.where(square < 2**-10, series, d * (log(w) - terms))
    proposed = np.where(square < 2**-10, d + d * (t * (3 + t * (3 + t))), d * (w * w * w))
    is_accepted = (w > 0) & (log(((y & HALF).astype(d.dtype) + 0.5) * 2.0**-32) <= 3 * left)
    return np.where(shape < np.inf, proposed, shape), is_accepted | ~(shape < np.inf)


def _gamma(source: Source, shape: Values, scale: Values) -> Values:
    values, low = _accepted(source, 0, _gamma_attempt, shape), shape < 1
    values[low] *= exp(-quotient(_exponentials(philox(*source.at(low), 0, 2)[0], shape.dtype), shape[low]))
    return np.asarray(scale * values)


def _beta(source: Source, a: Values, b: Values) -> Values:
    x, y = _accepted(source, 0, _gamma_attempt, a), _accepted(source, 1, _gamma_attempt, b)
    least = np.where(a < b, a, b)
    of_x, of_y = [
        np.where(shape < 1, _exponentials(bits, a.dtype) * (least / shape), 0)
        for shape, bits in zip((a, b), philox(*source, 0, 2), strict=True)
    ]
    factor = exp(-abs(of_x - of_y) / least)
    x, y = np.where(of_x > of_y, x * factor, x), np.where(of_y > of_x, y * factor, y)
    scale = np.where(x > 1, 0.5, 1)
    return np.asarray(x * scale / (x * scale + y * scale))


def _search(x: Values, _: Values, mass: Values, rate: Values, decline: Values) -> tuple[Values, Values]:
    rest, found, is_open = (x >> 11) * 2.0**-53, np.zeros(len(x)), np.ones(len(x), bool)
    for k in range(LONGEST_SEARCH):
        is_open &= rest >= mass
        if not is_open.any():
            break
        found += is_open
        rest, mass = rest - mass, mass * ((rate - k * decline) * (1 / (k + 1)))
    return found, ~is_open


def poisson_mass(k: Values, mean: Values, excess: Values) -> Values:
    """At k, which is `excess` above the mean."""
    factor, is_low = np.ones_like(k), k < 8
    for step in range(1, 9):
        factor = np.where(is_low, factor * ((k + step) * (1 / mean)), 1)
    k, excess = k + 8 * is_low, excess + 8 * is_low
    s, inverse = excess / (k + mean), 1 / k
    deviance = np.where(abs(s) > 0.17, k * log(k / mean) - excess, excess * s + 2 * k * atanh_excess(s))
    correction = polynomial(inverse * inverse, _STIRLING) * inverse
    return np.asarray(factor * exp(-(deviance + correction)) * np.sqrt(inverse * (0.5 / math.pi)))


class Hat(NamedTuple):
    """Of transformed rejection."""

    a: Values
    b: Values
    centre: Values
    sure: Values
    height: Values

    def proposal(self, x: Values, y: Values) -> tuple[Values, Values, Values]:
        """An offset from the mean's whole part, the mass that it needs, and whether it surely has that."""
        u, chance = (x >> 12) * 2.0**-52 - 0.5 + 2.0**-53, fraction(y, np.float64)
        s = 0.5 - abs(u)
        inverse = 1 / s
        offset = np.floor((2 * self.a * inverse + self.b) * u + self.centre)
        level = chance * self.height / (self.a * inverse * inverse + self.b)
        return np.where(abs(offset) < 2.0**62, offset, 2.0**62), level, (s >= 0.07) & (chance <= self.sure)


def poisson_hat(mean: Values) -> Hat:
    b = 0.931 + 2.53 * np.sqrt(mean)
    sure, height = 0.98 * (0.9277 - 3.6224 / (b - 2)), 1.01 * (1.1239 + 1.1328 / (b - 3.4))
    return Hat(0.02483 * b - 0.059, b, mean % 1 + 0.43, sure, height)


def _poisson_attempt(x: Values, y: Values, mean: Values) -> tuple[Values, Values]:
    offset, level, is_sure = poisson_hat(mean).proposal(x, y)
    k = np.floor(mean) + offset
    return offset, is_sure | (k >= 0) & (level <= poisson_mass(abs(k), mean, offset - mean % 1))


def _poisson(source: Source, lam: Values, _: Values) -> Values:
    small, found = lam < LEAST_REJECTED_MEAN, np.empty(len(lam), np.int64)
    found[small] = _accepted(source.at(small), 0, _search, exp(-lam[small]), lam[small], 0 * lam[small])
    offsets = _accepted(source.at(~small), 1, _poisson_attempt, lam[~small])
    found[~small] = lam[~small].astype(np.int64) + offsets.astype(np.int64)
    return found


def _binomial_attempt(x: Values, y: Values, mean: Values, p: Values, most: Values) -> tuple[Values, Values]:
    part, whole = np.modf(mean)

    def mass(offset: Values) -> Values:
        successes = poisson_mass(abs(whole + offset), mean, offset - part)
        return np.asarray(successes * poisson_mass(abs(most - offset), most - part, part - offset))

    spread = np.sqrt(mean * (1 - p))
    b = 1.15 + 2.53 * spread
    height = (2.83 + 5.1 / b) * spread * mass(np.floor(part + p))
    hat = Hat(0.0248 * b - 0.0873 + 0.01 * p, b, part + 0.5, 0.92 - 4.2 / b, height)
    offset, level, is_sure = hat.proposal(x, y)
    return offset, is_sure | (offset >= -whole) & (offset <= most) & (level <= mass(offset))


def _binomial(source: Source, n: Values, chance: Values) -> Values:
    p = np.where(chance > 0.5, 1 - chance, chance)
    mean, odds, found = n * p, p / (1 - p), np.empty(len(n), np.int64)
    small, whole = mean < LEAST_REJECTED_MEAN, mean.astype(np.int64)
    terms = exp(n * log(1 - p, -p)), n * odds, odds
    found[small] = _accepted(source.at(small), 0, _search, *[x[small] for x in terms])
    terms = mean, p, (n - whole).astype(np.float64)
    offsets = _accepted(source.at(~small), 1, _binomial_attempt, *[x[~small] for x in terms])
    found[~small] = whole[~small] + offsets.astype(np.int64)
    return np.where(chance > 0.5, n - found, found)


_LAWS: dict[str, Callable[[Source, Any, Any], Values]] = {
    "normal": _normal,
    "exponential": _exponential,
    "gamma": _gamma,
    "beta": _beta,
    "poisson": _poisson,
    "binomial": _binomial,
}
