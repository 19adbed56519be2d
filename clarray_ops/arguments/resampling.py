"""The request that resizing, filtering and pyramids all make."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import DType, Shape

Region: TypeAlias = tuple[float, float]


class Windows(NamedTuple):
    """Output i weighs input firsts[i] + k by weights[i, k]. That input may lie outside the axis."""

    firsts: NDArray[np.int64]
    weights: NDArray[Any]


class Sampling(NamedTuple):
    """How one axis goes from n inputs to m outputs.

    Besides the methods of resize there are "blur", which is gaussian_filter's; "binomial", which is
    (1 4 6 4 1) / 16 around the nearest input; and the B-splines "spline1" to "spline5".
    """

    axis: int
    n: int
    m: int
    method: str
    coords: str = "half_pixel"
    antialias: bool = False
    mode: str = "edge"
    nearest: str = "half_up"
    parameter: float = 0.0  # the cubic's a, or the blur's sigma
    radius: int = 0  # of the blur
    region: Region | None = None
    step: Fraction | None = None  # between outputs, where it does not follow from the lengths
    # Another library's arithmetic, in place of the formulas. Its float weights are settled by `mode` and
    # divided by their sum; integer ones are used as they are. For "nearest", `firsts` are the indices.
    recipe: Callable[[Sampling], Windows] | None = None
    kept: range | None = None  # the outputs that are wanted, if not all
    # The inputs that the operand holds, if not all. `mode` applies at its ends, so it must include every
    # input that has a weight for a kept output. It may leave the axis, if the operand has that border in it.
    window: range | None = None

    @property
    def outputs(self) -> range:
        return range(self.m) if self.kept is None else self.kept

    @property
    def inputs(self) -> range:
        return range(self.n) if self.window is None else self.window

    @property
    def overhangs(self) -> bool:
        """Then "nearest" follows the mode too, and "renormalize" moves positions onto the axis."""
        return self.region is not None and (self.region[0] < 0 or self.region[1] > self.n)

    @property
    def is_padded(self) -> bool:
        """Whether "nearest" may pick the border constant."""
        return self.mode == "constant" and self.method == "nearest" and self.overhangs


Sampled: TypeAlias = tuple[Shape, list[Sampling]]  # a result's shape, and how its axes are made


class FixedPoint(NamedTuple):
    """Integer weights, whose taps outside the axis read its edge, and 32-bit sums.

    A result is (sum(weight * x >> term_shift) + bias) >> shift, saturated. A stage of two axes multiplies
    their weights, and has no `term_shift`.
    """

    shift: int
    bias: int = 0
    term_shift: int = 0
    away: bool = False  # whether a negative sum gets a bias of 1 less, which rounds ties away from zero


class Stage(NamedTuple):
    """Axes that are resampled with no rounding in between, and the dtype that is then rounded to."""

    samplings: tuple[Sampling, ...]
    dtype: DType
    fixed: FixedPoint | None = None


class Resampling(NamedTuple):
    name: str
    shape: Shape
    dtype: DType
    stages: tuple[Stage, ...]  # at least one; an axis occurs at most once in all of them
    rounding: str = "half_even"
    cval: bytes = bytes(16)  # one complex128, or one for each index of `channel_axis`
    rescale: tuple[float, float] | None = None  # a factor, and then a term, before the last rounding
    any_size: bool = False  # whether the kernels must be those that every other size would get
    premultiply: bool = False  # whether the last channel is an alpha that weighs the others
    channel_axis: int | None = None  # only if the channels have different border values

    @property
    def samplings(self) -> list[Sampling]:
        return [sampling for stage in self.stages for sampling in stage.samplings]

    def of_channels(self, channels: range) -> Resampling:
        """For only those of `channel_axis`."""
        values = [self.cval[16 * k : 16 * k + 16] for k in channels]
        shape = tuple([len(channels) if k == self.channel_axis else n for k, n in enumerate(self.shape)])
        if len(set(values)) == 1:
            return self._replace(shape=shape, cval=values[0], channel_axis=None)
        return self._replace(shape=shape, cval=b"".join(values))


def check_kinds(name: str, data: DType, result: DType) -> None:
    if (result.kind == "b" and data.kind != "b") or (data.kind == "c" and result.kind != "c"):
        raise TypeError(f"{name}: {data} data cannot give a {result} result")


def scaled_lengths(
    shape: Shape, axes: Shape, scale: Sequence[float], whole: Callable[[float], int] | None = None
) -> Shape:
    return tuple(
        [whole(shape[k] * f) if whole else round(shape[k] * f) or 1 for k, f in zip(axes, scale, strict=True)]
    )


class ResizeCall(NamedTuple):
    """The arguments of resize, each checked by itself. None stands for a default."""

    name: str
    shape: Shape  # of the input
    data: DType
    axes: Shape  # those that `lengths`, `scale` and `regions` have an entry for
    named: bool  # whether `axes` or `layout` chose them
    layout: str | None  # in upper case
    lengths: Shape | None
    scale: tuple[float, ...] | None
    regions: tuple[Region, ...] | None
    method: str  # as typed
    coords: str | None
    antialias: bool | None
    mode: str | None  # as typed, in lower case
    cubic_a: float | None
    nearest: str | None
    rounding: str | None
    dtype: DType | None
    compat: str | None
    has_alpha: bool = False  # whether the last channel is known to be one
    any_size: bool = False

    def region(self, axis: int) -> Region | None:
        """None if it is the whole axis."""
        region = self.regions[self.axes.index(axis)] if self.regions else None
        return None if region == (0, self.shape[axis]) else region

    @property
    def channel_axis(self) -> int | None:
        """The layout's C, or without a layout the last axis that is not resized."""
        if self.layout:
            return self.layout.index("C") if "C" in self.layout else None
        others = [axis for axis in range(len(self.shape)) if axis not in self.axes]
        if not self.named:
            lengths = zip(self.axes, self.new_lengths(), strict=True)
            others = [axis for axis, m in lengths if m == self.shape[axis] and self.region(axis) is None]
        return max(others, default=None)

    def changes(self, axis: int, m: int) -> bool:
        """Whether a method that passes through its samples has work along that axis."""
        return self.any_size or m != self.shape[axis] or self.region(axis) is not None

    def check_method(self, method: str) -> None:
        if self.data.kind == "b" and not method.startswith("nearest"):
            raise TypeError(f"{self.name}: bool data takes method='nearest' only, not {self.method!r}")

    def new_lengths(self, whole: Callable[[float], int] | None = None) -> Shape:
        """For each of `axes`. `whole` makes a length of n * scale, in place of our own rule."""
        if self.scale is None:
            return self.lengths or ()
        return scaled_lengths(self.shape, self.axes, self.scale, whole)

    def result_shape(self, lengths: Shape) -> Shape:
        given = dict(zip(self.axes, lengths, strict=True))
        return tuple([given.get(axis, n) for axis, n in enumerate(self.shape)])
