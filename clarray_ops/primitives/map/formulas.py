"""A formula over broadcast operands: one launch, unless it has dozens of them."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from clarray_ops.arguments.formulas import POSITION, Term, input_term
from clarray_ops.core import formulas
from clarray_ops.core.elements import memory_type, vector_access
from clarray_ops.core.layout import WORD, Layout, Space, packed_strides
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.core.schedule import Macros, Schedule, View
from clarray_ops.primitives.map.parts import largest_part, renumbered
from clarray_ops.primitives.map.rows import Rows, Work, launch, launch_pieces

OUT, POSITIONS, FIRST_INPUT = 0, 1, 2  # forms
SHUFFLED = (2, 3, 4)  # strides at which a CPU reads whole vectors and picks from them
RUNS = frozenset(["RUN", "ALIGNED", "SHIFTED"])
MOST_INPUTS = 32  # each takes up to 24 bytes of a kernel's arguments, of which OpenCL promises 1,024


class Piece(NamedTuple):
    """A box of a formula's result, and the operands in it. Those of the result come last."""

    layouts: Sequence[Layout]
    shifts: Sequence[int]  # in bytes
    outside: int = 0  # a bit for each scalar that is 0 here
    mapped: frozenset[int] = frozenset()  # the inputs that have an index map


def compute(schedule: Schedule, term: Term, *operands: View) -> None:
    """`operands` are the term's inputs and then the result, all aligned."""
    while len(operands) - 1 > MOST_INPUTS:
        term, operands = _with_a_part_computed(schedule, term, operands)
    compute_pieces(schedule, term, operands, [Piece([view.layout for view in operands], [0] * len(operands))])


def compute_pieces(
    schedule: Schedule, term: Term, operands: Sequence[View], pieces: Sequence[Piece], is_large: bool = False
) -> bool:
    """One launch for all pieces, the largest first. Not so if they are large, and many would be slow."""
    *inputs, target = [view.layout for view in operands]
    profile, counted, tables = schedule.profile, POSITION in term.walk(), term.tables()
    spaces = [_space(piece, counted, tables) for piece in pieces]

    body, result = formulas.statements(term)
    libraries = formulas.libraries(body)
    itemsize = max(layout.dtype.itemsize for layout in (*inputs, target) if not layout.immediate)
    widest = WORD // itemsize if profile.gpu else profile.tuning.cpu_lanes
    is_complex = formulas.is_complex(term) or any(layout.dtype.kind == "c" for layout in inputs)
    rows = _aligned_rows(profile, spaces[0], widest, target)
    # On a GPU, lanes that are not a run would write further apart than neighbouring work-items do.
    runs = [OUT] * profile.gpu + [POSITIONS] * counted
    eligible = not (libraries or is_complex) and all(rows.is_run(form, widest) for form in runs)
    variants = {"vectors": widest} if eligible else {}
    variant, lanes = schedule.choose({name: (name, n) for name, n in {**variants, "general": 1}.items()})
    rows = rows if lanes > 1 else Rows.of(profile, spaces[0], 1)

    others = [Rows.of(profile, x, lanes) if rows.outer.size > 1 else Rows.single(x) for x in spaces[1:]]
    every = [rows, *[one._replace(realigned=rows.realigned) for one in others]]
    forms = [*enumerate(inputs, FIRST_INPUT), (OUT, target)]
    own = [[_access(profile, one, lanes, form, layout, target) for form, layout in forms] for one in every]
    few = target.size / profile.tuning.slow_pieces_share
    *accesses, writing = shared = _shared(
        [x for x, space in zip(own, spaces, strict=True) if 2 * space.size > few] or own
    )
    in_vectors = [all(map(_serves, shared, one)) for one in own]
    if is_large and sum(space.size for space, fast in zip(spaces, in_vectors, strict=True) if not fast) > few:
        return False

    def listed(chosen: Iterable[bool]) -> str:
        entries = enumerate(zip(inputs, accesses, chosen, strict=True))
        return " ".join(f"X({k}, {memory_type(x.dtype)}, {access})" for k, (x, access, on) in entries if on)

    macros: Macros = {
        "LANES": lanes,
        "SHORT_ROW": profile.tuning.short_map_row,
        "ARGUMENTS": " ".join(
            f"{'SCALAR' if x.immediate else 'ARRAY'}(in{k})," for k, x in enumerate(inputs)
        ),
        "ARRAYS(X)": listed(not x.immediate and k not in tables for k, x in enumerate(inputs)),
        "CYCLES(X)": listed(access == "CYCLE" for access in accesses),
        "SCALARS(X)": listed(layout.immediate for layout in inputs),
        "TABLES(X)": listed(k in tables for k in range(len(inputs))),
        "OUT": memory_type(term.dtype),
        "WRITING": {"ALIGNED": "ALIGNED", "RUN": "RUN", "SHIFTED": "RUN"}.get(writing, "SPACED"),
        "REALIGNED": int(rows.realigned),
        "PIECES": int(bool(pieces[0].mapped)),
        "OVERREAD": lanes * ("SHIFTED" in accesses),
        "COMPUTE(n)": body,
        "RESULT(n)": result,
        "LIBRARIES": libraries,
        **formulas.prelude(term),
    }
    work = Work("map/formula", variant, lanes, itemsize, macros, operands)
    if pieces[0].mapped:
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


def _shared(accesses: Sequence[Sequence[str]]) -> list[str]:
    """For each operand the first piece's access, or a plain run if that serves the others too."""
    return [
        "RUN" if each[0] in RUNS and len(RUNS.intersection(each)) > 1 else each[0]
        for each in zip(*accesses, strict=True)
    ]


def _serves(access: str, needed: str) -> bool:
    return access in (needed, "SPACED") or (access == "RUN" and needed in RUNS)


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


def _aligned_rows(profile: DeviceProfile, space: Space, lanes: int, target: Layout) -> Rows:
    """Realigned, if a GPU would otherwise write long rows lane by lane."""
    rows = Rows.of(profile, space, lanes)
    if profile.gpu and _access(profile, rows, lanes, OUT, target, target) in ("RUN", "SHIFTED"):
        for realigned in (rows._replace(realigned=True), Rows.single(space)._replace(realigned=True)):
            if (
                realigned.is_run(OUT, lanes)
                and realigned.length >= profile.tuning.realigned_map_steps * lanes
            ):
                return realigned
    return rows


def _access(profile: DeviceProfile, rows: Rows, lanes: int, form: int, layout: Layout, target: Layout) -> str:
    """One of those in kernels/map/lanes.h."""
    if lanes == 1:
        return "SPACED"
    stride = rows.lane_stride(form, lanes)
    if stride == 0:
        return "SAME"
    if stride == 1:
        steps = rows.run_steps(form)
        if rows.realigned:  # what counts is how far it is out of step with the result
            steps = [own - out for own, out in zip(steps, rows.run_steps(OUT), strict=True)]
            steps[0] -= target.misalignment // target.dtype.itemsize
        access = vector_access(profile.gpu, layout, lanes, steps)
        # A shifted read touches what follows its lanes, and the kernel guards only a row's last ones.
        ends_highest = rows.outer.size == 1 or rows.outer.strides[form] >= rows.inner.size
        return access if access == "ALIGNED" or (access == "SHIFTED" and ends_highest) else "RUN"
    if not profile.gpu and stride in SHUFFLED:
        return f"EVERY{stride}"
    short = rows.inner.size < profile.tuning.short_map_row <= rows.outer.size
    return "CYCLE" if not profile.gpu and short and rows.outer.strides[form] == 0 else "SPACED"
