"""Statistics for each label, from the elements sorted by it."""

from __future__ import annotations

import itertools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import Shape, broadcast_shape
from clarray_ops.arguments.measurements import (
    PIECE_BITS,
    Measurement,
    absent,
    as_labels,
    dtype_of,
    is_long,
    lines_of,
    parsed,
    pieces_of,
)


def compute(request: Measurement, labels: NDArray[Any], *others: NDArray[Any]) -> NDArray[Any]:
    values = others[0] if request.reads_values else labels
    index = np.arange(request.shape[-1]) + request.first if request.lookup == "range" else others[-1]
    groups = Groups(labels, values, index, request.nan_is_least, request.origin, request.whole)
    result = np.zeros(request.shape, request.dtype)
    for statistic, line in lines_of(request, values.dtype, result).items():
        line[...] = groups[statistic]
    return result


class Groups:
    """`groups[statistic]` has a value for each entry of the index. Its methods give one for each group."""

    def __init__(
        self, labels: NDArray[Any], values: NDArray[Any], index: NDArray[Any], nan_is_least: bool = False,
        origin: Shape = (), whole: Shape = (),
    ) -> None:  # fmt: skip
        shape = broadcast_shape("measure", (labels.shape, values.shape))
        labels, values = np.broadcast_to(labels, shape), np.broadcast_to(values, shape)
        (wanted, fits), flat = as_labels(index, labels.dtype), labels.ravel()
        chosen = np.flatnonzero(np.isin(flat, wanted[fits]))
        self.places = chosen[np.argsort(flat[chosen], stable=True)]
        self.x = values.ravel()[self.places]
        present, self.starts, self.counts = np.unique(flat[self.places], True, return_counts=True)
        self.found = fits & np.isin(wanted, present)
        self.numbers = np.searchsorted(present, wanted[self.found])
        self.labels, self.nan_is_least = labels, nan_is_least
        self.origin, self.whole = origin or (0,) * labels.ndim, whole or labels.shape

    def __getitem__(self, statistic: str) -> NDArray[Any]:
        stem, numbers = parsed(statistic)
        result = np.full(self.found.shape, absent(statistic), dtype_of(statistic, self.x.dtype))
        if self.x.size:
            with np.errstate(all="ignore"):
                result[self.found] = getattr(self, stem)(*numbers)[self.numbers]
        return result

    def _added(self, terms: Any) -> Any:
        return np.add.reduceat(terms, self.starts)

    def _spread(self, each: Any) -> Any:
        return np.repeat(each, self.counts)

    def _at(self, axis: int) -> Any:
        shape = self.labels.shape
        return self.places // math.prod(shape[axis + 1 :]) % shape[axis] + self.origin[axis]

    def _first(self, extremes: Any) -> Any:
        spread, positions = self._spread(extremes), np.zeros(self.x.size, np.int64)
        for axis, length in enumerate(self.whole):
            positions = positions * length + self._at(axis)
        hits = (self.x == spread) | ((self.x != self.x) & (spread != spread))
        return np.minimum.reduceat(np.where(hits, positions, positions.max()), self.starts)

    def _reals(self) -> Any:
        """64-bit integers count from their minimum."""
        x = (self.x - self._spread(self.minimum())).astype(np.uint64) if is_long(self.x.dtype) else self.x
        return x.astype(float)

    def count(self) -> Any:
        return self.counts

    def start(self, axis: int) -> Any:
        return np.minimum.reduceat(self._at(axis), self.starts)

    def stop(self, axis: int) -> Any:
        return np.maximum.reduceat(self._at(axis), self.starts) + 1

    def coordinates(self, axis: int) -> Any:
        return self._added(self._at(axis))

    def products(self, one: int, other: int) -> Any:
        return self._added(self._at(one) * self._at(other))

    def equal(self, number: int) -> Any:
        return self._added(self.x == number)

    def piece(self, number: int) -> Any:
        shifted = (self.x if is_long(self.x.dtype) else self.x.astype(np.int64)) >> number * PIECE_BITS
        is_highest = number == pieces_of(self.x.dtype) - 1
        return self._added((shifted if is_highest else shifted % 2**PIECE_BITS).astype(np.int64))

    def sum(self) -> Any:
        if self.x.dtype.kind == "f":
            return self._added(self.x.astype(float))
        return self._added(self.x.astype(object if is_long(self.x.dtype) else np.int64)).astype(float)

    def moment(self, axis: int) -> Any:
        return self._added(self.x.astype(float) * self._at(axis))

    def mean(self) -> Any:
        return self.sum() / self.counts

    def centre(self) -> Any:
        return self._added(self._reals()) / self.counts

    def deviations(self) -> Any:
        return self._added(self._reals() - self._spread(self.centre()))

    def squares(self) -> Any:
        return self._added((self._reals() - self._spread(self.centre())) ** 2)

    def variance(self) -> Any:
        return self.squares() / self.counts

    def standard_deviation(self) -> Any:
        return np.sqrt(self.variance())

    def minimum(self) -> Any:
        return (np.minimum if self.nan_is_least else np.fmin).reduceat(self.x, self.starts)

    def maximum(self) -> Any:
        return np.maximum.reduceat(self.x, self.starts)

    def minimum_position(self) -> Any:
        return self._first(self.minimum())

    def maximum_position(self) -> Any:
        return self._first(self.maximum())


def outline(labels: NDArray[Any]) -> NDArray[np.uint8]:
    height, width = labels.shape
    offsets = [offset for offset in itertools.product(range(3), repeat=2) if offset != (1, 1)]

    def neighbours(image: NDArray[Any], *, diagonal: bool) -> Any:
        """How many have the pixel's label in that image."""
        padded = np.pad(image, 1)
        chosen = [(y, x) for y, x in offsets if ((y + x) % 2 == 0) == diagonal]
        return sum(padded[y : y + height, x : x + width] == labels for y, x in chosen)

    border = np.where((labels > 0) & (neighbours(labels, diagonal=False) < 4), labels, 0)
    steps = np.zeros((5, 5), np.uint8)  # by the neighbours on the border: at the sides, and at the corners
    steps[2:4, :3], steps[0, 2], steps[1, 3], steps[1, 1:3] = 1, 2, 2, 3
    found = steps[neighbours(border, diagonal=False), neighbours(border, diagonal=True)]
    return np.where(border > 0, found, 0)
