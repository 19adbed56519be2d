"""Recipes that multiply a Fourier transform by that of a filter. The host makes a table for each axis."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import DType, Shaped, axis_of, integer, real_dtype, real_number, shape_of
from clarray_ops.arguments.complex_parts import joined, parts
from clarray_ops.arguments.formulas import Rule, Term
from clarray_ops.arguments.ndimage.common import each, result_dtype
from clarray_ops.arguments.ndimage.steps import NAME, Step, formula, root, times, total
from clarray_ops.errors import ImageArgumentError

Reals = NDArray[np.float64]


def _disk(r: NDArray[Any]) -> Any:
    """2 J1(r) / r: by the midpoint rule on its integral, or far out by Hankel's expansion."""
    x, angles = r.astype(float), (np.arange(48) + 0.5) * np.pi / 96
    near = sum(np.sin(angle) ** 2 * np.cos(x * np.cos(angle)) for angle in angles) / 24
    terms = itertools.accumulate(
        (1j * (4 - (2 * k - 1) ** 2) / (8 * k * x) for k in range(1, 14)), np.multiply
    )
    far = (8 / np.pi / x**3) ** 0.5 * (sum(terms, 1) * np.exp(1j * x) * np.exp(-0.75j * np.pi)).real
    return np.where(x < 60, near, far)


def _ball(r: NDArray[Any]) -> Any:
    x = r.astype(float)
    series = 1 - x**2 / 10 * (1 - x**2 / 28 * (1 - x**2 / 54 * (1 - x**2 / 88)))
    return np.where(x < 0.1, series, 3 * (np.sin(x) - x * np.cos(x)) / x**3)


_PROFILES = {2: Rule(_disk, {"f": "real_disk_transform(a)"}), 3: Rule(_ball, {"f": "real_ball_transform(a)"})}


def fourier_gaussian(input: Shaped, sigma: Any, n: Any = -1, axis: Any = -1, output: Any = None) -> Step:
    dtype, axes = _dtype(input, output, False), _cycles(input, "sigma", sigma, n, axis)
    return _multiplied(input, [np.exp(-2 * (np.pi * x) ** 2) for x in axes], dtype)


def fourier_uniform(input: Shaped, size: Any, n: Any = -1, axis: Any = -1, output: Any = None) -> Step:
    dtype, axes = _dtype(input, output, False), _cycles(input, "size", size, n, axis)
    return _multiplied(input, [np.sinc(x) for x in axes], dtype)


def fourier_ellipsoid(input: Shaped, size: Any, n: Any = -1, axis: Any = -1, output: Any = None) -> Step:
    if len(input.shape) > 3:
        raise NotImplementedError(f"Only 1d, 2d and 3d inputs are supported, not shape {shape_of(input)}")
    if len(input.shape) < 2:
        return fourier_uniform(input, size, n, axis, output)
    dtype, axes = _dtype(input, output, False), _cycles(input, "size", size, n, axis)

    def profile(*squares: Term) -> Term:
        return Term(_PROFILES[len(squares)], squares[0].dtype, (root(total(*squares)),))

    return _multiplied(input, [(np.pi * x) ** 2 for x in axes], dtype, profile)


def fourier_shift(input: Shaped, shift: Any, n: Any = -1, axis: Any = -1, output: Any = None) -> Step:
    dtype, axes = _dtype(input, output, True), _cycles(input, "shift", shift, n, axis)
    return _multiplied(input, [np.exp(-2j * np.pi * x) for x in axes], dtype)


def _dtype(input: Shaped, output: Any, is_complex: bool) -> DType:
    kept = input.dtype.kind == "c" or (input.dtype == np.float32 and not is_complex)
    dtype = result_dtype(
        output, input.dtype if kept else np.dtype(complex if is_complex else float), shape_of(input)
    )
    if dtype.kind not in ("c" if is_complex or input.dtype.kind == "c" else "fc"):
        raise ImageArgumentError(f"output type not supported: {dtype} cannot hold this result")
    return dtype


def _cycles(input: Shaped, what: str, lengths: Any, n: Any, axis: Any) -> list[Reals]:
    """Each axis's frequencies times the filter's length. With n >= 0, `axis` has a real transform of n."""
    shape = shape_of(input)
    axis, n, found = axis_of(NAME, axis, len(shape)), integer(NAME, "n", n), []
    for k, (m, length) in enumerate(zip(shape, each(what, lengths, len(shape)), strict=True)):
        if k == axis and n == 0 and m > 1:
            raise ValueError("n must be the length of the real transform, or negative; not 0")
        frequencies = np.arange(m) / max(n, 1) if k == axis and n >= 0 else np.fft.fftfreq(max(m, 1))[:m]
        found.append((frequencies * real_number(NAME, what, length)).reshape(m, *[1] * (len(shape) - 1 - k)))
    return found


def _multiplied(
    input: Shaped, tables: list[NDArray[Any]], dtype: DType, combine: Callable[..., Term] | None = None
) -> Step:
    """By what `combine` makes of the tables, or else by their product."""
    real = real_dtype(np.result_type(input.dtype, dtype, np.float32))

    def product(x: Term, *factors: Term) -> Term:
        factor = combine(*factors) if combine else functools.reduce(times, factors)
        if x.dtype.kind == "c" and factor.dtype.kind != "c":
            return joined(*[times(part, factor) for part in parts(x)])
        return times(x, factor)

    own = [x.astype(np.result_type(real, 1j) if x.dtype.kind == "c" else real) for x in tables]
    return formula(product, input, *own, dtype=dtype)
