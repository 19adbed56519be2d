"""What tap tables will cost the host, known before any is built."""

from __future__ import annotations

from clarray_ops.arguments.resampling import Resampling, Sampling
from clarray_ops.primitives.resample.filters import METHODS

# tests/safety/test_memory.py compares them with the most that planning holds at once.
LOOKUP_BYTES = 32  # for each output of "nearest"
OUTPUT_BYTES = 56  # for each output of another method
RECIPE_BYTES = 32  # for each weight, where another library's arithmetic makes them all at once


def table_bytes(request: Resampling) -> int:
    """About the most that is in use at once while they are built. Our own filters never take much."""
    return max(map(_axis_bytes, request.samplings), default=0) if all(request.shape) else 0


def tap_count(sampling: Sampling) -> int:
    """About how many inputs an output has."""
    if sampling.method in ("blur", "binomial"):
        return 5 if sampling.method == "binomial" else 2 * sampling.radius + 1
    begin, end = sampling.region or (0, sampling.n)
    widens = sampling.antialias or sampling.method in ("area", "adaptive")
    diameter = METHODS.get(sampling.method, (0, 1))[1] or 1
    return int(diameter * max((end - begin) / sampling.m if widens else 1, 1))


def _axis_bytes(sampling: Sampling) -> int:
    if sampling.method == "nearest":
        return LOOKUP_BYTES * (sampling.outputs.stop - sampling.outputs.start)
    return (OUTPUT_BYTES + RECIPE_BYTES * tap_count(sampling)) * sampling.m if sampling.recipe else 0
