"""A formula's launches. Index maps cut it into boxes, in each of which every operand is a plain view."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence

from clarray_ops.arguments.formulas import POSITION, Formula, IndexMap, Run, Special, Term, constant
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.primitives.copy.transfer import transfer
from clarray_ops.primitives.map.formulas import Piece, compute, compute_pieces
from clarray_ops.primitives.map.index_maps import boxes_of
from clarray_ops.primitives.map.parts import renumbered


def plan(schedule: Schedule, request: Formula, *operands: View) -> None:
    if not request.maps:
        _plain(schedule, request.term, operands)
        return
    assert POSITION not in request.term.walk()
    pieces = sorted(_pieces(request, operands), key=lambda piece: -piece.layouts[-1].size)
    profile = schedule.profile
    is_large = operands[-1].layout.nbytes > len(pieces) * profile.tuning.piece_launches * profile.launch_bytes
    copies = all(_within(request.term, operands, piece).op is Special.INPUT for piece in pieces)
    if not (is_large and copies) and compute_pieces(schedule, request.term, operands, pieces, is_large):
        return
    for piece in pieces:
        views = [
            view if view.layout.immediate else schedule.part(view, layout.shape, layout.strides, shift)
            for view, layout, shift in zip(operands, piece.layouts, piece.shifts, strict=True)
        ]
        term, used = renumbered(_within(request.term, operands, piece))
        _plain(schedule, term, [*[views[k] for k in used], views[-1]])


def _plain(schedule: Schedule, term: Term, operands: Sequence[View]) -> None:
    """One that only names an input is a copy."""
    if term.op is not Special.INPUT:
        compute(schedule, term, *operands)
        return
    source, target = operands[int(term.value)], operands[-1]
    if source.slot != target.slot:
        transfer(schedule, View(source.slot, source.layout.broadcast_to(target.layout.shape)), target)


def _pieces(request: Formula, operands: Sequence[View]) -> Iterator[Piece]:
    tables, rank = request.term.tables(), len(request.shape)
    whole: IndexMap = tuple([(Run(n, 0, 1),) for n in request.shape])
    maps = [one or whole for one in (*request.maps, None)]
    plain = [
        view.layout if index_map or k in tables else view.layout.broadcast_to(request.shape)
        for k, (view, index_map) in enumerate(itertools.zip_longest(operands, request.maps))
    ]
    for box in boxes_of(maps):
        layouts, shifts, outside = [], [], 0
        for k, (layout, runs) in enumerate(zip(plain, box, strict=True)):
            shift = 0
            if layout.immediate:
                outside |= (maps[k] is not whole and not all(run.start for run in runs)) << k
                layout = operands[k].layout
            elif k not in tables:
                shift = sum(runs[axis].start * layout.strides[axis] for axis in range(rank))
                strides = tuple([runs[axis].step * layout.strides[axis] for axis in range(rank)])
                layout = layout.viewed(tuple([run.length for run in runs]), strides, shift)
            layouts.append(layout)
            shifts.append(shift)
        yield Piece(layouts, shifts, outside, frozenset(k for k, one in enumerate(request.maps) if one))


def _within(term: Term, operands: Sequence[View], piece: Piece) -> Term:
    """Without the choices that the piece settles. A scalar with an index map is always their condition."""
    known: dict[Term, Term] = {}
    for step in term.walk():
        if step.op is Special.INPUT and step.value in piece.mapped and operands[step.value].layout.immediate:
            known[step] = constant(not piece.outside >> step.value & 1, step.dtype)
        elif len(step.args) == 3 and step.args[0].op is Special.INPUT and step.args[0] in known:
            chosen = step.args[1 + (piece.outside >> int(step.args[0].value) & 1)]
            known[step] = chosen.replacing(known)
    return term.replacing(known)
