"""Pillow's Image.resize."""

from __future__ import annotations

import math

import numpy as np

from clarray_ops.arguments.common import Shape
from clarray_ops.arguments.compat import tables
from clarray_ops.arguments.compat.rules import EITHER_BORDER, CompatCall, names
from clarray_ops.arguments.compat.tables import Reals
from clarray_ops.arguments.resampling import Resampling, ResizeCall, Sampling, Windows

METHODS_12 = names("nearest", "box", "linear", "hamming", "cubic", "lanczos3")
METHODS_13 = METHODS_12 | names(mks2013="mks2013", mks2021="mks2021")


def request_13(call: ResizeCall) -> Resampling:
    library = CompatCall.of(call, METHODS_13, round)
    axes = library.axes()
    lost = [call.shape[axis] - library.length(axis) for axis in axes]
    return _request(library, axes, height_first=len(axes) == 2 and lost[0] > max(0, 2 * lost[1]))


def request_12(call: ResizeCall) -> Resampling:
    library = CompatCall.of(call, METHODS_12, round)
    axes = library.axes()
    tall = len(axes) == 2 and call.shape[axes[0]] > max(100 * call.shape[axes[1]], library.length(axes[0]))
    return _request(library, axes, height_first=tall)


def _request(library: CompatCall, axes: Shape, height_first: bool) -> Resampling:
    call, nearest = library.call, library.method == "nearest"
    library.allow(
        coords=["half_pixel"], antialias=[not nearest], mode=EITHER_BORDER if nearest else ["renormalize"],
        cubic_a=[-0.5], nearest=["half_up"], rounding=["half_up"],
    )  # fmt: skip
    library.allow_data("uint8", "uint16", "int32")
    library.keep_dtype()
    order = axes if height_first else axes[::-1]
    passes = [library.sampling(axis, region=call.region(axis), antialias=not nearest) for axis in order]
    if nearest:
        recipe = _nearest_16_bit if call.data == np.uint16 else _nearest
        return library.at_once(library.with_work(passes, recipe=recipe))

    crops = all(_box(one)[0].is_integer() and _box(one)[1] == one.m for one in passes)
    recipe = _fixed_weights if call.data == np.uint8 else _weights
    passes = library.with_work(passes, recipe=recipe)
    # Where Pillow makes no pass, a box filter copies.
    passes = [one._replace(method="box") if crops or _stays(one) else one for one in passes]
    if call.data.kind == "f":
        return library.at_once(passes)
    request = library.in_turn(passes, tables.PILLOW_PASS if call.data == np.uint8 else None, "half_up")
    copies = all(one.m == one.n and one.region is None for one in passes)
    return request._replace(premultiply=call.has_alpha and not copies and len(call.shape) - 1 not in axes)


def _stays(sampling: Sampling) -> bool:
    return sampling.m == sampling.n and _box(sampling) == (0, sampling.n)


def _box(sampling: Sampling) -> tuple[float, float]:
    """Its start and length, both of which are float32."""
    if sampling.region is None and sampling.n < 2**24:
        return 0.0, float(sampling.n)
    lo, hi = map(np.float32, sampling.region or (0, sampling.n))
    return float(lo), float(hi - lo)


def _nearest(sampling: Sampling) -> Windows:
    begin, length = _box(sampling)
    return tables.running_picks(begin, length / sampling.m, sampling.m)


def _nearest_16_bit(sampling: Sampling) -> Windows:
    begin, length = _box(sampling)
    return tables.picks(begin + np.arange(0.5, sampling.m) * (length / sampling.m))


def _weights(sampling: Sampling) -> Windows:
    begin, length = _box(sampling)
    step = length / sampling.m
    return tables.convolution(
        sampling.n, begin + np.arange(0.5, sampling.m) * step, step, *FILTERS[sampling.method]
    )


def _fixed_weights(sampling: Sampling) -> Windows:
    return tables.in_fixed_point(_weights(sampling))


def _flat(t: Reals) -> Reals:
    return (t > -0.5) & (t <= 0.5)


def _hamming(t: Reals) -> Reals:
    window = float(np.float32(0.54)) + float(np.float32(0.46)) * np.cos(t * math.pi)
    return np.where(t == 0, 1, np.where(abs(t) < 1, tables.sinc(t) * window, 0))


def _cubic(t: Reals) -> Reals:
    return tables.cubic(abs(t), (1.5, -2.5, 0, 1), (1, -5, 8, -4), -0.5)


def _pieces(u: Reals, *values: Reals) -> Reals:
    """The first holds up to a distance of 1/2, and each further one for a pixel more."""
    return np.select([u < k + 0.5 for k in range(len(values))], values)


def _magic_2013(t: Reals) -> Reals:
    """Costella's Magic Kernel Sharp, which does not pass through its samples."""
    u = abs(t)
    return _pieces(u, 17 / 16 - 7 / 4 * u**2, (1 - u) * (7 / 4 - u), (u - 2.5) ** 2 / -8)


def _magic_2021(t: Reals) -> Reals:
    u = abs(t)
    return _pieces(
        u, 577 / 576 - 239 / 144 * u**2, 35 / 36 * (u - 1) * (u - 239 / 140), 1 / 6 * (u - 2) * (65 / 24 - u),
        1 / 36 * (u - 3) * (u - 15 / 4), -1 / 288 * (u - 4.5) ** 2,
    )  # fmt: skip


FILTERS: dict[str, tuple[float, tables.Filter]] = {
    "box": (0.5, _flat),
    "linear": (1, tables.triangle),
    "hamming": (1, _hamming),
    "cubic": (2, _cubic),
    "lanczos3": (3, tables.lanczos3),
    "mks2013": (2.5, _magic_2013),
    "mks2021": (4.5, _magic_2021),
}
