"""The device, its peer, and how calls on them are compared."""

from __future__ import annotations

import importlib
import statistics
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import Any

import numpy as np
import pyopencl as cl

import clarray_ops as clo
from benchmarks import machine

FEWEST_ROUNDS, MOST_ROUNDS = 3, 41
PATIENCE_SECONDS = 1.0  # for all the rounds of one comparison
CPU_SHARE = 16  # a CPU's inputs are this many times smaller


@dataclass(frozen=True)
class Peer:
    name: str
    module: Any
    upload: Callable[[Any], Any]
    wait: Callable[[], object]
    free_memory: Callable[[], object]


def _peer(is_cpu: bool) -> Peer | None:
    if is_cpu:
        return Peer("NumPy", np, np.array, lambda: None, lambda: None)
    try:
        cupy = importlib.import_module("cupy")
        wait = cupy.cuda.Device().synchronize
        wait()
    except Exception as error:
        print(f"Without CuPy: {error!r}", file=sys.stderr)
        return None

    def upload(a: Any) -> Any:
        x = cupy.empty(a.shape, a.dtype)  # cupy.asarray would first allocate as much pinned memory
        x.set(a)
        return x

    return Peer("CuPy", cupy, upload, wait, cupy.get_default_memory_pool().free_all_blocks)


@dataclass(frozen=True)
class Setting:
    queue: cl.CommandQueue
    peer: Peer | None
    share: int  # what the sizes are divided by
    wanted: Sequence[str]

    @classmethod
    def of(cls, queue: cl.CommandQueue, wanted: Sequence[str]) -> Setting:
        is_cpu = machine.is_cpu(queue)
        return cls(queue, _peer(is_cpu), CPU_SHARE if is_cpu else 1, wanted)

    def chosen(self, rows: Mapping[str, Any]) -> dict[str, Any]:
        return {name: row for name, row in rows.items() if any(text in name for text in self.wanted)}

    def finished(self, call: Callable[[], object], wait: Callable[[], object] | None = None) -> Timer:
        """Times a call until its work has ended, on our queue or else by `wait`."""
        wait = wait or self.queue.finish

        def timer() -> float:
            start = perf_counter()
            call()
            wait()
            return perf_counter() - start

        return timer

    def free_memory(self) -> None:
        clo.free_memory()
        if self.peer:
            self.peer.free_memory()


Timer = Callable[[], float]


def medians(timers: Mapping[str, Timer]) -> dict[str, float]:
    """In seconds. They take turns, and each is first in some rounds, so that all meet the same noise.

    A turn starts with an untimed call, which pays for a GPU's switch from another library's context.
    """
    names = list(timers)
    for name in names:
        timers[name]()
    times: dict[str, list[float]] = {name: [] for name in names}
    start = perf_counter()
    for turn in range(MOST_ROUNDS):
        if turn >= FEWEST_ROUNDS and perf_counter() - start > PATIENCE_SECONDS:
            break
        first = turn % len(names)
        for name in names[first:] + names[:first]:
            timers[name]()
            times[name].append(timers[name]())
    return {name: statistics.median(found) for name, found in times.items()}


def on_host(result: Any) -> list[Any]:
    """A copy of each array in a result, of any of the libraries."""
    parts = result if isinstance(result, tuple | list) else [result]
    return [x.get() if hasattr(x, "get") else np.array(x) for x in parts]


def check(what: str, found: list[Any], expected: list[Any], tolerance: float = 0) -> None:
    """Floats may be off by `tolerance` times the largest magnitude. Anything else must be equal."""
    for a, b in zip(found, expected, strict=True):
        if a.shape != b.shape:
            raise AssertionError(f"{what}: the shape is {a.shape}, not {b.shape}")
        if np.array_equal(a, b) or (b.dtype.kind == "f" and _is_close(a, b, tolerance)):
            continue
        raise AssertionError(f"{what}: {np.count_nonzero(a != b)} of {b.size} elements differ")


def _is_close(a: Any, b: Any, tolerance: float) -> bool:
    bound = tolerance * np.fmax.reduce(np.abs(b), axis=None)
    return bool(np.all((np.abs(a - b) <= bound) | (np.isnan(a) & np.isnan(b))))
