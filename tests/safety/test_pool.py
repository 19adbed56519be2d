"""The pool neither pads a result much nor needs a block for every size."""

import pyopencl as cl
import pytest

import clarray_ops as clo
from clarray_ops.dispatch.config import lane_for
from clarray_ops.runtime.devices import is_simulator
from clarray_ops.runtime.pool import HOARD_BYTES, HOARD_FACTOR

NBYTES = 2**20


@pytest.fixture(autouse=True)
def empty_pool():
    if is_simulator(clo.get_queue().device):
        pytest.skip("the pool is off there")
    clo.free_memory()


def block_bytes(nbytes):
    return clo.empty(nbytes, "u1").base_data.get_info(cl.mem_info.SIZE)


def test_a_size_that_stays_the_same_is_hardly_padded():
    for nbytes in (NBYTES + 1, 3 * NBYTES + 1, NBYTES + 1):
        assert 0 <= block_bytes(nbytes) - nbytes < nbytes / 4000


def test_changing_sizes_share_blocks():
    sizes = range(NBYTES, NBYTES + NBYTES // 16, 257)
    blocks = [block_bytes(nbytes) for nbytes in sizes]
    assert len(set(blocks)) <= 9
    assert all(0 <= block - nbytes < nbytes / 100 for nbytes, block in zip(sizes, blocks, strict=True))


def test_sizes_that_keep_changing_do_not_fill_it():
    own = lane_for(None).pool
    start, most = own.managed_bytes, 0
    for nbytes in range(1000, NBYTES, 257):
        assert block_bytes(nbytes) - nbytes <= nbytes / 8
        most = max(most, own.managed_bytes - start)
    assert most <= HOARD_BYTES + 16 * NBYTES + HOARD_FACTOR * start
    assert block_bytes(4 * NBYTES + 1) < 4.001 * NBYTES


def test_results_that_were_in_use_together_keep_their_blocks():
    own, sizes = lane_for(None).pool, []
    for _ in range(3):
        results = [clo.empty(NBYTES + 1000 * k, "u1") for k in range(50)]
        del results
        sizes.append(own.managed_bytes)
    assert sizes[0] == sizes[-1] > 50 * NBYTES
