"""Worker processes."""

import math
import os
import re
from unittest import mock

import dask
import dask.array as da
import numpy as np
import pyopencl as cl
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_array_equal

import clarray_ops as clo
from clarray_ops.runtime import devices, workers
from tests.api.support import python
from tests.chunked.support import assert_as_whole, computed, noise, on_device
from tests.tuning.devices import MockDevice


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0",
        local_directory=tmp_path_factory.mktemp("dask"),
    ) as cluster:  # fmt: skip
        yield cluster


@pytest.fixture
def client(cluster, device):
    with Client(cluster, set_as_default=False) as client, dask.config.set(scheduler=client.get):
        yield client


def test_each_worker_computes_on_a_device_of_its_own(client):
    a, launches = noise((40, 36)), clo.stats()["launches"]
    assert_as_whole(clo.gaussian_filter, da.from_array(a, (8, 18)), a, 1.5)
    assert clo.stats()["launches"] == launches
    reports = client.run(lambda: (os.getpid(), clo.stats()["launches"])).values()
    assert set(client.run(lambda: clo.__file__).values()) == {clo.__file__}
    assert len({os.getpid(), *(pid for pid, _ in reports)}) == 3
    assert all(count for _, count in reports)


def test_device_chunks_pass_between_workers(client):
    a, (first, second) = noise((40, 36)), client.nthreads()
    top = client.persist(on_device(a[:20], 20), workers=[first])
    bottom = client.persist(on_device(a[20:], 20), workers=[second])
    assert_as_whole(clo.gaussian_filter, da.concatenate([top, bottom]), a, 1.5)
    assert sum(client.nbytes(top.__dask_keys__()[0], summary=False).values()) == a.nbytes // 2


def test_device_chunks_are_rechunked_between_workers(client):
    a = noise((4, 8, 8))
    with dask.config.set({"array.rechunk.method": "tasks"}):
        assert_array_equal(computed(on_device(a, (1, 8, 8)).rechunk((4, 4, 8)), clo.Array), a)


GAIN = clo.elementwise("x * g + b", "x g b", name="gain")


def test_expressions_and_fused_functions_reach_the_workers(client):
    a, offset = noise((40, 36), np.uint8).astype(np.float32), np.float32(3)

    @clo.fuse
    def shifted(x):
        return GAIN(x, 2, offset) * x

    x = on_device(a, (20, 36))
    for lazy in (shifted(x), x.map_blocks(shifted, meta=x._meta)):
        assert_array_equal(computed(lazy, clo.Array), (2 * a + 3) * a, strict=True)


def test_a_mistake_in_an_expression_comes_back(client):
    lazy = clo.elementwise("x + missing", "x")(da.ones(4, dtype=np.float32))
    with pytest.raises(ValueError, match="missing"):
        lazy.compute()


def mock_gpus():
    """Two cards, an integrated GPU and a CPU."""
    kinds = [("card A", 0), ("card B", 0), ("integrated", 1), ("processor", 1)]
    found = [
        MockDevice(name=name, host_unified_memory=shared, max_clock_frequency=1) for name, shared in kinds
    ]
    found[-1].type = cl.device_type.CPU
    return tuple(found)


def choices(folder):
    """The default device, and those for three settings, on a host with the mock GPUs."""
    with (
        mock.patch.object(devices, "all_devices", mock_gpus),
        mock.patch.object(workers, "_claims", vars(workers).setdefault("claims_of_tests", [])),
        mock.patch("platformdirs.user_cache_path", return_value=folder),
    ):
        named = map(devices.find_device.__wrapped__, ["gpu", "card B", "cpu"])
        return [device.name for device in (devices.best_device.__wrapped__(None), *named)]


def test_workers_spread_over_the_gpus_that_their_settings_allow(client, tmp_path):
    assert choices(tmp_path) == ["card A", "card A", "card B", "processor"]
    assert sorted(client.run(choices, tmp_path).values()) == [
        ["card A", "card A", "card B", "processor"],
        ["card B", "card B", "card B", "processor"],
    ]


def test_the_example(tmp_path):
    import zarr

    a, source, target = noise((48, 40, 36), np.uint16), tmp_path / "in.zarr", tmp_path / "out.zarr"
    zarr.create_array(source, data=a, chunks=(24, 20, 36))
    printed = python("examples/downscale_zarr.py", source, target, "--workers", "1")
    assert "100% Completed" in printed
    assert re.search(r"peak memory \d", printed)
    assert_array_equal(zarr.open_array(target)[:], clo.resize(a, scale=0.25, antialias=True), strict=True)


@pytest.mark.slow
def test_the_example_shrinks_a_volume_larger_than_its_workers_memory():
    printed = python("examples/downscale_zarr.py", "--workers", "1", "--shape", "2048", "1024", "1024")
    assert "4.00 GiB, 4.0 times the workers' 1.00 GiB" in printed
    assert int(re.search(r"peak memory .+, (\d+) launches", printed)[1])


def measured(shape, *options):
    """Each hollow ball is filled, and has the voxels and the radius of a whole one."""
    printed = python("examples/measure_zarr.py", "--shape", *map(str, shape), *options)
    squares = sum(np.ix_(*[np.arange(-20, 21) ** 2] * 3))
    voxels, mean = (squares <= 400).sum(), 1000 * (squares[squares <= 400] > 144).mean()
    assert f"\n{math.prod(shape) // 50**3:,} objects" in printed
    for name, value in ("voxels", voxels), ("mean", mean):
        assert f"{name}: {value:.6g} to {value:.6g}" in printed
    assert f"deepest voxel is {401**0.5:.6g} " in printed
    return printed


def test_the_example_measures_objects_across_chunks():
    assert re.search(r"peak memory .+, [1-9]\d* launches", measured((100, 150, 100), "--chunk", "64"))


@pytest.mark.slow
def test_the_example_measures_a_volume_larger_than_its_workers_memory():
    assert "4.00 GiB, 4.0 times the workers' 1.00 GiB" in measured((2150, 1000, 1000))
