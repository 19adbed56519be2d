"""Floods by a priority queue, one element at a time."""

from __future__ import annotations

import heapq
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.components import label_dtype
from clarray_ops.arguments.flooding import (
    Reconstruction,
    Terrain,
    Watershed,
    check_reconstruction,
    check_seed,
    check_watershed,
    marker_count,
    marker_grid,
)
from clarray_ops.arguments.host import host_array, host_out
from clarray_ops.arguments.ndimage.common import check_window, footprint_of, is_array
from clarray_ops.errors import ImageArgumentError, naming_errors
from clarray_ops.reference.components import labelled
from clarray_ops.reference.peers import peer


class _Walled:
    """Images as flat lists, with a border that no flood crosses."""

    def __init__(self, terrain: Terrain) -> None:
        reach = abs(terrain.offsets).max(axis=0, initial=0).tolist()
        self._shape = [n + 2 * r for n, r in zip(terrain.shape, reach, strict=True)]
        self._image = tuple([slice(r, r + n) for n, r in zip(terrain.shape, reach, strict=True)])
        strides = np.array([math.prod(self._shape[axis + 1 :]) for axis in range(len(reach))], int)
        self.offsets: list[int] = (terrain.offsets @ strides).tolist()

    def listed(self, image: NDArray[Any], wall: int) -> list[Any]:
        walled = np.full(self._shape, wall, image.dtype)
        walled[self._image] = image
        return walled.ravel().tolist()

    def image(self, cells: list[Any], dtype: Any) -> NDArray[Any]:
        return np.array(np.array(cells, dtype).reshape(self._shape)[self._image], order="C")


def reconstructed(request: Reconstruction, seed: NDArray[Any], mask: NDArray[Any]) -> NDArray[Any]:
    terrain, walled = request.terrain, _Walled(request.terrain)
    check_seed(request, (seed > mask if terrain.descending else seed < mask).any())
    with np.errstate(over="ignore"):
        both = np.stack([seed.astype(terrain.dtype), mask.astype(terrain.dtype)])
    both = np.where(np.isnan(both).any(axis=0), np.nan, both) if both.dtype.kind == "f" else both
    values, ranks = np.unique(both, return_inverse=True)
    sign, numbers = -1 if terrain.descending else 1, int(np.sum(values == values))
    ranks = np.where(ranks < numbers, sign * ranks, numbers)  # NaN is last in both directions
    levels, grounds = (walled.listed(np.asarray(x), numbers) for x in ranks)
    queue = sorted((level, at) for at, level in enumerate(levels) if level < numbers)
    while queue:
        level, at = heapq.heappop(queue)
        for to in [at + offset for offset in walled.offsets] if level == levels[at] else ():
            if (offer := max(level, grounds[to])) < levels[to]:
                levels[to] = offer
                heapq.heappush(queue, (offer, to))
    return np.asarray(values[abs(walled.image(levels, int)).astype(np.intp)], request.dtype)


def basins(
    request: Watershed, count: float | None, image: NDArray[Any], markers: NDArray[Any] | None,
    mask: NDArray[Any] | None,
) -> NDArray[Any]:  # fmt: skip
    """A history is a level, the steps on its plateau, and the rank of the history before that plateau."""
    inside, walled = np.ones(image.shape, bool) if mask is None else mask != 0, _Walled(request.terrain)
    ranks = np.unique(image, return_inverse=True)[1].reshape(image.shape)
    if count is not None:
        markers = np.zeros(image.shape, np.int64)
        points = markers[marker_grid(image.shape, count, int(inside.sum()))]
        points[...] = np.arange(points.size).reshape(points.shape) + 1
    elif markers is None:
        markers = labelled(request.terrain.adjacency, _minima(walled, ranks) & inside)
        markers = markers.astype(label_dtype(image.size))

    labels, heights = walled.listed(markers * inside, 0), walled.listed(ranks, 0)
    is_open = walled.listed(inside & (markers == 0), 0)
    shown = labels.copy()  # what the neighbours see: of the elements in the queue, only the markers
    result = labels.copy()
    queue = sorted(((heights[at], 1, 0), at, at) for at, label in enumerate(labels) if label)
    rank, last = 0, (0, 0, 0)
    while queue:
        history, root, at = heapq.heappop(queue)
        (level, steps, past), rank, last = history, rank + (history != last), history
        label, neighbours = labels[root], [at + offset for offset in walled.offsets]
        is_cut = request.lines and any(shown[to] not in (0, label) for to in neighbours)
        shown[at] = 0 if is_cut else label
        result[at] = result[at] or shown[at]
        for to in filter(is_open.__getitem__, neighbours):
            is_open[to] = False
            own = (heights[to], 1, rank) if heights[to] > level else (level, steps + 1, past)
            heapq.heappush(queue, (own, root, to))
    return walled.image(result, markers.dtype)


def _minima(walled: _Walled, ranks: NDArray[Any]) -> NDArray[np.bool_]:
    """The plateaus that have no lower neighbour, unless there is only one plateau."""
    heights, lowest = walled.listed(ranks, ranks.size), walled.listed(np.full(ranks.shape, ranks.any()), 0)
    drained = [
        at for at, h in enumerate(heights) if lowest[at] and any(heights[at + k] < h for k in walled.offsets)
    ]
    while drained:
        if lowest[at := drained.pop()]:
            lowest[at] = False
            drained += [at + k for k in walled.offsets if heights[at + k] == heights[at]]
    return walled.image(lowest, bool)


def reconstruction(
    seed: Any, mask: Any, method: Any = "dilation", footprint: Any = None, offset: Any = None
) -> NDArray[Any]:
    name = "segmentation.reconstruction"
    with naming_errors(name):
        images = host_array(name, seed), host_array(name, mask)
        return reconstructed(check_reconstruction(name, *images, method, footprint, offset), *images)


def watershed(
    image: Any, markers: Any = None, connectivity: Any = 1, offset: Any = None, mask: Any = None,
    compactness: Any = 0, watershed_line: Any = False,
) -> NDArray[Any]:  # fmt: skip
    name = "segmentation.watershed"
    with naming_errors(name):
        heights, inside = host_array(name, image), None if mask is None else host_array(name, mask)
        count = marker_count(name, markers)
        seeds = None if markers is None or count is not None else host_array(name, markers)
        request = check_watershed(
            name, heights, count if seeds is None else seeds, connectivity, offset, inside, compactness,
            watershed_line,
        )  # fmt: skip
        return basins(request, count, heights, seeds, inside)


def watershed_ift(input: Any, markers: Any, structure: Any = None, output: Any = None) -> Any:
    """SciPy's own."""
    name = "ndimage.watershed_ift"
    with naming_errors(name):
        images, cells = (host_array(name, input), host_array(name, markers)), None
        if structure is None:
            check_window((3,) * images[0].ndim)
        else:
            cells = footprint_of(structure)
        out = host_out(name, output, "output") if is_array(output) else None
        try:
            return peer(name, "scipy.ndimage").watershed_ift(*images, cells, out)
        except RuntimeError as error:
            raise ImageArgumentError(str(error)) from None
