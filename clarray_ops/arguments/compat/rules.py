"""What every library does with a call: which axes and lengths it means, and what it refuses."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from clarray_ops.arguments.common import DType, Shape
from clarray_ops.arguments.images import MOST_COLOURS
from clarray_ops.arguments.methods import METHODS, SMOOTHING, method_of, numpy_mode
from clarray_ops.arguments.resampling import FixedPoint, Resampling, ResizeCall, Sampling, Stage

# By rank, the axes that may be taken for an image's if none are named.
IMAGES = {3: [(0, 1), (1, 2)], 4: [(1, 2), (2, 3)]}
EITHER_BORDER = ("edge", "renormalize")  # these give the same for one or two taps
FINEST_STEP = 2**32  # a denominator that leaves positions within 64 bits


def names(*ours: str, **theirs: str) -> dict[str, str]:
    """Every spelling of those of our methods, and the library's own names."""
    return {typed: method for typed, method in METHODS.items() if method in ours} | theirs


class CompatCall(NamedTuple):
    """A call as one library reads it."""

    call: ResizeCall
    method: str
    lengths: Shape  # for each of call.axes

    @classmethod
    def of(
        cls, call: ResizeCall, methods: Mapping[str, str], whole: Callable[[float], int] | None = None
    ) -> CompatCall:
        """`whole` makes a length of n * scale, if the library takes a scale."""
        method = method_of(call.name, call.method, methods, f"with compat={call.compat!r}, ")
        call.check_method(method)
        library = cls(call, method, call.new_lengths(whole))
        if any(
            library.sampling(axis, region=call.region(axis)).overhangs for axis in call.axes if call.regions
        ):
            raise library.refusal(f"roi={call.regions} outside shape {call.shape}", "nothing past the image")
        if call.scale and 0 in library.lengths and 0 not in call.shape:
            raise library.refusal(f"scale={call.scale} for shape {call.shape}", "results of a pixel or more")
        return library

    def refusal(self, cause: str, has: str) -> ValueError:
        return ValueError(f"{self.call.name}: compat={self.call.compat!r} has no {cause}; it has {has}")

    def allow(self, **settings: Collection[Any]) -> None:
        """Each keyword is left out or has one of these values."""
        for keyword, values in settings.items():
            given = getattr(self.call, keyword)
            meant = numpy_mode(given) if keyword == "mode" else given
            if given is not None and meant not in values:
                has = f"{keyword}={' or '.join(map(repr, values))}" if values else f"its own {keyword} only"
                raise self.refusal(f"{keyword}={given!r} with method={self.call.method!r}", has)

    def allow_data(self, *integers: str) -> None:
        """Nearest takes anything; other methods take floats and these."""
        data = self.call.data
        if not self.method.startswith("nearest") and data.kind != "f" and data.name not in integers:
            raise self.refusal(
                f"method={self.call.method!r} for {data} data", ", ".join([*integers, "floats"])
            )

    def keep_dtype(self) -> None:
        data, dtype = self.call.data, self.call.dtype
        if dtype is not None and dtype != data:
            has = "results of the data's dtype: convert before or after the resize (the two differ)"
            raise self.refusal(f"dtype={dtype} for {data} data", has)

    def refuse_roi(self) -> None:
        if any(map(self.call.region, self.call.axes)):
            raise self.refusal(f"roi={self.call.regions}", "whole images only: slice the array first")

    def length(self, axis: int) -> int:
        return self.call.result_shape(self.lengths)[axis]

    def factor(self, axis: int) -> float | None:
        return self.call.scale[self.call.axes.index(axis)] if self.call.scale else None

    def step(self, axis: int) -> Fraction | None:
        """Of a scale factor that is kept. float(1 / step) is that factor again."""
        factor = self.factor(axis)
        if factor is None:
            return None
        short = Fraction(factor).limit_denominator(FINEST_STEP)
        return 1 / (short if float(short) == factor else Fraction(factor))

    def axes(self, most: int = 2, usual: Mapping[int, Iterable[Shape]] = IMAGES) -> Shape:
        """The axes of the library's call, of which the last is the width."""
        call = self.call
        axes = tuple(sorted(call.axes))
        if call.layout:
            axes = tuple([call.layout.index(letter) for letter in "DHW" if letter in call.layout])
        elif not call.named and len(call.shape) > 2:
            changed = tuple(filter(self._is_changed, axes))
            colours = {axis for axis in axes if axis not in changed and call.shape[axis] <= MOST_COLOURS}
            fitting = [one for one in usual.get(len(call.shape), ()) if {*changed} <= {*one}]
            axes = min(fitting, key=lambda one: len(colours & {*one}), default=changed)
            if self.method in SMOOTHING and axes != changed:
                cause = f"way to tell which axes of shape {call.shape} method={call.method!r} is to blur"
                raise self.refusal(cause, "axes= and layout= for that")
        if len(axes) > most:
            has = f"{most} at most: choose them with axes= or layout="
            raise self.refusal(f"resize along {len(axes)} axes of shape {call.shape}", has)
        return axes

    def _is_changed(self, axis: int) -> bool:
        stays = self.length(axis) == self.call.shape[axis] and self.factor(axis) in (None, 1)
        return not stays or self.call.region(axis) is not None

    def is_height(self, axis: int) -> bool:
        """Of an axis that is the only one to be resized."""
        layout, rank = self.call.layout, len(self.call.shape)
        return layout[axis] == "H" if layout else rank > 1 and axis == int(rank > 3)

    def channels(self, axes: Shape) -> int:
        """How many lie next to each other, if the array is in C order."""
        shape, layout = self.call.shape, self.call.layout
        last = layout.endswith("C") if layout else bool(axes) and len(shape) - 1 not in axes
        return shape[-1] if last else 1

    def sampling(self, axis: int, **settings: Any) -> Sampling:
        settings = {"method": self.method, **settings}
        return Sampling(axis, self.call.shape[axis], self.length(axis), **settings)

    def with_work(self, samplings: Iterable[Sampling], **settings: Any) -> list[Sampling]:
        """Those that change their axis, with these settings."""
        return [
            one._replace(**settings)
            for one in samplings
            if self.call.changes(one.axis, one.m) or one.step not in (None, 1)
        ]

    def at_once(
        self, samplings: Iterable[Sampling], fixed: FixedPoint | None = None, rounding: str = "half_even",
        dtype: DType | None = None,
    ) -> Resampling:  # fmt: skip
        stage = Stage(tuple(samplings), self.call.data if dtype is None else dtype)
        return self.staged([stage._replace(fixed=fixed if stage.samplings else None)], rounding)

    def in_turn(
        self, samplings: Iterable[Sampling], fixed: FixedPoint | None = None, rounding: str = "half_even"
    ) -> Resampling:
        """With the data's dtype between the axes."""
        stages = [Stage((sampling,), self.call.data, fixed) for sampling in samplings]
        return self.staged(stages or [Stage((), self.call.data)], rounding)

    def staged(self, stages: list[Stage], rounding: str = "half_even") -> Resampling:
        shape = self.call.result_shape(self.lengths)
        return Resampling(self.call.name, shape, stages[-1].dtype, tuple(stages), rounding)
