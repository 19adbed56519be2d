"""Accuracy over long axes, and arrays too large for 32-bit indices."""

import numpy as np
import pytest

import clarray_ops as clo
from tests.kernels.machines import forced

LAYOUTS = {
    "row": ((1, 2**22), 1),
    "column": ((2**18, 16), 0),
    "narrow column": ((2**21, 3), 0),
    "general": ((1, 2**22), 1),
}


@pytest.mark.parametrize("variant", LAYOUTS)
@pytest.mark.parametrize("kind", ["cpu", "gpu"])
def test_long_float32_reductions_keep_their_digits(kind, variant):
    shape, axis = LAYOUTS[variant]
    flat = np.full(shape, 0.1, np.float32)  # every plain addition rounds the same way
    offset = (1e4 + np.random.default_rng(0).normal(size=shape)).astype(np.float32)
    with forced(kind, variant):
        total, spread = clo.reduce_sum(clo.asarray(flat), axis), clo.var(clo.asarray(offset), axis)
    np.testing.assert_allclose(total.get(), flat.sum(axis, np.float64), rtol=1e-5)
    np.testing.assert_allclose(spread.get(), offset.var(axis, np.float64), rtol=1e-5)


@pytest.mark.parametrize("kind", ["cpu", "gpu"])
def test_a_product_overflows_only_if_all_of_it_does(kind):
    factors = np.repeat(np.array([2.0**100, 2.0**-100, 3], np.float32), [500, 500, 1])
    with forced(kind, "row"):
        assert float(clo.reduce_prod(clo.asarray(factors))) == 3
        assert float(clo.reduce_prod(clo.asarray(factors[:500]))) == np.inf


@pytest.mark.large
def test_every_engine_reaches_past_two_to_the_31():
    rng = np.random.default_rng(0)
    batch = np.zeros((2050, 1024, 1024), np.uint8)
    batch[-1] = last = rng.integers(0, 256, (1024, 1024), np.uint8)
    x = clo.asarray(batch)
    del batch

    np.testing.assert_array_equal(clo.reduce_sum(x, axis=0).get(), last)
    np.testing.assert_array_equal(clo.reduce_sum(x, axis=2)[-1].get(), last.sum(axis=1))
    halved = clo.resize(x, (512, 512), axes=(1, 2))[-1].get()
    np.testing.assert_array_equal(halved, np.rint(last.reshape(512, 2, 512, 2).mean(axis=(1, 3))))
    np.testing.assert_array_equal(clo.space_to_batch_nd(x, (2, 2))[-1].get(), last[1::2, 1::2])
    del x
    clo.free_memory()


@pytest.mark.large
def test_elementwise_work_and_indexing_reach_past_two_to_the_31():
    pixels = 2**31 // 3 + 1000
    x = clo.zeros((pixels, 3), np.uint8)
    x += np.array([1, 2, 3], np.uint8)
    x[clo.asarray([-1, -1, 5])] = [[9, 9, 9], [0, 7, 0], [4, 0, 4]]
    flat = x.ravel()
    assert flat[clo.asarray([15, -2, -4])].tolist() == [4, 7, 3]
    assert np.flatnonzero(flat == 0).tolist() == [16, 3 * pixels - 3, 3 * pixels - 1]
    assert clo.bincount(flat).tolist() == [3, pixels - 2, pixels - 2, pixels - 2, 2, 0, 0, 1]
    assert clo.ascontiguousarray(x.T)[:, -2:].tolist() == [[1, 0], [2, 7], [3, 0]]
    del x, flat
    clo.free_memory()


@pytest.mark.parametrize("size", [(1, 1), (2, 3), (7, 5), (40, 33), (700, 2500)])
@pytest.mark.parametrize("dtype", ["u1", "u2"])
@pytest.mark.parametrize("kind", ["cpu", "gpu"])
def test_a_flat_image_stays_flat_when_it_is_truncated(kind, dtype, size):
    levels = np.array([1, 77, 255], dtype) * (np.iinfo(dtype).max // 255)
    image = clo.asarray(np.broadcast_to(levels, (611, 1303, 3)))
    with forced(kind, None, small=False):
        found = clo.resize(image, size, layout="HWC", antialias=True, rounding="trunc").get()
    np.testing.assert_array_equal(found, np.broadcast_to(levels, found.shape))


@pytest.mark.parametrize("size", [(224, 224), (16, 16)])
def test_truncation_of_many_taps_does_not_round_up(size):
    image = np.random.default_rng(0).integers(50000, 65535, (700, 900), np.uint16)
    found = clo.resize(clo.asarray(image), size, antialias=True, rounding="trunc").get()
    np.testing.assert_array_equal(found, clo.reference.resize(image, size, antialias=True, rounding="trunc"))


def test_truncation_is_exact_where_nothing_is_summed():
    x = clo.asarray(np.nextafter(np.array([3, -3], np.float32), 0))
    assert clo.resize(x, 4, method="nearest", dtype="i1", rounding="trunc").get().tolist() == [2, 2, -2, -2]
