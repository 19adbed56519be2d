"""Which of NumPy's functions are ours, and the fallback for the others."""

from __future__ import annotations

import functools
from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np
import pyopencl.array as cla
from numpy.lib.stride_tricks import sliding_window_view

from clarray_ops.arrays import conversion, files, inspection
from clarray_ops.arrays.chunks import register_with_dask
from clarray_ops.arrays.operators import USUAL, has_own_ufuncs
from clarray_ops.dispatch.allocation import handle_of
from clarray_ops.dispatch.foreign import by_numpy
from clarray_ops.dispatch.views import NOTHING
from clarray_ops.errors import REFUSALS, with_name
from clarray_ops.ops import (
    assignment,
    copies,
    counting,
    creation,
    elementwise,
    grids,
    joining,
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
    ufuncs,
)
from clarray_ops.ops.universal import Ufunc
from clarray_ops.runtime.arrays import stream_of

_Function = Callable[..., Any]
MOST_AXES_AT = 32
_NOT_GIVEN = getattr(np, "_NoValue", object())  # what wrappers pass on for an argument that they did not get


def _named(module: Any, names: str, home: Any = np) -> dict[Any, _Function]:
    return {getattr(home, name): getattr(module, name) for name in names.split()}


def _views(*functions: _Function) -> dict[Any, _Function]:
    return {function: functools.partial(shapes.view_by, function) for function in functions}


UFUNCS: Mapping[np.ufunc, Ufunc] = {
    getattr(np, name): ufunc for name, ufunc in vars(ufuncs).items() if isinstance(ufunc, Ufunc)
}


def _as_array(
    a: Any, dtype: Any = None, order: Any = None, *, copy: bool | None = None, **keywords: Any
) -> Any:
    """The relatives of `numpy.array` that copy only if they must."""
    return conversion.array(a, dtype, order=order, copy=copy, **keywords)


# NumPy comes to us with these only for `like=`.
CREATORS: Mapping[Any, _Function] = {
    **_named(creation, "empty zeros ones full eye"),
    np.arange: ranges.arange,
    np.array: conversion.array,
    np.asarray: _as_array,
    np.asanyarray: _as_array,
    np.ascontiguousarray: functools.partial(_as_array, order="C", ndmin=1),
    np.asfortranarray: functools.partial(_as_array, order="F", ndmin=1),
}

# By topic, as the manual lists them.
TOPICS: Mapping[str, Mapping[Any, _Function]] = {
    "Elementwise": {
        **_named(elementwise, "where clip round isclose nan_to_num"),
        **_named(shapes, "real imag"),
        np.astype: copies.astype,
        np.around: elementwise.round,
        np.diff: scans.diff,
    },
    "Indexing": {
        **_named(selection, "take put take_along_axis put_along_axis nonzero flatnonzero argwhere compress"),
        np.copyto: assignment.copyto,
    },
    "Views": {
        **_named(
            shapes, "reshape ravel transpose moveaxis swapaxes flip rot90 squeeze expand_dims broadcast_to"
        ),
        **_named(shapes, "split unstack broadcast_arrays atleast_1d atleast_2d atleast_3d"),
        **_views(np.array_split, np.hsplit, np.vsplit, np.dsplit, np.fliplr, np.flipud),
        **_views(np.rollaxis, np.matrix_transpose, np.diagonal, sliding_window_view),
        **_views(np.linalg.matrix_transpose),
    },
    "Copies": {
        **_named(joining, "concatenate stack hstack vstack dstack column_stack append"),
        **_named(tiling, "tile repeat roll"),
        np.copy: copies.copy,
        np.pad: padding.pad,
        np.resize: tiling.resize_flat,
    },
    "Creation": {
        **_named(creation, "empty_like zeros_like ones_like full_like"),
        **_named(grids, "meshgrid tril triu"),
        np.linspace: ranges.linspace,
    },
    "Reductions": {
        **_named(reductions, "argmax argmin var std"),
        **{
            getattr(np, op): getattr(reductions, f"reduce_{op}")
            for op in ("sum", "prod", "mean", "min", "max")
        },
        np.amin: reductions.reduce_min,
        np.amax: reductions.reduce_max,
        **_named(logic, "any all count_nonzero allclose array_equal"),
        **_named(statistics, "ptp trace"),
        **_named(norms, "norm vector_norm matrix_norm", np.linalg),
        **_named(scans, "cumsum cumprod cumulative_sum cumulative_prod"),
        **_named(counting, "bincount histogram"),
        **_named(nans, "nansum nanprod nanmin nanmax nanargmin nanargmax nanmean nanvar nanstd"),
        **_named(nans, "nancumsum nancumprod"),
    },
    "Sorting and sets": {
        **_named(sorting, "sort argsort searchsorted"),
        **_named(quantiles, "median quantile percentile"),
        **_named(sets, "unique unique_all unique_counts unique_inverse unique_values isin"),
    },
    "Products": {
        **_named(products, "matmul vecdot dot inner vdot tensordot"),
        **_named(products, "matmul vecdot tensordot", np.linalg),
    },
    "Shapes, dtypes and overlap": inspection.FUNCTIONS,
}
_FUNCTIONS = {function: ours for topic in TOPICS.values() for function, ours in topic.items()}
_FUNCTIONS.update(files.FUNCTIONS)


def call_ufunc(ufunc: np.ufunc, method: str, inputs: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    if not keywords and method == "__call__" and ufunc in UFUNCS:
        for x in inputs:
            if not isinstance(x, USUAL):
                break
        else:
            return UFUNCS[ufunc]._applied(inputs)
    if any(map(has_own_ufuncs, (*inputs, *keywords.get("out", ()), keywords.get("where")))):
        if register_with_dask():  # it may have passed the call on because it did not know us yet
            return getattr(ufunc, method)(*inputs, **keywords)
        return NotImplemented
    ours = UFUNCS.get(ufunc)
    if ours is not None and method not in ("at", "reduceat"):
        return getattr(ours, method)(*inputs, **keywords)
    if method == "__call__" and ufunc in _FUNCTIONS:  # a product
        return _FUNCTIONS[ufunc](*inputs, **keywords)
    name = f"{ufunc.__name__}.{method}".removesuffix(".__call__")
    function = functools.partial(_at, ufunc) if method == "at" else getattr(ufunc, method)
    return by_numpy(name, function, inputs, keywords, stacklevel=3)


def _at(ufunc: np.ufunc, a: Any, indices: Any, *values: Any) -> None:
    """`ufunc.at` on host data. NumPy crashes if the selection has more axes than its old limit."""
    if isinstance(a, np.ndarray):
        key = indices if isinstance(indices, tuple) else (indices,)  # or a string would name a field
        selected = np.empty(a.shape, NOTHING)[key]
        if selected.size and selected.ndim > MOST_AXES_AT:
            raise ValueError(f"the indices select {selected.ndim} axes, but NumPy takes {MOST_AXES_AT} here")
    ufunc.at(a, indices, *values)


def _has_own_functions(kind: Any) -> bool:
    return not issubclass(kind, cla.Array) and kind.__array_function__ is not np.ndarray.__array_function__


def call_function(
    array: cla.Array, function: Any, types: Collection[type], args: tuple[Any, ...], keywords: dict[str, Any]
) -> Any:
    if len(types) > 1 and any(map(_has_own_functions, types)):
        return function(*args, **keywords) if register_with_dask() else NotImplemented
    if keywords:
        keywords = {key: value for key, value in keywords.items() if value is not _NOT_GIVEN}
    try:
        if function in _FUNCTIONS:
            return _FUNCTIONS[function](*args, **keywords)
        if function in CREATORS:
            device = keywords.pop("device", None) or array.queue or handle_of(array)
            return CREATORS[function](*args, device=device, **keywords)
    except REFUSALS as error:
        raise with_name("numpy.resize" if function is np.resize else function.__name__, error) from None
    # Without its dispatch, the function cannot come back here for an array in an unusual container.
    plain = getattr(function, "_implementation", function)
    name = f"{function.__module__}.{function.__name__}"
    return by_numpy(name, plain, args, keywords, stream=stream_of(array), stacklevel=3)
