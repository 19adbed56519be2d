"""Hypothesis strategies for views of device memory."""

import math
from dataclasses import dataclass

import numpy as np
import pyopencl.array as cla
from hypothesis import strategies as st

import clarray_ops as clo

DTYPES = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16"]


def values(rng, count, dtype, style):
    """`style` is "noise", "ties", "near one" or "special": noise with extremes, NaNs and infinities."""
    if dtype.kind == "c":
        parts = values(rng, 2 * count, np.dtype(f"f{dtype.itemsize // 2}"), style)
        if style == "near one":
            parts[1::2] -= np.sign(parts[1::2])
        return parts.view(dtype)
    if dtype.kind == "b":
        return rng.random(count) < rng.choice([0.001, 0.5, 0.999])
    if style == "ties":
        return rng.integers(0, 3, count).astype(dtype)
    if dtype.kind == "f":
        data = rng.normal(0, 1, count)
        data = (np.sign(data) + rng.normal(0, 0.01, count) if style == "near one" else data * 20).astype(
            dtype
        )
        specials = [np.nan, np.inf, -np.inf, -0.0][rng.integers(0, 3) :]
    else:
        limits = np.iinfo(dtype)
        data = rng.integers(limits.min, limits.max, count, dtype, endpoint=True)
        data |= style == "near one"  # odd factors never make a wrapped product zero
        specials = [limits.min, limits.max]
    if style == "special":
        chosen = rng.random(count) < rng.choice([2 / max(count, 2), 0.05, 1])
        data[chosen] = rng.choice(np.array(specials[: rng.integers(1, 5)], dtype), chosen.sum())
    return data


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
        self.host = self.view_of(self.memory)
        self.buffer = clo.asarray(self.memory)
        self.device = cla.Array(
            self.buffer.queue, self.shape, self.dtype, data=self.buffer.base_data, offset=self.offset,
            strides=self.strides, events=self.buffer.events,
        )  # fmt: skip

    def view_of(self, memory):
        return np.ndarray(self.shape, self.dtype, memory, self.offset, self.strides)

    def written(self):
        """The view's values on the device, after a check that no byte around them has changed."""
        memory = self.buffer.get()
        found = self.view_of(memory).copy()
        self.view_of(memory)[...] = self.host
        np.testing.assert_array_equal(memory, self.memory, "bytes outside the view were written")
        return found


@st.composite
def views(draw, shape, dtype, *, packed=0, writable=False, styles=("noise", "ties", "special")):
    """Transposed, stepped, reversed, padded, offset, misaligned or broadcast.

    The last `packed` axes stay the fastest in memory, and have no gaps, so that a fast variant applies.
    """
    dtype, rank = np.dtype(dtype), len(shape)
    free = max(rank - packed, 0)
    plain = draw(st.booleans())
    order = [*(range(free) if plain else draw(st.permutations(range(free)))), *range(free, rank)]
    strides, stride = [0] * rank, dtype.itemsize
    for axis in reversed(order):
        if axis < free and not plain:
            stride *= draw(st.sampled_from([1, 1, 2]))
            stride += dtype.itemsize * draw(st.sampled_from([0, 0, 1, -stride // dtype.itemsize % 16]))
        signs = [1] if plain else [1, 1, 1, -1] + [0] * (axis < free and not writable)
        strides[axis] = stride * draw(st.sampled_from(signs))
        if shape[axis] == 1:  # such a stride is never used, so it may be anything
            strides[axis] = draw(st.sampled_from([strides[axis], 0, 1, 2**40]))
        stride *= max(shape[axis], 1)

    reaches = [max(n - 1, 0) * step for n, step in zip(shape, strides, strict=True)]
    lead = draw(st.sampled_from([0, 0, 0, 1, 3, 16])) * dtype.itemsize
    lead += draw(st.sampled_from([0] * 15 + [1])) if not packed else 0
    offset = lead - sum(reach for reach in reaches if reach < 0)
    nbytes = lead + sum(map(abs, reaches)) + dtype.itemsize
    style, seed = draw(st.sampled_from(styles)), draw(st.integers(0, 2**16))
    return View(tuple(shape), dtype, tuple(strides), offset, nbytes, style, seed)


def lengths(low, high):
    """Evenly spread, unlike st.integers, and with multiples of the vector widths made likelier."""
    return st.sampled_from([*range(low, high + 1), *[n for n in range(low, high + 1) if n % 16 == 0] * 6])


@st.composite
def shapes(draw, ranks=(0, 1, 2, 2, 3, 3, 4, 5), size=3000, shortest=1):
    rank, shape = draw(st.sampled_from(ranks)), []
    for remaining in range(rank, 0, -1):
        room = size // math.prod(max(n, 1) for n in shape)
        shape.append(draw(lengths(shortest, max(1, min(room, 300, 3 * round(room ** (1 / remaining)))))))
    return tuple(draw(st.permutations(shape)))
