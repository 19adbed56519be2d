"""Settings for the whole suite.

Properties draw the same examples on every run. For a longer search with fresh ones, use
`pytest --hypothesis-profile=thorough` or `HYPOTHESIS_PROFILE=thorough`.
"""

import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import clarray_ops as clo

DEVICE_TESTS = [
    Path(__file__).parent / folder for folder in ("api", "devices", "kernels", "safety", "testing")
]

# An example that is the first to need a kernel pays for its build, so time says nothing about it.
settings.register_profile(
    "repeatable", deadline=None, suppress_health_check=[HealthCheck.too_slow], derandomize=True
)
settings.register_profile(
    "thorough", settings.get_profile("repeatable"), derandomize=False, max_examples=2000, print_blob=True
)


def pytest_configure(config):
    chosen = config.getoption("--hypothesis-profile") or os.environ.get("HYPOTHESIS_PROFILE")
    settings.load_profile(chosen or "repeatable")


@pytest.fixture(autouse=True)
def _opencl_backend(request):
    """Device tests never fall back to NumPy, and fail where there is no device."""
    if not any(request.path.is_relative_to(folder) for folder in DEVICE_TESTS):
        yield
        return
    with clo.config_context(backend="opencl"):
        clo.get_queue()
        yield
