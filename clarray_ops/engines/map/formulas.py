"""A formula over broadcast operands, in one launch."""

from __future__ import annotations

from clarray_ops.arguments.formulas import POSITION, Formula, Term
from clarray_ops.engines.map.rows import Rows, Work, launch
from clarray_ops.plan import formulas
from clarray_ops.plan.elements import memory_type, vector_access
from clarray_ops.plan.layout import WORD, Axis, Space, packed_strides
from clarray_ops.plan.schedule import Schedule, View

OUT, FIRST_INPUT = 0, 2  # forms; between them is the position


def plan(schedule: Schedule, request: Formula, *operands: View) -> None:
    compute(schedule, request.term, *operands)


def compute(schedule: Schedule, term: Term, *operands: View) -> None:
    """`operands` are the term's inputs and then the result, all aligned."""
    *inputs, target = operands
    profile, shape, counted = schedule.profile, target.layout.shape, POSITION in term.walk()
    strides = [
        target.layout.steps,
        packed_strides(shape, int(counted)),
        *(view.layout.broadcast_to(shape).steps for view in inputs),
    ]
    space = Space.of(map(Axis, shape, zip(*strides, strict=True)), [0] * len(strides)).in_memory_order()

    body, result = formulas.statements(term)
    libraries = formulas.libraries(body)
    itemsize = max(view.layout.dtype.itemsize for view in operands if not view.layout.immediate)
    widest = WORD // itemsize if profile.gpu else profile.tuning.cpu_lanes
    variants = {"vectors": widest, "general": 1}
    if libraries or counted or formulas.is_complex(term) or any(x.layout.dtype.kind == "c" for x in operands):
        del variants["vectors"]
    elif profile.gpu and not Rows.of(profile, space, widest).is_run(OUT, widest):
        del variants["vectors"]  # lanes would write further apart than neighbouring work-items do
    variant = schedule.choose({name: name for name in variants})
    lanes = variants[variant]
    rows = Rows.of(profile, space, lanes)

    def access(form: int, view: View) -> str:
        if view.layout.immediate:
            return "SCALAR"
        if lanes == 1:
            return "SPACED"
        if rows.is_run(form, lanes):
            aligned = vector_access(profile.gpu, view.layout, lanes, rows.run_steps(form)) == "ALIGNED"
            return "ALIGNED" if aligned else "RUN"
        return "SAME" if form != OUT and rows.is_same(form, lanes) else "SPACED"

    listed = [
        f"X({k}, {memory_type(view.layout.dtype)}, {access(FIRST_INPUT + k, view)})"
        for k, view in enumerate(inputs)
    ]
    macros = {
        "LANES": lanes,
        "INPUTS(X)": " ".join(listed),
        "OUT": memory_type(term.dtype),
        "WRITING": access(OUT, target),
        "COMPUTE(n)": body,
        "RESULT(n)": result,
        "LIBRARIES": libraries,
    }
    launch(schedule, rows, Work("map/formula", variant, lanes, itemsize, macros, operands))
