"""Recipes for splines: their coefficients, and their values at the points of a map."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import (
    DType,
    Shape,
    Shaped,
    axis_of,
    flag,
    integer,
    new_shape,
    real_number,
    shape_of,
)
from clarray_ops.arguments.ndimage.common import (
    along,
    by_parts,
    check_real,
    each,
    is_array,
    mode_of,
    result_dtype,
)
from clarray_ops.arguments.ndimage.linear import Taps, separable
from clarray_ops.arguments.ndimage.ranks import element
from clarray_ops.arguments.ndimage.steps import NAME, Step, copied, formula, negated
from clarray_ops.arguments.resampling import Resampling, Sampling, Stage
from clarray_ops.arguments.stencils import Stencil, Window, is_narrow
from clarray_ops.arguments.warps import TAP_MODES, Warp
from clarray_ops.errors import ImageArgumentError, shown, warn

FLOAT32, FLOAT64 = np.dtype(np.float32), np.dtype(np.float64)
MARGIN = 12  # that SciPy adds for the two modes for which its prefilter has no border
MOST_TAPS = 2**24  # for one point
LONGEST_TABLE = 2**16  # a zoom to a longer axis finds its weights on the device
BOUNDED_MODES = ("constant", "wrap")  # which act on a point, and not on its taps
# The border that the prefilter has, where it is not "mirror".
PREFILTER_MODES = {"nearest": "reflect", "reflect": "reflect", "grid-mirror": "reflect", "grid-wrap": "wrap"}
# For each order, the B-spline at 0, 1 and 2, times a whole number.
SAMPLES = {2: (6, 1), 3: (4, 1), 4: (230, 76, 1), 5: (66, 26, 1)}


def spline_filter1d(
    input: Shaped, order: Any = 3, axis: Any = -1, output: Any = np.float64, mode: Any = "mirror"
) -> Step:
    order, dtype = _order(order), _dtype(output, input, shape_of(input))
    axes = [axis_of(NAME, axis, len(input.shape))] if order > 1 else []
    return _prefiltered(input, order, axes, dtype, mode)


def spline_filter(input: Shaped, order: Any = 3, output: Any = np.float64, mode: Any = "mirror") -> Step:
    order, dtype = _order(order, 2), _dtype(output, input, shape_of(input))
    return _prefiltered(input, order, range(len(input.shape)), dtype, mode)


def map_coordinates(
    input: Shaped, coordinates: Shaped, output: Any = None, order: Any = 3, mode: Any = "constant",
    cval: Any = 0.0, prefilter: Any = True,
) -> Step:  # fmt: skip
    check_real(coordinates)
    rank, shape = len(input.shape), shape_of(coordinates)[1:]
    _check_ranks(input, shape)
    if coordinates.shape[0] != rank:
        raise ImageArgumentError(
            f"invalid shape for coordinate array: {shape_of(coordinates)} for {rank} axes"
        )
    return _warped(input, [coordinates], shape, output, order, mode, cval, prefilter)


def affine_transform(
    input: Shaped, matrix: Any, offset: Any = 0.0, output_shape: Any = None, output: Any = None,
    order: Any = 3, mode: Any = "constant", cval: Any = 0.0, prefilter: Any = True,
) -> Step:  # fmt: skip
    rank = len(input.shape)
    like = output if is_array(output) else input
    shape = shape_of(like) if output_shape is None else new_shape(NAME, output_shape)
    _check_ranks(input, shape)
    check_real(matrix)
    sides = shape_of(matrix)
    if len(sides) not in (1, 2) or not sides[0]:
        raise ImageArgumentError(f"no proper affine matrix provided: it has shape {sides}")
    if sides in ((rank, rank + 1), (rank + 1, rank + 1)):
        last = [0] * rank + [1]
        if sides[0] > rank and hasattr(matrix, "tolist") and (found := matrix[rank].tolist()) != last:
            raise ValueError(f"the bottom row of a homogeneous matrix must be {last}, not {found}")
        sides, offset = (rank, rank), matrix
    elif offset is None or shape_of(offset) not in ((), (rank,)):
        raise ImageArgumentError(f"no proper offset provided: it must be one number, or {rank}")
    check_real(offset)
    if sides[0] != rank:
        raise ImageArgumentError(f"affine matrix has wrong number of rows: {sides[0]} for {rank} axes")
    if sides[-1] != len(shape):
        raise ImageArgumentError(f"affine matrix has wrong number of columns: {sides[-1]}, not {len(shape)}")
    return _warped(input, [_data(matrix), _data(offset)], shape, output, order, mode, cval, prefilter)


def shift(
    input: Shaped, shift: Shaped, output: Any = None, order: Any = 3, mode: Any = "constant", cval: Any = 0.0,
    prefilter: Any = True,
) -> Step:  # fmt: skip
    shape = shape_of(input)
    _check_ranks(input, shape)
    check_real(shift)
    if shape_of(shift) not in ((), (len(shape),)):
        raise ImageArgumentError(f"shift must be one number or {len(shape)}, not of shape {shape_of(shift)}")
    if isinstance(shift, np.ndarray):
        distances = np.broadcast_to(shift, len(shape)).astype(FLOAT64)
        axes = _moving(distances != 0, prefilter or _order(order) < 2)
        offsets: Shaped = -distances[list(axes)]
    else:
        axes, real = tuple(range(len(shape))), np.promote_types(shift.dtype, FLOAT32)
        offsets = formula(lambda x: negated(x.cast(real)), shift)
    return _warped(
        input, [np.ones(len(axes)), offsets], shape, output, order, mode, cval, prefilter, axes=axes
    )


def zoom(
    input: Shaped, zoom: Any, output: Any = None, order: Any = 3, mode: Any = "constant", cval: Any = 0.0,
    prefilter: Any = True, *, grid_mode: Any = False,
) -> Step:  # fmt: skip
    before, order, mode = shape_of(input), _order(order), mode_of(mode)
    _check_ranks(input, before)
    factors, centred = _reals("zoom", zoom, len(before)), flag(NAME, "grid_mode", grid_mode)
    if not np.isfinite(factors).all():
        raise ValueError(f"zoom must be finite, not {shown(zoom)}")
    shape = new_shape(NAME, [round(n * factor) for n, factor in zip(before, factors.tolist(), strict=True)])
    if (factors == 1).all() and prefilter:
        return copied(input, _dtype(output, input, shape))
    if mode in BOUNDED_MODES and centred:
        advice = f"It is recommended to use mode = grid-{mode} instead of {mode} when grid_mode is True."
        warn(advice, UserWarning)
    elif mode in BOUNDED_MODES and 0 not in before:
        mode = "mirror"  # no point lies outside, unless rounding pushes the last one there
    axes, corner = _moving(np.not_equal(before, shape), prefilter or order < 2), not centred
    steps = [(before[k] - corner) / (shape[k] - corner) if shape[k] > corner else 1.0 for k in axes]
    maps = [np.array(steps), np.full(len(axes), -0.5 * centred)]
    return _warped(
        input, maps, shape, output, order, mode, cval, prefilter, axes=axes, centred=centred, stretches=True
    )


def rotate(
    input: Shaped, angle: Any, axes: Any = (1, 0), reshape: Any = True, output: Any = None, order: Any = 3,
    mode: Any = "constant", cval: Any = 0.0, prefilter: Any = True,
) -> Step:  # fmt: skip
    shape, plane = list(shape_of(input)), _plane(axes, len(input.shape))
    cosine, sine = _turn(real_number(NAME, "angle", angle))
    matrix, before = np.array([[cosine, sine], [-sine, cosine]]), np.array([shape[axis] for axis in plane])
    after = (np.abs(matrix) @ before + 0.5).astype(int) if reshape else before
    for axis, m in zip(plane, after.tolist(), strict=True):
        shape[axis] = m
    offsets = (before - 1) / 2 - matrix @ ((after - 1) / 2)
    return _warped(input, [matrix, offsets], tuple(shape), output, order, mode, cval, prefilter, axes=plane)


def _order(order: Any, lowest: int = 0) -> int:
    if not lowest <= (found := integer(NAME, "order", order)) <= 5:
        raise ImageArgumentError(f"spline order not supported: it must be from {lowest} to 5, not {order}")
    return found


def _dtype(output: Any, input: Shaped, shape: Shape) -> DType:
    return result_dtype(output, input.dtype, shape, is_complex=input.dtype.kind == "c")


def _check_ranks(input: Shaped, shape: Shape) -> None:
    if not input.shape or not shape:
        raise ImageArgumentError(
            f"input and output rank must be > 0, but the shapes are {shape_of(input)} and {shape}"
        )


def _reals(what: str, values: Any, count: int) -> NDArray[np.float64]:
    return np.array([real_number(NAME, what, x) for x in each(what, values, count)])


def _data(x: Any) -> Any:
    """Host numbers all take one form, so that new ones need no other kernel."""
    return np.array(x, FLOAT64, order="C") if isinstance(x, np.ndarray) else x


def _plane(axes: Any, rank: int) -> Shape:
    if rank < 2:
        raise ValueError(f"input array should be at least 2D, not {rank}D")
    given = [real_number(NAME, "each of axes", axis) for axis in itertools.islice(axes, 3)]
    if len(given) != 2 or not all(axis.is_integer() for axis in given):
        raise ValueError(f"axes should contain exactly two integer values, not {shown(axes)}")
    if not all(-rank <= axis < rank for axis in given) or given[0] % rank == given[1] % rank:
        raise ValueError(f"invalid rotation plane specified: axes {shown(axes)} of {rank}")
    return tuple(sorted([int(axis) % rank for axis in given]))


def _turn(degrees: float) -> tuple[float, float]:
    """The cosine and the sine, which are exact for right angles."""
    if not math.isfinite(degrees):
        raise ValueError(f"angle must be finite, not {degrees}")
    quarters, rest = divmod(math.fmod(degrees, 360) + 45, 90)
    rest = math.radians(math.fmod(degrees, 360) - 90 * quarters)
    turned = complex(math.cos(rest), math.sin(rest)) * (1, 1j, -1, -1j)[int(quarters) % 4]
    return turned.real, turned.imag


@functools.cache
def prefilter_weights(order: int, dtype: DType) -> NDArray[np.float64]:
    """The filter that undoes the B-spline's own blur, as far as it counts in that precision."""
    samples = np.array([*SAMPLES[order][:0:-1], *SAMPLES[order]], float)
    poles = sorted(z.real for z in np.roots(samples) if abs(z) < 1)
    radius = math.ceil(math.log(np.finfo(dtype).eps) / math.log(-poles[0]))
    distances = np.abs(np.arange(-2 * radius, 2 * radius + 1))
    weights = functools.reduce(lambda a, b: np.convolve(a, b, "same"), [z**distances for z in poles])[
        radius:-radius
    ]
    return weights / weights.sum()  # type: ignore[no-any-return]


def _prefiltered(input: Shaped, order: int, axes: Sequence[int], dtype: DType, mode: Any) -> Step:
    precision = FLOAT32 if dtype in (np.float16, np.float32, np.complex64) else FLOAT64
    passes = [
        Taps(axis, prefilter_weights(order, precision), PREFILTER_MODES.get(mode_of(mode), "mirror"))
        for axis in axes
    ]
    return separable(input, [taps for taps in passes if input.shape[taps.axis] > 1], dtype, 0)


def _warped(
    input: Shaped, maps: list[Any], shape: Shape, output: Any, order: Any, mode: Any, cval: Any,
    prefilter: Any, *, axes: Shape | None = None, centred: bool = False, stretches: bool = False,
) -> Step:  # fmt: skip
    """With `stretches`, the map takes each axis of the result to the whole of the input's."""
    order, mode, dtype = _order(order), mode_of(mode), _dtype(output, input, shape)
    axes = tuple(range(len(input.shape))) if axes is None else axes
    if (order + 1) ** len(axes) > MOST_TAPS:
        raise ValueError(
            f"order {order} along {len(axes)} axes has more than the limit of {MOST_TAPS:,} taps"
        )
    is_filtered = bool(prefilter) and order > 1 and 0 not in input.shape
    margin = MARGIN * (is_filtered and mode in ("nearest", "grid-constant"))

    def real(x: Shaped, own: DType, value: float) -> Step:
        if margin:
            x = _with_margin(x, axes, TAP_MODES[mode], value)
        if is_filtered:
            is_single = is_narrow(x.dtype) and own != FLOAT64
            x = _prefiltered(x, order, axes, FLOAT32 if is_single else FLOAT64, mode)
        request = Warp(NAME, shape, own, axes, order, mode, value, margin, centred)
        resampled = _resampled(request, x) if stretches else None
        return Step(request, (x, *maps)) if resampled is None else resampled

    return copied(by_parts(input, dtype, cval, real), dtype)


def _resampled(request: Warp, x: Shaped) -> Step | None:
    """A zoom as tap tables, one axis after the other, if they are small and give the warp's values."""
    _, shape, dtype, axes, order, mode, cval, margin, centred, *_ = request
    rounds_alike = dtype.kind == "f" or (dtype.kind == "u" and dtype.itemsize <= 2)
    is_exact = x.dtype.kind == "f" or (x.dtype.kind in "iu" and x.dtype.itemsize <= 2)
    has_tables = len(axes) > 1 and all(1 < shape[k] <= LONGEST_TABLE and x.shape[k] > 1 for k in axes)
    if not (order and rounds_alike and is_exact and has_tables) or mode in BOUNDED_MODES:
        return None
    coords = "half_pixel" if centred else "align_corners"
    samplings = [
        Sampling(k, n, shape[k], f"spline{order}", coords, mode=TAP_MODES[mode], region=(margin, n - margin))
        for k, n in enumerate(shape_of(x))
        if k in axes
    ]
    stages, border = (Stage(tuple(samplings), dtype),), np.complex128(cval).tobytes()
    return Step(Resampling(NAME, shape, dtype, stages, "half_up", border, any_size=True), (x,))


def _moving(moves: NDArray[np.bool_], is_interpolating: bool) -> Shape:
    """The axes that need a spline: one that passes through its samples leaves the others as they are.

    Two are always taken, so that an image's kernel does not depend on its shift.
    """
    ranked = sorted(range(len(moves)), key=lambda axis: not moves[axis])
    return tuple(sorted(ranked[: max(2, int(moves.sum())) if is_interpolating else None]))


def _with_margin(x: Shaped, axes: Shape, mode: str, cval: float) -> Step:
    """A window of one element copies."""
    windows = along(len(x.shape), dict.fromkeys(axes, Window(1, -MARGIN, mode)))
    shape = tuple([n - 2 * one.start for n, one in zip(shape_of(x), windows, strict=True)])
    return Step(Stencil(NAME, shape, x.dtype, "minimum", windows, element(x.dtype, windows, cval)), (x,))
