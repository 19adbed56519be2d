"""The measurements: against SciPy, under the plans for both kinds of device, and where SciPy falls short."""

import math

import numpy as np
import pytest
import scipy.ndimage
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import clarray_ops as clo
from clarray_ops import ndimage
from clarray_ops.testing import assert_matches_reference
from tests.api.support import counting
from tests.kernels.machines import forced
from tests.kernels.strategies import shapes, views
from tests.ndimage.labelled import SUMS, as_lists, patches

KINDS = pytest.mark.parametrize("kind", ["gpu", "cpu"])
EXTREMES = ["minimum", "maximum", "minimum_position", "maximum_position", "extrema"]
fewer = settings(max_examples=max(settings().max_examples // 5, 2))
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.mark.parametrize("backend", ["opencl", "numpy"])
@pytest.mark.parametrize("name", [*SUMS, *EXTREMES, "median"])
@fewer
@given(
    seed=st.integers(0, 99),
    index=st.sampled_from([None, 2, [3, 1, 1, 90, -4, 0], range(1, 9), np.arange(300), [2.5, 1.0]]),
    has_labels=st.sampled_from([True, True, True, False]),
)
def test_as_scipy(name, backend, seed, index, has_labels):
    """The values differ, since SciPy breaks ties by an unstable sort."""
    labels = patches((9, 14), 6, seed) if has_labels else None
    data = np.random.default_rng(seed).permutation(9 * 14).reshape(9, 14).astype("f4")
    if has_labels:
        labels[0, 0] = 2
    expected = getattr(scipy.ndimage, name)(data, labels, index)
    with clo.config_context(backend=backend):
        found = getattr(ndimage, name)(data, labels, index)
    for ours in found, getattr(clo.reference.ndimage, name)(data, labels, index):
        assert type(ours) is type(expected[()] if isinstance(expected, np.ndarray) else expected)
        for a, b in zip(*[x if name == "extrema" else [x] for x in (ours, expected)], strict=True):
            assert_allclose(a, b, rtol=1e-6 if np.ndim(index) == 0 or labels is None else 1e-13, strict=True)


@KINDS
@pytest.mark.parametrize(
    ("name", "dtype", "label_dtype"),
    [
        ("mean", "f4", "i4"), ("variance", "f8", "u1"), ("standard_deviation", "i8", "i2"),
        ("center_of_mass", "u2", "i8"), ("extrema", "f2", "f4"), ("extrema", "u8", "?"),
        ("sum", "i4", "u8"), ("minimum", "f8", "i1"), ("maximum_position", "i1", "f2"),
        ("median", "f4", "i2"), ("variance", "f4", "f8"), ("extrema", "?", "u2"),
    ],
)  # fmt: skip
@pytest.mark.one_in(3)
@fewer
@given(data=st.data())
def test_any_view(kind, name, dtype, label_dtype, data):
    shape = data.draw(shapes().filter(lambda shape: shape and 0 not in shape))
    own = [data.draw(st.sampled_from([n, n, n, 1])) for n in shape]
    values, labels = data.draw(views(shape, dtype)), data.draw(views(own, label_dtype, styles=["ties"]))
    index = np.array([*labels.host.ravel()[:9], 0, 1, 2]).astype(label_dtype)
    with forced(kind, None):
        assert_matches_reference(getattr(ndimage, name), values.device, labels.device, clo.asarray(index))


@KINDS
@pytest.mark.parametrize("shape", [(3001,), (3, 700), (41, 67), (7, 9, 24), (300, 2)], ids=str)
@pytest.mark.parametrize("wide", [False, True])
@pytest.mark.one_in(2)
def test_each_way_to_walk(kind, shape, wide):
    labels, data = patches(shape, 40), np.random.default_rng(0).integers(-9, 9, shape).astype("f4")
    with forced(kind, None, wide_indices=wide):
        for function in ndimage.center_of_mass, ndimage.extrema:
            assert_matches_reference(function, clo.asarray(data), clo.asarray(labels), range(44))


@KINDS
@pytest.mark.parametrize(("dtype", "reach"), [("f4", 120), ("f8", 1000)])
def test_each_label_has_its_own_scale_and_its_own_nans(kind, dtype, reach):
    rng, labels = np.random.default_rng(0), patches((40, 52), 30)
    data = np.ldexp(rng.normal(size=labels.shape), np.linspace(-reach, reach, 31).astype(int)[labels]).astype(
        dtype
    )
    data[labels == 0] = np.nan
    data[0, :5], labels[0, :5] = [np.nan, np.inf, -np.inf, np.inf, -np.inf], [31, 32, 33, 34, 34]
    with forced(kind, None):
        sums = [ndimage.sum_labels(clo.asarray(data), labels, range(1, 35)).get() for _ in range(3)]
    assert len({x.tobytes() for x in sums}) == 1
    assert_array_equal(sums[0][30:], [np.nan, np.inf, -np.inf, np.nan])
    for label, found in enumerate(sums[0][:30], 1):
        own = data[labels == label].astype(float)
        assert abs(found - math.fsum(own)) <= own.size * 2**-53 * abs(own).sum()


@KINDS
def test_64_bit_integers_keep_their_bits(kind):
    data = clo.asarray(np.array([2**62 + 1, -(2**62), 2**60 + 5, 2**60 + 1, 2**60 + 3]))
    labels, index = np.array([1, 1, 2, 2, 2]) + 2**62, [2**62 + 1, 2**62 + 2, 2**62]
    with forced(kind, None):
        assert ndimage.sum_labels(data, labels, index).tolist() == [1, float(3 * 2**60), 0]
        assert ndimage.variance(data, labels, index).tolist()[1] == 8 / 3
        assert ndimage.minimum(data, labels, index).tolist() == [-(2**62), 2**60 + 1, 0]
        assert ndimage.median(data, labels, index).tolist()[0] == 0.5


def test_an_index_of_another_dtype_asks_only_for_equal_labels():
    labels = clo.asarray(np.array([255, 1, 0, 1], "u1"))
    assert ndimage.sum(np.ones(4, "f4"), labels, [-1, 255, 257, 256, 1]).tolist() == [0, 1, 0, 0, 2]


@KINDS
def test_labels_that_share_their_low_bits(kind):
    labels = patches((30, 40), 200).astype("i8") << 40
    with forced(kind, None):
        assert_matches_reference(ndimage.mean, clo.asarray(labels.astype("f4")), labels, np.unique(labels))


def test_nans_and_ties_among_extremes():
    data, labels = clo.asarray(np.array([7, np.nan, 2, 5, 5, -0.0, 0.0], "f4")), [1, 1, 1, 2, 2, 3, 3]
    found = as_lists(ndimage.extrema(data, labels, [1, 2, 3]))
    np.testing.assert_equal(found, [[2, 5, 0], [np.nan, 5, 0], [[2], [3], [5]], [[1], [3], [5]]])
    np.testing.assert_equal(as_lists(ndimage.extrema(data, labels, 1)), [np.nan, np.nan, [1], [1]])


@pytest.mark.parametrize("name", ["sum", "mean", "variance", "standard_deviation"])
def test_one_region_may_be_complex(name):
    data, labels = np.array([1 + 2j, 5, -3j, 9]), [1, 1, 1, 0]
    found = getattr(ndimage, name)(clo.asarray(data), labels).get()
    assert_allclose(found, getattr(scipy.ndimage, name)(data, labels), strict=True)


def test_results_that_need_no_value_do_not_wait_or_need_float64():
    data, labels = clo.asarray(np.arange(6, dtype="f4")), clo.asarray([1, 1, 2, 2, 0, 2])
    with forced("gpu", None, float64=False), counting() as rise:
        found = ndimage.maximum(data, labels, labels[:3]), ndimage.histogram(data, 0, 5, 2, labels)
        found += ndimage.median(data, labels, [2]), ndimage.sum(data, labels)
    assert rise["bytes_to_host"] == rise["fallbacks"] == 0
    assert as_lists(found) == [[1, 1, 5], [3, 2], [3], 11]


@KINDS
@fewer
@given(shape=shapes().filter(lambda shape: 0 not in shape), seed=st.integers(0, 99), most=st.integers(0, 9))
def test_find_objects(kind, shape, seed, most):
    labels = patches(shape, 12, seed) - 1
    with forced(kind, None):
        assert ndimage.find_objects(clo.asarray(labels), most) == scipy.ndimage.find_objects(labels, most)


def test_few_objects_with_high_labels():
    labels = patches((20, 30), 9) * 7001
    assert ndimage.find_objects(clo.asarray(labels)) == scipy.ndimage.find_objects(labels)
    with pytest.raises(ValueError, match="over the limit"):
        ndimage.find_objects(clo.asarray([2**40]))


@fewer
@given(shape=shapes(), seed=st.integers(0, 99), ignored=st.sampled_from([None, 0, -2]))
def test_value_indices(shape, seed, ignored):
    data = np.asarray(patches(shape, 5, seed) - 2)
    expected = scipy.ndimage.value_indices(data, ignore_value=ignored)
    found = ndimage.value_indices(clo.asarray(data), ignore_value=ignored)
    assert (list(found), as_lists(list(found.values()))) == (
        list(expected),
        as_lists(list(expected.values())),
    )


@pytest.mark.parametrize("dtype", ["f4", "u1"])
@pytest.mark.parametrize("index", [None, 3, 77, [5, 77, 1, 5], [1, 2, 3]], ids=str)
@pytest.mark.parametrize("bins", [(0.1, 0.7, 6), (-3, 300, 7), (1, 1, 2), (-9, -4, 2)], ids=str)
def test_histogram(dtype, index, bins):
    labels, data = patches((9, 14), 6), (np.arange(9 * 14).reshape(9, 14) % 23 / 10).astype(dtype)
    expected = as_lists(scipy.ndimage.histogram(data.astype(float), *bins, labels, index))
    assert as_lists(ndimage.histogram(clo.asarray(data), *bins, labels, index)) == expected
    assert as_lists(clo.reference.ndimage.histogram(data, *bins, labels, index)) == expected


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ("mean(x, [1, 2], [1])", ValueError), ("mean(x[:0], x[:0], [1])", ValueError),
        ("minimum(x, x, 9)", ValueError), ("maximum_position(x[:0])", ValueError),
        ("sum(x * 1j, x, [1])", TypeError),
        ("center_of_mass(x[0])", IndexError), ("histogram(x, 5, 0, 2)", ValueError),
        ("histogram(x, 0, 5, 2, None, [1])", ValueError), ("histogram(x, 0, 5, 2, x, [1.5])", ValueError),
        ("find_objects(x * 1.0)", TypeError), ("find_objects(x[:0])", ValueError),
        ("value_indices(x > 0)", ValueError),
    ],
)  # fmt: skip
def test_it_refuses_what_scipy_does(line, error):
    for module, place in (
        (scipy.ndimage, np.asarray),
        (clo.reference.ndimage, np.asarray),
        (ndimage, clo.asarray),
    ):
        with pytest.raises(error):
            eval(f"module.{line}", {"module": module, "x": place([1, 2, 3])})
