"""Iterating over a 1-D array, whose elements are copied, and downloaded, a batch at a time."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from clarray_ops.dispatch.device import Batch, contiguous_copy
from clarray_ops.dispatch.views import basic_view
from clarray_ops.modes import current
from clarray_ops.runtime.arrays import ArrayBase, aval_of
from clarray_ops.runtime.avals import FOREIGN, ON_HOST, UNUSUAL
from clarray_ops.runtime.buffers import events_of, open_traces
from clarray_ops.runtime.pool import is_exposed

NAME = "iteration"
FIRST_BATCH = 8
LARGEST_BATCH = 4096  # which one element that is kept keeps alive


def elements(array: Any) -> Iterator[Any]:
    """Each is `array[k]` as it is when its turn comes.

    Any work on the array may write, and ends a batch. The next one begins after a turn without such work.
    """
    k, size, events, is_busy = 0, FIRST_BATCH, events_of(array), False
    while k < len(array):
        if is_busy or array.ndim != 1 or not _tells_of_writes(array):
            element, copied = array[k], events[:]
            yield element
            k, is_busy = k + 1, events != copied
            continue
        aval = aval_of(NAME, array)
        copy: Any = contiguous_copy(NAME, aval.stream, basic_view(array, slice(k, k + size)))
        batch, copied, size = Batch(copy), events[:], min(2 * size, LARGEST_BATCH)
        for place in range(len(copy)):
            element = basic_view(copy, place)
            own = vars(element)
            own.update(_is_scalar=True, _is_element=True, _read_only=True, _base=None, _batch=batch)
            own.pop("_aval", None)
            yield element
            k += 1
            if events != copied or open_traces or array._aval is not aval or _is_exposed(array):
                size, is_busy = FIRST_BATCH, True
                break


def _tells_of_writes(array: ArrayBase) -> bool:
    """Whether each one changes its events. Deferred work, and other code that has the memory, need not."""
    is_own = not aval_of(NAME, array).traits & (FOREIGN | UNUSUAL | ON_HOST) and not _is_exposed(array)
    return is_own and current.get() is None and not open_traces


def _is_exposed(array: ArrayBase) -> bool:
    return is_exposed(vars(array)["base_data"])
