"""The copy engine: moves bytes between any two layouts, and fills what has no source."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from clarray_ops.arguments.common import Shape
from clarray_ops.plan import elements
from clarray_ops.plan.arithmetic import ceil_div, even_share, round_up
from clarray_ops.plan.filters import Indices
from clarray_ops.plan.layout import WORD, Axis, Space
from clarray_ops.plan.schedule import Launch, Macros, Params, Schedule, View

IN, OUT = 0, 1
WORD_TYPES = {1: "uchar", 2: "ushort", 4: "uint", 8: "uint2", 16: "uint4"}
CACHE_LINE, SECTOR = 64, 32  # what a CPU, and a GPU, reads at the least


class Move(NamedTuple):
    """A copy of one element at each point of `space`.

    The forms are the byte offsets into the source and the target, then a coordinate for each window,
    then an index into `lookup` for each axis that is read through it.
    """

    source: View
    target: View
    space: Space
    limits: Shape = ()  # a point has a source if each window's coordinate lies in range(limit)
    fill: bytes = b""  # the element for points without a source; if empty, they are skipped
    lookup: Indices | None = None  # bytes to add to the source offset
    saturate: bool = False  # whether a cast between integers clips instead of wrapping


def copy(schedule: Schedule, source: View, target: View) -> None:
    """Between two arrays of one shape and dtype, at any addresses."""
    strides = zip(source.layout.strides, target.layout.strides, strict=True)
    move(schedule, Move(source, target, Space.of(map(Axis, source.layout.shape, strides), (0, 0))))


def move(schedule: Schedule, job: Move) -> None:
    if job.source.layout.dtype != job.target.layout.dtype:
        _cast(schedule, job)
        return
    others = (0,) * (len(job.space.origin) - 2)
    one_element = Axis(job.source.layout.dtype.itemsize, (1, 1, *others))
    in_bytes = _by_target(Space((one_element, *job.space.axes), job.space.origin))
    variants = {"words": _words} if schedule.profile.gpu else {"runs": _runs, "words": _words}
    schedule.choose(variants)(schedule, job._replace(space=in_bytes))


def _by_target(space: Space) -> Space:
    """A window onto a target axis of length 1 may have any stride; it must not go before the element."""
    return space.ordered(lambda axis: max(abs(axis.strides[OUT]), 1))


def _nearness(axis: Axis) -> int:
    """Axes in this order come back to a cache line, on either side, while it is still cached."""
    return min([abs(stride) for stride in axis.strides[:2] if stride], default=0)


def _cast(schedule: Schedule, job: Move) -> None:
    source, target = job.source.layout.dtype, job.target.layout.dtype
    clipped = f"TO_SATURATED({elements.value_type(target)}, n, x)"
    macros = {
        "IN": elements.memory_type(source),
        "OUT": elements.memory_type(target),
        "LOAD(x, n)": elements.load("x", source, source),
        "STORE(x, n)": clipped if job.saturate else elements.store("x", source, target),
    }
    space = _by_target(job.space).in_units(source.itemsize, target.itemsize)
    lookup = None if job.lookup is None else job.lookup // source.itemsize
    _launch_words(schedule, job._replace(space=space, lookup=lookup), "cast", source.itemsize, macros)


def _words(schedule: Schedule, job: Move) -> None:
    """The widest word that every address is a multiple of."""
    run, outer = job.space.fastest, job.space.outer
    word = math.gcd(
        WORD,
        run.size,
        job.source.layout.skew,
        job.target.layout.skew,
        *outer.steps_in(IN),
        *outer.steps_in(OUT),
    )
    if job.lookup is not None:
        word = math.gcd(word, int(np.gcd.reduce(job.lookup)))
    space = Space((run.every(word, run.size // word), *outer.axes), outer.origin).in_units(word, word)
    lookup = None if job.lookup is None else job.lookup // word
    macros = {"IN": WORD_TYPES[word], "OUT": WORD_TYPES[word], "LOAD(x, n)": "x", "STORE(x, n)": "x"}
    _launch_words(schedule, job._replace(space=space, lookup=lookup), "words", word, macros)


def _launch_words(schedule: Schedule, job: Move, variant: str, word: int, macros: Macros) -> None:
    tuning, group = schedule.profile.tuning, schedule.profile.group_size
    steps = ceil_div(tuning.copy_bytes_per_item, word)
    axes = list(job.space.axes or [job.space.fastest])
    walked, spacing = _walk_for_words(axes, steps, word, group)
    walk = axes[walked]
    parts = [walk.every(1, spacing), walk.every(spacing * steps, ceil_div(walk.size, spacing * steps))]
    marked = [_marked(axis, 0) for axis in axes]
    marked[walked : walked + 1] = [_marked(parts[0], 1), _marked(parts[1], spacing * steps)]
    # Neighbouring work-items write neighbouring words; after those axes the order serves the caches.
    near = next((k for k in range(len(marked)) if _count(marked[:k]) >= tuning.coalesced_items), len(marked))
    visits = marked[:near] + sorted(marked[near:], key=_nearness)
    step = walk.every(spacing, walk.size)
    launch = _Walk(visits, step, {"walk_spacing": spacing}, {**macros, "STEPS": steps})
    _launch(schedule, job, "copy/words", variant, launch, ceil_div(_count(visits), group), group)


def _walk_for_words(axes: list[Axis], steps: int, word: int, group: int) -> tuple[int, int]:
    """The axis along which a work-item takes its steps, and their distance."""
    if abs(axes[0].strides[IN]) * word >= SECTOR:
        for k, axis in enumerate(axes):
            if abs(axis.strides[IN]) == 1 and axis.size * 2 >= steps:
                return k, 1  # a transposition: each work-item uses up the sectors that it reads

    def candidate(k: int) -> tuple[float, int, int]:
        size = axes[k].size
        spacing = ceil_div(group, _count(axes[:k]))
        if size < 4 * spacing * steps:
            spacing = ceil_div(even_share(size, spacing * steps), steps)
        busy = size / round_up(size, spacing * steps)
        coalesced = min(1.0, _count(axes[:k]) * spacing * word / (4 * SECTOR))
        return -min(busy * coalesced, 0.9), k, spacing

    return min(map(candidate, range(len(axes))))[1:]


def _runs(schedule: Schedule, job: Move) -> None:
    tuning, itemsize = schedule.profile.tuning, job.source.layout.dtype.itemsize
    run, axes = job.space.fastest.size, list(job.space.outer.axes)
    if not axes or run > tuning.copy_stretch_bytes:
        axes.insert(0, job.space.fastest.every(itemsize, run // itemsize))
        run = itemsize
    long_enough = [axis.size >= tuning.copy_shortest_walk or run >= CACHE_LINE for axis in axes]
    walk = axes.pop(long_enough.index(True) if any(long_enough) else 0)
    most = max(1, tuning.copy_stretch_bytes // run)
    if run < CACHE_LINE <= abs(walk.strides[IN]):
        most = min(most, tuning.copy_scattered_steps)
    steps = even_share(walk.size, most)
    stretches = _marked(walk.every(steps, ceil_div(walk.size, steps)), steps)
    visits = sorted([stretches, *(_marked(axis, 0) for axis in axes)], key=_nearness)
    per_group = schedule.profile.tasks_per_group(_count(visits), steps * run)
    params = {"tasks_per_group": per_group, "walk_steps": steps, "run_bytes": run}
    launch = _Walk(visits, walk, params, {"RUN": run if run <= WORD else 0})
    _launch(schedule, job, "copy/runs", "runs", launch, ceil_div(_count(visits), per_group), 1)


class _Walk(NamedTuple):
    visits: list[Axis]  # with the coordinate along the walked axis as a last form
    step: Axis  # the size of the walked axis, and the strides of one step
    params: Params
    macros: Macros


def _marked(axis: Axis, along_walk: int) -> Axis:
    return Axis(axis.size, (*axis.strides, along_walk))


def _count(axes: list[Axis]) -> int:
    return math.prod([axis.size for axis in axes])


def _launch(
    schedule: Schedule, job: Move, kernel: str, variant: str, walk: _Walk, groups: int, group: int
) -> None:
    step, forms, first_lookup = walk.step.strides, len(job.space.origin), 2 + len(job.limits)
    # The kernels let only the first window and the first lookup change along the walk.
    windows = sorted(range(2, first_lookup), key=lambda form: step[form] == 0)
    lookups = sorted(range(first_lookup, forms), key=lambda form: step[form] == 0)
    order = [IN, OUT, forms, *windows, *lookups]

    def arranged(values: Shape) -> Shape:
        return tuple([values[form] for form in order])

    space = Space.of(
        [Axis(size, arranged(strides)) for size, strides in walk.visits], arranged((*job.space.origin, 0))
    )
    limits = Space((), arranged((0, 0, *job.limits, *(0 for _ in lookups), 0)))
    params = {
        **walk.params,
        "tasks": space.size,
        "walk_size": walk.step.size,
        "in_stride": step[IN],
        "out_stride": step[OUT],
        "window_stride": step[windows[0]] if windows else 0,
        "lookup_stride": step[lookups[0]] if lookups else 0,
        "value": (job.fill * WORD)[:WORD],
    }
    macros = {
        **walk.macros,
        "FORMS": len(order),
        "WINDOWS": len(windows),
        "LOOKUPS": len(lookups),
        "FILL": int(bool(windows and job.fill)),
    }
    looked_up = 0 if job.lookup is None else int(np.abs(job.lookup).max()) * len(lookups)
    wide = schedule.is_wide(job.space.reach + looked_up, space.reach, *job.limits)
    tables = [(space, limits), job.lookup]
    schedule.launches.append(
        Launch(kernel, variant, groups, group, wide, macros, params, tables, [job.source, job.target])
    )
