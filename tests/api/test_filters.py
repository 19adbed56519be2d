"""gaussian_filter against SciPy, and gaussian_pyramid against its integer definition."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage
from skimage import data as photographs

import clarray_ops as clo
from clarray_ops import reference
from tests.api.support import counting
from tests.kernels.machines import forced
from tests.kernels.strategies import shapes, views
from tests.reference.data import noise

SCIPY_MODES = {
    "symmetric": "reflect", "mirror": "mirror", "edge": "nearest", "wrap": "wrap", "constant": "constant",
}  # fmt: skip
NUMPY_MODES = ["symmetric", "reflect", "edge", "wrap", "constant"]


def both(name, host, *args, **keywords):
    """The device's result and the reference's."""
    found = getattr(clo, name)(clo.asarray(host), *args, **keywords)
    found = [level.get() for level in found] if isinstance(found, list) else found.get()
    return found, getattr(reference, name)(host, *args, **keywords)


@pytest.mark.parametrize("kind", ["cpu", "gpu"])
@pytest.mark.parametrize("mode", SCIPY_MODES)
@settings(max_examples=settings().max_examples // 8)
@given(data=st.data())
def test_a_blur_is_scipys(kind, mode, data):
    view = data.draw(views(data.draw(shapes(ranks=(1, 2, 2, 3))), "f8", styles=["noise"]))
    sigma = [data.draw(st.sampled_from([0, 0.1, 0.8, 2, 11.3])) for _ in view.shape]
    keywords = {"cval": 7.5, "truncate": data.draw(st.sampled_from([4.0, 2.3]))}
    expected = ndimage.gaussian_filter(view.host.copy(), sigma, mode=SCIPY_MODES[mode], **keywords)
    with forced(kind, None):
        found = clo.gaussian_filter(view.device, sigma, mode=mode, **keywords).get()
    for result in (found, reference.gaussian_filter(view.host, sigma, mode=mode, **keywords)):
        # Up to 3 x 91 terms of values below 100.
        assert_allclose(result, expected, rtol=0, atol=273 * 100 * np.finfo(float).eps)


def test_a_photograph_is_blurred_by_channel_and_rounded_once():
    image = photographs.chelsea()
    exact = ndimage.gaussian_filter(image.astype(float), 3, axes=(0, 1))
    error = 2 * 27 * 255 * 2.0**-24
    for result in both("gaussian_filter", image, 3, layout="HWC"):
        assert result.dtype == np.uint8
        assert_allclose(result, exact, rtol=0, atol=0.5 + error)
    for result in both("gaussian_filter", image, (3, 3, 0), dtype=np.float32):
        assert_allclose(result, exact, rtol=0, atol=error)


def test_a_long_signal():
    signal = noise(300_001, "f4")
    expected = ndimage.gaussian_filter(signal, 40)
    assert_allclose(clo.gaussian_filter(signal, 40), expected, rtol=0, atol=322 * 1.5 * 2.0**-24)


@pytest.mark.parametrize("kind", ["cpu", "gpu"])
@pytest.mark.parametrize("sigma", [2, 9])
def test_renormalize_weighs_only_what_is_inside(kind, sigma):
    a = noise((29, 44), "c16")
    inside, total = (ndimage.gaussian_filter(x, sigma, mode="constant") for x in (a, np.ones(a.shape)))
    with forced(kind, None):
        results = both("gaussian_filter", a, sigma, mode="renormalize")
    for result in results:
        assert_allclose(result, inside / total, rtol=0, atol=(16 * sigma + 8) * 1.5 * np.finfo(float).eps)


@pytest.mark.parametrize("mode", SCIPY_MODES)
def test_a_very_wide_blur_has_one_row_of_weights(mode):
    signal, keywords = noise(3001, "f4")[::-1], {"mode": mode, "cval": 1}
    expected = ndimage.gaussian_filter(signal.astype(float), 300, mode=SCIPY_MODES[mode], cval=1)
    for result in both("gaussian_filter", signal, 300, **keywords):
        assert_allclose(result, expected, rtol=0, atol=4 * 1.5 * 2.0**-24)  # a compensated sum
    (launch,) = clo.explain(clo.gaussian_filter, clo.ArraySpec(10**6, "f4"), 10**4, **keywords).launches
    assert launch.tables[-1].size == 8 * 10**4 + 1


def test_a_wide_blur_of_a_short_host_signal_is_not_left_to_numpy():
    with clo.config_context(backend="auto"):
        backends = [clo.explain(clo.gaussian_filter, np.ones(500), sigma).backend for sigma in (1, 50)]
    assert backends == ["numpy", "opencl"]


def test_a_blur_in_place():
    host = noise((40, 50), "f4")
    a = clo.asarray(host)
    expected = clo.gaussian_filter(a, 1.5).get()
    assert clo.gaussian_filter(a, 1.5, out=a) is a
    assert_array_equal(a.get(), expected)


def blurred(image, mode, cval):
    """256 times the 5 x 5 binomial filter."""
    margin = [(2, 2), (2, 2)] + [(0, 0)] * (image.ndim - 2)
    padded = np.pad(
        image.astype(int), margin, mode, **({"constant_values": cval} if mode == "constant" else {})
    )
    height, width = image.shape[:2]
    row = (1, 4, 6, 4, 1)
    return sum(
        a * b * padded[y : y + height, x : x + width] for y, a in enumerate(row) for x, b in enumerate(row)
    )


@pytest.mark.parametrize("dtype", ["u1", "u2"])
@pytest.mark.parametrize("mode", NUMPY_MODES)
@settings(max_examples=settings().max_examples // 12)
@given(height=st.integers(1, 70), width=st.integers(1, 70), channels=st.sampled_from([(), (3,)]))
def test_half_steps_are_exact_integers(dtype, mode, height, width, channels):
    expected = [noise((height, width, *channels), dtype)]
    for _ in range(3):
        rows, columns = (1 - n % 2 for n in expected[-1].shape[:2])
        expected.append((blurred(expected[-1], mode, 201) >> 8)[rows::2, columns::2].astype(dtype))
    for pyramid in both("gaussian_pyramid", expected[0], 4, axes=(0, 1), mode=mode, cval=201):
        for level, wanted in zip(pyramid, expected, strict=True):
            assert_array_equal(level, wanted, strict=True)


def test_orb_steps_blur_and_take_the_nearest():
    image = np.tile(photographs.camera(), 2)[:3, :640].repeat(7, axis=0) ^ noise((21, 640), "u1") >> 3
    for pyramid in both("gaussian_pyramid", image, 9, step="orb"):
        assert [level.shape[1] for level in pyramid] == [640, 539, 453, 381, 320, 270, 227, 191, 160]
        assert_array_equal(pyramid[0], image)
        for before, level in pairwise(pyramid):
            pairs = zip(before.shape, level.shape, strict=True)
            nearest = np.ix_(*[(2 * np.arange(m) + 1) * n // (2 * m) for n, m in pairs])
            assert_array_equal(level, (blurred(before, "edge", 0) >> 8)[nearest])


def test_a_pyramid_of_floats_is_not_rounded():
    image = noise((12, 9), "u1")
    for pyramid in both("gaussian_pyramid", image.astype("f4"), 2):
        assert_array_equal(pyramid[1], blurred(image, "edge", 0)[1::2, ::2] / 256)


def test_the_first_level_is_a_copy_and_each_other_one_launch():
    image = clo.asarray(noise((2, 3, 301, 200), "u1"))
    with counting() as counts:
        pyramid = clo.gaussian_pyramid(image, 4, layout="NCHW")
    assert counts["launches"] == 4
    pyramid[0][...] = 0
    assert image.get().any()


@pytest.mark.parametrize("library", [clo, reference])
@pytest.mark.parametrize(
    ("name", "argument", "keywords", "error", "shown"),
    [
        ("gaussian_filter", -1, {}, ValueError, "-1"),
        ("gaussian_filter", np.nan, {}, ValueError, "nan"),
        ("gaussian_filter", 1e9, {}, ValueError, "exceeds"),
        ("gaussian_filter", (1, 2, 3), {}, ValueError, "3 entries"),
        ("gaussian_filter", "2", {}, TypeError, "'2'"),
        ("gaussian_filter", 1, {"truncate": -4}, ValueError, "-4"),
        ("gaussian_filter", 1, {"mode": "bounce"}, ValueError, "'symmetric'"),
        ("gaussian_filter", 1, {"dtype": bool}, TypeError, "bool"),
        ("gaussian_filter", 1, {"out": np.empty((4, 5), "u1")}, TypeError, "uint8"),
        ("gaussian_pyramid", 0, {}, ValueError, "not 0"),
        ("gaussian_pyramid", 10**9, {}, ValueError, "1000000000"),
        ("gaussian_pyramid", 2.0, {}, TypeError, "2.0"),
        ("gaussian_pyramid", 2, {"step": "third"}, ValueError, "'orb'"),
        ("gaussian_pyramid", 2, {"layout": "HWC"}, ValueError, "HWC"),
    ],
)
def test_bad_arguments(library, name, argument, keywords, error, shown):
    with pytest.raises(error, match=f"{name}: .*{shown}"):
        getattr(library, name)(np.ones((4, 5)), argument, **keywords)


def test_empty_arrays():
    assert clo.gaussian_filter(clo.zeros((0, 5)), 2).shape == (0, 5)
    assert [level.shape for level in clo.gaussian_pyramid(clo.zeros((0, 5)), 3)] == [(0, 5), (0, 3), (0, 2)]
