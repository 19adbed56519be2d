"""A formula over broadcast operands: one launch, unless it has dozens of them."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple, TypeAlias

from clarray_ops.arguments.formulas import POSITION, Term, input_term
from clarray_ops.core import formulas
from clarray_ops.core.elements import memory_type, vector_access
from clarray_ops.core.layout import WORD, Layout, Space, packed_strides
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.core.schedule import Macros, Schedule, View
from clarray_ops.primitives.map.pairs import as_pairs
from clarray_ops.primitives.map.parts import largest_part, renumbered
from clarray_ops.primitives.map.rows import Rows, Work, is_long, launch, launch_pieces
from clarray_ops.primitives.map.weaves import Weave

OUT, POSITIONS, FIRST_INPUT = 0, 1, 2  # forms
RUNS = frozenset(["RUN", "ALIGNED", "SHIFTED"])
MOST_INPUTS = 32  # each takes up to 24 bytes of a kernel's arguments, of which OpenCL promises 1,024

Access: TypeAlias = str | Weave  # one of those in kernels/map/lanes.h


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
    if profile.variant != "general" and (paired := as_pairs(term, [*inputs, target])):
        term, (*inputs, target) = paired
    spaces = [_space(piece, counted, tables) for piece in pieces]

    body, result = formulas.statements(term)
    libraries = formulas.libraries(body)
    itemsize = max(layout.dtype.itemsize for layout in (*inputs, target) if not layout.immediate)
    widest = WORD // itemsize if profile.gpu else profile.tuning.cpu_lanes
    is_complex = formulas.is_complex(term) or any(layout.dtype.kind == "c" for layout in inputs)
    rows = _vector_rows(profile, spaces[0], widest, target, bool(pieces[0].mapped))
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
        entries = enumerate(zip(inputs, names, chosen, strict=True))
        return " ".join(f"X({k}, {memory_type(x.dtype)}, {name})" for k, (x, name, on) in entries if on)

    weaves = {k: access for k, access in enumerate(accesses) if isinstance(access, Weave)}
    names = ["WOVEN" if k in weaves else access for k, access in enumerate(accesses)]
    margins = [(0, lanes * ("SHIFTED" in accesses))]
    margins += [weave.margins(lanes, inputs[k].dtype.itemsize) for k, weave in weaves.items() if profile.gpu]
    before, after = map(max, zip(*margins, strict=True))
    is_ragged = bool(rows.starts.axes) and (rows.realigned or before + after > 0)
    is_ragged &= target.size >= profile.tuning.periodic_map_elements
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
        "WRITING": {"ALIGNED": "ALIGNED", "RUN": "RUN", "SHIFTED": "RUN"}.get(str(writing), "SPACED"),
        "REALIGNED": int(rows.realigned),
        "PIECES": int(bool(pieces[0].mapped)),
        "BEFORE": before,
        "AFTER": after,
        "RAGGED": int(profile.gpu and (is_ragged or bool(pieces[0].mapped))),
        **{f"WEAVE{k}": str(weave) for k, weave in weaves.items()},
        "COMPUTE(n)": body,
        "RESULT(n)": result,
        "LIBRARIES": libraries,
        **formulas.prelude(term),
    }
    is_light = (
        lanes > 1 and not weaves and formulas.operations(term) <= profile.tuning.unrolled_map_operations
    )
    unrolled = (
        max(1, profile.tuning.register_bytes // (lanes * itemsize))
        if is_light and "SPACED" not in shared
        else 1
    )
    work = Work("map/formula", variant, lanes, itemsize, macros, operands, unrolled=unrolled)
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


def _shared(accesses: Sequence[Sequence[Access]]) -> list[Access]:
    """For each operand the first piece's access, or a plain run if that serves the others too."""
    return [
        "RUN" if each[0] in RUNS and len(RUNS.intersection(each)) > 1 else each[0]
        for each in zip(*accesses, strict=True)
    ]


def _serves(access: Access, needed: Access) -> bool:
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


def _vector_rows(profile: DeviceProfile, space: Space, lanes: int, target: Layout, in_pieces: bool) -> Rows:
    """With a period, if that is worth a build. Realigned, if a GPU would otherwise write lane by lane."""
    rows, tuning = Rows.of(profile, space, lanes), profile.tuning
    periodic = Rows.periodic(space, tuning.longest_map_period)
    if periodic and not in_pieces and space.size >= tuning.periodic_map_elements:
        wraps = any(periodic.lane_stride(form, lanes) is None for form in range(len(space.origin)))
        if (wraps or periodic.middle) and (periodic.is_run(OUT, lanes) or not rows.is_run(OUT, lanes)):
            rows = periodic
    if profile.gpu and _access(profile, rows, lanes, OUT, target, target) in ("RUN", "SHIFTED"):
        for realigned in (rows._replace(realigned=True), Rows.single(space)._replace(realigned=True)):
            if realigned.is_run(OUT, lanes) and is_long(profile, realigned.length, lanes):
                return realigned
    return rows


def _access(
    profile: DeviceProfile, rows: Rows, lanes: int, form: int, layout: Layout, target: Layout
) -> Access:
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
        ends_highest = rows.is_linear(form) or (
            not rows.middle and rows.outer.strides[form] >= rows.inner.size
        )
        return access if access == "ALIGNED" or (access == "SHIFTED" and ends_highest) else "RUN"
    weave = None
    if stride is not None and (rows.is_linear(form) or not profile.gpu):
        weave = Weave(1, 1, 0, 0, stride)
    elif rows.period:
        near, far, apart = (
            axis.strides[form] if axis else 0 for axis in (rows.inner, rows.middle, rows.outer)
        )
        weave = Weave(rows.period, rows.inner.size, near, far, apart)
    pays = form >= FIRST_INPUT and target.size >= profile.tuning.periodic_map_elements
    if pays and weave and (weave := weave.fitted(profile, lanes, layout.dtype.itemsize)):
        return weave
    short = not rows.middle and rows.inner.size < profile.tuning.short_map_row <= rows.outer.size
    return "CYCLE" if not profile.gpu and short and rows.outer.strides[form] == 0 else "SPACED"
