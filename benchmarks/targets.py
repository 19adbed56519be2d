"""How fast we mean to be: on average over the function rows, and on each case of the array rows."""

from __future__ import annotations

from dataclasses import dataclass

from benchmarks.results import Result, Run
from benchmarks.rows import MEAN_ROWS, PLAIN_ROW


@dataclass(frozen=True)
class Target:
    bound: float
    upper: bool = False

    def met(self, value: float) -> bool:
        return value <= self.bound if self.upper else value >= self.bound

    def __str__(self) -> str:
        return f"at {'most' if self.upper else 'least'} {self.bound:g}"


GPU_TARGETS = {"ours/floor": Target(2, upper=True), "eager/ours": Target(2)}
CPU_TARGETS = {"best/ours": Target(1)}
# Those targets are for the mean of every row and its twin.
ALL_CASES = 2 * len(MEAN_ROWS)
_OVER_PLAIN = f"ours/row {PLAIN_ROW}"


def array_target(*, cpu: bool) -> tuple[str, Target]:
    """The ratio that judges each case of an array row, and its bound."""
    return ("NumPy/ours", Target(1)) if cpu else ("ours/floor", Target(1.25, upper=True))


def pillow_targets(*, cpu: bool) -> dict[str, Target]:
    """The ratios that judge each case of the Pillow row."""
    return {_OVER_PLAIN: Target(1.5, upper=True), **({"Pillow/ours": Target(3)} if cpu else {})}


def pillow_ratios(result: Result, run: Run) -> dict[str, float]:
    """Those that were measured."""
    ratios = result.ratios()
    for plain in run.results:
        if (plain.row, plain.twin) == (PLAIN_ROW, result.twin) and plain.ours_ms and result.ours_ms:
            ratios[_OVER_PLAIN] = result.ours_ms / plain.ours_ms
    return ratios


def meets_pillow_targets(result: Result, run: Run) -> dict[str, bool | None]:
    ratios = pillow_ratios(result, run)
    return {name: _meets(result, ratios.get(name), t) for name, t in pillow_targets(cpu=run.cpu).items()}


def meets_array_target(result: Result, *, cpu: bool) -> bool | None:
    ratio, target = array_target(cpu=cpu)
    return _meets(result, result.ratios().get(ratio), target)


def _meets(result: Result, value: float | None, target: Target) -> bool | None:
    """A failed case misses the target. None says that the ratio was not measured."""
    if result.error:
        return False
    return None if value is None else target.met(value)
