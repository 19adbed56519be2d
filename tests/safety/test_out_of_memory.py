"""A driver may report a lack of memory when a buffer is made, or only when a command first uses it."""

import numpy as np
import pyopencl as cl
import pytest

import clarray_ops as clo
from clarray_ops.runtime import executable, repeats
from clarray_ops.runtime.arrays import stream_of
from tests.safety.support import driver_error, failing


def failing_launches(monkeypatch, failures, code):
    error = driver_error("clEnqueueNDRangeKernel", code)
    enqueue = failing(cl.enqueue_nd_range_kernel, failures, error)
    for module in executable, repeats:
        monkeypatch.setattr(module, "enqueue_nd_range_kernel", enqueue)


@pytest.fixture(params=["allocation", "launch"])
def short_of_memory(request, monkeypatch):
    """Makes an operand whose next few results fail in that place."""

    def operand(failures):
        x = clo.asarray(np.ones((3, 5), np.float32))
        code = cl.status_code.MEM_OBJECT_ALLOCATION_FAILURE
        if request.param == "allocation":
            x.allocator = failing(x.allocator, failures, driver_error("create_buffer", code))
        else:
            failing_launches(monkeypatch, failures, code)
        return x

    return operand


def test_one_failure_is_tried_again(short_of_memory):
    assert clo.reduce_sum(short_of_memory(1), axis=1).get().tolist() == [5, 5, 5]


def test_two_failures_are_a_memory_error_and_the_library_goes_on(short_of_memory):
    x = short_of_memory(2)
    with pytest.raises(MemoryError, match="reduce_sum: cannot allocate 12 bytes"):
        clo.reduce_sum(x, axis=1)
    assert clo.reduce_sum(x, axis=1).get().tolist() == [5, 5, 5]


def test_a_kernel_that_cannot_run_is_not_blamed_on_memory(monkeypatch):
    failing_launches(monkeypatch, 1, cl.status_code.OUT_OF_RESOURCES)
    x = clo.asarray([1, 2])
    with pytest.raises(cl.Error, match="OUT_OF_RESOURCES"):
        clo.reduce_sum(x)


def test_a_table_that_finds_no_room_is_uploaded_again(monkeypatch):
    x = clo.asarray(np.ones(3, np.float32))
    target = stream_of(x).compiler
    error = driver_error("create_buffer", cl.status_code.MEM_OBJECT_ALLOCATION_FAILURE)
    monkeypatch.setattr(target, "prepare", failing(target.prepare, 3, error))
    with pytest.raises(MemoryError, match="resize: cannot allocate"):
        clo.resize(x, 1237)
    assert clo.resize(x, 1237).get().tolist() == pytest.approx([1] * 1237)
