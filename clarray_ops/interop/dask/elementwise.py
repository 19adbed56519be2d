"""Formulas on Dask arrays, by Dask's `blockwise`, which joins neighbouring steps and takes unknown sizes."""

from __future__ import annotations

from typing import Any

import dask.array as da
import numpy as np
from dask.base import tokenize

from clarray_ops.arguments.common import broadcast_shape
from clarray_ops.dispatch.bind import bind
from clarray_ops.interop.dask.graphs import Source, checked, chunked, part_of
from clarray_ops.interop.dask.tasks import Task, current_settings, together
from clarray_ops.ops.creation import empty_like
from clarray_ops.primitives.map import Elementwise


def apply(primitive: Elementwise, *inputs: Any) -> Any:
    name, shape, dtype = primitive.request[:3]
    if primitive.request.maps or broadcast_shape(name, tuple([x.shape for x in inputs])) != shape:
        return chunked(primitive, *inputs)
    part_of(primitive, tuple(map(range, shape)), inputs)  # which refuses one that cannot be cut
    sources, axes = [x for x in inputs if isinstance(x, Source)], tuple(range(len(shape)))
    slots = [x.dtype if isinstance(x, Source) else x for x in inputs]
    task = Task(current_settings(), _applied, primitive, slots)
    pairs = [item for x in sources for item in (_broadcastable(x.array), axes[len(shape) - x.ndim :])]
    like = next((x.meta for x in sources if not isinstance(x.meta, np.ndarray)), sources[0].meta)
    meta = empty_like(like, dtype, "C", shape=(0,) * len(shape))
    return da.blockwise(task, axes, *pairs, name=f"{name}-{tokenize(task, pairs)}", meta=meta)


def _broadcastable(x: Any) -> Any:
    """Dask would repeat the element of an axis of length 1 for each of its chunks, the empty ones too."""
    split = {axis: -1 for axis, cuts in enumerate(x.chunks) if len(cuts) > 1 and sum(cuts) == 1}
    return x.rechunk(split) if split else x


def _applied(primitive: Elementwise, slots: list[Any], *chunks: Any) -> Any:
    """`slots` has the scalars, and a dtype in the place of each chunk."""
    name, rest = primitive.request.name, iter(chunks)
    inputs = together([checked(name, next(rest), None, x) if isinstance(x, np.dtype) else x for x in slots])
    shape = broadcast_shape(name, tuple([x.shape for x in inputs]))
    return bind(part_of(primitive, tuple(map(range, shape)), inputs).primitive, *inputs)
