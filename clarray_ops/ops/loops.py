"""A ufunc's call as terms: NumPy's loop for the operands, and the cases that NumPy treats apart."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from clarray_ops.arguments.common import DType, drops_imaginary, warn_of_discard
from clarray_ops.arguments.formulas import Rule, Special, Term, constant
from clarray_ops.core.elements import BOOL
from clarray_ops.dispatch.device import checked_value
from clarray_ops.dispatch.formulas import Builder, kind_of
from clarray_ops.dispatch.lazy import Lazy
from clarray_ops.dispatch.operands import Operand, operand
from clarray_ops.dispatch.reductions import total
from clarray_ops.ops.rules import chosen, is_negative

SQUARE = {"iu": "convert_U(a) * convert_U(a)", "f": "a * a"}

_COMPARISONS = (np.less, np.less_equal, np.greater, np.greater_equal, np.equal, np.not_equal)


def _raised(exponent: float, x: Any) -> Any:
    return np.power(x, exponent)


_POSITIVE = "(isinf(a) ? (T)INFINITY : a + (T)0)"  # a power takes -0 and -inf as it does 0 and inf
_SHORT_POWERS = {
    3: {"iu": "convert_U(a) * convert_U(a) * convert_U(a)", "f": "a * a * a"},
    4: {"iu": "(convert_U(a) * convert_U(a)) * (convert_U(a) * convert_U(a))", "f": "(a * a) * (a * a)"},
    -2: {"f": "(T)1 / a / a"},
    1.5: {"f": f"{_POSITIVE} * sqrt({_POSITIVE})"},
    -0.5: {"f": f"(T)1 / sqrt({_POSITIVE})"},
    -1.5: {"f": f"(T)1 / sqrt({_POSITIVE}) / {_POSITIVE}"},
}
# By scalar exponent. NumPy gives exactly the first three. The others round at most three times, which is
# closer than OpenCL's pow need be.
POWERS: dict[float, Rule] = {
    2: Rule(np.square, SQUARE),
    0.5: Rule(np.sqrt, {"f": "sqrt(a)"}),
    -1: Rule(np.reciprocal, {"f": "(T)1 / a"}),
    **{n: Rule(functools.partial(_raised, n), spellings) for n, spellings in _SHORT_POWERS.items()},
}


def _by_one_divisor(function: Any, macro: str, output: int | None = None) -> tuple[Any, Rule]:
    """The macros are those of kernels/math/quotients.h."""
    spellings = {"i": f"SIGNED_{macro}(T, BITS, n, a, b)", "u": f"UNSIGNED_{macro}(T, BITS, n, a, b)"}
    return (function, output), Rule(function, spellings, output)


_BY_ONE_DIVISOR = dict(
    [
        _by_one_divisor(np.floor_divide, "QUOTIENT"),
        _by_one_divisor(np.remainder, "REMAINDER"),
        _by_one_divisor(np.divmod, "QUOTIENT", 0),
        _by_one_divisor(np.divmod, "REMAINDER", 1),
    ]
)


def loop_terms(
    formula: Builder, rules: Sequence[Rule], values: Sequence[Any], dtypes: Sequence[DType],
    where: Operand | None,
) -> list[Term]:  # fmt: skip
    """One for each output. `dtypes` are the loop's."""
    function = rules[0].function
    if function in _COMPARISONS and dtypes[0].kind in "iu":
        return [_compared_integers(formula, rules[0], values, dtypes)]
    args = tuple(map(formula.term, values, dtypes))
    if function is np.power and dtypes[0].kind != "c":
        return [_power(formula, rules[0], args[0], args[1], where)]
    if function in (np.floor_divide, np.remainder, np.divmod) and _is_one_integer(formula, args[1]):
        rules = [_BY_ONE_DIVISOR[function, rule.output] for rule in rules]
    return [Term(rule, dtype, args) for rule, dtype in zip(rules, dtypes[len(args) :], strict=True)]


def _is_one_integer(formula: Builder, term: Term) -> bool:
    given = term.args[0] if term.op is Special.CAST else term
    return (
        term.dtype.kind in "iu" and given.op is Special.INPUT and not formula.operands[int(given.value)].shape
    )


def cast_unsafely(
    formula: Builder, values: Sequence[Any], outs: Sequence[Operand | None], dtypes: Sequence[DType]
) -> list[Any]:
    """The values for a loop under casting="unsafe": a Python number of a higher kind is no longer weak."""
    inputs = [(np.dtype(kind_of(x)), dtype) for x, dtype in zip(values, dtypes, strict=False)]
    results = [
        (dtype, x.dtype) for x, dtype in zip(outs, dtypes[len(values) :], strict=True) if x is not None
    ]
    if any(drops_imaginary(source, target) for source, target in inputs + results):
        warn_of_discard(formula.name)
    return [
        x if type(x) is int or np.can_cast(source, target, "same_kind") else formula.term(x)
        for x, (source, target) in zip(values, inputs, strict=True)
    ]


def _compared_integers(formula: Builder, rule: Rule, values: Sequence[Any], dtypes: Sequence[DType]) -> Term:
    """Exact for a Python integer outside the dtype's range, and for int64 against uint64."""

    def answer(side: int, beyond: int) -> Term:
        return constant(rule.function(*(beyond, 0)[:: -1 if side else 1]), BOOL)

    for side, (value, dtype) in enumerate(zip(values, dtypes, strict=False)):
        if type(value) is int:
            bits = 8 * dtype.itemsize - (dtype.kind == "i")
            if not -(2**bits) * (dtype.kind == "i") <= value < 2**bits:
                return answer(side, 1 if value > 0 else -1)
    args = tuple(map(formula.term, values, dtypes))
    if dtypes[0] == dtypes[1]:
        return Term(rule, BOOL, args)
    signed = int(dtypes[1].kind == "i")
    unsigned = tuple([arg.cast(dtypes[1 - signed]) for arg in args])
    return chosen(is_negative(args[signed]), answer(signed, -1), Term(rule, BOOL, unsigned))


def _power(formula: Builder, rule: Rule, base: Term, exponent: Term, where: Operand | None) -> Term:
    given = exponent.args[0] if exponent.op is Special.CAST else exponent
    if given.op is not Special.INPUT:
        return Term(rule, base.dtype, (base, exponent))
    assert isinstance(given.value, int)
    source: Any = formula.operands[given.value]
    if base.dtype.kind == "i" and given.dtype.kind not in "bu" and 0 not in formula.shape():
        if isinstance(source, Lazy) and where is None:
            check = functools.partial(_not_negative, formula.name)
            formula.operands[given.value] = source.derived(lambda x: x.map_blocks(check, meta=x))
        else:
            _refuse_negative(formula.name, source, where)
        if where is not None:
            exponent = chosen(is_negative(exponent), constant(0, base.dtype), exponent)
    if isinstance(source, np.ndarray) and not source.shape:
        shortcut = POWERS.get(source.item())
        serves = (
            base.dtype.itemsize > 2 if base.dtype.kind == "f" else shortcut and "iu" in shortcut.spellings
        )
        if shortcut and (serves or shortcut is POWERS[2]):
            return Term(shortcut, base.dtype, (base,))
    return Term(rule, base.dtype, (base, exponent))


def _not_negative(name: str, chunk: Any) -> Any:
    _refuse_negative(name, operand(name, chunk), None)
    return chunk


def _refuse_negative(name: str, exponents: Operand, where: Operand | None) -> None:
    """Waits for exponents that are on a device."""
    if where is not None:
        formula = Builder(name)
        term = formula.term(exponents)
        exponents = formula.run(chosen(formula.term(where), term, constant(0, term.dtype)))
    if isinstance(exponents, np.ndarray):
        lowest = exponents.min(initial=0)
    else:
        lowest = checked_value(name, total(name, "min", exponents, initial=0))
    if lowest is not None and lowest < 0:
        raise ValueError(f"{name}: integers to negative integer powers are not allowed (got {lowest})")
