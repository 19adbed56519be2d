"""Device arrays of the dtypes, shapes and elements that a user asks for."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra import numpy as host_strategies
from numpy.typing import NDArray

from clarray_ops.arguments.common import DType, Shape, new_shape, supported_dtype
from clarray_ops.arrays import Array
from clarray_ops.dispatch.config import DeviceLike, profile_override, stream_for
from clarray_ops.runtime.transfers import upload
from clarray_ops.testing.drawing.layouts import placements, shapes
from clarray_ops.testing.drawing.values import STYLES, simplified, values
from clarray_ops.testing.records import reported

# In the order in which they shrink.
_NARROW = ("f4", "i4", "u1", "i1", "i2", "u2", "u4", "i8", "u8", "f2", "?", "c8")
_DOUBLE = ("f8", "c16")
RANKS = (1, 1, 2, 2, 2, 3, 3, 4, 4, 5, 0)
# The largest is more than 256 work-items with 16 lanes each.
_SIZES = (6000, 6000, 400, 24)
_UNIQUE_SIZES = (100, 24)  # well within the values of a byte
_DRAWS_FOR_AN_AXIS = 8  # at most
GAP = 0xFF


class Source(NamedTuple):
    """The arguments of a strategy. `dtype` and `shape` are values, strategies or None."""

    name: str
    dtype: Any
    shape: Any
    device: DeviceLike | None
    contents: dict[str, Any]  # keywords for Hypothesis's own arrays, if any were given

    @classmethod
    def checked(
        cls, name: str, dtype: Any, shape: Any, device: DeviceLike | None, elements: Any, fill: Any = None,
        unique: bool = False,
    ) -> Source:  # fmt: skip
        if dtype is not None and not isinstance(dtype, st.SearchStrategy):
            dtype = supported_dtype(name, dtype)
        if shape is not None and not isinstance(shape, st.SearchStrategy):
            shape = new_shape(name, shape)
        given = elements is not None or fill is not None or unique
        contents = {"elements": elements, "fill": fill, "unique": unique} if given else {}
        return cls(name, dtype, shape, device, contents)

    @property
    def has_float64(self) -> bool:
        return (profile_override.get() or stream_for(self.device).compiler.profile).float64

    def draw_dtype(self, draw: st.DrawFn) -> DType:
        if self.dtype is None:
            return np.dtype(draw(st.sampled_from(_NARROW + _DOUBLE * self.has_float64)))
        return supported_dtype(self.name, _drawn(draw, self.dtype))

    def draw_shape(self, draw: st.DrawFn, ranks: Sequence[int] = RANKS, sizes: Shape = _SIZES) -> Shape:
        if self.shape is not None:
            return new_shape(self.name, _drawn(draw, self.shape))
        size, empty_axis = draw(st.sampled_from(sizes)), draw(st.sampled_from([None] * 60 + [0, 1, 2]))
        shape = draw(shapes(ranks, size, longest=size))
        if not shape:  # so that a case shrinks to a vector, which reads better
            draw(st.tuples(*[st.booleans()] * _DRAWS_FOR_AN_AXIS))
        return tuple([0 if axis == empty_axis else n for axis, n in enumerate(shape)])

    def draw_array(
        self, draw: st.DrawFn, dtype: DType, shape: Shape, *, packed: bool = False, writable: bool = False,
        styles: Sequence[str] = STYLES,
    ) -> Array:  # fmt: skip
        stream, host = stream_for(self.device), self._draw_values(draw, dtype, shape, styles)
        if packed:
            array: Any = upload(self.name, stream, host, "C")
            return reported(array, host)
        place = draw(placements(shape, dtype, writable=writable or self.contents.get("unique", False)))
        memory = np.full(place.nbytes, GAP, np.uint8)
        view, once = place.on_host(memory), [slice(None if step else 1) for step in place.strides]
        view[(*once, ...)] = host[(*once, ...)]
        buffer: Any = upload(self.name, stream, memory)
        return reported(place.on_device(buffer), view)

    def _draw_values(
        self, draw: st.DrawFn, dtype: DType, shape: Shape, styles: Sequence[str]
    ) -> NDArray[Any]:
        if self.contents:
            return draw(host_strategies.arrays(dtype, shape, **self.contents))
        style, seed = draw(st.sampled_from(styles)), draw(st.integers(0, 2**16))
        data = values(np.random.default_rng(seed), math.prod(shape), dtype, style)
        in_full = draw(st.sampled_from([False, True, True, True])) or style == "counting"
        return (data if in_full else simplified(data)).reshape(shape)


def _drawn(draw: st.DrawFn, given: Any) -> Any:
    return draw(given) if isinstance(given, st.SearchStrategy) else given


@st.composite
def operands(draw: st.DrawFn, source: Source, *, packed: bool = False, writable: bool = False) -> Array:
    dtype = source.draw_dtype(draw)
    sizes: Shape = _SIZES
    if source.contents.get("unique"):
        sizes = (2,) if dtype.kind == "b" else _UNIQUE_SIZES
    shape = source.draw_shape(draw, sizes=sizes)
    return source.draw_array(draw, dtype, shape, packed=packed, writable=writable)
