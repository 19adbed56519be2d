"""Taking a term apart, for a formula with more inputs than a kernel can have."""

from __future__ import annotations

from collections.abc import Mapping

from clarray_ops.arguments.formulas import Special, Term


def largest_part(term: Term, most_inputs: int) -> Term:
    """Of the terms within it, the last that has as many inputs as are allowed, or as near as any comes."""
    fitting = [part for part in term.walk() if len(_inputs(part)) <= most_inputs]
    return max(reversed(fitting), key=lambda part: len(_inputs(part)))


def replaced(term: Term, replacements: Mapping[Term, Term]) -> Term:
    if term in replacements:
        return replacements[term]
    return term._replace(args=tuple([replaced(arg, replacements) for arg in term.args]))


def renumbered(term: Term) -> tuple[Term, list[int]]:
    """With its inputs numbered from 0, and the numbers that they had."""
    inputs = _inputs(term)
    return replaced(term, {x: x._replace(value=k) for k, x in enumerate(inputs)}), [
        int(x.value) for x in inputs
    ]


def _inputs(term: Term) -> list[Term]:
    return list(dict.fromkeys(step for step in term.walk() if step.op is Special.INPUT))
