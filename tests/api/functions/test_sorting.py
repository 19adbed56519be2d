"""Sorts, quantiles and sets, against NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import clarray_ops as clo
from clarray_ops.testing import assert_matches_reference
from tests.api.functions.twins import NAN, check, check_refused, lines, refusals

METHODS = [
    "inverted_cdf", "averaged_inverted_cdf", "closest_observation", "interpolated_inverted_cdf", "hazen",
    "weibull", "linear", "median_unbiased", "normal_unbiased", "lower", "higher", "midpoint", "nearest",
]  # fmt: skip
SORTS = lines("""
    xp.sort(x)  xp.sort(turned, 0)  xp.sort(stepped, None)  xp.sort(spread, 0, 'stable')  xp.sort(empty)
    xp.sort(empty, 0)  xp.sort(nans)  xp.sort(z, 0)  xp.sort(scalar, None)  np.sort(m, kind='heapsort')
    xp.argsort(x, 1, stable=True)  xp.argsort(nans, None, 'stable')  xp.argsort(scalar)
    mask.argsort(stable=True)
    m.sort()  stepped.sort(0)  out.sort(stable=True)
    xp.searchsorted(xp.sort(v), m)  xp.searchsorted(xp.sort(v), 0.5, 'right')  xp.searchsorted(v[:0], m)
    xp.searchsorted(v, empty)  xp.searchsorted(v, x, sorter=xp.argsort(v))  xp.sort(i).searchsorted(2**40)
    xp.searchsorted(xp.sort(nans[0]), nans, 'right')  np.searchsorted([0, 2, 4], v)
""")
SETS = lines("""
    xp.unique(x)  xp.unique(turned, True, True, True)  xp.unique(empty, True, True, True)  xp.unique(mask)
    xp.unique(scalar, True, True, True)  xp.unique(nans, True, True, True)  xp.unique(nans, equal_nan=False)
    xp.unique(z, return_counts=True)  xp.unique(i, True, True, axis=0)  xp.unique(ii % 2, True, True, True, 1)
    xp.unique(x // 9, True, True, True, -1)  xp.unique(empty, True, True, True, 0)  xp.unique(empty, axis=1)
    xp.unique(nans[[0, 2, 0]], axis=0)  tuple(xp.unique_all(ii))  tuple(xp.unique_counts(nans))
    tuple(xp.unique_inverse(ii))  xp.sort(xp.unique_values(ii))
    xp.isin(x, v)  xp.isin(turned, [1, 2], invert=True)  xp.isin(3, m)  xp.isin(nans, nans)  xp.isin(m, empty)
    xp.isin(empty, m)  xp.isin(small, [256 + 3, 2])  xp.isin(ii, 2.5)  xp.isin(huge, [-1, 1], kind='sort')
    xp.isin(m, empty, invert=True)  np.isin([1, 2], v)
""")
QUANTILES = lines("""
    xp.median(x)  xp.median(x, 1)  xp.median(turned, (0, 2), keepdims=True)
    xp.median(ints, -1)  xp.median(x, ())
    xp.median(half, 1)  xp.median(mask)  xp.median(z, 1)  xp.median(nans, 1)  xp.median(scalar)
    xp.median(m, 0, row)  xp.median(empty, 0)  xp.median(m, overwrite_input=False, keepdims=True)
    xp.quantile(x, 0.25)  xp.quantile(x, [0, 0.25, 1], 1)
    xp.quantile(x, [[0.5], [0.75]], (0, 2), keepdims=True)
    xp.quantile(ints, 0.25, 0)  xp.quantile(ints, 1)  xp.quantile(half, 0.25, 1)  xp.quantile(nans, [0.25], 1)
    xp.quantile(m, np.float32(0.25), 0, row)  xp.quantile(m, counts / 4)  xp.quantile(m, [])
    xp.quantile(mask, 0.75, method='lower')  xp.quantile(scalar, 0.5)  xp.quantile(empty, [0.5], 0)
    np.percentile(m, [25, 50], axis=1)  np.percentile(small, 75)
""")


@pytest.mark.parametrize("line", [*SORTS, *SETS, *QUANTILES])
def test_as_numpy(line):
    check(line)


@refusals(
    AxisError="xp.sort(m, 2)  xp.sort(scalar)  xp.argsort(m, -3)  xp.median(m, 2)  xp.unique(m, axis=2)",
    ValueError="""
        xp.sort(m, kind='bubble')  xp.sort(m, order='f0')  xp.sort(m, kind='stable', stable=True)
        xp.searchsorted(m, 1)  xp.searchsorted(v, 1, 'middle')  xp.searchsorted(v, 1, sorter=i)
        xp.searchsorted(v, 1, sorter=counts + 6)  xp.quantile(m, 1.5)  xp.quantile(m, np.nan)
        xp.quantile(m, 0.5, method='best')  xp.median(m, 1, row)  xp.isin(m, v, kind='table')
    """,
    TypeError="xp.sort(m, 0.5)  xp.searchsorted(v, 1, sorter=v)  xp.quantile(z, 0.5)  xp.quantile(mask, 0.5)",
    IndexError="xp.quantile(empty, 0.5)",
)
def test_refusals(line, error):
    check_refused(line, error)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("count", [1, 2, 5, 8, 40])
def test_quantile_methods(method, count):
    x = np.random.default_rng(count).normal(size=(count, 3))
    shares = np.concatenate([np.arange(81) / 80, [0.001, 1 / 3, 0.999]])
    assert_matches_reference(clo.quantile, clo.asarray(x), shares, 0, method=method)


def test_a_quantile_between_integers_whose_difference_overflows():
    assert float(clo.quantile(clo.asarray([-128, 127], "i1"), 0.25)) == -64.25


def test_the_median_of_nothing_is_nan_with_a_warning():
    with pytest.warns(RuntimeWarning, match="empty slice"):
        assert np.isnan(clo.median(clo.zeros((0, 2)), 0).get()).all()


def test_top_k():
    x = clo.asarray([[2, NAN, 7, 2, 7], [NAN, 0, -np.inf, NAN, -0.0]])
    largest, smallest = clo.top_k(x, 4), clo.top_k(x.T, 4, axis=0, mode="smallest", sorted=False)
    assert largest.indices.tolist() == [[2, 4, 0, 3], [1, 4, 2, 0]]
    assert_array_equal(largest.values.get(), [[7, 7, 2, 2], [0, 0, -np.inf, NAN]])
    assert smallest.indices.T.tolist() == [[0, 3, 2, 4], [2, 1, 4, 0]]
    assert clo.top_k(x, 0).values.shape == (2, 0)


@pytest.mark.parametrize(
    ("k", "keywords", "error", "words"),
    [
        (6, {}, ValueError, "k=6 must be from 0 to 5"),
        (-1, {}, ValueError, "k=-1"),
        (2.0, {}, TypeError, "k must be an integer"),
        (1, {"mode": "best"}, ValueError, "'largest', 'smallest'"),
        (1, {"axis": 1}, np.exceptions.AxisError, "axis 1"),
    ],
)
def test_top_k_refuses(k, keywords, error, words):
    with pytest.raises(error, match=f"^top_k: .*{words}"):
        clo.top_k(clo.arange(5), k, **keywords)


def test_descending_order_is_not_a_negation():
    assert clo.argsort(clo.asarray([0, -(2**31), 5], "i4"), descending=True).tolist() == [2, 0, 1]
    assert clo.sort(clo.asarray([0, 255, 1], "u1"), descending=True).tolist() == [255, 1, 0]


def test_signed_and_unsigned_members_are_compared_exactly():
    signed, unsigned = clo.asarray([-1, 2**62 + 1, 2**62]), clo.asarray([2**64 - 1, 2**62], "u8")
    assert clo.isin(signed, unsigned).tolist() == [False, False, True]
    assert clo.isin(unsigned, signed, invert=True).tolist() == [True, False]


@pytest.mark.parametrize("width", [1, 2, 7, 300])
def test_distinct_rows_that_differ_in_any_one_place(width):
    rng = np.random.default_rng(width)
    x = np.tile(rng.integers(-2, 2, width, "i1"), (60, 1))
    x[np.arange(60), rng.integers(0, width, 60)] = rng.integers(-2, 2, 60)
    assert_matches_reference(clo.unique, clo.asarray(x), True, True, True, axis=0)
    assert len(clo.unique(clo.asarray(x), axis=0)) > 1


def test_a_read_only_view_is_not_sorted_in_place():
    with pytest.raises(ValueError, match=r"^sort: the array is read-only"):
        clo.broadcast_to(clo.arange(3), (1, 3)).sort()


@pytest.mark.parametrize("backend", ["opencl", "numpy"])
def test_sixty_four_axes(backend):
    x = clo.asarray([[3, 1, 2], [0, 9, 4]]).reshape(2, *[1] * 62, 3)
    with clo.config_context(backend=backend):
        assert clo.sort(x, 0).ravel().tolist() == [0, 1, 2, 3, 9, 4]
        assert clo.top_k(x, 1).values.ravel().tolist() == [3, 9]
        assert clo.median(x, 0).ravel().tolist() == [1.5, 5, 3]


def test_nothing_is_downloaded_and_fusing_keeps_the_result():
    def work(x):
        return (
            clo.top_k(x, 2).values @ clo.sort(x, 0)[:2] + clo.median(x, 1, keepdims=True) + clo.isin(x, x[0])
        )

    x, before = clo.asarray(np.arange(12, dtype="f4").reshape(3, 4) % 5), clo.stats()["bytes_to_host"]
    apart, fused = work(x), clo.fuse(work)(x)
    assert clo.stats()["bytes_to_host"] == before
    assert_array_equal(fused.get(), apart.get(), strict=True)
