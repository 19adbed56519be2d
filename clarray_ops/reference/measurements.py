"""SciPy's measurements in plain NumPy."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments import measurements as checks
from clarray_ops.arguments.host import host_array
from clarray_ops.reference import quantiles
from clarray_ops.reference.peers import peer
from clarray_ops.reference.statistics import Groups


class _Regions:
    """With one region, the labels are its mask, and `shape` is empty."""

    def __init__(
        self, name: str, input: Any, labels: Any, index: Any, *, takes_complex: bool = False
    ) -> None:
        self.name = name = f"ndimage.{name}"
        self.data, marks = host_array(name, input), None if labels is None else host_array(name, labels)
        wanted = None if marks is None or index is None else host_array(name, index)
        if wanted is not None:
            checks.check_real(name, "index", wanted)
        self.shape = () if wanted is None else wanted.shape
        self.whole = checks.check_regions(name, self.data, marks, self.shape or None)
        if self.shape or not takes_complex:
            checks.check_real(name, "the input", self.data)
        if wanted is None or not self.shape:
            marks = np.array(True if marks is None else marks > 0 if index is None else marks == index)
            wanted = np.array([True])
        assert marks is not None
        self.labels, self.values = [np.broadcast_to(x, self.whole) for x in (marks, self.data)]
        self.index = wanted.ravel()

    def groups(self, values: NDArray[Any] | None = None) -> Groups:
        return Groups(self.labels, self.values if values is None else values, self.index, not self.shape)

    def of(self, statistic: str, values: NDArray[Any] | None = None) -> Any:
        return self.groups(values)[statistic].reshape(self.shape)[()]

    def sum(self) -> Any:
        return self.of("sum") if self.shape else self.values[self.labels].sum()

    def by_parts(self, statistic: str, join: Callable[[Any, Any], Any]) -> Any:
        if self.data.dtype.kind != "c":
            return self.of(statistic)
        return np.complex128(join(self.of(statistic, self.values.real), self.of(statistic, self.values.imag)))

    def extreme(self, statistic: str) -> Any:
        checks.check_occupied(self.name, None if self.shape else self.labels.any())
        return self.of(statistic)

    def position(self, which: str) -> Any:
        columns = checks.unraveled(np.ravel(self.extreme(f"{which}_position")), self.whole)
        return checks.as_points(columns, self.index.size, several=bool(self.shape))


def sum_labels(input: Any, labels: Any = None, index: Any = None) -> Any:
    return _Regions("sum_labels", input, labels, index, takes_complex=True).sum()


def sum(input: Any, labels: Any = None, index: Any = None) -> Any:
    return _Regions("sum", input, labels, index, takes_complex=True).sum()


def mean(input: Any, labels: Any = None, index: Any = None) -> Any:
    return _Regions("mean", input, labels, index, takes_complex=True).by_parts(
        "mean", lambda x, y: x + y * 1j
    )


def variance(input: Any, labels: Any = None, index: Any = None) -> Any:
    return _Regions("variance", input, labels, index, takes_complex=True).by_parts("variance", np.add)


def standard_deviation(input: Any, labels: Any = None, index: Any = None) -> Any:
    name = "standard_deviation"
    return _Regions(name, input, labels, index, takes_complex=True).by_parts(name, np.hypot)


def minimum(input: Any, labels: Any = None, index: Any = None) -> Any:
    return _Regions("minimum", input, labels, index).extreme("minimum")


def maximum(input: Any, labels: Any = None, index: Any = None) -> Any:
    return _Regions("maximum", input, labels, index).extreme("maximum")


def minimum_position(input: Any, labels: Any = None, index: Any = None) -> Any:
    return _Regions("minimum_position", input, labels, index).position("minimum")


def maximum_position(input: Any, labels: Any = None, index: Any = None) -> Any:
    return _Regions("maximum_position", input, labels, index).position("maximum")


def extrema(input: Any, labels: Any = None, index: Any = None) -> Any:
    regions, both = _Regions("extrema", input, labels, index), ("minimum", "maximum")
    return (*map(regions.extreme, both), *map(regions.position, both))


def median(input: Any, labels: Any = None, index: Any = None) -> Any:
    regions = _Regions("median", input, labels, index)
    if not regions.shape:
        return quantiles.median(regions.values[regions.labels])
    values, marks, groups = regions.values.ravel(), regions.labels.ravel(), regions.groups()
    ordered, counts = values[np.lexsort((values, marks))], groups["count"]
    with np.errstate(all="ignore"):
        starts = np.searchsorted(np.sort(marks), regions.index.astype(marks.dtype))
    middles = [ordered[np.where(counts, starts + n // 2, 0)] for n in (counts - 1, counts)]
    if checks.is_long(values.dtype):
        return (np.sum(np.array(middles, object), 0).astype(float) / 2).reshape(regions.shape)
    return quantiles.median(np.array(middles), 0).reshape(regions.shape)


def center_of_mass(input: Any, labels: Any = None, index: Any = None) -> Any:
    regions = _Regions("center_of_mass", input, labels, index)
    groups, own = regions.groups(), regions.data.shape
    columns = checks.centres(
        own, *[groups[one] for one in checks.moments_of(regions.name, own, regions.whole)]
    )
    return checks.as_points(columns, regions.index.size, several=bool(regions.shape))


def histogram(input: Any, min: Any, max: Any, bins: Any, labels: Any = None, index: Any = None) -> Any:
    name = "ndimage.histogram"
    regions, marks = (
        _Regions("histogram", input, labels, None),
        None if labels is None else np.asarray(labels),
    )
    edges = checks.bin_edges(name, min, max, bins)
    wanted = checks.binned_labels(name, None if index is None else host_array(name, index), marks)

    def counted(mask: Any) -> Any:
        values = regions.values[np.broadcast_to(mask, regions.whole)].astype(np.longdouble)
        return np.histogram(values, edges.astype(np.longdouble))[0] if values.size or wanted is None else None

    if wanted is None:
        return counted(regions.labels)
    return checks.as_objects([counted(marks == label) for label in wanted.flat], wanted.shape)


def find_objects(input: Any, max_label: Any = 0) -> Any:
    name = "ndimage.find_objects"
    labels = host_array(name, input)
    length = checks.check_objects(name, labels, max_label)
    length = checks.listed_objects(name, int(labels.max())) if length is None else length
    with np.errstate(invalid="ignore"):
        labels = labels.astype(np.int64)
    present = np.unique(labels[(labels > 0) & (labels <= length)])
    groups = Groups(labels, labels, present)
    objects = {"label": present, **{one: groups[one] for one in checks.box_statistics(labels.ndim)}}
    return checks.as_slices(objects, labels.ndim, length)


def value_indices(arr: Any, *, ignore_value: Any = None) -> Any:
    name = "ndimage.value_indices"
    data = host_array(name, arr)
    ignored = checks.check_values(name, data, ignore_value)
    places = np.argsort(data, None, stable=True)
    keys, starts = np.unique(data.ravel()[places], return_index=True)
    pairs = zip(keys, np.split(places, starts)[1:], strict=True)
    return {key: tuple(checks.unraveled(own, data.shape)) for key, own in pairs if key != ignored}


def labeled_comprehension(
    input: Any, labels: Any, index: Any, func: Callable[..., Any], out_dtype: Any, default: Any,
    pass_positions: bool = False,
) -> Any:  # fmt: skip
    scipys = peer("ndimage.labeled_comprehension", "scipy.ndimage").labeled_comprehension
    return scipys(input, labels, index, func, out_dtype, default, pass_positions)
