"""resize as other libraries define it."""

from __future__ import annotations

from collections.abc import Callable

from clarray_ops.arguments.resampling import Resampling, ResizeCall

NAMES: dict[str, Callable[[ResizeCall], Resampling]] = {}


def request(call: ResizeCall) -> Resampling:
    return NAMES[str(call.compat)](call)
