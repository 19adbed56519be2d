"""A small call that takes one path through the kernels, and how its result is judged."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import clarray_ops as clo
from clarray_ops.arguments.common import Shape
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.dispatch.config import profile_override
from clarray_ops.modes import with_value
from clarray_ops.selftest.calls import Function

COMPUTE_UNITS = 3  # so that arrays of these sizes are shared out as large ones are


class Stop(NamedTuple):
    name: str
    kind: str  # of the devices that get the path: "gpu" or "cpu"
    variant: str | None
    dtype: str
    shape: Shape
    function: Function  # of an array, on the device or on the host
    small: bool = False  # whether it takes further paths under very small tuning numbers
    wide: bool = False  # whether it has 64-bit indices
    doubles: bool = False  # whether it needs float64

    def __str__(self) -> str:
        return f"{self.kind} {self.name}" + ", 64-bit" * self.wide

    def data(self) -> NDArray[Any]:
        """Small whole numbers, whose sums are exact in any order."""
        return np.random.default_rng(0).integers(0, 8, self.shape).astype(self.dtype)

    def run(self, profile: DeviceProfile) -> Any:
        """On the default device, planned as for that profile."""
        profile = replace(profile, compute_units=COMPUTE_UNITS, variant=self.variant, wide_indices=self.wide)
        return with_value(profile_override, profile, self.function, clo.asarray(self.data())).get()

    def fault(self, found: NDArray[Any]) -> str | None:
        """Integers are exact. A float has suffered at most a few dozen roundings, of values below 10."""
        with clo.config_context(backend="numpy"):
            expected = np.asarray(self.function(self.data()))
        if (found.shape, found.dtype) != (expected.shape, expected.dtype):
            return f"the result is {found.shape} {found.dtype}, not {expected.shape} {expected.dtype}"
        if expected.dtype.kind in "fc":
            error = 32 * np.finfo(np.promote_types(expected.dtype, np.float32)).eps * 10
            right = np.isclose(found, expected, np.finfo(expected.dtype).eps, error, equal_nan=True)
        else:
            right = found == expected
        return None if right.all() else f"{np.count_nonzero(~right)} of {found.size} values are wrong"


def gpu(name: str, *rest: Any, **keywords: Any) -> Stop:
    return Stop(name, "gpu", *rest, **keywords)


def cpu(name: str, *rest: Any, **keywords: Any) -> Stop:
    return Stop(name, "cpu", *rest, **keywords)


def both(name: str, *rest: Any, **keywords: Any) -> list[Stop]:
    return [gpu(name, *rest, **keywords), cpu(name, *rest, **keywords)]
