"""Work on indices and weights, where they are: those of the host need neither a launch nor a wait."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from clarray_ops.arguments.formulas import Formula, Term, constant
from clarray_ops.core.elements import BYTE
from clarray_ops.dispatch.device import checked_value
from clarray_ops.dispatch.formulas import Builder
from clarray_ops.dispatch.operands import Operand
from clarray_ops.dispatch.reductions import total
from clarray_ops.ops.rules import chosen
from clarray_ops.reference import formulas


def evaluated(formula: Builder, term: Term) -> Any:
    """A new array in C order."""
    hosted = [x for x in formula.operands if isinstance(x, np.ndarray)]
    if len(hosted) < len(formula.operands):
        return formula.run(term, order="C", scalar=False)
    return np.array(
        formulas.compute(Formula(formula.name, formula.shape(), term.dtype, term), *hosted), order="C"
    )


def summed(name: str, x: Operand) -> Any:
    return np.asarray(x.sum()) if isinstance(x, np.ndarray) else total(name, "sum", x)


def first_fault(formula: Builder, faults: Sequence[Term]) -> int | None:
    """The number of the first condition that holds anywhere. None if there is none, or in an explanation."""
    code = constant(len(faults), BYTE)
    for number in reversed(range(len(faults))):
        code = chosen(faults[number], constant(number, BYTE), code)
    codes = evaluated(formula, code)
    if isinstance(codes, np.ndarray):
        found = codes.min(initial=len(faults))
    else:
        least = total(formula.name, "min", codes, initial=len(faults)) if codes.ndim else codes
        found = checked_value(formula.name, least)
    return None if found is None or found == len(faults) else int(found)
