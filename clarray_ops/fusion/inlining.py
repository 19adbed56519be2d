"""Making one formula of two, where one reads a view of the other's result."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from clarray_ops.arguments.common import Shape, broadcasts_to
from clarray_ops.arguments.formulas import POSITION, Formula, Term, input_term
from clarray_ops.core.layout import Layout, Space
from clarray_ops.dispatch.formulas import MAP
from clarray_ops.fusion.steps import Ref, Step, Value
from clarray_ops.primitives.map.formulas import MOST_INPUTS

MOST_TERMS = 256  # a longer formula takes too long to build


def with_inputs_inlined(step: Step, makers: Mapping[Value, Step]) -> Step:
    """`makers` has the steps that may be computed again here."""
    for x in step.inputs:
        maker = makers.get(x.value) if isinstance(x, Ref) else None
        if maker is not None and isinstance(maker.request, Formula):
            step = _inlined(step, x, maker) or step
    return step


def with_distinct_inputs(step: Step) -> Step:
    """Each view is read once, and none that the formula does not use."""
    return _spliced(step, None, step)


def _inlined(step: Step, ref: Ref, maker: Step) -> Step | None:
    seen = seen_through(maker, ref, step.request.shape)
    longer = seen and _spliced(step, ref, seen)._replace(operation=MAP)
    fits = longer and len(longer.inputs) <= MOST_INPUTS and len(_term(longer).walk()) <= MOST_TERMS
    return longer if fits else None


def _spliced(step: Step, ref: Ref | None, part: Step) -> Step:
    """With the formula of `part` in place of each input that is `ref`."""
    inputs: dict[Ref | int, Any] = {}

    def renumbered(x: Term, given: Any) -> Term:
        key = given if isinstance(given, Ref) else id(given)  # or a scalar's value would decide what is built
        inputs.setdefault(key, given)
        return input_term(list(inputs).index(key), x.dtype)

    def replacement(x: Term) -> Term:
        given = step.inputs[int(x.value)]
        if not isinstance(given, Ref) or given != ref:
            return renumbered(x, given)
        term = _term(part)
        return term.replacing({y: renumbered(y, part.inputs[int(y.value)]) for y in term.inputs()})

    assert isinstance(step.request, Formula)
    term = _term(step).replacing({x: replacement(x) for x in _term(step).inputs()})
    return step._replace(request=step.request._replace(term=term), inputs=tuple(inputs.values()))


def _term(step: Step) -> Term:
    assert isinstance(step.request, Formula)
    return step.request.term


def seen_through(maker: Step, ref: Ref, shape: Shape) -> Step | None:
    """The formula for a view of the maker's result, broadcast to `shape`: the same, of views of its inputs.

    None if one of those would have no strides, as after a reshape that joins axes which a broadcast parts.
    """
    formula, made = maker.request, maker.out.layout
    assert isinstance(formula, Formula)
    view = ref.layout.broadcast_to(shape)
    if view.dtype != made.dtype or ref.shift % made.dtype.itemsize or not view.aligned:
        return None
    if POSITION in formula.term.walk() and (view != made or ref.shift):
        return None
    arrays = [x for x in maker.inputs if isinstance(x, Ref)]
    forms = [made.strides, *(x.layout.broadcast_to(formula.shape).strides for x in arrays)]
    space = Space.over(formula.shape, *forms).in_memory_order()

    start, moves = _coordinates(space, ref.shift), [_coordinates(space, stride) for stride in view.strides]
    for k, axis in enumerate(space.axes):
        reaches = [(n - 1) * move[k] for n, move in zip(shape, moves, strict=True)]
        lowest, highest = (start[k] + sum(r for r in reaches if r * sign > 0) for sign in (-1, 1))
        if lowest < 0 or highest >= axis.size:
            return None

    def moved(x: Ref) -> Ref:
        form = 1 + arrays.index(x)
        shift, *strides = (
            sum(c * a.strides[form] for c, a in zip(at, space.axes, strict=True)) for at in (start, *moves)
        )
        return _simplest(Ref.of(x.value, Layout(shape, tuple(strides), x.layout.dtype), x.shift + shift))

    inputs = tuple([moved(x) if isinstance(x, Ref) else x for x in maker.inputs])
    return maker._replace(request=formula._replace(shape=shape), inputs=inputs)


def _coordinates(space: Space, distance: int) -> list[int]:
    """The steps along each axis that move the first form so far. That form has no gaps."""
    sign, found = (1 if distance >= 0 else -1), []
    for axis in reversed(space.axes):
        steps, distance = divmod(abs(distance), axis.strides[0])
        found.append(sign * steps)
    return found[::-1]


def _simplest(ref: Ref) -> Ref:
    """The whole value, if broadcasting makes that the same."""
    whole, shape = Ref.of(ref.value), ref.layout.shape
    fits = broadcasts_to(whole.layout.shape, shape)
    return whole if fits and not ref.shift and whole.layout.broadcast_to(shape) == ref.layout else ref
