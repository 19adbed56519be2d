"""A formula for a view of another's result: the same terms, of views of its inputs."""

from __future__ import annotations

from clarray_ops.arguments.common import Shape
from clarray_ops.arguments.formulas import POSITION, IndexMap, Run
from clarray_ops.core.layout import Layout, Space
from clarray_ops.core.ordering import reshaped_strides
from clarray_ops.dispatch.graph import Node, Ref
from clarray_ops.primitives.map import Elementwise
from clarray_ops.primitives.map.index_maps import composed

Read = tuple[Ref, IndexMap | None]  # how a formula reads an input


def reads_of(node: Node) -> list[Read]:
    return list(zip(node.inputs, node.primitive.request.maps or [None] * len(node.inputs), strict=True))


def seen_through(maker: Node, read: Read, shape: Shape) -> list[Read] | None:
    """How a formula of that shape reads the maker's inputs, if it is to compute what `read` would give it.

    None if one of them would have no strides, as after a reshape that joins axes which a broadcast parts.
    """
    (ref, outer), formula, made = read, maker.primitive.request, maker.out.layout
    view = ref.layout if outer else ref.layout.broadcast_to(shape)
    if view.dtype != made.dtype or not view.aligned or ref.shift % made.dtype.itemsize:
        return None
    if POSITION in formula.term.walk() and (view[:2] != made[:2] or ref.shift or outer):
        return None
    tables, reads = formula.term.tables(), reads_of(maker)
    plain = [k for k, (x, inner) in enumerate(reads) if not (inner or x.layout.immediate or k in tables)]
    strides = [reads[k][0].layout.broadcast_to(formula.shape).strides for k in plain]
    # With index maps no axes may be joined, so each gets a form that counts along it.
    rank = len(formula.shape) if formula.maps else 0
    counters = [tuple([int(axis == k) for axis in range(rank)]) for k in range(rank)]
    space = Space.over(formula.shape, made.strides, *strides, *counters).in_memory_order()
    start, moves = _coordinates(space, ref.shift), [_coordinates(space, stride) for stride in view.strides]
    for k, axis in enumerate(space.axes):
        reaches = [(n - 1) * move[k] for n, move in zip(view.shape, moves, strict=True)]
        lowest, highest = (start[k] + sum(r for r in reaches if r * sign > 0) for sign in (-1, 1))
        if lowest < 0 or highest >= axis.size:
            return None

    def form(number: int) -> list[int]:
        """At the view's first element, and then what a step along each of its axes adds."""
        return [
            sum(c * a.strides[number] for c, a in zip(at, space.axes, strict=True)) for at in (start, *moves)
        ]

    found, along = list(reads), [form(1 + len(plain) + axis) for axis in range(rank)]
    for number, k in enumerate(plain, 1):
        x, (shift, *steps) = reads[k][0], form(number)
        found[k] = Ref(x.value, x.layout.viewed(view.shape, tuple(steps), shift), x.shift + shift), outer
    for k, (x, inner) in enumerate(reads):
        if inner:
            if (mapped := _mapped(x, inner, along, view.shape, outer)) is None:
                return None
            found[k] = mapped
    return found


def _mapped(
    x: Ref, inner: IndexMap, along: list[list[int]], shape: Shape, outer: IndexMap | None
) -> Read | None:
    """`along` has the maker's coordinates as forms. None unless the view only slices and transposes."""
    source, is_scalar = x.layout, x.layout.immediate
    lengths, strides = [1] * len(shape), [0] * len(shape)
    runs: list[tuple[Run, ...]] = [(Run(n, int(is_scalar), 0),) for n in shape]
    shift, is_inside, taken = 0, True, set[int]()
    for axis, (start, *steps) in enumerate(along):
        moving = [k for k, step in enumerate(steps) if step]
        if len(moving) > 1 or taken.intersection(moving) or not shape:
            return None
        taken.update(moving)
        if not moving:
            at = composed(inner[axis], [Run(1, start, 0)])[0].start
            shift, is_inside = shift + (0 if is_scalar else at * source.strides[axis]), is_inside and bool(at)
            continue
        (k,) = moving
        runs[k] = composed(inner[axis], [Run(shape[k], start, steps[k])])
        if not is_scalar:
            lengths[k], strides[k] = source.shape[axis], source.strides[axis]
    if is_scalar and not is_inside:
        runs[0] = (Run(shape[0], 0, 0),)
    if outer:
        runs = [composed(own, theirs) for own, theirs in zip(runs, outer, strict=True)]
    if not is_scalar:
        x = Ref(x.value, source.viewed(tuple(lengths), tuple(strides), shift), x.shift + shift)
    return x, tuple(runs)


def _coordinates(space: Space, distance: int) -> list[int]:
    """The steps along each axis that move the first form so far. That form has no gaps."""
    sign, found = (1 if distance >= 0 else -1), []
    for axis in reversed(space.axes):
        steps, distance = divmod(abs(distance), axis.strides[0])
        found.append(sign * steps)
    return found[::-1]


def reshaped(node: Node, shape: Shape) -> Node | None:
    """The same formula over another shape of as many elements, if every operand has a view of that."""
    formula, refs = node.primitive.request, []
    if formula.maps:
        return None
    tables = formula.term.tables()
    for k, x in enumerate((*node.inputs, node.out)):
        if x.layout.immediate or k in tables:
            refs.append(x)
            continue
        strides = reshaped_strides(x.layout.broadcast_to(formula.shape), shape)
        if strides is None:
            return None
        refs.append(x._replace(layout=x.layout.viewed(shape, strides, 0)))
    return Node(Elementwise(formula._replace(shape=shape)), tuple(refs[:-1]), refs[-1], node.overlapping)


def simplest(layout: Layout, shape: Shape) -> Layout:
    """The one way to write an operand that broadcasts to that shape."""
    strides = layout.broadcast_to(shape).strides
    return layout.viewed(
        tuple([n if stride else 1 for n, stride in zip(shape, strides, strict=True)]), strides, 0
    )
