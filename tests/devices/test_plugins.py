"""The plug-ins that seed and shorten a run, and that prove what it launched, and where."""

import re
import sqlite3
from types import SimpleNamespace

import pyopencl as cl
import pytest

import clarray_ops as clo
from clarray_ops.runtime.devices import is_pocl
from clarray_ops.runtime.sources import program_source
from tests.devices.runs import run_pytest
from tests.kernels.machines import forced
from tests.plugins.sampling import hinted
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

THINNED = """
import pytest

@pytest.mark.one_in(2)
@pytest.mark.parametrize(("digit", "keywords"), [(0, {}), (1, {}), (2, {})], ids="012")
@pytest.mark.parametrize("letter", "ab")
def test_product(letter, digit, keywords): pass

@pytest.mark.parametrize("letter", "ab")
def test_whole(letter): pass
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

DRAWING = """
from hypothesis import given, strategies
import clarray_ops as clo

def test_reducing():
    clo.explain(clo.sum, clo.ArraySpec(9, "f4"))

@given(strategies.integers(), strategies.text())
def test_property(n, text): print("drew", n, ascii(text))
"""


def run_source(source, folder, *arguments):
    file = folder / "test_source.py"
    file.write_text(source)
    plugins = [f"-ptests.plugins.{name}" for name in ("launches", "sampling", "seeding")]
    return run_pytest(folder, "-c", "pyproject.toml", "--noconftest", *plugins, str(file), *arguments)


def test_a_sample_has_the_cases_and_examples_that_were_asked_for(tmp_path):
    run = run_source(SAMPLED, tmp_path, "--cases", "2", "--examples", "4")
    assert run.status == pytest.ExitCode.OK, run.printed
    names = [name.partition("[")[0] for name in run.failures]
    assert names == ["test_some"] * 2 + ["test_all"] * 3 + ["test_property", "test_count"]


@pytest.mark.parametrize(
    ("arguments", "cases"),
    [([], "a-0 a-1 a-2 b-0 b-1 b-2 a b"), (["--thin"], "a-0 a-2 b-1 a b")],
    ids=["whole", "thin"],
)
def test_a_thinned_product_keeps_every_entry_of_each_list(arguments, cases, tmp_path):
    run = run_source(THINNED, tmp_path, *arguments)
    assert run.status == pytest.ExitCode.OK, run.printed
    assert [name.partition("[")[2][:-1] for name in run.failures] == cases.split()


@pytest.mark.parametrize("kind", ["cpu", "gpu"])
def test_only_the_gpu_variants_are_built_without_the_vectorizer(kind):
    with forced(kind, None):
        (launch,) = clo.explain(clo.negative, clo.ArraySpec(999, "f4")).launches
    source, intel = program_source(launch), SimpleNamespace(name="Intel(R) OpenCL")
    intels_cpu = SimpleNamespace(platform=intel, type=cl.device_type.CPU)
    assert (hinted(intels_cpu, source) == source) == (launch.group_size == 1) == (kind == "cpu")
    assert hinted(SimpleNamespace(platform=intel, type=cl.device_type.GPU), source) == source


def test_a_path_that_was_never_launched_fails_the_run(tmp_path):
    run = run_source(LAUNCHING, tmp_path, "--every-path", "-k", "test_listed")
    assert (run.status, run.failures) == (pytest.ExitCode.TESTS_FAILED, {"test_listed": None})
    assert "NEVER LAUNCHED map/formula: gpu vectors" in run.printed
    assert "NEVER LAUNCHED map/formula: cpu vectors" not in run.printed


def test_a_path_that_is_not_listed_fails_its_test(tmp_path):
    run = run_source(LAUNCHING, tmp_path, "--every-path", "-k", "test_unlisted")
    assert "map/formula: NOVELTY=-" in run.failures["test_unlisted"]


def drawn(folder, *arguments):
    run = run_source(DRAWING, folder, "-s", *arguments)
    assert run.status == pytest.ExitCode.OK, run.printed
    return re.findall(r"drew (.*)", run.printed)


def test_examples_repeat_whatever_ran_before(tmp_path, monkeypatch):
    monkeypatch.delenv("HYPOTHESIS_PROFILE", raising=False)
    first = drawn(tmp_path)
    assert len(first) == 100
    assert drawn(tmp_path, "-k", "test_property") == first


def test_the_thorough_profile_draws_many_fresh_examples(tmp_path):
    first, second = (drawn(tmp_path, "--hypothesis-profile=thorough") for _ in range(2))
    assert len(first) == len(second) == 2000
    assert first != second


def test_a_run_for_pocl_fails_without_it(tmp_path):
    run = run_pytest(tmp_path, "--pocl", __file__, CLARRAY_OPS_DEVICE="no such device")
    assert run.status == pytest.ExitCode.USAGE_ERROR
    assert "pocl-opencl-icd" in run.printed


def test_a_run_for_pocl_fails_on_another_device(tmp_path):
    if is_pocl(clo.get_queue().device):
        pytest.skip("the device is PoCL's")
    run = run_pytest(tmp_path, "--pocl", __file__)
    assert run.status == pytest.ExitCode.USAGE_ERROR
    assert "make test-pocl" in run.printed


def test_a_turn_excludes_others_until_it_ends(tmp_path):
    for _ in range(2):
        with turn(tmp_path, 0), pytest.raises(sqlite3.OperationalError, match="locked"), turn(tmp_path, 0):
            pass
