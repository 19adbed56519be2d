"""The reference's reductions against NumPy's."""

import inspect
import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from numpy.exceptions import AxisError, ComplexWarning
from numpy.testing import assert_allclose, assert_array_equal

from clarray_ops import reference
from tests.reference.data import DTYPES, noise

POSITIONS = ["argmax", "argmin"]
TOTALS = ["sum", "prod", "min", "max"]
AVERAGES = ["mean", "var", "std"]
NAN, INF = math.nan, math.inf


def assert_like_numpy(name, a, **keywords):
    """Same type, dtype, shape and values; floats up to NumPy's own rounding."""
    with np.errstate(all="ignore"):
        expected = getattr(np, name)(a, **keywords)
    actual = getattr(reference, name)(a, **keywords)
    assert type(actual) is type(expected)
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    if expected.dtype.kind not in "fc" or name in ("min", "max"):
        assert_array_equal(actual, expected)
        return
    # NumPy rounds to the result's precision a few times per element, each time relative to the terms.
    error = 4 * a.size * float(np.finfo(expected.dtype).eps)
    largest = np.abs(a[np.isfinite(a)].astype(complex)).max(initial=1)
    scale = {"prod": 0, "var": largest**2}.get(name, largest)
    assert_allclose(actual.astype(complex), expected.astype(complex), rtol=error, atol=error * scale)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("name", POSITIONS + TOTALS + AVERAGES)
def test_every_dtype_over_every_choice_of_axes(name, dtype):
    a = noise((2, 3, 2), dtype)
    tuples = [] if name in POSITIONS else [(), (1,), (2, 0), (-1, -2), (0, 1, 2)]
    for axis, keepdims in itertools.product([None, 0, 1, -1, *tuples], [False, True]):
        assert_like_numpy(name, a, axis=axis, keepdims=keepdims)


@pytest.mark.parametrize("name", POSITIONS + TOTALS + AVERAGES)
@given(data=st.data(), shape=hnp.array_shapes(min_dims=0, max_dims=4, max_side=4))
def test_nan_infinity_and_ties(name, data, shape):
    values = st.sampled_from([0.0, -0.0, 1.0, -2.0, NAN, INF, -INF])
    a = data.draw(hnp.arrays(np.float64, shape, elements=values)).T
    assert_like_numpy(name, a, axis=data.draw(st.sampled_from([None, *range(a.ndim)])))


@pytest.mark.parametrize("name", [*POSITIONS, "min", "max"])
@pytest.mark.parametrize("a", [[1 + 2j, 1 + 3j, 0 + 9j, 0 + 8j], [1, complex(0, NAN), complex(NAN, 0), 5]])
def test_complex_numbers_order_by_real_then_imaginary_part(name, a):
    assert_like_numpy(name, np.array(a))


@pytest.mark.parametrize("name", ["sum", "prod", "mean"])
@pytest.mark.parametrize(
    ("source", "dtype"),
    [
        ("u1", "u1"),
        ("i4", "i1"),
        ("i2", "f8"),
        ("f4", "f8"),
        ("f8", "f4"),
        ("f4", "i4"),
        ("f4", "c8"),
        ("?", "i2"),
    ],
)
def test_dtype_casts_the_elements_first(name, source, dtype):
    assert_like_numpy(name, noise((3, 4), source), axis=1, dtype=dtype)


@pytest.mark.parametrize("name", ["sum", "prod"])
def test_a_bool_total_is_logical(name):
    assert_like_numpy(name, np.array([[0, 0], [0, 2], [-1, 1]]), axis=1, dtype=bool)


@pytest.mark.parametrize("name", ["var", "std"])
@pytest.mark.parametrize(
    "keywords",
    [
        {"ddof": 1},
        {"ddof": 2.5},
        {"correction": 1},
        {"dtype": np.float64},
        {"mean": 0.25},
        {"mean": noise((3, 1), "f4")},
        {"mean": noise((3, 1), "f8"), "where": np.arange(5) != 2, "ddof": 1},
    ],
    ids="+".join,
)
def test_keywords_of_var_and_std(name, keywords):
    assert_like_numpy(name, noise((3, 5), "f4", seed=1), axis=1, **keywords)


@pytest.mark.parametrize("name", TOTALS)
@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_initial_and_where(name, dtype):
    a = noise((3, 4), dtype)
    for where in (True, False, [True, False, True, True], noise((3, 4), bool), noise((3, 1), bool)):
        assert_like_numpy(name, a, axis=1, initial=1, where=where)
    assert_like_numpy(name, a, initial=None)


@pytest.mark.parametrize("name", TOTALS)
def test_a_fractional_initial_is_truncated_for_integers(name):
    assert_like_numpy(name, np.array([1, 5]), initial=2.9)


@pytest.mark.parametrize("name", TOTALS)
@pytest.mark.parametrize("initial", [-1.5, 300.5])
def test_initial_need_only_fit_out(name, initial):
    a = np.array([1, 5], np.uint8)
    ours, theirs = (getattr(module, name)(a, initial=initial, out=np.zeros(())) for module in (reference, np))
    assert ours == theirs


@pytest.mark.parametrize("name", AVERAGES)
@pytest.mark.parametrize("dtype", ["u1", "f4", "c16"])
def test_averages_count_only_what_where_selects(name, dtype):
    for axis in (None, 1):
        assert_like_numpy(name, noise((3, 4), dtype), axis=axis, where=np.array([True, False, True, True]))


@pytest.mark.parametrize("name", AVERAGES)
def test_an_average_of_no_selected_element_is_nan(name):
    result = getattr(reference, name)(np.ones((2, 2)), axis=1, where=[[True], [False]])
    assert_array_equal(np.isnan(result), [False, True])


@pytest.mark.parametrize(
    ("name", "source", "target"),
    [
        *itertools.product(TOTALS, ["i1", "u1"], ["i2", "i8", "f8"]),
        *itertools.product(TOTALS + AVERAGES, ["f4"], ["f4", "f8"]),
        *itertools.product(POSITIONS, ["f4"], ["i4", "i8"]),
    ],
)
def test_out_is_filled_and_returned(name, source, target):
    a, out, expected = noise((3, 4), source), np.zeros(6, target)[::-2], np.zeros(3, target)
    getattr(np, name)(a, axis=1, out=expected)
    assert getattr(reference, name)(a, axis=1, out=out) is out
    # NumPy rounds to float32 a few times for each of four terms near 1.
    tolerance = 16 * np.finfo("f4").eps if source == "f4" else 0
    assert_allclose(out, expected, rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize("name", POSITIONS + TOTALS)
@pytest.mark.parametrize("axis", [None, 0, -1])
def test_a_scalar_has_one_axis_to_reduce(name, axis):
    assert_like_numpy(name, np.array(3, np.int8), axis=axis)


@pytest.mark.parametrize("name", POSITIONS + TOTALS + AVERAGES)
def test_an_empty_axis_that_is_kept(name):
    assert_like_numpy(name, np.ones((0, 3), np.float32), axis=1)


@pytest.mark.parametrize("name", ["sum", "prod"])
def test_an_empty_total_is_the_identity(name):
    assert_like_numpy(name, np.ones((0, 3), np.int8), axis=0)


@pytest.mark.parametrize("name", AVERAGES)
def test_an_empty_average_warns_and_is_nan(name):
    with pytest.warns(RuntimeWarning, match="empty slice|Degrees of freedom"):
        result = getattr(reference, name)(np.ones((0, 2), np.float32), axis=0)
    assert_array_equal(result, np.full(2, NAN, np.float32), strict=True)


def test_no_degree_of_freedom_warns_and_divides_by_zero():
    with pytest.warns(RuntimeWarning, match="Degrees of freedom"):
        assert_array_equal(reference.var([[1, 2], [3, 3]], axis=1, ddof=3), [INF, NAN])


def test_dropping_the_imaginary_part_warns():
    with pytest.warns(ComplexWarning):
        assert reference.sum([1 + 2j, 3 + 4j], dtype=float) == 4


@pytest.mark.parametrize(
    ("names", "shape", "keywords", "error"),
    [
        (POSITIONS + TOTALS + AVERAGES, (2, 3), {"axis": 2}, AxisError),
        (POSITIONS + TOTALS + AVERAGES, (2, 3), {"axis": -3}, AxisError),
        (POSITIONS + TOTALS + AVERAGES, (2, 3), {"axis": 1.0}, TypeError),
        (POSITIONS + TOTALS + AVERAGES, (2, 3), {"axis": 0, "out": np.zeros(2, int)}, ValueError),
        (POSITIONS + TOTALS + AVERAGES, (2, 3), {"axis": 0, "out": [0, 0, 0]}, TypeError),
        (POSITIONS + TOTALS, (2, 3), {"axis": True}, TypeError),
        (POSITIONS, (2, 3), {"axis": (0,)}, TypeError),
        (POSITIONS, (2, 3), {"axis": 0, "out": np.zeros(3)}, TypeError),
        (TOTALS + AVERAGES, (2, 3), {"axis": (1, -1)}, ValueError),
        (AVERAGES, (), {"axis": 0}, AxisError),
        ([*POSITIONS, "min", "max"], (0, 3), {}, ValueError),
        ([*POSITIONS, "min", "max"], (0, 3), {"axis": 0}, ValueError),
        (["min", "max"], (3,), {"where": [True, False, True]}, ValueError),
        (["sum", "prod"], (0,), {"initial": None}, ValueError),
        (["sum", "prod", *AVERAGES], (3,), {"where": np.ones(2, bool)}, ValueError),
        (["sum", "prod", *AVERAGES], (3,), {"where": np.ones((2, 3), bool)}, ValueError),
        (["sum", "prod"], (3,), {"where": np.ones(3)}, TypeError),
        (["sum", "prod", *AVERAGES], (3,), {"dtype": "no such"}, TypeError),
        (TOTALS, (3,), {"initial": 2**70}, OverflowError),
        (TOTALS, (3,), {"initial": NAN}, ValueError),
        (TOTALS, (3,), {"initial": 1j}, TypeError),
        (["var", "std"], (3,), {"ddof": 1, "correction": 1}, ValueError),
        (["var", "std"], (3,), {"mean": np.ones(2)}, ValueError),
    ],
)
def test_errors_have_numpys_class(names, shape, keywords, error):
    for name in names:
        with pytest.raises(error):
            getattr(np, name)(np.ones(shape, int), **keywords)
        with pytest.raises(error, match=name):
            getattr(reference, name)(np.ones(shape, int), **keywords)


@pytest.mark.parametrize("name", POSITIONS + TOTALS + AVERAGES)
def test_parameters_are_numpys(name):
    ours, theirs = (
        [(p.name, p.kind) for p in inspect.signature(getattr(module, name)).parameters.values()]
        for module in (reference, np)
    )
    assert ours == theirs + [("dtype", inspect.Parameter.KEYWORD_ONLY)] * (name in POSITIONS)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_sum_square_widens_before_it_squares(dtype):
    a = noise((3, 5), dtype)
    result = np.sum(a.real).dtype
    wide = a.astype(np.complex128 if dtype.kind in "fc" else result)
    expected = (wide * wide.conj()).real.sum(axis=1).astype(result)
    actual = reference.reduce_sum_square(a, axis=1)
    # Five terms in float64, then one rounding to the result.
    assert_allclose(actual, expected, rtol=5 * np.finfo(result).eps if result.kind == "f" else 0, strict=True)


def test_sum_square_does_not_square_initial():
    assert reference.reduce_sum_square([1, 2, 3], initial=10, where=[True, False, True]) == 20


@pytest.mark.parametrize(("dtype", "longest"), [("i1", 128), ("u1", 256), ("i2", 32768)])
def test_an_index_dtype_serves_up_to_its_largest_value(dtype, longest):
    index = reference.argmax(np.arange(longest), dtype=dtype)
    assert (index, index.dtype) == (longest - 1, dtype)
    with pytest.raises(ValueError, match="too narrow"):
        reference.argmax(np.arange(longest + 1), dtype=dtype)


@pytest.mark.parametrize(("dtype", "length"), [("f2", 5000), ("f4", 10**6)])
def test_a_leading_axis_is_summed_in_float64(dtype, length):
    a = np.full((length, 2), 0.1, dtype)
    assert_array_equal(reference.sum(a, axis=0), np.full(2, math.fsum(a[:, 0]), dtype), strict=True)
    assert_array_equal(reference.mean(a, axis=0), a[0], strict=True)
    assert_array_equal(reference.var(a, axis=0), [0, 0])
