"""Computing a formula inside those that read it, where that pays."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence

from clarray_ops.arguments.formulas import POSITION, Formula, Special, Term
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.dispatch.fusion.costs import pays_to_join, pays_to_repeat, transposes
from clarray_ops.dispatch.fusion.dataflow import Dataflow, is_formula
from clarray_ops.dispatch.fusion.views import Read, reads_of, reshaped, seen_through, simplest
from clarray_ops.dispatch.graph import Node
from clarray_ops.primitives.map import Elementwise
from clarray_ops.primitives.map.formulas import MOST_INPUTS
from clarray_ops.primitives.map.index_maps import MOST_BOXES, box_count

MOST_TERMS = 256  # a longer formula takes too long to build


def inline_formulas(flow: Dataflow, profile: DeviceProfile, stored: Collection[int]) -> set[int]:
    """Gives the positions of the formulas that are left only to become the prologues of their readers.

    It goes from the last node to the first, so a formula's readers are complete when its turn comes. Work is
    repeated only in a second round, in which whole chains are weighed. Those at `stored` stay.
    """
    # For those prologues, how often each element will be computed.
    prologues: dict[int, float] = {}
    for repeating in (False, True):
        for position in [k for k in reversed(range(len(flow.nodes))) if k not in stored]:
            node = flow.nodes[position]
            if node and is_formula(node) and node.out.value in flow.makers and position not in prologues:
                _inline(flow, position, prologues, profile, repeating)
    return set(prologues)


def transposed_formulas(flow: Dataflow, profile: DeviceProfile) -> list[tuple[int, int]]:
    """Each formula that a large copy transposes, and that copy."""
    copies = [(k, node) for k, node in enumerate(flow.nodes) if node and transposes(node, profile)]
    makers = [(flow.makers.get(node.inputs[0].value), k) for k, node in copies]
    return [(maker, k) for maker, k in makers if maker is not None and is_formula(flow.node(maker))]


def _inline(
    flow: Dataflow, position: int, prologues: dict[int, float], profile: DeviceProfile, repeating: bool
) -> None:
    maker = flow.node(position)
    value, size = maker.out.value, maker.out.layout.size
    readers = {k: flow.node(k) for k in sorted(flow.readers[value])}
    formulas = {k: node for k, node in readers.items() if is_formula(node)}
    others = [node for k, node in readers.items() if k not in formulas]
    if not all(_takes_prologue(node, maker) for node in others):
        return
    loaded = sum(node.primitive.reads(node.inputs[0].layout) for node in others)
    evaluations = loaded + sum(
        prologues.get(k, 1)
        * node.out.layout.size
        * len({read for read in reads_of(node) if read[0].value == value})
        for k, node in formulas.items()
    )
    if evaluations > size and not (
        repeating and pays_to_repeat(maker, evaluations, readers.values(), profile)
    ):
        return
    if not all(flow.can_move(position, k) for k in readers):
        return
    source = flow.makers.get(maker.inputs[0].value) if maker.inputs else None
    follows_primitive = source is not None and not is_formula(flow.node(source))
    # Only a GPU reads whole words across the grain as fast as it transposes them.
    is_slow = transposes(maker, profile) and not (profile.gpu and maker.out.layout.dtype.itemsize >= 4)
    if (is_slow and not follows_primitive) or not all(
        pays_to_join(maker, x, profile) for x in formulas.values()
    ):
        return
    longer = {}
    for k, node in formulas.items():
        found = inlined(node, maker)
        if found is None or not flow.is_safe(node, found):
            return
        longer[k] = found
    for k, found in longer.items():
        flow.replace(k, found)
    if others:
        prologues[position] = loaded / size
    else:
        flow.replace(position, None)


def _takes_prologue(node: Node, maker: Node) -> bool:
    source, *rest = node.inputs
    is_only_first = source.value == maker.out.value and all(x.value != source.value for x in rest)
    return node.primitive.takes_prologue and is_only_first and not maker.primitive.request.maps


def inlined(node: Node, maker: Node) -> Node | None:
    """The formula, computing the maker's elements where it reads them. None if it cannot, or is too long."""
    found = _inlined(node, maker)
    shape = maker.out.layout.shape
    if found is None and maker.primitive.request.maps and math.prod(shape) == node.out.layout.size:
        other = reshaped(node, shape)  # as after a roll of the flattened array
        found = other and _inlined(other, maker)
    if found is None:
        return None
    formula = found.primitive.request
    terms = formula.term.walk()
    if formula.maps and POSITION in terms:  # each box would count its own elements
        return None
    is_short = len(found.inputs) <= MOST_INPUTS and len(terms) <= MOST_TERMS
    return found if is_short and box_count([one for one in formula.maps if one]) <= MOST_BOXES else None


def _inlined(node: Node, maker: Node) -> Node | None:
    formula, own = node.primitive.request, reads_of(node)
    numbers: dict[tuple[Read, bool], int] = {}
    replacements = {}
    for x in formula.term.inputs():
        read = own[int(x.value)]
        if read[0].value != maker.out.value:
            replacements[x] = _numbered(x, read, formula, numbers)
            continue
        seen = None if x.op is Special.TABLE else seen_through(maker, read, formula.shape)
        if seen is None:
            return None
        term = maker.primitive.request.term
        replacements[x] = term.replacing(
            {y: _numbered(y, seen[int(y.value)], formula, numbers) for y in term.inputs()}
        )
    return with_reads(
        node, formula._replace(term=formula.term.replacing(replacements)), [x for x, _ in numbers]
    )


def _numbered(x: Term, read: Read, formula: Formula, numbers: dict[tuple[Read, bool], int]) -> Term:
    """Each view is read once, however often the formulas name it."""
    (ref, index_map), is_table = read, x.op is Special.TABLE
    if not (index_map or is_table or ref.layout.immediate):
        ref = ref._replace(layout=simplest(ref.layout, formula.shape))
    return x.numbered(numbers.setdefault(((ref, index_map), is_table), len(numbers)))


def with_reads(node: Node, formula: Formula, reads: Sequence[Read]) -> Node:
    maps = tuple([index_map for _, index_map in reads])
    primitive = Elementwise(formula._replace(maps=maps if any(maps) else ()))
    return Node(primitive, tuple([x for x, _ in reads]), node.out, node.overlapping)
