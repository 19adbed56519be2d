"""The product engine: matrices in tiles, and all else as dot products."""

from __future__ import annotations

from clarray_ops.arguments.formulas import constant
from clarray_ops.arguments.products import Product
from clarray_ops.engines.map.formulas import compute
from clarray_ops.engines.product import cpu, gpu
from clarray_ops.engines.product.job import Factor, Job
from clarray_ops.plan.schedule import Schedule, View


def plan(schedule: Schedule, request: Product, a: View, b: View, target: View) -> None:
    if not a.layout.size:
        compute(schedule, constant(0, request.dtype), target)
        return
    job = Job(
        schedule, request, Factor(a, request.left, request.conjugate), Factor(b, request.right, False), target
    )
    (rows, columns, _), tuning = job.matrices(), schedule.profile.tuning
    variants = [gpu.tiles, gpu.dots] if schedule.profile.gpu else [cpu.panels, cpu.strips]
    narrowest = (
        tuning.narrowest_tile if job.terms.size >= tuning.narrowest_flat_tile else tuning.narrowest_flat_tile
    )
    if min(rows.size, columns.size) < narrowest or rows.size * columns.size < tuning.fewest_tiled:
        variants.reverse()
    schedule.choose({variant.__name__: variant for variant in variants})(job).add_up(target)
