"""Recipes for derivatives: along one axis, and combined over several."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import (
    DType,
    Shaped,
    axis_of,
    number,
    shape_of,
)
from clarray_ops.arguments.formulas import Term
from clarray_ops.arguments.ndimage.common import (
    FILTER_MODES,
    along,
    chosen_axes,
    each,
    mode_of,
    sum_dtype,
    window,
)
from clarray_ops.arguments.ndimage.linear import Taps, correlated, gaussian_filter, separable
from clarray_ops.arguments.ndimage.steps import (
    NAME,
    Step,
    copied,
    formula,
    norm,
    total,
)

MOST_JOINED_AXES = 3  # a derivative over more axes than this takes a pass for each
DIFFERENCE, SECOND_DIFFERENCE = np.array([-1.0, 0, 1]), np.array([1.0, -2, 1])


def gaussian_laplace(
    input: Shaped, sigma: Any, output: Any = None, mode: Any = "reflect", cval: Any = 0.0, *,
    axes: Any = None, **kwargs: Any,
) -> Step:  # fmt: skip
    dtype = sum_dtype(output, input)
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
    dtype = sum_dtype(output, input)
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
    axes, dtype = chosen_axes(axes, len(input.shape)), sum_dtype(output, input)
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


def of_derivatives(
    combine: Callable[..., Term], input: Shaped, derivative: Callable[[int, DType, Any], Shaped], output: Any,
    mode: Any, axes: Any,
) -> Step:  # fmt: skip
    """`derivative` gives a term for an axis, the result's dtype and a mode."""
    axes, dtype = chosen_axes(axes, len(input.shape)), sum_dtype(output, input)
    terms = [
        derivative(k, dtype, border) for k, border in zip(axes, each("mode", mode, len(axes)), strict=True)
    ]
    if any(shape_of(term) != shape_of(input) for term in terms):
        raise ValueError(f"each derivative must have the input's shape {shape_of(input)}")
    return formula(combine, *terms, dtype=dtype) if terms else copied(input, dtype)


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
    axis, dtype, modes = axis_of(NAME, axis, rank), sum_dtype(output, input), each("mode", mode, rank)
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
    return correlated(input, weights, dtype, along(len(input.shape), own), cval, False)
