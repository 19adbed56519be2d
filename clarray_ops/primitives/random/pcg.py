"""PCG64's arithmetic on the host: where a call leaves the stream, and the table by which kernels jump."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

MULTIPLIER = 0x2360ED051FC65DA44385DF649FCCF645
LONG, WIDE = 2**64 - 1, 2**128 - 1


class State(NamedTuple):
    value: int
    increment: int
    is_carrying: bool  # whether `half` is still to be read
    half: int  # the upper one of the last word that was read in halves

    @classmethod
    def of(cls, state: Mapping[str, Any]) -> State:
        """From NumPy's form."""
        return cls(
            state["state"]["state"], state["state"]["inc"], bool(state["has_uint32"]), state["uinteger"]
        )

    def for_numpy(self) -> dict[str, Any]:
        return {
            "bit_generator": "PCG64",
            "state": {"state": self.value, "inc": self.increment},
            "has_uint32": int(self.is_carrying),
            "uinteger": self.half,
        }

    def words(self, bits: int) -> list[np.uint64]:
        """As kernels/random/pcg.h takes it, for units of so many bits. Whole words pass a carried half by."""
        carried = self.half << 32 | self.is_carrying if bits < 64 else 0
        parts = self.value & LONG, self.value >> 64, self.increment & LONG, self.increment >> 64, carried
        return [*map(np.uint64, parts)]

    @property
    def word(self) -> int:
        """The last one that was read."""
        folded, turn = (self.value ^ self.value >> 64) & LONG, self.value >> 122
        return (folded >> turn | folded << 64 - turn) & LONG

    def after(self, units: int, bits: int) -> State:
        """When a call has read those. What is left of a half is dropped."""
        if bits == 64:
            factor, total = jump(units)
            return State((factor * self.value + total * self.increment) & WIDE, *self[1:])
        if not units:
            return self
        halves = -(-units * bits // 32) - self.is_carrying
        later = self.after(-(-halves // 2), 64)
        return State(later.value, self.increment, halves % 2 == 1, later.word >> 32 if halves else self.half)


@functools.lru_cache(maxsize=256)
def jump(steps: int) -> tuple[int, int]:
    """So many steps take a state to factor * state + total * increment, where total is a geometric sum."""
    power = pow(MULTIPLIER, steps, (MULTIPLIER - 1) << 128)
    return power & WIDE, (power - 1) // (MULTIPLIER - 1)


@functools.cache
def jump_table() -> NDArray[np.uint64]:
    """For each hexadecimal digit of up to 2^48 steps."""
    jumps = [jump.__wrapped__(digit * 16**place) for place in range(12) for digit in range(16)]
    return np.array([(x & LONG, x >> 64) for pair in jumps for x in pair], np.uint64)
