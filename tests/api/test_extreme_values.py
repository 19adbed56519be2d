"""Results that their dtype can hold are not lost to an infinite neighbour, an overflow or an underflow."""

import math
from fractions import Fraction

import numpy as np
import pytest
from numpy import inf, nan
from numpy.testing import assert_allclose, assert_array_equal

import clarray_ops as clo
from clarray_ops import reference
from clarray_ops.arrays.topics import TOPICS
from clarray_ops.core.divisions import guarded
from clarray_ops.testing import assert_matches_reference
from clarray_ops.testing.trials import Trial
from tests.api.functions.test_sorting import METHODS
from tests.api.support import counting
from tests.kernels.machines import forced

FLOATS = ["f2", "f4", "f8"]
OURS = {function: ours for topic in TOPICS.values() for function, ours in topic.items()}


@pytest.fixture(params=["device", "host", "auto", "numpy"])
def call(request):
    """NumPy's function as the library computes it: on a device array, and on host data by each back end."""

    def computed(function, a, *args, **keywords):
        backend = request.param if request.param in ("auto", "numpy") else "opencl"
        with clo.config_context(backend=backend):
            if request.param == "device":
                return function(clo.asarray(a), *args, **keywords).get()
            return np.asarray(OURS[function](a, *args, **keywords))

    return computed


def assert_close(found, expected, dtype, ulps=4):
    limits = np.finfo(dtype)
    assert found.dtype == limits.dtype
    with np.errstate(over="ignore"):
        expected = np.asarray(expected).astype(limits.dtype)
    assert_allclose(found, expected, ulps * limits.eps, limits.smallest_subnormal)


# Quantiles


@pytest.mark.parametrize("dtype", FLOATS)
def test_a_neighbour_of_weight_0_contributes_nothing(call, dtype):
    assert call(np.percentile, np.array([7, inf, 1], dtype), 50) == 7
    assert call(np.quantile, np.array([1, 2, inf], dtype), 1.0) == inf
    assert call(np.quantile, np.array([1, 2, -inf], dtype), 0.0) == -inf
    assert call(np.quantile, np.array([-inf, 2, inf], dtype), 0.5) == 2


def quantile_cases(dtype):
    """Two values, and their quantiles 0, 1/4, 1/2, 3/4 and 1."""
    top = float(np.finfo(dtype).max)
    cases = [
        ([1, inf], [1, inf, inf, inf, inf]),
        ([-inf, 1], [-inf, -inf, -inf, -inf, 1]),
        ([inf, inf], [inf] * 5),
        ([-inf, -inf], [-inf] * 5),
        ([-inf, inf], [-inf, nan, nan, nan, inf]),
        ([top, top], [top] * 5),
        ([-top, top], [-top, -top / 2, 0, top / 2, top]),
        ([-top, inf], [-top, inf, inf, inf, inf]),
        ([inf, nan], [nan] * 5),
        ([4, 8], [4, 5, 6, 7, 8]),
    ]
    return np.array([values for values, _ in cases], dtype), np.array([found for _, found in cases], dtype).T


@pytest.mark.parametrize("dtype", FLOATS)
def test_quantiles_between_extremes(call, dtype):
    a, expected = quantile_cases(dtype)
    shares = np.arange(5, dtype=dtype) / 4
    assert_array_equal(call(np.quantile, a, shares, 1), expected, strict=True)
    assert_array_equal(call(np.median, a, 1), expected[2], strict=True)


@pytest.mark.parametrize("dtype", FLOATS)
def test_the_reference_between_extremes(dtype):
    a, expected = quantile_cases(dtype)
    shares, out = np.arange(5, dtype=dtype) / 4, np.empty_like(expected)
    assert reference.quantile(a, shares, 1, out) is out
    assert_array_equal(out, expected)
    assert_array_equal(reference.median(a.T, 0, keepdims=True), expected[2:3], strict=True)
    assert reference.quantile(np.array([7, inf, 1], dtype), 0.5) == 7
    assert_matches_reference(np.percentile, clo.asarray(a), [0, 10, 50, 100], 1)
    assert_matches_reference(clo.median, clo.asarray(a), 1)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("dtype", FLOATS)
def test_every_method_takes_infinity_for_a_value_beyond_all_others(method, dtype):
    a, shares = np.array([3, inf, 1, -inf, 2, inf, 5], dtype), np.arange(49) / 48
    expected = np.quantile(np.clip(a.astype(float), -1e9, 1e9), shares, method=method)
    expected = np.where(abs(expected) > 99, np.copysign(inf, expected), expected)
    assert_allclose(clo.quantile(clo.asarray(a), shares, method=method).get(), expected, 1e-6)
    assert_allclose(reference.quantile(a, shares, method=method), expected, 1e-6)


def test_only_a_weight_that_is_all_rounding_counts_as_0(call):
    a = np.where(np.arange(101) > 7, inf, np.arange(101.0))
    assert call(np.percentile, a, 7) == 7  # 0.07 * 100 is a little more
    assert call(np.percentile, a, 7.000001) == inf
    assert call(np.quantile, np.float16([1, inf]), 1e-20) == inf


@pytest.mark.parametrize("method", ["linear", "hazen", "midpoint"])
@pytest.mark.parametrize("dtype", FLOATS)
def test_ordinary_quantiles_have_numpys_bits(method, dtype):
    a = np.random.default_rng(1).normal(size=(50, 8)).astype(dtype)
    assert_array_equal(
        clo.quantile(clo.asarray(a), 0.3, 1, method=method).get(), np.quantile(a, 0.3, 1, method=method)
    )
    assert_array_equal(clo.median(clo.asarray(a), 1).get(), np.median(a, 1), strict=True)


@pytest.mark.parametrize("dtype", [*FLOATS, "c8", "c16"])
def test_the_median_of_equal_values_is_that_value(call, dtype):
    limits = np.finfo(dtype)
    values = np.array([limits.max, -limits.max, limits.smallest_subnormal, inf], dtype)
    if values.dtype.kind == "c":
        values.imag = [limits.smallest_subnormal, limits.max, -inf, 1]
    for count in (2, 3):
        assert_array_equal(call(np.median, np.tile(values, (count, 1)), 0), values, strict=True)
        assert_array_equal(reference.median(np.tile(values, (count, 1)), 0), values, strict=True)


# Norms

SCALES = {
    "f2": [1e-5, 1, 1e3],
    "f4": [1e-42, 1e-25, 1e-14, 1, 1e14, 1e25, 1e36],
    "f8": [1e-315, 1e-200, 1, 1e200, 1e306],
}
SCALES |= {"c8": SCALES["f4"][1:], "c16": SCALES["f8"][1:]}


def exact_norm(line, order):
    """By logarithms, which have range to spare."""
    logs = [order * math.log(abs(complex(x))) for x in line]
    unit = abs(complex(line[np.argmax(logs)]))
    return unit * math.fsum((abs(complex(x)) / unit) ** order for x in line) ** (1 / order)


@pytest.mark.parametrize(("dtype", "scale"), [("f4", 1e25), ("f4", 1e-25), ("f8", 1e200), ("f8", 1e-200)])
def test_a_norm_whose_squares_are_out_of_range(call, dtype, scale):
    a = np.array([3 * scale, 4 * scale], dtype)
    for function in (np.linalg.norm, np.linalg.vector_norm):
        assert_close(call(function, a), 5 * scale, dtype, 1)
    assert_close(call(np.linalg.norm, np.diag(a), "fro"), 5 * scale, dtype, 1)
    assert_close(call(np.linalg.norm, a.view(np.result_type(a, 1j))), 5 * scale, dtype, 2)


@pytest.mark.parametrize("order", [2, 1, 3, 2.5, 0.5, 0.25, -1, -2, -1.5, 300, -300, 1e12])
@pytest.mark.parametrize("dtype", SCALES)
@pytest.mark.parametrize("backend", ["opencl", "numpy"])
def test_norms_of_lines_of_very_different_scale(backend, dtype, order):
    line = np.array([3, -4, 1.5]) * (0.6 + 0.8j if dtype[0] == "c" else 1)
    a = np.outer(SCALES[dtype][: -1 if order == 0.25 else None], line).astype(dtype)
    expected, x = [exact_norm(one, order) for one in a], clo.asarray(a)
    with clo.config_context(backend=backend):
        found = np.linalg.norm(x, order, 1).get()
    # The root's exponent is exact for a power of two, and else its base is near 1.
    assert_close(found, expected, dtype, 16)


@pytest.mark.parametrize("order", [2, 3, 0.25, -1, 1e300, -1e300])
def test_norms_of_zeros_infinities_and_nans(call, order):
    a = np.array([[0, 0], [0, 5], [inf, 5], [inf, -inf], [inf, nan], [nan, 0], [0, inf]], "f4")
    expected = [0, 5, inf, inf, nan, nan, inf] if order > 0 else [0, 0, 5, inf, nan, nan, 0]
    assert_close(call(np.linalg.norm, a, order, 1), expected, "f4", 16)
    assert_close(call(np.linalg.norm, a.astype("c8"), order, 1), expected, "f4", 16)


@pytest.mark.parametrize(("order", "expected"), [(2, 0), (3, 0), (0.25, 0), (-1, inf)])
def test_norms_of_empty_axes(call, order, expected):
    a = np.zeros((3, 0), "f4")
    assert_array_equal(call(np.linalg.norm, a, order, 1, True), np.full((3, 1), expected, "f4"), strict=True)
    assert call(np.linalg.norm, a, order, 0).shape == (0,)


def test_a_low_order_counts_what_is_tiny_beside_the_largest():
    a = np.float32([1e20, 1e-30])
    assert_allclose(np.linalg.norm(clo.asarray(a), 1 / 64).get(), exact_norm(a, 1 / 64), 1e-4)


@pytest.mark.parametrize("order", [2, 3, -1.5])
@pytest.mark.parametrize("kind", ["cpu", "gpu"])
def test_a_norm_needs_no_wait_no_float64_and_no_copy(kind, order):
    a = np.random.default_rng(0).uniform(1e24, 1e25, (300, 500)).astype("f4")
    x = clo.asarray(a).T
    with forced(kind, None, float64=False), counting() as rise:
        found = np.linalg.vector_norm(x, ord=order)
        kernels = [one.kernel for one in clo.explain(OURS[np.linalg.vector_norm], x, ord=order).launches]
    assert (rise["bytes_to_host"], rise["fallbacks"]) == (0, 0)
    assert all(kernel.startswith("reduce/") for kernel in kernels[:-1])
    assert_close(found.get(), np.linalg.vector_norm(a.astype(float), ord=order), "f4", 16)


@pytest.mark.parametrize("order", [2, 3])
def test_a_fused_norm(order):
    a = np.float32([[3e25, 4e25], [3e-25, 4e-25]])
    fused = clo.fuse(lambda x: np.linalg.norm(x * 2, order, 1) / 2)
    assert_close(fused(clo.asarray(a)).get(), [exact_norm(line, order) for line in a], "f4")


# Means and spreads


def exact_mean(line):
    return sum(map(Fraction, line.tolist())) / len(line)


def exact_std(line):
    mean, unit = exact_mean(line), float(abs(line).max()) or 1
    variance = sum((Fraction(x) - mean) ** 2 for x in line.tolist()) / len(line)
    return math.sqrt(variance / Fraction(unit) ** 2) * unit


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_a_spread_whose_squares_are_out_of_range(call, dtype):
    limits = np.finfo(dtype)
    sizes = np.array([3e25, 3e-25, limits.max, limits.tiny, 4 * limits.smallest_subnormal, 0], dtype)
    a = np.stack([sizes, -sizes])
    assert_close(call(np.std, a, 0), sizes, dtype, 1)
    assert_close(call(np.std, a, 0, mean=0), sizes, dtype, 1)
    assert_close(call(np.nanstd, np.vstack([a, sizes * nan]), 0), sizes, dtype, 1)
    assert_close(call(np.std, a * 1j + 1, 0), sizes, dtype, 1)
    assert_close(reference.std(a, 0), sizes, dtype, 1)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_a_variance_whose_sum_overflows(call, dtype):
    size = 2.0 ** (np.finfo(dtype).maxexp // 2 - 1)
    assert_close(call(np.var, np.array([size, -size] * 50, dtype)), size**2, dtype)
    assert call(np.var, np.array([4 * size, -4 * size], dtype)) == inf


@pytest.mark.parametrize("dtype", [*FLOATS, "c8", "c16"])
def test_a_mean_whose_sum_overflows(call, dtype):
    limits = np.finfo(dtype)
    values = np.array([limits.max, -limits.max, limits.smallest_subnormal, inf, 3], dtype)
    a = np.tile(values, (99, 1))
    for found in (
        call(np.mean, a, 0),
        call(np.nanmean, np.vstack([a, values * nan]), 0),
        reference.mean(a, 0),
    ):
        assert_close(found.real, values.real, dtype, 16)
        assert_array_equal(found.imag, 0)


@pytest.mark.parametrize("kind", ["cpu", "gpu"])
def test_float16_needs_no_scale(kind):
    a = np.tile(np.float16([[60000, -60000], [6e-8, -6e-8]]), 200)
    with forced(kind, None):
        found = (
            clo.asarray(a).std(1).get(),
            np.linalg.norm(clo.asarray(a / 64 ** np.float16([[1], [0]])), axis=1).get(),
        )
    assert_close(found[0], a[:, 0], "f2", 1)
    assert_close(found[1], a[:, 0].astype(float) * [20 / 64, 20], "f2", 1)


def awkward_lines(length, dtype):
    """In some the scale changes from one element to the next, and in others between chunks."""
    limits, rng = np.finfo(dtype), np.random.default_rng(length)
    noise, ramp = rng.uniform(-1, 1, length), np.linspace(limits.minexp - 9, limits.maxexp - 9, length)
    tiny, huge, last = (
        2.0 ** (limits.minexp * 0.7),
        2.0 ** (limits.maxexp * 0.7),
        np.arange(length) == length - 1,
    )
    lines = [
        noise, noise * tiny, noise * huge, noise * float(limits.max), abs(noise) * float(limits.max),
        noise * 2**ramp, noise * 2 ** ramp[::-1], noise * 0, last * tiny, last * huge,
        np.where(last, 1, noise * tiny), (1 + last * 2.0**-10) * tiny, (1 + last * 2.0**-10) * huge,
        np.where(np.arange(length) % 2, tiny, -tiny), noise * 0 + huge, noise * 0 + tiny,
        np.where(last, huge, noise),
    ]  # fmt: skip
    return np.array(lines * 3, dtype)


LAYOUTS = [
    ("cpu", "row", 1100, "C"), ("cpu", "column", 300, "F"), ("cpu", "short row", 3, "C"),
    ("cpu", "short row", 45, "C"), ("cpu", "general", 300, "C"), ("gpu", "row", 1100, "C"),
    ("gpu", "column", 300, "F"), ("gpu", "short row", 9, "C"),
]  # fmt: skip


@pytest.mark.parametrize(("kind", "variant", "length", "order"), LAYOUTS)
@pytest.mark.parametrize("dtype", ["f4", pytest.param("f8", marks=pytest.mark.one_in(2))])
def test_every_kernel_keeps_its_range(dtype, kind, variant, length, order):
    a = awkward_lines(length, dtype)
    x, lines, limits = clo.asarray(np.asarray(a, order=order)), a[: len(a) // 3], np.finfo(dtype)
    with forced(kind, variant):
        assert variant in [launch.variant for launch in clo.explain(clo.std, x, 1).launches]
        mean, std, norm = x.mean(1).get(), x.std(1).get(), np.linalg.norm(x, axis=1).get()
    assert_close(norm, [math.hypot(*line.tolist()) for line in lines] * 3, dtype, 16)
    assert_close(std, [exact_std(line) for line in lines] * 3, dtype, 64)
    error = abs(mean - [float(exact_mean(line)) for line in lines] * 3)
    bound = 16 * float(limits.eps) * np.array([float(exact_mean(abs(line))) for line in lines] * 3)
    assert np.all(error <= bound + limits.smallest_subnormal)


@pytest.mark.parametrize("kind", ["cpu", "gpu"])
def test_a_fused_spread_keeps_its_range(kind):
    a = np.float32([3e25, -3e25])[:, None, None] * np.ones((2, 6, 40), "f4")
    with forced(kind, None):
        chained = clo.fuse(lambda x: (x * 1e-25 * 1e-25).std(0))(clo.asarray(a))
        resized = clo.fuse(lambda x: clo.resize(x, (12, 80), layout="CHW").std(0))(clo.asarray(a))
    assert_close(chained.get(), np.full((6, 40), 3e-25), "f4")
    assert_close(resized.get(), np.full((12, 80), 3e25), "f4")


@pytest.mark.parametrize("function", [clo.std, clo.mean, np.nanstd, np.linalg.norm])
def test_the_tolerances_do_not_excuse_an_overflow(function, monkeypatch):
    x, difference = clo.asarray([2e38, 2e38, -1e38], "f4"), Trial._difference
    assert_matches_reference(function, x)
    monkeypatch.setattr(Trial, "_difference", lambda trial, found: difference(trial, [found[0] * inf]))
    with pytest.raises(AssertionError, match="found inf"):
        assert_matches_reference(function, x)


# Others


@pytest.mark.parametrize("dtype", [*FLOATS, "c8"])
def test_linspace_between_the_largest_floats(dtype):
    top = np.dtype(dtype).type(np.finfo(dtype).max)
    expected = np.array([-1, -0.5, 0, 0.5, 1], np.finfo(dtype).dtype) * top
    found, step = clo.linspace(-top, top, 5, retstep=True)
    assert_allclose(found.get(), expected, 4 * np.finfo(dtype).eps)
    assert (found.dtype, step) == (dtype, top / 2)
    assert_array_equal(reference.linspace(-top, top, 5), found.get(), strict=True)
    assert_array_equal(clo.linspace(-top, top, 2).get(), [-top, top])


def test_linspace_halves_only_the_ends_that_are_far_apart():
    top, least = np.finfo(float).max, np.finfo(float).smallest_subnormal
    ends = np.array([-top, least]), np.array([top, 3 * least])
    expected = [[-top, 0, top], [least, 2 * least, 3 * least]]
    assert_array_equal(clo.linspace(*ends, 3, axis=1).get(), expected)
    assert_array_equal(reference.linspace(*ends, 3, axis=1), expected)


@pytest.mark.parametrize("scale", [1e37, 1e-25])
def test_moduli_and_quotients_do_not_square(scale):
    x, y = clo.asarray([3 * scale], "f4"), clo.asarray([4 * scale], "f4")
    z = x + 1j * y
    for found in (clo.hypot(x, y), abs(z), clo.hypot.reduce(clo.concatenate([x, y]), keepdims=True)):
        assert_close(found.get(), [5 * scale], "f4")
    assert_allclose((z / z.conj()).get(), [(3 + 4j) / (3 - 4j)], 1e-6)


@pytest.mark.parametrize("dtype", ["c8", "c16"])
def test_complex_quotients_at_the_ends_of_the_range(dtype):
    limits = np.finfo(dtype)
    sizes = np.array([limits.max, 1, 64 * limits.smallest_subnormal], limits.dtype)
    z = clo.asarray(sizes) * (1 + 1j)
    assert_allclose((z / z.conj()).get(), 1j, 4 * limits.eps)
    assert_allclose((z / clo.asarray(sizes)).get(), 1 + 1j, 4 * limits.eps)
    assert_close(clo.reciprocal(z[:1]).real.get(), [0.5 / float(limits.max)], dtype)


@pytest.mark.parametrize("dtype", [*FLOATS, "c8"])
def test_round_keeps_a_float_that_is_too_large_for_decimals(call, dtype):
    top = np.finfo(dtype).max
    a, expected = np.array([top, -top / 50, 1.257, inf], dtype), np.array([top, -top / 50, 1.26, inf], dtype)
    assert_array_equal(call(np.round, a, 2), expected, strict=True)
    assert_array_equal(reference.round(a, 2), expected, strict=True)


def test_softmax_and_isclose_across_the_whole_range():
    top = np.finfo("f4").max
    x = clo.asarray([-top, top, top], "f4")
    assert clo.softmax(x).tolist() == [0, 0.5, 0.5]
    assert clo.isclose(x, top).tolist() == [False, True, True]


# An expression's store

INTEGERS = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"]
times_half_again = clo.elementwise("x * 1.5", "x")


def saturated(values, dtype):
    limits = np.iinfo(dtype)
    return [0 if math.isnan(x) else int(min(max(x, limits.min), limits.max)) for x in values]


@pytest.mark.parametrize("dtype", INTEGERS)
@pytest.mark.parametrize("variant", ["vectors", "general"])
def test_a_float_expression_saturates(variant, dtype):
    values = [3e38, -3e38, inf, -inf, nan, 7.9, -7.9, -0.5, 200.5, *(2.0 ** np.array([7, 8, 31, 32, 63, 64]))]
    spelled = [{"inf": "INFINITY", "-inf": "-INFINITY", "nan": "NAN"}.get(str(x), f"{x}f") for x in values]
    pick = clo.elementwise("".join(f"k == {k} ? {x} : " for k, x in enumerate(spelled)) + "0", "k")
    k = np.arange(67, dtype=dtype) % len(values)
    with forced("cpu", variant):
        found = pick(clo.asarray(k))
    assert (found.dtype, found.tolist()) == (dtype, saturated([float(values[j]) for j in k], dtype))


@pytest.mark.parametrize("dtype", INTEGERS)
def test_a_product_beyond_the_dtype_saturates(dtype):
    limits = np.iinfo(dtype)
    x = clo.asarray([limits.max, limits.min, 5] * 7, dtype)
    assert times_half_again(x).tolist() == [limits.max, limits.min, 7] * 7


def test_it_saturates_with_dtype_out_where_and_fuse():
    x = clo.asarray([200, 100, 3] * 7, "u1")
    assert times_half_again(x).tolist() == [255, 150, 4] * 7
    assert times_half_again(x, dtype="i2").tolist() == [300, 150, 4] * 7
    assert times_half_again(x > 0, dtype="u1").tolist() == [1] * 21
    assert clo.fuse(lambda x: times_half_again(x).sum())(x).item() == (255 + 150 + 4) * 7
    out = clo.zeros(21, "i1")
    for dtype in (None, "i4", "f4", "f2"):
        times_half_again(x, out=out, where=x > 3, dtype=dtype, casting="unsafe")
        assert out.tolist() == [127, 127, 0] * 7
    clo.fuse(lambda x, out: times_half_again(x.astype("i4") - 200, out=out))(x, out)
    assert out.tolist() == [0, -128, -128] * 7


@pytest.mark.parametrize("dtype", INTEGERS)
def test_floats_saturate_in_an_integer_out(dtype):
    values = [3e38, -3e38, inf, -inf, nan, 7.9, -7.9] * 3
    out = clo.empty(len(values), dtype)
    clo.elementwise("x", "x")(clo.asarray(values, "f4"), out=out, casting="unsafe")
    assert out.tolist() == saturated(values, dtype)


def test_an_integer_expression_still_wraps():
    x, out = clo.asarray([200, 100, 0], "u1"), clo.empty(3, "i1")
    assert clo.elementwise("x * 3 / 2", "x")(x).tolist() == [44, 150, 0]
    assert clo.elementwise("x - 1", "x")(x).tolist() == [199, 99, 255]
    assert clo.elementwise("(bool)x", "x")(x).tolist() == [1, 1, 0]
    assert clo.elementwise("x + 1", "x")(x, out=out, dtype="i4").tolist() == [-55, 101, 1]
    assert clo.elementwise("x + 2", "x")(clo.asarray([2**62 + 1])).tolist() == [2**62 + 3]


@pytest.mark.parametrize("dtype", INTEGERS)
def test_an_integer_division_by_zero_or_minus_one_is_numpys(dtype):
    limits = np.iinfo(dtype)
    a = np.array([7, 7, limits.min, limits.max, 6] * 5, dtype)
    b = np.array([2, 0, -1, -1, -3] * 5).astype(dtype)
    x, y = clo.asarray(a), clo.asarray(b)
    with np.errstate(all="ignore"):
        assert_array_equal(clo.elementwise("x / y", "x y")(x, y).get(), a // b, strict=True)
        assert_array_equal(clo.elementwise("x % y", "x y")(x, y).get(), a % b, strict=True)


@pytest.mark.parametrize(
    ("expression", "dtype", "expected"),
    [
        ("1 + x / y * 2", "i4", [1, 13, -23]),
        ("-x / -y - x % y", "i4", [0, 6, -12]),
        ("100 / x / y", "i4", [0, 4, -8]),
        ("x / (x / y) + 1", "i4", [1, 3, 0]),
        ("max(x / y, 1) / abs(y)", "i4", [0, 3, 1]),
        ("y > 0 ? x/y : x/(T)y+1", "i4", [1, 6, -11]),
        ("x / 0 + x / sizeof(short) + x / sizeof y", "i4", [9, 9, 9]),
        ("(uint)x / y", "i4", [0, 6, 0]),
        ("1.5 * -x / y", "i2", [-32768, -9, 18]),
        ("x / (float)y", "i2", [32767, 6, -12]),
        ("x / y", "f4", [inf, 6, -12]),
        ("x / (int)y", "f4", [inf, 6, -12]),
        ("(int)x / (int)y + (int)x % convert_int(y)", "f4", [0, 6, -12]),
        ("3 / (y > 0) + 1e+1 / 4", "f4", [2.5, 5.5, 2.5]),
        ("((float2)(x, y) / (y > 0 ? 2 : 4)).s0", "f4", [3, 6, 3]),
        ("((int2)(x, y)).x / y + (((int2)(x, x) / (int2)(y, y)).y)", "i4", [0, 12, -24]),
        ("x / (__private T)y + x % (__typeof__(x))y", "i4", [0, 6, -12]),
    ],
)
def test_only_integer_divisions_are_guarded(expression, dtype, expected):
    x, y = clo.full(3, 12, dtype), clo.asarray([0, 2, -1], dtype)
    assert clo.elementwise(expression, "x y")(x, y).tolist() == expected


def test_nested_divisions_do_not_multiply_the_text():
    text, expected = "x", np.array([3, 5], "i4")
    for k in range(12):
        text, expected = f"x + {100 + k} / ({text})", np.array([3, 5], "i4") + (100 + k) // expected
    assert len(guarded(text, ["x"], False)[1]) < 12 * 500
    assert clo.elementwise(text, "x")(clo.asarray([3, 5], "i4")).tolist() == expected.tolist()


@pytest.mark.parametrize(("expression", "column"), [("x / y + z", 8), ("x / z", 4), ("x / * ] y", 6)])
def test_a_mistake_beside_a_guard_is_still_pointed_at(expression, column, capfd):
    with pytest.raises(ValueError, match="does not compile for int64") as error:
        clo.elementwise(expression, "x y")(clo.arange(3), 2)
    assert str(error.value).splitlines()[1:] == [f"    {expression}", " " * (4 + column) + "^"]
    capfd.readouterr()  # some compilers print their log


@pytest.mark.parametrize("scale", [1e25, 1e-25])
def test_matrix_norm_stays_in_range(scale):
    found = np.linalg.matrix_norm(clo.asarray([[[3 * scale, 0], [0, 4 * scale]]], "f4"), keepdims=True)
    np.testing.assert_allclose(found.get(), np.float32([[[5 * scale]]]), rtol=1e-6, strict=True)
