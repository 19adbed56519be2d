"""Arrays of indices as checked positions, and the gather and scatter that take those."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import MOST_AXES, DType, Shape, check_broadcast, shape_of
from clarray_ops.arguments.formulas import Formula, Rule, Term, constant
from clarray_ops.arguments.indexing import Indexed, dense_shape
from clarray_ops.dispatch.bind import bind
from clarray_ops.dispatch.device import checked_value, values_of
from clarray_ops.dispatch.formulas import Builder
from clarray_ops.dispatch.masks import Marked, marked
from clarray_ops.dispatch.operands import Operand, may_overlap, operand
from clarray_ops.dispatch.reductions import positions_of_nonzero, total
from clarray_ops.ops.assignment import as_assigned, trimmed
from clarray_ops.ops.shapes import flattened
from clarray_ops.primitives.map import Gather, Scatter
from clarray_ops.reference import formulas
from clarray_ops.reference.results import cast

INT32, INT64 = np.dtype(np.int32), np.dtype(np.int64)
LONGEST_COMPACTED_ROW = 256  # bytes


def _next_position(position: NDArray[Any], index: NDArray[Any], n: NDArray[Any]) -> NDArray[Any]:
    return np.where((position < 0) | (index < -n) | (index >= n), -1, position * n + index + n * (index < 0))


# One more index, along c elements. -1 stands for an index that is out of range.
_NEXT = Rule(_next_position, {"i": "a < (T)0 || b < -c || b >= c ? (T)-1 : a * c + (b < (T)0 ? b + c : b)"})


class Pick(NamedTuple):
    indices: Operand  # they count the elements of the axes, in C order
    axes: Shape
    label: int | None = None  # the axis to name in an error, if not the first of these

    def choices(self, data: Operand) -> int:
        return math.prod([int(data.shape[axis]) for axis in self.axes])


def index_operand(name: str, index: Any, python_dtype: DType | None = None) -> Operand:
    """Like `operand`, but an empty list holds integers."""
    if not isinstance(index, list | tuple | range):
        return operand(name, index, python_dtype)
    found = operand(name, index, python_dtype)
    return found if found.size else np.empty(found.shape, np.intp)


def selected(name: str, mask: Operand) -> Any:
    """The positions that a 1-D mask picks. They are found where the mask is."""
    return np.flatnonzero(mask) if isinstance(mask, np.ndarray) else positions_of_nonzero(name, mask)


def compacts(data: Operand, mask: Operand) -> bool:
    """Whether a mask of the first axes is applied without positions, which cost nothing beside long rows."""
    rank = mask.ndim
    return (
        not isinstance(mask, np.ndarray)
        and mask.shape == data.shape[:rank]
        and 0 < math.prod(data.shape[rank:]) * data.dtype.itemsize <= LONGEST_COMPACTED_ROW
    )


def read_mask(name: str, mask: Operand) -> Marked:
    """It waits for the count."""
    return marked(name, mask if mask.ndim == 1 else flattened(name, mask), shape_of(mask))


def positions_of(name: str, data: Operand, picks: Sequence[Pick]) -> Any:
    """Among all the picks' axes, in their broadcast shape. It waits to check indices on a device."""
    formula, term = Builder(name), constant(0, INT64)
    for pick in picks:
        index, count = formula.term(pick.indices, INT64), formula.term(pick.choices(data), INT64)
        term = Term(_NEXT, INT64, (term, index, count))
    if math.prod([pick.choices(data) for pick in picks]) <= np.iinfo(INT32).max:
        term = term.cast(INT32)
    try:
        shape = formula.shape()
    except ValueError:
        shapes = " ".join(str(shape_of(pick.indices)) for pick in picks)
        raise IndexError(f"{name}: indices could not be broadcast together with shapes {shapes}") from None

    hosted = [x for x in formula.operands if isinstance(x, np.ndarray)]
    if len(hosted) == len(formula.operands):
        positions = np.asarray(formulas.compute(Formula(name, shape, term.dtype, term), *hosted), order="C")
        lowest = positions.min(initial=0)
    else:
        positions = formula.run(term, order="C", scalar=False)
        lowest = checked_value(name, total(name, "min", positions, initial=0))
    if lowest is not None and lowest < 0:
        raise out_of_range(name, data, picks)
    return positions


def out_of_range(name: str, data: Operand, picks: Sequence[Pick]) -> IndexError:
    for pick in picks:
        index, n = values_of(name, pick.indices).astype(INT64), pick.choices(data)
        for wrong in index[(index < -n) | (index >= n)][:1]:
            where = f"axis {pick.axes[0] if pick.label is None else pick.label} with " * (len(pick.axes) == 1)
            return IndexError(f"{name}: index {wrong} is out of bounds for {where}size {n}")
    return IndexError(f"{name}: an index is out of bounds for shape {shape_of(data)}")


def gather(
    name: str, data: Operand, positions: Operand, axes: Shape, place: int, out: Operand | None = None, *,
    scalar: bool = True,
) -> Any:  # fmt: skip
    request = Indexed(name, _dense_shape(name, data, positions, axes, place), data.dtype, axes, place)
    return bind(Gather(request), data, positions, out=out, scalar=scalar)


def taken(name: str, data: Operand, positions: Any) -> Any:
    """`gather` along the first axis."""
    return gather(name, data, positions, (0,), 0)


def scatter(
    name: str, target: Operand, positions: Operand, value: Any, axes: Shape, place: int, *,
    distinct: bool = False,
) -> None:  # fmt: skip
    """The target has been found writable, and the positions are a new array in C order."""
    shape = _dense_shape(name, target, positions, axes, place)
    values = values_for(name, target, value, shape)
    lengths = (1,) * (len(shape) - values.ndim) + values.shape
    varies = any(n > 1 for n in lengths[place : place + positions.ndim])
    request = Indexed(name, shape_of(target), target.dtype, axes, place, varies and not distinct)
    bind(Scatter(request), target, positions, values, out=target)


def values_for(name: str, target: Operand, value: Any, shape: Shape) -> Any:
    """In the target's dtype, apart from its memory, and fit to be broadcast to that shape."""
    values = trimmed(name, as_assigned(name, value, target.dtype), len(shape))
    check_broadcast(name, "the value", shape_of(values), shape)
    if isinstance(values, np.ndarray):
        return cast(values, target.dtype)
    if values.dtype == target.dtype and not may_overlap(name, values, target):
        return values
    formula = Builder(name)
    return formula.run(formula.term(values, target.dtype), scalar=False)


def _dense_shape(name: str, sparse: Operand, positions: Operand, axes: Shape, place: int) -> Shape:
    shape = dense_shape(shape_of(sparse), shape_of(positions), axes, place)
    if len(shape) > MOST_AXES:
        raise IndexError(f"{name}: the indices give {len(shape)} axes, but an array has at most {MOST_AXES}")
    return shape
