"""Building a formula from operands, with NumPy's promotion, and running it."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from clarray_ops.arguments.common import DType, Shape, broadcast_shape, shape_of, supported_dtype
from clarray_ops.arguments.formulas import Formula, IndexMap, Term, input_term
from clarray_ops.arguments.host import host_array
from clarray_ops.core.layout import Layout
from clarray_ops.dispatch.bind import bind
from clarray_ops.dispatch.operands import Operand, operand
from clarray_ops.dispatch.staging import WEAK, note_number
from clarray_ops.primitives.map import Elementwise


class Builder:
    """Collects the operands of one formula. A value is a Term, or a Python number that is still weak."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.operands: list[Operand] = []

    def value(self, x: Any) -> Any:
        return x if type(x) in WEAK else self.term(x)

    def term(self, x: Any, dtype: DType | None = None) -> Term:
        """Anything as a term; of `dtype` if that is given, which a Python number must fit."""
        if type(x) is Term:
            term = x
        else:
            data = host_array(self.name, x, dtype) if type(x) in WEAK else operand(self.name, x)
            if isinstance(data, np.ndarray) and not data.shape and data is not x:
                note_number(x, data)
            term = input_term(len(self.operands), data.dtype)
            self.operands.append(data)
        if dtype is None:
            return term
        return term.cast(dtype if dtype.isnative else supported_dtype(self.name, dtype))

    def promoted(self, *values: Any) -> list[Term]:
        dtype = np.result_type(*(x.dtype if type(x) is Term else x for x in values))
        return [self.term(x, supported_dtype(self.name, dtype)) for x in values]

    def shape(self, outs: Sequence[Operand | None] = ()) -> Shape:
        """That of the operands together, which each `out` must have."""
        given = [shape_of(out) for out in outs if out is not None]
        shape = broadcast_shape(self.name, (*(x.shape for x in self.operands), *given))
        for own in given:
            if own != shape:
                raise ValueError(f"{self.name}: out has shape {own}, but the result has shape {shape}")
        return shape

    def run(
        self, term: Term, out: Operand | None = None, *, shape: Shape | None = None,
        order: str | Layout = "K", scalar: bool = True, maps: tuple[IndexMap | None, ...] = (),
    ) -> Any:  # fmt: skip
        """The term's values, cast unsafely if there is an `out`. A given `shape` has been checked."""
        term = term if out is None else self.term(term, out.dtype)
        request = Formula(self.name, self.shape([out]) if shape is None else shape, term.dtype, term, maps)
        return bind(Elementwise(request, order), *self.operands, out=out, scalar=scalar)


def kind_of(value: Any) -> Any:
    """What promotion knows of a value."""
    return value.dtype if type(value) is Term else type(value)


def loop_dtypes(
    name: str, ufunc: Any, kinds: tuple[Any, ...], signature: Any = None, casting: str = "same_kind"
) -> tuple[DType, ...]:
    """Of the inputs and then the outputs. An output that is not given has the kind None."""
    # A dtype compares equal to a Python type and to None, so the cache is also given what each kind is.
    return _loop_dtypes(name, ufunc, kinds, tuple(map(type, kinds)), signature, casting)


@functools.lru_cache(maxsize=1024)
def _loop_dtypes(
    name: str, ufunc: Any, kinds: tuple[Any, ...], _: object, signature: Any, casting: str
) -> tuple[DType, ...]:
    # NumPy crashes on "equiv" with a Python number. Among native dtypes, "no" is the same rule.
    casting = "no" if casting == "equiv" else casting
    chosen = {} if signature is None else {"signature": signature}
    return tuple([supported_dtype(name, d) for d in ufunc.resolve_dtypes(kinds, casting=casting, **chosen)])
