"""The arguments of resize_batch."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, TypeVar

import numpy as np

from clarray_ops.arguments.common import DType, Shape, Shaped, check_out, choice, element, shape_of
from clarray_ops.arguments.images import UNKNOWN, Pixels, pixels_of
from clarray_ops.arguments.resampling import Resampling, ResizeCall
from clarray_ops.arguments.resize import resize_call, resize_request

T = TypeVar("T")

NAME = "resize_batch"
FITS = ("stretch", "cover", "contain")


class Placement(NamedTuple):
    request: Resampling
    place: tuple[Any, ...]  # of its result in the batch


class Batch(NamedTuple):
    shape: Shape
    dtype: DType
    placements: list[Placement]  # one for each image
    padding: Any  # a 0-d array for what the images leave free, or None


def listed(images: Any, convert: Callable[[str, Any], T]) -> tuple[list[T], list[Pixels]]:
    """The images as operands, and what else is known of each."""
    try:
        found = iter(images)
    except TypeError:
        raise TypeError(f"{NAME}: images must be a list of images, not {type(images).__name__}") from None
    given = list(found)
    data = [convert(f"{NAME}: image {number}", image) for number, image in enumerate(given)]
    return data, list(map(pixels_of, given))


def check_batch(
    images: Sequence[Shaped], pixels: Sequence[Pixels], new_shape: Any, fit: Any, cval: Any,
    out: Shaped | None, *, axes: Any = None, layout: Any = None, **keywords: Any,
) -> Batch:  # fmt: skip
    """`keywords` are those of `resize_call`."""
    if not images:
        raise ValueError(f"{NAME}: there are no images, so the result's dtype and channels are unknown")
    if new_shape is None:
        raise TypeError(f"{NAME}: new_shape must be the lengths of each result, not None")
    fit = choice(NAME, "fit", fit, FITS)
    if len(images[0].shape) == 3:  # the images are alike, so one that knows its layout speaks for all
        layout = next((one for one in pixels if one.layout), UNKNOWN).layout_for(axes, layout)
    call = resize_call(NAME, images[0], new_shape, axes=axes, layout=layout, **keywords)
    if not call.named and len(call.shape) > 2:
        raise ValueError(f"{NAME}: say which axes of shape {call.shape} are spatial, with layout= or axes=")
    assert call.lengths is not None
    shape, known, placements = call.result_shape(call.lengths), {}, []
    for number, (image, kind) in enumerate(zip(images, pixels, strict=True)):
        own = call._replace(shape=shape_of(image), data=image.dtype, has_alpha=kind.has_alpha, any_size=True)
        _check_alike(number, own, call)
        if own not in known:
            known[own] = _placed(own, fit, cval, out)
        kind.check(known[own].request)
        placements.append(known[own]._replace(place=(number, *known[own].place, ...)))

    dtype = placements[0].request.dtype
    check_out(NAME, out, (len(images), *shape), None)
    padding = np.ndarray((), dtype, element(NAME, "cval", cval, dtype)) if fit == "contain" else None
    return Batch((len(images), *shape), dtype, placements, padding)


def _check_alike(number: int, own: ResizeCall, first: ResizeCall) -> None:
    lengths = first.lengths or ()
    if len(own.shape) != len(first.shape) or own.result_shape(lengths) != first.result_shape(lengths):
        raise ValueError(
            f"{NAME}: image {number} has shape {own.shape} and image 0 has {first.shape}, but they may "
            f"differ only along axes {first.axes}; convert them to the same channels first"
        )
    if own.data != first.data:
        raise TypeError(f"{NAME}: image {number} is {own.data} and image 0 is {first.data}; convert one")
    if 0 in own.shape and 0 not in own.result_shape(lengths):
        raise ValueError(f"{NAME}: image {number} has the empty shape {own.shape}")


def _placed(call: ResizeCall, fit: str, cval: Any, out: Shaped | None) -> Placement:
    """The place leaves out the image's number."""
    wanted = call.lengths or ()
    frame, lengths = call.result_shape(wanted), wanted
    if fit != "stretch" and 0 not in frame and wanted:
        sizes = [call.shape[axis] for axis in call.axes]
        ratios = [Fraction(m, n) for m, n in zip(wanted, sizes, strict=True)]
        factor = max(ratios) if fit == "cover" else min(ratios)
        lengths = tuple([max(1, round(n * factor)) for n in sizes])
    scaled = call.result_shape(lengths)
    request = resize_request(call._replace(lengths=lengths), cval, out)

    if fit != "cover":
        return Placement(request, tuple([_centred(n, m) for n, m in zip(frame, scaled, strict=True)]))
    kept = [range(m)[_centred(m, n)] for n, m in zip(frame, scaled, strict=True)]
    stages = [
        stage._replace(samplings=tuple([one._replace(kept=kept[one.axis]) for one in stage.samplings]))
        for stage in request.stages
    ]
    return Placement(request._replace(shape=frame, stages=tuple(stages)), ())


def _centred(outer: int, inner: int) -> slice:
    return slice((outer - inner) // 2, (outer + inner) // 2)
