"""A machine without OpenCL, and a device without float64. Each needs an interpreter of its own."""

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
    assert warning.startswith("FallbackWarning <string>")
    assert "[cpu]" in warning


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
