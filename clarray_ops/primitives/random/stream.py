"""Reading PCG64's stream. kernels/random/tiles.h explains the terms."""

from __future__ import annotations

from collections.abc import Sequence

from clarray_ops.arguments.random import INT64, STATE_WORDS, UINT64, Places, Ranges, Reading
from clarray_ops.core.arithmetic import ceil_div, power_of_two_within, round_up
from clarray_ops.core.elements import bits_of, value_type
from clarray_ops.core.schedule import Launch, Macros, Schedule, Table, View
from clarray_ops.primitives.random.common import in_a_row, parameters
from clarray_ops.primitives.random.pcg import jump_table

ITEM_WORDS = 7  # GPU: of a tile, for each work-item; odd, so that runs start in different banks
CPU_TILE_WORDS = 128
PIECE_STEP = 128 * ITEM_WORDS  # a piece of a multiple of this many words ends with a whole tile
SHORTEST_PIECE = 4 * PIECE_STEP  # less does not pay for the jump
MOST_PIECES = 4096  # enough for any GPU, and few enough for one work-group to add up their counts
GUESSES = 4  # GPU: integers with ranges of their own that a work-item tries at once

_UNITS = {1: "uchar", 8: "uchar", 16: "ushort", 32: "uint", 64: "ulong"}


def pieces_for(results: int, bits: int) -> int:
    """It does not depend on the device, as the shape of `Places` follows from it."""
    return max(min(results * bits // 64 // SHORTEST_PIECE, MOST_PIECES), 1)


def piece_for(units: int, bits: int, pieces: int) -> int:
    """The words in each, if they are to hold so many units after a carried half."""
    words = ceil_div(ceil_div(units * bits + 32, 64), pieces)
    return round_up(words, PIECE_STEP) if words > SHORTEST_PIECE else words


def plan_reading(schedule: Schedule, request: Reading, *operands: View) -> None:
    _, low, high, *rejecting, result = operands[STATE_WORDS:]
    is_float = request.dtype.kind == "f"
    space, macros = parameters(request.shape, low, high)
    macros = {
        **macros,
        "OUT": value_type(request.dtype if is_float else bits_of(request.dtype)),
        "KIND": "FLOATS" if is_float else "INTEGERS",
        "REJECTS": int(bool(rejecting)),
    }
    with in_a_row(schedule, result) as row:
        views, count = [*operands[:-1], row], row.layout.size
        _launch(schedule, "read", request.bits, request.pieces, count, views, macros, [(space,)], space.reach)


def plan_places(schedule: Schedule, request: Places, *operands: View) -> None:
    *scalars, result = operands
    pieces, bits, count = request.shape[0] - 2, request.bits, request.results
    counts = schedule.scratch((pieces,), INT64)
    _launch(schedule, "count", bits, pieces, count, [*scalars, counts], {"FORMS": 1})
    _launch(schedule, "settle", bits, 1, count, [*scalars, counts, result], {"FORMS": 1}, pieces=pieces)


def plan_ranges(schedule: Schedule, request: Ranges, *operands: View) -> None:
    low, span, _ = operands[STATE_WORDS:]
    space, macros = parameters(request.drawn, low, span)
    bits = 1 if request.drawn_dtype.kind == "b" else 8 * request.drawn_dtype.itemsize
    profile, params = schedule.profile, {"count": space.size, "bits": bits}
    fitting = power_of_two_within(profile.local_share // (2 * GUESSES * UINT64.itemsize))
    group, macros = min(profile.group_size, fitting) if profile.gpu else 1, {**macros, "ITEMS": GUESSES}
    tables: list[Table] = [jump_table(), (space,)]
    schedule.launches.append(
        Launch(
            "random/ranges",
            "turns",
            1,
            group,
            schedule.is_wide(space.reach),
            macros,
            params,
            tables,
            operands,
        )
    )


def _launch(
    schedule: Schedule, kernel: str, bits: int, tasks: int, count: int, operands: Sequence[View],
    macros: Macros, tables: Sequence[Table] = (), reach: int = 0, **params: int,
) -> None:  # fmt: skip
    profile = schedule.profile
    group = profile.small_group_size if profile.gpu else 1
    share = 1 if profile.gpu else profile.tasks_per_group(tasks, count * bits // 8 // tasks)
    items = ITEM_WORDS if profile.gpu else CPU_TILE_WORDS
    schedule.launches.append(
        Launch(
            f"random/{kernel}", "pieces", ceil_div(tasks, share), group, schedule.is_wide(count, reach),
            {**macros, "BITS": bits, "UNIT": _UNITS[bits], "ITEMS": items},
            {"tasks": tasks, "tasks_per_group": share, "count": count, **params}, [jump_table(), *tables],
            operands,
        )
    )  # fmt: skip
