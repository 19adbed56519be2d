"""The pool neither pads a result much nor needs a block for every size, and reuses none too early."""

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pyopencl.clmath
import pytest

import clarray_ops as clo
from clarray_ops.dispatch.config import stream_for
from clarray_ops.runtime.buffers import buffer_of
from clarray_ops.runtime.devices import is_simulator
from clarray_ops.runtime.pool import HOARD_BYTES, HOARD_FACTOR
from tests.api.support import second_queue, uses_pyopencls_kernels
from tests.safety.support import held_back

NBYTES = 2**20


@pytest.fixture(autouse=True)
def empty_pool():
    if is_simulator(clo.get_queue().device):
        pytest.skip("the pool is off there")
    clo.free_memory()


def block_bytes(nbytes):
    return buffer_of(clo.empty(nbytes, "u1")).get_info(cl.mem_info.SIZE)


def test_a_size_that_stays_the_same_is_hardly_padded():
    for nbytes in (NBYTES + 1, 3 * NBYTES + 1, NBYTES + 1):
        assert 0 <= block_bytes(nbytes) - nbytes < nbytes / 4000


def test_changing_sizes_share_blocks():
    sizes = range(NBYTES, NBYTES + NBYTES // 16, 257)
    blocks = [block_bytes(nbytes) for nbytes in sizes]
    assert len(set(blocks)) <= 9
    assert all(0 <= block - nbytes < nbytes / 100 for nbytes, block in zip(sizes, blocks, strict=True))


def test_sizes_that_keep_changing_do_not_fill_it():
    own = stream_for(None).pool
    start, most = own.managed_bytes, 0
    for nbytes in range(1000, NBYTES, 257):
        assert block_bytes(nbytes) - nbytes <= nbytes / 8
        most = max(most, own.managed_bytes - start)
    assert most <= HOARD_BYTES + 16 * NBYTES + HOARD_FACTOR * start
    assert block_bytes(4 * NBYTES + 1) < 4.001 * NBYTES


def test_results_that_were_in_use_together_keep_their_blocks():
    own, sizes = stream_for(None).pool, []
    for _ in range(3):
        results = [clo.empty(NBYTES + 1000 * k, "u1") for k in range(50)]
        del results
        sizes.append(own.managed_bytes)
    assert sizes[0] == sizes[-1] > 50 * NBYTES


def copied(x, queue):
    result = cla.empty(queue, x.shape, x.dtype)
    result.add_event(cl.enqueue_copy(queue, result.data, x.data, byte_count=x.nbytes, wait_for=x.events))
    return result


READERS = {
    "with_queue": lambda x, queue: pyopencl.clmath.fabs(x.with_queue(queue)),
    "queue=": lambda x, queue: pyopencl.clmath.fabs(x.with_queue(None), queue=queue),
    "a view": lambda x, queue: pyopencl.clmath.fabs(x.reshape(2, -1).with_queue(queue)),
    "to_pyopencl": lambda x, queue: clo.to_pyopencl(x).with_queue(queue) + 0.0,
    "enqueue_copy": copied,
}


@uses_pyopencls_kernels
@pytest.mark.parametrize("others", [0, 8], ids=["alone", "among other blocks"])
@pytest.mark.parametrize("read", READERS.values(), ids=READERS)
def test_a_block_that_pyopencl_reads_on_another_queue_is_not_reused(read, others):
    ours, theirs = second_queue(), second_queue()

    def full(value):
        return clo.full(NBYTES, value, "f4", device=ours)

    read(full(4), theirs).finish()
    kept = [full(1) for _ in range(others)]
    with held_back(ours, theirs) as gate:
        cl.enqueue_barrier(theirs, wait_for=[gate])
        result = read(full(4), theirs)
        kept += [full(81) for _ in range(3)]
        ours.finish()
    theirs.finish()
    assert np.unique(result.get(theirs)).tolist() == [4]


def test_blocks_that_others_have_seen_do_not_pile_up_nor_stop_the_reuse_of_the_rest():
    own = stream_for(None).pool
    start, kept = own.managed_bytes, [clo.empty(NBYTES, "u1") for _ in range(4)]
    for _ in range(50):
        assert clo.empty(NBYTES, "u1").base_data.size >= NBYTES
        assert own.managed_bytes <= 2 * start + 10 * NBYTES
    del kept
    clo.free_memory()
    assert own.managed_bytes <= start
    assert len({buffer_of(clo.ones(NBYTES, "u1") + 1).int_ptr for _ in range(20)}) <= 2


def test_a_block_is_never_rounded_past_the_devices_largest(monkeypatch):
    own, largest = stream_for(None).pool, 3 * NBYTES + 1
    monkeypatch.setattr(own, "_largest_buffer", largest)
    assert [block_bytes(nbytes) <= largest for nbytes in (largest, largest - 1, largest - 99)] == [True] * 3


@pytest.mark.large
def test_a_buffer_of_exactly_the_largest_size():
    nbytes = clo.get_queue().device.max_mem_alloc_size
    x = clo.empty(nbytes, "u1")
    x[-3:] = 7
    assert x[-3:].tolist() == [7, 7, 7]
    del x
    clo.free_memory()
