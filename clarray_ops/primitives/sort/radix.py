"""A GPU's radix sort of long lines; kernels/radix/radix.h explains the terms."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from clarray_ops.core.arithmetic import ceil_div, power_of_two_above
from clarray_ops.core.schedule import Launch, Macros, Params, Table, View
from clarray_ops.primitives.sort.problem import SortProblem, flip_of, key_macros

DIGITS = 256
WARP = 32
BALLOTS_SINCE = 70  # the compute capability
SMALLEST_GROUP = 16
SURVEY_BYTES = 24  # at most
NARROWEST_SCAN = 4  # digits of a work-group
SCANNED_PIECES = 8  # a work-item of the scan takes at least so many
LONGEST_PIECE = 2**30  # a piece's counts have 32 bits


class Tiling(NamedTuple):
    group: int
    team: int
    items: int


def tiling_of(problem: SortProblem) -> Tiling | None:
    """None if the keys are too wide, or the device's work-groups too small."""
    profile, itemsize = problem.schedule.profile, problem.source.layout.dtype.itemsize
    tuning, positions = profile.tuning, problem.request.positions
    staged_bytes = max(itemsize, problem.index_bytes * positions)
    items = tuning.radix_wide_items if staged_bytes > 4 else tuning.radix_items
    group = min(profile.group_size, DIGITS)
    while itemsize <= 8 and group >= SMALLEST_GROUP:
        team = min(tuning.radix_team, group)
        room = profile.local_bytes - (DIGITS + 2 * group) * problem.index_bytes
        if room >= max(group // team * DIGITS * 8, group * SURVEY_BYTES):
            return Tiling(group, team, min(items, room // (group * staged_bytes)))
        group //= 2
    return None


def pays(problem: SortProblem) -> bool:
    """Whether it is faster than merging."""
    tuning = problem.schedule.profile.tuning
    return problem.length >= tuning.shortest_radix_line


def sort(problem: SortProblem) -> None:
    schedule, tiling, lines = problem.schedule, tiling_of(problem), problem.lines.size
    assert tiling is not None
    profile, dtype, passes = schedule.profile, problem.source.layout.dtype, problem.key_bytes
    group, tile = tiling.group, tiling.group * tiling.items
    tiles, size = ceil_div(problem.length, tile), lines * problem.length
    wanted = ceil_div(profile.compute_units * profile.tuning.radix_pieces_per_unit, lines)
    piece = min(ceil_div(tiles, wanted), LONGEST_PIECE // tile)
    pieces = ceil_div(tiles, piece)
    width = max(group // power_of_two_above(ceil_div(pieces, SCANNED_PIECES)), NARROWEST_SCAN)

    index, halves = np.dtype(f"i{problem.index_bytes}"), min(len(passes) - 1, 2)
    spare = schedule.scratch((halves * size,), dtype) if halves else None
    positions = schedule.scratch((halves * size,), index) if halves and problem.request.positions else None
    counts = schedule.scratch((lines, pieces + 1 + tiles, DIGITS), index)
    surveys = schedule.scratch((lines, pieces, SURVEY_BYTES), np.dtype(np.uint8))
    routes = schedule.scratch((lines, 2), np.dtype(np.uint32))

    ballots = profile.ptx >= BALLOTS_SINCE and tiling.team == WARP
    keys = {name: value for name, value in key_macros(dtype).items() if name in ("KIND", "PART", "BITS")}
    counting = {**keys, "ITEMS": tiling.items}
    scanning = key_macros(np.dtype(f"u{max(dtype.itemsize, 4)}"))  # it needs only the width of a key
    moving = {
        **keys, "POSITIONS": int(problem.request.positions), "ITEMS": tiling.items, "TEAM": tiling.team,
        "BALLOTS": int(ballots),
    }  # fmt: skip
    params: Params = {
        "lines": lines, "length": problem.length, "kept": problem.kept, "piece": piece, "pieces": pieces,
        "in_stride": problem.along.strides[0], "out_stride": problem.along.strides[1],
        "tiles": tiles, "first_pass": passes[0], "last_pass": passes[-1], "width": width,
        "flip": flip_of(dtype, problem.request.descending),
    }  # fmt: skip
    located: list[Table] = [(problem.lines,)]
    shared = [problem.source, spare, routes, counts]
    steps: list[tuple[str, int, Macros, list[Table], list[View | None]]] = [
        ("count", pieces, counting, located, [*shared, surveys]),
        ("scan", DIGITS // width, scanning, [], [surveys, routes, counts]),
        ("scatter", tiles, moving, located, [*shared, positions, problem.target]),
    ]
    schedule.launches += [
        Launch(
            f"radix/{kernel}", "radix", lines * groups, group, problem.wide, macros,
            {**params, "pass": number}, tables, operands,
        )
        for number in passes
        for kernel, groups, macros, tables, operands in steps
    ]  # fmt: skip
