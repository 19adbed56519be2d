"""Chunks on the device."""

import pickle

import dask
import dask.array as da
import numpy as np
import pyopencl as cl
import pytest
from dask.base import tokenize
from dask.sizeof import sizeof
from numpy.testing import assert_array_equal

import clarray_ops as clo
from clarray_ops.interop.dask.tasks import Task, current_settings
from tests.api.support import counting, other_context, script
from tests.chunked.support import assert_as_whole, computed, noise, on_device

pytestmark = pytest.mark.usefixtures("device")

IMAGE, CHUNKS = noise((40, 36)), (16, 18)


@pytest.mark.parametrize(
    ("function", "keywords"),
    [
        (clo.resize, {"new_shape": (23, 50), "method": "cubic", "mode": "wrap"}),
        (clo.resize, {"new_shape": (23, 50), "method": "nearest", "roi": ((3, 30.5), (0, 20))}),
        (clo.gaussian_filter, {"sigma": 1.5}),
        (clo.space_to_batch_nd, {"block_shape": [4], "paddings": [(3, 1)]}),
        (clo.reduce_sum, {"axis": 0}),
        (clo.argmax, {"axis": 0}),
    ],
    ids=lambda x: getattr(x, "__name__", ""),
)
def test_the_kernels_take_windows_and_partial_results(function, keywords):
    assert_as_whole(function, on_device(IMAGE, CHUNKS), IMAGE, **keywords)


@pytest.mark.parametrize("compat", ["pillow", "opencv"])
def test_host_chunks_are_computed_on_the_device_with_the_same_bits(compat):
    a = noise((40, 36), np.uint8)
    with counting() as rise:
        found = computed(clo.resize(da.from_array(a, CHUNKS), (23, 50), compat=compat))
    assert rise["launches"]
    assert_array_equal(found, clo.reference.resize(a, (23, 50), compat=compat), strict=True)


def test_a_chain_stays_on_the_device():
    source = on_device(IMAGE, CHUNKS)  # Dask uploads one element to learn the dtype
    with counting() as rise, dask.config.set(scheduler="threads"):
        x = clo.gaussian_filter(source, 1.5)
        found = clo.sum((clo.multiply(x, x) * x).rechunk((20, 12)), axis=0).compute()
    assert (rise["bytes_to_device"], rise["bytes_to_host"]) == (IMAGE.nbytes, 0)
    assert type(found) is clo.Array
    clo.testing.assert_allclose(found, np.sum(clo.reference.gaussian_filter(IMAGE, 1.5) ** 3, 0), rtol=1e-5)


def test_a_chosen_queue_serves_and_can_be_sent():
    a, queue = IMAGE.round(), cl.CommandQueue(other_context())
    with clo.config_context(device=queue):
        lazy, task = clo.sum(da.from_array(a, (40, 18)), axis=0), Task(current_settings(), clo.get_queue)
    assert task() == queue
    assert pickle.loads(pickle.dumps(task))().device == queue.device
    assert_array_equal(pickle.loads(pickle.dumps(lazy)).compute(), a.sum(0), strict=True)


def test_dask_knows_the_class():
    x = clo.asarray(IMAGE)
    assert sizeof(x) == IMAGE.nbytes
    assert sizeof(clo.broadcast_to(x, (9, 40, 36))) == IMAGE.nbytes
    assert tokenize(x) == tokenize(clo.asarray(IMAGE)) != tokenize(clo.asarray(IMAGE + 1))
    for lazy in (
        x * da.from_array(x, CHUNKS),
        da.from_array(x, CHUNKS) * x,
        clo.multiply(x, da.asarray(IMAGE)),
    ):
        assert_array_equal(computed(lazy, clo.Array), IMAGE * IMAGE)


@pytest.mark.parametrize("first", ["", "import dask.array"])
@pytest.mark.parametrize(
    "call",
    [
        "lazy * x", "x * lazy", "np.add(lazy, x)", "np.concatenate([lazy, x])", "da.from_array(x, 2) + 1",
        "da.from_array(np.ones(4), 2).map_blocks(clo.asarray).to_backend('numpy').map_blocks(clo.asarray)",
    ],
)  # fmt: skip
def test_the_order_of_imports_does_not_matter(first, call):
    printed = script(f"""
        {first}
        import numpy as np
        import clarray_ops as clo

        x = clo.ones(4)
        import dask.array as da

        lazy = da.from_array(np.ones(4), 2)
        result = {call}
        print(isinstance(result, da.Array), type(result.compute()) is clo.Array)
    """)
    assert printed.split() == ["True"] * 2


def test_dask_sizes_an_array_that_it_has_not_met():
    printed = script("""
        import clarray_ops as clo
        from dask.sizeof import sizeof

        print(sizeof(clo.zeros(10**6, "u1")))
    """)
    assert 10**6 <= int(printed) < 10**6 + 100


@pytest.mark.parametrize(
    "function",
    [
        lambda x: da.percentile(x.ravel(), [10, 50]),
        lambda x: da.percentile(x.ravel(), 30, method="nearest"),
        lambda x: da.percentile(x, 50, axis=0),
        lambda x: x.argmax(),
        lambda x: x.argmin(1),
        lambda x: da.nanargmax(x, 0),
        lambda x: da.topk(x, 2),
    ],
)
def test_dasks_own_functions_give_what_they_do_on_numpy_chunks(function):
    a = np.random.default_rng(0).integers(0, 50, (20, 30)).astype("f4")
    with clo.config_context(backend="opencl"):
        found = function(on_device(a, 10)).compute(scheduler="sync")
    assert isinstance(found, clo.Array)
    np.testing.assert_allclose(found.get(), function(da.from_array(a, 10)).compute(scheduler="sync"), 1e-6)
