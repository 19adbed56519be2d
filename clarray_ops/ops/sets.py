"""Distinct elements and membership. The unique functions wait for the count."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from clarray_ops.arguments.common import axis_of, choice, shape_of
from clarray_ops.arguments.formulas import POSITION
from clarray_ops.arguments.sorting import is_mixed_sign
from clarray_ops.core.elements import BOOL
from clarray_ops.core.layout import Layout
from clarray_ops.dispatch.allocation import empty_beside
from clarray_ops.dispatch.calls import Operation, call, operation
from clarray_ops.dispatch.masks import marked
from clarray_ops.dispatch.operands import Data, Operand, operand
from clarray_ops.dispatch.reductions import scan, total
from clarray_ops.dispatch.views import sliced
from clarray_ops.errors import named
from clarray_ops.hints import Result, narrowed
from clarray_ops.ops import ufuncs as u
from clarray_ops.ops.assignment import assign, beside
from clarray_ops.ops.copies import converted
from clarray_ops.ops.positions import INT64, gather, scatter
from clarray_ops.ops.scans import diff
from clarray_ops.ops.selection import gather_along
from clarray_ops.ops.shapes import flattened, moveaxis, reshape, with_axes_joined
from clarray_ops.ops.sorting import in_order, searched
from clarray_ops.ops.tabulating import from_table
from clarray_ops.ops.universal import Steps


class UniqueAllResult(NamedTuple):
    values: Any
    indices: Any
    inverse_indices: Any
    counts: Any


class UniqueCountsResult(NamedTuple):
    values: Any
    counts: Any


class UniqueInverseResult(NamedTuple):
    values: Any
    inverse_indices: Any


@narrowed
@named
def unique(
    ar: Data, return_index: bool = False, return_inverse: bool = False, return_counts: bool = False,
    axis: int | None = None, *, equal_nan: bool = True, sorted: bool = True,
) -> Result | Any:  # fmt: skip
    """`numpy.unique`. The result is always sorted.

    >>> clo.unique(clo.asarray([3, 1, 3, 3]), return_counts=True)
    (Array([1, 3]), Array([1, 3]))
    """
    name = "unique"
    data, wanted = operand(name, ar), (bool(return_index), bool(return_inverse), bool(return_counts))
    axis = None if axis is None else axis_of(name, axis, data.ndim)
    if axis is None or data.ndim == 1:
        found = _of_elements(name, data, *wanted, equal_nan=bool(equal_nan))
    else:
        found = _of_slices(name, data, axis, *wanted)
    return found if any(wanted) else found[0]


@named
def unique_all(x: Data) -> UniqueAllResult:
    """`numpy.unique_all`.

    >>> clo.unique_all(clo.asarray([7, 2, 7])).indices
    Array([1, 0])
    """
    return UniqueAllResult(*_of_elements("unique_all", operand("unique_all", x), True, True, True))


@named
def unique_counts(x: Data) -> UniqueCountsResult:
    """`numpy.unique_counts`.

    >>> clo.unique_counts(clo.asarray([7, 2, 7])).counts
    Array([1, 2])
    """
    return UniqueCountsResult(*_of_elements("unique_counts", operand("unique_counts", x), False, False, True))


@named
def unique_inverse(x: Data) -> UniqueInverseResult:
    """`numpy.unique_inverse`.

    >>> clo.unique_inverse(clo.asarray([7, 2, 7])).inverse_indices
    Array([1, 0, 1])
    """
    name = "unique_inverse"
    return UniqueInverseResult(*_of_elements(name, operand(name, x), False, True, False))


@narrowed
@named
def unique_values(x: Data) -> Result:
    """`numpy.unique_values`, in sorted order.

    >>> clo.unique_values(clo.asarray([7, 2, 7]))
    Array([2, 7])
    """
    return _of_elements("unique_values", operand("unique_values", x), False, False, False)[0]


def _of_elements(
    name: str, data: Operand, index: bool, inverse: bool, counts: bool, *, equal_nan: bool = False
) -> tuple[Any, ...]:
    flat = flattened(name, data)
    found = from_table(name, flat, index, inverse, counts)
    if found is None:
        line, starts, *order = call(_SORTED, (name, flat, index or inverse, equal_nan))
        found = _groups(name, line, order[0] if order else None, starts, index, inverse, counts)
    values, *others = found
    if inverse:
        others[index] = reshape(others[index], shape_of(data))
    return values, *others


def _sorted(name: str, flat: Operand, with_order: bool, equal_nan: bool) -> tuple[Any, ...]:
    """The sorted line, which of its elements start a group, and if asked where each element was."""
    order = in_order(name, flat, 0, positions=True) if with_order else None
    line = in_order(name, flat, 0) if order is None else gather(name, flat, order, (0,), 0)
    return line, _rises(name, line, equal_nan=equal_nan), *[order] * with_order


_SORTED = Operation("unique", _sorted)


def _of_slices(
    name: str, data: Operand, axis: int, index: bool, inverse: bool, counts: bool
) -> tuple[Any, ...]:
    slices: Any = moveaxis(data, axis, 0)
    order = _lexical_order(name, with_axes_joined(slices, tuple(range(1, data.ndim))))
    ordered = gather(name, slices, order, (0,), 0)
    starts = total(name, "any", _rises(name, ordered, equal_nan=False), tuple(range(1, data.ndim)), bool)
    assign(name, sliced(name, starts, 0, slice(1)), True)  # even if the slices are empty
    values, *others = _groups(name, ordered, order, starts, index, inverse, counts)
    return moveaxis(values, 0, axis), *others


def _lexical_order(name: str, rows: Operand) -> Any:
    """Of a matrix's rows. Each round halves the columns: the ranks within two of them make one key."""
    count, width = shape_of(rows)
    if not rows.size:
        return Steps(name).run(POSITION, _new_indices(name, rows), shape=(count,))
    while width > 1:
        ranks, pairs = _ranks(name, rows), width // 2
        width -= pairs
        rows, steps = converted(name, sliced(name, ranks, 1, slice(None, None, 2)), None, "C"), Steps(name)
        joined = sliced(name, rows, 1, slice(pairs))
        higher = steps(u.multiply, steps(u.subtract, steps.term(joined), 1), count)
        steps.run(steps(u.add, higher, steps.term(sliced(name, ranks, 1, slice(1, None, 2)))), joined)
    return in_order(name, sliced(name, rows, 1, 0), 0, positions=True)


def _ranks(name: str, rows: Operand) -> Any:
    """For each element, how many distinct ones in its column come no later."""
    order = in_order(name, rows, 0, positions=True)
    rises = _rises(name, gather_along(name, rows, order, 0), equal_nan=True)
    places = in_order(name, order, 0, positions=True)
    return gather_along(name, scan(name, "sum", rises, 0, np.uint64, None), places, 0)


def _rises(name: str, ordered: Operand, *, equal_nan: bool) -> Any:
    """Which elements differ from the one before them along the first axis. The first ones do."""
    steps, found = Steps(name), empty_beside(name, Layout.contiguous(shape_of(ordered), BOOL), [ordered])
    later, earlier = (steps.term(sliced(name, ordered, 0, part)) for part in (slice(1, None), slice(-1)))
    differs = steps(u.not_equal, later, earlier)
    if equal_nan and ordered.dtype.kind in "fc":
        differs = steps(u.bitwise_and, differs, steps(u.invert, steps(u.isnan, earlier)))
    steps.run(differs, sliced(name, found, 0, slice(1, None)))
    assign(name, sliced(name, found, 0, slice(1)), True)
    return found


def _new_indices(name: str, like: Operand) -> Any:
    """One for each item along the first axis."""
    return empty_beside(name, Layout.contiguous(shape_of(like)[:1], INT64), [like])


def _groups(
    name: str, ordered: Operand, order: Any, starts: Operand, index: bool, inverse: bool, counts: bool
) -> list[Any]:
    """`starts` says which of the sorted items start a group."""
    firsts = marked(name, starts)
    found = [firsts.extracted(x) for x in [ordered, *[order] * index]]
    if inverse:
        found.append(call(_NUMBERED, (name, starts, order)))
    return [*found, diff(firsts.positions(), append=starts.size)] if counts else found


def _numbered(name: str, starts: Operand, order: Operand) -> Any:
    """The group of each item, where the item was. `starts` is changed."""
    found = _new_indices(name, starts)
    assign(name, sliced(name, starts, 0, slice(1)), False)
    numbers = scan(name, "sum", starts, 0, INT64, None)
    scatter(name, found, order, numbers, (0,), 0, distinct=True)
    return found


_NUMBERED = Operation("unique", _numbered)


@operation
def isin(
    element: Data, test_elements: Data, assume_unique: bool = False, invert: bool = False, *,
    kind: str | None = None,
) -> Result:  # fmt: skip
    """`numpy.isin`, by bisection in the sorted `test_elements`. Any two integer dtypes compare exactly.

    >>> clo.isin(clo.asarray([1, 2, 3]), [3, 1, 8])
    Array([ True, False,  True])
    """
    name = "isin"
    values, members = operand(name, element), operand(name, test_elements)
    dtype = np.result_type(values.dtype, members.dtype)
    whole = values.dtype.kind in "biu" and members.dtype.kind in "biu"
    if kind is not None and choice(name, "kind", kind, ("sort", "table")) == "table" and not whole:
        raise ValueError(f"{name}: kind='table' is for integers, not for {values.dtype} and {members.dtype}")
    mixed = is_mixed_sign(values.dtype, members.dtype)  # they agree on what fits an int64
    line = converted(
        name, flattened(name, beside(name, members, [values])), INT64 if mixed else dtype, "K", copy=False
    )
    found = searched(name, in_order(name, line, 0), values, "members")
    if not (mixed or invert):
        return found
    steps = Steps(name)
    term = steps.term(found)
    if mixed:
        term = steps(u.bitwise_and, term, steps(u.greater_equal, steps.term(values, INT64), 0))
    return steps.run(steps(u.invert, term) if invert else term, found)
