"""Colours are never taken for space: a call says which axes it means, or the image does."""

import re

import dask.array as da
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy import ndimage

import clarray_ops as clo
from clarray_ops import reference
from clarray_ops.arguments.compat import NAMES
from tests.reference.data import noise

Q = clo.quantized.Params(0.5, 3)
# Each takes a library, the data and more keywords, and gives one array.
ALIKE = {
    "resize": lambda lib, a, **more: lib.resize(a, scale=0.5, **more),
    "quantized.resize": lambda lib, a, **more: lib.quantized.resize(a, scale=0.5, q=Q, **more),
    "gaussian_filter": lambda lib, a, **more: lib.gaussian_filter(a, 1, **more),
    "gaussian_pyramid": lambda lib, a, **more: lib.gaussian_pyramid(a, 2, **more)[1],
}
every_call = pytest.mark.parametrize("name", ALIKE)
both_libraries = pytest.mark.parametrize("library", [clo, reference], ids=["ours", "reference"])
SPELLINGS = {
    (8, 10, 3): 'layout="HWC"',
    (8, 10, 1): 'layout="HWC"',
    (2, 3, 4): 'layout="HWC"',
    (4, 8, 10): 'layout="CHW"',
    (3, 2, 10): 'layout="CHW"',
    (8, 2, 10): 'layout="NCW"',
    (6, 8, 10, 4): 'layout="NHWC"',
    (2, 3, 8, 10): 'layout="NCHW"',
    (2, 6, 8, 10): 'layout="NHWC" or layout="NCHW" or layout="CDHW"',
    (6, 6, 6, 6, 3): 'layout="NDHWC"',
    (6, 1, 6, 6, 6): 'layout="NCDHW"',
    (2, 5, 5, 5, 5, 3): "axes=(1, 2, 3, 4)",
}
RGB = noise((8, 10, 3), "u1")
IMAGE = Image.fromarray(RGB)


def asking(name, shape=RGB.shape):
    spellings = map(re.escape, [f" {SPELLINGS[shape]} to", f"axes={tuple(range(len(shape)))} for a volume"])
    return pytest.raises(ValueError, match=f"^{name}: .*{re.escape(str(shape))}.*{'.*'.join(spellings)}")


@every_call
@pytest.mark.parametrize("shape", SPELLINGS, ids=str)
def test_an_array_that_may_hold_colours_is_refused_with_both_spellings(name, shape):
    a = np.ones(shape, np.uint8)
    for library, data in [(clo, a), (clo, clo.asarray(a)), (reference, a)]:
        with asking(name, shape):
            ALIKE[name](library, data)


@pytest.mark.parametrize("shape", SPELLINGS, ids=str)
def test_every_spelling_that_is_shown_works(shape):
    a = np.ones(shape, np.uint8)
    with pytest.raises(ValueError, match="may count colours") as caught:
        reference.resize(a, scale=2)
    *keeping, volume = [
        eval(f"dict({x})") for x in re.findall(r'layout="\w+"|axes=\(.*?\)', str(caught.value))
    ]
    axis = int(re.search(r"axis (\d)", str(caught.value))[1])
    assert {reference.resize(a, scale=2, **keywords).shape[axis] for keywords in keeping} == {shape[axis]}
    assert reference.resize(a, scale=2, **volume).shape == tuple(2 * n for n in shape)


@pytest.mark.parametrize(
    ("name", "keywords"), [("resize", {"scale": 0.5}), ("gaussian_filter", {"sigma": 1})]
)
def test_dask_and_explain_ask_too(name, keywords):
    with asking(name):
        getattr(clo, name)(da.from_array(RGB, 4), **keywords)
    with asking(name):
        clo.explain(getattr(clo, name), clo.ArraySpec(RGB.shape, "u1"), **keywords)


@pytest.mark.parametrize("compat", NAMES)
def test_so_does_every_other_library(compat):
    with asking("resize"):
        clo.resize(RGB, scale=0.5, compat=compat)


@pytest.mark.parametrize("make", [np.float32, np.array, clo.asarray])
def test_one_number_of_any_type_is_one_number(make):
    with asking("resize"):
        clo.resize(RGB, scale=make(0.5))
    with asking("gaussian_filter"):
        clo.gaussian_filter(RGB, make(0.5))


@every_call
def test_a_function_that_was_fused_for_a_volume_still_asks(name):
    fused, volume = clo.fuse(lambda a: ALIKE[name](clo, a)), clo.asarray(noise((8, 10, 6), "u1"))
    assert_array_equal(fused(volume).get(), ALIKE[name](clo, volume).get())
    with asking(name):
        fused(clo.asarray(RGB))


@every_call
@pytest.mark.parametrize("shape", [(5, 5, 5), (6, 5, 2, 7), (3, 4), (2,)], ids=str)
def test_a_volume_a_plane_and_a_signal_need_no_axes(name, shape):
    a = noise(shape, "u1")
    assert_array_equal(ALIKE[name](clo, a), ALIKE[name](clo, a, axes=range(a.ndim)), strict=True)


@both_libraries
def test_an_entry_for_every_axis_says_enough(library):
    for a in (RGB, IMAGE):
        halved = library.resize(RGB, (4, 5), layout="HWC")
        assert_array_equal(library.resize(a, (4, 5, 3)), halved)
        assert_array_equal(library.resize(a, scale=(0.5, 0.5, 1)), halved)
        assert_array_equal(library.resize(a, scale=np.array([0.5, 0.5, 1])), halved)
        assert_array_equal(library.resize(a, (4, 5, 3), roi=((0, 8), (0, 10), (0, 3))), halved)
        assert library.resize(a, scale=(0.5, 0.5, 2)).shape == (4, 5, 6)
        for sigma in [(1, 1, 0), (1, 1, 1)]:
            found, expected = library.gaussian_filter(a, sigma, dtype="f8"), RGB.astype("f8")
            assert_allclose(found, ndimage.gaussian_filter(expected, sigma), rtol=0, atol=27 * 255 * 2.0**-52)


@every_call
@both_libraries
@pytest.mark.parametrize("mode", ["RGB", "RGBA", "LA", "CMYK"])
def test_a_pillow_image_keeps_its_colours(name, library, mode):
    colour = (200, 10, 90, 255)[: len(mode)]
    found = ALIKE[name](library, Image.new(mode, (10, 8), colour))
    assert found.shape[-1] == len(mode)
    assert (found == colour).all()
    image = IMAGE.convert(mode)
    assert_array_equal(ALIKE[name](library, image), ALIKE[name](library, np.asarray(image), layout="HWC"))


@both_libraries
def test_a_pillow_image_takes_entries_for_its_height_and_width(library):
    calls = [
        lambda a, **more: library.resize(a, (5, 7), **more),
        lambda a, **more: library.resize(a, (5, 7), roi=((1, 6), (0.5, 9)), **more),
        lambda a, **more: library.resize(a, scale=(0.5, 2), compat="opencv", **more),
        lambda a, **more: library.gaussian_filter(a, (1, 0.5), **more),
        lambda a, **more: library.resize_batch([a, a], (5, 7), **more),
        lambda a, **more: library.resize_batch([RGB[1:], a], (5, 7), fit="contain", **more),
    ]
    for call in calls:
        assert_array_equal(call(IMAGE), call(RGB, layout="HWC"), strict=True)


@every_call
def test_the_callers_axes_outrank_a_pillow_images(name):
    for keywords in ({"axes": 1}, {"axes": (0, 1, 2)}, {"layout": "NWC"}):
        assert_array_equal(
            ALIKE[name](clo, IMAGE, **keywords), ALIKE[name](clo, RGB, **keywords), strict=True
        )


@every_call
def test_a_fused_function_sees_a_pillow_images_layout(name):
    fused, one = clo.fuse(lambda a, k: ALIKE[name](clo, a) // k), clo.asarray(np.uint8([1]))
    for image in (IMAGE, IMAGE.rotate(180)):
        expected = ALIKE[name](clo, np.asarray(image), layout="HWC")
        assert_array_equal(fused(image, 1), expected, strict=True)
        assert_array_equal(fused(image, one).get(), expected, strict=True)


def test_explain_and_the_assertions_see_it_too():
    assert clo.explain(clo.resize, IMAGE, scale=0.5).shape == (4, 5, 3)
    clo.testing.assert_matches_reference(clo.resize, IMAGE, (5, 7))
    clo.testing.assert_matches_reference(clo.quantized.resize, IMAGE, scale=0.5, q=Q)
    clo.testing.assert_matches_reference(clo.resize_batch, [IMAGE], (5, 7))
    clo.testing.assert_matches_reference(clo.gaussian_filter, IMAGE, 1)
    clo.testing.assert_matches_reference(clo.gaussian_pyramid, IMAGE, 2)


def test_a_batch_of_grey_and_colour_images_names_the_odd_one():
    for images in ([IMAGE, IMAGE.convert("L")], [IMAGE.convert("L"), IMAGE]):
        with pytest.raises(ValueError, match=r"image 1 has shape .* same channels"):
            clo.resize_batch(images, (5, 7))


@every_call
@both_libraries
def test_the_signed_bytes_of_lab_are_not_mixed(name, library):
    with pytest.raises(ValueError, match=r"'LAB' keeps signed values .* use \.convert"):
        ALIKE[name](library, Image.new("LAB", (10, 8)))


def test_a_list_of_images_with_a_palette_is_not_mixed():
    with pytest.raises(ValueError, match="palette"):
        clo.resize([IMAGE.convert("P")] * 2, (5, 7), layout="NHW")


@pytest.mark.parametrize("layout", ["CHW", "NCHW", "HWC", "NHWC"])
@pytest.mark.parametrize("lengths", [(13, 10), (8, 17)], ids=str)
def test_another_library_does_not_take_colours_for_the_axis_that_stays(layout, lengths):
    """OpenCV rounds a height otherwise than a width."""
    a = noise([{"N": 2, "C": 3, "H": 8, "W": 10}[letter] for letter in layout], "u1")
    expected = reference.resize(a, lengths, layout=layout, compat="opencv")
    assert_array_equal(reference.resize(a, expected.shape, compat="opencv"), expected)


@settings(max_examples=300)
@given(st.data())
def test_drawn_calls_of_a_colour_image_are_valid(data):
    _, (a, *args), keywords = data.draw(clo.testing.resize_calls("f4", (5, 6, 3)))
    assert reference.resize(a.get(), *args, **keywords).ndim == 3
