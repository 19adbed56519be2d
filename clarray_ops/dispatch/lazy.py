"""Handing calls on Dask arrays to the package `chunked`, which only such a call imports."""

from __future__ import annotations

import importlib
import inspect
import sys
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from clarray_ops.errors import lazy_among, refuse_lazy


def is_among(values: Iterable[Any]) -> bool:
    """Whether one of them is a Dask array, or a short list or dict that holds one."""
    kind = getattr(sys.modules.get("dask.array"), "Array", None)
    return kind is not None and any(isinstance(x, kind) for x in lazy_among(values))


def entries() -> Any:
    return importlib.import_module("clarray_ops.interop.dask.entries")


def chosen(function: Callable[..., Any], args: tuple[Any, ...], keywords: Mapping[str, Any]) -> Any:
    """The function, or its lazy form if the call has a Dask array."""
    if "dask.array" not in sys.modules or not inspect.isfunction(function):
        return function  # a ufunc or a fused function sees to it itself
    values = (*args, *keywords.values())
    form = entries().lazy_form(function) if is_among(values) else None
    if form is None:
        refuse_lazy(function.__name__, values)
    return form or function
