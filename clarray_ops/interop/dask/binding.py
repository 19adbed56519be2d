"""`bind` for Dask arrays. A primitive that has no graph of its own is cut by the regions that it declares."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import dask.array as da
import numpy as np
import pyopencl.array as cla

from clarray_ops.arguments.common import DType
from clarray_ops.dispatch.lazy import NotLazy
from clarray_ops.interop.dask.blocks import move
from clarray_ops.interop.dask.colors import convert
from clarray_ops.interop.dask.components import select
from clarray_ops.interop.dask.elementwise import apply
from clarray_ops.interop.dask.graphs import Graph, Source, chunked, joined
from clarray_ops.interop.dask.reductions import reduce
from clarray_ops.interop.dask.resampling import resample
from clarray_ops.interop.dask.tasks import beside, together
from clarray_ops.interop.dask.warping import warp
from clarray_ops.primitives.base import Primitive
from clarray_ops.primitives.color import ConvertColor
from clarray_ops.primitives.copy import MoveBlocks
from clarray_ops.primitives.label import Select
from clarray_ops.primitives.map import Elementwise
from clarray_ops.primitives.reduce import Reduce
from clarray_ops.primitives.resample import Resample
from clarray_ops.primitives.warp import Interpolate

# Those that choose their own chunks, or merge partial results.
_GRAPHS: dict[type, Callable[..., Any]] = {
    Elementwise: apply, MoveBlocks: move, Reduce: reduce, Resample: resample, Select: select,
    ConvertColor: convert,
}  # fmt: skip


class DaskOperand(Source):
    def bind(self, primitive: Primitive[Any], inputs: Sequence[Any], out: Any) -> DaskOperand:
        if out is not None:
            raise NotLazy(out)
        name = primitive.request.name
        sources = [as_source(name, x, primitive.takes_scalars) for x in inputs]
        if isinstance(primitive, Interpolate):
            return DaskOperand(name, warp(primitive, inputs, *sources))
        build: Callable[..., Any] = _GRAPHS.get(type(primitive), chunked)
        return DaskOperand(name, build(primitive, *sources))


def in_one_task(
    name: str, function: Callable[..., Any], operands: Sequence[Any], dtype: DType
) -> DaskOperand:
    """For a function of whole arrays, in which any element of the result may depend on any of theirs."""
    sources = [as_source(name, x, False) for x in operands]
    graph, shape = Graph(name, sources, function), sources[0].shape
    read = [graph.reading(x, [(range(n),) for n in x.shape]) for x in sources]
    task = graph.task(_of_whole_arrays, function, [region for region, _ in read])
    graph.add("", (0,) * len(shape), task, *[key for _, keys in read for key in keys])
    return DaskOperand(
        name, graph.result([[range(n)] for n in shape], dtype).rechunk(sources[0].array.chunks)
    )


def _of_whole_arrays(function: Callable[..., Any], regions: Sequence[Any], *chunks: Any) -> Any:
    return function(*together(joined(regions, chunks)))


def wrapped(name: str, x: Any) -> Any:
    """An argument as the function gets it."""
    return DaskOperand(name, x) if isinstance(x, da.Array) else x


def as_source(name: str, x: Any, takes_scalars: bool) -> Any:
    """Another operand becomes one chunk, or stays a scalar. The user may go on to change host data."""
    if isinstance(x, Source):
        return x
    if isinstance(x, cla.Array):  # to name it by its values would download them
        return DaskOperand(name, da.from_array(beside(x, x), -1, name=False, asarray=False))
    if takes_scalars and not x.shape:
        return np.array(x)
    return DaskOperand(name, da.from_array(x, -1, asarray=False))
