"""`assert_matches_reference` passes every kind of operation, and fails each when its result is spoilt."""

import numpy as np
import pyopencl as cl
import pytest

import clarray_ops as clo
from clarray_ops import quantized
from clarray_ops.runtime import compiler, sources
from clarray_ops.runtime.devices import describe
from clarray_ops.testing import assert_matches_reference, assertions, trials
from clarray_ops.testing.operations import operation_of
from tests.api.support import counting

RNG = np.random.default_rng(0)
X = RNG.normal(0, 2, (6, 40)).astype(np.float32)
BYTES = RNG.integers(0, 256, (6, 40), np.uint8)
NANS = np.where(X > 3, np.nan, X)
Q, COARSE = quantized.Params(0.1, 128), quantized.Params(3, 100)


def case(function, *args, **keywords):
    return pytest.param(function, args, keywords, id=operation_of(function).name)


CASES = [
    case(clo.resize, X, (9, 33), method="cubic"),
    case(clo.resize, X, (9, 33), method="nearest"),
    case(clo.resize, X, (9, 33), compat="pillow"),
    case(clo.resize, BYTES, (9, 33)),
    case(clo.resize, BYTES, (9, 33), compat="opencv"),
    case(clo.resize, BYTES, (9, 33), out=np.zeros((9, 33), "f4")),
    case(clo.resize_batch, [X, X[:5, :9]], (8, 8), fit="contain"),
    case(clo.gaussian_filter, X, 1.5),
    case(clo.gaussian_pyramid, BYTES, 3),
    case(clo.space_to_batch_nd, X, np.array([3]), [(1, 1)]),
    case(clo.sum, X, 1, None, np.zeros(6, "f8")),
    case(clo.sum, X, 1, out=np.zeros(6, "i4")),
    case(clo.sum, BYTES),
    case(np.mean, X, axis=0, where=X > -2),
    case(clo.prod, X, axis=0),
    case(clo.std, X, axis=1),
    case(clo.argmax, X, axis=1),
    case(clo.nanmean, NANS, 1),
    case(clo.nanvar, NANS, 1),
    case(clo.nancumsum, NANS),
    case(clo.cumprod, X, 0),
    case(clo.add.reduce, X),
    case(np.add.accumulate, X.astype("f2"), 1),
    case(np.trace, X, 2),
    case(np.linalg.norm, X, 3, 1),
    case(clo.softmax, X),
    case(clo.histogram, X, 5, density=True, weights=abs(X)),
    case(clo.bincount, BYTES[0], X[0]),
    case(clo.nonzero, X > 0),
    case(clo.sin, X),
    case(np.exp, X.astype("c8")),
    case(clo.power, abs(X), 1.5, out=np.zeros(X.shape, "f8")),
    case(clo.add, X, 2, where=X < 99),
    case(clo.divmod, BYTES, 7, np.zeros_like(BYTES), np.zeros_like(BYTES)),
    case(clo.hypot.outer, X[0], X[1]),
    case(clo.concatenate, [X, BYTES]),
    case(clo.split, X, 2),
    case(clo.astype, X, "i2"),
    case(clo.pad, X, 2, "reflect"),
    case(np.diff, X),
    case(np.resize, X, (7, 50)),
    case(clo.linspace, 0, 1, 9, device=None),
    case(clo.allclose, X, X),
    case(quantized.quantize, X, Q),
    case(quantized.dequantize, BYTES, Q),
    case(quantized.resize, BYTES, (9, 33), q=Q, out_q=COARSE),
    case(quantized.reduce_sum, BYTES, 1, q=Q, out_q=COARSE),
    case(quantized.space_to_batch_nd, BYTES, [3], [(1, 1)], q=Q),
]


def placed(place, args, keywords):
    return trials._mapped(place, (args, keywords))


def replace(monkeypatch, function, replacement):
    """Lets the assertion run `replacement` in place of our function."""
    operation = operation_of(function)
    replacement.__wrapped__, replacement.__module__ = operation.function, operation.function.__module__
    monkeypatch.setattr(assertions, "operation_of", lambda _: operation._replace(function=replacement))


@pytest.mark.parametrize("place", [np.copy, clo.asarray])
@pytest.mark.parametrize(("function", "args", "keywords"), CASES)
def test_a_right_result_passes_and_came_from_the_device(function, args, keywords, place):
    args, keywords = placed(place, args, keywords)
    with clo.config_context(backend="numpy"), counting() as rise:
        assert_matches_reference(function, *args, **keywords)
    assert rise["launches"] or (function is clo.split and rise["bytes_to_host"])
    assert not rise["fallbacks"]


@pytest.mark.parametrize(("function", "args", "keywords"), CASES)
def test_one_slightly_wrong_element_fails(function, args, keywords, monkeypatch):
    difference = trials.Trial._difference

    def spoilt(trial, found):
        first = found[0] = found[0].copy()
        at = np.unravel_index(np.nanargmax(abs(first * 1.0)), first.shape)
        if first.dtype.kind in "fc":
            first[at] *= 1.005 if first.dtype == np.float16 else 1.0003
        else:
            first[at] = not first[at] if first.dtype == bool else first[at] - 2
        return difference(trial, found)

    monkeypatch.setattr(trials.Trial, "_difference", spoilt)
    args, keywords = placed(clo.asarray, args, keywords)
    with pytest.raises(AssertionError, match=r"1 of \d+ elements differ, first at index") as failure:
        assert_matches_reference(function, *args, **keywords)
    assert "kernels: none" not in str(failure.value) or function is clo.split


LONG_PRODUCTS = {
    "a zero": np.arange(200),
    "tenths and tens": [0.1, 10] * 400,
    "noise": RNG.uniform(0.5, 1.6, 6000) * RNG.choice([-1, 1], 6000),
    "up and down": [1e30] * 200 + [1e-30] * 200,
    "an infinity": [1e-30] * 200 + [-np.inf],
}


@pytest.mark.parametrize("function", [clo.prod, clo.nanprod, clo.cumprod])
@pytest.mark.parametrize("factors", LONG_PRODUCTS)
def test_a_product_that_the_reference_may_overflow_in_is_checked(factors, function, monkeypatch):
    x = clo.asarray(LONG_PRODUCTS[factors], "f4")
    assert_matches_reference(function, x)
    difference = trials.Trial._difference

    def spoilt(trial, found):
        found[0] = found[0].copy()
        found[0].flat[-1] = 12345
        return difference(trial, found)

    monkeypatch.setattr(trials.Trial, "_difference", spoilt)
    with pytest.raises(AssertionError, match="12345"):
        assert_matches_reference(function, x)


def test_every_public_operation_has_a_reference():
    for module in (clo, quantized):
        names = set(clo.reference.__all__ if module is clo else module.__all__) - {"quantized", "Params"}
        for name in names:
            assert operation_of(getattr(module, name)).function is getattr(module, name)


def test_a_wrong_kernel_is_named_with_its_index_and_device(monkeypatch):
    def adding(launch):
        return sources.program_source(launch).replace("t0) - ", "t0) + ")

    monkeypatch.setattr(compiler, "program_source", adding)
    context = cl.Context([clo.get_queue().device])  # whose programs no other test will use
    queue = cl.CommandQueue(context)
    x = clo.asarray(np.array([[5, 6], [7, 8]], np.int32), device=queue)
    with pytest.raises(AssertionError) as failure:
        assert_matches_reference(clo.subtract, x, np.array([0, 1], np.int32))
    first, call, kernels, device = str(failure.value).splitlines()
    assert first == "subtract: 2 of 4 elements differ, first at index (0, 1): found 7, expected 5 (exactly)"
    assert "<int32 (2, 2), strides (8, 4), offset 0>, <int32 (2,), strides (4,), on the host>" in call
    assert kernels.startswith("kernels: map/formula (variant '")
    assert device == f" device: {describe(queue.device)}"


@pytest.mark.parametrize("place", [np.array, clo.asarray])
@pytest.mark.parametrize(
    ("index", "message"),
    [
        ((0, 2), r"the argument a: it was changed at index \(1,\), from 2 to 99"),
        ((0, 1), r"the argument a: byte 1 of its memory, which is outside the view, was changed from 0x01"),
        ((1, 3), r"byte \d of its memory, which is outside the view, was changed from 0x08 to 0x63"),
    ],
)
def test_a_stray_write_fails(place, index, message, monkeypatch):
    memory = place(np.arange(10, dtype=np.uint8).reshape(2, 5))
    data, out = memory[0, ::2], memory[1, ::2]
    assert_matches_reference(clo.cumsum, data, out=out)

    def straying(*args, **keywords):
        memory[index] = 99
        return clo.cumsum(*args, **keywords)

    replace(monkeypatch, clo.cumsum, straying)
    with pytest.raises(AssertionError, match=message):
        assert_matches_reference(clo.cumsum, data, out=out)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda x: x[None], r"found shape \(1, 6\) and float32, expected shape \(6,\) and float32"),
        (lambda x: clo.astype(x, "f2"), "and float16, expected"),
        (lambda x: (x, x), "it gave 2 results, expected 1"),
        (lambda x: x * np.nan, "found nan"),
    ],
)
def test_a_result_of_another_kind_fails(spoil, message, monkeypatch):
    replace(monkeypatch, clo.sum, lambda *args: spoil(clo.sum(*args)))
    with pytest.raises(AssertionError, match=message):
        assert_matches_reference(clo.sum, clo.asarray(X), 1)


@pytest.mark.parametrize("place", [np.copy, clo.asarray])
def test_calls_may_write_their_inputs_where_they_say_so(place):
    x = place(NANS)
    assert_matches_reference(clo.nan_to_num, x, copy=False)
    assert_matches_reference(clo.add, x[:, 1:], x[:, :-1], out=x[:, :-1], where=place(X[:, 1:] > 0))
    assert_matches_reference(clo.put_along_axis, x, np.ones((6, 1), int), 7, 1)
    assert clo.asnumpy(x)[:, 1].tolist() == [7] * 6


def test_values_that_nothing_defines_are_not_compared():
    x = clo.asarray(NANS)
    assert_matches_reference(clo.empty_like, x)
    assert_matches_reference(clo.pad, x, 3, "empty")
    assert_matches_reference(clo.add, x, 1, where=X > 0, out=None)
    assert_matches_reference(clo.astype, x * 1e30, "i2")


def test_an_extreme_may_be_any_of_its_complex_nans_but_no_number(monkeypatch):
    x = clo.asarray(np.array([complex(1, np.nan), complex(np.nan, 2), 3], np.complex64))
    replace(monkeypatch, clo.max, lambda a: a[1])
    assert_matches_reference(clo.max, x)
    replace(monkeypatch, clo.max, lambda a: a[2])
    with pytest.raises(AssertionError, match=r"found \(3\+0j\)"):
        assert_matches_reference(clo.max, x)


def test_a_long_float64_sum_is_not_blamed_for_the_references_rounding():
    assert_matches_reference(clo.sum, clo.full((200_000, 2), 0.1), axis=0)


@pytest.mark.parametrize(
    "function", [lambda x: x, np.i0, clo.asarray, clo.reference.resize, np.matmul.at, "sum"]
)
def test_a_function_that_is_not_ours_is_refused(function):
    with pytest.raises(TypeError, match=r"^assert_matches_reference: .* assert_allclose"):
        assert_matches_reference(function, X)


def test_errors_are_passed_on_and_the_fallback_is_one():
    with pytest.raises(np.exceptions.AxisError):
        assert_matches_reference(clo.sum, X, axis=2)
    with pytest.raises(clo.UnsupportedError):
        assert_matches_reference(clo.pad, clo.asarray(X), 1, lambda *_: None)
