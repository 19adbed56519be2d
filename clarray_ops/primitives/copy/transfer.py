"""Copying one array to another, by whichever kernel suits the two layouts."""

from __future__ import annotations

from collections.abc import Callable

from clarray_ops.arguments.formulas import input_term
from clarray_ops.core.elements import bits_of
from clarray_ops.core.layout import Space
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.primitives.copy.planner import copy, is_turned
from clarray_ops.primitives.copy.transpose import Transposition, transpose
from clarray_ops.primitives.copy.walks import IN, OUT
from clarray_ops.primitives.map.formulas import compute


def transfer(schedule: Schedule, source: View, target: View) -> None:
    """Between two arrays of one shape. A cast needs both to be aligned."""
    dtype = source.layout.dtype
    if dtype != target.layout.dtype:
        compute(schedule, input_term(0, dtype).cast(target.layout.dtype), source, target)
    elif source.layout.aligned and target.layout.aligned:
        schedule.choose(_variants(schedule, source, target))()
    else:
        copy(schedule, source, target)


def _variants(schedule: Schedule, source: View, target: View) -> dict[str, Callable[[], None]]:
    """Best first."""
    profile, bits = schedule.profile, bits_of(source.layout.dtype)
    as_bits = [View(slot, layout._replace(dtype=bits)) for slot, layout in (source, target)]
    formula = {"vectors": lambda: compute(schedule, input_term(0, bits), *as_bits)}
    if source.layout.immediate:
        return formula
    words = dict.fromkeys(
        ("words", "runs", "lines", "turns", "pixels"), lambda: copy(schedule, source, target)
    )

    space = Space.over(source.layout.shape, source.layout.steps, target.layout.steps)
    space = space.ordered(lambda axis: abs(axis.strides[OUT]))
    job = Transposition.of(source, target, space)
    if job is not None and job.is_worthwhile(profile):
        return {"tiles": lambda: transpose(schedule, job), **formula, **words}
    # A copy kernel moves a run, such as a pixel, in one piece; but on a GPU only in words that divide it.
    run, repeated = space.fastest, space.outer.axes and space.outer.fastest.strides[IN] == 0
    short = run.size < profile.tuning.short_map_row
    by_runs = run.strides == (1, 1) and (not repeated if short else not profile.gpu)
    return {**words, **formula} if by_runs or is_turned(schedule, source, target) else {**formula, **words}
