"""resize as other libraries define it. Each name is pinned to the version in docs/libraries.md."""

from __future__ import annotations

from collections.abc import Callable

from clarray_ops.arguments.compat import opencv, pillow, tensorflow, tflite, torch
from clarray_ops.arguments.resampling import Resampling, ResizeCall

NAMES: dict[str, Callable[[ResizeCall], Resampling]] = {
    "pillow": pillow.request_13,
    "pillow12": pillow.request_12,
    "opencv": opencv.request,
    "torch": torch.request,
    "tensorflow": tensorflow.request_2,
    "tensorflow1": tensorflow.request_1,
    "tflite": tflite.request,
}


def request(call: ResizeCall) -> Resampling:
    return NAMES[str(call.compat)](call)
