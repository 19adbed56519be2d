"""Running the tour in a process of its own, since a faulty driver may crash or never answer."""

from __future__ import annotations

import faulthandler
import json
import subprocess
import sys
import time
from collections.abc import Iterator

import pyopencl as cl

import clarray_ops as clo
from clarray_ops.dispatch.config import stream_for
from clarray_ops.progress import draw, draw_bar
from clarray_ops.runtime.compiler import reported_profile
from clarray_ops.runtime.devices import all_devices
from clarray_ops.selftest.tour import tour_for

MOST_SECONDS = 120  # for one stop, with its builds
MARK = "verdict "  # which tells our lines from what a driver prints


def self_test(device: cl.Device) -> tuple[int, list[str]]:
    """The number of checks, and a line for each that failed."""
    labels = [f"{family}: {stop}" for family, stop in tour_for(reported_profile(device))]
    faults: list[str | None] = []
    try:
        while len(faults) < len(labels):
            draw_bar(len(faults) / len(labels), labels[len(faults)])
            for fault in _faults(device, len(faults), len(labels)):
                faults.append(fault)
                if len(faults) < len(labels):
                    draw_bar(len(faults) / len(labels), labels[len(faults)])
    finally:
        draw("")
    return len(labels), [f"{label}: {fault}" for label, fault in zip(labels, faults, strict=True) if fault]


def _faults(device: cl.Device, first: int, end: int) -> Iterator[str | None]:
    """Of each stop from that one on, for as long as the process lives."""
    command = [sys.executable, "-m", __name__, str(all_devices().index(device)), str(first)]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
    ) as child:
        assert child.stdout is not None
        began, said = time.monotonic(), ""
        for line in child.stdout:
            if line.startswith(MARK):
                yield json.loads(line.removeprefix(MARK))
                first, began, said = first + 1, time.monotonic(), ""
            else:
                said = line.strip() or said
    if first < end and time.monotonic() - began >= MOST_SECONDS:
        yield f"no answer in {MOST_SECONDS} seconds"
    elif first < end:
        yield f"the process crashed with status {child.returncode}" + f" ({said})" * bool(said)


def _serve(number: int, first: int) -> None:
    faulthandler.dump_traceback_later(MOST_SECONDS, exit=True)
    clo.set_config(device=all_devices()[number], backend="opencl")
    profile = stream_for(None).compiler.profile
    for _, stop in tour_for(profile)[first:]:
        faulthandler.dump_traceback_later(MOST_SECONDS, exit=True)
        try:
            fault = stop.fault(stop.run(profile))
        except Exception as error:
            fault = " ".join(f"{type(error).__name__}: {error}".split())[:300]
        print(f"\n{MARK}{json.dumps(fault)}", flush=True)


if __name__ == "__main__":
    _serve(*map(int, sys.argv[1:]))
