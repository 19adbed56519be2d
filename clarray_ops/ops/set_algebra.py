"""Intersections, unions and differences. They wait for the count, and compare integers exactly."""

from __future__ import annotations

from typing import Any

import numpy as np

from clarray_ops.arguments.sorting import is_mixed_sign
from clarray_ops.core.elements import BOOL
from clarray_ops.core.layout import Layout
from clarray_ops.dispatch.allocation import empty_beside
from clarray_ops.dispatch.calls import Operation, call
from clarray_ops.dispatch.operands import Data, Operand, operand
from clarray_ops.dispatch.reductions import positions_of_nonzero
from clarray_ops.dispatch.staging import WEAK
from clarray_ops.dispatch.views import sliced
from clarray_ops.errors import named
from clarray_ops.hints import Result, narrowed
from clarray_ops.ops import ufuncs as u
from clarray_ops.ops.assignment import assign, beside
from clarray_ops.ops.copies import converted
from clarray_ops.ops.joining import joined
from clarray_ops.ops.positions import taken
from clarray_ops.ops.scans import neighbours
from clarray_ops.ops.sets import isin, unique
from clarray_ops.ops.shapes import flattened
from clarray_ops.ops.sorting import in_lexical_order, in_order
from clarray_ops.ops.universal import Steps


@narrowed
@named
def intersect1d(
    ar1: Data, ar2: Data, assume_unique: bool = False, return_indices: bool = False
) -> Result | Any:
    """`numpy.intersect1d`.

    >>> np.intersect1d(clo.asarray([5, 1, 3, 1]), [3, 4, 1], return_indices=True)
    (Array([1, 3]), Array([1, 2]), Array([2, 0]))
    """
    name = "intersect1d"
    sets, firsts = _comparable(name, ar1, ar2), None
    if not assume_unique and return_indices:
        sets, firsts = zip(*[unique(x, return_index=True) for x in sets], strict=True)
    elif not assume_unique:
        sets = tuple(map(unique, sets))
    line, repeats, *order = call(_MERGED, (name, *sets, bool(return_indices)))
    seconds = positions_of_nonzero(name, repeats)
    values = taken(name, line, seconds)
    if not return_indices:
        return values
    one = taken(name, order[0], u.subtract(seconds, 1))
    other = u.subtract(taken(name, order[0], seconds), sets[0].size)
    if firsts is None:
        return values, one, other
    return values, taken(name, firsts[0], one), taken(name, firsts[1], other)


@narrowed
@named
def union1d(ar1: Data, ar2: Data) -> Result:
    """`numpy.union1d`.

    >>> np.union1d(clo.asarray([5, 1, 1]), [3, 5])
    Array([1, 3, 5])
    """
    return unique(joined("union1d", _as_joined("union1d", ar1, ar2), None))


@narrowed
@named
def setdiff1d(ar1: Data, ar2: Data, assume_unique: bool = False) -> Result:
    """`numpy.setdiff1d`.

    >>> np.setdiff1d(clo.asarray([5, 1, 3, 1]), [3, 4])
    Array([1, 5])
    """
    name = "setdiff1d"
    data, removed = operand(name, ar1), operand(name, ar2)
    line = flattened(name, beside(name, data, [removed]))
    line = line if assume_unique else unique(line)
    stays: Any = isin(line, removed, invert=True)
    return taken(name, line, positions_of_nonzero(name, stays))


@narrowed
@named
def setxor1d(ar1: Data, ar2: Data, assume_unique: bool = False) -> Result:
    """`numpy.setxor1d`.

    >>> np.setxor1d(clo.asarray([5, 1, 3, 1]), [3, 4])
    Array([1, 4, 5])
    """
    name = "setxor1d"
    if assume_unique:
        sets = _comparable(name, *_as_joined(name, ar1, ar2))
    else:
        sets = tuple(map(unique, _comparable(name, ar1, ar2)))
    line, repeats = call(_MERGED, (name, *sets, False))
    steps = Steps(name)
    paired = steps(u.bitwise_or, *[steps.term(x) for x in neighbours(name, repeats, 0)])
    return taken(name, line, positions_of_nonzero(name, steps.run(steps(u.invert, paired))))


def _as_joined(name: str, *given: Any) -> list[Operand]:
    """Where NumPy concatenates the arguments as they are, a Python number takes the other's precision."""
    given = tuple([x if type(x) in WEAK else operand(name, x) for x in given])
    dtype = np.result_type(*[getattr(x, "dtype", x) for x in given])
    return [operand(name, x, dtype) if type(x) in WEAK else x for x in given]


def _comparable(name: str, ar1: Data, ar2: Data) -> tuple[Any, ...]:
    """In one place, and in one dtype if that holds both. Integers that become one float are one member."""
    given = [operand(name, ar1), operand(name, ar2)]
    dtypes = [x.dtype for x in given]
    dtype = None if is_mixed_sign(*dtypes) else np.result_type(*dtypes)
    return tuple(
        [converted(name, flattened(name, beside(name, x, given)), dtype, "K", copy=False) for x in given]
    )


def _merged(name: str, one: Operand, other: Operand, with_order: bool) -> tuple[Any, ...]:
    """Both in one sorted line, and which elements equal the one before them, with a False after the last.

    Then, if asked, where each element was in the two laid end to end.
    """
    keys = [joined(name, [one, other], 0)]
    if one.dtype != other.dtype:  # the bits decide between integers that round to one float
        keys.insert(0, joined(name, [one, other], 0, dtype=np.uint64, casting="unsafe"))
    order = in_lexical_order(name, keys, 0) if with_order or keys[1:] else None
    lines = [in_order(name, x, 0) if order is None else taken(name, x, order) for x in keys]

    steps, size = Steps(name), int(keys[0].size)
    same = [steps(u.equal, *map(steps.term, neighbours(name, x, 0))) for x in lines]
    repeats = empty_beside(name, Layout.contiguous((size + 1,), BOOL), lines)
    assign(name, sliced(name, repeats, 0, slice(None, None, max(size, 1))), False)
    steps.run(steps(u.bitwise_and, same[0], same[-1]), sliced(name, repeats, 0, slice(1, -1)))
    return lines[-1], repeats, *[order] * with_order


_MERGED = Operation("merge", _merged)
