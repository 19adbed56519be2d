"""`python -m clarray_ops` runs every kernel that a device gets, and says which fail."""

import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

import clarray_ops as clo
from clarray_ops.dispatch.config import stream_for
from clarray_ops.runtime.compiler import Compiler
from clarray_ops.runtime.devices import describe, is_simulator
from clarray_ops.selftest import running
from clarray_ops.selftest.tour import FAMILIES, tour_for
from tests.api.support import CHECKOUT
from tests.devices.paths import VARIANTS


@pytest.fixture(autouse=True)
def _not_simulated():
    if is_simulator(clo.get_queue().device):
        pytest.skip("test_tour.py takes it through the same stops")


def test_the_tour_has_every_variant_that_this_device_gets(monkeypatch):
    profile, prepare, launched = stream_for(None).compiler.profile, Compiler.prepare, set()

    def noting(target, schedule):
        launched.update((launch.kernel, launch.variant) for launch in schedule.launches)
        return prepare(target, schedule)

    monkeypatch.setattr(Compiler, "prepare", noting)
    stream_for(None).cache.clear()
    assert [str(stop) for _, stop in tour_for(profile) if stop.fault(stop.run(profile))] == []
    own = {kernel: kinds[not profile.gpu].split(", ") for kernel, kinds in VARIANTS.items()}
    assert {(kernel, name) for kernel, names in own.items() for name in names if name} - launched == set()


def test_a_device_without_float64_is_not_asked_for_it():
    profile = replace(stream_for(None).compiler.profile, gpu=True)
    assert any(stop.doubles for _, stop in tour_for(replace(profile, float64=True)))
    assert not any(stop.doubles for _, stop in tour_for(replace(profile, float64=False)))


def test_wrong_row_sums_and_a_crash_are_named_and_the_rest_is_checked(tmp_path):
    for folder in ("clarray_ops", "kernels"):
        shutil.copytree(CHECKOUT / folder, tmp_path / folder)
    rows, calls = tmp_path / "kernels/reduce/rows.cl", tmp_path / "clarray_ops/selftest/calls.py"
    rows.write_text(rows.read_text().replace("MERGED_2(k + 2)", "MERGED_2(k)"))
    crash = "def scattered(x: Any) -> Any:\n"
    calls.write_text(calls.read_text().replace(crash, f"{crash}    __import__('os')._exit(3)\n"))
    command = [sys.executable, "-m", "clarray_ops", "--device", describe(clo.get_queue().device)]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=900)
    failures = [line.strip() for line in done.stdout.splitlines() if line.startswith("    ")]
    assert done.returncode == 1
    assert f"self-test FAILED in {len(failures)} of" in done.stdout
    assert any(line.startswith("reductions: ") and "sums of rows: 3 of 3 values" in line for line in failures)
    assert any(line.endswith(" scatter: the process crashed with status 3") for line in failures)
    assert not any(line.startswith(("copies", "sorts", "products")) for line in failures)


def test_a_terminal_shows_the_progress(monkeypatch, capsys):
    monkeypatch.setattr(running, "_faults", lambda device, first, end: [None] * (end - first))
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    count, failures = running.self_test(clo.get_queue().device)
    bars = [line for line in capsys.readouterr().err.split("\r") if line.strip()]
    assert (len(bars), failures) == (count, [])
    assert "0% copies" in bars[0]
    assert f"% {list(FAMILIES)[-1]}" in bars[-1]
