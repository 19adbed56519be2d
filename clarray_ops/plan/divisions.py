"""Guarding the integer divisions of a user's expression.

A division by 0, or of the lowest integer by -1, gives any value on a GPU and can end the process on a CPU.
Only the compiler knows which operands are integers, so a guard has conditions on types, which are constants.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TypeAlias

Item: TypeAlias = "str | list[Item]"  # a token, or all from one bracket to its partner

_TOKEN = re.compile(r"\.?\d(?:[eEpP][-+]|[\w.])*|\w+|<<=?|>>=?|\+\+|--|->|&&|\|\||[-+*/%&|^<>=!]=|\S")
_PREFIXES = ("+", "-", "!", "~", "*", "&", "++", "--")
_WHOLE = r"u?(char|short|int|long)|bool|(un)?signed|size_t|ptrdiff_t|u?intptr_t"
_TYPE_WORD = re.compile(rf"({_WHOLE}|float|double|half)\d*|T|const|volatile|private|\*")
_VECTOR = re.compile(r"(char|short|int|long|float|double|half)(2|3|4|8|16)(\b|_)")
_MAKES_WHOLE = re.compile(rf"{_WHOLE}|[<>=!?&|]|\b(is\w+|ilogb|signbit|sizeof)\b")
_HARMLESS = re.compile(r"[1-9]\d{0,8}|.*\..*")  # a literal that is a float, or a small positive integer


def is_whole(value: str) -> str:
    """A constant condition: whether the value, which is not computed, has an integer type."""
    return f"((0 ? {value} : 1) / 2 == 0)"


def guarded(text: str, names: Sequence[str], are_floats: bool) -> str | None:
    """With NumPy's results for those divisions: 0, and the lowest integer. None if it has no need.

    `names` are those of the arguments, and `are_floats` says what they are.
    """
    items = _nested(_TOKEN.findall(text))
    found = _Guard(names, are_floats).over(items)
    return None if found == _spelled(items) else found


def _nested(tokens: list[str]) -> list[Item]:
    stack: list[list[Item]] = [[]]
    for token in tokens:
        if token in "([":
            group: list[Item] = []
            stack[-1].append(group)
            stack.append(group)
        stack[-1].append(token)
        if token in ")]" and len(stack) > 1:
            stack.pop()
    return stack[0]


def _spelled(item: Item) -> str:
    return item if isinstance(item, str) else " ".join(map(_spelled, item))


class _Guard:
    def __init__(self, names: Sequence[str], are_floats: bool) -> None:
        self._names, self._are_floats = names, are_floats

    def over(self, items: list[Item]) -> str:
        pieces: list[str] = []
        product: list[Item] = []  # the factors so far and their operators, as they were written
        for operand, operator in self._operands(items):
            text = " ".join([x if isinstance(x, str) else self._inside(x) for x in operand])
            if product[-1:] in (["/"], ["%"]) and self._may_fail(product, operand):
                text = _divisor(f"({_spelled([*product, *operand])})", f"({text})", product[-1] == "/")
            pieces += [text, *map(_spelled, operator)]
            product = [*product, *operand, *operator] if operator in (["*"], ["/"], ["%"]) else []
        return " ".join(pieces)

    def _inside(self, group: list[Item]) -> str:
        if len(group) < 3 or self._is_cast(group):
            return _spelled(group)
        return " ".join([_spelled(group[0]), self.over(group[1:-1]), _spelled(group[-1])])

    def _operands(self, items: list[Item]) -> Iterator[tuple[list[Item], list[Item]]]:
        """Each with its prefixes, casts, calls and components; and the binary operator after it, if any."""
        start = 0
        while start < len(items):
            end = start
            while end < len(items) and self._is_prefix(items[end : end + 2]):
                end += 1
            end += 1
            while end < len(items) and (isinstance(items[end], list) or items[end] in (".", "->")):
                end += 1 if isinstance(items[end], list) else 2
            yield items[start:end], items[end : end + 1]
            start = end + 1

    def _is_prefix(self, pair: list[Item]) -> bool:
        if isinstance(pair[0], list):
            return self._is_cast(pair[0])
        return pair[0] in _PREFIXES or (pair[0] == "sizeof" and isinstance(pair[-1], str))

    def _is_cast(self, group: list[Item]) -> bool:
        words = list(map(_spelled, group[1:-1]))
        return all(_TYPE_WORD.fullmatch(word) and word not in self._names for word in words)

    def _may_fail(self, product: list[Item], operand: list[Item]) -> bool:
        divisor = _spelled(operand)
        if (len(operand) == 1 and isinstance(operand[0], str) and _HARMLESS.fullmatch(divisor)) or (
            _VECTOR.search(_spelled([*product, *operand]))  # a guard takes scalars
        ):
            return False
        has_float = self._are_floats and any(word in self._names for word in divisor.split())
        return not has_float or bool(_MAKES_WHOLE.search(divisor))


def _divisor(quotient: str, divisor: str, is_division: bool) -> str:
    """1 in place of an integer 0 or -1. That gives the remainder, and times the divisor the quotient."""
    is_signed = f"((0 ? {quotient} : 0) - 1 < 0)"
    fails = f"{is_whole(quotient)} && (ulong){divisor} + {is_signed} <= {is_signed}"
    return f"({fails} ? 1 : {divisor})" + f" * ({fails} ? {divisor} : 1)" * is_division
