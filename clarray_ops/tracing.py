"""Where the lower layers meet the tracer of `fuse`, which lies above them all."""

from __future__ import annotations

import contextvars
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol


class Tracer(Protocol):
    in_body: bool  # whether the user's own code is running, and not one of our functions

    def call(self, function: Callable[..., Any], args: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
        """A public function that the user's code calls."""

    def defer(self, call: Any) -> Any:
        """The result of a request, on device arrays, which is not run yet."""

    def empty(self, layout: Any, stream: Any, like: Any) -> Any:
        """An array without memory yet."""

    def may_overlap(self, a: Any, b: Any) -> bool: ...

    def settle(self) -> None:
        """Run all that was deferred, since values are needed."""


tracing: contextvars.ContextVar[Tracer | None] = contextvars.ContextVar("tracing", default=None)


def settle() -> None:
    if tracer := tracing.get():
        tracer.settle()
