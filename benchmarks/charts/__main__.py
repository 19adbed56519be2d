"""Draw a figure from results that were saved with --json. The figure's suffix names its format."""

from __future__ import annotations

import argparse
import json
from pathlib import Path
from typing import Any

from benchmarks.charts import cliffs, speed_ups
from benchmarks.cliffs.results import Sweep
from benchmarks.results import Run


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.charts", description=__doc__)
    kinds = parser.add_subparsers(dest="kind", required=True)
    for kind, count, source in (("speed-ups", "+", "benchmarks"), ("cliffs", 1, "benchmarks.cliffs")):
        one = kinds.add_parser(kind, help=f"from python -m {source}")
        one.add_argument("figure", type=Path)
        one.add_argument("results", type=Path, nargs=count)
    kinds.choices["speed-ups"].add_argument(
        "--programs", type=Path, nargs="+", default=[], help="from python -m benchmarks.programs"
    )
    options = parser.parse_args()
    if options.figure.suffix == ".json":
        parser.error("name the figure first, and then the results")
    try:
        results: list[Any] = [
            (Sweep if options.kind == "cliffs" else Run).load(path) for path in options.results
        ]
    except (OSError, ValueError, KeyError) as error:
        parser.error(f"cannot read these as results for {options.kind}: {error!r}")
    if options.kind == "cliffs":
        cliffs.draw(results[0], options.figure)
    else:
        speed_ups.draw(results, [json.loads(path.read_text()) for path in options.programs], options.figure)


if __name__ == "__main__":
    main()
