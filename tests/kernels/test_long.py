"""Accuracy over long axes."""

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
