"""A resampling with a prologue in its first pass, and in its last an epilogue, which may take a crop."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from clarray_ops.arguments.resampling import Resampling
from clarray_ops.core.layout import WORD, Layout, Space, packed_strides
from clarray_ops.core.schedule import Launch, Macros, Schedule, View
from clarray_ops.errors import UnsupportedError
from clarray_ops.primitives.fusion import Epilogue, Fusion
from clarray_ops.primitives.fusion.folds import Axes, Fold, plan_fold
from clarray_ops.primitives.fusion.inlined import (
    Inlined,
    Operand,
    attached,
    check_room,
    inlined_prologue,
    map_of,
    space_of,
    steps_of,
)
from clarray_ops.primitives.fusion.numbering import Numbering
from clarray_ops.primitives.fusion.pixels import by_pixels, reads_pixels, with_width
from clarray_ops.primitives.fusion.resampled_costs import check_cost
from clarray_ops.primitives.resample.arithmetic import arithmetic_of
from clarray_ops.primitives.resample.chain import Chain, Step
from clarray_ops.primitives.resample.conversions import is_lookup
from clarray_ops.primitives.resample.long_axes import long_axis
from clarray_ops.primitives.resample.variants import eligible_variants

TARGET, POSITION, FIRST_INPUT = 1, 2, 3  # forms, after the flat index


def plan(schedule: Schedule, fusion: Fusion, *operands: View) -> None:
    resampling, prologue, epilogue = fusion.primitive.request, fusion.prologue, fusion.epilogue
    resampling = with_width(resampling, prologue, schedule.profile)
    (before, own, after), target = fusion.split(operands[:-1]), operands[-1]
    # An array that is never made gets the result's memory for its addresses, which nothing reads or writes.
    source = _addresses(schedule, target, prologue.intermediate.seen) if prologue else own[0]
    result = View(target.slot, epilogue.intermediate.made) if epilogue else target
    dtypes = [
        source.layout.dtype,
        result.layout.dtype,
        fusion.dtype,
        *([epilogue.formula.dtype] if epilogue else []),
    ]
    if any(dtype.kind == "c" for dtype in dtypes):
        raise UnsupportedError("complex numbers are resampled as pairs")
    if resampling.channel_axis is not None or long_axis(schedule, resampling, source, result):
        raise UnsupportedError("it is resampled in pieces")

    # The passes follow those of the resampling alone, since others may add the taps up in another order.
    whole = Chain(Schedule(schedule.profile, len(operands)), resampling, source, result)
    whole.run()
    if prologue or (epilogue and epilogue.reduction):  # which only the tiles take; their sums are the same
        whole.steps = [_without_sweeps(step) for step in whole.steps]
    own_macros = _exact_lookup(resampling, source, len(whole.steps))
    kept = [range(n) for n in resampling.shape]
    if epilogue:
        after.insert(0, View(target.slot, epilogue.intermediate.seen))
        numbering, kept = Numbering.of(result.layout, _space(epilogue, after, target))
        result = View(target.slot, numbering.layout)
    source, shift = _cropped(
        schedule, source, {k: one for k, one in enumerate(kept) if k not in whole.all_tables}
    )
    chain, start = Chain(schedule, resampling, source, result, whole.all_tables), len(schedule.launches)
    chain.repeat(whole, kept)

    reading = writing = None
    libraries = ""
    if prologue:
        reading = inlined_prologue(prologue, before)
        reading = reading._replace(shift=reading.shift + shift)
        job, folds = chain.steps[0].job, epilogue and epilogue.reduction
        if len(chain.steps) == 1 and not folds and reads_pixels(job, prologue, reading.shift):
            schedule.launches[-1] = by_pixels(job, schedule.launches[-1]) or schedule.launches[-1]
    if epilogue:
        writing, libraries = _plan_epilogue(chain, epilogue, numbering, after, target)
    launches = schedule.launches[start:]
    check_cost(fusion, whole, launches, reading, writing)
    for k, launch in enumerate(launches):
        sides = reading if k == 0 else None, writing if launch is launches[-1] else None
        if any(sides):
            launch = replace(launch, macros={**launch.macros, **own_macros})
            schedule.launches[start + k] = _attached(schedule, fusion, launch, *sides, libraries)


def _without_sweeps(step: Step) -> Step:
    is_sweep = step.launch.variant == "sweeps"
    return step._replace(launch=replace(step.launch, variant="tiles")) if is_sweep else step


def _addresses(schedule: Schedule, memory: View, layout: Layout) -> View:
    """A view whose addresses are as misaligned as the layout says."""
    shift = (layout.misalignment - memory.layout.misalignment) % WORD
    return View(schedule.part(memory, (), (), shift).slot, layout)


def _cropped(schedule: Schedule, view: View, kept: dict[int, range]) -> tuple[View, int]:
    """Also how many elements further on it begins."""
    shape, strides, shift = list(view.layout.shape), list(view.layout.strides), 0
    for axis, one in kept.items():
        shift += one.start * strides[axis]
        shape[axis], strides[axis] = len(one), strides[axis] * one.step
    if tuple(shape) == view.layout.shape:
        return view, 0
    return schedule.part(view, tuple(shape), tuple(strides), shift), shift // view.layout.dtype.itemsize


def _plan_epilogue(
    chain: Chain, epilogue: Epilogue, numbering: Numbering, inputs: Sequence[View], target: View
) -> tuple[Inlined, str]:
    """Replaces the last launch. Also gives the libraries that its reducer needs."""
    schedule = chain.schedule
    alone = schedule.launches.pop()
    if epilogue.reduction is None:
        fold = Fold(*_in_the_targets_order(schedule, chain, alone, numbering))
    else:
        axes = _reduced_axes(chain.request, epilogue, numbering)
        wide = alone.wide or schedule.is_wide(numbering.space.reach)
        fold = plan_fold(schedule, chain, alone, numbering, axes, epilogue, wide)
        fold = fold._replace(launch=replace(fold.launch, wide=wide))
    schedule.launches.append(fold.launch)
    space = fold.numbering.space
    maps = [Operand(x, map_of(space, FIRST_INPUT + k)) if k else None for k, x in enumerate(inputs)]
    written = Operand(target, map_of(fold.target_space or space, TARGET))
    return Inlined(epilogue.formula.term, maps, numbering.layout.dtype, written), fold.libraries


def _attached(
    schedule: Schedule, fusion: Fusion, launch: Launch, prologue: Inlined | None, epilogue: Inlined | None,
    libraries: str,
) -> Launch:  # fmt: skip
    reaches = [one.reach for one in (prologue, epilogue) if one]
    reaches += [fusion.prologue.intermediate.made.size] if fusion.prologue else []
    launch = replace(launch, wide=launch.wide or schedule.is_wide(*reaches))
    rank = len(fusion.epilogue.formula.shape) if fusion.epilogue else 0
    check_room(schedule.profile, launch.wide, prologue, epilogue, target_rank=rank)
    aligned = launch.macros["ACCESS"] == "ALIGNED"
    launch = attached(
        launch, schedule.profile, prologue, epilogue, aligned=aligned, libraries=libraries if epilogue else ""
    )
    if prologue and launch.kernel == "resample/columns":
        lanes = WORD // prologue.dtype.itemsize
        widest = max(lanes, int(launch.macros["FUSED_LANES"]))
        return replace(launch, macros={**launch.macros, "WORD_LANES": lanes, "FUSED_LANES": widest})
    return launch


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
    is_long = any(x.kind in "iu" and x.itemsize == 8 for x in (source.layout.dtype, request.dtype))
    if passes > 1 or is_long or any(sampling.is_padded for sampling in request.samplings):
        raise UnsupportedError("the lookup is not one exact pass")
    return {"NO_SUM": "(-0.0f)"}


def _in_the_targets_order(
    schedule: Schedule, chain: Chain, alone: Launch, numbering: Numbering
) -> tuple[Launch, Numbering]:
    """The same pass with whole runs of the target in its vectors, if that changes no bit."""
    turned = numbering.ordered(lambda axis: abs(numbering.stride(axis, TARGET)))
    if turned is None or turned.layout == numbering.layout:
        return alone, numbering
    if "X_FIRST" in alone.macros:
        found = by_pixels(chain.last_pass(turned.layout), alone)
        return (found, turned) if found else (alone, numbering)
    launcher = eligible_variants(chain.last_pass(turned.layout)).get(alone.variant)
    if launcher is None:
        return alone, numbering
    launcher()
    launch, wanted = schedule.launches.pop(), arithmetic_of(alone)
    return (launch, turned) if wanted is not None and arithmetic_of(launch) == wanted else (alone, numbering)


def _reduced_axes(resampling: Resampling, epilogue: Epilogue, numbering: Numbering) -> Axes:
    """The axes of the resampled array that are reduced, and what a step along each adds to the position."""
    assert epilogue.reduction
    if numbering.pieces is None:
        raise UnsupportedError("the reduced axes are not the array's own")
    counts = epilogue.reduction.op in ("argmax", "argmin")
    resampled, found = {sampling.axis for sampling in resampling.samplings}, {}
    for axis, pieces in numbering.pieces.items():
        if any(piece.strides[POSITION] for piece in pieces):
            step = pieces[0].strides[POSITION]
            if axis in resampled or len(pieces) > 1 or (counts and step < 0):
                raise UnsupportedError("a reduced axis is resampled, cut or reversed")
            found[axis] = step * counts
    return found
