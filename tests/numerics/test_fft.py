"""`numpy.fft` on device arrays. Each shape costs a build, so the cases are few and share their shapes."""

import sys
from concurrent.futures import ThreadPoolExecutor

import dask.array as da
import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pyopencl.tools
import pytest
import scipy.fft
import scipy.signal
from hypothesis import given, settings
from hypothesis import strategies as st

import clarray_ops as clo
from clarray_ops.arguments.fourier import check_transforms
from clarray_ops.core.layout import Layout
from clarray_ops.primitives.fourier import Fourier
from clarray_ops.primitives.instruction import Instruction
from clarray_ops.runtime.cache import Cache
from clarray_ops.runtime.streams import stream_of_queue
from clarray_ops.runtime.vkfft import plans
from clarray_ops.testing import assert_matches_reference
from tests.api.support import counting, second_queue
from tests.safety.support import either_order, held_back, write_later

SHAPE = (4, 6)
TRANSFORMS = [name for name in clo.fft.__all__ if not name.endswith(("freq", "shift"))]


def noise(shape=SHAPE, dtype="c8", seed=0):
    parts = np.random.default_rng(seed).uniform(0, 100, (2, *shape))
    return (parts[0] + 1j * parts[1] if np.dtype(dtype).kind == "c" else parts[0]).astype(dtype)


def assert_close(found, expected):
    found = clo.asnumpy(found)
    assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
    assert np.linalg.norm(found - expected) <= 16 * np.finfo(found.dtype).eps * np.linalg.norm(expected)


def test_it_has_numpys_names():
    assert sorted(clo.fft.__all__) == sorted(np.fft.__all__) == sorted(clo.reference.fft.__all__)


@st.composite
def calls(draw):
    name = draw(st.sampled_from(TRANSFORMS))
    shape = draw(st.lists(st.integers(1, 6), min_size=1, max_size=4))
    dtypes = ["?", "u1", "i8", "f4", "f8"] + ["c8", "c16"] * 2 * (not name.startswith(("rfft", "ihfft")))
    axis, length = st.integers(-len(shape), len(shape) - 1), st.integers(1, 7)
    keywords = {"norm": draw(st.sampled_from([None, "backward", "ortho", "forward"]))}
    if name.endswith("fft"):
        keywords |= {"n": draw(st.none() | length), "axis": draw(axis)}
    else:
        axes = draw(st.lists(axis, min_size=1, max_size=4))
        keywords |= {"axes": axes, "s": draw(st.none() | st.tuples(*[length | st.just(-1)] * len(axes)))}
    order = draw(st.permutations(range(len(shape))))
    a = noise(shape, draw(st.sampled_from(dtypes))).transpose(order)
    return getattr(np.fft, name), a, keywords, draw(st.booleans())


def check(call):
    function, a, keywords, is_flipped = call
    x = clo.asarray(a)
    x, a = (x[::-1], a[::-1]) if is_flipped else (x, a)
    try:
        expected = function(a, **keywords)
    except ValueError:
        with pytest.raises(ValueError, match="at least one point"):
            function(x, **keywords)
    else:
        assert_close(function(x, **keywords), expected)
        assert np.array_equal(x.get(), a)


@given(calls())
@settings(max_examples=25)
def test_any_call_gives_numpys_answer(call):
    check(call)


@given(calls())
@settings(max_examples=300)
def test_so_does_the_fallback(call):
    with clo.config_context(backend="numpy"):
        check(call)


@pytest.mark.parametrize(
    ("name", "shape", "keywords"),
    [
        ("fft", (3, 47), {}),
        ("irfft", (2, 12), {"n": 23}),
        ("rfft2", (17, 19), {}),
        ("rfft", (2**17,), {}),
        ("ifftn", (2,) * 9, {"axes": (0, 2, 4, 6, 8)}),
    ],
)
def test_primes_long_lines_and_many_axes(name, shape, keywords):
    a = noise(shape, "f4")
    assert_close(getattr(np.fft, name)(clo.asarray(a), **keywords), getattr(np.fft, name)(a, **keywords))


@pytest.mark.parametrize(
    ("name", "shape"), [("rfft", SHAPE), ("irfft", (4, 4)), ("rfft2", (2, 3, 4)), ("irfft2", (2, 3, 3))]
)
@pytest.mark.parametrize("outlier", [np.nan, 1e30])
def test_transforms_of_a_batch_do_not_touch_each_other(name, shape, outlier):
    a = noise(shape, "f4")
    a[0] = outlier
    assert_close(getattr(np.fft, name)(clo.asarray(a))[1:], getattr(np.fft, name)(a[1:]))


@pytest.mark.parametrize("name", ["irfft", "irfft2", "hfft"])
def test_an_inverse_ignores_what_numpys_does_and_keeps_its_input(name):
    a = noise((4, 4))
    x = clo.asarray(a)
    assert_close(getattr(np.fft, name)(x), getattr(np.fft, name)(a))
    assert np.array_equal(x.get(), a)


def test_views_with_offsets_are_read_and_written_in_place():
    stack = noise((4, *SHAPE))
    x = clo.asarray(stack)
    for source, target in (1, 2), (3, 3), (0, 1):
        assert np.fft.fft(x[source], out=x[target]).offset == x[target].offset
        stack[target] = np.fft.fft(stack[source])
    assert_close(x, stack)


@pytest.mark.parametrize("name", ["hfft", "ifft2", "irfft2"])
def test_out_is_filled_where_numpy_forgets_it(name):
    a = noise((4, 4) if name != "ifft2" else SHAPE)
    expected = getattr(np.fft, name)(a)
    out = clo.empty_like(clo.asarray(expected))
    assert getattr(np.fft, name)(clo.asarray(a), out=out) is out
    assert_close(out, expected)


def test_halves_are_computed_in_float32():
    assert_matches_reference(np.fft.irfft, clo.asarray(noise((4, 4), "f2")))
    assert_matches_reference(np.fft.rfft, clo.asarray(noise(SHAPE, "f2")), norm="forward")


def test_axes_without_work():
    x = clo.asarray(noise((1, 3)))
    assert np.fft.fftn(x, axes=()) is x
    assert np.fft.fft(x, axis=0).tolist() == x.tolist()
    assert np.fft.irfft(x, 1).tolist() == [[x[0, 0].real.item()]]
    assert np.fft.irfft(x[:, :0], 2).tolist() == [[0, 0]]
    assert np.fft.rfft(x.real[:0]).shape == (0, 2)


@pytest.mark.parametrize(
    ("line", "error", "words"),
    [
        ("fft(x, 0)", ValueError, "at least one point"),
        ("irfft(x[:, :1])", ValueError, "at least one point"),
        ("fft(x, axis=2)", IndexError, "axis 2"),
        ("fft(x, 2.0)", TypeError, "length"),
        ("rfft(x)", TypeError, "must be real"),
        ("fft(x, norm='none')", ValueError, "norm"),
        ("fftn(x, (2,), (0, 1))", ValueError, "1 lengths"),
        ("rfftn(x.real, axes=())", IndexError, "needs an axis"),
        ("fft(x, out=x[1:])", ValueError, "out has shape"),
        ("fft(x, out=x.real)", TypeError, "cannot be stored"),
    ],
)
def test_errors(line, error, words):
    with pytest.raises(error, match=f"^{line.partition('(')[0]}: .*{words}"):
        eval(line, {**vars(np.fft), "x": clo.asarray(noise())})


def test_lengths_without_axes_are_deprecated_as_in_numpy():
    with pytest.warns(DeprecationWarning, match="without `axes`"):
        assert_close(np.fft.fftn(clo.asarray(noise()), (6,)), np.fft.fft(noise()))


@pytest.mark.parametrize("n", [1, 2, 7, 10])
def test_frequencies(n):
    for name in "fftfreq", "rfftfreq":
        for count in n, clo.asarray([n])[0]:
            assert np.array_equal(getattr(clo.fft, name)(count, 0.3).get(), getattr(np.fft, name)(n, 0.3))


@either_order
def test_it_follows_the_events_of_its_input_and_records_its_own(out_of_order):
    queue, other = second_queue(out_of_order), second_queue()
    x, later = (clo.asarray(a, device=queue) for a in (np.zeros(SHAPE, "c8"), noise()))
    np.fft.fft2(later).finish()
    with held_back(queue, other) as gate:
        write_later(x, later, other, gate)
        result = np.fft.fft2(x)
        x.with_queue(second_queue()).fill(0)
    assert_close(result.with_queue(other), np.fft.fft2(noise()))


def test_shared_virtual_memory():
    queue = clo.get_queue()
    allocator = cl.tools.SVMAllocator(queue.context, queue=queue)
    x = cla.to_device(queue, noise((2, *SHAPE)), allocator=allocator)
    for k in 0, 1:
        assert_close(clo.fft.fft(x[k]), np.fft.fft(x.get()[k]))


def test_threads_share_a_plan():
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda seed: np.fft.fft(clo.asarray(noise(seed=seed))).get(), range(64))
    for seed, result in enumerate(found):
        assert_close(result, np.fft.fft(noise(seed=seed)))


def test_plans_are_bounded_and_serve_both_directions(monkeypatch):
    queue = second_queue()
    stream = stream_of_queue(queue)
    monkeypatch.setattr(stream, "plans", Cache(1))
    x = clo.asarray(noise(), device=queue)
    for axis in 0, 1, 0:
        with counting() as rise:
            assert_close(np.fft.ifft(np.fft.fft(x, axis=axis), axis=axis), noise())
        assert rise["builds"] == len(stream.plans.values()) == 1
    clo.free_memory()
    assert stream.plans.values() == []


def test_a_plan_with_wrong_tables_is_made_again_or_refused(monkeypatch):
    enqueue, made = plans.Plan.enqueue, []

    def spoiled(plan, queue, source, target, inverse):
        made.extend([plan] * (plan not in made))
        enqueue(plan, queue, source, target, inverse != (made.index(plan) != 1))

    monkeypatch.setattr(plans.Plan, "enqueue", spoiled)
    monkeypatch.setattr(plans, "MOST_ATTEMPTS", 2)
    monkeypatch.setattr(plans, "is_smooth", lambda length: False)
    assert_close(np.fft.fft(clo.asarray(noise(), device=second_queue())), np.fft.fft(noise()))
    with pytest.raises(clo.UnsupportedError, match="wrongly"):
        np.fft.fft(clo.asarray(noise(), device=second_queue()))


def test_without_the_extra_the_warning_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyvkfft.opencl", None)
    monkeypatch.setattr("clarray_ops.dispatch.fallback._reported", set())
    x = clo.asarray(noise(), device=second_queue())
    with clo.config_context(backend="auto"), pytest.warns(clo.FallbackWarning, match=r"clarray-ops\[fft\]"):
        result = np.fft.fft(x)
    assert isinstance(result, clo.Array)
    assert_close(result, np.fft.fft(noise()))


def test_more_elements_than_vkfft_counts_are_refused_at_once():
    signal = Layout.contiguous((2**16, 2**15), np.dtype("c8"))
    (request,), _ = check_transforms("fft", signal, [(1, 2**15)], "backward", inverse=False, real=False)
    with pytest.raises(clo.UnsupportedError, match="at most 2,147,483,647"):
        Instruction(Fourier(request), (signal,), signal).plan(
            stream_of_queue(clo.get_queue()).compiler.profile
        )


def test_a_fused_filter_and_its_plan():
    def filtered(x):
        return np.fft.irfft2(np.fft.rfft2(x * 2) * 0.25) + 1

    a = noise(dtype="f4")
    assert_close(clo.fuse(filtered)(clo.asarray(a)), filtered(a))
    plan = clo.explain(clo.fft.rfftn, clo.ArraySpec((8, 16, 32), "f4"))
    assert [(x.kernel, x.variant) for x in plan.launches] == [("vkfft", "real to complex")]


@pytest.mark.parametrize("chunks", [(4, 6), (4, 2)])
def test_dask(chunks):
    a = noise((8, 6))
    lazy = clo.fft.fft(da.from_array(a, chunks).map_blocks(clo.asarray))
    assert_close(lazy.compute(scheduler="sync"), np.fft.fft(a))


@pytest.mark.parametrize(
    "function",
    [
        scipy.fft.fft,
        lambda x: scipy.fft.irfft2(scipy.fft.rfft2(x)),
        lambda x: scipy.fft.fftshift(scipy.fft.ifftn(x, norm="ortho")),
        lambda x: scipy.signal.fftconvolve(x[:3, :4], x[2:, 3:]),
        lambda x: scipy.signal.fftconvolve(x[:3, :4], x[2:, 3:], "same"),
    ],
)
def test_scipy_stays_on_the_device(function):
    a = noise(dtype="f4")
    with counting() as rise:
        found = function(clo.asarray(a))
    assert isinstance(found, clo.Array)
    assert rise["bytes_to_host"] == 0
    assert_close(found, function(a))
