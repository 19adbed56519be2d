"""Small work runs on the interpreter, until it has come back often enough to pay for kernels of its own."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from clarray_ops.arguments.common import DType
from clarray_ops.runtime.executable import Executable


class Provisional(Executable):
    """It runs one executable so many times, and then makes the final one, which gives the same bits."""

    is_allowed = True  # tests that count builds or launches, or are about a formula's own kernel, do without

    def __init__(
        self,
        first: Executable,
        runs: int,
        make: Callable[[], Executable],
        scalars: Iterable[tuple[int, DType]],
    ) -> None:
        """`scalars` has the place of each among those of a run, and its dtype."""
        vars(self).update({name: x for name, x in vars(first).items() if name != "run"})
        self.runs, self._first, self._make = runs, first, make
        self._final: Executable | None = None
        self._floats = [(k, dtype) for k, dtype in scalars if dtype.kind == "f"]

    def run(
        self, stream: Any, arrays: Sequence[Any], scalars: Sequence[bytes], *rest: Any, **named: Any
    ) -> None:
        """Threads may miscount, which does no harm."""
        self.runs -= 1
        is_early = self.runs >= 0 and self.is_allowed and not self._has_nan(scalars)
        (self._first if is_early else self.final()).run(stream, arrays, scalars, *rest, **named)

    def _has_nan(self, scalars: Sequence[bytes]) -> bool:
        """With such a scalar, the interpreter is not sure of the bits of NaNs."""
        return any(np.isnan(np.frombuffer(scalars[k], dtype, 1)[0]) for k, dtype in self._floats)

    def final(self) -> Executable:
        if self._final is None:
            self._final = self._make()
            vars(self)["run"] = self._final.run  # in place of the method, so that a call pays nothing more
        return self._final

    def latest(self) -> Executable:
        return self._final or (self if self.is_allowed else self.final())
