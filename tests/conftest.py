"""Settings for whole folders of tests."""

import re
from pathlib import Path

import pytest

import clarray_ops as clo

DEVICE_TESTS = [
    Path(__file__).parent / folder
    for folder in (
        "api",
        "arguments",
        "compat",
        "devices",
        "kernels",
        "ndimage",
        "numerics",
        "records",
        "safety",
        "testing",
        "vision",
    )
]
# These test a driver and its float32 functions, so a sample for another driver has all their cases.
OF_THE_DRIVER = re.compile(r"tests/safety/|tests/api/elementwise/test_loops.py::test_float_loops.*-f4")


def pytest_itemcollected(item):
    if OF_THE_DRIVER.match(item.nodeid):
        item.add_marker("every_case")


@pytest.fixture(autouse=True)
def _opencl_backend(request):
    """Device tests never fall back to NumPy, and fail where there is no device."""
    if not any(request.path.is_relative_to(folder) for folder in DEVICE_TESTS):
        yield
        return
    with clo.config_context(backend="opencl"):
        clo.get_queue()
        yield
