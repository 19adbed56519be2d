"""Masks and structures, drawn and hard."""

import numpy as np
from hypothesis import strategies as st
from scipy import ndimage

SIDES = {1: [1, 2, 31, 32, 33, 700], 2: [1, 2, 3, 17, 32, 33, 70], 3: [1, 2, 3, 7, 33], 4: [1, 2, 3, 5]}


@st.composite
def shapes(draw, ranks=(1, 2, 2, 3, 3, 4)):
    rank = draw(st.sampled_from(ranks))
    return tuple(draw(st.sampled_from(SIDES[rank])) for _ in range(rank))


@st.composite
def masks(draw, shape):
    """Noise or blobs, from none to all."""
    noise = np.random.default_rng(draw(st.integers(0, 2**16))).random(shape)
    field = ndimage.gaussian_filter(noise, draw(st.sampled_from([0, 0, 1.5])))
    share = draw(st.sampled_from([0.5, 0.6, 0.3, 0.1, 0.9, 0, 1]))
    return field <= np.quantile(field, share) if share else np.zeros(shape, bool)


@st.composite
def label_images(draw, shape, dtype):
    """Regions of a few values that touch, and that come in several parts."""
    layers = [draw(masks(shape)) for _ in range(3)]
    return ((layers[0] * 1 + layers[1] * 2) * layers[2]).astype(dtype)


@st.composite
def structures(draw, rank, *, symmetric=True):
    if draw(st.booleans()):
        return ndimage.generate_binary_structure(rank, draw(st.integers(1, rank)))
    cells = np.random.default_rng(draw(st.integers(0, 2**16))).random((3,) * rank) < draw(st.floats(0, 0.7))
    return cells | np.flip(cells) if symmetric else cells


def spiral(side):
    """One path, a pixel wide, that winds inward."""
    y, x = np.indices((side, side))
    ring = np.minimum(np.minimum(y, x), np.minimum(side - 1 - y, side - 1 - x))
    return (ring % 2 == 0) ^ ((y == x + 1) & (x < side // 2 - 1))


def hard(side):
    y, x = np.indices((side, side))
    return {
        "spiral": spiral(side), "chequerboard": (y + x) % 2 == 0, "comb": (x % 2 == 0) | (y == side - 1),
        "full": y >= 0, "empty": y < 0,
    }  # fmt: skip
