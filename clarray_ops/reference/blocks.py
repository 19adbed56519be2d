"""Space to batch or depth and back: one strided slice for each offset in a block."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clarray_ops.arguments.blocks import (
    Blocks,
    check_batch_to_space,
    check_depth,
    check_space_to_batch,
    required_paddings,
)
from clarray_ops.arguments.common import Ints
from clarray_ops.arguments.host import host_array
from clarray_ops.reference.results import deliver, optional_out

Index = tuple[slice, ...]


def space_to_batch_nd(
    a: ArrayLike, block_shape: Ints, paddings: ArrayLike | None = None, *, axes: Ints | None = None,
    layout: str | None = None, constant_values: complex = 0, out: NDArray[Any] | None = None,
) -> Any:  # fmt: skip
    """See `clarray_ops.space_to_batch_nd`."""
    a, out = host_array("space_to_batch_nd", a), optional_out("space_to_batch_nd", out)
    return deliver(
        compute(check_space_to_batch(a, block_shape, paddings, axes, layout, constant_values, out), a), out
    )


def batch_to_space_nd(
    a: ArrayLike, block_shape: Ints, crops: ArrayLike | None = None, *, axes: Ints | None = None,
    layout: str | None = None, out: NDArray[Any] | None = None,
) -> Any:  # fmt: skip
    """See `clarray_ops.batch_to_space_nd`."""
    a, out = host_array("batch_to_space_nd", a), optional_out("batch_to_space_nd", out)
    return deliver(compute(check_batch_to_space(a, block_shape, crops, axes, layout, out), a), out)


def space_to_depth(
    a: ArrayLike,
    block_size: int,
    *,
    layout: str = "NHWC",
    order: str = "DCR",
    out: NDArray[Any] | None = None,
) -> Any:
    """See `clarray_ops.space_to_depth`."""
    a, out = host_array("space_to_depth", a), optional_out("space_to_depth", out)
    return deliver(compute(check_depth("space_to_depth", a, block_size, layout, order, out), a), out)


def depth_to_space(
    a: ArrayLike,
    block_size: int,
    *,
    layout: str = "NHWC",
    order: str = "DCR",
    out: NDArray[Any] | None = None,
) -> Any:
    """See `clarray_ops.depth_to_space`."""
    a, out = host_array("depth_to_space", a), optional_out("depth_to_space", out)
    return deliver(compute(check_depth("depth_to_space", a, block_size, layout, order, out), a), out)


def required_space_to_batch_paddings(
    input_shape: Ints, block_shape: Ints, base_paddings: ArrayLike | None = None
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """See `clarray_ops.required_space_to_batch_paddings`."""
    return required_paddings(input_shape, block_shape, base_paddings)


def compute(request: Blocks, a: NDArray[Any]) -> NDArray[Any]:
    result = np.empty(request.shape, a.dtype)
    if result.size == 0:
        return result
    spatial, stacked = (a, result) if request.stacking else (result, a)
    if request.stacking and any(map(any, request.margins)):
        result[...] = np.frombuffer(request.fill, a.dtype)[0]
    for in_spatial, in_stacked in _pieces(request, spatial.shape):
        if request.stacking:
            stacked[in_stacked] = spatial[in_spatial]
        else:
            spatial[in_spatial] = stacked[in_stacked]
    return result


def _pieces(request: Blocks, shape: tuple[int, ...]) -> Iterator[tuple[Index, Index]]:
    """For each offset in a block, where its elements are in the spatial array and in the stacked one."""
    depth, offsets = shape[request.stack_axis], math.prod(request.block)
    for k, offset in enumerate(itertools.product(*map(range, request.block))):
        spatial, stacked = [slice(None)] * len(shape), [slice(None)] * len(shape)
        stacked[request.stack_axis] = (
            slice(k * depth, (k + 1) * depth) if request.offsets_first else slice(k, None, offsets)
        )
        for axis, size, shift, (before, _) in zip(
            request.axes, request.block, offset, request.margins, strict=True
        ):
            first = (shift - before) % size
            block_index = (first + before) // size
            spatial[axis] = slice(first, None, size)
            stacked[axis] = slice(block_index, block_index + len(range(first, shape[axis], size)))
        yield tuple(spatial), tuple(stacked)
