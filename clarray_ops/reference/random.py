"""`clarray_ops.random` in plain NumPy: the same numbers for the same seed and calls, as host arrays.

`random`, `uniform`, `integers` and `spawn` are NumPy's own. So are the checks of the other methods.
"""

from __future__ import annotations

from collections.abc import MutableSequence
from typing import Any

import numpy as np

from clarray_ops.arguments.random import check_bit_generator
from clarray_ops.reference import random_laws

__all__ = ["Generator", "default_rng"]


class Generator(np.random.Generator):
    """`numpy.random.Generator`, with our samples in place of those that a device cannot reproduce."""

    def standard_normal(self, size: Any = None, dtype: Any = np.float64, out: Any = None) -> Any:
        return self._like(_numpys().standard_normal(size, dtype, out), "normal", 0, 1, dtype)

    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        return self._like(_numpys().normal(loc, scale, size), "normal", loc, scale)

    def standard_exponential(
        self, size: Any = None, dtype: Any = np.float64, method: Any = "zig", out: Any = None
    ) -> Any:
        return self._like(
            _numpys().standard_exponential(size, dtype, method, out), "exponential", 0, 1, dtype
        )

    def exponential(self, scale: Any = 1.0, size: Any = None) -> Any:
        return self._like(_numpys().exponential(scale, size), "exponential", 0, scale)

    def standard_gamma(self, shape: Any, size: Any = None, dtype: Any = np.float64, out: Any = None) -> Any:
        return self._like(_numpys().standard_gamma(shape, size, dtype, out), "gamma", shape, 1, dtype)

    def gamma(self, shape: Any, scale: Any = 1.0, size: Any = None) -> Any:
        return self._like(_numpys().gamma(shape, scale, size), "gamma", shape, scale)

    def beta(self, a: Any, b: Any, size: Any = None) -> Any:
        return self._like(_numpys().beta(a, b, size), "beta", a, b)

    def poisson(self, lam: Any = 1.0, size: Any = None) -> Any:
        return self._like(_numpys().poisson(lam, size), "poisson", lam, 0)

    def binomial(self, n: Any, p: Any, size: Any = None) -> Any:
        return self._like(_numpys().binomial(n, p, size), "binomial", n, p)

    def choice(
        self,
        a: Any,
        size: Any = None,
        replace: bool = True,
        p: Any = None,
        axis: int = 0,
        shuffle: bool = True,
    ) -> Any:
        count = np.shape(a)[axis] if np.ndim(a) else a
        model = _numpys().choice(count, size, replace, p)
        shape, wanted = np.shape(model), np.size(model)
        if not wanted or (replace and p is None):
            chosen = self.integers(count, size=shape)
        elif replace:
            totals = np.cumsum((np.asarray(p, float) * 2.0**62).astype(np.uint64))
            words = self.bit_generator.random_raw(wanted).astype(object)
            chosen = np.searchsorted(totals, (words * int(totals[-1]) >> 64).astype(np.uint64), "right")
        elif p is not None:
            chosen = np.argsort(-(np.asarray(p, float) / self.exponential(2.0**-128, count)), stable=True)
        else:
            chosen = self._distinct(int(count), wanted)
        chosen = chosen.ravel()[:wanted].reshape(shape)
        result = np.asarray(a)[(*[slice(None)] * (axis % np.ndim(a)), chosen, ...)] if np.ndim(a) else chosen
        return result[()] if size is None else result

    def permutation(self, x: Any, axis: int = 0) -> Any:
        data = np.arange(x) if isinstance(x, int | np.integer) else np.asarray(x)
        axis = (
            0 if isinstance(x, int | np.integer) else np.lib.array_utils.normalize_axis_index(axis, data.ndim)
        )
        count = data.shape[axis]
        return np.take(data, random_laws.order(*self._key(), count) if count > 1 else np.arange(count), axis)

    def shuffle(self, x: Any, axis: int = 0) -> None:
        if isinstance(x, np.ndarray) and x.ndim and x.flags.writeable:
            x[...] = self.permutation(x, axis)
        else:
            items: Any = [*x] if isinstance(x, MutableSequence) else x
            _numpys().shuffle(items, axis)
            for place, item in enumerate([x[k] for k in self.permutation(len(x))]):
                x[place] = item

    def __reduce__(self) -> tuple[Any, ...]:
        """NumPy's would give one of its own class, with other samples."""
        return type(self), (self.bit_generator,)

    def _key(self) -> tuple[int, int]:
        return self.bit_generator.random_raw(), self.bit_generator.random_raw()

    def _like(self, model: Any, law: str, a: Any, b: Any, real: Any = np.float64) -> Any:
        """NumPy's result, with our samples in it."""
        result = np.asarray(model)
        a, b = np.asarray(a, np.int64 if law == "binomial" else real), np.asarray(b, real)
        target = result.T if np.isfortran(result) and not (a.ndim or b.ndim) else result
        dtype = result.dtype if result.dtype.kind == "i" else np.dtype(real)
        if result.size:
            target[...] = random_laws.sample(law, *self._key(), target.shape, dtype, a, b)
        return model if isinstance(model, np.ndarray) else dtype.type(result)

    def _distinct(self, count: int, wanted: int) -> Any:
        if 4 * wanted > count:
            return self.permutation(count)
        while True:
            drawn = self.integers(count, size=wanted * 4 // 3 + 16)
            firsts = np.sort(np.unique(drawn, return_index=True)[1])
            if len(firsts) >= wanted:
                return drawn[firsts]


def _numpys() -> np.random.Generator:
    """Its calls check the arguments, and give the result's shape and dtype."""
    return np.random.default_rng(0)


def default_rng(seed: Any = None, *, device: Any = None) -> Generator:
    """`numpy.random.default_rng`. `device` is ignored."""
    if isinstance(seed, Generator):
        return seed
    return Generator(check_bit_generator("default_rng", np.random.default_rng(seed).bit_generator))
