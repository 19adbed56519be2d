"""The records of `clo.ndimage`. They share few dtypes and windows, and so few kernels."""

from tests.records.record import Record, of_kinds

REALS = of_kinds("biuf")


def records(names, calls="", **fields):
    return [Record(f"clo.ndimage.{name}", calls, **fields) for name in names.split()]


SUMS = [
    *records("correlate", "(m, square, output=out, mode='constant', cval=2.5)"),
    *records("convolve", "(m, square, origin=(1, 0))"),
    *records("correlate1d convolve1d", "(m, row, 1, mode='wrap')"),
    *records("gaussian_filter", "(m, (0.3, 0.35), mode=['nearest', 'mirror'])"),
    *records("gaussian_filter1d", "(m, 0.35, order=1)"),
    *records("gaussian_laplace gaussian_gradient_magnitude", "(m, 0.35)"),
    *records("sobel prewitt", "(m, 0)"),
    *records("laplace", "(m)"),
    *records("generic_laplace generic_gradient_magnitude", "(m, clo.ndimage.sobel)"),
    *records("uniform_filter", "(m, 3)"),
    *records("uniform_filter1d", "(m, 3, output='f4')"),
]

RANKS = [
    *records("minimum_filter", "(m, 3, mode='constant', cval=2.5)", dtypes=REALS),
    *records("maximum_filter", "(m, footprint=[[1, 0, 1], [0, 1, 0]])", dtypes=REALS),
    *records("minimum_filter1d maximum_filter1d median_filter", "(m, 3)", dtypes=REALS),
    *records("rank_filter", "(m, -2, 3)", dtypes=REALS),
    *records("percentile_filter", "(m, 40.0, 3)", dtypes=REALS),
]

MORPHOLOGY = [
    *records("grey_erosion", "(m, structure=square)", dtypes=REALS),
    *records("grey_dilation grey_opening grey_closing white_tophat black_tophat", "(m, 3)", dtypes=REALS),
    *records("morphological_gradient morphological_laplace", "(m, 3)", dtypes=of_kinds("iuf")),
    *records(
        "binary_erosion",
        "(mask, border_value=1)  (mask, iterations=0)",
        by_values="(mask, [[1, 1]], 0)",
        dtypes=REALS,
    ),
    *records("binary_dilation", "(mask, mask=m)", dtypes=REALS),
    *records("binary_opening binary_closing", "(mask, [[1, 1]])", dtypes=REALS),
    *records("binary_hit_or_miss", "(mask, [[1, 0]])", dtypes=REALS),
]

WARPS = [
    *records("affine_transform", "(m, [[1, 0.25], [0, 0.5]], pair, (3, 4), order=1, mode='mirror')"),
    *records("map_coordinates", "(m, [[0.5, 1.25], [2, 0.75]], order=1)"),
    *records("rotate", "(m, 30.0, order=1, cval=2.5)"),
    *records("shift", "(m, (0.5, -1.25), order=1)"),
    *records("zoom", "(m, 1.5)"),
    *records("spline_filter spline_filter1d", "(m, 3)"),
]

FOURIER = records("fourier_gaussian fourier_uniform fourier_ellipsoid fourier_shift", "(m, 1.5)")

ON_THE_HOST = [
    *records("generate_binary_structure", "(2, 1)", is_operation=False),
    *records("iterate_structure", "(mask, 2)", is_operation=False),
]

BY_SCIPY = [
    *records("generic_filter", "(m, np.ptp, 3)", is_operation=False),
    *records("generic_filter1d", "(m, lambda line, into: into.fill(line.sum()), 3)", is_operation=False),
    *records("vectorized_filter", "(m, np.ptp, size=3)", is_operation=False),
    *records("geometric_transform", "(square, lambda at: at[::-1], order=1)", is_operation=False),
    *records("labeled_comprehension", "(m, ints, i, np.ptp, float, 0)", is_operation=False),
    *records("watershed_ift", "(stored, np.eye(24, 3, dtype='i4').reshape(1, 4, 6, 3))", is_operation=False),
    *records("distance_transform_bf", "(mask, 'taxicab')", is_operation=False),
]

NDIMAGE = [*SUMS, *RANKS, *MORPHOLOGY, *WARPS, *FOURIER, *ON_THE_HOST, *BY_SCIPY]
