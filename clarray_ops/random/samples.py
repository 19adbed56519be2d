"""Uniform floats from PCG64's own stream, and the other distributions from Philox."""

from __future__ import annotations

from typing import Any

import numpy as np

from clarray_ops.arguments.common import DType, shape_of
from clarray_ops.arguments.random import Reading, Sampling, result_shape
from clarray_ops.dispatch.operands import exact_layout, output
from clarray_ops.ops.shapes import transpose
from clarray_ops.primitives.random import Read, Sample
from clarray_ops.primitives.random.stream import piece_for, pieces_for
from clarray_ops.random.draws import Draw, fill, finished
from clarray_ops.random.parameters import NOT_NEGATIVE, Limit, check, has_values

_FINITE = Limit("must be finite", lambda x: np.logical_not(np.isfinite(x)))


def uniform(draw: Draw, low: Any, high: Any, size: Any, dtype: DType, out: Any = None) -> Any:
    target = _target(draw, size, dtype, out, low, high)
    count, bits = int(target.size), 8 * dtype.itemsize
    pieces = pieces_for(count, bits)
    piece = np.uint64(piece_for(count, bits, pieces))
    request = Reading(draw.name, shape_of(target), dtype, bits, pieces)
    fill(Read, request, target, *draw.state.words(bits), piece, low, high)
    draw.state = draw.state.after(count, bits)
    return finished(target, size, out)


def check_interval(name: str, low: Any, high: Any) -> None:
    if has_values(low, high):
        with np.errstate(all="ignore"):
            width = high - low
        check(name, "high - low", width, _FINITE, OverflowError)
        check(name, "high - low", width, NOT_NEGATIVE)


def sample(draw: Draw, law: str, a: Any, b: Any, size: Any, dtype: DType, out: Any = None) -> Any:
    """An empty result reads nothing of the stream."""
    target = _target(draw, size, dtype, out, a, b)
    if target.size:
        fill(Sample, Sampling(draw.name, shape_of(target), dtype, law), target, *draw.key(), a, b)
    return finished(target, size, out)


def _target(draw: Draw, size: Any, dtype: DType, out: Any, a: Any, b: Any) -> Any:
    """What to fill in C order. As in NumPy, scalar parameters fill a Fortran-ordered `out` as it lies."""
    given: Any = output(draw.name, out)
    shape = result_shape(draw.name, size, dtype, given, a, b)
    if given is None:
        draw.follow(a, b)
        return draw.new(shape, dtype)
    layout = exact_layout(draw.name, given)
    return transpose(given) if layout.packed and not (layout.c_contiguous or a.ndim or b.ndim) else given
