"""How fast we mean to be: on average over the function rows, and on each case of the array rows."""

from __future__ import annotations

from dataclasses import dataclass

from benchmarks.results import Result
from benchmarks.rows import MEAN_ROWS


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


def array_target(*, cpu: bool) -> tuple[str, Target]:
    """The ratio that judges each case of an array row, and its bound."""
    return ("NumPy/ours", Target(1)) if cpu else ("ours/floor", Target(1.25, upper=True))


def meets_array_target(result: Result, *, cpu: bool) -> bool | None:
    """A failed case misses the target. None says that the ratio was not measured."""
    if result.error:
        return False
    ratio, target = array_target(cpu=cpu)
    value = result.ratios().get(ratio)
    return None if value is None else target.met(value)
