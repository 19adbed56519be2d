"""The arguments of `warp_affine`, `warp_perspective` and `grid_sample`."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import (
    DType,
    Shape,
    Shaped,
    as_listed,
    check_fillable,
    check_out,
    check_real,
    choice,
    flag,
    layout_letters,
    new_shape,
    real_number,
    shape_of,
    supported_dtype,
)
from clarray_ops.arguments.host import host_array
from clarray_ops.arguments.images import UNKNOWN, Pixels
from clarray_ops.arguments.methods import METHODS, MODE_NAMES, numpy_mode
from clarray_ops.arguments.resize import result_dtype

TAPS = {"nearest": 1, "linear": 2, "cubic": 4}  # along each axis
FARTHEST = 2**29  # a point so far from the origin gives the constant, as a NaN does
LONGEST_AXIS = FARTHEST // 2

_METHODS = {typed: method for typed, method in METHODS.items() if method in TAPS}


class Remapping(NamedTuple):
    """Its operands are the images, and then their matrices or grids: one, or one for each image."""

    name: str
    shape: Shape
    dtype: DType
    layout: str  # of the result. The images lack its N, or have one of length 1, if all results share one.
    rows: int  # of a matrix; 0 for a grid
    method: str
    mode: str
    cval: bytes  # two float64 for each channel: the constant, and what that lacks of a long integer
    inverse: bool = True  # whether a matrix leads from the result to the input
    align_corners: bool = False

    @property
    def space(self) -> str:
        """The letters of a point's coordinates, in their order."""
        return "WHD" if "D" in self.layout else "WH"

    @property
    def cval_pairs(self) -> NDArray[np.float64]:
        return np.frombuffer(self.cval, np.float64).reshape(-1, 2)

    @property
    def cvals(self) -> NDArray[np.float64]:
        return self.cval_pairs[:, 0]

    def real_dtype(self, data: DType) -> DType:
        """Of its points, weights and sums."""
        if self.method == "nearest":
            return np.dtype(np.float64 if data == np.float64 else np.float32)
        sizes = np.abs(self.cvals)
        is_huge = np.any((sizes > np.finfo(np.float32).max) & (sizes < math.inf))
        return np.result_type(data, self.dtype, np.float64 if is_huge else np.float32)

    def letters_of(self, rank: int, *, is_map: bool = False) -> str:
        """Of the images, or of the matrices or grids, if they have so many axes."""
        letters = self.layout
        if is_map:
            letters = "NIJ" if self.rows else f"N{self.space[::-1]}K"
        return letters if len(letters) == rank else letters.replace("N", "")


def host_matrices(name: str, given: Any) -> NDArray[Any]:
    matrices = host_array(name, given)
    check_real(name, "matrix", matrices)
    return matrices.astype(np.float64, copy=False)


def check_warp(
    name: str, a: Shaped, matrix: Shaped, shape: Any, out: Shaped | None, pixels: Pixels = UNKNOWN, *,
    layout: Any, method: Any = "linear", mode: Any = "constant", cval: Any = 0, inverse: Any = False,
    dtype: Any = None,
) -> Remapping:  # fmt: skip
    lengths, rows = image_lengths(name, a, layout, "HW"), 2 if name.endswith("affine") else 3
    check_real(name, "matrix", matrix)
    given = shape_of(matrix)
    if given[-2:] != (rows, 3) or len(given) > 3:
        hint = "; a 3x3 matrix is for warp_perspective" if given[-2:] == (3, 3) != (rows, 3) else ""
        raise ValueError(f"{name}: matrix must have shape ({rows}, 3) or (N, {rows}, 3), not {given}{hint}")
    size = (lengths["H"], lengths["W"]) if shape is None else new_shape(name, shape)
    if len(size) != 2:
        raise ValueError(f"{name}: shape must be the result's (height, width), not {size}")
    lengths = _batched(name, lengths, "matrices", given[:-2]) | dict(zip("HW", size, strict=True))
    wanted = None if dtype is None else supported_dtype(name, dtype)
    request = Remapping(
        name,
        tuple(lengths.values()),
        result_dtype(name, a.dtype, wanted, None if out is None else supported_dtype(name, out.dtype)),
        "".join(lengths),
        rows,
        _method(name, "method", method, a.dtype),
        numpy_mode(choice(name, "mode", mode, MODE_NAMES)),
        _cvals(name, cval, lengths.get("C", 1)),
        flag(name, "inverse", inverse),
    )
    check_real(name, "the result", request)
    check_out(name, out, request.shape, None)
    return _checked(request, a, pixels)


def check_grid_sample(
    input: Shaped, grid: Shaped, mode: Any = "bilinear", padding_mode: Any = "zeros",
    align_corners: Any = False, layout: Any = None, pixels: Pixels = UNKNOWN,
) -> Remapping:  # fmt: skip
    name, given = "vision.grid_sample", shape_of(grid)
    layout = pixels.layout_for(None, layout)
    if layout is None:
        if len(input.shape) not in (4, 5):
            raise ValueError(
                f"{name}: input must be NCHW or NCDHW, not of shape {shape_of(input)}; or give layout="
            )
        layout = "NCHW" if len(input.shape) == 4 else "NCDHW"
    space = "DHW" if "D" in layout_letters(name, layout, shape_of(input)) else "HW"
    lengths, rank = image_lengths(name, input, layout, space), len(space)
    check_real(name, "grid", grid)
    if given[-1:] != (rank,) or len(given) not in (rank + 1, rank + 2):
        wanted = f"(N, {', '.join(space)}, {rank})"
        raise ValueError(f"{name}: the grid of a {layout} input must have shape {wanted}, not {given}")
    lengths = _batched(name, lengths, "grids", given[: -rank - 1])
    lengths |= dict(zip(space, given[-rank - 1 : -1], strict=True))
    aligns = align_corners is not None and flag(name, "align_corners", align_corners)
    borders = {"zeros": "constant", "border": "edge", "reflection": "reflect" if aligns else "symmetric"}
    border = borders[choice(name, "padding_mode", padding_mode, borders)]
    request = Remapping(
        name, tuple(lengths.values()), input.dtype, "".join(lengths), 0,
        _method(name, "mode", mode, input.dtype), border, _cvals(name, 0, lengths.get("C", 1)),
        align_corners=aligns,
    )  # fmt: skip
    return _checked(request, input, pixels)


def image_lengths(name: str, a: Shaped, layout: Any, space: str) -> dict[str, int]:
    """By the letters of the layout, whose spatial ones must be those of `space`."""
    letters = layout_letters(name, layout, shape_of(a))
    if set(letters) - set("NC") != set(space):
        raise ValueError(
            f"{name}: layout must have the axes {space}, and besides only N and C, not {layout!r}"
        )
    check_real(name, "the images", a)
    return dict(zip(letters, shape_of(a), strict=True))


def _batched(name: str, lengths: dict[str, int], what: str, batch: Shape) -> dict[str, int]:
    """With as many images as there are results. `batch` has the number of matrices or grids, or nothing."""
    if "N" not in lengths:
        return dict(zip("N", batch, strict=False)) | lengths
    images, (count,) = lengths["N"], batch or (1,)
    if 1 not in (images, count) and images != count:
        raise ValueError(f"{name}: there are {count} {what} for {images} images; give one, or one for each")
    return lengths | {"N": count if images == 1 else images}


def _method(name: str, what: str, given: Any, data: DType) -> str:
    method = _METHODS[choice(name, what, given, _METHODS)]
    if data.kind == "b" and method != "nearest":
        raise TypeError(f"{name}: bool data takes {what}='nearest' only, not {given!r}")
    return method


def _cvals(name: str, cval: Any, channels: int) -> bytes:
    given = as_listed(name, "cval", cval)
    values = given if isinstance(given, tuple | list) else [given]
    if len(values) not in (1, channels):
        raise ValueError(f"{name}: cval has {len(values)} values, but there are {channels} channels")
    pairs = np.zeros((len(values), 2))
    for pair, value in zip(pairs, values, strict=True):
        pair[0] = real_number(name, "cval", value)
        if isinstance(value, int | np.integer):
            pair[1] = int(value) - int(pair[0])
    return np.broadcast_to(pairs, (channels, 2)).tobytes()


def _checked(request: Remapping, a: Shaped, pixels: Pixels) -> Remapping:
    name, shape = request.name, shape_of(a)
    check_fillable(name, shape, request.shape)
    for one in (shape, request.shape):
        if (
            max(n for letter, n in zip(request.letters_of(len(one)), one, strict=True) if letter in "DHW")
            > LONGEST_AXIS
        ):
            raise ValueError(f"{name}: shape {one} has a spatial axis of more than {LONGEST_AXIS:,} pixels")
    if request.method != "nearest":
        pixels.check_mixable(name)
    return request
