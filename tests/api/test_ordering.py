"""Events, queues and threads.

A test holds work back behind a user event, so that a missing dependency shows as a wrong value.
"""

import contextlib
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyopencl as cl
import pytest
from numpy.testing import assert_array_equal

import clarray_ops as clo
from tests.api.support import HEADLINE, RESIZE, SUM, assert_on_device, images, plain, second_queue

headline = pytest.mark.parametrize("call", HEADLINE, ids=str)
either_order = pytest.mark.parametrize("out_of_order", [False, True], ids=["in-order", "out-of-order"])


@contextlib.contextmanager
def held_back(*queues):
    """Gives an event that completes when the block ends, and fails if the block waits for it."""
    gate, ended = cl.UserEvent(queues[0].context), threading.Event()

    def open_gate():
        in_time = ended.wait(60)  # only there to turn a deadlock into a failure
        gate.set_status(cl.command_execution_status.COMPLETE)
        return in_time

    with ThreadPoolExecutor(1) as pool:
        opened = pool.submit(open_gate)
        try:
            yield gate
            for queue in queues:
                queue.flush()
            time.sleep(0.02)  # lets whatever wrongly ignores the gate run ahead
        finally:
            ended.set()
    assert opened.result(), "a call waited for the device"


def write_later(x, source, queue, gate):
    x.add_event(cl.enqueue_copy(queue, x.data, source.data, wait_for=[gate]))


@either_order
@headline
def test_a_call_follows_its_operands_events_without_waiting(call, out_of_order):
    writer, queue = second_queue(), second_queue(out_of_order)
    x, source = plain(images(seed=1), queue), plain(images())
    call(x).finish()
    with held_back(writer, queue) as gate:
        write_later(x, source, writer, gate)
        result = call(x)
    assert_on_device(result, call.expected(images()))


@headline
def test_a_result_carries_its_event_to_other_queues(call):
    queue, reader = second_queue(), second_queue()
    x = plain(images(seed=2), queue)
    clo.sum(call(plain(images(seed=3), queue)), axis=0).finish()
    with held_back(queue, reader) as gate:
        cl.enqueue_barrier(queue, wait_for=[gate])
        result = call(x)
        assert result.events
        total = clo.sum(result.with_queue(reader), axis=0)
    assert_on_device(total, call.expected(images(seed=2)).sum(axis=0))


@headline
def test_a_write_follows_an_earlier_write(call):
    writer, queue = second_queue(), second_queue()
    x, expected = plain(images(), queue), call.expected(images())
    out, stale = plain(np.zeros_like(expected), writer), plain(np.zeros_like(expected))
    call(x, out=out).finish()
    with held_back(writer, queue) as gate:
        write_later(out, stale, writer, gate)
        call(x, out=out)
    assert_array_equal(out.get(), expected)


@pytest.mark.parametrize(
    "view", [lambda x: x, lambda x: x[1:], lambda x: clo.asarray(x)], ids=["same", "slice", "wrapped"]
)
def test_a_write_follows_an_earlier_read(view):
    reader, writer = second_queue(), second_queue()
    old = images((2, 8, 12, 3))
    x, source = plain(old, reader), plain(images(), writer)
    expected = SUM(view(x)).get()
    RESIZE(source).finish()
    with held_back(reader, writer) as gate:
        cl.enqueue_barrier(reader, wait_for=[gate])
        total = SUM(view(x))
        RESIZE(source, out=x)
    assert_on_device(total, expected)
    assert_array_equal(x.get(), RESIZE.expected(images()))


@either_order
def test_memory_is_not_reused_while_a_kernel_has_yet_to_read_it(out_of_order):
    owner, reader = second_queue(out_of_order), second_queue()
    first, second = plain(images(), owner), plain(images(seed=1), owner)
    temporary = RESIZE(first)
    expected = SUM(temporary.with_queue(reader)).get()
    with held_back(reader, owner) as gate:
        cl.enqueue_barrier(reader, wait_for=[gate])
        total = SUM(temporary.with_queue(reader))
        del temporary
        others = [RESIZE(second) for _ in range(4)]
    assert_on_device(total, expected)
    assert_on_device(others[-1], RESIZE.expected(images(seed=1)))


def test_a_long_run_of_calls_does_not_wait():
    """pyopencl's own `add_event` blocks on an array's thirteenth event."""
    queue = second_queue()
    x, out = plain(images(), queue), plain(np.zeros((2, 3), "f4"), queue)
    SUM(x, out=out).finish()
    with held_back(queue) as gate:
        cl.enqueue_barrier(queue, wait_for=[gate])
        for _ in range(30):
            SUM(x, out=out)
    assert_array_equal(out.get(), SUM.expected(images()))


def test_host_operands_may_change_once_the_call_returns():
    a = images((2, 300, 400, 3))
    mask = a > 90
    expected, x = a.sum((1, 2), where=mask), plain(a)
    result = SUM(x, where=mask)
    mask[...] = False
    assert_on_device(result, expected)


@pytest.mark.parametrize("own_queues", [False, True], ids=["one-queue", "own-queues"])
def test_threads_do_not_mix_their_arguments(own_queues):
    start, default = threading.Barrier(4), clo.get_queue()

    def work(seed, queue):
        a = images((seed + 1, 4, 6, 3), seed=seed)
        x, expected = plain(a, queue), [call.expected(a) for call in HEADLINE]
        start.wait(60)
        with clo.config_context(backend="opencl"):
            results = [[call(x) for call in HEADLINE] for _ in range(100)]
        for row in results:
            for actual, wanted in zip(row, expected, strict=True):
                assert_on_device(actual, wanted)

    with ThreadPoolExecutor(4) as pool:
        jobs = [pool.submit(work, seed, second_queue() if own_queues else default) for seed in range(4)]
    for job in jobs:
        job.result()
