"""What `bind` does with a primitive: run it now, unless a mode is set that records or describes it."""

from __future__ import annotations

import contextvars
from collections.abc import Callable
from typing import Any


class Mode:
    logs = False  # whether it is a trace
    defers = False  # whether it is that of a fused function, which also takes staged calls
    explains = False  # whether nothing may be built, allocated or run
    stages = False  # whether the arrays are stand-ins, whose graph will serve every call of their signature

    def note_run(self, executable: Any) -> None:
        """`bind` has run this at once."""


class NotStageable(BaseException):
    """The call depends on more than its signature, or does more than its graph would."""


current: contextvars.ContextVar[Mode | None] = contextvars.ContextVar("mode", default=None)


def leave_staging() -> None:
    """Before anything that a graph cannot repeat. A call that is being staged is then made directly."""
    if (mode := current.get()) is not None and mode.stages:
        raise NotStageable


def with_value(
    variable: contextvars.ContextVar[Any], value: Any, function: Callable[..., Any], /, *args: Any,
    **keywords: Any,
) -> Any:  # fmt: skip
    """Call the function while the variable has that value. Not even Ctrl-C can leave it set."""
    context = contextvars.copy_context()
    context.run(variable.set, value)
    return context.run(function, *args, **keywords)
