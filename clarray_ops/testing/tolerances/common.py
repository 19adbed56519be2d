"""What the rules are given, and the sizes from which they derive their bounds."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from clarray_ops.arguments.common import DType

# At most 64 terms are added plainly, with half an epsilon of error each; the rest is compensated.
SUM_ROUNDINGS = 36


class Outcome(NamedTuple):
    """A call's results on the device and in the reference, which agree in number, shapes and dtypes."""

    name: str
    reference: Callable[..., Any]
    named: dict[str, Any]  # the arguments that were given, on the host, as they were before the call
    found: list[NDArray[Any]]
    expected: list[NDArray[Any]]
    rounds_correctly: bool  # whether the device does so when it divides float32 or takes its root
    has_float64: bool = True

    @property
    def data(self) -> NDArray[Any]:
        return np.asarray(next(iter(self.named.values())))

    def keywords(self, *without: str) -> dict[str, Any]:
        """The arguments after the first."""
        return {key: x for key, x in list(self.named.items())[1:] if key not in without}


def magnitudes(x: ArrayLike) -> NDArray[np.float64]:
    """Finite, so that one NaN does not excuse errors elsewhere."""
    x = np.asarray(x)
    sizes = [np.abs(part.astype(np.float64)) for part in ((x.real, x.imag) if x.dtype.kind == "c" else (x,))]
    sizes = [np.where(np.isfinite(size), size, 0) for size in sizes]
    return np.asarray(np.hypot(*sizes) if sizes[1:] else sizes[0])


def arithmetic(dtype: DTypeLike) -> np.finfo[Any]:
    """The limits of the floats in which the device computes a result of that dtype."""
    return np.finfo(np.promote_types(dtype, np.float32))


def epsilon(dtype: DTypeLike) -> float:
    return float(arithmetic(dtype).eps)


def widened(x: ArrayLike) -> NDArray[Any]:
    """In the platform's widest floats."""
    x = np.asarray(x)
    return x.astype(np.promote_types(x.dtype, np.longdouble))


def unless_overflowing(error: ArrayLike, largest: ArrayLike, dtype: DType) -> NDArray[Any]:
    """No bound holds where a value on the way may be too large for the device's floats."""
    return np.where(np.asarray(largest) < float(arithmetic(dtype).max), error, np.inf)
