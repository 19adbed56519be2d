"""Rows of partial counts, and their sum; or for weights, a measurement of each bin."""

from __future__ import annotations

import numpy as np

from clarray_ops.arguments.bins import Tally
from clarray_ops.arguments.common import real_dtype
from clarray_ops.arguments.formulas import constant
from clarray_ops.arguments.measurements import Measurement
from clarray_ops.arguments.reductions import Reduction
from clarray_ops.core.arithmetic import ceil_div, power_of_two_within, round_up
from clarray_ops.core.elements import load, memory_type, value_type
from clarray_ops.core.schedule import Launch, Schedule, View
from clarray_ops.primitives.map.formulas import compute
from clarray_ops.primitives.measure import planner as measure
from clarray_ops.primitives.reduce import planner as reduce

COUNT, NUMBER = np.dtype(np.uint32), np.dtype(np.int64)
MOST_IN_A_ROW = 2**31


def plan(schedule: Schedule, request: Tally, values: View, *operands: View) -> None:
    edges = None if request.compared_as is None else operands[0]
    if request.weighted:
        _plan_sums(schedule, request, values, edges, *operands[-2:])
    else:
        _plan_counts(
            schedule, request, values, edges, operands[-2] if request.shape[1:] else None, operands[-1]
        )


def _plan_sums(
    schedule: Schedule, request: Tally, values: View, edges: View | None, weights: View, result: View
) -> None:
    def part(view: View, which: int) -> View:
        dtype = real_dtype(view.layout.dtype)
        slot, layout = schedule.part(view, view.layout.shape, view.layout.strides, which * dtype.itemsize)
        return View(slot, layout._replace(dtype=dtype))

    dtype = real_dtype(request.dtype)
    statistic = "wrapped" if dtype.kind in "iu" else "single" if dtype == np.float32 else "sum"
    sums = Measurement(*request[:2], dtype, (statistic,), "edges" if edges else "range")
    for which in range(2 if request.dtype.kind == "c" else 1):
        index = [edges] if edges else []
        measure.plan(schedule, sums, values, part(weights, which), *index, part(result, which))


def _plan_counts(
    schedule: Schedule, request: Tally, values: View, edges: View | None, lines: View | None, result: View
) -> None:
    profile, tuning = schedule.profile, schedule.profile.tuning
    bins, size = result.layout.size, values.layout.size
    local_bins = power_of_two_within(min(tuning.local_bins, profile.local_share // COUNT.itemsize))
    eligible = ["local"] * (bins <= local_bins) + ["global"] if profile.gpu else ["own"]
    sharing = schedule.choose({name: name for name in eligible})
    rows = max(1, ceil_div(size, MOST_IN_A_ROW))
    workers = max(1, min(profile.workers, size // tuning.fewest_slots_per_item))
    group = profile.group_size if profile.gpu else 1
    groups = max(rows, ceil_div(workers, group))
    if sharing == "own":
        room = max(tuning.private_bins_bytes, values.layout.nbytes) // (bins * COUNT.itemsize)
        cheap = max(profile.compute_units, size // (bins * tuning.own_tables_share))
        rows = groups = max(rows, min(workers, room, cheap, size // max(bins, tuning.slots_per_item)))

    compared = NUMBER if request.compared_as is None else request.compared_as
    macros: dict[str, str | int] = {
        "FORMS": 1,
        "IN": memory_type(values.layout.dtype),
        "LOAD(x, n)": load("x", values.layout.dtype, compared),
        "SHARING": sharing.upper(),
        "LOCAL_BINS": local_bins,
        "RACY": int(profile.racy_words),
    }
    if edges:
        own = edges.layout.dtype
        macros |= {
            "EDGES": memory_type(own),
            "EDGE": value_type(compared),
            "LOAD_EDGE(x, n)": load("x", own, compared),
        }
    if lines:
        macros["LINE"] = value_type(lines.layout.dtype)
    views = {"value_stride": values, "edge_stride": edges, "line_stride": lines}
    params = {"size": size, "share": round_up(ceil_div(size, groups), group), "bins": bins, "rows": rows}
    params |= {"between_edges": edges.layout.size - 1 if edges else 0, "line_bins": request.shape[-1]}
    params |= {field: view.layout.steps[0] for field, view in views.items() if view}

    totals = schedule.scratch((rows, *request.shape), COUNT)
    compute(schedule, constant(0, COUNT), totals)
    reaches = [view.layout.size * abs(view.layout.steps[0]) for view in views.values() if view]
    wide = schedule.is_wide(size, rows * bins, *reaches)
    schedule.launches.append(
        Launch("bins/tally", sharing, groups, group, wide, macros, params, [], [values, edges, lines, totals])
    )
    reduce.plan(schedule, Reduction(request.name, request.shape, request.dtype, "sum", (0,)), totals, result)
