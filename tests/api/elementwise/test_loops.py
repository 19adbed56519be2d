"""Every ufunc on every one of its loops, at special and random values."""

import numpy as np
import pyopencl as cl
import pytest

import clarray_ops as clo
from clarray_ops.testing.tolerances.elementwise import (
    COMPLEX_ULPS,
    EXACT_ON_COMPLEX,
    EXTREMES,
    LOOSE_ULPS,
    NUMPYS_ULPS,
    ULPS,
)
from tests.api.elementwise.values import NAMES, UFUNCS, assert_all, columns, fetched, quietly, same
from tests.api.support import DTYPES
from tests.kernels.machines import forced


def loops(ufunc):
    found = {tuple(np.dtype(code).str[1:] for code in types.split("->")[0]) for types in ufunc.types}
    return sorted(loop for loop in found if all(np.dtype(code) in map(np.dtype, DTYPES) for code in loop))


def cases(kinds):
    return [
        pytest.param(ufunc, loop, id=f"{ufunc.__name__}-{'-'.join(loop)}")
        for ufunc in UFUNCS
        for loop in loops(ufunc)
        if loop[0][0] in kinds
    ]


def results(function, inputs):
    found = function(*inputs)
    return found if isinstance(found, tuple) else (found,)


def on_both(ufunc, inputs):
    """For each output, ours and NumPy's."""
    ours = results(ufunc, [clo.asarray(x) for x in inputs])
    return [(fetched(a, b), b) for a, b in zip(ours, quietly(results, ufunc, inputs), strict=True)]


def widened(x):
    wider = {"e": "d", "f": "d", "d": "g", "F": "D", "D": "G"}
    return x.astype(wider.get(x.dtype.char, x.dtype))


def within(actual, exact, ulps, size):
    """An infinity counts as the number after the largest one."""
    info = np.finfo(actual.dtype)
    ulp = np.ldexp(np.ones_like(size), np.frexp(np.maximum(size, info.tiny))[1] - 1 - info.nmant)
    a, b = (np.where(np.isinf(actual), x.clip(-info.max, info.max), x) for x in (widened(actual), exact))
    ulps = ulps + NUMPYS_ULPS * (actual.itemsize == 8)
    return abs(a - b) <= (ulps - np.isinf(actual)) * ulp


def test_no_ufunc_is_missing():
    assert len(UFUNCS) > 80
    for name in NAMES:
        ours, theirs = getattr(clo, name), getattr(np, name)
        assert name in clo.__all__
        for attribute in ("__name__", "nin", "nout", "nargs", "identity"):
            assert getattr(ours, attribute) == getattr(theirs, attribute)


@pytest.mark.parametrize(("ufunc", "loop"), cases("biu"))
def test_integer_loops(ufunc, loop):
    inputs = columns(*loop)
    if ufunc is np.power:
        inputs = [x[inputs[1] >= 0] for x in inputs]
    if ufunc is np.reciprocal:  # NumPy casts 1 / 0.0 to an integer, which C leaves undefined
        inputs = [x[x != 0] for x in inputs]
    for actual, expected in on_both(ufunc, inputs):
        assert_all(same(actual, expected), actual, expected, *inputs)


@pytest.mark.parametrize(("ufunc", "loop"), cases("f"))
def test_float_loops(ufunc, loop):
    name, inputs = ufunc.__name__, columns(*loop)
    ulps = ULPS.get(name)
    rounds = clo.get_queue().device.single_fp_config & cl.device_fp_config.CORRECTLY_ROUNDED_DIVIDE_SQRT
    if not rounds and loop[0] != "f8":
        ulps = LOOSE_ULPS.get(name, ulps)
    for k, (actual, expected) in enumerate(on_both(ufunc, inputs)):
        good = same(actual, expected)
        if ulps:
            exact = quietly(results, ufunc, map(widened, inputs))[k]
            size = abs(exact)
            if name.startswith("logaddexp"):  # its terms may cancel
                size = np.fmax(size, abs(np.fmax(*inputs)))
            # float16 is computed in float32 and then rounded.
            allowed = 0.5 + ulps * 2.0**-13 if loop[0] == "f2" else ulps
            special = (exact == 0) | np.isinf(exact) & np.isinf(expected)
            good |= quietly(within, actual, exact, allowed, size) & ~special
        if name in EXTREMES or name == "nextafter":  # between 0.0 and -0.0, NumPy's builds choose differently
            good |= (actual == expected) & (inputs[0] == inputs[1])
        assert_all(good, actual, expected, *inputs)


@pytest.mark.parametrize(("ufunc", "loop"), [case for case in cases("i") if case.values[1][0] == "i1"])
def test_one_lane_at_a_time(ufunc, loop):
    """C widens a scalar char before it computes, and a true scalar is 1; neither holds for vectors."""
    with forced("cpu", "general", small=False):
        test_integer_loops(ufunc, loop)


@pytest.mark.parametrize(("ufunc", "loop"), cases("c"))
def test_complex_loops(ufunc, loop):
    inputs = columns(*loop)
    ((actual, expected),) = on_both(ufunc, inputs)
    if expected.dtype == bool or ufunc.__name__ in EXACT_ON_COMPLEX | EXTREMES:
        good = same(actual, expected)
    else:
        good = quietly(is_close_complex, ufunc, inputs, actual, expected)
    assert_all(good, actual, expected, *inputs)


def is_close_complex(ufunc, inputs, actual, expected):
    """Each part is NumPy's own, which follows its formula through overflows, or is near the true one."""
    wide = [widened(x) for x in inputs]
    exact, finite = ufunc(*wide), np.isfinite(inputs).all(0)
    size = np.fmax(*(np.where(np.isfinite(x), abs(x), 0) for x in (exact.real, exact.imag)))
    ulps = COMPLEX_ULPS
    if ufunc in (np.power, np.float_power, np.exp2):  # exp magnifies the rounding of its argument
        argument = abs(wide[-1] * np.log(2 if ufunc is np.exp2 else wide[0]))
        ulps = ulps * (1 + np.where(np.isfinite(argument), argument, 0))
    good = np.ones(actual.shape, bool)
    for part in (np.real, np.imag):
        ours, theirs, true = part(actual), part(expected), part(exact)
        close = within(ours, true, ulps, size)
        if ufunc.nin == 1:
            close &= ~(finite & (ours == 0) & (theirs == 0) & (true == 0))  # C fixes the signs of these zeros
        close |= np.isnan(expected) & (abs(ours) == abs(theirs))  # but not those of parts beside a NaN
        close |= np.isnan(inputs).any(0) & (ours == 0) & (theirs == 0)  # or those that follow a NaN's sign
        close |= (ulps * np.finfo(actual.dtype).eps > 1) & ~np.isnan(ours)  # no digit of the angle is left
        if ufunc in (np.multiply, np.square):  # an overflow is inf or NaN as NumPy's build fuses the product
            close |= finite & ~np.isfinite(ours) & ~np.isfinite(theirs)
        good &= same(ours, theirs) | close
    return good
