"""Binding reductions and scans. `before` is a term of the one input, applied to each element."""

from __future__ import annotations

from typing import Any, NamedTuple

from clarray_ops.arguments.common import DType, Shape, Shaped
from clarray_ops.arguments.formulas import Formula, Rule, Term, input_term
from clarray_ops.arguments.reductions import (
    NO_VALUE,
    center_argument,
    check_average,
    check_position,
    check_scan,
    check_total,
    mask_argument,
)
from clarray_ops.core.elements import BOOL
from clarray_ops.core.ordering import laid_out
from clarray_ops.dispatch.bind import bind
from clarray_ops.dispatch.device import on_host
from clarray_ops.dispatch.formulas import Builder
from clarray_ops.dispatch.lazy import Lazy
from clarray_ops.dispatch.masks import marked
from clarray_ops.dispatch.operands import Operand, Out, input_layout, operand, optional_operand, output
from clarray_ops.primitives.fusion import Fused, Fusion, Intermediate, Prologue
from clarray_ops.primitives.reduce import Reduce, Scan


class _Seen(NamedTuple):
    shape: Shape
    dtype: DType


def position(
    name: str, op: str, a: Any, axis: Any, out: Out, keepdims: Any, dtype: Any, before: Term | None = None,
    *, skips_nan: bool = False,
) -> Any:  # fmt: skip
    data, target = operand(name, a), output(name, out)
    request = check_position(name, data, axis, target, keepdims, dtype)
    return bind(Reduce(request._replace(op=op, before=before, skips_nan=skips_nan)), data, out=target)


def total(
    name: str, op: str, a: Any, axis: Any = None, dtype: Any = None, out: Out = None, keepdims: Any = False,
    initial: Any = NO_VALUE, where: Any = True, *, before: Term | None = None, rule: Rule | None = None,
) -> Any:  # fmt: skip
    data, target, mask = operand(name, a), output(name, out), optional_operand(name, mask_argument(where))
    seen, initial = _seen(data, before), on_host(name, initial)
    request = check_total(op, seen, axis, dtype, target, keepdims, initial, mask, name)
    if before or rule:
        request = request._replace(before=before, rule=rule)
    return bind(Reduce(request), *[x for x in (data, mask) if x is not None], out=target)


def total_of(formula: Builder, term: Term, op: str, axis: Any = None, keepdims: Any = False) -> Any:
    """`total` of a formula of several operands, in its dtype, without the array between."""
    name, shape = formula.name, formula.shape()
    reduction = check_total(
        op, _Seen(shape, term.dtype), axis, term.dtype, None, keepdims, NO_VALUE, None, name
    )
    if 0 in shape or any(isinstance(x, Lazy) for x in formula.operands):
        return bind(Reduce(reduction), formula.run(term, scalar=False))
    layouts = tuple([input_layout(name, x, True) for x in formula.operands])
    made = laid_out("K", shape, term.dtype, layouts)
    before = Formula(name, shape, term.dtype, term)
    prologue = Prologue(before, len(layouts), Intermediate(made, made, 0), optional=False)
    return bind(Fused(Fusion(*reduction[:3], Reduce(reduction), prologue)), *formula.operands)


def average(
    name: str, op: str, a: Any, axis: Any, dtype: Any, out: Out, ddof: Any, keepdims: Any, where: Any,
    mean: Any = NO_VALUE, correction: Any = NO_VALUE, *, skips_nan: bool = False,
) -> Any:  # fmt: skip
    data, target, mask = operand(name, a), output(name, out), optional_operand(name, mask_argument(where))
    center = optional_operand(name, center_argument(mean, data.dtype))
    ddof = on_host(name, ddof)
    request = check_average(op, data, axis, dtype, target, keepdims, mask, ddof, center, correction, name)
    request = request._replace(skips_nan=skips_nan)
    return bind(Reduce(request), *[x for x in (data, mask, center) if x is not None], out=target)


def scan(
    name: str, op: str, data: Operand, axis: int, dtype: Any, out: Out, *, before: Term | None = None,
    rule: Rule | None = None,
) -> Any:  # fmt: skip
    target = output(name, out)
    request = check_scan(name, op, _seen(data, before), axis, dtype, target)
    return bind(Scan(request._replace(before=before, rule=rule)), data, out=target)


def truth(data: Shaped) -> Term:
    return input_term(0, data.dtype).cast(BOOL)


def positions_of_nonzero(name: str, flat: Operand) -> Any:
    """Waits for their count."""
    return marked(name, flat).positions()


def _seen(data: Operand, before: Term | None) -> Shaped:
    return data if before is None else _Seen(data.shape, before.dtype)
