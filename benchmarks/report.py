"""A run as Markdown or as JSON."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from benchmarks.results import RATIOS, Result, Run
from benchmarks.rows import OVERHEAD_ROW, ROWS


@dataclass(frozen=True)
class Target:
    bound: float
    upper: bool = False

    def verdict(self, value: float, complete: bool) -> str:
        met = value <= self.bound if self.upper else value >= self.bound
        text = f"at {'most' if self.upper else 'least'} {self.bound:g}: {'met' if met else 'MISSED'}"
        return text if complete else f"{text} on these cases only"


GPU_TARGETS = {"ours/floor": Target(2, upper=True), "eager/ours": Target(2)}
CPU_TARGETS = {"best/ours": Target(1)}
# The targets are for every row and its twin.
ALL_CASES = 2 * len(ROWS.keys() - {OVERHEAD_ROW})


def as_json(run: Run) -> str:
    document = asdict(run)
    for entry, result in zip(document["results"], run.results, strict=True):
        entry["ratios"] = result.ratios()
    document["means"] = run.means()
    return json.dumps(document, indent=1, default=asdict) + "\n"


def as_markdown(run: Run) -> str:
    versions = ", ".join(f"{name} {version}" for name, version in run.versions.items())
    heading = (
        f"Device: {run.device}. Copy bandwidth: {run.bytes_per_second / 1e9:.1f} GB/s.\n"
        f"Versions: {versions}.\n"
        "Median milliseconds from the call to the finished result."
    )
    return "\n\n".join(part for part in (heading, _times(run), _means(run), _notes(run)) if part)


def progress(result: Result) -> str:
    """One line, to print as soon as a case is done."""
    peers = "".join(f", {name} {_ms(peer.ms)}" for name, peer in result.peers.items())
    return f"{result.name}: floor {_ms(result.floor_ms)}, ours {result.error or _ms(result.ours_ms)}{peers}"


def _ratio_names(run: Run) -> list[str]:
    """Without compiled peers the best peer is the eager one, so only the ratio with a target is shown."""
    peers = [peer for result in run.results for peer in result.peers.values()]
    if any(peer.compiled for peer in peers):
        return list(RATIOS)
    return ["ours/floor", "best/ours" if run.cpu else "eager/ours"] if peers else ["ours/floor"]


def _times(run: Run) -> str:
    peers = list(dict.fromkeys(name for result in run.results for name in result.peers))
    names = _ratio_names(run)
    lines = []
    for result in run.results:
        ratios = result.ratios()
        lines.append(
            [
                result.name,
                result.work,
                _ms(result.floor_ms),
                "FAILED" if result.error else _ms(result.ours_ms),
                *(_ms(peer.ms) + ("*" if peer.ms and peer.note else "") for peer in result.peers.values()),
                *(f"{ratios[name]:.2f}" if name in ratios else "-" for name in names),
                " + ".join(result.kernels),
            ]
        )
    return _table(["Row", "Work", "Floor", "Ours", *peers, *names, "Kernels"], lines)


def _means(run: Run) -> str:
    targets, means = CPU_TARGETS if run.cpu else GPU_TARGETS, run.means()
    lines = []
    for name in _ratio_names(run):
        if groups := means.get(name):
            cells = [
                f"{groups[group].value:.2f} ({groups[group].cases})" if group in groups else "-"
                for group in ("round", "odd", "both")
            ]
            both = groups["both"]
            verdict = targets[name].verdict(both.value, both.cases == ALL_CASES) if name in targets else ""
            lines.append([name, *cells, verdict])
    return _table(["Geometric mean (cases)", "Round", "Odd", "Both", "Target"], lines) if lines else ""


def _notes(run: Run) -> str:
    notes = [f"- FAILED on row {result.name}: {result.error}" for result in run.results if result.error]
    notes += [f"- {name} was not run: {reason}" for name, reason in run.absent_peers.items()]
    rows: dict[tuple[str, str], list[str]] = {}
    for result in run.results:
        for name, peer in result.peers.items():
            if peer.note:
                rows.setdefault((f"{name}*" if peer.ms else name, peer.note), []).append(result.name)
    notes += [f"- {name} on {', '.join(names)}: {note}" for (name, note), names in sorted(rows.items())]
    return "\n".join(notes)


def _ms(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:.3f}" if value < 1 else f"{value:.2f}" if value < 10 else f"{value:.1f}"


def _table(header: Sequence[str], lines: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(header, *lines, strict=True)]
    rule = ["-" * width for width in widths]
    return "\n".join(
        "| " + " | ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)) + " |"
        for line in (header, rule, *lines)
    )
