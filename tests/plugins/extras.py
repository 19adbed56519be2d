"""Where pyvkfft could not be built, a test that fails for lack of it is skipped, and the summary says so."""

import importlib.util

import pytest

LACKS_VKFFT = importlib.util.find_spec("pyvkfft") is None


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if LACKS_VKFFT and report.failed and "FFTs on a device need pyvkfft" in report.longreprtext:
        report.outcome, report.longrepr = "skipped", (str(item.path), 0, "pyvkfft is not installed")
    return report


def pytest_terminal_summary(terminalreporter):
    if LACKS_VKFFT:
        terminalreporter.write_line("pyvkfft is not installed, so no FFT ran on a device; see docs/fft.md.")
