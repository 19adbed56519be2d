"""Index maps, through which a formula reads a padded or rolled array."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence

from clarray_ops.arguments.formulas import IndexMap, Run

MOST_BOXES = 256  # a kernel looks for a task's box one by one


def composed(inner: Sequence[Run], outer: Sequence[Run]) -> tuple[Run, ...]:
    """Along one axis: the runs by which `outer` reads what `inner` reads."""
    starts = list(itertools.accumulate([run.length for run in inner], initial=0))
    found = []
    for left, at, step in outer:
        while left:
            k = next(k for k, end in enumerate(starts[1:]) if at < end)
            room = starts[k + 1] - 1 - at if step > 0 else at - starts[k]
            length = min(left, room // abs(step) + 1) if step else left
            found.append(Run(length, inner[k].start + (at - starts[k]) * inner[k].step, step * inner[k].step))
            left, at = left - length, at + length * step
    return tuple(found)


def box_count(maps: Sequence[IndexMap]) -> int:
    return math.prod([len(_cuts(axis)) - 1 for axis in zip(*maps, strict=True)])


def boxes_of(maps: Sequence[IndexMap]) -> Iterator[list[tuple[Run, ...]]]:
    """The boxes in which no map changes its run. Each has, for every map, the run along every axis."""
    lines = []
    for axis in zip(*maps, strict=True):
        stretches = [Run(end - start, start, 1) for start, end in itertools.pairwise(_cuts(axis))]
        lines.append(list(zip(*[composed(runs, stretches) for runs in axis], strict=True)))
    for box in itertools.product(*lines):
        yield list(zip(*box, strict=True))


def _cuts(axis: Sequence[Sequence[Run]]) -> list[int]:
    return sorted({0, *(end for runs in axis for end in itertools.accumulate([run.length for run in runs]))})
