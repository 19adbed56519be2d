"""Polynomials. Their degree is an argument of the kernel."""

from __future__ import annotations

import numpy as np

from clarray_ops.arguments.formulas import Rule, Term, constant, input_term
from clarray_ops.arguments.signals import Polynomial
from clarray_ops.arguments.spellings import ADD, MULTIPLY
from clarray_ops.core import formulas
from clarray_ops.core.elements import held_as, memory_type
from clarray_ops.core.layout import Layout, Space
from clarray_ops.core.schedule import Macros, Schedule, View
from clarray_ops.primitives.map.formulas import compute
from clarray_ops.primitives.signal.blocks import Blocks, lying_as

_ADD, _MULTIPLY = Rule(np.add, ADD), Rule(np.multiply, MULTIPLY)


def plan(schedule: Schedule, request: Polynomial, coefficients: View, points: View, target: View) -> None:
    dtype, given, result = request.dtype, coefficients.layout, target.layout
    if not given.shape[0]:
        compute(schedule, constant(0, dtype), target)
        return
    first = Layout(given.shape[1:], given.strides[1:], given.dtype)
    is_stacked, space = bool(first.shape), None
    if is_stacked:  # the result is in C order, which numbers its elements
        forms = [x.broadcast_to(result.shape).steps[::-1] for x in (points.layout, first)]
        space = (Space.over(result.shape[::-1], *forms),)
    else:
        points = lying_as(schedule, points, result)

    value, x, coefficient = (
        input_term(k, own).cast(dtype) for k, own in enumerate((dtype, points.layout.dtype, given.dtype))
    )
    body, stored = formulas.statements(Term(_ADD, dtype, (Term(_MULTIPLY, dtype, (value, x)), coefficient)))
    macros: Macros = {
        "IN": memory_type(points.layout.dtype), "COEFFICIENT": memory_type(given.dtype),
        "OUT": memory_type(dtype), "COMPUTE(n)": body, "RESULT(n)": stored,
        "LIBRARIES": formulas.libraries(body), "STACKED": int(is_stacked),
    }  # fmt: skip
    Blocks.of(schedule.profile, held_as(dtype)).launch(
        schedule, "horner", "horner", macros, {"terms": given.shape[0], "term_stride": given.steps[0]},
        [coefficients, points, target], count=result.size, cost=2 * dtype.itemsize + given.shape[0],
        tables=[space],
    )  # fmt: skip
