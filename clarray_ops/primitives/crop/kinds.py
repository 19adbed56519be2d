"""Which batches the kernels of crops can make, and which of their images can share a launch."""

from __future__ import annotations

import math
from operator import attrgetter
from typing import Any

from clarray_ops.arguments.batches import Batch
from clarray_ops.arguments.methods import METHODS, SMOOTHING, method_of
from clarray_ops.arguments.resampling import Resampling

LONGEST_AXIS = 2**16  # a longer one is worth launches of its own, whose wide sums are compensated
WIDEST_PIXEL = 4
FEW_SIZES, LARGE_IMAGE = 4, 2**21  # the elements of an image and its result, which take longer than a plan

_settings = attrgetter("method", "coords", "antialias", "mode", "nearest", "parameter")


def is_batched(batch: Batch) -> bool:
    """Whether these kernels can do it."""
    call = batch.call
    if len(call.axes) != 2 or len(batch.shape) > 4 or "c" in (call.data.kind, batch.dtype.kind):
        return False
    if 0 in batch.shape or max([max(one.shape + one.lengths) for one in batch.placements]) > LONGEST_AXIS:
        return False
    if call.compat:
        return all(map(kind_of, requests_of(batch)))
    return call.named or method_of(call.name, call.method, METHODS) not in SMOOTHING


def has_wide_pixels(batch: Batch) -> bool:
    """Those are read in vectors only by the kernels of `resize`."""
    return len(batch.shape) - 2 not in batch.call.axes and batch.shape[-1] > WIDEST_PIXEL


def has_few_large_sizes(batch: Batch) -> bool:
    """On a CPU, the kernels that `resize` plans for each are then faster."""
    shapes, made = {one.shape for one in batch.placements}, math.prod(batch.shape[1:])
    return len(shapes) <= FEW_SIZES and min(map(math.prod, shapes)) + made >= LARGE_IMAGE


def requests_of(batch: Batch) -> list[Resampling]:
    """Without `compat`, the first stands for all, since the kernels take the sizes from the placements."""
    count = len(batch.placements)
    return list(map(batch.request, range(count))) if batch.call.compat else [batch.first] * count


def kind_of(request: Resampling) -> tuple[Any, ...] | None:
    """What the images of a launch share. None if a stage mixes recipes or formulas."""
    kind: list[Any] = [request.rounding, request.cval, request.rescale]
    for samplings, dtype, fixed in request.stages:
        if not samplings or request.premultiply:
            return None
        one, other = samplings[0], samplings[-1]
        if one.recipe and other.recipe:
            kind.append((dtype, fixed, one.method == other.method == "nearest", one.mode))
        elif (
            _settings(one) != _settings(other)
            or one.recipe
            or other.recipe
            or (one.step, other.step) != (None, None)
            or len(request.stages) > 1
            or (one is other and one.method in SMOOTHING)
        ):
            return None
        else:
            kind.append((dtype, *_settings(one)))
    return tuple(kind)
