"""Ufuncs and other elementwise functions on Dask arrays, chunk by chunk."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import Any

import dask.array as da
import numpy as np
import pyopencl.array as cla
from dask.base import tokenize

from clarray_ops.arguments.common import broadcast_shape
from clarray_ops.arguments.reductions import NO_VALUE, Missing
from clarray_ops.dispatch.config import config_context
from clarray_ops.dispatch.explaining import Explanation
from clarray_ops.dispatch.operands import operand
from clarray_ops.errors import refuse_lazy
from clarray_ops.interop.dask.tasks import Task, beside, current_settings
from clarray_ops.modes import current, with_value
from clarray_ops.ops import ufuncs
from clarray_ops.ops.copies import ascontiguousarray, astype
from clarray_ops.ops.creation import empty_like
from clarray_ops.ops.elementwise import clip, where

_CONSTANT = int | float | complex | np.generic | Missing | None  # inputs that are not made Dask arrays


def refuse_out(name: str, out: Any) -> None:
    if out is not None:
        raise TypeError(
            f"{name}: a call on a Dask array is lazy, so it cannot fill out=; use the array that it returns, "
            "or write that with dask.array.store"
        )


def as_dask(name: str, x: Any) -> Any:
    """Another operand becomes one chunk. Dask copies it, so the user may go on to change it."""
    if isinstance(x, da.Array):
        return x
    data = beside(x, operand(name, x)) if isinstance(x, cla.Array) else operand(name, x)
    # To name a device array by its values would download them.
    return da.from_array(data, -1, name=None if isinstance(data, np.ndarray) else False, asarray=False)


def ufunc(
    function: Any, args: Sequence[Any], out: Any, where: Any, casting: Any, order: Any, dtype: Any,
    signature: Any,
) -> Any:  # fmt: skip
    name = function.__name__
    for target in (*args[function.nin :], *(out if isinstance(out, tuple) else [out])):
        refuse_out(name, None if target is ... else target)
    _refuse_mask(name, where)
    # One of ours travels by name, so that a worker plans it once.
    sent = name if getattr(ufuncs, name, None) is function else function
    keywords = {"casting": casting, "order": order, "dtype": dtype, "signature": signature}
    return _chunkwise(name, sent, args[: function.nin], keywords)


def _ascontiguousarray(a: Any, dtype: Any) -> Any:
    a = as_dask("ascontiguousarray", a)
    return _chunkwise("ascontiguousarray", ascontiguousarray, [a if a.ndim else a[None]], {"dtype": dtype})


def _astype(x: Any, dtype: Any, copy: Any, device: Any) -> Any:
    if device is not None:
        raise TypeError("astype: a Dask array has no one device; upload its chunks with .map_blocks(asarray)")
    return _chunkwise("astype", _cast, [x], {"dtype": dtype, "copy": copy})


def _cast(x: Any, dtype: Any, copy: Any) -> Any:
    return astype(x, dtype, copy=copy)


def _where(condition: Any, x: Any, y: Any) -> Any:
    if x is NO_VALUE and y is NO_VALUE:  # it is `nonzero`
        refuse_lazy("where", [condition])
    return _chunkwise("where", where, [condition, x, y], {})


def _clip(a: Any, a_min: Any, a_max: Any, min: Any, max: Any, where: Any, **keywords: Any) -> Any:
    _refuse_mask("clip", where)
    return _chunkwise("clip", _clipped, [a, a_min, a_max, min, max], keywords)


def _clipped(a: Any, a_min: Any, a_max: Any, min: Any, max: Any, **keywords: Any) -> Any:
    return clip(a, a_min, a_max, min=min, max=max, **keywords)


CHUNKWISE: dict[str, Callable[..., Any]] = {
    "ascontiguousarray": _ascontiguousarray,
    "astype": _astype,
    "where": _where,
    "clip": _clip,
}


def _refuse_mask(name: str, where: Any) -> None:
    if where is not True:
        raise TypeError(f"{name}: where= needs out=, which a call on a Dask array cannot have; use where()")


def _broadcastable(x: Any) -> Any:
    """Dask would repeat the element of an axis of length 1 for each of its chunks, the empty ones too."""
    split = {axis: -1 for axis, cuts in enumerate(x.chunks) if len(cuts) > 1 and sum(cuts) == 1}
    return x.rechunk(split) if split else x


def _chunkwise(name: str, function: Any, inputs: Sequence[Any], keywords: dict[str, Any]) -> Any:
    """`function(*inputs, **keywords)`, where the inputs broadcast. It may have several results."""
    refuse_lazy(name, keywords.values())
    constants = {k: x for k, x in enumerate(inputs) if isinstance(x, _CONSTANT)}
    arrays = [_broadcastable(as_dask(name, x)) for k, x in enumerate(inputs) if k not in constants]
    metas = [operand(name, x._meta) for x in arrays]
    known = [tuple([1 if n != n else n for n in x.shape]) for x in arrays]
    rank = len(broadcast_shape(name, tuple(known)))

    # Explaining it on arrays without elements gives the dtypes and the errors, and needs no device.
    with config_context(backend="numpy"):
        stand_ins = [np.empty(0, x.dtype) for x in metas]
        trial = with_value(current, Explanation(), _applied, function, constants, keywords, *stand_ins)
    like = next((x for x in metas if isinstance(x, cla.Array)), np.empty(0))
    task, axes = Task(current_settings(), _applied, function, constants, keywords), tuple(range(rank))
    pairs = [item for x in arrays for item in (x, axes[rank - x.ndim :])]

    def mapped(step: Any, label: str, dtype: Any, *pairs: Any) -> Any:
        meta = empty_like(like, dtype, "C", shape=(0,) * rank)
        return da.blockwise(step, axes, *pairs, name=f"{label}-{tokenize(step, pairs)}", meta=meta)

    if not isinstance(trial, tuple):
        return mapped(task, name, trial.dtype, *pairs)
    both = mapped(task, f"{name}-both", trial[0].dtype, *pairs)
    return tuple([mapped(operator.itemgetter(k), name, x.dtype, both, axes) for k, x in enumerate(trial)])


def _applied(function: Any, constants: dict[int, Any], keywords: dict[str, Any], *chunks: Any) -> Any:
    home = next((x for x in chunks if isinstance(x, cla.Array)), None)
    rest = iter([beside(home, x) if isinstance(x, cla.Array) else x for x in chunks])
    inputs = [constants[k] if k in constants else next(rest) for k in range(len(constants) + len(chunks))]
    return (getattr(ufuncs, function) if isinstance(function, str) else function)(*inputs, **keywords)
