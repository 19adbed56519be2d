"""Against the installed Pillow and OpenCV, on photographs and on noise."""

import functools

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from PIL import Image, ImageOps
from skimage import data

from tests.compat import libraries
from tests.compat.promises import Promise, calls, noise, promises_of
from tests.compat.support import assert_resizes_to, ours

PROMISES = promises_of("pillow", "opencv")
ON_BYTES = [promise for promise in PROMISES if promise.dtype == "uint8"]

lengths = st.integers(1, 129)
shapes = st.tuples(lengths, lengths)
channels = st.sampled_from([(), (3,), (4,)])
some = settings(max_examples=settings().max_examples // 4)


@functools.cache
def photograph(name):
    return getattr(data, name)()


def check(promise, a, **geometry):
    keywords = promise.keywords(**{"layout": "HWC"[: a.ndim], **geometry})
    expected = libraries.resize(a, **keywords)
    assert_resizes_to(expected, a, tolerance=promise.tolerance(a, expected.shape), **keywords)


@pytest.mark.parametrize("promise", PROMISES, ids=str)
def test_sizes_factors_and_boxes(promise):
    for a, keywords in calls(promise, 12):
        check(promise, a, **keywords)


@pytest.mark.parametrize("promise", ON_BYTES, ids=str)
@pytest.mark.parametrize(
    ("name", "new_shape"), [("astronaut", (224, 224)), ("chelsea", (97, 601)), ("camera", (640, 33))]
)
def test_photographs(promise, name, new_shape):
    check(promise, photograph(name), new_shape=new_shape)


@pytest.mark.parametrize("promise", ON_BYTES, ids=str)
@some
@given(shapes, shapes, channels)
def test_any_size(promise, shape, new_shape, channels):
    check(promise, noise(shape + channels, np.uint8), new_shape=new_shape)


@given(st.sampled_from([one for one in ON_BYTES if one.compat == "pillow"]), shapes, shapes, st.data())
def test_roi_is_pillows_box(promise, shape, new_shape, data):
    roi = [
        sorted(data.draw(st.sets(st.floats(0, n) | st.integers(0, n), min_size=2, max_size=2))) for n in shape
    ]
    assume(all(hi - lo > 1e-3 for lo, hi in roi))
    check(promise, noise((*shape, 3), np.uint8), new_shape=new_shape, roi=roi)


@pytest.mark.parametrize("promise", [one for one in ON_BYTES if one.compat == "pillow"], ids=str)
@pytest.mark.parametrize("new_shape", [(20, 30), (20, 17), (40, 50)], ids=["both", "one", "none"])
def test_whole_pixels_at_their_own_size(promise, new_shape):
    """Pillow crops if that is all there is to do, and otherwise filters the axes that have a box."""
    check(promise, noise((40, 50), np.uint8), new_shape=new_shape, roi=((5, 25), (7, 37)))
    check(promise, noise((20, 50), np.uint8), new_shape=new_shape)


@pytest.mark.parametrize("new_shape", [(39, 50), (30, 45), (29, 45), (39, 51), (40, 60), (41, 60)])
def test_pillows_order_of_passes_on_either_side_of_its_rule(new_shape):
    for roi in (None, ((0.5, 20), (3, 49.5))):
        check(
            Promise("pillow", "uint8", "LANCZOS", 0), noise((40, 50), np.uint8), new_shape=new_shape, roi=roi
        )


def test_a_weight_on_a_tie_is_rounded_as_in_pillow():
    check(Promise("pillow", "uint8", "MKS2021", 0), noise((129, 1500), np.uint8), new_shape=(256, 1500))


@pytest.mark.parametrize(("mode", "premultiplied"), [("RGBA", "RGBa"), ("LA", "La")])
def test_alpha_is_a_channel_unless_it_is_multiplied_in(mode, premultiplied):
    image = Image.fromarray(noise((37, 53, len(mode)), np.uint8))
    keywords = {"layout": "HWC", "method": "bicubic", "compat": "pillow"}
    apart = np.dstack([band.resize((31, 20)) for band in image.split()])
    assert_resizes_to(apart, np.asarray(image), (20, 31), **keywords)
    for result in ours(np.asarray(image.convert(premultiplied)), (20, 31), **keywords):
        restored = Image.frombytes(premultiplied, (31, 20), result.tobytes())
        assert_array_equal(restored.convert(mode), image.resize((31, 20)))


@given(shapes, st.tuples(lengths, st.integers(130, 200)), st.booleans(), channels)
def test_opencvs_area_is_exact_if_an_axis_grows(shape, new_shape, turned, channels):
    new_shape = new_shape[::-1] if turned else new_shape
    check(Promise("opencv", "uint8", "INTER_AREA", 0), noise(shape + channels, np.uint8), new_shape=new_shape)


@pytest.mark.parametrize("method", ["INTER_LINEAR", "INTER_LINEAR_EXACT", "INTER_AREA"])
@pytest.mark.parametrize("channels", [(), (2,), (3,), (4,), (5,)])
def test_opencv_rounds_a_half_size_by_the_channels_and_the_place(method, channels):
    promise = Promise("opencv", "uint8", method, 0)
    check(promise, noise((46, 70, *channels), np.uint8), new_shape=(23, 35))
    for shape in ((47, 71), (45, 71), (47, 70), (45, 69), (3, 3)):
        check(promise, noise(shape + channels, np.uint8), scale=(0.5, 0.5))


def test_opencv_drops_slivers_from_its_area():
    a = noise((2, 1920), np.float32)
    keywords = {"layout": "HW", "new_shape": (2, 1001), "method": "INTER_AREA", "compat": "opencv"}
    assert_resizes_to(libraries.resize(a, **keywords), a, tolerance=1e-3, **keywords)


@pytest.mark.parametrize("scale", [(1.01, 1.01), (1.01, 2.0)])
def test_opencv_ignores_factors_only_if_the_size_stays(scale):
    check(Promise("opencv", "uint8", "INTER_LINEAR", 0), noise((20, 30), np.uint8), scale=scale)


@pytest.mark.parametrize(
    ("keywords", "size"),
    [({"axes": 0}, (130, 451)), ({"axes": 1}, (300, 130)), ({"layout": "HNC"}, (130, 451))],
)
def test_opencv_tells_a_lone_height_from_a_lone_width(keywords, size):
    a = photograph("chelsea")
    expected = libraries.resize(a, new_shape=size, layout="HWC", method="INTER_LINEAR", compat="opencv")
    assert_resizes_to(expected, a, 130, compat="opencv", **keywords)


def test_pillows_fit_is_a_region():
    image = Image.fromarray(photograph("chelsea"))
    margin = (451 - 300) / 2
    keywords = {"layout": "HWC", "method": "bicubic", "roi": ((0, 300), (margin, 451 - margin))}
    expected = np.asarray(ImageOps.fit(image, (224, 224)))
    assert_resizes_to(expected, np.asarray(image), (224, 224), compat="pillow", **keywords)
