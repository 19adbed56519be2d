"""A histogram for each label."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.bins import Tally
from clarray_ops.arguments.common import DType
from clarray_ops.arguments.measurements import INDEX
from clarray_ops.dispatch.bind import bind
from clarray_ops.dispatch.operands import Operand
from clarray_ops.dispatch.views import sliced
from clarray_ops.ops import ufuncs
from clarray_ops.ops.elementwise import where
from clarray_ops.ops.shapes import broadcast_arrays, flattened, reshape
from clarray_ops.ops.sorting import searched
from clarray_ops.primitives.bins import Histogram


def binned(
    name: str, data: Operand, labels: Operand | None, edges: NDArray[Any], wanted: NDArray[Any]
) -> Any:
    """A row of counts for each of the rising labels."""
    own, bins = _in_dtype(edges, data.dtype), edges.size - 1
    arrays: list[Any] = [data] if labels is None else [data, _rows(name, labels, wanted)]
    if len(arrays) > 1:
        arrays = list(broadcast_arrays(*arrays))
    if own.size < 2:  # no value has a bin
        own, arrays = np.zeros(2, data.dtype), [sliced(name, flattened(name, x), 0, slice(0)) for x in arrays]
    values, *rows = [flattened(name, x) for x in arrays]
    request = Tally(name, (wanted.size, bins) if rows else (bins,), INDEX, data.dtype, False)
    return reshape(bind(Histogram(request), values, own, *rows), (wanted.size, bins))


def _rows(name: str, labels: Operand, wanted: NDArray[Any]) -> Any:
    """-1 for a label that is not wanted."""
    first, last = wanted[[0, -1]]
    if labels.dtype.kind == "f" or int(last) - int(first) != wanted.size - 1:
        return where(searched(name, wanted, labels, "members"), searched(name, wanted, labels, "left"), -1)
    inside = ufuncs.logical_and(ufuncs.greater_equal(labels, first), ufuncs.less_equal(labels, last))
    return where(inside, ufuncs.subtract(labels, first, dtype=np.int32, casting="unsafe"), -1)


def _in_dtype(edges: NDArray[Any], dtype: DType) -> NDArray[Any]:
    """Edges that give each value of that dtype the same bin. The last few bins may have no value, and go."""
    if dtype.kind == "f":
        with np.errstate(over="ignore", under="ignore"):
            near, far = edges.astype(dtype), dtype.type(np.inf)
            starts = np.where(near < edges, np.nextafter(near, far), near)[:-1]
            end = np.where(near > edges, np.nextafter(near, -far), near)[-1]
        return np.append(starts[starts <= end], end)
    low, high = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    last, firsts = (
        min(math.floor(float(edges[-1])), high),
        [max(math.ceil(x), low) for x in edges[:-1].tolist()],
    )
    return np.array([*[n for n in firsts if n <= last], max(last, low)], dtype)
