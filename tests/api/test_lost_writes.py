"""A write that cannot reach the device array is an error."""

import random

import numpy as np
import pytest
import xarray as xr
from numpy.lib.stride_tricks import as_strided
from numpy.testing import assert_array_equal

import clarray_ops as clo
from tests.api.support import assert_on_device, counting, images

pytestmark = pytest.mark.filterwarnings("ignore:you are shuffling")
TABLE = np.arange(24, dtype="f4").reshape(6, 4)


@pytest.fixture(autouse=True)
def _default_backend():
    with clo.config_context(backend="auto"):
        yield


@pytest.mark.parametrize(
    "download",
    [
        np.asarray, np.asanyarray, np.ascontiguousarray, clo.Array.to_numpy, lambda x: np.asarray(x, "f4"),
        lambda x: np.asarray(x[:, 1]), lambda x: np.asarray(x[::-1, 1:]), lambda x: np.asarray(x[2]),
        lambda x: np.asarray(x.flat), lambda x: xr.DataArray(x).values, lambda x: np.asarray(x[1, 1, ...]),
    ],
)  # fmt: skip
def test_an_implicit_download_is_read_only(download):
    with pytest.raises(ValueError, match="read-only"):
        download(clo.asarray(TABLE))[...] = 0


def test_it_cannot_be_made_writable():
    with pytest.raises(ValueError, match="WRITEABLE"):
        np.asarray(clo.asarray(TABLE)).setflags(write=True)


@pytest.mark.parametrize("download", [np.array, clo.Array.get, clo.asnumpy, lambda x: np.asarray(x, "f8")])
def test_a_copy_that_was_asked_for_is_writable(download):
    x = clo.asarray(TABLE)
    copy = download(x)
    assert_array_equal(copy, TABLE)
    copy[...] = 0
    assert_on_device(x, TABLE)


def test_callers_that_ask_are_told_to_copy_an_implicit_download():
    x = clo.asarray(TABLE)
    assert np.may_share_memory(np.asarray(x)[1:], x)
    assert not np.may_share_memory(x.get(), x)
    assert not np.shares_memory(np.asarray(x), x)


@pytest.mark.parametrize(
    "pick", [lambda a: a[1:, 2:], lambda a: a[..., 1], lambda a: a[::-2].T, lambda a: a[:2, :2, 4]]
)
def test_an_implicit_download_has_the_strides_of_its_view(pick):
    a = images((8, 6, 5, 3))
    found = np.asarray(pick(clo.asarray(a)))
    assert_array_equal(found, pick(a), strict=True)
    assert found.strides == pick(a).strides


def test_as_strided_may_reach_the_rest_of_the_array():
    a = np.arange(9.0)
    assert_array_equal(as_strided(clo.asarray(a)[4:], (5, 5), (-8, 8)), as_strided(a[4:], (5, 5), (-8, 8)))


@pytest.mark.parametrize("index", [np.s_[:, 3], np.s_[7], np.s_[:0]])
def test_a_small_part_of_an_array_is_downloaded_alone(index):
    a = images((50, 40))
    x = clo.asarray(a)
    with counting() as rise:
        assert_array_equal(np.asarray(x[index]), a[index], strict=True)
    assert rise["bytes_to_host"] == a[index].nbytes


def test_an_array_is_not_taken_for_its_dtype():
    x = clo.asarray(TABLE)
    with pytest.raises(TypeError, match=r"x\.get\(\)"):
        np.empty(3, x)
    assert np.dtype(x.sum()) == np.result_type(x) == np.float32


def test_the_refusal_of_dlpack_names_pytorchs_way():
    with pytest.raises(BufferError, match=r"torch\.from_numpy\(x\.get\(\)\)"):
        clo.asarray(TABLE).__dlpack__()


SHUFFLES = {
    "Generator": lambda seed: np.random.default_rng(seed).shuffle,
    "RandomState": lambda seed: np.random.RandomState(seed).shuffle,
    "random": lambda seed: random.Random(seed).shuffle,
}


@pytest.mark.parametrize("backend", ["auto", "numpy"])
@pytest.mark.parametrize("shuffle", SHUFFLES.values(), ids=SHUFFLES)
def test_a_shuffle_of_rows_raises_and_loses_none(shuffle, backend):
    for seed in range(6):
        x = clo.asarray(TABLE)
        with clo.config_context(backend=backend), pytest.raises(ValueError, match=r"rng\.permutation"):
            shuffle(seed)(x)
        assert_on_device(x, TABLE)


@pytest.mark.parametrize("shuffle", SHUFFLES.values(), ids=SHUFFLES)
def test_a_shuffle_of_elements_is_numpys(shuffle):
    a = np.arange(9)
    x = clo.asarray(a)
    shuffle(0)(a), shuffle(0)(x)
    assert_on_device(x, a)


def swapped_through_a_copy(x):
    x[0], x[1] = x[1], x[0].copy()


def changed_in_between(x):
    b, a = x[1], x[0]
    x[0] = b
    a += 1
    x[1] = a


def changed_and_waited_for(x):
    b, a = x[1], x[0]
    x[0] = b
    a *= 2
    if isinstance(x, clo.Array):
        x.finish()
    x[1] = a


def rotated(x):
    b, a = x[1], x[0]
    x[0] = b
    x[-1] = a


@pytest.mark.parametrize(
    "program", [swapped_through_a_copy, changed_in_between, changed_and_waited_for, rotated]
)
def test_other_assignments_of_rows_are_numpys(program):
    a, x = TABLE.copy(), clo.asarray(TABLE)
    program(a), program(x)
    assert_on_device(x, a)


@pytest.mark.parametrize(
    ("key", "shape"),
    [
        (np.s_[[0, 2], [1, 3]], ()), (np.s_[[0, 2], :, [1, 2]], (2, 4, 2)), (np.s_[:, [0, 1], [1, 2]], (2,)),
        (np.s_[0, :, [1, 2]], (4, 2)), (np.s_[0, :, [1, 2]], ()), (np.s_[[4, 1], 0, [2, 0]], (2, 2)),
        (np.s_[[1, 0], [3, 1], [2, 0]], (2, 2, 2)), (np.s_[::-2, [3]], (3, 1, 3)),
    ],
)  # fmt: skip
def test_xarray_assigns_along_each_axis_by_itself(key, shape):
    a, value = np.zeros((5, 4, 3), "f4"), images(shape) + 1
    x = clo.asarray(a)
    xr.DataArray(a)[key] = xr.DataArray(x)[key] = value
    assert_on_device(x, a)


def test_an_assignment_that_xarray_and_numpy_read_differently_is_refused():
    x = clo.zeros((2, 2, 3))
    with pytest.raises(IndexError, match="take the number first"):
        xr.DataArray(x)[0, :, [1, 2]] = [[1, 2], [3, 4]]
    assert not x.any()


def test_numpys_rules_hold_for_an_array_that_xarray_has_read():
    a, rows = np.zeros((3, 3), "f4"), np.array([0, 2])
    x = clo.asarray(a)
    xr.DataArray(x)[[0, 2], [0, 2]].sum()
    a[rows, rows] = x[rows, rows] = np.ones((1, 2), "f4")
    assert_on_device(x, a)
