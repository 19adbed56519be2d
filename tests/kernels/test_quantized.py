"""The quantised functions and their references, against dequantize, the operation in float64, quantize."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import clarray_ops as clo
from clarray_ops import quantized, reference
from clarray_ops.quantized import Params
from clarray_ops.testing.tolerances.quantized import NEAR_TIE
from tests.kernels.checks import assert_same_bits
from tests.kernels.machines import OTHER_BUILDS, forced
from tests.kernels.operands import VECTOR_VARIANTS, any_layout, layout_for
from tests.kernels.strategies import lengths, shapes, views

KINDS = ["cpu", "gpu"]
SLACK = NEAR_TIE * 256  # in steps, for a value below 256

bytes_ = st.sampled_from(["u1", "i1"])
scales = st.floats(1e-3, 10) | st.sampled_from([1.0, 0.25, 1e-30, 1e30, 1e-42, 1e38, 1e-200, 1e200])


def zero_points(dtype):
    return st.integers(np.iinfo(dtype).min, np.iinfo(dtype).max)


def params(dtype, scale=scales):
    return st.builds(Params, scale, zero_points(dtype), st.just(dtype))


def real(a, q):
    return (a.astype(np.float64) - q.zero_point) * q.scale


def assert_quantized(found, values, q, slack=SLACK):
    assert (found.shape, found.dtype) == (np.shape(values), q.dtype)
    with np.errstate(over="ignore"):
        steps = np.where(np.isnan(values), 0, np.divide(values, q.scale))
    limits = np.iinfo(q.dtype)
    low, high = (np.clip(np.rint(steps + e) + q.zero_point, limits.min, limits.max) for e in (-slack, slack))
    wrong = (found < low) | (found > high)
    assert not wrong.any(), f"{found[wrong][:5]} is not {steps[wrong][:5]} steps from {q.zero_point}"


def both(name, view, *args, **keywords):
    """The device's result and the reference's."""
    yield getattr(quantized, name)(view.device, *args, **keywords).get()
    yield np.asarray(getattr(reference.quantized, name)(view.host, *args, **keywords))


def refill(view, values):
    view.memory[...] = values.view(np.uint8)
    view.buffer[...] = view.memory


def exact_products(a, axis, q):
    """In rational numbers, so that nothing overflows on the way."""
    count = a.size // max(np.sum(a, axis).size, 1)
    whole = np.prod(a.astype(object) - q.zero_point, axis) if a.ndim else int(a) - q.zero_point
    top, bottom = (Fraction(q.scale) ** count).as_integer_ratio()
    return np.vectorize(lambda n: int(n) * top / bottom, [float])(np.array(whole, object))


def check_reduction(data, op, view, axis, out_dtype, variant=None):
    """The parameters are chosen so that most results neither saturate nor vanish."""
    if op == "prod":
        q = Params(data.draw(st.floats(0.009999, 0.010001)), 120 if view.dtype == "u1" else -7, view.dtype)
        rng, size = np.random.default_rng(view.seed), view.memory.size
        factors = rng.choice([-101, -100, -99, 99, 100, 101], size) * (rng.random(size) > 0.3 / size)
        refill(view, (factors + q.zero_point).astype(view.dtype))
        values = exact_products(view.host, axis, q)
    else:
        q = data.draw(params(view.dtype))
        values = getattr(np, op)(real(view.host, q), axis)
    largest = max(np.abs(values).max(initial=0), q.scale)
    out_q = data.draw(params(out_dtype, st.floats(30, 200).map(lambda steps: largest / steps)))
    name, keywords = f"reduce_{op}", {"q": q, "out_q": out_q}
    if variant is not None:
        plan = clo.explain(getattr(quantized, name), view.device, axis, **keywords)
        assume(variant in [launch.variant for launch in plan.launches])
    for found in both(name, view, axis, **keywords):
        assert_quantized(found, values, out_q)


@pytest.mark.parametrize(("op", "dtype", "out_dtype"), [("mean", "u1", "i1"), ("prod", "i1", "u1")])
@pytest.mark.parametrize("variant", [*VECTOR_VARIANTS, "general"])
@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=settings().max_examples // 8)
@given(data=st.data())
def test_every_reduce_variant(kind, variant, op, dtype, out_dtype, data):
    view, axis = data.draw(layout_for(variant, "reduce_sum", dtype))
    with forced(kind, variant, float64=False):
        check_reduction(data, op, view, axis, out_dtype, variant)


@pytest.mark.one_in(2)
@pytest.mark.parametrize("changes", OTHER_BUILDS)
@pytest.mark.parametrize(("op", "dtype"), [("sum", "i1"), ("prod", "u1")])
@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=settings().max_examples // 20)
@given(data=st.data())
def test_reductions_in_other_builds(kind, op, dtype, changes, data):
    view, axis = data.draw(layout_for("column", "reduce_sum", dtype))
    with forced(kind, "column", **changes):
        check_reduction(data, op, view, axis, dtype, "column")


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=settings().max_examples // 4)
@given(data=st.data())
def test_sums_of_any_layout(kind, data):
    view, axis = data.draw(any_layout("reduce_sum", "u1", shortest=0))
    with forced(kind, None, float64=False):
        check_reduction(data, "sum", view, axis, "u1")


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("factor", [3, 101, 127])
def test_a_million_equal_factors_keep_their_digits(kind, factor):
    count, q = 2**20 + 3, Params(1 / factor, 0, "i1")
    value = math.exp(count * math.log1p(Fraction(q.scale) * factor - 1))
    a = clo.asarray(np.full(count, factor, "i1"))
    with forced(kind, "row", float64=False):
        for steps, expected in [(200.499, 200), (200.501, 201)]:
            assert int(quantized.reduce_prod(a, q=q, out_q=Params(value / steps, 0))) == expected


@pytest.mark.parametrize(("dtype", "stored"), [("f4", "u1"), ("f2", "i1"), ("f8", "i1"), ("i8", "u1")])
@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=settings().max_examples // 8)
@given(data=st.data())
def test_quantize(kind, dtype, stored, data):
    view, q = (
        data.draw(views(data.draw(shapes(ranks=[0, 1, 2], shortest=0)), dtype)),
        data.draw(params(stored)),
    )
    with forced(kind, None, **({} if dtype == "f8" else {"float64": False})):
        for found in both("quantize", view, q):
            assert_quantized(found, view.host.astype(np.float64), q)


@pytest.mark.parametrize(("stored", "dtype"), [("u1", "f4"), ("i1", "f2"), ("i1", "f8")])
@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=settings().max_examples // 8)
@given(data=st.data())
def test_dequantize(kind, stored, dtype, data):
    view, q = (
        data.draw(views(data.draw(shapes(ranks=[0, 1, 2], shortest=0)), stored)),
        data.draw(params(stored)),
    )
    # Correctly rounded, but for float32's rounding on the way to float16, and a scale that keeps 40 bits.
    slack = {"f2": 2.0**-24, "f4": 2.0**-38, "f8": 0}[dtype]
    values, limits = real(view.host, q), np.finfo(dtype)
    with np.errstate(over="ignore"):
        low, high = (np.asarray(values + side * slack * abs(values)).astype(dtype) for side in (-1, 1))
    with forced(kind, None, **({} if dtype == "f8" else {"float64": False})):
        for found in both("dequantize", view, q, dtype):
            assert (found.shape, found.dtype) == (view.shape, dtype)
            # A subnormal float32 is rounded twice, and some devices flush it.
            tiny = (dtype == "f4") & (abs(values) < limits.tiny) & (abs(found) <= limits.tiny)
            assert (tiny | ((low <= found) & (found <= high))).all()


@pytest.mark.parametrize(("dtype", "out_dtype", "ratios"), [("u1", "i1", (0.3, 4)), ("i1", "i1", (20, 300))])
@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=settings().max_examples // 10)
@given(data=st.data())
def test_resize(kind, dtype, out_dtype, ratios, data):
    shape, size = (data.draw(st.tuples(lengths(4, 24), lengths(4, 24))) for _ in range(2))
    view, q = data.draw(views((*shape, 3), dtype)), data.draw(params(dtype))
    ratio = data.draw(st.floats(*ratios))
    out_q = data.draw(params(out_dtype, st.just(q.scale / ratio)))
    keywords = {
        "layout": "HWC",
        "method": data.draw(st.sampled_from(["nearest", "linear", "cubic"])),
        "mode": data.draw(st.sampled_from(["edge", "constant"])),
    }
    cval = data.draw(st.none() | zero_points(dtype))
    border = 0 if cval is None else (cval - q.zero_point) * q.scale
    values = reference.resize(real(view.host, q), size, cval=border, **keywords)
    # Up to ten roundings for each of two axes, of stored values that the ratio magnifies; or float64's.
    slack = SLACK + (20 * 2.0**-24 * 256 * ratio if ratio <= 16 else 0)
    with forced(kind, None):
        for found in both("resize", view, size, q=q, out_q=out_q, cval=cval, **keywords):
            assert_quantized(found, values, out_q, slack)


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=settings().max_examples // 10)
@given(data=st.data())
def test_space_to_batch(kind, data):
    shape, dtype = (2, data.draw(lengths(1, 20)), data.draw(lengths(1, 20)), 3), data.draw(bytes_)
    view, q = data.draw(views(shape, dtype)), data.draw(params(dtype))
    paddings, _ = clo.required_space_to_batch_paddings(shape[1:3], (2, 3), [(1, 0), (0, 2)])
    steps = reference.space_to_batch_nd(view.host.astype(int) - q.zero_point, (2, 3), paddings)
    with forced(kind, None):
        for found in both("space_to_batch_nd", view, (2, 3), paddings, q=q):
            assert_same_bits(found, (steps + q.zero_point).astype(dtype))
