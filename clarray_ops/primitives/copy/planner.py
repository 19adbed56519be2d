"""Moves bytes between any two layouts, and fills what has no source."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from clarray_ops.core import elements
from clarray_ops.core.layout import WORD, Axis, Space
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.primitives.copy.lines import lines
from clarray_ops.primitives.copy.packs import Packing
from clarray_ops.primitives.copy.pixels import Pixels
from clarray_ops.primitives.copy.rows import Rows
from clarray_ops.primitives.copy.runs import runs
from clarray_ops.primitives.copy.turns import Turning
from clarray_ops.primitives.copy.walks import CACHE_LINE, IN, OUT, WORD_TYPES, Move
from clarray_ops.primitives.copy.words import words


def copy(schedule: Schedule, source: View, target: View) -> None:
    """Between two arrays of one shape and dtype, at any addresses."""
    move(schedule, _whole(source, target))


def is_turned(schedule: Schedule, source: View, target: View) -> bool:
    """Whether `copy` would transpose in a CPU's registers."""
    profile = schedule.profile
    return not profile.gpu and Turning.of(_in_bytes(_whole(source, target)), profile.tuning) is not None


def move(schedule: Schedule, job: Move) -> None:
    if job.source.layout.dtype != job.target.layout.dtype:
        _cast(schedule, job)
        return
    job = _in_bytes(job)
    variants = _word_variants(schedule, job)
    if not schedule.profile.gpu:
        variants = {**_cpu_variants(schedule, job), **variants}
        if turning := Turning.of(job, schedule.profile.tuning):
            variants = {"turns": partial(turning.launch, schedule), **variants}
    elif not job.any_size and (pixels := Pixels.of(schedule, job)):
        woven = {"pixels": pixels.launch}
        pays = pixels.pays and _widest_word(job) < schedule.profile.tuning.pixels_below_word
        variants = {**woven, **variants} if pays else {**variants, **woven}
    schedule.choose(variants)()


def _whole(source: View, target: View) -> Move:
    return Move(source, target, Space.over(source.layout.shape, source.layout.strides, target.layout.strides))


def _in_bytes(job: Move) -> Move:
    others = (0,) * (len(job.space.origin) - 2)
    one_element = Axis(job.source.layout.dtype.itemsize, (1, 1, *others))
    return job._replace(space=_by_target(Space((one_element, *job.space.axes), job.space.origin)))


def _by_target(space: Space) -> Space:
    """A window onto a target axis of length 1 may have any stride; it must not go before the element."""
    return space.ordered(lambda axis: max(abs(axis.strides[OUT]), 1))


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
    words(schedule, job._replace(space=space, lookup=lookup), "cast", source.itemsize, macros)


def _cpu_variants(schedule: Schedule, job: Move) -> dict[str, Callable[[], None]]:
    """Best first."""
    tuning, general = schedule.profile.tuning, partial(runs, schedule, job)
    may_gather = job.space.fastest.size <= tuning.copy_row_bytes and not job.any_size
    rows = Rows.of(job, tuning) if may_gather else None
    if rows is None:
        return {"runs": general}
    gathered = partial(lines, schedule, job, rows)
    # A crop's long runs gain by it only where they are written past the cache.
    is_crop = rows.run >= CACHE_LINE and not job.limits and job.lookup is None
    is_cached = job.target.layout.nbytes < tuning.uncached_bytes
    pays = rows.stretch >= tuning.copy_shortest_stretch and not (is_crop and is_cached)
    return {"lines": gathered, "runs": general} if pays else {"runs": general, "lines": gathered}


def _widest_word(job: Move) -> int:
    """That every address is a multiple of."""
    run, outer = job.space.fastest, job.space.outer
    word = math.gcd(
        WORD,
        run.size,
        job.source.layout.misalignment,
        job.target.layout.misalignment,
        *outer.steps_in(IN),
        *outer.steps_in(OUT),
    )
    return word if job.lookup is None else math.gcd(word, int(np.gcd.reduce(job.lookup)))


def _word_variants(schedule: Schedule, job: Move) -> dict[str, Callable[[], None]]:
    """Best first."""
    run, outer, word = job.space.fastest, job.space.outer, _widest_word(job)
    space = Space((run.every(word, run.size // word), *outer.axes), outer.origin).in_units(word, word)
    lookup = None if job.lookup is None else job.lookup // word
    macros = {"IN": WORD_TYPES[word], "OUT": WORD_TYPES[word], "LOAD(x, n)": "x", "STORE(x, n)": "x"}
    job = job._replace(space=space, lookup=lookup)
    general = partial(words, schedule, job, "words", word, macros)
    packing = Packing.of(schedule, job, word) if schedule.profile.gpu and not job.any_size else None
    if packing is None:
        return {"words": general}
    return (
        {"packs": packing.launch, "words": general}
        if packing.pays
        else {"words": general, "packs": packing.launch}
    )
