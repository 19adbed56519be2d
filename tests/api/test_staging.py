"""Transfers through the ring of pinned blocks, which any device takes here, with tiny blocks."""

import gc
import threading
import tracemalloc
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pyopencl as cl
import pytest
from numpy.testing import assert_array_equal

import clarray_ops as clo
from clarray_ops.dispatch import hosted
from clarray_ops.dispatch.config import stream_for
from clarray_ops.runtime import pinned
from tests.api.support import SUM, assert_on_device, counting, images, plain, script, second_queue
from tests.safety.support import driver_error, either_order, failing, held_back, write_later

TINY = {"pinned_block_bytes": 256, "ring_blocks": 4, "smallest_piece_bytes": 32, "smallest_staged_bytes": 1}
VIEWS = {
    "packed": lambda a: a,
    "fortran": lambda a: a.T,
    "stepped": lambda a: a[::2, 1:, ::3],
    "reversed": lambda a: a[::-1, :, ::-1],
    "permuted": lambda a: a.transpose(1, 2, 0),
    "one long row": lambda a: a.reshape(1, -1)[:, ::-2],
    "no axes": lambda a: a[1, 2, 3, ...],
}
views = pytest.mark.parametrize("pick", VIEWS.values(), ids=VIEWS)


def retune(monkeypatch, **changes):
    """Gives the default device's new ring."""
    target = stream_for(None).compiler
    tuning = replace(target.profile.tuning, **changes)
    monkeypatch.setattr(target, "profile", replace(target.profile, tuning=tuning))
    monkeypatch.setattr(pinned, "_rings", weakref.WeakKeyDictionary())
    return pinned.ring_for(target, 1)


@pytest.fixture(autouse=True)
def ring(monkeypatch):
    clo.free_memory()
    monkeypatch.setattr(pinned, "has_own_memory", lambda target: True)
    monkeypatch.setattr(hosted, "can_borrow", lambda lane, layout: False)
    yield retune(monkeypatch, **TINY)
    clo.free_memory()


def numbers(dtype="f4", start=0):
    return np.arange(start, start + 5 * 7 * 37).astype(dtype).reshape(5, 7, 37)


@pytest.mark.parametrize("dtype", ["u1", "f4", "c16"])
@pytest.mark.parametrize(
    "pick", [*VIEWS.values(), lambda a: np.broadcast_to(a[0], (3, 7, 37))], ids=[*VIEWS, "broadcast"]
)
def test_any_view_goes_up_and_down(pick, dtype, ring):
    a = pick(numbers(dtype))
    with counting() as rise:
        x = clo.asarray(a)
        back = x.get()
    assert_array_equal(back, a, strict=True)
    assert_array_equal(clo.to_pyopencl(x.T if x.flags.f_contiguous else x).get().ravel(), back.ravel("K"))
    assert rise["bytes_to_device"] == rise["bytes_to_host"] == a.nbytes
    assert 0 < len(ring._blocks) <= TINY["ring_blocks"]
    assert x.base_data.hostbuf is None


@pytest.mark.parametrize(("blocks", "threads"), [(1, 1), (1, 3), (2, 2), (3, 1), (9, 2), (200, 2)])
def test_any_ring_and_number_of_threads(blocks, threads, monkeypatch):
    retune(monkeypatch, ring_blocks=blocks, copy_threads=threads)
    assert_array_equal(clo.asarray(numbers())[1:].get(), numbers()[1:])


@views
def test_a_host_out_gets_its_own_elements_only(pick):
    whole, expected = numbers(), numbers()
    values = pick(numbers(start=5000))
    pick(expected)[...] = values
    out = pick(whole)
    assert clo.sum(plain(values.copy()), axis=(), out=out) is out
    assert_array_equal(whole, expected)


@views
@pytest.mark.parametrize("order", "CF")
def test_get_fills_any_view(pick, order):
    whole, expected = numbers(), numbers()
    pick(expected)[...] = pick(numbers(start=5000))
    ary = pick(whole)
    assert clo.asarray(pick(expected), order=order).get(ary=ary) is ary
    assert_array_equal(whole, expected)


def test_get_refuses_a_read_only_array():
    with pytest.raises(ValueError, match="read-only"):
        clo.asarray(numbers()).get(ary=np.broadcast_to(numbers(), numbers().shape))
    assert_on_device(clo.asarray(numbers()), numbers())


@pytest.mark.parametrize("order", ["K", "C", "F"])
def test_a_view_needs_no_whole_copy_on_the_host(order, monkeypatch):
    retune(monkeypatch, pinned_block_bytes=2**16)
    a = images((512, 1024))[::-1, ::2]
    out = np.zeros((1024, 512), "f4")[::2]
    clo.sum(clo.asarray(a, order=order), axis=(), out=out)
    tracemalloc.start()
    try:
        x = clo.asarray(a, order=order)
        clo.sum(x, axis=(), out=out)
        x.get(ary=out)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < a.nbytes / 8
    assert x.flags.f_contiguous == (order == "F")
    assert_array_equal(out, a)


def test_numpys_result_is_written_at_an_offset():
    x = plain(numbers())
    with clo.config_context(backend="numpy"):
        clo.negative(numbers()[:2], out=x[2:4])
    assert_array_equal(x.get(), np.concatenate([numbers()[:2], -numbers()[:2], numbers()[4:]]))


def test_an_upload_waits_for_no_work_and_disturbs_none():
    queue, a = second_queue(), images()
    x = clo.asarray(images(seed=1), device=queue)
    SUM(x.copy()).finish()
    with held_back(queue) as gate:
        cl.enqueue_barrier(queue, wait_for=[gate])
        total = SUM(x.copy())  # whose operand goes back to the pool
        uploaded = clo.asarray(a, device=queue)
        a[...] = 0
    assert_on_device(total, SUM.expected(images(seed=1)))
    assert_on_device(uploaded, images())


@either_order
def test_a_download_follows_the_arrays_events_and_holds_up_no_upload(out_of_order):
    writer, queue = second_queue(), second_queue(out_of_order)
    x, source = plain(images(seed=1), queue), plain(images())
    with ThreadPoolExecutor(1) as pool, held_back(writer) as gate:
        write_later(x, source, writer, gate)
        download = pool.submit(clo.asnumpy, x)
        for _ in range(20):
            assert_on_device(clo.asarray(numbers()), numbers())
    assert_array_equal(download.result(), images())


def test_a_download_follows_work_on_its_queue_that_left_no_event():
    queue = second_queue()
    x, source = plain(images(seed=1), queue), plain(images())
    with ThreadPoolExecutor(1) as pool, held_back(queue) as gate:
        cl.enqueue_copy(queue, x.data, source.data, wait_for=[gate])
        download = pool.submit(clo.asnumpy, x)
    assert_array_equal(download.result(), images())


def test_threads_share_the_ring():
    start = threading.Barrier(4)

    def work(seed):
        start.wait(60)
        for k in range(10):
            assert_array_equal(clo.asarray(numbers(start=seed + k)).get(), numbers(start=seed + k))
            if k == seed:
                clo.free_memory()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))


def test_free_memory_frees_the_blocks(ring):
    assert not ring._blocks
    clo.asarray(numbers())
    blocks = [weakref.ref(block) for block in ring._blocks]
    gc.disable()
    try:
        clo.free_memory()
        assert [block() is None for block in blocks] == [True] * TINY["ring_blocks"]
    finally:
        gc.enable()


@pytest.mark.parametrize("after", [0, 2, 9])
@pytest.mark.parametrize("up", [True, False], ids=["up", "down"])
def test_transfers_go_on_after_an_interrupt(up, after, ring, monkeypatch):
    x, enqueue, left = plain(numbers()), ring._enqueue, iter(range(after))

    def interrupted(*arguments, **keywords):
        event = enqueue(*arguments, **keywords)
        if next(left, None) is None:
            raise KeyboardInterrupt
        return event

    with monkeypatch.context() as patch:
        patch.setattr(ring, "_enqueue", interrupted)
        with pytest.raises(KeyboardInterrupt):
            clo.asarray(numbers()) if up else clo.asnumpy(x)
    assert_on_device(clo.asarray(numbers(start=1)), numbers(start=1))


def test_a_lack_of_device_memory_is_tried_again_once(monkeypatch):
    error = driver_error("clEnqueueWriteBuffer", cl.status_code.MEM_OBJECT_ALLOCATION_FAILURE)
    monkeypatch.setattr(cl, "enqueue_copy", failing(cl.enqueue_copy, 3, error))
    with pytest.raises(MemoryError, match="asarray: cannot allocate 5,180 bytes"):
        clo.asarray(numbers())
    assert_on_device(clo.asarray(numbers()), numbers())


def test_a_transfer_does_without_pinned_memory(monkeypatch):
    error = driver_error("clEnqueueMapBuffer", cl.status_code.MAP_FAILURE)
    monkeypatch.setattr(cl, "enqueue_map_buffer", failing(cl.enqueue_map_buffer, 2, error))
    assert_on_device(clo.asarray(numbers()), numbers())


def test_transfers_at_exit_and_after_a_fork():
    output = script(f"""
        import atexit, os, sys, warnings
        atexit.register(lambda: os.getpid() == parent and print(clo.asarray(a).get().sum()))
        import numpy as np, clarray_ops as clo
        from clarray_ops.dispatch.config import stream_for
        from clarray_ops.core.tuned import tuned
        from clarray_ops.runtime import pinned
        pinned.has_own_memory, target = lambda target: True, stream_for(None).compiler
        target.profile = tuned(target.profile, {TINY})
        a, parent = np.arange(1000), os.getpid()
        clo.asarray(a)
        warnings.simplefilter("ignore", DeprecationWarning)
        if hasattr(os, "fork"):
            if os.fork() == 0:
                clo.free_memory()
                try:
                    clo.asarray(a)
                except RuntimeError:
                    sys.exit(0)
                sys.exit(1)
            assert os.wait()[1] == 0
    """)
    assert output.split() == ["499500"]
