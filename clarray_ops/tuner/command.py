"""The command's steps and what it prints."""

from __future__ import annotations

import sys

import numpy as np
import pyopencl as cl

import clarray_ops as clo
from clarray_ops.core.tuning import Tuning
from clarray_ops.dispatch.config import stream_for
from clarray_ops.errors import ignoring
from clarray_ops.progress import draw, draw_bar
from clarray_ops.runtime import profiles
from clarray_ops.runtime.builds import BuildError
from clarray_ops.runtime.devices import describe, is_simulator
from clarray_ops.tuner.bench import Bench
from clarray_ops.tuner.search import Outcome, search
from clarray_ops.tuner.workloads import WORKLOADS, input_bytes, make_inputs


def tune(wanted: str | None, reset: bool) -> int:
    """Returns the exit status."""
    try:
        return _run(wanted, reset)
    except KeyboardInterrupt:
        _fail("interrupted")
        return 130


def _run(wanted: str | None, reset: bool) -> int:
    try:
        with ignoring(RuntimeWarning, profiles.WARNING):  # its advice is to run this command
            device = stream_for(wanted).device
    except (clo.UnsupportedError, ValueError, cl.Error) as error:
        return _fail(str(error))
    try:
        return _reset(device) if reset else _tune(device)
    except (cl.Error, BuildError, MemoryError, clo.UnsupportedError) as error:
        return _fail(f"{describe(device)} failed, so nothing was saved: {error}")
    except (OSError, RuntimeError) as error:  # the latter where there is no home folder
        return _fail(f"cannot write the profile: {error}. CLARRAY_OPS_PROFILES can name another folder.")


def _reset(device: cl.Device) -> int:
    if profiles.exists(device):
        profiles.path_of(device).unlink()
        print(f"Deleted {profiles.path_of(device)}")
    print(f"{describe(device)} uses the default settings.")
    return 0


def _tune(device: cl.Device) -> int:
    if is_simulator(device):
        return _fail(f"{describe(device)} is a simulator, whose times mean nothing")
    profiles.check_writable(device)
    print(f"Tuning {describe(device)}. Keep it otherwise idle; Ctrl-C stops without saving.", flush=True)
    try:
        with clo.config_context(device=device, backend="opencl"):
            draw_bar(0, "making the inputs")
            bench = Bench(stream_for(device).compiler.untuned, make_inputs(WORKLOADS, input_bytes()))
            outcome = search(bench, WORKLOADS, draw_bar)
    finally:
        draw("")
    profiles.save(device, outcome.settings)
    _report(outcome, bench.untuned.tuning)
    print(f"Saved {profiles.path_of(device)}")
    return 0


def _report(outcome: Outcome, defaults: Tuning) -> None:
    for note in outcome.notes:
        print(note)
    race = outcome.race
    if race is None:
        print("No candidate is measurably faster, so the profile keeps the default settings.")
        return
    print(f"\n{'setting':<26}{'default':>10}{'tuned':>10}")
    for field, value in outcome.settings.items():
        print(f"{field:<26}{getattr(defaults, field):>10}{value:>10}")
    print(f"\n{'workload (ms)':<26}{'default':>10}{'tuned':>10}{'gain':>8}")
    medians = np.median([race.old, race.new], axis=1) * 1e3
    for workload, old, new, gain in zip(race.workloads, *medians, race.gains, strict=True):
        print(f"{workload.name:<26}{old:>10.3f}{new:>10.3f}{gain:>7.2f}x")
    print(f"\nThese are {race.gain:.2f}x as fast in the geometric mean. The other workloads are unchanged.")


def _fail(message: str) -> int:
    print(f"tune: {message}", file=sys.stderr)
    return 1
