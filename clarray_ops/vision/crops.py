"""Crops and blurs with their own parameters for each image, and images of any size in one frame."""

from __future__ import annotations

import functools
from collections.abc import Iterable
from typing import Any, cast

from numpy.typing import ArrayLike, DTypeLike

from clarray_ops.arguments.batches import Batch, listed
from clarray_ops.arguments.common import Ints
from clarray_ops.arguments.images import pixels_of
from clarray_ops.arguments.vision.crops import (
    BLUR,
    CROP,
    check_blur,
    check_crop,
    check_host_values,
    prepare_boxes,
    prepare_flip,
    prepare_indices,
    prepare_sigma,
)
from clarray_ops.arguments.vision.framing import (
    LETTERBOX,
    RESIZE_AND_CROP,
    Check,
    Letterboxed,
    check_letterbox,
    check_resize_and_crop,
    check_stack,
    is_one_image,
    letterboxed,
)
from clarray_ops.dispatch import lazy
from clarray_ops.dispatch.bind import bind
from clarray_ops.dispatch.device import on_host
from clarray_ops.dispatch.operands import Data, Out, operand, optional_operand, output
from clarray_ops.dispatch.parameters import operation_of_parameters
from clarray_ops.dispatch.views import check_parts
from clarray_ops.errors import naming_errors, refuse_lazy
from clarray_ops.hints import Result, narrowed
from clarray_ops.ops.batches import run_batch, run_stacked
from clarray_ops.primitives.crop import Blur, Crop


@operation_of_parameters(check_host_values, boxes=prepare_boxes, indices=prepare_indices, flip=prepare_flip)
def crop_and_resize(
    a: Data, boxes: Data, shape: Ints, *, indices: Data | None = None, layout: str = "NHWC",
    method: str = "linear", antialias: bool = False, flip: Data | None = None, mode: str | None = None,
    cval: ArrayLike = 0, dtype: DTypeLike | None = None, out: Out = None,
) -> Result:  # fmt: skip
    """Cut K boxes from images, and resize each to `shape`, which is (height, width).

    A crop has the values of `resize` with that box as its `roi`. The crops lie along the layout's N, or along
    a new first axis. `boxes`, `indices` and `flip` may be on the host or the device.

    boxes
        (K, 4): x1, y1, x2, y2 in pixel edges, which may be fractions and may overhang the image. One that is
        empty, inverted or not finite gives `cval`. One that is past the manual's limits is a ValueError
        on the host, and gives `cval` on the device.
    indices
        The image of each box: by default image k for box k, or the only one. One that is negative or past
        the last image is an IndexError on the host, and gives `cval` on the device.
    layout
        H and W, and perhaps N and C, in the order of the axes.
    flip
        For each box, whether its crop is mirrored from left to right.
    method, antialias, mode, cval, dtype
        As in `resize`. `cval` may have one value for each channel.

    >>> image = clo.arange(12, dtype="f4").reshape(3, 4)
    >>> boxes = [[0, 0, 2, 1], [0, 1, 4, 3]]
    >>> clo.vision.crop_and_resize(image, boxes, (1, 2), layout="HW", flip=[False, True])
    Array([[[0. , 1. ]],
    <BLANKLINE>
           [[8.5, 6.5]]], dtype=float32)
    """
    data, edges, target = operand(CROP, a), operand(CROP, boxes), output(CROP, out)
    sources, flips = optional_operand(CROP, indices), optional_operand(CROP, flip)
    request = check_crop(
        data, pixels_of(a), edges, shape, sources, flips, layout, on_host(CROP, cval), target, method=method,
        antialias=antialias, mode=mode, dtype=dtype,
    )  # fmt: skip
    return bind(Crop(request), data, edges, *[x for x in (sources, flips) if x is not None], out=target)


@operation_of_parameters(sigma=prepare_sigma)
def blur(
    a: Data, sigma: Data, *, layout: str, mode: str = "mirror", truncate: float = 3.0, out: Out = None
) -> Result:
    """A Gaussian blur along H and W, with `gaussian_filter`'s values.

    sigma
        One, or one for each image, on the host or the device. 0 copies. On the device, one that is negative
        or NaN gives zeros.
    layout
        H and W, and perhaps N and C, in the order of the axes.
    mode
        As in `resize`. "mirror" is OpenCV's and torchvision's border, and the constant is 0.
    truncate
        The weights reach `int(truncate * sigma + 0.5)` pixels to each side.

    >>> images = clo.asarray([[[0, 0, 100, 0, 0]], [[0, 0, 100, 0, 0]]], "u1")
    >>> clo.vision.blur(images, [0, 1], layout="NHW")[:, 0]
    Array([[  0,   0, 100,   0,   0],
           [ 11,  25,  40,  25,  11]], dtype=uint8)
    """
    data, sigmas, target = operand(BLUR, a), operand(BLUR, sigma), output(BLUR, out)
    request = check_blur(data, pixels_of(a), sigmas, layout, mode, truncate, target)
    return bind(Blur(request), data, sigmas, out=target)


@narrowed
def resize_and_crop(
    images: Iterable[Data] | Data, size: Ints, crop: Ints | None = None, *, method: str | int = "bilinear"
) -> Result:
    """torchvision's `Resize(size)` and then `CenterCrop(crop)` of Pillow images, bit for bit, as NHWC.

    images
        A list of Pillow images or HWC arrays of any sizes, on the host or the device; or one such image, or
        an NHWC array. Images without channels give NHW.
    size
        The length of the shorter side, or (height, width).
    crop
        One length or (height, width), by default `size`. Where it is larger than the image, zeros pad that.
    method
        One of Pillow's filters, by its name, its constant or torchvision's `InterpolationMode`.

    >>> photos = [np.zeros((375, 500, 3), np.uint8), clo.zeros((640, 427, 3), np.uint8)]
    >>> clo.vision.resize_and_crop(photos, 256, 224).shape
    (2, 224, 224, 3)
    """
    check = functools.partial(check_resize_and_crop, size, crop, method)
    with naming_errors(RESIZE_AND_CROP):
        return cast("Result", _framed(RESIZE_AND_CROP, images, None, None, check)[1])


def letterbox(
    images: Iterable[Data] | Data, shape: Ints, *, cval: ArrayLike = 114, **resize_keywords: Any
) -> Letterboxed:
    """Scale each image until it just fits `shape`, and centre it on `cval`, as a detector expects.

    It gives `(batch, scales, offsets)`. The last two are NumPy arrays of shape (N, 4), in a box's order x, y,
    x, y: boxes in image i of the batch are `(boxes - offsets[i]) / scales[i]` in the original.

    images
        A list of Pillow images or HWC arrays of any sizes, on the host or the device; or one such image, or
        an NHWC array.
    shape
        (height, width), or one length for both.
    cval
        One value, or one for each channel.
    resize_keywords
        Those of `resize_batch`, such as `method`, `antialias`, `dtype`, `compat`, `out` or `layout="CHW"`,
        which describes both the images and the batch.

    >>> batch, scales, offsets = clo.vision.letterbox([clo.zeros((1080, 1920, 3), "u1")], 640)
    >>> batch.shape, (np.array([0, 140, 320, 500]) - offsets[0]) / scales[0]
    ((1, 640, 640, 3), array([   0.,    0.,  960., 1080.]))
    """
    out = resize_keywords.pop("out", None)
    with naming_errors(LETTERBOX):
        refuse_lazy(LETTERBOX, [shape, cval, *resize_keywords.values()])
        check = functools.partial(check_letterbox, shape, on_host(LETTERBOX, cval), resize_keywords)
        return letterboxed(*_framed(LETTERBOX, images, resize_keywords.get("layout"), out, check))


def _framed(name: str, images: Any, layout: Any, out: Any, check: Check) -> tuple[Batch, Any]:
    check_parts(name, images)
    if is_one_image(images, layout):
        images = images[None] if lazy.is_among([images]) else [images]
    if not getattr(images, "shape", ()):
        refuse_lazy(name, [images, out])
        (data, pixels), target = listed(images, operand, name), output(name, out)
        batch = check(data, pixels, target)
        return batch, run_batch(batch, data, target)

    batches = []

    def run(images: Any, out: Any) -> Any:
        data, target = operand(name, images), output(name, out)
        batches.append(check_stack(name, check, data, target))
        return run_stacked(batches[0], data, target)

    result = lazy.taking_dask(name, run)(images, out)
    return batches[0], result
