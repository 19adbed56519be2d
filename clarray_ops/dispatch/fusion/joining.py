"""Formulas as the prologues and epilogues of other primitives."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from clarray_ops.arguments.formulas import Formula, input_term
from clarray_ops.arguments.reductions import Reduction
from clarray_ops.dispatch.config import profile_of
from clarray_ops.dispatch.executables import schedule_of
from clarray_ops.dispatch.fusion.conversions import is_conversion, with_channels, with_conversions
from clarray_ops.dispatch.fusion.dataflow import Dataflow, is_formula
from clarray_ops.dispatch.fusion.inlining import inlined
from clarray_ops.dispatch.graph import Node, Ref
from clarray_ops.errors import UnsupportedError
from clarray_ops.primitives.fusion import Epilogue, Fused, Fusion, Intermediate, Prologue
from clarray_ops.primitives.map import Elementwise
from clarray_ops.primitives.reduce import Reduce
from clarray_ops.runtime.streams import Stream


def join_primitives(flow: Dataflow, stream: Stream, prologues: Collection[int]) -> None:
    """Each node takes in one that it reads, if the planner can. A formula must be among `prologues`."""
    parts: dict[int, tuple[Node, Node]] = {}  # of a node with an epilogue: the primitive's, and the formula's
    for position, node in enumerate(flow.nodes):
        if node is None:
            continue
        for source, joined, made_of in _candidates(flow, position, prologues, parts):
            if _joins(flow, stream, source, position, joined):
                if made_of:
                    parts[position] = made_of
                break
        for source, joined in with_conversions(flow, position, profile_of(stream)):
            if _joins(flow, stream, source, position, joined):
                break


def _joins(flow: Dataflow, stream: Stream, source: int, position: int, joined: Node) -> bool:
    """Puts that node in place, if it may be."""
    is_safe = flow.can_move(source, position) and flow.is_safe(flow.node(position), joined)
    if not (is_safe and is_planned(stream, joined)):
        return False
    flow.replace(position, joined)
    if not flow.readers[flow.node(source).out.value]:
        flow.replace(source, None)
    return True


def _candidates(
    flow: Dataflow, position: int, prologues: Collection[int], parts: dict[int, tuple[Node, Node]]
) -> Iterator[tuple[int, Node, tuple[Node, Node] | None]]:
    """The position of a node to take in, what that gives, and its parts if it has an epilogue."""
    node = flow.node(position)
    values = [x.value for x in node.inputs]
    for x in node.inputs if is_formula(node) else node.inputs[:1]:
        source = flow.makers.get(x.value)
        if source is None or x.layout.dtype != flow.node(source).out.layout.dtype or not x.layout.aligned:
            continue
        maker = flow.node(source)
        if not x.layout.size:
            continue
        if is_formula(maker):
            if source in prologues and node.primitive.takes_prologue:
                yield source, _with_prologue(node, maker), None
        elif len(flow.readers[x.value]) > 1:  # nothing but a formula is computed twice
            continue
        elif is_formula(node):
            waits = position in prologues and is_conversion(maker)  # both may join the formula's reader
            if source not in parts and not waits and (joined := _with_epilogue(maker, node)):
                yield source, joined, (maker, node)
            if joined := with_channels(maker, node):
                yield source, joined, None
        elif isinstance(node.primitive, Reduce) and len(values) == 1 and maker.primitive.main.takes_reduction:
            same = Formula(
                node.primitive.request.name, x.layout.shape, x.layout.dtype, input_term(0, x.layout.dtype)
            )
            formula: Node | None = Node(Elementwise(same), (x,), x)
            if source in parts:
                maker, formula = parts[source][0], formula and inlined(formula, parts[source][1])
            if formula and (joined := _with_epilogue(maker, formula, node)):
                yield source, joined, (maker, formula)


def _with_prologue(node: Node, maker: Node) -> Node:
    request = node.primitive.request
    prologue = Prologue(maker.primitive.request, len(maker.inputs), _intermediate(maker, node.inputs[0]))
    fused = Fused(Fusion(request.name, request.shape, request.dtype, node.primitive, prologue))
    return node._replace(primitive=fused, inputs=maker.inputs + node.inputs[1:])


def _with_epilogue(maker: Node, node: Node, reducing: Node | None = None) -> Node | None:
    """None unless the formula reads one view of the maker's result, and each element at most once."""
    formula, main = node.primitive.request, maker.primitive.main
    own = [k for k, x in enumerate(node.inputs) if x.value == maker.out.value]
    views = {node.inputs[k] for k in own}
    fusion = maker.primitive.request if isinstance(maker.primitive, Fused) else None
    if not main.takes_epilogue or len(views) > 1 or (fusion and fusion.epilogue) or formula.maps:
        return None
    view = views.pop()
    if view.layout.size != node.out.layout.size or formula.term.tables().intersection(own):
        return None
    # Its inputs are numbered anew, with the primitive's result first.
    others = [k for k in range(len(node.inputs)) if k not in own]
    numbers = dict.fromkeys(own, 0) | {k: number for number, k in enumerate(others, 1)}
    term = formula.term.replacing({x: x.numbered(numbers[int(x.value)]) for x in formula.term.inputs()})
    last = reducing or node
    reduction: Reduction | None = reducing.primitive.request if reducing else None
    epilogue = Epilogue(_intermediate(maker, view), formula._replace(term=term), 1 + len(others), reduction)
    shape, dtype = last.primitive.request.shape, last.primitive.request.dtype
    fused = Fused(Fusion(main.request.name, shape, dtype, main, fusion and fusion.prologue, epilogue))
    return last._replace(primitive=fused, inputs=(*maker.inputs, *[node.inputs[k] for k in others]))


def _intermediate(maker: Node, view: Ref) -> Intermediate:
    return Intermediate(maker.out.layout, view.layout, view.shift // view.layout.dtype.itemsize)


def is_planned(stream: Stream, node: Node) -> bool:
    try:
        schedule_of(stream, node.instruction)
    except UnsupportedError:
        return False
    return True
