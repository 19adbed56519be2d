"""A formula over broadcast operands: one launch, unless it has dozens of them."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from clarray_ops.arguments.formulas import POSITION, Term, input_term
from clarray_ops.core import formulas
from clarray_ops.core.elements import memory_type
from clarray_ops.core.layout import WORD, Layout, Space, packed_strides
from clarray_ops.core.schedule import Macros, Schedule, View
from clarray_ops.primitives.map.accesses import (
    FIRST_INPUT,
    OUT,
    POSITIONS,
    access_of,
    margins,
    serves,
    shared_accesses,
    spilling_bounds,
    vector_rows,
)
from clarray_ops.primitives.map.moduli import with_real_moduli
from clarray_ops.primitives.map.pairs import as_pairs
from clarray_ops.primitives.map.parts import largest_part, renumbered
from clarray_ops.primitives.map.rows import Rows, Work, launch, launch_pieces
from clarray_ops.primitives.map.weaves import Weave
from clarray_ops.primitives.map.words import statements_on_words

MOST_INPUTS = 32  # each takes up to 24 bytes of a kernel's arguments, of which OpenCL promises 1,024


class Piece(NamedTuple):
    """A box of a formula's result, and the operands in it. Those of the result come last."""

    layouts: Sequence[Layout]
    shifts: Sequence[int]  # in bytes
    outside: int = 0  # a bit for each scalar that is 0 here
    mapped: frozenset[int] = frozenset()  # the inputs that have an index map


def compute(schedule: Schedule, term: Term, *operands: View) -> None:
    """`operands` are the term's inputs and then the result, all aligned."""
    if not schedule.profile.gpu and schedule.profile.variant != "general":
        term, operands = with_real_moduli(schedule, term, operands)
    while len(operands) - 1 > MOST_INPUTS:
        term, operands = _with_a_part_computed(schedule, term, operands)
    compute_pieces(schedule, term, operands, [Piece([view.layout for view in operands], [0] * len(operands))])


def compute_pieces(
    schedule: Schedule, term: Term, operands: Sequence[View], pieces: Sequence[Piece], is_large: bool = False
) -> bool:
    """One launch for all pieces, the largest first. Not so if they are large, and many would be slow."""
    *inputs, target = [view.layout for view in operands]
    profile, counted, tables = schedule.profile, POSITION in term.walk(), term.tables()
    if profile.variant != "general" and (paired := as_pairs(term, [*inputs, target])):
        term, (*inputs, target) = paired
    spaces = [_space(piece, counted, tables) for piece in pieces]

    body, result = formulas.statements(term)
    libraries = formulas.libraries(body)
    itemsize = max(layout.dtype.itemsize for layout in (*inputs, target) if not layout.immediate)
    widest = WORD // itemsize if profile.gpu else profile.tuning.cpu_lanes
    is_complex = formulas.is_complex(term) or any(layout.dtype.kind == "c" for layout in inputs)
    in_pieces = bool(pieces[0].mapped)
    rows = vector_rows(profile, spaces[0], widest, target, in_pieces)
    # On a GPU, lanes that are not a run would write further apart than neighbouring work-items do.
    runs = [OUT] * profile.gpu + [POSITIONS] * counted
    eligible = not (libraries or is_complex) and all(rows.is_run(form, widest) for form in runs)
    variants = {"vectors": widest} if eligible else {}
    variant, lanes = schedule.choose({name: (name, n) for name, n in {**variants, "general": 1}.items()})
    rows = rows if lanes > 1 else Rows.of(profile, spaces[0], 1)

    if profile.gpu and lanes == WORD:
        body, result = statements_on_words(term) or (body, result)

    others = [Rows.of(profile, x, lanes) if rows.outer.size > 1 else Rows.single(x) for x in spaces[1:]]
    every = [rows, *[one._replace(realigned=rows.realigned) for one in others]]
    forms = [*enumerate(inputs, FIRST_INPUT), (OUT, target)]
    own = [[access_of(profile, one, lanes, form, layout, target) for form, layout in forms] for one in every]
    few = target.size / profile.tuning.slow_pieces_share
    *accesses, writing = shared = shared_accesses(
        [x for x, space in zip(own, spaces, strict=True) if 2 * space.size > few] or own
    )
    in_vectors = [all(map(serves, shared, one)) for one in own]
    if is_large and sum(space.size for space, fast in zip(spaces, in_vectors, strict=True) if not fast) > few:
        return False

    def listed(chosen: Iterable[bool]) -> str:
        entries = enumerate(zip(inputs, names, chosen, strict=True))
        return " ".join(f"X({k}, {memory_type(x.dtype)}, {name})" for k, (x, name, on) in entries if on)

    weaves = {k: access for k, access in enumerate(accesses) if isinstance(access, Weave)}
    names = ["WOVEN" if k in weaves else access for k, access in enumerate(accesses)]
    arrays = {k: x for k, x in enumerate(inputs) if not x.immediate and k not in tables}
    before, after = margins(inputs, accesses, lanes) if profile.gpu else (0, 0)
    bounds = None
    is_ragged = profile.gpu and lanes > 1 and target.size >= profile.tuning.periodic_map_elements
    is_ragged = is_ragged and bool(
        rows.starts.axes and (rows.realigned or before + after or rows.length % lanes)
    )
    # Lanes beyond a row are not written. But they must not be looked up, and Oclgrind takes those of an
    # operand in place for a race.
    may_race = not profile.racy_words and any(
        x.slot < 0 or x.slot == operands[-1].slot for x in operands[:-1]
    )
    if is_ragged and not (tables or may_race):
        bounds = spilling_bounds(rows, arrays, accesses, lanes)
    macros: Macros = {
        "LANES": lanes,
        "SHORT_ROW": profile.tuning.short_map_row,
        "ARGUMENTS": " ".join(
            f"{'SCALAR' if x.immediate else 'ARRAY'}(in{k})," for k, x in enumerate(inputs)
        ),
        "ARRAYS(X)": listed(k in arrays for k in range(len(inputs))),
        "CYCLES(X)": listed(access == "CYCLE" for access in accesses),
        "SCALARS(X)": listed(layout.immediate for layout in inputs),
        "TABLES(X)": listed(k in tables for k in range(len(inputs))),
        "OUT": memory_type(term.dtype),
        "WRITING": {"ALIGNED": "ALIGNED", "RUN": "RUN", "SHIFTED": "RUN"}.get(str(writing), "SPACED"),
        "REALIGNED": int(rows.realigned),
        "PIECES": int(in_pieces),
        "BEFORE": before,
        "AFTER": after,
        "SPILLS": int(bounds is not None),
        "RAGGED": int(bounds is None and (is_ragged or (profile.gpu and in_pieces))),
        **{f"WEAVE{k}": str(weave) for k, weave in weaves.items()},
        "PTX": int(bool(profile.ptx and weaves)),
        "COMPUTE(n)": body,
        "RESULT(n)": result,
        "LIBRARIES": libraries,
        **formulas.prelude(term),
    }
    own_tables = () if bounds is None else (bounds,)
    work = Work("map/formula", variant, lanes, itemsize, macros, operands, tables=own_tables)
    if in_pieces:
        launch_pieces(
            schedule, every, work, [(fast, x.outside) for fast, x in zip(in_vectors, pieces, strict=True)]
        )
    else:
        launch(schedule, rows, work)
    return True


def _space(piece: Piece, counted: bool, tables: Collection[int]) -> Space:
    *inputs, target = piece.layouts
    still = (0,) * len(target.shape)
    strides = [
        target.steps,
        packed_strides(target.shape, int(counted)),
        *(still if k in tables else x.broadcast_to(target.shape).steps for k, x in enumerate(inputs)),
    ]
    *starts, start = [shift // x.dtype.itemsize for shift, x in zip(piece.shifts, piece.layouts, strict=True)]
    return Space.over(target.shape, *strides)._replace(origin=(start, 0, *starts)).in_memory_order()


def _with_a_part_computed(
    schedule: Schedule, term: Term, operands: Sequence[View]
) -> tuple[Term, tuple[View, ...]]:
    """The largest part that one kernel can take goes into scratch memory, which the rest then reads."""
    *inputs, target = operands
    part = largest_part(term, MOST_INPUTS)
    kept = schedule.scratch(target.layout.shape, part.dtype)
    first, used = renumbered(part)
    compute(schedule, first, *[inputs[k] for k in used], kept)
    rest, used = renumbered(term.replacing({part: input_term(len(inputs), part.dtype)}))
    return rest, (*[[*inputs, kept][k] for k in used], target)
