"""The two raster passes of any structure. Rows wait for earlier ones, so few are worked on at once."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import Shape
from clarray_ops.arguments.distances import Chamfer
from clarray_ops.core.arithmetic import ceil_div
from clarray_ops.core.layout import packed_strides
from clarray_ops.core.schedule import Launch, Schedule, Table, View
from clarray_ops.primitives.distance.problem import axes_table


def sweep(schedule: Schedule, request: Chamfer, steps: View, keys: View | None, wide: bool) -> None:
    """`steps` starts out 0 at the sites alone. Both arrays are contiguous."""
    profile, rank = schedule.profile, len(request.image)
    offsets = np.argwhere(request.structure)[: sum(request.cells[: 3**rank // 2])] - 1
    long = np.array(request.image) > 1
    long[-1] |= not long.any()
    image, offsets = (
        tuple(np.array(request.image)[long].tolist()),
        offsets[~offsets[:, ~long].any(1)][:, long],
    )
    is_in_row = ~offsets[:, :-1].any(1)
    earlier = offsets[~is_in_row]
    borders = ((earlier < 0) + 2 * (earlier > 0)) @ 4 ** np.arange(len(image))[::-1]
    neighbours = np.stack([-earlier @ packed_strides(image), borders], 1)

    size, length = math.prod(image), image[-1]
    few = min(profile.tuning.coalesced_items, profile.group_size)
    group = (few if length < profile.group_size else profile.group_size) if profile.gpu else 1
    macros = {"FORMS": 2, "KEYS": int(bool(keys))}
    params = {"size": size, "length": length, "run": ceil_div(length, group), "neighbours": len(earlier)}
    params["along_row"] = int(is_in_row.any())
    fronts: list[Any] = _fronts(schedule, image[:-1])
    for backwards in (0, 1):
        for rows in fronts or [None]:
            groups, each = (1, size // length) if rows is None else (len(rows), 1)
            own = {**params, "backwards": backwards, "listed": int(rows is not None), "tasks_per_group": each}
            tables: list[Table] = [axes_table(image), neighbours, rows]
            variant = "fronts" if fronts else "raster"
            schedule.launches.append(
                Launch("distance/chamfer", variant, groups, group, wide, macros, own, tables, [steps, keys])
            )


def _fronts(schedule: Schedule, rows: Shape) -> list[NDArray[Any]]:
    """Sets of rows that need only those of earlier sets; none if they would not pay for a launch each."""
    weights, tuning = [2**k for k in reversed(range(len(rows)))], schedule.profile.tuning
    count = 1 + sum([weight * (n - 1) for weight, n in zip(weights, rows, strict=True)])
    if (
        not schedule.profile.gpu
        or math.prod(rows) < tuning.chamfer_rows * count
        or count > tuning.chamfer_fronts
    ):
        return []
    numbers = np.ravel(sum([w * x for w, x in zip(weights, np.indices(rows, sparse=True), strict=True)]))
    fronts = np.split(np.argsort(numbers, kind="stable"), np.cumsum(np.bincount(numbers)))
    return [front for front in fronts if front.size]
