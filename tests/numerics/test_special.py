"""The ufuncs of `scipy.special` on device arrays."""

import inspect
import math
import os
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special

import clarray_ops as clo
from clarray_ops.testing import assert_matches_reference
from tests.api.protocols.support import falling_back
from tests.api.support import counting

# The suite sets SCIPY_ARRAY_API, under which SciPy wraps them.
UFUNCS = [inspect.unwrap(getattr(special, name)) for name in ("expit", "logit", "erf", "erfc", "gammaln")]
expit, logit, erf, erfc, gammaln = UFUNCS
NEAR = np.geomspace(1e-15, 0.3, 29)
VALUES = np.concatenate(
    [
        [
            0,
            -0.0,
            np.inf,
            -np.inf,
            np.nan,
            1e-42,
            -1e-42,
            1e-310,
            1e30,
            -1e30,
            -1000,
            1000,
            -100,
            -720,
            9.5,
            27,
        ],
        np.arange(-30, 30, 0.125),
        *(middle + side * NEAR for middle in (0, 0.25, 0.5, 1, 2, -3) for side in (-1, 1)),
    ]
)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("ufunc", UFUNCS, ids=lambda ufunc: ufunc.__name__)
def test_it_is_scipys(ufunc, dtype):
    assert_matches_reference(ufunc, clo.asarray(VALUES.astype(dtype)))


@pytest.mark.parametrize(
    ("ufunc", "dtype", "x", "expected"),
    [
        (expit, "f8", [-1000, -700, 1000, -np.inf], [0, math.exp(-700), 1, 0]),
        (expit, "f4", [-100, -87], [math.exp(-100), math.exp(-87)]),
        (logit, "f4", [0, 0.5 + 2**-24, 0.5, 1, 2], [-np.inf, 2**-22, 0, np.inf, np.nan]),
        (erfc, "f8", [26, 27, -30], [math.erfc(26), math.erfc(27), 2]),
        (erfc, "f4", [9, 10], [math.erfc(9), math.erfc(10)]),
        (gammaln, "f4", [0, -3, 1, 2, -np.inf], [np.inf, np.inf, 0, 0, -np.inf]),
        (
            gammaln,
            "f8",
            [1 + 2**-52, 2 - 2**-52],
            np.add([0, -1], [-np.euler_gamma, np.euler_gamma]) / 2**52,
        ),
    ],
)
def test_tails_and_zeros_keep_their_digits(ufunc, dtype, x, expected):
    limits = np.finfo(dtype)
    found = ufunc(clo.asarray(np.resize(x, VALUES.size), dtype)).get()[: len(x)]
    assert_allclose(found, expected, 16 * float(limits.eps), 2 * float(limits.smallest_subnormal))


@pytest.mark.parametrize("dtype", ["?", "u1", "i8", "f2"])
def test_other_dtypes_take_scipys_loop(dtype):
    assert_matches_reference(expit, clo.asarray([0, 1, 5]).astype(dtype))


def test_the_keywords_of_a_ufunc():
    x, out = clo.asarray([-1, 0, 2], "f4"), clo.full(3, 7, "f4")
    assert_matches_reference(erf, x, out=out, where=x >= 0)
    assert_matches_reference(erf, x, dtype="f8")
    assert_matches_reference(erf.at, x, [2, 2, 0])
    with pytest.raises(TypeError, match=r"^gammaln: "):
        gammaln(x + 1j)


def test_it_joins_a_formula():
    def gelu(x):
        return x * (1 + erf(x * 0.5**0.5)) / 2 + expit(x)

    x = clo.asarray(np.linspace(-4, 4, 99, dtype="f4"))
    with counting() as rise:
        found = clo.fuse(gelu)(x)
    assert rise["launches"] == 1
    assert_array_equal(found.get(), gelu(x).get())


def test_complex_numbers_take_the_fallback():
    z = np.array([1 + 1j, -2j])
    with pytest.raises(clo.UnsupportedError, match="complex erf has no kernel"):
        erf(clo.asarray(z))
    x = clo.asarray(z)
    with falling_back():
        assert_array_equal(erf(x).get(), erf(z))
        erfc.at(x, [1])
    assert_array_equal(x.get(), [z[0], erfc(z[1])])


SCRIPT = """
import sys, numpy as np, clarray_ops as clo
assert "scipy" not in sys.modules
from scipy import special
clo.set_config(backend="opencl")
a = np.linspace(0.1, 0.9, 9, dtype="f4")
for name in "expit", "logit", "erf", "erfc", "gammaln":
    function, x, out = getattr(special, name), clo.asarray(a), clo.empty(9, "f4")
    before = clo.stats()["bytes_to_host"]
    assert function(x, out=out) is out and clo.stats()["bytes_to_host"] == before
    np.testing.assert_allclose(out.get(), function(a), 1e-5)
"""


@pytest.mark.parametrize("array_api", ["", "1"])
def test_scipys_own_names_stay_on_the_device(array_api):
    environment = {**os.environ, "SCIPY_ARRAY_API": array_api}
    subprocess.run([sys.executable, "-c", SCRIPT], env=environment, check=True)
