"""The fusion pass: from a graph to one with fewer nodes that gives the same values.

There is one rule. A formula joins the nodes that read it, or the one that feeds it, where the primitives say
that they can take it and an estimate says that it pays.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from clarray_ops.dispatch.config import profile_override
from clarray_ops.dispatch.fusion.dataflow import Dataflow, pruned
from clarray_ops.dispatch.fusion.inlining import inline_formulas
from clarray_ops.dispatch.fusion.joining import join_primitives
from clarray_ops.dispatch.graph import Graph
from clarray_ops.runtime.streams import Stream

__all__ = ["fused", "pruned"]


def fused(stream: Stream, graph: Graph, alias_groups: Sequence[int]) -> Graph:
    """`alias_groups` has the same number for inputs that may overlap, if any is written."""
    if len(graph.nodes) < 2:
        return graph
    # A prologue that is refused is stored after all, so a second round spares its other readers computing it.
    refused: set[int] = set()
    for _ in range(2):
        flow = Dataflow(graph, alias_groups)
        prologues = inline_formulas(flow, profile_override.get() or stream.compiler.profile, refused)
        join_primitives(flow, stream, prologues)
        if not (refused := {k for k in prologues if flow.nodes[k]}):
            break
    return pruned(replace(graph, nodes=tuple([node for node in flow.nodes if node])), renaming=False)
