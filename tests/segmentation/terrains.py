"""Drawn images for floods and peaks."""

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st

import clarray_ops as clo

KINDS = pytest.mark.parametrize("kind", ["gpu", "cpu"])
fewer = settings(max_examples=max(settings().max_examples // 4, 2))
generators = st.integers(0, 2**32).map(np.random.default_rng)


def shapes(*ranks):
    longest = {1: 150, 2: 28, 3: 9, 4: 5}
    return st.sampled_from(ranks).flatmap(lambda n: st.tuples(*[st.integers(1, longest[n])] * n))


def turned(x):
    """On the device, in Fortran order and backward along the first axis."""
    return x if x is None else clo.asarray(x[::-1].T.copy()).T[::-1]


def assert_same(found, expected):
    np.testing.assert_array_equal(clo.asnumpy(found), expected, strict=True)


def snake(rows, columns):
    """One path through every other row."""
    path = np.zeros((rows, columns), bool)
    path[::2] = path[1::4, -1] = path[3::4, 0] = True
    return path
