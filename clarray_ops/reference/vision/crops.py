"""crop_and_resize, blur, resize_and_crop and letterbox."""

from __future__ import annotations

import functools
from collections.abc import Iterable
from typing import Any

from numpy.typing import ArrayLike, DTypeLike, NDArray

from clarray_ops.arguments.batches import Batch, listed
from clarray_ops.arguments.common import Ints
from clarray_ops.arguments.host import host_array
from clarray_ops.arguments.images import pixels_of
from clarray_ops.arguments.vision import crops as checks
from clarray_ops.arguments.vision import framing
from clarray_ops.arguments.vision.crops import BLUR, CROP, Images
from clarray_ops.arguments.vision.framing import LETTERBOX, RESIZE_AND_CROP, Check, Letterboxed, is_one_image
from clarray_ops.reference.cropping import Work, blurs, compute, crops
from clarray_ops.reference.resizing import compute_batch
from clarray_ops.reference.results import deliver, optional_out


def crop_and_resize(
    a: ArrayLike, boxes: ArrayLike, shape: Ints, *, indices: ArrayLike | None = None, layout: str = "NHWC",
    method: str = "linear", antialias: bool = False, flip: ArrayLike | None = None, mode: str | None = None,
    cval: ArrayLike = 0, dtype: DTypeLike | None = None, out: NDArray[Any] | None = None,
) -> Any:  # fmt: skip
    """See `clarray_ops.vision.crop_and_resize`."""
    request, works = crop_works(
        a, boxes, shape, indices=indices, layout=layout, method=method, antialias=antialias, flip=flip,
        mode=mode, cval=cval, dtype=dtype, out=out,
    )  # fmt: skip
    return deliver(compute(request, works), out)


def crop_works(
    a: Any, boxes: Any, shape: Any, *, indices: Any = None, layout: Any = "NHWC", flip: Any = None,
    cval: Any = 0, out: Any = None, **keywords: Any,
) -> tuple[Images, Iterable[Work]]:  # fmt: skip
    edges = checks.prepare_boxes(CROP, boxes)
    sources = None if indices is None else checks.prepare_indices(CROP, indices)
    flips = None if flip is None else checks.prepare_flip(CROP, flip)
    data, out = host_array(CROP, a), optional_out(CROP, out)
    request = checks.check_crop(
        data, pixels_of(a), edges, shape, sources, flips, layout, cval, out, **keywords
    )
    return request, crops(request, data, edges, *[x for x in (sources, flips) if x is not None])


def blur(
    a: ArrayLike, sigma: ArrayLike, *, layout: str, mode: str = "mirror", truncate: float = 3.0,
    out: NDArray[Any] | None = None,
) -> Any:  # fmt: skip
    """See `clarray_ops.vision.blur`."""
    return deliver(compute(*blur_works(a, sigma, layout, mode, truncate, out)), out)


def blur_works(
    a: Any, sigma: Any, layout: Any, mode: Any = "mirror", truncate: Any = 3.0, out: Any = None
) -> tuple[Images, Iterable[Work]]:
    sigmas, data = checks.prepare_sigma(BLUR, sigma), host_array(BLUR, a)
    request = checks.check_blur(data, pixels_of(a), sigmas, layout, mode, truncate, optional_out(BLUR, out))
    return request, blurs(request, data, sigmas)


def resize_and_crop(
    images: Iterable[ArrayLike] | ArrayLike,
    size: Ints,
    crop: Ints | None = None,
    *,
    method: str | int = "bilinear",
) -> Any:
    """See `clarray_ops.vision.resize_and_crop`."""
    return compute_batch(*centre_crops(images, size, crop, method))


def centre_crops(
    images: Any, size: Any, crop: Any = None, method: Any = "bilinear"
) -> tuple[Batch, list[NDArray[Any]]]:
    check = functools.partial(framing.check_resize_and_crop, size, crop, method)
    return _framed(RESIZE_AND_CROP, images, None, None, check)


def letterbox(
    images: Iterable[ArrayLike] | ArrayLike, shape: Ints, *, cval: ArrayLike = 114, **resize_keywords: Any
) -> Letterboxed:
    """See `clarray_ops.vision.letterbox`."""
    batch, data = letterboxes(images, shape, cval, **resize_keywords)
    return framing.letterboxed(batch, deliver(compute_batch(batch, data), resize_keywords.get("out")))


def letterboxes(
    images: Any, shape: Any, cval: Any = 114, out: Any = None, **keywords: Any
) -> tuple[Batch, list[NDArray[Any]]]:
    check = functools.partial(framing.check_letterbox, shape, cval, keywords)
    return _framed(LETTERBOX, images, keywords.get("layout"), optional_out(LETTERBOX, out), check)


def _framed(name: str, images: Any, layout: Any, out: Any, check: Check) -> tuple[Batch, list[NDArray[Any]]]:
    images = [images] if is_one_image(images, layout) else images
    data, pixels = listed(images, host_array, name)
    if getattr(images, "shape", ()):
        return framing.check_stack(name, check, host_array(name, images), out), data
    return check(data, pixels, out), data
