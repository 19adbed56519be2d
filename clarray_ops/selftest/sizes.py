"""The stops of the resampler's kernels for any size, and of the one that has no table."""

from __future__ import annotations

from clarray_ops.selftest.calls import blurred, resized
from clarray_ops.selftest.stops import both, cpu, gpu

SIZES = [
    *both("any size", "sized", "f4", (45, 101, 3), resized((13, 31), antialias=True)),
    *both(
        "any larger size", "sized", "f4", (9, 31, 3), resized((13, 43), mode="constant", cval=2), wide=True
    ),
    *both("any size of nearest", "sized", "u1", (9, 31, 3), resized((13, 17), method="nearest")),
    cpu("any sigma", "sized", "f4", (9, 91), blurred(1, "wrap", axes=1)),
    *both("no table", "apply", "f4", (9, 31, 5), resized((9, 43), method="lanczos", mode="mirror")),
    gpu("no table, in a team", "apply", "f4", (1, 700, 1), resized((1, 2), antialias=True), wide=True),
]
