"""The three kinds of work that a function row can ask for, as values that every library can read."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

Shape = tuple[int, ...]
Index = tuple[slice, ...]


@dataclass(frozen=True)
class Resize:
    """Resize the spatial axes of `layout` to `size`, or by `scale`, with half-pixel centres."""

    layout: str
    size: Shape | None = None
    scale: Shape | None = None
    method: str = "linear"
    antialias: bool = False
    cubic_a: float | None = None
    mode: str | None = None
    compat: str | None = None

    function = "resize"

    def keywords(self) -> dict[str, Any]:
        target = {"new_shape": self.size} if self.size else {"scale": self.scale}
        return {
            **target, "layout": self.layout, "method": self.method, "antialias": self.antialias,
            "cubic_a": self.cubic_a, "mode": self.mode, "compat": self.compat,
        }  # fmt: skip

    def new_lengths(self, shape: Shape) -> Shape:
        """The result's length on each spatial axis."""
        if self.scale is None:
            assert self.size is not None
            return self.size
        return tuple(shape[axis] * f for axis, f in zip(spatial_axes(self.layout), self.scale, strict=True))

    def result_shape(self, shape: Shape) -> Shape:
        lengths = dict(zip(spatial_axes(self.layout), self.new_lengths(shape), strict=True))
        return tuple(lengths.get(axis, n) for axis, n in enumerate(shape))

    def describe_filter(self) -> str:
        a, compat = self.cubic_a and f"a={self.cubic_a}", self.compat and f"compat={self.compat}"
        return " ".join(filter(None, (self.method, a, self.antialias and "antialias", self.mode, compat)))

    def describe(self, shape: Shape) -> str:
        return (
            f"resize {self.describe_filter()} {self.layout} to {'x'.join(map(str, self.new_lengths(shape)))}"
        )


@dataclass(frozen=True)
class SpaceToBatch:
    """Move 2x2 blocks to the batch, after padding the end of both spatial axes with one zero."""

    layout: str

    function = "space_to_batch_nd"

    def keywords(self) -> dict[str, Any]:
        return {"block_shape": (2, 2), "paddings": ((0, 1), (0, 1)), "layout": self.layout}

    def result_shape(self, shape: Shape) -> Shape:
        spatial = spatial_axes(self.layout)
        return (4 * shape[0], *((n + 1) // 2 if k in spatial else n for k, n in enumerate(shape) if k))

    def describe(self, shape: Shape) -> str:
        return f"space_to_batch_nd 2x2 {self.layout}"


@dataclass(frozen=True)
class Reduce:
    """NumPy's function of this name over `axis`."""

    function: str
    axis: int | Shape | None = None

    def keywords(self) -> dict[str, Any]:
        return {"axis": self.axis}

    def axes(self, shape: Shape) -> Shape:
        if self.axis is None:
            return tuple(range(len(shape)))
        return self.axis if isinstance(self.axis, tuple) else (self.axis,)

    def result_shape(self, shape: Shape) -> Shape:
        return tuple(n for axis, n in enumerate(shape) if axis not in self.axes(shape))

    def describe(self, shape: Shape) -> str:
        return self.function if self.axis is None else f"{self.function} axis {self.axis}"


Work = Resize | SpaceToBatch | Reduce


def spatial_axes(layout: str) -> Shape:
    return tuple(axis for axis, letter in enumerate(layout) if letter in "DHW")
