"""`scipy.ndimage`, with its signatures, for arrays on any device.

>>> from clarray_ops import ndimage
>>> ndimage.median_filter(clo.asarray([40, 7, 19, 88, 3, 61, 25]), 7, mode="constant")
Array([ 7,  7, 19, 25, 19, 19,  3])
"""

from clarray_ops.ndimage.callbacks import (
    generic_filter,
    generic_filter1d,
    generic_gradient_magnitude,
    generic_laplace,
    geometric_transform,
    vectorized_filter,
)
from clarray_ops.ndimage.distances import (
    distance_transform_bf,
    distance_transform_cdt,
    distance_transform_edt,
)
from clarray_ops.ndimage.filters import (
    convolve,
    convolve1d,
    correlate,
    correlate1d,
    gaussian_filter,
    gaussian_filter1d,
    gaussian_gradient_magnitude,
    gaussian_laplace,
    laplace,
    maximum_filter,
    maximum_filter1d,
    median_filter,
    minimum_filter,
    minimum_filter1d,
    percentile_filter,
    prewitt,
    rank_filter,
    sobel,
    uniform_filter,
    uniform_filter1d,
)
from clarray_ops.ndimage.fourier import fourier_ellipsoid, fourier_gaussian, fourier_shift, fourier_uniform
from clarray_ops.ndimage.interpolation import (
    affine_transform,
    map_coordinates,
    rotate,
    shift,
    spline_filter,
    spline_filter1d,
    zoom,
)
from clarray_ops.ndimage.labelling import label
from clarray_ops.ndimage.measurements import (
    center_of_mass,
    extrema,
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
    variance,
)
from clarray_ops.ndimage.morphology import (
    binary_closing,
    binary_dilation,
    binary_erosion,
    binary_fill_holes,
    binary_hit_or_miss,
    binary_opening,
    binary_propagation,
    black_tophat,
    grey_closing,
    grey_dilation,
    grey_erosion,
    grey_opening,
    morphological_gradient,
    morphological_laplace,
    white_tophat,
)
from clarray_ops.ndimage.objects import find_objects, histogram, value_indices
from clarray_ops.ndimage.structures import generate_binary_structure, iterate_structure
from clarray_ops.ndimage.watersheds import watershed_ift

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


def __dir__() -> list[str]:
    """Without the modules."""
    return __all__
