"""Computing a formula inside those that read it, where that pays."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence

from clarray_ops.arguments.formulas import Formula, Special, Term
from clarray_ops.core.formulas import operations
from clarray_ops.core.layout import Space
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.dispatch.fusion.dataflow import Dataflow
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


def is_formula(node: Node) -> bool:
    return isinstance(node.primitive, Elementwise)


def transposed_formulas(flow: Dataflow, profile: DeviceProfile) -> list[tuple[int, int]]:
    """Each formula that a large copy transposes, and that copy, whose kernels are faster than a formula's."""
    found, tuning = [], profile.tuning
    for position, node in enumerate(flow.nodes):
        if not (node and is_formula(node) and node.primitive.request.term.op is Special.INPUT):
            continue
        source, out = node.inputs[0], node.out.layout
        maker = flow.makers.get(source.value)
        if maker is None or node.primitive.request.maps or not is_formula(flow.node(maker)):
            continue
        space = Space.over(out.shape, out.steps, source.layout.broadcast_to(out.shape).steps)
        is_far = (
            abs(space.in_memory_order().fastest.strides[1]) * out.dtype.itemsize >= tuning.scattered_bytes
        )
        if is_far and out.nbytes > tuning.launch_bytes_per_unit * profile.compute_units:
            found.append((maker, position))
    return found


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
    if evaluations > size and not (repeating and _pays(maker, evaluations, len(readers), profile)):
        return
    if not all(flow.can_move(position, k) for k in readers):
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


def _pays(maker: Node, evaluations: float, readers: int, profile: DeviceProfile) -> bool:
    """Whether computing it so often, for that many launches, costs less than a launch that stores it."""
    tuning, made = profile.tuning, maker.out.layout
    work = (evaluations - made.size) * operations(maker.primitive.request.term) / tuning.operations_per_byte
    # Views of one value share its cache lines, so each launch reads each value once.
    inputs = sum(
        {x.value: min(x.layout.nbytes, made.size * x.layout.dtype.itemsize) for x in maker.inputs}.values()
    )
    spared = (1 + readers) * made.nbytes + profile.launch_bytes
    return work + (readers - 1) * inputs <= spared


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
    is_short = len(found.inputs) <= MOST_INPUTS and len(formula.term.walk()) <= MOST_TERMS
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
