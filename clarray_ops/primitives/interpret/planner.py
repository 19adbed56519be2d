"""Formulas, copies, gathers and reductions of integers as programs of the interpreter."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from clarray_ops.arguments.common import Shape
from clarray_ops.arguments.formulas import Special, Term, input_term
from clarray_ops.arguments.indexing import Indexed, dense_shape
from clarray_ops.arguments.reductions import Reduction
from clarray_ops.core.arithmetic import ceil_div
from clarray_ops.core.elements import BOOL
from clarray_ops.core.layout import Space, packed_strides
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.primitives.flood import Begin, Finish
from clarray_ops.primitives.fusion import Fused, Fusion
from clarray_ops.primitives.instruction import Instruction
from clarray_ops.primitives.interpret import size_limit
from clarray_ops.primitives.interpret.programs import NotInterpretedError, Program
from clarray_ops.primitives.interpret.terms import evaluated
from clarray_ops.primitives.interpret.values import INT64, Value, Values
from clarray_ops.primitives.map import Elementwise, Gather
from clarray_ops.primitives.reduce import Reduce

# The reductions that give the same in any order, if they are of integers or of bools.
_OF_INTEGERS = {"min": "min", "fmin": "min", "max": "max", "fmax": "max", "sum": "+", "prod": "*"}
_OF_BOOLS = {
    "all": "&",
    "any": "|",
    "min": "&",
    "fmin": "&",
    "max": "|",
    "fmax": "|",
    "sum": "|",
    "prod": "&",
}


def plan(instruction: Instruction, profile: DeviceProfile) -> Schedule | None:
    primitive, inputs, out, _, in_place = instruction
    schedule, target = Schedule(profile, len(inputs) + 1), View(len(inputs), out)
    sources = [View(target.slot if k in in_place else k, layout) for k, layout in enumerate(inputs)]
    request = primitive.request
    try:
        if type(primitive) is Elementwise and not request.maps:
            compute(schedule, request.term, *sources, target)
        elif type(primitive) is Gather:
            _gather(schedule, request, *sources, target=target)
        elif type(primitive) is Reduce and len(inputs) == 1:
            term = request.before or input_term(0, inputs[0].dtype)
            _reduce(schedule, request, term, inputs[0].shape, sources, target)
        elif type(primitive) is Fused:
            _fused(schedule, request, sources, target)
        elif type(primitive) in (Begin, Finish):
            from clarray_ops.primitives.flood import ends

            end = ends.begin if type(primitive) is Begin else ends.finish
            end(schedule, request.flood, *sources, target, compute=compute)
        else:
            return None
    except NotInterpretedError:
        return None
    return schedule


def _launch(schedule: Schedule, program: Program, size: int) -> None:
    if size * program.cost > schedule.profile.tuning.interpreted_commands * schedule.profile.compute_units:
        raise NotInterpretedError
    program.launch(schedule, size)


def _strides(term: Term, shape: Shape, sources: Sequence[View]) -> list[Shape]:
    """The forms that `evaluated` asks for: one for each source, and then the position."""
    tables, still = term.tables(), (0,) * len(shape)
    counted = any(step.op is Special.POSITION for step in term.walk())
    return [
        *[still if k in tables else x.layout.broadcast_to(shape).steps for k, x in enumerate(sources)],
        packed_strides(shape, int(counted)),
    ]


def compute(schedule: Schedule, term: Term, *operands: View) -> None:
    """`operands` are the term's inputs and then the result, all aligned."""
    *sources, target = operands
    shape, program = target.layout.shape, Program()
    if term.dtype.itemsize > 8 or term.dtype.itemsize != target.layout.dtype.itemsize or 0 in shape:
        raise NotInterpretedError
    space = Space.over(shape, target.layout.steps, *_strides(term, shape, sources)).in_memory_order()
    place, *offsets = program.locate(space, program.ELEMENT)
    if term.op is Special.INPUT and sources[int(term.value)].layout.dtype == term.dtype:
        bits = program.load(sources[int(term.value)], offsets[int(term.value)])
    elif isinstance(term.value, bytes):
        bits = program.constant(int.from_bytes(term.value, "little"))
    else:
        values = Values(program, schedule.profile)
        bits = values.stored(evaluated(values, term, sources, offsets.__getitem__))
    program.store(target, place, bits)
    _launch(schedule, program, space.size)


def _gather(schedule: Schedule, request: Indexed, *sources: View, target: View) -> None:
    """A position that is out of range moves nothing."""
    (sparse, positions), program = sources, Program()
    layout, rank, values = sparse.layout, len(positions.layout.shape), Values(program, schedule.profile)
    if layout.dtype.itemsize > 8:
        raise NotInterpretedError
    strides = [
        target.layout.steps,
        dense_shape(layout.steps, (0,) * rank, request.axes, request.place),
        dense_shape((0,) * len(layout.shape), positions.layout.steps, request.axes, request.place),
    ]
    space = Space.over(target.layout.shape, *strides).in_memory_order()
    indexed = _along(request.axes, layout.shape, [layout.steps])
    if indexed.size >= 2**31:
        raise NotInterpretedError
    place, start, index = program.locate(space, program.ELEMENT)
    position = values.cast(values.of_bits(program.load(positions, index), positions.layout.dtype), INT64)
    zero, end = values.constant(0, INT64), values.constant(indexed.size, INT64)
    is_inside = values.combine("&", values.compare(">=", position, zero), values.compare("<", position, end))
    (offset,) = program.locate(indexed, values.select(is_inside, position, zero).number, [start])
    moved = program.do("SELECT", is_inside.number, program.load(sparse, offset), program.load(target, place))
    program.store(target, place, moved)
    _launch(schedule, program, space.size)


def _fused(schedule: Schedule, fusion: Fusion, sources: Sequence[View], target: View) -> None:
    """Only a reduction of a formula's whole result."""
    prologue, request = fusion.prologue, fusion.primitive.request
    if type(fusion.primitive) is not Reduce or fusion.epilogue or not prologue or prologue.conversion:
        raise NotInterpretedError
    formula, (made, seen, shift) = prologue.formula, prologue.intermediate
    if made != seen or shift or made.shape != formula.shape or formula.maps or prologue.arity != len(sources):
        raise NotInterpretedError
    before = request.before or input_term(0, formula.dtype)
    term = before.replacing({input_term(0, formula.dtype): formula.term})
    _reduce(schedule, request, term, formula.shape, sources, target)


def _reduce(
    schedule: Schedule, request: Reduction, term: Term, shape: Shape, sources: Sequence[View], target: View
) -> None:
    """Each element of a launch folds a few of one output's terms. If that leaves several, another follows."""
    dtype, program, tuning = request.dtype, Program(), schedule.profile.tuning
    sign = (_OF_BOOLS if dtype == BOOL else _OF_INTEGERS).get(request.op)
    if sign is None or dtype.kind not in "biu" or request.masked or request.rule:
        raise NotInterpretedError
    values, strides = Values(program, schedule.profile), _strides(term, shape, sources)
    kept = tuple([axis for axis in range(len(shape)) if axis not in request.axes])
    outputs, folded = _along(kept, shape, strides), _along(request.axes, shape, strides)
    if outputs.size * folded.size >= size_limit(schedule.profile):
        raise NotInterpretedError
    parts = ceil_div(
        folded.size, tuning.interpreted_gpu_rounds if schedule.profile.gpu else tuning.interpreted_rounds
    )
    partial = schedule.scratch((outputs.size, parts), dtype) if parts > 1 else target

    output, part = program.divmod(program.ELEMENT, parts, outputs.size * parts)
    starts, neutral = program.locate(outputs, output), values.constant(_neutral(sign, dtype), dtype)
    first = neutral
    if request.initial is not None and parts == 1:
        first = values.constant(np.frombuffer(request.initial, dtype).item(), dtype)
    at, total = program.begin_loop(part, first.number)
    is_inside = program.do("LESS", at, program.constant(folded.size))
    offsets = program.locate(folded, program.do("SELECT", is_inside, at, part), starts)
    x = values.cast(evaluated(values, term, sources, offsets.__getitem__), dtype)
    combine = values.extreme if sign in ("min", "max") else values.combine
    combined = combine(sign, Value(total, dtype), values.select(Value(is_inside, BOOL), x, neutral))
    following = program.do("ADD", at, program.constant(parts))
    program.end_loop(ceil_div(folded.size, parts), (at, total), (following, combined.number))

    layout = partial.layout
    (place,) = program.locate(_along(range(len(layout.shape)), layout.shape, [layout.steps]), program.ELEMENT)
    program.store(partial, place, total)
    _launch(schedule, program, layout.size)
    if parts > 1:
        _reduce(schedule, request._replace(axes=(1,)), input_term(0, dtype), layout.shape, [partial], target)


def _along(axes: Sequence[int], shape: Shape, forms: Sequence[Shape]) -> Space:
    """The points of those axes, in C order."""
    picked = [tuple([x[axis] for axis in reversed(axes)]) for x in (shape, *forms)]
    return Space.over(*picked).ordered(lambda _: 0)


def _neutral(sign: str, dtype: np.dtype[np.generic]) -> int:
    if sign in ("min", "max"):
        limits = np.iinfo(dtype.name)
        return limits.max if sign == "min" else limits.min
    return int(sign in "*&")
