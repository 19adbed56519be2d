"""The device equals the reference, which equals scikit-image unless markers tie."""

import numpy as np
import pytest
import scipy.ndimage as ndi
import skimage
from hypothesis import given
from hypothesis import strategies as st

import clarray_ops as clo
from clarray_ops.reference import segmentation as reference
from clarray_ops.segmentation import watershed
from tests.kernels.machines import forced
from tests.segmentation.terrains import KINDS, assert_same, fewer, generators, shapes, snake, turned

theirs = skimage.segmentation.watershed


def terrain(rng, shape, levels):
    """With plateaus, but no two markers at one height."""
    image = rng.integers(0, levels, shape).astype(np.float32)
    markers = (rng.random(shape) < rng.choice([0.01, 0.2])) * rng.integers(-1, 5, shape, np.int32)
    image[markers != 0] += rng.permutation(np.count_nonzero(markers)) / np.float32(4096)
    return image, markers, rng.random(shape) < 0.85 if rng.integers(2) else None


@fewer
@given(generators, shapes(1, 2, 3, 4), st.sampled_from([1, 3, 50]), st.booleans())
def test_the_reference_equals_scikit_image(rng, shape, levels, lines):
    image, markers, mask = terrain(rng, shape, levels)
    footprint = rng.random((3,) * len(shape)) < 0.6
    footprint[(1,) * len(shape)] = True
    for connectivity in (1, len(shape), footprint):
        options = {"connectivity": connectivity, "mask": mask, "watershed_line": lines}
        if not lines or image.size < 60 or levels > 3:  # its queue grows without bound on plateaus
            assert_same(reference.watershed(image, markers, **options), theirs(image, markers, **options))


@pytest.mark.parametrize(("kind", "variant"), [("gpu", None), ("gpu", "direct"), ("cpu", None)])
@pytest.mark.parametrize(("ranks", "connectivity"), [((1, 2), 1), ((4,), 3)], ids=["cross", "many"])
@pytest.mark.one_in(2)
@fewer
@given(data=st.data())
def test_every_variant_equals_the_reference(kind, variant, ranks, connectivity, data):
    rng, shape = data.draw(generators), data.draw(shapes(*ranks))
    image, markers, mask = terrain(rng, shape if len(shape) < 4 else np.add(shape, 1), rng.choice([1, 3, 50]))
    image, lines = np.floor(image), data.draw(st.booleans())
    with forced(kind, variant):
        found = watershed(
            turned(image), turned(markers), connectivity, mask=turned(mask), watershed_line=lines
        )
    assert_same(found, reference.watershed(image, markers, connectivity, mask=mask, watershed_line=lines))


@KINDS
def test_a_lopsided_footprint_with_an_offset(kind):
    image, markers, _ = terrain(np.random.default_rng(1), (21, 23), 5)
    centred = np.zeros((3, 5), bool)
    centred[1:, 1:] = footprint = np.array([[1, 1, 0, 1], [0, 1, 1, 0]], bool)
    with forced(kind, None):
        assert_same(watershed(turned(image), markers, footprint, (0, 1)), theirs(image, markers, centred))


@fewer
@given(generators, shapes(1, 2, 3), st.sampled_from([None, 1, 5, 40, 10_000]))
def test_markers_from_minima_or_a_number(rng, shape, markers):
    image, mask = rng.permutation(np.prod(shape)).reshape(shape).astype(np.float32), rng.random(shape) < 0.9
    mask.flat[0] = True
    assert_same(reference.watershed(image, markers, mask=mask), theirs(image, markers, mask=mask))


@pytest.mark.parametrize("markers", [None, 12])
def test_the_device_makes_those_markers_too(markers):
    image, mask = np.random.default_rng(0).random((2, 19, 23), np.float32)
    assert_same(watershed(turned(image), markers, mask=mask < 0.9), theirs(image, markers, mask=mask < 0.9))


@pytest.mark.parametrize("levels", [1, 3])
def test_minima_are_whole_plateaus(levels):
    image = np.random.default_rng(0).integers(0, levels, (19, 23)).astype(np.float32)
    minima = ndi.label(skimage.morphology.local_minima(image, connectivity=1))[0]
    assert_same(watershed(turned(image)), reference.watershed(image, minima))
    assert_same(reference.watershed(image), reference.watershed(image, minima))


@pytest.mark.parametrize(
    ("dtype", "values"),
    [
        ("f8", [-np.inf, -0.0, 0, 5e-324, np.inf, np.nan]),
        ("i8", [-(2**63), 2**60, 2**60 + 1, 2**63 - 1]),
        ("u4", [0, 2**32 - 2, 2**32 - 1]),
    ],
)
def test_extreme_heights_are_told_apart_and_flooded(dtype, values):
    rng = np.random.default_rng(0)
    ranks, (_, markers, _) = rng.integers(0, len(values), (17, 19)), terrain(rng, (17, 19), 2)
    image, mask = np.array(values, dtype)[ranks], rng.random(ranks.shape) < 0.8
    expected = reference.watershed(np.unique(image, return_inverse=True)[1], markers, mask=mask)
    assert_same(watershed(turned(image), markers, mask=mask), expected)


@KINDS
def test_a_winding_path_is_shared_evenly(kind):
    path, markers = snake(13, 21), np.zeros((13, 21), np.int32)
    markers[0, 0], markers[-1, -1] = 2, 1
    with forced(kind, None):
        found = watershed(clo.zeros(path.shape, "f4"), markers, mask=path).get()
    assert np.bincount(found[path]).tolist() == [0, 76, 77]  # the first marker wins the middle


@KINDS
def test_histories_that_differ_only_far_back(kind):
    ramp, markers = np.indices((90, 20), np.float32).sum(axis=0), np.zeros((90, 20), np.int32)
    markers[0, 0], markers[9, 3] = 1, 2
    with forced(kind, None):
        assert_same(watershed(clo.asarray(ramp), markers), theirs(ramp, markers))
    assert_same(reference.watershed(ramp, markers), theirs(ramp, markers))


def blobs(shape, sigma):
    mask = ndi.gaussian_filter(np.random.default_rng(0).random(shape), sigma) > 0.505
    distances, markers = ndi.distance_transform_edt(mask).astype(np.float32), np.zeros(shape, np.int32)
    points = skimage.feature.peak_local_max(distances, 3)
    markers[*points.T] = np.arange(len(points)) + 1
    return -distances, markers, mask


def coins(gradient):
    image = skimage.data.coins()
    markers = np.select([image < 30, image > 150], [1, 2]).astype(np.int32)
    return gradient(image).astype(np.float32), markers, np.ones(image.shape, bool)


@pytest.mark.large
@pytest.mark.parametrize(
    "make",
    [
        lambda: blobs((400, 500), 6),
        lambda: blobs((40, 60, 70), 3),
        lambda: coins(skimage.filters.sobel),
        lambda: coins(lambda x: ndi.morphological_gradient(x, 3)),
    ],
    ids=["blobs", "a volume", "coins", "plateaus"],
)
def test_real_images_agree_with_scikit_image(make):
    image, markers, mask = make()
    agrees = watershed(clo.asarray(image), markers, mask=mask).get() == theirs(image, markers, mask=mask)
    assert agrees[mask].mean() > 0.998


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"compactness": 0.1}, ValueError, "there is the classic watershed"),
        ({"mask": np.ones(3, bool)}, ValueError, "same shape"),
        ({"markers": np.ones((3, 5), int)}, ValueError, "same shape"),
        ({"markers": np.ones((3, 4))}, TypeError, "integers"),
        ({"markers": 0}, ZeroDivisionError, "positive"),
        ({"markers": 2, "connectivity": np.ones((2, 2))}, ValueError, "odd"),
        ({"offset": (3, 0)}, ValueError, "index into"),
        ({"offset": (0, 1)}, ValueError, "the centre"),
    ],
)
def test_refusals(options, error, words):
    for function in (watershed, reference.watershed):
        with pytest.raises(error, match=f"^segmentation.watershed: .*{words}"):
            function(np.zeros((3, 4), np.float32), **options)


def test_scipys_watershed_is_a_visible_fallback():
    image, markers = np.array([0, 1, 9, 8, 8], np.uint8), np.array([1, 0, 0, 0, 2])
    with clo.config_context(backend="opencl"), pytest.raises(clo.UnsupportedError, match="no kernel"):
        clo.ndimage.watershed_ift(clo.asarray(image), markers)
    assert_same(clo.ndimage.watershed_ift(image, markers), ndi.watershed_ift(image, markers))
