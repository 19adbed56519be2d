"""The tree of requests that a recipe gives, and the arithmetic between its filters."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from clarray_ops.arguments.common import DType, Shape, Shaped, shape_of
from clarray_ops.arguments.complex_parts import joined, parts
from clarray_ops.arguments.formulas import Formula, Rule, Term, constant, input_term
from clarray_ops.arguments.spellings import ADD, MULTIPLY, SQRT, SUBTRACT

NAME = "ndimage"  # in requests and errors, until the function's own takes its place
# The parameters of recipes that are operands, whose values a recipe may look at only if they are on the host.
OPERANDS = frozenset(["input", "weights", "structure", "mask", "coordinates", "matrix", "offset", "shift"])
OPTIONAL = frozenset(["structure", "mask", "offset"])

_ADD = Rule(np.add, ADD)
_SUBTRACT = Rule(np.subtract, SUBTRACT)
_MULTIPLY = Rule(np.multiply, MULTIPLY)
_NEGATE = Rule(np.negative, {"f": "-a"})
_ROOT = Rule(np.sqrt, SQRT)
_WHOLE_ROOT = Rule(np.sqrt, {"iu": "whole_root(a)"})
_DIFFER = Rule(np.not_equal, {"b": "a != b"})
_EXCEED = Rule(np.greater, {"b": "a > b"})


class Step(NamedTuple):
    """A request on operands, or on the results of other steps."""

    request: Any
    inputs: tuple[Any, ...]

    @property
    def shape(self) -> Shape:
        return self.request.shape  # type: ignore[no-any-return]

    @property
    def dtype(self) -> DType:
        return self.request.dtype  # type: ignore[no-any-return]


class Repeated(NamedTuple):
    """A step that takes its own result as its first input, `times` times or until that stays as it is."""

    step: Step
    times: int | None

    @property
    def shape(self) -> Shape:
        return self.step.shape

    @property
    def dtype(self) -> DType:
        return self.step.dtype


def evaluate(
    node: Any, apply: Callable[[Any, list[Any]], Any], repeat: Callable[[Repeated, list[Any]], Any]
) -> Any:
    """`apply` takes a request and the values of its inputs, and `repeat` a repeated step and those."""
    if isinstance(node, Repeated):
        return repeat(node, [evaluate(x, apply, repeat) for x in node.step.inputs])
    if isinstance(node, Step):
        return apply(node.request, [evaluate(x, apply, repeat) for x in node.inputs])
    return node


def converged(
    apply: Callable[[Any, list[Any]], Any], equal: Callable[[Any, Any], Any], request: Any, times: int | None,
    x: Any, *others: Any,
) -> Any:  # fmt: skip
    """A repeated request. The state at each power of two is kept, to notice a cycle (Brent, 1980)."""
    done, kept, kept_at = 0, None, 0
    while times is None or done < times:
        count = request.iterations if times is None else min(request.iterations, times - done)
        x, done = apply(request._replace(iterations=count), [x, *others]), done + count
        if equal(x, apply(request._replace(iterations=1), [x, *others])):
            break
        if kept is not None and equal(x, kept):
            if times is None:
                raise ValueError("the result cycles, since the structure lacks its origin; give iterations")
            times = done + (times - done) % (done - kept_at)
        if done >= 2 * kept_at:
            kept, kept_at = x, done
    return x


def formula(function: Callable[..., Term], *inputs: Shaped, dtype: DType | None = None) -> Step:
    """The function of the inputs' terms, in the shape of the first."""
    term = function(*[input_term(k, x.dtype) for k, x in enumerate(inputs)])
    term = term if dtype is None else term.cast(dtype)
    return Step(Formula(NAME, shape_of(inputs[0]), term.dtype, term), inputs)


def copied(x: Shaped, dtype: DType) -> Step:
    """NumPy's unsafe cast. A step that has the dtype is a new array already."""
    return x if isinstance(x, Step) and x.dtype == dtype else formula(lambda term: term, x, dtype=dtype)


def _applied(rule: Rule, a: Term, b: Term) -> Term:
    dtype = np.promote_types(a.dtype, b.dtype)
    return Term(rule, dtype, (a.cast(dtype), b.cast(dtype)))


plus, times, differs, exceeds = (
    functools.partial(_applied, rule) for rule in (_ADD, _MULTIPLY, _DIFFER, _EXCEED)
)


def minus(a: Term, b: Term) -> Term:
    if a.dtype.kind == b.dtype.kind == "b":
        raise TypeError("bool data cannot be subtracted; convert it with astype")
    return _applied(_SUBTRACT, a, b)


def negated(x: Term) -> Term:
    return Term(_NEGATE, x.dtype, (x,))


def inverted(x: Term) -> Term:
    """Whether it is zero."""
    truth = x.cast(np.dtype(bool))
    return differs(truth, constant(True, truth.dtype))


def root(x: Term) -> Term:
    dtype = np.promote_types(x.dtype, np.float16)
    return Term(_ROOT, dtype, (x.cast(dtype),))


def total(*terms: Term) -> Term:
    return functools.reduce(plus, terms)


def norm(*terms: Term) -> Term:
    """Integers wrap, as in SciPy. Halves are squared as floats, which have room for that."""
    wide = [x.cast(np.dtype(np.float32)) if x.dtype == np.float16 else x for x in terms]
    square = total(*[times(x, x) for x in wide])
    if square.dtype.kind in "iu" and square.dtype.itemsize == 4:  # which needs no float64
        return Term(_WHOLE_ROOT, square.dtype, (square,))
    return root(square)


def real_part(x: Shaped) -> Shaped:
    return formula(lambda z: parts(z)[0], x)


def imaginary_part(x: Shaped) -> Shaped:
    return formula(lambda z: parts(z)[1], x)


def complex_of(real: Shaped, imaginary: Shaped) -> Step:
    return formula(joined, real, imaginary)
