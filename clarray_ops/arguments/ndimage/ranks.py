"""Recipes for minima, maxima and other ranks of a window."""

from __future__ import annotations

import math
import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import DType, Shaped, real_number, shape_of
from clarray_ops.arguments.ndimage.common import (
    along,
    box_line,
    box_sizes,
    check_real,
    check_window,
    chosen_axes,
    constant,
    each,
    footprint_of,
    real_result,
    window,
    windows_of,
)
from clarray_ops.arguments.ndimage.steps import NAME, Step, copied
from clarray_ops.arguments.stencils import Stencil, Window, packed
from clarray_ops.errors import ImageArgumentError, warn

LARGEST_JOINED_BOX = 81  # one of more cells takes a pass for each axis


def minimum_filter1d(
    input: Shaped, size: Any, axis: Any = -1, output: Any = None, mode: Any = "reflect", cval: Any = 0.0,
    origin: Any = 0,
) -> Step:  # fmt: skip
    return _along_one_axis("minimum", input, size, axis, output, mode, cval, origin)


def maximum_filter1d(
    input: Shaped, size: Any, axis: Any = -1, output: Any = None, mode: Any = "reflect", cval: Any = 0.0,
    origin: Any = 0,
) -> Step:  # fmt: skip
    return _along_one_axis("maximum", input, size, axis, output, mode, cval, origin)


def minimum_filter(
    input: Shaped, size: Any = None, footprint: Any = None, output: Any = None, mode: Any = "reflect",
    cval: Any = 0.0, origin: Any = 0, *, axes: Any = None,
) -> Step:  # fmt: skip
    return extreme(
        "minimum", input, ignored(size, footprint), footprint, None, output, mode, cval, origin, axes
    )


def maximum_filter(
    input: Shaped, size: Any = None, footprint: Any = None, output: Any = None, mode: Any = "reflect",
    cval: Any = 0.0, origin: Any = 0, *, axes: Any = None,
) -> Step:  # fmt: skip
    return extreme(
        "maximum", input, ignored(size, footprint), footprint, None, output, mode, cval, origin, axes
    )


def rank_filter(
    input: Shaped, rank: Any, size: Any = None, footprint: Any = None, output: Any = None,
    mode: Any = "reflect", cval: Any = 0.0, origin: Any = 0, *, axes: Any = None,
) -> Step:  # fmt: skip
    wanted = operator.index(rank)
    return _ranked(
        input, lambda n: wanted + n * (wanted < 0), size, footprint, output, mode, cval, origin, axes
    )


def median_filter(
    input: Shaped, size: Any = None, footprint: Any = None, output: Any = None, mode: Any = "reflect",
    cval: Any = 0.0, origin: Any = 0, *, axes: Any = None,
) -> Step:  # fmt: skip
    return _ranked(input, lambda n: n // 2, size, footprint, output, mode, cval, origin, axes)


def percentile_filter(
    input: Shaped, percentile: Any, size: Any = None, footprint: Any = None, output: Any = None,
    mode: Any = "reflect", cval: Any = 0.0, origin: Any = 0, *, axes: Any = None,
) -> Step:  # fmt: skip
    share = real_number(NAME, "percentile", percentile)
    if not -100 <= share <= 100:
        raise ImageArgumentError(f"invalid percentile {percentile}: it must be from -100 to 100")
    share += 100 * (share < 0)
    return _ranked(
        input, lambda n: min(int(n * share / 100), n - 1), size, footprint, output, mode, cval, origin, axes
    )


def ignored(size: Any, footprint: Any) -> Any:
    """The size, if it counts."""
    if size is not None and footprint is not None:
        warn("ignoring size because footprint is set", UserWarning)
    return size if footprint is None else None


def extreme(
    kind: str, input: Shaped, size: Any, footprint: Any, structure: Any, output: Any, mode: Any, cval: Any,
    origin: Any, axes: Any, *, flipped: bool = False,
) -> Step:  # fmt: skip
    """With `flipped`, the footprint and the structure are mirrored, as for a dilation."""
    if size is None and footprint is None and structure is None:
        raise ImageArgumentError("no footprint provided: give size or footprint")
    dtype, rank = real_result(output, input), len(input.shape)
    axes, cells = chosen_axes(axes, rank), None if footprint is None else footprint_of(footprint)
    _check_footprint(cells)
    if structure is None and (cells is None or cells.all()):
        sizes = box_sizes(size if cells is None else cells.shape, len(axes))
        columns = zip(
            axes, sizes, each("origin", origin, len(axes)), each("mode", mode, len(axes)), strict=True
        )
        windows = {axis: window(n, at, border, flipped=flipped) for axis, n, at, border in columns if n > 1}
        return _box(kind, input, windows, dtype, constant(cval))
    heights = [] if structure is None else [_heights(structure, input.dtype, cells)]
    sizes = shape_of(heights[0] if cells is None else cells)
    if isinstance(structure, np.ndarray) and input.dtype.kind != "f" and np.isneginf(structure).any():
        cells = ~np.isneginf(structure) & (True if cells is None else cells)  # no integer can take that
        _check_footprint(cells)
    own = windows_of("footprint", sizes, rank, axes, origin, mode, flipped=flipped)
    bits = None if cells is None else packed(np.flip(cells) if flipped else cells)
    request = Stencil(NAME, shape_of(input), dtype, kind, own, element(input.dtype, own, cval), bits, flipped)
    return Step(request, (input, *heights))


def _check_footprint(cells: NDArray[np.bool_] | None) -> None:
    if cells is not None and not cells.any():
        raise ValueError("All-zero footprint is not supported")


def _heights(structure: Shaped, data: DType, cells: NDArray[np.bool_] | None) -> Shaped:
    """Host numbers all take one form, unless they are integers that may have 64 bits like the data."""
    check_real(structure)
    check_window(shape_of(structure))
    if cells is not None and cells.shape != shape_of(structure):
        raise ImageArgumentError(f"structure has shape {shape_of(structure)}, but footprint {cells.shape}")
    is_converted = isinstance(structure, np.ndarray) and data.itemsize < 8
    return np.asarray(structure, np.float64, order="C") if is_converted else structure


def _along_one_axis(
    kind: str, input: Shaped, size: Any, axis: Any, output: Any, mode: Any, cval: Any, origin: Any
) -> Step:
    dtype = real_result(output, input)
    return _box(kind, input, box_line(len(input.shape), axis, size, origin, mode), dtype, constant(cval))


def _box(kind: str, x: Any, windows: dict[int, Window], dtype: DType, cval: float) -> Step:
    """As in SciPy, the result of each axis is cast."""
    shape, cells = shape_of(x), math.prod([one.size for one in windows.values()])
    passes = [along(len(shape), {axis: one}) for axis, one in windows.items()]
    if passes and cells <= LARGEST_JOINED_BOX and np.can_cast(x.dtype, dtype):
        passes = [along(len(shape), windows)]
    for own in passes:
        value = cval if any(one.mode == "constant" for one in own) else 0
        x = _beside(kind, x, dtype, value)
        x = Step(Stencil(NAME, shape, dtype, kind, own, _nearest(x.dtype, value)), (x,))
    return copied(x, dtype)


def _beside(kind: str, x: Shaped, dtype: DType, cval: float) -> Shaped:
    """As floats, if it takes those to compare it with the constant before that is cast, as SciPy does."""
    low, high = _limits(x.dtype)
    never_wins = {"minimum": cval >= high, "maximum": cval <= low}.get(kind)
    is_alike = low <= cval <= high and _nearest(dtype, cval) == _nearest(dtype, _nearest(x.dtype, cval))
    wider = np.promote_types(x.dtype, dtype if dtype.kind == "f" else np.float32)
    if never_wins or is_alike or wider == x.dtype or (x.dtype.itemsize == 8 and dtype.kind != "f"):
        return x
    return copied(x, wider)


def _ranked(
    input: Shaped,
    rank_of: Any,
    size: Any,
    footprint: Any,
    output: Any,
    mode: Any,
    cval: Any,
    origin: Any,
    axes: Any,
) -> Step:
    size, dtype, axes = (
        ignored(size, footprint),
        real_result(output, input),
        chosen_axes(axes, len(input.shape)),
    )
    if size is None and footprint is None:
        raise ImageArgumentError("no footprint or filter size provided")
    cells = None if footprint is None else footprint_of(footprint)
    sizes = box_sizes(size, len(axes)) if cells is None else cells.shape
    if min(sizes, default=0) < 0:
        raise ValueError(f"size must not be negative, but is {sizes}")
    check_window(sizes)
    count = math.prod(sizes) if cells is None else int(np.count_nonzero(cells))
    rank = rank_of(count)
    if not 0 <= rank < count:
        raise ImageArgumentError(f"rank not within filter footprint size, which is {count}")
    # A NaN has the last rank, so among floats the least is not the minimum, which it wins.
    is_extreme = rank == count - 1 or (rank == 0 and (input.dtype.kind != "f" or not isinstance(mode, str)))
    if is_extreme and len(sizes) == len(axes) and list(axes) == sorted(axes):
        return extreme(
            "maximum" if rank else "minimum", input, size, cells, None, dtype, mode, cval, origin, axes
        )
    windows = windows_of("footprint", sizes, len(input.shape), axes, origin, mode)
    bits, value = None if cells is None else packed(cells), element(input.dtype, windows, cval)
    if len(input.shape) == 1 and windows[0].mode == "constant":  # there, SciPy does not wrap the constant
        input = _beside("rank", input, dtype, constant(cval))
        value = _nearest(input.dtype, constant(cval))
    return Step(Stencil(NAME, shape_of(input), dtype, "rank", windows, value, bits, rank=rank), (input,))


def _limits(dtype: DType) -> tuple[float, float]:
    if dtype.kind == "f":
        return -math.inf, math.inf
    return (0, 1) if dtype.kind == "b" else (int(np.iinfo(dtype).min), int(np.iinfo(dtype).max))


def _nearest(dtype: DType, value: float) -> float:
    """That the dtype holds; toward zero for an integer."""
    if dtype.kind == "f":
        with np.errstate(over="ignore"):
            return constant(np.array(value, dtype))
    low, high = _limits(dtype)
    return int(min(max(value, low), high)) if value == value else 0


def element(dtype: DType, windows: tuple[Window, ...], cval: Any) -> float:
    """The constant as C casts it to the input's dtype."""
    value = constant(cval)
    if not any(one.mode == "constant" for one in windows):
        return 0
    if dtype.kind == "f" or not abs(value) < 2**64:
        return _nearest(dtype, value)
    if dtype.kind == "b":
        return int(int(value) % 256 != 0)
    low, high = _limits(dtype)
    return (int(value) - low) % (high - low + 1) + low
