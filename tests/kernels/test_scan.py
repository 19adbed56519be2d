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
from tests.kernels.machines import SMALL, forced, planned_for
from tests.kernels.strategies import lines, views

SCANS = pytest.mark.parametrize(("kind", "variant"), [("gpu", "tiles"), ("gpu", "lines"), ("cpu", "lines")])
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
@fewer
@given(data=st.data())
def test_exact_scans(kind, variant, name, dtype, changes, data):
    view, axis = data.draw(lines(dtype))
    result = getattr(np, name).accumulate(view.host, axis).dtype
    out = data.draw(views(view.shape, result, writable=True))
    with forced(kind, variant, **changes):
        assert_matches_reference(getattr(clo, name).accumulate, view.device, axis, out=out.device)


def test_a_line_has_more_pieces_than_a_group_has_work_items():
    """As on any large GPU. A work-item then carries the totals of several earlier pieces."""
    x = clo.asarray(np.random.default_rng(0).integers(1, 100, 2500, np.int8))
    with planned_for(replace(stream_for(None).compiler.profile, gpu=True, compute_units=16, tuning=SMALL)):
        launch = clo.explain(clo.cumsum, x).launches[-1]
        assert launch.variant == "tiles"
        assert launch.groups > 2 * launch.group_size
        assert_matches_reference(clo.cumsum, x)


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
def test_a_zero_factor_outlasts_pieces_that_would_overflow(kind, variant):
    factors = np.repeat(np.array([3, 0, 2.0**100], np.float32), [2, 1, 3000])
    with forced(kind, variant):
        np.testing.assert_array_equal(clo.cumprod(clo.asarray(factors)).get(), factors.cumprod())


@SCANS
@fewer
@given(data=st.data())
def test_positions_of_nonzero_elements(kind, variant, data):
    view, _ = data.draw(lines("?"))
    with forced(kind, variant):
        assert_matches_reference(np.flatnonzero, view.device)


@SCANS
def test_negative_zeros_add_up_to_one(kind, variant):
    with forced(kind, variant):
        assert np.signbit(clo.cumsum(clo.full(500, -0.0, "f4")).get()).all()
