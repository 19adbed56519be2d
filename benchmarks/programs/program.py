"""A program with its inputs, and its times: unfused, fused, and on the peer."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import clarray_ops as clo
from benchmarks.programs.report import Table
from benchmarks.programs.setting import Setting, check, medians, on_host
from benchmarks.targets import (
    FUSED_OVER_UNFUSED,
    FUSED_PROGRAMS,
    PROGRAMS_ON_CPU,
    PROGRAMS_ON_GPU,
    WORST_CALL,
)

CHECKED_SHARE = 64  # without a peer, NumPy checks inputs that are this many times smaller


class Input(NamedTuple):
    """Floats from 0.5 to 1.5, or integers below `end`. A smaller run has less of the `shrinking` axes."""

    shape: tuple[int, ...]
    dtype: str = "f4"
    end: int = 0
    shrinking: tuple[int, ...] = (0,)

    def make(self, rng: Any, share: int, odd: bool) -> Any:
        shape = list(self.shape)
        for axis in self.shrinking:
            n = math.ceil(shape[axis] / share ** (1 / len(self.shrinking)))
            shape[axis] = (n | 1) + 2 if odd else n
        return (
            rng.integers(0, self.end, shape, self.dtype) if self.end else rng.random(shape, self.dtype) + 0.5
        )


class Program(NamedTuple):
    function: Callable[..., Any]
    inputs: list[Input]
    tolerance: float = 1e-4  # of the largest magnitude; the libraries add their terms in different orders
    cpu_share: int = 16  # a CPU's inputs are this many times smaller, for one to four million elements

    def operands(self, setting: Setting, share: int | None = None) -> list[Any]:
        """The same values in every call."""
        rng, share = clo.random.default_rng(0), share or (self.cpu_share if setting.is_cpu else 1)
        return [one.make(rng, share, setting.odd) for one in self.inputs]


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


def against_peer(title: str, programs: dict[str, Program], setting: Setting) -> Table:
    table = table_of(setting, title, programs, _measure)
    table.put_mean("Speed-up", PROGRAMS_ON_CPU if setting.is_cpu else PROGRAMS_ON_GPU)
    table.put_mean("Speed-up, fused", FUSED_PROGRAMS)
    return table


def _measure(setting: Setting, table: Table, name: str, program: Program) -> None:
    """Each way has its own arrays, since a program may write to them."""
    function, fused, peer = program.function, clo.fuse(program.function), setting.peer
    plain, other = program.operands(setting), program.operands(setting)
    theirs = [peer.upload(a.get()) for a in plain] if peer else []
    # The peer's arrays serve the checks too, which on a GPU is much the quicker.
    upload = peer.upload if peer else lambda a: a
    found = [upload(a) for a in on_host(function(*plain))]
    timers = {"plain": setting.finished(lambda: function(*plain))}
    if peer:
        check(f"against {peer.name}", found, function(*theirs), program.tolerance)
        timers["peer"] = setting.finished(lambda: function(*theirs), peer.wait)
    else:
        small = program.operands(setting, CHECKED_SHARE)
        expected = function(*on_host(small))
        check("against NumPy", on_host(function(*small)), expected, program.tolerance)
    with table.trying(name):
        check("fused", [upload(a) for a in on_host(fused(*other))], found, program.tolerance)
        timers["fused"] = setting.finished(lambda: fused(*other))

    seconds = medians(timers)
    table.put(name, "Unfused, ms", 1e3 * seconds["plain"])
    if "fused" in seconds:
        table.put(name, "Fused, ms", 1e3 * seconds["fused"])
        table.put(name, "Fused / unfused", seconds["fused"] / seconds["plain"], FUSED_OVER_UNFUSED)
    if peer:
        table.put(name, f"{peer.name}, ms", 1e3 * seconds["peer"])
        table.put(name, "Speed-up", seconds["peer"] / seconds["plain"], WORST_CALL)
        if "fused" in seconds:
            table.put(name, "Speed-up, fused", seconds["peer"] / seconds["fused"])
