"""Each object's properties from its statistics, on the host."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from clarray_ops.arguments.measurements import STEP_LENGTHS
from clarray_ops.arguments.properties import NAME, Table
from clarray_ops.ops.measuring import Columns


def columns_of(table: Table, found: Sequence[Columns]) -> Columns:
    """`found` has the statistics of each channel, the first with the shape's, and then of any outline."""
    objects, columns = _Objects(table, found), {}
    with np.errstate(all="ignore"):
        for given, name in table.properties.items():
            values = getattr(objects, name)
            for place in np.ndindex(values.shape[:-1]):
                columns[table.separator.join([given, *map(str, place)])] = values[place].copy()
    return columns


class _Objects:
    """The last axis of each property is that of the objects."""

    def __init__(self, table: Table, found: Sequence[Columns]) -> None:
        self.table, self.found, self.rank, self.spacing = table, found, table.rank, table.spacing[:, None]
        self.num_pixels, self.label = found[0]["count"], found[0]["label"].astype(np.int64)
        self.area = self.num_pixels * table.spacing.prod()
        if self.label.size and self.label.min() < 0:
            raise OverflowError(f"{NAME}: the label {found[0]['label'].max()} does not fit an int64 column")

    def _by_axis(self, stem: str) -> Any:
        return np.array([self.found[0][f"{stem}_{axis}"] for axis in range(self.rank)])

    def _by_channel(self, statistic: str) -> Any:
        lines = np.array([own[statistic] for own in self.found if statistic in own], float)
        return lines if self.table.channels else lines[0]

    @property
    def bbox(self) -> Any:
        return np.concatenate([self._by_axis("start"), self._by_axis("stop")])

    @property
    def area_bbox(self) -> Any:
        return (self._by_axis("stop") - self._by_axis("start")).prod(0) * self.spacing.prod()

    @property
    def extent(self) -> Any:
        return self.area / self.area_bbox

    @property
    def equivalent_diameter_area(self) -> Any:
        return (2 * self.rank * self.area / np.pi) ** (1 / self.rank)

    @property
    def centroid(self) -> Any:
        return self._by_axis("coordinates").view(np.uint64) / self.num_pixels * self.spacing

    @property
    def centroid_weighted(self) -> Any:
        moments = [self._by_channel(f"moment_{axis}") * step for axis, step in enumerate(self.table.spacing)]
        return np.array(moments) / self._by_channel("sum")

    @property
    def intensity_min(self) -> Any:
        return self._by_channel("minimum")

    @property
    def intensity_max(self) -> Any:
        return self._by_channel("maximum")

    @property
    def intensity_mean(self) -> Any:
        return self._by_channel("mean")

    @property
    def intensity_std(self) -> Any:
        return self._by_channel("standard_deviation")

    @property
    def perimeter(self) -> Any:
        lengths = [self.found[-1][f"equal_{step}"] * length for step, length in STEP_LENGTHS.items()]
        return sum(lengths) * self.table.spacing[0]

    @functools.cached_property
    def _covariances(self) -> Any:
        """The sums are moved to each box's middle in integers, where what has wrapped round cancels."""
        starts, stops, sums = map(self._by_axis, ("start", "stop", "coordinates"))
        count, middles = self.num_pixels, (starts + stops - 1) // 2
        if np.any(count * (stops - 1.0 - middles) ** 2 >= 2.0**63):
            raise ValueError(f"{NAME}: an object is too large for its second moments, which have 63 bits")
        offsets, found = sums - count * middles, np.empty((self.rank, self.rank, count.size))
        for j, k in itertools.combinations_with_replacement(range(self.rank), 2):
            products = self.found[0][f"products_{j}_{k}"] - middles[j] * sums[k] - middles[k] * offsets[j]
            central = products - offsets[j].astype(float) * offsets[k] / count
            found[j, k] = found[k, j] = central * (self.spacing[j] * self.spacing[k]) / count
        return found + 0.0  # a negative spacing makes -0.0, which would turn an orientation

    @functools.cached_property
    def inertia_tensor(self) -> Any:
        tensor, axes = -self._covariances, range(self.rank)
        for axis in axes:
            tensor[axis, axis] = sum(self._covariances[k, k] for k in axes if k != axis)
        return tensor

    @functools.cached_property
    def inertia_tensor_eigvals(self) -> Any:
        """Falling."""
        if self.rank == 3:
            return np.linalg.eigvalsh(self.inertia_tensor.T).T[::-1].clip(0)
        (a, b), (_, c) = self.inertia_tensor
        radius = np.hypot((a - c) / 2, b)
        return ((a + c) / 2 + np.array([radius, -radius])).clip(0)

    def _axis_length(self, which: int) -> Any:
        """Of the ellipse or ellipsoid that has the same moments."""
        values = self.inertia_tensor_eigvals
        if self.rank == 2:
            return 4 * np.sqrt(values[which])
        return np.sqrt(10 * (values[which] + values[1] - values[~which]).clip(0))

    @property
    def axis_major_length(self) -> Any:
        return self._axis_length(0)

    @property
    def axis_minor_length(self) -> Any:
        return self._axis_length(-1)

    @property
    def eccentricity(self) -> Any:
        major, minor = self.inertia_tensor_eigvals
        return np.where(major == 0, 0, np.sqrt(1 - minor / major))

    @property
    def orientation(self) -> Any:
        (a, b), (_, c) = self.inertia_tensor
        return np.where(a == c, np.where(b < 0, np.pi / 4, -np.pi / 4), np.arctan2(-2 * b, c - a) / 2)
