"""Programs as one writes them for NumPy: unfused, fused, and on the peer."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

import clarray_ops as clo
from benchmarks.programs.report import Table
from benchmarks.programs.setting import Setting, check, medians, on_host
from benchmarks.targets import at_most

FUSED_OVER_UNFUSED = at_most(1.1)
# Of the largest magnitude. The libraries add their float32 terms in different orders.
TOLERANCE = 1e-4
CHECKED_SHARE = 64  # without a peer, NumPy checks inputs that are this many times smaller


class Input(NamedTuple):
    """Floats from 0.5 to 1.5, or integers below `end`. A smaller run has less of the `shrinking` axes."""

    shape: tuple[int, ...]
    dtype: str = "f4"
    end: int = 0
    shrinking: tuple[int, ...] = (0,)

    def make(self, rng: np.random.Generator, share: int) -> Any:
        factor = share ** (1 / max(len(self.shrinking), 1))
        shape = [math.ceil(n / factor) if k in self.shrinking else n for k, n in enumerate(self.shape)]
        if self.end:
            return rng.integers(0, self.end, shape, self.dtype)
        values = rng.random(shape, self.dtype)
        values += 0.5
        return values


class Program(NamedTuple):
    function: Callable[..., Any]
    inputs: list[Input]
    tolerance: float = TOLERANCE


def inputs_of(program: Program, share: int) -> list[Any]:
    rng = np.random.default_rng(0)
    return [one.make(rng, share) for one in program.inputs]


def diffuse(plate: Any) -> Any:
    for _ in range(50):
        plate[1:-1, 1:-1] = 0.25 * (plate[2:, 1:-1] + plate[:-2, 1:-1] + plate[1:-1, 2:] + plate[1:-1, :-2])
    return plate


def live(cells: Any) -> Any:
    steps = [(dy, dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dy or dx]
    for _ in range(10):
        around = sum(np.roll(np.roll(cells, dy, 0), dx, 1) for dy, dx in steps)
        cells = ((around == 3) | ((cells == 1) & (around == 2))).astype("u1")
    return cells


def cluster(points: Any, centres: Any) -> Any:
    for _ in range(3):
        nearest = ((points[:, None] - centres[None]) ** 2).sum(-1).argmin(1)
        centres = np.stack([points[nearest == k].mean(0) for k in range(len(centres))])
    return centres


def softmax(scores: Any) -> Any:
    powers = np.exp(scores - scores.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def normalise(rows: Any) -> Any:
    return (rows - rows.mean(-1, keepdims=True)) / np.sqrt(rows.var(-1, keepdims=True) + 1e-5)


def great_circle(lat: Any, lon: Any, to_lat: Any, to_lon: Any) -> Any:
    square = np.sin((to_lat - lat) / 2) ** 2 + np.cos(lat) * np.cos(to_lat) * np.sin((to_lon - lon) / 2) ** 2
    return 2 * np.arcsin(np.sqrt(square))


def attract(places: Any) -> Any:
    gaps = places[:, None] - places[None]
    return (gaps * ((gaps * gaps).sum(-1, keepdims=True) + 0.01) ** -1.5).sum(1)


def descend(features: Any, targets: Any) -> Any:
    """The rate keeps the steps from growing, so that the results can be compared."""
    weights = features[0] * 0
    for _ in range(20):
        weights = weights - 1e-8 * (features.T @ (features @ weights - targets))
    return weights


def greenness(red: Any, infrared: Any) -> Any:
    index = (infrared - red) / (infrared + red)
    return np.nanmean(np.where(index > 0.1, index, np.nan), axis=0)


def stretch(image: Any) -> Any:
    low, high = np.percentile(image, 2), np.percentile(image, 98)
    return np.clip((image - low) / (high - low), 0, 1)


def confusion(truth: Any, guess: Any) -> Any:
    return np.bincount((truth.astype("i8") * 21 + guess).ravel(), minlength=21 * 21)


_PLANE = Input((4096, 4096), shrinking=(0, 1))
_LONG = Input((2**27,))
PROGRAMS = {
    "heat 4096": Program(diffuse, [_PLANE]),
    "heat 256": Program(diffuse, [Input((256, 256), shrinking=(0, 1))]),
    "life 4096": Program(live, [_PLANE._replace(dtype="u1", end=2)]),
    # A point that is as near to two centres may go to either, which moves them a little.
    "kmeans": Program(cluster, [Input((10**6, 8)), Input((16, 8), shrinking=())], 1e-3),
    "softmax": Program(softmax, [Input((16384, 4096))]),
    "layernorm": Program(normalise, [Input((32768, 1024))]),
    "haversine": Program(great_circle, [Input((2**25,))] * 4),
    "nbody": Program(attract, [Input((4096, 3))]),
    "regression": Program(descend, [Input((200_000, 256)), Input((200_000,))]),
    "ndvi": Program(greenness, [Input((16, 2048, 2048), shrinking=(1, 2))] * 2),
    "stretch": Program(stretch, [_PLANE]),
    "confusion": Program(confusion, [Input((16, 1024, 1024), "u1", 21)] * 2),
    # NumPy keeps one float32 total, whose error grows with the length.
    "cumsum": Program(lambda x: x.cumsum(), [_LONG], 1e-3),
    "median axis0": Program(lambda x: np.median(x, axis=0), [Input((15, 2048, 2048), shrinking=(1, 2))]),
    "median all": Program(lambda x: np.median(x), [Input((2**26,))]),
    "unique": Program(lambda x: np.unique(x), [Input((2**25,), "i4", 10**5)]),
    "argsort": Program(lambda x: np.argsort(x, kind="stable"), [Input((2**25,))]),
    "lut": Program(lambda t, x: t[x], [Input((256,), shrinking=()), Input((32, 1080, 1920), "u1", 256)]),
    "mask": Program(lambda x: x[x > 1], [_LONG]),
    "histogram": Program(lambda x: np.histogram(x, 256, (0, 2)), [_LONG]),
    "weighted bincount": Program(
        lambda bins, weights: np.bincount(bins, weights), [Input((2**24,), "i8", 50_000), Input((2**24,))]
    ),
    "matmul f8": Program(lambda a, b: a @ b, [Input((2048, 2048), "f8", shrinking=(0, 1))] * 2),
}


def table_of(
    setting: Setting, title: str, programs: dict[str, Program],
    measure_one: Callable[[Setting, Table, str, Program], None],
) -> Table:  # fmt: skip
    """A row for each of the chosen programs, and the mean gain of fusing."""
    table = Table(title)
    for name, program in setting.chosen(programs).items():
        with table.trying(name):
            measure_one(setting, table, name, program)
        setting.free_memory()
    table.put_mean("Fused / unfused")
    return table


def measure(setting: Setting) -> Table:
    table = table_of(setting, "Program", PROGRAMS, _measure)
    if setting.peer:
        table.put_mean(f"Speed against {setting.peer.name}")
        table.put_mean("The same, fused")
    return table


def _measure(setting: Setting, table: Table, name: str, program: Program) -> None:
    """Each way has its own arrays, since a program may write to them."""
    function, fused, peer = program.function, clo.fuse(program.function), setting.peer
    inputs = inputs_of(program, setting.share)
    plain, other = ([clo.asarray(a) for a in inputs] for _ in range(2))
    found = on_host(function(*plain))
    timers = {"plain": setting.finished(lambda: function(*plain))}
    if peer:
        theirs = [peer.upload(a) for a in inputs]
        check(f"against {peer.name}", found, on_host(function(*theirs)), program.tolerance)
        timers["peer"] = setting.finished(lambda: function(*theirs), peer.wait)
    else:
        small = inputs_of(program, CHECKED_SHARE)
        ours = on_host(function(*map(clo.asarray, small)))
        check("against NumPy", ours, on_host(function(*small)), program.tolerance)
    with table.trying(name):
        check("fused", on_host(fused(*other)), found, program.tolerance)
        timers["fused"] = setting.finished(lambda: fused(*other))

    seconds = medians(timers)
    table.put(name, "Unfused, ms", 1e3 * seconds["plain"])
    if "fused" in seconds:
        table.put(name, "Fused, ms", 1e3 * seconds["fused"])
        table.put(name, "Fused / unfused", seconds["fused"] / seconds["plain"], FUSED_OVER_UNFUSED)
    if peer:
        table.put(name, f"{peer.name}, ms", 1e3 * seconds["peer"])
        table.put(name, f"Speed against {peer.name}", seconds["peer"] / seconds["plain"])
        if "fused" in seconds:
            table.put(name, "The same, fused", seconds["peer"] / seconds["fused"])
