"""What tap tables will cost the host, known before any is built."""

from __future__ import annotations

import math

import numpy as np

from clarray_ops.arguments.resampling import Resampling, Sampling
from clarray_ops.primitives.resample.filters import FILTERS

# tests/safety/test_memory.py compares them with the most that planning holds at once.
LOOKUP_BYTES = 32  # for each output of "nearest"
OUTPUT_BYTES = 56  # for each output of another method
WEIGHT_BYTES = 12  # for each float32 weight that is kept, with its copies
RECIPE_BYTES = 32  # the same where another library's arithmetic makes all weights at once
TAP_BYTES = 48  # for each weight of the output that is being worked out


def table_bytes(request: Resampling) -> int:
    """About the most that is in use at once while they are built."""
    if not all(request.shape):
        return 0
    weight_bytes = WEIGHT_BYTES * (1 if np.can_cast(request.dtype, np.float32) else 2)
    return max([_axis_bytes(sampling, weight_bytes) for sampling in request.samplings], default=0)


def tap_count(sampling: Sampling) -> int:
    """About how many inputs an output has."""
    if sampling.method in ("blur", "binomial"):
        return 5 if sampling.method == "binomial" else 2 * sampling.radius + 1
    begin, end = sampling.region or (0, sampling.n)
    widens = sampling.antialias or sampling.method in ("area", "adaptive")
    diameter = FILTERS[sampling.method].diameter if sampling.method in FILTERS else 1
    return int(diameter * max((end - begin) / sampling.m if widens else 1, 1))


def _axis_bytes(sampling: Sampling, weight_bytes: int) -> int:
    outputs = sampling.outputs.stop - sampling.outputs.start
    if sampling.method == "nearest":
        return LOOKUP_BYTES * outputs
    if sampling.method in ("blur", "binomial"):
        return max(OUTPUT_BYTES * outputs, TAP_BYTES * sampling.radius)
    width = tap_count(sampling)
    if sampling.recipe:
        return (OUTPUT_BYTES + RECIPE_BYTES * width) * sampling.m
    distinct = min(outputs, sampling.m // math.gcd(sampling.n, sampling.m)) if not sampling.region else 1
    return OUTPUT_BYTES * outputs + weight_bytes * distinct * min(width, sampling.n) + TAP_BYTES * width
