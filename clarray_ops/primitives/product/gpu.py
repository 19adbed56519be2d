"""Products where work-items run side by side."""

from __future__ import annotations

import math

from clarray_ops.arguments.products import SUMMED
from clarray_ops.core.arithmetic import ceil_div, even_share, power_of_two_above, power_of_two_within
from clarray_ops.core.elements import FLOAT64
from clarray_ops.core.layout import WORD, Axis
from clarray_ops.core.schedule import Macros, View
from clarray_ops.primitives.product.problem import NO_AXIS, OUT, A, B, Factor, ProductProblem

SMALLEST_SPAN = 2
WIDEST_LOAD = 8  # elements
# What kernels/product/tensors.h is written for. Earlier cards lack its instruction.
TENSOR_CAPABILITY, TENSOR_GROUP, TENSOR_SPAN, TENSOR_DEPTH = 90, 256, 8, 8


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

    shares = max(1, problem.terms.size // (4 * tuning.shortest_product_piece))
    tensors = (profile.ptx, group, problem.work, *spans) == (
        TENSOR_CAPABILITY, TENSOR_GROUP, FLOAT64, TENSOR_SPAN, TENSOR_SPAN,
    ) and count() * shares * tuning.tensor_gain >= profile.compute_units  # fmt: skip
    while not tensors and math.prod(spans) * size > tuning.product_sum_bytes:
        halve()
    while not tensors and count() * shares < profile.compute_units and max(spans) > 2 * SMALLEST_SPAN:
        halve()
    height, width = (items * span for (_, items), span in zip(sides, spans, strict=True))
    room = profile.local_share // ((height + width) * size + 2 * WORD)
    depth = TENSOR_DEPTH if tensors else power_of_two_within(min(tuning.product_depth, room))

    # So many terms make the partial sums few beside the operands.
    affordable = tuning.product_partials_share * min(rows.size, columns.size)
    longest = min(tuning.longest_tiled_sum, max(tuning.longest_dot, affordable))
    wanted = profile.compute_units * (1 if tensors else 2)  # the groups that the device holds
    problem = problem.cut(count(), wanted, longest, tuning.shortest_product_piece, depth)
    rows, columns, others = problem.matrices()
    target, terms, pack = problem.target.layout, problem.terms, min(spans[1], WORD // size)
    starts = [axis.strides[OUT] for axis in (rows, *others)] + [*target.steps[: problem.pieces > 1]]
    aligned = math.gcd(target.misalignment // target.dtype.itemsize, *starts) % pack == 0
    macros = {
        "ACROSS": across, "ROWS": spans[0], "COLUMNS": spans[1], "DEPTH": depth, "WORK_BYTES": size,
        "OUT_BYTES": target.dtype.itemsize, "A_ALONG": int(abs(terms.strides[A]) <= abs(rows.strides[A])),
        "B_ALONG": int(abs(terms.strides[B]) <= abs(columns.strides[B])), "PUT_WIDTH": pack,
        "TENSORS": int(tensors),
    }  # fmt: skip
    problem.launch(
        "tiles", rows, columns, others, block=(height, width), group=group, per_group=1, macros=macros,
        packed=aligned and columns.strides[OUT] == 1,
    )  # fmt: skip
    return problem


def dots(problem: ProductProblem) -> ProductProblem:
    problem = problem.with_larger_b().swapped()
    profile, tuning, terms = problem.schedule.profile, problem.schedule.profile.tuning, problem.terms
    group, outputs = profile.group_size, problem.target.layout.size
    nearest = min(problem.outputs, key=lambda axis: abs(axis.strides[A]) or math.inf, default=NO_AXIS)
    side_by_side = nearest.size >= tuning.coalesced_items and 0 < abs(nearest.strides[A]) < abs(
        terms.strides[A]
    )
    is_large = problem.is_large and not side_by_side
    width = _width(problem, terms, (A, B)) if is_large else 1
    loads = terms.size // width
    team = 1 if side_by_side else min(group, power_of_two_within(loads // tuning.fewest_slots_per_item))
    if outputs * tuning.coalesced_items >= profile.workers * tuning.dot_run:
        team = min(team, tuning.coalesced_items)
    shares_b = is_large and min(team, problem.matrices()[0].size) >= tuning.dot_run
    run = tuning.dot_run if shares_b else 1
    step = team * width
    problem = problem.cut(
        ceil_div(outputs, run) * team,
        profile.workers,
        tuning.longest_dot * team,
        tuning.slots_per_item * step,
        step,
    )
    rows, others = NO_AXIS, problem.outputs
    if shares_b:
        rows = problem.matrices()[0]
        others.remove(rows)
    others.sort(key=lambda axis: side_by_side and axis.strides[A] != nearest.strides[A])
    problem.launch(
        "dots", rows, NO_AXIS, others, block=(run, 1), group=group, per_group=group // team,
        macros={"RUN": run, "WIDTH": width}, team_bits=team.bit_length() - 1,
    )  # fmt: skip
    return problem


def suits_totals(problem: ProductProblem) -> bool:
    """Whether it has so many pieces of so few sums that a reduction would take two launches."""
    profile, outputs = problem.schedule.profile, math.prod(problem.request.shape)
    fewest, most = profile.tuning.fewest_totalled, profile.tuning.most_totalled
    return problem.work.kind != "c" and fewest <= problem.pieces <= most and outputs <= most


def totals(problem: ProductProblem, target: View) -> None:
    """Adds up the partial sums as a vector of ones times their matrix, mostly in a tree."""
    partial, profile = problem.target, problem.schedule.profile
    request = problem.request._replace(dtype=partial.layout.dtype)
    ones = Factor(View(partial.slot, partial.layout.viewed((problem.pieces,), (0,), 0)), (SUMMED,), False)
    sums = Factor(partial, (SUMMED, *range(len(request.shape))), False)
    problem = ProductProblem(problem.schedule, request, ones, sums, target)
    across = min(problem.matrices()[1].size, profile.tuning.totals_items, profile.group_size)
    _launch_columns(problem, across, 1, profile.tuning.totals_loads, {"LOAD_A(x, n)": 1})


def suits_columns(problem: ProductProblem) -> bool:
    """Whether it is a long vector times a matrix whose columns lie side by side."""
    problem = problem.with_larger_b()
    axis, terms = problem.matrices()[1], problem.terms
    is_long = terms.size >= problem.schedule.profile.tuning.shortest_columns and problem.is_large
    return is_long and 0 < abs(axis.strides[B]) < abs(terms.strides[B])


def columns(problem: ProductProblem) -> ProductProblem:
    problem = problem.with_larger_b()
    profile, tuning, axis = problem.schedule.profile, problem.schedule.profile.tuning, problem.matrices()[1]
    group, width = profile.group_size, _width(problem, axis, (B,))
    across = even_share(axis.size // width, min(group, tuning.column_items))
    down = group // across
    tasks, step = (
        problem.target.layout.size // axis.size * ceil_div(axis.size, across * width),
        down * tuning.column_loads,
    )
    problem = problem.cut(
        tasks, tuning.column_waves * profile.workers // group, tuning.longest_dot * down, 2 * step, step
    )
    _launch_columns(problem, across, width, tuning.column_loads, {})
    return problem


def _launch_columns(problem: ProductProblem, across: int, width: int, loads: int, macros: Macros) -> None:
    group, axis = problem.schedule.profile.group_size, problem.matrices()[1]
    step = group // across * loads
    problem._replace(piece=step).launch(
        "columns", NO_AXIS, axis, [x for x in problem.outputs if x != axis], block=(1, across * width),
        group=group, per_group=1, macros={"WIDTH": width, "LOADS": loads, **macros}, across=across,
        down=group // across, leap=step * problem.pieces,
    )  # fmt: skip


def _width(problem: ProductProblem, along: Axis, forms: tuple[int, ...]) -> int:
    """How many neighbours along that axis one aligned load can take from each of those operands."""
    layouts = {form: (problem.a, problem.b)[form].view.layout for form in forms}
    if problem.work.kind == "c" or any(along.strides[form] != 1 for form in forms):
        return 1
    axes = [problem.terms, *problem.outputs]
    axes.remove(along)
    steps = [axis.strides[form] for axis in axes for form in forms]
    starts = [x.misalignment // x.dtype.itemsize for x in layouts.values()]
    return math.gcd(
        WIDEST_LOAD, *(WORD // x.dtype.itemsize for x in layouts.values()), along.size, *steps, *starts
    )
