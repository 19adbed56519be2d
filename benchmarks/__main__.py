"""Time each row on the default device, for us and for every installed peer, and print a Markdown report.

CLARRAY_OPS_DEVICE chooses the device. The exit status is 1 if one of our results was wrong or failed.
"""

from __future__ import annotations

import argparse
import platform
import sys
from pathlib import Path

import numpy as np
import pyopencl as cl

import clarray_ops as clo
from benchmarks import report
from benchmarks.floor import copy_bandwidth
from benchmarks.measure import measure
from benchmarks.peers import find_peers
from benchmarks.results import Run
from benchmarks.rows import ROWS, Row


def main() -> int:
    options = _parser().parse_args()
    if not clo.devices():
        sys.exit("There is no OpenCL device. `python -m clarray_ops` says how to get one.")
    queue = clo.get_queue()
    device = queue.device
    cpu = bool(device.type & cl.device_type.CPU)
    peers, absent = ([], {}) if options.no_peers else find_peers(cpu=cpu, compiled=options.compiled)
    versions = {
        "Python": platform.python_version(),
        "NumPy": np.__version__,
        "pyopencl": cl.VERSION_TEXT,
        device.platform.name: device.driver_version,
        **{peer.name: peer.version for peer in peers},
    }
    run = Run(device.name.strip(), cpu, copy_bandwidth(queue, cpu=cpu), versions, absent)

    def save() -> None:
        if options.json:
            options.json.parent.mkdir(parents=True, exist_ok=True)
            options.json.write_text(report.as_json(run))

    save()
    cases = [case for row in options.rows for case in row.cases(twins=not options.no_twins, cpu=cpu)]
    with clo.config_context(backend="opencl"):
        for case in cases:
            run.results.append(measure(case, peers, run.bytes_per_second))
            print(report.progress(run.results[-1]), file=sys.stderr, flush=True)
            save()
    print(report.as_markdown(run))
    return int(any(result.error for result in run.results))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--rows", type=_rows, default=list(ROWS.values()), help="only these, as in 1,13,S,E1")
    parser.add_argument("--no-twins", action="store_true", help="leave out the odd-sized twins")
    peers = parser.add_mutually_exclusive_group()
    peers.add_argument("--no-peers", action="store_true", help="time only ourselves and the floor")
    peers.add_argument(
        "--compiled", action="store_true", help="add torch.compile and JAX's jit, which compile every case"
    )
    parser.add_argument("--json", type=Path, metavar="PATH", help="write the results here after each case")
    return parser


def _rows(text: str) -> list[Row]:
    names = dict.fromkeys(name.strip().upper() for name in text.split(","))
    if unknown := [name for name in names if name not in ROWS]:
        raise argparse.ArgumentTypeError(f"there is no row {unknown[0]!r}; the rows are {', '.join(ROWS)}")
    return [ROWS[name] for name in names]


if __name__ == "__main__":
    sys.exit(main())
