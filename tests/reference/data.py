"""Inputs for the tests of the reference."""

import numpy as np

from tests.api import support

DTYPES = [np.dtype(code) for code in support.DTYPES]


def noise(shape, dtype, seed=0):
    """Integers over the dtype's whole range; floats of magnitude 0.5 to 1.5, whose products stay finite."""
    rng, dtype = np.random.default_rng(seed), np.dtype(dtype)
    if dtype.kind == "b":
        return np.asarray(rng.random(shape) < 0.5)
    if dtype.kind in "iu":
        return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)
    turn = np.exp(2j * np.pi * rng.random(shape)) if dtype.kind == "c" else rng.choice([-1, 1], shape)
    return np.asarray(rng.uniform(0.5, 1.5, shape) * turn).astype(dtype)
