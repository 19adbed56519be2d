"""What a run measured, and the figures that follow from it."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from benchmarks.rows import PILLOW_ROW, PLAIN_ROW, PREPROCESS_ROW

OVER_PLAIN = f"ours/row {PLAIN_ROW}"


@dataclass
class PeerResult:
    """A peer's time, or in `note` why there is none. A note beside a time says how the values differ."""

    eager: bool
    ms: float | None = None
    note: str | None = None


@dataclass
class Result:
    """One case. If our call failed or gave wrong values, there is an `error` and no time."""

    row: str
    twin: bool
    name: str
    work: str
    input_bytes: int
    floor_ms: float | None = None
    ours_ms: float | None = None
    unfused_ms: float | None = None  # the same calls without `fuse`
    host_us: float | None = None  # until the call returns
    extra_bytes: int | None = None  # on the device, besides the input and the output
    error: str | None = None
    kernels: list[str] = field(default_factory=list)
    launches: int | None = None
    peers: dict[str, PeerResult] = field(default_factory=dict)

    def peer_times(self) -> dict[str, float]:
        """Fastest first."""
        times = {name: peer.ms for name, peer in self.peers.items() if peer.ms}
        return dict(sorted(times.items(), key=lambda item: item[1]))


@dataclass
class Run:
    device: str
    cpu: bool
    bytes_per_second: float
    versions: dict[str, str]
    absent_peers: dict[str, str]
    results: list[Result] = field(default_factory=list)

    def figures(self, result: Result) -> dict[str, float]:
        """Those that were measured, under the names that the targets and the report use."""
        ours, times = result.ours_ms, result.peer_times()
        if ours is None:
            return {}
        figures = {f"{name}/ours": ms / ours for name, ms in times.items()}
        if times:
            figures["best/ours"] = min(times.values()) / ours
        if eager := [ms for name, ms in times.items() if result.peers[name].eager]:
            figures["eager/ours"] = min(eager) / ours
        others = {"ours/floor": result.floor_ms, "ours/PyTorch": times.get("PyTorch")}
        if result.row in (PILLOW_ROW, PREPROCESS_ROW):
            plain = (x.ours_ms for x in self.results if (x.row, x.twin) == (PLAIN_ROW, result.twin))
            others[OVER_PLAIN] = next(plain, None)
        figures |= {name: ours / ms for name, ms in others.items() if ms}
        if result.host_us is not None:
            figures["host us"] = result.host_us
        if result.extra_bytes is not None:
            figures["extra %"] = 100 * result.extra_bytes / result.input_bytes
        return figures

    def save(self, path: Path) -> None:
        document = asdict(self)
        for entry, result in zip(document["results"], self.results, strict=True):
            entry["ratios"] = self.figures(result)
        save_json(path, document)

    @classmethod
    def load(cls, path: Path) -> Run:
        document = json.loads(path.read_text())
        for entry in document["results"]:
            del entry["ratios"]
            entry["peers"] = {name: PeerResult(**peer) for name, peer in entry["peers"].items()}
        return cls(**{**document, "results": [Result(**entry) for entry in document["results"]]})


def save_json(path: Path, document: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document, indent=1) + "\n")
