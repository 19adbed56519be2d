"""Reductions over the same rows, with the formulas around them."""

import random
import warnings

import numpy as np
import pytest
from hypothesis import given, note, settings
from hypothesis import strategies as st

import clarray_ops as clo
from tests.api.fusion.support import assert_fuses, counted, noise
from tests.kernels.machines import DESKTOP, H100, forced, planned_for

kinds = pytest.mark.parametrize("kind", ["gpu", "cpu"])


def softmax(x, axis=-1):
    powers = np.exp(x - x.max(axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)


def standardised(x, axis=-1):
    return (x - x.mean(axis, keepdims=True)) / np.sqrt(x.var(axis, keepdims=True) + 1e-5)


def attract(places):
    gaps = places[:, None] - places[None]
    return (gaps * ((gaps * gaps).sum(-1, keepdims=True) + 0.01) ** -1.5).sum(1)


def centred_in_place(x, axis):
    x -= x.max(axis, keepdims=True)
    return x


# Sums of small whole numbers are exact in any order.
EXACT = [
    lambda x, axis: x - x.min(axis, keepdims=True) + x.sum(axis, keepdims=True),
    lambda x, axis: x.max(axis) - (x * x).sum(axis),
    lambda x, axis: (x == x.max(axis, keepdims=True)).sum(axis),
    lambda x, axis: np.where((x > 6).any(axis, keepdims=True), x, x.mean(axis, keepdims=True)),
    lambda x, axis: (x + 1).sum(axis, where=x > 2) * (x > 0).all(axis),
    lambda x, axis: np.nanmax(x, axis, keepdims=True) * np.flip(x, axis) + np.flip(x),
    centred_in_place,
]
ROUNDED = [
    softmax,
    standardised,
    lambda x, axis: x / (np.linalg.norm(x + 1, axis=axis if np.ndim(axis) == 0 else 0, keepdims=True)),
    lambda x, axis: np.nanmean(np.where(x > 1, x, np.nan), axis) + x.std(axis, ddof=1),
    lambda x, axis: x - np.nanvar(np.where(x > 1, x, np.nan), axis, keepdims=True),
]


def check_a_program(kind, rng):
    shape = [rng.choice([2, 3, 5, 16, 21, 64, 67, 300, 1024]) for _ in range(rng.randint(1, 3))]
    while np.prod(shape) > 2**15:
        shape[shape.index(max(shape))] //= 4
    function = rng.choice(EXACT + ROUNDED)
    dtype = rng.choice(
        ["f4", "f4", "f8", *["u1", "i2", "i8"] * (function in EXACT), "f2" if max(shape) < 30 else "f4"]
    )
    axis = rng.choice([*range(len(shape)), -1, (*range(len(shape)),)[-2:]])
    view = rng.choice(
        [lambda x: x, lambda x: x, np.transpose, np.flip, lambda x: x[..., 1:], lambda x: x[::2]]
    )
    data = np.random.default_rng(0).integers(0, 8, shape).astype(dtype)
    choice = {"variant": rng.choice([None, None, "along", "across"]), "small": rng.random() < 0.5}
    where = (EXACT + ROUNDED).index(function), shape, dtype, axis, view(data).strides, choice
    with forced(kind, **choice, wide_indices=rng.random() < 0.1):
        found = clo.fuse(function)(view(clo.asarray(data)), axis).get()
    with warnings.catch_warnings(action="ignore"):
        dtype = function(view(data.copy()), axis).dtype
        expected = function(view(data.astype("f8") if function in ROUNDED else data), axis)
    error = 0 if dtype.kind != "f" else 8 * np.finfo(dtype).eps if function in ROUNDED or dtype == "f2" else 0
    assert found.dtype == dtype, where
    np.testing.assert_allclose(found, expected, error, 8 * error, err_msg=str(where))


@kinds
@settings(max_examples=settings().max_examples // 12)
@given(st.integers(0, 2**32))
def test_random_programs_against_numpy(kind, seed):
    note(seed)
    check_a_program(kind, random.Random(f"{kind} {seed}"))


@pytest.mark.parametrize("profile", [H100, DESKTOP], ids=["gpu", "cpu"])
@pytest.mark.parametrize("function", [softmax, standardised, clo.softmax, ROUNDED[2], ROUNDED[3]])
@pytest.mark.parametrize(("shape", "axis"), [((4096, 1000), 1), ((2048, 50_257), 1), ((8, 21, 2**16), 1)])
def test_they_are_one_launch(profile, function, shape, axis):
    with planned_for(profile):
        launches = clo.explain(clo.fuse(function), clo.ArraySpec(shape, "f4"), axis).launches
    is_long_spread = profile.gpu and shape[axis] > 49_152 and function in (standardised, ROUNDED[3])
    assert (len(launches) == 1) != is_long_spread


@pytest.mark.parametrize("profile", [H100, DESKTOP], ids=["gpu", "cpu"])
@pytest.mark.parametrize(("shape", "axis"), [((2, 10**7), 1), ((10**6, 50), 0)])
def test_a_few_long_rows_keep_the_reductions_own_kernels(profile, shape, axis):
    with planned_for(profile):
        plan = clo.explain(clo.fuse(standardised), clo.ArraySpec(shape, "f4"), axis)
    assert "rowwise/rounds" not in [launch.kernel for launch in plan.launches]


def test_a_gpu_takes_a_lone_reduction_there_only_beside_a_long_formula():
    def kernel(function):
        return clo.explain(clo.fuse(function), clo.ArraySpec((50_000, 1000), "f4")).launches[0].kernel

    with planned_for(H100):
        assert (
            kernel(lambda x: np.exp(x).sum(1)) == kernel(lambda x: np.nanmean(x * 2, 1)) == "rowwise/rounds"
        )
        assert "rowwise/rounds" not in (kernel(lambda x: (x * 2).sum(1)), kernel(lambda x: np.exp(x).std(1)))


@kinds
def test_sums_over_a_broadcast_make_no_array_of_its_size(kind):
    places = noise(150, 3)
    with forced(kind, None, small=False):
        found = clo.fuse(attract)(places).get()
        kernels = [launch.kernel for launch in clo.explain(clo.fuse(attract), places).launches]
    assert kernels.count("rowwise/rounds") == 2
    np.testing.assert_allclose(found, attract(places.get().astype("f8")), 0, 1e-5 * abs(found).max())


@kinds
def test_rows_of_any_magnitude(kind):
    def spread(x):
        return x.std(1) / x.mean(1) + np.linalg.norm(x / 8, axis=1) / x[:, 0]

    row = np.random.default_rng(0).random(40) + 1
    rows = [
        *[row * 2.0**k for k in range(-120, 127, 6)],
        row + 1e6,
        np.full(40, np.finfo("f4").max),
        row * 0 + 0.1,
    ]
    x = np.float32([*rows, [np.nan, *row[1:]], [np.inf, *row[1:]]])
    with forced(kind, None, small=False):
        count, found = counted("launches", clo.fuse(spread), clo.asarray(x))
    with np.errstate(all="ignore"):
        np.testing.assert_allclose(found.get(), spread(x.astype("f8")), 2e-6)
    assert count == 1


@pytest.mark.parametrize(("dtype", "length"), [("f4", 1000), ("f4", 2**16), ("f4", 2**16 + 1), ("f8", 1000)])
def test_a_variance_of_nearly_equal_elements_loses_no_digits(dtype, length):
    firsts = np.random.default_rng(0).uniform(1000, 2000, (12, 1)).astype(dtype)
    x = firsts.repeat(length, 1)
    x[2:, 7] = np.nextafter(x[2:, 7], np.inf)
    with forced("cpu", None, small=False):
        count, found = counted("launches", clo.fuse(lambda x: x.var(1) / (x.max(1) > 0)), clo.asarray(x))
    np.testing.assert_allclose(found.get(), (x - firsts).var(1, "f8"), 4 * np.finfo(dtype).eps)
    assert (count == 1) == (length <= 2**16)


@pytest.mark.parametrize(("length", "joins"), [(2**21, True), (2**21 + 1, False)])
def test_a_mean_of_integers_joins_only_while_its_sum_is_exact(length, joins):
    with planned_for(DESKTOP):
        plan = clo.explain(clo.fuse(lambda x: x - x.mean(1)[:, None]), clo.ArraySpec((256, length), "u4"))
    assert (len(plan.launches) == 1) == joins


@kinds
def test_extremes_have_the_bits_of_the_separate_steps(kind):
    x = np.random.default_rng(0).choice(np.float32([0.0, -0.0]), (40, 37))
    x[0, 5], x[1, 7], x[2], x[3], x[4:20, 9], x[20:30, 30] = np.nan, np.inf, -np.inf, np.nan, 1, -1
    with forced(kind, None, small=False):
        assert_fuses(lambda x: x * x.max(1, keepdims=True) * np.nanmin(x, 1, keepdims=True), clo.asarray(x))


@kinds
@pytest.mark.parametrize("axis", [0, 1])
def test_chains_join_the_librarys_softmax(kind, axis):
    def function(x, softmax=clo.softmax):
        return (np.log(softmax(x * 0.5 + x[:1], axis)) * x).sum(axis)

    x = noise(24, 36)
    with forced(kind, None, small=False):
        count, found = counted("launches", clo.fuse(function), x)
        assert count == counted("launches", clo.softmax, x, axis)[0] == 1
    np.testing.assert_allclose(found.get(), function(x.get().astype("f8"), softmax), 0, 1e-4)


@pytest.mark.parametrize("dtype", ["f2", "f4"])
def test_the_librarys_softmax_takes_separate_steps_where_the_rows_have_gaps(dtype):
    x = noise(5, 6, 7, dtype=dtype)
    expected = softmax(x.get().astype("f8"), (0, 2))
    assert counted("launches", clo.softmax, x, (0, 2), out=x)[0] > 1
    np.testing.assert_allclose(x.get(), expected, 4 * np.finfo(dtype).eps)


def test_a_reduction_that_is_also_returned_is_computed_once():
    def function(x):
        highest = x.max(1, keepdims=True)
        return highest, x - highest

    assert_fuses(function, noise(7, 12), launches=2)


def test_a_work_item_that_is_alone_in_its_group_updates_each_element_once():
    def function(x, y):
        y += x - x.max(1, keepdims=True)
        return y

    with forced("gpu", None, small=False, max_group_size=1):
        found = clo.fuse(function)(noise(6, 20), noise(6, 20, seed=1))
    np.testing.assert_array_equal(found.get(), function(noise(6, 20).get(), noise(6, 20, seed=1).get()))
