"""Binding measurements: the steps that `ndimage`, `segmentation` and Dask's tasks share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import Shape
from clarray_ops.arguments.measurements import Measurement, dtype_of, lines_of, measurement, reads_values
from clarray_ops.dispatch.bind import bind
from clarray_ops.dispatch.calls import Operation, call
from clarray_ops.dispatch.device import values_of
from clarray_ops.dispatch.operands import Operand
from clarray_ops.dispatch.reductions import total
from clarray_ops.dispatch.views import restrided, sliced
from clarray_ops.ops import ufuncs
from clarray_ops.ops.joining import concatenate
from clarray_ops.ops.positions import gather, selected
from clarray_ops.ops.sets import unique_values
from clarray_ops.ops.shapes import flattened
from clarray_ops.primitives.measure import Measure

Columns: TypeAlias = dict[str, NDArray[Any]]  # by statistic

# A table has a row for each label up to the greatest, if that is this low or each has so many elements.
FEW_LABELS, ELEMENTS_PER_LABEL = 2**12, 16


class Regions(NamedTuple):
    """What is measured. The fields after the first three are those of a Measurement."""

    labels: Any
    values: Any
    slots: Any  # an array of labels with one axis, or a range of them that rises by 1 from 0 or more
    nan_is_least: bool = False
    origin: Shape = ()
    whole: Shape = ()

    @property
    def length(self) -> int:
        return len(self.slots) if isinstance(self.slots, range) else int(self.slots.size)


def measured(name: str, statistics: Sequence[str], regions: Regions) -> list[Any]:
    """An array for each statistic, where the operands are."""
    request, result = _bound(name, statistics, regions)
    if len(statistics) == 1:
        return [result]
    if isinstance(result, np.ndarray):
        return list(lines_of(request, regions.values.dtype, result).values())
    dtypes, n = [dtype_of(one, regions.values.dtype) for one in statistics], regions.length
    return [restrided(result, (n,), (x.itemsize,), k * n * 8, x) for k, x in enumerate(dtypes)]


def downloaded(name: str, statistics: Sequence[str], regions: Regions) -> Columns:
    request, result = _bound(name, statistics, regions)
    return lines_of(request, regions.values.dtype, values_of(name, result))


def _bound(name: str, statistics: Sequence[str], regions: Regions) -> tuple[Measurement, Any]:
    labels, values, slots, *rest = regions
    is_range = isinstance(slots, range)
    fields = ("range", slots.start, *rest) if is_range else ("listed", 0, *rest)
    request = measurement(name, tuple(statistics), values.dtype, regions.length, *fields)
    operands = [labels, *[values] * reads_values(statistics), *[slots] * (not is_range)]
    return request, call(_MEASURE, (tuple(request), *operands))


def greatest_label(name: str, labels: Operand) -> int:
    """It waits."""
    return int(values_of(name, call(_GREATEST, (name, labels)))) if labels.size else 0


def objects_of(
    name: str, labels: Operand, greatest: int, work: Sequence[tuple[Sequence[str], Any]], origin: Shape = ()
) -> list[Columns]:
    """For each pair of statistics and values, its columns for the labels from 1 to `greatest` that occur.

    The first also has "label" and "count".
    """
    slots: Any = range(1, max(greatest, 0) + 1)
    if is_sparse(greatest, labels.size):
        found = distinct(name, labels)
        slots = found[(found > 0) & (found <= greatest)]
    (first, values), *others = work
    tables = [
        downloaded(name, statistics, Regions(labels, x, slots, True, origin))
        for statistics, x in [(list(dict.fromkeys(["count", *first])), values), *others]
    ]
    tables[0]["label"] = np.arange(1, len(slots) + 1) if isinstance(slots, range) else slots
    occur = tables[0]["count"] > 0
    return tables if occur.all() else [{key: x[occur] for key, x in table.items()} for table in tables]


def changes_in(name: str, flat: Operand) -> Any:
    """The positions after which the value changes. It waits for their number."""
    return selected(name, ufuncs.not_equal(*[sliced(name, flat, 0, x) for x in (slice(1, None), slice(-1))]))


def is_sparse(rows: int, elements: int) -> bool:
    """Whether a table is so long that it pays to find the labels that occur first."""
    return rows > max(FEW_LABELS, elements // ELEMENTS_PER_LABEL)


def distinct(name: str, labels: Operand) -> NDArray[Any]:
    """Those that occur, rising. Only one element of each run is sorted."""
    flat = flattened(name, labels)
    ends = gather(name, flat, changes_in(name, flat), (0,), 0)
    return values_of(name, unique_values(concatenate([ends, sliced(name, flat, 0, slice(-1, None))])))


_GREATEST = Operation("max", lambda name, labels: total(name, "max", labels))
_MEASURE = Operation("measure", lambda request, *operands: bind(Measure(Measurement(*request)), *operands))
