"""Distance transforms in NumPy. Where SciPy is installed it searches whole images, several times faster."""

from __future__ import annotations

import importlib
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
    structure_of,
)
from clarray_ops.arguments.host import host_array, host_out
from clarray_ops.errors import naming_errors
from clarray_ops.reference.peers import peer
from clarray_ops.reference.results import cast, deliver


def compute(request: Transform | Chamfer, x: NDArray[Any]) -> NDArray[Any]:
    if 0 in request.image:
        return np.zeros(request.shape, request.dtype)
    if isinstance(request, Chamfer):
        return _chamfer(x != 0, request.structure, request.gives)
    if request.metric != "euclidean":
        return _chamfer(x != 0, structure_of(request.metric, x.ndim), request.gives)
    if request.stage:
        indices, origin = _searched(request, request.stage, x), request.stage.origin
    else:
        is_far = np.reshape((x == 0) if request.gives == "labels" else (x != 0), request.image)
        indices, origin = _nearest(request, is_far), (0,) * is_far.ndim
    if request.gives == "indices":
        return indices.astype(INDEX, order="C", copy=indices is x)
    with np.errstate(over="ignore", under="ignore"):
        distances = np.sqrt(_squares(request, indices, origin)) * _unit(request)
    if request.gives == "labels":
        is_near = (distances <= request.reach) & (indices[0] >= 0)
        return np.asarray(np.where(is_near, x[tuple(indices)], x.dtype.type(0)), order="C")
    return np.asarray(cast(distances, request.dtype), order="C")


def _scipy() -> Any:
    """Its `ndimage`, or None."""
    try:
        return importlib.import_module("scipy.ndimage")
    except ImportError:
        return None


def _nearest(request: Transform, is_far: NDArray[np.bool_]) -> NDArray[Any]:
    if ndimage := _scipy():
        steps = np.divide(request.spacing, _unit(request)) if request.spacing else None
        return np.asarray(ndimage.distance_transform_edt(is_far, steps, False, True))
    first = _cheapest(np.where(is_far, np.inf, 0), 0, 1)
    stage = Stage(range(1, is_far.ndim), (0,) * is_far.ndim, request.image)
    return _searched(request, stage, np.where(is_far.all(0), -1, first)[None])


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


def _searched(request: Transform, stage: Stage, indices: NDArray[Any]) -> NDArray[Any]:
    for axis in stage.axes:
        costs = np.where(indices[0] < 0, np.inf, _squares(request, indices, stage.origin))
        chosen = _cheapest(costs, axis, request.spacing[axis] / _unit(request) if request.spacing else 1)[
            None
        ]
        indices = np.concatenate([np.take_along_axis(indices, chosen, axis + 1), chosen])
    return indices


def _cheapest(costs: NDArray[Any], axis: int, step: float) -> NDArray[np.intp]:
    """For each i along the axis, the first j with the least costs[j] + ((j - i) step)^2.

    That j never falls as i rises, so it lies between those of two positions that have been done.
    """
    lines = np.moveaxis(costs, axis, -1)
    costs = lines.reshape(-1, lines.shape[-1])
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
    return np.moveaxis(chosen[:, 1:-1].reshape(lines.shape), -1, axis)


def _chamfer(is_far: NDArray[np.bool_], structure: NDArray[np.bool_], gives: str) -> NDArray[Any]:
    if ndimage := _scipy():
        found = ndimage.distance_transform_cdt(is_far, structure, gives == "distances", gives == "indices")
        return np.array(found, order="C")
    # Each element has its steps and its indices. No path crosses the margin.
    inner: Any = (slice(1, -1),) * is_far.ndim
    state = np.full((1 + is_far.ndim, *np.add(is_far.shape, 2)), np.inf)
    state[:, *inner] = [np.where(is_far, np.inf, 0), *np.indices(is_far.shape)]
    offsets = np.argwhere(structure)[: np.count_nonzero(structure.flat[: structure.size // 2])] - 1
    for seen in (state, np.flip(state, tuple(range(1, state.ndim)))):
        for row in np.ndindex(is_far.shape[:-1]):
            _relax(seen, np.add(row, 1, dtype=int, casting="unsafe"), offsets)
    steps, indices = state[0, *inner], state[1:, *inner]
    return (indices if gives == "indices" else np.where(steps < np.inf, steps, -1)).astype(INDEX, order="C")


def _relax(state: NDArray[Any], row: NDArray[Any], offsets: NDArray[Any]) -> None:
    """The row's elements take what a neighbour offers, wherever that is fewer steps."""
    own = state[:, *row, 1:-1]
    x = np.arange(own.shape[1])
    for *across, along in offsets.tolist():
        if any(across):
            offered = state[:, *row + across, x + 1 + along]
            offered[0] += 1
        else:
            heights = own[0] - x
            sources = np.maximum.accumulate(x * (heights == np.minimum.accumulate(heights)))
            offered = own[:, sources]
            offered[0] += x - sources
        np.copyto(own, offered, where=offered[0] < own[0])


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
