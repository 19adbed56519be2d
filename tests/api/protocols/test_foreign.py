"""The fallback for NumPy's functions that have no kernel."""

import warnings

import numpy as np
import pyopencl as cl
import pytest
from numpy.testing import assert_array_equal

import clarray_ops as clo
from clarray_ops.dispatch import fallback
from tests.api.protocols.support import assert_as_numpy, assert_same, falling_back, sample
from tests.api.support import counting, other_context, second_queue

# `m` is a 4 x 4 matrix of floats, `v` a vector of floats and `i` one of integers from 0 to 3.
RESULTS = """
np.partition(v, 1), np.lexsort((v, i)), np.union1d(i, v), np.setdiff1d(v, [1])
np.nanmedian(m, 1), np.average(m, 0, weights=v), np.quantile(v, 0.5, method="inverted_cdf", weights=i)
np.cov(m), np.outer(v, i), np.kron(v, v), np.einsum("ij,j", m, v)
np.linalg.inv(m), np.linalg.svd(m), np.linalg.slogdet(m), np.linalg.solve(m, v), np.linalg.multi_dot([m, m])
np.fft.fft(v), np.fft.irfft2(m), np.fft.fftshift(v), np.convolve(v, i), np.interp(1.5, v, i), np.gradient(m)
np.block([[m, m], [m, m]]), np.insert(v, 1, 9), np.delete(m, i, 0), np.diag(v)
np.select([v > 1], [v], -1), np.choose(i, m), np.piecewise(v, [v > 1], [np.negative, 5]), np.extract(i, v)
np.apply_along_axis(np.sort, 0, m), np.histogram2d(v, i, 2), np.digitize(v, [1, 2]), np.polyfit(v, v, 1)
np.unravel_index(i, (2, 2)), np.ravel_multi_index((i, i), (4, 4)), np.packbits(i), np.ix_(i, i), np.angle(v)
np.array_equiv(m, m), np.array2string(m), np.isreal(v), np.trim_zeros(v), np.sinc(v), np.trapezoid(v)
np.subtract.reduce(m), np.subtract.accumulate(v)
np.fft.fftshift(m, i[1]), np.linalg.cond(m, i[3]), np.partition(v, i.min())
np.identity(2, like=m), np.tri(2, like=m), np.fromiter(range(3), int, like=m)
"""
WRITES = """
np.fill_diagonal(m, -1), np.fill_diagonal(m[::-1, 1:], v[:3])
np.place(m, m > 9, [0, -1]), np.putmask(v[1:], i[1:] > 1, 9)
np.outer(v, v, out=m) is m, np.outer(v, i, m) is m
np.nanmedian(m, 0, out=v) is v, np.einsum("ij->i", m, out=v[::-1]), np.choose(i, m, out=m[0])
v[:] = 0; np.putmask(v, i > 1, -0.0); np.signbit(v)
np.einsum("ii->i", m)[:] = 0; np.einsum("ij->ji", m.T)[0] += 1; np.trim_zeros(v)[0] = 9; m
d = np.diag(m); m += 1; d, d.flags.writeable
"""
ARRAYS = {"m": sample((4, 4), "f8"), "v": sample((4,), "f8"), "i": np.array([3, 0, 3, 1])}


@pytest.mark.parametrize("source", (RESULTS.strip() + WRITES).splitlines())
def test_results_and_writes_are_numpys(source):
    with falling_back(), counting() as rise:
        assert_as_numpy(source, **ARRAYS)
    assert rise["fallbacks"]


@pytest.mark.parametrize("call", [np.cov, np.subtract.reduce, clo.Array.byteswap])
def test_the_opencl_backend_refuses_before_any_download(call):
    x = clo.asarray(sample())
    with counting() as rise, pytest.raises(clo.UnsupportedError, match="no kernel"):
        call(x)
    assert not any(rise.values())


def test_each_cause_warns_once_at_the_callers_line(monkeypatch):
    monkeypatch.setattr(fallback, "_reported", set())
    x = clo.asarray(sample())
    with clo.config_context(backend="auto"), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        with counting() as rise:
            for function in (np.cov, np.nanmedian, np.cov, np.sum, np.nanmedian):
                function(x)
    assert rise["fallbacks"] == 4
    assert [(w.category, w.filename, str(w.message).split(":")[0]) for w in caught] == [
        (clo.FallbackWarning, __file__, name) for name in ("numpy.cov", "numpy.nanmedian")
    ]


def test_results_go_to_the_queue_of_the_first_array():
    x = clo.asarray(sample(), device=second_queue())
    with falling_back():
        assert np.kron(x, clo.asarray(sample().T)).queue == x.queue


def test_an_out_on_the_host_is_returned():
    v, out = clo.asarray(sample((4,))), np.zeros((4, 4), "i4")
    with falling_back():
        assert np.outer(v, v, out) is out
        assert np.outer(v, v + 1, out=out) is out
    assert_array_equal(out, np.outer(sample((4,)), sample((4,)) + 1))


@pytest.mark.parametrize("write", [lambda x: x.partition(1), lambda x: np.putmask(x, x > 0, 1)])
def test_a_read_only_array_is_not_written(write):
    x = clo.asarray(sample())
    x.flags.writeable = False
    with falling_back(), pytest.raises(ValueError, match="read-only"):
        write(x)
    assert_same(x, sample())


def test_a_view_that_could_only_be_copied_refuses_writes():
    with falling_back():
        diagonal = np.einsum("ii->i", clo.asarray(sample())[:, 1:])
    assert_same(diagonal, np.diagonal(sample(), 1))
    with pytest.raises(ValueError, match="read-only"):
        diagonal[0] = 1


def test_a_result_of_another_dtype_is_refused():
    with falling_back(), pytest.raises(TypeError, match="outer"):
        np.outer(clo.arange(3), np.array([1], object))


def test_arrays_of_two_contexts_are_refused():
    elsewhere = clo.asarray([1, 2], device=cl.CommandQueue(other_context()))
    with falling_back(), pytest.raises(ValueError, match="to_device"):
        np.kron(clo.asarray([1, 2]), elsewhere)


@pytest.mark.filterwarnings("ignore::clarray_ops.FallbackWarning")
@pytest.mark.parametrize("error", [ZeroDivisionError("mine"), ValueError("mine")])
def test_the_error_of_a_callback_is_passed_on_as_it_is(error):
    def fail(row):
        raise error

    with clo.config_context(backend="auto"), pytest.raises(type(error)) as raised:
        np.apply_along_axis(fail, 0, clo.ones(3))
    assert raised.value is error
    assert str(error) == "mine"
