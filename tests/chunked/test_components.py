"""Objects that span chunks are numbered, filled and removed as in the whole array."""

import dask
import dask.array as da
import numpy as np
import pytest
import scipy.ndimage
import skimage
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import clarray_ops as clo
from clarray_ops import ndimage, segmentation
from tests.chunked.support import chunkings, computed, never, on_device
from tests.ndimage import masks


def chunked(data, values):
    return da.from_array(values, data.draw(chunkings(values.shape)))


@given(data=st.data())
def test_labels_have_the_numbers_of_the_whole(data):
    mask = data.draw(masks.masks(data.draw(masks.shapes())))
    structure = data.draw(masks.structures(mask.ndim))
    with dask.config.set(scheduler=never):
        labels, count = ndimage.label(chunked(data, mask), structure)
    expected, number = scipy.ndimage.label(mask, structure)
    assert_array_equal(computed(labels), expected, strict=True)
    assert count.compute() == number


def test_one_channel_is_numbered_as_by_scikit_image():
    image = np.arange(12).reshape(3, 4, 1) // 2
    assert_array_equal(computed(segmentation.label(da.from_array(image, 2))), skimage.measure.label(image))


@given(data=st.data())
def test_floods(data):
    mask, seeds = (data.draw(masks.masks(shape)) for shape in [data.draw(masks.shapes())] * 2)
    structure = data.draw(masks.structures(mask.ndim))
    structure.flat[structure.size // 2] = True
    with dask.config.set(scheduler=never):
        filled = ndimage.binary_fill_holes(chunked(data, mask), structure)
        reached = ndimage.binary_propagation(chunked(data, seeds), structure, chunked(data, mask))
    assert_array_equal(computed(filled), scipy.ndimage.binary_fill_holes(mask, structure), strict=True)
    assert_array_equal(computed(reached), scipy.ndimage.binary_propagation(seeds, structure, mask))


@given(data=st.data())
def test_scikit_images_functions(data):
    image = data.draw(masks.label_images(data.draw(masks.shapes((1, 2, 3))), "u1"))
    name, values, keywords = data.draw(
        st.sampled_from(
            [
                ("label", image, {"background": 2}),
                ("clear_border", image, {"bgval": 7}),
                ("find_boundaries", image, {"mode": "outer"}),
                ("remove_small_objects", image > 0, {"max_size": 9}),
                ("remove_small_holes", image > 0, {"max_size": 9, "connectivity": 2}),
            ]
        )
    )
    with dask.config.set(scheduler=never):
        lazy = getattr(segmentation, name)(chunked(data, values), **keywords)
    expected = getattr(clo.reference.segmentation, name)(values, **keywords)
    assert_array_equal(computed(lazy), expected, strict=True)


@pytest.mark.usefixtures("device")
@pytest.mark.parametrize("kind", [np.ndarray, clo.Array])
def test_on_the_device(kind):
    mask = (skimage.data.coins() > 110)[:301, :301] ^ masks.spiral(301)
    lazy = (on_device if kind is clo.Array else da.from_array)(mask, (130, 101))
    assert_array_equal(computed(ndimage.label(lazy)[0], kind), scipy.ndimage.label(mask)[0])
    assert_array_equal(computed(ndimage.binary_fill_holes(lazy), kind), scipy.ndimage.binary_fill_holes(mask))


@pytest.mark.parametrize("shape", [(), (0, 3)])
def test_odd_shapes(shape):
    labels, count = dask.compute(*ndimage.label(da.ones(shape)))
    assert_array_equal(labels, np.ones(shape, np.int32), strict=True)
    assert count == labels.size


def test_too_many_labels_are_an_error_of_the_computation():
    labels = ndimage.label(da.arange(600, chunks=100) % 2, output=np.uint8)[0]
    with pytest.raises(RuntimeError, match="holds 255 labels, not 300"):
        labels.compute()
