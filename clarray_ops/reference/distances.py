"""Distance transforms: SciPy's for whole images, and bisection in NumPy for a stage of a chunked one."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.distances import (
    INDEX,
    Chamfer,
    Stage,
    Transform,
    Wanted,
    check_cdt,
    check_edt,
    check_expansion,
)
from clarray_ops.arguments.host import host_array, host_out
from clarray_ops.errors import naming_errors
from clarray_ops.reference.peers import peer
from clarray_ops.reference.results import cast, deliver


def compute(request: Transform | Chamfer, x: NDArray[Any]) -> NDArray[Any]:
    if 0 in request.image:
        return np.zeros(request.shape, request.dtype)
    if isinstance(request, Transform) and request.stage:
        return _staged(request, request.stage, x)
    ndimage, is_far = peer(request.name, "scipy.ndimage"), np.reshape(x != 0, request.image)
    if isinstance(request, Chamfer) or request.metric != "euclidean":
        metric = request.structure if isinstance(request, Chamfer) else request.metric
        flags = request.gives == "distances", request.gives == "indices"
        return np.array(ndimage.distance_transform_cdt(is_far, metric, *flags), order="C")
    is_far = ~is_far if request.gives == "labels" else is_far
    steps = np.divide(request.spacing, _unit(request)) if request.spacing else None
    indices: NDArray[Any] = ndimage.distance_transform_edt(is_far, steps, False, True)
    if request.gives == "indices":
        return indices
    distances = _distances(request, indices, (0,) * len(request.image))
    if request.gives == "labels":
        return np.where((distances <= request.reach) & (indices[0] >= 0), x[tuple(indices)], x.dtype.type(0))
    return cast(distances, request.dtype)


def _unit(request: Transform) -> float:
    """A power of two, in which the spacings have squares of a usual size."""
    return float(2.0 ** (np.frexp(max(request.spacing or [1]))[1] - 1))


def _squares(request: Transform, indices: NDArray[Any], origin: tuple[int, ...]) -> NDArray[Any]:
    """In that unit, along the axes that have indices."""
    steps = np.divide(request.spacing or np.ones(len(origin)), _unit(request))
    places, total = np.indices(request.image, sparse=True), np.zeros(request.image)
    for index, place, start, step in zip(indices, places, origin, steps, strict=False):
        total += np.square((index - (place + start)) * step)
    return total


def _distances(request: Transform, indices: NDArray[Any], origin: tuple[int, ...]) -> NDArray[Any]:
    with np.errstate(over="ignore", under="ignore"):
        return np.asarray(np.sqrt(_squares(request, indices, origin)) * _unit(request))


def _staged(request: Transform, stage: Stage, indices: NDArray[Any]) -> NDArray[Any]:
    for axis in stage.axes:
        costs = np.moveaxis(
            np.where(indices[0] < 0, np.inf, _squares(request, indices, stage.origin)), axis, -1
        )
        step = request.spacing[axis] / _unit(request) if request.spacing else 1
        chosen = np.moveaxis(
            _cheapest(costs.reshape(-1, costs.shape[-1]), step).reshape(costs.shape), -1, axis
        )
        indices = np.concatenate([np.take_along_axis(indices, chosen[None], axis + 1), chosen[None]])
    if request.gives == "indices":
        return indices.astype(INDEX, order="C")
    return cast(_distances(request, indices, stage.origin), request.dtype)


def _cheapest(costs: NDArray[Any], step: float) -> NDArray[np.intp]:
    """For each i of each row, the first j with the least costs[j] + ((j - i) step)^2.

    That j never falls as i rises, so it lies between those of two positions that have been done.
    """
    rows, n = costs.shape
    chosen = np.zeros((rows, n + 2), np.intp)  # with a bound at each end
    chosen[:, -1] = n - 1
    for gap in 2 ** np.arange(n.bit_length())[::-1]:
        at = np.arange(gap, n + 1, 2 * gap)
        low, high = chosen[:, at - gap].ravel(), chosen[:, np.minimum(at + gap, n + 1)].ravel()
        counts = high - low + 1
        starts, owner = np.cumsum(counts) - counts, np.repeat(np.arange(counts.size), counts)
        j = np.arange(owner.size) + (low - starts)[owner]
        offers = costs[owner // at.size, j] + np.square((j + 1 - at[owner % at.size]) * step)
        is_least = offers == np.minimum.reduceat(offers, starts)[owner]
        chosen[:, at] = np.minimum.reduceat(np.where(is_least, j, n), starts).reshape(rows, -1)
    return chosen[:, 1:-1]


def _wanted(name: str, return_distances: Any, return_indices: Any, distances: Any, indices: Any) -> Wanted:
    given = {"distances": distances, "indices": indices}
    outs = [None if x is None else host_out(name, x, what) for what, x in given.items()]
    return Wanted(return_distances, return_indices, *outs)


def _delivered(wanted: Wanted, requests: tuple[Any, ...], data: NDArray[Any]) -> Any:
    results = [compute(one, data) if flag else None for one, flag in zip(requests, wanted[:2], strict=True)]
    for result, out in zip(results, wanted[2:], strict=True):
        if result is not None:
            deliver(result, out)
    return wanted.returned(*results)


def distance_transform_edt(
    input: Any, sampling: Any = None, return_distances: Any = True, return_indices: Any = False,
    distances: Any = None, indices: Any = None, *, dtype: Any = None,
) -> Any:  # fmt: skip
    with naming_errors(name := "ndimage.distance_transform_edt"):
        data = host_array(name, input)
        wanted = _wanted(name, return_distances, return_indices, distances, indices)
        return _delivered(wanted, check_edt(name, data, sampling, dtype, wanted), data)


def distance_transform_cdt(
    input: Any, metric: Any = "chessboard", return_distances: Any = True, return_indices: Any = False,
    distances: Any = None, indices: Any = None,
) -> Any:  # fmt: skip
    with naming_errors(name := "ndimage.distance_transform_cdt"):
        data = host_array(name, input)
        wanted = _wanted(name, return_distances, return_indices, distances, indices)
        return _delivered(wanted, check_cdt(name, data, metric, wanted), data)


def distance_transform_bf(
    input: Any, metric: Any = "euclidean", sampling: Any = None, return_distances: Any = True,
    return_indices: Any = False, distances: Any = None, indices: Any = None,
) -> Any:  # fmt: skip
    """SciPy fills `distances` before it looks at `indices`, so both are checked first."""
    with naming_errors(name := "ndimage.distance_transform_bf"):
        data = host_array(name, input)
        wanted = _wanted(name, return_distances, return_indices, distances, indices)
        if not isinstance(metric, str):
            raise TypeError(f"metric must be a name, not {type(metric).__name__}")
        wanted.check(data.shape, np.dtype(np.float64 if metric.lower() == "euclidean" else np.uint32))
        return peer(name, "scipy.ndimage").distance_transform_bf(data, metric, sampling, *wanted)


def expand_labels(label_image: Any, distance: Any = 1, spacing: Any = 1) -> NDArray[Any]:
    with naming_errors(name := "segmentation.expand_labels"):
        labels = host_array(name, label_image)
        return compute(check_expansion(name, labels, distance, spacing), labels)
