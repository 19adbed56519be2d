"""What a stored profile may change, and the calls that it must leave alone."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from clarray_ops.arguments.common import Request
from clarray_ops.arguments.quantized import QuantizedReduction
from clarray_ops.arguments.reductions import Reduction
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.core.schedule import Schedule

# Raise it when a kernel changes so much that earlier timings mislead, or when a candidate is withdrawn.
# Stored profiles of any other revision are outdated. Adding a candidate needs no new one.
REVISION = 1

# For each field of Tuning: the values that a profile may give it, and the families of workloads that it
# affects, as in tuner/workloads.py. The fields are tuned in this order.
GPU_CANDIDATES = {
    "group_size": ((64, 128, 256, 512), "copy reduce resample scan bins sort"),
    "small_group_size": ((64, 128, 256), "transpose formula reduce resample"),
    "items_per_unit": ((256, 512, 1024, 2048, 4096), "reduce"),
    "coalesced_items": ((16, 32, 64), "transpose reduce"),
    "copy_bytes_per_item": ((16, 32, 64), "copy"),
    "packed_bytes_per_item": ((32, 64, 128), "copy"),
    "pixels_steps": ((1, 2, 3), "copy"),
    "transposed_tile_bytes": ((2**13, 2**14, 24 * 2**10), "transpose"),
    "map_bytes_per_item": ((16, 32, 64), "formula"),
    "slots_per_item": ((8, 16, 64, 256), "reduce"),
    "accumulator_bytes": ((64, 128, 256), "reduce"),
    "short_row_tile_bytes": ((2**13, 12 * 2**10, 2**14), "reduce"),
    "tile_bytes": ((2**13, 2**14, 24 * 2**10), "resample"),
    "tile_rows": ((2, 4, 8), "resample"),
    "column_bytes": ((128, 256, 512), "resample"),
    "vector_column_bytes": ((64, 128, 256), "resample"),
    "column_tile_bytes": ((2**13, 2**14, 24 * 2**10), "resample"),
    "sweep_rows": ((16, 24, 32), "resample"),
    "scan_items": ((15, 23, 31), "scan"),
    "radix_items": ((12, 16, 24), "sort"),
    "radix_wide_items": ((12, 16), "sort"),
    "sort_items": ((11, 15, 19), "sort"),
    "select_sample": ((2**12, 2**13, 2**14), "select"),
    "select_group_size": ((256, 512, 1024), "select"),
    "product_depth": ((8, 16), "product"),
    "dot_run": ((2, 4, 8), "product"),
    "column_loads": ((2, 4, 8), "product"),
    "network_rows": ((4, 8), "stencil"),
    "network_blocks": ((2, 4), "stencil"),
}
CPU_CANDIDATES = {
    "groups_per_core": ((4, 16, 64), "copy transpose formula reduce resample scan bins select"),
    "copy_stretch_bytes": ((2**12, 2**14, 2**16), "copy transpose formula"),
    "turned_columns": ((256, 1024, 4096), "transpose"),
    "strip_vectors": ((64, 256, 1024), "reduce"),
    "scan_strip_vectors": ((16, 64, 256), "scan"),
    "select_sample": ((2**12, 2**13, 2**14), "select"),
    "block_panels": ((10, 20, 40), "product"),
    "cpu_network_rows": ((2, 4), "stencil"),
}


def candidates(gpu: bool) -> Mapping[str, tuple[tuple[int, ...], str]]:
    return GPU_CANDIDATES if gpu else CPU_CANDIDATES


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TunedProfile(DeviceProfile):
    """One with a stored profile's settings."""

    untuned: DeviceProfile


def tuned(profile: DeviceProfile, settings: Mapping[str, int]) -> DeviceProfile:
    if not settings:
        return profile
    return TunedProfile(**{**vars(profile), "tuning": replace(profile.tuning, **settings)}, untuned=profile)


def keeping_results(
    plan: Callable[[DeviceProfile], Schedule], profile: DeviceProfile, request: Request
) -> Schedule:
    """`plan(profile)`, or the untuned plan if they might differ in more than the order of a float sum."""
    if not isinstance(profile, TunedProfile):
        return plan(profile)
    if isinstance(request, Reduction | QuantizedReduction):
        return plan(profile if _takes_any_order(request) else profile.untuned)
    # Another kernel, or another number of passes, may round at other points.
    schedule, untuned = plan(profile), plan(profile.untuned)
    return schedule if _kernels(schedule) == _kernels(untuned) else untuned


def _takes_any_order(request: Reduction | QuantizedReduction) -> bool:
    """Order shows in a product's rounding, and may in which of two NaNs or complex zeros is the greatest."""
    if request.op in ("min", "max", "all", "any"):
        return request.dtype.kind not in "fc"
    return request.op in ("sum", "sum_square", "mean", "var", "std", "argmax", "argmin")


def _kernels(schedule: Schedule) -> list[tuple[str, str]]:
    return [(launch.kernel, launch.variant) for launch in schedule.launches]
