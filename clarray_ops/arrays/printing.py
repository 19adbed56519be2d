"""An array as NumPy prints it, from only the elements that are shown."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyopencl.array as cla
from numpy.typing import NDArray

from clarray_ops.arguments.common import shape_of
from clarray_ops.dispatch.device import download
from clarray_ops.dispatch.views import restrided
from clarray_ops.runtime.arrays import layout_of

PREFIX = "Array("


def as_str(array: cla.Array) -> str:
    return np.array2string(_edges(array), threshold=0) if _is_cut(array) else str(download("str", array))


def as_repr(array: cla.Array) -> str:
    options = np.get_printoptions()
    if not _is_cut(array) or options.get("override_repr"):
        whole = repr(download("repr", array))
        return PREFIX + whole.removeprefix("array(") if whole.startswith("array(") else whole
    text = PREFIX + np.array2string(_edges(array), threshold=0, separator=", ", prefix=PREFIX, suffix=")")
    # Whether the shape and the dtype follow depends on NumPy's version and options, so it is asked.
    with np.printoptions(edgeitems=1):
        blank = repr(np.broadcast_to(np.zeros((), array.dtype), shape_of(array)))
    extras = blank.rpartition("]")[2].lstrip(", \n")
    if extras == ")":
        return text + extras
    fits = len(text.rpartition("\n")[2] + ", " + extras) <= options["linewidth"]
    return text + (", " if fits or options["legacy"] == "1.13" else ",\n" + " " * len(PREFIX)) + extras


def _is_cut(array: cla.Array) -> bool:
    """With no edge items, NumPy chooses its format from all the elements."""
    options = np.get_printoptions()
    return bool(array.size > max(options["threshold"], 0) and array.ndim and options["edgeitems"])


def _edges(array: cla.Array) -> NDArray[Any]:
    """One download. A long axis keeps its two edges, and between them one element for NumPy to leave out."""
    layout, edge = layout_of("repr", array), np.get_printoptions()["edgeitems"]
    axes = []
    for n, stride in zip(layout.shape, layout.strides, strict=True):
        axes += [(2, (n - edge) * stride), (edge, stride)] if n > 2 * edge else [(n, stride)] * (n > 1)
    view = restrided(array, tuple([n for n, _ in axes]), tuple([stride for _, stride in axes]))
    shown = download("repr", view).reshape([min(n, 2 * edge) for n in layout.shape])
    for axis, n in enumerate(layout.shape):
        if n > 2 * edge:
            shown = np.insert(shown, edge, 0, axis)
    return shown
