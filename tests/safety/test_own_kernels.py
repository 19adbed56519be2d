"""The user's own kernels and allocators, before and after ours."""

import gc
import weakref

import numpy as np
import pyopencl as cl
import pyopencl.clmath
import pyopencl.tools
import pytest
from numpy.testing import assert_array_equal
from pyopencl.characterize import has_coarse_grain_buffer_svm

import clarray_ops as clo
from clarray_ops.runtime import streams
from clarray_ops.runtime.devices import is_nvidia
from tests.api.support import (
    RESIZE,
    SUM,
    assert_on_device,
    images,
    plain,
    second_queue,
    uses_pyopencls_kernels,
)
from tests.safety.support import either_order, held_back

# Shared virtual memory that is bound to no queue is freed at once: the harder case, of which pyopencl warns.
pytestmark = [uses_pyopencls_kernels, pytest.mark.filterwarnings("ignore:Array has different queue")]

SOURCE = """kernel void doubled(global const float *a, global float *b) {
    b[get_global_id(0)] = 2 * a[get_global_id(0)];
}"""


@pytest.fixture(scope="module")
def double():
    """Enqueues `b = 2 * a` as the manual tells users to."""
    program = cl.Program(clo.get_queue().context, SOURCE).build()

    def enqueue(queue, a, b, *gates):
        kernel, earlier = cl.Kernel(program, "doubled"), [*a.events, *b.events, *gates]
        event = kernel(queue, (a.size,), (1,), a.base_data, b.base_data, wait_for=earlier)
        queue.flush()
        a.add_event(event)
        b.add_event(event)
        return b

    return enqueue


def allocator_of(kind, queue):
    if "SVM" in kind and not has_coarse_grain_buffer_svm(queue.device):
        pytest.skip("this device has no shared virtual memory")
    tools, context = pyopencl.tools, queue.context
    return {
        "ours": lambda: None,
        "MemoryPool": lambda: tools.MemoryPool(tools.ImmediateAllocator(queue)),
        "SVM": lambda: tools.SVMAllocator(context),
        "SVMPool": lambda: tools.SVMPool(tools.SVMAllocator(context)),
    }[kind]()


def stock(pool, sizes):
    """NVIDIA's driver crashes if an ImmediateAllocator migrates a new block behind a pending UserEvent."""
    for block in [pool(nbytes) for nbytes in sizes]:
        block.release()


every_allocator = pytest.mark.parametrize("kind", ["ours", "MemoryPool", "SVM", "SVMPool"])


@either_order
@every_allocator
def test_a_pipeline_over_three_queues(kind, out_of_order, double):
    ours, before, after = second_queue(out_of_order), second_queue(), second_queue(out_of_order)
    allocator, expected = allocator_of(kind, ours), SUM.expected(2 * RESIZE.expected(2 * images()))

    def pipeline(source, *gates):
        resized = RESIZE(double(before, source, clo.empty_like(source), *gates))
        return SUM(double(after, resized, clo.empty_like(resized)))

    stale, source, other = (clo.asarray(plain(images(seed=k), ours, allocator)) for k in (1, 0, 2))
    total = pipeline(stale)
    if kind == "MemoryPool" and is_nvidia(ours.device):
        stock(allocator, [stale.nbytes, RESIZE(stale).nbytes, total.nbytes] * 8)
    total.finish()
    ours.finish()
    with held_back(ours, before, after) as gate:
        first, second = pipeline(source, gate), pipeline(other)  # the second may take the first's blocks
    assert_on_device(first, expected)
    assert_on_device(second, SUM.expected(2 * RESIZE.expected(2 * images(seed=2))))


@every_allocator
def test_a_block_is_not_reused_before_the_users_kernel_has_read_it(kind, double):
    ours, theirs = second_queue(), second_queue()
    first, second = (plain(images(seed=k), ours, allocator_of(kind, ours)) for k in range(2))
    second.allocator = first.allocator
    temporary = RESIZE(first)
    result = double(theirs, temporary, clo.empty_like(temporary))
    result.fill(0).finish()
    with held_back(ours, theirs) as gate:
        double(theirs, temporary, result, gate)
        del temporary
        others = [RESIZE(second) for _ in range(4)]
    assert_on_device(result, 2 * RESIZE.expected(images()))
    assert_on_device(others[-1], RESIZE.expected(images(seed=1)))


@pytest.mark.parametrize("make", [clo.empty_like, lambda x: clo.empty(x.shape, x.dtype, device=x.queue)])
def test_the_users_kernel_does_not_write_an_empty_array_that_ours_has_yet_to_read(make, double):
    ours, theirs = second_queue(), second_queue()
    like, source = RESIZE(plain(images(), ours)), RESIZE(plain(images(seed=1), theirs))
    temporary = like.copy()
    SUM(temporary).finish()
    double(theirs, source, clo.empty_like(source)).finish()
    with held_back(ours, theirs) as gate:
        cl.enqueue_barrier(ours, wait_for=[gate])
        total = SUM(temporary)
        del temporary
        written = double(theirs, source, make(like))
    assert_on_device(total, SUM.expected(RESIZE.expected(images())))
    assert_on_device(written, 2 * RESIZE.expected(images(seed=1)))


def test_pyopencl_on_another_queue_gets_no_block_that_ours_has_yet_to_read():
    ours, theirs = second_queue(), second_queue()
    like = RESIZE(plain(images(), ours))
    source, temporary = RESIZE(plain(images(seed=1), ours)).with_queue(theirs), like.copy()
    SUM(temporary).finish()
    pyopencl.clmath.fabs(source).finish()
    with held_back(ours, theirs) as gate:
        cl.enqueue_barrier(ours, wait_for=[gate])
        total = SUM(temporary)
        del temporary
        written = [pyopencl.clmath.fabs(source) for _ in range(3)]
    assert_on_device(total, SUM.expected(RESIZE.expected(images())))
    for x in written:
        assert_on_device(x, abs(RESIZE.expected(images(seed=1))))


@either_order
@pytest.mark.parametrize("first_writer", ["ours", "the user's"])
def test_a_block_of_the_users_pool_is_not_written_before_its_last_owner_has_read_it(
    first_writer, out_of_order, double
):
    ours, theirs = second_queue(out_of_order), second_queue()
    allocator = allocator_of("MemoryPool", ours)
    temporary, source, kept = (plain(images(seed=k), ours, allocator) for k in range(3))
    write = {
        "ours": lambda: clo.add(source, source),
        "the user's": lambda: double(theirs, source, clo.empty_like(source)),
    }[first_writer]
    warm = [write() for _ in range(3)]
    cl.wait_for_events([event for x in warm for event in x.events])
    with held_back(ours, theirs) as gate:
        double(ours, temporary, kept, gate)  # a plain pyopencl array, whose events hold no memory
        del temporary
        written = write()
    assert_array_equal(kept.get(), 2 * images())
    assert_on_device(written, 2 * images(seed=1))


WRITES = {
    "fill": lambda x: x.fill(7),
    "set": lambda x: x.set(np.full(x.shape, 7, x.dtype), async_=True),
    "item": lambda x: x.__setitem__(..., 7),
    "indices": lambda x: x.__setitem__([1, 0], 7),
    "operator": lambda x: x.__imul__(0).__iadd__(7),
    "out": lambda x: np.clip(np.float32(7), 7, 7, out=x),
    "copyto": lambda x: np.copyto(x[::-1], 7),
}


@either_order
@pytest.mark.parametrize("write", WRITES)
@pytest.mark.parametrize("reader", ["ours", "the user's", "a download"])
def test_no_write_overtakes_a_pending_read(reader, write, out_of_order, double):
    reading, writing = second_queue(), second_queue(out_of_order)
    x, result = (clo.asarray(images(), device=reading) for _ in range(2))
    read = {
        "ours": lambda: x + x,
        "the user's": lambda: double(reading, x, result),
        "a download": lambda: x.get_async(),
    }[reader]
    read()
    WRITES[write](x.copy().with_queue(writing))
    writing.finish()
    result.fill(0).finish()
    with held_back(reading, writing) as gate:
        cl.enqueue_barrier(reading, wait_for=[gate])
        found = read()
        WRITES[write](x.with_queue(writing))
    if reader == "a download":
        found[1].wait()
        assert_array_equal(found[0], images())
    else:
        assert_on_device(found, 2 * images())
    assert_on_device(x, np.full_like(images(), 7))


def over_host_memory(queue):
    """An array, and a weak reference to the ndarray that it lies in."""
    host = images()
    buffer = cl.Buffer(queue.context, cl.mem_flags.READ_WRITE | cl.mem_flags.USE_HOST_PTR, hostbuf=host)
    return clo.asarray(cl.array.Array(queue, host.shape, host.dtype, data=buffer)), weakref.ref(host)


def test_host_memory_lives_as_long_as_its_kernel_and_a_stuck_queue_keeps_no_other():
    stuck, free = second_queue(), second_queue()
    (x, waiting), (y, finished) = over_host_memory(stuck), over_host_memory(free)
    SUM(x).finish()
    with held_back(stuck) as gate:
        cl.enqueue_barrier(stuck, wait_for=[gate])
        total = SUM(x)
        SUM(y).finish()
        del x, y
        SUM(plain(images(), free)).finish()
        gc.collect()
        assert waiting() is not None
        assert finished() is None
    assert_on_device(total, SUM.expected(images()))
    assert waiting() is None


def test_more_queues_than_the_library_remembers():
    queues = [second_queue() for _ in range(streams.QUEUES_KEPT + 3)]
    x = RESIZE(plain(images(), queues[0]))
    SUM(x + 1).finish()
    for queue in queues:
        x = x.with_queue(queue) + 1
    assert_on_device(x.with_queue(queues[0]) - len(queues), RESIZE.expected(images()))
