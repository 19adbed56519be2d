"""The arguments of resize_and_crop and letterbox, which fit images of any size into one frame."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.batches import FITS, Batch, fitted
from clarray_ops.arguments.common import Shape, Shaped, check_out, integers, shape_of
from clarray_ops.arguments.images import MOST_COLOURS, UNKNOWN, Pixels
from clarray_ops.arguments.methods import method_name
from clarray_ops.arguments.vision.crops import Image
from clarray_ops.errors import shown

RESIZE_AND_CROP, LETTERBOX = "vision.resize_and_crop", "vision.letterbox"

Check: TypeAlias = Callable[[Sequence[Shaped], Sequence[Pixels], Shaped | None], Batch]  # the last is `out`

_RESIZE_KEYWORDS = (
    "layout", "method", "coords", "antialias", "mode", "cubic_a", "nearest", "dtype", "rounding", "compat",
)  # fmt: skip


class Letterboxed(NamedTuple):
    """A box of image i in `batch` is `(box - offsets[i]) / scales[i]` in that image itself."""

    batch: Any
    scales: NDArray[np.float64]  # (N, 4): x, y, x, y
    offsets: NDArray[np.float64]


def is_one_image(images: Any, layout: Any = None) -> bool:
    """Whether it is an image, and not a list or an array of them."""
    if hasattr(type(images), "getpalette"):
        return True
    rank = len(getattr(images, "shape", ()))
    if isinstance(layout, str):
        return rank == len(layout.upper().removeprefix("N"))
    return rank in (2, 3)


def check_stack(name: str, check: Check, images: Shaped, out: Shaped | None) -> Batch:
    """Of images along the first axis of one array, which tells their shape even if there are none."""
    count, *shape = shape_of(images)
    alike = [Image(tuple(shape), images.dtype)] * max(count, 1)
    batch = check(alike, [UNKNOWN] * len(alike), out if count else None).part(slice(count))
    check_out(name, out, batch.shape, None)
    return batch


def check_resize_and_crop(
    size: Any, crop: Any, method: Any, images: Sequence[Shaped], pixels: Sequence[Pixels], out: Shaped | None
) -> Batch:
    name = RESIZE_AND_CROP
    lengths = _one_or_two(name, "size", size)
    frame = lengths if crop is None else _one_or_two(name, "crop", crop)
    fit = functools.partial(_as_torchvision, lengths)
    if method_name(name, method, "pillow").lower().replace("-", "_") == "nearest_exact":
        method = "nearest"  # as torchvision does
    layout = _layout(name, images, "transpose it to (H, W, C)")
    keywords = {"layout": layout, "method": method, "compat": "pillow"}
    return fitted(name, images, pixels, (frame * 2)[:2], fit, True, 0, out, **keywords)


def _one_or_two(name: str, what: str, given: Any) -> Shape:
    lengths = integers(name, what, given)
    if len(lengths) not in (1, 2) or min(lengths) < 1:
        raise ValueError(f"{name}: {what} must be a positive length or (height, width), not {shown(given)}")
    return lengths


def _as_torchvision(lengths: Shape, sizes: Shape, frame: Shape) -> tuple[Shape, Shape]:
    """One length is the shorter side's, and the longer is rounded down. A crop's start rounds to even."""
    if len(lengths) == 1:
        lengths = tuple([int(lengths[0] * n / min(sizes)) for n in sizes])
    starts = [(m - n) // 2 if m > n else -round((n - m) / 2) for n, m in zip(lengths, frame, strict=True)]
    return lengths, tuple(starts)


def check_letterbox(
    shape: Any, cval: Any, keywords: dict[str, Any], images: Sequence[Shaped], pixels: Sequence[Pixels],
    out: Shaped | None,
) -> Batch:  # fmt: skip
    name = LETTERBOX
    for keyword in keywords:
        if keyword not in _RESIZE_KEYWORDS:
            raise TypeError(f"{name}: {keyword!r} is not one of out, {', '.join(_RESIZE_KEYWORDS)}")
    layout = keywords.get("layout") or _layout(name, images, 'give layout="CHW", or else "HWC"')
    if isinstance(layout, str):
        layout = layout.upper().removeprefix("N")
        if layout not in ("HW", "HWC", "CHW"):
            raise ValueError(f"{name}: layout must be HWC, CHW or HW, or N and one of them, not {layout!r}")
        if layout == "CHW" and any(one.layout for one in pixels):
            raise ValueError(
                f"{name}: layout describes the images, and Pillow's are HWC; transpose the batch"
            )
    lengths = _one_or_two(name, "shape", shape)
    frame, keywords = (lengths * 2)[:2], {**keywords, "layout": layout}
    return fitted(name, images, pixels, frame, FITS["contain"], True, cval, out, **keywords)


def _layout(name: str, images: Sequence[Shaped], if_planar: str) -> str:
    shape = shape_of(images[0]) if images else (0, 0)
    if len(shape) not in (2, 3):
        raise ValueError(f"{name}: an image must have shape (H, W, C) or (H, W), not {shape}")
    if len(shape) == 3 and 0 < shape[0] <= MOST_COLOURS < shape[2]:
        raise ValueError(f"{name}: an image of shape {shape} seems to have its channels first; {if_planar}")
    return "HWC"[: len(shape)]


def letterboxed(batch: Batch, result: Any) -> Letterboxed:
    y, x = batch.call.axes
    scales = [(one.lengths[1] / one.shape[x], one.lengths[0] / one.shape[y]) * 2 for one in batch.placements]
    offsets = [one.starts[::-1] * 2 for one in batch.placements]
    return Letterboxed(result, *[np.array(rows, np.float64).reshape(-1, 4) for rows in (scales, offsets)])
