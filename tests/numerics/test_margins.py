"""The modes of `pad` that compute their margins."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

import clarray_ops as clo
from clarray_ops.testing import assert_matches_reference
from clarray_ops.testing.memory import Snapshot
from clarray_ops.testing.operations import operation_of
from clarray_ops.testing.trials import Trial
from tests.api.functions.twins import check, check_refused, lines, refusals
from tests.api.fusion.support import assert_same_array
from tests.api.support import counting
from tests.kernels.machines import forced

COMPUTED = ["linear_ramp", "maximum", "mean", "median", "minimum", "reflect", "symmetric"]


def options(mode, ndim):
    if mode in ("reflect", "symmetric"):
        return st.just({"reflect_type": "odd"})
    name, least = ("end_values", 0) if mode == "linear_ramp" else ("stat_length", 1)
    shapes = st.sampled_from([(), (2,), (ndim, 1), (ndim, 2)])
    return st.fixed_dictionaries({}, optional={name: hnp.arrays(int, shapes, elements=st.integers(least, 6))})


@pytest.mark.parametrize("mode", COMPUTED)
@settings(max_examples=settings().max_examples // 2)
@given(
    data=st.data(),
    dtype=st.sampled_from(["?", "u1", "i8", "f2", "f4", "c8"]),
    shape=hnp.array_shapes(max_dims=3, max_side=4),
)
def test_the_steps_are_numpys(mode, dtype, data, shape):
    """By NumPy's ufuncs, which takes no builds."""
    a = data.draw(hnp.arrays(dtype, shape))
    if a.dtype.kind in "fc":  # NumPy's own sums overflow near the ends of the range
        a = np.where((abs(a.real) < 1e3) & (abs(a.imag) < 1e3), a, 1).astype(dtype)
    widths = data.draw(hnp.arrays(int, (a.ndim, 2), elements=st.integers(0, 11)))
    args, keywords = (a, widths, mode), data.draw(options(mode, a.ndim))
    before = {id(x): Snapshot.of(x) for x in (a, widths, *keywords.values()) if isinstance(x, np.ndarray)}
    with clo.config_context(backend="numpy"):
        result = clo.pad(*args, **keywords)
    assert Trial(operation_of(np.pad), args, keywords, before, result).complaint() is None


@pytest.mark.parametrize(
    "line",
    lines("""
        xp.pad(stepped, (2, 3), 'linear_ramp', end_values=(5, -1.5))  xp.pad(small, 7, 'linear_ramp')
        xp.pad(m, (1, 2), 'maximum', stat_length=((1, 2), (9, 3)))  xp.pad(nans, 1, 'minimum')
        xp.pad(ints, 2, 'mean')  xp.pad(small, (0, 1), 'median', stat_length=2.4)  xp.pad(nans, 1, 'median')
        xp.pad(v / 3, (40, 7), 'reflect', reflect_type='odd')
        xp.pad(m[:1], 5, 'symmetric', reflect_type='odd')
        xp.pad(empty, ((1, 1), (0, 0)), 'mean')  xp.pad(scalar, 1, 'median')
        xp.pad(v, 1, 'mean', stat_length=0)
    """),
)
@pytest.mark.one_in(2)
@pytest.mark.filterwarnings("ignore:Mean of empty slice")
def test_it_is_numpys_on_the_device(line):
    check(line)


@refusals(
    ValueError="""
        xp.pad(v, 0, 'maximum', stat_length=0)  xp.pad(v, 1, 'mean', stat_length=-1)
        xp.pad(empty, 1, 'median')
        xp.pad(v, 1, 'mean', end_values=1)  xp.pad(m, 1, 'linear_ramp', end_values=(1, 2, 3))
    """,
    TypeError="xp.pad(ints, 1, 'linear_ramp', end_values=1j)  xp.pad(v, 1, 'mean', stat_length='a')",
)
def test_refusals(line, error):
    check_refused(line, error)


def test_a_fortran_array_stays_one():
    assert np.pad(clo.ones((3, 4), "f4").T, 1, "maximum").flags.f_contiguous


def test_wide_integers_do_not_pass_through_a_double():
    x = clo.asarray([2**64 - 1, 2**64 - 4], "u8")
    assert np.pad(x, (1, 0), "mean").tolist() == [2**64 - 2, 2**64 - 1, 2**64 - 4]


@pytest.mark.parametrize("mode", ["linear_ramp", "mean"])
def test_bytes_need_no_float64_and_no_wait(mode):
    x = clo.asarray([[3, 200], [8, 15]], "u1")
    with forced("cpu", None, small=False, float64=False):
        with counting() as rise:
            np.pad(x, 3, mode)
        assert_matches_reference(np.pad, x, 3, mode)
    assert rise["bytes_to_host"] == 0


def test_it_is_the_same_under_fuse_and_explain():
    def function(x):
        return np.pad(x + 1, 9, "reflect", reflect_type="odd") * 2

    x = clo.asarray([1, 5, 2], "f4")
    assert_same_array(clo.fuse(function)(x), function(x))
    assert clo.explain(clo.pad, clo.ArraySpec((3, 4), "u1"), 2, "median").shape == (7, 8)


def test_a_function_takes_the_fallback():
    with pytest.raises(clo.UnsupportedError, match="padding by a function"):
        np.pad(clo.ones(3), 1, lambda *_: None)
