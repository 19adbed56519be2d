"""`--oclgrind`: the device must be Oclgrind, and whatever it reports fails the test that drew the report.

Oclgrind only prints its reports. It raises nothing, and leaves the exit status alone.
"""

import os
import re

import pytest

import clarray_ops as clo
from clarray_ops.runtime.compiler import Compiler
from clarray_ops.runtime.devices import describe, is_simulator

# Read when a context is made. Writes of one value to one place are no race by Oclgrind's default, which
# stays: `x[indices] = scalar` makes them where indices repeat.
CHECKS = {
    "OCLGRIND_DATA_RACES": "1",
    "OCLGRIND_MAX_ERRORS": "100000",  # after so many in a process it is silent, and later tests pass
}
WEAKENERS = ("OCLGRIND_LOG", "OCLGRIND_QUICK")  # they send reports elsewhere, and leave out work-groups
MOST_ELEMENTS = 70_000  # of an operand; this many take seconds to simulate
SHOWN_CHARACTERS = 3000
_COMPILER_SUMMARY = re.compile(r"^\d+ (warning|error)s? generated\.$", re.MULTILINE)  # errors raise
UNSUPPORTED = {
    "test_only_zeros_of_either_sign_are_false[f2-gpu]": "a 128-bit integer",
    "test_a_product_of_factors_near_one_does_not_drift[c8-gpu-tiles]": "llvm.experimental.noalias.scope.decl",
}


def pytest_addoption(parser):
    parser.addoption("--oclgrind", action="store_true", help="fail on any report of Oclgrind's")


def pytest_configure(config):
    if not config.getoption("--oclgrind"):
        return
    if config.getoption("capture") != "fd":
        raise pytest.UsageError(
            "--oclgrind finds the reports in the captured output, so it needs --capture=fd"
        )
    if weakeners := [name for name in WEAKENERS if name in os.environ]:
        raise pytest.UsageError(f"--oclgrind could miss reports with {', '.join(weakeners)} set")
    os.environ.update(CHECKS)
    device = clo.get_queue().device
    if not is_simulator(device):
        raise pytest.UsageError(f"--oclgrind: the device is {describe(device)}; use `make test-oclgrind`")
    config.pluginmanager.register(Watcher())


class Watcher:
    @pytest.fixture(autouse=True)
    def _simulated(self, monkeypatch, request):
        """A test ends where it is about to launch on large arrays. Its reports until then still count."""
        if lack := UNSUPPORTED.get(request.node.name):
            pytest.skip(f"Oclgrind's optimiser makes {lack}, which it cannot run")
        prepare = Compiler.prepare

        def prepare_if_small(target, schedule):
            views = [view for launch in schedule.launches for view in launch.operands if view]
            if any(view.layout.size > MOST_ELEMENTS for view in views):
                pytest.skip("too large to simulate")
            return prepare(target, schedule)

        monkeypatch.setattr(Compiler, "prepare", prepare_if_small)
        yield
        clo.get_queue().finish()

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call):
        """Anything on stderr counts, so that no kind of report can be overlooked."""
        report = yield
        printed = "".join(text for _, text in report.get_sections(f"Captured stderr {call.when}"))
        if (text := _COMPILER_SUMMARY.sub("", printed).strip()) and not report.failed:
            report.outcome, report.longrepr = "failed", f"Oclgrind reported: {text[:SHOWN_CHARACTERS]}"
            vars(report).pop("wasxfail", None)
        return report
