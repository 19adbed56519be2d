"""`Generator` and `default_rng`."""

from __future__ import annotations

import copy
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from clarray_ops.arguments.common import Ints
from clarray_ops.arguments.random import INT64, check_bit_generator, float_dtype, integer_dtype
from clarray_ops.core.elements import FLOAT64
from clarray_ops.dispatch.config import DeviceLike, stream_for
from clarray_ops.dispatch.device import on_host, scalars_on_host
from clarray_ops.dispatch.operands import Data, Out
from clarray_ops.errors import named
from clarray_ops.hints import Array
from clarray_ops.primitives.random.pcg import State
from clarray_ops.random import integers, orders, storage
from clarray_ops.random.draws import Draw, is_explained
from clarray_ops.random.parameters import A_CHANCE, A_COUNT, A_MEAN, NOT_NEGATIVE, POSITIVE, parameter
from clarray_ops.random.samples import check_interval, sample, uniform


class Generator:
    """`numpy.random.Generator`, with results on a device. `default_rng` makes one from a seed.

    `random`, `uniform` and `integers` give NumPy's own numbers; the other methods have its distributions.
    A result goes beside the first device array among the arguments, or else to `device`.

    >>> rng = clo.random.Generator(np.random.PCG64(0))
    >>> rng.integers(10, size=4)
    Array([8, 6, 5, 2])
    """

    __slots__ = ("__weakref__", "_device", "_source")

    def __init__(self, bit_generator: np.random.PCG64, *, device: DeviceLike | None = None) -> None:
        self._source = check_bit_generator("Generator", bit_generator)
        if device is not None:
            stream_for(device)
        self._device = device

    @property
    def bit_generator(self) -> np.random.PCG64:
        """NumPy's own object, which holds the state."""
        return self._source

    @named
    def random(self, size: Ints | None = None, dtype: DTypeLike = np.float64, out: Out = None) -> Array:
        """Floats from 0 up to but without 1, with NumPy's bits.

        >>> clo.random.default_rng(0).random(2)
        Array([0.63696169, 0.26978671])
        """
        name, kind = "random", float_dtype("random", dtype)
        return self._drawn(name, uniform, kind.type(0), kind.type(1), on_host(name, size), kind, out)

    @named
    def uniform(self, low: Data = 0.0, high: Data = 1.0, size: Ints | None = None) -> Array:
        """`low + (high - low) * random()`, with NumPy's bits.

        >>> clo.random.default_rng(0).uniform([0, 10], [1, 20])
        Array([ 0.63696169, 12.69786714])
        """
        name = "uniform"
        low, high = parameter(name, "low", low, FLOAT64), parameter(name, "high", high, FLOAT64)
        check_interval(name, low, high)
        return self._drawn(name, uniform, low, high, on_host(name, size), FLOAT64)

    @named
    def integers(
        self, low: Data, high: Data | None = None, size: Ints | None = None, dtype: DTypeLike = np.int64,
        endpoint: bool = False,
    ) -> Array:  # fmt: skip
        """NumPy's own integers. Unless their one range has a power of two of them, it waits for the device.

        >>> clo.random.default_rng(0).integers(1, 6, 5, "uint8", endpoint=True)
        Array([3, 4, 5, 6, 5], dtype=uint8)
        """
        name, kind = "integers", integer_dtype("integers", dtype)
        low, high = (0, low) if high is None else (low, high)
        return self._drawn(name, integers.integers, low, high, on_host(name, size), kind, bool(endpoint))

    @named
    def standard_normal(
        self, size: Ints | None = None, dtype: DTypeLike = np.float64, out: Out = None
    ) -> Array:
        """Normal samples of mean 0 and deviation 1.

        >>> x = clo.random.default_rng(0).standard_normal(10**5, "float32")
        >>> round(float(x.std()), 1)
        1.0
        """
        name, kind = "standard_normal", float_dtype("standard_normal", dtype)
        return self._drawn(name, sample, "normal", kind.type(0), kind.type(1), on_host(name, size), kind, out)

    @named
    def normal(self, loc: Data = 0.0, scale: Data = 1.0, size: Ints | None = None) -> Array:
        """`loc + scale * standard_normal()`.

        >>> clo.random.default_rng(0).normal([5, 7], 0)
        Array([5., 7.])
        """
        name = "normal"
        loc, scale = (
            parameter(name, "loc", loc, FLOAT64),
            parameter(name, "scale", scale, FLOAT64, NOT_NEGATIVE),
        )
        return self._drawn(name, sample, name, loc, scale, on_host(name, size), FLOAT64)

    @named
    def standard_exponential(
        self, size: Ints | None = None, dtype: DTypeLike = np.float64, method: str = "zig", out: Out = None
    ) -> Array:
        """Exponential samples of mean 1. Every `method` gives the same ones.

        >>> bool(clo.random.default_rng(0).standard_exponential(100).min() > 0)
        True
        """
        name, kind = "standard_exponential", float_dtype("standard_exponential", dtype)
        unused, scale = kind.type(0), kind.type(1)
        return self._drawn(name, sample, "exponential", unused, scale, on_host(name, size), kind, out)

    @named
    def exponential(self, scale: Data = 1.0, size: Ints | None = None) -> Array:
        """`scale * standard_exponential()`.

        >>> round(float(clo.random.default_rng(0).exponential(3, 10**5).mean()))
        3
        """
        name = "exponential"
        scale = parameter(name, "scale", scale, FLOAT64, NOT_NEGATIVE)
        return self._drawn(name, sample, name, np.float64(0), scale, on_host(name, size), FLOAT64)

    @named
    def standard_gamma(
        self, shape: Data, size: Ints | None = None, dtype: DTypeLike = np.float64, out: Out = None
    ) -> Array:
        """Gamma samples of scale 1.

        >>> round(float(clo.random.default_rng(0).standard_gamma(4, 10**5, "float32").mean()))
        4
        """
        name, kind = "standard_gamma", float_dtype("standard_gamma", dtype)
        shape = parameter(name, "shape", shape, kind, NOT_NEGATIVE)
        return self._drawn(name, sample, "gamma", shape, kind.type(1), on_host(name, size), kind, out)

    @named
    def gamma(self, shape: Data, scale: Data = 1.0, size: Ints | None = None) -> Array:
        """`scale * standard_gamma(shape)`.

        >>> round(float(clo.random.default_rng(0).gamma(4, 2, 10**5).mean()))
        8
        """
        name = "gamma"
        shape = parameter(name, "shape", shape, FLOAT64, NOT_NEGATIVE)
        scale = parameter(name, "scale", scale, FLOAT64, NOT_NEGATIVE)
        return self._drawn(name, sample, name, shape, scale, on_host(name, size), FLOAT64)

    @named
    def beta(self, a: Data, b: Data, size: Ints | None = None) -> Array:
        """Beta samples.

        >>> round(float(clo.random.default_rng(0).beta(1, 3, 10**5).mean()), 2)
        0.25
        """
        name = "beta"
        a, b = parameter(name, "a", a, FLOAT64, POSITIVE), parameter(name, "b", b, FLOAT64, POSITIVE)
        return self._drawn(name, sample, name, a, b, on_host(name, size), FLOAT64)

    @named
    def poisson(self, lam: Data = 1.0, size: Ints | None = None) -> Array:
        """Poisson counts of mean `lam`.

        >>> round(float(clo.random.default_rng(0).poisson(30, 10**5).mean()))
        30
        """
        name = "poisson"
        lam = parameter(name, "lam", lam, FLOAT64, A_MEAN)
        return self._drawn(name, sample, name, lam, np.float64(0), on_host(name, size), INT64)

    @named
    def binomial(self, n: Data, p: Data, size: Ints | None = None) -> Array:
        """The successes in `n` trials of chance `p`.

        >>> clo.random.default_rng(0).binomial(7, [0, 1])
        Array([0, 7])
        """
        name = "binomial"
        n, p = parameter(name, "n", n, INT64, A_COUNT), parameter(name, "p", p, FLOAT64, A_CHANCE)
        return self._drawn(name, sample, name, n, p, on_host(name, size), INT64)

    @named
    def choice(
        self, a: Data, size: Ints | None = None, replace: bool = True, p: Data | None = None, axis: int = 0,
        shuffle: bool = True,
    ) -> Array:  # fmt: skip
        """Slices of `a` along an axis, or numbers of `range(a)`. Their order is random without `shuffle` too.

        >>> clo.random.default_rng(0).choice([10, 20, 30], 3, p=[0, 1, 0])
        Array([20, 20, 20])
        """
        return self._drawn("choice", orders.choice, a, on_host("choice", size), bool(replace), p, axis)

    @named
    def permutation(self, x: Data, axis: int = 0) -> Array:
        """A copy of `x` with its slices along an axis in random order, or so of `arange(x)`.

        >>> clo.sort(clo.random.default_rng(0).permutation(4))
        Array([0, 1, 2, 3])
        """
        return self._drawn("permutation", orders.permutation, x, axis)

    @named
    def shuffle(self, x: Any, axis: int = 0) -> None:
        """`x[...] = permutation(x, axis)`, for an array on a device or the host, or a list.

        >>> x = clo.arange(4)
        >>> clo.random.default_rng(0).shuffle(x)
        >>> int(x.sum())
        6
        """
        self._drawn("shuffle", orders.shuffle, x, axis)

    @named
    def spawn(self, n_children: int) -> list[Generator]:
        """NumPy's independent children, on the same device.

        >>> [int(child.integers(100)) for child in clo.random.default_rng(0).spawn(2)]
        [80, 65]
        """
        with self._source.lock:
            parent = copy.deepcopy(self._source) if is_explained() else self._source
            return [type(self)(child, device=self._device) for child in parent.spawn(n_children)]

    def _drawn(self, name: str, method: Callable[..., Any], *args: Any) -> Array:
        with self._source.lock:
            draw = Draw(name, State.of(self._source.state), self._device)
            result: Array = method(draw, *args)
            if not is_explained():
                self._source.state = draw.state.for_numpy()  # type: ignore[assignment]
            return result

    def __repr__(self) -> str:
        return f"<clarray_ops.random.Generator(PCG64) at {id(self):#x}>"

    def __copy__(self) -> Generator:
        """It goes on from the same state by itself. NumPy's shallow copy would share the state."""
        with self._source.lock:
            return type(self)(copy.deepcopy(self._source), device=self._device)

    def __deepcopy__(self, memo: dict[int, Any]) -> Generator:
        with self._source.lock:
            return type(self)(copy.deepcopy(self._source, memo), device=self._device)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self)._unpickle, (storage.state_of(self._source),)

    @classmethod
    def _unpickle(cls, state: dict[str, Any]) -> Generator:
        """Pickles name this method, so it keeps its name."""
        return cls(storage.restored(state))


@named
def default_rng(seed: Any = None, *, device: DeviceLike | None = None) -> Generator:
    """`numpy.random.default_rng`. Without `device`, each call uses the default one of that moment.

    A `PCG64`, or a generator on one, is shared as in NumPy: a draw from either advances both. Any other bit
    generator is a TypeError.

    >>> ours, numpys = clo.random.default_rng(7), np.random.default_rng(7)
    >>> np.array_equal(ours.random(1000).get(), numpys.random(1000))
    True
    """
    if isinstance(seed, Generator):
        return seed if device is None else Generator(seed.bit_generator, device=device)
    source = np.random.default_rng(scalars_on_host("default_rng", seed)).bit_generator
    return Generator(check_bit_generator("default_rng", source), device=device)
