"""Filters, morphology and warps of Dask arrays: no seams, and no more read than a chunk needs."""

import dask
import dask.array as da
import numpy as np
import pytest
import scipy.ndimage
from hypothesis import given, settings
from hypothesis import strategies as st

import clarray_ops as clo
from clarray_ops import ndimage
from tests.chunked.support import chunkings, computed, never, noise, on_device
from tests.ndimage import calls

FAMILIES = {
    "correlations": calls.correlations("f4"),
    "derivatives": calls.derivatives("i2") | calls.gaussians("f8"),
    "boxes": calls.boxes("u1"),
    "grey morphology": calls.grey_morphology("u1") | calls.grey_morphology("f4", True),
    "ranks": calls.ranks("u2"),
    "binary morphology": calls.binary_morphology(),
    "warps": st.tuples(st.integers(0, 3), st.integers(1, 2)).flatmap(lambda x: calls.warps("f8", *x)),
    "multipliers": calls.multipliers("c16"),
}


@pytest.mark.parametrize("family", FAMILIES)
@settings(max_examples=settings().max_examples // 3)
@given(data=st.data())
def test_chunks_give_scipys_result_for_the_whole(family, data):
    call = data.draw(FAMILIES[family])
    keywords = dict(call.keywords)
    for key in keywords.keys() & {"mask", "coordinates"}:
        if keywords[key] is not None and data.draw(st.booleans()):
            keywords[key] = da.from_array(keywords[key], data.draw(chunkings(keywords[key].shape)))
    with clo.config_context(backend="numpy"), dask.config.set(scheduler=never):
        source = da.from_array(call.data, data.draw(chunkings(call.data.shape)))
        lazy = getattr(ndimage, call.name)(source, **keywords)
    call.check(computed(lazy))


CALLS = {
    "gaussian": lambda x: ndimage.gaussian_filter(x, 2, mode="wrap"),
    "median": lambda x: ndimage.median_filter(x, 5),
    "dilation": lambda x: ndimage.binary_dilation(x > 250, iterations=4),
    "rotate": lambda x: ndimage.rotate(x, 30, reshape=False),
    "far shift": lambda x: ndimage.shift(x, (300.5, -411.25), order=1, mode="mirror"),
    "cyclic shift": lambda x: ndimage.shift(x, (140.5, 170), order=1, mode="wrap"),
    "zoom": lambda x: ndimage.zoom(x, 1.5, mode="nearest"),
    "listed": lambda x: ndimage.map_coordinates(x, np.indices(x.shape)[::-1] + 0.5, order=1),
    "pyramid": lambda x: clo.gaussian_pyramid(x, 2)[-1],
}


@pytest.mark.parametrize("name", CALLS)
def test_a_chunk_reads_only_its_neighbourhood(name):
    a, read = noise((320, 320)), set()

    def noted(chunk, block_id):
        read.add(block_id)
        return chunk

    lazy = CALLS[name](da.from_array(a, 32).map_blocks(noted, meta=a[:0, :0]))
    found = lazy.blocks[4, 5].compute()
    assert 0 < len(read) <= 25
    place = da.core.slices_from_chunks(lazy.chunks)[4 * lazy.numblocks[1] + 5]
    np.testing.assert_allclose(found, CALLS[name](a)[place], atol=2e-3)


@pytest.mark.parametrize("name", CALLS)
def test_device_chunks_stay_on_the_device(name):
    a = noise((70, 70))
    with clo.config_context(backend="opencl"):
        found = computed(CALLS[name](on_device(a, (32, 41))), clo.Array)
        np.testing.assert_allclose(found, CALLS[name](clo.asarray(a)).get(), atol=2e-3)


def test_a_callback_gets_the_dask_array():
    a = noise((20, 30), "f8")
    lazy = ndimage.generic_gradient_magnitude(da.from_array(a, 8), ndimage.sobel)
    np.testing.assert_allclose(
        computed(lazy), scipy.ndimage.generic_gradient_magnitude(a, scipy.ndimage.sobel)
    )


@pytest.mark.parametrize("mode", ["constant", "nearest", "mirror", "reflect", "wrap", "grid-wrap"])
@pytest.mark.parametrize("order", [0, 1])
def test_points_far_from_the_origin(mode, order):
    """Each chunk of the result has its points on halves, somewhere within two lengths of the axis."""
    a = noise(4001)
    points = np.add.outer(np.arange(-8000, 12_000, 1000), np.arange(-100, 100) / 2).reshape(1, -1)
    with clo.config_context(backend="opencl"):
        lazy = ndimage.map_coordinates(da.from_array(a, 200), points.astype("f4"), order=order, mode=mode)
    np.testing.assert_allclose(
        computed(lazy), scipy.ndimage.map_coordinates(a, points, order=order, mode=mode), 1e-6
    )


def test_many_iterations():
    lazy = ndimage.binary_dilation(da.from_array(np.arange(5000) == 2000, 500), iterations=300)
    assert computed(lazy).sum() == 601
