import pytest

import clarray_ops as clo


@pytest.fixture(autouse=True, scope="module")
def _opencl_backend():
    """These tests never fall back to NumPy, and fail where there is no device."""
    with clo.config_context(backend="opencl"):
        yield
