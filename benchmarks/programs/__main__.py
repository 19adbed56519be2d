"""Measure programs, single and small calls, host time, fusion and many operands, as Markdown tables.

CLARRAY_OPS_DEVICE chooses the device. Results are checked before they are timed. The exit status is 1 if
anything failed.
"""

from __future__ import annotations

import argparse
import sys
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import clarray_ops as clo
from benchmarks import machine
from benchmarks.programs import calls, fusions, operands, ordinary, others, singles
from benchmarks.programs.program import against_peer
from benchmarks.programs.report import Table
from benchmarks.programs.setting import Setting
from benchmarks.results import save_json

PARTS: dict[str, Callable[[Setting], Table]] = {
    "programs": partial(against_peer, "Program", ordinary.PROGRAMS),
    "others": partial(against_peer, "Other program", others.PROGRAMS),
    "singles": singles.measure,
    "calls": calls.against_peer,
    "host": calls.host_times,
    "fusion": fusions.measure,
    "operands": operands.measure,
}
USUAL = [part for part in PARTS if part != "operands"]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.programs", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=USUAL, help="default: all but operands")
    parser.add_argument("--match", nargs="+", default=[""], metavar="TEXT", help="rows with such a name")
    parser.add_argument("--odd", action="store_true", help="give the programs' long axes odd lengths")
    parser.add_argument("--json", type=Path, metavar="PATH", help="write the results here after each part")
    options = parser.parse_args()
    queue = machine.default_queue()
    setting, device, tables = Setting.of(queue, options.match, options.odd), queue.device.name.strip(), {}
    print(f"{device}, {queue.device.platform.name}. A missed target is bold.")
    for part in options.only:
        with clo.config_context(backend="opencl"), warnings.catch_warnings():
            warnings.simplefilter("ignore", RuntimeWarning)  # of means of nothing
            tables[part] = PARTS[part](setting)
        print(f"\n{tables[part]}", flush=True)
        if options.json:
            parts = {name: table.rows for name, table in tables.items()}
            save_json(options.json, {"device": device, "versions": machine.versions(queue), "parts": parts})
    return int(any(table.failures for table in tables.values()))


if __name__ == "__main__":
    sys.exit(main())
