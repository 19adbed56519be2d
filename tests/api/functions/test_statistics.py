"""The reductions that are built on others, running totals, and counting into bins."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import clarray_ops as clo
from tests.api.functions.twins import SAMPLES, assert_same, check, check_refused, lines, numbers, refusals

ROUNDINGS = 8  # in ulps: a division or a root, after a sum of a dozen positive terms


@pytest.mark.parametrize(
    "line",
    lines("""
    xp.any(stepped)  xp.all(spread, 0)  xp.any(empty, 1)  xp.all(empty)  xp.any(scalar)
    xp.all(z, 1, keepdims=True)  xp.all(m, where=mask)  xp.any(m, 0, row)  xp.count_nonzero(nans, 1)
    xp.count_nonzero(turned, (0, 2))  xp.ptp(fortran, 0)  xp.ptp(small)  xp.ptp(m, 0, row)  xp.ptp(deep, -1)
    xp.ptp(nans, 1)  xp.trace(x, 1, 1, 2)  xp.nansum(nans, 1)  xp.nansum(ints)
    xp.nansum(nans, 0, None, row, initial=2, where=mask)  xp.nanprod(nans, 0)  xp.nanmin(nans, 1)
    xp.nanmax(nans.T)  xp.nanmax(nans, 1, initial=4)  xp.nanargmax(nans, 0)  xp.nanargmin(nans)
    xp.nancumsum(nans, 1)  xp.nancumprod(nans, 0, out=out)  xp.cumsum(stepped)  xp.cumsum(small, 0)
    xp.cumsum(half, 1)  xp.cumsum(scalar)  xp.cumsum(empty, 0)  xp.cumsum(deep, -1)  xp.cumsum(m, 1, out=m)
    xp.cumprod(z, 0)  xp.cumprod(small, 1, "u1")  xp.diff(m, 2)  xp.diff(mask, axis=0)
    xp.diff(m, prepend=scalar)  xp.bincount(counts)  xp.bincount(counts[::-1], v, 9)
    xp.bincount(counts[:0], minlength=3)  xp.histogram(stepped)  xp.histogram(nans, 3, (0, 9))
    xp.histogram(m, [0, 1, 5, 5])  xp.histogram(empty)  xp.histogram(scalar)
    xp.histogram(nans, [-np.inf, 2, np.inf])  xp.histogram(m, 3, weights=fortran)
    xp.histogram(ints, xp.cumsum(counts))  xp.histogram(m * 0.1, 7, (0.1, 0.7))  xp.histogram(m, [1])
    xp.allclose(m, m + 1e-9)  xp.allclose(m, row)  xp.allclose(nans, nans)
    xp.allclose(nans, nans, equal_nan=True)  xp.array_equal(m, m.T.T)  xp.array_equal(m, v)
    xp.array_equal(nans, nans)  xp.array_equal(nans, nans, True)  xp.array_equal(empty, empty)
    xp.array_equal(m, None)  xp.array_equal(huge, [1, -1])  xp.linalg.norm(m, 0, 1)  xp.linalg.norm(m, 1)
    xp.linalg.norm(x, -np.inf, (2, 0), True)
    """),
)
def test_it_is_as_in_numpy(line):
    check(line)


@pytest.mark.parametrize(
    "line",
    lines("""
    xp.nanmean(nans, 1)  xp.nanmean(nans, 0, out=row, where=mask)  xp.nanmean(ints)  xp.nanvar(nans, 1)
    xp.nanvar(nans, 0, ddof=1)  xp.nanstd(nans, 0, out=row, correction=i[0] - 1)  xp.nanstd(half)
    xp.histogram(m, [0, 1, 9], density=True)  xp.linalg.norm(turned)  xp.linalg.norm(z, axis=0)
    xp.linalg.norm(small, "fro")  xp.linalg.norm(empty)  xp.linalg.norm(half, 3, 0)  xp.linalg.norm(m, -1, 1)
    xp.linalg.vector_norm(x, axis=(0, 2), ord=np.inf)
    """),
)
def test_it_is_close_to_numpy(line):
    check(line, ulps=ROUNDINGS)


@given(st.integers(1, 300), st.floats(-9, 9), st.floats(0.01, 9))
def test_values_next_to_an_edge_fall_into_numpys_bins(bins, low, width):
    edges = np.linspace(low, low + width, bins + 1)
    values = np.concatenate([edges, np.nextafter(edges, 99), np.nextafter(edges, -99)])
    check(f"xp.histogram(a, {bins}, ({low}, {low + width}))", samples={"a": values})


@pytest.mark.parametrize(
    ("a", "axis"),
    [
        (numbers((5, 7)) + 1000, -1),
        (numbers((5, 7), "f2") / 4, 0),
        (numbers((2, 3, 4), "i8"), (0, 2)),
        (np.array([[0, -np.inf], [-np.inf, -np.inf], [np.nan, 1]], "f4"), 1),
        (SAMPLES["scalar"], None),
        (SAMPLES["empty"], 1),
    ],
)
def test_softmax_follows_its_formula(a, axis):
    with np.errstate(invalid="ignore"):
        powers = np.exp(a - a.astype(float).max(axis, keepdims=True, initial=-np.inf))
        expected = np.asarray(powers / powers.sum(axis, keepdims=True), np.result_type(a, 1.0))
    x, limits = clo.asarray(a), np.finfo(expected.dtype)
    result = clo.softmax(x, axis).get()
    assert (result.shape, result.dtype) == (expected.shape, expected.dtype)
    assert_allclose(result, expected, ROUNDINGS * limits.eps, limits.smallest_subnormal)
    assert_same(x, a)


def test_softmax_may_write_over_its_input():
    x = clo.asarray(numbers((5, 7)))
    expected = clo.softmax(x).get()
    assert clo.softmax(x, out=x) is x
    assert_same(x, expected)


@pytest.mark.parametrize(
    ("dtype", "keywords", "error"),
    [
        ("c8", {}, TypeError),
        ("f4", {"axis": 1}, np.exceptions.AxisError),
        ("f4", {"out": np.zeros(2)}, ValueError),
        ("f4", {"out": np.zeros(3, int)}, TypeError),
    ],
)
def test_softmax_refuses(dtype, keywords, error):
    with pytest.raises(error, match=r"^softmax: "):
        clo.softmax(clo.asarray(numbers(3, dtype)), **keywords)


@refusals(
    ValueError="""
        xp.all(m, 0, v)  xp.ptp(empty)  xp.ptp(m, 0, v)  xp.trace(v)  xp.nanmax(empty)
        xp.nanargmax(nans, 1, i[:3])  xp.cumsum(m, out=out)  xp.diff(scalar)  xp.diff(m, prepend=x)
        xp.bincount(i)  xp.bincount(ii)  xp.bincount(counts, row)  xp.bincount(counts, minlength=-1)
        xp.histogram(nans)  xp.histogram(m, 0)  xp.histogram(m, [3, 1])  xp.histogram(m, 3, (2, 1))
        xp.histogram(m, weights=v)  xp.allclose(m, v)  xp.linalg.norm(x, 2)  xp.linalg.norm(v, "fro")
        xp.linalg.norm(m, 3)
    """,
    TypeError="""
        xp.ptp(mask)  xp.ptp(m, 0, i)  xp.nanmean(nans, dtype=int)  xp.bincount(v)  xp.histogram(m, 2.5)
    """,
    AxisError="xp.any(m, 2)  xp.count_nonzero(m, 2)  xp.nansum(m, 2)  xp.cumsum(m, 2)  xp.nanargmin(m, 2)",
)
def test_it_is_refused_as_in_numpy(line, error):
    check_refused(line, error)
