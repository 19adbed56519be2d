"""Parts of a move between space and the batch or the channels. Blocks may straddle them."""

from __future__ import annotations

import math
from dataclasses import replace

from clarray_ops.arguments.blocks import Blocks
from clarray_ops.arguments.common import Shape
from clarray_ops.core.arithmetic import ceil_div
from clarray_ops.primitives.base import Box, Part, Primitive, Runs


def stacking_part(move: Primitive[Blocks], box: Box, source: Shape) -> Part:
    """A move makes all the offsets of what it reads, so the box may have to be cropped from its result."""
    request, stack = move.request, move.request.stack_axis
    offsets, depth, wanted = math.prod(request.block), source[stack], box[stack]
    read, margins, shape = list(box), [], list(map(len, box))
    offset, first = divmod(wanted.start, depth)
    if not request.offsets_first:
        read[stack] = range(wanted.start // offsets, ceil_div(wanted.stop, offsets))
        skipped = wanted.start % offsets
    elif first + len(wanted) <= depth:
        read[stack], skipped = range(first, first + len(wanted)), offset * len(wanted)
    else:
        read[stack], skipped = range(depth), wanted.start
    shape[stack] = len(read[stack]) * offsets
    for axis, size, (before, _) in zip(request.axes, request.block, request.margins, strict=True):
        begin, end = box[axis].start * size - before, box[axis].stop * size - before
        read[axis] = inside = range(max(begin, 0), min(end, source[axis]))
        lead = inside.start - begin if inside else 0
        margins.append((lead, end - begin - lead - len(inside)))
    crop = [range(skipped, skipped + len(wanted)) if k == stack else range(n) for k, n in enumerate(shape)]
    own = replace(move, request=request._replace(shape=tuple(shape), margins=tuple(margins)))
    return Part(own, (tuple([(x,) for x in read]),), tuple(crop) if shape[stack] > len(wanted) else None)


def unstacking_part(move: Primitive[Blocks], box: Box, source: Shape) -> Part:
    request, stack = move.request, move.request.stack_axis
    offsets, depth = math.prod(request.block), request.shape[stack]
    read: list[Runs] = [(cut,) for cut in box]
    margins, first, last = [], box[stack].start, box[stack].stop
    read[stack] = (range(first * offsets, last * offsets),)
    if request.offsets_first:
        read[stack] = tuple([range(k * depth + first, k * depth + last) for k in range(offsets)])
    for axis, size, (before, _) in zip(request.axes, request.block, request.margins, strict=True):
        begin, end = box[axis].start + before, box[axis].stop + before
        read[axis] = (range(begin // size, ceil_div(end, size)),)
        margins.append((begin % size, -end % size))
    own = replace(move, request=request._replace(shape=tuple(map(len, box)), margins=tuple(margins)))
    return Part(own, (tuple(read),))
