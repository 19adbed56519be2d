"""A user's expression as functions in OpenCL C, and what a compiler says about it."""

from __future__ import annotations

import functools
import hashlib
import json
import re
from collections.abc import Sequence

import numpy as np

from clarray_ops.arguments.common import DType
from clarray_ops.arguments.formulas import Expression
from clarray_ops.core.divisions import guarded
from clarray_ops.core.elements import BOOL, value_type

WIDTHS = (2, 4, 8, 16)
_HEAD = "_head"  # names the lines before an expression, where its arguments and its type are declared

# A real literal without a suffix, which C takes for a double.
_REAL = re.compile(r"(?<![\w.])(?:(?:\d+\.\d*|\.\d+)(?:[eE][-+]?\d+)?|\d+[eE][-+]?\d+)(?![\w.])")
_NOTE = re.compile(r"^// (expression_\w+) (.*)$", re.MULTILINE)
# Compilers put the word "error" before or after the place.
_ERROR = re.compile(
    r"^(error: )?.*?(expression_\w+):(\d+):(\d+)(?: <.*?>)?:? (?(1)|(?:fatal )?error: )(.*)", re.MULTILINE
)


@functools.lru_cache(maxsize=256)
def _function(expression: Expression, dtype: DType) -> str:
    """Its name is the same in every process, so that a stored binary serves."""
    return hashlib.sha256(repr((tuple(expression), dtype.str)).encode()).hexdigest()[:16]


def call(expression: Expression, dtype: DType, args: Sequence[str]) -> str:
    """On vectors of the width `n`, all of that dtype."""
    return f"CAT(user_{_function(expression, dtype)}_, n)({', '.join(args)})"


def definition(expression: Expression, dtype: DType) -> str:
    """The function on scalars, and one for each width that applies it to every lane."""
    key, kind, names = _function(expression, dtype), value_type(dtype), expression.arguments
    head = "static inline __attribute__((always_inline))"
    text = expression.text
    if kind == "float":
        text = _REAL.sub(r"\g<0>f", text)
    declarations, safe = guarded(text, names, dtype.kind == "f")
    lines = [
        f"// expression_{key} {json.dumps([expression.name, expression.text, dtype.name, kind])}",
        "#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif",
        f'#pragma OPENCL FP_CONTRACT OFF\n#line 1 "expression_{key}{_HEAD}"',
        f"{head} {kind} user_{key}_1({', '.join(f'const {kind} {name}' for name in names)}) {{",
        "" if "T" in names else f"typedef {kind} T;",
        # The text as it was written comes first, for the places of a compiler's complaints.
        f'typedef __typeof__(+(\n#line 1 "expression_{key}"\n{text}\n)) __Value;',
        *declarations,
        f"const __Value __value = ({safe if declarations else text});",
        f'return {_as_element(expression, dtype)}; }}\n#line 1 "kernel"',
    ]
    for n in WIDTHS:
        parameters = ", ".join(f"const {kind}{n} x{k}" for k in range(len(names)))
        lanes = [
            f"user_{key}_1({', '.join(f'x{k}.s{lane:x}' for k in range(len(names)))})" for lane in range(n)
        ]
        lines.append(
            f"{head} {kind}{n} user_{key}_{n}({parameters}) {{ return ({kind}{n})({', '.join(lanes)}); }}"
        )
    return "\n".join([*lines, "#pragma OPENCL FP_CONTRACT DEFAULT", ""])


def _as_element(expression: Expression, dtype: DType) -> str:
    """C wraps an integer into a narrower type, but leaves a float beyond it undefined. That one saturates."""
    if dtype.kind not in "iu":
        return "__value != 0" if dtype == BOOL else "__value"
    saturated = "__value"
    for limit in [np.dtype(expression.stored), dtype] if expression.stored else [dtype]:
        saturated = f"convert_{value_type(limit)}_sat({saturated})"
    # Intel's CPU runtime does not always convert NaN to 0.
    return f"(__Value)1 / 2 == 0 ? ({value_type(dtype)})__value : __value != __value ? 0 : {saturated}"


def complaint(source: str, log: str) -> str | None:
    """What a compiler says about the first expression in a program that it refuses, if it names one."""
    notes, error = dict(_NOTE.findall(source)), _ERROR.search(_with_named_places(source, log))
    if error is None or error[2].removesuffix(_HEAD) not in notes:
        return None
    name, text, dtype, kind = json.loads(notes[error[2].removesuffix(_HEAD)])
    lines, number, column = text.split("\n"), int(error[3]) - 1, int(error[4]) - 1
    if error[2].endswith(_HEAD):
        number = column = 0
    elif number >= len(lines):
        number, column = len(lines) - 1, len(lines[-1])
    elif kind == "float":  # each suffix that was added has moved what follows it
        column -= sum(match.end() + k < column for k, match in enumerate(_REAL.finditer(lines[number])))
    lines.insert(number + 1, " " * column + "^")
    return "\n    ".join([f"{name}: the expression does not compile for {dtype}: {error[5].strip()}", *lines])


def _with_named_places(source: str, log: str) -> str:
    """NVIDIA's compiler and Oclgrind's take no notice of #line, and count from the top of the source."""

    def named(place: re.Match[str]) -> str:
        for count, line in enumerate(reversed(source.split("\n")[: int(place[1]) - 1]), 1):
            if line.startswith('#line 1 "'):
                return f"{line.split()[2][1:-1]}:{count}:"
        return place[0]

    return re.sub(r"(?:<kernel>|input\.cl):(\d+):", named, log)
