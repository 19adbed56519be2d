"""Choosing among several arrays by conditions."""

from __future__ import annotations

from collections.abc import KeysView, Sequence, ValuesView
from typing import Any

import numpy as np

from clarray_ops.arguments.common import DType, broadcast_shape, shape_of, supported_dtype
from clarray_ops.arguments.host import host_array
from clarray_ops.dispatch.calls import operation
from clarray_ops.dispatch.operands import Data, Operand, is_on_host, operand
from clarray_ops.dispatch.staging import WEAK
from clarray_ops.dispatch.views import rows_of
from clarray_ops.hints import Result
from clarray_ops.ops.assignment import beside
from clarray_ops.ops.rules import chosen
from clarray_ops.ops.universal import Steps
from clarray_ops.reference.results import cast

MOST_CASES = 12  # in one launch. Longer lists repeat that kernel.


@operation
def select(condlist: Sequence[Data], choicelist: Sequence[Data], default: Data = 0) -> Result:
    """`numpy.select`: the choice of the first condition that holds.

    >>> x = clo.arange(5)
    >>> np.select([x < 2, x < 4], [x, -x], 9)
    Array([ 0,  1, -2, -3,  9])
    """
    name = "select"
    conditions = [operand(name, x) for x in _items(name, "condlist", condlist)]
    given: list[Any] = [
        x if type(x) in WEAK else operand(name, x) for x in (*_items(name, "choicelist", choicelist), default)
    ]
    if not conditions or len(conditions) != len(given) - 1:
        raise ValueError(
            f"{name}: it needs at least one condition, and a choice for each, not {len(given) - 1} choices "
            f"for {len(conditions)} conditions"
        )
    dtype = supported_dtype(name, np.result_type(*(x if type(x) in WEAK else x.dtype for x in given)))
    if dtype.kind == "u" and int in map(type, given[:-1]):
        raise TypeError(f"{name}: a choice that is an int cannot be cast to {dtype}; write np.{dtype}(n)")
    choices = [_as_choice(name, x, dtype) for x in given]
    result: Any = choices.pop()
    operands = [*conditions, *choices, result]
    broadcast_shape(name, tuple(dict.fromkeys(map(shape_of, operands))))
    for k, condition in enumerate(conditions):
        if condition.dtype.kind != "b":
            raise TypeError(f"{name}: condition {k} must be of dtype bool, not {condition.dtype}")

    cases = list(zip(conditions, choices, strict=True))[::-1]
    if all(is_on_host(x) for case in cases[:MOST_CASES] for x in case) and cases[MOST_CASES:]:
        result = beside(name, result, operands)  # or the first launch would give its result to the host
    for start in range(0, len(cases), MOST_CASES):
        steps = Steps(name)
        term = steps.term(result, dtype)
        for condition, choice in cases[start : start + MOST_CASES]:
            term = chosen(steps.term(condition), steps.term(choice, dtype), term)
        result = steps.run(term, order="C", scalar=False)
    return result


def _items(name: str, what: str, given: Any) -> Sequence[Any]:
    """An array lists its rows."""
    if isinstance(given, list | tuple):
        return given
    if isinstance(given, KeysView | ValuesView):
        return list(given)
    array = operand(name, given)
    if not array.ndim:
        raise TypeError(f"{name}: {what} must be a list of arrays, not a single value")
    return rows_of(name, array)


def _as_choice(name: str, x: Any, dtype: DType) -> Operand:
    """A Python integer that does not fit wraps around, as in NumPy."""
    return cast(host_array(name, x), dtype) if type(x) in WEAK else operand(name, x)
