"""convert_color."""

from __future__ import annotations

from numpy.typing import DTypeLike

from clarray_ops.arguments.images import pixels_of
from clarray_ops.arguments.vision.colors import NAME, check_conversion
from clarray_ops.dispatch.bind import bind
from clarray_ops.dispatch.calls import operation
from clarray_ops.dispatch.operands import Data, Out, operand, output
from clarray_ops.hints import Result
from clarray_ops.primitives.color import ConvertColor


@operation
def convert_color(
    a: Data, source: str, target: str, *, layout: str | None = None, matrix: str = "bt601",
    range: str | None = None, dtype: DTypeLike | None = None, out: Out = None,
) -> Result:  # fmt: skip
    """Convert images or video frames to another colour space, in OpenCV's shapes, ranges and values.

    a
        uint8, uint16 or floats. Leading axes are a batch.
    source, target
        "rgb", "bgr", "rgba", "bgra", "hsv", "lab" or "ycbcr", whose channels are in the order of the name;
        "gray", which has no channel axis; or a frame: "nv12", "nv21" or "i420", of shape
        (height * 3 // 2, width), or "yuyv", of shape (height, width, 2). Frames have even sizes.
    layout
        Letters such as "NCHW", which place the channels of either side, unless it is a frame. By default
        they are last.
    matrix
        The weights of luma, in "gray", "ycbcr" and frames: "bt601", "bt709" or "bt2020".
    range
        Of luma and chroma: "limited" (for bytes, 16 to 235 and 16 to 240) or "full". By default frames are
        limited, and "ycbcr" is full. The "gray" of a frame is its luma as it is stored.
    dtype
        The result's, by default that of `out`, or else of `a`. Each dtype has its own ranges, so white is 255
        in uint8, 65535 in uint16 and 1 in floats. A hue is in degrees, or half of that in uint8.

    >>> clo.vision.convert_color(clo.asarray([[255, 0, 0], [0, 0, 102]], np.uint8), "rgb", "hsv")
    Array([[  0, 255, 255],
           [120, 255, 102]], dtype=uint8)
    >>> frames = clo.full((8, 1620, 1920), 128, np.uint8)
    >>> clo.vision.convert_color(frames, "nv12", "rgb", layout="NCHW", matrix="bt709", dtype="f4").shape
    (8, 3, 1080, 1920)
    """
    data, into = operand(NAME, a), output(NAME, out)
    request = check_conversion(
        data, source, target, into, pixels_of(a), layout=layout, matrix=matrix, range=range, dtype=dtype
    )
    return bind(ConvertColor(request), data, out=into)
