"""The speed-up over the best peer: a panel for each device, with a bar for each row and each program."""

from __future__ import annotations

import statistics
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from matplotlib.ticker import NullLocator

from benchmarks.charts.style import BLUE, RED, device_title, drawing
from benchmarks.results import Run
from benchmarks.rows import FAMILIES, ROWS

TICKS = (0.25, 1, 4, 16, 64)  # a bar beyond the last is cut off, and has its figure written in it


def draw(runs: Sequence[Run], programs: Sequence[Mapping[str, Any]], path: Path) -> None:
    """`programs` are documents of `benchmarks.programs`, each of which joins the run on its device."""
    with drawing(path, 11, 2.9 * len(runs)) as figure:
        for axes, run in zip(figure.subplots(len(runs), squeeze=False)[:, 0], runs, strict=True):
            groups = [_rows(run, rows) for rows in FAMILIES.values()]
            tables = [one["parts"]["programs"] for one in programs if one["device"] == run.device]
            groups += [
                {name: row["Speed-up"] for name, row in one.items() if "Unfused, ms" in row} for one in tables
            ]
            _plot(axes, [group for group in groups if group])
            axes.set_title(device_title(run.device, run.versions), loc="left")
        figure.supylabel("Speed-up over the best peer", fontsize="medium")


def _rows(run: Run, rows: frozenset[str]) -> dict[str, float]:
    """The geometric mean of each row's cases."""
    found = {
        name: [gain for x in run.results if x.row == name and (gain := run.figures(x).get("best/ours"))]
        for name in ROWS
        if name in rows
    }
    return {name: statistics.geometric_mean(gains) for name, gains in found.items() if gains}


def _plot(axes: Any, groups: Sequence[Mapping[str, float]]) -> None:
    ticks, x = {}, 0
    for group in groups:
        for name, gain in group.items():
            axes.bar(x, gain - 1, 0.8, bottom=1, color=BLUE if gain >= 1 else RED)
            if gain > TICKS[-1]:
                axes.text(
                    x, TICKS[-1], f"{gain:.0f} ", color="white", size=5, rotation=90, ha="center", va="top"
                )
            ticks[x] = name
            x += 1
        x += 1
    axes.set_yscale("log")
    axes.set_yticks(TICKS, [f"{tick:g}x" for tick in TICKS])
    axes.yaxis.set_minor_locator(NullLocator())
    axes.set(xlim=(-1, x - 1), ylim=(TICKS[0] / 2, TICKS[-1]), axisbelow=True)
    axes.set_xticks(list(ticks), list(ticks.values()), rotation=90, size=6.5)
    axes.grid(axis="y", linewidth=0.3)
    axes.axhline(1, color="black", linewidth=0.6)
