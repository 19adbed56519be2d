"""Small work runs on the interpreter, until it has come back often enough to pay for kernels of its own."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from clarray_ops.runtime.executable import Executable


class Provisional(Executable):
    """It runs one executable so many times, and then makes the final one, which gives the same bits."""

    is_allowed = True  # tests that count builds or launches, or are about a formula's own kernel, do without

    def __init__(self, first: Executable, runs: int, make: Callable[[], Executable]) -> None:
        vars(self).update({name: x for name, x in vars(first).items() if name != "run"})
        self.runs, self._first, self._make = runs, first, make
        self._final: Executable | None = None

    def run(self, *args: Any, **keywords: Any) -> None:
        """Threads may miscount, which does no harm."""
        self.runs -= 1
        (self._first if self.runs >= 0 and self.is_allowed else self.final()).run(*args, **keywords)

    def final(self) -> Executable:
        if self._final is None:
            self._final = self._make()
            vars(self)["run"] = self._final.run  # in place of the method, so that a call pays nothing more
        return self._final

    def latest(self) -> Executable:
        return self._final or (self if self.is_allowed else self.final())
