"""Array, and the ways to and from a device."""

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pytest
from numpy.testing import assert_array_equal

import clarray_ops as clo
from tests.api.support import (
    DTYPES,
    assert_on_device,
    counting,
    device_view,
    images,
    other_context,
    plain,
    second_queue,
    uses_pyopencls_kernels,
)

VIEWS = {
    "offset": lambda a: a[1:],
    "transposed": lambda a: a.transpose(2, 0, 3, 1),
    "fortran": lambda a: a.T,
    "stepped": lambda a: a[:, ::2, 1::3],
    "reversed": lambda a: a[::-1, :, ::-2],
    "broadcast": lambda a: np.broadcast_to(a[1, :, :1], (5, 4, 7, 3)),
    "element": lambda a: a[1, 2, 3, 1, ...],
    "empty": lambda a: a[:, :0],
}
every_view = pytest.mark.parametrize("pick", VIEWS.values(), ids=VIEWS)


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_dtype_goes_up_and_comes_down(dtype):
    a = images((3, 5), dtype)
    assert_on_device(clo.asarray(a), a)
    assert_on_device(clo.asarray(device_view(a, np.fliplr)), np.fliplr(a))


@every_view
def test_asarray_uploads_any_view(pick):
    x = clo.asarray(pick(images()))
    assert isinstance(x, cla.Array)
    assert x.queue == clo.get_queue()
    assert_on_device(x, pick(images()))


@pytest.mark.parametrize("value", [True, 3, 2.5, 1j, [[1, 2], [3, 4.5]], [], np.float16(2)], ids=repr)
def test_asarray_finds_numpys_dtype(value):
    assert_on_device(clo.asarray(value), np.asarray(value))


def test_asarray_converts_big_endian_data():
    assert_on_device(clo.asarray(np.arange(5, dtype=">i4")), np.arange(5, dtype="i4"))


def test_asarray_copies_host_data():
    a = np.ones(2**20, "f4")
    x = clo.asarray(a)
    a[...] = 0
    assert_on_device(x, np.ones(2**20, "f4"))


@pytest.mark.parametrize("place", [np.array, plain, np.ndarray.tolist], ids=["host", "device", "list"])
def test_asarray_casts(place):
    a = np.array([-1.5, 0, 2.75], "f4")
    assert_on_device(clo.asarray(place(a), "i4"), a.astype("i4"))


def test_asarray_copies_when_told_to():
    x = clo.asarray(images())
    copied = clo.asarray(x, copy=True)
    assert copied.base_data is not x.base_data
    assert_on_device(copied, images())


def test_asarray_refuses_a_copy_when_told_to():
    x = clo.asarray(images())
    assert clo.asarray(x, copy=False) is x
    for a, dtype in [(images(), None), (x, "i4")]:
        with pytest.raises(ValueError, match="copy=False"):
            clo.asarray(a, dtype, copy=False)


def test_asarray_wraps_a_plain_array_without_a_copy():
    original = plain(images(), second_queue())[1:]
    with counting() as rise:
        x = clo.asarray(original)
    assert not any(rise.values())
    assert x.base_data is original.base_data
    assert x.events is original.events
    assert x.queue == original.queue
    assert clo.asarray(x) is x
    assert_on_device(x, images()[1:])


@every_view
def test_any_view_comes_down(pick):
    view, expected = device_view(images(), pick), pick(images())
    x = clo.asarray(view)
    with clo.config_context(backend="auto"):
        implicit = np.asarray(x)
    for result in (x.get(), clo.asnumpy(x), clo.asnumpy(view), implicit):
        assert type(result) is np.ndarray
        assert_array_equal(result, expected, strict=True)


def test_an_array_without_a_queue_comes_down():
    assert_array_equal(clo.asnumpy(plain(images()).with_queue(None)), images(), strict=True)


def test_get_takes_pyopencls_parameters():
    target = np.zeros_like(images())
    assert clo.asarray(images()).get(second_queue(), ary=target) is target
    assert_array_equal(target, images())


def test_a_download_is_a_copy():
    x = clo.asarray(images())
    x.get()[...] = 0
    assert_on_device(x, images())


def test_asnumpy_takes_host_data():
    assert_array_equal(clo.asnumpy([1, 2]), np.array([1, 2]), strict=True)


def test_the_opencl_backend_refuses_an_implicit_download():
    with pytest.raises(clo.UnsupportedError, match=r"get\(\)|asnumpy"):
        np.asarray(clo.asarray(images()))


@every_view
def test_to_pyopencl_gives_a_plain_contiguous_array(pick):
    result = clo.to_pyopencl(clo.asarray(device_view(images(), pick)))
    assert type(result) is cla.Array
    assert result.flags.c_contiguous
    assert_array_equal(result.get(), pick(images()), strict=True)


def test_to_pyopencl_copies_only_where_it_must():
    x = clo.asarray(images())
    assert clo.to_pyopencl(x).base_data is x.base_data


def test_to_pyopencl_gives_bool_as_int8():
    assert_array_equal(clo.to_pyopencl(clo.asarray([True, False])).get(), np.array([1, 0], "i1"), strict=True)


@uses_pyopencls_kernels
def test_pyopencls_kernels_take_a_result():
    result = clo.sum(plain(images()), axis=1)
    assert_array_equal((clo.to_pyopencl(result) * 2).get(), images().sum(axis=1) * 2)
    assert_array_equal((plain(images().sum(axis=1)) + result).get(), images().sum(axis=1) * 2)


def test_device_is_equal_for_the_same_context_and_device():
    here, beside, elsewhere = (
        clo.asarray(plain(images(), queue)).device
        for queue in (clo.get_queue(), second_queue(), cl.CommandQueue(other_context()))
    )
    assert here == beside != elsewhere
    assert len({here, beside, elsewhere}) == 2


@every_view
def test_to_device_moves_any_view_to_another_context_and_back(pick):
    x, queue = clo.asarray(device_view(images(), pick)), cl.CommandQueue(other_context())
    moved = x.to_device(queue)
    assert moved.queue == queue
    assert_on_device(moved, pick(images()))
    back = moved.to_device(x.device)
    assert back.device == x.device
    assert_on_device(back, pick(images()))


def test_a_device_may_be_named_in_four_ways():
    queue, x = clo.get_queue(), clo.asarray(images())
    for target in (x.device, queue, queue.device, queue.device.name.strip().upper()):
        for placed in (x.to_device(target), clo.asarray(images(), device=target)):
            assert placed.queue.device.name == queue.device.name
            assert_on_device(placed, images())


def test_to_device_within_a_context_does_not_pass_through_the_host():
    x, queue = clo.asarray(images()), second_queue()
    with counting() as rise:
        moved = x.to_device(queue)
    assert rise["bytes_to_host"] == 0
    assert moved.queue == queue
    assert_on_device(moved, images())
