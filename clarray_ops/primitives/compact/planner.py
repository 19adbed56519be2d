"""The launches of kernels/compact."""

from __future__ import annotations

import math

from clarray_ops.arguments.common import DType, real_dtype
from clarray_ops.arguments.masks import Ledger, Masked
from clarray_ops.core.arithmetic import ceil_div
from clarray_ops.core.layout import WORD, Axis, Space
from clarray_ops.core.schedule import Launch, Macros, Schedule, View

_WORDS = {1: "uchar", 2: "ushort", 4: "uint", 8: "ulong", 16: "ulong2"}


def plan_ledger(schedule: Schedule, request: Masked, mask: View, result: View) -> None:
    profile, ledger, layout = schedule.profile, request.ledger, mask.layout
    itemsize, (stride,) = layout.dtype.itemsize, layout.steps
    if stride != 1 or (itemsize == WORD and not profile.gpu):
        access = "SPACED"
    else:
        access = "PLAIN" if not profile.gpu else "SHIFTED" if layout.misalignment else "ALIGNED"
    macros: Macros = {
        "FORMS": 1, "IN": _WORDS[itemsize], "BYTES": itemsize, "MAGNITUDE": f"{_magnitude(layout.dtype):#x}u",
        "ACCESS": access,
    }  # fmt: skip
    share = 1 if profile.gpu else profile.tasks_per_group(ledger.pieces, ledger.piece_size * itemsize // 2)
    group, params = (
        profile.small_group_size if profile.gpu else 1,
        {**_params(ledger, share), "stride": stride},
    )
    groups, wide = ceil_div(ledger.pieces, share), schedule.is_wide(ledger.size, layout.reach)
    schedule.launches.append(
        Launch("compact/mark", "ledger", groups, group, wide, macros, params, [], [mask, result])
    )


def plan_deposit(
    schedule: Schedule, request: Masked, sparse: View, ledger: View, dense: View, result: View
) -> None:
    if sparse.slot != result.slot:
        from clarray_ops.primitives.copy.transfer import transfer

        transfer(schedule, sparse, result)
    plan_move(schedule, request, "DEPOSIT", result, ledger, dense)


def plan_move(
    schedule: Schedule, request: Masked, action: str, sparse: View, ledger: View, dense: View
) -> None:
    """The dense array broadcasts."""
    rank, (shape, strides, dtype, *_) = len(request.mask), sparse.layout
    dense_row, *dense_strides = dense.layout.broadcast_to((2, *shape[rank:])).strides
    picked = Space.over(shape[:rank][::-1], strides[:rank][::-1], (0,) * rank).ordered(lambda _: 0)
    row = Space.over(shape[rank:][::-1], strides[rank:][::-1], tuple(dense_strides[::-1])).ordered(
        lambda _: 0
    )

    word = dtype.itemsize
    if row.fastest.strides == (word, word):
        starts = sparse.layout.misalignment, dense.layout.misalignment, dense_row, *picked.steps_in(0)
        run = row.fastest.size * word
        word = math.gcd(WORD, run, *starts, *row.outer.steps_in(0), *row.outer.steps_in(1))
        row = Space.of([Axis(run // word, (word, word)), *row.outer.axes], row.origin)
    picked, row = picked.in_units(word, word), row.in_units(word, word)

    general = len(picked.axes) > 1 or len(row.axes) > 1
    macros: Macros = {
        "ACTION": action,
        "WORD": _WORDS[word],
        "ROWS": int(row.size > 1),
        "GENERAL": int(general),
    }
    params = {"sparse_row": picked.fastest.strides[0], "dense_row": dense_row // word}
    params |= dict(zip(("sparse_column", "dense_column"), row.fastest.strides, strict=True))
    reach = max(sparse.layout.reach, dense.layout.reach, sparse.layout.size)
    table = (picked, row) if general else None
    _launch(schedule, request.ledger, row.size, word, reach, macros, params, table, [sparse, ledger, dense])


def plan_coordinates(schedule: Schedule, request: Masked, ledger: View, result: View) -> None:
    general = len(request.mask) > 1
    macros: Macros = {"ACTION": "LOCATE", "WORD": "long", "ROWS": 0, "GENERAL": int(general)}
    params = dict(zip(("dense_row", "dense_column"), result.layout.steps, strict=False))
    table = (Space(tuple([Axis(n, (0, 0)) for n in request.mask[::-1]]), (0, 0)),) if general else None
    word, reach = result.layout.dtype.itemsize, result.layout.reach
    _launch(schedule, request.ledger, 1, word, reach, macros, params, table, [None, ledger, result])


def plan_coordinate(schedule: Schedule, request: Masked, ledger: View, result: View) -> None:
    assert request.axis is not None
    own, *later = request.mask[request.axis :]
    macros: Macros = {"ACTION": "PROJECT", "WORD": "long", "ROWS": 0, "GENERAL": 0}
    params = {"dense_row": 1, "own_size": own, "later_size": math.prod(later)}
    word = result.layout.dtype.itemsize
    _launch(schedule, request.ledger, 1, word, 0, macros, params, None, [None, ledger, result])


def _launch(
    schedule: Schedule, ledger: Ledger, width: int, word: int, reach: int, macros: Macros,
    params: dict[str, int], table: tuple[Space, ...] | None, operands: list[View | None],
) -> None:  # fmt: skip
    profile, piece = schedule.profile, min(ledger.piece_size, ledger.size)
    if profile.gpu:
        group, share = profile.small_group_size, 1
        splits = ceil_div(min(piece, 32 * group) * width, profile.tuning.moved_words)
        variant, groups, params = "lists", ledger.pieces * splits, {**params, "splits": splits}
    else:
        share = profile.tasks_per_group(ledger.pieces, piece * width * word)
        variant, groups, group = "bits", ceil_div(ledger.pieces, share), 1
    params = {**params, **_params(ledger, share), "width": width}
    wide, macros = schedule.is_wide(ledger.size, reach), {"FORMS": 2, **macros}
    schedule.launches.append(
        Launch(f"compact/{variant}", variant, groups, group, wide, macros, params, [table], operands)
    )


def _params(ledger: Ledger, share: int) -> dict[str, int]:
    sizes = {"size": ledger.size, "piece_size": ledger.piece_size, "counts": ledger.counts}
    return {"tasks": ledger.pieces, "tasks_per_group": share, **sizes}


def _magnitude(dtype: DType) -> int:
    """All bits but the signs of floats, in an element's first 8 bytes."""
    size = min(dtype.itemsize, 8)
    if dtype.kind not in "fc":
        return (1 << 8 * size) - 1
    part = real_dtype(dtype).itemsize
    return sum([((1 << 8 * part - 1) - 1) << 8 * start for start in range(0, size, part)])
