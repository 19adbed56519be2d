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
_TYPE_WORD = re.compile(rf"({_WHOLE}|float|double|half)\d*|T|(__)?(const|volatile|private|typeof)(__)?")
_MAKES_WHOLE = re.compile(rf"{_WHOLE}|[<>=!?&|]|\b(is\w+|ilogb|signbit|sizeof)\b")
_HARMLESS = re.compile(r"[1-9]\d{0,8}|.*\..*")  # a literal that is a float, or a small positive integer


def guarded(text: str, names: Sequence[str], are_floats: bool) -> tuple[list[str], str]:
    """With NumPy's results for those divisions: 0, and the lowest integer. Declarations come first.

    `names` are those of the arguments, and `are_floats` says what they are.
    """
    guard = _Guard(names, are_floats)
    return guard.declarations, guard.over(_nested(_TOKEN.findall(text)))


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
        self.declarations: list[str] = []

    def over(self, items: list[Item]) -> str:
        pieces: list[str] = []
        written: list[Item] = []  # the factors so far and their operators, as they were written ...
        product = ""  # ... and guarded, without the last operator
        for operand, operator in self._operands(items):
            text = " ".join([x if isinstance(x, str) else self._inside(x) for x in operand])
            if written[-1:] in (["/"], ["%"]) and self._may_fail(operand):
                product = self._division(_spelled([*written, *operand]), product, _spelled(written[-1]), text)
            else:
                product = " ".join([product, *map(_spelled, written[-1:]), text])
            written += [*operand, *operator]
            if operator not in (["*"], ["/"], ["%"]):
                pieces += [product, *map(_spelled, operator)]
                written, product = [], ""
        return " ".join([*pieces, product])

    def _division(self, written: str, dividend: str, operator: str, divisor: str) -> str:
        """By 1 for an integer 0 or -1. That gives the remainder, and times the divisor the quotient."""
        kind, d = f"__Quotient{len(self.declarations)}", f"__divisor{len(self.declarations)}"
        self.declarations.append(f"typedef __typeof__({written}) {kind}; {kind} {d};")
        zero, one, two, minus_one = (f"({kind}){n}" for n in (0, 1, 2, -1))
        fails = f"{one} / {two} == {zero} && ({d} == {zero} || ({minus_one} < {zero} && {d} == {minus_one}))"
        factor = f" * ({fails} ? {d} : {one})" * (operator == "/")
        return f"({d} = {divisor}, {dividend} {operator} ({fails} ? {one} : {d}){factor})"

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
        first = _spelled(group[1:2])
        return bool(_TYPE_WORD.fullmatch(first)) and first not in self._names

    def _may_fail(self, operand: list[Item]) -> bool:
        divisor = _spelled(operand)
        if len(operand) == 1 and isinstance(operand[0], str) and _HARMLESS.fullmatch(divisor):
            return False
        has_float = self._are_floats and any(word in self._names for word in divisor.split())
        return not has_float or bool(_MAKES_WHOLE.search(divisor))
