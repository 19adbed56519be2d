"""Histograms, in every variant and on any view."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import clarray_ops as clo
from clarray_ops.testing import assert_matches_reference
from tests.kernels.machines import forced
from tests.kernels.strategies import lengths, shapes, views

TALLIES = pytest.mark.parametrize(("kind", "variant"), [("gpu", "local"), ("gpu", "global"), ("cpu", "own")])
fewer = settings(max_examples=settings().max_examples // 5)


@TALLIES
@fewer
@given(data=st.data())
def test_counts(kind, variant, data):
    view = data.draw(views([data.draw(lengths(1, 3000))], "u1"))
    with forced(kind, variant):
        assert_matches_reference(clo.bincount, view.device)


@TALLIES
@fewer
@given(data=st.data())
def test_histogram(kind, variant, data):
    view, bins = data.draw(views(data.draw(shapes()), "f4")), data.draw(lengths(1, 80))
    with forced(kind, variant):
        assert_matches_reference(clo.histogram, view.device, bins, (-20, 2))


@pytest.mark.parametrize("kind", ["gpu", "cpu"])
@fewer
@given(data=st.data())
def test_weighted_counts(kind, data):
    shape = [data.draw(lengths(1, 3000))]
    view, weights = data.draw(views(shape, "i2", styles=["ties"])), data.draw(views(shape, "i4"))
    with forced(kind, None):
        found = clo.bincount(view.device, weights.device).get()
    np.testing.assert_array_equal(found, np.bincount(view.host, weights.host))  # whole sums below 2^53


@TALLIES
def test_counts_of_long_runs_in_many_bins(kind, variant):
    rng = np.random.default_rng(0)
    values = rng.integers(-9000, 9000, 90).clip(0).repeat(rng.integers(1, 70, 90)).astype("i4")
    with forced(kind, variant):
        assert_matches_reference(clo.bincount, clo.asarray(values))


@pytest.mark.parametrize("kind", ["gpu", "cpu"])
@pytest.mark.parametrize("dtype", ["f8", "c8", "i8"])
@pytest.mark.one_in(2)
@fewer
@given(data=st.data())
def test_weighted_histogram(kind, dtype, data):
    shape = data.draw(shapes())
    view, weights = data.draw(views(shape, "f4")), data.draw(views(shape, dtype))
    with forced(kind, None):
        assert_matches_reference(clo.histogram, view.device, [-20, -1, 0, 2], weights=weights.device)


@pytest.mark.parametrize("kind", ["gpu", "cpu"])
def test_float32_weights_need_no_float64(kind):
    bins = [
        [3e38, 3e38, -3e38], [2.0**40, -1, -(2.0**40)], [1e-30, 3e-30], [-0.1] * 999, [], [3e38, 3e38],
        [1, np.inf], [-np.inf, 1], [np.inf, -np.inf], [np.nan, 1],
    ]  # fmt: skip
    values = np.arange(10, dtype="f4").repeat(list(map(len, bins)))
    weights = np.concatenate(bins).astype("f4")
    with forced(kind, None, float64=False):
        found = clo.histogram(clo.asarray(values), 10, (0, 10), weights=clo.asarray(weights))[0].get()
    with np.errstate(all="ignore"):
        expected = np.bincount(values.astype(int), weights).astype("f4")
    np.testing.assert_allclose(found, expected, rtol=2**-23, strict=True)
