"""From the `labels` and `index` of a measurement to its regions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from clarray_ops.arguments.common import DType, Shape, shape_of
from clarray_ops.arguments.measurements import check_occupied, check_real, check_regions
from clarray_ops.dispatch.bind import as_scalar
from clarray_ops.dispatch.device import checked_value
from clarray_ops.dispatch.lazy import Lazy, interop
from clarray_ops.dispatch.operands import operand, optional_operand
from clarray_ops.dispatch.views import viewed
from clarray_ops.ops import ufuncs
from clarray_ops.ops.measuring import Columns, Regions, measured
from clarray_ops.ops.positions import index_operand
from clarray_ops.ops.shapes import flattened

SHORTEST_RANGE = 256  # a shorter index on the host is not checked for consecutive labels


class Call(NamedTuple):
    """The checked arguments. Without a sequence of labels there is one region, and they are its mask."""

    name: str
    regions: Regions
    shape: Shape  # of the elements
    result_shape: Shape
    is_whole: bool  # whether there are no labels

    @property
    def is_lazy(self) -> bool:
        return any(isinstance(x, Lazy) for x in self.regions[:3])

    def arrays(self, *statistics: str, occupied: bool = False) -> list[Any]:
        """With `occupied`, it is an error if the only region has no element."""
        check_real(self.name, "the input", self.regions.values)
        occupied = occupied and not self.result_shape
        if self.is_lazy:
            return [self.lazily([one], None, occupied=occupied) for one in statistics]
        waits = occupied and not self.is_whole
        found = measured(self.name, [*statistics, *["count"] * waits], self.regions)
        if occupied:
            count = checked_value(self.name, self._shaped(found.pop())) if waits else self.regions.values.size
            check_occupied(self.name, count)
        return list(map(self._shaped, found))

    def lazily(
        self, statistics: Sequence[str], finish: Callable[[Columns], Any] | None, row: Shape = (),
        dtype: DType | None = None, *, occupied: bool = False,
    ) -> Any:  # fmt: skip
        """A Dask array with a `row` for each region, which `finish` makes. Without that, one statistic."""
        arguments = self.name, statistics, self.regions, self.shape, occupied
        return interop("measurements").measured(*arguments, finish, (*self.result_shape, *row), dtype)

    def _shaped(self, line: Any) -> Any:
        if len(self.result_shape) == 1:
            return line
        return as_scalar(viewed(self.name, line, lambda x: x.reshape(self.result_shape)))


def call_of(name: str, input: Any, labels: Any, index: Any) -> Call:
    data, marks = operand(name, input), optional_operand(name, labels)
    if marks is None:
        return Call(name, Regions(np.ones((), bool), data, range(1, 2), True), shape_of(data), (), True)
    is_counted = marks.dtype.kind != "f"
    if is_counted and isinstance(index, range) and index.step == 1 and 0 <= index.start <= index.stop < 2**63:
        shape = check_regions(name, data, marks, (len(index),))
        return Call(name, Regions(marks, data, index), shape, (len(index),), False)
    wanted = None if index is None else index_operand(name, index)
    if wanted is not None:
        check_real(name, "index", wanted)
    if wanted is None or not wanted.ndim:
        shape = check_regions(name, data, marks, None)
        return Call(name, Regions(mask_of(name, marks, index), data, range(1, 2), True), shape, (), False)
    shape = check_regions(name, data, marks, shape_of(wanted))
    slots = wanted.derived(np.ravel) if isinstance(wanted, Lazy) else flattened(name, wanted)
    if is_counted and isinstance(slots, np.ndarray):
        slots = as_range(slots)
    return Call(name, Regions(marks, data, slots), shape, shape_of(wanted), False)


def mask_of(name: str, labels: Any, index: Any) -> Any:
    """For one label, or for all above 0."""
    if index is None and labels.dtype == bool:
        return labels
    return operand(name, ufuncs.greater(labels, 0) if index is None else ufuncs.equal(labels, index))


def as_range(index: Any) -> Any:
    """Consecutive labels need no upload and no hash table."""
    if index.size < SHORTEST_RANGE or index.dtype.kind not in "iu":
        return index
    first, stop = int(index[0]), int(index[-1]) + 1
    is_range = first >= 0 and stop == first + index.size < 2**63 and (index[1:] > index[:-1]).all()
    return range(first, stop) if is_range else index
