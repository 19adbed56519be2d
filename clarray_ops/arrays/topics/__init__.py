"""Which of NumPy's functions are ours."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from clarray_ops.arrays import inspection
from clarray_ops.arrays.topics import contractions, editing, fourier, matrices, ordering, signals
from clarray_ops.arrays.topics.naming import Function, named, views
from clarray_ops.ops import (
    assignment,
    copies,
    counting,
    creation,
    elementwise,
    grids,
    joining,
    linalg_products,
    logic,
    nans,
    norms,
    padding,
    products,
    quantiles,
    ranges,
    reductions,
    scans,
    selection,
    sets,
    shapes,
    sorting,
    statistics,
    tiling,
)

# By topic, as the manual lists them.
TOPICS: Mapping[str, Mapping[Any, Function]] = {
    "Elementwise": {
        **named(elementwise, "where clip round isclose nan_to_num"),
        **named(shapes, "real imag"),
        np.astype: copies.astype,
        np.around: elementwise.round,
        np.diff: scans.diff,
    },
    "Indexing": {
        **named(selection, "take put take_along_axis put_along_axis nonzero flatnonzero argwhere compress"),
        np.copyto: assignment.copyto,
    },
    "Views": {
        **named(
            shapes, "reshape ravel transpose moveaxis swapaxes flip rot90 squeeze expand_dims broadcast_to"
        ),
        **named(shapes, "split unstack broadcast_arrays atleast_1d atleast_2d atleast_3d"),
        **views(np.array_split, np.hsplit, np.vsplit, np.dsplit, np.fliplr, np.flipud),
        **views(np.rollaxis, np.matrix_transpose, np.diagonal, sliding_window_view),
        **named(linalg_products, "matrix_transpose", np.linalg),
    },
    "Copies": {
        **named(joining, "concatenate stack hstack vstack dstack column_stack append"),
        **named(tiling, "tile repeat roll"),
        np.copy: copies.copy,
        np.pad: padding.pad,
        np.resize: tiling.resize_flat,
    },
    "Creation": {
        **named(creation, "empty_like zeros_like ones_like full_like"),
        **named(grids, "meshgrid tril triu"),
        np.linspace: ranges.linspace,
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
        **named(statistics, "ptp trace"),
        **named(norms, "norm vector_norm matrix_norm", np.linalg),
        **named(scans, "cumsum cumprod cumulative_sum cumulative_prod"),
        **named(counting, "bincount histogram"),
        **named(nans, "nansum nanprod nanmin nanmax nanargmin nanargmax nanmean nanvar nanstd"),
        **named(nans, "nancumsum nancumprod"),
    },
    "Sorting and sets": {
        **named(sorting, "sort argsort searchsorted"),
        **named(quantiles, "median quantile percentile"),
        **named(sets, "unique unique_all unique_counts unique_inverse unique_values isin"),
    },
    "Products": {
        **named(products, "matmul vecdot dot inner vdot tensordot"),
        **named(linalg_products, "matmul vecdot tensordot", np.linalg),
    },
    "Linear algebra": matrices.FUNCTIONS,
    "Einsum and its kin": contractions.FUNCTIONS,
    "Editing": editing.FUNCTIONS,
    "Order statistics": ordering.FUNCTIONS,
    "Signals": signals.FUNCTIONS,
    "Fourier transforms": fourier.FUNCTIONS,
    "Shapes, dtypes and overlap": inspection.FUNCTIONS,
}
TWINS = {
    **matrices.TWINS,
    **contractions.TWINS,
    **editing.TWINS,
    **ordering.TWINS,
    **signals.TWINS,
    **fourier.TWINS,
}
