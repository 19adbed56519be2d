"""The arguments of resize_batch, and of the functions that fit images into a frame as it does."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias, TypeVar

from clarray_ops.arguments.common import DType, Shape, Shaped, check_out, choice, element, shape_of
from clarray_ops.arguments.images import UNKNOWN, Pixels, pixels_of
from clarray_ops.arguments.resampling import Resampling, ResizeCall, Stage
from clarray_ops.arguments.resize import border_values, count_entries, resize_call, resize_request

T = TypeVar("T")

NAME = "resize_batch"

# From an image's lengths and the frame's: its scaled lengths, and where in the frame they start. Where that
# is negative, they are cropped.
Fit: TypeAlias = Callable[[Shape, Shape], tuple[Shape, Shape]]


class Placement(NamedTuple):
    shape: Shape  # of the image
    lengths: Shape  # these two are what the fit gave
    starts: Shape
    has_alpha: bool


class Batch(NamedTuple):
    name: str
    shape: Shape
    dtype: DType
    call: ResizeCall  # for any of the images, so it has no shape
    first: Resampling  # of all of image 0. Without `compat`, the others differ from it only in their sizes.
    placements: tuple[Placement, ...]
    padding: bytes  # for what the images leave free: one element, or one for each index of `channel_axis`
    channel_axis: int | None

    def request(self, number: int) -> Resampling:
        """For the part of that image that lies in the frame."""
        request, first = _request(self.call, self.placements[number]), self.first
        if self.call.mode != "constant":
            return request
        return request._replace(cval=first.cval, channel_axis=first.channel_axis)

    def place(self, number: int) -> tuple[Any, ...]:
        """Of that in the result."""
        cuts, (_, lengths, starts, _) = [slice(None)] * (len(self.shape) - 1), self.placements[number]
        for axis, length, start in zip(self.call.axes, lengths, starts, strict=True):
            cuts[axis] = slice(max(start, 0), start + length)
        return number, *cuts, ...

    def part(self, numbers: slice) -> Batch:
        placements = self.placements[numbers]
        return self._replace(shape=(len(placements), *self.shape[1:]), placements=placements)

    def padding_shape(self) -> Shape:
        """With which it broadcasts to the result."""
        if len(self.padding) == self.dtype.itemsize:
            return ()
        return tuple([n if axis == self.channel_axis else 1 for axis, n in enumerate(self.shape[1:])])


def stretched(sizes: Shape, frame: Shape) -> tuple[Shape, Shape]:
    return frame, (0,) * len(frame)


@functools.lru_cache(maxsize=1024)
def _centred(cover: bool, sizes: Shape, frame: Shape) -> tuple[Shape, Shape]:
    """By the largest or the smallest ratio. Ties round to even, and an odd margin is larger at the end."""
    m, n = frame[0], sizes[0]
    for own_m, own_n in zip(frame, sizes, strict=True):
        if (own_m * n > m * own_n) == cover:
            m, n = own_m, own_n
    halves = [divmod(2 * size * m + n, 2 * n) for size in sizes]
    lengths = tuple([max(1, whole if rest else whole & -2) for whole, rest in halves])
    return lengths, tuple([int((own - length) / 2) for own, length in zip(frame, lengths, strict=True)])


FITS: dict[str, Fit] = {
    "stretch": stretched,
    "cover": functools.partial(_centred, True),
    "contain": functools.partial(_centred, False),
}


def listed(images: Any, convert: Callable[[str, Any], T], name: str = NAME) -> tuple[list[T], list[Pixels]]:
    """The images as operands, and what else is known of each."""
    try:
        found = iter(images)
    except TypeError:
        raise TypeError(f"{name}: images must be a list of images, not {type(images).__name__}") from None
    given = list(found)
    data = [convert(f"{name}: image {number}", image) for number, image in enumerate(given)]
    return data, list(map(pixels_of, given))


def check_batch(
    images: Sequence[Shaped], pixels: Sequence[Pixels], new_shape: Any, fit: Any, cval: Any,
    out: Shaped | None, **keywords: Any,
) -> Batch:  # fmt: skip
    fit = choice(NAME, "fit", fit, FITS)
    return fitted(NAME, images, pixels, new_shape, FITS[fit], fit == "contain", cval, out, **keywords)


def fitted(
    name: str, images: Sequence[Shaped], pixels: Sequence[Pixels], frame: Any, fit: Fit, pads: bool,
    cval: Any, out: Shaped | None, *, axes: Any = None, layout: Any = None, **keywords: Any,
) -> Batch:  # fmt: skip
    """`pads` says whether the fit may leave a margin for `cval`. `keywords` are those of `resize_call`."""
    if not images:
        raise ValueError(f"{name}: there are no images, so the result's dtype and channels are unknown")
    if frame is None:
        raise TypeError(f"{name}: new_shape must be the lengths of each result, not None")
    if len(images[0].shape) == 3:  # the images are alike, so one that knows its layout speaks for all
        layout = next((one for one in pixels if one.layout), UNKNOWN).layout_for(axes, layout)
    call = resize_call(name, images[0], frame, axes=axes, layout=layout, **keywords)._replace(any_size=True)
    if not call.named and len(call.shape) > 2:
        raise ValueError(f"{name}: say which axes of shape {call.shape} are spatial, with layout= or axes=")
    assert call.lengths is not None
    shape = call.result_shape(call.lengths)
    placements = _placements(call, images, pixels, stretched if 0 in shape or not call.axes else fit)
    first = resize_request(call._replace(lengths=placements[0].lengths), cval, out)
    for kind in set(pixels):
        kind.check(first)
    check_out(name, out, (len(images), *shape), None)
    shared = call._replace(shape=(), dtype=first.dtype)
    for placement in dict.fromkeys(placements) if call.compat else ():  # a library may refuse a size
        _request(shared, placement)
    padding = _padding(call, cval, first.dtype) if pads else b""
    return Batch(
        name, (len(images), *shape), first.dtype, shared, first, placements, padding, call.channel_axis
    )


def _placements(
    first: ResizeCall, images: Sequence[Shaped], pixels: Sequence[Pixels], fit: Fit
) -> tuple[Placement, ...]:
    name, axes, frame = first.name, first.axes, first.lengths or ()
    others = [axis for axis in range(len(first.shape)) if axis not in axes]
    channels, placements = [first.shape[axis] for axis in others], list[Placement]()
    for number, (image, kind) in enumerate(zip(images, pixels, strict=True)):
        shape = shape_of(image)
        if len(shape) != len(first.shape) or [shape[axis] for axis in others] != channels:
            raise ValueError(
                f"{name}: image {number} has shape {shape} and image 0 has {first.shape}, but they may "
                f"differ only along axes {axes}; convert them to the same channels first"
            )
        if image.dtype != first.data:
            raise TypeError(
                f"{name}: image {number} is {image.dtype} and image 0 is {first.data}; convert one"
            )
        if 0 in shape and 0 not in (*frame, *channels):
            raise ValueError(f"{name}: image {number} has the empty shape {shape}")
        lengths, starts = fit(tuple([shape[axis] for axis in axes]), frame)
        placements.append(Placement(shape, lengths, starts, kind.has_alpha))
    return tuple(placements)


def _padding(call: ResizeCall, cval: Any, dtype: DType) -> bytes:
    if count_entries(call.name, "cval", cval) is None:
        return element(call.name, "cval", cval, dtype)
    values = [element(call.name, "cval", value, dtype) for value in cval]
    is_alike = border_values(call, cval, dtype)[1] is None and len(set(values)) < 2
    return b"".join(values[:1] if is_alike else values).ljust(dtype.itemsize, b"\0")


@functools.lru_cache(maxsize=1024)
def _request(call: ResizeCall, placement: Placement) -> Resampling:
    shape, lengths, starts, has_alpha = placement
    request = resize_request(call._replace(shape=shape, lengths=lengths, has_alpha=has_alpha), 0, None)
    kept = {
        axis: range(max(-start, 0), min(length, m - start))
        for axis, length, start, m in zip(call.axes, lengths, starts, call.lengths or (), strict=True)
        if start < 0 or start + length > m
    }
    return _cropped(request, kept) if kept else request


def _cropped(request: Resampling, kept: dict[int, range]) -> Resampling:
    shape = tuple([len(kept[axis]) if axis in kept else m for axis, m in enumerate(request.shape)])
    stages = [
        Stage(tuple([one._replace(kept=kept.get(one.axis)) for one in samplings]), dtype, fixed)
        for samplings, dtype, fixed in request.stages
    ]
    return request._replace(shape=shape, stages=tuple(stages))
