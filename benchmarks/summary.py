"""Print the manual's table of a run that `python -m benchmarks --json` saved: every row, and the means."""

from __future__ import annotations

import argparse
import statistics
from pathlib import Path

from benchmarks.markdown import number, table
from benchmarks.results import Result, Run
from benchmarks.rows import FAMILIES


def as_table(run: Run) -> str:
    lines = []
    for family, rows in FAMILIES.items():
        results = [result for result in run.results if result.row in rows]
        if not results:
            continue
        means = [_mean(run, results, figure) for figure in ("ours/floor", "best/ours")]
        lines.append(["", f"*{family}: geometric mean*", "", means[0], "", means[1]])
        for name in dict.fromkeys(result.name.removesuffix(" odd") for result in results):
            lines.append(_line(run, [result for result in results if result.name in (name, f"{name} odd")]))
    return table(["Row", "Work", "Ours, ms", "Over the floor", "Best peer, ms", "Speed-up"], lines)


def _mean(run: Run, results: list[Result], figure: str) -> str:
    values = [value for result in results if (value := run.figures(result).get(figure))]
    return f"*{number(statistics.geometric_mean(values))}*" if values else ""


def _line(run: Run, pair: list[Result]) -> list[str]:
    """Of a row and its twin. A loss is bold."""
    figures = [run.figures(result) for result in pair]
    gains = [one["best/ours"] for one in figures if "best/ours" in one]
    return [
        pair[0].name,
        pair[0].work,
        ", ".join("failed" if result.error else number(result.ours_ms) for result in pair),
        ", ".join(number(one["ours/floor"]) for one in figures if "ours/floor" in one),
        next((f"{number(ms)} {name}" for name, ms in pair[0].peer_times().items()), ""),
        ", ".join(number(gain) if gain >= 1 else f"**{gain:.2f}**" for gain in gains),
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.summary", description=__doc__)
    parser.add_argument("run", type=Path, metavar="JSON")
    print(as_table(Run.load(parser.parse_args().run)))
