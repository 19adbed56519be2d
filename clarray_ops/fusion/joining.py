"""Choosing which steps become one request."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NoReturn, TypeAlias

from clarray_ops.arguments.formulas import Formula, input_term
from clarray_ops.arguments.reductions import Reduction
from clarray_ops.arguments.resampling import Resampling
from clarray_ops.core.fusion import Intermediate, ReducedFormula, ResampledFormula
from clarray_ops.core.layout import Layout
from clarray_ops.dispatch.calls import Operation
from clarray_ops.dispatch.device import DeviceCall
from clarray_ops.dispatch.formulas import MAP
from clarray_ops.errors import UnsupportedError
from clarray_ops.fusion.inlining import seen_through, with_distinct_inputs, with_inputs_inlined
from clarray_ops.fusion.steps import Ref, Step, Value
from clarray_ops.primitives import entries

Makers: TypeAlias = Mapping[Value, Step]


def _no_reference(request: Any, *_: Any) -> NoReturn:
    raise UnsupportedError(f"{request.name}: the device refused a fused step that it had accepted")


_REDUCED = Operation(entries.reduced_formula, _no_reference, immediates=True)
_RESAMPLED = Operation(entries.resampled_formula, _no_reference, immediates=True)


def joined(steps: Sequence[Step], wanted: Collection[Value], *, building: bool) -> list[Step]:
    """Fewer steps that give the same values of `wanted`. With `building`, their kernels are prepared."""
    planned = _joined(steps, wanted, building=False)
    hooked = [step for step in planned if step.operation in (_REDUCED, _RESAMPLED)]
    if not building or all(_is_supported(step, building=True) for step in hooked):
        return planned
    return _joined(steps, wanted, building=True)  # which builds the kernels on the way to each, too


def _joined(steps: Sequence[Step], wanted: Collection[Value], *, building: bool) -> list[Step]:
    kept = {*wanted, *(step.out.value for step in steps if step.changes)}
    kept.update(value for step in steps if not _can_absorb(step) for value in step.read)

    def inline(step: Step, makers: Makers) -> Step:
        if not isinstance(step.request, Formula):
            return step
        step = with_distinct_inputs(step)
        longer = with_inputs_inlined(step, makers)
        return (
            longer
            if longer is step or step.out.value.stream.compiler.profile.float64 or fits(longer)
            else step
        )

    def fits(step: Step) -> bool:
        return _is_supported(step, building)

    steps = _swept(steps, wanted, kept, inline)
    readers = Counter(value for step in steps for value in set(step.read))

    def hook(step: Step, makers: Makers) -> Step:
        found = _candidates(step, makers, {value for value in step.read if readers[value] == 1})
        return next(filter(fits, found), step)

    return _swept(steps, wanted, kept, hook)


def _can_absorb(step: Step) -> bool:
    return isinstance(step.request, Formula) or step.operation.engine is entries.reduce


def _swept(
    steps: Sequence[Step],
    wanted: Collection[Value],
    kept: Collection[Value],
    change: Callable[[Step, Makers], Step],
) -> list[Step]:
    """Each step changed, given the earlier ones that it may take in; then those that are still needed."""
    changed: list[Step] = []
    makers: dict[Value, Step] = {}
    for given in steps:
        stream = given.out.value.stream
        near = {value: makers[value] for value in given.read if value in makers and value.stream is stream}
        changed.append(step := change(given, near) if given.out.layout.size else given)
        if step.changes:  # perhaps of what an earlier step reads, which therefore cannot run later
            makers.clear()
        elif (
            step.out.value not in kept
            and step.out.layout.size
            and step.request.dtype == step.out.layout.dtype
        ):
            makers[step.out.value] = step

    needed, left = set(wanted), []
    for step in reversed(changed):
        if step.changes or step.out.value in needed:
            needed.update([*step.read, step.out.value])
            left.append(step)
    return left[::-1]


def _candidates(step: Step, makers: Makers, only_here: Collection[Value]) -> list[Step]:
    """The ways to take in a step before this one. Nothing is resampled twice."""
    if isinstance(step.request, Formula):
        return [
            _after_resampling(step, k, makers[x.value])
            for k, x in enumerate(step.inputs)
            if isinstance(x, Ref) and x.value in only_here and step.read.count(x.value) == 1
            if x.value in makers and isinstance(makers[x.value].request, Resampling) and _is_plain(x)
        ]
    source = step.inputs[0] if _can_absorb(step) else None
    if source is None or source.value not in makers or not source.layout.size or not _is_plain(source):
        return []
    maker, reduction = makers[source.value], step.request
    assert isinstance(reduction, Reduction)
    if isinstance(maker.request, Formula):
        request = ReducedFormula(*reduction[:3], maker.request, _between(source), reduction)
        return [step._replace(operation=_REDUCED, request=request, inputs=maker.inputs + step.inputs[1:])]
    if source.value not in only_here or len(step.inputs) > 1:
        return []
    found = _formula_over(source, maker)
    if found is None:
        return []
    assert isinstance(found.request, ResampledFormula)
    whole = found.request._replace(shape=reduction.shape, dtype=reduction.dtype, reduction=reduction)
    return [step._replace(operation=_RESAMPLED, request=whole, inputs=found.inputs)]


def _formula_over(view: Ref, maker: Step) -> Step | None:
    """A resampling and a formula whose result is that view of the maker's."""
    request, (shape, _, dtype, *_) = maker.request, view.layout
    if isinstance(request, Resampling):
        same = Formula(request.name, shape, dtype, input_term(0, dtype))
        return _after_resampling(Step(MAP, same, (view,), view), 0, maker)
    if not isinstance(request, ResampledFormula) or request.reduction:
        return None
    made, seen, shift = request.between
    between = Value(made, view.value.stream, None, is_made=True)
    inputs = list(maker.inputs)
    source, inputs[request.own] = inputs[request.own], Ref.of(between, seen, shift * made.dtype.itemsize)
    formula = seen_through(maker._replace(request=request.formula, inputs=tuple(inputs)), view, shape)
    resampling = maker._replace(request=request.resampling, inputs=(source,))
    return formula and _after_resampling(formula, request.own, resampling)


def _after_resampling(step: Step, own: int, maker: Step) -> Step:
    formula, resampling = step.request, maker.request
    assert isinstance(formula, Formula)
    assert isinstance(resampling, Resampling)
    request = ResampledFormula(*formula[:3], resampling, _between(step.inputs[own]), formula, own)
    inputs = (*step.inputs[:own], *maker.inputs, *step.inputs[own + 1 :])
    return step._replace(operation=_RESAMPLED, request=request._replace(name=resampling.name), inputs=inputs)


def _is_plain(ref: Ref) -> bool:
    """Whether its elements are the value's own."""
    return ref.layout.dtype == ref.value.layout.dtype and ref.placed.aligned


def _between(ref: Ref) -> Intermediate:
    return Intermediate(ref.value.layout, ref.layout, ref.shift // ref.layout.dtype.itemsize)


def _is_supported(step: Step, building: bool) -> bool:
    layouts = [x.placed if isinstance(x, Ref) else Layout((), (), x.dtype, 0, True) for x in step.inputs]
    out = step.out.placed if step.changes else step.out.value.layout
    call = DeviceCall(step.operation.engine, step.request, tuple(layouts), out)
    try:
        (call.prepare if building else call.schedule)(step.out.value.stream)
    except UnsupportedError:
        return False
    return True
