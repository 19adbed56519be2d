"""Arrays without axes, which stand for NumPy's scalars."""

import math
import operator

import numpy as np
import pytest

import clarray_ops as clo


@pytest.mark.parametrize(
    ("convert", "value"),
    [
        (bool, np.float32(0)),
        (bool, np.True_),
        (int, np.float32(-2.5)),
        (int, np.uint64(2**64 - 1)),
        (float, np.float16(0.1)),
        (complex, np.complex64(1 - 2j)),
        (operator.index, np.int8(-3)),
        ("{:.2f}".format, np.float32(2.5)),
        (operator.methodcaller("item"), np.int32(7)),
    ],
)
def test_scalar_conversion(convert, value):
    result = convert(clo.asarray(value))
    assert (type(result), result) == (type(convert(value)), convert(value))


@pytest.mark.parametrize(
    ("convert", "value", "error"),
    [
        (bool, [1, 2], ValueError),
        (int, [1, 2], TypeError),
        (float, [1, 2], TypeError),
        (float, 1j, TypeError),
        (operator.index, 1.0, TypeError),
    ],
)
def test_scalar_conversion_refuses_what_numpy_refuses(convert, value, error):
    with pytest.raises(error):
        convert(np.asarray(value))
    with pytest.raises(error):
        convert(clo.asarray(value))


def test_asarray_makes_an_array_of_a_scalar():
    total = clo.arange(6).sum()
    array = alias = clo.asarray(total)
    array += 1
    assert (int(total), int(alias)) == (15, 16)


def test_a_large_integer_is_rounded_exactly():
    element = clo.asarray([2**60 + 1])[0]
    assert math.floor(element) == math.ceil(element) == math.trunc(element) == 2**60 + 1
