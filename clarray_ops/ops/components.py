"""Numbering connected components, for `ndimage` and `segmentation`."""

from __future__ import annotations

from typing import Any

from clarray_ops.arguments.common import DType
from clarray_ops.arguments.components import Labelling, check_count
from clarray_ops.dispatch.bind import bind
from clarray_ops.dispatch.device import checked_value
from clarray_ops.dispatch.lazy import Lazy, interop
from clarray_ops.dispatch.operands import Operand
from clarray_ops.dispatch.views import viewed
from clarray_ops.ops import ufuncs
from clarray_ops.ops.copies import converted
from clarray_ops.ops.elementwise import where
from clarray_ops.ops.sets import unique_inverse
from clarray_ops.primitives.label import Label

SMALL_TABLE = 2**16  # entries, which cost less than sorting any image


def labels_of(request: Labelling, data: Operand) -> tuple[Any, Any]:
    """The labels, and their number as a 0-d array. Nothing waits."""
    if isinstance(data, Lazy):
        return interop("components").label(request, data, request.dtype)
    flat = bind(Label(request), data)
    return viewed(request.name, flat, lambda x: (x[:-1].reshape(request.image), x[-1, ...]))


def counted(name: str, count: Any) -> Any:
    """That number on the host. It stays lazy for a Dask array, and is 0 in an explanation."""
    return count if isinstance(count, Lazy) else int(checked_value(name, count) or 0)


def labels_as(request: Labelling, data: Operand, dtype: DType) -> tuple[Any, Any]:
    """It waits for their number, which that dtype must hold."""
    if isinstance(data, Lazy):
        return interop("components").label(request, data, dtype)
    labels, count = labels_of(request, data)
    check_count(count := counted(request.name, count), dtype)
    return converted(request.name, labels, dtype, "C", copy=False), count


def compacted(labels: Operand, largest: int) -> tuple[Any, int]:
    """Labels in the same order, and the largest, such that a table of them is no larger than the image."""
    if largest <= max(labels.size, SMALL_TABLE):
        return labels, largest
    values, ranks = unique_inverse(labels)
    return where(ufuncs.greater(labels, 0), ufuncs.add(ranks, 1), 0), values.size
