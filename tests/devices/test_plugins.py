"""The plug-ins that shorten a run, and that prove what it launched."""

import sqlite3

import pytest

from tests.devices.runs import run_pytest
from tests.plugins.turns import turn

SAMPLED = """
import pytest
from hypothesis import given, settings, strategies

drawn = []

@pytest.mark.parametrize("case", range(9))
def test_some(case): pass

@pytest.mark.every_case
@pytest.mark.parametrize("case", range(3))
def test_all(case): pass

@settings(max_examples=50)
@given(strategies.integers())
def test_property(n): drawn.append(n)

def test_count(): assert len(drawn) == 4
"""

LAUNCHING = """
import clarray_ops as clo
from tests.devices import paths
from tests.kernels.machines import forced

def test_listed():
    with forced("cpu", "vectors"):
        clo.negative(clo.asarray([1] * 99, dtype="i4"))

def test_unlisted(monkeypatch):
    monkeypatch.setitem(paths.SWITCHES, "map/formula", {"NOVELTY": "0 1"})
    with forced("cpu", "vectors"):
        clo.negative(clo.asarray([1] * 99, dtype="i4"))
"""


def run_source(source, folder, *arguments):
    file = folder / "test_source.py"
    file.write_text(source)
    plugins = ["-ptests.plugins.launches", "-ptests.plugins.sampling"]
    return run_pytest(folder, "-c", "pyproject.toml", "--noconftest", *plugins, str(file), *arguments)


def test_a_sample_has_the_cases_and_examples_that_were_asked_for(tmp_path):
    run = run_source(SAMPLED, tmp_path, "--cases", "2", "--examples", "4")
    assert run.status == pytest.ExitCode.OK, run.printed
    names = [name.partition("[")[0] for name in run.failures]
    assert names == ["test_some"] * 2 + ["test_all"] * 3 + ["test_property", "test_count"]


def test_a_path_that_was_never_launched_fails_the_run(tmp_path):
    run = run_source(LAUNCHING, tmp_path, "--every-path", "-k", "test_listed")
    assert (run.status, run.failures) == (pytest.ExitCode.TESTS_FAILED, {"test_listed": None})
    assert "NEVER LAUNCHED map/formula: gpu vectors" in run.printed
    assert "NEVER LAUNCHED map/formula: cpu vectors" not in run.printed


def test_a_path_that_is_not_listed_fails_its_test(tmp_path):
    run = run_source(LAUNCHING, tmp_path, "--every-path", "-k", "test_unlisted")
    assert "map/formula: NOVELTY=-" in run.failures["test_unlisted"]


def test_a_turn_excludes_others_until_it_ends(tmp_path):
    for _ in range(2):
        with turn(tmp_path, 0), pytest.raises(sqlite3.OperationalError, match="locked"), turn(tmp_path, 0):
            pass
