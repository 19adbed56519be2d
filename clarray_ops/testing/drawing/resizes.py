"""Calls of resize."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from hypothesis import strategies as st

from clarray_ops.arguments.common import DType, Shape, spatial_axes
from clarray_ops.arguments.images import doubtful_axes
from clarray_ops.arguments.methods import COORDS, METHODS, MODES, NEAREST, ROUNDINGS
from clarray_ops.arguments.resampling import Region
from clarray_ops.ops.resizing import resize
from clarray_ops.testing.drawing.keywords import LAYOUTS, pick, some_axes, some_of
from clarray_ops.testing.drawing.layouts import lengths
from clarray_ops.testing.drawing.operands import Source
from clarray_ops.testing.records import Call

_METHODS = ("linear", "linear", "nearest", "cubic", *dict.fromkeys(METHODS.values()))
_RANKS = (1, 2, 2, 3, 3, 3, 4, 4, 4, 5, 0)
_RESULT_SIZE = 6000  # unless the data is larger
_MOST_GROWTH = 32  # of the size, by a `scale`


@st.composite
def regions(draw: st.DrawFn, spans: Sequence[int], overhang: bool = False) -> list[Region] | None:
    """None, or for each axis a part whose edges are whole, halves or any float. It may `overhang`."""
    if draw(st.sampled_from([True, True, False])) or 0 in spans:
        return None
    found = []
    for n in spans:
        lo = draw(st.integers(0, 2 * n - 2).map(lambda k: k / 2) | st.floats(0, n - 1))
        hi = draw(st.just(n) | st.floats(min(lo + 1.001, n), n))
        shifts = [(0, 0)] * 4 + [(2.5, 0), (1, n), (2 * n, -n), (-n, n + 0.25)]
        before, after = draw(st.sampled_from(shifts)) if overhang else (0, 0)
        found.append((lo - before, hi + after))
    return found or None


@st.composite
def calls(draw: st.DrawFn, source: Source) -> Call:
    dtype = source.draw_dtype(draw)
    sampling = _sampling(draw, dtype, source.has_float64)
    shape = source.draw_shape(draw, _RANKS, (3000, 3000, 400, 24))
    axes, keywords = _axes(draw, len(shape))
    spans = [shape[axis] for axis in axes]
    size: tuple[Shape, ...] = (_new_lengths(draw, shape, axes),)
    scale = pick(draw, [None] * 12 + [2, 0.5, 1.5, 0.3])
    if scale and 0 not in spans and scale ** len(axes) <= _MOST_GROWTH:
        needs_each = not keywords and doubtful_axes(shape)
        size, keywords["scale"] = (), (scale,) * len(shape) if needs_each else scale
    if roi := draw(regions(spans, overhang=True)):
        keywords["roi"] = roi
    if "cval" in sampling and "C" in keywords.get("layout", "") and draw(st.booleans()):
        channels = shape[keywords["layout"].index("C")]
        sampling["cval"] = [sampling["cval"] + k % 3 for k in range(channels)]
    return Call(resize, (source.draw_array(draw, dtype, shape), *size), keywords | sampling)


def _axes(draw: st.DrawFn, rank: int) -> tuple[Shape, dict[str, Any]]:
    way = draw(st.sampled_from(["all", "layout", "layout", "axes"]))
    if way == "layout" and rank in LAYOUTS:
        layout = pick(draw, LAYOUTS[rank])
        return spatial_axes(layout), {"layout": layout}
    if way == "axes" and rank:
        axes = some_axes(draw, range(rank))
        return axes, {"axes": axes}
    return tuple(range(rank)), {}


def _new_lengths(draw: st.DrawFn, shape: Shape, axes: Shape) -> Shape:
    growth = max(_RESULT_SIZE / max(math.prod(shape), 1), 1.5) ** (1 / max(len(axes), 1))
    drawn = [draw(lengths(min(n, 1), min(int(n * growth), 4 * n + 40))) for n in shape]
    return tuple([drawn[axis] for axis in axes])


def _sampling(draw: st.DrawFn, dtype: DType, has_float64: bool) -> dict[str, Any]:
    """Sums are float64 for wide integers, and for truncation."""
    mixes = dtype.kind != "b" and (has_float64 or dtype.kind in "fc" or dtype.itemsize < 4)
    method = pick(draw, _METHODS if mixes else ["nearest"])
    keywords = {} if method == "linear" else {"method": method}
    filters = method != "nearest"
    keywords |= some_of(
        draw,
        coords=COORDS,
        nearest=() if filters else NEAREST,
        antialias=[True] * filters,
        mode=MODES,
        cubic_a=[-0.75] * (method == "cubic"),
        dtype=["float32", "uint8", None, None] * (mixes and dtype.kind != "c"),
    )
    whole = np.dtype(keywords.get("dtype") or dtype).kind in "iu"
    keywords |= some_of(
        draw,
        cval=[7, 100.5, -7] * (keywords.get("mode") == "constant"),
        rounding=[one for one in ROUNDINGS if whole and filters and (has_float64 or one != "trunc")],
    )
    return {key: value for key, value in keywords.items() if value is not None}
