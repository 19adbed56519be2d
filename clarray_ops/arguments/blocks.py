"""The arguments of the functions that move blocks between space and the batch or the channels."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import (
    DType,
    Shape,
    Shaped,
    as_listed,
    check_out,
    choice,
    chosen_axes,
    element,
    integer,
    integers,
    layout_letters,
    shape_of,
    spatial_axes,
)
from clarray_ops.errors import shown

Margins = tuple[tuple[int, int], ...]


class Blocks(NamedTuple):
    """A move between a spatial array and a stacked one, which has the block offsets along one axis."""

    name: str
    shape: Shape
    dtype: DType
    stacking: bool  # whether the input is the spatial array
    axes: Shape  # the spatial axes
    block: Shape
    margins: Margins  # what the stacked array covers before and after the spatial one
    stack_axis: int
    offsets_first: bool  # whether the block offset varies slowest along the stack axis
    fill: bytes  # one element, for the margins of a stacked result


def check_space_to_batch(
    a: Shaped,
    block_shape: Any,
    paddings: Any,
    axes: Any,
    layout: Any,
    constant_values: Any,
    out: Shaped | None,
    name: str = "space_to_batch_nd",
) -> Blocks:
    shape = shape_of(a)
    block = _block(name, block_shape)
    spatial = _batch_axes(name, shape, block, axes, layout)
    margins = _margins(name, "paddings", paddings, len(block))
    fill = element(name, "constant_values", constant_values, a.dtype)
    result = _stacked_shape(name, shape, spatial, block, margins, 0)
    check_out(name, out, result, a.dtype)
    return Blocks(name, result, a.dtype, True, spatial, block, margins, 0, True, fill)


def check_batch_to_space(
    a: Shaped, block_shape: Any, crops: Any, axes: Any, layout: Any, out: Shaped | None
) -> Blocks:
    name, shape = "batch_to_space_nd", shape_of(a)
    block = _block(name, block_shape)
    spatial = _batch_axes(name, shape, block, axes, layout)
    margins = _margins(name, "crops", crops, len(block))
    result = _spatial_shape(name, shape, spatial, block, margins, 0)
    check_out(name, out, result, a.dtype)
    return Blocks(name, result, a.dtype, False, spatial, block, margins, 0, True, b"")


def check_depth(name: str, a: Shaped, block_size: Any, layout: Any, order: Any, out: Shaped | None) -> Blocks:
    """For space_to_depth and depth_to_space."""
    shape, stacking = shape_of(a), name == "space_to_depth"
    letters = layout_letters(name, layout, shape)
    if "C" not in letters:
        raise ValueError(f"{name}: layout {layout!r} has no channel axis C")
    size = integer(name, "block_size", block_size)
    if size < 1:
        raise ValueError(f"{name}: block_size must be at least 1, not {size}")
    offsets_first = choice(name, "order", order, ("dcr", "crd")) == "dcr"
    spatial, channel = spatial_axes(letters), letters.index("C")
    block, margins = (size,) * len(spatial), ((0, 0),) * len(spatial)
    result = (_stacked_shape if stacking else _spatial_shape)(name, shape, spatial, block, margins, channel)
    check_out(name, out, result, a.dtype)
    return Blocks(name, result, a.dtype, stacking, spatial, block, margins, channel, offsets_first, b"")


def required_paddings(
    input_shape: Any, block_shape: Any, base_paddings: Any
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    name = "required_space_to_batch_paddings"
    lengths, block = integers(name, "input_shape", input_shape), _block(name, block_shape)
    if len(lengths) != len(block) or any(n < 0 for n in lengths):
        raise ValueError(
            f"{name}: input_shape {lengths} must hold the spatial lengths, one for each entry of "
            f"block_shape {block}, and none negative"
        )
    paddings, crops = [], []
    base = _margins(name, "base_paddings", base_paddings, len(block))
    for n, size, (before, after) in zip(lengths, block, base, strict=True):
        extra = -(before + n + after) % size
        _check_size(name, (before + n + after + extra,))
        paddings.append((before, after + extra))
        crops.append((0, extra))
    return np.array(paddings, np.int64).reshape(-1, 2), np.array(crops, np.int64).reshape(-1, 2)


def _block(name: str, block_shape: Any) -> Shape:
    block = integers(name, "block_shape", block_shape)
    if any(size < 1 for size in block):
        raise ValueError(f"{name}: every entry of block_shape must be at least 1, got {block}")
    return block


def _batch_axes(name: str, shape: Shape, block: Shape, axes: Any, layout: Any) -> Shape:
    if len(block) >= len(shape):
        raise ValueError(
            f"{name}: block_shape {block} needs a batch axis and {len(block)} spatial axes, "
            f"but the array has shape {shape}"
        )
    spatial = chosen_axes(name, shape, axes, layout)
    if spatial is None:
        return tuple(range(1, len(block) + 1))
    if layout is not None and layout[0] not in "Nn":
        raise ValueError(f"{name}: axis 0 is the batch, so layout must start with N, not {layout!r}")
    if 0 in spatial:
        raise ValueError(f"{name}: axis 0 is the batch, so it cannot be among axes={axes!r}")
    if len(spatial) != len(block):
        raise ValueError(f"{name}: block_shape {block} needs one entry for each of the axes {spatial}")
    return spatial


def _margins(name: str, what: str, given: Any, count: int) -> Margins:
    if given is None:
        return ((0, 0),) * count
    given = as_listed(name, what, given)
    pairs = [integers(name, what, pair) for pair in given] if isinstance(given, tuple | list) else [()]
    if len(pairs) != count or any(len(pair) != 2 for pair in pairs):
        raise ValueError(
            f"{name}: {what} must be {count} (before, after) pairs, one per block axis, not {shown(given)}"
        )
    if any(min(pair) < 0 for pair in pairs):
        raise ValueError(f"{name}: {what} must not be negative, got {shown(given)}")
    return tuple([(before, after) for before, after in pairs])


def _stacked_shape(name: str, shape: Shape, axes: Shape, block: Shape, margins: Margins, stack: int) -> Shape:
    result = list(shape)
    for axis, size, (before, after) in zip(axes, block, margins, strict=True):
        padded = before + shape[axis] + after
        if padded % size:
            kind = "padded axis" if name == "space_to_batch_nd" else "axis"
            raise ValueError(f"{name}: {kind} {axis} has length {padded}, not a multiple of block {size}")
        result[axis] = padded // size
    result[stack] *= math.prod(block)
    return _check_size(name, tuple(result))


def _spatial_shape(name: str, shape: Shape, axes: Shape, block: Shape, margins: Margins, stack: int) -> Shape:
    result = list(shape)
    result[stack], left_over = divmod(shape[stack], math.prod(block))
    if left_over:
        raise ValueError(
            f"{name}: axis {stack} has length {shape[stack]}, not a multiple of the "
            f"{math.prod(block)} positions in a block of {block}"
        )
    for axis, size, (before, after) in zip(axes, block, margins, strict=True):
        result[axis] = shape[axis] * size - before - after
        if result[axis] < 0:
            raise ValueError(
                f"{name}: crops {(before, after)} exceed the length {shape[axis] * size} of axis {axis}"
            )
    return _check_size(name, tuple(result))


def _check_size(name: str, shape: Shape) -> Shape:
    if max(shape) >= 2**63:
        raise ValueError(f"{name}: the shape {shape} is too large for an array")
    return shape
