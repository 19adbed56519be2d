"""The copy that transposes in a CPU's registers."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import clarray_ops as clo
from clarray_ops.dispatch.config import stream_for
from tests.kernels.checks import assert_same_bits, check
from tests.kernels.machines import DESKTOP, OTHER_BUILDS, SMALL, forced, planned_for
from tests.kernels.strategies import lengths, views


def turned(shape, dtype, ys=1, xs=1):
    """Axes 1 and 2 change places, on the host and the device. The memory has no byte to spare."""
    host = np.random.default_rng(0).integers(0, 256, (*shape, np.dtype(dtype).itemsize), np.uint8)
    host = host.view(dtype)[..., 0]
    return [a.swapaxes(1, 2)[:, ::ys, ::xs] for a in (host, clo.asarray(host))]


def picks_of(function, *args, **keywords):
    if stream_for(None).compiler.profile.tuning.cpu_lanes != SMALL.cpu_lanes:
        pytest.skip("this device's compiler needs narrow vectors")
    (launch,) = clo.explain(function, *args, **keywords).launches
    assert launch.variant == "turns"
    return launch.macros["PICKS"]


@pytest.mark.parametrize(("ys", "xs"), [(1, 1), (-1, 1), (1, -1)])
@pytest.mark.parametrize("shape", [(2, 16, 16), (1, 17, 31), (2, 65, 33), (1, 80, 48)])
@pytest.mark.parametrize(("dtype", "channels"), [("u1", 1), ("f2", 1), ("f4", 1), ("u1", 4), ("c8", 1)])
def test_columns_that_lie_whole_in_the_source(dtype, channels, shape, ys, xs):
    host, device = turned((*shape, channels), dtype, ys, xs)
    with forced("cpu", None):
        assert picks_of(clo.ascontiguousarray, device) == 0
        assert_same_bits(clo.ascontiguousarray(device).get(), host)


@pytest.mark.parametrize(("step", "picks"), [(2, 2), (-3, 3), (4, 4), (6, 6)])
def test_columns_with_gaps(step, picks):
    host, device = turned((2, 37, 101), "u1", step)
    with forced("cpu", None):
        assert picks_of(clo.ascontiguousarray, device) == picks
        assert_same_bits(clo.ascontiguousarray(device).get(), host)


@pytest.mark.parametrize(
    ("dtype", "channels", "picks"), [("u1", 1, 1), ("f2", 1, 2), ("u1", 3, 2), ("f4", 1, 1)]
)
def test_nearest(dtype, channels, picks):
    host, device = turned((2, 23, 41, channels), dtype, -1)
    keywords = {"axes": (1, 2), "method": "nearest"}
    expected = clo.reference.resize(host, (75, 29), **keywords)
    out = clo.empty(expected.shape, dtype)
    with forced("cpu", None):
        assert picks_of(clo.resize, device, (75, 29), out=out, **keywords) == picks
        assert_same_bits(clo.resize(device, (75, 29), out=out, **keywords).get(), expected)


@pytest.mark.one_in(2)
@pytest.mark.parametrize("changes", [pytest.param({}, id="small"), *OTHER_BUILDS])
@pytest.mark.parametrize("dtype", ["u1", "f2", "f4"])
@settings(max_examples=settings().max_examples // 4)
@given(data=st.data())
def test_any_view_of_large_planes(dtype, changes, data):
    shape = (data.draw(st.integers(1, 2)), 2 * data.draw(lengths(8, 40)), 2 * data.draw(lengths(8, 40)))
    view, size = data.draw(views(shape, dtype)), [data.draw(lengths(16, 90)) for _ in "yx"]
    with forced("cpu", "turns", **changes):
        assert_same_bits(clo.ascontiguousarray(view.device).get(), view.host)
        check(data, "space_to_batch_nd", view, [2, 2], [(0, 0), (0, 0)])
        check(data, "resize", view, size, axes=(1, 2), method="nearest")


@pytest.mark.parametrize("shape", [(16, 10**5), (10**5, 16)])
def test_a_plain_transposition_of_any_size_needs_no_table(shape):
    with planned_for(DESKTOP):
        assert picks_of(clo.ascontiguousarray, clo.empty(shape, "u1").T) == 0
