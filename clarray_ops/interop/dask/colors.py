"""The chunks of a conversion of colours: those of its source, but with whole pixels and whole frames."""

from __future__ import annotations

from typing import Any

from clarray_ops.interop.dask.graphs import Source, chunked
from clarray_ops.primitives.color import ConvertColor


def convert(primitive: ConvertColor, source: Source) -> Any:
    request = primitive.request
    cuts = [one for axis, one in enumerate(source.grid) if axis != request.source.axis]
    axes = [axis for axis in range(len(request.shape)) if axis != request.target.axis]
    kept = dict(zip(axes[:-2] if request.has_frame else axes, cuts, strict=False))
    return chunked(
        primitive, source, grid=[kept.get(axis, [range(n)]) for axis, n in enumerate(request.shape)]
    )
