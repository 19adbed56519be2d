"""Terms in OpenCL C, as expressions on vectors of the width `n`.

A rule's spellings are keyed by dtype kinds, with "e" for float16 where that differs from "f". In a spelling:

    a, b, c    the arguments. float16 arrives as float, and bool as a uchar that is 0 or 1.
    T          the first argument's type, as in (T)0 and convert_T(x)
    U          an unsigned type of at least 32 bits, in which arithmetic on T wraps
    M          a signed type as wide as the result, for the condition of ?:
    I          a signed type as wide as the float T, as in as_I(a) and as_T(x)
    BITS       the width of T
    1.5        a number with a point has T's precision
    real_f()   a function of kernels/math/real.h; whole_f() and complex_f() likewise. These take scalars.
    MENDED(f)  a built-in function that some driver gets wrong; see kernels/math/mended.h

The result is converted to the term's dtype; for bool it is a condition.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from clarray_ops.arguments.common import DType, real_dtype
from clarray_ops.arguments.formulas import Rule, Special, Term
from clarray_ops.core import expressions
from clarray_ops.core.elements import BOOL, FLOAT16, cast, held_as, load, memory_type, store, value_type
from clarray_ops.core.layout import Layout

_TOKEN = re.compile(r"\b(?:convert|as)_[TUMI]\(|\b(?:[abcTUMI]|BITS|\d+\.\d+|(?:real|whole|complex)_\w+)\b")
_LIBRARY = re.compile(r"\b(real|whole|complex)_\w+\(")  # in a spelling, before it has its type
_CALL = re.compile(r"\b(real|whole|complex)_\w+_(\w+)\(")
# The built-in functions that need not round correctly, so that their bits may depend on the vector width.
_APPROXIMATE = re.compile(
    r"\b(a?(sin|cos|tan)h?|atan2|exp(2|m1)?|log(2|10|1p)?|pow|cbrt|hypot|erfc?|lgamma)\b"
)
_HEADERS = {"real": ["real"], "whole": ["whole"], "complex": ["complex", "complex_functions"]}
# Intel's CPU runtime takes fifteen times as long for a vector in which a lane has two zeros.
_ZEROS = "(fabs(a) + fabs(b) == (T)0 ? (T)1 : (T)0)"
HYPOT = f"(hypot(a + {_ZEROS}, b) - {_ZEROS})"


def statements(term: Term, first: int = 0) -> tuple[str, str]:
    """Declarations that compute each distinct step once, and then the result as an element in memory.

    Input k is read from `x<first + k>`, as it lies in memory. A table is a pointer of that name.
    """
    names: dict[Term, str] = {}
    lines = []
    for step in term.walk():
        x = f"x{first + step.value}" if isinstance(step.value, int) else ""
        if step.op is Special.TABLE:
            names[step] = x
            continue
        text = _spelled(step, [names[arg] for arg in step.args], x, step is not term)
        names[step] = f"t{len(names)}"
        lines.append(f"const VEC({value_type(step.dtype)}, n) {names[step]} = {text};")
    return " ".join(lines), store(names[term], term.dtype, term.dtype)


def expression(term: Term, x: str) -> str:
    """A small term of one input, which is `x` as it lies in memory."""
    return _spelled(term, [f"({expression(arg, x)})" for arg in term.args], x, True)


def applied(rule: Rule, args: Sequence[str], first: DType, result: DType) -> str:
    """The rule on values whose first has the dtype `first`. A float16 result is not rounded."""
    if rule.expression:
        return expressions.call(rule.expression, result, args)
    spelling = spelling_of(rule, first)
    scalar, n = value_type(real_dtype(first)), "n"
    if is_widened := first.kind == "f" and _APPROXIMATE.search(spelling):
        n, args = "WIDER(n)", [f"FILLED_OUT({scalar}, n, {arg})" for arg in args]
    types = {
        "T": value_type(first),
        "U": "ulong" if first.itemsize > 4 else "uint",
        "M": value_type(np.dtype(f"i{held_as(real_dtype(result)).itemsize}")),
        "I": "long" if scalar == "double" else "int",
    }

    def replaced(match: re.Match[str]) -> str:
        token = match[0]
        if token.startswith("convert_"):
            return f"TO({types[token[-2]]}, {n}, "
        if token.startswith("as_"):
            return f"AS({types[token[-2]]}, {n}, "
        if token in types:
            return f"VEC({types[token]}, {n})"
        if token == "BITS":
            return str(8 * first.itemsize)
        if token[0].isdigit():
            return token + "f" * (scalar == "float")
        return args["abc".index(token)] if len(token) == 1 else f"{token}_{scalar}"

    text = _TOKEN.sub(replaced, spelling)
    if is_widened:
        return f"CUT_BACK(n, ({text}))"
    if result == BOOL:
        return f"TRUTH(n, ({text}))"
    return f"TO({value_type(result)}, n, ({text}))" if result.kind in "iu" else f"({text})"


def spelling_of(rule: Rule, first: DType) -> str:
    kinds = ("e", "f") if first == FLOAT16 else (first.kind,)
    return next(text for kind in kinds for key, text in rule.spellings.items() if kind in key)


def libraries(*texts: str) -> str:
    """The LIBRARIES macro of a kernel with these expressions: the headers whose functions they call."""
    calls = sorted({call for text in texts for call in _CALL.findall(text)})
    return " ".join(f"math/{header}.h:{scalar}" for family, scalar in calls for header in _HEADERS[family])


def prelude(*terms: Term) -> dict[str, str]:
    """The PRELUDE macro, if the terms have expressions of a user's: their functions."""
    rules = [(step.op, step.dtype) for term in terms for step in term.walk() if isinstance(step.op, Rule)]
    texts = [expressions.definition(rule.expression, dtype) for rule, dtype in rules if rule.expression]
    return {"PRELUDE": "".join(dict.fromkeys(texts))} if texts else {}


def operations(term: Term) -> float:
    """About how many additions of floats each element is worth."""
    return sum(_operations(step) * max(held_as(step.dtype).itemsize, 2) / 4 for step in term.walk())


def repeated_operations(term: Term, inputs: Sequence[Layout]) -> float:
    """What computing an element adds to a kernel's load of it. Two additions hide behind the loads."""
    scalars = sum(x.immediate for x in inputs)
    return max(operations(term) - scalars - 3, len(inputs) - scalars - 1, 0)


def _operations(step: Term) -> int:
    if not isinstance(step.op, Rule):
        return 4 if step.op is Special.LOOKUP else int(step.op is not Special.CONSTANT)
    text = step.op.expression.text if step.op.expression else spelling_of(step.op, step.args[0].dtype)
    if _LIBRARY.search(text):
        return 100
    if _APPROXIMATE.search(text):
        return 60 if "pow" in text or "lgamma" in text else 20
    if "SIGNED_" in text:  # a division by one divisor
        return 8
    if re.search(r"[/%]|sqrt", text):
        return 8 if step.dtype.kind == "f" else 40
    return 2 if "?" in text else 1


def has_vectors(term: Term) -> bool:
    """Whether it can be computed for several elements at once."""
    rules = [(step.op, step.args[0].dtype) for step in term.walk() if isinstance(step.op, Rule)]
    calls = any(_LIBRARY.search(spelling_of(rule, first)) for rule, first in rules if not rule.expression)
    return not calls and not is_complex(term)


def is_complex(term: Term) -> bool:
    return any(step.dtype.kind == "c" for step in term.walk())


def _spelled(term: Term, args: Sequence[str], x: str, rounded: bool) -> str:
    """Without `rounded`, a float16 result is left for the store to round."""
    if term.op is Special.INPUT:
        return load(x, term.dtype, term.dtype)
    if term.op is Special.POSITION:
        return "position"
    if term.op is Special.CONSTANT:
        return _literal(term)
    source = term.args[0].dtype
    if term.op is Special.LOOKUP:
        return load(f"LOOKED_UP({memory_type(source)}, n, {args[0]}, {args[1]})", source, source)
    if isinstance(term.op, Rule):
        text, source = applied(term.op, args, source, term.dtype), held_as(term.dtype)
        return cast(text, source, FLOAT16) if term.dtype == FLOAT16 and rounded else text
    if term.dtype == FLOAT16 and not rounded and real_dtype(source).itemsize < 8:
        return cast(args[0], source, held_as(FLOAT16))
    return cast(args[0], source, term.dtype)


def _literal(term: Term) -> str:
    """By its bits, which also serves for NaN and the lowest integer."""
    assert isinstance(term.value, bytes)
    value = np.frombuffer(term.value, term.dtype).astype(held_as(term.dtype))
    part = real_dtype(value.dtype)
    bits = np.dtype(f"u{part.itemsize}")
    parts = [f"as_{value_type(part)}(({memory_type(bits)}){word}UL)" for word in value.view(bits)]
    return f"((VEC({value_type(term.dtype)}, n))({', '.join(parts)}))"
