"""The arguments of `elementwise`."""

from __future__ import annotations

import re
from typing import Any

from clarray_ops.arguments.formulas import Expression
from clarray_ops.errors import shown

MOST_ARGUMENTS = 24

_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_RESERVED = re.compile(
    r"(u?(char|short|int|long)|float|double|half|bool)(2|3|4|8|16)?|__\w*|size_t|void|signed|unsigned|true|false"
    r"|global|local|constant|private|generic|kernel|read_only|write_only|read_write|uniform|pipe|const|volatile"
    r"|restrict|static|extern|inline|auto|register|typedef|struct|union|enum|sizeof|if|else|for|while|do|switch"
    r"|case|default|break|continue|return|goto"
)
_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_FOREIGN = re.compile(r"""[;{}#\\"']|/\*|\?\?|[^\t\n\r -~]""")


def check_expression(text: Any, arguments: Any, name: Any) -> Expression:
    if not isinstance(text, str) or not isinstance(name, str):
        raise TypeError(f"the expression and the name must be strings, not {shown(text)} and {shown(name)}")
    if not name.isidentifier():
        raise ValueError(f"the name must be an identifier, not {name!r}")
    text = _COMMENT.sub(" ", text.replace("\r\n", "\n")).strip()
    if not text:
        raise ValueError("the expression is empty")
    if found := _FOREIGN.search(text):
        raise ValueError(
            f"{text!r} must be one expression, without statements or macros, but has {found[0]!r}"
        )
    depth = 0
    for character in text:
        depth += (character == "(") - (character == ")") if depth >= 0 else 0
    if depth:
        raise ValueError(f"the parentheses of {text!r} do not match")
    return Expression(name, text, _names(arguments))


def _names(arguments: Any) -> tuple[str, ...]:
    names = arguments.replace(",", " ").split() if isinstance(arguments, str) else arguments
    if not isinstance(names, list | tuple) or not all(isinstance(x, str) for x in names):
        raise TypeError(f"the arguments must be names, as in 'x y' or ['x', 'y'], not {shown(arguments)}")
    for x in names:
        if not _NAME.fullmatch(x) or _RESERVED.fullmatch(x):
            raise ValueError(f"{x!r} cannot be an argument's name in OpenCL C; give only names, as in 'x y'")
    if len(set(names)) < len(names) or not 0 < len(names) <= MOST_ARGUMENTS:
        raise ValueError(
            f"there must be from 1 to {MOST_ARGUMENTS} different arguments, not {shown(arguments)}"
        )
    return tuple(names)
