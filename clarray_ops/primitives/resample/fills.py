"""Launches of kernels/taps/fill.cl, which works out the weights of a tap table on the device."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import DType
from clarray_ops.core.arithmetic import ceil_div
from clarray_ops.core.elements import value_type
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.core.schedule import Launch, Macros, Schedule
from clarray_ops.primitives.resample.filters import Footprints, Indices

GROUP = 64  # on a GPU, where there are few entries for its many units
WEIGHT_BYTES = 32  # of memory traffic, that take a CPU as long as working out a weight


class Entries(NamedTuple):
    """Weights that the device is to work out."""

    footprints: Footprints
    outputs: Indices  # one for each entry
    flipped: bool = False  # whether each is in reverse order


class Placed(NamedTuple):
    entries: Entries
    places: Indices  # of each entry's first weight
    taps: int  # in an entry, with any zeros at its end
    pitch: int  # between those


def weight_lanes(profile: DeviceProfile) -> int:
    """The LANES of kernels/taps/taps.h."""
    return 1 if profile.gpu or profile.tuning.cpu_lanes < 8 else 8


def fill(schedule: Schedule, table: NDArray[Any], real: DType, parts: Sequence[Placed]) -> Launch:
    """For one or two axes."""
    profile, found = schedule.profile, [one.entries.footprints for one in parts]
    listed = np.concatenate([*(one.entries.outputs for one in parts), *(one.places for one in parts)])
    tasks, widest = len(listed) // 2, max(one.width for one in found)
    group = min(GROUP, profile.group_size) if profile.gpu else 1
    per_group = group if profile.gpu else profile.tasks_per_group(tasks, WEIGHT_BYTES * widest)
    params: dict[str, Any] = {"tasks": tasks, "tasks_per_group": per_group, "y_entries": len(parts[0].places)}
    for name, (entries, _, taps, pitch) in ("y", parts[0]), ("x", parts[-1]):
        params[name] = entries.footprints.record()
        params[f"{name}_placing"] = struct.pack("<3q", taps, pitch, entries.flipped)
    wide = schedule.is_wide(table.size, widest, *(2 * max(one.sampling.n, one.sampling.m) for one in found))
    macros: Macros = {"REAL": value_type(real), "FORMS": 1, "LANES": weight_lanes(profile)}
    return Launch(
        "taps/fill", "fill", ceil_div(tasks, per_group), group, wide, macros, params, [listed, None], []
    )
