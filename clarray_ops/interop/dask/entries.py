"""The lazy forms of the functions. They check a call as the eager ones do, and then build its graph."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any

import dask.array as da

from clarray_ops.arguments import blocks as block_checks
from clarray_ops.arguments.filters import check_gaussian_filter
from clarray_ops.arguments.reductions import (
    NO_VALUE,
    center_argument,
    check_average,
    check_position,
    check_total,
    mask_argument,
)
from clarray_ops.arguments.resize import check_resize
from clarray_ops.dispatch.device import on_host
from clarray_ops.errors import refuse_lazy
from clarray_ops.interop.dask.blocks import move
from clarray_ops.interop.dask.elementwise import CHUNKWISE, as_dask, refuse_out, ufunc
from clarray_ops.interop.dask.graphs import Source
from clarray_ops.interop.dask.reductions import reduce
from clarray_ops.interop.dask.resampling import resample

__all__ = ["lazy_form", "ufunc"]

OPERANDS = ("where", "mean")  # the parameters, besides the first, that may be Dask arrays


def _resize(name: str, a: Source, new_shape: Any, **keywords: Any) -> Any:
    return resample(check_resize(name, a, new_shape, None, **keywords), a)


def _filter(name: str, a: Source, **keywords: Any) -> Any:
    request = check_gaussian_filter(a, out=None, **keywords)
    return resample(request, a)


def _space_to_batch(name: str, a: Source, **keywords: Any) -> Any:
    return move(block_checks.check_space_to_batch(a, out=None, **keywords), a)


def _batch_to_space(name: str, a: Source, **keywords: Any) -> Any:
    return move(block_checks.check_batch_to_space(a, out=None, **keywords), a)


def _depth(name: str, a: Source, **keywords: Any) -> Any:
    return move(block_checks.check_depth(name, a, out=None, **keywords), a)


def _position(name: str, a: Source, **keywords: Any) -> Any:
    return reduce(check_position(name, a, out=None, **keywords), a, None, None)


def _total(name: str, a: Source, where: Any, dtype: Any = None, **keywords: Any) -> Any:
    op, mask = name.removeprefix("reduce_"), _optional(name, mask_argument(where))
    return reduce(check_total(op, a, dtype=dtype, out=None, where=mask, **keywords), a, mask, None)


def _average(name: str, a: Source, where: Any, mean: Any = NO_VALUE, **keywords: Any) -> Any:
    op, mask = name.removeprefix("reduce_"), _optional(name, mask_argument(where))
    center = _optional(name, center_argument(mean, a.dtype))
    return reduce(check_average(op, a, out=None, where=mask, mean=center, **keywords), a, mask, center)


def _optional(name: str, x: Any) -> Source | None:
    return None if x is None else Source(name, as_dask(name, x))


_FORMS: dict[str, Callable[..., Any]] = {
    "resize": _resize,
    "gaussian_filter": _filter,
    "space_to_batch_nd": _space_to_batch,
    "batch_to_space_nd": _batch_to_space,
    **dict.fromkeys(["space_to_depth", "depth_to_space"], _depth),
    **dict.fromkeys(["argmax", "argmin"], _position),
    **dict.fromkeys([f"reduce_{op}" for op in ("sum", "sum_square", "prod", "min", "max")], _total),
    **dict.fromkeys(["reduce_mean", "var", "std"], _average),
}


def lazy_form(function: Callable[..., Any]) -> Callable[..., Any] | None:
    name = function.__name__
    has_one = (name in _FORMS or name in CHUNKWISE) and not function.__module__.endswith(".quantized")
    return functools.partial(_call, function) if has_one else None


def _call(function: Callable[..., Any], /, *args: Any, **keywords: Any) -> Any:
    name, bound = function.__name__, inspect.signature(function).bind(*args, **keywords)
    bound.apply_defaults()
    given = bound.arguments
    refuse_out(name, given.pop("out", None))
    if name in CHUNKWISE:
        return CHUNKWISE[name](**given)
    if not isinstance(a := given.pop("a"), da.Array):
        refuse_lazy(name, [a, *given.values()])
    for key, value in given.items():
        if not (key in OPERANDS and isinstance(value, da.Array)):
            refuse_lazy(name, [value])
        if key not in OPERANDS:
            given[key] = on_host(name, value)
    return _FORMS[name](name, Source(name, a), **given)
