"""Measuring labelled objects: the requests, and the checks of SciPy's functions."""

from __future__ import annotations

import functools
import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import DType, Shape, Shaped, broadcast_shape, integer, real_number, shape_of
from clarray_ops.errors import shown

INDEX, REAL, WORD = np.dtype(np.int64), np.dtype(np.float64), np.dtype(np.uint64)
PIECE_BITS = 22  # integers are summed in pieces of this size, so that 2^41 of them cannot overflow
MOST_LISTED = 2**30  # entries of an index
MOST_OBJECTS = 2**28  # in a Python list; also the bins of a histogram

# The statistics. Numbers follow some names: axes, unless it says otherwise.
_OF_LABELS = {
    "count",
    "start", "stop",  # of the bounding box
    "coordinates", "products",  # the sums of one coordinate, and of two multiplied, modulo 2^64
}  # fmt: skip
_INTEGERS = _OF_LABELS | {
    "minimum_position", "maximum_position",  # of the first such element, counted in C order
    "wrapped",  # the sum modulo 2^64
    "piece",  # the sum of that piece of the integers, the lowest first
    "equal",  # how many values equal that number
}  # fmt: skip
_REALS = {
    "sum", "mean", "variance", "standard_deviation",
    "centre",  # the mean, as it was rounded; of 64-bit integers, less their minimum
    "deviations", "squares",  # the sum of the differences from that, and of their squares
    "moment",  # the sum of the values times a coordinate
}  # fmt: skip


class Measurement(NamedTuple):
    """Its operands are the labels, the values if a statistic reads them, and a 1-D index unless of a "range".

    One statistic is the result itself. Several have a row of words each, which they fill from its start.
    """

    name: str
    shape: Shape
    dtype: DType
    statistics: tuple[str, ...]
    lookup: str = "range"  # or the index has the labels "listed", or the "edges" of bins of labels
    first: int = 0  # of a range; not negative
    nan_is_least: bool = False  # in a minimum. It is always the greatest in a maximum.
    origin: Shape = ()  # if the operands are a chunk: where it starts ...
    whole: Shape = ()  # ... in an array of this shape

    @property
    def reads_values(self) -> bool:
        return reads_values(self.statistics)


class Outline(NamedTuple):
    """For 2-D labels, each pixel's step in its object's perimeter, as a number in STEP_LENGTHS."""

    name: str
    shape: Shape
    dtype: DType


STEP_LENGTHS = {1: 1.0, 2: math.sqrt(2), 3: (1 + math.sqrt(2)) / 2}


@functools.lru_cache(maxsize=256)
def parsed(statistic: str) -> tuple[str, Shape]:
    """Such as "products_0_1"."""
    return re.sub(r"_\d+", "", statistic), tuple(map(int, re.findall(r"\d+", statistic)))


def reads_values(statistics: Sequence[str]) -> bool:
    return any(parsed(one)[0] not in _OF_LABELS for one in statistics)


def dtype_of(statistic: str, values: DType) -> DType:
    """The "minimum" and the "maximum" have that of the values. A "single" sum is rounded to float32."""
    stem = parsed(statistic)[0]
    if stem == "single":
        return np.dtype(np.float32)
    return INDEX if stem in _INTEGERS else REAL if stem in _REALS else values


def absent(statistic: str) -> float:
    """For a label that does not occur."""
    return math.nan if statistic in ("mean", "variance", "standard_deviation") else 0


def pieces_of(dtype: DType) -> int:
    return -(-8 * dtype.itemsize // PIECE_BITS)


def is_long(dtype: DType) -> bool:
    """Whether a double does not hold every value."""
    return dtype.kind in "iu" and dtype.itemsize == 8


def measurement(
    name: str, statistics: tuple[str, ...], values: DType, slots: int, *fields: Any
) -> Measurement:
    if len(statistics) > 1:
        return Measurement(name, (len(statistics), slots), WORD, statistics, *fields)
    return Measurement(name, (slots,), dtype_of(statistics[0], values), statistics, *fields)


def lines_of(request: Measurement, values: DType, result: NDArray[Any]) -> dict[str, NDArray[Any]]:
    """Views of a contiguous result on the host."""
    if len(request.statistics) == 1:
        return {request.statistics[0]: result}
    pairs = zip(request.statistics, result, strict=True)
    return {one: line.view(dtype_of(one, values))[: line.size] for one, line in pairs}


def as_labels(index: NDArray[Any], dtype: DType) -> tuple[NDArray[Any], NDArray[Any]]:
    """The index in the labels' dtype, and where that holds it. As in SciPy, a float is cut to an integer."""
    with np.errstate(all="ignore"):
        cut = np.trunc(index) if index.dtype.kind == "f" and dtype.kind != "f" else index
        wanted = cut.astype(dtype)
        return wanted, (wanted.astype(cut.dtype) == cut) & ((wanted < 0) == (cut < 0))


def check_regions(name: str, data: Shaped, labels: Shaped | None, index: Shape | None) -> Shape:
    """The shape that is measured. `index` is the shape of a sequence of labels."""
    if labels is None:
        return shape_of(data)
    if labels.dtype.kind == "c":
        raise TypeError(f"{name}: labels must be real, not {labels.dtype}")
    shape = broadcast_shape(name, (shape_of(data), shape_of(labels)))
    if index is not None and 0 in shape:
        raise ValueError(f"{name}: an index cannot be looked up in labels of the zero-size shape {shape}")
    if index is not None and math.prod(index) > MOST_LISTED:
        raise ValueError(f"{name}: an index of shape {index} is over the limit of {MOST_LISTED:,} labels")
    return shape


def check_real(name: str, what: str, x: Shaped) -> None:
    if x.dtype.kind == "c":
        raise TypeError(f"{name}: {what} must be real here, not {x.dtype}")


def check_occupied(name: str, count: Any) -> None:
    """None is a count that is not known."""
    if count is not None and not count:
        raise ValueError(f"{name}: no element is selected, and a zero-size array has no extremes")


def as_points(columns: Sequence[NDArray[Any]], count: int, *, several: bool) -> Any:
    """A tuple of coordinates for each label, from an array for each axis."""
    points = list(zip(*columns, strict=True)) if len(columns) else [()] * count
    return points if several else points[0]


def unraveled(positions: NDArray[Any], shape: Shape) -> list[NDArray[Any]]:
    return [positions // math.prod(shape[axis + 1 :]) % max(n, 1) for axis, n in enumerate(shape)]


def moments_of(name: str, own: Shape, shape: Shape) -> list[str]:
    """What a centre of mass takes of data that has its `own` shape, and is broadcast."""
    if not own:
        raise IndexError(f"{name}: the input has no axes")
    return ["sum", *[f"moment_{axis}" for axis in range(len(shape) - len(own), len(shape))]]


def centres(own: Shape, total: NDArray[Any], *moments: NDArray[Any]) -> list[NDArray[Any]]:
    with np.errstate(all="ignore"):
        return [(moment if n > 1 else 0 * total) / total for n, moment in zip(own, moments, strict=True)]


def bin_edges(name: str, low: Any, high: Any, bins: Any) -> NDArray[Any]:
    count = integer(name, "bins", bins)
    if not 0 <= count <= MOST_OBJECTS:
        raise ValueError(f"{name}: bins must be from 0 to {MOST_OBJECTS:,}, not {count}")
    first, last = real_number(name, "min", low), real_number(name, "max", high)
    if not (math.isfinite(last - first) and first <= last):
        raise ValueError(f"{name}: min and max must be finite and rise, not {shown(low)} and {shown(high)}")
    ends: list[Any] = [x if isinstance(x, np.floating) else float(x) for x in (low, high)]
    return np.asarray(np.linspace(ends[0], ends[1], count + 1))


def binned_labels(name: str, index: NDArray[Any] | None, labels: Shaped | None) -> NDArray[Any] | None:
    """The index of a histogram in the labels' dtype, which must hold it."""
    if index is None:
        return None
    if labels is None:
        raise ValueError(f"{name}: index without defined labels")
    check_real(name, "index", index)
    if not index.size:
        raise ValueError(f"{name}: index is a zero-size array")
    with np.errstate(all="ignore"):
        wanted = index.astype(labels.dtype)
        if np.any((wanted.astype(index.dtype) != index) | ((wanted < 0) != (index < 0))):
            raise ValueError(f"{name}: cannot convert index values from {index.dtype} to {labels.dtype}")
    return wanted


def as_objects(items: Sequence[Any], shape: Shape) -> Any:
    """An array of objects, or the only one."""
    found = np.empty(len(items), object)
    for k, item in enumerate(items):
        found[k] = item
    return found.reshape(shape)[()]


def check_objects(name: str, labels: Shaped, max_label: Any) -> int | None:
    """The length of the list of `find_objects`, or None if that is the greatest label."""
    if labels.dtype.kind == "c":
        raise TypeError(f"{name}: Complex type not supported")
    if real_number(name, "max_label", max_label) >= 1:
        return listed_objects(name, integer(name, "max_label", max_label))
    if labels.dtype.kind not in "iu":
        raise TypeError(f"{name}: labels of dtype {labels.dtype} need a max_label")
    if 0 in shape_of(labels):
        raise ValueError(f"{name}: a zero-size array needs a max_label")
    return None


def listed_objects(name: str, greatest: int) -> int:
    if greatest > MOST_OBJECTS:
        raise ValueError(f"{name}: a list of {greatest:,} objects is over the limit of {MOST_OBJECTS:,}")
    return max(greatest, 0)


def box_statistics(rank: int) -> tuple[str, ...]:
    return tuple([f"{end}_{axis}" for end in ("start", "stop") for axis in range(rank)])


def as_slices(objects: dict[str, NDArray[Any]], rank: int, length: int) -> list[Any]:
    """From the labels that occur, and their boxes."""
    ends = [objects[one].tolist() for one in box_statistics(rank)]
    axes = [map(slice, starts, stops) for starts, stops in zip(ends[:rank], ends[rank:], strict=True)]
    labels, found = objects["label"].tolist(), [None] * length
    for label, box in zip(labels, zip(*axes, strict=True) if rank else [()] * len(labels), strict=True):
        found[label - 1] = box
    return found


def check_values(name: str, data: Shaped, ignore_value: Any) -> Any:
    """For `value_indices`: the value that is left out, in the data's dtype, or None."""
    if data.dtype.kind not in "iu":
        raise ValueError(f"{name}: Parameter 'arr' must be an integer array, not {data.dtype}")
    if np.ndim(ignore_value):
        raise ValueError(f"{name}: ignore_value must be one number, not {shown(ignore_value)}")
    return None if ignore_value is None else data.dtype.type(ignore_value)
