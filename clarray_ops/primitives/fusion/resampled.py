"""A resampling whose last pass applies a formula to what it would have written, and may reduce that."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from clarray_ops.arguments.resampling import Resampling
from clarray_ops.core.layout import Space, packed_strides
from clarray_ops.core.schedule import Launch, Macros, Schedule, View
from clarray_ops.errors import UnsupportedError
from clarray_ops.primitives.fusion import Epilogue, Fusion
from clarray_ops.primitives.fusion.folds import Axes, plan_fold
from clarray_ops.primitives.fusion.inlined import (
    Inlined,
    Operand,
    attached,
    check_room,
    map_of,
    space_of,
    steps_of,
)
from clarray_ops.primitives.fusion.numbering import Numbering
from clarray_ops.primitives.resample.arithmetic import arithmetic_of
from clarray_ops.primitives.resample.chain import Chain
from clarray_ops.primitives.resample.planner import is_lookup
from clarray_ops.primitives.resample.variants import eligible_variants

TARGET, POSITION, FIRST_INPUT = 1, 2, 3  # forms, after the place


def plan(schedule: Schedule, fusion: Fusion, *operands: View) -> None:
    epilogue, resampling = fusion.epilogue, fusion.primitive.request
    assert epilogue
    (_, (source,), inputs), target = fusion.split(operands[:-1]), operands[-1]
    formula, (made, seen, _) = epilogue.formula, epilogue.intermediate
    if "c" in (source.layout.dtype.kind, made.dtype.kind, formula.dtype.kind, fusion.dtype.kind):
        raise UnsupportedError("complex numbers are resampled as pairs")
    inputs.insert(0, View(target.slot, seen))
    places = Numbering.of(made, _space(epilogue, inputs, target))

    def inlined(places: Numbering, target_places: Space | None = None) -> Inlined:
        maps = [
            Operand(x, map_of(places.space, FIRST_INPUT + k)) if k else None for k, x in enumerate(inputs)
        ]
        written = Operand(target, map_of(target_places or places.space, TARGET))
        return Inlined(formula.term, maps, made.dtype, written)

    # The passes are planned as if alone, since another variant may add the taps up in another order. The
    # last gets the result's memory for the addresses of its output, which it does not write.
    start = len(schedule.launches)
    chain = Chain(schedule, resampling, source, View(target.slot, made))
    chain.run()
    own_macros = _exact_lookup(resampling, source, len(schedule.launches) - start)
    alone, after = schedule.launches.pop(), inlined(places)
    wide = alone.wide or schedule.is_wide(after.reach)
    check_room(schedule.profile, wide, after, target_rank=len(formula.shape))

    libraries = ""
    if epilogue.reduction is None:
        launch, places = _in_the_targets_order(schedule, chain, alone, places)
        after = inlined(places)
    else:
        axes = _reduced_axes(resampling, epilogue, places)
        fold = plan_fold(schedule, chain, alone, places, axes, epilogue, wide)
        launch, after, libraries = fold.launch, inlined(fold.places, fold.target_places), fold.libraries
    launch = replace(launch, wide=wide, macros={**launch.macros, **own_macros})
    schedule.launches.append(attached(launch, schedule.profile, None, after, libraries=libraries))


def _space(epilogue: Epilogue, inputs: Sequence[View], target: View) -> Space:
    shape, steps = epilogue.formula.shape, list(target.layout.steps)
    axes = epilogue.reduction.axes if epilogue.reduction else ()
    if len(steps) < len(shape):
        for axis in axes:
            steps.insert(axis, 0)
    positions = dict(zip(axes, packed_strides([shape[axis] for axis in axes]), strict=True))
    read = steps_of(epilogue.formula, inputs)
    forms = [
        read[0],
        tuple([0 if axis in axes else step for axis, step in enumerate(steps)]),
        tuple([positions.get(axis, 0) for axis in range(len(shape))]),
        *read,
    ]
    return space_of(shape, forms, epilogue.intermediate.shift)


def _exact_lookup(request: Resampling, source: View, passes: int) -> Macros:
    """Alone, nearest is a copy. One tap of weight 1 gives the same, where a float holds every value."""
    if not is_lookup(request, source.layout.dtype):
        return {}
    if passes > 1 or any(x.kind in "iu" and x.itemsize == 8 for x in (source.layout.dtype, request.dtype)):
        raise UnsupportedError("the lookup is not one exact pass")
    return {"NO_SUM": "(-0.0f)"}


def _in_the_targets_order(
    schedule: Schedule, chain: Chain, alone: Launch, places: Numbering
) -> tuple[Launch, Numbering]:
    """The same pass with whole runs of the target in its vectors, if that changes no bit."""
    turned = places.ordered(lambda axis: abs(places.stride(axis, TARGET)))
    if turned is None or turned.layout == places.layout:
        return alone, places
    launcher = eligible_variants(chain.last_pass(turned.layout)).get(alone.variant)
    if launcher is None:
        return alone, places
    launcher()
    launch, wanted = schedule.launches.pop(), arithmetic_of(alone)
    return (launch, turned) if wanted is not None and arithmetic_of(launch) == wanted else (alone, places)


def _reduced_axes(resampling: Resampling, epilogue: Epilogue, places: Numbering) -> Axes:
    """The axes of the resampled array that are reduced, and what a step along each adds to the position."""
    assert epilogue.reduction
    if places.pieces is None:
        raise UnsupportedError("the reduced axes are not the array's own")
    counts = epilogue.reduction.op in ("argmax", "argmin")
    resampled, found = {sampling.axis for sampling in resampling.samplings}, {}
    for axis, pieces in places.pieces.items():
        if any(piece.strides[POSITION] for piece in pieces):
            step = pieces[0].strides[POSITION]
            if axis in resampled or len(pieces) > 1 or (counts and step < 0):
                raise UnsupportedError("a reduced axis is resampled, cut or reversed")
            found[axis] = step * counts
    return found
