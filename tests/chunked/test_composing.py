"""Fused functions and the user's own ufuncs."""

import collections
import concurrent.futures
import pickle

import dask
import dask.array as da
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import clarray_ops as clo
from tests.api.support import counting, images
from tests.chunked.support import computed, never, noise, on_device

IMAGE, CHUNKS = noise((40, 36)).round(), (20, 36)
GAIN = clo.elementwise("x * g + b", "x g b", name="gain")
Pair = collections.namedtuple("Pair", "a b")


@clo.fuse
def preprocess(frames, mean, std):
    x = clo.resize(frames, (8, 12), layout="NHWC", antialias=True, dtype=np.float32)
    return clo.ascontiguousarray(((x / 255 - mean) / std).transpose(0, 3, 1, 2), dtype=np.float16)


@clo.fuse
def square(x):
    return x * x


def test_a_fused_function_is_lazy_across_chunks():
    a, mean, std = images(dtype=np.uint8), np.float32([0.4, 0.5, 0.6]), np.float32([0.2, 0.3, 0.4])
    with dask.config.set(scheduler=never):
        lazy = preprocess(da.from_array(a, 2), mean, std=std)
    assert_array_equal(computed(lazy), preprocess(a, mean, std), strict=True)


@pytest.mark.usefixtures("device")
@pytest.mark.parametrize(
    ("pack", "key"), [(lambda x: [x], 0), (lambda x: {"a": x}, "a"), (lambda x: Pair(1, x), 1)]
)
def test_a_fused_function_finds_dask_arrays_in_containers(pack, key):
    function = clo.fuse(lambda items: clo.sum(items[key], 0))
    with dask.config.set(scheduler=never):
        lazy = function(items=pack(da.from_array(IMAGE, (40, 18))))
    assert_array_equal(computed(lazy), IMAGE.sum(0), strict=True)


@pytest.mark.usefixtures("device")
@pytest.mark.parametrize(("make", "kind"), [(da.from_array, np.ndarray), (on_device, clo.Array)])
def test_a_fused_function_takes_each_chunk(make, kind):
    x = make(IMAGE, CHUNKS)
    with counting() as rise:
        found = computed(x.map_blocks(square, meta=x._meta), kind)
    assert rise["launches"] == x.npartitions
    assert_array_equal(found, IMAGE * IMAGE, strict=True)


@pytest.mark.usefixtures("device")
def test_an_expression_runs_on_the_device_even_for_small_host_chunks():
    with clo.config_context(backend="auto"), dask.config.set(scheduler=never), counting() as at_the_call:
        lazy = GAIN(da.from_array(IMAGE, CHUNKS), 2, np.float32(3))
    with counting() as rise:
        assert_array_equal(computed(lazy), IMAGE * 2 + 3, strict=True)
    assert (at_the_call["launches"], rise["launches"]) == (0, 2)


def test_an_expression_is_checked_and_named_at_the_call():
    x = da.from_array(IMAGE.astype(np.uint8), CHUNKS)
    assert (GAIN(x, 2, 3).dtype, GAIN(x, IMAGE[0], 3).dtype, GAIN(x, 2, 3, dtype="i2").dtype) == (
        "u1",
        "f4",
        "i2",
    )
    other = clo.elementwise("x * g - b", "x g b", name="gain")
    assert GAIN(x, 2, 3).name == GAIN(x, 2, 3).name != other(x, 2, 3).name
    with pytest.raises(TypeError, match=r"gain: .* no complex"):
        GAIN(x, 1j, 3)
    with pytest.raises(clo.UnsupportedError, match="NumPy cannot compute"):
        GAIN(x, 2, 3).compute()


TIES = np.float32([[0, 5, 9, 0], [9, 5, 5, 0]])  # the later chunk has the earlier of the largest


@pytest.mark.parametrize("op", ["argmax", "argmin"])
@pytest.mark.parametrize(
    "line",
    [
        "x.OP()", "(x * 2).OP()", "np.OP(x)", "np.OP(np.sin(x / 9), keepdims=True)",
        "clo.add(x, 1)[:, :3].OP()", "np.where(x != 5, x, x).OP(None)", "np.OP(x.T, 1)",
        "clo.fuse(lambda y: y + 1)(x).OP()",
    ],
)  # fmt: skip
def test_a_fused_function_breaks_ties_as_on_the_whole_array(line, op):
    function = eval(f"lambda x: {line.replace('OP', op)}")
    a = TIES if op == "argmax" else -TIES
    with dask.config.set(scheduler=never):
        lazy = clo.fuse(function)(da.from_array(a, 2))
    assert type(lazy) is da.Array
    assert_array_equal(computed(lazy), function(a), strict=True)


def test_a_fused_function_has_all_of_dask_and_leaves_it_as_it_was():
    x, kept, before = da.from_array(TIES, 2), [], dict(dask.config.config)

    @clo.fuse
    def function(y):
        y[0, 0] = 1
        kept.append(da.cumsum(y.rechunk(1), 0).map_blocks(np.negative))
        assert y.astype("M8[s]").argmax(1, split_every=2).compute().tolist() == [2, 0]
        assert type(pickle.loads(pickle.dumps(y)).compute()) is np.ndarray
        return y, {"sum": y.sum()}

    same, others = function(x)
    with pytest.raises(ZeroDivisionError):
        clo.fuse(lambda y: (kept.append(y + 1), 1 / 0))(x)
    assert same is x
    assert {type(y) for y in (x, others["sum"], *kept)} == {da.Array}
    assert (others["sum"].compute(), kept[0][1, 0].compute(), x[0, 0].compute()) == (34, -10, 1)
    assert dask.config.config == before


def test_a_fused_function_that_ends_leaves_that_of_another_thread_alone():
    x = da.from_array(TIES, 2)

    @clo.fuse
    def function(y):
        with concurrent.futures.ThreadPoolExecutor(1) as pool:
            assert type(pool.submit(square, y).result()) is da.Array
        return y.argmax(), (y + 1).argmax()

    assert dask.compute(*function(x)) == (2, 2)
