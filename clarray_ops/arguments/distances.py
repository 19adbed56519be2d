"""The requests of the distance transforms, and the checks of their calls."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import DType, Shape, Shaped, real_number, shape_of, supported_dtype
from clarray_ops.arguments.ndimage.common import check_window, each, footprint_of
from clarray_ops.errors import ImageArgumentError, shown

INDEX = np.dtype(np.int32)
LONGEST_AXIS = 2**31 - 1
LARGEST_RATIO = 1e100  # between two spacings; a product of three must not vanish

_METRICS = {"chessboard": "chessboard", **dict.fromkeys(("taxicab", "cityblock", "manhattan"), "taxicab")}


class Transform(NamedTuple):
    """For each element, something of its nearest site. Of equally near ones, that is the first in F order.

    The sites are the zeros of the operand, or for "labels" all else. Those further than `reach` give label 0.
    """

    name: str
    image: Shape
    dtype: DType
    gives: str  # "distances", "indices" or "labels"
    metric: str = "euclidean"
    spacing: tuple[float, ...] | None = None
    reach: float = math.inf
    stage: Stage | None = None

    @property
    def shape(self) -> Shape:
        return (self.axes.stop, *self.image) if self.gives == "indices" else self.image

    @property
    def axes(self) -> range:
        """Along which it searches."""
        return self.stage.axes if self.stage else range(len(self.image))

    def measuring(self) -> Transform:
        """The same distances, from the indices."""
        rank = len(self.image)
        return self._replace(stage=Stage(range(rank, rank), (0,) * rank, self.image))


class Stage(NamedTuple):
    """Some of the axes, along which the image is all of a larger one.

    The operand has the indices of the nearest sites along the axes before; the first is -1 without one.
    """

    axes: range
    origin: Shape
    whole: Shape


class Chamfer(NamedTuple):
    """The steps to a zero, or its indices, by a pass in C order and one against it."""

    name: str
    image: Shape
    gives: str
    cells: bytes  # of the 3 x ... x 3 structure, as bools; only those before the centre count
    dtype: DType = INDEX

    @property
    def shape(self) -> Shape:
        return (len(self.image), *self.image) if self.gives == "indices" else self.image

    @property
    def structure(self) -> NDArray[np.bool_]:
        return np.frombuffer(self.cells, bool).reshape((3,) * len(self.image))


class Wanted(NamedTuple):
    """The arguments that say what a transform returns, and what it fills."""

    return_distances: Any
    return_indices: Any
    distances: Any
    indices: Any

    def check(self, image: Shape, dtype: DType) -> None:
        if not (self.return_distances or self.return_indices):
            raise ImageArgumentError("at least one of return_distances/return_indices must be True")
        for what, returns, out in zip(("distances", "indices"), self[:2], self[2:], strict=True):
            if out is not None and not returns:
                raise ImageArgumentError(f"return_{what} must be True if {what} is supplied")
        _check_axes(image)
        for what, out, shape, own in [
            ("distances", self.distances, image, dtype),
            ("indices", self.indices, (len(image), *image), INDEX),
        ]:
            if out is not None and shape_of(out) != shape:
                raise ImageArgumentError(f"{what} array has wrong shape: {shape_of(out)}, not {shape}")
            if out is not None and out.dtype.type != own.type:
                raise ImageArgumentError(f"{what} array must be {own}, not {out.dtype}")

    def returned(self, distances: Any, indices: Any) -> Any:
        """Those of the results that were asked for, and had no array to fill."""
        cases = zip((distances, indices), self[:2], self[2:], strict=True)
        results = tuple([x for x, returns, out in cases if returns and out is None])
        return results if len(results) > 1 else results[0] if results else None


def check_edt(name: str, input: Shaped, sampling: Any, dtype: Any, wanted: Wanted) -> tuple[Transform, ...]:
    """The requests for the distances and for the indices."""
    image, dtype = shape_of(input) or (1,), supported_dtype(name, np.float64 if dtype is None else dtype)
    if dtype not in (np.float32, np.float64):
        raise TypeError(f"dtype must be float32 or float64, not {dtype}")
    wanted.check(image, dtype)
    distances = Transform(name, image, dtype, "distances", spacing=_spacing("sampling", sampling, len(image)))
    return distances, distances._replace(dtype=INDEX, gives="indices")


def check_cdt(name: str, input: Shaped, metric: Any, wanted: Wanted) -> tuple[Any, Any]:
    """The same. That for the indices is None if they are not wanted."""
    image = shape_of(input)
    wanted.check(image, INDEX)
    if not image:
        raise TypeError("the input needs at least one axis")
    if sum(image) > LONGEST_AXIS and 0 not in image:
        raise ValueError(f"int32 cannot hold the distances in an array of shape {image}")
    check_window((3,) * len(image))
    if isinstance(metric, str):
        if metric not in _METRICS:
            raise ValueError(f"invalid metric provided: {shown(metric)} is none of {', '.join(_METRICS)}")
        known = _METRICS[metric]
        cells = structure_of(known, len(image)).tobytes() if wanted.return_indices else b""
    else:
        given = footprint_of(metric)
        if given.shape != (3,) * len(image):
            raise ValueError(f"metric sizes must be equal to 3 along {len(image)} axes, not {given.shape}")
        cells, half = (given != 0).tobytes(), slice(given.size // 2)
        halves = {structure_of(x, len(image)).tobytes()[half]: x for x in ("chessboard", "taxicab")}
        known = halves.get(cells[half], "")
    chamfer = Chamfer(name, image, "distances", cells)
    return (
        Transform(name, image, INDEX, "distances", known) if known else chamfer,
        chamfer._replace(gives="indices") if wanted.return_indices else None,
    )


def structure_of(metric: str, rank: int) -> NDArray[np.bool_]:
    """Right in the cells before the centre."""
    cells = np.full(3**rank, metric == "chessboard")
    cells[3**rank // 2 - 3 ** np.arange(rank)] = True
    return cells.reshape((3,) * rank)


def check_expansion(name: str, labels: Shaped, distance: Any, spacing: Any) -> Transform:
    image = shape_of(labels)
    if not image:
        raise ValueError("label_image needs at least one axis")
    _check_axes(image)
    reach = real_number(name, "distance", distance)
    steps = _spacing("spacing", spacing, len(image))
    return Transform(name, image, labels.dtype, "labels", spacing=steps, reach=reach if reach >= 0 else -1.0)


def _check_axes(image: Shape) -> None:
    if max(image, default=0) > LONGEST_AXIS and 0 not in image:
        raise ValueError(f"an axis of shape {image} is longer than the limit of {LONGEST_AXIS:,}")


def _spacing(what: str, given: Any, rank: int) -> tuple[float, ...] | None:
    """Magnitudes; None if all are 1."""
    if given is None:
        return None
    steps = tuple([abs(real_number("ndimage", what, x)) for x in each(what, given, rank)])
    if not all(0 < x < math.inf for x in steps):
        raise ValueError(f"{what} must be finite and not zero, but is {shown(given)}")
    if max(steps) > LARGEST_RATIO * min(steps):
        raise ValueError(f"the ratios within {what} {shown(given)} are above the limit of {LARGEST_RATIO}")
    return None if set(steps) == {1} else steps
