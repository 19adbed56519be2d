"""Matrices in tiles, and all else as dot products."""

from __future__ import annotations

from clarray_ops.arguments.formulas import constant
from clarray_ops.arguments.products import Product
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.primitives.map.formulas import compute
from clarray_ops.primitives.product import cpu, gpu
from clarray_ops.primitives.product.problem import Factor, ProductProblem


def plan(schedule: Schedule, request: Product, a: View, b: View, target: View) -> None:
    if a.layout.size:
        multiply(schedule, request, a, b, target).add_up(target)
    else:
        compute(schedule, constant(0, request.dtype), target)


def multiply(schedule: Schedule, request: Product, a: View, b: View, target: View) -> ProductProblem:
    """The first launch, which may leave partial sums."""
    left, right = Factor(a, request.left, request.conjugate), Factor(b, request.right, False)
    problem = ProductProblem(schedule, request, left, right, target)
    variants = [gpu.tiles, gpu.dots] if schedule.profile.gpu else [cpu.panels, cpu.strips]
    if _is_thin(problem) and (schedule.profile.gpu or cpu.suits_strips(problem)):
        variants.reverse()
    if schedule.profile.gpu:
        variants.insert(0 if _is_thin(problem) and gpu.suits_columns(problem) else 2, gpu.columns)
    return schedule.choose({variant.__name__: variant for variant in variants})(problem)


def _is_thin(problem: ProductProblem) -> bool:
    """Whether most of a tile would be idle."""
    (rows, columns, _), tuning = problem.matrices(), problem.schedule.profile.tuning
    is_flat = problem.terms.size < tuning.narrowest_flat_tile
    narrowest = tuning.narrowest_flat_tile if is_flat else tuning.narrowest_tile
    return min(rows.size, columns.size) < narrowest or rows.size * columns.size < tuning.fewest_tiled
