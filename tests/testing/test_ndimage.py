"""`assert_matches_reference` allows `ndimage` its roundings, and no more."""

import numpy as np
import pytest

import clarray_ops as clo
from clarray_ops import ndimage
from clarray_ops.testing import assert_matches_reference, trials
from clarray_ops.testing.operations import operation_of
from clarray_ops.testing.tolerances import judge
from clarray_ops.testing.tolerances.common import Outcome
from tests.testing.test_reference import BYTES, NANS, X, case, placed, replace

LONGS = BYTES.astype(np.int64) + 2**60
FLAT = np.full((9, 9), 255, np.uint8)

EXACT = [
    case(ndimage.median_filter, X, 3),
    case(ndimage.white_tophat, X, 3),
    case(ndimage.grey_erosion, X, structure=[[1, 2], [0, 3]]),
    case(ndimage.grey_opening, BYTES, structure=[[0.5, 2], [0, 3.25]]),
    case(ndimage.binary_dilation, X > 3, iterations=0),
    case(ndimage.uniform_filter, BYTES, 3),
    case(ndimage.sobel, BYTES, output=np.int32),
    case(ndimage.laplace, LONGS),
    case(ndimage.rotate, X, 30, order=0),
    case(ndimage.generic_laplace, X, ndimage.sobel),
]
ROUNDED = [
    case(ndimage.correlate, NANS, X[:3, :3], np.zeros_like(X)),
    case(ndimage.gaussian_filter, BYTES, 1.5),
    case(ndimage.gaussian_filter1d, LONGS, 1.5),
    case(ndimage.gaussian_gradient_magnitude, X, 1, np.float32),
    case(ndimage.uniform_filter, X, 3),
    case(ndimage.grey_erosion, X, structure=[[0.1, 2], [0, 3]]),
    case(ndimage.zoom, X, 1.7, order=1),
    case(ndimage.shift, BYTES, 0.3),
    case(ndimage.fourier_ellipsoid, X, 1.5),
    case(ndimage.fourier_shift, X, 1.5),
]


def planted(x):
    """With its largest element a little off."""
    x, at = x.copy(), np.unravel_index(np.nanargmax(abs(x * 1.0)), x.shape)
    x[at] = x[at] * 1.0003 if x.dtype.kind in "fc" else x.dtype != bool and x[at] - 3
    return x


def wrong(function, args, keywords, spoil, has_float64=True):
    """The elements that are refused, of what `spoil` makes of the reference's result."""
    operation = operation_of(function)
    args, keywords = placed(np.copy, args, keywords)
    expected = operation.reference(*args, **keywords)
    named = operation.named(args, keywords)
    with clo.config_context(backend="numpy"):
        (verdict,) = judge(
            Outcome(
                operation.name, operation.reference, named, [spoil(expected)], [expected], True, has_float64
            )
        )
    return verdict.wrong


@pytest.mark.parametrize(("function", "args", "keywords"), [*ROUNDED, *EXACT])
@pytest.mark.one_in(2)
def test_a_right_result_passes_and_a_planted_element_fails(function, args, keywords, monkeypatch):
    args, keywords = placed(clo.asarray, args, keywords)
    assert_matches_reference(function, *args, **keywords)
    difference = trials.Trial._difference
    monkeypatch.setattr(
        trials.Trial, "_difference", lambda trial, found: difference(trial, [planted(*found)])
    )
    with pytest.raises(AssertionError, match=r"^ndimage\.\w+: 1 of \d+ elements differ") as failure:
        assert_matches_reference(function, *args, **keywords)
    assert "kernels: none" not in str(failure.value)


@pytest.mark.parametrize(("function", "args", "keywords"), ROUNDED)
def test_a_rounded_result_may_not_be_a_little_off(function, args, keywords):
    assert np.count_nonzero(wrong(function, args, keywords, planted)) == 1


@pytest.mark.parametrize(("function", "args", "keywords"), EXACT)
def test_an_exact_result_may_not_be_the_next_number(function, args, keywords):
    def following(x):
        return np.nextafter(x, np.inf) if x.dtype.kind == "f" else x ^ x.dtype.type(1)

    assert wrong(function, args, keywords, following).all()


@pytest.mark.parametrize(("by", "is_wrong"), [(1, True), (0, False), (-1, False), (-2, False), (-4, True)])
def test_each_axis_may_truncate_a_whole_sum_to_the_integer_below(by, is_wrong):
    refused = wrong(ndimage.gaussian_filter, (FLAT, 1), {}, lambda x: (x.astype(int) + by).astype(x.dtype))
    assert (refused == is_wrong).all()


@pytest.mark.parametrize(("found", "is_wrong"), [(0, False), (255, False), (1, True), (254, True)])
def test_an_integer_may_be_off_across_the_wrap(found, is_wrong):
    args = np.full(9, 128, np.uint8), [0.7, 0.6, 0.7]
    assert (wrong(ndimage.correlate1d, args, {}, lambda x: np.full_like(x, found)) == is_wrong).all()


def test_a_sum_far_from_an_integer_has_only_one_cast():
    assert wrong(ndimage.correlate1d, (FLAT, [0.1, 0.2]), {}, lambda x: x - 1).all()


def test_float64_work_has_its_own_precision():
    assert not wrong(ndimage.gaussian_filter, (abs(X), 1), {}, lambda x: x * (1 + 1e-6)).any()
    assert wrong(ndimage.gaussian_filter, (abs(X), 1), {"output": "f8"}, lambda x: x * (1 + 1e-12)).all()


def test_a_device_without_float64_may_sum_into_wide_integers_in_float32():
    call = ndimage.correlate1d, (FLAT, [1000.1, 2000.28]), {"output": "i4"}, lambda x: x + 1
    assert wrong(*call).all()
    assert not wrong(*call, has_float64=False).any()


def test_output_must_be_returned_and_nothing_around_it_written(monkeypatch):
    x, memory = clo.asarray(X), clo.zeros((7, 40), "f4")
    assert_matches_reference(ndimage.median_filter, x, 3, output=x)

    def straying(*args, **keywords):
        memory[6, 0] = 1
        return ndimage.median_filter(*args, **keywords)

    replace(monkeypatch, ndimage.median_filter, straying)
    with pytest.raises(AssertionError, match=r"the argument output: byte .* outside the view"):
        assert_matches_reference(ndimage.median_filter, x, 3, output=memory[:6])
    replace(monkeypatch, ndimage.median_filter, lambda *args, **kw: ndimage.median_filter(*args, **kw).copy())
    with pytest.raises(AssertionError, match="not the array that was given as output"):
        assert_matches_reference(ndimage.median_filter, x, 3, output=memory[:6])


def test_work_on_the_host_is_refused():
    with pytest.raises(TypeError, match=r"^assert_matches_reference: "):
        assert_matches_reference(ndimage.iterate_structure, [1, 1], 2)
    with pytest.raises(clo.UnsupportedError):
        assert_matches_reference(ndimage.generic_filter, X, np.ptp, 3)
