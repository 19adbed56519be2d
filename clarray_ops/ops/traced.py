"""Code that is written for NumPy's arrays, as the steps of a formula."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import DTypeLike

from clarray_ops.arguments.formulas import Term
from clarray_ops.ops import ufuncs
from clarray_ops.ops.universal import Steps


class Traced(NDArrayOperatorsMixin):
    """Stands for an array. Its operators, plain calls of ufuncs and `astype` add to `steps`."""

    def __init__(self, steps: Steps, term: Term) -> None:
        self._steps, self.term = steps, term

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **keywords: Any) -> Any:
        if method != "__call__" or keywords:
            return NotImplemented
        values = [x.term if isinstance(x, Traced) else self._steps.value(x) for x in inputs]
        return Traced(self._steps, self._steps(getattr(ufuncs, ufunc.__name__), *values))

    def astype(self, dtype: DTypeLike) -> Traced:
        return Traced(self._steps, self.term.cast(np.dtype(dtype)))
