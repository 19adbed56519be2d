"""A GPU's copy of small pixels that lie close together. The terms are those of kernels/copy/pixels.cl."""

from __future__ import annotations

from typing import NamedTuple

from clarray_ops.core.arithmetic import ceil_div
from clarray_ops.core.layout import WORD, Axis
from clarray_ops.core.schedule import Schedule
from clarray_ops.primitives.copy.walks import IN, OUT, Move, Walk, launch_walk, marked, points
from clarray_ops.primitives.map.weaves import Weave


class Pixels(NamedTuple):
    schedule: Schedule
    job: Move  # whose offsets count bytes
    weave: Weave
    lowest: int
    highest: int

    @classmethod
    def of(cls, schedule: Schedule, job: Move) -> Pixels | None:
        pixel, row = job.space.fastest.size, job.space.outer.fastest
        crossed = [stride for stride in row.strides[2:] if stride]
        if job.lookup is not None or row.strides[OUT] != pixel or len(crossed) > 1 or not row.strides[IN]:
            return None
        weave = Weave(pixel, pixel, 1, 0, row.strides[IN]).fitted(schedule.profile, WORD, 1)
        if weave is None or min(crossed, default=0) < 0:
            return None
        (first, end), low = job.source.layout.extent, min(weave.offsets(0, WORD + pixel - 1))
        lowest, highest = first - low, end - low - weave.loaded_bytes
        return cls(schedule, job, weave, lowest, highest) if lowest <= highest else None

    @property
    def pays(self) -> bool:
        tuning, space = self.schedule.profile.tuning, self.job.space
        is_long = space.fastest.size * space.outer.fastest.size >= tuning.pixels_row_bytes
        return is_long and space.size >= tuning.periodic_map_elements

    def launch(self) -> None:
        profile, job = self.schedule.profile, self.job
        row, *others = job.space.outer.axes
        starts = [job.target.layout.misalignment + job.space.origin[OUT], *(x.strides[OUT] for x in others)]
        lead = (WORD - 1) * any(start % WORD for start in starts)
        steps = profile.tuning.pixels_steps
        items = ceil_div(row.size * self.weave.period + lead, WORD * steps)
        # Rows that share lines of the source come one after the other.
        others.sort(key=lambda axis: abs(axis.strides[IN]) or abs(axis.strides[OUT]))
        visits = [Axis(items, (*[0] * len(row.strides), 1)), *(marked(axis, 0) for axis in others)]
        params = {
            "walk_spacing": items, "lowest": self.lowest, "highest": self.highest,
            "window_step": max(row.strides[2:], default=0),
        }  # fmt: skip
        walk = Walk(
            visits, row, params, {"PATTERN": str(self.weave), "STEPS": steps, "PTX": int(profile.ptx > 0)}
        )
        group = profile.small_group_size
        launch_walk(self.schedule, job, "copy/pixels", "pixels", walk, ceil_div(points(visits), group), group)
