"""Einsum and its kin. Each term of a sum is rounded once for each factor, and once for each addition."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clarray_ops.arguments.common import DType
from clarray_ops.testing.differences import Verdict, equal, within
from clarray_ops.testing.tolerances import reductions
from clarray_ops.testing.tolerances.common import (
    SUM_ROUNDINGS,
    Outcome,
    arithmetic,
    epsilon,
    magnitudes,
    unless_overflowing,
    widened,
)
from clarray_ops.testing.tolerances.elementwise import LOOSE_ULPS
from clarray_ops.testing.tolerances.exact import moved


def multilinear(
    outcome: Outcome, function: Callable[..., Any], factors: Sequence[Any], loop: DType, *,
    roundings: ArrayLike | None = None, unsigned: Callable[..., Any] | None = None, stored: bool = False,
) -> list[Verdict]:  # fmt: skip
    """For a function that adds up products of its arguments' elements, in any order and grouping.

    `unsigned` adds the terms that it subtracts. With `stored`, every step rounds to the loop's dtype.
    """
    (found,), (expected,), unsigned = outcome.found, outcome.expected, unsigned or function
    if loop.kind not in "fc":
        return [equal(found, expected)]
    factors = [np.asarray(x if loop.kind == "c" else np.real(x)).astype(loop) for x in factors]
    exact, sizes = function(*map(widened, factors)), unsigned(*map(magnitudes, factors))
    if roundings is None:
        roundings = unsigned(*[np.ones(x.shape) for x in factors]) + len(factors)
    # No partial result exceeds this, nor does anything that multiplies one which has underflowed.
    reach = unsigned(*[np.maximum(magnitudes(x), 1) for x in factors])
    limits = np.finfo(loop) if stored else arithmetic(loop)
    error = 2 * np.asarray(roundings) * (float(limits.eps) * sizes + float(limits.tiny) * reach)
    error = np.where(reach < float(limits.max), error, np.inf)
    if found.dtype != loop:
        error = error + float(np.finfo(loop).eps) * sizes + float(np.finfo(loop).smallest_subnormal)
    # Whether a sum with an infinite term is infinite or NaN depends on the grouping.
    return [within(found, exact, error).excusing(~np.isfinite(exact) & ~np.isfinite(found))]


def _einsum(outcome: Outcome) -> list[Verdict]:
    given, out = list(outcome.named["operands"]), outcome.named.get("out")
    places = range(1, len(given)) if isinstance(given[0], str | bytes) else range(0, len(given) - 1, 2)
    factors = [np.asarray(given[k]) for k in places]
    loop = outcome.found[0].dtype if out is None else np.result_type(*factors, out)
    if out is not None and outcome.named.get("dtype") is not None:
        loop = np.dtype(outcome.named["dtype"])

    def summed(*arrays: NDArray[Any]) -> Any:
        changed = dict(zip(places, arrays, strict=True))
        arguments = [changed.get(k, x) for k, x in enumerate(given)]
        return np.einsum(*arguments, optimize=outcome.named.get("optimize", False))

    return multilinear(outcome, summed, factors, loop)


def _pair(outcome: Outcome) -> list[Verdict]:
    """Outer, Kronecker and cross products."""
    (_, a), (_, b), *rest = outcome.named.items()
    keywords = {key: x for key, x in rest if key != "out"}

    def product(x: NDArray[Any], y: NDArray[Any]) -> Any:
        return outcome.reference(x, y, **keywords)

    def both_ways(x: NDArray[Any], y: NDArray[Any]) -> Any:
        """A component has two terms, and only one of them is left if x keeps one element."""
        axis = keywords.get("axisa", -1) if keywords.get("axis") is None else keywords["axis"]
        places = np.indices(x.shape)[axis]
        return sum(abs(product(x * (places == k), y)) for k in range(x.shape[axis]))

    loop, unsigned = (
        np.result_type(np.asarray(a), np.asarray(b)),
        both_ways if outcome.name == "cross" else None,
    )
    return multilinear(outcome, product, (a, b), loop, unsigned=unsigned, stored=True)


def _multi_dot(outcome: Outcome) -> list[Verdict]:
    """A pair of narrower arrays may be multiplied first."""
    chain = list(map(np.asarray, outcome.named["arrays"]))
    loop = np.result_type(*chain)
    coarsest = max([float(np.finfo(x.dtype).eps) for x in chain if x.dtype.kind in "fc"], default=0)
    roundings = sum([max(x.shape, default=0) + 1 for x in chain]) * coarsest / epsilon(loop)
    return multilinear(outcome, lambda *x: np.linalg.multi_dot(x), chain, loop, roundings=roundings)


def _matrix_power(outcome: Outcome) -> list[Verdict]:
    """An inverse is off by its matrix's condition times its own norm, and a power multiplies that."""
    (found,), data, power = outcome.found, outcome.data, int(outcome.named["n"])
    side, loop = data.shape[-1], found.dtype
    if power >= 0 or not data.size:
        return multilinear(
            outcome, lambda x: np.linalg.matrix_power(x, power), [data], loop, roundings=power * (side + 1),
            stored=True,
        )  # fmt: skip
    wide = data.astype(np.promote_types(loop, np.float64))
    inverse = np.linalg.inv(wide)
    norm, inverse_norm = (np.linalg.matrix_norm(x, keepdims=True) for x in (wide, inverse))
    sizes = inverse_norm**-power
    error = -power * 4 * side * (norm * inverse_norm + 1) * epsilon(loop) * sizes + float(
        arithmetic(loop).tiny
    )
    return [within(found, np.linalg.matrix_power(inverse, -power), unless_overflowing(error, sizes, loop))]


def _trace(outcome: Outcome) -> list[Verdict]:
    """That of `numpy.linalg` takes the last two axes."""
    if outcome.reference is np.linalg.trace:
        outcome = outcome._replace(reference=np.trace, named=outcome.named | {"axis1": -2, "axis2": -1})
    return reductions.RULES["trace"](outcome)


def _covariances(outcome: Outcome) -> tuple[NDArray[Any], NDArray[Any]]:
    """The exact ones and their errors, as matrices.

    A sum of products of deviations is at most the product of the two spreads. The error of a mean shifts all
    deviations alike, so it counts only squared.
    """
    dtype, keywords = outcome.found[0].dtype, outcome.keywords("dtype", "y")
    given = [np.asarray(x) for x in (outcome.data, outcome.named.get("y")) if x is not None]
    kind = np.dtype(outcome.named.get("dtype") or dtype)
    arrays: Any = [widened((x if kind.kind == "c" else x.real).astype(kind)) for x in given]
    exact = np.atleast_2d(np.cov(*arrays, **keywords))
    # `ratio` is the weights' sum over the degrees of freedom, which magnifies the error of their difference.
    biased = np.atleast_2d(np.cov(*arrays, **dict[str, Any](keywords, ddof=0)))
    spreads = np.sqrt(magnitudes(exact.diagonal()))
    ratio = np.nanmax(abs(exact.diagonal() / biased.diagonal()), initial=1).astype(float)
    observations, largest = (
        max([max(x.shape, default=1) for x in given]),
        max([magnitudes(x).max(initial=0) for x in arrays]),
    )
    roundings = 2 * (observations + SUM_ROUNDINGS) * epsilon(dtype)
    error = roundings * ratio * np.outer(spreads, spreads) + ratio * (roundings * largest) ** 2
    error += observations * float(arithmetic(dtype).tiny)
    return exact, unless_overflowing(error, observations * (2 * largest) ** 2, dtype)


def _cov(outcome: Outcome) -> list[Verdict]:
    (found,) = outcome.found
    exact, error = (x.reshape(found.shape) for x in _covariances(outcome))
    return [within(found, exact, error).excusing(~np.isfinite(exact) & ~np.isfinite(found))]


def _corrcoef(outcome: Outcome) -> list[Verdict]:
    """A ratio of at most 1, with the errors of its three covariances, two roots and two divisions."""
    (found,), (exact, error) = outcome.found, _covariances(outcome)
    spreads = np.sqrt(exact.diagonal().real)
    scale = np.outer(spreads, spreads)
    relative = (error / scale).astype(float)
    error = relative + np.add.outer(relative.diagonal(), relative.diagonal())
    error += 4 * LOOSE_ULPS["divide"] * epsilon(found.dtype)
    error = np.where(error < 1, error, np.inf)  # the spread of a constant is all rounding
    return [within(found, (exact / scale).reshape(found.shape), error.reshape(found.shape))]


RULES: dict[str, Any] = {
    **dict.fromkeys(("outer", "kron", "cross"), _pair),
    **dict.fromkeys(("diag", "diagflat"), moved),
    "einsum": _einsum,
    "multi_dot": _multi_dot,
    "matrix_power": _matrix_power,
    "trace": _trace,
    "cov": _cov,
    "corrcoef": _corrcoef,
}
