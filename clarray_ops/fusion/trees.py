"""Arguments and results that hold arrays in lists, tuples and dicts."""

from __future__ import annotations

import enum
import functools
import operator
import sys
import types
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pyopencl as cl
import pyopencl.array as cla

from clarray_ops.arguments.common import DTYPES
from clarray_ops.dispatch.config import DeviceHandle
from clarray_ops.dispatch.explaining import ArraySpec
from clarray_ops.ops.universal import Ufunc

# Values that are equal only if they behave alike, and that never change.
_EXACT = frozenset([int, bool, str, bytes, range, type(None), types.EllipsisType])
_SETTLED = (np.dtype, enum.Enum, np.ufunc, Ufunc, DeviceHandle, cl.CommandQueue, cl.Device)
_FUNCTIONS = (types.FunctionType, type(np.sum))
_LIBRARIES = frozenset(["clarray_ops", "numpy", "pyopencl", *sys.stdlib_module_names]) - {"__main__"}


def is_library(module: str | None, home: str = "") -> bool:
    """Whether it is Python's own or installed, and not of the package `home`."""
    package = (module or "").partition(".")[0]
    is_installed = "-packages" in (getattr(sys.modules.get(package), "__file__", None) or "")
    return package in _LIBRARIES or (is_installed and package != home)


def is_sequence(x: Any) -> bool:
    kind = type(x)
    return kind is tuple or kind is list or (isinstance(x, tuple) and hasattr(kind, "_make"))


def mapped(x: Any, function: Callable[[Any], Any], *, sharing: bool = False) -> Any:
    """With the function applied to each leaf. With `sharing`, only containers that change are copied."""
    kind = type(x)
    if kind is not dict and not is_sequence(x):
        return function(x)
    old = x.values() if kind is dict else x
    new = [mapped(item, function, sharing=sharing) for item in old]
    if sharing and all(map(operator.is_, old, new)):
        return x
    return dict(zip(x, new, strict=True)) if kind is dict else getattr(kind, "_make", kind)(new)


def leaves(x: Any) -> list[Any]:
    found: list[Any] = []
    mapped(x, found.append)
    return found


def is_plain_host_array(x: Any) -> bool:
    return type(x) is np.ndarray and x.dtype in DTYPES


def describe(values: Iterable[Any], key: list[Any], found: list[Any], most_by_value: int) -> bool:
    """Add to `key` what tells the values from all others, or give False if nothing can.

    Functions, device arrays and host arrays of more than `most_by_value` elements go to `found`.
    """
    is_known = True
    for x in values:
        kind = type(x)
        key.append(kind)
        if isinstance(x, cla.Array) or kind is ArraySpec:
            found.append(x)
        elif kind in _EXACT or isinstance(x, _SETTLED) or (isinstance(x, type) and is_library(x.__module__)):
            key.append(x)
        elif kind is float or kind is complex or isinstance(x, np.number | np.bool_):
            key.append(np.asarray(x).tobytes())  # which tells zeros and NaNs apart
        elif is_plain_host_array(x):
            if x.ndim and x.size > most_by_value:
                found.append(x)
            else:
                key += x.dtype, x.shape, x.strides, x.tobytes()
        elif isinstance(x, _FUNCTIONS) or (kind is types.BuiltinFunctionType and _is_free(x)):
            key.append(x)
            found.append(x)
        elif (parts := _parts(x)) is None:
            is_known = False
        else:
            inner: list[Any] = []
            key.append(len(parts))
            is_known &= describe(parts, key, inner, most_by_value)
            # Only the arrays in lists, tuples and dicts can be replaced by traced ones.
            if kind is dict or is_sequence(x) or all(map(callable, inner)):
                found += inner
            else:
                is_known = False
    return is_known


def is_plain_value(x: Any) -> bool:
    """Whether it holds no array with an axis, no function and no unknown object."""
    found: list[Any] = []
    return describe([x], [], found, 0) and not found


def _is_free(builtin: Any) -> bool:
    return isinstance(builtin.__self__, types.ModuleType)


def _parts(x: Any) -> list[Any] | None:
    if is_sequence(x) or type(x) is frozenset:
        return list(x)
    if type(x) is dict:
        return [*x, *x.values()]
    if type(x) is slice:
        return [x.start, x.stop, x.step]
    if type(x) is functools.partial:
        return [x.func, x.args, x.keywords]
    if getattr(getattr(type(x), "__dataclass_params__", None), "frozen", False) and hasattr(x, "__dict__"):
        return [vars(x)]
    return None
