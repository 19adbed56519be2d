"""A product whose last launch applies a formula to what it would have written."""

from __future__ import annotations

from clarray_ops.arguments.formulas import input_term
from clarray_ops.core.layout import Layout
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.errors import UnsupportedError
from clarray_ops.primitives.fusion import Fusion
from clarray_ops.primitives.fusion.finished import check_epilogue, inlined_epilogue
from clarray_ops.primitives.fusion.inlined import attached
from clarray_ops.primitives.product.planner import multiply


def plan(schedule: Schedule, fusion: Fusion, *operands: View) -> None:
    assert fusion.epilogue
    (_, (a, b), inputs), target = fusion.split(operands[:-1]), operands[-1]
    epilogue, made = inlined_epilogue(fusion.epilogue, inputs, target), fusion.epilogue.intermediate.made
    if not a.layout.size:
        raise UnsupportedError("a sum of no terms is no launch of a product")

    # The kernels get the target's memory for the addresses of their result, which they do not write.
    problem = multiply(schedule, fusion.primitive.request, a, b, View(target.slot, made))
    if (summed := problem.target.layout.dtype) != made.dtype:
        # Pieces of float16 are added up as float32, in C order. The formula takes over the rounding.
        if not made.c_contiguous:
            raise UnsupportedError("the sums are copied into another order")
        rounded = {input_term(0, made.dtype): input_term(0, summed).cast(made.dtype)}
        epilogue = epilogue._replace(term=epilogue.term.replacing(rounded), dtype=summed)
        made = Layout.contiguous(made.shape, summed)
    problem.add_up(View(target.slot, made))

    profile, launch = schedule.profile, schedule.launches.pop()
    products = made.size * problem.terms.size / (2 * profile.tuning.operations_per_byte)
    check_epilogue(schedule, launch, epilogue, max(a.layout.nbytes + b.layout.nbytes, products))
    schedule.launches.append(attached(launch, profile, None, epilogue))
