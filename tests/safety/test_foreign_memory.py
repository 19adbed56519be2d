"""Memory that another queue, or the user, is responsible for."""

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pytest

import clarray_ops as clo


def test_a_block_reused_on_another_queue_waits_for_its_last_reader():
    context = clo.get_queue().context
    first, second = cl.CommandQueue(context), cl.CommandQueue(context)
    ones, fives = (clo.asarray(np.full((8, 8), v, "f4"), device=q) for v, q in ((1, first), (5, second)))
    read, like = clo.resize(ones, (4, 4)), clo.resize(ones, (4, 4))
    clo.resize(fives, (4, 4), out=like).finish()
    gate = cl.UserEvent(context)
    try:
        cl.enqueue_barrier(first, wait_for=[gate])
        total = clo.sum(read)
        del read
        written = clo.resize(fives, (4, 4), out=cla.empty_like(like))
        assert written.events[-1].command_execution_status > cl.command_execution_status.COMPLETE
    finally:
        gate.set_status(cl.command_execution_status.COMPLETE)
    assert (float(total), float(clo.sum(written))) == (16, 80)


@pytest.mark.parametrize("lead", [0, 1, 8])
def test_host_memory_of_any_alignment(lead):
    queue, raw = clo.get_queue(), np.zeros(128, np.uint8)
    start = -raw.ctypes.data % 16 + lead
    values = raw[start : start + 32].view(np.complex128)
    values[:] = [1j, 2 + 3j]
    flags = cl.mem_flags.READ_ONLY | cl.mem_flags.USE_HOST_PTR
    x = cla.Array(queue, 2, values.dtype, data=cl.Buffer(queue.context, flags, hostbuf=values))
    assert clo.resize(x, 3).get().tolist() == [1j, 1 + 2j, 2 + 3j]


@pytest.mark.parametrize("lead", [0, 3, 4, 12])
@pytest.mark.parametrize("order", ["C", "F"])
def test_host_operands_at_any_address(lead, order):
    a = np.arange(80, dtype=np.float32)[lead : lead + 60].reshape((6, 10), order=order)
    np.testing.assert_array_equal(clo.reduce_sum(a, axis=0), a.sum(axis=0))


def test_the_stride_of_an_axis_of_length_one_is_ignored():
    out = clo.asarray(np.zeros((2, 5)))[:: 2**40]
    assert clo.resize(clo.asarray(np.ones((2, 3))), (1, 5), out=out).get().tolist() == [[1] * 5]
