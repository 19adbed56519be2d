"""Settings for whole folders of tests."""

from pathlib import Path

import pytest

import clarray_ops as clo

TESTS = Path(__file__).parent
DEVICE_TESTS = [TESTS / folder for folder in ("api", "devices", "kernels", "safety", "testing")]


def pytest_itemcollected(item):
    """The safety tests are about the driver, so a sample for another driver has them all."""
    if item.path.is_relative_to(TESTS / "safety"):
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
