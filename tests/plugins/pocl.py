"""`--pocl`: the device must be PoCL's, so that a run for its compiler cannot pass on another."""

import pytest

import clarray_ops as clo
from clarray_ops.runtime.devices import describe, is_pocl


def pytest_addoption(parser):
    parser.addoption("--pocl", action="store_true", help="fail unless the default device is PoCL's")


def pytest_configure(config):
    if not config.getoption("--pocl"):
        return
    cure = "install PoCL (on Debian, pocl-opencl-icd) and use `make test-pocl`"
    try:
        device = clo.get_queue().device
    except (ValueError, clo.UnsupportedError) as error:
        raise pytest.UsageError(f"--pocl: {error}; {cure}") from None
    if not is_pocl(device):
        raise pytest.UsageError(f"--pocl: the device is {describe(device)}; {cure}")
