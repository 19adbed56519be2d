"""A conversion of colours inside the prologue of the node that reads it."""

from __future__ import annotations

from collections.abc import Iterator

from clarray_ops.arguments.formulas import Formula, input_term
from clarray_ops.core.formulas import has_vectors
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.dispatch.fusion.dataflow import Dataflow
from clarray_ops.dispatch.graph import Node
from clarray_ops.primitives.color import ConvertColor
from clarray_ops.primitives.fusion import Fused, Fusion, Intermediate, Prologue
from clarray_ops.primitives.resample import Resample


def is_conversion(node: Node) -> bool:
    return isinstance(node.primitive, ConvertColor)


def with_conversions(flow: Dataflow, position: int, profile: DeviceProfile) -> Iterator[tuple[int, Node]]:
    """The position of a conversion that only this node reads, and the node with that in its prologue."""
    node = flow.node(position)
    main, values = node.primitive.main, [x.value for x in node.inputs]
    fusion = node.primitive.request if isinstance(node.primitive, Fused) else None
    given = fusion.prologue if fusion else None
    for k, x in enumerate(node.inputs[: given.arity if given else main.takes_prologue]):
        source = flow.makers.get(x.value)
        if source is None or len(flow.readers[x.value]) > 1 or values.count(x.value) > 1:
            continue
        maker = flow.node(source)
        made, name = maker.out.layout, maker.primitive.request.name
        is_plain = x.layout.dtype == made.dtype and x.layout.size and x.layout.aligned
        if not (is_conversion(maker) and made.c_contiguous and is_plain):
            continue
        if given is None:
            same = Formula(name, made.shape, made.dtype, input_term(0, made.dtype))
            prologue = Prologue(same, 1, Intermediate(made, x.layout, x.shift // made.dtype.itemsize))
        elif _is_read_in_order(given, k, node, maker):
            prologue = given
        else:
            continue
        if _pays(node, prologue, profile):
            request = node.primitive.request
            whole = fusion or Fusion(request.name, request.shape, request.dtype, main)
            prologue = prologue._replace(conversion=(k, maker.primitive.request))
            inputs = (*node.inputs[:k], *maker.inputs, *node.inputs[k + 1 :])
            yield source, node._replace(primitive=Fused(whole._replace(prologue=prologue)), inputs=inputs)


def _is_read_in_order(prologue: Prologue, number: int, node: Node, maker: Node) -> bool:
    """Whether each element of the formula takes the converted one of the same flat index."""
    formula, made, x = prologue.formula, prologue.intermediate.made, node.inputs[number]
    steps = zip(formula.shape, x.layout.broadcast_to(formula.shape).steps, made.steps, strict=True)
    is_whole = (
        not x.shift and made.size == maker.out.layout.size and all(n == 1 or a == b for n, a, b in steps)
    )
    return is_whole and has_vectors(formula.term) and number not in formula.term.tables()


def _pays(node: Node, prologue: Prologue, profile: DeviceProfile) -> bool:
    """A resampling loads long runs. Other kernels would convert a whole pixel for each element, or a few."""
    tuning, main, (made, seen, _) = profile.tuning, node.primitive.main, prologue.intermediate
    if made.size <= tuning.always_fused_elements:
        return True
    if isinstance(main, Resample):
        return main.reads(seen) <= tuning.converted_reads * made.size
    return (
        main.reads(seen) * (tuning.converted_share if profile.gpu else tuning.cpu_converted_share)
        <= made.size
    )
