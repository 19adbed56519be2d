"""Device profiles under which any device runs any kernel variant."""

import contextlib
from dataclasses import replace

import pytest

from clarray_ops.core.profile import DeviceProfile
from clarray_ops.core.tuning import NARROW_VECTORS, Tuning
from clarray_ops.dispatch.config import profile_override, stream_for
from clarray_ops.runtime.devices import keeps_subnormals
from tests.families import joined

# With these numbers, arrays of a few thousand elements span several groups, tiles, strips and splits.
SMALL = Tuning(
    group_size=16,
    items_per_unit=64,
    coalesced_items=4,
    groups_per_core=4,
    bytes_per_group=256,
    **joined("SMALL"),
)

OTHER_BUILDS = [
    pytest.param({"small": False}, id="as tuned"),
    pytest.param({"wide_indices": True}, id="64-bit indices"),
    pytest.param({"cpu_lanes": NARROW_VECTORS.cpu_lanes}, id="narrow vectors"),
]

H100 = DeviceProfile(gpu=True, compute_units=132, max_group_size=1024, local_bytes=48 * 1024, float64=True)
DESKTOP = DeviceProfile(gpu=False, compute_units=8, max_group_size=4096, local_bytes=32 * 1024, float64=True)


@contextlib.contextmanager
def planned_for(profile):
    token = profile_override.set(profile)
    try:
        yield
    finally:
        profile_override.reset(token)


def forced(kind, variant, *, small=True, cpu_lanes=None, register_bytes=None, **changes):
    """Plan as for a "gpu" or a "cpu", within the limits of the device at hand."""
    own = stream_for(None).compiler.profile
    # A GPU reserves a work-item's private arrays for all its threads: at a CPU's sizes, tens of gigabytes.
    small = small or (own.gpu and kind == "cpu")
    tuning = replace(SMALL if small else Tuning(), cpu_lanes=cpu_lanes or own.tuning.cpu_lanes)
    tuning = replace(tuning, register_bytes=register_bytes or own.tuning.register_bytes)
    tuning = replace(tuning, always_fused_elements=2**62)
    changes = {"subnormal_loads": keeps_subnormals(stream_for(None).device), **changes}
    return planned_for(
        replace(own, gpu=kind == "gpu", compute_units=3, tuning=tuning, variant=variant, **changes)
    )
