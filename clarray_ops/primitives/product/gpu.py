"""Products where work-items run side by side."""

from __future__ import annotations

import math

from clarray_ops.core.arithmetic import ceil_div, power_of_two_above, power_of_two_within
from clarray_ops.core.layout import WORD
from clarray_ops.primitives.product.problem import NO_AXIS, OUT, A, B, ProductProblem

SMALLEST_SPAN = 2


def tiles(problem: ProductProblem) -> ProductProblem:
    problem = problem.by_columns()
    profile, tuning, size = problem.schedule.profile, problem.schedule.profile.tuning, problem.work.itemsize
    rows, columns, others = problem.matrices()
    group = profile.group_size
    across = power_of_two_within(math.isqrt(group))
    sides = [(rows.size, group // across), (columns.size, across)]
    spans = [
        max(SMALLEST_SPAN, min(tuning.product_span, power_of_two_above(ceil_div(n, items))))
        for n, items in sides
    ]

    def count() -> int:
        own = [ceil_div(n, items * span) for (n, items), span in zip(sides, spans, strict=True)]
        return math.prod([*own, *(axis.size for axis in others)])

    def halve() -> None:
        spans[spans[1] > spans[0]] //= 2

    while math.prod(spans) * size > tuning.product_sum_bytes:
        halve()
    shares = max(1, problem.terms.size // (4 * tuning.shortest_product_piece))
    while count() * shares < profile.compute_units and max(spans) > 2 * SMALLEST_SPAN:
        halve()
    height, width = (items * span for (_, items), span in zip(sides, spans, strict=True))
    room = profile.local_share // ((height + width) * size + 2 * WORD)
    depth = power_of_two_within(min(tuning.product_depth, room))

    # So many terms make the partial sums few beside the operands.
    affordable = tuning.product_partials_share * min(rows.size, columns.size)
    longest = min(tuning.longest_tiled_sum, max(tuning.longest_dot, affordable))
    problem = problem.cut(count(), 2 * profile.compute_units, longest, tuning.shortest_product_piece, depth)
    rows, columns, others = problem.matrices()
    target, terms, pack = problem.target.layout, problem.terms, min(spans[1], WORD // size)
    starts = [axis.strides[OUT] for axis in (rows, *others)] + [*target.steps[: problem.pieces > 1]]
    aligned = math.gcd(target.misalignment // target.dtype.itemsize, *starts) % pack == 0
    macros = {
        "ACROSS": across, "ROWS": spans[0], "COLUMNS": spans[1], "DEPTH": depth, "WORK_BYTES": size,
        "OUT_BYTES": target.dtype.itemsize, "A_ALONG": int(abs(terms.strides[A]) <= abs(rows.strides[A])),
        "B_ALONG": int(abs(terms.strides[B]) <= abs(columns.strides[B])), "PUT_WIDTH": pack,
    }  # fmt: skip
    problem.launch(
        "tiles", rows, columns, others, block=(height, width), group=group, per_group=1, macros=macros,
        packed=aligned and columns.strides[OUT] == 1,
    )  # fmt: skip
    return problem


def dots(problem: ProductProblem) -> ProductProblem:
    profile, tuning, terms = problem.schedule.profile, problem.schedule.profile.tuning, problem.terms
    group, outputs = profile.group_size, problem.target.layout.size
    larger = A if problem.a.view.layout.size >= problem.b.view.layout.size else B
    nearest = min(problem.outputs, key=lambda axis: abs(axis.strides[larger]) or math.inf, default=NO_AXIS)
    side_by_side = nearest.size >= tuning.coalesced_items and (
        0 < abs(nearest.strides[larger]) < abs(terms.strides[larger])
    )
    team = 1 if side_by_side else min(group, power_of_two_within(terms.size // tuning.fewest_slots_per_item))
    if outputs * tuning.coalesced_items >= profile.workers:
        team = min(team, tuning.coalesced_items)
    problem = problem.cut(
        outputs * team, 2 * profile.workers, tuning.longest_dot * team, tuning.slots_per_item * team, team
    )
    others = sorted(
        problem.outputs, key=lambda axis: side_by_side and axis.strides[larger] != nearest.strides[larger]
    )
    problem.launch(
        "dots", NO_AXIS, NO_AXIS, others, block=(1, 1), group=group, per_group=group // team, macros={},
        team_bits=team.bit_length() - 1,
    )  # fmt: skip
    return problem
