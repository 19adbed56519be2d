"""`clarray_ops.ndimage` in plain NumPy, for host data. It shares the recipes, whose oracle is SciPy."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import DType
from clarray_ops.arguments.components import Selection
from clarray_ops.arguments.formulas import Formula, Term
from clarray_ops.arguments.host import host_array, host_out
from clarray_ops.arguments.ndimage import derivatives, fourier, interpolation, linear, morphology, ranks
from clarray_ops.arguments.ndimage.common import each, is_array
from clarray_ops.arguments.ndimage.morphology import generate_binary_structure
from clarray_ops.arguments.ndimage.steps import (
    NAME,
    OPERANDS,
    OPTIONAL,
    Repeated,
    Step,
    converged,
    evaluate,
    norm,
    total,
)
from clarray_ops.arguments.resampling import Resampling
from clarray_ops.arguments.stencils import Stencil
from clarray_ops.arguments.warps import Warp
from clarray_ops.errors import naming_errors
from clarray_ops.reference import components, formulas, resampling, stencils, warps
from clarray_ops.reference.callbacks import (
    generic_filter,
    generic_filter1d,
    geometric_transform,
    vectorized_filter,
)
from clarray_ops.reference.components import label
from clarray_ops.reference.distances import (
    distance_transform_bf,
    distance_transform_cdt,
    distance_transform_edt,
)
from clarray_ops.reference.flooding import watershed_ift
from clarray_ops.reference.measurements import (
    center_of_mass,
    extrema,
    find_objects,
    histogram,
    labeled_comprehension,
    maximum,
    maximum_position,
    mean,
    median,
    minimum,
    minimum_position,
    standard_deviation,
    sum,
    sum_labels,
    value_indices,
    variance,
)
from clarray_ops.reference.results import deliver

_MODULES: dict[type, Any] = {
    Formula: formulas, Resampling: resampling, Selection: components, Stencil: stencils, Warp: warps,
}  # fmt: skip


def _apply(request: Any, inputs: list[Any]) -> Any:
    return _MODULES[type(request)].compute(request, *inputs)


def repeat(node: Repeated, inputs: list[Any]) -> Any:
    return converged(_apply, np.array_equal, node.step.request, node.times, *inputs)


def _computed(step: Step, output: Any) -> NDArray[Any]:
    out = host_out(NAME, output, "output") if is_array(output) else None
    result = np.asarray(evaluate(step, _apply, repeat), order="C")
    return result if out is None else deliver(result, out)


def _twin(recipe: Callable[..., Step]) -> Callable[..., NDArray[Any]]:
    @functools.wraps(recipe)
    def twin(*args: Any, **keywords: Any) -> NDArray[Any]:
        call = inspect.signature(recipe).bind(*args, **keywords)
        call.apply_defaults()
        with naming_errors(f"ndimage.{recipe.__name__}"):
            for key in OPERANDS & call.arguments.keys():
                if call.arguments[key] is not None or key not in OPTIONAL:
                    call.arguments[key] = host_array(NAME, call.arguments[key])
            return _computed(recipe(*call.args, **call.kwargs), call.arguments["output"])

    return twin


def callback_steps(
    combine: Callable[..., Term], input: Any, function: Callable[..., Any], output: Any, mode: Any, axes: Any,
    extras: Sequence[Any], keywords: Mapping[str, Any] | None,
) -> Step:  # fmt: skip
    """That combine what the user's function gives for each axis."""
    data = host_array(NAME, input)

    def derivative(axis: int, dtype: DType, border: Any) -> NDArray[Any]:
        own = np.zeros(data.shape, dtype)
        found = function(data, axis, own, border, *extras, **keywords or {})
        return own if found is None else host_array(NAME, found)

    return derivatives.of_derivatives(combine, data, derivative, output, mode, axes)


def generic_laplace(
    input: Any, derivative2: Callable[..., Any], output: Any = None, mode: Any = "reflect", cval: Any = 0.0,
    extra_arguments: Sequence[Any] = (), extra_keywords: Mapping[str, Any] | None = None, *, axes: Any = None,
) -> NDArray[Any]:  # fmt: skip
    extras = (cval, *extra_arguments), extra_keywords
    return _computed(callback_steps(total, input, derivative2, output, mode, axes, *extras), output)


def generic_gradient_magnitude(
    input: Any, derivative: Callable[..., Any], output: Any = None, mode: Any = "reflect", cval: Any = 0.0,
    extra_arguments: Sequence[Any] = (), extra_keywords: Mapping[str, Any] | None = None, *, axes: Any = None,
) -> NDArray[Any]:  # fmt: skip
    extras = (cval, *extra_arguments), extra_keywords
    return _computed(callback_steps(norm, input, derivative, output, mode, axes, *extras), output)


def iterate_structure(structure: Any, iterations: Any, origin: Any = None) -> Any:
    found = evaluate(morphology.iterated_structure(structure, iterations), _apply, repeat)
    if origin is None or iterations < 2:
        return found
    return found, [iterations * at for at in each("origin", origin, found.ndim)]


correlate = _twin(linear.correlate)
convolve = _twin(linear.convolve)
correlate1d = _twin(linear.correlate1d)
convolve1d = _twin(linear.convolve1d)
gaussian_filter = _twin(linear.gaussian_filter)
gaussian_filter1d = _twin(linear.gaussian_filter1d)
gaussian_laplace = _twin(derivatives.gaussian_laplace)
gaussian_gradient_magnitude = _twin(derivatives.gaussian_gradient_magnitude)
sobel = _twin(derivatives.sobel)
prewitt = _twin(derivatives.prewitt)
laplace = _twin(derivatives.laplace)
uniform_filter = _twin(linear.uniform_filter)
uniform_filter1d = _twin(linear.uniform_filter1d)
minimum_filter = _twin(ranks.minimum_filter)
maximum_filter = _twin(ranks.maximum_filter)
minimum_filter1d = _twin(ranks.minimum_filter1d)
maximum_filter1d = _twin(ranks.maximum_filter1d)
rank_filter = _twin(ranks.rank_filter)
median_filter = _twin(ranks.median_filter)
percentile_filter = _twin(ranks.percentile_filter)

grey_erosion = _twin(morphology.grey_erosion)
grey_dilation = _twin(morphology.grey_dilation)
grey_opening = _twin(morphology.grey_opening)
grey_closing = _twin(morphology.grey_closing)
morphological_gradient = _twin(morphology.morphological_gradient)
morphological_laplace = _twin(morphology.morphological_laplace)
white_tophat = _twin(morphology.white_tophat)
black_tophat = _twin(morphology.black_tophat)
binary_erosion = _twin(morphology.binary_erosion)
binary_dilation = _twin(morphology.binary_dilation)
binary_opening = _twin(morphology.binary_opening)
binary_closing = _twin(morphology.binary_closing)
binary_hit_or_miss = _twin(morphology.binary_hit_or_miss)
binary_propagation = _twin(morphology.binary_propagation)
binary_fill_holes = _twin(morphology.binary_fill_holes)

affine_transform = _twin(interpolation.affine_transform)
map_coordinates = _twin(interpolation.map_coordinates)
rotate = _twin(interpolation.rotate)
shift = _twin(interpolation.shift)
zoom = _twin(interpolation.zoom)
spline_filter = _twin(interpolation.spline_filter)
spline_filter1d = _twin(interpolation.spline_filter1d)

fourier_gaussian = _twin(fourier.fourier_gaussian)
fourier_uniform = _twin(fourier.fourier_uniform)
fourier_ellipsoid = _twin(fourier.fourier_ellipsoid)
fourier_shift = _twin(fourier.fourier_shift)

__all__ = [
    "affine_transform", "binary_closing", "binary_dilation", "binary_erosion", "binary_fill_holes",
    "binary_hit_or_miss", "binary_opening", "binary_propagation", "black_tophat", "center_of_mass",
    "convolve", "convolve1d", "correlate", "correlate1d", "distance_transform_bf", "distance_transform_cdt",
    "distance_transform_edt", "extrema", "find_objects", "fourier_ellipsoid", "fourier_gaussian",
    "fourier_shift", "fourier_uniform", "gaussian_filter", "gaussian_filter1d", "gaussian_gradient_magnitude",
    "gaussian_laplace", "generate_binary_structure", "generic_filter", "generic_filter1d",
    "generic_gradient_magnitude", "generic_laplace", "geometric_transform", "grey_closing", "grey_dilation",
    "grey_erosion", "grey_opening", "histogram", "iterate_structure", "label", "labeled_comprehension",
    "laplace", "map_coordinates", "maximum", "maximum_filter", "maximum_filter1d", "maximum_position", "mean",
    "median", "median_filter", "minimum", "minimum_filter", "minimum_filter1d", "minimum_position",
    "morphological_gradient", "morphological_laplace", "percentile_filter", "prewitt", "rank_filter",
    "rotate", "shift", "sobel", "spline_filter", "spline_filter1d", "standard_deviation", "sum", "sum_labels",
    "uniform_filter", "uniform_filter1d", "value_indices", "variance", "vectorized_filter", "watershed_ift",
    "white_tophat", "zoom",
]  # fmt: skip
