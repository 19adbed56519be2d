"""Recipes for weighted sums: correlations, Gaussians and box means."""

from __future__ import annotations

import math
import numbers
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import (
    DType,
    Shaped,
    axis_of,
    integer,
    real_dtype,
    real_number,
    shape_of,
)
from clarray_ops.arguments.ndimage.common import (
    along,
    box_line,
    by_parts,
    check_window,
    chosen_axes,
    constant,
    constant_for,
    each,
    mode_of,
    sum_dtype,
    window,
    windows_of,
)
from clarray_ops.arguments.ndimage.steps import (
    NAME,
    Step,
    complex_of,
    copied,
    formula,
    imaginary_part,
    minus,
    negated,
    plus,
    real_part,
)
from clarray_ops.arguments.stencils import Stencil, Window, is_narrow
from clarray_ops.errors import ImageArgumentError, shown

HIGHEST_ORDER = 64


class Taps(NamedTuple):
    """Centred weights along one axis."""

    axis: int
    weights: NDArray[np.float64]
    mode: str  # SciPy's


def correlate(
    input: Shaped, weights: Shaped, output: Any = None, mode: Any = "reflect", cval: Any = 0.0,
    origin: Any = 0, *, axes: Any = None,
) -> Step:  # fmt: skip
    rank = len(input.shape)
    windows = windows_of("weights", shape_of(weights), rank, chosen_axes(axes, rank), origin, mode)
    return correlated(input, weights, output, windows, cval, False)


def convolve(
    input: Shaped, weights: Shaped, output: Any = None, mode: Any = "reflect", cval: Any = 0.0,
    origin: Any = 0, *, axes: Any = None,
) -> Step:  # fmt: skip
    rank = len(input.shape)
    windows = windows_of(
        "weights", shape_of(weights), rank, chosen_axes(axes, rank), origin, mode, flipped=True
    )
    return correlated(input, weights, output, windows, cval, True)


def correlate1d(
    input: Shaped, weights: Shaped, axis: Any = -1, output: Any = None, mode: Any = "reflect",
    cval: Any = 0.0, origin: Any = 0,
) -> Step:  # fmt: skip
    return correlated(input, weights, output, _line(input, weights, axis, origin, mode, False), cval, False)


def convolve1d(
    input: Shaped, weights: Shaped, axis: Any = -1, output: Any = None, mode: Any = "reflect",
    cval: Any = 0.0, origin: Any = 0,
) -> Step:  # fmt: skip
    return correlated(input, weights, output, _line(input, weights, axis, origin, mode, True), cval, True)


def gaussian_filter1d(
    input: Shaped, sigma: Any, axis: Any = -1, order: Any = 0, output: Any = None, mode: Any = "reflect",
    cval: Any = 0.0, truncate: Any = 4.0, *, radius: Any = None,
) -> Step:  # fmt: skip
    axis = axis_of(NAME, axis, len(input.shape))
    if not real_number(NAME, "sigma", sigma) > 0:
        raise ValueError(f"sigma must be positive, not {shown(sigma)}")
    taps = Taps(axis, _gaussian(sigma, order, truncate, radius), mode_of(mode))
    return separable(input, [taps], sum_dtype(output, input), cval)


def gaussian_filter(
    input: Shaped, sigma: Any, order: Any = 0, output: Any = None, mode: Any = "reflect", cval: Any = 0.0,
    truncate: Any = 4.0, *, radius: Any = None, axes: Any = None,
) -> Step:  # fmt: skip
    axes, dtype = chosen_axes(axes, len(input.shape)), sum_dtype(output, input)
    given = {"sigma": sigma, "order": order, "radius": radius, "mode": mode}
    passes = [
        Taps(axis, _gaussian(width, derivative, truncate, reach), mode_of(border))
        for axis, width, derivative, reach, border in zip(
            axes, *[each(what, x, len(axes)) for what, x in given.items()], strict=True
        )
        if not real_number(NAME, "sigma", width) <= 1e-15
    ]
    return separable(input, passes, dtype, cval)


def uniform_filter1d(
    input: Shaped, size: Any, axis: Any = -1, output: Any = None, mode: Any = "reflect", cval: Any = 0.0,
    origin: Any = 0,
) -> Step:  # fmt: skip
    return _means(input, box_line(len(input.shape), axis, size, origin, mode), sum_dtype(output, input), cval)


def uniform_filter(
    input: Shaped, size: Any = 3, output: Any = None, mode: Any = "reflect", cval: Any = 0.0, origin: Any = 0,
    *, axes: Any = None,
) -> Step:  # fmt: skip
    axes, dtype = chosen_axes(axes, len(input.shape)), sum_dtype(output, input)
    sizes = [int(real_number(NAME, "size", n)) for n in each("size", size, len(axes))]
    columns = zip(axes, sizes, each("origin", origin, len(axes)), each("mode", mode, len(axes)), strict=True)
    return _means(input, {axis: window(n, *rest) for axis, n, *rest in columns if n > 1}, dtype, cval)


def separable(input: Shaped, passes: Sequence[Taps], dtype: DType, cval: Any) -> Step:
    """One axis after the other, and each result is cast to the dtype."""

    def real(x: Any, own: DType, value: float) -> Step:
        single = is_narrow(x.dtype)
        for axis, weights, mode in passes:
            step = _weighted(
                x, weights, along(len(x.shape), {axis: window(len(weights), 0, mode)}), own, value
            )
            x = step._replace(request=step.request._replace(single=single))
        return copied(x, own)

    return copied(by_parts(input, dtype, cval, real), dtype)


def _line(
    input: Shaped, weights: Shaped, axis: Any, origin: Any, mode: Any, flipped: bool
) -> tuple[Window, ...]:
    if len(weights.shape) != 1 or not weights.shape[0]:
        raise ImageArgumentError(
            f"no filter weights given: they must have one axis, not shape {shape_of(weights)}"
        )
    rank = len(input.shape)
    return along(
        rank, {axis_of(NAME, axis, rank): window(int(weights.shape[0]), origin, mode, flipped=flipped)}
    )


def correlated(
    input: Shaped, weights: Shaped, output: Any, windows: tuple[Window, ...], cval: Any, flipped: bool
) -> Step:
    """A correlation takes the conjugate of complex weights, and a convolution does not."""
    dtype = sum_dtype(output, input, weights)

    def by(own: Shaped, data: Shaped, value: Any) -> Step:
        return _weighted(data, own, windows, real_dtype(dtype), constant(value), flipped)

    if weights.dtype.kind != "c":
        return copied(by_parts(input, dtype, cval, lambda data, _, value: by(weights, data, value)), dtype)
    value, real, imaginary = constant_for(input, cval), real_part(weights), imaginary_part(weights)
    if isinstance(weights, np.ndarray):
        real, imaginary = weights.real, weights.imag
    a, b = (real_part(input), imaginary_part(input)) if input.dtype.kind == "c" else (input, None)
    first, second = by(real, a, value.real), by(imaginary, a, value.real)
    if b is None:
        return complex_of(first, second if flipped else formula(negated, second))
    first = formula(minus if flipped else plus, first, by(imaginary, b, value.imag))
    return complex_of(first, formula(plus if flipped else minus, by(real, b, value.imag), second))


def _weighted(
    input: Shaped,
    weights: Shaped,
    windows: tuple[Window, ...],
    dtype: DType,
    cval: float,
    flipped: bool = False,
) -> Step:
    exact = False
    if isinstance(weights, np.ndarray):
        weights = np.asarray(weights, np.float64, order="C")
        exact = dtype.kind != "f" and _is_exact(input.dtype, weights, cval)
    cval = cval if any(one.mode == "constant" for one in windows) else 0
    request = Stencil(NAME, shape_of(input), dtype, "weighted", windows, cval, flipped=flipped, exact=exact)
    return Step(request, (input, weights))


def _is_exact(data: DType, weights: NDArray[np.float64], cval: float) -> bool:
    """Whether float32 holds every sum, as it does for whole or binomial weights on small integers."""
    if data.kind not in "biu" or cval % 1 != 0:
        return False
    largest = max(abs(cval), 1 if data.kind == "b" else np.iinfo(data).max)
    with np.errstate(all="ignore"):
        scaled = weights * 2.0 ** np.floor(np.log2(2**24 / (largest * np.abs(weights).sum())))
    return bool((scaled == np.rint(scaled)).all())


def _gaussian(sigma: Any, order: Any, truncate: Any, radius: Any) -> NDArray[np.float64]:
    """The weights that a correlation takes: a Hermite polynomial times the bell, whose sum is 1."""
    width, order = real_number(NAME, "sigma", sigma), integer(NAME, "order", order)
    if not 0 <= order <= HIGHEST_ORDER:
        raise ValueError(f"order must be non-negative, and at most {HIGHEST_ORDER}, not {order}")
    reach = real_number(NAME, "truncate", truncate) * width + 0.5
    if not math.isfinite(reach):
        raise ValueError(f"sigma={sigma!r} and truncate={truncate!r} must be finite")
    radius = int(reach) if radius is None else radius
    if not isinstance(radius, numbers.Integral) or radius < 0:
        raise ValueError(f"Radius must be a nonnegative integer, not {shown(radius)}")
    check_window((2 * int(radius) + 1,))
    x = np.arange(-int(radius), int(radius) + 1) / width
    bell = np.exp(x * x / -2)
    before, weights = 0, bell / bell.sum()
    for k in range(order):
        before, weights = weights, (x * weights - k * before / width) / width
    return weights  # type: ignore[no-any-return]


def _means(input: Shaped, windows: dict[int, Window], dtype: DType, cval: Any) -> Step:
    def real(x: Any, own: DType, value: float) -> Step:
        request = Stencil(NAME, shape_of(x), own, "mean", (), single=is_narrow(x.dtype))
        for axis, one in windows.items():
            border = value if one.mode == "constant" else 0
            x = Step(request._replace(windows=along(len(input.shape), {axis: one}), cval=border), (x,))
        return copied(x, own)

    return copied(by_parts(input, dtype, cval, real), dtype)
