"""Exchanging tensors through DLPack."""

import numpy as np
import pyopencl as cl
import pytest
from numpy.testing import assert_array_equal

import clarray_ops as clo
from tests.kernels.strategies import DTYPES


class Tensor:
    """Of another library, which has nothing but the protocol. Kind 2 is a CUDA device."""

    def __init__(self, values, kind=1):
        self.values, self.kind = values, kind

    def __dlpack_device__(self):
        return self.kind, 0

    def __dlpack__(self, *, stream=None, max_version=None, dl_device=None, copy=None):
        if self.kind != 1 and dl_device != (1, 0):
            raise BufferError("it is on its device")
        return self.values.__dlpack__(max_version=max_version)


@pytest.mark.parametrize("dtype", DTYPES)
def test_there_and_back(dtype):
    host = np.arange(12).astype(dtype).reshape(3, 4)[::-1]
    x = clo.from_dlpack(Tensor(host))
    assert isinstance(x, clo.Array)
    assert_array_equal(np.from_dlpack(x.T, device="cpu"), host.T, strict=True)


@pytest.mark.parametrize("index", [np.s_[::2, ::-1], np.s_[1, 1], np.s_[:0]])
@pytest.mark.parametrize("copy", [None, True])
def test_any_view_is_exported(index, copy):
    host = np.arange(12.0).reshape(3, 4)
    assert_array_equal(
        np.from_dlpack(clo.asarray(host)[index], device="cpu", copy=copy), host[index], strict=True
    )


def test_both_ways_are_copies():
    host = np.zeros(3)
    x = clo.from_dlpack(host)
    host[0] = np.from_dlpack(x, device="cpu")[1] = 1
    assert x.tolist() == [0, 0, 0]


def test_a_tensor_on_another_kind_of_device_comes_through_the_host():
    assert clo.from_dlpack(Tensor(np.arange(3), kind=2), device=clo.get_queue()).tolist() == [0, 1, 2]


def test_our_own_array_is_shared_unless_a_copy_is_asked_for():
    x = clo.arange(3)
    assert x.__dlpack_device__()[0] == 4
    assert np.shares_memory(x, clo.from_dlpack(x, copy=False))
    assert not np.shares_memory(x, clo.from_dlpack(x, copy=True))


@pytest.mark.parametrize(
    "exchange",
    [
        lambda x: np.from_dlpack(x, device="cpu", copy=False),
        lambda x: np.from_dlpack(x),
        lambda x: clo.from_dlpack(np.arange(3), copy=False),
    ],
)
def test_a_copy_that_is_forbidden_or_not_asked_for(exchange):
    with pytest.raises(BufferError, match="copy"):
        exchange(clo.arange(3))


def test_another_context_needs_a_copy():
    x, context = clo.arange(3), cl.Context([clo.get_queue().device])
    queue = cl.CommandQueue(context)
    with pytest.raises(BufferError, match="another context"):
        clo.from_dlpack(x, device=queue, copy=False)
    assert clo.from_dlpack(x, device=queue).context == context


def test_what_is_no_tensor():
    with pytest.raises(AttributeError, match=r"^from_dlpack: type list does not have DLPack"):
        clo.from_dlpack([1, 2])
