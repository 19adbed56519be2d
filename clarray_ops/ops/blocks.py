"""Moving blocks between the spatial axes and the batch or the channels."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.blocks import (
    check_batch_to_space,
    check_depth,
    check_space_to_batch,
    required_paddings,
)
from clarray_ops.arguments.common import Ints
from clarray_ops.dispatch.bind import bind
from clarray_ops.dispatch.calls import operation
from clarray_ops.dispatch.device import on_host
from clarray_ops.dispatch.operands import Data, Out, operand, output
from clarray_ops.errors import named
from clarray_ops.hints import Result
from clarray_ops.primitives.copy import MoveBlocks


@operation
def space_to_batch_nd(
    a: Data, block_shape: Data, paddings: Data | None = None, *, axes: Ints | None = None,
    layout: str | None = None, constant_values: complex = 0, out: Out = None,
) -> Result:  # fmt: skip
    """Pad the spatial axes, cut them into blocks, and make each position in a block a batch of its own.

    As in TensorFlow, axis 0 is the batch, and in the result the position in the block varies slowest. The
    spatial axes are those after axis 0, unless `axes` or `layout` names others. `paddings` holds one
    (before, after) pair for each, filled with `constant_values`; a padded length must be a multiple of
    its block.

    >>> clo.space_to_batch_nd(clo.asarray([[1, 2, 3, 4, 5]]), [2], [(0, 1)])
    Array([[1, 3, 5],
           [2, 4, 0]])
    """
    name = "space_to_batch_nd"
    data, target = operand(name, a), output(name, out)
    block, margins, fill = (on_host(name, x) for x in (block_shape, paddings, constant_values))
    return bind(
        MoveBlocks(check_space_to_batch(data, block, margins, axes, layout, fill, target)), data, out=target
    )


@operation
def batch_to_space_nd(
    a: Data, block_shape: Data, crops: Data | None = None, *, axes: Ints | None = None,
    layout: str | None = None, out: Out = None,
) -> Result:  # fmt: skip
    """The inverse of `space_to_batch_nd`. `crops` holds one (before, after) pair for each spatial axis.

    >>> clo.batch_to_space_nd(clo.asarray([[1, 3, 5], [2, 4, 0]]), [2], [(0, 1)])
    Array([[1, 2, 3, 4, 5]])
    """
    name = "batch_to_space_nd"
    data, target = operand(name, a), output(name, out)
    block, margins = on_host(name, block_shape), on_host(name, crops)
    return bind(
        MoveBlocks(check_batch_to_space(data, block, margins, axes, layout, target)), data, out=target
    )


@named
def required_space_to_batch_paddings(
    input_shape: Data, block_shape: Data, base_paddings: Data | None = None
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The least paddings, from `base_paddings` up, that suit `block_shape`, and the crops of what was added.

    `input_shape` holds the spatial lengths alone.

    >>> paddings, crops = clo.required_space_to_batch_paddings((5, 8), (2, 3))
    >>> paddings.tolist()
    [[0, 1], [0, 1]]
    """
    name = "required_space_to_batch_paddings"
    return required_paddings(*(on_host(name, x) for x in (input_shape, block_shape, base_paddings)))


@operation
def space_to_depth(
    a: Data, block_size: int, *, layout: str = "NHWC", order: str = "DCR", out: Out = None
) -> Result:
    """Move blocks of `block_size` along every spatial axis into the channels.

    With order "DCR" the position in the block varies slowest, as in TensorFlow; with "CRD" the old channel
    does, as in PyTorch's pixel_unshuffle.

    >>> clo.space_to_depth(clo.asarray([[[1], [2]], [[3], [4]]]), 2, layout="HWC")
    Array([[[1, 2, 3, 4]]])
    """
    return _depth("space_to_depth", a, block_size, layout, order, out)


@operation
def depth_to_space(
    a: Data, block_size: int, *, layout: str = "NHWC", order: str = "DCR", out: Out = None
) -> Result:
    """The inverse of `space_to_depth`. Order "CRD" is PyTorch's pixel_shuffle.

    >>> clo.depth_to_space(clo.asarray([[[1]], [[2]], [[3]], [[4]]]), 2, layout="CHW")
    Array([[[1, 2],
            [3, 4]]])
    """
    return _depth("depth_to_space", a, block_size, layout, order, out)


def _depth(name: str, a: Data, block_size: Any, layout: Any, order: Any, out: Out) -> Any:
    data, target = operand(name, a), output(name, out)
    return bind(
        MoveBlocks(check_depth(name, data, on_host(name, block_size), layout, order, target)),
        data,
        out=target,
    )
