"""Parts without seams: each has the whole result's coordinates, and reads the box around its points."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import Shape
from clarray_ops.arguments.warps import TAP_MODES, Warp
from clarray_ops.core.borders import PERIODIC, period, region_for, runs_of
from clarray_ops.primitives.base import Box, Part, Runs
from clarray_ops.primitives.warp import Interpolate

FARTHEST = 2.0**40  # points beyond this read the whole axis


def part(request: Warp, box: Box, shapes: tuple[Shape, ...], values: list[NDArray[Any]] | None) -> Part:
    """`values` are those of the operands after the first. Without them, any point may be anywhere."""
    shape, is_affine = shapes[0], len(shapes) == 3
    bounds = [(-math.inf, math.inf)] * len(request.axes)
    if values is not None:
        bounds = _corners(request, box, len(shape), *values) if is_affine else _extremes(box, *values)
    read: list[Runs] = [(cut,) for cut in box] if len(request.axes) < len(shape) else [()] * len(shape)
    starts = []
    for axis, (low, high) in zip(request.axes, bounds, strict=True):
        start, read[axis] = _region(request, low + request.margin, high + request.margin, shape[axis])
        starts.append(start)
    whole = [tuple([(range(n),) for n in one]) for one in shapes[1:]]
    others = whole if is_affine else [(whole[0][0], *[(cut,) for cut in box])]
    first = tuple([cut.start for cut in box])
    own = request._replace(shape=tuple(map(len, box)), first=first, starts=tuple(starts))
    return Part(Interpolate(own), (tuple(read), *others))


def _corners(
    request: Warp, box: Box, rank: int, matrix: NDArray[Any], offsets: NDArray[Any]
) -> list[tuple[float, float]]:
    ends = np.array([(box[axis][0], box[axis][-1]) for axis in request.columns(rank)]) + request.centred / 2
    with np.errstate(all="ignore"):
        terms = (np.diag(matrix) if matrix.ndim == 1 else matrix)[:, :, None] * ends
        return list(zip(terms.min(2).sum(1) + offsets, terms.max(2).sum(1) + offsets, strict=True))


def _extremes(box: Box, coordinates: NDArray[Any]) -> list[tuple[float, float]]:
    own = coordinates[:, *[slice(cut.start, cut.stop) for cut in box]]
    return [(float(np.fmin.reduce(x, None)), float(np.fmax.reduce(x, None))) for x in own]


def _region(request: Warp, low: float, high: float, n: int) -> tuple[int, Runs]:
    """The coordinate of its first element, and its elements."""
    whole, mode = (0, (range(n),)), TAP_MODES[request.mode]
    if not (n and -FARTHEST < low <= high < FARTHEST):
        return whole
    if request.mode == "wrap" and not 0 < low <= high < n - 1:
        return whole
    reach = request.order // 2 + 1
    first, last = math.ceil(low) - reach - 1, math.floor(high) + reach + 1
    if request.mode == "constant":  # the points beyond the ends read nothing
        first, last = min(max(first, -reach), n - 1), max(min(last, n - 1 + reach), 0)
    if mode not in PERIODIC or n == 1:
        region = region_for(first, last, n, mode)
        return region.start, runs_of(region, n)
    cycle = period(n, mode)
    laps = first // cycle * cycle
    if mode != "wrap" and last - laps < cycle and not first - laps <= n - 1 <= last - laps:
        if first - laps < n:
            return first, (range(first - laps, last - laps + 1),)
        # The taps all lie in a mirror image, as they then do in that of the region.
        end = cycle - (mode == "symmetric") + laps
        return laps + cycle - period(last - first + 1, mode) - (end - last), (
            range(end - last, end - first + 1),
        )
    laps += cycle * (last - laps >= cycle)  # so that they lie round the first element, or the last
    region = region_for(first - laps, last - laps, n, mode)
    if mode != "wrap" and len(region) == n:
        return whole
    if mode == "reflect" and last < 0 <= first - laps:  # a tie at the far end falls by the point's sign
        laps += period(len(region), mode)
    return laps + region.start, runs_of(region, n)
