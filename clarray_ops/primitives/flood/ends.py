"""The formulas that fill a workspace, and those that read its result."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from clarray_ops.arguments.formulas import POSITION, Special, Term, constant, input_term
from clarray_ops.core.elements import BOOL, BYTE
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.primitives.flood.keys import as_bits, key_of, spelled, value_of
from clarray_ops.primitives.flood.workspace import LEVELS, LINES, MINIMA, Flood, workspace_of
from clarray_ops.primitives.map.formulas import compute
from clarray_ops.primitives.map.parts import renumbered

Compute = Callable[..., None]  # appends the launches of a term, as `map.formulas.compute` does


def begin(schedule: Schedule, flood: Flood, *operands: View, compute: Compute = compute) -> None:
    *inputs, state = *map(as_bits, operands[:-1]), operands[-1]
    space, (_, dtype, _, descending) = workspace_of(flood), flood.terrain
    heights, far = key_of(0, dtype, descending), constant(space.far, space.position)
    if flood.rules == MINIMA:
        fields = {"level": heights, "steps": far}
    elif flood.rules == LEVELS:
        seed = key_of(1, dtype, descending)
        ground = spelled("b == ~(T)0 ? b : a", space.key, heights, seed) if dtype.kind == "f" else heights
        fields = {"ground": ground, "level": spelled("max(a, b)", space.key, heights, seed)}
    else:
        is_marker, *mask = [input_term(k, x.layout.dtype).cast(BOOL) for k, x in enumerate(inputs) if k]
        steps = _chosen(is_marker, constant(1, far.dtype), far)
        fields = {
            "ground": _within(heights, *mask),
            "level": _within(heights, is_marker, *mask),
            "steps": _within(steps, *mask),
            "link": _within(POSITION.cast(space.position), is_marker, *mask),
        }

    compute(schedule, constant(-1, state.layout.dtype), space.run(schedule, state, 0, space.starts["woken"]))
    for field, whole in fields.items():
        term, used = renumbered(whole)
        compute(schedule, term, *[inputs[k] for k in used], space.image(schedule, state, field, term.dtype))


def finish(
    schedule: Schedule, flood: Flood, state: View, *operands: View, compute: Compute = compute
) -> None:
    space, (_, dtype, _, descending), out = workspace_of(flood), flood.terrain, as_bits(operands[-1])
    position = input_term(0, space.position)
    if flood.rules == LEVELS:
        term = value_of(input_term(0, space.key), dtype, descending)
        compute(schedule, term, space.image(schedule, state, "level", space.key), out)
    elif flood.rules == MINIMA:
        term = spelled(f"a == (T){space.far}L", BOOL, position)
        compute(schedule, term, space.image(schedule, state, "steps", space.position), out)
    else:
        bits, fields = out.layout.dtype, [space.image(schedule, state, "ground", space.position)]
        kept = spelled("a >= (T)0", BOOL, position)
        if flood.rules == LINES:  # a marker stays, and is its own root
            fields.append(space.image(schedule, state, "cut", BYTE))
            is_marker = spelled("a == b", BOOL, position, POSITION.cast(space.position))
            kept = spelled(
                "a != (T)0 && (b != (T)1 || c != (T)0)", BOOL, kept, input_term(1, BYTE), is_marker
            )
        table = Term(Special.TABLE, bits, (), len(fields))
        label = Term(Special.LOOKUP, bits, (table, spelled("max(a, (T)0)", space.position, position)))
        term = _chosen(kept, label, constant(0, bits))
        markers = as_bits(operands[0])
        compute(
            schedule, term, *fields, schedule.part(markers, (markers.layout.size,), (bits.itemsize,), 0), out
        )


def _chosen(condition: Term, yes: Term, no: Term) -> Term:
    """Not by `?:`, which on two constants becomes arithmetic that Oclgrind gets wrong."""
    return spelled("select(c, b, convert_M(convert_M(a) != (M)0))", yes.dtype, condition, yes, no)


def _within(term: Term, *conditions: Term) -> Term:
    """All bits are set where a condition fails, as they are in a wall."""
    for condition in conditions:
        term = _chosen(condition, term, constant((~np.zeros((), term.dtype)).item(), term.dtype))
    return term
