"""Derivatives, integrals, interpolation and filters along one axis, and their kin."""

from __future__ import annotations

from typing import Any

from clarray_ops.arrays.topics.naming import named
from clarray_ops.ops import choices, curves, gradients, phases, scans, statistics

FUNCTIONS: dict[Any, Any] = {
    **named(gradients, "gradient"),
    **named(scans, "ediff1d trapezoid"),
    **named(curves, "interp polyval convolve correlate"),
    **named(phases, "angle unwrap sinc"),
    **named(choices, "select"),
    **named(statistics, "average"),
}
TWINS: dict[Any, Any] = {}  # the references that are not NumPy's own function
