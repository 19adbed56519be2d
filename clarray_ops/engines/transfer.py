"""Copying one array to another, by whichever engine suits the two layouts."""

from __future__ import annotations

from clarray_ops.arguments.formulas import Formula, Special, input_term
from clarray_ops.engines.copy import copy
from clarray_ops.engines.map.formulas import compute
from clarray_ops.engines.transpose import Transposition, transpose
from clarray_ops.plan.elements import bits_of
from clarray_ops.plan.schedule import Schedule, View


def plan_formula(schedule: Schedule, request: Formula, *operands: View) -> None:
    """The engine for formulas. One that only names an input is a copy."""
    if request.term.op is not Special.INPUT:
        compute(schedule, request.term, *operands)
        return
    assert isinstance(request.term.value, int)
    source = operands[request.term.value]
    if source.slot != operands[-1].slot:
        transfer(schedule, View(source.slot, source.layout.broadcast_to(request.shape)), operands[-1])


def transfer(schedule: Schedule, source: View, target: View) -> None:
    """Between two arrays of one shape. A cast needs both to be aligned."""
    dtype = source.layout.dtype
    if dtype != target.layout.dtype:
        compute(schedule, input_term(0, dtype).cast(target.layout.dtype), source, target)
    elif not (source.layout.aligned and target.layout.aligned):
        copy(schedule, source, target)
    else:
        _same_dtype(schedule, source, target)


def _same_dtype(schedule: Schedule, source: View, target: View) -> None:
    def as_formula() -> None:
        bits = bits_of(source.layout.dtype)
        views = [View(slot, layout._replace(dtype=bits)) for slot, layout in (source, target)]
        compute(schedule, input_term(0, bits), *views)

    variants = {}
    job = Transposition.of(source, target)
    if job is not None and job.is_worthwhile(schedule.profile):
        variants["tiles"] = lambda: transpose(schedule, job)
    variants["vectors"] = as_formula
    if not source.layout.immediate:
        variants["words"] = variants["runs"] = lambda: copy(schedule, source, target)
    schedule.choose(variants)()
