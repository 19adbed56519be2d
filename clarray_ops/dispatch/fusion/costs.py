"""Whether one formula pays inside another. Costs count in bytes of memory traffic."""

from __future__ import annotations

from collections.abc import Collection

from clarray_ops.arguments.formulas import Special
from clarray_ops.core.formulas import has_vectors, operations, repeated_operations
from clarray_ops.core.layout import Space
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.dispatch.fusion.dataflow import is_formula
from clarray_ops.dispatch.graph import Node


def pays_to_repeat(
    maker: Node, evaluations: float, readers: Collection[Node], profile: DeviceProfile
) -> bool:
    """Whether computing it so often, for those launches, costs less than a launch that stores it."""
    tuning, made, term = profile.tuning, maker.out.layout, maker.primitive.request.term
    layouts = [x.layout for x in maker.inputs]
    each = operations(term) if any(map(is_formula, readers)) else repeated_operations(term, layouts)
    work = (evaluations - made.size) * each / tuning.operations_per_byte
    # Views of one value share its cache lines, so each launch reads each value once.
    inputs = sum(
        {x.value: min(x.layout.nbytes, made.size * x.layout.dtype.itemsize) for x in maker.inputs}.values()
    )
    spared = (1 + len(readers)) * made.nbytes + profile.launch_bytes
    return work + (len(readers) - 1) * inputs <= spared


def pays_to_join(maker: Node, reader: Node, profile: DeviceProfile) -> bool:
    """On a CPU, a formula that takes one element at a time slows down the other's vectors."""
    made, tuning = maker.out.layout, profile.tuning
    if profile.gpu or made.size <= tuning.always_fused:
        return True
    fast = [
        node.primitive.request.term for node in (maker, reader) if has_vectors(node.primitive.request.term)
    ]
    added = (
        operations(fast[0]) * tuning.scalar_operations / tuning.operations_per_byte if len(fast) == 1 else 0
    )
    return made.size * added <= 4 * made.nbytes + profile.launch_bytes


def transposes(node: Node, profile: DeviceProfile) -> bool:
    """Whether it is a large copy across the grain, whose kernels are faster than a formula's."""
    out, request = node.out.layout, node.primitive.request
    if not is_formula(node) or request.term.op is not Special.INPUT or request.maps:
        return False
    space = Space.over(out.shape, out.steps, node.inputs[0].layout.broadcast_to(out.shape).steps)
    apart = abs(space.in_memory_order().fastest.strides[1]) * out.dtype.itemsize
    return apart >= profile.tuning.scattered_bytes and out.nbytes > profile.launch_bytes
