"""Selections and partitions of long lines, on data that defeats a sample or fills single cells."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import clarray_ops as clo
from clarray_ops.arguments.selection import Selecting
from clarray_ops.dispatch.bind import bind
from clarray_ops.ops import sorting
from clarray_ops.primitives.select import Select
from clarray_ops.testing import assert_matches_reference
from tests.kernels.machines import DESKTOP, H100, forced, planned_for

KINDS = pytest.mark.parametrize("kind", ["gpu", "cpu"])


def hard_lines(length, dtype):
    """Any bits, sorted ones, one value, heavy ties, small values among outliers, and one NaN."""
    rng, dtype = np.random.default_rng(length), np.dtype(dtype)
    bits = rng.integers(0, 256, length * dtype.itemsize, "u1").view(dtype)
    numbers = np.where(np.isnan(bits), 1, bits)
    small = rng.integers(0, 50, length).astype(dtype)
    rare = [np.where(np.arange(length) % 199 == 7, bits, small)]
    if dtype.kind == "f":
        rare += [np.where(np.arange(length) == length - 1, -np.nan, small), np.full(length, np.nan)]
    ties = np.where(small < 30, 0, numbers)
    return np.array([bits, numbers, np.sort(numbers), np.full(length, 3, dtype), ties, *rare], dtype)


@KINDS
@pytest.mark.parametrize("dtype", ["f4", "f8", "f2", "i1", "u2", "i4", "u8"])
@pytest.mark.one_in(3)
def test_any_places_of_hard_lines(kind, dtype):
    for length in (150, 2001):
        host = hard_lines(length + 3, dtype)[:, 3:]
        lines, ordered = clo.asarray(hard_lines(length + 3, dtype))[:, 3:], np.sort(host)
        anywhere = np.random.default_rng(0).integers(0, length, (4, len(host)))
        for places in (anywhere, anywhere[:1], anywhere[:1] // 2 + [[1], [0]], np.array([[length - 1], [0]])):
            expected = ordered[np.arange(len(host)), places]
            for spoils in (False, True):
                with forced(kind, None):
                    found = bind(
                        Select(Selecting("median", expected.shape, host.dtype, spoils)), lines, places
                    )
                spoiled = np.isnan(ordered[:, -1]) & spoils
                assert_array_equal(found.get(), np.where(spoiled, ordered[:, -1], expected), strict=True)


@KINDS
@pytest.mark.one_in(2)
def test_many_quantiles_of_any_view(kind):
    x, shares = clo.asarray(hard_lines(1500, "f4")), [0.9, 0, 0.5, 0.5, 0.31, 1]
    with forced(kind, None):
        for view, axis in [(x[:, ::-1], 1), (x.T.copy(), 0), (x[1:5].T, None)]:
            assert_matches_reference(np.nanquantile, view, shares, axis, method="lower")
            assert_matches_reference(np.quantile, view, shares, axis, method="lower")


@KINDS
@pytest.mark.parametrize(
    ("dtype", "kth", "positions"), [("f4", 700, False), ("f8", [-1, 3], False), ("i2", [500, 501], True)]
)
@pytest.mark.one_in(3)
def test_a_partition_keeps_the_order_of_each_part(kind, dtype, kth, positions):
    partition = sorting.argpartition if positions else sorting.partition
    lines = hard_lines(1500, dtype)
    for host, axis in [(lines, 1), (lines.T.copy(), 0)]:
        with forced(kind, None):
            found = partition(clo.asarray(host), kth, axis).get()
        with clo.config_context(backend="numpy"):
            assert found.tobytes() == partition(host, kth, axis).tobytes()
        values = np.take_along_axis(host, found, axis) if positions else found
        assert_array_equal(values.take(kth, axis), np.sort(host, axis).take(kth, axis))


@pytest.mark.parametrize("profile", [H100, DESKTOP], ids=["gpu", "cpu"])
@pytest.mark.parametrize(("shape", "first"), [((2**26,), "sample"), ((2**13, 2**13), "whole")])
def test_a_long_median_sorts_nothing(profile, shape, first):
    with planned_for(profile):
        plan = clo.explain(clo.median, clo.ArraySpec(shape, "f4"), -1)
    assert plan.launches[0].kernel == f"select/{first}"
    assert not any(launch.kernel.startswith("sort/") for launch in plan.launches)
