"""Checks that SciPy's image functions share, with the classes of its errors."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import (
    DType,
    Shape,
    Shaped,
    as_listed,
    axis_of,
    integer,
    number,
    real_dtype,
    shape_of,
    supported_dtype,
)
from clarray_ops.arguments.host import host_array
from clarray_ops.arguments.ndimage.steps import NAME, Step, complex_of, imaginary_part, real_part
from clarray_ops.arguments.stencils import Window
from clarray_ops.errors import ImageArgumentError, shown, warn

LARGEST_WINDOW = 2**24  # elements of weights, a footprint or a structure; or of a box along one axis
FILTER_MODES = {
    "reflect": "symmetric", "grid-mirror": "symmetric", "mirror": "reflect", "nearest": "edge",
    "wrap": "wrap", "grid-wrap": "wrap", "constant": "constant", "grid-constant": "constant",
}  # fmt: skip


def is_array(output: Any) -> bool:
    """Whether `output` is an array to fill, and not a dtype."""
    return not isinstance(output, type | np.dtype | str | None) and hasattr(output, "shape")


def result_dtype(output: Any, default: DType, shape: Shape, *, is_complex: bool = False) -> DType:
    """Checks the shape of an array, too."""
    if output is None:
        return np.promote_types(default, np.complex64) if is_complex else default
    if is_array(output) and shape_of(output) != shape:
        raise ImageArgumentError(
            f"output shape not correct: it is {shape_of(output)}, and the result's is {shape}"
        )
    if isinstance(output, str) and not _is_numeric(output):
        raise ImageArgumentError(f"output must have numeric dtype, not {output!r}")
    dtype = supported_dtype(NAME, output.dtype if is_array(output) else output)
    if not is_complex or dtype.kind == "c":
        return dtype
    if not isinstance(output, type | np.dtype):
        raise ImageArgumentError(f"output must have complex dtype, not {dtype}")
    warn("promoting specified output dtype to complex", UserWarning)
    return np.promote_types(dtype, np.complex64)


def _is_numeric(name: str) -> bool:
    try:
        return np.dtype(name).kind in "biufc"
    except (SyntaxError, ValueError):
        return False


def check_real(*arrays: Shaped) -> None:
    if any(x.dtype.kind == "c" for x in arrays):
        raise TypeError("Complex type not supported")


def real_result(output: Any, input: Shaped, shape: Shape | None = None) -> DType:
    """For a function that takes no complex numbers."""
    check_real(input)
    dtype = result_dtype(output, input.dtype, shape_of(input) if shape is None else shape)
    if dtype.kind == "c":
        raise ImageArgumentError(f"output must be real, not {dtype}")
    return dtype


def sum_dtype(output: Any, input: Shaped, *others: Shaped) -> DType:
    """For a result of the input's shape, which is complex if any operand is."""
    is_complex = any(x.dtype.kind == "c" for x in (input, *others))
    return result_dtype(output, input.dtype, shape_of(input), is_complex=is_complex)


def by_parts(input: Shaped, dtype: DType, cval: Any, recipe: Callable[[Shaped, DType, float], Step]) -> Step:
    """A real recipe of the input, the result's dtype and the constant, for data that may be complex."""
    value = constant_for(input, cval)
    if input.dtype.kind == "c":
        real = real_dtype(dtype)
        halves = recipe(real_part(input), real, value.real), recipe(imaginary_part(input), real, value.imag)
        return complex_of(*halves)
    return recipe(input, real_dtype(dtype), constant(value))


def constant_for(input: Shaped, cval: Any) -> complex:
    value = number(NAME, "cval", cval)
    if isinstance(value, complex) and input.dtype.kind != "c":
        raise ValueError("Cannot provide a complex-valued cval when the input is real")
    return value


def constant(cval: Any) -> float:
    """An integer keeps its 64 bits. All NaNs are one object, which equals itself in a key."""
    value = number(NAME, "cval", cval)
    if isinstance(value, complex):
        raise TypeError(f"cval must be real, not {shown(cval)}")
    if isinstance(value, int):
        return int(value) if -(2**63) <= value < 2**64 else float(value)
    return math.nan if math.isnan(value) else value


def each(what: str, value: Any, count: int) -> list[Any]:
    """One value for all axes, or one for each."""
    if isinstance(value, str) or not np.iterable(value):
        return [value] * count
    if len(value := as_listed(NAME, what, value)) != count:
        raise ImageArgumentError(
            f"sequence argument must have length equal to input rank: {what} has {len(value)}, not {count}"
        )
    return list(value)


def chosen_axes(axes: Any, rank: int) -> Shape:
    if axes is None:
        return tuple(range(rank))
    if not (np.isscalar(axes) or np.iterable(axes)):
        raise ValueError(f"axes must be an integer, iterable of integers, or None, not {shown(axes)}")
    found = tuple(map(operator.index, np.ravel(as_listed(NAME, "axes", axes)).tolist()))
    if not all(-rank <= axis < rank for axis in found):
        raise ValueError(f"an axis of {shown(axes)} is out of range for an array of dimension {rank}")
    found = tuple([axis % rank for axis in found])
    if len(set(found)) < len(found):
        raise ValueError(f"axes must be unique, not {shown(axes)}")
    return found


def mode_of(mode: Any) -> str:
    """One of SciPy's eight."""
    if not isinstance(mode, str) and np.iterable(mode):
        raise ImageArgumentError("A sequence of modes is not supported here, but only by separable filters")
    if not isinstance(mode, str) or mode not in FILTER_MODES:
        raise ImageArgumentError(
            f"boundary mode not supported: {shown(mode)} is none of {', '.join(FILTER_MODES)}"
        )
    return mode


def window(size: int, origin: Any, mode: Any, *, flipped: bool = False) -> Window:
    """With `flipped`, that of the mirrored footprint."""
    check_window((size,))
    before = size // 2 + integer(NAME, "origin", origin)
    if not 0 <= before < size:
        raise ValueError(
            f"invalid origin {origin}: a length of {size} allows {-(size // 2)} to {(size - 1) // 2}"
        )
    return Window(size, before + 1 - size if flipped else -before, FILTER_MODES[mode_of(mode)])


def check_window(sizes: Shape) -> None:
    if math.prod(sizes) > LARGEST_WINDOW:
        raise ValueError(f"a window of shape {sizes} has more than the limit of {LARGEST_WINDOW:,} elements")


def along(rank: int, windows: Mapping[int, Window]) -> tuple[Window, ...]:
    """Those along their axes, and one element along the others."""
    return tuple([windows.get(axis, Window()) for axis in range(rank)])


def windows_of(
    what: str, sizes: Shape, rank: int, axes: Shape, origin: Any, mode: Any, *, flipped: bool = False
) -> tuple[Window, ...]:
    """For an array of that shape. As in SciPy, its axes go to `axes` in rising order."""
    if len(sizes) != len(axes):
        raise ImageArgumentError(f"{what}.ndim ({len(sizes)}) must match len(axes) ({len(axes)})")
    if 0 in sizes:
        raise ImageArgumentError(f"{what} must not be empty, but has shape {sizes}")
    check_window(sizes)
    origins = dict(
        zip(axes if len(axes) < rank else range(rank), each("origin", origin, len(axes)), strict=True)
    )
    own = {k: window(n, origins[k], mode, flipped=flipped) for k, n in zip(sorted(axes), sizes, strict=True)}
    return along(rank, {k: one for k, one in own.items() if one.size > 1})


def box_sizes(size: Any, count: int) -> Shape:
    """SciPy takes a float that is whole, too."""
    sizes = each("size", size, count)
    return tuple([operator.index(int(n) if isinstance(n, float) and n.is_integer() else n) for n in sizes])


def box_line(rank: int, axis: Any, size: Any, origin: Any, mode: Any) -> dict[int, Window]:
    """The window of a box along one axis."""
    axis, (size,) = axis_of(NAME, axis, rank), box_sizes(size, 1)
    if size < 1:
        raise ImageArgumentError(f"incorrect filter size {size}")
    return {axis: window(size, origin, mode)}


def footprint_of(footprint: Any) -> NDArray[np.bool_]:
    cells = host_array(NAME, footprint)
    check_window(cells.shape)
    return cells.astype(bool, copy=False)
