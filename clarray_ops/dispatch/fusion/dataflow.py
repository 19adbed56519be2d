"""Which node makes each value, which read it, and which writes come between."""

from __future__ import annotations

import bisect
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

from clarray_ops.dispatch.graph import Graph, Node, Ref
from clarray_ops.primitives.map import Elementwise


def is_formula(node: Node) -> bool:
    return isinstance(node.primitive, Elementwise)


def pruned(graph: Graph, renaming: bool = True) -> Graph:
    """Without the nodes whose results nobody reads.

    With `renaming`, a node that overwrites all of a value of the graph's own makes a new one instead.
    """
    sizes, temporaries = graph.sizes, list(graph.temporaries)
    needed = set(range(graph.first_scalar))
    names: dict[int, int] = {}  # of each value as it is before the nodes seen so far
    kept = []
    for node in reversed(graph.nodes):
        own = node.out.value
        out = node.out._replace(value=names.get(own, own))
        if renaming and _overwrites(node, sizes):
            names[own] = graph.first_scalar + graph.scalars + len(temporaries)
            temporaries.append(sizes[own])
            node = node._replace(overlapping=False)
        if out.value in needed:
            inputs = tuple([x._replace(value=names[x.value]) if x.value in names else x for x in node.inputs])
            needed.update([x.value for x in inputs])
            kept.append(node._replace(inputs=inputs, out=out))
    return replace(graph, nodes=tuple(reversed(kept)), temporaries=tuple(temporaries))


def compacted(graph: Graph) -> Graph:
    """Without the temporaries that no node has, for which a run would still keep places."""
    sizes = graph.temporary_sizes
    used = sorted({x.value for node in graph.nodes for x in (*node.inputs, node.out)} & sizes.keys())
    numbers = {value: k for k, value in enumerate(used, graph.first_scalar + graph.scalars)}
    nodes = [renumbered(node, lambda value: numbers.get(value, value)) for node in graph.nodes]
    return replace(graph, nodes=tuple(nodes), temporaries=tuple([sizes[value] for value in used]))


def renumbered(node: Node, number: Callable[[int], int]) -> Node:
    *inputs, out = [Ref(number(x.value), x.layout, x.shift) for x in (*node.inputs, node.out)]
    return Node(node.primitive, tuple(inputs), out, node.overlapping)


def _overwrites(node: Node, sizes: dict[int, int]) -> bool:
    out, size = node.out, sizes.get(node.out.value)
    if out.shift or out.layout.nbytes != size or out.layout.extent != (0, size):
        return False
    return is_formula(node) or not node.instruction.in_place


class Dataflow:
    """The nodes by their positions, which stay as nodes are replaced or removed."""

    def __init__(self, graph: Graph, alias_groups: Sequence[int]) -> None:
        self.nodes: list[Node | None] = list(graph.nodes)
        self._groups = dict(enumerate(alias_groups))
        self._writes: dict[int, list[int]] = defaultdict(list)  # by alias group
        self.readers: dict[int, set[int]] = defaultdict(set)
        for k, node in enumerate(graph.nodes):
            self._writes[self._group(node.out)].append(k)
            for x in node.inputs:
                self.readers[x.value].add(k)
        # The temporaries that one node makes, and that nothing changes: only those can be done without.
        sizes = graph.temporary_sizes
        self.makers = {
            node.out.value: k
            for k, node in enumerate(graph.nodes)
            if len(self._writes[self._group(node.out)]) == 1 and _overwrites(node, sizes)
            if node.out.layout.dtype == node.primitive.request.dtype
        }

    def node(self, position: int) -> Node:
        found = self.nodes[position]
        assert found is not None
        return found

    def replace(self, position: int, new: Node | None) -> None:
        for x in self.node(position).inputs:
            self.readers[x.value].discard(position)
        for x in new.inputs if new else ():
            self.readers[x.value].add(position)
        self.nodes[position] = new

    def can_move(self, source: int, target: int) -> bool:
        """Whether the node at one position would read the same at a later one, before that writes."""
        for x in self.node(source).inputs:
            writes = self._writes.get(self._group(x), ())
            if (k := bisect.bisect_right(writes, source)) < len(writes) and writes[k] < target:
                return False
        return True

    def is_safe(self, old: Node, new: Node) -> bool:
        """Whether a node that has gained inputs still reads all of them before it writes them."""
        if old.overlapping:
            return True
        own, group = {(x.value, x.shift, x.layout) for x in old.inputs}, self._group(new.out)
        for k, x in enumerate(new.inputs):
            if self._group(x) != group or x.layout.immediate:
                continue
            if x.coincides(new.out):
                if not new.primitive.works_in_place(k):
                    return False
            elif (x.value, x.shift, x.layout) not in own:
                return False
        return True

    def _group(self, x: Ref) -> int:
        return self._groups.get(x.value, x.value)
