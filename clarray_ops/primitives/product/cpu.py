"""Products where each work-item walks long runs."""

from __future__ import annotations

import math

from clarray_ops.arguments.common import real_dtype
from clarray_ops.core.arithmetic import ceil_div, even_share, round_up
from clarray_ops.core.elements import value_type
from clarray_ops.core.layout import Axis
from clarray_ops.core.schedule import Macros
from clarray_ops.primitives.product.problem import NO_AXIS, A, B, ProductProblem


def _lanes(problem: ProductProblem) -> int:
    tuning = problem.schedule.profile.tuning
    return max(2, min(tuning.cpu_lanes, tuning.register_bytes // real_dtype(problem.work).itemsize))


def _vector_macros(problem: ProductProblem, lanes: int) -> Macros:
    """An epilogue takes two registers at once, which halves the work of finding its operands."""
    return {"LANES": lanes, "PUT_WIDTH": min(2 * lanes, problem.schedule.profile.tuning.cpu_lanes)}


def panels(problem: ProductProblem) -> ProductProblem:
    problem = problem.by_columns()
    profile, tuning, real = (
        problem.schedule.profile,
        problem.schedule.profile.tuning,
        real_dtype(problem.work),
    )
    rows, columns, others = problem.matrices()
    height, reals = tuning.panel_rows * tuning.block_panels, tuning.block_bytes // real.itemsize
    width = tuning.block_bytes // problem.work.itemsize
    tasks = math.prod([ceil_div(rows.size, height), ceil_div(columns.size, width), *(x.size for x in others)])
    problem = problem.cut(tasks, profile.compute_units, tuning.longest_dot * width, 4 * width, width)
    macros: Macros = {
        "REAL": value_type(real), "ROWS": tuning.panel_rows, "HEIGHT": height, "WIDTH": reals, "DEPTH": reals,
        **_vector_macros(problem, _lanes(problem)),
    }  # fmt: skip
    problem.launch("panels", *problem.matrices(), block=(height, width), group=1, macros=macros)
    return problem


def suits_strips(problem: ProductProblem) -> bool:
    """Not if they would walk down the columns of a large matrix one by one."""
    terms, least = problem.terms, problem.schedule.profile.tuning.narrowest_flat_tile
    return _vectors(problem)[1] != "NONE" or not any(
        min(axis.size, terms.size) >= least and abs(axis.strides[form]) < abs(terms.strides[form])
        for axis, form in zip(problem.matrices()[:2], (A, B), strict=True)
    )


def _vectors(problem: ProductProblem) -> tuple[ProductProblem, str, int]:
    """The problem with its operands in the order that the kernel needs, and its VECTORS and LANES."""
    widest, terms = _lanes(problem), problem.terms
    is_few = terms.size <= problem.schedule.profile.tuning.most_unrolled_terms
    narrower = [n for n in (8, 4, 2) if n < widest and problem.is_large and not is_few]
    for lanes in [widest, *narrower] if problem.work.kind != "c" else ():
        if terms.strides[:2] == (1, 1) and terms.size >= lanes:
            return problem, "TERMS", lanes
        for one in (problem, problem.swapped()):
            if any(_is_run(axis, lanes) for axis in one.outputs):
                return one, "COLUMNS", lanes
    return problem, "NONE", widest


def strips(problem: ProductProblem) -> ProductProblem:
    profile, tuning = problem.schedule.profile, problem.schedule.profile.tuning
    problem, vectors, lanes = _vectors(problem)

    def split(problem: ProductProblem) -> tuple[Axis, list[Axis]]:
        axes = problem.outputs
        runs = [axis for axis in axes if _is_run(axis, lanes)] if vectors == "COLUMNS" else []
        # Of few terms, the cost is in finding a task, so the strip is along the longest axis.
        columns = max(runs or axes, key=lambda axis: axis.size, default=NO_AXIS)
        return columns, [axis for axis in axes if axis is not columns]

    columns, others = split(problem)
    strip, chains = tuning.product_strip, lanes if vectors == "TERMS" else 1
    if vectors != "COLUMNS":  # any strip will do, so they are as short as pays
        worthwhile = tuning.bytes_per_group // (problem.terms.size * problem.work.itemsize)
        strip = min(strip, max(lanes, round_up(worthwhile, lanes)))
    strip = round_up(even_share(columns.size, strip), lanes)
    tasks = math.prod([ceil_div(columns.size, strip), *(axis.size for axis in others)])
    shortest = max(tuning.shortest_product_piece, tuning.bytes_per_group // columns.size)
    wanted = profile.compute_units * tuning.product_tasks_per_core
    problem = problem.cut(tasks, wanted, tuning.longest_dot * chains * 4, shortest, 4 * lanes)
    is_few = vectors == "NONE" and problem.is_large and problem.terms.size <= tuning.most_unrolled_terms
    columns, others = split(problem)
    macros: Macros = {"VECTORS": vectors, "STRIP": tuning.product_strip, "FEW": problem.terms.size * is_few}
    problem.launch(
        "strips", NO_AXIS, columns, others, block=(1, strip), group=1, a_row=columns.strides[A], strip=strip,
        macros={**macros, **_vector_macros(problem, lanes)},
    )  # fmt: skip
    return problem


def _is_run(axis: Axis, lanes: int) -> bool:
    """Whether b is contiguous along it, while a stays still."""
    return axis.size >= lanes and axis.strides[:2] == (0, 1)
