"""Parts without seams: each has the whole result's coordinates, and reads the box around its points."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import Shape
from clarray_ops.arguments.warps import TAP_MODES, Warp, affine_map
from clarray_ops.core.borders import period, region_for, runs_of, seen_at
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
        matrix, offsets = affine_map(len(request.axes), matrix, offsets)
        terms = matrix[:, :, None] * ends
        return list(zip(terms.min(2).sum(1) + offsets, terms.max(2).sum(1) + offsets, strict=True))


def _extremes(box: Box, coordinates: NDArray[Any]) -> list[tuple[float, float]]:
    own = coordinates[:, *[slice(cut.start, cut.stop) for cut in box]]
    return [(float(np.fmin.reduce(x, None)), float(np.fmax.reduce(x, None))) for x in own]


def _region(request: Warp, low: float, high: float, n: int) -> tuple[int, Runs]:
    """The coordinate of its first element, and its elements."""
    whole, mode = (0, (range(n),)), TAP_MODES[request.mode]
    if not (n and -FARTHEST < low <= high < FARTHEST):
        return whole
    reach = request.order // 2 + 2
    first, last = math.ceil(low) - reach, math.floor(high) + reach
    if request.mode == "constant":  # the points beyond the ends read nothing
        first, last = min(max(first, -reach), n - 1), max(min(last, n - 1 + reach), 0)
    if mode in ("constant", "edge", "wrap") or request.mode == "constant":
        region = region_for(first, last, n, mode)
        return region.start, runs_of(region, n)
    if last - first + 2 >= n:
        return whole
    return _cyclic(first, last, n) if request.mode == "wrap" else _mirrored(first, last, n, mode)


def _mirrored(first: int, last: int, n: int, mode: str) -> tuple[int, Runs]:
    """The elements that those taps see, placed so that they and their own mirror images show the same."""
    taps = np.arange(first, last + 1)
    seen = seen_at(taps, n, mode)
    region = range(seen.min(), seen.max() + 1)
    cycle, element = period(len(region), mode), int(seen[0]) - region.start
    start = first - element
    if not np.array_equal(seen_at(taps - start, len(region), mode) + region.start, seen):
        start = first - (cycle - (mode == "symmetric") - element)  # the first tap lies in a mirror image
    # A tie at the far end falls by the sign of its point.
    return start + 2 * cycle * (last < 0), (region,)


def _cyclic(first: int, last: int, n: int) -> tuple[int, Runs]:
    """For SciPy's "wrap", whose last element lies on the first. Round such a seam, both ends are read."""
    laps, after = divmod(last, n - 1)
    before = laps * (n - 1) - first
    if before <= 0:
        return first, (range(-before, after + 1),)
    # The seam becomes a like one of the two runs: before their start, at it, at their end or beyond that.
    return laps * (n - 1) - min(max(laps, -1), 2) * (after + before + 1), (
        range(after + 1),
        range(n - 1 - before, n),
    )
