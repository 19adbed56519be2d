"""Morphological reconstruction."""

from __future__ import annotations

import functools
from typing import Any

from clarray_ops.arguments.common import Ints
from clarray_ops.arguments.flooding import Reconstruction, check_reconstruction, check_seed
from clarray_ops.core.layout import Layout
from clarray_ops.dispatch.device import checked_value, on_host
from clarray_ops.dispatch.operands import Data, operand
from clarray_ops.dispatch.reductions import total
from clarray_ops.errors import named
from clarray_ops.hints import Result, narrowed
from clarray_ops.ops import ufuncs
from clarray_ops.ops.copies import converted
from clarray_ops.ops.relaxing import flooded, in_stages
from clarray_ops.primitives.flood.workspace import LEVELS, Flood
from clarray_ops.reference.flooding import reconstructed

NAME = "segmentation.reconstruction"


@narrowed
@named
def reconstruction(
    seed: Data,
    mask: Data,
    method: str = "dilation",
    footprint: Data | None = None,
    offset: Ints | None = None,
) -> Result:
    """The seed, dilated within the mask until nothing changes, or eroded. It waits until then.

    The result is float32 for a mask of float32 or float16, and else float64. A NaN in either image is a wall,
    which stays NaN.

    >>> clo.segmentation.reconstruction(clo.asarray([0, 3, 0, 0, 0]), clo.asarray([2, 5, 4, 1, 6]))
    Array([2., 3., 3., 1., 1.])
    """
    images = operand(NAME, seed), operand(NAME, mask)
    request = check_reconstruction(NAME, *images, method, on_host(NAME, footprint), on_host(NAME, offset))
    on_device, by_numpy = (functools.partial(f, request) for f in (_reconstructed, reconstructed))
    return in_stages(
        NAME, on_device, by_numpy, images, Layout.contiguous(request.terrain.shape, request.dtype)
    )


def _reconstructed(request: Reconstruction, seed: Any, mask: Any) -> Any:
    terrain = request.terrain
    beyond = ufuncs.greater(seed, mask) if terrain.descending else ufuncs.less(seed, mask)
    check_seed(request, checked_value(NAME, total(NAME, "any", beyond)))
    images = [converted(NAME, x, terrain.dtype, "K", copy=False) for x in (mask, seed)]
    levels = flooded(NAME, Flood(terrain, LEVELS), terrain.dtype, *images)
    return converted(NAME, levels, request.dtype, "C", copy=False)
