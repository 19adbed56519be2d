"""Reductions over the same rows, and the formulas around them, as one node."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Sequence

from clarray_ops.arguments.common import Shape
from clarray_ops.arguments.formulas import POSITION, Formula, Special, Term, input_term
from clarray_ops.core.formulas import operations
from clarray_ops.dispatch.config import profile_of
from clarray_ops.dispatch.fusion.dataflow import Dataflow, is_formula
from clarray_ops.dispatch.fusion.inlining import MOST_TERMS
from clarray_ops.dispatch.fusion.joining import is_planned
from clarray_ops.dispatch.fusion.views import seen_through, simplest
from clarray_ops.dispatch.graph import Node, Ref
from clarray_ops.primitives.map import Elementwise
from clarray_ops.primitives.map.formulas import MOST_INPUTS
from clarray_ops.primitives.reduce import Reduce
from clarray_ops.primitives.rowwise import RowFormula, Rowwise
from clarray_ops.primitives.rowwise.folds import folded
from clarray_ops.primitives.rowwise.planner import distinct_bytes
from clarray_ops.primitives.rowwise.softmax import Softmax
from clarray_ops.runtime.streams import Stream

MOST_NODES = 16  # that one takes in, which bounds the time of a long chain of normalisations


def join_rows(flow: Dataflow, stream: Stream, prologues: Collection[int]) -> None:
    """From the last node to the first, each takes in all that it can. It may repeat the `prologues`."""
    if not any(node and isinstance(node.primitive, Reduce | Softmax) for node in flow.nodes):
        return
    for position in reversed(range(len(flow.nodes))):
        node = flow.nodes[position]
        if node is None or node.overlapping or node.out.layout.dtype != node.primitive.request.dtype:
            continue
        for frame, axes in dict.fromkeys(_frames(flow, node)):
            region = _Region(flow, position, frame, axes, prologues)
            joined = region.grown()
            if (
                joined
                and region.pays(joined, stream)
                and flow.is_safe(node, joined)
                and is_planned(stream, joined)
            ):
                flow.replace(position, joined)
                for source in sorted(region.taken, reverse=True):
                    if not flow.readers[flow.node(source).out.value]:
                        flow.replace(source, None)
                break


def _is_plain_formula(node: Node) -> bool:
    request = node.primitive.request
    return is_formula(node) and not request.maps and POSITION not in request.term.walk()


def _maker(flow: Dataflow, x: Ref) -> Node | None:
    return flow.nodes[flow.makers[x.value]] if x.value in flow.makers else None


def _frame_of(node: Node) -> tuple[Shape, Shape]:
    """The shape that a reduction or a softmax reads, and the axes of its rows."""
    shape = node.inputs[0].layout.shape
    return shape, tuple([k for k in node.primitive.request.axes if shape[k] != 1])


def _lengths(node: Node) -> Shape:
    shape, axes = _frame_of(node)
    return tuple([shape[k] for k in axes])


def _frames(flow: Dataflow, node: Node) -> Iterator[tuple[Shape, Shape]]:
    """Each shape over which the node might be computed, and the axes of its rows."""
    shape = node.out.layout.shape
    if isinstance(node.primitive, Reduce | Softmax) and _may_take_in(flow, node):
        yield _frame_of(node)
    for k, x in enumerate(node.inputs if _is_plain_formula(node) else ()):
        maker = _maker(flow, x)
        if maker and isinstance(maker.primitive, Softmax) and maker.out.layout.shape == shape:
            yield _frame_of(maker)
        lengths = _lengths_behind(flow, x)
        if lengths and k not in node.primitive.request.term.tables():
            strides = x.layout.broadcast_to(shape).strides
            axes = tuple([axis for axis, n in enumerate(shape) if n > 1 and not strides[axis]])
            if not axes:
                yield (*shape, *lengths), tuple(range(len(shape), len(shape) + len(lengths)))
            elif tuple([shape[axis] for axis in axes]) == lengths:
                yield shape, axes


def _may_take_in(flow: Dataflow, node: Node) -> bool:
    makers = [_maker(flow, x) for x in node.inputs]
    return any(maker and (is_formula(maker) or isinstance(maker.primitive, Softmax)) for maker in makers)


def _lengths_behind(flow: Dataflow, x: Ref, depth: int = 2) -> Shape:
    """Of the rows of the reduction that makes it, or that a formula makes it of, element by element."""
    maker = _maker(flow, x)
    if maker and isinstance(maker.primitive, Reduce):
        return _lengths(maker)
    if not (maker and depth and is_formula(maker)):
        return ()
    alike = [y for y in maker.inputs if y.layout.size == maker.out.layout.size]
    return next(filter(None, [_lengths_behind(flow, y, depth - 1) for y in alike]), ())


class _Region:
    """A node, and those before it that can be computed over its frame, each element once."""

    def __init__(
        self, flow: Dataflow, root: int, frame: Shape, axes: Shape, prologues: Collection[int]
    ) -> None:
        self._flow, self._root, self._frame, self._axes, self._prologues = flow, root, frame, axes, prologues
        self._lengths = tuple([frame[k] for k in axes])
        self._of_rows = tuple([1 if k in axes else n for k, n in enumerate(frame)])
        self._most = MOST_NODES
        self._left: set[int] = set()  # the nodes that stay as they are
        self.taken: set[int] = set()
        self._terms: dict[Ref, Term] = {}
        self._inputs: dict[tuple[Ref, bool], int] = {}

    def grown(self) -> Node | None:
        """With fewer nodes, as long as it is too large for a kernel."""
        node = self._flow.node(self._root)
        if not self._axes or 0 in self._frame or not node.out.layout.aligned:
            return None
        while self._most:
            self.taken, self._terms, self._inputs = set(), {}, {}
            term, out = self._of_root(node)
            if term is None:
                break
            if len(self._inputs) > MOST_INPUTS or len(term.walk()) > MOST_TERMS:
                self._most = len(self.taken) // 2
            elif needed := self._needed():
                self._left |= needed
            else:
                name, shape = node.primitive.request.name, out.layout.shape
                request = RowFormula(name, shape, term.dtype, term, self._frame, self._axes)
                return Node(Rowwise(request), tuple([x for x, _ in self._inputs]), out)
        return None

    def _needed(self) -> set[int]:
        """The nodes that it has taken in, but whose results must be stored anyway."""
        flow, inside = self._flow, {*self.taken, self._root}
        values, read = {k: flow.node(k).out.value for k in self.taken}, {x.value for x, _ in self._inputs}
        staying = {k for k, value in values.items() if value in read or flow.readers[value] - inside}
        # A prologue is computed again for its other readers, from inputs that must be there.
        stored = {k for k in staying if k not in self._prologues or values[k] in read}
        return stored | {k for k, value in values.items() if flow.readers[value] & staying}

    def pays(self, joined: Node, stream: Stream) -> bool:
        """A reduction's own kernels take a formula before it and one after it, which may be all there is."""
        nodes = [self._flow.node(k) for k in (*self.taken, self._root)]
        reductions = [node for node in nodes if not is_formula(node)]
        if len(reductions) != 1 or joined.out.layout.shape == self._frame:
            return bool(reductions and self.taken)
        source, *masks = reductions[0].inputs
        if not any(self._flow.makers.get(x.value) in self.taken for x in (source, *masks)):
            return False
        profile, size = profile_of(stream), source.layout.size
        largest = max([distinct_bytes(x.layout) // x.layout.dtype.itemsize for x in joined.inputs], default=0)
        # They read a broadcast operand lane by lane, and a mask only from memory.
        if masks or 2 * largest <= size:
            return size > profile.tuning.always_fused
        # On a GPU they are also slower beside a long formula or a count of numbers. But a spread takes them
        # one round, and here two.
        request = reductions[0].primitive.request
        if (
            not profile.gpu
            or request.op in ("var", "std", "norm")
            or source.layout.nbytes <= profile.launch_bytes
        ):
            return False
        work = sum([operations(node.primitive.request.term) for node in nodes if is_formula(node)])
        return bool(request.skips_nan) or work >= profile.tuning.rowwise_heavy_operations

    def _of_root(self, node: Node) -> tuple[Term | None, Ref]:
        out = node.out.layout
        if isinstance(node.primitive, Reduce):
            strides = iter([stride for n, stride in zip(out.shape, out.strides, strict=True) if n > 1])
            kept = out.viewed(self._of_rows, tuple([next(strides) if n > 1 else 0 for n in self._of_rows]), 0)
            return self._reduced(node, node.inputs), node.out._replace(layout=kept)
        if isinstance(node.primitive, Softmax):
            return self._computed(node, node.inputs), node.out
        added, tables = len(self._frame) - len(out.shape), node.primitive.request.term.tables()

        def widened(x: Ref) -> Ref:
            strides = x.layout.broadcast_to(out.shape).strides + (0,) * added
            return x._replace(layout=x.layout.viewed(out.shape + (1,) * added, strides, 0))

        views = [x if x.layout.immediate or k in tables else widened(x) for k, x in enumerate(node.inputs)]
        return self._computed(node, views), widened(node.out)

    def _computed(self, node: Node, views: Sequence[Ref]) -> Term:
        own = node.primitive
        term: Term = (own.as_rows(views[0].layout.dtype) if isinstance(own, Softmax) else own.request).term
        return term.replacing(
            {
                x: x.numbered(self._inputs.setdefault((views[int(x.value)], True), len(self._inputs)))
                if x.op is Special.TABLE
                else self._term(views[int(x.value)])
                for x in term.inputs()
            }
        )

    def _reduced(self, node: Node, views: Sequence[Ref]) -> Term | None:
        return _folded(node, *map(self._term, views)) if _has_folds(node) else None

    def _term(self, x: Ref) -> Term:
        """For a view that broadcasts to the frame."""
        if not x.layout.immediate:
            x = x._replace(layout=simplest(x.layout, self._frame))
        if x not in self._terms:
            self._terms[x] = self._taken_in(x) or input_term(
                self._inputs.setdefault((x, False), len(self._inputs)), x.layout.dtype
            )
        return self._terms[x]

    def _taken_in(self, x: Ref) -> Term | None:
        flow, source = self._flow, self._flow.makers.get(x.value)
        if source is None or source in self._left or not flow.can_move(source, self._root):
            return None
        if source not in self._prologues and max(flow.readers[x.value]) > self._root:
            return None
        maker, is_constant = flow.node(source), all(x.layout.shape[k] == 1 for k in self._axes)
        shape = self._of_rows if is_constant else self._frame
        if (
            maker.out.layout.size != math.prod(shape)
            or x.layout.shape != shape
            or len(self.taken) >= self._most
        ):
            return None
        if _is_plain_formula(maker):
            if (reads := seen_through(maker, (x, None), shape)) is None:
                return None
            self.taken.add(source)
            return self._computed(maker, [view for view, _ in reads])
        if isinstance(maker.primitive, Softmax):
            is_whole = x.coincides(maker.out) and x.layout.dtype == maker.out.layout.dtype
            if not is_whole or _frame_of(maker) != (self._frame, self._axes):
                return None
            self.taken.add(source)
            return self._computed(maker, maker.inputs)
        is_fold = is_constant and _has_folds(maker) and _lengths(maker) == self._lengths
        if not is_fold or (views := self._rows_of(maker, x)) is None:
            return None
        self.taken.add(source)
        return self._reduced(maker, views)

    def _rows_of(self, maker: Node, x: Ref) -> list[Ref] | None:
        """The inputs of a reduction over the frame, where `x` is its result.

        The rows' first elements are seen as a formula's inputs would be, and the rows follow from there.
        """
        request, whole = maker.primitive.request, maker.inputs[0].layout.shape
        layouts = [y.layout.broadcast_to(whole) for y in maker.inputs]
        kept = [k for k in range(len(whole)) if k not in request.axes or len(request.shape) == len(whole)]
        firsts = tuple([
            y._replace(layout=own.viewed(request.shape, tuple([own.strides[k] for k in kept]), 0))
            for y, own in zip(maker.inputs, layouts, strict=True)
        ])  # fmt: skip
        copy = Formula(request.name, request.shape, request.dtype, input_term(0, layouts[0].dtype))
        reads = seen_through(Node(Elementwise(copy), firsts, maker.out), (x, None), self._of_rows)
        if reads is None:
            return None
        views = []
        for (first, _), own in zip(reads, layouts, strict=True):
            along = dict(
                zip(self._axes, [own.strides[k] for k in request.axes if whole[k] != 1], strict=True)
            )
            strides = tuple([along.get(k, stride) for k, stride in enumerate(first.layout.strides)])
            views.append(first._replace(layout=first.layout.viewed(self._frame, strides, 0)))
        return views


def _has_folds(node: Node) -> bool:
    if not isinstance(node.primitive, Reduce):
        return False
    return _folded(node, *[input_term(k, y.layout.dtype) for k, y in enumerate(node.inputs)]) is not None


def _folded(node: Node, x: Term, *masks: Term) -> Term | None:
    return folded(node.primitive.request, x, masks[0] if masks else None, math.prod(_lengths(node)))
