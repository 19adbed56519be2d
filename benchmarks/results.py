"""What a run measured, and the ratios that follow from it. Times are in milliseconds."""

from __future__ import annotations

import statistics
from dataclasses import dataclass, field

from benchmarks.rows import MEAN_ROWS

RATIOS = ("ours/floor", "eager/ours", "best/ours")


@dataclass
class PeerResult:
    """A peer's time, or in `note` why there is none. A note beside a time says how the values differ."""

    compiled: bool
    ms: float | None = None
    note: str | None = None


@dataclass
class Result:
    """One case. If our call failed or gave wrong values, there is an `error` and no time."""

    row: str
    twin: bool
    name: str
    work: str
    floor_ms: float | None = None
    ours_ms: float | None = None
    error: str | None = None
    kernels: list[str] = field(default_factory=list)
    launches: int | None = None
    peers: dict[str, PeerResult] = field(default_factory=dict)

    def ratios(self) -> dict[str, float]:
        """Those of `RATIOS` that were measured, and "NumPy/ours" and "Pillow/ours" if they were."""
        if self.ours_ms is None:
            return {}
        ratios = {"ours/floor": self.ours_ms / self.floor_ms} if self.floor_ms else {}
        eager = [peer.ms for peer in self.peers.values() if peer.ms and not peer.compiled]
        every = [peer.ms for peer in self.peers.values() if peer.ms]
        for name, times in (("eager/ours", eager), ("best/ours", every)):
            if times:
                ratios[name] = min(times) / self.ours_ms
        for name in ("NumPy", "Pillow"):
            if (peer := self.peers.get(name)) and peer.ms:
                ratios[f"{name}/ours"] = peer.ms / self.ours_ms
        return ratios


@dataclass(frozen=True)
class Mean:
    """A geometric mean, and how many cases went into it."""

    value: float
    cases: int


@dataclass
class Run:
    device: str
    cpu: bool
    bytes_per_second: float
    versions: dict[str, str]
    absent_peers: dict[str, str]
    results: list[Result] = field(default_factory=list)

    def means(self) -> dict[str, dict[str, Mean]]:
        """Each ratio's mean over the round rows, over their twins, and over both."""
        counted = [result for result in self.results if result.row in MEAN_ROWS]
        groups = {
            "round": [result for result in counted if not result.twin],
            "odd": [result for result in counted if result.twin],
            "both": counted,
        }
        means: dict[str, dict[str, Mean]] = {}
        for ratio in RATIOS:
            for group, results in groups.items():
                if values := [result.ratios()[ratio] for result in results if ratio in result.ratios()]:
                    means.setdefault(ratio, {})[group] = Mean(statistics.geometric_mean(values), len(values))
        return means
