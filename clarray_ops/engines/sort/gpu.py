"""Sorting and selecting where work-items run side by side."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from clarray_ops.engines.sort.job import Job
from clarray_ops.engines.sort.selection import room_for, select
from clarray_ops.plan.arithmetic import ceil_div, power_of_two_above
from clarray_ops.plan.profile import DeviceProfile

FEW_ITEMS = (3, 7)  # for lines that short


def variants(job: Job) -> dict[str, Callable[[Job], None]]:
    """Best first."""
    profile = job.schedule.profile
    room = room_for(job, profile.local_share)
    if room and job.length >= max(profile.tuning.shortest_sieve, 4 * room):
        return {"sieve": _sieve, "tiles": _tiles}
    return {"tiles": _tiles, "sieve": _sieve} if room else {"tiles": _tiles}


def _tile_shape(profile: DeviceProfile, job: Job) -> tuple[int, int]:
    """Work-items, and the entries of each."""
    group, tuning = profile.group_size, profile.tuning
    budget = min(tuning.sort_tile_bytes, profile.local_bytes * 7 // 8)
    while True:
        items = min(tuning.sort_items, (budget // group - 2 * job.index_bytes) // job.entry_bytes)
        if items >= min(FEW_ITEMS[-1], tuning.sort_items) or group == 1:
            items -= 1 - items % 2
            return group, min([items, *(few for few in FEW_ITEMS if few >= job.length)])
        group //= 2


def _tiles(job: Job) -> None:
    group, items = _tile_shape(job.schedule.profile, job)
    lines, tile, macros = job.lines.size, group * items, {"ITEMS": items}
    team, pieces = min(group, power_of_two_above(ceil_div(job.length, items))), ceil_div(job.length, tile)
    across = bool(job.lines.axes) and job.lines.fastest.strides[0] < abs(job.along.strides[0])
    runs, groups = job.entries(lines * job.length) if pieces > 1 else None, ceil_div(lines, group // team)
    job.launch(
        "tiles", "tiles", [job.source, runs, None if runs else job.target], tasks=groups * pieces,
        group=group, macros=macros, lines=groups, all_lines=lines, team=team, piece=tile, last=runs is None,
        across=across, neighbours=group // team if across else team * items,
    )  # fmt: skip
    if runs is None:
        return
    tasks, searchers = lines * pieces, job.schedule.profile.small_group_size
    splits = job.schedule.scratch((2 * tasks,), np.dtype(f"i{job.index_bytes}"))
    for run, source, merged in job.passes(tile, runs):
        job.launch(
            "splits", "merge", [source, splits], tasks=2 * tasks, group=searchers, per_group=searchers,
            located=False, piece=tile, run=run,
        )  # fmt: skip
        job.launch(
            "merge_tiles", "merge", [source, splits, merged, None if merged else job.target], tasks=tasks,
            group=group, macros=macros, piece=tile, run=run, last=merged is None,
        )  # fmt: skip


def _sieve(job: Job) -> None:
    profile = job.schedule.profile
    group, items = profile.small_group_size, profile.tuning.sieve_items
    room = room_for(job, profile.local_share)
    shortest = max(4 * group * items, 8 * room)
    select(job, "sieve", group, profile.workers // group, shortest, {"ROOM": room, "ITEMS": items})
