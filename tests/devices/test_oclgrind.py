"""A run under Oclgrind cannot pass in error."""

import re

import pytest

import clarray_ops as clo
from clarray_ops.runtime.devices import is_simulator
from tests.devices.planted import FAULTS
from tests.devices.runs import run_pytest

PLANTED = "tests/devices/planted.py"


def test_planted_faults_fail_the_run(tmp_path):
    if not is_simulator(clo.get_queue().device):
        pytest.skip("for `make test-oclgrind`")
    run = run_pytest(tmp_path, "--oclgrind", PLANTED, "-n", "1")
    assert run.status == pytest.ExitCode.TESTS_FAILED, run.printed
    for name, fault in FAULTS.items():
        assert run.failures[f"test_without[{name}]"] is None
        failure = run.failures[f"test_with[{name}]"] or f"{name} passed"
        assert failure.startswith("Oclgrind reported"), failure
        assert re.search(fault.report, failure), failure


def test_another_device_is_refused(tmp_path):
    if is_simulator(clo.get_queue().device):
        pytest.skip("the device is Oclgrind")
    run = run_pytest(tmp_path, "--oclgrind", PLANTED)
    assert run.status == pytest.ExitCode.USAGE_ERROR
    assert "make test-oclgrind" in run.printed


@pytest.mark.parametrize(
    ("arguments", "environment", "named"),
    [(["-s"], {}, "--capture=fd"), ([], {"OCLGRIND_QUICK": "1"}, "OCLGRIND_QUICK")],
)
def test_settings_that_would_hide_reports_are_refused(arguments, environment, named, tmp_path):
    run = run_pytest(tmp_path, "--oclgrind", PLANTED, *arguments, **environment)
    assert run.status == pytest.ExitCode.USAGE_ERROR
    assert named in run.printed
