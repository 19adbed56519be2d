"""The arguments of gaussian_filter and gaussian_pyramid."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from clarray_ops.arguments.common import (
    Shape,
    Shaped,
    check_out,
    choice,
    chosen_axes,
    integer,
    real_number,
    shape_of,
    supported_dtype,
)
from clarray_ops.arguments.images import UNKNOWN, Pixels, check_all_spatial
from clarray_ops.arguments.methods import MODE_NAMES, numpy_mode
from clarray_ops.arguments.resampling import Resampling, Sampled, Sampling, Stage
from clarray_ops.arguments.resize import border_value, count_entries, per_axis, result_dtype

LARGEST_RADIUS = 2**20
MOST_LEVELS = 256  # by then even ORB's steps have taken any length down to 1
ORB_STEP = np.float32(2**-0.25)
BLUR_MODES = tuple([mode for mode in MODE_NAMES if mode != "reflect"])


def check_gaussian_filter(
    a: Shaped, sigma: Any, axes: Any, layout: Any, mode: Any, cval: Any, truncate: Any, dtype: Any,
    out: Shaped | None, pixels: Pixels = UNKNOWN,
) -> Resampling:  # fmt: skip
    name, shape = "gaussian_filter", shape_of(a)
    entries = count_entries(name, "sigma", sigma)
    layout = layout if entries == len(shape) else pixels.layout_for(axes, layout)
    chosen, mode = _filtered_axes(name, a, axes, layout), _blur_mode(name, mode)
    reach = real_number(name, "truncate", truncate)
    samplings = _blurs(shape, sigma, chosen, mode, reach, axes is not None or layout is not None)
    wanted = None if dtype is None else supported_dtype(name, dtype)
    result = result_dtype(name, a.dtype, wanted, None if out is None else supported_dtype(name, out.dtype))
    check_out(name, out, shape, None)
    request = Resampling(name, shape, result, (Stage(tuple(samplings), result),))
    pixels.check(request)
    return request._replace(cval=border_value(name, cval, result)) if mode == "constant" else request


def gaussian_filter_of_sizes(
    a: Shaped, sigma: Any, *, axes: Any, layout: Any, mode: Any, cval: Any, truncate: Any, dtype: Any,
    out: Shaped | None,
) -> tuple[Resampling, Callable[..., Sampled], bool]:  # fmt: skip
    """The request, and the checks of calls that differ from this one only in `a`'s lengths and in `sigma`."""
    first = check_gaussian_filter(a, sigma, axes, layout, mode, cval, truncate, dtype, out)
    name, named = first.name, axes is not None or layout is not None
    settings = _filtered_axes(name, a, axes, layout), _blur_mode(name, mode), float(truncate), named
    return first, lambda shape, sigma: (shape, _blurs(shape, sigma, *settings)), False


def _blurs(shape: Shape, sigma: Any, chosen: Shape, mode: str, reach: float, named: bool) -> list[Sampling]:
    name = "gaussian_filter"
    sigmas = per_axis(name, "sigma", sigma, shape, chosen)
    samplings = []
    for k, width in enumerate(sigmas or [0]):
        if not (0 <= width < math.inf and 0 <= reach < math.inf):
            raise ValueError(
                f"{name}: sigma={sigma!r} and truncate={reach!r} must be finite and not negative"
            )
        if reach * width > LARGEST_RADIUS:
            raise ValueError(f"{name}: sigma={sigma!r} times truncate={reach!r} exceeds {LARGEST_RADIUS}")
        if radius := int(reach * width + 0.5):
            n = shape[chosen[k]]
            samplings.append(
                Sampling(chosen[k], n, n, "blur", "half_pixel", False, mode, "half_up", width, radius)
            )
    if not named and count_entries(name, "sigma", sigma) is None:
        check_all_spatial(name, shape)
    return samplings


def check_gaussian_pyramid(
    a: Shaped, levels: Any, axes: Any, layout: Any, step: Any, mode: Any, cval: Any, pixels: Pixels = UNKNOWN
) -> list[Resampling]:
    """A request for each level. The first copies `a`, and each other takes the level before it."""
    name, shape = "gaussian_pyramid", shape_of(a)
    layout = pixels.layout_for(axes, layout)
    chosen, mode = _filtered_axes(name, a, axes, layout), numpy_mode(choice(name, "mode", mode, MODE_NAMES))
    count, step = integer(name, "levels", levels), choice(name, "step", step, ("half", "orb"))
    if not 1 <= count <= MOST_LEVELS:
        raise ValueError(f"{name}: levels counts the input too, and must be 1 to {MOST_LEVELS}, not {count}")
    if axes is None and layout is None:
        check_all_spatial(name, shape)
    copy = Resampling(name, shape, a.dtype, (Stage((), a.dtype),), "trunc")
    if mode == "constant":
        copy = copy._replace(cval=border_value(name, cval, a.dtype))

    requests, lengths = [copy], {axis: _lengths(shape[axis], step) for axis in chosen}
    while len(requests) < count:
        before = requests[-1].shape
        after = tuple([next(lengths[axis]) if axis in chosen else n for axis, n in enumerate(before)])
        samplings = [Sampling(axis, before[axis], after[axis], "binomial", mode=mode) for axis in chosen]
        requests.append(copy._replace(shape=after, stages=(Stage(tuple(samplings), a.dtype),)))
    pixels.check(requests[-1])
    return requests


def _blur_mode(name: str, mode: Any) -> Any:
    """The function has SciPy's name and `numpy.pad`'s modes, so a caller may mean either one's "reflect"."""
    if isinstance(mode, str) and mode.lower() == "reflect":
        raise ValueError(
            f'{name}: mode="reflect" is one border to SciPy and another to numpy.pad; use "symmetric" for '
            "SciPy's reflect (b a | a b c), or \"mirror\" for numpy.pad's (c b | a b c)"
        )
    return numpy_mode(choice(name, "mode", mode, BLUR_MODES))


def _lengths(base: int, step: str) -> Iterator[int]:
    """Of the levels after the first. ORB takes four steps to each half, and measures them in float32."""
    while True:
        if step == "orb":
            for factor in (ORB_STEP, ORB_STEP * ORB_STEP, ORB_STEP * ORB_STEP * ORB_STEP):
                yield math.ceil(np.float32(base) * factor)
        base = (base + 1) // 2
        yield base


def _filtered_axes(name: str, a: Shaped, axes: Any, layout: Any) -> Shape:
    if a.dtype.kind == "b":
        raise TypeError(f"{name}: bool data cannot be filtered; convert it with astype")
    named = chosen_axes(name, shape_of(a), axes, layout)
    return tuple(range(len(a.shape))) if named is None else named
