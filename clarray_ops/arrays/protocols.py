"""NumPy's calls on device arrays: ours where there is one, and the fallback for the others."""

from __future__ import annotations

import functools
from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np
import pyopencl.array as cla

from clarray_ops.arrays import conversion, files
from clarray_ops.arrays.chunks import register_with_dask
from clarray_ops.arrays.operators import USUAL, has_own_ufuncs
from clarray_ops.dispatch import explain
from clarray_ops.dispatch.allocation import handle_of
from clarray_ops.dispatch.foreign import by_numpy
from clarray_ops.dispatch.views import NOTHING
from clarray_ops.errors import REFUSALS, with_name
from clarray_ops.exports import importing
from clarray_ops.ops import (
    creation,
    ranges,
    ufuncs,
)
from clarray_ops.ops.special import special_ufunc
from clarray_ops.ops.universal import Ufunc
from clarray_ops.ops.updates import MOST_AXES_AT
from clarray_ops.runtime.arrays import stream_of

_NOT_GIVEN = getattr(np, "_NoValue", object())  # what wrappers pass on for an argument that they did not get


UFUNCS: Mapping[np.ufunc, Ufunc] = {
    getattr(np, name): ufunc for name, ufunc in vars(ufuncs).items() if isinstance(ufunc, Ufunc)
}


def _as_array(
    a: Any, dtype: Any = None, order: Any = None, *, copy: bool | None = None, **keywords: Any
) -> Any:
    """The relatives of `numpy.array` that copy only if they must."""
    return conversion.array(a, dtype, order=order, copy=copy, **keywords)


# NumPy comes to us with these only for `like=`.
CREATORS: Mapping[Any, Callable[..., Any]] = {
    **{getattr(np, name): getattr(creation, name) for name in ("empty", "zeros", "ones", "full", "eye")},
    np.arange: ranges.arange,
    np.array: conversion.array,
    np.asarray: _as_array,
    np.asanyarray: _as_array,
    np.ascontiguousarray: functools.partial(_as_array, order="C", ndmin=1),
    np.asfortranarray: functools.partial(_as_array, order="F", ndmin=1),
}


@functools.cache
def _functions() -> Mapping[Any, Callable[..., Any]]:
    """Importing every topic would take a sixth of the package's import."""
    with importing:
        from clarray_ops.arrays.topics import TOPICS
    return {function: ours for topic in TOPICS.values() for function, ours in topic.items()} | files.FUNCTIONS


@functools.cache
def _explained() -> Mapping[int, Callable[..., Any]]:
    found: dict[Any, Callable[..., Any]] = {**_functions(), **UFUNCS}
    return {id(function): ours for function, ours in found.items() if function not in files.FUNCTIONS}


explain.numpys_functions = _explained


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
    ours = UFUNCS.get(ufunc) or special_ufunc(ufunc)
    if ours is not None:
        return getattr(ours, method)(*inputs, **keywords)
    if method == "__call__" and ufunc in _functions():  # a product
        return _functions()[ufunc](*inputs, **keywords)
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
        if (ours := _functions().get(function)) is not None:
            return ours(*args, **keywords)
        if function in CREATORS:
            device = keywords.pop("device", None) or array.queue or handle_of(array)
            return CREATORS[function](*args, device=device, **keywords)
    except REFUSALS as error:
        raise with_name("numpy.resize" if function is np.resize else function.__name__, error) from None
    # Without its dispatch, the function cannot come back here for an array in an unusual container.
    plain = getattr(function, "_implementation", function)
    name = f"{function.__module__}.{function.__name__}"
    return by_numpy(name, plain, args, keywords, stream=stream_of(array), stacklevel=3)
