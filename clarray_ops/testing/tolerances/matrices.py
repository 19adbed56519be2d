"""Factorisations of matrices. Each is exact for a nearby matrix, so a result is judged by its residual.

NumPy's results only show which values are finite. Elimination has no bound for a matrix that is not.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.testing.differences import Verdict, within
from clarray_ops.testing.tolerances.common import Outcome, arithmetic, epsilon, widened

# Each entry meets two rotations for each other row in a sweep, and only about the first four sweeps turn far.
ROTATIONS_PER_ROW = 8


def _roundings(a: NDArray[Any], dtype: np.dtype[Any]) -> float:
    """The relative error of a sum of a row's products, and a quotient. Complex steps round three times."""
    return int(a.shape[-1] + 1) * epsilon(dtype) / 2 * (3 if dtype.kind == "c" else 1)


def _norms(x: NDArray[Any], axis: Any = (-2, -1)) -> NDArray[Any]:
    return np.asarray(np.hypot.reduce(abs(x), axis, initial=0, keepdims=True))


def _finite(a: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """With zeros for the matrices that are not finite, and which those are."""
    missing = np.asarray(~np.isfinite(a).all((-2, -1), keepdims=True))
    return np.where(missing, 0, widened(a)), missing


def _eliminated(a: NDArray[Any]) -> NDArray[Any]:
    """The norm of |L| |U| under partial pivoting, by which elimination's roundings are scaled."""
    rest, sizes = a.copy(), np.zeros(a.shape, a.real.dtype)
    for k in range(a.shape[-1]):
        column = rest[..., k : k + 1]
        row = np.take_along_axis(rest, abs(column).argmax(-2, keepdims=True), -2)
        pivot = row[..., k : k + 1]
        step = column / np.where(pivot == 0, 1, pivot) * row
        rest, sizes = rest - step, sizes + abs(step)
    return _norms(sizes)


def _small(found: NDArray[Any], expected: NDArray[Any], residual: Any, bound: Any, excused: Any) -> Verdict:
    """The residual and its bound broadcast to the result, but for a vector's missing axis."""
    wrong, sizes, limits = (
        np.broadcast_to(x if found.ndim == np.ndim(residual) else x[..., 0], found.shape)
        for x in np.broadcast_arrays(~(residual <= bound) & ~excused, residual, bound)
    )
    return Verdict(wrong, expected, lambda at: f"a residual of {sizes[at]:.3g}, not within {limits[at]:.3g}")


def _solution(outcome: Outcome) -> list[Verdict]:
    """The factors and both substitutions are rounded. If that can make a matrix singular, it may overflow."""
    (found,), (expected,), (a, missing) = outcome.found, outcome.expected, _finite(outcome.data)
    n, growth = a.shape[-1], _eliminated(a)
    b = widened(outcome.named["b"] if outcome.name == "solve" else np.eye(n))
    x, wanted = widened(found), expected
    if b.ndim == 1:
        b, x, wanted = b[:, None], x[..., None], wanted[..., None]
    share = 3 * _roundings(a, found.dtype)
    bound = growth * (share * _norms(x, -2) + n * arithmetic(found.dtype).smallest_subnormal)
    relative = (a / np.where(growth, growth, 1)).astype(np.promote_types(found.dtype, np.float64))
    is_near_singular = np.linalg.svdvals(relative).min(-1, initial=1)[..., None, None] <= share
    is_finite = np.isfinite(x).all(-2, keepdims=True)
    excused = missing | ~np.isfinite(wanted).all(-2, keepdims=True) | (is_near_singular & ~is_finite)
    return [_small(found, expected, np.where(is_finite, _norms(a @ x - b, -2), np.nan), bound, excused)]


def _determinants(outcome: Outcome) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """NumPy's in float64, how far the backward errors of both can move them, and the unit of those two.

    A change of a matrix moves no singular value by more than its norm. NumPy also rounds a sum of logarithms.
    The unit is given as an exponent of two.
    """
    (a, missing), dtype = _finite(outcome.data), outcome.found[0].dtype
    exponents, n = np.frexp(abs(a).max((-2, -1), initial=0))[1], a.shape[-1]
    a = _scaled(a, -exponents[..., None, None])
    double = a.astype(np.promote_types(dtype, np.float64))
    (sign, logarithm), singular = np.linalg.slogdet(double), widened(np.linalg.svdvals(double))
    exact, moved = sign * np.exp(widened(logarithm)), 2 * _roundings(a, dtype) * _eliminated(a)[..., 0]
    error = (singular + moved).prod(-1) - singular.prod(-1)
    error += abs(exact) * n * epsilon(np.float64) * _logarithms(singular).sum(-1)
    return exact, np.where(missing[..., 0, 0], np.inf, error), n * exponents


def _scaled(x: NDArray[Any], exponents: NDArray[Any]) -> NDArray[Any]:
    result = np.array(x)
    for part in (result.real, result.imag) if x.dtype.kind == "c" else (result,):
        part[...] = np.ldexp(part, exponents)
    return result


def _logarithms(x: NDArray[Any]) -> NDArray[Any]:
    """Their sizes, or 0 for 0."""
    return np.where(x == 0, 0, abs(np.log(x)))


def _det(outcome: Outcome) -> list[Verdict]:
    exact, error, exponents = _determinants(outcome)
    (found,), margin = outcome.found, _scaled(error, exponents)
    is_open = (error >= abs(exact)) & (margin > arithmetic(found.dtype).max)
    return [within(found, _scaled(exact, exponents), np.where(is_open, np.inf, margin))]


def _slogdet(outcome: Outcome) -> list[Verdict]:
    (sign, logarithm), (exact, error, exponents) = outcome.found, _determinants(outcome)
    size, rounding = abs(exact), 4 * epsilon(sign.dtype)
    share = np.where(error < size, error / size, np.where(error == 0, 0, np.inf))
    centre = np.log(size) + exponents * np.log(np.longdouble(2))
    spread = np.where(share < 1, -np.log1p(-share), np.inf) + rounding * (1 + np.where(size, abs(centre), 0))
    direction = np.where(size == 0, 0, exact / size)
    return [within(sign, direction, 2 * share + rounding), within(logarithm, centre, spread)]


def _hermitian(a: NDArray[Any], upper: bool) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """`_finite`, of the matrices that one triangle stands for."""
    given = widened(a)
    below = np.tril(given.conj().mT if upper else given, -1)
    return _finite(below + below.conj().mT + np.where(np.eye(a.shape[-1], dtype=bool), given.real, 0))


def _cholesky(outcome: Outcome) -> list[Verdict]:
    """Entry by entry, L L^H is within the roundings of |L| |L^H|."""
    (found,), (expected,), upper = outcome.found, outcome.expected, bool(outcome.named.get("upper"))
    a, missing = _hermitian(outcome.data, upper)
    lower = widened(found.conj().mT if upper else found)
    sizes = abs(lower) + arithmetic(found.dtype).smallest_subnormal / epsilon(found.dtype)
    is_shaped = (np.tril(lower) == lower) & ((lower == abs(lower)) | ~np.eye(a.shape[-1], dtype=bool))
    residual = np.where(is_shaped & np.isfinite(lower), abs(lower @ lower.conj().mT - a), np.nan)
    bound = _roundings(a, found.dtype) * (sizes @ sizes.mT)
    return [_small(found, expected, residual.mT if upper else residual, bound, missing)]


def _eigen(outcome: Outcome) -> list[Verdict]:
    """An eigenvalue moves by no more than the matrix does. Vectors need not have NumPy's signs."""
    values, *vectors = outcome.found
    a, missing = _hermitian(outcome.data, outcome.named.get("UPLO", "L").upper() == "U")
    n, limits = a.shape[-1], arithmetic(values.dtype)
    share = ROTATIONS_PER_ROW * n * epsilon(values.dtype) / 2
    error = share * _norms(a) + limits.smallest_subnormal
    is_ordered = ~(values < np.maximum.accumulate(values, -1))
    verdict = within(values, outcome.expected[0], np.minimum(error[..., 0], limits.max))
    verdicts = [verdict._replace(wrong=verdict.wrong | ~is_ordered)]
    for found in vectors:
        v, w = widened(found), widened(values)[..., None, :]
        skew = _norms(v.conj().mT @ v - np.eye(n), -2) / share
        residual = np.where(np.isinf(w), skew, np.maximum(_norms(a @ v - v * w, -2) / error, skew))
        verdicts.append(_small(found, outcome.expected[1], residual, 1, missing & np.isnan(found)))
    return verdicts


RULES: dict[str, Callable[[Outcome], list[Verdict]]] = {
    "solve": _solution,
    "inv": _solution,
    "det": _det,
    "slogdet": _slogdet,
    "cholesky": _cholesky,
    "eigh": _eigen,
    "eigvalsh": _eigen,
}
