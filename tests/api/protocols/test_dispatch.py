"""NumPy's calls that reach our kernels, and those that are left to other kinds of array."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import clarray_ops as clo
from tests.api.protocols.support import assert_as_numpy, assert_same, falling_back, sample
from tests.api.support import counting, plain, second_queue

CALLS = """
np.sum(x, axis=0), np.sum(a=x), np.amax(x, 1), np.mean(x, axis=1), np.add.reduce(x), np.add.outer(x[0], x[1])
np.add(x, 1, out=x) is x, np.add(x, 1, x) is x, np.negative(x, out=(x,)) is x, np.divmod(x, 5)
np.arange(4, dtype="i4") + x, np.int32(2) * x, [1, 2, 3, 4] - x, np.int32(3) < x, np.where(x > 3, x, 0)
np.concatenate([x, np.ones((1, 4), "i4")]), np.resize(x, (2, 7)), np.zeros_like(x), np.copyto(x, 3)
np.shape(x), np.ndim(x), np.size(x, 1), np.result_type(x, 1.5), np.can_cast(x, "i2"), np.iscomplexobj(x)
np.shares_memory(x[:, ::2], x[:, 1::2]), np.may_share_memory(x[:, ::2], x[:, 1::2]), np.shares_memory(x, 1)
np.fliplr(m=x)[0] = [1, 2, 3, 4]; np.hsplit(x, 2), np.array_split(ary=x, indices_or_sections=2)
np.unstack(x), np.unstack(x, axis=-1), np.unstack(x[1]), np.linalg.matrix_transpose(x), np.rollaxis(x, 1)
np.lib.stride_tricks.sliding_window_view(x, 2, axis=1), np.atleast_3d(x), np.broadcast_arrays(x, x[0])
"""
LIKE = """
np.zeros(3, "i4", like=x), np.ones((2, 1), like=x), np.full(2, 7, like=x), np.empty(0, like=x)
np.arange(3, like=x), np.arange(1, 7, 2, like=x), np.eye(2, like=x), np.zeros(2, device=None, like=x)
np.array([1, 2], like=x), np.array(np.ones(2), "f4", ndmin=2, like=x), np.asarray(np.ones(2), like=x)
np.asanyarray([1.5], like=x), np.ascontiguousarray(x.T, like=x), np.asfortranarray(x, like=x)
"""


@pytest.mark.parametrize("source", CALLS.strip().splitlines())
def test_numpys_calls_stay_on_the_device(source):
    assert_as_numpy(source, x=sample())


@pytest.mark.parametrize("source", LIKE.strip().splitlines())
def test_like_creates_on_the_queue_of_its_array(source):
    assert_as_numpy(source, x=sample())
    x = clo.asarray(sample(), device=second_queue())
    with counting() as rise:
        assert {made.queue for made in eval(source, {"np": np, "x": x})} == {x.queue}
    assert rise["bytes_to_host"] == 0


def test_like_copies_where_numpy_does():
    assert_as_numpy("np.array(x, like=x)[0] = 50; np.asarray(x, like=x)[1] = 60; x", x=sample())


def test_an_ndarray_is_changed_in_place():
    a = before = sample()
    a += clo.asarray(sample())
    assert a is before
    assert_array_equal(a, 2 * sample())


def test_a_plain_pyopencl_array_is_an_operand():
    x, y = clo.asarray(sample()), plain(sample().T.copy()).T
    assert_same([x + y, y + x, np.add(y, x), np.stack([y, x]).sum(0, "i4")], [2 * sample()] * 4)


class Container:
    def __array_ufunc__(self, ufunc, method, *inputs, **keywords):
        return "theirs"

    def __array_function__(self, function, types, args, keywords):
        return "theirs"


class WithUnits(Container, np.ndarray):
    pass


class Aloof:
    __array_ufunc__ = None

    def __radd__(self, other):
        return "theirs"


@pytest.mark.parametrize("other", [Container(), np.ones(3).view(WithUnits)], ids=["container", "subclass"])
def test_other_kinds_of_array_take_over(other):
    x = clo.arange(3)
    calls = [np.add(x, other), x + other, np.add(x, x, out=(other,)), np.dot(x, other), np.stack([x, other])]
    assert [found if type(found) is str else type(found) for found in calls] == ["theirs"] * 5


def test_an_object_that_refuses_ufuncs_gets_the_reflected_operator():
    assert clo.arange(3) + Aloof() == "theirs"
    with pytest.raises(TypeError):
        np.add(clo.arange(3), Aloof())


@pytest.mark.parametrize("call", [np.add, np.append, np.convolve])
def test_a_mask_is_never_dropped(call):
    x, masked = clo.arange(3), np.ma.masked_array([1, 2, 3], [0, 1, 0])
    for pair in [(x, masked), (masked, x)]:
        with falling_back(), pytest.raises(TypeError, match="mask"):
            call(*pair)


def test_an_implicit_download_takes_numpys_parameters():
    x = clo.asarray(sample())
    with clo.config_context(backend="auto"):
        assert_array_equal(np.array(x, "f4"), sample(dtype="f4"), strict=True)
        assert_array_equal(np.array([x[0], x[1]]), sample()[:2], strict=True)
        assert_array_equal(np.array([x.sum(), x.max()]), [66, 11])
        assert_array_equal(np.asarray(x.T.flat), sample().T.ravel(), strict=True)
        with pytest.raises(ValueError, match="copy"):
            np.asarray(x, copy=False)
