"""The reference's resize against Pillow, OpenCV and SciPy, on noise and on photographs."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy import ndimage
from skimage import data

from clarray_ops.reference import resize

shapes = st.tuples(st.integers(1, 129), st.integers(1, 129))
photographs = pytest.mark.parametrize("load", [data.astronaut, data.chelsea, data.camera])
photograph_shapes = pytest.mark.parametrize("new_shape", [(224, 224), (97, 601), (640, 33)])

# Pillow's positions are float64; it rounds to float32 after each of two passes, and we do once.
PILLOW_ERROR = 3 * 2.0**-24


def float32_position_error(shape):
    """OpenCV's positions are float32, so their error grows with the length."""
    return 2e-6 + 2e-7 * max(shape)


def unit_noise(shape):
    return np.random.default_rng(0).random(shape, np.float32)


def pillow(a, new_shape, method=Image.Resampling.BILINEAR):
    return np.asarray(Image.fromarray(a).resize(new_shape[::-1], method))


@given(shapes, shapes)
def test_antialias_is_pillows_bilinear(shape, new_shape):
    a = unit_noise(shape)
    assert_allclose(resize(a, new_shape, antialias=True), pillow(a, new_shape), rtol=0, atol=PILLOW_ERROR)


@given(shapes, shapes)
def test_linear_is_opencvs(shape, new_shape):
    a = unit_noise((*shape, 3))
    expected = cv2.resize(a, new_shape[::-1], interpolation=cv2.INTER_LINEAR)
    assert_allclose(resize(a, new_shape, layout="HWC"), expected, rtol=0, atol=float32_position_error(shape))


@pytest.mark.parametrize(
    ("keywords", "scipy_keywords"),
    [
        ({"coords": "align_corners"}, {"mode": "nearest"}),
        ({}, {"mode": "nearest", "grid_mode": True}),
        ({"mode": "reflect"}, {"mode": "mirror", "grid_mode": True}),
        ({"mode": "symmetric"}, {"mode": "reflect", "grid_mode": True}),
        ({"mode": "wrap"}, {"mode": "grid-wrap", "grid_mode": True}),
        ({"mode": "constant", "cval": 0.5}, {"mode": "grid-constant", "cval": 0.5, "grid_mode": True}),
    ],
    ids=["align_corners", "edge", "reflect", "symmetric", "wrap", "constant"],
)
@given(pairs=st.lists(st.tuples(st.integers(1, 12), st.integers(1, 12)), min_size=1, max_size=3))
def test_linear_is_scipys_zoom_in_any_rank(keywords, scipy_keywords, pairs):
    shape, new_shape = zip(*pairs, strict=True)
    a = unit_noise(shape).astype(float)
    expected = ndimage.zoom(a, [m / n for n, m in pairs], order=1, **scipy_keywords)
    # SciPy's float64 positions are off by a few times 12 x 2^-53 on each axis.
    assert_allclose(resize(a, new_shape, **keywords), expected, rtol=0, atol=1e-13)


@photographs
@photograph_shapes
def test_photographs_match_pillow(load, new_shape):
    image = load()
    plane = np.atleast_3d(image)[..., 0] / np.float32(255)
    assert_allclose(resize(plane, new_shape, antialias=True), pillow(plane, new_shape), 0, PILLOW_ERROR)
    # On uint8 Pillow rounds between its passes as well.
    ours = resize(image, new_shape, axes=(0, 1), antialias=True)
    assert_allclose(ours.astype(int), pillow(image, new_shape), rtol=0, atol=1)


@photographs
@photograph_shapes
def test_photographs_match_opencv(load, new_shape):
    image = load()
    unit = image / np.float32(255)
    tolerance = float32_position_error(image.shape)
    assert_allclose(resize(unit, new_shape, axes=(0, 1)), cv2.resize(unit, new_shape[::-1]), 0, tolerance)
    # On uint8 OpenCV has 11-bit weights and truncates between its passes.
    ours = resize(image, new_shape, axes=(0, 1))
    assert_allclose(ours.astype(int), cv2.resize(image, new_shape[::-1]), rtol=0, atol=1)


@photographs
@pytest.mark.parametrize("new_shape", [(128, 256), (1024, 64)])
def test_nearest_matches_both_where_their_steps_are_exact(load, new_shape):
    """A division by a power of two leaves no rounding error to decide the pixel."""
    image = load()
    centred = resize(image, new_shape, axes=(0, 1), method="nearest")
    assert_array_equal(centred, pillow(image, new_shape, Image.Resampling.NEAREST), strict=True)
    wide = image[:256, :256]
    cornered = resize(wide, new_shape, axes=(0, 1), method="nearest", coords="asymmetric")
    assert_array_equal(cornered, cv2.resize(wide, new_shape[::-1], interpolation=cv2.INTER_NEAREST))
