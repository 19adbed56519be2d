"""TensorFlow Lite's built-in RESIZE_BILINEAR and RESIZE_NEAREST_NEIGHBOR."""

from __future__ import annotations

import numpy as np

from clarray_ops.arguments.compat import tables, tensorflow
from clarray_ops.arguments.compat.rules import EITHER_BORDER, CompatCall, names
from clarray_ops.arguments.resampling import FixedPoint, Resampling, ResizeCall, Sampling, Windows

METHODS = names("nearest", "linear", resize_nearest_neighbor="nearest", resize_bilinear="linear")
BITS = 10  # of a position's fraction


def request(call: ResizeCall) -> Resampling:
    library, coords = CompatCall.of(call, METHODS), call.coords or "asymmetric"
    library.allow(
        antialias=[False], mode=EITHER_BORDER, cubic_a=[], nearest=[tensorflow.rounding_of(coords)],
        rounding=[] if call.data.kind == "i" else ["half_up"],
    )  # fmt: skip
    library.allow_data("uint8", "int8", "int16")
    library.keep_dtype()
    library.refuse_roi()
    samplings = library.with_work([library.sampling(axis, coords=coords) for axis in library.axes()])
    if library.method == "nearest":
        plain_bytes = call.data in (np.uint8, np.int8) and coords == "asymmetric"
        return library.at_once(
            library.with_work(samplings, recipe=_nearest if plain_bytes else tensorflow.nearest)
        )
    if call.data == np.int8:
        shift = BITS * len(samplings)
        fixed = FixedPoint(shift, 2**shift // 2, away=True)
        return library.at_once(library.with_work(samplings, recipe=_fixed_weights), fixed)
    # The sums of int16 need more than 32 bits.
    recipe = _weights if call.data == np.int16 else None
    return library.at_once(library.with_work(samplings, recipe=recipe), rounding="half_up")


def _nearest(sampling: Sampling) -> Windows:
    return tables.picks(tables.outputs(sampling, np.int64) * ((sampling.n << 16) // sampling.m + 1) >> 16)


def _fixed_weights(sampling: Sampling) -> Windows:
    corners = int(sampling.coords == "align_corners" and sampling.m > 1)
    n, m, one = sampling.n - corners, sampling.m - corners, 2**BITS
    step = (n * one + m // 2) // m
    x = tables.outputs(sampling, np.int64) * step + (step // 2 - one // 2) * (sampling.coords == "half_pixel")
    return tables.pairs(x // one, x % one, one)


def _weights(sampling: Sampling) -> Windows:
    firsts, weights = _fixed_weights(sampling)
    return Windows(firsts, weights.astype(np.float64))
