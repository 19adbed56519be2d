"""Rows of partial counts, and their sum."""

from __future__ import annotations

import numpy as np

from clarray_ops.arguments.bins import Tally
from clarray_ops.arguments.formulas import constant
from clarray_ops.arguments.reductions import Reduction
from clarray_ops.core.arithmetic import ceil_div
from clarray_ops.core.elements import load, memory_type, value_type
from clarray_ops.core.schedule import Launch, Schedule, View
from clarray_ops.primitives.map.formulas import compute
from clarray_ops.primitives.reduce import planner as reduce

COUNT, NUMBER = np.dtype(np.uint32), np.dtype(np.int64)
MOST_IN_A_ROW = 2**31


def plan(schedule: Schedule, request: Tally, values: View, *operands: View) -> None:
    profile, tuning = schedule.profile, schedule.profile.tuning
    (bins,), size = request.shape, values.layout.size
    edges = None if request.compared_as is None else operands[0]
    weights = operands[-2] if request.weighted else None
    summed = request.dtype if weights else COUNT

    local_bins = min(tuning.local_bins, profile.local_share // COUNT.itemsize)
    atomics = ["local"] * (bins <= local_bins) + ["global"] if profile.gpu and not weights else []
    sharing = schedule.choose({name: name for name in [*atomics, "own"]})
    rows = max(1, ceil_div(size, MOST_IN_A_ROW))
    workers = max(1, min(profile.workers, size // tuning.fewest_slots_per_item))
    if sharing == "own":
        room = max(tuning.private_bins_bytes, values.layout.nbytes) // (bins * summed.itemsize)
        rows = workers = max(rows, min(workers, room, size // max(bins, tuning.slots_per_item)))
    group = profile.group_size if profile.gpu else 1
    workers = max(workers, (rows - 1) * group * (sharing != "own") + 1)
    share = ceil_div(size, workers)

    compared = NUMBER if request.compared_as is None else request.compared_as
    macros: dict[str, str | int] = {
        "FORMS": 1,
        "IN": memory_type(values.layout.dtype),
        "LOAD(x, n)": load("x", values.layout.dtype, compared),
        "SUM": value_type(summed),
        "SHARING": sharing.upper(),
        "LOCAL_BINS": local_bins,
    }
    if edges:
        own = edges.layout.dtype
        macros |= {
            "EDGES": memory_type(own),
            "EDGE": value_type(compared),
            "LOAD_EDGE(x, n)": load("x", own, compared),
        }
    if weights:
        own = weights.layout.dtype
        macros |= {"WEIGHT": memory_type(own), "LOAD_WEIGHT(x, n)": load("x", own, summed)}
    views = {"value_stride": values, "edge_stride": edges, "weight_stride": weights}
    params = {"workers": workers, "size": size, "bins": bins, "rows": rows}
    params |= (
        {"start": 1, "reach": size, "step": workers}
        if profile.gpu
        else {"start": share, "reach": share, "step": 1}
    )
    params |= {field: view.layout.steps[0] for field, view in views.items() if view}

    totals = schedule.scratch((rows, bins), summed)
    compute(schedule, constant(0, summed), totals)
    reaches = [view.layout.size * abs(view.layout.steps[0]) for view in views.values() if view]
    wide = schedule.is_wide(size, rows * bins, *reaches)
    used = [values, edges, weights, totals]
    schedule.launches.append(
        Launch("bins/tally", sharing, ceil_div(workers, group), group, wide, macros, params, [], used)
    )
    total = Reduction(request.name, request.shape, request.dtype, "sum", (0,))
    reduce.plan(schedule, total, totals, operands[-1])
