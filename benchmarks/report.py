"""A run as Markdown or as JSON."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import asdict

from benchmarks.array_work import ArrayWork
from benchmarks.results import RATIOS, Result, Run
from benchmarks.rows import ARRAY_ROWS, PILLOW_ROW, PLAIN_ROW, ROWS, SMALL_BYTES
from benchmarks.targets import (
    ALL_CASES,
    CPU_TARGETS,
    GPU_TARGETS,
    array_target,
    meets_array_target,
    meets_pillow_targets,
    pillow_ratios,
    pillow_targets,
)

VERDICTS = {True: "met", False: "MISSED", None: "not measured"}


def as_json(run: Run) -> str:
    document = asdict(run)
    for entry, result in zip(document["results"], run.results, strict=True):
        entry["ratios"] = result.ratios()
        if result.row in ARRAY_ROWS:
            entry["target_met"] = meets_array_target(result, cpu=run.cpu)
        if result.row == PILLOW_ROW:
            entry["ratios"] = pillow_ratios(result, run)
            entry["targets_met"] = meets_pillow_targets(result, run)
    document["means"] = run.means()
    return json.dumps(document, indent=1, default=asdict) + "\n"


def as_markdown(run: Run) -> str:
    versions = ", ".join(f"{name} {version}" for name, version in run.versions.items())
    heading = (
        f"Device: {run.device}. Copy bandwidth: {run.bytes_per_second / 1e9:.1f} GB/s.\n"
        f"Versions: {versions}.\n"
        "Median milliseconds from the call to the finished result."
    )
    parts = (heading, _function_rows(run), _means(run), _pillow_row(run), _array_rows(run), _notes(run))
    return "\n\n".join(part for part in parts if part)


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


def _function_rows(run: Run) -> str:
    results = [result for result in run.results if result.row not in {*ARRAY_ROWS, PILLOW_ROW}]
    if not results:
        return ""
    return _times(results, _ratio_names(run), {"Kernels": [" + ".join(result.kernels) for result in results]})


def _pillow_row(run: Run) -> str:
    results = [result for result in run.results if result.row == PILLOW_ROW]
    if not results:
        return ""

    def verdict(result: Result, name: str) -> str:
        value, word = pillow_ratios(result, run).get(name), VERDICTS[meets_pillow_targets(result, run)[name]]
        return word if value is None else f"{value:.2f}: {word}"

    columns = {
        f"{name}, {target}": [verdict(result, name) for result in results]
        for name, target in pillow_targets(cpu=run.cpu).items()
    }
    columns["Kernels"] = [" + ".join(result.kernels) for result in results]
    heading = f"Row {PILLOW_ROW} is row {PLAIN_ROW} with Pillow's arithmetic, bit for bit. It is in no mean."
    return f"{heading}\n\n{_times(results, [], columns)}"


def _array_rows(run: Run) -> str:
    results = [result for result in run.results if result.row in ARRAY_ROWS]
    if not results:
        return ""
    ratio, target = array_target(cpu=run.cpu)
    heading = f"Array rows, which are in no mean. The target for each is {ratio} {target}."
    if run.cpu:
        heading += f" In a small case the first operand has about {SMALL_BYTES >> 20} MB."
    columns = {
        "Launches": ["-" if result.launches is None else str(result.launches) for result in results],
        "Target": [VERDICTS[meets_array_target(result, cpu=run.cpu)] for result in results],
    }
    parts = [heading, _times(results, list(dict.fromkeys([*_ratio_names(run), ratio])), columns)]
    for name in dict.fromkeys(result.row for result in results):
        work = ROWS[name].work
        if isinstance(work, ArrayWork) and work.calls > 1:
            parts.append(
                f"{name} is {work.calls} calls, so its floor counts the bytes of each: "
                "the intermediate array is written and then read."
            )
    return "\n\n".join(parts)


def _times(results: Sequence[Result], ratio_names: Sequence[str], last_columns: dict[str, list[str]]) -> str:
    peers = list(dict.fromkeys(name for result in results for name in result.peers))
    lines = []
    for result, *last_cells in zip(results, *last_columns.values(), strict=True):
        ratios = result.ratios()
        lines.append(
            [
                result.name,
                result.work,
                _ms(result.floor_ms),
                "FAILED" if result.error else _ms(result.ours_ms),
                *(_ms(peer.ms) + ("*" if peer.ms and peer.note else "") for peer in result.peers.values()),
                *(f"{ratios[name]:.2f}" if name in ratios else "-" for name in ratio_names),
                *last_cells,
            ]
        )
    return _table(["Row", "Work", "Floor", "Ours", *peers, *ratio_names, *last_columns], lines)


def _means(run: Run) -> str:
    targets, means = CPU_TARGETS if run.cpu else GPU_TARGETS, run.means()
    lines = []
    for name in _ratio_names(run):
        if groups := means.get(name):
            cells = [
                f"{groups[group].value:.2f} ({groups[group].cases})" if group in groups else "-"
                for group in ("round", "odd", "both")
            ]
            both, verdict = groups["both"], ""
            if target := targets.get(name):
                verdict = f"{target}: {VERDICTS[target.met(both.value)]}"
                verdict += "" if both.cases == ALL_CASES else " on these cases only"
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
