import pytest

import clarray_ops as clo


@pytest.fixture(autouse=True)
def _opencl_backend():
    with clo.config_context(backend="opencl"):
        clo.get_queue()
        yield
