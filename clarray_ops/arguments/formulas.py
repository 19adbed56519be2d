"""Elementwise work as a tree of typed terms. Every cast is explicit, and every step rounds to its dtype."""

from __future__ import annotations

import enum
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from clarray_ops.arguments.common import DType, Shape


@dataclass(frozen=True, eq=False)
class Rule:
    """One elementwise step, in NumPy and in OpenCL C. plan/formulas.py says how to write a spelling."""

    function: Callable[..., Any]
    spellings: Mapping[str, str] = field(repr=False)  # by the dtype kinds of the first argument
    output: int | None = None  # which of the function's results, if it has several
    identity: str | None = None  # in OpenCL C, for a rule that reductions combine with


class Special(enum.Enum):
    INPUT = 0  # the operand numbered `value`
    CONSTANT = 1  # the element `value`. It is compiled in, so it is never a user's number.
    POSITION = 2  # the element's number in the result, counted in C order
    CAST = 3  # NumPy's unsafe cast


class Term(NamedTuple):
    op: Rule | Special
    dtype: DType
    args: tuple[Term, ...] = ()
    value: int | bytes = 0

    def cast(self, dtype: DType) -> Term:
        return self if dtype == self.dtype else Term(Special.CAST, dtype, (self,))

    def walk(self) -> Iterator[Term]:
        """Arguments come before the terms that use them."""
        for arg in self.args:
            yield from arg.walk()
        yield self


POSITION = Term(Special.POSITION, np.dtype(np.int64))


def input_term(number: int, dtype: DType) -> Term:
    return Term(Special.INPUT, dtype, (), number)


def constant(value: complex, dtype: DType) -> Term:
    return Term(Special.CONSTANT, dtype, (), np.array(value, dtype).tobytes())


class Formula(NamedTuple):
    """Its operands broadcast to its shape."""

    name: str
    shape: Shape
    dtype: DType
    term: Term
