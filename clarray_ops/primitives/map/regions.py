"""Parts of a formula."""

from __future__ import annotations

from collections.abc import Sequence

from clarray_ops.arguments.common import Shape
from clarray_ops.arguments.formulas import Formula, Run, Special
from clarray_ops.primitives.base import Box, Part, Primitive, Runs


def part(whole: Primitive[Formula], box: Box, shapes: Sequence[Shape]) -> Part | None:
    """None if it needs the position of an element, or a whole table."""
    request = whole.request
    if any(step.op in (Special.POSITION, Special.TABLE) for step in request.term.walk()):
        return None
    maps, regions = list(request.maps), list[tuple[Runs, ...]]()
    for k, shape in enumerate(shapes):
        if maps and (index_map := maps[k]):
            lines = [_within(line, cut) for line, cut in zip(index_map, box, strict=True)]
            maps[k], region = zip(*map(_packed, lines), strict=True) if shape else (tuple(lines), ())
        else:
            cuts = zip(shape, box[len(box) - len(shape) :], strict=True)
            region = tuple([(range(1) if n == 1 else cut,) for n, cut in cuts])
        regions.append(region)
    own = request._replace(shape=tuple(map(len, box)), maps=tuple(maps))
    return Part(type(whole)(own, whole.order if isinstance(whole.order, str) else "C"), tuple(regions))


def _within(line: Sequence[Run], cut: range) -> tuple[Run, ...]:
    runs, at = [], 0
    for length, start, step in line:
        first, end = max(cut.start - at, 0), min(cut.stop - at, length)
        if first < end:
            runs.append(Run(end - first, start + first * step, step))
        at += length
    return tuple(runs)


def _packed(line: Sequence[Run]) -> tuple[tuple[Run, ...], Runs]:
    """The runs as they read from their own spans, and those spans."""
    runs, spans = [], list[range]()
    for length, start, step in line:
        low, high = sorted((start, start + (length - 1) * step))
        runs.append(Run(length, sum(map(len, spans)) + start - low, step))
        spans.append(range(low, high + 1))
    return tuple(runs), tuple(spans)
