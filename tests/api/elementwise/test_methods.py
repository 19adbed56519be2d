"""reduce, accumulate and outer."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import clarray_ops as clo
from tests.api.elementwise.values import assert_like_numpy, ordinary, quietly
from tests.api.support import DTYPES

EXACT = {
    "add": "i1", "multiply": "u8", "minimum": "f2", "maximum": "c8", "fmin": "f8", "fmax": "f4",
    "logical_and": "f4", "logical_or": "i2", "logical_xor": "f4", "bitwise_and": "u1", "bitwise_or": "?",
    "bitwise_xor": "i8", "gcd": "i2", "lcm": "i4",
}  # fmt: skip
INEXACT = ["hypot", "logaddexp", "logaddexp2"]
SMALL = np.arange(1, 7).reshape(2, 3)


@pytest.mark.parametrize(("name", "dtype"), EXACT.items())
def test_exact_ufuncs(name, dtype):
    ufunc, x = getattr(np, name), ordinary(dtype, (5, 67))
    x = x // 6 * 6 if name == "gcd" else x % 13 + 1 if name == "lcm" else x
    x[1, 3] = 0
    if x.dtype.kind in "fc":
        x[2, 5] = np.nan
    assert_like_numpy(ufunc.reduce, x)
    assert_like_numpy(ufunc.reduce, x, axis=-1, keepdims=True)
    assert_like_numpy(ufunc.accumulate, x, axis=1)


@pytest.mark.parametrize("name", INEXACT)
def test_inexact_ufuncs(name):
    ufunc, x = getattr(np, name), abs(ordinary("f4", (4, 67)))
    x[1, 3], x[2, 5], x[3, 0] = np.inf, np.nan, -np.inf
    for method in (ufunc.reduce, ufunc.accumulate):
        # Each of the 67 steps is within 7 ulps, and none magnifies an earlier error.
        expected = quietly(method, x.astype("f8"), 1)
        assert_allclose(method(clo.asarray(x), 1).get(), expected, rtol=67 * 7 * 2.0**-23)


@pytest.mark.parametrize("name", ["gcd", "hypot", "logical_xor"])
def test_a_lone_element_is_not_combined_with_anything(name):
    ufunc, x = getattr(np, name), np.array([[-4], [0]], {"gcd": "i2", "hypot": "f4"}.get(name, "?"))
    assert_like_numpy(ufunc.reduce, x, axis=1)
    assert_like_numpy(ufunc.accumulate, x, axis=1)


@pytest.mark.parametrize(
    "keywords",
    [
        {"axis": None},
        {"axis": (0, 1), "initial": 8},
        {"axis": ()},
        {"initial": None},
        {"dtype": "u1"},
        {"out": np.zeros(3, "i2")},
        {"out": (np.zeros(3, "i8"),)},
        {"where": np.array([True, False, True])},
        {"axis": 2},
        {"out": np.zeros(2, "i8")},
    ],
)
def test_reduce_keywords(keywords):
    assert_like_numpy(np.bitwise_and.reduce, SMALL, **keywords)


def test_lcm_runs_from_left_to_right_along_one_axis():
    assert_like_numpy(np.lcm.reduce, np.arange(1, 300, dtype="i4"), axis=None)
    assert_like_numpy(np.lcm.reduce, np.array([-4], "i4"))
    assert_like_numpy(np.lcm.reduce, SMALL.astype("i4"), axis=(1,), out=np.zeros(2, "i4"))
    assert_like_numpy(np.lcm.reduce, SMALL.astype("i4"), out=np.zeros((2, 3), "i4"))


@pytest.mark.parametrize("name", ["bitwise_and", "gcd", "maximum", "logaddexp"])
def test_empty_and_0d_operands(name):
    ufunc = getattr(np, name)
    for x in (SMALL[:0], SMALL[:, :0], SMALL[0, 0, ...]):
        assert_like_numpy(ufunc.reduce, x)
        assert_like_numpy(ufunc.accumulate, x)


@pytest.mark.parametrize("name", [*EXACT, *INEXACT])
def test_dtypes(name):
    ufunc = getattr(np, name)
    with clo.config_context(backend="numpy"):
        for dtype in DTYPES:
            for keywords in ({}, {"dtype": "f4"}, {"dtype": "i2"}):
                assert_like_numpy(ufunc.reduce, SMALL.astype(dtype), **keywords)
                assert_like_numpy(ufunc.accumulate, SMALL.astype(dtype), **keywords)


def test_outer():
    assert_like_numpy(np.subtract.outer, SMALL, np.arange(4.0))
    assert_like_numpy(np.subtract.outer, SMALL.astype("i1"), 300)
    assert_like_numpy(np.divmod.outer, SMALL, SMALL[0])
    assert_like_numpy(np.subtract.outer, SMALL[0], SMALL[1], out=np.zeros((3, 3)))


def test_methods_need_two_inputs():
    assert_like_numpy(np.negative.reduce, SMALL)
    with pytest.raises(ValueError, match=r"divmod\.accumulate"):
        clo.divmod.accumulate(SMALL)
    with pytest.raises(ValueError, match=r"negative\.outer"):
        clo.negative.outer(SMALL, SMALL)


def test_a_ufunc_that_is_not_associative_has_no_kernel():
    with pytest.raises(clo.UnsupportedError, match=r"subtract\.reduce"):
        np.subtract.reduce(clo.asarray(SMALL))


def test_methods_can_be_explained():
    spec = clo.ArraySpec((5, 7), "i4")
    assert clo.explain(clo.gcd.reduce, spec).shape == (7,)
    assert clo.explain(clo.lcm.reduce, spec, axis=1).shape == (5,)
    assert clo.explain(clo.add.accumulate, spec).dtype == np.int64
    assert clo.explain(clo.add.outer, spec, spec).shape == (5, 7, 5, 7)
