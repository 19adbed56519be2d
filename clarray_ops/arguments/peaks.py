"""The checks of `peak_local_max`, with the classes of scikit-image's errors."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import DType, Shape, Shaped, integer, real_number, shape_of
from clarray_ops.arguments.flooding import UnorderedError
from clarray_ops.arguments.ndimage.common import check_window, footprint_of
from clarray_ops.errors import ImageArgumentError, shown, warn

LONGEST_SIDE = 2**31  # of an image with labels, whose boxes are found by 32-bit atomics


class Spacing(NamedTuple):
    distance: float  # peaks that are closer than this are rivals
    p_norm: float

    def is_near(self, distances: list[NDArray[Any]]) -> NDArray[np.bool_]:
        """Given the distances along each axis, as float64. Roots are rounded as in scikit-image."""
        if self.p_norm == math.inf:
            return np.asarray(functools.reduce(np.maximum, distances) < self.distance)
        with np.errstate(over="ignore"):
            total = np.asarray(sum([x**self.p_norm for x in distances]))
            limit = np.float64(self.distance) ** self.p_norm
            return np.asarray((total ** (1 / self.p_norm) < self.distance) & (total <= limit))


class Peaks(NamedTuple):
    window: Shape
    footprint: bytes | None  # unless it fills the window
    interior: tuple[range, ...]  # the image without its border
    spacing: Spacing | None
    threshold_abs: Any
    threshold_rel: Any
    most: int | None
    most_per_label: int | None

    @property
    def cells(self) -> NDArray[np.bool_]:
        return cells_of(self.window, self.footprint)

    @property
    def crop(self) -> tuple[slice, ...]:
        return tuple([slice(axis.start, axis.stop) for axis in self.interior])

    def threshold(self, least: Callable[[], Any], greatest: Callable[[], Any]) -> Any:
        """Given the image's extremes as NumPy's scalars, which decide how it is rounded."""
        threshold = least() if self.threshold_abs is None else self.threshold_abs
        return threshold if self.threshold_rel is None else max(threshold, self.threshold_rel * greatest())


class Maxima(NamedTuple):
    """Whether an element is a peak among those of its label, which is below `labels`."""

    name: str
    shape: Shape
    dtype: DType
    window: Shape
    footprint: bytes | None
    labels: int


class Thinning(NamedTuple):
    """A batch of the work on so many peaks in an image. The result is its state."""

    name: str
    dtype: DType
    image: Shape
    peaks: int
    spacing: Spacing
    batch: int

    @property
    def shape(self) -> Shape:
        return (2 + 3 * self.peaks,)


def cells_of(window: Shape, footprint: bytes | None) -> NDArray[np.bool_]:
    return np.ones(window, bool) if footprint is None else np.frombuffer(footprint, bool).reshape(window)


def check_peaks(
    name: str, image: Shaped, labels: Shaped | None, min_distance: Any, threshold_abs: Any,
    threshold_rel: Any, exclude_border: Any, num_peaks: Any, footprint: Any, num_peaks_per_label: Any,
    p_norm: Any,
) -> Peaks:  # fmt: skip
    shape, distance = shape_of(image), real_number(name, "min_distance", min_distance)
    if image.dtype.kind in "bc":
        raise UnorderedError(f"the image must have integers or floats, not {image.dtype}")
    if not shape or (0 in shape and (threshold_abs is None or threshold_rel is not None)):
        raise ValueError(f"an image of shape {shape} has no peaks to find")
    if not 0 <= distance < math.inf:
        raise ValueError(f"min_distance must be finite and not negative, but is {min_distance}")
    if not (norm := real_number(name, "p_norm", p_norm)) > 0:
        raise ValueError(f"p_norm must be positive, not {p_norm}")
    window, cells = _window(name, shape, min_distance, footprint)
    if labels is not None:
        _check_labels(labels, shape, window)
    widths = _border(name, exclude_border, min_distance, len(shape))
    request = Peaks(
        window, cells, tuple([range(min(k, n), max(n - k, 0)) for k, n in zip(widths, shape, strict=True)]),
        Spacing(distance, norm) if distance > 1 else None,
        _threshold(name, "threshold_abs", threshold_abs), _threshold(name, "threshold_rel", threshold_rel),
        _most(name, "num_peaks", num_peaks), _most(name, "num_peaks_per_label", num_peaks_per_label),
    )  # fmt: skip
    if distance < 1 and math.prod(window) == 1:
        warn("with min_distance < 1, peak_local_max finds all that is above the threshold", RuntimeWarning, 3)
    return request


def _window(name: str, shape: Shape, min_distance: Any, footprint: Any) -> tuple[Shape, bytes | None]:
    if footprint is None:  # a box that reaches further holds no more
        reach = integer(name, "min_distance", min_distance)
        return tuple([2 * min(reach, max(n - 1, 1)) + 1 for n in shape]), None
    cells = footprint_of(footprint)
    if cells.size == 1:
        return (1,) * len(shape), None
    if cells.ndim != len(shape):
        raise ImageArgumentError(
            f"footprint must have the image's {len(shape)} axes, not shape {cells.shape}"
        )
    if not cells.any():
        raise ValueError("an all-zero footprint is not supported")
    return cells.shape, None if cells.all() else (cells != 0).tobytes()


def _check_labels(labels: Shaped, shape: Shape, window: Shape) -> None:
    if not np.can_cast(labels.dtype, np.int64):
        raise TypeError(f"labels must be integers that int64 holds, not {labels.dtype}")
    if shape_of(labels) != shape:
        raise ValueError(f"labels have shape {shape_of(labels)}, but the image has {shape}")
    if max(shape) > LONGEST_SIDE:
        raise ValueError(f"with labels, the limit for a side of the image is {LONGEST_SIDE:,}")
    check_window(window)


def _border(name: str, exclude_border: Any, min_distance: Any, rank: int) -> Shape:
    if isinstance(exclude_border, bool | np.bool_):
        return (integer(name, "min_distance", min_distance) if exclude_border else 0,) * rank
    if not isinstance(exclude_border, int | np.integer | tuple):
        raise TypeError(f"exclude_border must be a bool, an int or a tuple, not {shown(exclude_border)}")
    widths = exclude_border if isinstance(exclude_border, tuple) else (exclude_border,) * rank
    if len(widths) != rank or not all(isinstance(k, int | np.integer) and k >= 0 for k in widths):
        raise ValueError(
            f"exclude_border must have an integer that is not negative for each of {rank} axes, but is "
            f"{shown(exclude_border)}"
        )
    return tuple(map(int, widths))


def _threshold(name: str, what: str, value: Any) -> Any:
    """It keeps its type."""
    if value is not None:
        real_number(name, what, value)
    return value


def _most(name: str, what: str, value: Any) -> int | None:
    if not (most := real_number(name, what, value)) >= 0:
        raise ValueError(f"{what} must not be negative, but is {value}")
    return int(most) if most < 2**62 else None
