"""Greedy non-maximum suppression of boxes."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.vision.boxes import Suppression
from clarray_ops.core.profile import SMALL_HOST_BOXES
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.primitives.base import Primitive
from clarray_ops.reference.vision.boxes import kept


class Suppress(Primitive[Suppression]):
    takes_scalars = True
    small_on_host = SMALL_HOST_BOXES

    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.nms.planner import plan

        plan(schedule, self.request, *operands)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        found, result = kept(*inputs), np.zeros(self.request.shape, self.request.dtype)
        result[: len(found)], result[-1:] = found, len(found)
        return result
