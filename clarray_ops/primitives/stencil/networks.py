"""Selection networks for one rank of a footprint, shared by results that lie one below the other.

What their windows have in common is sorted once, and cut to the values that can still have the rank. The
results are then split in halves, each of which merges in what it has in common besides (after Adams, 2021).
"""

from __future__ import annotations

import functools
import itertools
from typing import TypeAlias

import numpy as np

from clarray_ops.arguments.common import Shape

Cell: TypeAlias = tuple[int, int, int]  # y, plane, x
Wires: TypeAlias = list[int]


@functools.lru_cache(maxsize=64)
def selection_network(footprint: bytes, shape: Shape, rank: int, rows: int) -> str:
    """The NETWORK of kernels/stencil/network.cl, for a footprint of (planes, rows, pixels)."""
    cells = np.argwhere(np.frombuffer(footprint, bool).reshape(shape)).tolist()
    windows = [frozenset([(y + row, plane, x) for plane, y, x in cells]) for row in range(rows)]
    network = _Network()
    results = network.selected(windows, [], rank, frozenset())
    return " ".join([*network.statements(results), *[f"RESULT({k}, v{x});" for k, x in enumerate(results)]])


class _Network:
    """A wire is the number of a step. Equal steps are one."""

    def __init__(self) -> None:
        self._steps: dict[tuple[str, tuple[int, ...]], int] = {}

    def selected(
        self, windows: list[frozenset[Cell]], known: Wires, rank: int, taken: frozenset[Cell]
    ) -> Wires:
        """`known` has the `taken` cells that are still in question, in order. `rank` counts from them."""
        common = frozenset.intersection(*windows)
        rows = [list(row) for _, row in itertools.groupby(sorted(common - taken), lambda cell: cell[0])]
        lines = [self._sorted([[self._wire("AT", plane, y, x)] for y, plane, x in row]) for row in rows]
        first = max(0, rank - (len(windows[0]) - len(common)))
        known = self._merged(known, self._sorted(lines))[first : rank + 1]
        if len(windows) == 1:
            return known
        halves = windows[: len(windows) // 2], windows[len(windows) // 2 :]
        return [wire for half in halves for wire in self.selected(half, known, rank - first, common)]

    def statements(self, results: Wires) -> list[str]:
        """Of the steps that those need."""
        steps, needed = list(self._steps), set(results)
        for wire in reversed(range(len(steps))):
            if wire in needed and steps[wire][0] != "AT":
                needed.update(steps[wire][1])
        return [
            f"const Value v{wire} = {name}({', '.join(f'{x}' if name == 'AT' else f'v{x}' for x in args)});"
            for wire, (name, args) in enumerate(steps)
            if wire in needed
        ]

    def _wire(self, name: str, *args: int) -> int:
        return self._steps.setdefault((name, args), len(self._steps))

    def _sorted(self, runs: list[Wires]) -> Wires:
        if len(runs) <= 1:
            return runs[0] if runs else []
        return self._merged(self._sorted(runs[: len(runs) // 2]), self._sorted(runs[len(runs) // 2 :]))

    def _merged(self, a: Wires, b: Wires) -> Wires:
        """Batcher's odd-even merge."""
        if not a or not b:
            return a or b
        if len(a) == len(b) == 1:
            return self._exchanged(a[0], b[0])
        even, odd = self._merged(a[::2], b[::2]), self._merged(a[1::2], b[1::2])
        pairs = list(zip(even[1:], odd, strict=False))
        middle = [wire for pair in pairs for wire in self._exchanged(*pair)]
        return [even[0], *middle, *even[1 + len(pairs) :], *odd[len(pairs) :]]

    def _exchanged(self, a: int, b: int) -> Wires:
        return [self._wire(name, *sorted((a, b))) for name in ("lesser", "greater")]
