"""Labels of equal values, the removal of objects, outlines and thresholds, against scikit-image."""

import contextlib

import numpy as np
import pytest
import skimage
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import clarray_ops as clo
from clarray_ops import segmentation
from tests.kernels.machines import forced
from tests.ndimage import masks
from tests.ndimage.test_variants import KINDS, placed

pytestmark = pytest.mark.filterwarnings("ignore:.*Did you mean")


def check(data, theirs, image, machine=contextlib.nullcontext(), **keywords):  # noqa: B008
    expected = theirs(image, **keywords)
    source = placed(data, image, writable=True)
    with machine:
        result = getattr(segmentation, theirs.__name__)(source.device, **keywords)
    assert_array_equal(result.get(), expected, strict=True)
    assert_array_equal(source.written(), image)
    assert_array_equal(getattr(segmentation, theirs.__name__)(image, **keywords), expected, strict=True)


def drawn(data, dtypes, ranks=(1, 2, 2, 3)):
    image = data.draw(masks.label_images(data.draw(masks.shapes(ranks)), data.draw(st.sampled_from(dtypes))))
    return image, data.draw(st.integers(1, image.ndim))


@KINDS
@given(data=st.data())
def test_label(kind, data):
    image, connectivity = drawn(data, ["?", "u1", "i4", "i8", "f4"])
    keywords = {"background": data.draw(st.sampled_from([None, 1, 2, -1])), "connectivity": connectivity}
    check(data, skimage.measure.label, image, forced(kind, None), **keywords)
    count = segmentation.label(clo.asarray(image), return_num=True, **keywords)[1]
    assert count == skimage.measure.label(image, **keywords).max()


@KINDS
@pytest.mark.parametrize("name", ["remove_small_objects", "remove_small_holes"])
@given(data=st.data())
def test_removals(kind, name, data):
    image, connectivity = drawn(data, ["?", "?", "i4"])
    size = data.draw(st.sampled_from([1, 2, 5.5, 40, 300, 0, -1, 10**12]))
    theirs = getattr(skimage.morphology, name)
    check(data, theirs, image, forced(kind, None), connectivity=connectivity, max_size=size)


@KINDS
@given(data=st.data())
def test_clear_border(kind, data):
    image = drawn(data, ["?", "i4", "f4"])[0]
    keywords = {
        "buffer_size": data.draw(st.integers(0, min(*image.shape, 4) - 1)),
        "bgval": data.draw(st.sampled_from([0, 9])), "mask": data.draw(st.none() | masks.masks(image.shape)),
    }  # fmt: skip
    check(data, skimage.segmentation.clear_border, image, forced(kind, None), **keywords)


@pytest.mark.parametrize("mode", ["thick", "inner", "outer", "subpixel"])
@pytest.mark.one_in(2)
@given(data=st.data())
def test_find_boundaries(mode, data):
    image, connectivity = drawn(data, ["?", "i4"], (2, 3))
    keywords = {"connectivity": connectivity, "mode": mode, "background": data.draw(st.integers(0, 1))}
    check(data, skimage.segmentation.find_boundaries, image[:9, :9, ...][..., :9], **keywords)


@pytest.mark.parametrize(
    "made",
    [
        lambda x: x, lambda x: x / 255, lambda x: (x / 7).astype("f4"), lambda x: x.astype("u2") * 200 + 9,
        lambda x: (x - 128).astype("i1"), lambda x: x.astype("i4") * 9000 - 10**6, lambda x: x * 0 + 5,
    ],
)  # fmt: skip
def test_threshold_otsu(made):
    for picture in (skimage.data.coins(), skimage.data.camera()[::-2], skimage.data.text()):
        image = made(picture)
        for nbins in (256, 50):
            expected = skimage.filters.threshold_otsu(image, nbins)
            assert_array_equal(segmentation.threshold_otsu(clo.asarray(image), nbins), expected, strict=True)


def test_threshold_otsu_of_a_histogram_and_of_wide_integers():
    counts, centres = skimage.exposure.histogram(skimage.data.coins(), source_range="dtype")
    assert segmentation.threshold_otsu(hist=clo.asarray(counts)) == 107
    assert segmentation.threshold_otsu(hist=(counts, centres / 2)) == 53.5
    assert segmentation.threshold_otsu(clo.asarray(np.array([1, 2**40, 2**63 + 1, 2**63 + 9], "u8"))) == 2**40


def test_threshold_otsu_of_a_mask_needs_no_float64():
    mask = np.arange(9) > 2
    with forced("cpu", None, float64=False):
        assert segmentation.threshold_otsu(clo.asarray(mask)) == 1 / 512


def test_one_channel_is_numbered_by_columns():
    image = np.arange(6).reshape(2, 3, 1)
    assert_array_equal(
        segmentation.label(clo.asarray(image)).get(), skimage.measure.label(image), strict=True
    )


def test_64_bit_labels_are_exact_and_need_no_table_of_their_range():
    big = 2**62 + 1
    labels = clo.asarray([big, big, 0, big - 1, 0, 7, 7])
    assert segmentation.label(labels, background=big).tolist() == [0, 0, 1, 2, 3, 4, 4]
    assert segmentation.remove_small_objects(labels, max_size=1).tolist() == [big, big, 0, 0, 0, 7, 7]
    assert segmentation.clear_border(labels, bgval=big + 2)[-1].item() == big + 2
    assert segmentation.threshold_otsu(clo.asarray([1, 2, 3, 8, 9]) + big) == big + 3


@pytest.mark.parametrize("mode", ["inner", "outer"])
def test_boundaries_of_64_bit_labels_are_those_of_narrow_ones(mode):
    labels = np.pad(np.array([[1, 1, 1, 2]] * 3, "i4"), 2)
    wide = np.where(labels, labels.astype("i8") + 2**62, 0)
    for module in (segmentation, clo.reference.segmentation):
        assert_array_equal(
            module.find_boundaries(wide, mode=mode), skimage.segmentation.find_boundaries(labels, mode=mode)
        )


@pytest.mark.parametrize("mask", [None, np.array(True)])
def test_one_element_without_axes_has_no_border(mask):
    assert segmentation.clear_border(np.array(1), bgval=3, mask=mask) == 1


@pytest.mark.parametrize("name", ["remove_small_objects", "remove_small_holes", "clear_border"])
def test_out_may_be_the_input(name):
    mask = skimage.data.coins() > 110
    image = clo.asarray(mask)
    assert getattr(segmentation, name)(image, out=image) is image
    assert_array_equal(image.get(), getattr(clo.reference.segmentation, name)(mask))


def test_the_older_name_of_the_size_is_scikit_images():
    mask = skimage.data.coins() > 110
    with pytest.warns(FutureWarning, match="min_size"):
        results = [of.remove_small_objects(mask, 3) for of in (segmentation, skimage.morphology)]
    assert_array_equal(*results)


IMAGE = np.arange(12).reshape(3, 4)


@pytest.mark.parametrize(
    ("name", "image", "keywords", "error", "words"),
    [
        ("label", IMAGE, {"connectivity": 3}, ValueError, "connectivity"),
        ("remove_small_objects", IMAGE / 2, {}, TypeError, "bool or integer"),
        ("remove_small_objects", -IMAGE, {}, ValueError, "egative"),
        ("remove_small_objects", IMAGE, {"min_size": 2, "max_size": 3}, ValueError, "not both"),
        ("remove_small_holes", IMAGE > 0, {"out": IMAGE.copy()}, TypeError, "out must be bool"),
        ("clear_border", IMAGE, {"buffer_size": 3}, ValueError, "buffer_size"),
        ("clear_border", IMAGE, {"mask": IMAGE}, TypeError, "mask must be bool"),
        ("find_boundaries", IMAGE, {"mode": "thin"}, ValueError, "thick, inner"),
        ("threshold_otsu", None, {}, ValueError, "an image or a histogram"),
        ("threshold_otsu", np.array([1, np.nan]), {}, ValueError, "not finite"),
        ("threshold_otsu", None, {"hist": np.array([0, 4, 0])}, ValueError, "two bins"),
    ],
)
def test_refusals(name, image, keywords, error, words):
    for module in (segmentation, clo.reference.segmentation):
        with pytest.raises(error, match=f"^segmentation.{name}: .*{words}"):
            getattr(module, name)(image, **keywords)
