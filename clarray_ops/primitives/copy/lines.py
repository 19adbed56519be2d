"""A CPU's copy that gathers whole cache lines of the target. The terms are those of kernels/copy/lines.cl."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clarray_ops.core.arithmetic import ceil_div, even_share, power_of_two_within, round_up
from clarray_ops.core.layout import Axis, Space
from clarray_ops.core.schedule import Macros, Params, Schedule
from clarray_ops.core.tuning import Tuning
from clarray_ops.primitives.copy.picks import LANES, picks_for, unit_for
from clarray_ops.primitives.copy.rows import Crossing, Rows, advance
from clarray_ops.primitives.copy.walks import (
    CACHE_LINE,
    SCALAR_TYPES,
    Move,
    Walk,
    launch_walk,
    marked,
    points,
)
from clarray_ops.primitives.resample.filters import Indices

PACE_BYTES = 1024
TOGETHER = 4  # most runs that the kernel moves before it looks for the end
PIECE_TYPES = {**SCALAR_TYPES, 16: "uint4", 32: "uint8", 64: "uint16"}


def lines(schedule: Schedule, job: Move, rows: Rows) -> None:
    profile, tuning, down = schedule.profile, schedule.profile.tuning, rows.space.fastest
    table = _picks_table(tuning, rows) or _runs_table(rows)
    count = even_share(down.size, ceil_div(tuning.copy_stretch_bytes, rows.size))
    tasks = marked(down.every(count, ceil_div(down.size, count)), count * rows.size)
    others = [marked(axis, 0) for axis in rows.space.outer.axes]
    visits = sorted([tasks, *others], key=lambda axis: abs(advance(job, axis)))
    siblings = points(visits[: visits.index(tasks)])
    per_group = profile.tasks_per_group(points(visits), count * rows.size)

    burst, (first, end) = ceil_div(tuning.copy_burst_bytes, table.size), job.source.layout.extent
    params = {
        "tasks_per_group": per_group, "run_bytes": rows.run, "rows": count, "row_bytes": rows.size,
        "burst_bytes": burst * table.size, "burst_entries": burst * table.entries,
        "first_byte": first, "end_byte": end,
        "lowest": first - int(table.sources.min()), "highest": end - int(table.sources.max()) - table.reach,
        "bypass": int(job.target.layout.nbytes >= tuning.uncached_bytes),
        **_prefetching(tuning, advance(job, tasks), siblings, count * rows.size),
    }  # fmt: skip
    held = 2 * tuning.copy_burst_bytes + max(tuning.copy_row_bytes, CACHE_LINE) + 3 * CACHE_LINE
    macros = {**table.macros, "BURST": tuning.copy_burst_bytes, "HELD": round_up(held, CACHE_LINE)}
    whole = Crossing(1, 1, rows.size)
    crossings = [rows.crossings.get(form, whole) for form in range(2, 2 + len(job.limits))]
    all_bytes = Axis(down.size * rows.size - rows.missing, (0,) * len(down.strides))
    tables = [table.sources, table.lanes, np.array(crossings, np.int64)]
    walk = Walk(visits, all_bytes, params, macros, [marked(down.every(1, 2), rows.size)], tables)
    job = job._replace(space=Space(job.space.axes, rows.space.origin))
    launch_walk(schedule, job, "copy/lines", "lines", walk, ceil_div(points(visits), per_group), 1)


def _prefetching(tuning: Tuning, block: int, siblings: int, task_bytes: int) -> Params:
    """While siblings read a block of the source in turns, they ask for the next one from start to end."""
    pace = block * PACE_BYTES // (siblings * task_bytes)
    if abs(pace) >= 2 * PACE_BYTES:
        return {}  # most of it would never be read
    ahead = max(abs(block) * (siblings > 1), tuning.prefetch_bytes)
    return {"siblings": siblings, "ahead": ahead if block > 0 else -ahead, "pace": pace}


class _Table(NamedTuple):
    sources: Indices
    lanes: NDArray[np.uint8] | None
    reach: int  # bytes that are read from each source on
    entries: int  # of `sources` for each ...
    size: int  # ... so many bytes of the row
    macros: Macros


def _runs_table(rows: Rows) -> _Table:
    piece = min(CACHE_LINE, power_of_two_within(2 * rows.run - 1))
    sources = np.concatenate([rows.sources, np.repeat(rows.sources[-1], TOGETHER)])
    macros: Macros = {"PICKS": 0, "PIECE": PIECE_TYPES[piece]}
    return _Table(sources, None, round_up(rows.run, piece), 1, rows.run, macros)


def _picks_table(tuning: Tuning, rows: Rows) -> _Table | None:
    """None unless a vector takes fewer picks than it holds runs."""
    unit = unit_for(rows.run, rows.sources)
    size = LANES * unit
    most = min(tuning.copy_picks, (size - 1) // rows.run // (1 if unit == 1 else 2))
    if not most or rows.size > tuning.copy_row_runs * unit:
        return None
    units = (rows.sources[:, None] + np.arange(0, rows.run, unit)).ravel()
    spare = -len(units) % (CACHE_LINE // unit)
    picks = picks_for(np.concatenate([units, np.repeat(units[-1], spare)]), unit, most)
    if picks is None:
        return None
    entries = picks.each * CACHE_LINE // size
    return _Table(picks.starts, picks.lanes, size, entries, CACHE_LINE, picks.macros(tuning))
