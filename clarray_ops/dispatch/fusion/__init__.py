"""The fusion pass: from a graph to one with fewer nodes that gives the same values.

There is one rule. A formula joins the nodes that read it, or the one that feeds it, where the primitives say
that they can take it and an estimate says that it pays.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from clarray_ops.dispatch.config import profile_of
from clarray_ops.dispatch.fusion.conversions import lower_to_formulas
from clarray_ops.dispatch.fusion.dataflow import Dataflow, compacted, is_formula, pruned
from clarray_ops.dispatch.fusion.inlining import inline_formulas, transposed_formulas
from clarray_ops.dispatch.fusion.joining import join_primitives
from clarray_ops.dispatch.fusion.rows import join_rows
from clarray_ops.dispatch.fusion.twins import with_twins
from clarray_ops.dispatch.graph import Graph, Node
from clarray_ops.runtime.streams import Stream

__all__ = ["compacted", "fused", "pruned", "with_twins"]


def fused(stream: Stream, graph: Graph, alias_groups: Sequence[int]) -> Graph:
    """`alias_groups` has the same number for inputs that may overlap, if any is written."""
    if len(graph.nodes) < 2:
        return graph
    profile = profile_of(stream)
    # Formulas that no planner took may be better stored than inlined, which a second round puts right.
    stored: set[int] = set()
    for _ in range(2):
        flow = Dataflow(graph, alias_groups)
        lower_to_formulas(flow, profile)
        turned = transposed_formulas(flow, profile)
        prologues = inline_formulas(flow, profile, stored)
        join_rows(flow, stream, prologues)
        join_primitives(flow, stream, prologues)
        stored = {k for k in prologues if flow.nodes[k]}
        stored |= {k for k, copy in turned if (node := flow.nodes[copy]) and is_formula(node)}
        if not stored:
            break
    nodes = [_as_stencil(node) if profile.gpu else node for node in flow.nodes if node]
    return pruned(replace(graph, nodes=tuple(nodes)), renaming=False)


def _as_stencil(node: Node) -> Node:
    """A formula that reads several arrays through index maps has a kernel of its own."""
    maps = node.primitive.request.maps if is_formula(node) else ()
    if sum([bool(one) and not x.layout.immediate for x, one in zip(node.inputs, maps, strict=False)]) < 2:
        return node
    from clarray_ops.primitives.fusion.shifted import Shifted

    return node._replace(primitive=Shifted(node.primitive.request))
