"""The work of the image rows: one call of `ndimage`, with SciPy's defaults for all that is not named."""

from __future__ import annotations

import functools
import math
from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks import inputs
from benchmarks.array_work import ArrayWork
from benchmarks.work import Index, Shape


class ImageWork(ArrayWork):
    function: str
    # How far from a result's place, along any axis, an element of the input can still change it.
    reach: int
    # The sum of the magnitudes of the weights that make a float result.
    gain = 1.0

    @property
    @abstractmethod
    def keywords(self) -> dict[str, Any]:
        """The arguments after the operands. Arrays are on the host, and are made only once."""

    def apply(self, xp: Any, /, *operands: Any) -> Any:
        return getattr(xp.ndimage, self.function)(*operands, **self.keywords)


@dataclass(frozen=True)
class Correlate(ImageWork):
    """Random weights, which are neither separable nor symmetric."""

    window: Shape

    function = "correlate"

    @functools.cached_property
    def keywords(self) -> dict[str, Any]:
        return {"weights": np.random.default_rng(1).random(self.window, np.float32)}

    @property
    def reach(self) -> int:
        return max(self.window) // 2

    @property
    def gain(self) -> float:
        return float(self.keywords["weights"].sum())

    def describe(self, shape: Shape) -> str:
        return f"correlate {'x'.join(map(str, self.window))}"


@dataclass(frozen=True)
class Gaussian(ImageWork):
    sigma: int

    function = "gaussian_filter"

    @property
    def keywords(self) -> dict[str, Any]:
        return {"sigma": self.sigma}

    @property
    def reach(self) -> int:
        return 4 * self.sigma

    def describe(self, shape: Shape) -> str:
        return f"gaussian_filter sigma {self.sigma}"


@dataclass(frozen=True)
class Box(ImageWork):
    """The filter of this name, over `size` elements along every axis."""

    function: str
    size: int

    @property
    def keywords(self) -> dict[str, Any]:
        return {"size": self.size}

    @property
    def reach(self) -> int:
        return self.size // 2

    def describe(self, shape: Shape) -> str:
        return f"{self.function} {'x'.join([str(self.size)] * len(shape))}"


@dataclass(frozen=True)
class Sobel(ImageWork):
    """Along the last axis of a plane."""

    function, reach, gain = "sobel", 1, 8.0

    @property
    def keywords(self) -> dict[str, Any]:
        return {}

    def describe(self, shape: Shape) -> str:
        return "sobel"


@dataclass(frozen=True)
class TopHat(ImageWork):
    """A plane less its opening by a disk."""

    radius: int

    function = "white_tophat"

    @functools.cached_property
    def keywords(self) -> dict[str, Any]:
        squares = np.arange(-self.radius, self.radius + 1) ** 2
        return {"footprint": np.add.outer(squares, squares) <= self.radius**2}

    @property
    def reach(self) -> int:
        return 2 * self.radius

    def describe(self, shape: Shape) -> str:
        return f"white_tophat by a disk of radius {self.radius}"


@dataclass(frozen=True)
class Dilate(ImageWork):
    """Grow a mask by the cross."""

    iterations: int

    function = "binary_dilation"

    @property
    def keywords(self) -> dict[str, Any]:
        return {"iterations": self.iterations}

    @property
    def reach(self) -> int:
        return self.iterations

    def describe(self, shape: Shape) -> str:
        return f"binary_dilation {self.iterations} times"


class Warp(ImageWork):
    """The input's spline at a point for each result, or 0 where that lies outside. It reaches from there."""

    order, reach = 1, 1

    @abstractmethod
    def points(self, index: Index, *operands: NDArray[Any]) -> NDArray[np.float64]:
        """The coordinates of `result[index]`, along a new first axis."""


@dataclass(frozen=True)
class Affine(Warp):
    matrix: tuple[tuple[float, ...], ...]

    function = "affine_transform"

    @functools.cached_property
    def keywords(self) -> dict[str, Any]:
        return {"matrix": np.array(self.matrix), "order": self.order}

    def points(self, index: Index, *operands: NDArray[Any]) -> NDArray[np.float64]:
        return np.tensordot(self.matrix, np.mgrid[index], 1)

    def describe(self, shape: Shape) -> str:
        return f"affine_transform order {self.order}"


@dataclass(frozen=True)
class Rotate(Warp):
    """Turn a plane about its centre, within its frame."""

    degrees: float

    function = "rotate"
    # The prefilter's weights fall by 2 + sqrt(3) at each step, and their magnitudes sum to 3 on each axis.
    order, reach, gain = 3, 24, 9.0

    @property
    def keywords(self) -> dict[str, Any]:
        return {"angle": self.degrees, "reshape": False, "order": self.order}

    def mapping(self, shape: Shape) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The matrix and the offset that take a result's index to its point."""
        cos, sin = math.cos(math.radians(self.degrees)), math.sin(math.radians(self.degrees))
        matrix, centre = np.array([[cos, sin], [-sin, cos]]), (np.array(shape) - 1) / 2
        return matrix, centre - matrix @ centre

    def points(self, index: Index, *operands: NDArray[Any]) -> NDArray[np.float64]:
        matrix, offset = self.mapping(operands[0].shape)
        return np.tensordot(matrix, np.mgrid[index], 1) + offset[:, None, None]

    def describe(self, shape: Shape) -> str:
        return f"rotate by {self.degrees:g} degrees order {self.order}"


@dataclass(frozen=True)
class Remap(Warp):
    """Sample a plane at listed coordinates, which are a second operand."""

    function = "map_coordinates"

    @property
    def keywords(self) -> dict[str, Any]:
        return {"order": self.order}

    def other_operands(self, shape: Shape, dtype: str) -> tuple[NDArray[Any], ...]:
        return (inputs.ripples(shape, dtype),)

    def other_shapes(self, shape: Shape) -> tuple[Shape, ...]:
        return ((len(shape), *shape),)

    def points(self, index: Index, *operands: NDArray[Any]) -> NDArray[np.float64]:
        return operands[1][(slice(None), *index)].astype(np.float64)

    def describe(self, shape: Shape) -> str:
        return f"map_coordinates order {self.order}"
