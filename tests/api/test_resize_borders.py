"""A roi that overhangs, a border value for each channel, and other libraries' constants."""

import cv2
import dask.array as da
import numpy as np
import pytest
from PIL import Image

import clarray_ops as clo
from clarray_ops.arguments.methods import MODES
from clarray_ops.testing import assert_matches_reference
from tests.kernels.checks import assert_same_bits
from tests.kernels.machines import forced

IMAGE = np.random.default_rng(0).integers(0, 256, (9, 14, 3), np.uint8)
ROI, MARGIN = np.array([(-11.5, 13), (3.25, 31)]), 40
HWC = {"layout": "HWC"}


@pytest.mark.parametrize("method", ["nearest", "cubic", "area"])
@pytest.mark.parametrize("mode", [mode for mode in MODES if mode != "renormalize"])
def test_an_overhang_sees_what_numpy_pads(mode, method):
    keywords, image = {"method": method, "antialias": True, **HWC}, IMAGE.astype("f8")
    padded = np.pad(image, [(MARGIN, MARGIN)] * 2 + [(0, 0)], mode)
    expected = clo.reference.resize(padded, (12, 17), roi=ROI + MARGIN, **keywords)
    found = clo.reference.resize(image, (12, 17), roi=ROI, mode=mode, **keywords)
    np.testing.assert_allclose(found, expected, atol=1e-12)
    assert_matches_reference(clo.resize, IMAGE, (12, 17), roi=ROI, mode=mode, **keywords)


def test_renormalize_repeats_the_value_at_the_edge():
    """Further out, what is left of a cubic would add up to nothing."""
    a, keywords = np.arange(40, dtype="f4") ** 2, {"method": "cubic", "antialias": True}
    found = clo.resize(clo.asarray(a), 200, roi=(-400.3, 399.7), **keywords).get()
    assert len(set(found[:100])) == len(set(found[110:])) == 1
    np.testing.assert_allclose(found[0], clo.reference.resize(a, 1, roi=(-2, 2), **keywords), rtol=1e-5)


@pytest.mark.parametrize("dtype", ["?", "u1", "i8", "f2"])
@pytest.mark.parametrize("kind", ["cpu", "gpu"])
def test_nearest_copies_bits_beside_the_constant(kind, dtype):
    a = (IMAGE.astype("i8") << 54 | 1 if dtype == "i8" else IMAGE % 7).astype(dtype)
    expected = np.pad(a, [(2, 0), (1, 300), (0, 0)], constant_values=5).repeat(2, 0)
    keywords = {"roi": [(-2, 9), (-1, 314)], "method": "nearest", "mode": "constant", "cval": 5, **HWC}
    with forced(kind, None):
        assert_same_bits(clo.resize(clo.asarray(a), expected.shape, **keywords).get(), expected)
    assert_same_bits(clo.reference.resize(a, expected.shape, **keywords), expected)


@pytest.mark.parametrize("method", ["nearest", "linear"])
@pytest.mark.parametrize("axes", [HWC, {"axes": (0, 1)}, {}, {"layout": "CHW"}], ids=str)
def test_each_channel_has_its_own_border_value(axes, method):
    a = IMAGE.transpose(2, 0, 1) if axes.get("layout") == "CHW" else IMAGE
    size, roi = ((12, 17), ROI) if axes else ((12, 17, 3), [*ROI, (0, 3)])
    keywords = {"roi": roi, "method": method, "mode": "constant", "cval": (10, 20, 300), **axes}
    found = clo.resize(clo.asarray(a), size, **keywords).get()
    assert (found[0, 0] if a is IMAGE else found[:, 0, 0]).tolist() == [10, 20, 255]
    assert_matches_reference(clo.resize, a, size, **keywords)
    assert_same_bits(clo.fuse(lambda x: clo.resize(x, size, **keywords) + 0)(clo.asarray(a)).get(), found)


@pytest.mark.parametrize("method", ["nearest", "cubic"])
@pytest.mark.parametrize("mode", MODES)
def test_chunks_of_an_overhang(mode, method):
    keywords = {"roi": ROI, "method": method, "mode": mode, "cval": (1, 2, 2), "dtype": "f8", **HWC}
    with clo.config_context(backend="numpy"):
        found = clo.resize(da.from_array(IMAGE, (2, 3, 2)), (25, 30), **keywords).compute(scheduler="sync")
    np.testing.assert_allclose(found, clo.reference.resize(IMAGE, (25, 30), **keywords), atol=1e-12)


@pytest.mark.parametrize("number", range(7))
def test_opencvs_constants(number):
    (name,) = [
        name
        for name in dir(cv2)
        if getattr(cv2, name) == number and name.startswith("INTER_") and "BITS" not in name
    ]
    found = clo.reference.resize(IMAGE, (5, 20), method=number, compat="opencv", **HWC)
    assert_same_bits(found, clo.reference.resize(IMAGE, (5, 20), method=name, compat="opencv", **HWC))


@pytest.mark.parametrize("method", Image.Resampling, ids=lambda method: method.name)
def test_pillows_constants(method):
    found = clo.reference.resize(IMAGE, (5, 20), method=int(method), compat="pillow", **HWC)
    assert_same_bits(found, clo.reference.resize(IMAGE, (5, 20), method=method.name, compat="pillow", **HWC))


@pytest.mark.parametrize(
    ("keywords", "error", "message"),
    [
        ({"method": 2}, TypeError, "one filter to OpenCV and another to Pillow"),
        ({"method": 2, "compat": "torch"}, TypeError, "compat='opencv' or compat='pillow'"),
        ({"method": 6, "compat": "pillow12"}, ValueError, r"5 \(hamming\), not 6"),
        ({"method": True, "compat": "opencv"}, TypeError, "method must be one of"),
        ({"roi": ROI, "compat": "pillow"}, ValueError, "nothing past the image"),
        ({"roi": [(0, 2e6), (0, 5)]}, ValueError, "roi needs -1048576 <= lo < hi <= 1048585"),
        ({"mode": "constant", "cval": (1, 2)}, ValueError, "cval has 2 values, .* 3 channels along axis 2"),
    ],
    ids=str,
)
def test_refusals(keywords, error, message):
    for function, a in (clo.resize, clo.asarray(IMAGE)), (clo.reference.resize, IMAGE):
        with pytest.raises(error, match=message):
            function(a, (5, 20), **keywords, **HWC)
