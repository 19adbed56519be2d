"""Python's operators, with every kind of operand on either side."""

import operator
from fractions import Fraction
from unittest import mock

import numpy as np
import pytest

import clarray_ops as clo
from tests.api.elementwise.values import assert_like_numpy, assert_same, special
from tests.api.support import DTYPES, counting, plain

IN_PLACE = "add sub mul truediv floordiv mod pow lshift rshift and or xor".split()  # noqa: SIM905
BINARY = [
    divmod,
    *[getattr(operator, f"__{name}__") for name in [*IN_PLACE, "lt", "le", "gt", "ge", "eq", "ne"]],
]
A, B = np.array([7, 2, 5, 1]), np.array([2, 3, 5, 4])


@pytest.mark.parametrize("function", BINARY)
def test_each_operator_with_each_kind_of_operand(function):
    expected = function(A, B)
    for kind in (clo.asarray, plain, np.array, np.ndarray.tolist, lambda x: tuple(x.tolist())):
        for actual in (function(clo.asarray(A), kind(B)), function(kind(A), clo.asarray(B))):
            for a, b in zip(actual, expected, strict=True) if function is divmod else [(actual, expected)]:
                assert_same(a, b)
    for scalar in (3, np.int64(3)):
        assert_like_numpy(function, A, scalar)
        assert_like_numpy(function, scalar, B)


@pytest.mark.parametrize("function", [operator.neg, operator.pos, operator.invert, abs])
def test_unary_operators(function):
    assert_like_numpy(function, special("i4"))
    assert_like_numpy(function, special("?"))


@pytest.mark.parametrize("name", IN_PLACE)
def test_in_place_operators_write_through_a_view(name):
    function = getattr(operator, f"__i{name}__")
    expected = np.tile(A, 2).astype("f8" if name == "truediv" else "i8")
    whole = clo.asarray(expected)
    view = whole[4:]
    assert function(view, B.astype(expected.dtype)) is view
    function(expected[4:], B)
    assert_same(whole, expected)


def test_an_in_place_operator_keeps_dtype_and_shape():
    assert_like_numpy(operator.iadd, A.astype("i1"), B * 60)
    assert_like_numpy(operator.iadd, A, 0.5)
    assert_like_numpy(operator.itruediv, A, B)
    assert_like_numpy(operator.iadd, A, np.ones((2, 4), int))


def test_an_ndarray_is_changed_in_place_by_a_device_array():
    total = before = A.copy()
    total += clo.asarray(B)
    assert total is before
    assert total.tolist() == (A + B).tolist()


@pytest.mark.parametrize(
    "make", [np.sum, lambda x: x[0], lambda x: x[0] + 1, lambda x: x[0].astype("i4"), lambda x: x[0].copy()]
)
def test_a_scalar_result_is_rebound(make):
    def halve(x):
        total = before = make(x)
        total /= 2
        return total, before

    assert_like_numpy(halve, A)


@pytest.mark.parametrize(
    "make", [lambda x: x[0, ...], lambda x: np.copy(x[0]), lambda x: np.where(x[0], 1, 2)]
)
def test_a_0d_array_is_changed_in_place(make):
    def increase(x):
        total = before = make(x)
        total += 2
        return total, before

    assert_like_numpy(increase, A)


def test_a_scalar_result_repeats_a_list():
    x = clo.asarray(A)
    assert [None] * x[1] == x[1] * [None] == [None, None]
    assert_same([1, 2] * x[1, ...], np.array([2, 4]))


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
@pytest.mark.parametrize("exponent", [2, 2.0, 0.5, -1])
def test_the_powers_that_numpy_computes_exactly(dtype, exponent):
    assert_like_numpy(
        operator.pow, np.array([0, -0.0, 0.25, 4, -4, np.inf, -np.inf, np.nan], dtype), exponent
    )
    if exponent == 2:
        assert_like_numpy(operator.pow, special(dtype), 2)


def test_powers_have_numpys_dtypes():
    with clo.config_context(backend="numpy"):
        for dtype in DTYPES:
            for exponent in (2, 0.5, -1, np.int8(2)):
                assert_like_numpy(operator.pow, np.array([1, 4]).astype(dtype), exponent)


def test_negative_integer_exponents_are_refused():
    exponents = np.array([2, -1, 0, 3])
    x = clo.asarray(A)
    with pytest.raises(ValueError, match="negative integer powers"):
        x **= clo.asarray(exponents)
    assert_same(x, A)
    assert_like_numpy(operator.pow, A, -2)
    assert_like_numpy(operator.pow, A[:0], -2)
    assert_like_numpy(np.power, A, exponents, out=B, where=exponents >= 0)


@pytest.mark.parametrize("other", [None, "auto", b""])
def test_no_element_equals_none_or_a_string(other):
    assert_like_numpy(operator.eq, A, other)
    assert_like_numpy(operator.ne, other, A)
    assert_like_numpy(operator.lt, A, other)
    assert_like_numpy(operator.add, A, other)


def test_other_types_get_their_turn():
    class Refuses:
        __array_ufunc__ = None

        def __radd__(self, other):
            return "reflected"

    x = clo.asarray(A)
    assert x + Refuses() == "reflected"
    assert (x == mock.ANY) is True
    with pytest.raises(TypeError, match="mask"):
        x + np.ma.array(B)


def test_new_scalars_and_sizes_build_nothing():
    def work(n, number):
        x = clo.asarray(np.arange(n, dtype="f4"))
        y = clo.clip(np.float32(number) * x + number, number, 2 * number) ** (number + 3)
        return clo.where(clo.isclose(y, number, atol=number), number, clo.round(y, int(number))), x < number

    for n in (100, 200_000):  # a GPU has one variant for short arrays and one for long ones
        work(n, 1.25)
    with counting() as rise:
        for k, n in enumerate([2, 3, 17, 64, 999, 4097, 100_003]):
            work(n, k + 1.5)
    assert rise["builds"] == 0
    assert rise["launches"] == 7 * 8


def test_a_number_of_another_kind_is_refused_instead_of_unequal():
    with pytest.raises(TypeError, match="dtype object"):
        _ = clo.arange(3) == Fraction(1)
