"""The search and the command, on made-up times."""

import io
import sys

import numpy as np
import pyopencl as cl
import pytest

import clarray_ops as clo
from clarray_ops.__main__ import main
from clarray_ops.dispatch.config import profile_override, stream_for
from clarray_ops.runtime import profiles
from clarray_ops.tuner import command, search, workloads
from clarray_ops.tuner.bench import Bench
from clarray_ops.tuner.workloads import WORKLOADS, Workload
from tests.kernels.machines import H100


class Imagined:
    """A bench on which only the group size matters."""

    untuned = H100

    def __init__(self, seconds, faults=()):
        self._seconds, self._faults, self.timed = seconds, faults, set()

    def launches(self, workload, settings):
        return settings.get("group_size")

    def fault(self, workload, settings):
        return "it is wrong" if settings["group_size"] in self._faults else None

    def seconds(self, workload, settings):
        self.timed |= settings.items()
        return self._seconds(workload, settings.get("group_size", 256))


def smaller_is_faster(_, size):
    return size / 1000


def searched(bench):
    return search.search(bench, WORKLOADS, lambda share, label: None)


def test_the_fastest_wins_and_only_what_changes_launches_is_timed():
    bench = Imagined(lambda _, size: {64: 0.9, 128: 0.5}.get(size, 1))
    outcome = searched(bench)
    assert outcome.settings == {"group_size": 128}
    assert outcome.race.gain == pytest.approx(2)
    assert {field for field, _ in bench.timed} == {"group_size"}


def test_a_faulty_candidate_is_not_timed():
    bench = Imagined(smaller_is_faster, faults=[64])
    outcome = searched(bench)
    assert (outcome.settings, outcome.notes) == (
        {"group_size": 128},
        ["Skipped group_size = 64: it is wrong."],
    )
    assert ("group_size", 64) not in bench.timed


@pytest.mark.parametrize("seed", range(10))
def test_noise_is_no_gain(seed):
    rng = np.random.default_rng(seed)
    assert searched(Imagined(lambda *_: rng.lognormal(0, 0.5))).settings == {}


def test_a_gain_must_not_cost_another_workload_much():
    bench = Imagined(lambda one, size: 1 if size == 256 else 1.2 if one.name == "thumbnails" else 0.5)
    assert searched(bench).settings == {}


def test_the_search_ends_when_time_runs_out(monkeypatch):
    monkeypatch.setattr(search, "MOST_SECONDS", -1)
    outcome = searched(Imagined(smaller_is_faster))
    assert outcome.settings == {}
    assert "Time ran out" in outcome.notes[0]


def bench_of(function):
    workload = Workload("trial", "formula", "f4", (), function)
    return Bench(stream_for(None).compiler.untuned, {"trial": clo.ones(100, "f4")}), workload


def is_tuned():
    return profile_override.get().tuning.scan_piece == 7


def test_a_result_that_differs_in_its_last_bit_is_a_fault():
    bench, workload = bench_of(lambda x: x * (1 + is_tuned() * 2**-23))
    assert bench.fault(workload, {"scan_piece": 8}) is None
    assert "differs" in bench.fault(workload, {"scan_piece": 7})
    assert bench.seconds(workload, {}) > 0


@pytest.mark.parametrize("recovers", [True, False])
def test_a_refusal_is_a_fault_unless_the_device_stays_broken(recovers):
    refused = []

    def function(x):
        if is_tuned() or (refused and not recovers):
            refused.append(True)
            raise cl.RuntimeError("OUT_OF_RESOURCES")
        return x * 2.0

    bench, workload = bench_of(function)
    if recovers:
        assert "refuses" in bench.fault(workload, {"scan_piece": 7})
    else:
        with pytest.raises(cl.RuntimeError):
            bench.fault(workload, {"scan_piece": 7})


@pytest.mark.parametrize(("bytes_per_second", "expected"), [(1e6, 2**23), (5e9, 2**25), (1e13, 2**26)])
def test_inputs_suit_the_speed(monkeypatch, bytes_per_second, expected):
    monkeypatch.setattr(workloads, "MOST_BYTES", 2**26)
    monkeypatch.setattr(workloads, "_copying_seconds", lambda nbytes: nbytes / bytes_per_second)
    assert workloads.input_bytes() == expected


@pytest.fixture
def tune(monkeypatch):
    def run(*arguments, seconds=smaller_is_faster):
        monkeypatch.setattr(command, "Bench", lambda *_: Imagined(seconds))
        return main(["tune", *arguments])

    monkeypatch.setattr(command, "input_bytes", lambda: 0)
    monkeypatch.setattr(command, "make_inputs", lambda *_: {})
    return run


@pytest.fixture
def path():
    return profiles.path_of(clo.get_queue().device)


def test_tuning_saves_and_shows_the_gain_and_reset_undoes_it(tune, path, capsys):
    assert tune() == 0
    assert profiles.read(path).settings == {"group_size": 64}
    printed, progress = capsys.readouterr()
    assert ["group_size", "256", "64"] in [line.split() for line in printed.splitlines()]
    assert "4.00x" in printed
    assert str(path) in printed
    assert progress == ""
    assert [tune("--reset"), tune("--reset")] == [0, 0]
    assert list(path.parent.iterdir()) == []


def test_a_terminal_gets_a_progress_bar(tune, monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", terminal)
    assert tune() == 0
    assert "[###" in terminal.getvalue()


@pytest.mark.parametrize(("error", "status"), [(KeyboardInterrupt, 130), (MemoryError, 1)])
def test_stopping_leaves_the_old_profile(tune, path, error, status):
    def stop(*_):
        raise error

    profiles.save(clo.get_queue().device, {})
    old = path.read_text()
    assert tune(seconds=stop) == status
    assert {file: file.read_text() for file in path.parent.iterdir()} == {path: old}


@pytest.mark.parametrize("obstacle", ["a file for the folder", "a folder for the file"])
def test_an_unwritable_profile_is_reported_before_any_timing(tune, path, capsys, obstacle):
    if obstacle == "a file for the folder":
        path.parent.touch()
    else:
        path.mkdir(parents=True)
    assert tune(seconds=lambda *_: pytest.fail("it was timed")) == 1
    assert "CLARRAY_OPS_PROFILES" in capsys.readouterr().err


def test_an_unknown_device_is_reported(tune, capsys):
    assert tune("--device", "abacus") == 1
    assert "no OpenCL device matches 'abacus'" in capsys.readouterr().err
