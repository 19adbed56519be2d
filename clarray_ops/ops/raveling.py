"""Between flat indices and coordinates."""

from __future__ import annotations

import math
import sys
from typing import Any

import numpy as np

from clarray_ops.arguments.common import (
    Ints,
    Shape,
    broadcast_shape,
    choice,
    memory_order,
    new_shape,
    shape_of,
)
from clarray_ops.arguments.formulas import Term, constant
from clarray_ops.arguments.reductions import UINT64
from clarray_ops.dispatch.calls import operation
from clarray_ops.dispatch.device import checked_value, on_host, values_of
from clarray_ops.dispatch.lazy import require_concrete
from clarray_ops.dispatch.operands import Data, Operand, operand
from clarray_ops.dispatch.reductions import total
from clarray_ops.dispatch.views import rows_of
from clarray_ops.errors import shown
from clarray_ops.hints import Result
from clarray_ops.ops import ufuncs as u
from clarray_ops.ops.bounds import brought_within, is_outside
from clarray_ops.ops.checking import first_fault
from clarray_ops.ops.positions import INT64
from clarray_ops.ops.rules import chosen, is_negative
from clarray_ops.ops.universal import Steps

MODES = ("clip", "wrap", "raise")  # as NumPy numbers them
MOST_COORDINATES = 4  # of one launch
_UINT32 = np.dtype(np.uint32)


@operation
def unravel_index(indices: Data, shape: Ints, order: str | None = "C") -> tuple[Any, ...]:
    """`numpy.unravel_index`. It waits to check the indices.

    >>> np.unravel_index(clo.asarray([1, 5]), (2, 3))
    (Array([0, 1]), Array([1, 2]))
    """
    name = "unravel_index"
    flat, lengths = _integers(name, indices), _lengths(name, shape)
    axes, size = _slowest_first(name, order, len(lengths)), math.prod(lengths)
    if flat.ndim and not lengths:
        raise ValueError(f"{name}: a shape without axes takes one index, not shape {shape_of(flat)}")
    steps = Steps(name)
    if first_fault(steps, [is_outside(steps, steps.term(flat, INT64), size)]) is not None:
        raise ValueError(f"{name}: index {_first_outside(name, flat, size)} is out of bounds for size {size}")
    found, stride, work = {}, 1, _UINT32 if size <= np.iinfo(_UINT32).max and size else UINT64
    for axis in reversed(axes):
        steps = Steps(name)
        above = steps(u.floor_divide, steps.term(flat, work), stride)
        found[axis] = steps.run(steps(u.remainder, above, lengths[axis]).cast(INT64), order="C")
        stride *= lengths[axis]
    return tuple([found[axis] for axis in range(len(lengths))])


@operation
def ravel_multi_index(multi_index: Any, dims: Ints, mode: Any = "raise", order: str | None = "C") -> Result:
    """`numpy.ravel_multi_index`. With `mode="raise"` it waits, to check the coordinates.

    >>> np.ravel_multi_index((clo.asarray([0, 1]), [1, 2]), (2, 3))
    Array([1, 5])
    """
    name = "ravel_multi_index"
    lengths = _lengths(name, dims)
    coordinates, modes = _coordinates(name, multi_index, len(lengths)), _modes(name, mode, len(lengths))
    axes, shape = (
        _slowest_first(name, order, len(lengths)),
        broadcast_shape(name, (*map(shape_of, coordinates),)),
    )
    if 0 in lengths and 0 not in shape:
        raise ValueError(f"{name}: dims {lengths} have no element to index")
    flat: Any = None  # -1 where a coordinate is out of bounds
    for start in range(0, max(len(axes), 1), MOST_COORDINATES):
        steps = Steps(name)
        term = constant(0, INT64) if flat is None else steps.term(flat)
        for axis in axes[start : start + MOST_COORDINATES]:
            term = _appended(steps, term, steps.term(coordinates[axis], INT64), lengths[axis], modes[axis])
        flat = steps.run(term, order="C")
    if "raise" in modes and (checked_value(name, total(name, "min", flat, initial=0)) or 0) < 0:
        for axis, (x, n) in enumerate(zip(coordinates, lengths, strict=True)):
            if modes[axis] == "raise" and (wrong := _first_outside(name, x, n)) is not None:
                raise ValueError(f"{name}: coordinate {wrong} is out of bounds for axis {axis} with size {n}")
    return flat


def _appended(steps: Steps, flat: Term, coordinate: Term, length: int, mode: str) -> Term:
    """The flat index with one more axis."""
    invalid = is_negative(flat)
    if mode == "raise":
        invalid = steps(u.bitwise_or, invalid, is_outside(steps, coordinate, length))
    else:
        coordinate = brought_within(steps, coordinate, length, mode)
    return chosen(invalid, constant(-1, INT64), steps(u.add, steps(u.multiply, flat, length), coordinate))


def _first_outside(name: str, index: Operand, length: int) -> Any:
    """For a message."""
    values = values_of(name, index)
    return next(iter(values[(values < 0) | (values.astype(UINT64) >= length)]), None)


def _integers(name: str, x: Any) -> Operand:
    found = operand(name, x)
    require_concrete([found])
    if found.dtype.kind not in "biu":
        raise TypeError(f"{name}: indices need an integer dtype, not {found.dtype}")
    return found


def _coordinates(name: str, given: Any, count: int) -> list[Operand]:
    """From a sequence of arrays, or from the rows of one."""
    rows = given if isinstance(given, list | tuple) else operand(name, given)
    lengths = (len(rows),) if isinstance(rows, list | tuple) else shape_of(rows)[:1]
    if lengths != (count,):
        raise ValueError(f"{name}: multi_index must be a sequence of {count} arrays, one for each of dims")
    return [_integers(name, x) for x in (rows if isinstance(rows, list | tuple) else rows_of(name, rows))]


def _lengths(name: str, shape: Any) -> Shape:
    lengths = new_shape(name, on_host(name, shape))
    if math.prod([n or 1 for n in lengths]) > sys.maxsize:
        raise ValueError(f"{name}: shape {lengths} has more elements than an index can count")
    return lengths


def _modes(name: str, mode: Any, count: int) -> list[str]:
    given = list(mode) if isinstance(mode, list | tuple) else [mode] * count
    if len(given) != count:
        raise ValueError(f"{name}: mode must be one name or {count}, not {shown(mode)}")
    names = [
        "raise" if x is None else MODES[x] if type(x) is int and 0 <= x < len(MODES) else x for x in given
    ]
    return [choice(name, "mode", x, MODES) for x in names]


def _slowest_first(name: str, order: Any, count: int) -> range:
    return range(count)[:: 1 if memory_order(name, order, "CF", "C") == "C" else -1]
