"""Views for the kernels' tests, which need more than `clarray_ops.testing.views` gives.

They are plain pyopencl arrays with a twin on the host. They may be misaligned, and their gaps hold values.
"""

from dataclasses import dataclass

import numpy as np
import pyopencl.array as cla
from hypothesis import strategies as st

import clarray_ops as clo
from clarray_ops.testing.drawing.layouts import lengths, placements, shapes
from clarray_ops.testing.drawing.values import values
from clarray_ops.testing.memory import Snapshot, stray_write
from tests.api.support import DTYPES

__all__ = ["DTYPES", "View", "lengths", "lines", "shapes", "views"]


@dataclass
class View:
    """A strided view of a buffer that has no byte to spare after it, on the host and on the device."""

    shape: tuple
    dtype: np.dtype
    strides: tuple
    offset: int
    nbytes: int
    style: str
    seed: int

    def __post_init__(self):
        count, skew = divmod(self.nbytes, self.dtype.itemsize)
        data = values(np.random.default_rng(self.seed), count, self.dtype, self.style)
        self.memory = np.concatenate([np.zeros(skew, np.uint8), data.view(np.uint8)])
        self.host = np.ndarray(self.shape, self.dtype, self.memory, self.offset, self.strides)
        self.buffer = clo.asarray(self.memory)
        self.device = cla.Array(
            self.buffer.queue, self.shape, self.dtype, data=self.buffer.base_data, offset=self.offset,
            strides=self.strides, events=self.buffer.events,
        )  # fmt: skip

    def written(self):
        """The view's values on the device, after a check that no byte around them has changed."""
        now = Snapshot.of(self.device)
        change = stray_write(now._replace(memory=self.memory), now, [now])
        assert not change, change
        return now.values()


@st.composite
def views(draw, shape, dtype, *, packed=0, writable=False, styles=("noise", "ties", "special")):
    """The last `packed` axes stay the fastest in memory, and have no gaps, so that a fast variant applies."""
    place = draw(placements(tuple(shape), np.dtype(dtype), packed=packed, writable=writable, odd=True))
    return View(*place, draw(st.sampled_from(styles)), draw(st.integers(0, 2**16)))


@st.composite
def lines(draw, dtype, **keywords):
    """A view, and an axis of it that may span many tiles and pieces."""
    shape = list(draw(shapes(ranks=[0, 1, 2], size=12)))
    axis = draw(st.integers(0, len(shape)))
    shape.insert(axis, draw(lengths(1, 40) | lengths(1, 1500)))
    return draw(views(shape, dtype, **keywords)), axis
