"""Ufuncs from a user's own OpenCL C."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np

from clarray_ops.arguments.common import DType, check_cast, supported_dtype
from clarray_ops.arguments.expressions import check_expression
from clarray_ops.arguments.formulas import Expression, Rule, Term
from clarray_ops.dispatch.formulas import Builder, kind_of
from clarray_ops.dispatch.operands import Operand
from clarray_ops.errors import UnsupportedError, named
from clarray_ops.ops.loops import loop_terms
from clarray_ops.ops.rules import saturated
from clarray_ops.ops.universal import Ufunc


@named
def elementwise(expression: str, arguments: str | Sequence[str], /, *, name: str = "elementwise") -> Ufunc:
    """A ufunc from an OpenCL C expression of scalars. It broadcasts, takes views and `out=`, and fuses.

    `arguments` names its operands, in order. All are promoted to one dtype, as by `numpy.add`, which is also
    the result's; `dtype=` in a call chooses another. In the expression that type is `T`, and if it is a
    float, a number with a point has its precision. A float value that goes into an integer dtype is truncated
    and saturates, and NaN gives 0; an integer value wraps, and an integer division by zero gives 0. The first
    call with each dtype compiles it, and a ValueError shows any mistake.

    >>> gain = clo.elementwise("x * g + b", "x g b", name="gain")
    >>> gain(clo.asarray([[1, 2], [3, 4]], "float32"), np.float32([10, 100]), 0.5)
    Array([[ 10.5, 200.5],
           [ 30.5, 400.5]], dtype=float32)
    >>> clo.elementwise("x * 1.5", "x")(clo.asarray([5, 200], "uint8"))
    Array([  7, 255], dtype=uint8)
    """
    return UserUfunc(check_expression(expression, arguments, name))


class UserUfunc(Ufunc):
    def __init__(self, expression: Expression) -> None:
        self.__name__, self._expression = expression.name, expression
        self.__doc__ = f"{expression.name}({', '.join(expression.arguments)}) = {expression.text}"
        self.nin, self.nout, self.nargs = len(expression.arguments), 1, len(expression.arguments) + 1
        self.identity = None
        self._rules = [Rule(self._refuse_numpy, {}, expression=expression)]
        self._rules_into: dict[str, Rule] = {}
        self._make_operations()

    def __reduce__(self) -> tuple[Any, ...]:
        return UserUfunc, (self._expression,)

    def _refuse_numpy(self, *_: Any) -> NoReturn:
        raise UnsupportedError(
            f"{self.__name__}: NumPy cannot compute an OpenCL expression, so it needs a device that has its "
            "dtype, and a back end other than 'numpy'"
        )

    def _loop(self, values: list[Any], outs: list[Any], dtype: Any, signature: Any, casting: Any) -> Any:
        name, kinds = self.__name__, [kind_of(x) for x in values]
        if signature is not None:
            raise TypeError(f"{name}: it has one dtype for all operands, so give dtype and not signature")
        given = [x if isinstance(kind, type) else kind for x, kind in zip(values, kinds, strict=True)]
        loop: DType = supported_dtype(name, np.result_type(*given) if dtype is None else dtype)
        if loop.kind == "c":
            raise TypeError(f"{name}: OpenCL C has no complex numbers, but the operands promote to {loop}")
        for x in given:
            check_cast(name, np.result_type(loop, x) if not isinstance(x, np.dtype) else x, loop, casting)
        if outs[0] is not None:
            check_cast(name, loop, outs[0].dtype, casting)
        return (loop,) * self.nargs

    def _results(
        self, formula: Builder, values: list[Any], dtypes: Any, mask: Operand | None, outs: list[Any]
    ) -> list[Term]:
        """A float saturates at the limits of an `out` too."""
        loop, stored = dtypes[-1], dtypes[-1] if outs[0] is None else outs[0].dtype
        narrows = stored.kind in "iu" and not np.can_cast(loop, stored)
        if narrows and loop.kind != "f":
            return loop_terms(formula, [self._rule_into(stored.name)], values, dtypes, mask)
        (term,) = loop_terms(formula, self._rules, values, dtypes, mask)
        return [saturated(term, np.dtype(stored.name)) if narrows else term]

    def _rule_into(self, stored: str) -> Rule:
        """Rules are compared by identity, so each is made once."""
        rule = Rule(self._refuse_numpy, {}, expression=self._expression._replace(stored=stored))
        return self._rules_into.setdefault(stored, rule)

    def _method(self, method: str) -> str:
        raise TypeError(f"{self.__name__}.{method}: an expression is only applied elementwise")
