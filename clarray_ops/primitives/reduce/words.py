"""Rows and pixels on a GPU, with one total for each channel: kernels/reduce/words.cl."""

from __future__ import annotations

import math

from clarray_ops.core.layout import WORD, Space
from clarray_ops.core.schedule import Macros
from clarray_ops.primitives.reduce import common
from clarray_ops.primitives.reduce.sharing import Work, share
from clarray_ops.primitives.reduce.stages import IN, OUT, ReduceProblem


def suits(problem: ReduceProblem, channels: int) -> bool:
    """For outputs of which that many are neighbours in memory."""
    tuning, inner = problem.schedule.profile.tuning, problem.reduced.fastest
    if (
        inner.strides[IN] != channels
        or channels > tuning.most_channels
        or inner.size < WORD // problem.itemsize
    ):
        return False
    return problem.itemsize >= 4 or _access(problem, channels) == "ALIGNED" or _is_peeled(problem, channels)


def plan(problem: ReduceProblem, variant: str, channels: int) -> None:
    profile, reducer, inner = problem.schedule.profile, problem.reducer, problem.reduced.fastest
    lanes, peeled, access = (
        WORD // problem.itemsize,
        _is_peeled(problem, channels),
        _access(problem, channels),
    )
    slots = (inner.size - (lanes - 1) * peeled) // lanes
    work = Work(
        _lines(problem, channels).size,
        problem.reduced.outer.size,
        slots,
        channels * WORD,
        profile.tuning.longest_chunk_of_words,
        problem.most_partials,
        channels * reducer.lane_bytes,
        # Small groups end more evenly, but only pay where there are rows enough without splitting them.
        small_groups=_lines(problem, channels).size * profile.small_group_size >= profile.workers,
        total_bytes=reducer.total_bytes,
    )
    sharing = share(profile, work, team_is_minor=True)
    first = problem.with_partials(sharing.splits, channels) if sharing.splits > 1 else problem
    part_slots = reducer.longest_chunk // lanes
    macros: Macros = {
        **in_registers(problem),
        "LANES": lanes,
        "ACCESS": "ALIGNED" if access == "ALIGNED" else "PLAIN",
        "CHANNELS": channels,
        "PART_SLOTS": part_slots,
        "BATCH_SLOTS": min(part_slots, profile.tuning.slots_in_flight),
        "PEELED": int(peeled),
        **({} if peeled or access == "ALIGNED" else {"UNALIGNED": 1}),
    }
    params = {
        "rest": inner.size - slots * lanes,
        "split_stride": channels,
        "column_out_stride": first.kept.fastest.strides[OUT],
    }
    first.launch("words", variant, _lines(first, channels), sharing, macros, params)
    if first is not problem:
        problem.merge(first, sharing.splits, channels)


def in_registers(problem: ReduceProblem) -> Macros:
    """A Part narrower than a register would be cut to size after every step."""
    return {"WORK": "int"} if problem.reducer.macros["WORK"] in ("char", "uchar", "short", "ushort") else {}


def _lines(problem: ReduceProblem, channels: int) -> Space:
    return problem.kept.outer if channels > 1 else problem.kept


def _access(problem: ReduceProblem, channels: int, lanes: int = 0) -> str:
    lanes = lanes or WORD // problem.itemsize
    macros = common.vectors(problem, lanes, _lines(problem, channels), problem.reduced.outer)
    return str(macros["ACCESS"])


def _is_peeled(problem: ReduceProblem, channels: int) -> bool:
    """Only exact reducers are, or equal rows at different addresses would be rounded differently."""
    lanes, tuning = WORD // problem.itemsize, problem.schedule.profile.tuning
    common_lanes = math.gcd(channels, lanes)  # no pixel is aligned unless the first is, to so many
    return (
        problem.reducer.exact
        and problem.reduced.fastest.size >= tuning.fewest_peeled_slots * lanes
        and _access(problem, channels) != "ALIGNED"
        and (common_lanes == 1 or _access(problem, channels, common_lanes) == "ALIGNED")
    )
