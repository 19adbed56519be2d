"""PyTorch's torch.nn.functional.interpolate, on the CPU."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from clarray_ops.arguments.common import Shape
from clarray_ops.arguments.compat import tables
from clarray_ops.arguments.compat.rules import EITHER_BORDER, CompatCall, names
from clarray_ops.arguments.compat.tables import Reals
from clarray_ops.arguments.resampling import Resampling, ResizeCall, Sampling, Windows

METHODS = names(
    "nearest", "linear", "cubic", "lanczos3", "adaptive", nearest_exact="nearest_exact", area="adaptive"
)
# By rank, the axes that are taken for spatial ones if none are named.
IMAGES: dict[int, list[Shape]] = {3: [(0, 1), (1, 2)], 4: [(2, 3), (1, 2)]}
ANY_SIGNAL: dict[int, list[Shape]] = {3: [(2,), (0, 1)], 4: IMAGES[4], 5: [(2, 3, 4), (1, 2, 3)]}
# Nearest has a second kernel, for images this small (height plus width) or this many interleaved channels.
SMALL_IMAGE, MANY_CHANNELS = 128, 4
RADII = {"linear": 1, "cubic": 2, "lanczos3": 3}


def request(call: ResizeCall) -> Resampling:
    library = CompatCall.of(call, METHODS, math.floor)
    method, filters = library.method, library.method in RADII
    antialias = method == "lanczos3" or bool(call.antialias)
    library.allow(
        coords=["asymmetric"] if method == "nearest"
        else ["half_pixel", "align_corners"] if method in ("linear", "cubic") else ["half_pixel"],
        antialias=[True] if method == "lanczos3" else [False, True] if filters else [False],
        mode=["renormalize"] if antialias else ["edge"] if method == "cubic" else EITHER_BORDER,
        cubic_a=[-0.5 if antialias else -0.75], nearest=["floor" if method == "nearest" else "half_up"],
        rounding=["half_up"],
    )  # fmt: skip
    library.allow_data(*["uint8"] * filters)
    library.keep_dtype()
    library.refuse_roi()
    images_only = filters and (antialias or method != "linear" or call.data == np.uint8)
    axes = library.axes(3, IMAGES if images_only else ANY_SIGNAL)
    if images_only and len(axes) not in (0, 2):
        cause = f"method={call.method!r} with antialias={antialias} for {call.data} data along axes {axes}"
        raise library.refusal(cause, "that for two axes only")

    keeps_factor = method != "adaptive" and call.coords != "align_corners"
    samplings = [
        library.sampling(axis, step=library.step(axis) if keeps_factor else None) for axis in axes[::-1]
    ]
    if method.startswith("nearest"):
        return library.at_once(
            library.with_work(samplings, method="nearest", recipe=_nearest_recipe(library, axes))
        )
    samplings = library.with_work(
        samplings, coords=call.coords or "half_pixel", antialias=antialias,
        mode="renormalize" if antialias else "edge", parameter=-0.5 if antialias else -0.75,
    )  # fmt: skip
    if call.data == np.uint8:
        return library.in_turn([one._replace(recipe=_fixed_weights) for one in samplings], tables.PILLOW_PASS)
    return library.at_once(map(_centred, samplings) if antialias else samplings)


def _centred(sampling: Sampling) -> Sampling:
    """With antialias, align_corners changes only the step."""
    n, m = sampling.n, sampling.m
    if sampling.coords != "align_corners":
        return sampling
    return sampling._replace(coords="half_pixel", step=Fraction(n - 1, m - 1) if m > 1 else Fraction(0))


def _nearest_recipe(library: CompatCall, axes: Shape) -> Callable[[Sampling], Windows]:
    small = len(axes) == 2 and sum(map(library.length, axes)) <= SMALL_IMAGE
    second_kernel = small or (len(axes) > 1 and library.channels(axes) >= MANY_CHANNELS)
    if library.call.data == np.float64 and not second_kernel:
        return _nearest_float64 if library.method == "nearest" else _exact_float64
    if library.method == "nearest":
        return _nearest
    return _exact if second_kernel else _exact_rounded_twice


def _step(sampling: Sampling, real: Any = np.float64) -> Any:
    n, m = sampling.n, sampling.m
    if sampling.coords == "align_corners":
        return real(n - 1) / real(m - 1) if m > 1 else real(0)
    return real(n) / real(m) if sampling.step is None else real(1 / float(1 / sampling.step))


def _single(x: Reals) -> Reals:
    return x.astype(np.float32)


def _nearest(sampling: Sampling) -> Windows:
    return tables.picks(tables.outputs(sampling, np.float32) * _step(sampling, np.float32))


def _nearest_float64(sampling: Sampling) -> Windows:
    return tables.picks(_single(tables.outputs(sampling) * _step(sampling)))


def _exact(sampling: Sampling) -> Windows:
    return tables.picks(_single((tables.outputs(sampling) + 0.5) * _step(sampling, np.float32)))


def _exact_rounded_twice(sampling: Sampling) -> Windows:
    return tables.picks(_single((tables.outputs(sampling) + 0.5) * _step(sampling, np.float32) - 0.5) + 0.5)


def _exact_float64(sampling: Sampling) -> Windows:
    return tables.picks(_single((tables.outputs(sampling) + 0.5) * _step(sampling)))


def _fixed_weights(sampling: Sampling) -> Windows:
    """With as many bits as leave the largest weight within an int16."""
    if sampling.antialias:
        step = float(_step(sampling))
        centres = np.arange(0.5, sampling.m) * step
        weigh = functools.partial(_weigh, sampling)
        windows = tables.convolution(sampling.n, centres, step, RADII[sampling.method], weigh)
        largest = float(windows.weights.max())
    else:
        windows, largest = _interpolation(sampling)
    bits = next(b for b in range(tables.PILLOW_BITS, -1, -1) if int(largest * 2**b + 0.5) < 2**15)
    return tables.in_fixed_point(windows, bits)


def _interpolation(sampling: Sampling) -> tuple[Windows, float]:
    """Taps outside are added to the edge before rounding. The largest weight may be such a sum on its way."""
    n, radius, i = sampling.n, RADII[sampling.method], tables.outputs(sampling)
    x = i * _step(sampling) if sampling.coords == "align_corners" else (i + 0.5) * _step(sampling) - 0.5
    x = np.maximum(x, 0) if radius == 1 else x
    below = np.minimum(np.floor(_single(x)), n - 1).astype(np.int64)
    taps = np.arange(1 - radius, radius + 1)[:, None]
    weights = _weigh(sampling, taps - np.minimum(np.maximum(x - below, 0), 1))
    firsts = np.maximum(np.minimum(below + (1 - radius), n - 2 * radius), 0)
    ends = np.flatnonzero((below < radius - 1) | (below >= n - radius))
    cells = np.minimum(np.maximum(below[ends] + taps, 0), n - 1) - firsts[ends]
    folded, columns, largest = np.zeros(cells.shape), np.arange(len(ends)), 0.0
    for rows, terms in zip(cells, weights[:, ends], strict=True):
        folded[rows, columns] += terms
        largest = folded.max(initial=largest)
    weights[:, ends] = folded
    return Windows(firsts, weights.T), float(weights.max(initial=largest))


def _weigh(sampling: Sampling, t: Reals) -> Reals:
    if sampling.method != "cubic":
        return tables.triangle(t) if sampling.method == "linear" else tables.lanczos3(t)
    a = sampling.parameter
    return tables.cubic(abs(t), (a + 2, -(a + 3), 0, 1), (a, -5 * a, 8 * a, -4 * a))
