"""Kinds of fault that other array libraries have shipped, each with inputs that show it."""

from math import inf, nan

import numpy as np
import pyopencl.array as cla
import pytest
from numpy.testing import assert_allclose

import clarray_ops as clo
from tests.api.support import assert_on_device, device_view, plain, second_queue, uses_pyopencls_kernels


def device(values, dtype=None):
    return clo.asarray(np.array(values, dtype))


@pytest.mark.parametrize(("n", "m", "i", "source"), [(14, 23, 11, 7), (2, 7, 3, 1)])
def test_a_position_on_a_pixel_edge_is_exact(n, m, i, source):
    assert clo.resize(device(range(n), "f4"), m, method="nearest").get()[i] == source


def test_the_last_aligned_corner_is_not_outside():
    assert clo.resize(device([1.0] * 8), 26, coords="align_corners", mode="constant").get()[-1] == 1


def test_a_scale_is_rounded_not_truncated():
    assert clo.resize(device([1.0] * 11), scale=15 / 11).shape == (15,)


def test_aligned_corners_with_one_output():
    assert_on_device(clo.resize(device([4.0, 6, 9]), 1, coords="align_corners"), [4.0])


def test_resize_beside_an_empty_axis():
    assert_on_device(clo.resize(device(np.ones((2, 0, 3))), 5, axes=-1), np.ones((2, 0, 5)))


def test_a_sum_over_no_axis_still_widens():
    assert_on_device(clo.sum(device([[1, 2], [3, 4]], "i1"), axis=()), np.array([[1, 2], [3, 4]], "i8"))


def test_integer_results_are_rounded():
    assert_on_device(clo.resize(device([0, 5], "u1"), 4), np.array([0, 1, 4, 5], "u1"))


def test_a_cubics_overshoot_saturates():
    result = clo.resize(device([0, 0, 255, 255], "u1"), 8, method="cubic", cubic_a=-0.75)
    assert_on_device(result, np.array([0, 0, 0, 58, 197, 255, 255, 255], "u1"))


def test_integer_results_saturate():
    result = clo.resize(device([0, 255], "u1"), 4, mode="constant", cval=-400)
    assert_on_device(result, np.array([0, 64, 191, 91], "u1"))
    result = clo.resize(device([0, 255], "u1"), 4, mode="constant", cval=400)
    assert_on_device(result, np.array([100, 64, 191, 255], "u1"))


def test_padding_takes_the_given_value():
    result = clo.space_to_batch_nd(device([[10, 20, 30]], "u1"), [2], [(0, 1)], constant_values=128)
    assert_on_device(result, np.array([[10, 30], [20, 128]], "u1"))


def test_nan_spreads_only_where_it_has_weight():
    assert_on_device(clo.resize(device([nan, 2, 4, 8]), 8), [nan, nan, nan, 2.5, 3.5, 5, 7, 8])


@pytest.mark.parametrize(
    ("name", "values", "dtype", "expected"),
    [
        ("argmax", [7, nan, 9, nan], "f8", np.intp(1)),
        ("argmin", [7, nan, 9, nan], "f8", np.intp(1)),
        ("max", [3, nan, 8], "f8", nan),
        ("min", [nan, nan], "f8", nan),
    ],
)
def test_nan_wins(name, values, dtype, expected):
    assert_on_device(getattr(clo, name)(device(values, dtype)), expected)


@pytest.mark.parametrize(
    ("values", "dtype", "index"), [([-inf] * 5, "f4", 0), ([-128] * 3, "i1", 0), ([-8, -4, -6], "f8", 1)]
)
def test_no_start_value_or_idle_lane_wins(values, dtype, index):
    assert_on_device(clo.argmax(device(values, dtype)), np.intp(index))


@pytest.mark.parametrize(("values", "dtype"), [([3, -(2**31), 0], "i4"), ([2, 0, 9], "u1"), ([1, 0], "?")])
def test_argmin_is_not_argmax_of_the_negative(values, dtype):
    assert_on_device(clo.argmin(device(values, dtype)), np.intp(1))


def test_signed_minus_unsigned_is_signed():
    assert_on_device(device([5], "i8") - device([7], "u4"), np.array([-2], "i8"))


def test_a_long_float32_mean_does_not_stall():
    assert_on_device(clo.mean(clo.asarray(np.ones((2**24 + 2**22, 2), "f4")), axis=0), np.ones(2, "f4"))


@pytest.mark.parametrize(
    ("shape", "axis"), [((2**22,), 0), ((2**21, 2), 0), ((2, 2**21), 1), ((2**16, 65), 0)]
)
def test_a_long_float32_sum_does_not_drift(shape, axis):
    a = np.full(shape, 0.1, "f4")
    # The promised bound is 1e-5 of the sum of magnitudes.
    assert_allclose(clo.sum(clo.asarray(a), axis).get(), a.sum(axis, "f8"), rtol=1e-5)


@pytest.mark.parametrize("dtype", ["f4", "c8"])
def test_a_long_product_of_factors_near_one_does_not_drift(dtype):
    factors = (1 + 1e-4 * np.random.default_rng(0).standard_normal(300_000)).astype(dtype)
    assert_allclose(clo.prod(clo.asarray(factors), initial=2).get(), 2 * factors.prod(dtype="c16"), rtol=1e-6)


def test_variance_does_not_cancel():
    # Only the last division is inexact, and OpenCL allows it 2.5 units in the last place.
    assert_allclose(clo.var(device([20001, 20002, 20003], "f4")).get(), 2 / 3, rtol=3 * np.finfo("f4").eps)


@pytest.mark.parametrize(
    ("name", "values", "dtype", "expected"),
    [
        ("sum", [True] * 300, "?", np.int64(300)),
        ("sum", [100] * 3, "i1", np.int64(300)),
        ("mean", [2**31 - 1] * 2, "i4", 2147483647.0),
        ("reduce_sum_square", [255] * 2, "u1", np.uint64(130050)),
    ],
)
def test_accumulators_are_wide(name, values, dtype, expected):
    assert_on_device(getattr(clo, name)(device(values, dtype)), expected)


def test_a_block_need_not_be_square():
    result = clo.batch_to_space_nd(device(np.arange(12).reshape(12, 1, 1)), [2, 3])
    assert_on_device(result, [[[0, 2, 4], [6, 8, 10]], [[1, 3, 5], [7, 9, 11]]])


def test_there_need_be_no_channel_axis():
    result = clo.space_to_batch_nd(device([[[[1, 2, 3]]]]), [1, 1, 2], [(0, 0), (0, 0), (1, 0)])
    assert_on_device(result, np.reshape([0, 2, 1, 3], (2, 1, 1, 2)))


def test_a_pad_may_be_longer_than_the_data():
    assert_on_device(clo.pad(device([1, 2, 3]), (5, 1), "reflect"), [2, 1, 2, 3, 2, 1, 2, 3, 2])


def test_operands_may_differ_in_memory_order():
    a = clo.arange(6.0).reshape(2, 3)
    assert_on_device(a + a.copy("F"), [[0.0, 2, 4], [6, 8, 10]])


def test_fortran_order_is_followed():
    a = plain(np.asfortranarray([[0.0, 9, 2], [9, 4, 5]]))
    assert_on_device(clo.sum(a, axis=1), [11.0, 18])
    assert_on_device(clo.argmax(a), np.intp(1))


def test_offsets_and_steps_are_followed():
    assert_on_device(clo.sum(plain(np.arange(8))[3:6]), np.int64(12))
    backwards = device_view(np.arange(8), lambda x: x[6:0:-2])
    assert_on_device(clo.sum(backwards, axis=()), [6, 4, 2])


def test_slices_are_numpys():
    x = clo.arange(8)
    assert_on_device(clo.sum(x[3:6]), np.int64(12))
    assert_on_device(x[6:0:-2] + 1, [7, 5, 3])
    assert_on_device(x[6:4], np.arange(0))


@pytest.mark.large
def test_an_index_past_32_bits():
    x = clo.zeros(2**31 + 9, "u1")
    x[-2] = 1
    assert_on_device(clo.argmax(x), np.intp(2147483655))


def test_an_out_of_order_queue_keeps_the_order_of_our_calls():
    x = clo.zeros(10**6, "i4", device=second_queue(out_of_order=True))
    x.fill(3)
    assert_on_device(clo.sum(x + 1), np.int64(4000000))


@uses_pyopencls_kernels
def test_an_out_of_order_queue_keeps_the_order_of_pyopencls_calls_and_ours():
    x = cla.zeros(second_queue(out_of_order=True), 10**6, "i4")
    x.fill(4)
    assert_on_device(clo.sum(clo.resize(x, 2 * 10**6, method="nearest")), np.int64(8 * 10**6))
