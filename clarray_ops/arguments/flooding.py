"""The checks of `watershed` and `reconstruction`, with the classes of scikit-image's errors."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import (
    DType,
    Shape,
    Shaped,
    broadcasts_to,
    flag,
    integers,
    is_one_of,
    real_number,
    shape_of,
)
from clarray_ops.arguments.components import Adjacency
from clarray_ops.arguments.ndimage.common import check_window, footprint_of
from clarray_ops.arguments.ndimage.morphology import generate_binary_structure
from clarray_ops.errors import ZeroStepError, shown

MOST_NEIGHBOURS = 2**16


class ShapeMismatchError(ValueError, AssertionError):
    """A seed has not its mask's shape. scikit-image raises AssertionError."""


class UnorderedError(ValueError, TypeError):
    """Data of a dtype that the function cannot order. scikit-image raises ValueError for some of those."""


class Terrain(NamedTuple):
    """An image, and how a flood moves in it."""

    shape: Shape
    dtype: DType  # of the heights
    moves: bytes  # as int64, the offsets from an element to those that it floods
    descending: bool = False  # whether it takes the greatest values first

    @property
    def offsets(self) -> NDArray[np.int64]:
        rank = len(self.shape)
        return np.frombuffer(self.moves, np.int64).reshape(len(self.moves) // 8 // max(rank, 1), rank)

    @property
    def adjacency(self) -> Adjacency:
        """If the moves are those of a whole number of `connectivity`."""
        return Adjacency(self.offsets[: len(self.offsets) // 2].astype(np.int8).tobytes())


class Watershed(NamedTuple):
    terrain: Terrain
    lines: bool


class Reconstruction(NamedTuple):
    terrain: Terrain  # its dtype holds both the seed and the mask
    dtype: DType


def check_watershed(
    name: str, image: Shaped, markers: Shaped | float | None, connectivity: Any, offset: Any,
    mask: Shaped | None, compactness: Any, watershed_line: Any,
) -> Watershed:  # fmt: skip
    shape = shape_of(image)
    if image.dtype.kind == "c" or not shape:
        raise TypeError(f"the image must be real and have an axis, but is {shape} {image.dtype}")
    if mask is not None and shape_of(mask) != shape:
        raise ValueError(f"`mask` (shape {shape_of(mask)}) must have same shape as `image` (shape {shape})")
    if not isinstance(markers, float | None):
        if not broadcasts_to(own := shape_of(markers), shape):
            raise ValueError(f"`markers` (shape {own}) must have same shape as `image` (shape {shape})")
        if markers.dtype.kind not in "biu":
            raise TypeError(f"markers must be integers, not {markers.dtype}")
    if not real_number(name, "compactness", compactness) <= 0:
        raise ValueError(
            f"compactness={compactness} is not supported, only 0: there is the classic watershed, with "
            "markers, connectivity, offset, mask and watershed_line"
        )
    if connectivity is None or np.ndim(connectivity) == 0:
        cells = generate_binary_structure(len(shape), 1 if connectivity is None else connectivity)
    elif markers is None:
        raise ValueError("without markers, connectivity must be a number, not an array")
    else:
        cells = footprint_of(connectivity)
    terrain = Terrain(shape, image.dtype, _moves(name, "connectivity", cells, offset, shape))
    if markers is None and offset is not None and set(integers(name, "offset", offset)) != {1}:
        raise ValueError(f"without markers, offset must be the centre, not {shown(offset)}")
    return Watershed(terrain, flag(name, "watershed_line", watershed_line))


def marker_count(name: str, markers: Any) -> float | None:
    """None unless `markers` is a number, and not an array."""
    return real_number(name, "markers", markers) if np.isscalar(markers) else None


def marker_grid(shape: Shape, count: float, inside: int) -> tuple[slice, ...]:
    """Where about `count` markers lie at even distances, if `inside` elements are in the mask."""
    if not inside:
        raise ZeroStepError(f"markers={count} cannot be spread over no elements")
    points = count / (inside / math.prod(shape))
    if not 1 <= points < math.inf:
        raise ZeroStepError(f"markers must be an array, None or a positive number, not {count}")
    points, sides = int(points), sorted(shape)
    if math.prod(shape) <= points:
        return (slice(None),) * len(shape)
    for short in range(len(shape)):  # axes that are shorter than the distance get one marker
        distance = (float(math.prod(sides[short:])) / points) ** (1 / (len(shape) - short))
        if sides[short] >= distance:
            break
    distances = [*sides[:short], *[distance] * (len(shape) - short)]
    places = np.argsort(np.argsort(shape)).tolist()
    return tuple([slice(int(distances[k] // 2), None, max(round(distances[k]), 1)) for k in places])


def check_reconstruction(
    name: str, seed: Shaped, mask: Shaped, method: Any, footprint: Any, offset: Any
) -> Reconstruction:
    shape = shape_of(mask)
    if shape_of(seed) != shape:
        raise ShapeMismatchError(f"the seed has shape {shape_of(seed)}, but the mask has {shape}")
    if not is_one_of(method, "dilation", "erosion"):
        raise ValueError(f"method can be one of 'erosion' or 'dilation', not {shown(method)}")
    if "c" in (seed.dtype.kind, mask.dtype.kind):
        raise UnorderedError("complex valued input is not supported")
    if 0 in shape:
        raise ValueError(f"an image of shape {shape} has no elements")
    if footprint is None:
        check_window((3,) * len(shape))
    cells = np.ones((3,) * len(shape), bool) if footprint is None else footprint_of(footprint)
    result = np.dtype(np.float32 if mask.dtype in (np.float16, np.float32) else np.float64)
    both = result if result == np.float32 else np.promote_types(seed.dtype, mask.dtype)
    moves = _moves(name, "footprint", cells, offset, shape)
    return Reconstruction(Terrain(shape, both, moves, method == "dilation"), result)


def check_seed(request: Reconstruction, is_beyond: Any) -> None:
    """Given whether the seed lies beyond the mask anywhere."""
    if is_beyond:
        relation, method = ("less", "dilation") if request.terrain.descending else ("greater", "erosion")
        raise ValueError(
            f"intensity of seed image must be {relation} than that of the mask image for reconstruction by "
            f"{method}"
        )


def _moves(name: str, what: str, cells: NDArray[np.bool_], offset: Any, shape: Shape) -> bytes:
    """Without those that leave the image from everywhere."""
    if cells.ndim != len(shape):
        raise ValueError(f"{what} must have the image's {len(shape)} axes, but has shape {cells.shape}")
    if offset is None and not all(n % 2 for n in cells.shape):
        raise ValueError(f"without an offset, the sides of {what} must all be odd, not {cells.shape}")
    centre = tuple([n // 2 for n in cells.shape]) if offset is None else integers(name, "offset", offset)
    if len(centre) != cells.ndim or not all(0 <= k < n for k, n in zip(centre, cells.shape, strict=True)):
        raise ValueError(f"offset must be an index into {what}, of shape {cells.shape}, not {centre}")
    offsets = np.argwhere(cells).astype(np.int64) - np.array(centre, np.int64)
    offsets = offsets[offsets.any(axis=1) & (abs(offsets) < shape).all(axis=1)]
    if len(offsets) > MOST_NEIGHBOURS:
        raise ValueError(f"{what} has {len(offsets):,} neighbours, and the limit is {MOST_NEIGHBOURS:,}")
    return offsets.tobytes()
