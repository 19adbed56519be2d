"""The watershed."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from clarray_ops.arguments.common import Ints, shape_of
from clarray_ops.arguments.components import Labelling, label_dtype
from clarray_ops.arguments.flooding import Watershed, check_watershed, marker_count, marker_grid
from clarray_ops.arguments.formulas import POSITION
from clarray_ops.core.elements import BOOL
from clarray_ops.core.layout import Layout
from clarray_ops.dispatch.allocation import empty_beside
from clarray_ops.dispatch.device import on_host, values_of
from clarray_ops.dispatch.operands import Data, operand, optional_operand
from clarray_ops.dispatch.reductions import total
from clarray_ops.dispatch.views import viewed
from clarray_ops.errors import named
from clarray_ops.hints import Result, narrowed
from clarray_ops.ops import ufuncs
from clarray_ops.ops.assignment import assign
from clarray_ops.ops.components import labels_of
from clarray_ops.ops.copies import converted
from clarray_ops.ops.relaxing import flooded, in_stages
from clarray_ops.ops.shapes import broadcast_to
from clarray_ops.ops.universal import Steps
from clarray_ops.primitives.flood.workspace import BASINS, LINES, MINIMA, Flood
from clarray_ops.reference.flooding import basins

NAME = "segmentation.watershed"


@narrowed
@named
def watershed(
    image: Data, markers: Data | None = None, connectivity: Data = 1, offset: Ints | None = None,
    mask: Data | None = None, compactness: float = 0, watershed_line: bool = False,
) -> Result:  # fmt: skip
    """Each element gets the label of the marker whose flood reaches it first. It waits until all have one.

    `markers` is an array of labels, a number of them to spread evenly, or None for the local minima. The
    result is scikit-image's, but where the floods of two markers tie. `compactness` must be 0.

    >>> clo.segmentation.watershed(clo.asarray([0, 1, 2, 5, 3, 1]), [7, 0, 0, 0, 0, 9])
    Array([7, 7, 7, 7, 9, 9])
    """
    heights, inside, count = operand(NAME, image), optional_operand(NAME, mask), marker_count(NAME, markers)
    seeds = optional_operand(NAME, markers) if count is None else None
    request = check_watershed(
        NAME, heights, count if seeds is None else seeds, on_host(NAME, connectivity), on_host(NAME, offset),
        inside, compactness, watershed_line,
    )  # fmt: skip
    numbered = label_dtype(heights.size) if count is None else np.dtype(np.int64)
    result = Layout.contiguous(shape_of(heights), numbered if seeds is None else seeds.dtype)
    on_device = functools.partial(_basins, request, count, result)
    return in_stages(
        NAME, on_device, functools.partial(basins, request, count), (heights, seeds, inside), result
    )


def _basins(
    request: Watershed, count: float | None, result: Layout, image: Any, markers: Any, mask: Any
) -> Any:
    masks = [] if mask is None else [converted(NAME, mask, BOOL, "K", copy=False)]
    if count is not None:
        markers = _spread(count, result, image, *masks)
    if not result.size:
        return empty_beside(NAME, result, [image])
    if markers is None:
        markers = _minima(request, result, image, *masks)
    markers = converted(NAME, broadcast_to(markers, result.shape), None, "C", copy=False)
    flood = Flood(request.terrain, LINES if request.lines and markers.dtype != BOOL else BASINS)
    return flooded(NAME, flood, result.dtype, image, markers, *masks, markers=[markers])


def _spread(count: float, result: Layout, image: Any, mask: Any = None) -> Any:
    """It waits for the size of the mask."""
    inside = result.size if mask is None else int(values_of(NAME, total(NAME, "sum", mask)))
    grid = marker_grid(result.shape, count, inside)
    markers = empty_beside(NAME, result, [image])
    assign(NAME, markers, 0)
    points, steps = viewed(NAME, markers, lambda x: x[grid]), Steps(NAME)
    steps.run(steps(ufuncs.add, POSITION, 1), points, shape=shape_of(points))
    return markers


def _minima(request: Watershed, result: Layout, image: Any, mask: Any = True) -> Any:
    """The plateaus without a lower neighbour, numbered. A flat image has none."""
    terrain = request.terrain
    lowest = flooded(NAME, Flood(terrain, MINIMA), BOOL, image)
    steps = Steps(NAME)
    uneven = steps(ufuncs.greater, steps.term(lowest), steps.term(total(NAME, "all", lowest)))
    chosen = steps.run(steps(ufuncs.logical_and, uneven, steps.term(mask)))
    return labels_of(Labelling(NAME, result.shape, result.dtype, terrain.adjacency), chosen)[0]
