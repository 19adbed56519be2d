"""A formula of complex64 as one of real parts, which has vectors. In memory, each pair is a uint64.

The steps are those of kernels/math/complex.h without its branches, and give the same bits.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import NoReturn, TypeAlias

import numpy as np

from clarray_ops.arguments.common import DType
from clarray_ops.arguments.formulas import Rule, Special, Term, constant
from clarray_ops.core.elements import BOOL, FLOAT32
from clarray_ops.core.formulas import HYPOT, has_vectors, spelling_of
from clarray_ops.core.layout import Layout

COMPLEX64, BITS = np.dtype(np.complex64), np.dtype(np.uint64)

Parts: TypeAlias = tuple[Term, ...]  # one, for a real term


def as_pairs(term: Term, layouts: Sequence[Layout]) -> tuple[Term, list[Layout]] | None:
    """None if nothing is complex, or if some step has no form for vectors."""
    steps = term.walk()
    dtypes = {step.dtype for step in steps} | {x.dtype for x in layouts}
    if {dtype for dtype in dtypes if dtype.kind == "c"} != {COMPLEX64}:
        return None
    made: dict[Term, Parts] = {}
    for step in steps:
        parts = _parts(step, [made[arg] for arg in step.args])
        if parts is None:
            return None
        made[step] = parts
    result = made[term][0]
    if term.dtype == COMPLEX64:
        result = _step("upsample(AS(uint, n, b), AS(uint, n, a))", *made[term], dtype=BITS)
    if not has_vectors(result):
        return None
    return result, [x._replace(dtype=BITS) if x.dtype == COMPLEX64 else x for x in layouts]


def _parts(step: Term, args: Sequence[Parts]) -> Parts | None:
    if step.dtype != COMPLEX64 and all(len(arg) == 1 for arg in args):
        return (Term(step.op, step.dtype, tuple([arg[0] for arg in args]), step.value),)
    if step.op is Special.INPUT:
        bits = Term(step.op, BITS, (), step.value)
        return tuple([_step(f"AS(float, n, TO(uint, n, a >> {shift}))", bits) for shift in (0, 32)])
    if step.op is Special.CONSTANT:
        assert isinstance(step.value, bytes)
        return tuple([Term(step.op, FLOAT32, (), half) for half in (step.value[:4], step.value[4:])])
    if step.op is Special.CAST:
        if step.dtype == COMPLEX64:
            return args[0][0].cast(FLOAT32), constant(0, FLOAT32)
        return (_is_true(args[0]) if step.dtype == BOOL else args[0][0].cast(step.dtype),)
    if not isinstance(step.op, Rule) or step.op.expression:
        return None
    if step.op.function is np.where:
        return tuple([Term(step.op, FLOAT32, (*args[0], *pair)) for pair in zip(*args[1:], strict=True)])
    text = spelling_of(step.op, step.args[0].dtype)
    if text in ("a", "-a", "a + b", "a - b", "rint(a)"):
        return tuple([_step(text, *parts) for parts in zip(*args, strict=True)])
    return _STEPS[text](*args) if text in _STEPS else None


def _only_compiled(*_: object) -> NoReturn:
    raise AssertionError("the reference takes the complex formula")


@functools.cache
def _rule(text: str) -> Rule:
    return Rule(_only_compiled, {"buf": text})


def _step(text: str, *args: Term, dtype: DType = FLOAT32) -> Term:
    return Term(_rule(text), dtype, args)


def _test(text: str, *args: Term) -> Term:
    return _step(text, *args, dtype=BOOL)


def _is_true(z: Parts) -> Term:
    return _test("a != (T)0 || b != (T)0", *z)


def _compared(text: str, joining: str, a: Parts, b: Parts) -> Parts:
    return (_test(f"(a {joining} b) != (T)0", _test(text, a[0], b[0]), _test(text, a[1], b[1])),)


def _product(a: Parts, b: Parts) -> Parts:
    return (
        _step("fma(a, b, -c)", a[0], b[0], _step("a * b", a[1], b[1])),
        _step("fma(a, b, c)", a[0], b[1], _step("a * b", a[1], b[0])),
    )


def _scaled(z: Parts) -> tuple[Parts, Term]:
    size = _step("fmax(fabs(a), fabs(b))", *z)
    scale = _step("a > FLT_MAX / 4 ? (T)0.25 : a < 2 * FLT_MIN ? (T)0x1p64f : (T)1", size)
    return tuple([_step("a * b", part, scale) for part in z]), scale


def _quotient(dividend: Parts, divisor: Parts) -> Parts:
    (a, a_scale), (b, b_scale) = _scaled(dividend), _scaled(divisor)
    lead = _step("fabs(a) >= fabs(b) ? (T)1 : (T)0", *b)

    def either(x: Term, y: Term) -> Term:
        return _step("a != (T)0 ? b : c", lead, x, y)

    larger, smaller = either(*b), either(*b[::-1])
    ratio = _step("a / b", smaller, larger)
    factor = _step("(T)1 / (a + b * c)", larger, smaller, ratio)
    real = _step("a + b * c", either(*a), either(*a[::-1]), ratio)
    imag = either(_step("b - a * c", *a, ratio), _step("b * c - a", *a, ratio))
    back, size = _step("a / b", b_scale, a_scale), _step("fabs(a) + fabs(b)", *divisor)
    return tuple(
        [
            _step("a == (T)0 ? b * (T)INFINITY : c", size, given, _step("a * b * c", part, factor, back))
            for given, part in zip(dividend, (real, imag), strict=True)
        ]
    )


# By their complex spellings.
_STEPS: dict[str, Callable[..., Parts]] = {
    "a.s1": lambda z: z[1:],
    "complex_join(a, b)": lambda real, imag: (*real, *imag),
    "(T)(a.s0, -a.s1)": lambda z: (z[0], _step("-a", z[1])),
    "complex_multiply(a, b)": _product,
    "complex_square(a)": lambda z: _product(z, z),
    "complex_divide(a, b)": _quotient,
    "complex_absolute(a)": lambda z: (_step(HYPOT, *z),),
    "all(isequal(a, b))": functools.partial(_compared, "a == b", "&"),
    "any(isnotequal(a, b))": functools.partial(_compared, "a != b", "|"),
    "all(isfinite(a))": lambda z: (_test("isfinite(a) && isfinite(b)", *z),),
    "any(isinf(a))": lambda z: (_test("isinf(a) || isinf(b)", *z),),
    "any(isnan(a))": lambda z: (_test("isnan(a) || isnan(b)", *z),),
}
