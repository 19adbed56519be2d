"""Masks whose nearest zeros are near, far, tied or missing, and spacings for them."""

import numpy as np
import scipy.ndimage
from hypothesis import strategies as st

SIDES = [1, 2, 3, 7, 31, 32, 33, 64, 70, 131, 300]  # around the bands of 32


@st.composite
def masks(draw, ranks=(1, 4), most=4000):
    shape, random = [], np.random.default_rng(draw(st.integers(0, 2**16)))
    for _ in range(draw(st.integers(*ranks))):
        shape.append(draw(st.sampled_from([n for n in SIDES[::-1] if n * np.prod(shape) <= most])))
    shape = draw(st.permutations(shape))
    kind = draw(st.sampled_from(["blobs", "shell", "lattice", 0.002, 0.02, 0.5, "one", "full", "empty"]))
    places = np.indices(shape)
    if kind == "blobs":
        return scipy.ndimage.gaussian_filter(random.random(shape) - 0.5, 3) > 0
    if kind == "shell":
        squares = [(x - random.integers(n)) ** 2 for x, n in zip(places, shape, strict=True)]
        return abs(np.sqrt(sum(squares)) - max(shape) * random.random()) > 0.7
    if kind == "lattice":
        return (places % random.integers(2, 50)).any(0)
    mask = random.random(shape) >= {"one": 0, "full": 0, "empty": 1}.get(kind, kind)
    mask.flat[random.integers(mask.size)] &= kind != "one"
    return mask


def spacings(rank):
    """With these, SciPy's costs are exact, and so are its ties."""
    return st.none() | st.tuples(*[st.sampled_from([0.5, 1, 1.25, 3])] * rank)
