"""resize."""

from __future__ import annotations

from typing import Any

from numpy.typing import ArrayLike, DTypeLike

from clarray_ops.arguments.common import Ints
from clarray_ops.arguments.images import pixels_of
from clarray_ops.arguments.resampling import Resampling
from clarray_ops.arguments.resize import check_resize, resize_of_sizes
from clarray_ops.dispatch.bind import bind
from clarray_ops.dispatch.calls import operation_of_sizes
from clarray_ops.dispatch.device import on_host
from clarray_ops.dispatch.operands import Data, Operand, Out, operand, output
from clarray_ops.hints import Result
from clarray_ops.ops.alpha import run_premultiplied
from clarray_ops.primitives.resample import Resample


@operation_of_sizes(resize_of_sizes, "new_shape", "scale", "roi")
def resize(
    a: Data, new_shape: Ints | None = None, *, scale: ArrayLike | None = None, axes: Ints | None = None,
    layout: str | None = None, method: str | int = "linear", coords: str | None = None,
    antialias: bool | None = None, mode: str | None = None, cval: ArrayLike = 0, cubic_a: float | None = None,
    nearest: str | None = None, roi: ArrayLike | None = None, dtype: DTypeLike | None = None,
    rounding: str | None = None, compat: str | None = None, out: Out = None,
) -> Result:  # fmt: skip
    """Interpolate an array to new lengths. This is not `numpy.resize`, which repeats the flat data.

    new_shape
        In array order, so (height, width) for an image: one length for each of `axes`, for each spatial
        letter of `layout`, or else for each axis of `a`.
    scale
        In place of `new_shape`: one factor, or one for each axis. A length becomes max(1, round(n * scale)).
    axes, layout
        The axes to resize, as numbers or as letters such as "NHWC", where D, H and W are resized. A
        Pillow colour image is "HWC" by itself. One `scale` for an array that may hold colours (three axes or
        more, of which the first, second or last is at most 4 long) needs one of the two.
    method
        "nearest" (the only one for bool), "linear", "cubic", "lanczos3", "lanczos4", "lanczos5", "area",
        "adaptive", "box", "hamming", "mitchell" or "gaussian"; also "bilinear", "bicubic" and the like.
        Under `compat="opencv"` it may be a `cv2.INTER_*`, and under Pillow's names one of its constants.
    coords
        Where the outputs lie: "half_pixel" (the default), "asymmetric" or "align_corners".
    antialias
        Widen the filter along axes that shrink. Off by default.
    mode, cval
        What lies outside: "edge" (the default), "renormalize" (nothing; the default with antialias),
        "constant" (the value `cval`), "reflect", "symmetric" or "wrap". These are `numpy.pad`'s names;
        SciPy's "mirror" is "reflect", and its "nearest" is "edge". `cval` may have a value for each channel.
    cubic_a
        The parameter of "cubic": -0.5 by default, as in Pillow. OpenCV has -0.75.
    roi
        The part to resize: one (lo, hi) in pixel edges for each resized axis. Filters may reach past it,
        and it may overhang the array, where `mode` says what is seen.
    nearest
        How "nearest" rounds a position: "half_up" (the default), "half_down", "floor" (the default with
        "asymmetric") or "ceil".
    dtype, rounding
        The result's dtype, by default that of `out`, or else of `a`. An integer result is rounded
        "half_even" (the default), "half_up" or "trunc", and saturates.
    compat
        Give another library's pixels, with its defaults, names for methods and rule for `scale`: "pillow",
        "pillow12", "opencv", "torch", "tensorflow", "tensorflow1" or "tflite". The default `method` stays
        "linear", so name it. Under Pillow's names, the alpha of a Pillow image weighs its colours, as it does
        there; an array's channels are always independent. See docs/libraries.md.

    >>> clo.resize(clo.asarray([0.0, 10.0, 40.0]), 5, coords="align_corners")
    Array([ 0.,  5., 10., 25., 40.])
    >>> clo.resize(np.zeros((8, 480, 640, 3), np.uint8), (224, 224), layout="NHWC", antialias=True).shape
    (8, 224, 224, 3)
    """
    data, target = operand("resize", a), output("resize", out)
    cval, roi, scale = on_host("resize", cval), on_host("resize", roi), on_host("resize", scale)
    request = check_resize(
        "resize", data, new_shape, target, pixels_of(a), scale=scale, axes=axes, layout=layout,
        method=method, coords=coords, antialias=antialias, mode=mode, cval=cval, cubic_a=cubic_a,
        nearest=nearest, roi=roi, dtype=dtype, rounding=rounding, compat=compat,
    )  # fmt: skip
    return run_resize(request, data, target)


def run_resize(request: Resampling, data: Operand, target: Operand | None) -> Any:
    if request.premultiply:
        return run_premultiplied(request, data, target)
    return bind(Resample(request), data, out=target)
