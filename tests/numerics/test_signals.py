"""Derivatives, integrals, interpolation and filters along one axis, and their kin, against NumPy."""

import dask.array as da
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import clarray_ops as clo
from clarray_ops.testing import assert_matches_reference
from tests.api.functions.twins import OURS
from tests.api.support import assert_on_device, counting
from tests.kernels.machines import DESKTOP, H100, forced, planned_for

KINDS = pytest.mark.parametrize("kind", ["gpu", "cpu"])
fewer = settings(max_examples=max(settings().max_examples // 4, 1))
seeds = st.integers(0, 2**32).map(np.random.default_rng)
SPECIAL = [np.nan, np.inf, -np.inf]


def values(rng, shape, dtype="f4", special=0):
    """Integers have any bits. Floats have up to `special` that are not finite."""
    dtype = np.dtype(dtype)
    if dtype.kind in "biu":
        return (
            rng.random(shape) < 0.02
            if dtype.kind == "b"
            else rng.integers(0, 2**64, shape, "u8").astype(dtype)
        )
    x = (rng.normal(size=shape) + (1j * rng.normal(size=shape) if dtype.kind == "c" else 0)).astype(dtype)
    for _ in range(rng.integers(special + 1) * bool(x.size)):
        x.flat[rng.integers(x.size)] = rng.choice(SPECIAL)
    return x


def backwards(a):
    """On the device, as a view with a negative stride and gaps."""
    return clo.asarray(np.repeat(a[::-1], 2, 0))[::-2]


def somewhere(rng, a):
    return [np.asarray, clo.asarray, backwards][rng.integers(3)](a)


@pytest.mark.parametrize("edge_order", [1, 2])
@pytest.mark.parametrize("spacing", ["scalar", "host", "device"])
@pytest.mark.one_in(2)
@fewer
@given(rng=seeds, n=st.integers(3, 9), axis=st.integers(0, 1), is_even=st.booleans())
def test_gradient(spacing, edge_order, rng, n, axis, is_even):
    f = values(rng, (n, 70) if axis == 0 else (2, n + 70), special=4)
    coordinates = np.cumsum(rng.integers(1, 2 if is_even else 4, f.shape[axis])) / 4
    places = {"scalar": float(rng.normal()), "host": coordinates, "device": clo.asarray(coordinates)}[spacing]
    assert_matches_reference(np.gradient, clo.asarray(f), places, axis=axis, edge_order=edge_order)


def test_gradient_neither_wraps_integers_nor_rounds_them():
    assert_on_device(np.gradient(clo.asarray([200, 50, 10], "u1")), np.array([-150.0, -95, -40]))
    wide = clo.asarray(2**63 + np.array([1, 5, 3], "u8"))
    assert_on_device(np.gradient(wide), np.array([4.0, 1, -2]))
    nanoseconds = 2**60 + np.array([0, 1, 3])
    assert_on_device(np.gradient(clo.asarray([0.0, 2, 6]), nanoseconds), np.array([2.0, 2, 2]))


def test_gradient_takes_one_launch_for_each_axis_and_any_new_spacing():
    f = values(np.random.default_rng(0), (5, 70))
    x = clo.asarray(f)
    np.gradient(x, 0.5, 0.25)
    for spacings in (2.0, 3.0), (0.1, 0.1), (3.0, 2.0):
        with counting() as rise:
            found = np.gradient(x, *spacings)
        assert (rise["launches"], rise["builds"], rise["bytes_to_host"]) == (2, 0, 0)
        for ours, theirs in zip(found, np.gradient(f, *spacings), strict=True):
            clo.testing.assert_allclose(ours, theirs, rtol=1e-6, strict=True)


@KINDS
@pytest.mark.parametrize("variant", ["guided", "bisection"])
@fewer
@given(
    rng=seeds, knots=st.sampled_from([1, 2, 5, 700]), ends=st.sampled_from([(), (-np.inf,), (np.inf, np.nan)])
)
def test_interp(kind, variant, rng, knots, ends):
    xp = np.sort([*np.round(rng.normal(size=knots) ** 3, rng.integers(1, 4)), *ends])
    x = np.concatenate([values(rng, 300, "f8", 3), np.sort(rng.normal(size=900)), xp]).astype("f4")
    x[-xp.size :: 2] = xp[::2] = xp[::2].astype("f4")
    xp, fp = np.sort(xp), values(rng, xp.size, "f8", 6)
    outside = [{}, {"left": -7}, {"right": clo.asarray(2.5)}, {"left": np.nan, "right": 1}][rng.integers(4)]
    with forced(kind, variant):
        assert_matches_reference(np.interp, clo.asarray(x), somewhere(rng, xp), somewhere(rng, fp), **outside)


@KINDS
@fewer
@given(rng=seeds)
def test_knots_in_no_order_give_values_from_the_table(kind, rng):
    xp = np.array([-3, *rng.normal(size=700), 3])
    with forced(kind, "guided"):
        found = np.interp(clo.asarray(values(rng, 500)), xp, np.full(xp.size, 7.0))
    assert_on_device(found, np.full(500, 7.0))


@fewer
@given(rng=seeds, period=st.sampled_from([2, -1.5]))
def test_interp_of_complex_values_with_a_period(rng, period):
    x, xp, fp = values(rng, (3, 9), "f8", 2), rng.normal(size=7) * 4, values(rng, 7, "c16", 2)
    assert_matches_reference(np.interp, backwards(x).T, xp, fp, left=5, period=period)


@KINDS
@pytest.mark.parametrize("dtype", ["f4", "c8", "i8", "?", "f2", "i1"])
@pytest.mark.one_in(2)
@fewer
@given(
    rng=seeds, function=st.sampled_from([np.convolve, np.correlate]),
    mode=st.sampled_from(["full", "same", "valid"]),
    lengths=st.lists(st.sampled_from([1, 2, 3, 70, 301, 2100, 2103]), min_size=2, max_size=2),
)  # fmt: skip
def test_convolutions(kind, dtype, rng, function, mode, lengths):
    a, v = (values(rng, n, dtype, special=1) for n in lengths)
    with forced(kind, None):
        assert_matches_reference(function, clo.asarray(a), clo.asarray(v), mode)


def test_an_infinite_tap_reaches_only_the_results_that_use_it():
    found = np.convolve(backwards(np.ones(3, "f4")), np.array([np.inf, 1, 1], "f4"))
    assert_on_device(found, np.array([np.inf, np.inf, np.inf, 2, 1], "f4"))


@pytest.mark.parametrize("profile", [H100, DESKTOP], ids=["gpu", "cpu"])
def test_any_lengths_share_a_kernel_and_take_one_launch_or_a_few(profile):
    found = set()
    for n, taps in (10**7, 3), (10**7 + 1, 10**5), (10**5, 10**5), (5, 3001), (4001, 77):
        with planned_for(profile):
            specs = clo.ArraySpec((n,), "f4"), clo.ArraySpec((taps,), "f4")
            launches = clo.explain(np.convolve, *specs).launches
        assert len(launches) <= 3
        assert launches[0].operands[-1].layout.size <= 4 * (n + taps)
        found.add(tuple(launches[0].macros.items()))
    assert len(found) == 1


def test_a_long_sum_stays_accurate():
    a, v = np.full(101_000, 0.1, "f4"), np.full(100_000, 0.7, "f4")
    exact = float(a[0]) * float(v[0]) * v.size
    clo.testing.assert_allclose(np.convolve(clo.asarray(a), v, "valid"), np.full(1001, exact), rtol=1e-5)


@KINDS
@pytest.mark.parametrize("dtype", ["f4", "u1", "c8", "f2"])
@pytest.mark.one_in(2)
@fewer
@given(rng=seeds, terms=st.integers(1, 40), n=st.integers(1, 300))
def test_polyval(kind, dtype, rng, terms, n):
    p, x = values(rng, terms, dtype), values(rng, (n, 3), dtype, special=2)
    with forced(kind, None):
        assert_matches_reference(np.polyval, somewhere(rng, p), clo.asarray(x).T)


def test_a_new_degree_builds_nothing():
    x = clo.asarray([1.0, -1, 0])
    np.polyval([1.0], x)
    with counting() as rise:
        found = np.polyval(np.ones(1001), x)
    assert (rise["builds"], rise["launches"]) == (0, 1)
    assert_on_device(found, np.array([1001.0, 1, 1]))


def test_polyval_of_a_stack_and_of_nothing():
    p, x = np.arange(24, dtype="i4").reshape(4, 2, 3, 1), np.arange(5, dtype="i4")
    assert_matches_reference(np.polyval, clo.asarray(p), backwards(x))
    assert_matches_reference(np.polyval, [], clo.asarray(x))


@pytest.mark.parametrize(("dtype", "period"), [("f4", 2.0), ("i4", 4), ("i4", 5), ("f4", np.array(3, "f4"))])
@pytest.mark.one_in(2)
@fewer
@given(
    rng=seeds, n=st.integers(0, 30), discont=st.sampled_from([None, 1.0, 3.5]), axis=st.sampled_from([0, -1])
)
def test_unwrap(dtype, period, rng, n, discont, axis):
    p = rng.integers(-9, 9, n).astype(dtype)
    assert_matches_reference(np.unwrap, clo.asarray(p), discont, axis, period=period)


def test_angle_and_sinc_at_their_special_points():
    x = np.array([0, -0.0, 1, -2.5, 1e-30, *SPECIAL], "f4")
    z = np.stack(np.meshgrid(x, x), -1).view("c8")
    for function, data in (np.sinc, x), (np.angle, x), (np.angle, z):
        assert_matches_reference(function, clo.asarray(data))


def test_select_takes_the_views_of_a_dict():
    cases = {5: clo.asarray([True, False, False]), 6: clo.asarray([True, True, False])}
    assert np.select(cases.values(), cases.keys()).tolist() == [5, 6, 0]


def test_select_takes_the_first_of_many_conditions():
    x = np.arange(80, dtype="i4")
    for conditions in [clo.asarray(x) < 2 * k for k in range(36)], [x < 2 * k for k in range(36)]:
        assert_matches_reference(np.select, conditions, [clo.asarray(x), *range(35)], -1)
    with counting() as rise:
        np.select(conditions, [clo.asarray(x), *range(35)])
    assert rise["bytes_to_host"] == 0


@fewer
@given(rng=seeds, axis=st.sampled_from([None, 1, (2, 0)]), keepdims=st.booleans())
def test_average(rng, axis, keepdims):
    a = values(rng, (3, 4, 5), special=1)
    weights = values(rng, a.shape if axis is None else [a.shape[k] for k in np.ravel(axis)])
    weights = clo.asarray(weights) if rng.integers(2) else weights
    assert_matches_reference(np.average, clo.asarray(a), axis, weights, True, keepdims=keepdims)


def test_only_weights_on_the_device_are_waited_for():
    a, weights = clo.ones((3, 2), "f4"), np.array([[1, -1], [1, 1], [2, 1]], "f4")
    with counting() as rise:
        np.average(a, 0, weights)
    assert rise["bytes_to_host"] == 0
    for shares in weights, clo.asarray(weights):
        with pytest.raises(ZeroDivisionError, match="average: the weights sum to zero"):
            np.average(a, 1, shares)


@fewer
@given(rng=seeds, n=st.integers(0, 9), axis=st.sampled_from([0, -1]))
def test_trapezoid_and_ediff1d(rng, n, axis):
    y = values(rng, (n, 3), special=1)
    assert_matches_reference(np.trapezoid, clo.asarray(y), values(rng, y.shape[axis]), axis=axis)
    assert_matches_reference(np.ediff1d, clo.asarray(y), [[1, 2]], clo.asarray(y[:1]))


@KINDS
def test_float32_stays_on_a_device_without_float64(kind):
    f, places = clo.asarray([1, 2, 4], "f4"), np.array([0.0, 1, 3])
    with forced(kind, None, float64=False):
        assert_on_device(np.gradient(f, places), np.ones(3, "f4"))
        assert_on_device(np.gradient(f, np.float64(0.5)), np.array([2, 3, 4], "f4"))
        assert_on_device(np.unwrap(f, np.float64(1.5), period=2.0), np.array([1, 2, 2], "f4"))


@pytest.mark.parametrize(
    ("function", "call"),
    [
        (np.gradient, lambda f, a: f(a, axis=0, edge_order=2)),
        (np.interp, lambda f, a: f(a, [-1, 0, 2], [3, 1, 4])),
        (np.polyval, lambda f, a: f([3, 1, 4], a)),
    ],
)
def test_chunks_give_the_whole_arrays_answer(function, call):
    x = values(np.random.default_rng(0), (7, 5), "f8")
    with clo.config_context(backend="numpy"):
        found = call(getattr(OURS, function.__name__), da.from_array(x, 3)).compute(scheduler="synchronous")
    np.testing.assert_allclose(found, call(function, x))


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ("np.gradient(v[:1])", ValueError),
        ("np.gradient(v[:2], edge_order=2)", ValueError),
        ("np.gradient(v, edge_order=3)", ValueError),
        ("np.gradient(v, [1, 2])", ValueError),
        ("np.gradient(m, 1, 2, 3)", TypeError),
        ("np.interp(v, v, v[1:])", ValueError),
        ("np.interp(v, v[:0], v[:0])", ValueError),
        ("np.interp(v, v, v, period=0)", ValueError),
        ("np.interp(v, v, v, left=1j)", TypeError),
        ("np.convolve(v, [])", ValueError),
        ("np.convolve(m, v)", ValueError),
        ("np.correlate(v, v, 'wrap')", ValueError),
        ("np.polyval(2, v)", TypeError),
        ("np.unwrap(m, axis=2)", np.exceptions.AxisError),
        ("np.select([v], [v])", TypeError),
        ("np.select([], [v])", ValueError),
        ("np.average(m, weights=v)", TypeError),
        ("np.average(m, 0, v)", ValueError),
        ("np.ediff1d(v, 1j)", TypeError),
        ("np.trapezoid(m, v, axis=0)", ValueError),
    ],
)
def test_errors_are_numpys(line, error):
    arrays = {"v": np.arange(5.0), "m": np.ones((3, 5))}
    with pytest.raises(error):
        eval(line, {"np": np, **arrays})
    with pytest.raises(error, match=f"^{line[3:].partition('(')[0]}: "):
        eval(line, {"np": np, **{key: clo.asarray(x) for key, x in arrays.items()}})
