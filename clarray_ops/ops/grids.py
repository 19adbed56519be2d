"""Coordinate grids, and the triangles of matrices."""

from __future__ import annotations

from typing import Any

from clarray_ops.arguments.common import choice, integer, shape_of
from clarray_ops.arguments.formulas import POSITION, constant
from clarray_ops.dispatch.calls import operation
from clarray_ops.dispatch.operands import Data, operand
from clarray_ops.hints import Result
from clarray_ops.ops import ufuncs as u
from clarray_ops.ops.assignment import beside
from clarray_ops.ops.copies import converted
from clarray_ops.ops.rules import chosen
from clarray_ops.ops.shapes import broadcast_arrays, reshape
from clarray_ops.ops.universal import Steps, Ufunc


@operation
def meshgrid(*xi: Data, copy: bool = True, sparse: bool = False, indexing: str = "xy") -> tuple[Any, ...]:
    """`numpy.meshgrid`."""
    name = "meshgrid"
    lines, axes = [operand(name, x) for x in xi], list(range(len(xi)))
    if choice(name, "indexing", indexing, ("xy", "ij")) == "xy":
        axes[:2] = axes[1::-1]
    grids: list[Any] = [
        reshape(beside(name, line, lines), [line.size if k == axis else 1 for k in range(len(axes))])
        for line, axis in zip(lines, axes, strict=True)
    ]
    whole = grids if sparse else broadcast_arrays(*grids)
    return tuple([converted(name, x, None, "C") if copy else x for x in whole])


@operation
def tril(m: Data, k: int = 0) -> Result:
    """`numpy.tril`."""
    return _triangle("tril", u.less_equal, m, k)


@operation
def triu(m: Data, k: int = 0) -> Result:
    """`numpy.triu`."""
    return _triangle("triu", u.greater_equal, m, k)


def _triangle(name: str, keeps: Ufunc, m: Data, k: Any) -> Any:
    data, steps = operand(name, m), Steps(name)
    if not data.ndim:
        raise TypeError(f"{name}: a 0-d array has no triangle")
    shape = shape_of(data) * (2 if data.ndim == 1 else 1)  # a vector is each row of a square
    rows, columns = (max(n, 1) for n in shape[-2:])
    row = steps(u.remainder, steps(u.floor_divide, POSITION, columns), rows)
    diagonal = steps(u.subtract, steps(u.remainder, POSITION, columns), row)
    offset = integer(name, "k", int(k) if isinstance(k, float) and k.is_integer() else k)
    kept = steps(keeps, diagonal, min(max(offset, -rows), columns))
    return steps.run(chosen(kept, steps.term(data), constant(0, data.dtype)), shape=shape, order="C")
