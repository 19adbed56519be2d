"""The general copy, in which a work-item moves a few words."""

from __future__ import annotations

from clarray_ops.core.arithmetic import ceil_div, even_share, round_up
from clarray_ops.core.layout import Axis
from clarray_ops.core.schedule import Macros, Schedule
from clarray_ops.primitives.copy.walks import IN, SECTOR, Move, Walk, launch_walk, marked, nearness, points


def words(schedule: Schedule, job: Move, variant: str, word: int, macros: Macros) -> None:
    """The offsets count words of that many bytes."""
    tuning, group = schedule.profile.tuning, schedule.profile.group_size
    steps = ceil_div(tuning.copy_bytes_per_item, word)
    axes = list(job.space.axes or [job.space.fastest])
    walked, spacing = _walk_for_words(axes, steps, word, group)
    walk = axes[walked]
    parts = [walk.every(1, spacing), walk.every(spacing * steps, ceil_div(walk.size, spacing * steps))]
    split = [marked(axis, 0) for axis in axes]
    split[walked : walked + 1] = [marked(parts[0], 1), marked(parts[1], spacing * steps)]
    # Neighbouring work-items write neighbouring words; after those axes the order serves the caches.
    near = next((k for k in range(len(split)) if points(split[:k]) >= tuning.coalesced_items), len(split))
    visits = split[:near] + sorted(split[near:], key=nearness)
    step = walk.every(spacing, walk.size)
    launch = Walk(visits, step, {"walk_spacing": spacing}, {**macros, "STEPS": steps})
    launch_walk(schedule, job, "copy/words", variant, launch, ceil_div(points(visits), group), group)


def _walk_for_words(axes: list[Axis], steps: int, word: int, group: int) -> tuple[int, int]:
    """The axis along which a work-item takes its steps, and their distance."""
    if abs(axes[0].strides[IN]) * word >= SECTOR:
        for k, axis in enumerate(axes):
            if abs(axis.strides[IN]) == 1 and axis.size * 2 >= steps:
                return k, 1  # a transposition: each work-item uses up the sectors that it reads

    def candidate(k: int) -> tuple[float, int, int]:
        size = axes[k].size
        spacing = ceil_div(group, points(axes[:k]))
        if size < 4 * spacing * steps:
            spacing = ceil_div(even_share(size, spacing * steps), steps)
        busy = size / round_up(size, spacing * steps)
        coalesced = min(1.0, points(axes[:k]) * spacing * word / (4 * SECTOR))
        return -min(busy * coalesced, 0.9), k, spacing

    return min(map(candidate, range(len(axes))))[1:]
