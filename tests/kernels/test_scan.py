"""Running totals, in every variant and on any view."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import clarray_ops as clo
from clarray_ops.dispatch.config import stream_for
from clarray_ops.testing import assert_matches_reference
from clarray_ops.testing.differences import within
from clarray_ops.testing.tolerances.common import epsilon, magnitudes
from tests.kernels.checks import assert_same_bits
from tests.kernels.machines import SMALL, forced, planned_for
from tests.kernels.strategies import lines, views

SCANS = pytest.mark.parametrize(("kind", "variant"), [("gpu", "tiles"), ("gpu", "lines"), ("cpu", "runs")])
fewer = settings(max_examples=settings().max_examples // 5)


@SCANS
@pytest.mark.parametrize(
    ("name", "dtype", "changes"),
    [
        ("add", "i1", {}),
        ("add", "u4", {"wide_indices": True}),
        ("add", "i2", {"small": False}),
        ("maximum", "f2", {}),
        ("gcd", "i2", {}),
        ("lcm", "i1", {}),
    ],
)
@pytest.mark.one_in(2)
@fewer
@given(data=st.data())
def test_exact_scans(kind, variant, name, dtype, changes, data):
    view, axis = data.draw(lines(dtype))
    result = getattr(np, name).accumulate(view.host, axis).dtype
    out = data.draw(views(view.shape, result, writable=True))
    with forced(kind, variant, **changes):
        assert_matches_reference(getattr(clo, name).accumulate, view.device, axis, out=out.device)


@pytest.mark.parametrize("disorder", [1, 7, 63])
def test_totals_that_are_late_change_no_bit(disorder):
    """The groups take their tiles out of order, so they must work out totals and checkpoints themselves."""
    x = clo.asarray(np.random.default_rng(0).standard_normal((2, 4000), np.float32))
    found = []
    for flipped in (0, disorder):
        tuning = replace(SMALL, scan_disorder=flipped)
        with planned_for(replace(stream_for(None).compiler.profile, gpu=True, tuning=tuning)):
            launch = clo.explain(clo.cumsum, x, 1).launches[-1]
            assert launch.groups > 8 * launch.group_size
            assert_matches_reference(clo.cumsum, x, 1)
            found.append(clo.cumsum(x, 1).get())
    assert_same_bits(*found)


@pytest.mark.parametrize(("name", "dtype"), [("add", "f4"), ("add", "i1"), ("multiply", "f8")])
@pytest.mark.parametrize("shape", [(1, 16), (300, 17), (3, 70, 101)])
def test_columns_in_strips(name, dtype, shape):
    x = clo.asarray((np.random.default_rng(0).standard_normal(shape) * 3).astype(dtype))
    with forced("cpu", "strips"):
        assert_matches_reference(getattr(clo, name).accumulate, x, -2)


@SCANS
def test_sums_of_probabilities_never_fall_and_stay_at_a_zero(kind, variant):
    rng = np.random.default_rng(0)
    terms = rng.random(9000, np.float32) * (rng.random(9000) < 0.3)
    with forced(kind, variant):
        steps = np.diff(clo.cumsum(clo.asarray(terms)).get())
    assert (steps >= 0).all()
    assert not steps[terms[1:] == 0].any()


@SCANS
def test_products_of_powers_of_two_leave_the_range_and_come_back(kind, variant):
    exponents = np.tile([-149, -1, -100, 127, 123, 127, 1, 100, -140, -88], 30)
    factors = np.append(np.ldexp(np.float32(-1), exponents), np.float32([np.inf, 2, 0, 1]))
    with np.errstate(all="ignore"):
        expected = factors.cumprod(dtype=np.float64).astype(np.float32)
    with forced(kind, variant):
        np.testing.assert_array_equal(clo.cumprod(clo.asarray(factors)).get(), expected)


@SCANS
@pytest.mark.parametrize("dtype", ["f4", "c16"])
@fewer
@given(data=st.data())
def test_float_sums(kind, variant, dtype, data):
    view, axis = data.draw(lines(dtype))
    with forced(kind, variant), np.errstate(invalid="ignore"):
        found, exact = clo.cumsum(view.device, axis).get(), view.host.astype(np.clongdouble).cumsum(axis)
    # At most 32 terms are added plainly, with half an epsilon of error each; the rest is compensated.
    error = 18 * epsilon(dtype) * magnitudes(view.host).cumsum(axis)
    assert within(found, exact, error).complaint(found) is None


@SCANS
def test_a_long_float32_sum_keeps_its_digits(kind, variant):
    tenths = np.full(2**18, 0.1, np.float32)  # every plain addition rounds the same way
    with forced(kind, variant):
        found = clo.cumsum(clo.asarray(tenths)).get()
    np.testing.assert_allclose(found, tenths.cumsum(dtype=np.float64), rtol=1e-5)


@SCANS
@pytest.mark.parametrize("dtype", ["f4", "c8"])
def test_a_product_of_factors_near_one_does_not_drift(kind, variant, dtype):
    factors = (1 + 1e-4 * np.random.default_rng(0).standard_normal(30000)).astype(dtype)
    with forced(kind, variant):
        found = clo.cumprod(clo.asarray(factors)).get()
    np.testing.assert_allclose(found, factors.cumprod(dtype=np.complex128), rtol=epsilon(dtype))


@SCANS
def test_a_zero_factor_outlasts_pieces_that_would_overflow(kind, variant):
    factors = np.repeat(np.array([3, 0, 2.0**100], np.float32), [2, 1, 3000])
    with forced(kind, variant):
        np.testing.assert_array_equal(clo.cumprod(clo.asarray(factors)).get(), factors.cumprod())


@SCANS
def test_negative_zeros_add_up_to_one(kind, variant):
    with forced(kind, variant):
        assert np.signbit(clo.cumsum(clo.full(500, -0.0, "f4")).get()).all()
