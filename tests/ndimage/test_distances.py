"""What the distance transforms promise beyond SciPy's values, and their twins without SciPy."""

import sys
from unittest import mock

import numpy as np
import pytest
import scipy.ndimage
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import clarray_ops as clo
from clarray_ops import ndimage
from clarray_ops.reference import ndimage as reference
from tests.kernels.machines import forced
from tests.ndimage.sites import masks, spacings

edt, cdt = ndimage.distance_transform_edt, ndimage.distance_transform_cdt
MASK = np.random.default_rng(0).random((9, 40)) > 0.05


@given(data=st.data(), mask=masks(most=600))
def test_the_twins_need_no_scipy(data, mask):
    cells = np.random.default_rng(mask.size).random((3,) * mask.ndim) < 0.6
    metric = data.draw(st.sampled_from(["taxicab", "chessboard", cells]))
    for function, argument in [(edt, data.draw(spacings(mask.ndim))), (cdt, metric)]:
        expected = getattr(scipy.ndimage, function.__name__)(mask, argument, return_indices=True)
        with mock.patch.dict(sys.modules, {"scipy.ndimage": None}):
            found = getattr(reference, function.__name__)(mask, argument, return_indices=True)
        for ours, theirs in zip(found, expected, strict=True):
            assert_array_equal(ours, theirs, strict=True)


@pytest.mark.parametrize("shape", [(100_000, 3), (3, 100_000), (46_000, 1, 2)])
def test_squares_beyond_31_bits(shape):
    mask = np.ones(shape, bool)
    mask.flat[[0, 77]] = False
    assert_array_equal(edt(clo.asarray(mask)).get(), scipy.ndimage.distance_transform_edt(mask), strict=True)


@pytest.mark.slow
def test_squares_beyond_53_bits():
    mask = clo.ones(10**8, bool)
    mask[0] = False
    assert clo.array_equal(edt(mask), clo.arange(10**8))


@pytest.mark.parametrize("dtype", ["f2", "f8", "c8", "c16"])
@pytest.mark.one_in(2)
def test_only_zeros_are_background_and_any_device_tells_them(dtype):
    tiny = np.finfo(dtype).smallest_subnormal
    line = np.array([np.nan, -0.0, tiny, np.inf, 1, 0, 1j * tiny if "c" in dtype else -tiny, 2], dtype)
    image = np.repeat(line[:, None], 64, 1)
    with forced("cpu", None, float64=False):
        found = edt(clo.asarray(image), dtype="f4").get()
    assert_array_equal(found.T, np.tile([1, 0, 1, 2, 1, 0, 1, 2], (64, 1)))


@pytest.mark.parametrize("shape", [(), (1,), (1, 1), (0,), (3, 0), (1, 5, 1)])
@pytest.mark.parametrize("value", [False, True])
def test_degenerate_shapes(shape, value):
    mask = np.full(shape, value)
    expected = scipy.ndimage.distance_transform_edt(mask, return_indices=True)
    found = [*edt(clo.asarray(mask), return_indices=True), edt(clo.asarray(mask))]
    for ours, theirs in zip(found, [*expected, expected[0]], strict=True):
        assert_array_equal(ours.get(), theirs, strict=True)


@pytest.mark.parametrize(("function", "dtype"), [(edt, "f8"), (cdt, "i4")])
def test_the_input_may_be_an_output(function, dtype):
    x = clo.asarray(MASK.astype(dtype))
    indices = function(x, return_indices=True, distances=x)
    expected = getattr(scipy.ndimage, function.__name__)(MASK, return_indices=True)
    assert_array_equal(x.get(), expected[0])
    assert_array_equal(indices.get(), expected[1])


def test_outputs_may_be_strided():
    distances, indices = clo.zeros((40, 9)), clo.zeros((9, 40, 2), "i4")
    edt(clo.asarray(MASK), None, True, True, distances.T, indices.transpose(2, 0, 1))
    expected = scipy.ndimage.distance_transform_edt(MASK, return_indices=True)
    assert_array_equal(distances.get().T, expected[0])
    assert_array_equal(indices.get().transpose(2, 0, 1), expected[1])


@pytest.mark.parametrize("module", [ndimage, reference])
@pytest.mark.parametrize(("name", "dtype"), [("edt", "f8"), ("cdt", "i4"), ("bf", "f8")])
@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"indices": np.zeros((2, 9, 40), "i4")}, "return_indices must be True"),
        ({"indices": np.zeros((2, 9, 40), "i8"), "return_indices": True}, "must be int32, not int64"),
        ({"indices": np.zeros((9, 40), "i4"), "return_indices": True}, "wrong shape"),
        ({"return_distances": False}, "at least one"),
    ],
)
def test_a_refused_call_fills_nothing(module, name, dtype, keywords, message):
    distances = np.full(MASK.shape, 7, dtype)
    with pytest.raises(RuntimeError, match=f"distance_transform_{name}: .*{message}"):
        getattr(module, f"distance_transform_{name}")(MASK, distances=distances, **keywords)
    assert (distances == 7).all()


@pytest.mark.parametrize(
    ("function", "keywords", "error", "message"),
    [
        (edt, {"sampling": (1, 0)}, ValueError, "finite and not zero"),
        (edt, {"sampling": np.nan}, ValueError, "finite and not zero"),
        (edt, {"sampling": (1, 1e-200)}, ValueError, "above the limit"),
        (edt, {"sampling": (1, 2, 3)}, RuntimeError, "length equal to input rank"),
        (edt, {"dtype": "i4"}, TypeError, "float32 or float64"),
        (cdt, {"metric": "euclidean"}, ValueError, "invalid metric"),
        (cdt, {"metric": np.ones(3)}, ValueError, "equal to 3 along 2 axes"),
    ],
)
def test_bad_arguments(function, keywords, error, message):
    with pytest.raises(error, match=message):
        function(clo.asarray(MASK), **keywords)


def test_an_axis_that_int32_cannot_index_is_refused():
    with pytest.raises(ValueError, match="limit of 2,147,483,647"):
        edt(np.broadcast_to(True, 2**31))


def test_where_scipy_is_wrong():
    """It takes a negative spacing for a reversed axis, and a metric's bytes for its cells."""
    x = clo.asarray(MASK)
    assert_array_equal(edt(x, (-2, 3)).get(), scipy.ndimage.distance_transform_edt(MASK, (2, 3)))
    assert_array_equal(
        cdt(x, np.ones((3, 3))).get(), scipy.ndimage.distance_transform_cdt(MASK, "chessboard")
    )


def test_brute_force_is_a_visible_fallback():
    with (
        pytest.raises(clo.UnsupportedError, match="distance_transform_bf"),
        clo.config_context(backend="opencl"),
    ):
        ndimage.distance_transform_bf(clo.asarray(MASK))
