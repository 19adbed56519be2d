"""Taking a term apart, for a formula with more inputs than a kernel can have."""

from __future__ import annotations

from clarray_ops.arguments.formulas import Term


def largest_part(term: Term, most_inputs: int) -> Term:
    """Of the terms within it, the last that has as many inputs as are allowed, or as near as any comes."""
    fitting = [part for part in term.walk() if part.args and len(part.inputs()) <= most_inputs]
    return max(reversed(fitting), key=lambda part: len(part.inputs()))


def renumbered(term: Term) -> tuple[Term, list[int]]:
    """With its inputs numbered from 0, and the numbers that they had."""
    inputs = term.inputs()
    numbered = {x: x.numbered(k) for k, x in enumerate(inputs)}
    return term.replacing(numbered), [int(x.value) for x in inputs]
