"""`peak_local_max` against scikit-image."""

import numpy as np
import pytest
import scipy.ndimage as ndi
from hypothesis import given
from hypothesis import strategies as st
from skimage.feature import peak_local_max as theirs

import clarray_ops as clo
from clarray_ops.reference import segmentation as reference
from clarray_ops.segmentation import peak_local_max
from tests.api.support import counting
from tests.kernels.machines import forced
from tests.segmentation.terrains import KINDS, assert_same, fewer, generators, shapes, turned

OPTIONS = st.fixed_dictionaries(
    {"min_distance": st.integers(1, 5), "exclude_border": st.sampled_from([False, True, 1])},
    optional={
        "threshold_abs": st.sampled_from([-1, 0, 1.5]),
        "threshold_rel": st.just(0.5),
        "num_peaks": st.sampled_from([20, 3, 0]),
        "num_peaks_per_label": st.sampled_from([2, 0]),
        "p_norm": st.sampled_from([1, 2, 1.5, 3]),
    },
)


def drawn(rng, shape, options):
    image = ndi.maximum_filter(rng.integers(0, rng.choice([1, 2, 5, 200]), shape), rng.choice([1, 3]))
    labels = ndi.median_filter(rng.integers(-1, 5, shape, np.int32), rng.choice([1, 3, 7]))
    footprint = rng.random(rng.integers(1, 4, len(shape))) < 0.7
    footprint.flat[0] = True
    more = {
        "labels": labels if rng.integers(2) else None,
        "footprint": None if rng.integers(3) else footprint,
    }
    image = image.astype(np.float32)
    return image, options | more, theirs(image, **options, **more).reshape(-1, len(shape))


@given(generators, shapes(1, 2, 3), OPTIONS)
def test_the_reference_equals_scikit_image(rng, shape, options):
    image, options, expected = drawn(rng, shape, options)
    assert_same(reference.peak_local_max(image, **options), expected)


@KINDS
@pytest.mark.parametrize("rank", [2, 3])
@pytest.mark.one_in(2)
@fewer
@given(data=st.data())
def test_so_does_the_device(kind, rank, data):
    image, options, expected = drawn(*map(data.draw, (generators, shapes(rank), OPTIONS)))
    with forced(kind, None):
        assert_same(
            peak_local_max(turned(image), **options | {"labels": turned(options["labels"])}), expected
        )


@KINDS
@pytest.mark.parametrize("p_norm", [2, np.inf])
def test_a_wide_plateau_is_thinned_on_the_device(kind, p_norm):
    image = np.pad(np.ones((20, 45), np.float32), 3)
    with forced(kind, None), counting() as rise:
        found = peak_local_max(clo.asarray(image), 3, p_norm=p_norm)
    assert rise["bytes_to_host"] < image.sum()  # a flag for each of many small batches
    assert_same(found, theirs(image, 3, p_norm=p_norm))


@pytest.mark.parametrize(
    ("dtype", "peak", "threshold"),
    [
        ("f4", 0.1, 0.1), ("f4", 0.1, np.float64(0.1)), ("f4", 0.1, np.nan), ("u1", 3, 2.5), ("u1", 3, -7),
        ("u1", 255, 300), ("u1", 3, np.nan),
    ],
)  # fmt: skip
def test_a_threshold_is_compared_as_by_numpy_without_float64(dtype, peak, threshold):
    image = np.array([[0, 0, 0, peak, 0]], dtype)
    options = {"threshold_abs": threshold, "exclude_border": False}
    with forced("cpu", None, float64=False):
        assert_same(peak_local_max(clo.asarray(image), **options), theirs(image, **options))


@KINDS
def test_a_wide_window_reaches_the_far_corner_of_a_label(kind):
    image = np.random.default_rng(0).permutation(13 * 25).reshape(13, 25).astype(np.float32)
    labels = np.arange(13, dtype=np.int32)[:, None] // 3 * 7 + np.arange(25, dtype=np.int32) // 4
    options = {"footprint": np.ones((23, 25), bool), "exclude_border": False, "labels": labels}
    with forced(kind, None):
        assert_same(peak_local_max(clo.asarray(image), **options), theirs(image, **options))


def test_labels_may_be_huge():
    image, labels = (
        np.array([[1, 2, 3, 1, 9, 5, 4]], "f4"),
        np.array([[2**62, 2**62, 7, 7, -3, 2**40, 2**40]]),
    )
    assert peak_local_max(clo.asarray(image), exclude_border=False, labels=labels)[:, 1].tolist() == [2, 5, 1]


@pytest.mark.parametrize("labels", [None, np.ones((1, 7), np.int32)])
def test_nothing_beside_a_nan_is_a_peak(labels):
    image = np.array([[0, 5, np.nan, 0, 0, 3, 1]], np.float32)
    for function in (peak_local_max, reference.peak_local_max):
        assert_same(function(image, threshold_abs=0, exclude_border=False, labels=labels), np.array([[0, 5]]))


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"min_distance": -1}, ValueError), ({"min_distance": 1.5}, TypeError),
        ({"exclude_border": (1,)}, ValueError), ({"exclude_border": [1, 1]}, TypeError),
        ({"labels": np.ones((3, 4))}, TypeError), ({"footprint": np.zeros((3, 3))}, ValueError),
        ({"footprint": np.ones(3)}, RuntimeError),
    ],
)  # fmt: skip
@pytest.mark.filterwarnings("ignore:When min_distance")
def test_refusals_have_scikit_images_classes(options, error):
    for function in (peak_local_max, reference.peak_local_max, theirs):
        with pytest.raises(error):
            function(np.zeros((3, 4), np.float32), **options)
