"""Which of NumPy's functions are ours."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from clarray_ops.arrays import inspection
from clarray_ops.ops import (
    assembling,
    assignment,
    bits,
    choices,
    copies,
    counting,
    covariance,
    creation,
    curves,
    diagonals,
    digitizing,
    einsum,
    elementwise,
    fourier,
    frequencies,
    gradients,
    grids,
    histograms,
    joining,
    linalg_products,
    logic,
    masking,
    matrices,
    nans,
    norms,
    padding,
    phases,
    predicates,
    products,
    quantiles,
    ranges,
    raveling,
    reductions,
    scans,
    selection,
    set_algebra,
    sets,
    shapes,
    sorting,
    splicing,
    statistics,
    tiling,
    vectors,
)

Function: TypeAlias = Callable[..., Any]


def named(module: Any, names: str, home: Any = np) -> dict[Any, Function]:
    return {getattr(home, name): getattr(module, name) for name in names.split()}


def _views(*functions: Function) -> dict[Any, Function]:
    return {function: functools.partial(shapes.view_by, function) for function in functions}


# By topic, as the manual lists them.
TOPICS: Mapping[str, Mapping[Any, Function]] = {
    "Elementwise": {
        **named(elementwise, "where clip round isclose nan_to_num"),
        **named(shapes, "real imag"),
        np.astype: copies.astype,
        np.around: elementwise.round,
        **named(phases, "angle sinc"),
        **named(predicates, "isposinf isneginf isreal iscomplex fix"),
        np.select: choices.select,
    },
    "Indexing": {
        **named(selection, "take put take_along_axis put_along_axis nonzero flatnonzero argwhere compress"),
        **named(masking, "extract place putmask choose trim_zeros"),
        **named(raveling, "unravel_index ravel_multi_index"),
        np.copyto: assignment.copyto,
    },
    "Views": {
        **named(
            shapes, "reshape ravel transpose moveaxis swapaxes flip rot90 squeeze expand_dims broadcast_to"
        ),
        **named(shapes, "split unstack broadcast_arrays atleast_1d atleast_2d atleast_3d"),
        **_views(np.array_split, np.hsplit, np.vsplit, np.dsplit, np.fliplr, np.flipud),
        **_views(np.rollaxis, np.matrix_transpose, np.diagonal, sliding_window_view),
        **named(linalg_products, "matrix_transpose", np.linalg),
    },
    "Copies": {
        **named(joining, "concatenate stack hstack vstack dstack column_stack append"),
        **named(tiling, "tile repeat roll"),
        **named(splicing, "insert delete"),
        **named(bits, "packbits unpackbits"),
        np.block: assembling.block,
        np.copy: copies.copy,
        np.pad: padding.pad,
        np.resize: tiling.resize_flat,
    },
    "Creation": {
        **named(creation, "empty_like zeros_like ones_like full_like"),
        **named(grids, "meshgrid tril triu"),
        np.linspace: ranges.linspace,
        np.vander: vectors.vander,
    },
    "Reductions": {
        **named(reductions, "argmax argmin var std"),
        **{
            getattr(np, op): getattr(reductions, f"reduce_{op}")
            for op in ("sum", "prod", "mean", "min", "max")
        },
        np.amin: reductions.reduce_min,
        np.amax: reductions.reduce_max,
        **named(logic, "any all count_nonzero allclose array_equal"),
        **named(statistics, "ptp trace average"),
        **named(covariance, "cov corrcoef"),
        np.array_equiv: predicates.array_equiv,
        **named(scans, "cumsum cumprod cumulative_sum cumulative_prod"),
        **named(counting, "bincount histogram"),
        **named(histograms, "histogram2d histogramdd"),
        **named(nans, "nansum nanprod nanmin nanmax nanargmin nanargmax nanmean nanvar nanstd"),
        **named(nans, "nancumsum nancumprod"),
    },
    "Sorting and sets": {
        **named(sorting, "sort argsort searchsorted partition argpartition lexsort"),
        **named(quantiles, "median quantile percentile nanmedian nanquantile nanpercentile"),
        **named(sets, "unique unique_all unique_counts unique_inverse unique_values isin"),
        **named(set_algebra, "intersect1d union1d setdiff1d setxor1d"),
        np.digitize: digitizing.digitize,
    },
    "Products": {
        **named(products, "matmul vecdot dot inner vdot tensordot"),
        **named(linalg_products, "matmul vecdot tensordot outer cross", np.linalg),
        **named(einsum, "einsum einsum_path"),
        **named(vectors, "outer kron cross"),
    },
    "Linear algebra": {
        **named(matrices, "solve inv det slogdet cholesky eigh eigvalsh", np.linalg),
        **named(linalg_products, "matrix_power multi_dot", np.linalg),
        **named(norms, "norm vector_norm matrix_norm", np.linalg),
        **named(diagonals, "diag diagflat fill_diagonal"),
        **named(linalg_products, "diagonal trace", np.linalg),
    },
    "Fourier transforms": {
        **named(fourier, "fft ifft rfft irfft hfft ihfft fft2 ifft2 rfft2 irfft2", np.fft),
        **named(fourier, "fftn ifftn rfftn irfftn", np.fft),
        **named(frequencies, "fftshift ifftshift", np.fft),
    },
    "Signals and curves": {
        **named(curves, "interp polyval convolve correlate"),
        **named(scans, "diff ediff1d trapezoid"),
        np.gradient: gradients.gradient,
        np.unwrap: phases.unwrap,
    },
    "Shapes, dtypes and overlap": inspection.FUNCTIONS,
}
