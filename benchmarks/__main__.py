"""Time each row on the default device, for us and for every installed peer, and print a Markdown report.

CLARRAY_OPS_DEVICE chooses the device. The exit status is 1 if one of our results was wrong or failed.
"""

from __future__ import annotations

import argparse
import importlib.util
import string
import sys
import time
from pathlib import Path

import clarray_ops as clo
from benchmarks import machine, report
from benchmarks.floor import copy_bandwidth
from benchmarks.measure import measure
from benchmarks.peers import CLASSES, COMPILED_PEERS, CPU_PEERS, GPU_PEERS, ready_peers
from benchmarks.results import Run
from benchmarks.rows import IMAGE_ROWS, OBJECT_ROWS, ROWS, Row


def main() -> int:
    options, start = _parser().parse_args(), time.monotonic()

    def say(text: str) -> None:
        print(f"{time.monotonic() - start:3.0f} s  {text}", file=sys.stderr, flush=True)

    for rows, module, package in (IMAGE_ROWS, "scipy", "SciPy"), (OBJECT_ROWS, "skimage", "scikit-image"):
        if any(row.name in rows for row in options.rows) and not importlib.util.find_spec(module):
            sys.exit(f"Some rows are checked against {package}. Install it, or choose others with --rows.")
    queue = machine.default_queue()
    cpu = machine.is_cpu(queue)
    cases = [case for row in options.rows for case in row.cases(twins=not options.no_twins, cpu=cpu)]
    usual = [*(CPU_PEERS if cpu else GPU_PEERS), *(COMPILED_PEERS if options.compiled else ())]
    names = [] if options.no_peers else options.peers or usual
    with ready_peers(names, cases, cpu=cpu) as (peers, absent), clo.config_context(backend="opencl"):
        say(f"peers: {', '.join(peer.name for peer in peers) or 'none'}")
        versions = machine.versions(queue) | {peer.name: peer.version for peer in peers}
        run = Run(queue.device.name.strip(), cpu, copy_bandwidth(queue, cpu=cpu), versions, absent)
        for result in measure(cases, peers, run.bytes_per_second):
            run.results.append(result)
            say(report.progress(result))
            if options.json:
                run.save(options.json)
    print(report.as_markdown(run))
    return int(any(result.error for result in run.results))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "--rows",
        type=_rows,
        default=list(ROWS.values()),
        help="only these, as in 1,13,S,E1; A, E, F, H, I, N, O or V stands for all the rows with that letter",
    )
    parser.add_argument("--no-twins", action="store_true", help="leave out the odd-sized twins")
    peers = parser.add_mutually_exclusive_group()
    peers.add_argument("--no-peers", action="store_true", help="time only ourselves and the floor")
    peers.add_argument(
        "--compiled", action="store_true", help="add torch.compile and JAX's jit, which compile every case"
    )
    peers.add_argument("--peers", nargs="+", choices=CLASSES, help="only these")
    parser.add_argument("--json", type=Path, metavar="PATH", help="write the results here after each case")
    return parser


def _rows(text: str) -> list[Row]:
    names = dict.fromkeys(name for word in text.split(",") for name in _names(word.strip().upper()))
    if unknown := [name for name in names if name not in ROWS]:
        raise argparse.ArgumentTypeError(f"there is no row {unknown[0]!r}; the rows are {', '.join(ROWS)}")
    return [ROWS[name] for name in names]


def _names(word: str) -> list[str]:
    """A letter that is no row's name stands for the rows that begin with it."""
    family = [name for name in ROWS if name.rstrip(string.digits) == word]
    return family if word and family and word not in ROWS else [word]


if __name__ == "__main__":
    sys.exit(main())
