"""A histogram for each label."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import DType
from clarray_ops.dispatch.operands import Operand
from clarray_ops.ops import ufuncs
from clarray_ops.ops.counting import tally
from clarray_ops.ops.elementwise import where
from clarray_ops.ops.shapes import flattened, reshape
from clarray_ops.ops.sorting import searched


def binned(
    name: str, data: Operand, labels: Operand | None, edges: NDArray[Any], wanted: NDArray[Any]
) -> Any:
    """A row for each of the rising labels: the counts below the first edge, in each bin, and above the last."""
    columns = edges.size + 1
    cells = searched(name, _thresholds(edges, data.dtype), data, "right")
    if labels is not None:
        cells = ufuncs.add(cells, ufuncs.multiply(_rows(name, labels, wanted), columns))
    return reshape(tally(name, flattened(name, cells), wanted.size * columns), (wanted.size, columns))


def _rows(name: str, labels: Operand, wanted: NDArray[Any]) -> Any:
    """Negative for a label that is not wanted."""
    if labels.dtype.kind != "f" and int(wanted[-1]) - int(wanted[0]) == wanted.size - 1:
        inside = ufuncs.logical_and(
            ufuncs.greater_equal(labels, wanted[0]), ufuncs.less_equal(labels, wanted[-1])
        )
        return where(inside, ufuncs.subtract(labels, wanted[0], dtype=np.int64, casting="unsafe"), -1)
    return where(searched(name, wanted, labels, "members"), searched(name, wanted, labels, "left"), -1)


def _thresholds(edges: NDArray[Any], dtype: DType) -> NDArray[Any]:
    """The least value of that dtype in each bin, and above the last; but for those that it does not have."""
    if dtype.kind == "f":
        with np.errstate(over="ignore", under="ignore"):
            near = edges.astype(dtype)
            is_short = np.append(near[:-1] < edges[:-1], near[-1] <= edges[-1])
            return np.where(is_short, np.nextafter(near, dtype.type(np.inf)), near)
    low, high = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    least = [*map(math.ceil, edges[:-1].tolist()), math.floor(float(edges[-1])) + 1]
    return np.array([max(n, low) for n in least if n <= high], dtype)
