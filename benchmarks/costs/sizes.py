"""What a new size, roi or sigma costs the host, and what the weights of a long signal cost."""

from __future__ import annotations

import random
import statistics
import tracemalloc
from collections.abc import Callable, Iterator, Sequence
from time import perf_counter
from typing import Any

import numpy as np

import clarray_ops as clo
from benchmarks import plans
from benchmarks.costs.figure import Figure
from benchmarks.targets import at_most

HEIGHT, WIDTH = 480, 640
CALLS, WARM_UP, ROUNDS = 20, 5, 10
SAMPLES = 10**7


def figures() -> Iterator[Figure]:
    photo = clo.asarray(np.random.default_rng(0).integers(0, 256, (HEIGHT, WIDTH, 3), np.uint8))
    draw = random.Random(0)

    def size() -> tuple[int, int]:
        return draw.randint(100, HEIGHT), draw.randint(100, WIDTH)

    def roi() -> list[tuple[float, float]]:
        return [(draw.uniform(0, n / 3), draw.uniform(2 * n / 3, n)) for n in (HEIGHT, WIDTH)]

    yield _new("size", lambda x: clo.resize(photo, x, layout="HWC"), size)
    yield _new("size, with antialias", lambda x: clo.resize(photo, x, layout="HWC", antialias=True), size)
    yield _new("crop", lambda x: clo.resize(x, (224, 224), layout="HWC"), lambda: photo[*map(slice, size())])
    yield _new("roi", lambda x: clo.resize(photo, (224, 224), layout="HWC", roi=x), roi)
    yield _new("sigma", lambda x: clo.gaussian_filter(photo, x, layout="HWC"), lambda: draw.uniform(0.5, 3))
    for length in 13_700_003, 7_777_777:
        yield from _long_signal(length)


def _returned(call: Callable[[Any], Any], arguments: Sequence[Any]) -> float:
    """The median seconds until a call returns, each on an idle device."""
    times = []
    for argument in arguments:
        start = perf_counter()
        result = call(argument)
        times.append(perf_counter() - start)
        result.finish()
    return statistics.median(times)


def _new(what: str, call: Callable[[Any], Any], draw: Callable[[], Any]) -> Figure:
    same = draw()
    _returned(call, [draw() for _ in range(WARM_UP)] + [same] * CALLS)
    builds = clo.stats()["builds"]
    rounds = [
        (_returned(call, [draw() for _ in range(CALLS)]), _returned(call, [same] * CALLS))
        for _ in range(ROUNDS)
    ]
    new, repeated = map(statistics.median, zip(*rounds, strict=True))
    detail = f"{1e6 * new:.0f} µs against {1e6 * repeated:.0f}; {clo.stats()['builds'] - builds} builds"
    return Figure(f"Host time of a new {what}, in repeated calls", new / repeated, detail, at_most(5))


def _long_signal(length: int) -> Iterator[Figure]:
    """Another length has built the kernel."""
    signal = clo.asarray(np.random.default_rng(0).random(SAMPLES, np.float32))
    keywords: dict[str, Any] = {"method": "lanczos", "antialias": True}
    clo.resize(signal, length + 2, **keywords).finish()
    tracemalloc.start()
    start = perf_counter()
    result = clo.resize(signal, length, **keywords)
    result.finish()
    seconds, host = perf_counter() - start, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    device, title = (
        plans.extra_bytes(clo.explain(clo.resize, signal, length, **keywords)),
        f"Lanczos, 10^7 samples to {length:,}",
    )
    yield Figure(f"{title}, ms", 1e3 * seconds, "the first call of that size")
    share, detail = (
        100 * (host + device) / (signal.nbytes + result.nbytes),
        f"{host:,} bytes on the host, {device:,} on the device",
    )
    yield Figure(f"{title}, further memory, % of the input and the output", share, detail, at_most(10))
