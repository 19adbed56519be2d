"""SciPy's values for a few blocks of an image row's result, each from just the input that it depends on."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks.image_work import ImageWork, Rotate, Warp
from benchmarks.work import Index, Shape

# The length of a block's sides, by the number of axes.
SIDES = {2: 128, 3: 32}
# A point this near the input's edge may be rounded to either side of it, and so may or may not be filled.
EDGE = 1e-9


def blocks(work: ImageWork, shape: Shape) -> list[Index]:
    """The first corner, the last corner and, last of all, the centre, which meets no border."""
    lengths, side = np.array(shape), SIDES[len(shape)]
    centres = [0 * lengths, lengths, lengths // 2]
    if isinstance(work, Rotate):
        # Its corners are all fill, so add the place where the middle of the input's left edge lands.
        matrix, offset = work.mapping(shape)
        centres.insert(0, np.linalg.solve(matrix, (shape[0] / 2, 0) - offset).astype(int))
    starts = [np.clip(centre - side // 2, 0, lengths - side) for centre in centres]
    return [_between(start, start + side, shape) for start in starts]


def values(work: ImageWork, index: Index, *operands: NDArray[Any]) -> NDArray[Any]:
    """Of `result[index]`. Floats are computed and returned in float64."""
    from scipy import ndimage  # the other rows run without it

    a = operands[0]
    if isinstance(work, Warp):
        points = work.points(index, *operands)
        first, last = np.floor([(k.min(), k.max()) for k in points]).astype(int).T
    else:
        first, last = np.array([(span.start, span.stop - 1) for span in index]).T
    source = _between(first - work.reach, last + work.reach + 1, a.shape)
    crop = a[source].astype(np.float64 if a.dtype.kind == "f" else a.dtype)
    origin = [span.start for span in source]
    if isinstance(work, Warp):
        return ndimage.map_coordinates(crop, (points.T - origin).T, order=work.order)
    filtered = getattr(ndimage, work.function)(crop, **work.keywords)
    return filtered[_between(first - origin, last + 1 - origin, crop.shape)]


def on_edge(work: Warp, index: Index, *operands: NDArray[Any]) -> NDArray[np.bool_]:
    """Where `result[index]` depends on how its point was rounded."""
    points, last = work.points(index, *operands).T, np.array(operands[0].shape) - 1
    return (np.minimum(np.abs(points), np.abs(points - last)) < EDGE).T.any(0)


def _between(starts: Iterable[int], stops: Iterable[int], shape: Shape) -> Index:
    """The part of the box that is in the array, or if there is none the elements nearest to it."""
    return tuple(
        slice(int(np.clip(start, 0, n - 1)), int(np.clip(stop, 1, n)))
        for start, stop, n in zip(starts, stops, shape, strict=True)
    )
