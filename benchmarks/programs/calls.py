"""What a call on a small array costs: against the peer, and against a repeated `a + a`."""

from __future__ import annotations

import itertools
import warnings
from collections.abc import Callable
from time import perf_counter
from typing import Any

import numpy as np
import pyopencl as cl

import clarray_ops as clo
from benchmarks.programs.report import Table
from benchmarks.programs.setting import Setting, Timer, check, medians, on_host
from benchmarks.targets import at_most

SHAPE = (64, 64)
REPEATS = 100  # in one timing
TOLERANCE = 1e-5  # for sums of 64 terms
OVER_CUPY = at_most(1.5)
OVER_ENQUEUE_US = at_most(7)
SHORT_CHAIN, LONG_CHAIN = 4, 24
PLANES = 16384  # more than the timings take, so that no offset comes twice


def _data(*shape: int) -> Any:
    return np.random.default_rng(0).random(shape, np.float32) + np.float32(0.5)


def _clear_rows(a: Any, xp: Any = None) -> Any:
    a[1:] = 0
    return a


SMALL_CALLS: dict[str, Callable[[Any, Any], Any]] = {
    "a + a": lambda a, xp: a + a,
    "a * 2": lambda a, xp: a * 2,
    "a[1:, ::2]": lambda a, xp: a[1:, ::2],
    "a.T": lambda a, xp: a.T,
    "reshape": lambda a, xp: a.reshape(-1),
    "sum(1)": lambda a, xp: a.sum(1),
    "exp": lambda a, xp: xp.exp(a),
    "where": lambda a, xp: xp.where(a > 1, a, a),
    "concatenate": lambda a, xp: xp.concatenate([a, a]),
    "a[1:] = 0": _clear_rows,
    "a @ a": lambda a, xp: a @ a,
    "zeros_like": lambda a, xp: xp.zeros_like(a),
    "float(a[0, 0])": lambda a, xp: float(a[0, 0]),
}


def _repeated(call: Callable[..., Any], *args: Any) -> Callable[[], None]:
    def run() -> None:
        for _ in range(REPEATS):
            call(*args)

    return run


def against_peer(setting: Setting) -> Table:
    """Until the work has ended. Ours is reached through NumPy's functions, and the peer directly."""
    table, peer = Table("Small call"), setting.peer
    for name, call in setting.chosen(SMALL_CALLS).items():
        with table.trying(name):
            a = clo.asarray(_data(*SHAPE))
            check("against NumPy", on_host(call(a, np)), on_host(call(_data(*SHAPE), np)), TOLERANCE)
            timers = {"Ours": setting.finished(_repeated(call, a, np))}
            if peer:
                b = peer.upload(_data(*SHAPE))
                timers[peer.name] = setting.finished(_repeated(call, b, peer.module), peer.wait)
            seconds = medians(timers)
            for library, time in seconds.items():
                table.put(name, f"{library}, µs", 1e6 * time / REPEATS)
            if peer:
                table.put(name, f"Ours / {peer.name}", seconds["Ours"] / seconds[peer.name])
    if peer:
        table.put_mean(f"Ours / {peer.name}", OVER_CUPY if peer.name == "CuPy" else None)
    return table


def _chain(length: int) -> Callable[..., Any]:
    def chain(a: Any, b: Any) -> Any:
        for _ in range(length // 2):
            a = a * b - b
        return a

    return chain


def _host_calls(xp: Any, place: Callable[[Any], Any]) -> dict[str, tuple[Callable[[], Any], float | None]]:
    """Each call, and the most that it may cost in repeated `a + a`. `xp` is the library or its reference."""
    a, b, cleared = (place(_data(*SHAPE)) for _ in range(3))
    batch = place(_data(PLANES, 8, 8))
    scalars, gains = itertools.count(1.5, 0.125), itertools.count(1.5, 0.125)
    rows = itertools.cycle(range(PLANES))
    planes, corners = itertools.cycle(list(batch)), itertools.count(0.25, 2**-12)
    scaled = (clo.fuse if xp is clo else lambda f: f)(lambda x, k: x * k + 1)
    return {
        "a[1:, ::2]": (lambda: a[1:, ::2], 0.3),
        "a.T": (lambda: a.T, 0.3),
        "reshape": (lambda: a.reshape(-1), 0.3),
        "a * k, a new scalar": (lambda: a * next(scalars), 1.3),
        "x + 1, a new offset": (lambda: next(planes) + 1, 1.3),
        "batch[i] + 2, a new offset with its view": (lambda: batch[next(rows)] + 2, 1.5),
        "zeros_like": (lambda: xp.zeros_like(a), 1.5),
        "a[1:] = 0": (lambda: _clear_rows(cleared), 1.5),
        "concatenate": (lambda: xp.concatenate([a, b]), 2),
        "softmax": (lambda: xp.softmax(a), 3),
        "constant pad": (lambda: xp.pad(a, 2), 3),
        "reflect pad": (lambda: xp.pad(a, 2, "reflect"), 3),
        "fused x * k + 1, a new scalar": (lambda: scaled(a, next(gains)), None),
        "resize, a new roi": (lambda: xp.resize(a, (32, 32), roi=((next(corners), 60), (2, 62))), None),
    }


def host_times(setting: Setting) -> Table:
    """Until the calls have returned. Each is compared with an `a + a` that takes turns with it."""
    table, queue = Table("Host time"), setting.queue
    a, b = (clo.asarray(_data(*SHAPE)) for _ in range(2))

    def returned(call: Callable[[], Any]) -> Timer:
        run = _repeated(call)

        def timer() -> float:
            start = perf_counter()
            run()
            seconds = perf_counter() - start
            queue.finish()
            return seconds / REPEATS

        return timer

    def put(name: str, seconds: float, unit: float, most: float | None) -> None:
        table.put(name, "µs", 1e6 * seconds)
        table.put(name, "In a + a", seconds / unit, at_most(most) if most else None)
        table.put(name, "At most", f"{most:g}" if most else "")

    add = returned(lambda: a + a)
    with table.trying("a + a"):
        seconds = medians({"a + a": add, "a bare enqueue": returned(_bare_enqueue(queue))})
        for name, time in seconds.items():
            put(name, time, seconds["a + a"], None)
        over = 1e6 * (seconds["a + a"] - seconds["a bare enqueue"])
        table.put("a + a, less a bare enqueue", "µs", over, OVER_ENQUEUE_US)
        table.put("a + a, less a bare enqueue", "At most", f"{OVER_ENQUEUE_US.value:g} µs")

    ours, theirs = _host_calls(clo, clo.asarray), _host_calls(clo.reference, np.asarray)
    for name, (call, most) in setting.chosen(ours).items():
        with table.trying(name):
            check("against the reference", on_host(call()), on_host(theirs[name][0]()), TOLERANCE)
            seconds = medians({"call": returned(call), "add": add})
            put(name, seconds["call"], seconds["add"], most)

    for name, most in setting.chosen({"each operation inside fuse": 0.4}).items():
        with table.trying(name):
            short, long = (clo.fuse(_chain(length)) for length in (SHORT_CHAIN, LONG_CHAIN))
            check("fused", on_host(long(a, b)), on_host(_chain(LONG_CHAIN)(a, b)))
            timers = {"short": returned(lambda f=short: f(a, b)), "long": returned(lambda f=long: f(a, b))}
            seconds = medians({**timers, "add": add})
            put(f"a fused chain of {SHORT_CHAIN}", seconds["short"], seconds["add"], None)
            put(name, (seconds["long"] - seconds["short"]) / (LONG_CHAIN - SHORT_CHAIN), seconds["add"], most)
    return table


def _bare_enqueue(queue: cl.CommandQueue) -> Callable[[], Any]:
    """Of a kernel that does nothing, and whose argument is set already."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", cl.CompilerWarning)
        kernel = cl.Kernel(cl.Program(queue.context, "kernel void idle(int unused) {}").build(), "idle")
    kernel.set_arg(0, np.int32(0))
    return lambda: cl.enqueue_nd_range_kernel(queue, kernel, (64,), (64,))
