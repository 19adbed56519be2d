"""Label images for the tests of measurements."""

import numpy as np

SUMS = ["sum", "sum_labels", "mean", "variance", "standard_deviation", "center_of_mass"]


def patches(shape, count, seed=0):
    """Labels from 0 to `count`: in blocks of a random size, with a few strays, on a background."""
    rng = np.random.default_rng(seed)
    places = tuple(np.indices(shape) // rng.integers(1, 12, len(shape)).reshape(-1, *[1] * len(shape)))
    blocks = rng.integers(-count // 2, count + 1, shape).clip(0)
    strays = rng.random(shape) < 0.05
    return np.where(strays, rng.integers(0, count + 1, shape), blocks[places]).astype(np.int32)


def as_lists(x):
    if isinstance(x, list | tuple) or getattr(x, "dtype", None) == np.dtype(object):
        return list(map(as_lists, x))
    return x if x is None else x.tolist()
