"""Casts, copies, and the elementwise functions that are not ufuncs."""

import numpy as np
import pytest

import clarray_ops as clo
from tests.api.elementwise.values import assert_like_numpy, assert_same, columns, quietly, special
from tests.api.support import DTYPES, plain

X = np.array([[-2.5, np.nan, 0.5], [np.inf, 7.25, -np.inf]], "f4")


@pytest.mark.parametrize("target", DTYPES)
@pytest.mark.parametrize("source", DTYPES)
def test_astype(source, target):
    (x,) = columns(source)
    if x.dtype.kind in "fc" and target[0] in "iu":  # C leaves the cast undefined where the value does not fit
        info, whole = np.iinfo(target), np.trunc(x.real.astype("f8"))
        x = x[(whole >= info.min) & (whole < float(info.max + 1))]
    assert_like_numpy(np.astype, x, target)


def test_narrowing_casts_round_once():
    assert_like_numpy(np.astype, np.array([1 + 2.0**-11 + 2.0**-40, 65519.999999, 2.0**-25 + 2.0**-70]), "f2")
    assert_like_numpy(np.astype, np.array([2**60 + 2**36 + 1, -(2**60) - 2**36 - 1]), "f4")
    assert_like_numpy(np.astype, np.array([2**63 + 2**39 + 1], "u8"), "f4")


def test_a_float_beyond_a_narrow_integer_wraps():
    assert_same(clo.asarray([-1.5, 256.5, 300]).astype("u1"), np.array([255, 0, 44], "u1"))


def test_astype_checks_the_casting_rule():
    assert_like_numpy(lambda x: x.astype("f2", casting="safe"), X)
    assert_like_numpy(lambda x: x.astype("f2", casting="same_kind"), X)
    with pytest.raises(TypeError, match="astype: dtype"):
        clo.astype(clo.asarray(X), "U3")


def test_copies_are_made_only_where_numpy_makes_them():
    x = clo.asarray(X)
    assert clo.astype(x, "f4", copy=False) is x
    assert clo.ascontiguousarray(x) is x
    assert type(clo.ascontiguousarray(plain(X))) is clo.Array
    for copy in (clo.copy(x), clo.astype(x, "f4"), clo.ascontiguousarray(x.T)):
        copy[...] = 0
    assert_same(x, X)


def test_ascontiguousarray():
    result = clo.ascontiguousarray(clo.asarray(X).T, "f2")
    assert_same(result, X.T.astype("f2"))
    assert result.flags.c_contiguous
    assert_same(clo.ascontiguousarray(clo.asarray(X)[0, 0]), X[0, :1])


def test_a_copy_keeps_every_bit():
    bits = np.array([0x7C01, 0xFE55, 0x8000, 1], "u2")
    assert_same(clo.copy(clo.asarray(bits).view("f2")[::-1]).view("u2"), bits[::-1])


@pytest.mark.parametrize("dtype", ["?", "i1", "u8", "f2", "f4", "c16"])
def test_where(dtype):
    a, b = columns(dtype, dtype)
    assert_like_numpy(np.where, np.roll(a, 5), a, b)


def test_where_broadcasts_and_promotes():
    assert_like_numpy(np.where, X[:, :1] > 0, X[0], 0)
    assert_like_numpy(np.where, X > 0, 1, 2.5)
    assert_like_numpy(np.where, X > 0, X)
    assert_like_numpy(np.where, X > 0, X.T, 0)
    with pytest.raises(OverflowError, match="where: "):
        clo.where(X > 0, clo.zeros(3, "u1"), 256)


@pytest.mark.parametrize("dtype", ["?", "i1", "u8", "f2", "f8"])
def test_clip(dtype):
    x, low, high = columns(dtype, dtype, dtype)
    # Between 0.0 and -0.0, NumPy's loops choose differently.
    assert_like_numpy(lambda *args: np.clip(*args) + np.zeros((), dtype), x, low, high)


def test_clip_of_complex_numbers():
    x = special("c8")
    assert_like_numpy(np.clip, x[np.isfinite(x)], -1 + 2j, 3 - 2j)


@pytest.mark.parametrize(
    ("args", "keywords"),
    [
        ((), {}),
        ((None, 1), {}),
        ((), {"min": 1}),
        ((3, 1), {}),
        ((X[0], 1), {}),
        ((-1, 1), {"out": (X,)}),
        ((-1, 1), {"out": X.astype("f8"), "where": X > 0}),
        ((-1, 1), {"dtype": "f2"}),
        ((-1, 1), {"out": np.zeros((2, 3), "i1")}),
        ((X.astype("f8"), 1), {"casting": "no"}),
        ((1,), {}),
        ((0, 1), {"max": 1}),
    ],
)
def test_clip_arguments(args, keywords):
    assert_like_numpy(np.clip, X, *args, **keywords)


def test_clip_ignores_python_integers_beyond_the_dtype():
    assert_like_numpy(np.clip, special("u1"), -5, 300)
    assert_like_numpy(np.clip, special("u1"), -5, 100)
    assert_like_numpy(np.clip, special("u1"), 300, 400)


@pytest.mark.parametrize("dtype", ["i2", "u8", "f2", "f4", "f8", "c8"])
def test_round(dtype):
    (x,) = columns(dtype)
    if x.dtype.kind in "iu":  # rounding up must not leave the dtype
        x = x // 2
    for decimals in (0, 1, 3, -1, -2, 30):
        expected = quietly(clo.reference.round, x, decimals)  # NumPy's, but where that overflows
        assert_same(quietly(np.round, clo.asarray(x), decimals), expected)
        numpys = quietly(np.round, x, decimals)
        assert_same(clo.asarray(expected[np.isfinite(numpys)]), numpys[np.isfinite(numpys)])


@pytest.mark.parametrize("dtype", ["i1", "u8", "f2", "f4", "f8"])
def test_isclose(dtype):
    a, b = columns(dtype, dtype)
    for equal_nan in (False, True):
        assert_like_numpy(np.isclose, a, b, equal_nan=equal_nan)
    near = quietly(np.multiply, a, 1 + np.linspace(-2e-3, 2e-3, a.size)).astype("f8")
    assert_like_numpy(np.isclose, a, quietly(near.astype, np.result_type(a, 1.0)), rtol=1e-3, atol=0)


def test_isclose_of_other_operands():
    assert_like_numpy(np.isclose, X, 0.5)
    assert_like_numpy(np.isclose, np.inf, X)
    assert_like_numpy(np.isclose, X, np.nan, equal_nan=True)
    assert_like_numpy(np.isclose, X, 1, atol=np.array([4, 4, 0.25]))
    assert_like_numpy(np.isclose, special("c8"), 3 + 1j, 0.5)


@pytest.mark.parametrize("dtype", ["?", "i4", "f2", "f8", "c8"])
def test_nan_to_num(dtype):
    assert_like_numpy(np.nan_to_num, special(dtype))
    assert_like_numpy(np.nan_to_num, special(dtype), False, 1, 2.5, -3)


def test_nan_to_num_checks_its_replacements():
    assert_like_numpy(np.nan_to_num, X, nan=np.arange(3))
    assert_like_numpy(np.nan_to_num, X, nan=np.zeros((2, 2, 3)))
    assert_like_numpy(np.nan_to_num, X, nan=np.complex64(1j))


def test_nan_to_num_changes_a_big_endian_ndarray():
    x = X.astype(">f4")
    assert clo.nan_to_num(x, copy=False) is x
    assert x.tolist() == np.nan_to_num(X).tolist()
