"""The modulus of a complex128 array as the hypotenuse of two real views, which has vectors."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from clarray_ops.arguments.formulas import Rule, Special, Term, input_term
from clarray_ops.core.formulas import HYPOT, has_vectors, spelling_of
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.primitives.map.parts import renumbered

_HYPOT = Rule(np.hypot, {"f": HYPOT})


def with_real_moduli(
    schedule: Schedule, term: Term, operands: tuple[View, ...]
) -> tuple[Term, tuple[View, ...]]:
    """Unchanged unless that leaves nothing complex. The bits are those of kernels/math/complex.h."""
    *inputs, target = operands
    moduli = [step for step in term.walk() if _is_modulus(step, inputs)]
    hypotenuses = {
        step: Term(_HYPOT, step.dtype, (input_term(k, step.dtype), input_term(k + 1, step.dtype)))
        for k, step in zip(range(len(inputs), len(inputs) + 2 * len(moduli), 2), moduli, strict=True)
    }
    if not moduli or not has_vectors(real := term.replacing(hypotenuses)):
        return term, operands
    for step in moduli:
        whole = inputs[int(step.args[0].value)]
        half = View(whole.slot, whole.layout._replace(dtype=step.dtype))
        inputs += [half, schedule.part(half, half.layout.shape, half.layout.strides, step.dtype.itemsize)]
    real, used = renumbered(real)
    return real, (*[inputs[k] for k in used], target)


def _is_modulus(step: Term, inputs: Sequence[View]) -> bool:
    if not isinstance(step.op, Rule) or step.op.expression:
        return False
    z = step.args[0]
    is_array = z.op is Special.INPUT and not inputs[int(z.value)].layout.immediate
    return is_array and z.dtype == np.complex128 and spelling_of(step.op, z.dtype) == "complex_absolute(a)"
