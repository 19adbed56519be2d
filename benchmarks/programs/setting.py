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
PATIENCE_SECONDS = 0.5  # for all the rounds of one comparison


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
    is_cpu: bool
    wanted: Sequence[str]
    odd: bool  # whether long axes are moved to a nearby odd length

    @classmethod
    def of(cls, queue: cl.CommandQueue, wanted: Sequence[str], odd: bool) -> Setting:
        is_cpu = machine.is_cpu(queue)
        return cls(queue, _peer(is_cpu), is_cpu, wanted, odd)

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


def medians(timers: Mapping[str, Timer], patience: float = PATIENCE_SECONDS) -> dict[str, float]:
    """In seconds. They take turns, and each is first in some rounds, so that all meet the same noise.

    A turn starts with an untimed call, which pays for a GPU's switch from another library's context.
    """
    names = list(timers)
    for name in names:
        timers[name]()
    times: dict[str, list[float]] = {name: [] for name in names}
    start = perf_counter()
    for turn in range(MOST_ROUNDS):
        if turn >= FEWEST_ROUNDS and perf_counter() - start > patience:
            break
        first = turn % len(names)
        for name in names[first:] + names[:first]:
            timers[name]()
            times[name].append(timers[name]())
    return {name: statistics.median(found) for name, found in times.items()}


def _parts(result: Any) -> Sequence[Any]:
    return result if isinstance(result, tuple | list) else [result]


def on_host(result: Any) -> list[Any]:
    """A copy of each array in a result, of any of the libraries."""
    return [x.get() if hasattr(x, "get") else np.array(x) for x in _parts(result)]


def check(what: str, found: Any, expected: Any, tolerance: float = 0) -> None:
    """NumPy's or CuPy's arrays. Floats may be off by `tolerance` times the largest magnitude."""
    for a, b in zip(_parts(found), _parts(expected), strict=True):
        if a.shape != b.shape:
            raise AssertionError(f"{what}: the shape is {a.shape}, not {b.shape}")
        same = a == b
        if b.dtype.kind in "fc" and not same.all():
            same |= (abs(a - b) <= tolerance * np.nanmax(abs(b))) | (np.isnan(a) & np.isnan(b))
        if not same.all():
            raise AssertionError(f"{what}: {b.size - int(same.sum())} of {b.size} elements differ")
