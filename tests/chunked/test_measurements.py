"""Measurements across chunks."""

import dask
import dask.array as da
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import clarray_ops as clo
from clarray_ops import ndimage
from tests.api.support import counting
from tests.chunked.support import chunkings, computed, never, on_device
from tests.kernels.machines import forced
from tests.ndimage.labelled import SUMS, patches
from tests.segmentation.test_properties import PLANAR

SHAPE = 23, 30
LABELS = patches(SHAPE, 9)
DATA = np.random.default_rng(0).integers(0, 50, SHAPE)
fewer = settings(max_examples=max(settings().max_examples // 10, 2))


def lazily(function, *args, **keywords):
    with dask.config.set(scheduler=never):
        return function(*args, **keywords)


@pytest.mark.parametrize("name", [*SUMS, "minimum", "maximum_position", "extrema"])
@pytest.mark.parametrize("data", [np.where(DATA, DATA, np.nan), DATA + 2**60], ids=["floats", "integers"])
@fewer
@given(
    chunks=st.tuples(chunkings(SHAPE), chunkings(SHAPE)),
    index=st.sampled_from([None, 2, range(12), [[3, 77], [3, 0]]]),
)
def test_as_whole(name, data, chunks, index):
    function = getattr(ndimage, name)
    with clo.config_context(backend="numpy"):
        lazy = lazily(function, *map(da.from_array, (data, LABELS), chunks), index)
        expected = function(data, LABELS, index)
    for ours, theirs in zip(*[x if name == "extrema" else [x] for x in (lazy, expected)], strict=True):
        assert_allclose(computed(ours), np.reshape(theirs, ours.shape), rtol=1e-12, strict=True)


def test_chunks_on_a_device_with_broadcast_labels_and_a_lazy_index():
    data, index = DATA.astype("f4"), np.array([4, 1, 90])
    lazy = lazily(ndimage.extrema, on_device(data, (12, 16)), LABELS[3], da.from_array(index, 2))
    for ours, theirs in zip(lazy, clo.reference.ndimage.extrema(data, LABELS[3], index), strict=True):
        np.testing.assert_array_equal(computed(ours, clo.Array), theirs)


@pytest.mark.parametrize(("kind", "offset"), [("gpu", 2.0**38), ("cpu", 2.0**38), ("gpu", -(2**62))])
def test_the_variance_of_values_far_from_zero(kind, offset):
    lazy = lazily(ndimage.variance, on_device(DATA + offset, 7), LABELS, range(1, 4))
    with forced(kind, None), dask.config.set(scheduler="sync"):
        assert_allclose(lazy.compute().get(), [DATA[k == LABELS].var() for k in (1, 2, 3)], rtol=1e-11)


@pytest.mark.parametrize(
    ("labels", "index"),
    [
        (LABELS.astype("u1"), range(1, 5000)),
        (LABELS - 3, np.arange(5000)[::-1] / 2 - 9),
        (np.where(LABELS == 2, np.nan, LABELS / 2), da.arange(5000, chunks=999) % 2500),
    ],
    ids=["range", "list", "lazy"],
)
def test_a_chunk_does_not_pay_for_a_long_index(labels, index):
    data = DATA.astype("f4")
    lazy = lazily(ndimage.maximum, on_device(data, ((12, 0, 11), 16)), on_device(labels, 12), index)
    with counting() as rise:
        found = computed(lazy, clo.Array)
    assert rise["bytes_to_host"] < 16 * found.size  # which each chunk's whole table would have
    np.testing.assert_array_equal(found, clo.reference.ndimage.maximum(data, labels, np.asarray(index)))


def test_a_table_is_lazy_even_if_it_does_not_read_its_lazy_intensities():
    lazy = lazily(clo.segmentation.regionprops_table, LABELS, da.ones((*SHAPE, 2), chunks=16), ["area"])
    assert lazy.compute()["area"].tolist() == [n for n in np.bincount(LABELS.ravel())[1:] if n]


def test_an_empty_region_is_an_error_when_it_is_computed():
    lazy = lazily(ndimage.minimum, da.from_array(DATA, 9), LABELS, 77)
    with pytest.raises(ValueError, match="no element"):
        lazy.compute()


def test_histograms():
    lazy = lazily(ndimage.histogram, da.from_array(DATA, 9), 5, 45, 4, da.from_array(LABELS, 7), [2, 77])
    assert computed(lazy).tolist() == [np.histogram(DATA[LABELS == 2], 4, (5, 45))[0].tolist(), [0] * 4]


@fewer
@given(chunks=chunkings(SHAPE), scale=st.sampled_from([0, 1, 7001]))
def test_objects(chunks, scale):
    labels, intensity = LABELS * scale, np.stack([DATA, DATA % 7 + 1], -1).astype("u1")
    lazy, table = da.from_array(labels, chunks), clo.segmentation.regionprops_table
    with clo.config_context(backend="numpy"):
        assert lazily(ndimage.find_objects, lazy).compute() == ndimage.find_objects(labels)
        found = lazily(table, lazy, da.from_array(intensity, 11), PLANAR).compute()
        expected = table(labels, intensity, PLANAR)
    assert list(found) == list(expected)
    for key, column in expected.items():
        assert_allclose(found[key], column, rtol=1e-12, err_msg=key, strict=True)
