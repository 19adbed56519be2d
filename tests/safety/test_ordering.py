"""Events and queues.

A test holds work back behind a user event, so that a missing dependency shows as a wrong value.
"""

import numpy as np
import pyopencl as cl
import pytest
from numpy.testing import assert_array_equal

import clarray_ops as clo
from tests.api.support import RESIZE, SUM, assert_on_device, headline, images, plain, second_queue
from tests.safety.support import either_order, held_back, write_later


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
