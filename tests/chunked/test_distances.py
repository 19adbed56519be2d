"""Distances across chunks."""

import dask
import dask.array as da
import numpy as np
import pytest
import scipy.ndimage
import skimage.segmentation
from dask.callbacks import Callback
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import clarray_ops as clo
from tests.chunked.support import chunkings, computed, never, on_device
from tests.ndimage.sites import masks, spacings

edt = clo.ndimage.distance_transform_edt
fewer = settings(max_examples=settings().max_examples // 6)


@pytest.mark.parametrize(
    ("kind", "backend"), [(np.ndarray, "opencl"), (np.ndarray, "numpy"), (clo.Array, "opencl")]
)
@fewer
@given(
    data=st.data(), mask=masks(most=1500), flags=st.sampled_from([(True, True), (True, False), (False, True)])
)
def test_they_are_those_of_the_whole_array(kind, backend, data, mask, flags):
    """Small limits make thin slabs, and then several stages."""
    chunks, sampling = data.draw(chunkings(mask.shape)), data.draw(spacings(mask.ndim))
    limit = 32 * data.draw(st.sampled_from([max(mask.size // 9, 1), max(mask.size // 3, 1), 2**20]))
    with clo.config_context(backend=backend), dask.config.set({"array.chunk-size": limit}, scheduler=never):
        found = edt((da.from_array if kind is np.ndarray else on_device)(mask, chunks), sampling, *flags)
    expected = scipy.ndimage.distance_transform_edt(mask, sampling, *flags)
    for ours, theirs in zip(found, expected, strict=True) if all(flags) else [(found, expected)]:
        assert_array_equal(computed(ours, kind), theirs, strict=True)


@pytest.mark.parametrize("zeros", [[], [(0, 0, 0)], [(2, 11, 3), (0, 1, 16)]])
@pytest.mark.parametrize("backend", ["opencl", "numpy"])
def test_planes_that_are_too_large_for_a_task(zeros, backend):
    mask = np.ones((3, 12, 17), np.float32)
    for at in zeros:
        mask[at] = 0
    with clo.config_context(backend=backend), dask.config.set({"array.chunk-size": 32 * 60}):
        found = edt(da.from_array(mask, (2, 5, 6)), (2, 1, 0.5), return_indices=True)
        alone = edt(da.from_array(mask, (2, 5, 6)), (2, 1, 0.5), dtype=np.float32)
    distances, indices = scipy.ndimage.distance_transform_edt(mask, (2, 1, 0.5), return_indices=True)
    assert np.prod(found[0].chunksize) <= 60
    for ours, theirs in zip([*found, alone], [distances, indices, distances.astype(np.float32)], strict=True):
        assert_array_equal(computed(ours), theirs, strict=True)


@pytest.mark.parametrize("shape", [(), (0,), (3, 0)])
def test_no_axes_and_no_elements(shape):
    found = edt(da.ones(shape), return_indices=True)
    for ours, theirs in zip(found, edt(np.ones(shape), return_indices=True), strict=True):
        assert_array_equal(computed(ours), theirs, strict=True)


def test_small_chunks_stay_as_they_are():
    x = da.ones((70, 40), chunks=(25, 16))
    distances, indices = edt(x, return_indices=True)
    assert distances.chunks == indices.chunks[1:] == x.chunks


def test_less_than_the_input_is_ever_held():
    held = []

    def note(key, result, graph, state, worker):
        held.append(sum(getattr(x, "nbytes", 0) for x in state["cache"].values()))

    x = da.random.default_rng(0).integers(0, 50, (2048, 32, 32), np.uint8, chunks=(128, 16, 32))
    with dask.config.set({"array.chunk-size": 32 * 2**15}), Callback(posttask=note):
        total = edt(x).map_blocks(lambda d: np.sum(d**2, keepdims=True).round(), chunks=(1, 1, 1))
        total = total.compute(scheduler="sync").sum()
    assert total == np.sum(scipy.ndimage.distance_transform_edt(x.compute()) ** 2).round()
    assert max(held) < x.nbytes / 2


def test_on_a_cluster(tmp_path, device):
    mask = np.random.default_rng(0).random((100, 20, 30)) > 0.001
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": tmp_path}
    from distributed import Client, LocalCluster

    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, Client(cluster):
        found = computed(edt(on_device(mask, (40, 10, 30))), clo.Array)
    assert_array_equal(found, scipy.ndimage.distance_transform_edt(mask), strict=True)


@fewer
@given(data=st.data(), mask=masks(most=1500), distance=st.sampled_from([-1, 0, 1.5, 5, np.inf]))
def test_labels_expand_across_chunks(data, mask, distance):
    labels = np.arange(1, mask.size + 1, dtype=np.int32).reshape(mask.shape) * ~mask
    chunks, spacing = data.draw(chunkings(mask.shape)), data.draw(spacings(mask.ndim))
    found = clo.segmentation.expand_labels(da.from_array(labels, chunks), distance, spacing)
    expected = skimage.segmentation.expand_labels(labels, distance, spacing)
    assert_array_equal(computed(found), expected, strict=True)


def test_what_cannot_be_lazy_is_refused():
    x = da.ones((4, 4), chunks=2)
    for function in (clo.ndimage.distance_transform_cdt, clo.ndimage.distance_transform_bf):
        with pytest.raises(TypeError, match="without computing it"):
            function(x)
    with pytest.raises(TypeError, match="cannot fill"):
        edt(x, distances=np.zeros((4, 4)))
