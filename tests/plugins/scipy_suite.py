"""SciPy's own tests of `ndimage`, from the installed package, with our functions and our `xp`.

`make test-scipy` runs them, with this in place of SciPy's conftest.
"""

import os
import re

import numpy as np
import pytest

os.environ["SCIPY_ARRAY_API"] = "1"  # which SciPy reads when it is imported

import scipy.ndimage
from scipy._lib._array_api import array_namespace, default_xp, xp_capabilities_table

import clarray_ops as clo
from clarray_ops import array_api, ndimage
from clarray_ops.errors import ignoring

FALLBACKS = {
    "distance_transform_bf", "generic_filter", "generic_filter1d", "geometric_transform",
    "labeled_comprehension", "vectorized_filter", "watershed_ift",
}  # fmt: skip
# By a test's name: why it may fail. docs/ndimage.md explains each kind.
EXPECTED = {
    "test_gauss03|test_map_coordinates_dts": "float32 is summed in float32",
    "test_(white|black)_tophat03": "SciPy keeps other bytes than 0 and 1 in a bool array",
    "test_binary_dilation34": "it expects a list, which SciPy's assertion takes only beside NumPy's arrays",
    "test_distance_transform_cdt05": "SciPy reads a float metric's bytes as its cells",
    "test_gaussian_filter_float16": "float16 is not refused",
}


def _ours(name):
    """A fallback finds SciPy's own function in place. No other may fall back."""
    theirs, function = getattr(scipy.ndimage, name), getattr(ndimage, name)

    def call(*args, **keywords):
        if name not in FALLBACKS:
            with clo.config_context(backend="opencl"):
                return function(*args, **keywords)
        with pytest.MonkeyPatch.context() as patch, ignoring(clo.FallbackWarning):
            patch.setattr(scipy.ndimage, name, theirs)
            return function(*args, **keywords)

    call.__name__ = name
    return call


class _HostTransforms:
    """For the tests of the multipliers, which need an FFT around them."""

    def __getattr__(self, name):
        return lambda x, **keywords: clo.asarray(getattr(np.fft, name)(x.get(), **keywords))


def pytest_configure():
    for name in scipy.ndimage.__all__:
        ours = _ours(name)
        xp_capabilities_table[ours] = xp_capabilities_table[getattr(scipy.ndimage, name)]
        setattr(scipy.ndimage, name, ours)


def pytest_collection_modifyitems(items):
    for item in items:
        for pattern, reason in EXPECTED.items():
            if re.search(pattern, item.nodeid):
                item.add_marker(pytest.mark.xfail(reason=reason, raises=(AssertionError, AttributeError)))


@pytest.fixture
def xp(request, monkeypatch):
    """A test that SciPy keeps from every GPU library has NumPy's arrays, and still our functions."""
    marks = [mark.kwargs for mark in request.node.iter_markers("skip_xp_backends")]
    is_numpys = any(mark.get("np_only") and "cupy" not in mark.get("exceptions", ()) for mark in marks)
    monkeypatch.setitem(vars(array_api), "fft", _HostTransforms())
    monkeypatch.setitem(
        vars(array_api), "ndarray", clo.Array
    )  # which the standard lacks, and one helper uses
    with default_xp(namespace := array_namespace(np.empty(0)) if is_numpys else array_api):
        yield namespace


@pytest.fixture
def num_parallel_threads():
    return 1
