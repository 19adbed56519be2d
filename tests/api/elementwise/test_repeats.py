"""A repeated call takes a shortcut, which must never confuse two calls."""

import threading

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pytest
from numpy.exceptions import ComplexWarning
from numpy.testing import assert_array_equal

import clarray_ops as clo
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
