"""Elementwise work as a tree of typed terms. Every cast is explicit, and every step rounds to its dtype."""

from __future__ import annotations

import enum
import functools
import weakref
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from clarray_ops.arguments.common import DType, Shape


class Expression(NamedTuple):
    """A user's OpenCL C, on scalars."""

    name: str
    text: str
    arguments: tuple[str, ...]
    stored: str | None = None  # the name of an integer dtype that its integer result will be cast to


@dataclass(frozen=True, eq=False)
class Rule:
    """One elementwise step, in NumPy and in OpenCL C. core/formulas.py says how to write a spelling."""

    function: Callable[..., Any]
    spellings: Mapping[str, str] = field(repr=False)  # by the dtype kinds of the first argument
    output: int | None = None  # which of the function's results, if it has several
    identity: str | None = None  # in OpenCL C, for a rule that reductions combine with
    expression: Expression | None = None  # a user's, in place of the spellings

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self.function, self.spellings, self.output, self.identity, self.expression)


_unpickled_rules: weakref.WeakValueDictionary[Any, Rule] = weakref.WeakValueDictionary()


def _unpickled(function: Callable[..., Any], spellings: Mapping[str, str], *rest: Any) -> Rule:
    """The same object for the same OpenCL C, so that a Dask worker plans a formula once."""
    return _unpickled_rules.setdefault((*spellings.items(), *rest), Rule(function, spellings, *rest))


class Special(enum.Enum):
    INPUT = 0  # the operand numbered `value`
    CONSTANT = 1  # the element `value`. It is compiled in, so it is never a user's number.
    POSITION = 2  # the element's number in the result, counted in C order
    CAST = 3  # NumPy's unsafe cast
    TABLE = 4  # the operand numbered `value`, as a whole. It is contiguous, and only LOOKUP takes it.
    LOOKUP = 5  # a table's entry at an integer that is in range


class Term:
    """Compared by identity, so that a step which many others use costs nothing more to hash.

    Making a term that was made lately gives the same object.
    """

    __slots__ = ("args", "dtype", "op", "value")
    op: Rule | Special
    dtype: DType
    args: tuple[Term, ...]
    value: int | bytes

    def __new__(
        cls, op: Rule | Special, dtype: DType, args: tuple[Term, ...] = (), value: int | bytes = 0
    ) -> Term:
        return _term(op, dtype, args, value)

    def __reduce__(self) -> tuple[Any, ...]:
        return Term, (self.op, self.dtype, self.args, self.value)

    def cast(self, dtype: DType) -> Term:
        return self if dtype == self.dtype else Term(Special.CAST, dtype, (self,))

    def walk(self) -> list[Term]:
        """Each distinct term once. Arguments come before the terms that use them."""
        found: dict[Term, None] = {}
        stack = [self]
        while stack:
            waiting = next((arg for arg in stack[-1].args if arg not in found), None)
            if waiting is None:
                found[stack.pop()] = None
            else:
                stack.append(waiting)
        return list(found)

    def replacing(self, replacements: Mapping[Term, Term]) -> Term:
        made = dict(replacements)
        for step in self.walk():
            if step not in made:
                args = tuple([made[arg] for arg in step.args])
                made[step] = Term(step.op, step.dtype, args, step.value) if args else step
        return made[self]

    def inputs(self) -> list[Term]:
        """Those that stand for operands."""
        return [step for step in self.walk() if step.op is Special.INPUT or step.op is Special.TABLE]

    def tables(self) -> set[int]:
        """The numbers of the operands that are looked up."""
        return {int(step.value) for step in self.walk() if step.op is Special.TABLE}

    def numbered(self, number: int) -> Term:
        """Such a term, for another operand."""
        return Term(self.op, self.dtype, (), number)


@functools.lru_cache(maxsize=2**14)
def _term(op: Rule | Special, dtype: DType, args: tuple[Term, ...], value: int | bytes) -> Term:
    term = object.__new__(Term)
    term.op, term.dtype, term.args, term.value = op, dtype, args, value
    return term


POSITION = Term(Special.POSITION, np.dtype(np.int64))


def input_term(number: int, dtype: DType) -> Term:
    return Term(Special.INPUT, dtype, (), number)


def constant(value: complex, dtype: DType) -> Term:
    return Term(Special.CONSTANT, dtype, (), np.array(value, dtype).tobytes())


class Run(NamedTuple):
    """`length` neighbouring results along an axis read an operand from `start` on, `step` apart."""

    length: int
    start: int
    step: int


# For each axis of the result, the runs that make it up. An array that is read through one has the result's
# rank. A scalar that is read through one is 0, but for where the runs of all axes have the start 1.
IndexMap: TypeAlias = tuple[tuple[Run, ...], ...]


class Formula(NamedTuple):
    """Its operands broadcast to its shape, unless they are tables or have an index map."""

    name: str
    shape: Shape
    dtype: DType
    term: Term
    maps: tuple[IndexMap | None, ...] = ()  # for each operand, if any has one
