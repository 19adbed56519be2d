"""Sorting, selecting and searching."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clarray_ops.arguments.host import host_array
from clarray_ops.arguments.sorting import (
    UNMARKED,
    Marking,
    Picking,
    Search,
    Sorting,
    TopK,
    check_sort,
    check_top_k,
)
from clarray_ops.errors import named

MOST_SORTED_AXES = 32  # that NumPy takes


def compute(request: Sorting, a: NDArray[Any]) -> NDArray[Any]:
    axis, keys = request.axis, a
    if a.ndim > MOST_SORTED_AXES:
        outer, inner = math.prod(a.shape[:axis]), math.prod(a.shape[axis + 1 :])
        merged = request._replace(axis=1, shape=(outer, request.shape[axis], inner))
        return compute(merged, a.reshape(outer, a.shape[axis], inner)).reshape(request.shape)
    if request.descending:  # negation leaves a NaN as it is
        keys = -a if a.dtype.kind in "fc" else ~a
    elif not request.positions:
        return np.sort(a, axis, stable=True)
    order = np.argsort(keys, axis, stable=True)[(*[slice(None)] * axis, slice(request.shape[axis]))]
    return order if request.positions else taken_along(a, order, axis)


def taken_along(a: NDArray[Any], order: NDArray[Any], axis: int) -> NDArray[Any]:
    """`numpy.take_along_axis`, for 64 axes too."""
    lines, picks = (np.moveaxis(x, axis, -1) for x in (a, order))
    if not picks.size:
        return np.empty(order.shape, a.dtype)
    found = np.take_along_axis(lines.reshape(-1, a.shape[axis]), picks.reshape(-1, order.shape[axis]), 1)
    return np.moveaxis(found.reshape(picks.shape), -1, axis)


def pick(request: Picking, a: NDArray[Any], places: NDArray[Any]) -> NDArray[Any]:
    lines = np.sort(a.reshape(-1, a.shape[-1]), stable=True)
    counts = np.count_nonzero(lines == lines, axis=1)
    return np.ascontiguousarray(lines[np.arange(len(lines)), places[:, counts]]).reshape(request.shape)


def search(request: Search, line: NDArray[Any], values: NDArray[Any]) -> NDArray[Any]:
    if request.finds == "members":
        return np.isin(values, line)
    return np.searchsorted(line, values, "left" if request.finds == "left" else "right")


def mark(request: Marking, line: NDArray[Any]) -> NDArray[Any]:
    firsts = np.full(request.shape, UNMARKED, np.uint32)
    np.minimum.at(firsts, line, np.arange(line.size, dtype=np.uint32))
    return firsts if request.positions else firsts != UNMARKED


@named
def sort(
    a: ArrayLike, axis: int | None = -1, kind: str | None = None, order: None = None, *,
    stable: bool | None = None, descending: bool = False,
) -> Any:  # fmt: skip
    data = host_array("sort", a)
    data, axis = (data.reshape(-1), 0) if axis is None else (data, axis)
    return compute(check_sort("sort", data, axis, kind, order, stable, descending, positions=False), data)


@named
def argsort(
    a: ArrayLike, axis: int | None = -1, kind: str | None = None, order: None = None, *,
    stable: bool | None = None, descending: bool = False,
) -> Any:  # fmt: skip
    data = np.atleast_1d(host_array("argsort", a))
    data, axis = (data.reshape(-1), 0) if axis is None else (data, axis)
    return compute(check_sort("argsort", data, axis, kind, order, stable, descending, positions=True), data)


@named
def top_k(a: ArrayLike, k: int, /, *, axis: int = -1, mode: str = "largest", sorted: bool = True) -> TopK:
    data = host_array("top_k", a)
    request = check_top_k(data, k, axis, mode, sorted)
    indices = compute(request, data)
    return TopK(taken_along(data, indices, request.axis), indices)


@named
def unique_values(x: ArrayLike) -> Any:
    """Sorted, which NumPy's need not be."""
    return np.unique(host_array("unique_values", x), equal_nan=False)
