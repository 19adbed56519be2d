"""Any reducer over any axes."""

from __future__ import annotations

from clarray_ops.arguments.common import real_dtype
from clarray_ops.arguments.quantized import QuantizedReduction
from clarray_ops.arguments.reductions import Reduction
from clarray_ops.core.layout import Axis, Space, packed_strides
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.primitives.reduce.quantized import quantized_reducer
from clarray_ops.primitives.reduce.reducers import reducer_for
from clarray_ops.primitives.reduce.stages import ReduceProblem
from clarray_ops.primitives.reduce.variants import eligible_variants

LONGEST_NARROW_PRODUCT = 2**10  # so many float32 factors drift by less than 1e-5


def plan(
    schedule: Schedule,
    request: Reduction,
    source: View,
    *operands: View,
    reach: int = 0,
    in_memory: bool = False,
) -> None:
    """`operands` are the mask and the means, where the request has them, and then the result.

    `reach` bounds any other indices that the kernels will have. `reducer_for` explains `in_memory`.
    """
    target, shape = operands[-1], source.layout.shape
    mask = operands[0] if request.masked else None
    center = operands[-2] if request.centered else None
    kept, reduced = _spaces(request, source, target, [mask, center] if mask or center else [])
    if in_memory and not schedule.profile.gpu and _has_columns_of_parts(request, source, kept):
        plan(schedule, request._replace(dtype=real_dtype(request.dtype)), _parts(source), _parts(target))
        return
    wide = schedule.is_wide(kept.reach + reduced.reach, source.layout.size, reach, *shape)
    doubles = schedule.profile.float64 and reduced.size > LONGEST_NARROW_PRODUCT
    means = center.layout.dtype if center else None
    reducer = reducer_for(request, source.layout.dtype, means, wide, in_memory, double_products=doubles)
    problem = ReduceProblem(schedule, reducer, wide, source, mask, center, target, kept, reduced)
    schedule.choose(eligible_variants(problem))(problem)


def plan_quantized(schedule: Schedule, request: QuantizedReduction, source: View, target: View) -> None:
    kept, reduced = _spaces(request, source, target, [])
    wide = schedule.is_wide(kept.reach + reduced.reach, source.layout.size, *source.layout.shape)
    reducer = quantized_reducer(request, reduced.size, wide)
    problem = ReduceProblem(schedule, reducer, wide, source, None, None, target, kept, reduced)
    schedule.choose(eligible_variants(problem))(problem)


def _has_columns_of_parts(request: Reduction, source: View, kept: Space) -> bool:
    """Whether complex columns are twice as many real ones, which come in vectors."""
    plain = Reduction(request.name, request.shape, source.layout.dtype, request.op, request.axes)
    is_linear = request.op in ("sum", "mean") and request.dtype.kind == "c" and request == plain
    return is_linear and kept.fastest.strides == (1, 1)


def _parts(view: View) -> View:
    """With the real and the imaginary part along a last axis."""
    layout, real = view.layout, real_dtype(view.layout.dtype)
    shape, strides = (*layout.shape, 2), (*layout.strides, real.itemsize)
    return View(view.slot, layout._replace(shape=shape, strides=strides, dtype=real))


def _spaces(
    request: Reduction | QuantizedReduction, source: View, target: View, others: list[View | None]
) -> tuple[Space, Space]:
    """The outputs and the elements of one output, with the forms of kernels/reduce/reduce.h."""
    shape = source.layout.shape
    kept = [axis for axis in range(len(shape)) if axis not in request.axes]
    out_steps = target.layout.steps
    second = dict(enumerate(out_steps) if len(out_steps) == len(shape) else zip(kept, out_steps, strict=True))
    positions = packed_strides(
        [shape[axis] for axis in request.axes], int(request.op in ("argmax", "argmin"))
    )
    second.update(zip(request.axes, positions, strict=True))
    steps = [
        source.layout.steps,
        [second[axis] for axis in range(len(shape))],
        *(view.layout.broadcast_to(shape).steps if view else (0,) * len(shape) for view in others),
    ]
    axes = list(map(Axis, shape, zip(*steps, strict=True)))
    origin = (0,) * len(steps)
    return (
        Space.of([axes[axis] for axis in kept], origin).in_memory_order(),
        Space.of([axes[axis] for axis in request.axes], origin).in_memory_order(),
    )
