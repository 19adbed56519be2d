"""A formula, step by step in NumPy."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import Shape
from clarray_ops.arguments.formulas import Formula, IndexMap, Rule, Special, Term
from clarray_ops.reference.results import cast


def compute(request: Formula, *inputs: NDArray[Any]) -> NDArray[Any]:
    seen = [_through(x, runs) for x, runs in zip(inputs, request.maps, strict=False)] or inputs
    result = evaluate(request.term, seen, request.shape)
    fresh = result.shape == request.shape and result.flags.writeable
    if fresh and not any(np.may_share_memory(result, x) for x in inputs):
        return result
    return np.broadcast_to(result, request.shape).copy("K" if result.shape == request.shape else "C")


def _through(x: NDArray[Any], index_map: IndexMap | None) -> NDArray[Any]:
    if index_map is None:
        return x
    lines = [np.concatenate([start + step * np.arange(n) for n, start, step in runs]) for runs in index_map]
    if not x.ndim:
        return np.where(functools.reduce(np.logical_and, np.ix_(*lines)), x, np.zeros_like(x))
    for axis, line in enumerate(lines):
        x = x if np.array_equal(line, np.arange(x.shape[axis])) else x.take(line, axis)
    return x


def evaluate(term: Term, inputs: Sequence[NDArray[Any]], shape: Shape) -> NDArray[Any]:
    steps = term.walk()
    last_user = {arg: step for step in steps for arg in step.args}
    values: dict[Term, NDArray[Any]] = {}
    for step in steps:
        values[step] = _step(step, [values[arg] for arg in step.args], inputs, shape)
        for arg in step.args:
            if last_user[arg] is step:
                values.pop(arg, None)
    return values[term]


def _step(term: Term, args: list[NDArray[Any]], inputs: Sequence[NDArray[Any]], shape: Shape) -> NDArray[Any]:
    if isinstance(term.value, bytes):
        return np.frombuffer(term.value, term.dtype).reshape(())
    if term.op is Special.INPUT or term.op is Special.TABLE:
        return inputs[term.value]
    if term.op is Special.LOOKUP:
        return np.asarray(args[0][args[1]])
    if term.op is Special.POSITION:
        return np.arange(math.prod(shape), dtype=term.dtype).reshape(shape)
    if not isinstance(term.op, Rule):
        return cast(args[0], term.dtype)
    with np.errstate(all="ignore"):
        result = term.op.function(*args)
    return np.asarray(result if term.op.output is None else result[term.op.output], term.dtype)
