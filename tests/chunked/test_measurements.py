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
from tests.chunked.support import chunkings, computed, never, on_device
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
