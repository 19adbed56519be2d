"""Calls of the reductions."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from hypothesis import strategies as st

from clarray_ops.arguments.common import DType, Shape
from clarray_ops.ops import reductions as r
from clarray_ops.testing.drawing.keywords import some_axes, some_of
from clarray_ops.testing.drawing.operands import Source
from clarray_ops.testing.drawing.values import STYLES
from clarray_ops.testing.records import Call

_TOTALS = (r.reduce_sum, r.reduce_prod, r.reduce_sum_square)
_EXTREMES = (r.reduce_max, r.reduce_min)
_POSITIONS = (r.argmax, r.argmin)
_SPREADS = (r.var, r.std)  # which take wide integers as float64
_AVERAGES = (r.reduce_mean, *_SPREADS)
_FACTORS = ("counting", "ties", "near one", "near one", "special")  # a long product of noise only overflows


@st.composite
def calls(draw: st.DrawFn, source: Source) -> Call:
    """None of them warns, so an empty slice goes only to a function that has a value for it."""
    function: Any = draw(st.sampled_from(_TOTALS + _EXTREMES + _POSITIONS + _AVERAGES))
    dtype, shape = source.draw_dtype(draw), source.draw_shape(draw)
    axes, keywords = _axes(draw, len(shape), function in _POSITIONS)
    count = math.prod([shape[axis] for axis in axes])
    if not count and function in _POSITIONS + _AVERAGES:
        function = r.reduce_sum
    if function in _SPREADS and dtype.kind in "iu" and dtype.itemsize >= 4 and not source.has_float64:
        function = r.reduce_mean

    keywords |= some_of(
        draw,
        keepdims=[True],
        dtype=_result_dtypes(function, dtype, count, source.has_float64),
        initial=[True if dtype.kind == "b" else 2] * (function in _TOTALS + _EXTREMES),
        ddof=[1] * (function in _SPREADS and count > 1),
    )
    if function in _AVERAGES and dtype.kind not in "fc" and not source.has_float64:
        keywords["dtype"] = "float32"
    masked = draw(st.sampled_from([False, False, False, True])) and function not in _POSITIONS
    if function in _EXTREMES and (masked or not count):
        keywords.setdefault("initial", True if dtype.kind == "b" else 2)
    data = source.draw_array(draw, dtype, shape, styles=_FACTORS if function is r.reduce_prod else STYLES)
    if masked:
        mask_shape = shape[draw(st.sampled_from([0, 0, 1])) :]
        keywords["where"] = source._replace(contents={}).draw_array(draw, np.dtype(bool), mask_shape)
    return Call(function, (data,), keywords)


def _axes(draw: st.DrawFn, rank: int, single: bool) -> tuple[Shape, dict[str, Any]]:
    way = draw(st.sampled_from(["all", "one", "one", "several"]))
    if way == "all" or not rank:
        return tuple(range(rank)), {}
    if way == "one" or single:
        axis = draw(st.sampled_from([*range(rank), *range(-rank, 0)]))
        return (axis,), {"axis": axis}
    axes = some_axes(draw, range(rank), 0, rank)
    return axes, {"axis": axes}


def _result_dtypes(function: Any, data: DType, count: int, has_float64: bool) -> list[str]:
    if function in _POSITIONS:
        return [name for name in ("int32", "uint16", "uint8") if count <= np.iinfo(name).max + 1]
    if function in _EXTREMES or data.kind == "c":
        return []
    if data.kind != "f" and function in _TOTALS:
        return ["int32"]
    return ["float32"] * (data.itemsize < 4) + ["float64"] * has_float64
