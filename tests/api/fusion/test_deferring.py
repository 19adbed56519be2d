"""A fused function runs on every call, and behaves as the plain function does."""

import inspect
import pickle
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

import clarray_ops as clo
from clarray_ops.dispatch import deferring
from clarray_ops.errors import ignoring
from tests.api.fusion.support import MEAN, STD, assert_fuses, assert_same_array, counted, noise, preprocess
from tests.kernels.machines import forced


@clo.fuse
def line(x, slope=2, *, offset=1):
    """A straight line."""
    return x * slope + offset


def test_it_keeps_the_name_and_the_signature_and_pickles():
    assert (line.__name__, line.__doc__) == ("line", "A straight line.")
    assert str(inspect.signature(line)) == "(x, slope=2, *, offset=1)"
    assert pickle.loads(pickle.dumps(line)) is line


def test_it_takes_only_functions():
    with pytest.raises(TypeError, match="fuse: expected a function, not 3"):
        clo.fuse(3)


def test_equal_numbers_of_different_types_are_told_apart():
    x = noise(5, dtype="i4")
    for slope in (1, 1.0, True, np.float32(1), 0.0, -0.0):
        assert_same_array(
            line(x, slope, offset=-0.0 if slope == 0 else 1), x * slope + (1 if slope else -0.0)
        )


def test_a_new_size_or_number_builds_nothing():
    fused = clo.fuse(preprocess)
    line(noise(67)), fused(noise(2, 45, 61, 3, dtype="u1"), MEAN, STD)
    x, frames = noise(1001), noise(3, 47, 63, 3, dtype="u1")
    assert counted("builds", line, x, 0.25, offset=-7)[0] == 0
    builds, found = counted("builds", fused, frames, MEAN / 2, STD * 3, (15, 19))
    assert builds == 0
    assert_same_array(found, preprocess(frames, MEAN / 2, STD * 3, (15, 19)))


@pytest.mark.parametrize(
    "function",
    [
        lambda x: x * len(x) + 1,
        lambda x: x * x.size + 1,
        lambda x: x[: x.shape[0] // 2] * 2 + 1,
        lambda x: np.squeeze(x) * 2 + 1,
        lambda x: x.reshape(-1) * 2 + 1,
        lambda x: sum(row * 2 for row in x),
    ],
)
def test_a_function_of_the_sizes_is_right_at_each(function):
    fused = clo.fuse(function)
    for x in (noise(2, 3), noise(1, 5), noise(5, 2).T, noise(2, 3)):
        assert_same_array(fused(x), function(x))


@pytest.mark.parametrize(
    "function",
    [
        lambda x: x if x.sum() > 0 else -x,
        lambda x: x * float(x[0]),
        lambda x: x * x.max().item(),
        lambda x: [x, -x][int(x[0] > 0)],
        lambda x: x - (x * 2).get(),
        lambda x: x * len(repr(x + 1)),
        lambda x: max(x[0], x[1]),
        lambda x: x if np.allclose(x, 0) else -x,
    ],
)
def test_it_may_ask_for_values(function):
    fused = clo.fuse(function)
    for x in (noise(5), -noise(5)):
        assert_same_array(fused(x), function(x))


def test_a_result_whose_shape_depends_on_values():
    fused = clo.fuse(lambda x: x[x > 0] * 2 + 1)
    for x in (noise(9), noise(9, seed=1)):
        assert_same_array(fused(x), x[x > 0] * 2 + 1)


@pytest.mark.parametrize("place", [clo.asarray, np.array], ids=["device", "host"])
@pytest.mark.parametrize(
    ("mistake", "error"),
    [(lambda a: a.__setitem__(7, 0), IndexError), (clo.elementwise("x + y", "x"), ValueError)],
)
def test_an_error_leaves_the_writes_before_it(place, mistake, error):
    def function(a):
        a += 1
        return mistake(a)

    a = place(np.zeros(3, "f4"))
    with pytest.raises(error):
        clo.fuse(function)(a)
    assert a.tolist() == [1, 1, 1]


@pytest.mark.parametrize("place", [clo.asarray, np.array], ids=["device", "host"])
def test_writes_into_arguments(place):
    @clo.fuse
    def function(x, out):
        before = x * 2 + 1
        x += 1
        return np.add(before, x, out=out)

    x, out = place(np.float32([1, 2])), place(np.float32([0, 0]))
    for expected in ([5, 8], [8, 11], [11, 14]):
        assert function(x, out) is out
        assert clo.asnumpy(out).tolist() == expected
    assert clo.asnumpy(x).tolist() == [4, 5]


def test_arguments_may_overlap_in_a_later_call():
    @clo.fuse
    def function(x, out):
        out[...] = x * 2 + 1

    function(noise(66), noise(66))
    x = noise(67)
    expected = x.get()[:-1] * 2 + 1
    function(x[:-1], x[1:])
    assert_array_equal(x.get()[1:], expected)


def test_each_call_has_results_of_its_own():
    fused = clo.fuse(lambda x: {"line": (y := x * 2 + 1), "rest": [y[1:], x, 3]})
    x = noise(5)
    first, second, third = fused(x), fused(x), fused(x)
    second["line"].fill(0)
    assert not second["rest"][0].get().any()
    for result in (first, third):
        assert_same_array(result["line"], x * 2 + 1)
        assert result["rest"][1] is x
        assert result["rest"][2] == 3


def test_host_arrays_give_host_arrays():
    x = np.arange(999, dtype="f4")
    for _ in range(3):
        count, found = counted("launches", line, x)
        assert (count, type(found)) == (1, np.ndarray)
        assert_array_equal(found, x * 2 + 1)
        x += 1


@pytest.mark.parametrize("length", [3, 999])
def test_a_host_operand_is_read_anew(length):
    x, slope = noise(length), np.ones(length, "f4")
    for _ in range(3):
        assert_same_array(line(x, slope), x * slope + 1)
        slope += 1


def test_host_arguments_that_overlap():
    def function(image, corner):
        corner += 1
        return image.sum()

    fused = clo.fuse(function)
    assert fused(np.zeros(200, "f4"), np.zeros(100, "f4")) == 0
    image = np.zeros(200, "f4")
    assert [fused(image, image[:100]), fused(image, image[:100])] == [100, 200]


def test_the_result_is_on_the_queue_of_the_argument():
    context = clo.get_queue().context
    for queue in (cl.CommandQueue(context), cl.CommandQueue(context)):
        x = cla.to_device(queue, np.float32([1, 2]))
        for _ in range(3):
            assert (found := line(x)).queue == queue
            assert found.get().tolist() == [3, 5]


def test_threads_call_at_once():
    fused, arrays = clo.fuse(lambda x: x * 2 + 1), [noise(5 + k % 3, seed=k) for k in range(24)]
    with ThreadPoolExecutor(4) as pool:
        for x, found in zip(arrays, pool.map(fused, arrays), strict=True):
            assert_array_equal(found.get(), x.get() * 2 + 1)


def test_numpy_runs_it_step_by_step():
    with clo.config_context(backend="numpy"):
        assert_fuses(lambda x: clo.sqrt(x) + 1, np.float32([4, 9]))
        assert counted("launches", line, np.float32([4, 9]))[0] == 0


GAIN = 2


def test_all_that_it_reads_is_read_anew(tmp_path, monkeypatch):
    path, draws = tmp_path / "offset", np.random.default_rng(0)

    def helper(x):
        return x

    def function(x):
        from tests.api.fusion.test_deferring import GAIN

        return helper(x) * GAIN + float(path.read_text()) + draws.random()

    fused, x, same = clo.fuse(function), noise(5), np.random.default_rng(0)
    for k in range(3):
        path.write_text(str(k))
        monkeypatch.setitem(globals(), "GAIN", k + 2)
        helper.__code__ = [lambda x: x, lambda x: -x][k % 2].__code__  # as IPython's autoreload does
        assert_same_array(fused(x), helper(x) * (k + 2) + float(k) + same.random())


def test_side_effects_happen_in_every_call():
    calls, log = 0, []

    @clo.fuse
    def function(x, state):
        nonlocal calls
        calls += 1
        log.append(x * calls)
        state["total"] = state["total"] + x
        state["seen"].append(calls)

    for x, total in [(noise(99), clo.zeros(99, "f4")), (noise(99).get(), np.zeros(99, "f4"))]:
        calls, log[:], state = 0, [], {"total": total, "seen": []}
        for _ in range(4):
            function(x, state)
        assert state["seen"] == [1, 2, 3, 4]
        assert_same_array(state["total"], x + x + x + x)
        for k, kept in enumerate(log, 1):
            assert_array_equal(clo.asnumpy(kept), clo.asnumpy(x * k))


@pytest.mark.parametrize("length", [100, 2**22])
@pytest.mark.parametrize(
    "body",
    [
        "state[50:] = 7; v[:50] += 1; y = v + 0",
        "y = v * 2; state[:] = 0",
        "y = v * 2; state[3] = 9; y = y + v",
        "v += 1; y = v * float(state[5])",
        "v[v > 50] = 0; state[0] = 3; v[[1, 2]] = 4; y = v[::-1] + 0",
    ],
)
@pytest.mark.parametrize("place", [clo.asarray, np.array], ids=["device", "host"])
def test_an_argument_may_also_be_reached_by_another_name(place, body, length):
    def outcome(decorator):
        space = {"state": place(np.arange(length, dtype="f4"))}
        exec(f"def function(v): {body}; return y", space)
        return decorator(space["function"])(space["state"]), space["state"]

    for found, expected in zip(outcome(clo.fuse), outcome(lambda function: function), strict=True):
        assert_same_array(found, expected)


def test_a_host_argument_is_written_only_where_the_function_writes(tmp_path):
    mapped = np.lib.format.open_memmap(tmp_path / "table.npy", "w+", "f4", (999,))
    table = np.asarray(mapped)

    @clo.fuse
    def function(t, i):
        found = t[i] * 2
        mapped[500:] = 3  # as another thread may
        t[i] = 1
        return found

    assert function(table, np.arange(100)).tolist() == [0] * 100
    assert table.tolist() == [1] * 100 + [0] * 400 + [3] * 499
    frozen = np.load(tmp_path / "table.npy", "r")
    assert clo.fuse(lambda t, i: t[i] * 2)(np.asarray(frozen), np.arange(99)).tolist() == [2] * 99


def test_a_host_argument_that_stays_the_same_is_moved_once():
    x = np.arange(999, dtype="f4")
    moved, found = counted("bytes_to_device", clo.fuse(lambda x: x * x + x[::-1]), x)
    assert moved <= x.nbytes
    assert_array_equal(found, x * x + x[::-1])


@pytest.mark.parametrize("place", [clo.asarray, np.array, lambda a: cla.to_device(clo.get_queue(), a)])
@pytest.mark.filterwarnings("ignore:Setting the shape:DeprecationWarning")  # NumPy's own, from 2.5 on
def test_views_and_shapes_of_arguments_are_the_arguments_own(place):
    x = place(np.zeros(4, "f4"))
    clo.fuse(lambda h: h[1:])(x)[0] = 1
    clo.fuse(lambda h: setattr(h, "shape", (2, 2)))(x)
    assert clo.asnumpy(x).tolist() == [[0, 1], [0, 0]]


def test_what_is_put_on_a_device_stays_there():
    host, weights = np.ones(99, "f4"), noise(99)
    found = clo.fuse(lambda x: (x + 1, clo.asarray(x), clo.asarray(x + 1), x * weights, x.sum()))(host)
    assert list(map(type, found)) == [np.ndarray, clo.Array, clo.Array, clo.Array, np.float32]


@pytest.mark.parametrize("place", [clo.asarray, np.array], ids=["device", "host"])
def test_a_kernel_of_the_users_sees_the_work_before_it(place):
    source = "kernel void twice(global float *x) { x[get_global_id(0)] *= 2; }"
    with ignoring(cl.CompilerWarning):
        twice = cl.Kernel(cl.Program(clo.get_queue().context, source).build(), "twice")

    @clo.fuse
    def function(x):
        before = x + 10
        x += 1
        after = x * 3
        for y in (x, after):
            y.add_event(twice(y.queue, y.shape, None, y.base_data, wait_for=y.events))
        return before + x + after

    x = place(np.float32([1, 2]))
    assert (function(x).tolist(), x.tolist()) == ([27, 36], [4, 6])


def test_pyopencls_own_functions_see_it_too():
    plain = cla.zeros(clo.get_queue(), 3, "f4")

    @clo.fuse
    def function(x):
        clo.add(x * 2, 1, out=plain)
        seen, before = plain.get(), clo.add(plain, x)
        plain.set(np.zeros(3, "f4"))
        return seen, before

    assert [x.tolist() for x in function(clo.ones(3, "f4"))] == [[3, 3, 3], [4, 4, 4]]


@pytest.mark.parametrize("make", [clo.asarray, lambda a: clo.asarray(a) + 0], ids=["uploaded", "pooled"])
def test_so_do_they_through_a_plain_array_of_our_memory(make):
    x = make(np.zeros(3, "f4"))
    plain = clo.to_pyopencl(x)
    assert clo.fuse(lambda x: (x.__iadd__(1), plain.get())[1])(x).tolist() == [1, 1, 1]


def test_explain_takes_a_pillow_image():
    fused, image = clo.fuse(lambda image: clo.resize(image, (99, 77)) / 255), Image.new("RGB", (300, 200))
    count, plan = counted("launches", clo.explain, fused, image)
    assert (count, plan.shape, len(plan.launches)) == (0, (99, 77, 3), 1)


def test_another_thread_sees_it_too():
    @clo.fuse
    def function(x):
        x += 1
        first = pool.submit(lambda: (x * 2).tolist()).result()
        y = x * 5
        pool.submit(x.fill, 0).result()
        return first, pool.submit(clo.fuse(lambda y: y + 1), y + x).result().tolist()

    with ThreadPoolExecutor(1) as pool:
        assert function(clo.ones(2, "f4")) == ([4, 4], [11, 11])


def test_it_may_change_queues():
    other = cl.CommandQueue(clo.get_queue().context)
    fused = assert_fuses(lambda x: (x * 2 + 1).with_queue(other) * x + x, noise(9), launches=2)
    assert fused(noise(9)).queue == other


def test_a_long_function_runs_in_parts_that_are_planned_once():
    arrays = [clo.full(3, k, "i4") for k in range(3000)]
    assert clo.fuse(lambda *xs: sum(xs))(*arrays).tolist() == [sum(range(3000))] * 3


def test_a_step_that_the_device_cannot_do_falls_back_in_its_turn():
    def function(x):
        x += 1
        return ((x * 3).astype("f8") / 7).astype("f4") + x

    x, y = noise(9), noise(9)
    with (
        forced("gpu", None, float64=False),
        clo.config_context(backend="auto"),
        ignoring(clo.FallbackWarning),
    ):
        assert_same_array(clo.fuse(function)(x), function(y))
    assert_same_array(x, y)


def test_its_writes_are_enqueued_when_it_returns_though_another_thread_flushes(monkeypatch):
    preparing, returned, compile = threading.Event(), threading.Event(), deferring.compiled

    def slowly(*args):
        preparing.set()
        was_early.append(returned.wait(0.2))
        return compile(*args)

    @clo.fuse
    def function(x):
        x += 1
        pool.submit(x.get)
        assert preparing.wait(100)

    x, was_early = clo.zeros(1237, "i2"), []
    monkeypatch.setattr(deferring, "compiled", slowly)
    with ThreadPoolExecutor(1) as pool:
        function(x)
        returned.set()
        assert x.get().all()
    assert was_early == [False]


def test_a_container_of_host_arrays_keeps_changes_by_another_name():
    state, items = {"w": np.ones(99, "f4"), "n": 0, "old": 1}, [np.ones(99, "f4"), 0]

    @clo.fuse
    def function(own, own_items):
        state["n"] += 1
        items[1] = 5
        items.append("theirs")
        own["w"] = own_items[0] = own["w"] * 2
        own_items.append("ours")
        del own["old"]

    function(state, items)
    assert (list(state), state["n"], items[1:]) == (["w", "n"], 1, [5, "theirs", "ours"])
    assert type(state["w"]) is np.ndarray
    assert state["w"].tolist() == items[0].tolist() == [2] * 99
    clo.fuse(lambda own: (own.pop(1), items.append(6)))(items)
    assert items[1:] == ["theirs", "ours", 6]
    with pytest.raises(RuntimeError, match="by another name"):
        clo.fuse(lambda own: (own.pop(), items.pop(1)))(items)


def test_host_results_share_memory_as_they_did():
    whole, part = clo.fuse(lambda x: (y := x.T + 1, y[::-1, 1]))(np.zeros((3, 4), "f4"))
    part[0] = 7
    assert whole[3].tolist() == [1, 7, 1]


def test_an_inner_function_takes_plain_arrays_too():
    plain, inner = cla.to_device(clo.get_queue(), np.ones((2, 3), "f4")), clo.fuse(lambda p: p.sum(axis=0))
    assert clo.fuse(lambda x: x + inner(plain))(clo.ones(3, "f4")).tolist() == [3, 3, 3]


def test_a_result_is_checked_against_its_buffer():
    def stretched(y):
        y.strides = (400,)
        return y + 1

    with pytest.raises(ValueError, match="past its buffer"):
        stretched(clo.fuse(lambda x: x + 1)(noise(3)))
    for x in (noise(3), noise(3).get()):
        for function in (stretched, lambda x: stretched(x + 1)):
            with pytest.raises(ValueError, match="past its buffer"):
                clo.fuse(function)(x)


@pytest.mark.parametrize("place", [clo.asarray, np.array], ids=["device", "host"])
def test_what_it_stores_has_values_after_explain(place):
    @clo.fuse
    def function(x):
        state["total"] = state["total"] + x * np.float32([1, 2, 3])
        return state["total"] * 2

    state = {"total": clo.ones(3, "f4")}
    assert clo.explain(function, place(np.ones(3, "f4"))).shape == (3,)
    assert state["total"].tolist() == [2, 3, 4]


def test_what_it_stores_outlasts_a_later_step_that_fails():
    typo, state = clo.elementwise("x + y", "x", name="typo"), [clo.ones(3, "f4")]

    @clo.fuse
    def function():
        state[0] = state[0] + 1
        return typo(state[0])

    with pytest.raises(ValueError, match="does not compile"):
        function()
    assert state[0].tolist() == [2, 2, 2]


def test_the_steps_before_one_that_finds_no_memory_take_effect():
    @clo.fuse
    def function(x):
        x += 1
        before = x * 2
        with pytest.raises(MemoryError):
            float((clo.broadcast_to(x[:1], (2**50,)) + 1).base_data.size)
        return before

    x = clo.ones(3, "f4")
    assert (function(x).tolist(), x.tolist()) == ([4] * 3, [2] * 3)


def test_its_state_and_its_writes_outlast_an_interrupt_of_the_build(monkeypatch):
    def failing(*args):
        monkeypatch.undo()
        raise KeyboardInterrupt

    @clo.fuse
    def function(x):
        x += 1
        state[0] = state[0] + x
        return x.sum()

    x, state = clo.ones(1231, "i2"), [clo.ones(1231, "i2")]
    monkeypatch.setattr(deferring, "compiled", failing)
    with pytest.raises(KeyboardInterrupt):
        function(x)
    assert (set(x.tolist()), set(state[0].tolist())) == ({2}, {3})


def test_a_large_host_argument_is_not_copied_for_a_cpu():
    x = noise(2**23).get()
    function = clo.fuse(lambda x: (x * x + x)[::2] * 3)
    assert_array_equal(function(x), (x * x + x)[::2] * 3)
    tracemalloc.start()
    try:
        launches, total = counted("launches", clo.fuse(lambda x: x.max() * 2), x)
        assert tracemalloc.get_traced_memory()[1] < x.nbytes / 8
    finally:
        tracemalloc.stop()
    assert total == x.max() * 2
    assert launches == len(clo.explain(clo.fuse(lambda x: x.max() * 2), x).launches)


@pytest.mark.parametrize("view", ["x", "x.T", "x[::-1, 1::2]"])
@pytest.mark.parametrize(
    "body",
    [
        "a += b; a[::2] *= 3; y = a * b",
        "np.add(a, 1, out=a, where=b > 0); b[1:] = b[:-1]; y = a + b",
        "y = a + b; a[0] = 5; y = np.pad(a, 1)[1:-1, 1:-1] - y",
    ],
)
def test_large_host_arguments_that_overlap(body, view):
    def outcome(place, decorator):
        space = {"np": np, "x": place(noise(1500, 1400).get())}
        exec(f"def function(a, b): {body}; return y\na = {view}", space)
        return decorator(space["function"])(space["a"], space["a"][::-1]), space["x"]

    for found, expected in zip(outcome(np.array, clo.fuse), outcome(np.array, lambda f: f), strict=True):
        assert_array_equal(found, expected, strict=True)
