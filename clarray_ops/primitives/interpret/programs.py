"""A program for kernels/interpret/program.cl: its commands, their registers and its launch."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clarray_ops.core.arithmetic import ceil_div
from clarray_ops.core.layout import Space
from clarray_ops.core.schedule import Launch, Schedule, View

REGISTERS = 48
SCALARS = ARRAYS = 8  # among the kernel's arguments
MOST_COMMANDS = 2**10
MOVE_COST = 4  # of a load or a store, which goes lane by lane, in other commands
_OF_BITS = "CONSTANT ARGUMENT REPEAT SELECT AND OR XOR LEFT RIGHT UNSIGNED_RIGHT EXTEND WIDEN NARROW"
_OF_INTEGERS = "ADD SUBTRACT MULTIPLY_ADD DIVIDE LESS EQUAL"
_OF_REALS = "ADD SUBTRACT MULTIPLY DIVIDE LESS EQUAL SQRT FLOOR RINT TO_INTEGER FROM_INTEGER"
OPERATIONS = (
    *_OF_BITS.split(),
    *_OF_INTEGERS.split(),
    *[f"{move}_{size}" for move in ("LOAD", "STORE") for size in (1, 2, 4, 8)],
    *[f"{real}_{name}" for real in ("F4", "F8") for name in _OF_REALS.split()],
)
_NUMBERS = {name: number for number, name in enumerate(OPERATIONS)}
_pack = struct.Struct("<5BxHQ").pack


class NotInterpretedError(Exception):
    """The interpreter cannot give the same bits, or has no room for the work."""


class Command(NamedTuple):
    operation: str
    reads: tuple[int, ...] = ()
    number: int = 0
    value: int = 0


class Program:
    """Each command makes a value, which is known by its number. Only `launch` gives them registers."""

    ELEMENT = 0  # the value that is the element's number

    def __init__(self) -> None:
        self._made: dict[Command, int] = {}
        self._values = 1
        self._setup: list[tuple[int, Command]] = []
        self._body: list[tuple[int, Command]] = []
        self._fixed: set[int] = set()  # the values of the setup
        self._loop, self._rounds = range(0), 1
        self._scalars: list[View] = []
        self._arrays: list[View] = []

    def do(self, operation: str, *reads: int, number: int = 0, value: int = 0) -> int:
        command = Command(operation, reads, number, value)
        if command not in self._made:
            self._made[command] = made = self._new()
            is_fixed = self._fixed.issuperset(reads)
            (self._setup if is_fixed else self._body).append((made, command))
            if is_fixed:
                self._fixed.add(made)
        return self._made[command]

    def constant(self, value: int) -> int:
        return self.do("CONSTANT", value=value % 2**64)

    def load(self, view: View, offset: int) -> int:
        """The bits of an element, or of a scalar, below zeros."""
        if view.layout.immediate:
            return self.do("ARGUMENT", number=_place(self._scalars, view, SCALARS))
        return self.do(
            f"LOAD_{view.layout.dtype.itemsize}", offset, number=_place(self._arrays, view, ARRAYS)
        )

    def store(self, view: View, offset: int, bits: int) -> None:
        number = _place(self._arrays, view, ARRAYS)
        self._body.append(
            (self._new(), Command(f"STORE_{view.layout.dtype.itemsize}", (offset, bits), number))
        )

    def divmod(self, value: int, divisor: int, bound: int) -> tuple[int, int]:
        """Of a value from 0 to `bound`, which is below 2^31, so that the product has room."""
        shift = bound.bit_length() + divisor.bit_length()
        product = self.do("MULTIPLY_ADD", value, self.constant(2**shift // divisor + 1), self.constant(0))
        quotient = self.do("UNSIGNED_RIGHT", product, self.constant(shift))
        return quotient, self.do("MULTIPLY_ADD", quotient, self.constant(-divisor), value)

    def locate(self, space: Space, point: int, starts: Sequence[int] = ()) -> list[int]:
        """The forms at the point of that number, each added to its start if there are any."""
        zero = self.constant(0)
        forms = list(starts) or [self.constant(origin) for origin in space.origin]
        for k, axis in enumerate(space.axes, 1):
            is_last = k == len(space.axes)
            point, coordinate = (zero, point) if is_last else self.divmod(point, axis.size, space.size)
            for form, stride in enumerate(axis.strides):
                if stride == 1 and forms[form] == zero:
                    forms[form] = coordinate
                elif stride:
                    forms[form] = self.do("MULTIPLY_ADD", coordinate, self.constant(stride), forms[form])
        return forms

    def begin_loop(self, *starts: int) -> list[int]:
        """Values that change from round to round. A program has one loop at most."""
        variables = [self._new() for _ in starts]
        self._assign(variables, starts)
        self._loop = range(len(self._body), 0)
        return variables

    def end_loop(self, rounds: int, variables: Sequence[int], values: Sequence[int]) -> None:
        self._assign(variables, values)
        self._body.append((self._new(), Command("REPEAT", value=rounds)))
        self._loop, self._rounds = range(self._loop.start, len(self._body)), rounds
        self._made = {command: made for command, made in self._made.items() if made in self._fixed}

    @property
    def cost(self) -> int:
        """Of one element, in commands."""
        costs = [
            MOVE_COST if x.operation.startswith(("LOAD", "STORE", "DIVIDE")) else 1 for _, x in self._body
        ]
        return sum(costs) + (self._rounds - 1) * sum([costs[k] for k in self._loop])

    def launch(self, schedule: Schedule, size: int) -> None:
        """For so many elements."""
        profile, commands = schedule.profile, [*self._setup, *self._body]
        lanes = 1 if profile.gpu else min(profile.tuning.interpreted_lanes, profile.tuning.cpu_lanes)
        tasks, group = ceil_div(size, lanes), profile.small_group_size if profile.gpu else 1
        share = group if profile.gpu else profile.tasks_per_group(tasks, lanes * self.cost)
        macros: dict[str, str | int] = {
            "OPERATIONS": ", ".join(OPERATIONS),
            "LANES": lanes,
            "REGISTERS": REGISTERS,
            "REALS(X)": "X(F4, float, uint)" + " X(F8, double, long)" * profile.float64,
            **({"DOUBLES": 1} if profile.float64 else {}),
        }
        params = {"tasks": tasks, "tasks_per_group": share, "size": size}
        params |= {"setup": len(self._setup), "commands": len(commands)}
        operands = [*self._scalars, *self._arrays, *[None] * (ARRAYS - len(self._arrays))]
        schedule.launches.append(
            Launch(
                "interpret/program", "interpreted", ceil_div(tasks, share), group, profile.wide_indices,
                macros, params, [np.frombuffer(self._packed(commands), np.uint64)], operands,
                blanks=SCALARS - len(self._scalars),
            )
        )  # fmt: skip

    def _new(self) -> int:
        self._values += 1
        if self._values > MOST_COMMANDS:
            raise NotInterpretedError
        return self._values - 1

    def _assign(self, variables: Sequence[int], values: Sequence[int]) -> None:
        self._body += [(to, Command("OR", (x, x))) for to, x in zip(variables, values, strict=True)]

    def _packed(self, commands: Sequence[tuple[int, Command]]) -> bytes:
        """A register is free again after its value's last use. The setup's serve every task."""
        start, end = (len(self._setup) + at for at in (self._loop.start, self._loop.stop))
        last = {x: at for at, (made, command) in enumerate(commands) for x in (made, *command.reads)}
        for x in (self.ELEMENT, *[made for made, _ in commands[:start]]):  # the loop may come back to them
            if start <= last.get(x, -1) < end:
                last[x] = end - 1
        kept = self._fixed.intersection([x for _, command in self._body for x in command.reads])
        registers, free, parts = {self.ELEMENT: 0}, list(range(REGISTERS - 1, 0, -1)), []
        for at, (made, (operation, reads, number, value)) in enumerate(commands):
            if made not in registers:
                if not free:
                    raise NotInterpretedError
                registers[made] = free.pop()
            number += {"ARGUMENT": SCALARS - len(self._scalars), "REPEAT": start}.get(operation, 0)
            a, b, c, *_ = *[registers[x] for x in reads], 0, 0, 0
            parts.append(_pack(_NUMBERS[operation], registers[made], a, b, c, number, value))
            for x in [x for x in registers if last.get(x) == at and x not in kept and x != self.ELEMENT]:
                free.append(registers.pop(x))
        return b"".join(parts)


def _place(views: list[View], view: View, most: int) -> int:
    if view not in views:
        if len(views) == most:
            raise NotInterpretedError
        views.append(view)
    return views.index(view)
