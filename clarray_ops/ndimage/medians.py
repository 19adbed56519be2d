"""The median of each label, from the elements sorted by value and then by label."""

from __future__ import annotations

from typing import Any

import numpy as np

from clarray_ops.arguments.measurements import check_real, is_long
from clarray_ops.dispatch.lazy import require_concrete
from clarray_ops.ndimage.regions import Call
from clarray_ops.ops.elementwise import where
from clarray_ops.ops.joining import stack
from clarray_ops.ops.measuring import measured
from clarray_ops.ops.positions import gather, selected
from clarray_ops.ops.quantiles import median
from clarray_ops.ops.shapes import broadcast_to, flattened, reshape
from clarray_ops.ops.sorting import in_order, searched
from clarray_ops.ops.ufuncs import add, bitwise_and, divide, greater, right_shift, subtract


def medians(call: Call) -> Any:
    name, regions = call.name, call.regions
    require_concrete(regions[:3])
    check_real(name, "the input", regions.values)
    if call.is_whole:
        return median(regions.values)

    def taken(line: Any, positions: Any) -> Any:
        return gather(name, line, positions, (0,), 0)

    labels, values = [flattened(name, broadcast_to(x, call.shape)) for x in regions[:2]]
    if not call.result_shape:
        return median(taken(values, selected(name, labels)))
    (counts,), slots = measured(name, ["count"], regions._replace(labels=labels)), regions.slots
    by_value = in_order(name, values, 0, positions=True)
    labels = taken(labels, by_value)
    by_label = in_order(name, labels, 0, positions=True)
    wanted = np.arange(slots.start, slots.stop) if isinstance(slots, range) else slots
    with np.errstate(all="ignore"):  # a label that the cast changes has no count
        starts = searched(name, taken(labels, by_label), wanted, "left")
    # As in SciPy, a label that does not occur gets the first element.
    middles = [add(starts, right_shift(x, 1)) for x in (subtract(counts, 1), counts)]
    low, high = [
        taken(values, taken(by_value, taken(by_label, where(greater(counts, 0), x, 0)))) for x in middles
    ]
    return reshape(_halfway(low, high), call.result_shape)


def _halfway(low: Any, high: Any) -> Any:
    if is_long(low.dtype):
        odd = divide(add(bitwise_and(low, 1), bitwise_and(high, 1)), 2)
        return add(add(right_shift(low, 1), right_shift(high, 1)), odd)
    return median(stack([low, high]), 0)
