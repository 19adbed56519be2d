"""Histograms, in every variant and on any view."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import clarray_ops as clo
from clarray_ops.dispatch.config import stream_for
from clarray_ops.testing import assert_matches_reference
from tests.kernels.machines import SMALL, forced, planned_for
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


@TALLIES
@pytest.mark.parametrize("limits", [(0.1, 0.7), (1e6, 1e6 + 3), (-1e38, 1e38), (0, 1e-36)])
def test_values_on_and_beside_the_edges(kind, variant, limits):
    edges = np.histogram_bin_edges(np.float32([]), 37, limits)
    near = [edges, np.nextafter(edges, np.inf), np.nextafter(edges, -np.inf), [np.nan, np.inf, -np.inf]]
    values = np.random.default_rng(0).choice(np.concatenate(near, dtype="f4"), 9000)
    with forced(kind, variant):
        found = clo.histogram(clo.asarray(values), 37, limits)[0].get()
    np.testing.assert_array_equal(found, np.histogram(values, edges)[0])


@TALLIES
@pytest.mark.parametrize("greatest", [255, 256, 4095, 4096, -1])
def test_the_greatest_value_is_found_while_counting(kind, variant, greatest):
    for size in (1000, 9000):
        values = np.arange(size, dtype="i4") % 7
        values[size // 2] = greatest
        with forced(kind, variant):
            if greatest < 0:
                with pytest.raises(ValueError, match="but has -1"):
                    clo.bincount(clo.asarray(values))
            else:
                assert_matches_reference(clo.bincount, clo.asarray(values), minlength=9)


@pytest.mark.parametrize("kind", ["gpu", "cpu"])
def test_a_fused_histogram_reads_only_the_sources(kind):
    def counts(x, y):
        return np.histogram(x * y, 9, (-2, 2))[0]

    x, y = np.random.default_rng(0).standard_normal((2, 9000), np.float32)
    arrays, fused = (clo.asarray(x), clo.asarray(y)), clo.fuse(counts)
    with forced(kind, None):
        assert "PROLOGUE" in clo.explain(fused, *arrays).launches[-1].macros
        np.testing.assert_array_equal(fused(*arrays).get(), counts(x, y))


@pytest.mark.parametrize("kind", ["gpu", "cpu"])
@fewer
@given(data=st.data())
def test_weighted_counts(kind, data):
    shape = [data.draw(lengths(1, 3000))]
    view, weights = data.draw(views(shape, "i2", styles=["ties"])), data.draw(views(shape, "i4"))
    with forced(kind, None):
        found = clo.bincount(view.device, weights.device).get()
    np.testing.assert_array_equal(found, np.bincount(view.host, weights.host))  # whole sums below 2^53


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_weights_of_both_signs_sum_alike_in_words_and_in_pairs(dtype):
    rng = np.random.default_rng(0)
    values = rng.integers(0, 600, 20000)
    weights = np.ldexp(rng.standard_normal(values.size), rng.integers(-25, 25, values.size)).astype(dtype)
    found = []
    for paired in (0, 1):
        tuning = replace(SMALL, paired_atomics=paired)
        with planned_for(replace(stream_for(None).compiler.profile, gpu=True, tuning=tuning)):
            found.append(clo.bincount(clo.asarray(values), clo.asarray(weights)).get())
    np.testing.assert_array_equal(*found)
    exact = [math.fsum(weights[values == k]) for k in range(600)]
    assert (abs(found[0] - exact) <= 2**-51 * np.bincount(values, abs(weights))).all()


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


def test_a_few_counts_keep_no_large_block_alive():
    counts = clo.bincount(clo.arange(9000) % 3)
    assert counts.get().tolist() == [3000] * 3
    assert counts.data.size <= 4096
