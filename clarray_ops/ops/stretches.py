"""A formula whose result has stretches along one axis, such as two ends and a middle."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from clarray_ops.arguments.common import DType, Shape, shape_of
from clarray_ops.arguments.formulas import IndexMap, Run, Term
from clarray_ops.core.layout import Layout
from clarray_ops.core.ordering import laid_out
from clarray_ops.dispatch.operands import Operand, exact_layout
from clarray_ops.ops.universal import Steps


class Stretches(Steps):
    """It is one launch, through index maps. A stretch may be empty."""

    def __init__(self, name: str, shape: Shape, axis: int, lengths: Sequence[int]) -> None:
        super().__init__(name)
        self._shape, self._axis, self._lengths = shape, axis, lengths
        self._maps: dict[int, IndexMap] = {}

    def read(self, x: Operand, *starts: int) -> Term:
        """Each stretch reads on from its start. `x` has the result's rank; other axes broadcast."""
        others = [Run(n, 0, int(own > 1)) for n, own in zip(self._shape, shape_of(x), strict=True)]
        return self._mapped(x, others, [Run(n, at, 1) for n, at in zip(self._lengths, starts, strict=True)])

    def is_in(self, stretch: int) -> Term:
        runs = [Run(n, int(k == stretch), 0) for k, n in enumerate(self._lengths)]
        return self._mapped(np.array(True), [Run(n, 1, 0) for n in self._shape], runs)

    def result(self, term: Term, order: str | Layout = "C") -> Any:
        maps = tuple(map(self._maps.get, range(len(self.operands))))
        return self.run(term, shape=self._shape, order=order, maps=maps)

    def _mapped(self, x: Operand, others: Sequence[Run], runs: Sequence[Run]) -> Term:
        own = tuple([run for run in runs if run.length])
        self._maps[len(self.operands)] = tuple(
            [own if k == self._axis else (run,) for k, run in enumerate(others)]
        )
        return self.term(x)


def order_like(name: str, data: Operand, dtype: DType) -> Layout:
    """That of `empty_like(data, dtype)`, whatever the other operands are."""
    return laid_out("like", shape_of(data), dtype, (exact_layout(name, data),))
