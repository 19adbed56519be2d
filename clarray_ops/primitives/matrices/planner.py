"""One launch for all the matrices of a stack; kernels/matrices/matrices.h explains the terms."""

from __future__ import annotations

from collections.abc import Sequence

from clarray_ops.arguments.common import Shape, real_dtype
from clarray_ops.arguments.formulas import constant
from clarray_ops.arguments.matrices import NO_FAILURE, STATUS, Factorization
from clarray_ops.core.arithmetic import ceil_div
from clarray_ops.core.elements import load, memory_type, value_type
from clarray_ops.core.layout import Axis, Layout, Space, packed_strides
from clarray_ops.core.schedule import Launch, Macros, Params, Schedule, View
from clarray_ops.primitives.map.formulas import compute
from clarray_ops.primitives.matrices.sharing import Sharing, sharing_of

COLUMNS_PER_ITEM = 16  # of a right-hand side; for more, the matrix is factorised again by others
_GIVES = {"solve": "SOLUTION", "inv": "INVERSE", "det": "DETERMINANT", "slogdet": "LOGARITHM"}


def plan(schedule: Schedule, request: Factorization, *operands: View) -> None:
    *inputs, target = operands
    out, extra = _sections(schedule, request, target)
    if extra is not None and extra.layout.dtype == STATUS:
        compute(schedule, constant(NO_FAILURE, STATUS), extra)
    if request.order and 0 not in request.stack:
        _launch(schedule, request, inputs, out, extra)
    elif request.name in ("det", "slogdet"):  # of matrices without entries
        compute(schedule, constant(1, request.work), out)
        if extra is not None:
            compute(schedule, constant(0, extra.layout.dtype), extra)


def _sections(schedule: Schedule, request: Factorization, target: View) -> tuple[View, View | None]:
    if not request.sections[1:]:
        return target, None
    first, second = (
        schedule.part(
            View(target.slot, target.layout._replace(dtype=dtype)),
            shape,
            packed_strides(shape, dtype.itemsize),
            start,
        )
        for (shape, dtype), start in zip(request.sections, (0, request.sections[0].nbytes), strict=True)
    )
    return first, second


def _launch(
    schedule: Schedule, request: Factorization, inputs: Sequence[View], out: View, extra: View | None
) -> None:
    name, n, work, sharing = request.name, request.order, request.work, sharing_of(schedule, request)
    a, b = inputs[0], inputs[1] if inputs[1:] else None
    sides = None if b is None else _as_matrices(b.layout)
    columns = sides.shape[-1] if sides else n if name == "inv" else 1
    pieces = max(ceil_div(columns, sharing.team * COLUMNS_PER_ITEM), 1)
    problems = _problems(request, a.layout, sides, out.layout, Axis(pieces, (0, 0, 0, 0, sharing.team)))

    (a_row, a_column), (out_row, out_column) = a.layout.steps[-2:], (n if name == "cholesky" else columns, 1)
    if request.upper:
        a_row, a_column, out_row, out_column = a_column, a_row, out_column, out_row
    macros: Macros = {
        "N": n, "REAL": value_type(real_dtype(work)), "COMPLEX": int(work.kind == "c"),
        "LANES": sharing.lanes, "TEAM": sharing.team, "LOOPS": "UNROLLED" if sharing.unrolled else "ROLLED",
    }  # fmt: skip
    for letter, x in zip("AB", inputs, strict=False):
        dtype = x.layout.dtype
        macros = {**macros, letter: memory_type(dtype), f"LOAD_{letter}(x, n)": load("x", dtype, work)}
    params: Params = {"a_row": a_row, "a_column": a_column, "out_row": out_row, "out_column": out_column}

    if name in _GIVES:
        kernel, views, macros = "lu", [a, b, out, extra], {**macros, "GIVES": _GIVES[name]}
        b_row, b_column = sides.steps[-2:] if sides else (0, 0)
        own = {"columns": columns, "column_step": pieces * sharing.team, "b_row": b_row, "b_column": b_column}
    elif name == "cholesky":
        kernel, views, own = "cholesky", [a, out, extra], {}
    else:
        kernel, views = "jacobi", [a, extra, out] if name == "eigh" else [a, out, None]
        macros, own = {**macros, "VECTORS": int(name == "eigh")}, {"conjugates": int(request.upper)}

    tasks = ceil_div(problems.size, sharing.problems)
    per_group = _tasks_per_group(schedule, request, sharing, tasks)
    params = {**params, **own, "tasks": tasks, "tasks_per_group": per_group, "problems": problems.size}
    wide = schedule.is_wide(problems.reach, *[x.layout.reach for x in views if x])
    schedule.launches.append(
        Launch(
            f"matrices/{kernel}", sharing.variant, ceil_div(tasks, per_group), sharing.group, wide, macros,
            params, [(problems,)], views,
        )
    )  # fmt: skip


def _as_matrices(b: Layout) -> Layout:
    return b if b.shape[1:] else b._replace(shape=(*b.shape, 1), strides=(*b.strides, 0))


def _problems(request: Factorization, a: Layout, b: Layout | None, out: Layout, pieces: Axis) -> Space:
    """In the order of the result, with the pieces of a right-hand side as neighbours."""
    stack = request.stack

    def along_stack(x: Layout) -> Shape:
        return x.broadcast_to((*stack, *x.shape[-2:])).steps[:-2]

    numbers = a._replace(strides=(*packed_strides(a.shape[:-2], a.dtype.itemsize), 0, 0))
    still = (0,) * len(stack)
    forms = (
        along_stack(a),
        along_stack(b) if b else still,
        out.steps[: len(stack)],
        along_stack(numbers),
        still,
    )
    return Space.of([pieces, *Space.over(stack, *forms).axes[::-1]], (0,) * len(forms)).ordered(lambda _: 0)


def _tasks_per_group(schedule: Schedule, request: Factorization, sharing: Sharing, tasks: int) -> int:
    if schedule.profile.gpu:
        return 1
    touched = request.order**3 * request.work.itemsize * sharing.lanes
    return schedule.profile.tasks_per_group(tasks, touched)
