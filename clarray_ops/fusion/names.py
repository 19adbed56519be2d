"""The names that a function's code uses."""

from __future__ import annotations

import dis
import functools
import re
import types
from collections.abc import Iterator
from typing import NamedTuple

_ATTRIBUTES = frozenset(["LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR", "STORE_ATTR", "IMPORT_FROM"])
_VARIABLES = frozenset(["LOAD_GLOBAL", "LOAD_NAME", "LOAD_DEREF", "STORE_GLOBAL", "STORE_DEREF"])
_LETTERS = {
    **dict.fromkeys(_ATTRIBUTES | _VARIABLES, "n"), "LOAD_CONST": "c", "LOAD_SMALL_INT": "c", "COPY": "-",
    "SWAP": "-", "BINARY_SUBSCR": "-", "STORE_SUBSCR": "s",
}  # fmt: skip
# With a letter for each instruction: `n += 1`, `n[0] += 1` and `n.append`.
_TALLY = re.compile(r"nc\+-*n|nc-+c\+-*s|na")


class Names(NamedTuple):
    variables: frozenset[str]  # global and enclosed
    attributes: frozenset[str]
    tallies: frozenset[str]  # of either kind, where the code only adds a constant or appends to them
    modules: frozenset[str]  # that it imports


@functools.lru_cache(maxsize=1024)
def names_in(code: types.CodeType) -> Names:
    variables, attributes, tallies, modules = (set[str]() for _ in range(4))
    for part in _parts(code):
        steps = [step for step in dis.get_instructions(part) if step.opname != "EXTENDED_ARG"]
        letters = "".join(map(_letter, steps))
        tallying = {k for match in _TALLY.finditer(letters) for k in range(*match.span())}
        for k, step in enumerate(steps):
            if step.opname == "IMPORT_NAME":
                modules.add(step.argval)
            elif k in tallying:
                tallies.update([step.argval] if letters[k] == "n" else [])
            elif step.opname in _VARIABLES | _ATTRIBUTES:
                (variables if step.opname in _VARIABLES else attributes).add(step.argval)
    return Names(*map(frozenset, (variables, attributes, tallies, modules)))


def _letter(step: dis.Instruction) -> str:
    if step.opname == "BINARY_OP":
        return {"+=": "+", "[]": "-"}.get(step.argrepr, " ")
    return "a" if step.opname in _ATTRIBUTES and step.argval == "append" else _LETTERS.get(step.opname, " ")


def _parts(code: types.CodeType) -> Iterator[types.CodeType]:
    """It, and that of the functions and comprehensions within it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _parts(constant)
