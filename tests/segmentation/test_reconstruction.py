"""`reconstruction` against scikit-image."""

import signal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage.morphology import reconstruction as theirs

import clarray_ops as clo
from clarray_ops.ops import relaxing
from clarray_ops.reference import segmentation as reference
from clarray_ops.segmentation import reconstruction
from tests.api.support import counting
from tests.kernels.machines import forced
from tests.segmentation.terrains import KINDS, assert_same, fewer, generators, shapes, snake, turned

METHODS = st.sampled_from(["dilation", "erosion"])


def images(rng, shape, method, dtype="f4"):
    mask = rng.integers(-90, 90, shape).astype(dtype)
    return np.where(rng.random(shape) < 0.03, mask, mask.min() if method == "dilation" else mask.max()), mask


@KINDS
@fewer
@given(generators, shapes(1, 2, 3, 4), METHODS, st.booleans())
def test_it_equals_scikit_image(kind, rng, shape, method, is_box):
    seed, mask = images(rng, shape, method)
    footprint = None if is_box else rng.random(rng.choice([1, 3, 5], len(shape))) < 0.5
    expected = theirs(seed, mask, method, footprint)
    with forced(kind, None):
        assert_same(reconstruction(turned(seed), turned(mask), method, footprint), expected)
    assert_same(reference.reconstruction(seed, mask, method, footprint), expected)


@pytest.mark.parametrize("method", ["dilation", "erosion"])
@pytest.mark.parametrize("dtypes", ["? ?", "i1 i1", "u2 u2", "u4 u4", "i8 i8", "f2 f2", "f8 f4", "f4 i2"])
@pytest.mark.one_in(3)
def test_dtypes(dtypes, method):
    first, second = dtypes.split()
    seed, mask = images(np.random.default_rng(0), (13, 17), method, second)
    seed = seed.astype(first)
    assert_same(reconstruction(clo.asarray(seed), mask, method), theirs(seed, mask, method))


def test_an_offset_moves_the_centre():
    seed, mask = images(np.random.default_rng(0), (13, 17), "dilation")
    expected = theirs(seed, mask, footprint=np.pad(np.ones((2, 2)), [(1, 0), (0, 1)]))
    assert_same(reconstruction(clo.asarray(seed), mask, footprint=np.ones((2, 2)), offset=(0, 1)), expected)


@pytest.mark.parametrize(("method", "sign"), [("dilation", 1), ("erosion", -1)])
def test_nan_is_a_wall(method, sign):
    seed = sign * np.array([0, 0, 0, 5, 0, np.nan, 1], np.float32)
    mask = sign * np.array([9, np.nan, 9, np.inf, 3, 9, 9], np.float32)
    expected = sign * np.array([0, np.nan, 5, 5, 3, np.nan, 1], np.float32)
    assert_same(reconstruction(clo.asarray(seed), mask, method), expected)
    assert_same(reference.reconstruction(seed, mask, method), expected)


def test_refusals():
    x = clo.zeros((3, 4), "f4")
    with pytest.raises(ValueError, match="must be less than"):
        reconstruction(x + 1, x)
    with pytest.raises(ValueError, match="must be greater than"):
        reconstruction(x, x + 1, "erosion")
    with pytest.raises(AssertionError, match="shape"):
        reconstruction(x[0], x)
    with pytest.raises(ValueError, match="'erosion' or 'dilation'"):
        reconstruction(x, x, "opening")


def winding():
    mask = snake(41, 64).astype(np.float32)
    return clo.asarray(np.pad(mask[:1, :1], [(0, 40), (0, 63)])), mask


@KINDS
def test_a_winding_path_crosses_a_tile_in_each_round(kind):
    seed, mask = winding()
    with forced(kind, None), counting() as rise:
        assert_same(reconstruction(seed, mask), mask)
    assert rise["launches"] < mask.sum() / 2


@KINDS
def test_ctrl_c_stops_it_between_batches(kind, monkeypatch):
    (seed, mask), is_set, looks = winding(), relaxing.is_set, []

    def interrupted(*args):
        looks.append(is_set(*args))
        if len(looks) == 3:
            signal.raise_signal(signal.SIGINT)
        return looks[-1]

    monkeypatch.setattr(relaxing, "is_set", interrupted)
    with forced(kind, None):
        with counting() as stopped, pytest.raises(KeyboardInterrupt):
            reconstruction(seed, mask)
        assert looks == [True] * 3
        with counting() as whole:
            assert_same(reconstruction(seed, mask), mask)
    assert 0 < stopped["launches"] < whole["launches"] / 4
