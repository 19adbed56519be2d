"""A GPU's radix sort of long lines; kernels/radix/radix.h explains the terms."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from clarray_ops.core.arithmetic import ceil_div, round_up
from clarray_ops.core.schedule import Launch, Macros, Params, View
from clarray_ops.primitives.sort.problem import SortProblem, flip_of, key_macros

DIGITS = 256
WARP = 32
BALLOTS_SINCE = 70  # the compute capability
SMALLEST_GROUP = 16
COLUMN_HANDICAP = 4  # columns are read twice with a stride, where a merge reads them once
SURVEY_BYTES = 24  # at most
LONGEST = 2**32 - 2**17  # a report has 32 bits for a place, above the counts of a tile
COUNT = np.dtype(np.uint32)


class Tiling(NamedTuple):
    group: int
    team: int
    items: int


def tiling_of(problem: SortProblem) -> Tiling | None:
    """None if the keys are too wide, the lines too long, or the device's work-groups too small."""
    profile, tuning = problem.schedule.profile, problem.schedule.profile.tuning
    if problem.source.layout.dtype.itemsize > 8 or problem.length > LONGEST:
        return None
    items = tuning.radix_items if problem.entry_bytes <= 4 else tuning.radix_wide_items
    group = min(profile.group_size, DIGITS)
    while group >= SMALLEST_GROUP:
        team = min(tuning.radix_team, group)
        room = profile.local_bytes - (DIGITS + 2 * group) * COUNT.itemsize
        ranking, surveying = group // team * DIGITS * 8, group * SURVEY_BYTES + 8 * DIGITS * COUNT.itemsize
        if room >= max(ranking, surveying):
            return Tiling(group, team, min(items, room // (group * problem.entry_bytes)))
        group //= 2
    return None


def _is_across(problem: SortProblem) -> bool:
    """Whether neighbours in the input or in the result are in neighbouring lines."""
    strides = zip(problem.lines.fastest.strides, problem.along.strides, strict=True)
    return problem.lines.size > 1 and any(abs(beside) < abs(along) for beside, along in strides)


def pays(problem: SortProblem, tiling: Tiling) -> bool:
    """Whether it is faster than merging, whose passes grow with the length and not with the keys."""
    shortest = problem.schedule.profile.tuning.shortest_radix_line * len(problem.key_bytes) ** 2
    shortest *= COLUMN_HANDICAP if _is_across(problem) else 1
    return problem.length >= max(shortest, tiling.group * tiling.items)


def sort(problem: SortProblem) -> None:
    schedule, tiling, lines = problem.schedule, tiling_of(problem), problem.lines.size
    assert tiling is not None
    profile, dtype, passes = schedule.profile, problem.source.layout.dtype, problem.key_bytes
    tuning, tiles = profile.tuning, ceil_div(problem.length, tiling.group * tiling.items)
    wanted = ceil_div(profile.compute_units * tuning.radix_pieces_per_unit, lines)
    piece = round_up(ceil_div(problem.length, wanted), tiling.group * tuning.radix_loads)
    pieces, halves = ceil_div(problem.length, piece), min(len(passes) - 1, 2)
    bundle = min(ceil_div(tuning.radix_bundle_bytes, dtype.itemsize), lines) if _is_across(problem) else 1

    spare = problem.entries(halves * lines * problem.length) if halves else None
    counts = schedule.scratch((lines, len(passes), pieces, DIGITS), COUNT)
    starts = schedule.scratch((lines, len(passes), DIGITS), COUNT)
    surveys = schedule.scratch((lines, pieces, SURVEY_BYTES), np.dtype(np.uint8))
    routes, reports = schedule.scratch((lines,), COUNT), schedule.scratch((2, lines, tiles, DIGITS), COUNT)
    params: Params = {
        "lines": lines, "tiles": tiles, "length": problem.length, "kept": problem.kept, "piece": piece,
        "pieces": pieces, "in_stride": problem.along.strides[0], "out_stride": problem.along.strides[1],
        "first_pass": passes[0], "passes": len(passes), "patience": tuning.radix_patience,
        "bundle": bundle, "flip": flip_of(dtype, problem.request.descending),
    }  # fmt: skip

    def launch(kernel: str, groups: int, macros: Macros, *operands: View | None, number: int = 0) -> None:
        schedule.launches.append(
            Launch(
                f"radix/{kernel}", "radix", groups, tiling.group, problem.wide, macros,
                {**params, "pass": number}, [(problem.lines,)] * (kernel != "route"), operands,
            )
        )  # fmt: skip

    teams = {"TEAM": tiling.team, "BALLOTS": int(profile.ptx >= BALLOTS_SINCE and tiling.team == WARP)}
    keys, words = key_macros(dtype), key_macros(np.dtype(f"u{max(dtype.itemsize, 4)}"))
    loads = {"ITEMS": tuning.radix_loads}
    launch("survey", lines * pieces, {**keys, **loads}, problem.source, counts, surveys, reports)
    launch("route", lines * len(passes), {**words, **teams}, counts, surveys, starts, routes)
    macros = {
        **keys, **teams, "POSITIONS": int(problem.request.positions), "ENTRY_BYTES": problem.entry_bytes,
        "ITEMS": tiling.items, "LOOKS": tuning.radix_looks, "RACY": int(profile.racy_words),
    }  # fmt: skip
    for number in passes:
        operands = problem.source, spare, starts, routes, reports, problem.target
        launch("scatter", round_up(lines, bundle) * tiles, macros, *operands, number=number)
