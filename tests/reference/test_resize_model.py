"""The reference's resize against fixed vectors and against its definition in exact fractions."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from clarray_ops.reference import resize
from tests.reference.data import DTYPES, noise

HALF = Fraction(1, 2)
lengths = st.integers(1, 40)
all_coords = st.sampled_from(["half_pixel", "asymmetric", "align_corners"])
modes = st.sampled_from(["edge", "renormalize", "constant"])
PADS = ["edge", "constant", "reflect", "symmetric", "wrap"]
TO_INDEX = {
    "floor": math.floor,
    "ceil": math.ceil,
    "half_up": lambda x: math.floor(x + HALF),
    "half_down": lambda x: math.ceil(x - HALF),
}


def step(n, m, coords):
    if coords == "align_corners":
        return Fraction(n - 1, m - 1) if m > 1 else Fraction(0)
    return Fraction(n, m)


def position(i, n, m, coords):
    r = step(n, m, coords)
    return (i + HALF) * r - HALF if coords == "half_pixel" else i * r


def linear(values, m, coords, antialias, mode, cval):
    """The triangle filter on a list of integers."""
    n, result = len(values), []
    stretch = max(step(n, m, coords), 1) if antialias else 1
    for i in range(m):
        x, total, weights = position(i, n, m, coords), 0, 0
        for j in range(math.ceil(x - stretch), math.floor(x + stretch) + 1):
            inside = 0 <= j < n
            if inside or mode != "renormalize":
                weight = 1 - abs(j - x) / stretch
                total += weight * (values[min(max(j, 0), n - 1)] if inside or mode == "edge" else cval)
                weights += weight
        result.append(total / weights)
    return result


@pytest.mark.parametrize(
    ("keywords", "expected"),
    [
        ({}, [3.3333, 40, 60]),
        ({"coords": "asymmetric"}, [0, 30, 40]),
        ({"antialias": True}, [4.2857, 28.8889, 54.2857]),
        ({"method": "area"}, [4, 30, 56]),
        ({"method": "adaptive"}, [5, 23.3333, 50]),
        ({"method": "cubic", "cubic_a": -0.75}, [-0.7872, 2.6531, 19.8834, 40, 20.0292, 43.0904, 84.723]),
        ({"method": "lanczos3", "antialias": True}, [-1.173, 24.9093, 27.15, 66.0568]),
        ({"roi": (1, 4)}, [10, 40, 20]),
        ({"roi": (1, 4), "coords": "align_corners"}, [10, 25, 40, 30, 20]),
        ({"roi": (0.5, 4.5), "method": "area"}, [15, 40]),
        ({"mode": "constant", "cval": 100}, [14.2857, 5.7143, 18.5714, 40, 25.7143, 45.7143, 82.8571]),
    ],
)
def test_fixed_vectors(keywords, expected):
    # The vectors are given to four decimals.
    assert_allclose(resize([0.0, 10, 40, 20, 80], len(expected), **keywords), expected, rtol=0, atol=5e-5)


@given(st.lists(st.integers(0, 255), min_size=1, max_size=40), lengths, all_coords, st.booleans(), modes)
def test_linear_follows_the_definition(values, m, coords, antialias, mode):
    actual = resize(values, m, coords=coords, antialias=antialias, mode=mode, cval=77, dtype=float)
    expected = np.array(linear(values, m, coords, antialias, mode, 77), float)
    # At most 80 non-negative terms, each rounded twice.
    assert_allclose(actual, expected, rtol=160 * np.finfo(float).eps)


def sinc(t):
    return math.sin(math.pi * t) / (math.pi * t) if t else 1


def lanczos(lobes):
    return lambda t: sinc(t) * sinc(t / lobes) * (abs(t) < lobes)


def cubic_family(b, c):
    """Mitchell and Netravali's."""
    near = np.poly1d([12 - 9 * b - 6 * c, -18 + 12 * b + 6 * c, 0, 6 - 2 * b])
    far = np.poly1d([-b - 6 * c, 6 * b + 30 * c, -12 * b - 48 * c, 8 * b + 24 * c])
    return lambda t: (near if abs(t) < 1 else far)(float(abs(t))) * (abs(t) < 2)


KERNELS = {
    "cubic": cubic_family(0, 0.5),
    "mitchell": cubic_family(1 / 3, 1 / 3),
    "hamming": lambda t: sinc(t) * (0.54 + 0.46 * math.cos(math.pi * t)) * (abs(t) < 1),
    "box": lambda t: -HALF < t <= HALF,
    "gaussian": lambda t: math.exp(-2 * t * t) * (abs(t) < 1.5),
    **{f"lanczos{lobes}": lanczos(lobes) for lobes in (3, 4, 5)},
}


@pytest.mark.parametrize("method", KERNELS)
@settings(max_examples=settings().max_examples // 4)
@given(lengths, lengths, all_coords, st.booleans(), st.sampled_from(PADS), st.sampled_from([0, 0.3, 0.5]))
def test_filters_follow_the_definition(method, n, m, coords, antialias, mode, lo):
    values, lo = noise(n + 1, float), Fraction(lo)
    stretch = max(step(n, m, coords), 1) if antialias else 1
    reach = math.ceil(5 * stretch) + 1
    padded, expected = np.pad(values, reach + 1, mode), []
    for i in range(m):
        x = position(i, n, m, coords) + lo
        inputs = range(math.floor(x) - reach, math.floor(x) + reach + 1)
        weights = [KERNELS[method]((j - x) / stretch) for j in inputs]
        expected.append(np.average(padded[np.add(inputs, reach + 1)], weights=weights))
    # The region has the length n. With 0.3 it has that to within a rounding, which can move a box's edge.
    assume(lo + n == float(lo + n) or method not in ("box", "gaussian"))
    keywords = {"coords": coords, "antialias": antialias, "mode": mode, "roi": (float(lo), float(lo + n))}
    assume(coords != "align_corners" or float(lo + n) - float(lo) >= 1)
    assert_allclose(resize(values, m, method=method, **keywords), expected, 0, 400 * np.finfo(float).eps)


@given(lengths, lengths)
def test_area_is_a_mean_and_adaptive_one_of_whole_pixels(n, m):
    values, error = noise(n, float), 80 * np.finfo(float).eps
    assert_allclose(resize(values, m, method="area"), values.repeat(m).reshape(m, n).mean(axis=1), 0, error)
    expected = [values[i * n // m : -(-(i + 1) * n // m)].mean() for i in range(m)]
    assert_allclose(resize(values, m, method="adaptive"), expected, 0, error)


def test_a_smoothing_filter_changes_a_length_that_stays_only_on_a_named_axis():
    a = np.outer([0.0, 0, 18, 0, 0], [1, 2, 3])
    assert_allclose(resize(a, 5, axes=0, method="mitchell"), np.outer([0, 1, 16, 1, 0], [1, 2, 3]))
    assert_array_equal(resize(a, (9, 3), method="mitchell"), resize(a, 9, axes=0, method="mitchell"))


def test_a_box_that_lies_outside_takes_the_edge():
    result = resize([1.0, 5], 8, method="box", coords="asymmetric", mode="renormalize")
    assert_array_equal(result, [1, 1, 5, 5, 5, 5, 5, 5])


@given(lengths, lengths, all_coords, st.sampled_from(list(TO_INDEX)))
def test_nearest_follows_the_definition(n, m, coords, nearest):
    expected = [min(max(TO_INDEX[nearest](position(i, n, m, coords)), 0), n - 1) for i in range(m)]
    assert resize(np.arange(n), m, method="nearest", coords=coords, nearest=nearest).tolist() == expected


@given(st.integers(1, 5000), st.integers(2, 5000))
def test_default_nearest_indices(n, m):
    i = np.arange(m)
    for coords, expected in {
        "half_pixel": (2 * i + 1) * n // (2 * m),
        "asymmetric": i * n // m,
        "align_corners": (2 * i * (n - 1) + m - 1) // (2 * (m - 1)),
    }.items():
        assert_array_equal(resize(np.arange(n), m, method="nearest", coords=coords), expected)


@given(st.lists(st.tuples(st.integers(1, 6), st.integers(1, 6)), min_size=1, max_size=4), all_coords, modes)
def test_axes_are_independent(pairs, coords, mode):
    shape, new_shape = zip(*pairs, strict=True)
    keywords = {"coords": coords, "mode": mode, "cval": 1, "antialias": True}
    a = expected = noise(shape, float)
    for axis, m in enumerate(new_shape):
        expected = np.apply_along_axis(resize, axis, expected, m, **keywords)
    # The order of the axes changes the rounding of up to 4 x 12 terms near 1.
    assert_allclose(resize(a, new_shape, **keywords), expected, rtol=0, atol=100 * np.finfo(float).eps)


def test_axes_layout_and_scale_spell_the_same_call():
    a = noise((2, 4, 6, 3), "f4")
    expected = resize(a, (2, 6, 3, 3))
    for keywords in (
        {"new_shape": (6, 3), "axes": (1, 2)},
        {"new_shape": np.array([3, 6]), "axes": [-2, 1]},
        {"new_shape": (6, 3), "layout": "NHWC", "method": "bilinear"},
        {"new_shape": (2, 6, 3, 3), "layout": "nhwc"},
        {"scale": (1.5, 0.5), "layout": "NHWC"},
    ):
        assert_array_equal(resize(a, **keywords), expected, strict=True)


@pytest.mark.parametrize(("n", "scale", "m"), [(11, 15 / 11, 15), (5, 0.5, 2), (7, 0.5, 4), (9, 0.01, 1)])
def test_scale_rounds_to_a_length_of_at_least_one(n, scale, m):
    assert resize(np.ones(n), scale=scale).shape == (m,)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_nearest_copies_bits(dtype):
    a = noise(6 * dtype.itemsize, bool if dtype.kind == "b" else "u1").view(dtype)
    assert resize(a, 12, method="nearest").tobytes() == a.repeat(2).tobytes()


@pytest.mark.parametrize("dtype", DTYPES[1:], ids=str)
def test_linear_rounds_once_after_the_last_axis(dtype):
    a = noise((5, 6), dtype)
    a = a >> 16 if dtype.kind in "iu" and dtype.itemsize == 8 else a
    wide = resize(a.astype(np.promote_types(dtype, float)), (7, 4))
    expected = (np.rint(wide) if dtype.kind in "iu" else wide).astype(dtype)
    assert_array_equal(resize(a, (7, 4)), expected, strict=True)


def test_complex_parts_are_resized_apart():
    a = np.array([1 + 2j, complex(math.inf, 3), 5 - 1j])
    result = resize(a, 7, mode="constant", cval=4 + 9j)
    assert_array_equal(result.real, resize(a.real, 7, mode="constant", cval=4))
    assert_array_equal(result.imag, resize(a.imag, 7, mode="constant", cval=9))


@pytest.mark.parametrize(
    ("rounding", "expected"),
    [
        (None, [-3, -2, 0, 0, 1, 2, 2, 2, 3]),
        ("half_even", [-3, -2, 0, 0, 1, 2, 2, 2, 3]),
        ("half_up", [-3, -1, 0, 1, 1, 2, 2, 3, 3]),
        ("trunc", [-3, -1, 0, 0, 1, 1, 2, 2, 3]),
    ],
)
def test_ties(rounding, expected):
    a = np.array([-3, 0, 1, 2, 3], np.int8)
    assert resize(a, 9, coords="align_corners", rounding=rounding).tolist() == expected


@given(lengths, lengths, st.booleans(), st.sampled_from(["half_even", "half_up", "trunc"]))
def test_a_flat_image_stays_flat(n, m, antialias, rounding):
    for method in ("linear", "cubic", "lanczos5", "area"):
        keywords = {"method": method, "antialias": antialias, "rounding": rounding}
        assert_array_equal(resize(np.full((n, m), 255, np.uint8), (m, n), **keywords), 255)


@pytest.mark.parametrize("dtype", [dtype for dtype in DTYPES if dtype.kind in "iu"], ids=str)
def test_integer_results_saturate(dtype):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    result = resize([-math.inf, -1e30, math.nan, 1e30, math.inf], 5, dtype=dtype)
    assert result.tolist() == [low, low, 0, high, high]


def test_a_zero_weight_reads_nothing():
    a = np.zeros(7)
    a[3] = math.inf
    assert_array_equal(resize(a, 21), [0] * 8 + [math.inf] * 5 + [0] * 8)
    assert_array_equal(resize([1.0, 3], 3, coords="align_corners", mode="constant", cval=math.nan), [1, 2, 3])
