"""An IoU takes the reference's steps, so only a float32 division may round otherwise."""

from __future__ import annotations

import numpy as np

from clarray_ops.testing.differences import Verdict, within
from clarray_ops.testing.tolerances.common import Outcome, epsilon, magnitudes

DIVISION_ROUNDINGS = 3  # what OpenCL allows


def _iou(outcome: Outcome) -> list[Verdict]:
    (found,), (expected,) = outcome.found, outcome.expected
    roundings = 0 if outcome.rounds_correctly or found.dtype == np.float64 else DIVISION_ROUNDINGS
    return [within(found, expected, roundings * epsilon(np.float32) * magnitudes(expected))]


RULES = {"vision.box_iou": _iou}
