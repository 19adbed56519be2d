"""How fast we mean to be, and how a run compares."""

from __future__ import annotations

import statistics
from collections.abc import Collection
from dataclasses import dataclass

from benchmarks.results import OVER_PLAIN, Run
from benchmarks.rows import (
    ARRAY_ROWS,
    IMAGE_ROWS,
    MEAN_ROWS,
    OBJECT_ROWS,
    OVERHEAD_ROW,
    PILLOW_ROW,
    PLAIN_ROW,
    SMALL_ROWS,
)


@dataclass(frozen=True)
class Bound:
    value: float
    upper: bool = False

    def met(self, value: float) -> bool:
        return value <= self.value if self.upper else value >= self.value

    def __str__(self) -> str:
        return f"at {'most' if self.upper else 'least'} {self.value:g}"


def at_most(value: float) -> Bound:
    return Bound(value, upper=True)


@dataclass(frozen=True)
class Target:
    """A bound on one of `Run.figures`: for each case of these rows, or for the cases' geometric mean."""

    title: str
    rows: Collection[str]
    figure: str
    bound: Bound
    mean: bool = False


@dataclass(frozen=True)
class Outcome:
    """`value` is the mean, or that of the `worst` case. `missed` names the cases that miss or that failed."""

    value: float | None
    worst: str | None
    missed: list[str]
    met: bool
    cases: int


# The image rows that do little arithmetic for each byte, and those that OpenCV has a call for.
_LIGHT_ROWS = ("I1", "I3", "I4", "I6", "I9", "I10")
_OPENCV_ROWS = ("I2", "I3", "I4", "I5", "I8", "I9", "I10", "I11", "I14", "I15")
_MASK_ROWS = ("O1", "O2", "O3", "O4")
# The peers take V8's crops one by one, which would flatter a mean. OpenCV has neither that nor V2.
_MODEL_ROWS = ("V1", "V2", "V3", "V4", "V5", "V6", "V7")
_OPENCV_MODEL_ROWS = tuple(row for row in _MODEL_ROWS if row != "V2")
_EVERYDAY_ROWS = ("N3", "N4", "N5", "N6", "N7")

_EVERYWHERE = (
    Target("Host microseconds of a call, rows S to S3", SMALL_ROWS, "host us", at_most(20)),
    Target("Host microseconds of a call, numbered rows", MEAN_ROWS, "host us", at_most(20)),
    Target("Row S over PyTorch's time", {OVERHEAD_ROW}, "ours/PyTorch", at_most(2)),
    Target("Memory beyond the output, % of the input", MEAN_ROWS, "extra %", at_most(1)),
    Target(f"Row {PILLOW_ROW} over row {PLAIN_ROW}", {PILLOW_ROW}, OVER_PLAIN, at_most(1.5)),
)
GPU_TARGETS = (
    Target("Speed-up over the best peer, mean", MEAN_ROWS, "best/ours", Bound(1.5), mean=True),
    Target("Speed-up over the best peer, worst", MEAN_ROWS, "best/ours", Bound(0.95)),
    Target("Speed-up over the eager peers, mean", MEAN_ROWS, "eager/ours", Bound(3), mean=True),
    Target("Time over the floor, mean", MEAN_ROWS, "ours/floor", at_most(1.1), mean=True),
    Target("Time over the floor, worst", MEAN_ROWS, "ours/floor", at_most(1.3)),
    Target("Rows S2 and S3, speed-up over NPP", {"S2", "S3"}, "NPP/ours", Bound(0.9)),
    *_EVERYWHERE,
    Target("Array rows over the floor", ARRAY_ROWS, "ours/floor", at_most(1.25)),
    Target(f"Row F1 over row {PLAIN_ROW}", {"F1"}, OVER_PLAIN, at_most(1.25)),
    Target("Row F1, speed-up over the best peer", {"F1"}, "best/ours", Bound(8)),
    Target("Row F2, speed-up over the best peer", {"F2"}, "best/ours", Bound(3)),
    Target("Row F1 over the floor", {"F1"}, "ours/floor", at_most(1.4)),
    Target("Row F2 over the floor", {"F2"}, "ours/floor", at_most(2.5)),
    Target("Row F3 over the floor", {"F3"}, "ours/floor", at_most(1.25)),
    Target("Row A1, top_k, over PyTorch's time", {"A1"}, "ours/PyTorch", at_most(1)),
    Target("Row A2, sort, over PyTorch's time", {"A2"}, "ours/PyTorch", at_most(2)),
    Target("Row A2, sort, speed-up over CuPy", {"A2"}, "CuPy/ours", Bound(0.9)),
    Target("Row A3, matmul, over PyTorch's time", {"A3"}, "ours/PyTorch", at_most(2.5)),
    Target("Image rows, speed-up over CuPy, mean", IMAGE_ROWS, "CuPy/ours", Bound(6), mean=True),
    Target("Image rows, speed-up over CuPy, worst", IMAGE_ROWS, "CuPy/ours", Bound(1)),
    Target(f"Rows {', '.join(_LIGHT_ROWS)} over the floor", _LIGHT_ROWS, "ours/floor", at_most(2)),
    Target("Rows O1 to O4, speed-up over CuPy, mean", _MASK_ROWS, "CuPy/ours", Bound(3), mean=True),
    Target("Rows O1 to O4, speed-up over CuPy, worst", _MASK_ROWS, "CuPy/ours", Bound(1.2)),
    Target("Row O5 over the floor", {"O5"}, "ours/floor", at_most(3)),
    Target("Row O6, speed-up over scikit-image", {"O6"}, "scikit-image/ours", Bound(50)),
    Target("Rows V1 to V7, speed-up over the best peer, mean", _MODEL_ROWS, "best/ours", Bound(3), mean=True),
    Target("Rows V1 to V7, speed-up over the best peer, worst", _MODEL_ROWS, "best/ours", Bound(1)),
    Target("Row V1 over the floor", {"V1"}, "ours/floor", at_most(2.5)),
    Target("Row N1, speed-up over CuPy", {"N1"}, "CuPy/ours", Bound(0.8)),
    Target("Row N2, speed-up over PyTorch", {"N2"}, "PyTorch/ours", Bound(0.8)),
    Target("Rows N3 to N7, speed-up over CuPy, worst", _EVERYDAY_ROWS, "CuPy/ours", Bound(1)),
)
CPU_TARGETS = (
    Target("Speed-up over the best peer, mean", MEAN_ROWS, "best/ours", Bound(3.2), mean=True),
    Target("Speed-up over the best peer, worst", MEAN_ROWS, "best/ours", Bound(0.9)),
    *_EVERYWHERE,
    Target(f"Row {PILLOW_ROW}, speed-up over Pillow", {PILLOW_ROW}, "Pillow/ours", Bound(3)),
    Target("Array rows, speed-up over NumPy", ARRAY_ROWS, "NumPy/ours", Bound(1)),
    Target("Rows F1 and F2, speed-up over PyTorch", {"F1", "F2"}, "PyTorch/ours", Bound(3)),
    Target("Image rows, speed-up over SciPy, mean", IMAGE_ROWS, "SciPy/ours", Bound(15), mean=True),
    Target("Image rows, speed-up over SciPy, worst", IMAGE_ROWS, "SciPy/ours", Bound(2)),
    Target("Image rows, speed-up over OpenCV, mean", _OPENCV_ROWS, "OpenCV/ours", Bound(1), mean=True),
    Target("Image rows, speed-up over OpenCV, worst", _OPENCV_ROWS, "OpenCV/ours", Bound(0.5)),
    Target("Object rows, speed-up over the peer, mean", OBJECT_ROWS, "best/ours", Bound(5), mean=True),
    Target("Object rows, speed-up over the peer, worst", OBJECT_ROWS, "best/ours", Bound(1.2)),
    Target(
        "Vision rows, speed-up over OpenCV, mean", _OPENCV_MODEL_ROWS, "OpenCV/ours", Bound(1.3), mean=True
    ),
    Target("Vision rows, speed-up over OpenCV, worst", _OPENCV_MODEL_ROWS, "OpenCV/ours", Bound(0.6)),
    Target("Rows N3 to N7, speed-up over NumPy, worst", _EVERYDAY_ROWS, "NumPy/ours", Bound(2)),
)
HARD_SHAPE_TIME = at_most(10)  # of `benchmarks.shapes`

# Those of `benchmarks.programs`: speed-ups over CuPy on a GPU, and over NumPy on a CPU.
PROGRAMS_ON_GPU, PROGRAMS_ON_CPU, FUSED_PROGRAMS, WORST_CALL = Bound(1.7), Bound(3), Bound(3), Bound(0.8)
FUSED_OVER_UNFUSED = at_most(1.1)

# Those of `benchmarks.costs`.
IMPORT_MS, COLD_CALL_MS, WARM_CALL_MS = at_most(50), at_most(500), at_most(50)
GPU_TRANSFER_SPEED_UP, COPIED_ON_CPU = Bound(2), at_most(0)
TENFOLD_TIME, EXTRA_MEMORY = at_most(12), at_most(1)


def targets(run: Run) -> tuple[Target, ...]:
    return CPU_TARGETS if run.cpu else GPU_TARGETS


def judge(target: Target, run: Run) -> Outcome | None:
    """None if nothing was measured. A case that failed misses the target."""
    results = [result for result in run.results if result.row in target.rows]
    failed = [result.name for result in results if result.error]
    figures = {result.name: run.figures(result).get(target.figure) for result in results}
    values = {name: value for name, value in figures.items() if value is not None}
    if not values:
        return Outcome(None, None, failed, False, 0) if failed else None
    if target.mean:
        mean = statistics.geometric_mean(values.values())
        return Outcome(mean, None, failed, target.bound.met(mean) and not failed, len(values))
    worst = (max if target.bound.upper else min)(values, key=values.__getitem__)
    missed = failed + [name for name, value in values.items() if not target.bound.met(value)]
    return Outcome(values[worst], worst, missed, not missed, len(values))
