"""Calls that move blocks between space and the batch or the channels."""

from __future__ import annotations

import math
from typing import Any

from hypothesis import assume
from hypothesis import strategies as st

from clarray_ops.arguments.common import Shape, spatial_axes
from clarray_ops.ops.blocks import batch_to_space_nd, depth_to_space, space_to_batch_nd, space_to_depth
from clarray_ops.testing.drawing.keywords import LAYOUTS, pick, some_axes, some_of
from clarray_ops.testing.drawing.operands import Source
from clarray_ops.testing.records import Call

_BLOCKS = (1, 2, 2, 2, 3, 3, 4, 5, 9)
_LARGEST_BLOCK = 36  # in elements


def calls(source: Source) -> st.SearchStrategy[Call]:
    if isinstance(source.shape, tuple) and len(source.shape) < 2:
        raise ValueError(f"{source.name}: the shape needs a batch and a spatial axis, but is {source.shape}")
    return _calls(source)


@st.composite
def _calls(draw: st.DrawFn, source: Source) -> Call:
    """A shape of our own is made to suit the block; for the user's it is the other way round."""
    function = draw(
        st.sampled_from([space_to_batch_nd, batch_to_space_nd] * 2 + [space_to_depth, depth_to_space])
    )
    dtype, free = source.draw_dtype(draw), source.shape is None
    shape = source.draw_shape(draw, (2, 3, 3, 4, 4, 4, 5), (1500, 1500, 200, 24))
    assume(len(shape) >= 2)
    args, keywords = _to_batch(draw, shape)
    keywords |= some_of(draw, constant_values=[True if dtype.kind == "b" else 77])
    if function in (space_to_depth, depth_to_space) and len(shape) in LAYOUTS:
        shape, args, keywords = _depth(draw, shape, function is space_to_depth, free)
    elif function is batch_to_space_nd:
        shape, args, keywords = _from_batch(draw, shape, free)
    else:
        function = space_to_batch_nd
    return Call(function, (source.draw_array(draw, dtype, shape), *args), keywords)


def _spatial(draw: st.DrawFn, rank: int) -> tuple[Shape, dict[str, Any]]:
    way = draw(st.sampled_from(["leading", "layout", "axes"]))
    axes = some_axes(draw, range(1, rank))
    if way == "layout" and rank in LAYOUTS:
        layout = pick(draw, [one for one in LAYOUTS[rank] if one[0] == "N"])
        return spatial_axes(layout), {"layout": layout}
    return (axes, {"axes": axes}) if way == "axes" else (tuple(range(1, len(axes) + 1)), {})


def _block(draw: st.DrawFn, count: int, batch: int = 0) -> Shape:
    """Whose number of elements divides `batch`."""
    block: list[int] = []
    for _ in range(count):
        so_far = math.prod(block)
        sizes = [n for n in _BLOCKS if n * so_far <= _LARGEST_BLOCK and batch % (n * so_far) == 0]
        block.append(pick(draw, sizes))
    return tuple(block)


def _with_margins(block: Shape, margins: list[tuple[int, int]]) -> tuple[Any, ...]:
    return (block, margins) if any(map(any, margins)) else (block,)


def _to_batch(draw: st.DrawFn, shape: Shape) -> tuple[tuple[Any, ...], dict[str, Any]]:
    axes, keywords = _spatial(draw, len(shape))
    block, paddings = _block(draw, len(axes)), []
    for axis, size in zip(axes, block, strict=True):
        before, spare_blocks = draw(st.sampled_from([0, 0, 1, 7])), draw(st.sampled_from([0, 0, 1]))
        paddings.append((before, -(before + shape[axis]) % size + spare_blocks * size))
    return _with_margins(block, paddings), keywords


def _from_batch(draw: st.DrawFn, shape: Shape, free: bool) -> tuple[Shape, tuple[Any, ...], dict[str, Any]]:
    axes, keywords = _spatial(draw, len(shape))
    block, crops = _block(draw, len(axes), 0 if free else shape[0]), []
    for axis, size in zip(axes, block, strict=True):
        room = max(shape[axis] * size - 1, 0)
        before = min(draw(st.sampled_from([0, 0, 1, 7])), room)
        crops.append((before, min(draw(st.sampled_from([0, 0, 1, 4])), room - before)))
    shape = (shape[0] * math.prod(block), *shape[1:]) if free else shape
    return shape, _with_margins(block, crops), keywords


def _depth(
    draw: st.DrawFn, shape: Shape, stacking: bool, free: bool
) -> tuple[Shape, tuple[Any, ...], dict[str, Any]]:
    layout = draw(st.sampled_from([one for one in LAYOUTS[len(shape)] if "C" in one]))
    spatial = len(spatial_axes(layout))

    def factors(size: int) -> list[int]:
        of_letter = dict.fromkeys("DHW", size) if stacking else {"C": size**spatial}
        return [of_letter.get(letter, 1) for letter in layout]

    def suits(size: int) -> bool:
        return free or not any(n % factor for n, factor in zip(shape, factors(size), strict=True))

    size = draw(st.sampled_from([n for n in _BLOCKS if n**spatial <= _LARGEST_BLOCK and suits(n)]))
    if free:
        shape = tuple([n * factor for n, factor in zip(shape, factors(size), strict=True)])
    return shape, (size,), {"layout": layout, **some_of(draw, order=["CRD"])}
