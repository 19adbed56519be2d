"""The arguments of crop_and_resize and blur."""

from __future__ import annotations

import enum
import functools
import math
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import (
    DType,
    Shape,
    Shaped,
    check_out,
    check_real,
    choice,
    integers,
    layout_letters,
    real_number,
    shape_of,
    supported_dtype,
)
from clarray_ops.arguments.host import host_array
from clarray_ops.arguments.images import UNKNOWN, Pixels
from clarray_ops.arguments.methods import MODE_NAMES, numpy_mode
from clarray_ops.arguments.resampling import Resampling, Sampling, Stage
from clarray_ops.arguments.resize import border_values, resize_call, resize_request, result_dtype
from clarray_ops.errors import shown

S = TypeVar("S", bound=Shaped)

CROP, BLUR = "vision.crop_and_resize", "vision.blur"

FARTHEST = 2**24  # no edge of a box is this far from the origin; float32 has no halves from there on
# A filter that widens takes time for all of a box. Its side is at most so many times the image's, and a step
# more for each output. That is the same number where the border repeats, since each tap outside is then read.
MOST_LENGTHS, LONGEST_STEP = 16, 4096
SHORT_SIDE = 1024  # is never too long
REPEATING = ("wrap", "symmetric", "reflect")


class Images(NamedTuple):
    """Work on each of some images, whose results lie along the layout's N, or else along a new first axis."""

    name: str
    shape: Shape
    dtype: DType
    layout: str  # of the input
    each: Resampling  # of one image, with no region or with no sigma
    indexed: bool = False  # whether the boxes are followed by the numbers of their images, ...
    flipped: bool = False  # ... and by flags
    truncate: float = 0.0

    @property
    def letters(self) -> str:
        """Of one image."""
        return self.layout.replace("N", "")

    @property
    def result_layout(self) -> str:
        return self.layout if len(self.shape) == len(self.layout) else f"N{self.layout}"


class Image(NamedTuple):
    """One of an array of them."""

    shape: Shape
    dtype: DType


def widens(sampling: Sampling) -> bool:
    """Whether its taps are the more, the more it shrinks."""
    return sampling.method in ("area", "adaptive") or (sampling.antialias and sampling.method != "nearest")


def longest_side(sampling: Sampling) -> int:
    """Of a box."""
    step = MOST_LENGTHS if sampling.mode in REPEATING else LONGEST_STEP
    longest = max(MOST_LENGTHS * sampling.n + step * sampling.m, SHORT_SIDE)
    return min(longest, 2 * FARTHEST) if widens(sampling) else 2 * FARTHEST


def prepare_boxes(name: str, boxes: Any) -> NDArray[Any]:
    found = _of_kinds(name, "boxes", host_array(name, boxes), "fiu").astype(np.float64, copy=False)
    return found.reshape(0, 4) if found.shape == (0,) else found


def prepare_indices(name: str, indices: Any) -> NDArray[Any]:
    return _of_kinds(name, "indices", host_array(name, indices), "iu").astype(np.int64, copy=False)


def prepare_flip(name: str, flip: Any) -> NDArray[Any]:
    return _of_kinds(name, "flip", host_array(name, flip), "biu").astype(np.bool_, copy=False)


def prepare_sigma(name: str, sigma: Any) -> NDArray[Any]:
    found = _of_kinds(name, "sigma", host_array(name, sigma), "fiu").astype(np.float64, copy=False)
    if found.size and not 0 <= found.min() <= found.max() < math.inf:
        raise ValueError(f"{name}: sigma must be finite and not negative, not {shown(sigma)}")
    return found


def _of_kinds(name: str, what: str, given: S, kinds: str) -> S:
    """An empty list has no dtype to speak of."""
    if given.dtype.kind not in kinds and not (isinstance(given, np.ndarray) and given.size == 0):
        wanted = {"fiu": "real numbers", "iu": "integers", "biu": "bools"}[kinds]
        raise TypeError(f"{name}: {what} must be {wanted}, not {given.dtype}")
    return given


def check_crop(
    a: Shaped, pixels: Pixels, boxes: Shaped, shape: Any, indices: Shaped | None, flip: Shaped | None,
    layout: Any, cval: Any, out: Shaped | None, **keywords: Any,
) -> Images:  # fmt: skip
    """`keywords` are those of `resize_call`."""
    layout, sizes = _sizes(CROP, a, layout)
    images = sizes.pop("N", 1)
    if len(_of_kinds(CROP, "boxes", boxes, "fiu").shape) != 2 or boxes.shape[1] != 4:
        raise ValueError(f"{CROP}: boxes must have shape (K, 4), for x1, y1, x2, y2, not {shape_of(boxes)}")
    count, lengths = int(boxes.shape[0]), integers(CROP, "shape", shape)
    _check_each(CROP, "indices", indices, "iu", count, "box")
    _check_each(CROP, "flip", flip, "biu", count, "box")
    if indices is None and count and images not in (1, count):
        raise ValueError(
            f"{CROP}: there are {count} boxes for {images} images; give indices, one for each box"
        )
    if count and not images:
        raise ValueError(f"{CROP}: shape {shape_of(a)} has no images from which to cut {count} boxes")
    if len(lengths) != 2 or min(lengths) < 0:
        raise ValueError(f"{CROP}: shape must be (height, width), not {lengths}")
    if max(sizes["H"], sizes["W"], *lengths) >= FARTHEST:
        raise ValueError(f"{CROP}: the sides of {shape_of(a)} and of {lengths} must be below {FARTHEST}")
    if isinstance(keywords.get("method"), int | np.integer) and not isinstance(keywords["method"], enum.Enum):
        raise TypeError(f"{CROP}: method must be a name such as 'cubic', not {shown(keywords['method'])}")

    wanted = dict(zip("HW", lengths, strict=True))
    in_order, one = [wanted[letter] for letter in sizes if letter in wanted], tuple(sizes.values())
    call = resize_call(CROP, Image(one, a.dtype), in_order, layout="".join(sizes), **keywords)
    each = resize_request(call._replace(any_size=True), cval, out)
    values, axis = border_values(call, cval, each.dtype)  # in any mode, for the boxes that are blank
    each = each._replace(cval=values, channel_axis=axis)
    pixels.check(each)
    place = max(layout.find("N"), 0)
    result = (*each.shape[:place], count, *each.shape[place:])
    check_out(CROP, out, result, None)
    request = Images(CROP, result, each.dtype, layout, each, indices is not None, flip is not None)
    if isinstance(indices, np.ndarray) and count:
        _check_indices(indices, images)
    if isinstance(boxes, np.ndarray) and 0 not in result:
        _check_sides(boxes, request)
    return request


def check_host_values(
    a: Any = None, boxes: Any = None, shape: Any = None, *_: Any, indices: Any = None, layout: Any = "NHWC",
    **keywords: Any,
) -> None:  # fmt: skip
    """Of a call whose prepared parameters are about to leave the host. Usual ones cost only a glance."""
    a = a if hasattr(a, "shape") else _described(a)
    if not isinstance(layout, str) or len(layout) != len(a.shape):
        return
    images, near = _usual_limits(layout, a.shape)
    if isinstance(indices, np.ndarray) and indices.size and 0 not in getattr(boxes, "shape", ()):
        _check_indices(indices, images)
    if shape is not None and isinstance(boxes, np.ndarray) and boxes.size and not _max(np.abs(boxes)) < near:
        own = {key: keywords[key] for key in ("method", "antialias", "mode", "dtype") if key in keywords}
        any_image = Image((), np.dtype(np.int64))
        check_crop(a, UNKNOWN, boxes, shape, any_image, None, layout, 0, None, **own)


def _described(a: Any) -> Shaped:
    """A Pillow image, or a list that is yet to be stacked."""
    if isinstance(a, list | tuple) and a:
        first = a[0] if hasattr(a[0], "shape") else _described(a[0])
        return Image((len(a), *first.shape), first.dtype)
    return host_array(CROP, a)


@functools.lru_cache(maxsize=64)
def _usual_limits(layout: str, shape: Shape) -> tuple[int, int]:
    """The number of images, and a distance from the origin within which any box is allowed."""
    sizes = dict(zip(layout.upper(), shape, strict=True))
    return sizes.get("N", 1), min(MOST_LENGTHS // 2 * min(sizes.get("H", 0), sizes.get("W", 0)), FARTHEST)


def _max(values: NDArray[Any]) -> Any:
    """Of a few values, in a fifth of `max`'s time."""
    return values.item(values.argmax())


def _check_indices(indices: NDArray[np.int64], images: int) -> None:
    if _max(indices.view(np.uint64)) >= images:
        k = np.argmax((indices < 0) | (indices >= images))
        raise IndexError(f"{CROP}: box {k} is of image {indices.flat[k]}, but there are {images} images")


def _check_sides(boxes: NDArray[np.float64], request: Images) -> None:
    """One that is empty, inverted or not finite is no mistake: it gives `cval`."""
    limits = {request.letters[one.axis]: longest_side(one) for one in request.each.samplings}
    with np.errstate(invalid="ignore", over="ignore"):
        sides, reaches = boxes[:, 2:] - boxes[:, :2], np.abs(boxes).max(axis=1)
    too_far, too_long = reaches >= FARTHEST, (sides > (limits["W"], limits["H"])).any(axis=1)
    if (refused := (too_far | too_long) & np.isfinite(reaches) & (sides > 0).all(axis=1)).any():
        k = np.argmax(refused)
        limit = f"its edges must be within {FARTHEST:,} of the origin"
        if not too_far[k]:
            limit = f"with this filter and mode it may be {limits['W']:,} wide and {limits['H']:,} high"
        raise ValueError(f"{CROP}: box {k}, {boxes[k].tolist()}, is too large: {limit}")


def check_blur(
    a: Shaped, pixels: Pixels, sigma: Shaped, layout: Any, mode: Any, truncate: Any, out: Shaped | None
) -> Images:
    layout, sizes = _sizes(BLUR, a, layout)
    _check_each(BLUR, "sigma", sigma, "fiu", sizes.pop("N", 1), "image")
    if a.dtype.kind == "b":
        raise TypeError(f"{BLUR}: bool data cannot be filtered; convert it with astype")
    mode, reach = numpy_mode(choice(BLUR, "mode", mode, MODE_NAMES)), real_number(BLUR, "truncate", truncate)
    if not 0 <= reach < math.inf:
        raise ValueError(f"{BLUR}: truncate must be finite and not negative, not {shown(truncate)}")
    dtype = result_dtype(BLUR, a.dtype, None, None if out is None else supported_dtype(BLUR, out.dtype))
    check_out(BLUR, out, shape_of(a), None)
    spatial = [(axis, n) for axis, (letter, n) in enumerate(sizes.items()) if letter in "HW"]
    stage = Stage(tuple([Sampling(axis, n, n, "blur", mode=mode) for axis, n in spatial]), dtype)
    each = Resampling(BLUR, tuple(sizes.values()), dtype, (stage,))
    pixels.check(each)
    return Images(BLUR, shape_of(a), dtype, layout, each, truncate=reach)


def _sizes(name: str, a: Shaped, layout: Any) -> tuple[str, dict[str, int]]:
    """The layout in upper case, and the length of each of its letters."""
    letters = layout_letters(name, layout, shape_of(a))
    if set(letters) - {"N", "C"} != {"H", "W"}:
        raise ValueError(f"{name}: layout must have H and W, and may have N and C, unlike {layout!r}")
    check_real(name, "images", a)
    return letters, dict(zip(letters, shape_of(a), strict=True))


def _check_each(name: str, what: str, given: Shaped | None, kinds: str, count: int, item: str) -> None:
    if given is not None and _of_kinds(name, what, given, kinds).shape not in ((), (count,)):
        raise ValueError(
            f"{name}: {what} must be one value, or one for each {item} ({count}), not shape {shape_of(given)}"
        )
