"""A formula as the interpreter's commands, read from the same spellings that its own kernel is built of.

It knows a part of C: operators, casts and a few functions. With anything else, a formula is not interpreted.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from clarray_ops.arguments.common import DType
from clarray_ops.arguments.formulas import Rule, Special, Term
from clarray_ops.core.elements import BOOL, held_as
from clarray_ops.core.schedule import View
from clarray_ops.primitives.interpret.nans import Origin
from clarray_ops.primitives.interpret.programs import NotInterpretedError
from clarray_ops.primitives.interpret.values import INT64, Value, Values

_TOKEN = re.compile(r"\([TUM]\)|\d+\.\d+|\w+|<<|>>|[<>=!]=|&&|\|\||\S")
_INTEGER = re.compile(r"(0|[1-9]\d*)(?:U?L)?")
_LEVELS = ("||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %")
_PRECEDENCE = {sign: level for level, signs in enumerate(_LEVELS) for sign in signs.split()}
_DIVISIONS = (np.floor_divide, np.remainder)
_COMPARISONS = ("==", "!=", "<", ">", "<=", ">=")

Operand = Value | int  # an integer in the text has no dtype until it meets a value


def evaluated(values: Values, term: Term, views: Sequence[View], offset: Callable[[int], int]) -> Value:
    """`offset(k)` is where the element lies in view k, and `offset(-1)` is its position."""
    program, known = values.program, dict[Term, Value]()
    for step in term.walk():
        args = [known[arg] for arg in step.args if arg.op is not Special.TABLE]
        if isinstance(step.op, Rule):
            known[step] = _applied(values, step.op, args, step.dtype)
        elif step.op is Special.CAST:
            known[step] = values.cast(args[0], step.dtype)
        elif step.op is Special.POSITION:
            known[step] = Value(offset(-1), INT64)
        elif isinstance(step.value, bytes) and step.dtype.itemsize <= 8:
            bits = program.constant(int.from_bytes(step.value, "little"))
            known[step] = values.of_bits(bits, step.dtype, Origin.MOVABLE)
        elif step.op in (Special.INPUT, Special.LOOKUP) and step.dtype.itemsize <= 8:
            source = step.args[0] if args else step
            view = views[int(source.value)]
            if not source.dtype.itemsize == step.dtype.itemsize == view.layout.dtype.itemsize:
                raise NotInterpretedError
            bits = program.load(view, args[0].number if args else offset(int(step.value)))
            is_scalar = view.layout.immediate and view.layout.dtype == step.dtype
            origin = Origin.NONE if is_scalar else Origin.LOADED
            known[step] = values.of_bits(bits, step.dtype, origin)
        elif step.op is not Special.TABLE:
            raise NotInterpretedError
    return known[term]


def _applied(values: Values, rule: Rule, args: Sequence[Value], dtype: DType) -> Value:
    first = args[0].dtype
    if rule.function in _DIVISIONS and first.kind in "iu":  # by one divisor, these are spelled as macros
        return values.floored(*args)[_DIVISIONS.index(rule.function)]
    text = next((text for kinds, text in rule.spellings.items() if first.kind in kinds), None)
    if text is None:
        raise NotInterpretedError
    types = {
        "T": held_as(first),
        "U": np.dtype("u8" if first.itemsize > 4 else "u4"),
        "M": np.dtype(f"i{min(dtype.itemsize, 8)}"),
    }
    names: dict[str, Operand] = {
        name: Value(x.number, held_as(x.dtype)) for name, x in zip("abc", args, strict=False)
    }
    result = _Reader(values, text, types, {**names, "BITS": 8 * first.itemsize}).whole()
    if dtype != BOOL and (
        result.dtype == BOOL or ("f" in dtype.kind + result.dtype.kind and result.dtype != dtype)
    ):
        raise NotInterpretedError
    if dtype == BOOL != result.dtype:  # TRUTH keeps the lowest bit
        result = values.combine("&", result, values.constant(1, result.dtype))
        return Value(result.number, BOOL)
    return values.cast(result, dtype)


class _Reader:
    """Of one spelling. A condition has the dtype bool, and is no number: in a vector it would be -1."""

    def __init__(
        self, values: Values, text: str, types: Mapping[str, DType], names: Mapping[str, Operand]
    ) -> None:
        self._values, self._types, self._names = values, types, names
        self._tokens = ["", *reversed(_TOKEN.findall(text))]

    def whole(self) -> Value:
        result = self._choice()
        self._expect("")
        return self._alike(result)[0]

    def _choice(self) -> Operand:
        first = self._binary(0)
        if not self._takes("?"):
            return first
        yes = self._choice()
        self._expect(":")
        return self._values.select(_condition(first), *self._alike(yes, self._choice()))

    def _binary(self, level: int) -> Operand:
        left = self._unary()
        while _PRECEDENCE.get(self._tokens[-1], -1) >= level:
            sign = self._tokens.pop()
            left = self._combined(sign, left, self._binary(_PRECEDENCE[sign] + 1))
        return left

    def _combined(self, sign: str, left: Operand, right: Operand) -> Operand:
        if isinstance(left, int) and isinstance(right, int) and sign in ("+", "-"):
            return left + right if sign == "+" else left - right
        if sign in ("&&", "||"):
            return self._values.combine(sign[0], _condition(left), _condition(right))
        a, b = self._alike(left, right)
        if a.dtype == BOOL and sign not in ("==", "!=", "&", "|", "^"):
            raise NotInterpretedError
        return (self._values.compare if sign in _COMPARISONS else self._values.combine)(sign, a, b)

    def _unary(self) -> Operand:
        values, token = self._values, self._tokens.pop() if self._tokens[-1] else ""
        if token in self._names:
            return self._names[token]
        if integer := _INTEGER.fullmatch(token):
            return int(integer[1])
        if token == "(":
            inner = self._choice()
            self._expect(")")
            return inner
        if token[1:-1] in self._types and token[0] == "(":
            return self._converted(self._unary(), self._types[token[1]])
        if token == "-":
            x = self._unary()
            return -x if isinstance(x, int) else values.negative(_number(x))
        if token == "~":
            x = _number(self._unary())
            return values.combine("^", x, values.constant(-1, x.dtype))
        if token == "!":
            return values.inverse(_condition(self._unary()))
        self._expect("(")
        args = [self._choice()]
        while self._takes(","):
            args.append(self._choice())
        self._expect(")")
        if token[:-1] == "convert_" and token[-1] in self._types:
            return self._converted(args[0], self._types[token[-1]])
        if token == "select" and len(args) == 3:
            return values.select(_condition(args[2]), *self._alike(args[1], args[0]))
        return values.call(token, *self._alike(*args))

    def _converted(self, x: Operand, dtype: DType) -> Value:
        if isinstance(x, int):
            return self._values.constant(x, dtype)
        if x.dtype == BOOL and dtype.kind != "f":  # it stays a condition
            return x
        if _number(x).dtype.kind == "f" and dtype.kind != "f":
            raise NotInterpretedError
        return self._values.cast(x, dtype)

    def _alike(self, *operands: Operand) -> list[Value]:
        """C's conversions between two types are left to the compiler."""
        dtypes = {x.dtype for x in operands if isinstance(x, Value)}
        integers = [x for x in operands if isinstance(x, int)]
        if len(dtypes) != 1:
            raise NotInterpretedError
        (dtype,) = dtypes
        if integers and (dtype == BOOL or not all(0 <= x < 128 for x in integers)):
            raise NotInterpretedError
        return [self._values.constant(x, dtype) if isinstance(x, int) else x for x in operands]

    def _takes(self, token: str) -> bool:
        if is_next := self._tokens[-1] == token:
            self._tokens.pop()
        return is_next

    def _expect(self, token: str) -> None:
        if not self._takes(token):
            raise NotInterpretedError


def _condition(x: Operand) -> Value:
    if isinstance(x, int) or x.dtype != BOOL:
        raise NotInterpretedError
    return x


def _number(x: Operand) -> Value:
    if isinstance(x, int) or x.dtype == BOOL:
        raise NotInterpretedError
    return x
