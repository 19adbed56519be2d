"""Both plans of the distance transforms against SciPy and scikit-image, on any view."""

import numpy as np
import pytest
import scipy.ndimage
import skimage.segmentation
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import clarray_ops as clo
from clarray_ops import ndimage
from tests.kernels.machines import H100, forced, planned_for
from tests.ndimage.sites import masks, spacings

KINDS = pytest.mark.parametrize("kind", ["gpu", "cpu"])
fewer = settings(max_examples=settings().max_examples // 2)


def placed(data, values):
    """Contiguous, or permuted with gaps and reversed axes. Making it takes no kernel."""
    if data.draw(st.booleans()):
        return clo.asarray(values)
    order = data.draw(st.permutations(range(values.ndim)))
    steps = tuple(slice(None, None, data.draw(st.sampled_from([1, -1, 2]))) for _ in order)
    base = np.ones([values.shape[k] * abs(x.step) for k, x in zip(order, steps, strict=True)], values.dtype)
    base[steps] = values.transpose(order)
    return clo.asarray(base)[steps].transpose(np.argsort(order).tolist())


def check_results(data, function, mask, *args):
    """Each is returned, or written to an array."""
    expected = getattr(scipy.ndimage, function.__name__)(mask, *args, return_indices=True)
    wanted = data.draw(st.sampled_from([["distances"], ["distances", "indices"], ["indices"]]))
    expected = {key: x for key, x in zip(["distances", "indices"], expected, strict=True) if key in wanted}
    outs = {key: clo.asarray(0 * x + 9) for key, x in expected.items() if data.draw(st.booleans())}
    flags = "distances" in wanted, "indices" in wanted
    found = function(placed(data, mask), *args, *flags, **outs)
    returned = list(found) if isinstance(found, tuple) else [] if found is None else [found]
    for key, values in expected.items():
        assert_array_equal((outs[key] if key in outs else returned.pop(0)).get(), values, strict=True)
    assert not returned


@KINDS
@pytest.mark.parametrize("is_sampled", [False, True])
@pytest.mark.one_in(2)
@fewer
@given(data=st.data(), mask=masks())
def test_euclidean(kind, is_sampled, data, mask):
    with forced(kind, None):
        sampling = data.draw(spacings(mask.ndim)) if is_sampled else None
        check_results(data, ndimage.distance_transform_edt, mask, sampling)


@KINDS
@pytest.mark.parametrize("metric", ["taxicab", "chessboard", "any"])
@pytest.mark.one_in(2)
@fewer
@given(data=st.data(), mask=masks(most=2000))
def test_chamfers(kind, metric, data, mask):
    if metric == "any":
        metric = np.random.default_rng(data.draw(st.integers(0, 999))).random((3,) * mask.ndim) < 0.6
    with forced(kind, None):
        check_results(data, ndimage.distance_transform_cdt, mask, metric)


@KINDS
@fewer
@given(data=st.data(), mask=masks(), distance=st.sampled_from([-1, 0, 1, 2**0.5, 2.5, 5, 40, np.inf, np.nan]))
def test_expanded_labels(kind, data, mask, distance):
    labels = np.arange(1, mask.size + 1, dtype=np.int32).reshape(mask.shape) * ~mask
    spacing = data.draw(spacings(mask.ndim))
    with forced(kind, None):
        found = clo.segmentation.expand_labels(placed(data, labels), distance, spacing)
    assert_array_equal(
        found.get(), skimage.segmentation.expand_labels(labels, distance, spacing), strict=True
    )


@pytest.mark.parametrize("changes", [{"max_group_size": 1}, {"local_bytes": 2**14, "small": False}])
@pytest.mark.one_in(2)
@fewer
@given(mask=masks(), sampling=st.sampled_from([(0.29, 0.26, 0.26, 1.1), (3e-25, 1e-25, 7e-25, 2e-25)]))
def test_float32_on_a_small_device_without_float64(changes, mask, sampling):
    sampling = sampling[: mask.ndim]
    with forced("gpu", None, float64=False, **changes):
        found = ndimage.distance_transform_edt(clo.asarray(mask), sampling, dtype=np.float32).get()
    assert found.dtype == np.float32
    assert_allclose(found, scipy.ndimage.distance_transform_edt(mask, sampling), 8 * np.finfo("f4").eps)


@pytest.mark.parametrize("shape", [(10**7,), (3, 10**6), (10**6, 3), (2, 2**20, 2)])
def test_long_lines_are_shared_out(shape):
    with planned_for(H100):
        plan = clo.explain(ndimage.distance_transform_edt, clo.ArraySpec(shape, bool))
    painters = [x.groups * x.group_size for x in plan.launches if x.kernel == "distance/paint"]
    assert min(painters) >= np.prod(shape) / 32
    assert len(plan.launches) < 16
