"""Ufuncs of `scipy.special`. SciPy chooses the loop. It is never imported here: the caller has done that."""

from __future__ import annotations

import functools
import inspect
import sys
from typing import Any

import numpy as np

from clarray_ops.arguments.formulas import input_term
from clarray_ops.dispatch.foreign import by_numpy
from clarray_ops.dispatch.operands import Data, operand
from clarray_ops.ops.universal import Ufunc

_DECAY = "MENDED(exp)(-fabs(a))"  # which cannot overflow
SPELLINGS = {
    "expit": f"(a < (T)0 ? {_DECAY} : (T)1) / ((T)1 + {_DECAY})",
    # From a quarter on 2a - 1 is exact, so the zero at a half loses no digits.
    "logit": "a < (T)0.25 ? log(a / ((T)1 - a)) : log1p((a + a - (T)1) / ((T)1 - a))",
    "erf": "erf(a)",
    "erfc": "erfc(a)",
    "gammaln": "isinf(a) ? a : lgamma(a)",  # SciPy's is -inf at -inf
}


class _RealUfunc(Ufunc):
    """One whose complex loops take the fallback."""

    def _call(
        self, args: tuple[Data, ...], out: Any, where: Data, casting: Any, order: Any, dtype: Any,
        signature: Any,
    ) -> Any:  # fmt: skip
        name, outs = self.__name__, self._outs(args, out)
        x = input_term(0, operand(name, args[0]).dtype)
        if self._loop([x], outs, dtype, signature, casting)[0].kind != "c":
            return super()._call(args, out, where, casting, order, dtype, signature)
        loop = {"dtype": dtype} if signature is None else {"signature": signature}
        keywords = {"out": outs[0], "where": where, "casting": casting, "order": order, **loop}
        return by_numpy(name, self._function, args[:1], keywords, f"complex {name}")

    def at(self, a: Data, indices: Any, /, *b: Data) -> None:
        name = f"{self.__name__}.at"
        if operand(name, a).dtype.kind == "c":
            by_numpy(name, self._function.at, (a, indices, *b), {}, f"complex {name}")
        else:
            super().at(a, indices, *b)


def scipys(name: str) -> Any:
    """The ufunc itself, which SciPy wraps under SCIPY_ARRAY_API. None if SciPy has not been imported."""
    function = getattr(sys.modules.get("scipy.special"), name, None)
    return function and inspect.unwrap(function)


def special_ufunc(function: np.ufunc) -> Ufunc | None:
    """Ours for one of SciPy's, if there is one."""
    name = function.__name__
    return _ours(function) if name in SPELLINGS and scipys(name) is function else None


@functools.cache
def _ours(function: np.ufunc) -> Ufunc:
    has_complex = any("D" in loop for loop in function.types)
    ours = (_RealUfunc if has_complex else Ufunc)(function, f=SPELLINGS[function.__name__])
    ours.__doc__ = f"`scipy.special.{function.__name__}`, on a device."
    return ours
