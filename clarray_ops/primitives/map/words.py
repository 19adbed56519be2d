"""A formula of bytes and bools on whole words, for a GPU, which would take each byte out and put it back."""

from __future__ import annotations

from clarray_ops.arguments.formulas import Rule, Special, Term
from clarray_ops.core.elements import BOOL
from clarray_ops.core.formulas import spelling_of

# By a rule's spelling. The functions are those of kernels/map/words.h.
_STEPS = {
    "a": "{0}",
    "a & b": "{0} & {1}",
    "a | b": "{0} | {1}",
    "a ^ b": "{0} ^ {1}",
    "~a": "{0} ^ UINT_MAX",
    "convert_U(a) + convert_U(b)": "byte_sums({0}, {1})",
    "convert_U(a) - convert_U(b)": "byte_differences({0}, {1})",
    "a == (T)0": "nonzero_bytes({0}) ^ ONES",
    "a == b": "nonzero_bytes({0} ^ {1}) ^ ONES",
    "a != b": "nonzero_bytes({0} ^ {1})",
    "a < b": "lower_bytes({0}, {1}, {bias})",
    "a > b": "lower_bytes({1}, {0}, {bias})",
    "a >= b": "lower_bytes({0}, {1}, {bias}) ^ ONES",
    "a <= b": "lower_bytes({1}, {0}, {bias}) ^ ONES",
    "min(a, b)": "chosen_bytes(lower_bytes({0}, {1}, {bias}), {0}, {1})",
    "max(a, b)": "chosen_bytes(lower_bytes({0}, {1}, {bias}), {1}, {0})",
    "a != (T)0 && b != (T)0": "nonzero_bytes({0}) & nonzero_bytes({1})",
    "a != (T)0 || b != (T)0": "nonzero_bytes({0} | {1})",
    "(a != (T)0) != (b != (T)0)": "nonzero_bytes({0}) ^ nonzero_bytes({1})",
    "convert_M(a) != (M)0 ? b : c": "chosen_bytes({0}, {1}, {2})",
}


def statements_on_words(term: Term) -> tuple[str, str] | None:
    """As `core.formulas.statements` gives them for 16 lanes. None unless every step has such a form."""
    names: dict[Term, str] = {}
    lines = []
    for step in term.walk():
        text = _spelled(step, [names[arg] for arg in step.args]) if step.dtype.itemsize == 1 else None
        if text is None:
            return None
        names[step] = f"t{len(names)}"
        lines.append(f"const uint4 {names[step]} = {text};")
    return " ".join(lines), f"AS(OUT, n, {names[term]})"


def _spelled(step: Term, args: list[str]) -> str | None:
    if step.op is Special.CONSTANT:
        assert isinstance(step.value, bytes)
        return f"(uint4){step.value[0]} * ONES"
    if step.op in (Special.INPUT, Special.CAST):
        given = args[0] if args else f"as_uint4(x{int(step.value)})"
        return f"nonzero_bytes({given})" if step.dtype == BOOL else given
    if not isinstance(step.op, Rule) or step.op.expression:
        return None
    first = step.args[0].dtype
    text = _STEPS.get(spelling_of(step.op, first))
    return text and text.format(*args, bias="TOPS" if first.kind == "i" else "0")
