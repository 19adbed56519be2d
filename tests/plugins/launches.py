"""`--every-path`: the run fails unless it launches every path of tests/devices/paths.py, and no other."""

import pytest

from clarray_ops.runtime.compiler import Compiler
from tests.devices.paths import NEED_MORE_ARGUMENTS, every_path, paths_of


def pytest_addoption(parser):
    parser.addoption("--every-path", action="store_true", help="fail unless every path of every kernel ran")


def pytest_configure(config):
    if config.getoption("--every-path"):
        config.pluginmanager.register(Ledger(config))


class Ledger:
    def __init__(self, config):
        self._listed, self._taken, self._launched = every_path() - NEED_MORE_ARGUMENTS, set(), set()
        self._is_judge = not hasattr(config, "workerinput")
        prepare = Compiler.prepare

        def noting(target, schedule):
            """Dispatch prepares a schedule only to launch it."""
            prepared = prepare(target, schedule)
            for launch in schedule.launches:
                self._taken |= paths_of(launch, schedule.profile.gpu) - NEED_MORE_ARGUMENTS
            return prepared

        patch = pytest.MonkeyPatch()
        patch.setattr(Compiler, "prepare", noting)
        config.add_cleanup(patch.undo)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self):
        """A report carries the paths from one of xdist's workers to the process that judges the run."""
        report = yield
        taken, self._taken = self._taken, set()
        report.kernel_paths = sorted(taken)
        if report.passed and (unlisted := sorted(taken - self._listed)):
            report.outcome, report.longrepr = "failed", f"not in tests/devices/paths.py: {unlisted}"
        return report

    def pytest_runtest_logreport(self, report):
        self._launched.update(getattr(report, "kernel_paths", ()))  # a crashed worker's report has none

    def pytest_sessionfinish(self, session):
        if self._is_judge and self._listed - self._launched and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter):
        if self._is_judge:
            missed = sorted(self._listed - self._launched)
            for path in missed:
                terminalreporter.line(f"NEVER LAUNCHED {path}", red=True)
            total = len(self._listed)
            terminalreporter.line(f"{total - len(missed)} of {total} paths through the kernels were launched")
