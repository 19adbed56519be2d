"""What clarray_ops.quantized promises besides its arithmetic on ordinary data."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from numpy.exceptions import AxisError
from numpy.testing import assert_array_equal

import clarray_ops as clo
from clarray_ops import quantized, reference
from clarray_ops.quantized import Params
from tests.api.support import assert_on_device, counting, images, plain
from tests.kernels.machines import H100, planned_for

Q, SIGNED = Params(0.5, 10), Params(2, -3, np.int8)
A = images(dtype=np.uint8)
CALLS = {
    "quantize": {},
    "dequantize": {},
    "resize": {"new_shape": (8, 12), "layout": "NHWC", "out_q": SIGNED},
    "space_to_batch_nd": {"block_shape": (2, 2), "paddings": ((1, 1), (0, 2))},
    "reduce_sum": {"axis": 1, "out_q": SIGNED},
    "reduce_mean": {"axis": (1, 2), "keepdims": True, "out_q": SIGNED},
    "reduce_prod": {"axis": 0, "out_q": Params(8, 0)},
}


def call(name, a, library=quantized, **changes):
    return getattr(library, name)(a, **{"q": Q, **CALLS[name], **changes})


@pytest.fixture(params=["device", "numpy", "reference"])
def compute(request):
    """Calls a function by name in one of the three ways, on host data."""

    def computed(name, a, *args, **keywords):
        library = reference.quantized if request.param == "reference" else quantized
        with clo.config_context(backend="opencl" if request.param == "device" else "numpy"):
            return np.asarray(getattr(library, name)(a, *args, **keywords)).tolist()

    return computed


def test_the_public_names():
    assert {name for name in vars(quantized) if name[0] != "_"} == {"Params", *CALLS}
    assert set(quantized.__all__) == set(reference.quantized.__all__) == {"Params", *CALLS}


def test_params_are_values():
    q = Params(np.float32(0.5), np.uint8(10), "uint8")
    assert (type(q.scale), type(q.zero_point), q.dtype) == (float, int, np.dtype(np.uint8))
    assert len({q, Q, pickle.loads(pickle.dumps(q)), eval(repr(q))}) == 1
    assert replace(q, dtype=np.int8) == Params(0.5, 10, np.int8) != q
    with pytest.raises(AttributeError):
        q.scale = 2


@pytest.mark.parametrize(
    ("arguments", "error", "text"),
    [
        *(((scale, 0), ValueError, "scale") for scale in (0, -1, np.inf, np.nan)),
        (("1", 0), TypeError, "scale"),
        (([1, 2], 0), TypeError, "scale"),
        ((1, 0.5), TypeError, "zero_point"),
        ((1, -1), ValueError, "zero_point=-1 does not fit uint8"),
        ((1, 128, np.int8), ValueError, "zero_point=128 does not fit int8"),
        ((1, 0, np.int16), TypeError, "int16"),
    ],
)
def test_bad_params(arguments, error, text):
    with pytest.raises(error, match=rf"^quantized\.Params: .*{text}"):
        Params(*arguments)


@pytest.mark.parametrize("name", CALLS)
def test_host_and_device_operands(name):
    expected = call(name, A, reference.quantized)
    assert_on_device(call(name, plain(A)), expected)
    for backend in ("opencl", "auto", "numpy"):
        with clo.config_context(backend=backend):
            found = call(name, A)
            assert type(found) is np.ndarray
            assert_array_equal(found, expected, strict=True)
            assert_on_device(call(name, plain(A)), expected)


@pytest.mark.parametrize("name", CALLS)
def test_one_launch_and_no_float64(name):
    expected = call(name, A, reference.quantized)
    with planned_for(replace(H100, float64=False)), counting() as rise:
        plan = clo.explain(getattr(quantized, name), clo.ArraySpec(A.shape, A.dtype), q=Q, **CALLS[name])
    assert (plan.shape, plan.dtype, plan.backend) == (expected.shape, expected.dtype, "opencl")
    assert len(plan.launches) == 1
    assert not any(rise.values())


@pytest.mark.parametrize("name", ["reduce_sum", "reduce_mean", "reduce_prod"])
@pytest.mark.parametrize(("shape", "axis"), [((2**24, 3), 1), ((3, 2**24), 0), ((2**24, 3), 0)])
def test_scratch_memory_is_small(name, shape, axis):
    with planned_for(H100):
        plan = clo.explain(getattr(quantized, name), clo.ArraySpec(shape, "u1"), axis, q=Q, out_q=Q)
    written = [launch.operands[-1].layout.nbytes for launch in plan.launches]
    assert written[-1] == np.prod(plan.shape)
    assert max(written[:-1], default=0) <= np.prod(shape) // 100


def test_float64_falls_back_where_the_device_has_none():
    x = plain(np.array([1.0, 2.0]))
    with planned_for(replace(H100, float64=False)):
        with pytest.raises(clo.UnsupportedError, match=r"quantized\.quantize"):
            quantized.quantize(x, Q)
        with clo.config_context(backend="auto"):
            assert clo.explain(quantized.quantize, x, Q).backend == "numpy"


@pytest.mark.parametrize("name", CALLS)
def test_new_parameters_build_nothing(name):
    a = plain(A)
    call(name, a)
    with counting() as rise:
        for zero, scale in enumerate([1e-300, 1e-30, 0.1, 1, 7, 1e30, 1e300]):
            q, out_q = Params(scale, zero), CALLS[name].get("out_q")
            # A resize whose scale shrinks more than 16 times works in float64, which is another kernel.
            other = scale / (zero + 2) if name == "resize" else 1 / scale
            call(name, a, q=q, **({"out_q": Params(other, zero, out_q.dtype)} if out_q else {}))
    assert rise["builds"] == 0


@pytest.mark.parametrize("library", [quantized, reference.quantized])
@pytest.mark.parametrize(
    ("name", "a", "changes", "error", "text"),
    [
        *((name, A, {"q": (0.5, 10)}, TypeError, "q must be") for name in CALLS),
        *(
            (name, A.view("i1"), {}, TypeError, "data is int8, but q describes uint8")
            for name in [*CALLS][1:]
        ),
        ("quantize", A * 1j, {}, TypeError, "real"),
        ("dequantize", A, {"dtype": int}, TypeError, "float32"),
        ("resize", A, {"dtype": "u1"}, TypeError, "dtype of out_q"),
        ("resize", A, {"antialiased": True}, TypeError, "'antialiased'"),
        ("resize", A, {"compat": "pillow"}, ValueError, "cannot requantise"),
        ("resize", A, {"out_q": 0}, TypeError, "out_q must be"),
        ("resize", A, {"cval": np.nan}, ValueError, "cval"),
        ("resize", A, {"method": "best"}, ValueError, "method"),
        ("resize", A, {"out": np.empty((2, 8, 12, 3), "f4")}, TypeError, "out is float32, but out_q"),
        ("space_to_batch_nd", A, {"constant_values": 1}, TypeError, "'constant_values'"),
        ("space_to_batch_nd", A, {"paddings": ((0, 1), (0, 0))}, ValueError, "multiple"),
        ("space_to_batch_nd", A, {"out": np.empty((8, 3, 4, 3), "i1")}, TypeError, "out is int8"),
        ("reduce_sum", A, {"out_q": None}, TypeError, "out_q must be"),
        ("reduce_prod", A, {"out_q": None}, TypeError, "out_q must be"),
        ("reduce_mean", A, {"axis": 4}, AxisError, "axis 4"),
    ],
)
def test_bad_arguments(library, name, a, changes, error, text):
    with pytest.raises(error, match=rf"^quantized\.{name}: .*{text}"):
        call(name, a, library, **changes)


@pytest.mark.parametrize("name", ["resize", "space_to_batch_nd"])
def test_out(name):
    expected = call(name, A, reference.quantized)
    for out in (np.zeros_like(expected), clo.zeros(expected.shape[::-1], expected.dtype).T):
        assert call(name, plain(A), out=out) is out
        assert_array_equal(clo.asnumpy(out), expected)


@pytest.mark.parametrize("keywords", [{"rounding": "trunc"}, {"compat": "pillow"}, {"compat": "tflite"}])
def test_equal_parameters_mean_a_plain_resize(keywords):
    q = SIGNED if "tflite" in keywords.values() else Q
    a = plain((A * 5).astype(q.dtype))
    found = quantized.resize(a, (7, 5), layout="NHWC", q=q, out_q=replace(q), **keywords)
    assert_on_device(found, clo.resize(a, (7, 5), layout="NHWC", **keywords).get())


def test_ties_go_to_an_even_number_of_steps(compute):
    q = Params(0.5, 11)
    assert compute("quantize", np.array([-0.75, -0.25, 0.25, 0.75], "f4"), q) == [9, 11, 11, 13]
    assert compute("reduce_mean", np.array([[11, 12], [12, 13]], "u1"), 1, q=q) == [11, 13]
    assert compute("reduce_sum", np.array([[11, 12], [12, 13]], "u1"), 1, q=q, out_q=Params(1, 1)) == [1, 3]
    assert compute("reduce_prod", np.array([[12, 12], [12, 14]], "u1"), 1, q=q, out_q=q) == [11, 13]


@pytest.mark.parametrize("scale", [5e-324, 1e-30, 1, 1e30, 1.7e308])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_quantize_of_special_values(compute, scale, dtype):
    x = np.array([np.nan, np.inf, -np.inf, 0], dtype)
    assert compute("quantize", x, Params(scale, -3, "i1")) == [-3, 127, -128, -3]


@pytest.mark.parametrize(("scale", "dtype"), [(1e-37, "f4"), (1e-30, "f4"), (1e36, "f4"), (1e-300, "f8")])
def test_a_round_trip_at_extreme_scales(compute, scale, dtype):
    a, q = np.arange(256, dtype="u1"), Params(scale, 77)
    assert compute("quantize", np.array(compute("dequantize", a, q, dtype), dtype), q) == a.tolist()


@pytest.mark.parametrize("scale", [1e30, 1e300])
def test_extreme_ratios_of_scales(compute, scale):
    large, small = Params(scale, 100), Params(1 / scale, 100)
    a = np.array([[99], [100], [101]], "u1")
    for name in ("reduce_sum", "reduce_mean", "reduce_prod"):
        assert compute(name, a, 1, q=large, out_q=small) == [0, 100, 255]
        assert compute(name, a, 1, q=small, out_q=large) == [100] * 3
    keywords = {"axes": 1, "method": "cubic"}
    assert compute("resize", a, 7, q=large, out_q=small, **keywords) == [[0] * 7, [100] * 7, [255] * 7]
    assert compute("resize", a, 7, q=small, out_q=large, **keywords) == [[100] * 7] * 3


def test_a_sum_is_exact_past_32_bits(compute):
    a = np.full(2**24 + 2**20, 254, "u1")
    a[5] = 255
    assert compute("reduce_sum", a, q=Params(1, 254), out_q=Params(1, 0)) == 1
    assert compute("reduce_sum", a, q=Params(1, 0), out_q=Params(a.size, 0)) == 254


def test_long_products(compute):
    q = Params(0.125, 0, "i1")
    a = np.array([[64] * 3000 + [1] * 3000 + [-24]] * 3, "i1")
    a[1], a[2, 4000] = a[0, ::-1], 0
    assert compute("reduce_prod", a, 1, q=q, out_q=q) == [-24, -24, 0]
    assert compute("reduce_prod", a, 1, q=Params(1e300, 0, "i1"), out_q=Q) == [0, 0, 10]


def test_empty_reductions(compute):
    a = np.zeros((2, 0), "u1")
    assert compute("reduce_sum", a, 1, q=Q, out_q=Q) == [10, 10]
    assert compute("reduce_prod", a, 1, q=Q, out_q=Q) == [12, 12]
    assert compute("reduce_prod", a, 0, q=Q, out_q=Q) == []
    with pytest.warns(RuntimeWarning, match="Mean of empty slice"):
        assert compute("reduce_mean", a, 1, q=Q) == [10, 10]


def test_scalars():
    assert quantized.quantize(1.0, Q) == np.uint8(12)
    assert type(quantized.dequantize(np.uint8(12), Q)) is np.float32
    assert type(quantized.reduce_mean(A, q=Q)) is np.uint8
    assert quantized.reduce_mean(plain(A), q=Q).shape == ()
