"""A stencil that is written over its own input again and again takes turns between the array and a twin.

Each step would be computed apart and copied back. Instead it reads one of the two and writes the other. They
are kept equal outside the view that the steps write, and the last step writes the array.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clarray_ops.arguments.formulas import Formula, input_term
from clarray_ops.core.layout import Layout
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.dispatch.fusion.dataflow import is_formula, renumbered
from clarray_ops.dispatch.fusion.views import reads_of
from clarray_ops.dispatch.graph import Graph, Node, Ref
from clarray_ops.primitives.map import Elementwise

LARGEST_TWIN = 4  # times the view that is written


def with_twins(
    graph: Graph, alias_groups: Sequence[int], profile: DeviceProfile, of_inputs: bool
) -> tuple[Graph, list[int], list[list[int]]]:
    """The graph, its alias groups, and each group of inputs that has twins.

    Those follow the inputs, in that order. The caller makes them: the same views of a copy of that memory.
    """
    groups, twinned = list(alias_groups or range(graph.inputs)), list[list[int]]()
    views = Counter([node.out for node in graph.nodes if is_formula(node)])
    seen, given = set[int](), graph.inputs
    for view, count in views.most_common():
        is_input = view.value < given
        value = view.value if is_input else view.value + graph.inputs - given
        members = [k for k in range(given) if groups[k] == groups[value]] if is_input else [value]
        home = members[0] if is_input else view.value
        if count < 2 or home in seen or (is_input and not of_inputs):
            continue
        seen.add(home)
        turns = _turns(graph, view._replace(value=value), members, profile)
        if not turns:
            continue
        if is_input:
            twins = dict(zip(members, range(graph.inputs, graph.inputs + len(members)), strict=True))
            groups += [graph.inputs] * len(members)
            graph = _with_more_inputs(graph, len(members))
            twinned.append(members)
        else:
            twins = {value: graph.first_scalar + graph.scalars + len(graph.temporaries)}
            graph = replace(graph, temporaries=(*graph.temporaries, graph.sizes[value]))
        graph = _taking_turns(graph, twins, turns)
    return graph, groups, twinned


def _turns(graph: Graph, view: Ref, members: Sequence[int], profile: DeviceProfile) -> list[int]:
    """The positions of an even number of steps, if that pays."""
    nodes, found = graph.nodes, []
    hazards: set[int] = set()  # the values that formulas have made of other elements of that memory
    for position, node in enumerate(nodes):
        is_hazard = is_formula(node) and any(
            x.value in hazards or (x.value in members and (index_map or not x.coincides(view)))
            for x, index_map in reads_of(node)
        )
        if node.out.value in members:
            found += [position] * (is_hazard and node.out == view)
            hazards.clear()
        elif is_hazard:
            hazards.add(node.out.value)
    found = found[len(found) % 2 :]
    if not found:
        return []

    extents = [x.layout.extent for node in nodes for x in (*node.inputs, node.out) if x.value in members]
    size = graph.sizes.get(view.value) or max([end - first for first, end in extents])
    first = found[0] if view.value >= graph.inputs else 0
    others = [
        x.out.layout.nbytes for x in nodes[first : found[-1]] if x.out.value in members and x.out != view
    ]
    added = sum([2 * nbytes + profile.launch_bytes for nbytes in (size, *others)])
    spared = len(found) * (2 * view.layout.nbytes + profile.launch_bytes)
    return found if added < spared and size <= LARGEST_TWIN * view.layout.nbytes else []


def _taking_turns(graph: Graph, twins: dict[int, int], turns: Sequence[int]) -> Graph:
    nodes, view, turning = list[Node](), graph.nodes[turns[0]].out, set(turns)
    is_input = view.value < graph.inputs
    here, there = {value: value for value in twins}, twins
    for position, node in enumerate(graph.nodes):
        if position == turns[0] and not is_input:
            whole = Ref(view.value, Layout.contiguous((graph.sizes[view.value],), np.dtype(np.uint8)))
            nodes.append(_copy(whole, twins[view.value]))
        moved = renumbered(node, lambda value, homes=here: homes.get(value, value))  # type: ignore[misc]
        if position in turning:
            moved = moved._replace(out=view._replace(value=there[view.value]), overlapping=False)
            here, there = there, here
        nodes.append(moved)
        is_shared = (is_input or position > turns[0]) and position < turns[-1]
        if is_shared and node.out.value in twins and node.out != view:
            nodes.append(_copy(moved.out, there[node.out.value]))
    return replace(graph, nodes=tuple(nodes))


def _copy(x: Ref, value: int) -> Node:
    shape, dtype = x.layout.shape, x.layout.dtype
    return Node(
        Elementwise(Formula("fuse", shape, dtype, input_term(0, dtype))), (x,), x._replace(value=value)
    )


def _with_more_inputs(graph: Graph, count: int) -> Graph:
    nodes = [renumbered(node, lambda value: value + count * (value >= graph.inputs)) for node in graph.nodes]
    return replace(graph, nodes=tuple(nodes), inputs=graph.inputs + count)
