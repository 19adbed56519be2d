"""Measure the import, first calls, the examples, transfers, memory, tenfold data and new sizes, as a table.

CLARRAY_OPS_DEVICE chooses the device. The exit status is 1 if a part failed.
"""

from __future__ import annotations

import argparse
import sys
import traceback
from dataclasses import asdict
from pathlib import Path

import clarray_ops as clo
from benchmarks import machine
from benchmarks.costs import examples, growth, memory, sizes, starting, transfers
from benchmarks.costs.figure import Figure
from benchmarks.markdown import table
from benchmarks.peers import summarise
from benchmarks.results import save_json

PARTS = {
    "starting": starting.figures,
    "examples": examples.figures,
    "transfers": transfers.figures,
    "memory": memory.figures,
    "growth": growth.figures,
    "sizes": sizes.figures,
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.costs", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="these parts")
    parser.add_argument("--json", type=Path, metavar="PATH", help="write the results here after each part")
    options = parser.parse_args()
    queue = machine.default_queue()
    device, figures = queue.device.name.strip(), []
    for part in options.only:
        try:
            with clo.config_context(backend="opencl"):
                for figure in PARTS[part]():
                    figures.append(figure)
                    print("; ".join(figure.cells()), file=sys.stderr, flush=True)
        except Exception as error:
            traceback.print_exc()
            figures.append(Figure(part, None, summarise(error)))
        if options.json:
            entries = [asdict(figure) for figure in figures]
            save_json(
                options.json, {"device": device, "versions": machine.versions(queue), "figures": entries}
            )
    print(f"{device}, {queue.device.platform.name}. A missed target is bold.\n")
    print(table(["Figure", "Target", "Measured", "From"], [figure.cells() for figure in figures]))
    return int(any(figure.value is None for figure in figures))


if __name__ == "__main__":
    sys.exit(main())
