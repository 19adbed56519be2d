"""Where the samples of images lie, in the terms of kernels/color/images.h."""

from __future__ import annotations

import math
from typing import NamedTuple

from clarray_ops.arguments.common import Shape
from clarray_ops.arguments.vision.colors import CHANNELS, STACKED, Encoding
from clarray_ops.core.layout import Layout
from clarray_ops.core.schedule import Macros

WORD_TYPES = {1: "uchar", 2: "ushort", 4: "uint", 8: "uint2", 16: "uint4"}
_FRAMES = {"nv12": "SEMIPLANAR", "nv21": "SEMIPLANAR", "i420": "TRIPLANAR", "yuyv": "PAIRED"}
# The place in a pixel of each of the model's channels.
_PLACES = {"bgr": (2, 1, 0), "bgra": (2, 1, 0, 3), "nv21": (0, 2, 1), "gray": (0,), "rgba": (0, 1, 2, 3)}


class Images(NamedTuple):
    """All numbers count elements."""

    space: str
    steps: Shape  # along each axis of the pixels
    channel: int  # from one place in a pixel to the next
    places: Shape
    origin: int = 0  # of the first place

    @classmethod
    def of(cls, encoding: Encoding, layout: Layout) -> Images:
        """Channels that run backwards, as in `a[..., ::-1]`, are only in another order."""
        steps, places = list(layout.steps), _PLACES.get(encoding.space, (0, 1, 2))
        channel = 0 if encoding.axis is None else steps.pop(encoding.axis)
        if channel >= 0 or encoding.space in _FRAMES:
            return cls(encoding.space, tuple(steps), channel, places)
        last = len(places) - 1
        return cls(encoding.space, tuple(steps), -channel, tuple([last - k for k in places]), last * channel)

    def is_interleaved(self, x: int) -> bool:
        """`x` is the step from a pixel to the next."""
        return self.channel == 1 and x == CHANNELS[self.space] > 1

    def is_dense(self, x: int) -> bool:
        """Whether the samples of neighbouring pixels can be moved in vectors."""
        return self.is_interleaved(x) or (x == 1 and self.space != "yuyv")

    def alignment(self, layout: Layout, x: int, width: int, others: list[int]) -> int:
        """In bytes, of the vectors that rows begin with, if they lie at sums of multiples of `others`."""
        steps = [self.origin, *others]
        steps += [width // 2] * (self.space == "i420") + [self.channel] * (not self.is_interleaved(x))
        return math.gcd(layout.misalignment, *[step * layout.dtype.itemsize for step in steps])

    def macros(self, side: str, x: int) -> Macros:
        storage = _FRAMES.get(self.space, "INTERLEAVED" if self.is_interleaved(x) else "PLANAR")
        return {
            f"{side}_STORAGE": f"STORED_{storage}",
            f"{side}_DENSE": int(self.is_dense(x)),
            f"{side}_CHANNELS": len(self.places),
            f"{side}_PLACES": ", ".join(map(str, self.places)),
        }

    @property
    def rows(self) -> int:
        """That share their chroma."""
        return 2 if self.space in STACKED else 1
