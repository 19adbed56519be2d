"""Recipes for weighted sums: correlations, Gaussians, derivatives and box means."""

from __future__ import annotations

import functools
import math
import numbers
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import (
    DType,
    Shaped,
    axis_of,
    integer,
    number,
    real_dtype,
    real_number,
    shape_of,
)
from clarray_ops.arguments.formulas import Term
from clarray_ops.arguments.ndimage.common import (
    FILTER_MODES,
    along,
    box_sizes,
    by_parts,
    check_window,
    chosen_axes,
    constant,
    each,
    mode_of,
    result_dtype,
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
    norm,
    plus,
    real_part,
    total,
)
from clarray_ops.arguments.stencils import Stencil, Window, is_narrow
from clarray_ops.errors import ImageArgumentError, shown

MOST_JOINED_AXES = 3  # a derivative over more axes than this takes a pass for each
HIGHEST_ORDER = 64
DIFFERENCE, SECOND_DIFFERENCE = np.array([-1.0, 0, 1]), np.array([1.0, -2, 1])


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
    return _correlated(input, weights, output, windows, cval, False)


def convolve(
    input: Shaped, weights: Shaped, output: Any = None, mode: Any = "reflect", cval: Any = 0.0,
    origin: Any = 0, *, axes: Any = None,
) -> Step:  # fmt: skip
    rank = len(input.shape)
    windows = windows_of(
        "weights", shape_of(weights), rank, chosen_axes(axes, rank), origin, mode, flipped=True
    )
    return _correlated(input, weights, output, windows, cval, True)


def correlate1d(
    input: Shaped, weights: Shaped, axis: Any = -1, output: Any = None, mode: Any = "reflect",
    cval: Any = 0.0, origin: Any = 0,
) -> Step:  # fmt: skip
    return _correlated(input, weights, output, _line(input, weights, axis, origin, mode, False), cval, False)


def convolve1d(
    input: Shaped, weights: Shaped, axis: Any = -1, output: Any = None, mode: Any = "reflect",
    cval: Any = 0.0, origin: Any = 0,
) -> Step:  # fmt: skip
    return _correlated(input, weights, output, _line(input, weights, axis, origin, mode, True), cval, True)


def gaussian_filter1d(
    input: Shaped, sigma: Any, axis: Any = -1, order: Any = 0, output: Any = None, mode: Any = "reflect",
    cval: Any = 0.0, truncate: Any = 4.0, *, radius: Any = None,
) -> Step:  # fmt: skip
    axis = axis_of(NAME, axis, len(input.shape))
    if not real_number(NAME, "sigma", sigma) > 0:
        raise ValueError(f"sigma must be positive, not {shown(sigma)}")
    taps = Taps(axis, _gaussian(sigma, order, truncate, radius), mode_of(mode))
    return separable(input, [taps], _dtype(output, input), cval)


def gaussian_filter(
    input: Shaped, sigma: Any, order: Any = 0, output: Any = None, mode: Any = "reflect", cval: Any = 0.0,
    truncate: Any = 4.0, *, radius: Any = None, axes: Any = None,
) -> Step:  # fmt: skip
    axes, dtype = chosen_axes(axes, len(input.shape)), _dtype(output, input)
    given = {"sigma": sigma, "order": order, "radius": radius, "mode": mode}
    passes = [
        Taps(axis, _gaussian(width, derivative, truncate, reach), mode_of(border))
        for axis, width, derivative, reach, border in zip(
            axes, *[each(what, x, len(axes)) for what, x in given.items()], strict=True
        )
        if not real_number(NAME, "sigma", width) <= 1e-15
    ]
    return separable(input, passes, dtype, cval)


def gaussian_laplace(
    input: Shaped, sigma: Any, output: Any = None, mode: Any = "reflect", cval: Any = 0.0, *,
    axes: Any = None, **kwargs: Any,
) -> Step:  # fmt: skip
    dtype = _dtype(output, input)
    sigmas = dict(
        zip(chosen := chosen_axes(axes, len(input.shape)), each("sigma", sigma, len(chosen)), strict=True)
    )
    if len(chosen) < len(input.shape):  # the other axes are not blurred, though SciPy's gradient blurs them
        sigma = [sigmas.get(axis, 0) for axis in range(len(input.shape))]
    terms = _gaussian_derivatives(input, 2, sigma, dtype, mode, cval, axes, kwargs)
    return formula(total, *terms) if terms[1:] else copied(terms[0] if terms else input, dtype)


def gaussian_gradient_magnitude(
    input: Shaped, sigma: Any, output: Any = None, mode: Any = "reflect", cval: Any = 0.0, *,
    axes: Any = None, **kwargs: Any,
) -> Step:  # fmt: skip
    dtype = _dtype(output, input)
    terms = _gaussian_derivatives(input, 1, sigma, dtype, mode, cval, axes, kwargs)
    return formula(norm, *terms, dtype=dtype) if terms else copied(input, dtype)


def sobel(input: Shaped, axis: Any = -1, output: Any = None, mode: Any = "reflect", cval: Any = 0.0) -> Step:
    return _smoothed_difference(input, axis, output, mode, cval, np.array([1.0, 2, 1]))


def prewitt(
    input: Shaped, axis: Any = -1, output: Any = None, mode: Any = "reflect", cval: Any = 0.0
) -> Step:
    return _smoothed_difference(input, axis, output, mode, cval, np.ones(3))


def laplace(
    input: Shaped, output: Any = None, mode: Any = "reflect", cval: Any = 0.0, *, axes: Any = None
) -> Step:
    axes, dtype = chosen_axes(axes, len(input.shape)), _dtype(output, input)
    modes = each("mode", mode, len(axes))
    passes = [
        Taps(axis, SECOND_DIFFERENCE, mode_of(border)) for axis, border in zip(axes, modes, strict=True)
    ]
    if passes and _may_join(input, dtype, cval, passes):
        cross = np.zeros((3,) * len(axes))
        for k in range(len(axes)):
            cross[(1,) * k + (slice(None),) + (1,) * (len(axes) - k - 1)] += SECOND_DIFFERENCE
        return _joined(input, cross, passes, dtype, cval)
    terms = [separable(input, [taps], dtype, cval) for taps in passes]
    return formula(total, *terms) if terms else copied(input, dtype)


def uniform_filter1d(
    input: Shaped, size: Any, axis: Any = -1, output: Any = None, mode: Any = "reflect", cval: Any = 0.0,
    origin: Any = 0,
) -> Step:  # fmt: skip
    axis, (size,) = axis_of(NAME, axis, len(input.shape)), box_sizes(size, 1)
    if size < 1:
        raise ImageArgumentError(f"incorrect filter size {size}")
    return _means(input, {axis: window(size, origin, mode)}, _dtype(output, input), cval)


def uniform_filter(
    input: Shaped, size: Any = 3, output: Any = None, mode: Any = "reflect", cval: Any = 0.0, origin: Any = 0,
    *, axes: Any = None,
) -> Step:  # fmt: skip
    axes, dtype = chosen_axes(axes, len(input.shape)), _dtype(output, input)
    sizes = [int(real_number(NAME, "size", n)) for n in each("size", size, len(axes))]
    columns = zip(axes, sizes, each("origin", origin, len(axes)), each("mode", mode, len(axes)), strict=True)
    return _means(input, {axis: window(n, *rest) for axis, n, *rest in columns if n > 1}, dtype, cval)


def of_derivatives(
    combine: Callable[..., Term], input: Shaped, derivative: Callable[[int, DType, Any], Shaped], output: Any,
    mode: Any, axes: Any,
) -> Step:  # fmt: skip
    """`derivative` gives a term for an axis, the result's dtype and a mode."""
    axes, dtype = chosen_axes(axes, len(input.shape)), _dtype(output, input)
    terms = [
        derivative(k, dtype, border) for k, border in zip(axes, each("mode", mode, len(axes)), strict=True)
    ]
    if any(shape_of(term) != shape_of(input) for term in terms):
        raise ValueError(f"each derivative must have the input's shape {shape_of(input)}")
    return formula(combine, *terms, dtype=dtype) if terms else copied(input, dtype)


def separable(input: Shaped, passes: Sequence[Taps], dtype: DType, cval: Any) -> Step:
    """One axis after the other, and each result is cast to the dtype."""

    def real(x: Any, own: DType, value: float) -> Step:
        single = is_narrow(x.dtype)
        for axis, weights, mode in passes:
            step = _weighted(x, weights, along(len(x.shape), axis, window(len(weights), 0, mode)), own, value)
            x = step._replace(request=step.request._replace(single=single))
        return copied(x, own)

    return copied(by_parts(input, dtype, cval, real), dtype)


def _dtype(output: Any, input: Shaped, *others: Shaped) -> DType:
    is_complex = any(x.dtype.kind == "c" for x in (input, *others))
    return result_dtype(output, input.dtype, shape_of(input), is_complex=is_complex)


def _line(
    input: Shaped, weights: Shaped, axis: Any, origin: Any, mode: Any, flipped: bool
) -> tuple[Window, ...]:
    if len(weights.shape) != 1 or not weights.shape[0]:
        raise ImageArgumentError(
            f"no filter weights given: they must have one axis, not shape {shape_of(weights)}"
        )
    rank = len(input.shape)
    return along(
        rank, axis_of(NAME, axis, rank), window(int(weights.shape[0]), origin, mode, flipped=flipped)
    )


def _correlated(
    input: Shaped, weights: Shaped, output: Any, windows: tuple[Window, ...], cval: Any, flipped: bool
) -> Step:
    """A correlation takes the conjugate of complex weights, and a convolution does not."""
    dtype = _dtype(output, input, weights)

    def by(own: Shaped, data: Shaped, value: Any) -> Step:
        return _weighted(data, own, windows, real_dtype(dtype), constant(value), flipped)

    if weights.dtype.kind != "c":
        return copied(by_parts(input, dtype, cval, lambda data, _, value: by(weights, data, value)), dtype)
    value, real, imaginary = number(NAME, "cval", cval), real_part(weights), imaginary_part(weights)
    if isinstance(weights, np.ndarray):
        real, imaginary = weights.real, weights.imag
    if input.dtype.kind != "c" and isinstance(value, complex):
        raise ValueError("Cannot provide a complex-valued cval when the input is real")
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


def _gaussian_derivatives(
    input: Shaped,
    order: int,
    sigma: Any,
    dtype: DType,
    mode: Any,
    cval: Any,
    axes: Any,
    keywords: dict[str, Any],
) -> list[Step]:
    """Along each axis. As in SciPy, a term has the mode of its own axis on all."""
    rank = len(input.shape)
    axes = chosen_axes(axes, rank)
    return [
        gaussian_filter(
            input, sigma, [order * (k == axis) for k in range(rank)], dtype, border, cval, **keywords
        )
        for axis, border in zip(axes, each("mode", mode, len(axes)), strict=True)
    ]


def _smoothed_difference(
    input: Shaped, axis: Any, output: Any, mode: Any, cval: Any, smoothing: NDArray[np.float64]
) -> Step:
    rank = len(input.shape)
    axis, dtype, modes = axis_of(NAME, axis, rank), _dtype(output, input), each("mode", mode, rank)
    passes = [Taps(k, DIFFERENCE if k == axis else smoothing, mode_of(modes[k])) for k in range(rank)]
    has_constant = (
        any(FILTER_MODES[taps.mode] == "constant" for taps in passes) and number(NAME, "cval", cval) != 0
    )
    if _may_join(input, dtype, cval, passes) and not has_constant:
        product = functools.reduce(np.multiply.outer, [taps.weights for taps in passes])
        return _joined(input, product, passes, dtype, cval)
    return separable(input, sorted(passes, key=lambda taps: taps.axis != axis), dtype, cval)


def _may_join(input: Shaped, dtype: DType, cval: Any, passes: Sequence[Taps]) -> bool:
    """Whether whole weights give the same without the casts between axes, as they do if those only wrap."""
    is_whole = input.dtype.kind in "biu" and dtype.kind in "iu" and number(NAME, "cval", cval).real % 1 == 0
    return len(passes) <= MOST_JOINED_AXES and (is_whole or dtype.kind in "fc")


def _joined(
    input: Shaped, weights: NDArray[np.float64], passes: Sequence[Taps], dtype: DType, cval: Any
) -> Step:
    own = {taps.axis: window(3, 0, taps.mode) for taps in passes}
    return _correlated(
        input, weights, dtype, tuple([own.get(k, Window()) for k in range(len(input.shape))]), cval, False
    )


def _means(input: Shaped, windows: dict[int, Window], dtype: DType, cval: Any) -> Step:
    def real(x: Any, own: DType, value: float) -> Step:
        request = Stencil(NAME, shape_of(x), own, "mean", (), single=is_narrow(x.dtype))
        for axis, one in windows.items():
            border = value if one.mode == "constant" else 0
            x = Step(request._replace(windows=along(len(input.shape), axis, one), cval=border), (x,))
        return copied(x, own)

    return copied(by_parts(input, dtype, cval, real), dtype)
