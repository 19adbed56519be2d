"""Calls on host data. A CPU device copies nothing for them, and a GPU gives the same values."""

import ctypes
import mmap
import threading
import tracemalloc
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pytest
from numpy.testing import assert_array_equal

import clarray_ops as clo
from clarray_ops.dispatch import hosted
from clarray_ops.dispatch.config import stream_for
from clarray_ops.primitives.instruction import Instruction
from clarray_ops.runtime import borrowing
from clarray_ops.runtime.executable import Executable
from tests.api.support import RESIZE, SUM, counting, headline, images, plain, second_queue


def shifted(a, lead):
    """A copy that starts `lead` bytes after a multiple of 128."""
    raw = np.zeros(a.nbytes + 256, np.uint8)
    copy = np.ndarray(a.shape, a.dtype, raw, -raw.ctypes.data % 128 + lead)
    copy[...] = a
    return copy


# Each has the values of its argument.
VIEWS = {
    "packed": lambda a: a.copy(),
    "offset": lambda a: shifted(a, 128 - a.itemsize),
    "stepped": lambda a: a.repeat(2, axis=-1)[..., 1::2],
    "reversed": lambda a: np.flip(np.flip(a).copy()),
    "transposed": lambda a: np.moveaxis(np.moveaxis(a, -1, 1).copy(), 1, -1),
}
views = pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)


def on_gpu():
    return stream_for(None).compiler.profile.gpu


def assert_copied(rise, up=0, down=0):
    assert rise["launches"] > 0
    assert on_gpu() or (rise["bytes_to_device"], rise["bytes_to_host"]) == (up, down)


@views
@headline
def test_any_view_is_read_in_place_and_the_result_is_an_ordinary_array(call, view):
    a = view(images())
    a.flags.writeable = False
    with counting() as rise:
        result = call(a)
    assert_copied(rise)
    assert_array_equal(result, call.expected(images()), strict=True)
    assert type(result) is np.ndarray
    assert (result.flags.owndata, result.flags.writeable, result.flags.c_contiguous) == (True, True, True)
    gone = weakref.ref(a), weakref.ref(result)
    del a, result
    assert [ref() is None for ref in gone] == [True, True]


def test_a_broadcast_view_is_read_in_place():
    a = np.broadcast_to(images()[:1, :, :1], (2, 4, 6, 3))
    with counting() as rise:
        assert_array_equal(SUM(a), SUM.expected(a))
    assert_copied(rise)


@views
@headline
def test_any_out_is_written_in_place_and_nothing_around_it(call, view):
    expected = call.expected(images())
    out, twin = view(np.full_like(expected, 7)), view(np.full_like(expected, 7))
    with counting() as rise:
        assert call(images(), out=out) is out
    assert_copied(rise)
    twin[...] = expected
    assert_array_equal(out, expected)
    if out.base is not None:
        assert np.count_nonzero(out.base) == np.count_nonzero(twin.base)
        assert np.count_nonzero(out.base == 7) == np.count_nonzero(twin.base == 7)


@pytest.mark.parametrize("given_out", [False, True])
def test_the_host_needs_memory_for_the_result_alone(given_out):
    a = images((1024, 1024))[::-1, ::2]
    out = np.empty(a.shape, "f4") if given_out else None
    clo.add(a, a, out=out)
    tracemalloc.start()
    try:
        result = clo.add(a, a, out=out)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert_array_equal(result, a + a)
    assert on_gpu() or peak < (0 if given_out else a.nbytes) + a.nbytes / 16


def test_a_ufunc_works_exactly_in_place():
    a, mask = images(), images(seed=1) > 50
    with counting() as rise:
        clo.add(a, a[...], out=a, where=mask)
    assert_copied(rise)
    assert_array_equal(a, images() * (1 + mask))


@pytest.mark.parametrize(
    "work",
    [
        lambda xp, a: xp.add(a[:-1], a[1:], out=a[1:]),
        lambda xp, a: xp.add(a, a[::-1], out=a),
        lambda xp, a: xp.add(a, a[:1], out=a),
        lambda xp, a: xp.add(a, a[3, 3, ...], out=a),
        lambda xp, a: xp.add(a.T, a, out=a),
        lambda xp, a: xp.sum(a, axis=0, out=a[-1]),
        lambda xp, a: xp.cumsum(a, axis=0, out=a),
    ],
    ids=["shifted", "reversed", "broadcast", "element", "transposed", "sum", "scan"],
)
def test_out_may_overlap_an_input(work):
    found, expected = images((70, 70)), images((70, 70))
    work(clo, found)
    work(np, expected)
    assert_array_equal(found, expected)


def test_an_array_is_scattered_into_itself():
    a, places = images((500,)), np.arange(500)[::-1]
    clo.put_along_axis(a, places, a, 0)
    assert_array_equal(a, images((500,))[::-1])


def test_out_may_be_the_memory_of_a_device_operand():
    queue, a = clo.get_queue(), shifted(images((500,)), 0)
    buffer = cl.Buffer(queue.context, cl.mem_flags.READ_ONLY | cl.mem_flags.USE_HOST_PTR, hostbuf=a)
    x = clo.asarray(cla.Array(queue, a.shape, a.dtype, data=buffer))
    assert_array_equal(clo.add(x[::-1], x[::-1], out=a), 2 * images((500,))[::-1])


def test_a_device_operand_gives_a_host_out_its_result_directly():
    x, out = plain(images()), np.empty((2, 3), "f4")
    with counting() as rise:
        SUM(x, out=out)
    assert_copied(rise)
    assert_array_equal(out, SUM.expected(images()))


@pytest.mark.parametrize(("dtype", "lead"), [("f8", 0), (">f4", 0), ("f4", 1)])
def test_what_a_kernel_cannot_use_is_copied(dtype, lead):
    a, out = shifted(images(), 1), shifted(np.zeros((2, 8, 12, 3), dtype), lead)
    with counting() as rise:
        RESIZE(a, out=out, dtype="f4")
    assert_copied(rise, a.nbytes, out.size * 4)
    assert_array_equal(out, RESIZE.expected(images()))


@pytest.mark.skipif(not hasattr(mmap, "PROT_READ"), reason="it needs mprotect")
@pytest.mark.parametrize("at_end", [False, True], ids=["start", "end"])
@headline
def test_an_array_may_border_on_memory_that_cannot_be_read(call, at_end):
    page, values = mmap.PAGESIZE, images()
    raw = np.frombuffer(mmap.mmap(-1, 3 * page), np.uint8)
    for start in (0, 2 * page):
        assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(raw.ctypes.data + start), page, 0) == 0
    a = np.ndarray(values.shape, values.dtype, raw, 2 * page - values.nbytes if at_end else page)
    a[...] = values
    for view in (a, np.flip(a)):
        assert_array_equal(call(view), call.expected(view))


@views
@pytest.mark.parametrize(
    "call",
    [
        lambda a: (clo.sum, a, (1, 2)),
        lambda a: (clo.add, a, a),
        lambda a: (clo.add, a, a, a),
        lambda a: (clo.add, a, a[::-1], a),
    ],
    ids=["sum", "add", "in-place", "overlapping"],
)
def test_explain_plans_what_the_call_runs(call, view, monkeypatch):
    planned, plan_for = [], Instruction.plan
    monkeypatch.setattr(
        Instruction, "plan", lambda self, profile: planned.append(self) or plan_for(self, profile)
    )
    function, *arguments = call(view(images()))
    plan = clo.explain(function, *arguments)
    explained, planned[:] = set(planned), []
    stream_for(None).cache.clear()
    with counting() as rise:
        function(*arguments)
    assert set(planned) == explained
    assert rise["launches"] == len(plan.launches)


def test_an_interrupted_call_is_done_with_its_arrays(monkeypatch):
    queue, a, out = clo.get_queue(), images(), np.zeros((2, 3), "f4")
    SUM(a, out=np.zeros_like(out))
    gate, launch, events = cl.UserEvent(queue.context), Executable.run, []
    opener = threading.Timer(0.05, gate.set_status, [cl.command_execution_status.COMPLETE])

    def interrupted(executable, stream, given, scalars):
        opener.start()
        cl.enqueue_barrier(queue, wait_for=[gate])
        launch(executable, stream, given, scalars)
        events.extend(given[-1].events)
        raise KeyboardInterrupt

    monkeypatch.setattr(Executable, "run", interrupted)
    with pytest.raises(KeyboardInterrupt):
        SUM(a, out=out)
    status = events[-1].command_execution_status
    opener.join()
    assert on_gpu() or status == cl.command_execution_status.COMPLETE


def test_host_arrays_are_let_go_while_another_queue_is_busy():
    x = clo.zeros(5, "f4").with_queue(second_queue())
    gate = cl.UserEvent(x.context)
    x.events.append(gate)
    try:
        clo.negative(x)
        a = np.ones(100, "f4")
        result = clo.negative(a)
        assert result.tolist() == [-1] * 100
        references = weakref.ref(a), weakref.ref(result)
        del a, result
        assert [reference() for reference in references] == [None, None]
    finally:
        gate.set_status(cl.command_execution_status.COMPLETE)
        x.queue.finish()


@pytest.fixture
def overlaps(monkeypatch):
    """Gives the pairs of host-pointer buffers that have overlapped while both were alive."""
    alive, found = weakref.WeakKeyDictionary(), []

    class Noted(borrowing.Bytes):
        def __init__(self, owners, start, end, writable):
            super().__init__(owners, start, end, writable)
            found.extend(
                (start, end, *other) for other in list(alive.values()) if other[0] < end and start < other[1]
            )
            alive[self] = start, end

    monkeypatch.setattr(borrowing, "Bytes", Noted)
    return found


@pytest.mark.parametrize(
    "call",
    [
        lambda xp, a: xp.add(a, a),
        lambda xp, a: xp.add(a[1:], a[:-1]),
        lambda xp, a: xp.add(a[::2], a[1::2]),
        lambda xp, a: xp.add(a[:33], a[33:66], out=a[66:99]),
        lambda xp, a: xp.add(a[:50], a[50:100], out=a[:50]),
        lambda xp, a: xp.where(a[:99] > 9, a[40:139], a[101:]),
    ],
)
def test_host_arrays_that_overlap_or_touch_share_a_buffer(call, overlaps):
    a, b = shifted(images((200,)), 4), images((200,))
    with counting() as rise:
        assert_array_equal(call(clo, a), call(np, b))
    assert_copied(rise)
    assert_array_equal(a, b)
    assert overlaps == []


def test_so_do_those_of_a_fused_function(overlaps):
    a, fused = shifted(images((200,)), 4), clo.fuse(lambda x, y: x * y + 1)
    for _ in range(3):
        assert_array_equal(fused(a[:99], a[99:198]), a[:99] * a[99:198] + 1)
    assert overlaps == []


def test_threads_take_turns_at_one_host_array(overlaps):
    a = images((300, 300))
    with ThreadPoolExecutor(4) as pool:
        totals = pool.map(
            lambda k: clo.config_context(backend="opencl")(clo.sum)(a[:, k % 3 :: 3]), range(60)
        )
    assert list(totals) == [a[:, k % 3 :: 3].sum() for k in range(60)]
    assert overlaps == []


def test_nothing_is_borrowed_beside_a_device_array_in_host_memory(monkeypatch):
    queue, a, out = clo.get_queue(), shifted(images((64,)), 0), np.zeros(64, "f4")
    buffer = cl.Buffer(queue.context, cl.mem_flags.USE_HOST_PTR, hostbuf=a)
    monkeypatch.delattr(borrowing, "Bytes")
    clo.add(cla.Array(queue, a.shape, a.dtype, data=buffer), a[::-1], out=out)
    assert_array_equal(out, a + a[::-1])


def test_arrays_that_are_too_long_for_one_buffer_are_copied(monkeypatch, overlaps):
    a = images((1000,))
    monkeypatch.setattr(stream_for(None), "largest_buffer", 3000)
    with counting() as rise:
        assert_array_equal(clo.add(a[:600], a[400:]), a[:600] + a[400:])
    assert_copied(rise, 4800)
    assert overlaps == []


def test_a_new_result_is_copied_if_numpy_misaligns_it(monkeypatch):
    monkeypatch.setattr(hosted, "address_of", lambda host: 8)
    with counting() as rise:
        result = RESIZE(images())
    assert_copied(rise, 0, result.nbytes)
    assert_array_equal(result, RESIZE.expected(images()))


ORDERS = {
    "permuted": lambda a: a.transpose(1, 2, 0),
    "permuted and reversed": lambda a: a.transpose(1, 0, 2)[::-1],
    "permuted, with one plane": lambda a: a[:, None].transpose(2, 1, 3, 0),
    "fortran with gaps": lambda a: a.T[::2],
    "broadcast": lambda a: np.broadcast_to(a[0].T, (3, 6, 5)),
}
FOLLOWING_THEIR_INPUT = {
    "ufunc": lambda module, a: module.add(a, 1),
    "copy": lambda module, a: module.copy(a),
    "cast": lambda module, a: module.astype(a, np.int16),
    "where": lambda module, a: module.where(a, a, 7),
}


@pytest.mark.parametrize("way", ["borrowed", "uploaded", "numpy"])
@pytest.mark.parametrize("pick", ORDERS.values(), ids=ORDERS)
@pytest.mark.parametrize("call", FOLLOWING_THEIR_INPUT.values(), ids=FOLLOWING_THEIR_INPUT)
def test_a_host_result_has_numpys_memory_order_on_any_device(call, pick, way, monkeypatch):
    if way == "uploaded":
        monkeypatch.setattr(hosted, "can_borrow", lambda stream, layout: False)
    a = pick(images((4, 5, 6)))
    with clo.config_context(backend="numpy" if way == "numpy" else "opencl"):
        found, expected = call(clo, a), call(np, a)
    assert_array_equal(found, expected, strict=True)
    assert found.squeeze().strides == expected.squeeze().strides
