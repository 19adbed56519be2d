"""The values at a few places in the order of each slice, which may depend on how many numbers it has."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import Shape, shape_of
from clarray_ops.arguments.formulas import POSITION, Special, Term
from clarray_ops.arguments.selection import Selecting
from clarray_ops.arguments.sorting import LONGEST_PICKED, Picking
from clarray_ops.core.elements import FLOAT64
from clarray_ops.dispatch.bind import bind
from clarray_ops.dispatch.config import profile_of, stream_for
from clarray_ops.dispatch.device import values_of
from clarray_ops.dispatch.operands import Operand, exact_layout, leader
from clarray_ops.dispatch.reductions import total
from clarray_ops.dispatch.views import sliced
from clarray_ops.ops import ufuncs as u
from clarray_ops.ops.bounds import brought_within
from clarray_ops.ops.positions import INT32, INT64, gather
from clarray_ops.ops.rules import chosen
from clarray_ops.ops.shapes import reshape, with_axes_joined
from clarray_ops.ops.sorting import in_order
from clarray_ops.ops.traced import Traced
from clarray_ops.ops.universal import Steps
from clarray_ops.primitives.select import Select
from clarray_ops.primitives.sort import PickSorted
from clarray_ops.runtime.arrays import stream_of

MOST_PICKED_SHARES = 128  # for more quantiles than this, the slices are sorted
SELECTED_LENGTH = 32  # so are those that are shorter than this times the square of the number of quantiles

# Arrays that ufuncs make of the shares and of positive int64 counts, which broadcast.
ByCount: TypeAlias = Callable[[NDArray[Any], Any], Sequence[Any]]


def ordered_slices(
    name: str, data: Operand, axes: Shape, shape: Shape, shares: NDArray[Any], skips_nans: bool
) -> Slices:
    """`shape` has an element for each slice, and none of them is empty."""
    if axes[1:]:  # their order does not matter, and that of memory may spare a copy
        strides = exact_layout(name, data).strides
        axes = tuple(sorted(axes, key=lambda axis: -abs(strides[axis])))
    lines, skips_nans = with_axes_joined(data, axes), skips_nans and data.dtype.kind in "fc"
    length, is_few = lines.shape[-1], data.dtype.kind != "c" and 0 < shares.size <= MOST_PICKED_SHARES
    kind: type[Slices] = _Counted if skips_nans else _Whole
    if is_few and length <= LONGEST_PICKED:
        kind = _Short
    elif is_few and length >= SELECTED_LENGTH * shares.size**2:
        kind = _SelectedByCount if skips_nans else _Selected
    return kind(name, lines, shape, shares, skips_nans)


class Slices:
    """What they give has the axes of the shares, and then those of `shape`."""

    def __init__(self, name: str, lines: Any, shape: Shape, shares: NDArray[Any], skips_nans: bool) -> None:
        self._name, self._lines, self._shape, self._shares = name, lines, shape, shares
        self.length, self.skips_nans = int(lines.shape[-1]), skips_nans

    def at(self, places: ByCount) -> list[Any]:
        """The sorted values at each of those."""
        raise NotImplementedError

    def terms(self, steps: Steps, function: ByCount) -> list[Term]:
        """Its results for each slice's count."""
        return list(map(steps.term, function(self._spread(self._shares), np.int64(self.length))))

    def finish(self, steps: Steps, term: Term, out: Operand | None) -> Any:
        """Runs a formula of those, which gives NaN for NaNs."""
        return steps.run(term, out, order="C")

    def _spread(self, x: NDArray[Any]) -> NDArray[Any]:
        return x.reshape(x.shape + (1,) * len(self._shape)) if x.ndim else x

    def _select(self, places: Any) -> list[Any]:
        """`places` has a first axis for sets of the shares, and then the slices' axes or ones."""
        shape = (places.shape[0], *shape_of(self._lines)[:-1])
        request = Selecting(self._name, shape, self._lines.dtype, spoils=not self.skips_nans)
        return self._sets(bind(Select(request), self._lines, places))

    def _sets(self, found: Any) -> list[Any]:
        """Cuts the first axis into sets of the shares."""
        shape, step = self._shares.shape + self._shape, self._shares.size
        return [
            reshape(sliced(self._name, found, 0, slice(k, k + step)), shape)
            for k in range(0, found.shape[0], step)
        ]

    def _count_numbers(self) -> Any:
        steps, dtype = Steps(self._name), INT32 if self.length < 2**31 else INT64
        is_number = steps(u.invert, steps(u.isnan, steps.term(self._lines)))
        return reshape(total(self._name, "sum", self._lines, -1, dtype, before=is_number), self._shape)


class _Short(Slices):
    """One kernel orders, counts and picks. What depends on the count is a table."""

    def at(self, places: ByCount) -> list[Any]:
        tables = np.array(self._tables(places), np.uint8)
        if not self.skips_nans:
            tables[..., :-1] = self.length - 1  # where a NaN is
        table = tables.reshape(-1, self.length + 1)
        request = Picking(self._name, (len(table), *shape_of(self._lines)[:-1]), self._lines.dtype)
        return self._sets(bind(PickSorted(request), self._lines, table))

    def terms(self, steps: Steps, function: ByCount) -> list[Term]:
        if not self.skips_nans:
            return super().terms(steps, function)
        tables = [x.ravel() for x in self._tables(function)]
        rows = np.arange(0, tables[0].size, self.length + 1, dtype=INT32).reshape(self._shares.shape)
        index = steps(u.add, steps.term(self._count_numbers()), steps.term(self._spread(rows)))
        index = brought_within(steps, index, tables[0].size, "clip")  # idle lanes look up too
        entries = [Term(Special.TABLE, x.dtype, (), steps.term(x).value) for x in tables]
        return [Term(Special.LOOKUP, x.dtype, (x, index)) for x in entries]

    def finish(self, steps: Steps, term: Term, out: Operand | None) -> Any:
        return steps.run(term, out, shape=self._shares.shape + self._shape, order="C")

    def _tables(self, function: ByCount) -> Sequence[Any]:
        """With a last axis for the counts from 0 on. A slice without numbers is taken for one NaN."""
        return function(self._shares[..., None], np.maximum(np.arange(self.length + 1, dtype=INT64), 1))


class _Selected(Slices):
    """Long slices that all have the same count. One with a NaN gives NaN at every place."""

    def at(self, places: ByCount) -> list[Any]:
        sets = [np.broadcast_to(x, self._shares.shape) for x in places(self._shares, np.int64(self.length))]
        return self._select(np.array(sets, INT64).reshape(-1, *[1] * (self._lines.ndim - 1)))


class _Whole(Slices):
    """Sorted slices that all have the same count."""

    def at(self, places: ByCount) -> list[Any]:
        return [self._at(x) for x in places(self._shares, np.int64(self.length))]

    def finish(self, steps: Steps, term: Term, out: Operand | None) -> Any:
        if self._lines.dtype.kind in "fc":
            last = steps.term(self._at(self.length - 1), term.dtype)
            term = chosen(steps(u.isnan, last), last, term)
        return super().finish(steps, term, out)

    @functools.cached_property
    def _sorted(self) -> Any:
        return in_order(self._name, self._lines, self._lines.ndim - 1)

    def _at(self, places: Any) -> Any:
        axis = self._lines.ndim - 1
        if not np.ndim(places):
            return reshape(sliced(self._name, self._sorted, axis, int(places)), self._shape)
        return reshape(gather(self._name, self._sorted, places, (axis,), 0), places.shape + self._shape)


class _Counted(Slices):
    """Sorted slices whose places are formulas of their counts. One without numbers is taken for one NaN."""

    def at(self, places: ByCount) -> list[Any]:
        name, steps, axes = self._name, Steps(self._name), tuple(range(self._lines.ndim))
        lines, shape = in_order(name, self._lines, axes[-1]), self._shares.shape + self._shape
        start = steps(u.multiply, steps(u.remainder, POSITION, math.prod(self._shape)), self.length)
        terms = [steps(u.add, start, place) for place in self.terms(steps, places)]
        positions = [steps.run(x, shape=shape, order="C", scalar=False) for x in terms]
        return [gather(name, lines, x, axes, 0, scalar=False) for x in positions]

    def terms(self, steps: Steps, function: ByCount) -> list[Term]:
        shares, counts = self._spread(self._shares), self._counts
        if isinstance(counts, np.ndarray):
            return list(map(steps.term, function(shares, np.maximum(counts.astype(INT64), 1))))
        return [
            x.term for x in function(shares, Traced(steps, steps(u.maximum, steps.term(counts, INT64), 1)))
        ]

    @functools.cached_property
    def _counts(self) -> Any:
        """On the host if they are there already, or if the places need float64 and the device has none."""
        counts = self._count_numbers()
        if isinstance(counts, np.ndarray | np.generic):
            return np.asarray(counts)
        like = leader(self._name, [counts])
        profile = profile_of(stream_for(None) if like is None else stream_of(like))
        return counts if profile.float64 or self._shares.dtype != FLOAT64 else values_of(self._name, counts)


class _SelectedByCount(_Counted):
    """Long slices whose places are formulas of their counts."""

    def at(self, places: ByCount) -> list[Any]:
        steps, shape = Steps(self._name), self._shares.shape + self._shape
        sets, size = self.terms(steps, places), math.prod(shape)
        place = sets[0] if len(sets) == 1 else chosen(steps(u.less, POSITION, size), *sets)
        found = steps.run(place, shape=(len(sets), *shape), order="C", scalar=False)
        return self._select(reshape(found, (len(sets) * self._shares.size, *shape_of(self._lines)[:-1])))
