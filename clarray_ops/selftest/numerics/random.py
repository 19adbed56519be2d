"""The stops of random numbers. Floats are compared by their bits, which every device must give."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

import clarray_ops as clo
from clarray_ops.selftest.calls import Function
from clarray_ops.selftest.stops import Stop, cpu, gpu

WIDE_RANGES = np.arange(1, 301) << np.repeat([22, 0, 54], 100)
SHAPES = np.array([0.01, 0.5, 1, 7, 1e5])


def drawn(method: Callable[[Any, int], Any]) -> Function:
    """As many as the array has elements, from a state that carries a half."""

    def function(x: Any) -> Any:
        source = np.random.default_rng(5)
        source.random(dtype=np.float32)
        result = method(clo.random.default_rng(source), x.size)
        return result.view(f"u{result.dtype.itemsize}")

    return function


def _pair(name: str, count: int, method: Callable[[Any, int], Any], *, doubles: bool = False) -> list[Stop]:
    """A CPU's has 64-bit indices."""
    rest = None, "u1", (count,), drawn(method)
    return [gpu(name, *rest, small=True, doubles=doubles), cpu(name, *rest, wide=True, doubles=doubles)]


STOPS = [
    *_pair("random floats", 7201, lambda rng, n: rng.random(n, np.float32)),
    *_pair("uniform floats", 50, lambda rng, n: rng.uniform(SHAPES / -3, 0.7, (n, 5)), doubles=True),
    *_pair("random bools", 999, lambda rng, n: rng.integers(2, size=n, dtype=bool)),
    *_pair("rejected integers", 7201, lambda rng, n: rng.integers(-5, 3 * 2**30, n)),
    *_pair("integers in many ranges", 2, lambda rng, n: rng.integers(0, WIDE_RANGES, (n, 300))),
    *_pair("normal samples", 1001, lambda rng, n: rng.standard_normal(n, np.float32)),
    *_pair("exponential samples", 41, lambda rng, n: rng.exponential(SHAPES, (n, 5)), doubles=True),
    *_pair("gamma samples", 41, lambda rng, n: rng.standard_gamma(SHAPES[1:], (n, 4), np.float32)),
    *_pair("beta samples", 41, lambda rng, n: rng.beta(SHAPES, 0.3, (n, 5)), doubles=True),
    *_pair("Poisson counts", 41, lambda rng, n: rng.poisson(2 * SHAPES, (n, 5)), doubles=True),
    *_pair("binomial counts", 41, lambda rng, n: rng.binomial([3, 50, 2**60], 0.7, (n, 3)), doubles=True),
    *_pair("a permutation", 301, lambda rng, n: rng.permutation(n)),
]
