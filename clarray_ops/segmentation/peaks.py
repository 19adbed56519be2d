"""Local maxima. Only counts and the image's extremes are downloaded."""

from __future__ import annotations

import functools
import itertools
import math
from typing import Any

import numpy as np

from clarray_ops.arguments.common import DType, shape_of
from clarray_ops.arguments.formulas import POSITION, Term
from clarray_ops.arguments.peaks import Maxima, Peaks, Spacing, Thinning, check_peaks
from clarray_ops.core.arithmetic import power_of_two_above
from clarray_ops.core.elements import BOOL
from clarray_ops.core.layout import Layout, packed_strides
from clarray_ops.dispatch.allocation import empty_beside
from clarray_ops.dispatch.bind import bind
from clarray_ops.dispatch.device import on_host, values_of
from clarray_ops.dispatch.operands import Data, operand, optional_operand
from clarray_ops.dispatch.reductions import positions_of_nonzero, total, total_of
from clarray_ops.dispatch.views import sliced, viewed
from clarray_ops.errors import named
from clarray_ops.hints import Result, narrowed
from clarray_ops.ndimage.filters import maximum_filter
from clarray_ops.ops import ufuncs as u
from clarray_ops.ops.assignment import assign
from clarray_ops.ops.components import compacted
from clarray_ops.ops.copies import converted
from clarray_ops.ops.positions import INT32, INT64, gather
from clarray_ops.ops.relaxing import LAST_BATCH, in_stages, is_set
from clarray_ops.ops.shapes import flattened
from clarray_ops.ops.sorting import in_order, searched
from clarray_ops.ops.universal import Steps
from clarray_ops.primitives.peaks import LabelledMaxima, Thin
from clarray_ops.reference.peaks import peaks

NAME = "segmentation.peak_local_max"


@narrowed
@named
def peak_local_max(
    image: Data, min_distance: float = 1, threshold_abs: Any = None, threshold_rel: Any = None,
    exclude_border: bool | int | tuple[int, ...] = True, num_peaks: float = math.inf,
    footprint: Data | None = None, labels: Data | None = None, num_peaks_per_label: float = math.inf,
    p_norm: float = math.inf,
) -> Result:  # fmt: skip
    """The coordinates of the local maxima, highest first, label by label. It waits for their number.

    >>> clo.segmentation.peak_local_max(clo.asarray([0, 5, 5, 0, 0, 7, 0, 0]), 2, exclude_border=False)
    Array([[5],
           [1]])
    """
    data, regions = operand(NAME, image), optional_operand(NAME, labels)
    given = min_distance, threshold_abs, threshold_rel, exclude_border, num_peaks, footprint
    request = check_peaks(NAME, data, regions, *on_host(NAME, (*given, num_peaks_per_label, p_norm)))
    return in_stages(
        NAME, functools.partial(_peaks, request), functools.partial(peaks, request), (data, regions)
    )


def _peaks(request: Peaks, whole: Any, labels: Any) -> Any:
    """Until the end, a peak is its position in the image without the border."""
    none = empty_beside(NAME, Layout.contiguous((0, whole.ndim), INT64), [whole])
    if not all(request.interior):
        return none
    image = _cropped(request, whole)
    if labels is not None:
        held = INT32 if np.can_cast(labels.dtype, INT32) else INT64
        labels = converted(NAME, _cropped(request, labels), held, "C", copy=False)
    found = positions_of_nonzero(NAME, flattened(NAME, _candidates(request, whole, labels)))
    if not found.size:
        return none
    found = _spaced(request.spacing, image, found, labels)
    if labels is not None and request.most_per_label is not None:
        own, steps = _at(labels, found), Steps(NAME)
        places = steps(u.subtract, POSITION, steps.term(searched(NAME, own, own, "left")))
        found = _where(steps.run(steps(u.less, places, request.most_per_label)), found)
    if labels is not None and request.most is not None and found.size > request.most:
        found = _spaced(request.spacing, image, in_order(NAME, found, 0), None)

    steps, sides = Steps(NAME), shape_of(image)
    column = steps.term(viewed(NAME, found, lambda x: x[: request.most, None]))
    rows = packed_strides(sides), sides, [axis.start for axis in request.interior]
    for step, row in zip((u.floor_divide, u.remainder, u.add), rows, strict=True):
        column = steps(step, column, steps.term(np.array(row, INT64)))
    return steps.run(column, order="C")


def _candidates(request: Peaks, whole: Any, labels: Any) -> Any:
    """The maxima that are above the threshold. An image that has only maxima has none."""
    extremes = [lambda op=op: values_of(NAME, total(NAME, op, whole))[()] for op in ("min", "max")]
    steps, image = Steps(NAME), _cropped(request, whole)
    heights = steps.term(image)
    chosen = _above(steps, heights, request.threshold(*extremes))
    if labels is not None:
        labels, largest = compacted(labels, int(values_of(NAME, total(NAME, "max", labels))))
        count = power_of_two_above(max(largest, 0) + 1)
        maxima = Maxima(NAME, shape_of(image), BOOL, request.window, request.footprint, count)
        chosen = steps(u.logical_and, chosen, steps.term(bind(LabelledMaxima(maxima), image, labels)))
    elif math.prod(request.window) > 1 and whole.size > 1:
        window = {"size": request.window} if request.footprint is None else {"footprint": request.cells}
        highest, test = maximum_filter(whole, mode="nearest", **window), Steps(NAME)
        varies = total_of(test, test(u.not_equal, test.term(whole), test.term(highest)), "any")
        is_highest = steps(u.equal, heights, steps.term(_cropped(request, highest)))
        chosen = steps(u.logical_and, steps(u.logical_and, chosen, is_highest), steps.term(varies))
    return steps.run(chosen, order="C")


def _above(steps: Steps, heights: Term, threshold: Any) -> Term:
    """NumPy's comparison, in the image's own dtype."""
    dtype: DType = heights.dtype
    if dtype.kind == "f":
        with np.errstate(all="ignore"):
            limit = dtype.type(threshold)
            limit = np.nextafter(limit, dtype.type(-np.inf)) if limit > threshold else limit
        return steps(u.greater, heights, steps.term(limit))
    lowest, highest, exact = np.iinfo(dtype).min, np.iinfo(dtype).max, np.asarray(threshold).item()
    if exact < lowest:
        return steps(u.greater_equal, heights, lowest)
    return steps(u.greater, heights, math.floor(exact) if exact < highest else highest)


def _spaced(spacing: Spacing | None, image: Any, found: Any, labels: Any) -> Any:
    """From rising positions to those that are kept, in the order of the result."""
    order = in_order(NAME, u.negative(_at(image, found)), 0, positions=True)
    own = [] if labels is None else [_at(labels, found)]
    for x in own:
        order = _at(order, in_order(NAME, _at(x, order), 0, positions=True))
    if spacing is None:
        return _at(found, order)
    request = Thinning(NAME, INT32 if found.size < 2**30 else INT64, shape_of(image), found.size, spacing, 0)
    state = empty_beside(NAME, Layout.contiguous(request.shape, request.dtype), [found])
    assign(NAME, state, 0)
    for batch in itertools.count():
        bind(Thin(request._replace(batch=min(batch, LAST_BATCH))), state, found, order, *own, out=state)
        if not is_set(NAME, state):
            break
    return _where(u.logical_not(_at(sliced(NAME, state, 0, slice(2, None)), order)), _at(found, order))


def _cropped(request: Peaks, image: Any) -> Any:
    return viewed(NAME, image, lambda x: x[request.crop])


def _at(array: Any, positions: Any) -> Any:
    return gather(NAME, array, positions, tuple(range(array.ndim)), 0)


def _where(kept: Any, values: Any) -> Any:
    return _at(values, positions_of_nonzero(NAME, kept))
