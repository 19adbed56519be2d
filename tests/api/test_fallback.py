"""A machine without OpenCL, and a device without float64. Each needs an interpreter of its own."""

import sys
import textwrap

import pytest

from tests.api.support import script

PRELUDE = """
import warnings

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import clarray_ops as clo
from tests.api.support import HEADLINE, RESIZE, SUM, assert_on_device, images
"""

# The loader reads its list of drivers once, so asking first also hides those that the library would add.
HIDE_DRIVERS = """
import pyopencl as cl

try:
    platforms = cl.get_platforms()
except cl.Error:
    platforms = []
assert not platforms, platforms
"""

HIDE_FLOAT64 = """
import pyopencl as cl

extensions = cl.Device.extensions.fget
cl.Device.extensions = property(lambda device: extensions(device).replace("_fp64", "_none"))
cl.Device.double_fp_config = property(lambda device: 0)
"""

NOTEBOOK = """
def notebook(xp):
    x = xp.asarray(images())
    y = ((x - x.min(axis=(1, 2), keepdims=True)) / 4).transpose(0, 3, 1, 2)
    y[y > 20] = 0.5
    y[:, [0, 2], ::2] *= 2
    z = xp.concatenate([y, xp.ones((1, 3, 4, 6), "f4"), xp.zeros_like(y)]) + xp.arange(6, dtype="f4")
    z = xp.pad(xp.where(z > 3, z, -z), 1, "edge").clip(-5, 9).round()
    line = xp.arange(5, dtype="f4") * xp.eye(5, dtype="f4") + xp.full(5, 2.5, "f4")
    line[0] = np.ones(5)
    return [
        z.astype("f2"), xp.cumsum(z, 1), xp.mean(z, 2), np.nanmax(z), z.argmax(-1), xp.count_nonzero(z),
        xp.isclose(z, 1), xp.nan_to_num(z), xp.bincount(x.astype("u1").ravel()), line,
    ]

def assert_notebook_runs(kind):
    found = notebook(clo)
    assert type(found[0]) is kind
    for ours, numpys in zip(found, notebook(np), strict=True):
        # Only the mean's division is inexact, and OpenCL allows it 2.5 units in the last place.
        np.testing.assert_allclose(clo.asnumpy(ours), numpys, rtol=3 * np.finfo("f4").eps, strict=True)
"""


@pytest.fixture
def without_opencl(tmp_path):
    def run(source):
        return script(
            HIDE_DRIVERS + PRELUDE + textwrap.dedent(source),
            OCL_ICD_VENDORS=tmp_path / "absent",
            OCL_ICD_FILENAMES=None,
            CLARRAY_OPS_DEVICE=None,
            PYOPENCL_CTX=None,
        )

    return run


def test_without_opencl_auto_computes_and_warns_once(without_opencl):
    printed = without_opencl("""
        a = images((2, 400, 600, 3))
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            x = clo.asarray(a)
            assert type(x) is np.ndarray
            for call in HEADLINE * 2:
                assert_array_equal(call(x), call.expected(a), strict=True)
            assert RESIZE.explain(x).backend == "numpy"
        assert not clo.devices()
        assert clo.stats()["fallbacks"] > 0 == clo.stats()["launches"]
        for warning in caught:
            print(warning.category.__name__, warning.filename, repr(str(warning.message)))
    """)
    (warning,) = printed.splitlines()
    assert warning.startswith(
        "FallbackWarning <string>" if sys.version_info >= (3, 12) else "FallbackWarning"
    )
    assert "[cpu]" in warning


def test_without_opencl_a_notebook_runs_and_pickles_open(without_opencl):
    source = """
        import pickle
        from tests.api.protocols.test_pickle import FORMAT_1

        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            assert_notebook_runs(np.ndarray)
            print(*(type(x).__name__ for x in pickle.loads(FORMAT_1)))
        print(*(warning.category.__name__ for warning in caught))
    """
    assert without_opencl(NOTEBOOK + textwrap.dedent(source)).split() == [
        "ndarray",
        "float32",
        "FallbackWarning",
    ]


def test_without_opencl_the_other_backends_raise_or_stay_silent(without_opencl):
    printed = without_opencl("""
        warnings.simplefilter("error")
        with clo.config_context(backend="numpy"):
            assert_array_equal(SUM(clo.asarray(images())), SUM.expected(images()))
        with clo.config_context(backend="opencl"):
            for use in (SUM, SUM.explain, clo.asarray, lambda a: clo.get_queue()):
                with pytest.raises(clo.UnsupportedError) as caught:
                    use(images())
                print(repr(str(caught.value)))
    """)
    assert ["[cpu]" in line for line in printed.splitlines()] == [True] * 4


def test_without_opencl_the_report_says_how_to_get_it(without_opencl):
    printed = without_opencl("""
        import contextlib, runpy

        with contextlib.suppress(SystemExit):
            runpy.run_module("clarray_ops", run_name="__main__")
    """)
    assert "[cpu]" in printed


def test_without_float64_a_float32_notebook_stays_on_the_device():
    source = "assert_notebook_runs(clo.Array); print(clo.stats()['fallbacks'])"
    assert script(HIDE_FLOAT64 + PRELUDE + NOTEBOOK + source, CLARRAY_OPS_BACKEND="opencl").split() == ["0"]


def test_without_float64_only_calls_that_need_it_fall_back():
    source = """
        a = images(dtype="f8")
        x = clo.asarray(a)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            assert_on_device(SUM(clo.asarray(images())), SUM.expected(images()))
            assert clo.stats()["fallbacks"] == 0
            plan = SUM.explain(x)
            assert plan.backend == "numpy" and "float64" in plan.reason
            assert not caught
            for call in (SUM, RESIZE, SUM):
                assert_on_device(call(x), call.expected(a))
        assert clo.stats()["fallbacks"] == 3
        with clo.config_context(backend="opencl"), pytest.raises(clo.UnsupportedError, match="float64"):
            SUM(x)
        for warning in caught:
            print(warning.category.__name__, repr(str(warning.message)))
    """
    (warning,) = script(HIDE_FLOAT64 + PRELUDE + textwrap.dedent(source)).splitlines()
    assert warning.startswith("FallbackWarning")
    assert "float64" in warning
