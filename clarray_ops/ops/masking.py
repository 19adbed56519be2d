"""Reading and writing where a mask or an index says."""

from __future__ import annotations

from typing import Any

import numpy as np

from clarray_ops.arguments.common import axes_of, broadcast_shape, check_cast, choice, shape_of
from clarray_ops.arguments.formulas import POSITION
from clarray_ops.core.layout import Layout
from clarray_ops.dispatch.allocation import empty_beside
from clarray_ops.dispatch.calls import operation, operation_of_numbers
from clarray_ops.dispatch.device import checked_value, on_host, values_of
from clarray_ops.dispatch.lazy import require_concrete
from clarray_ops.dispatch.operands import Data, Operand, Out, is_on_host, is_scalar, operand, output, writable
from clarray_ops.dispatch.reductions import scan, total, truth
from clarray_ops.dispatch.staging import WEAK
from clarray_ops.dispatch.views import as_ours, sliced, viewed
from clarray_ops.errors import named, shown
from clarray_ops.hints import Result, narrowed
from clarray_ops.ops import ufuncs as u
from clarray_ops.ops.assignment import as_assigned, assign, beside
from clarray_ops.ops.bounds import brought_within, is_outside
from clarray_ops.ops.checking import first_fault
from clarray_ops.ops.positions import INT64, compacts, gather, read_mask, selected, taken
from clarray_ops.ops.reductions import argmax
from clarray_ops.ops.selection import take
from clarray_ops.ops.shapes import flattened, reshape
from clarray_ops.ops.tiling import cycled
from clarray_ops.ops.universal import Steps


class OutShapeError(ValueError, TypeError):
    """The `out` of `choose` has another shape than the result. NumPy raises TypeError."""


@narrowed
@named
def extract(condition: Data, arr: Data) -> Result:
    """`numpy.extract`. It waits for the count.

    >>> np.extract(clo.asarray([1, 0, 1]), [7, 8, 9])
    Array([7, 9])
    """
    name = "extract"
    mask, data = (flattened(name, operand(name, x)) for x in (condition, arr))
    if compacts(data, mask):
        return read_mask(name, mask).extracted(data)
    positions = selected(name, mask)
    return take(data, positions) if mask.size > data.size else taken(name, data, positions)


@operation_of_numbers
def place(arr: Data, mask: Data, vals: Data) -> None:
    """`numpy.place`: the chosen elements take the values in turn.

    >>> x = clo.zeros(4, int)
    >>> np.place(x, [1, 0, 1, 1], [7, 8])
    >>> x
    Array([7, 0, 8, 7])
    """
    name = "place"
    target, where, values = _masked(name, arr, mask, vals)
    if not values.size:
        if checked_value(name, total(name, "any", where, dtype=bool)):
            raise ValueError(f"{name}: the mask chooses elements, but there are no values")
        return
    if values.size == 1:
        assign(name, target, cycled(name, values, 1), where)
        return
    steps, line = Steps(name), flattened(name, beside(name, where, [target, values]))
    turns = steps.term(scan(name, "sum", line, 0, INT64, None, before=truth(line)))
    positions = steps.run(steps(u.remainder, steps(u.subtract, turns, 1), int(values.size)))
    found = taken(name, flattened(name, values), positions)
    assign(name, target, reshape(found, shape_of(target)), where)


@operation_of_numbers
def putmask(a: Data, /, mask: Data, values: Data) -> None:
    """`numpy.putmask`: the chosen elements take the values that lie at their own places, if repeated."""
    name = "putmask"
    target, where, given = _masked(name, a, mask, values)
    if given.size:
        line = cycled(name, given, int(target.size))
        assign(name, target, reshape(line, shape_of(target)) if line.ndim else line, where)


def _masked(name: str, a: Data, mask: Data, values: Data) -> tuple[Operand, Any, Operand]:
    """The target, the mask in its shape, and the values. Only an array of them must cast safely."""
    target, where = writable(name, a), operand(name, mask)
    given = as_assigned(name, values, target.dtype)
    require_concrete([target, where, given])
    if where.size != target.size:
        raise ValueError(f"{name}: a mask of shape {shape_of(where)} does not fit {shape_of(target)}")
    is_array = isinstance(values, np.ndarray) if is_on_host(given) else not isinstance(values, list | tuple)
    if is_array and not is_scalar(values):
        check_cast(name, given.dtype, target.dtype, "safe")
    return target, reshape(where, shape_of(target)), given


@operation
def choose(a: Data, choices: Any, out: Out = None, mode: str = "raise") -> Result:
    """`numpy.choose`, among any number of choices. With `mode="raise"` it waits, to check the indices.

    >>> np.choose(clo.asarray([1, 0, 1]), [[1, 2, 3], 9])
    Array([9, 2, 9])
    """
    name = "choose"
    index, target = operand(name, a), output(name, out)
    mode = choice(name, "mode", mode, ("raise", "wrap", "clip"))
    check_cast(name, index.dtype, INT64, "safe")
    stack = _stacked(name, choices, [index] if target is None else [index, target])
    count, *each = shape_of(stack)
    if not count:
        raise ValueError(f"{name}: it needs at least one choice")
    shape = broadcast_shape(name, (shape_of(index), tuple(each)))
    if target is not None and target.shape != shape:
        raise OutShapeError(f"{name}: out has shape {shape_of(target)}, but the result has shape {shape}")
    steps = Steps(name)
    outside = is_outside(steps, steps.term(index, INT64), count)
    if mode == "raise" and 0 not in shape and first_fault(steps, [outside]) is not None:
        raise ValueError(f"{name}: an index is not among the {count} choices")
    steps = Steps(name)
    term = steps.term(beside(name, index, [stack]), INT64)
    term = term if mode == "raise" else brought_within(steps, term, count, mode)
    # One choice is laid out like the result, but for the axes along which it is broadcast.
    size = int(stack.size) // count
    if size != 1:
        within = (
            POSITION if size == np.prod(shape) else steps.term(_numbered(name, tuple(each), [stack, index]))
        )
        term = steps(u.add, steps(u.multiply, term, size), within)
    positions = steps.run(term, shape=shape, order="C", scalar=False)
    return gather(name, stack, positions, tuple(range(stack.ndim)), 0, target)


def _stacked(name: str, choices: Any, others: list[Operand]) -> Any:
    """One array, with a first axis for the choices."""
    if not isinstance(choices, list | tuple):
        stack = operand(name, choices)
        require_concrete([stack, *others])
        if not stack.ndim:
            raise TypeError(f"{name}: choices must be a sequence, not {shown(choices)}")
        return stack
    arrays = [operand(name, x) for x in choices]
    kinds = [x if type(x) in WEAK else array.dtype for x, array in zip(choices, arrays, strict=True)]
    shape, dtype = broadcast_shape(name, (*map(shape_of, arrays),)), np.result_type(bool, *kinds)
    require_concrete(others)
    if all(isinstance(x, np.ndarray) and not x.ndim for x in arrays):  # a table
        return np.array([np.asarray(x).astype(dtype) for x in arrays], dtype)
    stack = empty_beside(name, Layout.contiguous((len(arrays), *shape), dtype), [*others, *arrays])
    for k, x in enumerate(arrays):
        assign(name, sliced(name, stack, 0, k), x)
    return stack


def _numbered(name: str, shape: tuple[int, ...], operands: list[Operand]) -> Any:
    return Steps(name).run(POSITION, empty_beside(name, Layout.contiguous(shape, INT64), operands))


@narrowed
@named
def trim_zeros(filt: Data, trim: str = "fb", axis: Any = None) -> Result:
    """`numpy.trim_zeros`: a view. It waits for its ends.

    >>> np.trim_zeros(clo.asarray([0, 7, 0, 8, 0]))
    Array([7, 0, 8])
    """
    name = "trim_zeros"
    data, ends = operand(name, filt), choice(name, "trim", trim, ("fb", "bf", "f", "b"))
    axes = range(data.ndim) if axis is None else axes_of(name, "axis", on_host(name, axis), data.ndim)
    parts = [slice(None)] * data.ndim
    for k in axes:
        others = tuple([other for other in range(data.ndim) if other != k])
        used = total(name, "any", data, others, bool)
        if not values_of(name, total(name, "any", used, dtype=bool)):
            parts[k] = slice(0)
            continue
        front = int(values_of(name, argmax(used))) if "f" in ends else 0
        back = (
            int(values_of(name, argmax(sliced(name, used, 0, slice(None, None, -1))))) if "b" in ends else 0
        )
        parts[k] = slice(front, int(data.shape[k]) - back)
    return viewed(name, data, lambda x: x[tuple(parts)]) if axes else as_ours(data)
