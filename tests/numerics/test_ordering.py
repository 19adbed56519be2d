"""Quantiles that skip NaNs, partitions, lexical order, sets and bins, against NumPy."""

import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import clarray_ops as clo
from clarray_ops.arguments.sorting import LONGEST_PICKED
from clarray_ops.primitives.sort.picks import network
from clarray_ops.testing import assert_matches_reference
from clarray_ops.testing.tolerances import judge
from clarray_ops.testing.tolerances.common import Outcome
from tests.api.functions.test_sorting import METHODS
from tests.api.functions.twins import NAN, check, check_refused, lines, refusals
from tests.api.support import assert_on_device, counting
from tests.kernels.machines import forced
from tests.kernels.strategies import lengths, shapes, views

INF, LONG = np.inf, LONGEST_PICKED + 9
SHORT_AND_LONG = pytest.mark.parametrize("length", [9, LONG])
fewer = settings(max_examples=settings().max_examples // 5)

CALLS = lines("""
    xp.nanmedian(nans, 1)  xp.nanmedian(nans)  xp.nanmedian(turned, (0, 2), keepdims=True)
    xp.nanmedian(nans, 0, row)  xp.nanmedian(ints, 0)  xp.nanmedian(scalar)  xp.nanmedian(nans, ())
    xp.nanquantile(nans, [0, 0.25, 1], 1)  xp.nanquantile(nans, 0.25, 0, row)
    xp.nanpercentile(x, [[50], [75]], 1, keepdims=True)  xp.nanquantile(nans, counts / 4, 0)
    xp.nanquantile(nans, [], 0)  xp.nanquantile(empty, [0.5, 1], 0)
    xp.partition(m, 1)[:, 1]  xp.partition(stepped, (0, -1), None)[[0, -1]]  xp.partition(nans, 2)[:, 2]
    xp.partition(m, i[:2], 0)  xp.partition(empty, 7)  xp.argpartition(scalar, 0)  v.argpartition(range(6))
    stepped.partition([0, 1], 0)
    xp.lexsort(ii)  xp.lexsort((m, ii, mask), 0)  xp.lexsort((nans,))  xp.lexsort(x // 9, 0)  xp.lexsort(v)
    xp.lexsort(empty)  np.lexsort((i, [1, 1, 0, 0]))
    xp.intersect1d(x, v, return_indices=True)  xp.intersect1d(v, m, True, True)  xp.intersect1d(nans, nans)
    xp.intersect1d(empty, empty, return_indices=True)  np.intersect1d([2, 9, 2], i)
    xp.union1d(nans, i)  xp.union1d(scalar, empty)  xp.union1d(v, 0.1)
    xp.setdiff1d(nans, v)  xp.setdiff1d(m, v, True)
    xp.setdiff1d(v, empty)  np.setdiff1d([7, 2, 5], i)  xp.setxor1d(nans, nans)  xp.setxor1d(v, m, True)
    xp.setxor1d(empty, empty)  xp.setxor1d(scalar, 0, True)
    xp.digitize(nans, [1, 2, 2, 5])  xp.digitize(nans, [5, 2, 2, 1], True)  xp.digitize(m, xp.sort(v)[::-1])
    xp.digitize(scalar, [])  xp.digitize(empty, [1])  xp.digitize(small, [-1, 2.5, 3, 300], True)
    xp.digitize(nans, [1, 3, np.nan])  np.digitize(2, xp.sort(v))
    xp.histogramdd(m.T, 2)  xp.histogramdd(v, [xp.sort(v)], weights=v)  xp.histogramdd(empty.T, 2)
    xp.histogramdd(nans.T, (2, 1, 3), [(0, 4)] * 3)  xp.histogramdd(v, [[1]])  np.histogramdd([i, m[0]], 2)
    xp.histogram2d(v, counts, (2, [0, 1, 3, 3]))  xp.histogram2d(v, v * 0, 2, density=True)
""")


@pytest.mark.parametrize("line", CALLS)
@pytest.mark.one_in(3)
@pytest.mark.filterwarnings("ignore:Mean of empty")
def test_as_numpy(line):
    check(line, ulps=2)


@refusals(
    AxisError="xp.nanmedian(m, 2)  xp.partition(scalar, 0)  xp.argpartition(m, 0, 2)  xp.lexsort(m, 1)",
    ValueError="""
        xp.nanquantile(m, 1.5)  xp.nanpercentile(m, 50, method='best')  xp.nanmedian(m, 1, row)
        xp.partition(m, 4)  xp.argpartition(m, [0, -5])  xp.partition(m, True)  xp.partition(m, ii)
        xp.partition(m, 1, kind='quick')  xp.partition(m, 1, order='f0')  xp.lexsort((m, v))
        xp.digitize(m, [1, 3, 2])  xp.digitize(m, i)  xp.digitize(m, m)  xp.digitize(m, 1)
        xp.histogram2d(v, i)  xp.histogram2d(m, m)  xp.histogram2d(v, v, [3])  xp.histogram2d(v, v, [1, 3, 2])
        xp.histogramdd(x)  xp.histogramdd(nans)  xp.histogramdd(m, 0)  xp.histogramdd(v, [i])
        xp.histogramdd(v, 2, [(1, 0)])  xp.histogramdd(m, 2, [(0, 1)])  xp.histogramdd(v, weights=i)
    """,
    TypeError="""
        xp.nanquantile(z, 0.5)  xp.partition(m, 1.0)  xp.partition(m, [])  xp.lexsort(())  xp.lexsort(scalar)
        xp.digitize(z, [1])  xp.digitize(m, [1j])  xp.histogram2d(scalar, scalar)  xp.histogramdd(v, 2.5)
        xp.histogramdd(i, weights=z[0])
    """,
)
def test_refusals(line, error):
    check_refused(line, error)


def holed(shape, dtype="f8"):
    """The columns have ever more NaNs, from none to nothing else."""
    rng = np.random.default_rng(shape[0])
    x = rng.normal(size=shape).astype(dtype)
    x[rng.random(shape) < np.linspace(0, 1, shape[1])] = NAN
    return x


def quietly(function, *args, **keywords):
    with warnings.catch_warnings(action="ignore"):
        return function(*args, **keywords)


@pytest.mark.parametrize("method", METHODS)
@SHORT_AND_LONG
@pytest.mark.one_in(3)
def test_every_method_is_numpys_for_each_count(method, length):
    x, shares = holed((length, 40)), np.append(np.arange(21) / 20, [0.001, 1 / 3, 0.07])
    expected = quietly(np.nanquantile, x, shares, 0, method=method)
    assert_on_device(np.nanquantile(clo.asarray(x), shares, 0, method=method), expected)


@pytest.mark.parametrize("kind", ["gpu", "cpu"])
@pytest.mark.parametrize(
    ("dtype", "changes"),
    [
        *((dtype, {}) for dtype in ("f4", "f8", "f2", "?", "i1", "u2", "i4", "u8")),
        ("f4", {"wide_indices": True}),
    ],
    ids=str,
)
@pytest.mark.one_in(3)
@fewer
@given(data=st.data())
def test_short_lines_in_any_view(kind, dtype, changes, data):
    shape = list(data.draw(shapes(ranks=[0, 1, 2], size=70)))
    axis = data.draw(st.integers(0, len(shape)))
    shape.insert(axis, data.draw(lengths(1, 16 if kind == "gpu" else LONGEST_PICKED)))
    x = data.draw(views(shape, dtype)).device
    function = data.draw(st.sampled_from([np.quantile, np.nanquantile]))
    with forced(kind, None, **changes):
        assert_matches_reference(function, x, [0, 0.3, 0.5, 1], axis, method="nearest")


@pytest.mark.parametrize("length", [17, 33, LONGEST_PICKED])
@pytest.mark.one_in(3)
def test_a_gpus_longer_networks(length):
    x = holed((length, 50), "f4")
    with forced("gpu", None):
        assert_on_device(np.nanmedian(clo.asarray(x), 0), quietly(np.nanmedian, x, 0))


def test_the_network_sorts_every_length():
    for length in range(1, LONGEST_PICKED + 1):
        every = np.arange(2 ** min(length, 14)) >> np.arange(length)[:, None] & 1  # these prove a network
        keys = every if length <= 14 else np.random.default_rng(length).random((length, 300))
        expected = np.sort(keys, 0)
        for a, b in network(length):
            keys[a], keys[b] = np.minimum(keys[a], keys[b]), np.maximum(keys[a], keys[b])
        assert_array_equal(keys, expected)


@SHORT_AND_LONG
def test_infinite_and_vast_neighbours_are_mended(length):
    most, x = np.finfo("f8").max, np.full((4, length), NAN)
    x[:, 1:4] = [[7, INF, 1], [most, NAN, most], [-most, most, NAN], [NAN, INF, -INF]]
    for backend in ("opencl", "numpy"):
        with clo.config_context(backend=backend):
            assert_on_device(np.nanmedian(clo.asarray(x), 1), [7, most, 0, NAN])
            assert_on_device(
                np.nanpercentile(clo.asarray(x), [50, 100], 1), [[7, most, 0, NAN], [INF, most, most, INF]]
            )
    assert_matches_reference(np.nanmedian, clo.asarray(x), 1)
    assert_matches_reference(np.nanquantile, clo.asarray(x), [0.5, 0.75, 1], 1)


def test_the_axes_of_q_come_first_where_numpy_mixes_them_up():
    x, q = holed((4, 6)).reshape(2, 3, 4), [[0.5], [0.75]]
    assert np.nanquantile(clo.asarray(x), q, (0, 2)).shape == np.quantile(x, q, (0, 2)).shape


def test_a_complex_number_with_one_nan_is_skipped():
    z = np.array([[1 + 2j, complex(0, NAN), 3 + 8j], [complex(NAN, 0), 5j, complex(9, NAN)]], "c8")
    assert_on_device(np.nanmedian(clo.asarray(z), 1), np.nanmedian(z, 1))


@SHORT_AND_LONG
def test_nothing_waits_and_new_sizes_build_nothing(length):
    for turn in range(4):
        x = clo.asarray(holed((length + turn, 301 + 2 * turn), "f4"))
        with counting() as rise:
            np.nanmedian(x, 0), np.nanquantile(x, 0.1 + turn / 7, 0)
        assert rise["bytes_to_host"] == 0
    assert rise["builds"] == 0


@SHORT_AND_LONG
def test_float32_stays_on_a_device_without_float64(length):
    x = clo.asarray(holed((length, 5), "f4"))
    with forced("cpu", None, small=False, float64=False):
        assert_matches_reference(np.nanmedian, x, 0)
        assert_matches_reference(np.nanpercentile, x, 30, 0)
        assert_matches_reference(np.digitize, x, [-0.1, 0.3])


@pytest.mark.parametrize("function", [np.partition, np.argpartition])
def test_a_partition_is_judged_by_its_property(function):
    x, kth = holed((400, 3), "f4"), [7, -200]
    assert_matches_reference(function, clo.asarray(x), kth, 0)

    def is_wrong(found):
        named = {"a": x, "kth": kth, "axis": 0}
        return judge(Outcome(function.__name__, function, named, [found], [found], True))[0].wrong.any()

    right = function(x, kth, 0)
    assert not is_wrong(right)
    assert not is_wrong(right[[1, 0, *range(2, 400)]])
    assert is_wrong(right[[8, *range(1, 8), 0, *range(9, 400)]])
    assert is_wrong(right[[1, *range(1, 400)]])


def test_a_read_only_view_is_not_partitioned_in_place():
    with pytest.raises(ValueError, match=r"^partition: the array is read-only"):
        clo.broadcast_to(clo.arange(3), (1, 3)).partition(1)


def test_keys_keep_their_own_dtypes():
    keys = np.array([0.5, NAN, -0.0, 0.0], "f4"), 2**62 + np.array([1, 0, 0, 0])
    assert np.lexsort(tuple(map(clo.asarray, keys))).tolist() == [2, 3, 1, 0]


@fewer
@given(data=st.data())
def test_sets(data):
    pair = [data.draw(views([data.draw(lengths(0, 60))], "f4")) for _ in range(2)]
    one, other = pair[0].device, clo.concatenate([pair[1].device, pair[0].device[::3]])
    for function in (np.intersect1d, np.union1d, np.setdiff1d, np.setxor1d):
        assert_matches_reference(function, one, other)
    assert_matches_reference(np.intersect1d, one, other, return_indices=True)


def test_signed_and_unsigned_members_are_compared_exactly():
    signed, unsigned = clo.asarray([-1, 2**62 + 1, 2**62]), clo.asarray([2**64 - 1, 2**62], "u8")
    assert [x.tolist() for x in np.intersect1d(signed, unsigned, return_indices=True)] == [[2**62], [2], [1]]
    assert np.setxor1d(signed, unsigned).tolist() == [-1, 2**62, 2**64]
    assert np.setdiff1d(signed, unsigned).tolist() == [-1, 2**62 + 1]
    for function in (np.intersect1d, np.setdiff1d, np.setxor1d):
        assert_matches_reference(function, unsigned, signed)


def test_integers_that_become_one_float_are_not_a_common_member():
    assert np.intersect1d(clo.asarray([2**60, 2**60 + 1]), [1.0]).size == 0


@pytest.mark.parametrize("right", [False, True])
@pytest.mark.parametrize("dtype", ["f4", "f2", "u1", "?"])
@pytest.mark.one_in(3)
def test_values_beside_edges_of_a_wider_dtype(dtype, right):
    edges = np.array([-INF, -1e300, -1, 0, 1e-60, 0.1, 1, 1.5, 255, 65504, 1e300, INF])
    near = quietly(np.append(edges, NAN).astype, dtype)
    x = np.append(near, quietly(np.nextafter, near, np.array([[-INF], [INF]], "f2")))
    x = quietly(x.astype, dtype)
    for bins in (edges, edges[::-1]):
        assert_on_device(np.digitize(clo.asarray(x), bins, right), np.digitize(x, bins, right))


@pytest.mark.parametrize("place", [np.asarray, clo.asarray])
def test_long_integers_find_their_bins_exactly(place):
    signed, unsigned = np.array([-1, 2**62, 2**62 + 2]), np.array([2**62 + 1, 2**62 + 2, 2**64 - 1], "u8")
    assert np.digitize(clo.asarray(signed[1:] + 1), place(signed[:0:-1])).tolist() == [1, 0]
    assert np.digitize(clo.asarray(unsigned), place(signed), True).tolist() == [2, 2, 3]
    assert np.digitize(clo.asarray(signed), place(unsigned)).tolist() == [0, 0, 2]
    assert_matches_reference(np.digitize, clo.asarray(signed), place(unsigned[::-1]))


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("limits", [None, [(0.1, 0.8), (0, 0.3)]])
@pytest.mark.one_in(3)
def test_samples_on_the_edges_count_as_in_numpy(dtype, limits):
    x, y = (np.random.default_rng(0).integers(0, 71, (2, 3000)) / 70).astype(dtype)
    found = np.histogram2d(clo.asarray(x), y, (7, 10), limits)
    for ours, theirs in zip(found, np.histogram2d(x, y, (7, 10), limits), strict=True):
        assert_on_device(ours, theirs)


def test_weights_and_densities():
    rng = np.random.default_rng(0)
    sample, weights = rng.normal(size=(500, 3)), rng.normal(size=500)
    sample[0, 1], sample[1, 2], weights[:2] = NAN, INF, (INF, NAN)  # which reach no cell
    keywords = {"bins": (3, [-1, 0, 0.5, 2], 2), "range": [(-2, 2)] * 3, "weights": weights}
    for density in (False, True):
        assert_matches_reference(np.histogramdd, clo.asarray(sample), **keywords, density=density)
    found = np.histogramdd(clo.asarray(sample), **keywords)[0]
    assert_allclose(found.get(), np.histogramdd(sample, **keywords)[0], rtol=1e-12)


@pytest.mark.parametrize(
    "convert", [list, np.array, lambda x: np.array(x, "M8[Y]"), lambda x: np.array(x, "O")]
)
def test_lexsort_ranks_text_and_dates_on_the_host(convert):
    ties, years = np.array([1, 1, 0, 0]), ["2001", "1999", "2001", "NaT"]
    for turn in range(4):
        key = convert(years[turn:] + years[:turn])
        assert_array_equal(np.lexsort((clo.asarray(ties), key)).get(), np.lexsort((ties, key)))
