"""resize as other libraries define it. Each name is pinned to the version in docs/libraries.md."""

from __future__ import annotations

from collections.abc import Callable

from clarray_ops.arguments.compat import pillow
from clarray_ops.arguments.resampling import Resampling, ResizeCall

NAMES: dict[str, Callable[[ResizeCall], Resampling]] = {
    "pillow": pillow.request_13,
    "pillow12": pillow.request_12,
}


def request(call: ResizeCall) -> Resampling:
    return NAMES[str(call.compat)](call)
