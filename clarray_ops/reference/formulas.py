"""A formula, step by step in NumPy."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import Shape
from clarray_ops.arguments.formulas import Formula, Rule, Special, Term
from clarray_ops.reference.results import cast


def compute(request: Formula, *inputs: NDArray[Any]) -> NDArray[Any]:
    result = evaluate(request.term, inputs, request.shape)
    fresh = result.shape == request.shape and result.flags.writeable
    if fresh and not any(np.may_share_memory(result, x) for x in inputs):
        return result
    return np.broadcast_to(result, request.shape).copy("K" if result.shape == request.shape else "C")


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
    if term.op is Special.INPUT:
        return inputs[term.value]
    if term.op is Special.POSITION:
        return np.arange(math.prod(shape), dtype=term.dtype).reshape(shape)
    if not isinstance(term.op, Rule):
        return cast(args[0], term.dtype)
    with np.errstate(all="ignore"):
        result = term.op.function(*args)
    return np.asarray(result if term.op.output is None else result[term.op.output], term.dtype)
