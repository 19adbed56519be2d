"""Numbering the objects of an image."""

from __future__ import annotations

from typing import Any

from clarray_ops.arguments.components import check_label
from clarray_ops.arguments.ndimage.common import is_array
from clarray_ops.dispatch.calls import operation_of_windows
from clarray_ops.dispatch.operands import Data
from clarray_ops.ndimage.running import Output, argument
from clarray_ops.ops.assignment import assign
from clarray_ops.ops.components import labels_as


@operation_of_windows
def label(input: Data, structure: Data | None = None, output: Output = None) -> Any:
    """The connected components of what is not zero, numbered by their first elements, and their number.

    It waits for that number, which is all that it returns if `output` is an array.

    >>> clo.ndimage.label(clo.asarray([5, 0, 2, 7, 0, 1]))
    (Array([1, 0, 2, 2, 0, 3], dtype=int32), 3)
    """
    name = "ndimage.label"
    data, out = argument(name, "input", input), argument(name, "output", output)
    request, dtype = check_label(name, data, argument(name, "footprint", structure), out)
    labels, count = labels_as(request, data, dtype)
    if not is_array(out):
        return labels, count
    assign(name, out, labels)
    return count
