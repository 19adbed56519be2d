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
np.quantile(v, 0.5, method="inverted_cdf", weights=i), np.sort_complex(v), np.i0(v), np.polyder(v)
np.linalg.svd(m), np.linalg.qr(m), np.linalg.lstsq(m, v), np.linalg.cond(m, i[3])
np.piecewise(v, [v > 1], [np.negative, 5]), np.apply_along_axis(np.sort, 0, m), np.polyfit(v, v, 1)
np.ix_(i, i), np.array2string(m), np.polyint(v, i[3])
np.subtract.reduce(m), np.subtract.accumulate(v)
np.identity(2, like=m), np.tri(2, like=m), np.fromiter(range(3), int, like=m)
"""
WRITES = """
m[::-1, 1:].byteswap(True); np.apply_along_axis(lambda row: row.sort() or 0, 1, m.T[::2])
np.subtract.accumulate(m, out=m) is m, np.subtract.reduce(m, 0, None, v) is v
np.subtract.reduce(m, out=v[::-1]), np.matvec(m, v, out=m[0])
v[:] = 0; v[1:].setfield(-0.0, "f8"); np.signbit(v)
np.real_if_close(m)[0] = 0; np.ix_(i, i)[0][1] += 1; np.real_if_close(m.T)[1] += 1; m, i
d = m.getfield("f8"); m += 1; d
"""
ARRAYS = {"m": sample((4, 4), "f8"), "v": sample((4,), "f8"), "i": np.array([3, 0, 3, 1])}


@pytest.mark.parametrize("source", (RESULTS.strip() + WRITES).splitlines())
def test_results_and_writes_are_numpys(source):
    with falling_back(), counting() as rise:
        assert_as_numpy(source, **ARRAYS)
    assert rise["fallbacks"]


@pytest.mark.parametrize("call", [np.i0, np.subtract.reduce, clo.Array.byteswap])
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
            for function in (np.i0, np.sort_complex, np.i0, np.sum, np.sort_complex):
                function(x)
    assert rise["fallbacks"] == 4
    assert [(w.category, w.filename, str(w.message).split(":")[0]) for w in caught] == [
        (clo.FallbackWarning, __file__, name) for name in ("numpy.i0", "numpy.sort_complex")
    ]


def test_results_go_to_the_queue_of_the_first_array():
    x = clo.asarray(sample(), device=second_queue())
    with falling_back():
        assert np.polyadd(x, clo.asarray(sample())).queue == x.queue


def test_an_out_on_the_host_is_returned():
    m, out = clo.asarray(sample((4, 4))), np.zeros(4, "i4")
    with falling_back():
        assert np.matvec(m, m[0], out) is out
        assert np.matvec(m, m[1], out=out) is out
    assert_array_equal(out, sample((4, 4)) @ sample((4, 4))[1])


@pytest.mark.parametrize("write", [lambda x: x.byteswap(True), lambda x: np.subtract.accumulate(x, out=x)])
def test_a_read_only_array_is_not_written(write):
    x = clo.asarray(sample())
    x.flags.writeable = False
    with falling_back(), pytest.raises(ValueError, match="read-only"):
        write(x)
    assert_same(x, sample())


def test_a_view_that_could_only_be_copied_refuses_writes():
    with falling_back():
        (column,) = np.ix_(clo.asarray(sample())[:, 1])
    assert_same(column, sample()[:, 1])
    with pytest.raises(ValueError, match="read-only"):
        column[0] = 1


def test_a_result_of_another_dtype_is_refused():
    with falling_back(), pytest.raises(TypeError, match="polyadd"):
        np.polyadd(clo.arange(3), np.array([1], object))


def test_arrays_of_two_contexts_are_refused():
    elsewhere = clo.asarray([1, 2], device=cl.CommandQueue(other_context()))
    with falling_back(), pytest.raises(ValueError, match="to_device"):
        np.polyadd(clo.asarray([1, 2]), elsewhere)


@pytest.mark.filterwarnings("ignore::clarray_ops.FallbackWarning")
@pytest.mark.parametrize("error", [ZeroDivisionError("mine"), ValueError("mine")])
def test_the_error_of_a_callback_is_passed_on_as_it_is(error):
    def fail(row):
        raise error

    with clo.config_context(backend="auto"), pytest.raises(type(error)) as raised:
        np.apply_along_axis(fail, 0, clo.ones(3))
    assert raised.value is error
    assert str(error) == "mine"
