"""Connected components, by hooking trees of elements onto each other until no edge is left between two."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.components import Adjacency, Labelling, Selection, check_count, check_label
from clarray_ops.arguments.host import host_array, host_out
from clarray_ops.arguments.ndimage.common import is_array
from clarray_ops.errors import naming_errors
from clarray_ops.reference.results import deliver


def least_connected(count: int, a: NDArray[Any], b: NDArray[Any]) -> NDArray[np.intp]:
    """For each of so many nodes, the least that the edges between `a` and `b` connect it to."""
    roots = np.arange(count)
    while a.size:
        np.minimum.at(roots, np.maximum(a, b), np.minimum(a, b))
        while not np.array_equal(higher := roots[roots], roots):
            roots = higher
        a, b = roots[a], roots[b]
        a, b = a[a != b], b[a != b]
    return roots


def labelled(graph: Adjacency, x: NDArray[Any]) -> NDArray[np.intp]:
    """In the order of the components' first elements."""
    if graph.background is None:
        x = inside = np.asarray((x != 0) != graph.inverted)
    else:
        inside = np.asarray(x != np.frombuffer(graph.background, x.dtype)[0])
    places = np.arange(x.size).reshape(x.shape)
    edges = [np.empty((2, 0), np.intp)]
    for offset in graph.offsets(x.ndim).tolist():
        here = tuple([slice(-d if d < 0 else None, -d if d > 0 else None) for d in offset])
        there = tuple([slice(d if d > 0 else None, d if d < 0 else None) for d in offset])
        joined = inside[here] & (x[here] == x[there])
        edges.append(np.stack([places[here][joined], places[there][joined]]))
    roots = least_connected(x.size, *np.concatenate(edges, axis=1))
    numbers = np.cumsum(inside.ravel() & (roots == places.ravel()))
    return np.asarray(numbers[roots].reshape(x.shape) * inside)


def flat_labels(request: Labelling, x: NDArray[Any]) -> NDArray[Any]:
    labels = labelled(request.graph, x)
    return np.append(labels, labels.max(initial=0)).astype(request.dtype)


def counted_in(request: Selection, box: Sequence[range]) -> NDArray[np.bool_]:
    """Which elements of that part of the array count, without seeds."""
    counted = np.full(list(map(len, box)), request.depths is None)
    for axis, depth in enumerate(request.depths or ()):
        at = np.array(box[axis], np.int64)
        np.moveaxis(counted, axis, 0)[(at < depth) | (at >= request.shape[axis] - depth)] = True
    return counted


def compute(request: Selection, x: NDArray[Any], *seeds: NDArray[Any]) -> NDArray[Any]:
    labels = labelled(request.graph, x)
    counted = np.asarray(seeds[0] != 0) if seeds else counted_in(request, list(map(range, x.shape)))
    heavy = np.bincount(labels[counted], minlength=labels.max(initial=0) + 1) > request.limit
    heavy[0] = False
    return np.asarray((heavy[labels] | (counted & request.seeded)) != request.inverted)


def label(input: Any, structure: Any = None, output: Any = None) -> Any:
    name = "ndimage.label"
    with naming_errors(name):
        data, out = host_array(name, input), host_out(name, output, "output") if is_array(output) else None
        request, dtype = check_label(name, data, structure, output)
        labels = labelled(request.graph, data)
        check_count(count := int(labels.max(initial=0)), dtype)
    if out is None:
        return labels.astype(dtype, order="C"), count
    deliver(labels, out)
    return count
