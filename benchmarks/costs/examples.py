"""Time the examples and the notebooks in new processes: from an empty cache of kernels, and then again.

CLARRAY_OPS_DEVICE chooses the device. A time runs from before `import clarray_ops` to the example's end, and
has all of its own work, such as its checks by SciPy. The examples of Zarr are left out: they take minutes
whatever the cache holds.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.costs.figure import Figure
from benchmarks.costs.starting import CACHE_SWITCHES, CACHE_VARIABLES
from benchmarks.markdown import table
from benchmarks.workers import CHECKOUT

# Each file's arguments, in a folder with the files of `write_inputs`.
EXAMPLES = {
    "tour.ipynb": "",
    "count_objects.ipynb": "",
    "detect.py": "coins.png",
    "deconvolve.py": "sharpened.png",
    "deskew.py": "stack.tif views.png",
    "augment.py": "astronaut.png coffee.png rocket.png --numpy",
    "demo.py": "--output demo.png",
}
VISITOR = Path(__file__).with_name("visitor.py")
WARM_RUNS = 2  # of which the faster counts
PATIENCE_SECONDS = 600


class Run(NamedTuple):
    seconds: float
    processor_seconds: float
    builds: int


def write_inputs(folder: Path) -> None:
    import tifffile
    from PIL import Image
    from skimage import data

    for name in ("astronaut", "coffee", "coins", "rocket"):
        Image.fromarray(getattr(data, name)()).save(folder / f"{name}.png")
    stack = np.random.default_rng(0).poisson(100, (100, 128, 256)).astype(np.uint16)
    tifffile.imwrite(folder / "stack.tif", stack)


def write_bytecode(package: Path) -> None:
    """An installed package has it."""
    command = [sys.executable, "-m", "compileall", "-q", str(package / "clarray_ops")]
    subprocess.run(command, check=True, timeout=PATIENCE_SECONDS)


def cold_and_warm(name: str, package: Path, folder: Path) -> tuple[Run, Run]:
    """With the library of that checkout."""
    environment = {key: value for key, value in os.environ.items() if key not in CACHE_SWITCHES}
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, [str(package), os.environ.get("PYTHONPATH")]))
    environment |= {"MPLBACKEND": "agg", "MPLCONFIGDIR": str(folder / "matplotlib")}
    command = [sys.executable, str(VISITOR), str(CHECKOUT / "examples" / name), *EXAMPLES[name].split()]

    def run(cache: str) -> Run:
        done = subprocess.run(
            command, env=environment | dict.fromkeys(CACHE_VARIABLES, cache), cwd=folder, capture_output=True,
            text=True, timeout=PATIENCE_SECONDS,
        )  # fmt: skip
        if done.returncode:
            raise RuntimeError(f"{name} ended with {done.returncode}: {done.stderr[-300:]}")
        return Run(**json.loads(done.stdout.splitlines()[-1]))

    with tempfile.TemporaryDirectory() as cache:
        return run(cache), min([run(cache) for _ in range(WARM_RUNS)])


def measured(names: Sequence[str], packages: Sequence[Path]) -> Iterator[tuple[str, str, Sequence[Run]]]:
    """Each example, the state of the cache, and a run with each package."""
    with tempfile.TemporaryDirectory() as folder:
        write_inputs(Path(folder))
        for package in packages:
            write_bytecode(package)
        for name in names:
            cold, warm = zip(*[cold_and_warm(name, x, Path(folder)) for x in packages], strict=True)
            yield from ((name, "cold", cold), (name, "warm", warm))


def figures() -> Iterator[Figure]:
    for name, state, (run,) in measured(list(EXAMPLES), [CHECKOUT]):
        yield Figure(f"`examples/{name}`, {state} cache, s", run.seconds, f"{run.builds} builds")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.costs.examples", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=EXAMPLES, default=list(EXAMPLES), help="these examples")
    parser.add_argument("--against", type=Path, metavar="CHECKOUT", help="also with the library that it has")
    options = parser.parse_args()
    packages, rows = [CHECKOUT, *([options.against.resolve()] if options.against else [])], []
    for name, state, runs in measured(options.only, packages):
        cells = [
            x for run in runs for x in (f"{run.seconds:.2f}", f"{run.processor_seconds:.2f}", str(run.builds))
        ]
        rows.append([name, state, *cells, *[f"{runs[0].seconds / other.seconds:.2f}" for other in runs[1:]]])
        print("; ".join(rows[-1]), file=sys.stderr, flush=True)
    heads = ["Seconds", "Processor seconds", "Builds"]
    others = [*[f"{head}, other" for head in heads], "Ratio"] if options.against else []
    print(table(["Example", "Cache", *heads, *others], rows))


if __name__ == "__main__":
    main()
