"""New arrays and ranges."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import clarray_ops as clo
from tests.api.functions.twins import check, check_refused, lines, moving_strides, refusals
from tests.api.support import second_queue

ENDS = st.floats(-1000, 1000)


@pytest.mark.parametrize(
    "line",
    lines("""
    xp.zeros(())  xp.zeros((2, 0))  xp.zeros([2, 3], "c8", "F")  xp.zeros((1,) * 64)  xp.ones(3, "f2")
    xp.ones(3, bool)  xp.full(3, 1.5, int)  xp.full(3, 2**63)  xp.full(3, 2**70, float)  xp.full((3, 4), row)
    xp.zeros_like(turned)  xp.ones_like(fortran, int)  xp.full_like(stepped, 2.5)  xp.full_like(spread, row)
    xp.zeros_like(fortran, shape=(2, 5))  xp.zeros_like(fortran, shape=(2, 3, 4))  xp.ones_like(scalar)
    xp.eye(0)  xp.eye(3)  xp.eye(2, 5, 3)  xp.eye(5, 2, -1)  xp.eye(5, 2, -3, order="F")  xp.eye(3, k=9)
    xp.arange(5)  xp.arange(-3)  xp.arange(5, 1, -1)  xp.arange(2**62, 2**62 + 3)  xp.arange(i[0])
    xp.arange(-3, 3, 0.5, int)  xp.arange(300, dtype="u1")  xp.arange(2, dtype=bool)  xp.arange(0, 1, np.inf)
    xp.arange(0, 5 + 5j, 1 + 1j)  xp.linspace(0, 1, 0)  xp.linspace(2, 1, 1)
    xp.linspace(0, 1, 5, retstep=True)  xp.linspace(-5, 7, 11, dtype=int)  xp.linspace(0, 5e-324, 4)
    xp.linspace(row, m, 7)  xp.linspace(1j, 3.3, 7)  xp.linspace(row, 9, 7, axis=1)
    """),
)
def test_it_is_as_in_numpy(line):
    for got, wanted in check(line):
        assert moving_strides(got) == moving_strides(wanted)


def assert_same_bits(got, wanted):
    assert (got.dtype, got.tobytes()) == (wanted.dtype, wanted.tobytes())


@given(ENDS, st.floats(0, 300), st.floats(0.001, 50), st.sampled_from([1, -1]), st.sampled_from("efd"))
def test_arange_has_numpys_bits(start, count, step, sign, dtype):
    arguments = start, start + count * step * sign, step * sign, dtype
    assert_same_bits(clo.arange(*arguments), np.arange(*arguments))


@given(ENDS, ENDS, st.integers(0, 300), st.booleans(), st.sampled_from([float, np.float32]))
def test_linspace_has_numpys_bits(start, stop, count, endpoint, kind):
    arguments = kind(round(start, 9)), kind(round(stop, 9)), count, endpoint
    assert_same_bits(clo.linspace(*arguments), np.linspace(*arguments))


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        *[(name, [3]) for name in ("empty", "zeros", "ones", "eye", "arange")],
        *[(name, [[1, 2]]) for name in ("empty_like", "zeros_like", "ones_like")],
        *[(name, [3, 7]) for name in ("full", "full_like", "linspace")],
    ],
)
def test_it_goes_to_the_device_asked_for(name, arguments):
    queue = second_queue()
    assert getattr(clo, name)(*arguments, device=queue).queue == queue


@refusals(
    ValueError="""
        xp.zeros(-1)  xp.ones(2, order="K")  xp.empty((1,) * 65)  xp.zeros((2**40, 2**40))  xp.full(3, [1, 2])
        xp.zeros((0, 2**62, 4))  xp.full_like(m, v)  xp.eye(-1)  xp.arange(np.nan)  xp.arange(1e30)
        xp.linspace(0, 1, -1)  xp.linspace(row, v)
    """,
    TypeError='xp.zeros(1.5)  xp.eye(2.0)  xp.arange(3, dtype=bool)  xp.linspace(0, 1, 2.0)  xp.ones(1, "x")',
    OverflowError='xp.arange(-1, 3, dtype="u1")',
    ZeroDivisionError="xp.arange(0, 1, 0)",
    AxisError="xp.linspace(0, 1, axis=1)",
)
def test_it_is_refused_as_in_numpy(line, error):
    check_refused(line, error)
