"""The tour's stops in non-maximum suppression."""

from __future__ import annotations

from typing import Any

import clarray_ops as clo
from clarray_ops.selftest.stops import both


def _boxes(x: Any) -> Any:
    return clo.concatenate([x[:, :2], x[:, :2] + x[:, 2:4]], 1)


def kept(x: Any) -> Any:
    return clo.vision.nms(_boxes(x), x[:, 4], 0.5)


def kept_by_class(x: Any) -> Any:
    return clo.vision.batched_nms(_boxes(x), x[:, 4], x[:, 5], 0.25)


STOPS = [
    *both("the best boxes", None, "f4", (130, 5), kept, small=True),
    *both("the best boxes of each class", None, "i2", (50, 6), kept_by_class, wide=True),
]
