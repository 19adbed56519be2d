"""Calls on more than 2^31 and 2^32 elements. A test needs up to three arrays of that many bytes."""

import math

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import clarray_ops as clo
from clarray_ops import reference

pytestmark = [pytest.mark.large, pytest.mark.slow]

IMAGE = (1022, 1030, 3)  # its size divides no power of two, so an offset that wraps shows
PICTURE = np.random.default_rng(0).integers(0, 256, IMAGE, np.uint8)


class Batch:
    """Image b is the picture plus b, modulo 256."""

    def __init__(self, limit):
        self.limit, self.length = limit, limit // PICTURE.size + 3
        self.shifts = np.arange(self.length).astype(np.uint8)
        self.device = clo.asarray(PICTURE) + self.shifts[:, None, None, None]
        self.probes = sorted({0, 2**31 // PICTURE.size, limit // PICTURE.size, self.length - 1})

    def image(self, b):
        return PICTURE[None] + self.shifts[b]

    def check(self, work, blocks=1):
        """`work(xp, a)` treats each image by itself, and may stack several results of each."""
        found = work(clo, self.device)
        for b in self.probes:
            assert_array_equal(
                found[b :: self.length][:blocks].get(), work(reference, self.image(b)), strict=True
            )

    def counts(self):
        """Of each value."""
        once = np.bincount(PICTURE.ravel())
        return sum(np.roll(once, shift) for shift in self.shifts.tolist())


@pytest.fixture(params=[2**31, 2**32], ids=["2^31", "2^32"])
def limit(request):
    clo.free_memory()
    yield request.param
    clo.get_queue().finish()
    clo.free_memory()


@pytest.fixture
def batch(limit):
    made = Batch(limit)
    yield made
    del made.device


def test_formulas(batch):
    batch.check(lambda xp, a: xp.where(a[..., :1] > 99, a, np.array([1, 2, 3], np.uint8)))
    flat = batch.device.ravel()
    flat[1:] ^= np.uint8(5)
    assert_array_equal(flat[-PICTURE.size :].get(), batch.image(-1).ravel() ^ 5)


def test_stencils_and_warps(batch):
    batch.check(lambda xp, a: xp.ndimage.correlate(a, [[1, 0], [2, -1]], axes=(1, 2)))
    batch.check(lambda xp, a: xp.ndimage.maximum_filter1d(a, 17, 1))
    batch.check(lambda xp, a: xp.ndimage.rotate(a, 90, (1, 2), order=0))


def test_copies(batch):
    batch.check(lambda xp, a: xp.space_to_batch_nd(a, (2, 2), [(1, 1), (0, 2)], constant_values=7), blocks=4)
    batch.check(lambda xp, a: xp.resize(a, (1031, 1025), layout="NHWC", method="nearest"))
    batch.check(lambda xp, a: xp.ascontiguousarray(a.transpose(0, 3, 1, 2)))
    batch.check(lambda xp, a: xp.ascontiguousarray(a.reshape(len(a), 1022, -1).swapaxes(1, 2)))


def test_one_long_axis_is_copied(batch):
    flat = batch.device.ravel()
    halves = clo.space_to_batch_nd(flat[None], [2])
    assert_array_equal(halves[:, -1000:].get(), batch.image(-1).ravel()[-2000:].reshape(-1, 2).T)
    flat[...] = 0
    clo.batch_to_space_nd(halves, [2], out=flat[None])
    batch.check(lambda xp, a: a)


def test_resampling(batch):
    """Halving and doubling take quarters of the inputs, and Pillow's sums are integers: all is exact."""
    batch.check(lambda xp, a: xp.resize(a, (511, 2060), layout="NHWC"))
    batch.check(lambda xp, a: xp.resize(a, (2044, 515), layout="NHWC"))
    batch.check(lambda xp, a: xp.resize(a, (1022, 1031), layout="NHWC", compat="pillow"))


def test_reductions(batch):
    batch.check(lambda xp, a: xp.sum(a.reshape(len(a), 1022, -1), axis=2))
    batch.check(lambda xp, a: xp.sum(a, axis=(1, 2)))
    batch.check(lambda xp, a: xp.argmax(a, axis=-1, dtype=np.uint8))
    by_value = (np.arange(256, dtype=np.uint8)[:, None] + batch.shifts).sum(axis=1)
    assert_array_equal(clo.sum(batch.device, axis=0).get(), by_value[PICTURE])
    total = int(batch.counts() @ np.arange(256))
    assert int(clo.sum(batch.device)) == total
    assert float(clo.mean(batch.device)) == pytest.approx(total / batch.device.size, rel=1e-15)


def test_positions_and_counts_beyond_the_limit(limit):
    x = clo.zeros(limit + 1009, np.uint8)
    places = [limit + 7, limit + 1000]
    x[clo.asarray([places[0], -9, places[0]])] = [1, 9, 9]
    assert x[clo.asarray([7, *places, -1])].tolist() == [0, 9, 9, 0]
    assert int(clo.argmax(x)) == places[0]
    assert int(clo.argmax(x[::-1])) == 8
    assert np.flatnonzero(x).tolist() == places
    assert clo.bincount(x).tolist() == [limit + 1007, *[0] * 8, 2]
    assert int(clo.sum(clo.logical_not(x))) == limit + 1007


def test_running_totals(batch):
    batch.check(lambda xp, a: xp.cumsum(a, axis=1, dtype=np.uint8))
    totals = clo.cumsum(batch.device, dtype=np.uint8)
    for b in batch.probes:
        before = (b * int(PICTURE.sum()) + PICTURE.size * math.comb(b, 2)) % 256
        expected = np.cumsum(batch.image(b), dtype=np.uint8) + np.uint8(before)
        assert_array_equal(totals[b * PICTURE.size :][: PICTURE.size].get(), expected)


def test_sorts_of_many_lines(batch):
    batch.check(lambda xp, a: xp.sort(a.reshape(len(a), 1022, -1)))
    batch.check(lambda xp, a: xp.top_k(a.reshape(len(a), -1), 3).indices)


@pytest.mark.parametrize("limit", [2**31], indirect=True)
def test_one_long_line_is_sorted(batch):
    """Its scratch memory makes four arrays."""
    line, ends = clo.sort(batch.device, None), np.cumsum(batch.counts())
    assert_array_equal(clo.searchsorted(line, np.arange(256, dtype=np.uint8), "right").get(), ends)
    assert bool(clo.all(line[1:] >= line[:-1]))


def test_a_selection_from_beyond_the_limit(limit):
    x = clo.zeros(limit + 1009, np.uint8)
    x[limit + 7], x[-9] = 8, 9
    assert clo.top_k(x, 3).indices.tolist() == [limit + 1000, limit + 7, 0]


def test_products(batch):
    batch.check(lambda xp, a: a @ np.array([[1, 2], [3, 4], [5, 7]], np.uint8))
    batch.check(lambda xp, a: a.reshape(len(a), 1022, -1) @ PICTURE.reshape(1022, -1)[:9].T)
    flat = batch.device.ravel()
    assert int(flat @ flat) == int(batch.counts() @ np.arange(256) ** 2) % 256


def test_indexing(batch):
    backwards = clo.asarray(np.arange(batch.length)[::-1])
    taken = batch.device[backwards]
    for b in batch.probes:
        assert_array_equal(taken[b].get(), batch.image(-1 - b)[0])
    batch.device.fill(0)
    batch.device[backwards] = taken
    batch.check(lambda xp, a: a)


def test_host_data(batch):
    host = batch.device.get()
    batch.device = None
    clo.free_memory()
    sums = clo.sum(host, axis=(1, 2))
    batch.device = clo.asarray(host)
    for b in batch.probes:
        assert_array_equal(host[b], batch.image(b)[0])
        assert_array_equal(sums[b], host[b].sum(axis=(0, 1)))
    batch.check(lambda xp, a: a)


def test_components(limit):
    """Each plane has a ring. Labels would take too much memory, but they come from the same forest."""
    ring = np.zeros(IMAGE[:2], bool)
    ring[10:-10, 20:-20] = True
    disk = ring.copy()
    ring[30:-30, 40:-40] = False
    rings = clo.broadcast_to(clo.asarray(ring), (limit // ring.size + 3, *ring.shape))
    filled = clo.ndimage.binary_fill_holes(rings, axes=(1, 2))
    for plane in (0, 2**31 // ring.size, -1):
        assert_array_equal(filled[plane].get(), disk)
    assert int(clo.count_nonzero(filled)) == len(filled) * disk.sum()
