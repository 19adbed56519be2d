"""Results in another dtype than the data's."""

import numpy as np
import pytest
from numpy.exceptions import ComplexWarning

import clarray_ops as clo

both_backends = pytest.mark.parametrize("backend", ["opencl", "numpy"])


@both_backends
@pytest.mark.parametrize("length", [3, 6])
def test_nearest_between_integers_is_exact_and_saturates(backend, length):
    x = clo.asarray([2**53 + 1, -5, 2**63 - 1])
    with clo.config_context(backend=backend):
        found = clo.resize(x, length, method="nearest", dtype="u8").get()
    assert found[:: length // 3].tolist() == [2**53 + 1, 0, 2**63 - 1]


@both_backends
@pytest.mark.parametrize(
    ("data", "dtype", "expected"),
    [(np.int16([0, 1000]), "i1", [0, 127, 127, 127]), (np.uint8([0, 5]), "f4", [0, 1.25, 3.75, 5])],
)
def test_resize_is_made_for_the_dtype_of_out(backend, data, dtype, expected):
    out = clo.asarray(np.zeros(4, dtype))
    with clo.config_context(backend=backend):
        clo.resize(clo.asarray(data), 4, out=out)
    assert out.get().tolist() == expected


def test_resize_refuses_an_out_that_would_wrap_its_dtype():
    with pytest.raises(TypeError, match=r"resize: .*int16.*int8"):
        clo.resize(clo.asarray([0, 1000]), 4, dtype="i2", out=np.zeros(4, np.int8))


def test_asarray_converts_python_numbers_directly():
    assert clo.asarray([2**70], "f8").get().tolist() == [2.0**70]
    with pytest.raises(OverflowError, match=r"asarray: .*300"):
        clo.asarray([300], "u1")
    with pytest.raises(TypeError, match=r"asarray: .*complex"):
        clo.asarray([1j], "f4")


@pytest.mark.parametrize("place", [np.asarray, clo.asarray])
def test_asarray_warns_when_it_drops_an_imaginary_part(place):
    with pytest.warns(ComplexWarning, match="asarray"):
        assert clo.asarray(place([1 + 2j]), "f4").get().tolist() == [1]


def test_scalar_arguments_may_be_on_the_device():
    x = clo.asarray([1.0, 3.0])
    assert clo.resize(x, 4, mode="constant", cval=clo.mean(x)).get().tolist() == [1.25, 1.5, 2.5, 2.75]
    assert float(clo.var(x, ddof=clo.asarray(1))) == 2


def test_std_has_no_integer_result():
    with pytest.raises(TypeError, match=r"std: .*int64"):
        clo.std(clo.asarray([[1, 5]]), axis=1, out=np.zeros(1, np.int64))
