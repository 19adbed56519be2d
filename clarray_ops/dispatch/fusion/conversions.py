"""What a conversion of colours may join besides the formulas that any primitive takes."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from clarray_ops.arguments.common import DType
from clarray_ops.arguments.formulas import Formula, input_term
from clarray_ops.core.formulas import has_vectors
from clarray_ops.core.layout import Layout
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.dispatch.fusion.dataflow import Dataflow, is_formula
from clarray_ops.dispatch.graph import Node, Ref
from clarray_ops.primitives.color import ConvertColor
from clarray_ops.primitives.fusion import Epilogue, Fused, Fusion, Intermediate, Prologue
from clarray_ops.primitives.map import Elementwise
from clarray_ops.primitives.resample import Resample


def is_conversion(node: Node) -> bool:
    return isinstance(node.primitive, ConvertColor)


def lower_to_formulas(flow: Dataflow, profile: DeviceProfile) -> None:
    """A kernel serves one primitive. Where a conversion meets another, either may be only a copy."""
    for position, node in enumerate(flow.nodes):
        maker = flow.makers.get(node.inputs[0].value) if node and node.inputs else None
        view = _copied(node, flow.node(maker)) if node and maker is not None else None
        if node and view and not node.overlapping and not _is_slower(flow, node, profile):
            formula = _copy(node.primitive.request.name, view.layout, node.primitive.request.dtype)
            flow.replace(position, Node(Elementwise(formula), (view,), node.out))


def _is_slower(flow: Dataflow, node: Node, profile: DeviceProfile) -> bool:
    """A formula reads reversed channels one by one, which only a GPU makes up for by sparing a launch."""
    if not is_conversion(node) or node.out.layout.size <= profile.tuning.always_fused_elements:
        return False
    return not (profile.gpu and any(is_formula(flow.node(k)) for k in flow.readers[node.out.value]))


def _copied(node: Node, maker: Node) -> Ref | None:
    """The view that it copies, if it turns RGB round, or resizes a conversion to the size that it has."""
    request, x = node.primitive.request, node.inputs[0]
    if request.dtype != node.out.layout.dtype:
        return None
    if isinstance(node.primitive, Resample) and is_conversion(maker):
        is_exact = np.can_cast(x.layout.dtype, request.dtype) and not request.rescale
        return x if is_exact and not request.samplings else None
    if not (is_conversion(node) and maker.primitive.takes_epilogue):
        return None
    source, target = request.source, request.target
    if {source.space, target.space} != {"rgb", "bgr"} or source.dtype != target.dtype:
        return None
    strides, shift = list(x.layout.strides), 2 * x.layout.strides[source.axis]
    strides[source.axis] *= -1
    return Ref(x.value, x.layout.viewed(request.shape, tuple(strides), shift), x.shift + shift)


def with_channels(maker: Node, node: Node) -> Node | None:
    """A conversion whose epilogue is a formula of the channels of each pixel, if the node is one."""
    conversion, formula, made = maker.primitive.main, node.primitive.request, maker.out.layout
    if not isinstance(conversion, ConvertColor):
        return None
    request = conversion.request
    fusion, axis = (
        maker.primitive.request if isinstance(maker.primitive, Fused) else None,
        request.target.axis,
    )
    if axis is None or request.target.is_frame or (fusion and fusion.epilogue):
        return None
    if formula.shape != request.pixels or formula.maps or not has_vectors(formula.term):
        return None
    count, strides = made.shape[axis], made.strides[:axis] + made.strides[axis + 1 :]
    planes = [(made.viewed(formula.shape, strides, 0)[:3], c * made.strides[axis]) for c in range(count)]
    others = [k for k, x in enumerate(node.inputs) if x.value != maker.out.value]
    numbers = {k: number for number, k in enumerate(others, 1)}
    for k, x in enumerate(node.inputs):
        if k not in others:
            plane = x.layout.viewed(*x.layout.broadcast_to(formula.shape)[:2], 0)[:3], x.shift
            if plane not in planes or k in formula.term.tables():
                return None
            numbers[k] = planes.index(plane) and planes.index(plane) + len(others)
    term = formula.term.replacing({x: x.numbered(numbers[int(x.value)]) for x in formula.term.inputs()})
    pixels = Layout.contiguous(formula.shape, made.dtype)
    epilogue = Epilogue(
        Intermediate(pixels, pixels, 0), formula._replace(term=term), 1 + len(others), None, count
    )
    main = ConvertColor(request._replace(target=request.target._replace(axis=None)))
    whole = Fusion(request.name, formula.shape, formula.dtype, main, fusion and fusion.prologue, epilogue)
    return node._replace(primitive=Fused(whole), inputs=(*maker.inputs, *[node.inputs[k] for k in others]))


def with_conversions(flow: Dataflow, position: int, profile: DeviceProfile) -> Iterator[tuple[int, Node]]:
    """The position of a conversion that only this node reads, and the node with that in its prologue."""
    node = flow.node(position)
    main, request, values = node.primitive.main, node.primitive.request, [x.value for x in node.inputs]
    is_fused = isinstance(node.primitive, Fused)
    fusion = request if is_fused else Fusion(request.name, request.shape, request.dtype, main)
    if (
        not main.takes_prologue or fusion.epilogue or isinstance(main, ConvertColor)
    ):  # a kernel has room for one
        return
    for k, x in enumerate(node.inputs[: fusion.prologue.arity if fusion.prologue else 1]):
        source = flow.makers.get(x.value)
        if source is None or len(flow.readers[x.value]) > 1 or values.count(x.value) > 1:
            continue
        maker, prologue = flow.node(source), fusion.prologue
        made = maker.out.layout
        is_plain = x.layout.dtype == made.dtype and x.layout.size and x.layout.aligned
        if not (is_conversion(maker) and made.c_contiguous and is_plain):
            continue
        if prologue is None:
            intermediate = Intermediate(made, x.layout, x.shift // made.dtype.itemsize)
            prologue = Prologue(_copy(request.name, made, made.dtype), 1, intermediate)
        elif not _is_read_in_order(prologue, k, x, made):
            continue
        if _pays(node, prologue, profile):
            joined = fusion._replace(prologue=prologue._replace(conversion=(k, maker.primitive.request)))
            inputs = (*node.inputs[:k], *maker.inputs, *node.inputs[k + 1 :])
            yield source, node._replace(primitive=Fused(joined), inputs=inputs)


def _copy(name: str, layout: Layout, dtype: DType) -> Formula:
    return Formula(name, layout.shape, dtype, input_term(0, layout.dtype).cast(dtype))


def _is_read_in_order(prologue: Prologue, number: int, x: Ref, converted: Layout) -> bool:
    """Whether each element of the formula takes the converted one of the same flat index."""
    formula, made = prologue.formula, prologue.intermediate.made
    if x.shift or made.size != converted.size or number in formula.term.tables():
        return False
    steps = zip(formula.shape, x.layout.broadcast_to(formula.shape).steps, made.steps, strict=True)
    return has_vectors(formula.term) and all(n == 1 or own == theirs for n, own, theirs in steps)


def _pays(node: Node, prologue: Prologue, profile: DeviceProfile) -> bool:
    """A resampling loads whole pixels. Other kernels would convert a pixel for each element, or for a few."""
    tuning, main, (made, seen, _) = profile.tuning, node.primitive.main, prologue.intermediate
    if made.size <= tuning.always_fused_elements:
        return True
    if isinstance(main, Resample):
        # A CPU's kernel for taps in fixed point takes a piece of many rows at a time, and not whole pixels.
        is_in_pieces = not profile.gpu and any(stage.fixed for stage in main.request.stages)
        return not is_in_pieces and main.reads(seen) <= tuning.converted_reads * made.size
    share = tuning.converted_share if profile.gpu else tuning.cpu_converted_share
    return main.reads(seen) * share <= made.size
