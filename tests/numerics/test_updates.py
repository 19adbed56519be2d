"""`ufunc.at` and `ufunc.reduceat`."""

import inspect

import numpy as np
import pytest
import scipy.special
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from numpy.testing import assert_allclose, assert_array_equal

import clarray_ops as clo
from clarray_ops.arguments.segments import LONGEST_ORDERED_RUN
from clarray_ops.testing import assert_matches_reference
from tests.api.functions.twins import OURS, Run, by_numpy, check, lines, on_device, refusals
from tests.api.support import counting
from tests.kernels.machines import forced

RNG = np.random.default_rng(0)
LONG = 3 * LONGEST_ORDERED_RUN


@pytest.fixture(params=["gpu", "cpu"])
def kind(request):
    with forced(request.param, None, small=False):
        yield request.param


def updated(ufunc, a, index, *values):
    """On the device, and by NumPy."""
    ours, theirs = clo.asarray(a), a.copy()
    ufunc.at(ours, index, *[clo.asarray(x) if isinstance(x, np.ndarray) else x for x in values])
    with np.errstate(all="ignore"):
        ufunc.at(theirs, index, *values)
    return ours.get(), theirs


@st.composite
def indices(draw, shape):
    size, entries = draw(st.sampled_from([(), (0,), (3,), (40,), (2, 20)])), []
    for n in shape[: draw(st.integers(0, len(shape)))]:
        listed = hnp.arrays(np.intp, size, elements=st.integers(-n, n - 1))
        entries.append(draw(listed | listed.map(clo.asarray) | st.slices(n) | st.integers(-n, n - 1)))
    return tuple(entries)


@pytest.mark.parametrize("kind", ["gpu", "cpu"])
@settings(max_examples=settings().max_examples // 2)
@given(data=st.data(), shape=hnp.array_shapes(max_dims=3, max_side=4))
def test_any_index_gives_numpys_bits(kind, data, shape):
    a, index = RNG.standard_normal(shape, "f4"), data.draw(indices(shape))
    on_host = tuple(x.get() if isinstance(x, clo.Array) else x for x in index)
    selected = np.shape(a[on_host])
    lengths = [data.draw(st.sampled_from([n, 1])) for n in selected[data.draw(st.integers(0, 1)) :]]
    values = np.asarray(RNG.standard_normal(lengths, "f4"))
    x = clo.asarray(a[::-1].T.copy()).T[::-1]
    with forced(kind, None, small=False):
        np.add.at(x, index, clo.asarray(values))
    np.add.at(a, on_host, values)
    assert x.get().tobytes() == a.tobytes()


@pytest.mark.parametrize(
    "line",
    lines("""
        xp.add.at(m, mask, 1)  xp.add.at(m, mask, m[mask])  xp.add.at(x, (1, mask[:, 0]), row)
        xp.add.at(x, (..., None, i), 2)  xp.add.at(scalar, (), 2)  xp.add.at(scalar, True, 2)
        xp.add.at(m, [], 1)  xp.add.at(empty, [1], 1)  xp.negative.at(stepped, ([0, 0, 1, 0], i))
        xp.add.at(v, [1, 2, 3], v[:3])  xp.add.at(m, slice(1, None), m[:-1])  xp.add.at(i, i, i)
        xp.add.at(small, [0, 0], 300)  xp.add.at(small, [1, 1], 1.6)  xp.less.at(ints, [0, 0], 1)
        xp.multiply.at(z, [0, 0], 1j)  xp.add.at(half, [2, 2], m[0])  xp.power.at(ints, [1, 1], 3)
        xp.add.reduceat(small, [0, 2])  xp.add.reduceat(m, [])  xp.add.reduceat(m, [3, 1, 1, 0], -1)
        xp.add.reduceat(v, mask[0], None)  xp.add.reduceat(empty, [1])  xp.add.reduceat(m, [2, 0, 1], out=m)
        xp.add.reduceat(m / 2, [0], dtype=int)  xp.add.reduceat(m, [0, 1, 2], out=ints)
        xp.divide.reduceat(small + 1, [1])  xp.gcd.reduceat(-ints, [2, 0])  xp.power.reduceat(-counts, [5])
    """),
)
@pytest.mark.one_in(2)
def test_it_is_numpys(line):
    check(line)


@refusals(
    IndexError="""
        xp.add.at(v, [0, 6], 1)  xp.add.at(m, (i, i - 4), 1)  xp.add.at(v, v, 1)  xp.add.at(v, mask, 1)
        xp.add.at(empty, [3], 1)  xp.add.reduceat(v, i)  xp.add.reduceat(v, [6])  xp.add.reduceat(row, i + 2)
    """,
    ValueError="""
        xp.add.at(v, [0])  xp.negative.at(v, [0], 1)  xp.divmod.at(v, [0], 1)  xp.add.at(m, 0, m[:1])
        xp.add.at(v, i, v)  xp.power.at(ints, [0], i)  xp.add.reduceat(v, 0)  xp.add.reduceat(m, [0], None)
        xp.negative.reduceat(v, [0])  xp.power.reduceat(i, [1])
    """,
    TypeError="""
        xp.bitwise_and.at(v, [0], 1)  xp.add.at([1], [0], 1)  xp.add.reduceat(scalar, [0])
        xp.add.reduceat(v, v)  xp.add.reduceat(v, huge)  xp.less.reduceat(v, [0])
        xp.ldexp.reduceat(i, [0])  xp.bitwise_or.at(huge, [0], 1)
    """,
    AxisError="xp.add.reduceat(v, [0], 1)",
)
def test_a_refusal_writes_nothing(line, error):
    with pytest.raises(error):
        by_numpy(line)
    run = Run(OURS, on_device)
    with pytest.raises(error, match=rf"^{line[3:].partition('(')[0]}: "):
        run(line)
    run.assert_untouched()


def test_a_read_only_array_is_refused():
    with pytest.raises(ValueError, match="read-only"):
        np.add.at(np.broadcast_to(clo.zeros(3), (2, 3)), 0, 1)


def test_the_longest_ordered_run_has_numpys_bits(kind):
    index = RNG.permutation(np.repeat([0, 2, 3], [LONGEST_ORDERED_RUN, 17, 1000]))
    assert_array_equal(*updated(np.add, np.ones(5, "f4"), index, RNG.standard_normal(index.size, "f4")))


@pytest.mark.parametrize(
    ("ufunc", "dtype", "of_values"),
    [
        (np.add, "f4", "f4"), (np.subtract, "f4", "f8"), (np.add, "u1", "i8"), (np.add, "i4", "f4"),
        (np.maximum, "i1", "i8"), (np.fmin, "f4", "f4"), (np.logical_xor, "f4", "i4"), (np.add, "c8", "c8"),
        (np.logaddexp, "f4", "f4"), (np.remainder, "i4", "i4"),
    ],
)  # fmt: skip
@pytest.mark.one_in(2)
def test_long_runs_on_a_gpu(ufunc, dtype, of_values):
    index = RNG.choice([0, 1, 3], LONG, p=[0.55, 0.05, 0.4])
    values = (RNG.standard_normal((LONG, 2)) * [20, 90]).astype(of_values)
    with forced("gpu", None, small=False):
        assert_matches_reference(ufunc.at, clo.ones((4, 2), dtype), index, clo.asarray(values))


def test_a_long_run_is_summed_accurately_and_repeats():
    index, values = clo.zeros(LONG, "i4"), clo.full(LONG, 0.1, "f4")
    totals = clo.zeros((2, 1), "f4")
    with forced("gpu", None, small=False):
        for total in totals:
            np.add.at(total, index, values)
    assert totals.get()[0] == totals.get()[1]
    assert_allclose(totals.get(), LONG * float(np.float32(0.1)), 1e-6)


def test_a_long_product_does_not_turn_a_zero_into_nan():
    with forced("gpu", None, small=False):
        found, _ = updated(np.multiply, np.zeros(1, "f4"), np.zeros(LONG, int), np.full(LONG, 9, "f4"))
    assert found == 0


def test_a_nan_reaches_only_its_own_result(kind):
    values, expected = np.ones(LONG, "f4"), [LONG // 2 - 5, np.nan]
    values[LONG // 2 - 5] = np.nan
    index = (np.arange(LONG) >= LONG // 2 - 5).astype(int)
    assert_array_equal(updated(np.add, np.zeros(2, "f4"), index, values)[0], expected)
    assert_array_equal(np.add.reduceat(clo.asarray(values), [0, LONG // 2 - 5]).get(), expected)


def test_uint64_does_not_pass_through_a_double():
    x = clo.asarray([2**63 + 1, 2**60 + 1], "u8")
    np.add.at(x, [0, 0], 1)
    np.maximum.at(x, [1, 1], 5)
    assert x.tolist() == [2**63 + 3, 2**60 + 1]


def test_a_python_number_needs_no_float64(kind):
    x = clo.ones(3, "f4")
    with forced(kind, None, float64=False):
        np.add.at(x, [0, 2] * 20, 0.25)
        assert_matches_reference(np.add.at, x.copy(), [0, 2] * 20, 0.1)
    assert x.tolist() == [6, 1, 6]


def test_its_cost_is_that_of_the_indices(kind):
    def work(length):
        plan = clo.explain(clo.add.at, clo.ArraySpec(length, "f4"), np.arange(99), np.ones(99, "f4"))
        return [(launch.kernel, launch.groups) for launch in plan.launches]

    assert work(10**8) == work(99)
    x = clo.zeros(99, "f4")
    with counting() as rise:
        np.add.at(x, np.arange(99)[::-1], x)
    assert rise["bytes_to_host"] == 0


def test_one_value_through_a_mask_does_not_wait():
    x = clo.arange(5, dtype="f4")
    with counting() as rise:
        np.add.at(x, x > 2, 1)
    assert (rise["bytes_to_host"], x.tolist()) == (0, [0, 1, 2, 4, 5])


def test_new_lengths_build_nothing(kind):
    def calls(n):
        index, values = clo.asarray(RNG.integers(0, 7, n)), clo.ones(n, "f4")
        np.add.at(clo.zeros(7 + n % 5, "f4"), index, values)
        np.add.reduceat(values, np.arange(0, n, 97))

    calls(40_001)
    with counting() as rise:
        calls(36_003)
    assert rise["builds"] == 0


def test_host_data_is_updated_where_it_lies():
    a = np.zeros(4)
    with clo.config_context(backend="auto"), counting() as rise:
        clo.add.at(a[::-1], [0, 0], 1)
    assert (a.tolist(), any(rise.values())) == ([0, 0, 0, 2], False)


def test_another_librarys_ufunc_takes_the_fallback():
    x = clo.zeros(2)
    with pytest.raises(clo.UnsupportedError, match="no kernel"):
        inspect.unwrap(scipy.special.j0).at(x, [1])


@pytest.mark.parametrize("kind", ["gpu", "cpu"])
@pytest.mark.parametrize(("ufunc", "dtype"), [(np.add, "f4"), (np.minimum, "i2"), (np.divide, "f4")])
@settings(max_examples=settings().max_examples // 4)
@given(data=st.data(), length=st.sampled_from([1, 33, 34, 200, 9000]), axis=st.integers(0, 2))
def test_any_segments(kind, ufunc, dtype, data, length, axis):
    a = np.moveaxis(RNG.uniform(-3, 3, (length, 3, 2)), 0, axis).astype(dtype, order="C")
    starts = data.draw(hnp.arrays(np.intp, st.integers(1, 9), elements=st.integers(0, length - 1)))
    with forced(kind, None, small=False):
        assert_matches_reference(ufunc.reduceat, clo.asarray(a)[::-1], starts, axis)


@pytest.mark.parametrize(("ufunc", "dtype"), [(np.add, "f2"), (np.multiply, "f4"), (np.hypot, "f4")])
@pytest.mark.one_in(2)
def test_long_segments_with_starts_on_the_device(kind, ufunc, dtype):
    a = clo.asarray(RNG.uniform(0.99, 1.01, 5000).astype(dtype))
    assert_matches_reference(ufunc.reduceat, a, clo.asarray([4000, 7, 9, 4321]))


def test_a_segment_of_negative_zeros_keeps_its_sign(kind):
    assert np.signbit(np.add.reduceat(clo.full(600, -0.0, "f4"), [0, 1, 3]).get()).all()


@pytest.mark.parametrize("backend", ["opencl", "numpy"])
def test_a_power_takes_every_exponent_of_a_segment(backend):
    with clo.config_context(backend=backend):
        found = np.power.reduceat(clo.asarray([2, 3, 2, 0.5, 7], "f4"), [0, 4])
    assert_allclose(found.get(), [8, 7], 1e-5)
