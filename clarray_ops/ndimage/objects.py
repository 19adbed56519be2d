"""Where each label is, and how its values are spread."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np

from clarray_ops.arguments.common import shape_of
from clarray_ops.arguments.formulas import POSITION
from clarray_ops.arguments.measurements import (
    INDEX,
    as_objects,
    as_slices,
    bin_edges,
    binned_labels,
    box_statistics,
    check_objects,
    check_real,
    check_regions,
    check_values,
    listed_objects,
)
from clarray_ops.dispatch.calls import operation
from clarray_ops.dispatch.device import on_host, values_of
from clarray_ops.dispatch.lazy import Lazy, interop, require_concrete
from clarray_ops.dispatch.operands import Data, operand, optional_operand
from clarray_ops.dispatch.views import check_parts, sliced
from clarray_ops.ndimage.regions import mask_of
from clarray_ops.ops import ufuncs
from clarray_ops.ops.binning import binned
from clarray_ops.ops.copies import converted
from clarray_ops.ops.joining import concatenate
from clarray_ops.ops.measuring import Regions, changes_in, downloaded, greatest_label, objects_of
from clarray_ops.ops.positions import index_operand, selected, taken
from clarray_ops.ops.scans import cumsum
from clarray_ops.ops.shapes import flattened
from clarray_ops.ops.sorting import in_order
from clarray_ops.ops.tiling import repeat
from clarray_ops.ops.universal import Steps


@operation
def find_objects(input: Data, max_label: int = 0) -> Any:
    """The slices of the bounding box of each label from 1 on, or None if it does not occur.

    >>> clo.ndimage.find_objects(clo.asarray([0, 3, 3, 1]))
    [(slice(3, 4, None),), None, (slice(1, 3, None),)]
    """
    name = "ndimage.find_objects"
    labels = operand(name, input)
    length = check_objects(name, labels, on_host(name, max_label))
    if labels.dtype.kind == "f":
        labels = converted(name, labels, INDEX, "K")
    if isinstance(labels, Lazy):
        return interop("measurements").boxes(name, labels, length)
    length = listed_objects(name, greatest_label(name, labels)) if length is None else length
    (objects,) = objects_of(name, labels, length, [(box_statistics(labels.ndim), labels)])
    return as_slices(objects, labels.ndim, length)


@operation
def value_indices(arr: Data, *, ignore_value: int | None = None) -> Any:
    """For each value that occurs, in rising order, `nonzero(arr == value)`.

    >>> clo.ndimage.value_indices(clo.asarray([0, 3, 3, 1]), ignore_value=0)
    {np.int64(1): (Array([3]),), np.int64(3): (Array([1, 2]),)}
    """
    name = "ndimage.value_indices"
    data = operand(name, arr)
    require_concrete([data])
    ignored = check_values(name, data, on_host(name, ignore_value))
    if not data.size:
        return {}
    values, ends, places = _grouped(name, flattened(name, data), ignored)
    if not places.size:
        return {}
    lasts = np.append(values_of(name, changes_in(name, values)), values.size - 1)
    keys, ends = [values_of(name, taken(name, x, lasts)) for x in (values, ends)]
    check_parts(name, range(keys.size * data.ndim))
    axes: list[Any] = []
    for length in shape_of(data)[:0:-1]:
        places, rest = ufuncs.divmod(places, length)
        axes.insert(0, rest)
    axes = [places, *axes][: data.ndim]
    parts = itertools.starmap(slice, itertools.pairwise([0, *ends.tolist()]))
    return {
        key: tuple([sliced(name, x, 0, part) for x in axes]) for key, part in zip(keys, parts, strict=True)
    }


@operation
def histogram(
    input: Data, min: float, max: float, bins: int, labels: Data | None = None, index: Data | None = None
) -> Any:
    """The counts in `bins` equal bins. With an `index` it waits, and a label that does not occur gets None.

    >>> clo.ndimage.histogram(clo.asarray([3, 1, 4, 1, 5]), 0, 6, 2, [1, 1, 0, 2, 2], [1, 7]).tolist()
    [Array([1, 1]), None]
    """
    name = "ndimage.histogram"
    data, marks = operand(name, input), optional_operand(name, labels)
    check_real(name, "the input", data)
    edges = bin_edges(name, *on_host(name, [min, max, bins]))
    given = None if index is None else values_of(name, index_operand(name, index))
    wanted, shape = binned_labels(name, given, marks), check_regions(name, data, marks, None)
    if wanted is None:
        marks = None if marks is None else mask_of(name, marks, None)
    present, rows = np.unique([True] if wanted is None else wanted.ravel(), return_inverse=True)
    if isinstance(data, Lazy) or isinstance(marks, Lazy):
        rows = rows.reshape(() if wanted is None else wanted.shape)
        return interop("measurements").histograms(name, data, marks, shape, edges, present, rows)
    counts = binned(name, data, marks, edges, present)
    if marks is None or wanted is None:
        return sliced(name, counts, 0, 0)
    check_parts(name, rows)
    sizes = downloaded(name, ["count"], Regions(marks, marks, present))["count"] * (0 not in shape)
    counts = taken(name, counts, rows)
    if getattr(counts, "_is_host_data", False):  # `fuse` does not look into an array of objects
        counts = values_of(name, counts)
    items = [sliced(name, counts, 0, k) if size else None for k, size in enumerate(sizes[rows].tolist())]
    return as_objects(items, wanted.shape)


def _grouped(name: str, flat: Any, ignored: Any) -> tuple[Any, Any, Any]:
    """Of the runs of equal values, sorted: their values, their ends, and their elements' positions."""
    bounds = concatenate([[0], ufuncs.add(changes_in(name, flat), 1), [flat.size]])
    starts, stops = sliced(name, bounds, 0, slice(-1)), sliced(name, bounds, 0, slice(1, None))
    runs = [taken(name, flat, starts), starts, stops]
    if ignored is not None:
        kept = selected(name, ufuncs.not_equal(runs[0], ignored))
        runs = [taken(name, x, kept) for x in runs]
    if not runs[0].size:
        return runs[0], runs[1], runs[2]
    order = in_order(name, runs[0], 0, positions=True)
    values, starts, stops = [taken(name, x, order) for x in runs]
    lengths = ufuncs.subtract(stops, starts)
    ends = cumsum(lengths)
    steps = Steps(name)
    shifts = steps.term(repeat(ufuncs.subtract(stops, ends), lengths))
    return values, ends, steps.run(steps(ufuncs.add, shifts, POSITION))
