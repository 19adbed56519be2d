"""The ways to lay a reduction on a device, and which of them suit a layout."""

from __future__ import annotations

from collections.abc import Callable

from clarray_ops.primitives.reduce import cpu, gpu
from clarray_ops.primitives.reduce.common import general
from clarray_ops.primitives.reduce.stages import ReduceProblem


def eligible_variants(problem: ReduceProblem) -> dict[str, Callable[[ReduceProblem], None]]:
    """Best first."""
    if problem.mask or problem.center or problem.source.layout.size == 0:
        return {"general": general}
    variants = (gpu if problem.schedule.profile.gpu else cpu).variants(problem)
    return {
        **{name: variant for name, (eligible, variant) in variants.items() if eligible},
        "general": general,
    }
