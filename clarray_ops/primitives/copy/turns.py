"""A CPU's copy that transposes in registers. The terms are those of kernels/copy/turns.cl."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from clarray_ops.core.arithmetic import ceil_div, even_share, round_up
from clarray_ops.core.layout import Axis, Space
from clarray_ops.core.schedule import Macros, Schedule, Table
from clarray_ops.core.tuning import Tuning
from clarray_ops.primitives.copy.picks import LANES, Picks, picks_for, unit_for
from clarray_ops.primitives.copy.rows import advance, lookup_forms, repeated
from clarray_ops.primitives.copy.walks import IN, OUT, SCALAR_TYPES, Move, Walk, launch_walk, marked, points


class Turning(NamedTuple):
    job: Move
    x: Axis  # continues the target's runs
    y: Axis  # has near neighbours in the source
    others: Space
    picks: Picks | None  # unless the runs along y follow each other in the source

    @classmethod
    def of(cls, job: Move, tuning: Tuning) -> Turning | None:
        """The offsets count bytes."""
        run, x, rest = job.space.fastest.size, job.space.outer.fastest, job.space.outer.outer
        tall = [axis for axis in rest.axes if axis.size >= LANES]
        across = x.strides[OUT] == run and abs(advance(job, x)) >= LANES
        if job.limits or job.any_size or tuning.cpu_lanes < LANES or not (tall and across):
            return None
        y = min(tall, key=lambda axis: abs(advance(job, axis)))
        others = rest.without(y)
        looked_up = lookup_forms(job, x) or lookup_forms(job, y)
        if looked_up or abs(y.strides[IN]) != run or run not in SCALAR_TYPES:
            picks = _picks(job, x, y, tuning)
            return picks and cls(job, x, y, others, picks)
        if y.strides[IN] < 0:
            others, y = others.moved(y, y.size - 1), y.every(-1, y.size)
        return cls(job, x, y, others, None) if x.size >= LANES else None

    def launch(self, schedule: Schedule) -> None:
        (job, x, y, others, picks), profile = self, schedule.profile
        run = job.space.fastest.size
        unit = picks.unit if picks else run
        macros: Macros = picks.macros(profile.tuning) if picks else {"PICKS": 0, "UNIT": SCALAR_TYPES[unit]}
        tables: list[Table] = [None] * 3
        if picks:
            tables = [repeated(job, np.arange(0, run, unit), x), picks.starts, picks.lanes]

        units, still = x.size * run // unit, (0,) * len(y.strides)
        tile_units = round_up(even_share(units, profile.tuning.turned_columns), LANES)
        tiles = ceil_div(units - LANES + 1, tile_units)  # the last has a whole vector too
        visits = [
            marked(Axis(ceil_div(y.size, LANES), still), tiles),
            marked(Axis(tiles, still), 1),
            *(marked(axis, 0) for axis in sorted(others.axes, key=lambda axis: abs(advance(job, axis)))),
        ]
        per_group = profile.tasks_per_group(points(visits), tile_units * LANES * unit)
        params = {
            "tasks_per_group": per_group, "tiles": tiles, "tile_units": tile_units, "units": units,
            "column_stride": x.strides[IN],
        }  # fmt: skip
        walk = Walk(visits, y, params, macros, tables=tables)
        job = job._replace(space=Space((job.space.fastest, x, y, *others.axes), others.origin))
        launch_walk(schedule, job, "copy/turns", "turns", walk, ceil_div(points(visits), per_group), 1)


def _picks(job: Move, x: Axis, y: Axis, tuning: Tuning) -> Picks | None:
    """Long runs are quick to move one by one, so they are worth fewer picks."""
    run = job.space.fastest.size
    most = min(tuning.copy_picks, tuning.turned_picks // run)
    if not most or max(x.size * run, y.size) > tuning.copy_row_runs:
        return None
    rows = np.minimum(np.arange(0, y.size, LANES), y.size - LANES)[:, None] + np.arange(LANES)
    sources = repeated(job, np.zeros(1, np.int64), y)[rows.ravel()]
    unit = unit_for(run, sources)
    if x.size * run < LANES * unit:
        return None
    return picks_for(sources, unit, most, within=True)
