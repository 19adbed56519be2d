"""A call is staged once for each signature, which must never confuse two calls."""

import threading

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pytest
from numpy.exceptions import ComplexWarning
from numpy.testing import assert_allclose, assert_array_equal
from pyopencl.tools import ImmediateAllocator, MemoryPool

import clarray_ops as clo
from clarray_ops.dispatch import bind
from clarray_ops.modes import Mode, current, with_value
from clarray_ops.runtime.cache import Cache
from tests.api.support import counting

HOST = np.arange(-12, 12, dtype=np.float32).reshape(4, 6)


def test_each_repeat_reads_its_own_operands():
    arrays = [(HOST * k, clo.asarray(HOST * k)) for k in range(3)]
    for (a, x), (b, y) in [(first, second) for first in arrays for second in arrays]:
        assert_array_equal((x - y).get(), a - b)
        assert_array_equal((x[1:] - y[:-1]).get(), a[1:] - b[:-1])
        assert_array_equal((x[:-1] - y[1:]).get(), a[:-1] - b[1:])
        assert_array_equal(x.T.astype("i2").get(), a.T.astype("i2"), strict=True)


def test_scalars_that_compare_equal_are_told_apart():
    host = np.array([True, False])
    x = clo.asarray(host)
    for scalar in [0, 0.0, -0.0, False, 1, 1.0, True] * 2:
        found, expected = (x * scalar).get(), host * scalar
        assert (found.dtype, found.tobytes()) == (expected.dtype, expected.tobytes())


def test_a_repeat_still_checks_values_and_warns():
    bases, z = clo.asarray([2, 3]), clo.asarray([1j, 2])
    for _ in range(2):
        assert (bases ** clo.asarray([2, 1])).tolist() == [4, 3]
        with pytest.raises(ValueError, match="negative"):
            bases ** clo.asarray([2, -1])
        with pytest.warns(ComplexWarning):
            z.astype(float)


@pytest.mark.parametrize(("dtype", "number"), [("f2", 70000), ("f4", -1e300), ("c8", 1e300)])
@pytest.mark.parametrize(
    "call", [clo.add, lambda x, s: clo.where(x, s, x), lambda x, s: clo.add(x, s, out=x)]
)
def test_a_number_that_overflows_is_reported_every_time(call, dtype, number):
    x = clo.ones(3, dtype)
    for _ in range(3):
        with pytest.warns(RuntimeWarning, match="overflow"):
            assert call(x, number).tolist() == [np.inf * np.sign(number)] * 3
    with np.errstate(over="raise"), pytest.raises(FloatingPointError):
        call(x, number)


def test_a_repeat_still_checks_the_buffer():
    large, small = clo.zeros(1000, "f4"), clo.zeros(10, "f4")
    assert not (large + large).any()
    beyond = cla.Array(small.queue, 1000, "f4", data=small.base_data, allocator=small.allocator)
    with pytest.raises(ValueError, match="past its buffer"):
        clo.add(beyond, beyond)


def test_a_repeat_follows_the_back_end():
    x = clo.asarray(HOST)
    for backend, launches in [("opencl", 1), ("opencl", 1), ("numpy", 0), ("numpy", 0)]:
        with clo.config_context(backend=backend), counting() as counted:
            assert_array_equal((x + x).get(), 2 * HOST)
        assert counted["launches"] == launches


def test_a_repeat_waits_for_its_inputs_and_is_waited_for():
    x = clo.asarray(HOST)
    assert_array_equal((x + 1).get(), HOST + 1)
    gate = cl.UserEvent(x.context)
    x.events.append(gate)
    y = x + 1
    x.with_queue(cl.CommandQueue(x.context)).fill(0)
    started = y.events[-1].command_execution_status <= cl.command_execution_status.RUNNING
    gate.set_status(cl.command_execution_status.COMPLETE)
    assert not started
    assert_array_equal(y.get(), HOST + 1)


def test_threads_share_a_repeat():
    wrong = []

    def work(k):
        x = clo.full(50, k, "i4")
        wrong.extend(k for _ in range(200) if (x + x).tolist() != [2 * k] * 50)

    threads = [threading.Thread(target=work, args=(k,)) for k in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert wrong == []


IMAGES = np.random.default_rng(0).integers(0, 256, (2, 2, 6, 10, 3), np.uint8)
CALLS = [
    ("resize", {"scale": 2, "layout": "NHWC"}),
    ("resize", {"new_shape": [12, 20], "axes": np.array([1, 2]), "method": "nearest"}),
    ("space_to_batch_nd", {"block_shape": (2, 2), "paddings": ((1, 1), (0, 2)), "constant_values": 7}),
    ("argmax", {"axis": np.int64(-1), "dtype": np.uint8}),
    ("reduce_sum", {"axis": (1, 2)}),
    ("reduce_max", {}),
]


@pytest.fixture
def checked_calls(monkeypatch):
    """Grows with each call that goes the long way."""
    calls, bound = [], bind._bound
    monkeypatch.setattr(bind, "_bound", lambda *args: calls.append(args) or bound(*args))
    return calls


@pytest.mark.parametrize("owner", ["ours", "plain", "pool"])
@pytest.mark.parametrize(("name", "keywords"), CALLS)
def test_the_main_functions_repeat_on_anybodys_arrays(name, keywords, owner, checked_calls):
    queue = clo.get_queue()
    pool = MemoryPool(ImmediateAllocator(queue)) if owner == "pool" else None
    arrays = [clo.asarray(a) if owner == "ours" else cla.to_device(queue, a, pool) for a in IMAGES]
    first = getattr(clo, name)(arrays[0], **keywords)
    checked_calls.clear()
    second = getattr(clo, name)(arrays[1], **keywords)
    assert checked_calls == []
    assert second.allocator is first.allocator
    assert second._is_scalar == first._is_scalar
    for found, host in zip((first, second), IMAGES, strict=True):
        assert_array_equal(found.get(), getattr(clo.reference, name)(host, **keywords), strict=True)


def test_a_call_of_several_launches_repeats(checked_calls):
    arrays = [clo.full(2**20, k, "i4") for k in (1, 2)]
    assert int(clo.sum(arrays[0])) == 2**20
    checked_calls.clear()
    with counting() as counted:
        assert int(clo.sum(arrays[1])) == 2**21
    assert (checked_calls, counted["launches"]) == ([], 2)


def test_arguments_that_only_compare_equal_are_checked():
    x = clo.asarray(HOST)
    assert clo.resize(x, (2, 3)).shape == (2, 3)
    assert clo.sum(x, axis=1).shape == (4,)
    with pytest.raises(TypeError):
        clo.resize(x, (2.0, 3))
    with pytest.raises(TypeError):
        clo.sum(x, axis=1.0)


def test_arguments_that_are_changed_between_calls_are_read_again():
    x, host_block, device_block = clo.asarray(HOST), np.array([2]), clo.asarray([2])
    for size in (2, 2, 3):
        host_block[0] = device_block[0] = size
        for block in (host_block, device_block):
            assert clo.space_to_batch_nd(x, block).shape == (4 * size, 6 // size)


def test_keywords_keep_their_roles():
    a, b = np.array([True, True, False]), np.array([True, False, False])
    x, y = clo.asarray(a), clo.asarray(b)
    clo.all(where=x, a=x), clo.all(a=x, where=x)
    for _ in range(2):
        assert not clo.all(where=x, a=y)
        assert clo.all(a=x, where=y)


def test_a_repeat_into_out_sees_every_overlap(checked_calls):
    host = np.arange(4096, dtype=np.int32)
    x, y, z = (clo.asarray(host) for _ in range(3))
    clo.negative(x[::-1], out=y)
    checked_calls.clear()
    assert clo.negative(x[::-1], out=z) is z
    assert checked_calls == []
    assert_array_equal(z.get(), -host[::-1])
    assert_array_equal(clo.negative(x[::-1], out=x).get(), -host[::-1])

    whole = clo.asarray(host).base_data
    parts = [cla.Array(x.queue, 4096, "i4", data=whole.get_sub_region(0, whole.size)) for _ in range(2)]
    assert_array_equal(
        clo.negative(clo.asarray(parts[0])[::-1], out=clo.asarray(parts[1])).get(), -host[::-1]
    )


def test_a_repeat_does_not_write_a_read_only_array():
    x, y = clo.asarray(HOST), clo.asarray(HOST)
    y += x
    with pytest.raises(ValueError, match="read-only"):
        clo.add(frozen := clo.broadcast_to(y, y.shape), x, out=frozen)
    assert_array_equal(y.get(), 2 * HOST)


def test_an_empty_mean_warns_every_time():
    x = clo.asarray(HOST)[:0]
    for _ in range(3):
        with pytest.warns(RuntimeWarning, match="empty"):
            clo.mean(x, axis=0)


WITH_NUMBERS = [
    "x * k", "k - x", "x ** k", "x > k", "np.add(x, k, dtype='f8')", "np.where(x > 0, k, x)", "x.clip(-k, k)",
    "x.clip(None, k)", "np.full_like(x, k)", "x.__iadd__(k)", "x.__setitem__(slice(i, i + 2), k) or x",
    "x[i] + 1", "x[i : i + 2] * x[i + 1]", "x.__setitem__(i, x[i + 1]) or x", "x * np.float32(k)",
]  # fmt: skip


@pytest.mark.parametrize("line", WITH_NUMBERS)
def test_numbers_and_offsets_are_bound_at_launch(line, checked_calls):
    host = np.arange(1, 65, dtype=np.float32).reshape(8, 8)
    for i, k in enumerate([5.0, 6.0, 1.0, 0.0, 5.0]):  # none is an exponent with a kernel of its own
        x = clo.asarray(host)
        checked_calls.clear()
        found = eval(line, {"np": np, "x": x, "i": i, "k": k})
        assert checked_calls == [] or i == 0
        assert_allclose(
            found.get(), eval(line, {"np": np, "x": host.copy(), "i": i, "k": k}), 1e-6, strict=True
        )


@pytest.mark.parametrize("dtype", ["?", "u1", "i8", "f2", "c8"])
@pytest.mark.parametrize(
    "line", ["x + k", "x < k", "x.__setitem__(0, k) or x", "np.where(x, k, x)", "x ** k"]
)
def test_a_number_gives_what_it_gives_in_a_first_call(line, dtype):
    """Whatever numbers came before it."""
    numbers = [
        3,
        255,
        256,
        -1,
        2,
        2**63,
        2**24 + 1,
        1.5,
        0.5,
        -0.0,
        1e5,
        np.nan,
        1j,
        1e50j,
        np.int8(3),
        np.int8(-3),
    ]

    def outcome(k):
        try:
            found = eval(line, {"np": np, "x": clo.asarray([0, 1, 2], dtype), "k": k}).get()
        except (TypeError, ValueError, Warning) as error:
            return type(error)
        return found.dtype, found.tobytes()

    later = [outcome(k) for k in numbers]
    with_modes = [with_value(current, Mode(), outcome, k) for k in numbers]  # which stages nothing
    assert later == with_modes


def test_one_number_in_two_places_is_not_taken_for_the_rule():
    x, k = clo.arange(6.0), 2.5
    assert clo.clip(x, max=k, min=k).tolist() == [k] * 6
    assert clo.clip(x, max=4.0, min=1.0).tolist() == [1, 1, 2, 3, 4, 4]


def test_a_call_of_several_steps_is_staged_too(checked_calls):
    for k in range(3):
        host = HOST + k
        x = clo.asarray(host)
        checked_calls.clear()
        assert_array_equal(np.concatenate([x, x[::-1]]).get(), np.concatenate([host, host[::-1]]))
        assert_array_equal(np.pad(x, 2, "reflect").get(), np.pad(host, 2, "reflect"))
        assert_allclose(clo.softmax(x).get(), clo.reference.softmax(host), 1e-5)
        assert checked_calls == [] or k == 0


def test_an_array_whose_attributes_are_set_has_a_new_signature():
    x = clo.asarray(HOST)
    assert (x + 1).shape == (4, 6)
    x.shape = (6, 4)
    assert (x + 1).shape == (6, 4)
    x.queue = other = cl.CommandQueue(x.context)
    assert (x + 1).queue == other
    x.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        x[0] = 1
    x.offset = 4
    with pytest.raises(ValueError, match="past its buffer"):
        x + 1


def test_a_full_cache_drops_what_was_used_least_lately():
    cache = Cache(4, weight=100)
    for k in range(20):
        cache.add(k, str(k))
        assert cache.get(0) == "0"
    assert sorted(cache.values()) == ["0", "17", "18", "19"]
    cache.add("heavy", "first", 80)
    cache.add("heavier", "second", 500)
    assert (cache.get("heavy"), cache.get("heavier"), cache.get(19)) == (None, "second", "19")


WRITES = {
    "fill": lambda x, mask, k: x.fill(k),
    "copyto": lambda x, mask, k: np.copyto(x, np.array(k).item(), casting="unsafe"),
    "item": lambda x, mask, k: x.__setitem__(0, k),
    "mask": lambda x, mask, k: x.__setitem__(mask, k),
}


@pytest.mark.parametrize("write", WRITES.values(), ids=WRITES)
@pytest.mark.parametrize("dtype", ["i2", "f4"])
@pytest.mark.parametrize("kind", [int, float, np.int64])
def test_a_new_number_is_written_without_staging(write, dtype, kind, checked_calls):
    host, mask = HOST.astype(dtype), HOST > 3
    x, on_device = clo.asarray(host), clo.asarray(mask)
    write(x, on_device, kind(1))
    checked_calls.clear()
    for k in map(kind, (2.5, -7.9, 300)):
        write(host, mask, k)
        write(x, on_device, k)
        assert_array_equal(x.get(), host)
    assert checked_calls == []


@pytest.mark.parametrize("number", [1e9, np.nan, np.inf, np.int64(2**20), 2**20])
def test_a_new_number_that_does_not_fit_is_refused_as_by_numpy(number):
    x = clo.zeros(3, "i2")
    x[0] = type(number)(1)
    with pytest.raises((OverflowError, ValueError)) as expected:
        np.zeros(3, "i2")[0] = number
    with pytest.raises(expected.type):
        x[0] = number
    assert x.tolist() == [1, 0, 0]
