"""Print the Markdown report of each run that `python -m benchmarks --json` saved."""

from __future__ import annotations

import argparse
import statistics
from collections.abc import Callable, Collection
from pathlib import Path

from benchmarks.markdown import number, table
from benchmarks.results import OVER_PLAIN, Result, Run
from benchmarks.rows import (
    ALGORITHM_ROWS,
    ARRAY_ROWS,
    FUSED_ROWS,
    HOST_ROWS,
    IMAGE_ROWS,
    MEAN_ROWS,
    NUMERICAL_ROWS,
    OBJECT_ROWS,
    PILLOW_ROW,
    ROWS,
    SMALL_BYTES,
    SMALL_ROWS,
    VISION_ROWS,
)
from benchmarks.targets import judge, targets

Cell = Callable[[Result], str]

# A verdict names the cases that miss, up to this many.
MOST_NAMES = 8
IMAGE_PEERS = ("CuPy", "SciPy", "OpenCV", "PyTorch")


def as_markdown(run: Run) -> str:
    versions = ", ".join(f"{name} {version}" for name, version in run.versions.items())
    heading = (
        f"{run.device}, copying at {run.bytes_per_second / 1e9:.0f} GB/s; {versions}.\n"
        "Times are milliseconds. Two figures in a cell are the row's and its twin's. A missed target is bold."
    )
    times: dict[str, Cell] = {
        "Floor": lambda result: number(result.floor_ms),
        "Ours": lambda result: "FAILED" if result.error else number(result.ours_ms),
        "Best peer": _best_peer,
        "Speed-up": _figure(run, "best/ours"),
    }
    over_floor = {"Over floor": _figure(run, "ours/floor")}
    over_eager = {} if run.cpu else {"Over eager": _figure(run, "eager/ours")}
    costs = {"Host us": _figure(run, "host us", ".0f"), "Extra memory, %": _figure(run, "extra %")}
    pillow = {"Ours": times["Ours"], "Over row 1": _figure(run, OVER_PLAIN)}
    pillow["Speed-up over Pillow"] = _figure(run, "Pillow/ours")
    over_torch = {"Over PyTorch": _figure(run, "ours/PyTorch")}
    over_numpy = {"Speed-up over NumPy": _figure(run, "NumPy/ours")}
    over_opencv = {"Speed-up over OpenCV": _figure(run, "OpenCV/ours")}
    fused = {"Unfused": lambda result: number(result.unfused_ms), "Over row 1": pillow["Over row 1"]}
    fused["Speed-up over PyTorch"] = _figure(run, "PyTorch/ours")
    images = {"Floor": times["Floor"], "Ours": times["Ours"]} | over_floor
    for name in IMAGE_PEERS:
        images |= {name: _peer(name), f"Speed-up over {name}": _figure(run, f"{name}/ours")}
    numerical = {"Ours": times["Ours"]}
    for name in ("NumPy", "PyTorch") if run.cpu else ("CuPy", "PyTorch"):
        numerical |= {name: _peer(name), f"Speed-up over {name}": _figure(run, f"{name}/ours")}
    small = f" In a small case the first operand has about {SMALL_BYTES >> 20} MB." if run.cpu else ""
    parts = (
        heading,
        _targets(run),
        _rows(run, "The numbered rows.", MEAN_ROWS, times | over_eager | over_floor),
        _rows(run, "Small calls.", SMALL_ROWS, times | over_torch | costs),
        _rows(run, "From host memory to host memory.", HOST_ROWS, times),
        _rows(run, "Pillow's arithmetic, bit for bit.", {PILLOW_ROW}, pillow),
        _rows(run, f"Array expressions.{small}", ARRAY_ROWS, times | over_floor | over_numpy),
        _rows(run, "Fused functions.", FUSED_ROWS, times | over_floor | fused),
        _rows(run, "Sorting and products.", ALGORITHM_ROWS, times | over_torch | over_numpy),
        _rows(run, "Filters, morphology and warps.", IMAGE_ROWS, images),
        _rows(run, "Labels, distances, basins and measurements.", OBJECT_ROWS, times | over_floor),
        _rows(run, "A model's input and output.", VISION_ROWS, times | over_floor | over_opencv),
        _rows(run, "Transforms, random numbers and everyday functions.", NUMERICAL_ROWS, numerical),
        _notes(run),
    )
    return "\n\n".join(part for part in parts if part)


def progress(result: Result) -> str:
    """One line, to print as soon as a case is done."""
    parts = [
        f"{result.name}: floor {number(result.floor_ms)}",
        f"ours {result.error or number(result.ours_ms)}",
    ]
    parts += [f"{name} {number(ms)}" for name, ms in result.peer_times().items()]
    host = "" if result.host_us is None else f"; host {result.host_us:.0f} us"
    return ", ".join(parts) + host + "".join(f"; {kernel}" for kernel in result.kernels)


def _targets(run: Run) -> str:
    lines = []
    for target in targets(run):
        if outcome := judge(target, run):
            value = "-" if outcome.value is None else f"{outcome.value:.2f}"
            verdict = "met" if outcome.met else "**missed**"
            if len(outcome.missed) > MOST_NAMES:
                verdict += f" on {len(outcome.missed)} cases"
            elif outcome.missed:
                verdict += f" on {', '.join(outcome.missed)}"
            every = sum(len(ROWS[row].cases(twins=True, cpu=run.cpu)) for row in target.rows)
            if outcome.cases < every:
                verdict += f", with {outcome.cases} of {every} cases measured"
            where = f" (row {outcome.worst})" if outcome.worst else ""
            lines.append([target.title, str(target.bound), value + where, verdict])
    figures = [run.figures(result) for result in run.results if result.row in MEAN_ROWS]
    if run.cpu and (floors := [one["ours/floor"] for one in figures if one]):
        lines.append(["Time over the floor, mean", "", f"{statistics.geometric_mean(floors):.2f}", ""])
    return table(["Figure", "Target", "Measured", "Verdict"], lines) if lines else ""


def _rows(run: Run, title: str, rows: Collection[str], columns: dict[str, Cell]) -> str:
    """A line for each row and its twin. A column with nothing in it is left out."""
    pairs: dict[str, list[Result]] = {}
    for result in run.results:
        if result.row in rows:
            pairs.setdefault(result.name.removesuffix(" odd"), []).append(result)
    if not pairs:
        return ""
    columns = {
        name: cell
        for name, cell in columns.items()
        if any(cell(result) != "-" for pair in pairs.values() for result in pair)
    }
    lines = [
        [name, pair[0].work, *(_both(heading, cell, pair) for heading, cell in columns.items())]
        for name, pair in pairs.items()
    ]
    return f"{title}\n\n{table(['Row', 'Work', *columns], lines)}"


def _both(heading: str, cell: Cell, pair: list[Result]) -> str:
    # A twin has nearly the same floor.
    return ", ".join(map(cell, pair[:1] if heading == "Floor" else pair))


def _best_peer(result: Result) -> str:
    for name, ms in result.peer_times().items():
        return f"{number(ms)} {name}" + ("\\*" if result.peers[name].note else "")
    return "-"


def _peer(name: str) -> Cell:
    def cell(result: Result) -> str:
        ms = result.peer_times().get(name)
        return number(ms) + ("\\*" if ms and result.peers[name].note else "")

    return cell


def _figure(run: Run, name: str, style: str = ".2f") -> Cell:
    own = [target for target in targets(run) if target.figure == name and not target.mean]

    def cell(result: Result) -> str:
        value = run.figures(result).get(name)
        if value is None:
            return "-"
        met = all(target.bound.met(value) for target in own if result.row in target.rows)
        return f"{value:{style}}" if met else f"**{value:{style}}**"

    return cell


def _notes(run: Run) -> str:
    notes = [f"- FAILED on row {result.name}: {result.error}" for result in run.results if result.error]
    notes += [f"- {name} was not run: {reason}" for name, reason in run.absent_peers.items()]
    rows: dict[tuple[str, str], list[str]] = {}
    for result in run.results:
        for name, peer in result.peers.items():
            if peer.note:
                rows.setdefault((f"{name}\\*" if peer.ms else name, peer.note), []).append(result.name)
    notes += [f"- {name} on {', '.join(names)}: {note}" for (name, note), names in sorted(rows.items())]
    return "\n".join(notes)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.report", description=__doc__)
    parser.add_argument("runs", type=Path, nargs="+", metavar="JSON")
    print("\n\n".join(as_markdown(Run.load(path)) for path in parser.parse_args().runs))
