"""Counts, through atomics or in a table for each work-item; or for weights, a measurement of each bin."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from clarray_ops.arguments.bins import Tally
from clarray_ops.arguments.common import real_dtype
from clarray_ops.arguments.measurements import Measurement
from clarray_ops.core.arithmetic import ceil_div, power_of_two_within, round_up
from clarray_ops.core.elements import load, memory_type, value_type
from clarray_ops.core.layout import WORD, Layout
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.core.schedule import Launch, Macros, Schedule, View
from clarray_ops.primitives.measure import planner as measure

COUNT = np.dtype(np.uint32)
MOST_IN_A_ROW = 2**31  # values that one set of such counts may take
GPU_STEP = 16  # the most values that a work-item takes at once
COPIES = 4  # of a small table on a CPU


def plan(schedule: Schedule, request: Tally, values: View, *operands: View, reach: int = 0) -> None:
    """`reach` bounds the offsets of a formula that takes the values' place."""
    edges = None if request.compared_as is None else operands[0]
    if request.weighted:
        _plan_sums(schedule, request, values, edges, *operands[-2:])
    else:
        lines = operands[-2] if request.shape[1:] else None
        _plan_counts(schedule, request, values, edges, lines, operands[-1], reach)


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
    schedule: Schedule, request: Tally, values: View, edges: View | None, lines: View | None, result: View,
    reach: int,
) -> None:  # fmt: skip
    profile, layout = schedule.profile, values.layout
    bins = result.layout.size - request.surveys
    views = {"value_stride": values, "edge_stride": edges, "line_stride": lines}
    params = {"size": layout.size, "bins": bins, "surveys": int(request.surveys)}
    params |= {"between_edges": edges.layout.size - 1 if edges else 0, "line_bins": request.shape[-1]}
    params |= {field: view.layout.steps[0] for field, view in views.items() if view}
    tables = None if profile.gpu else _tables(profile, layout, bins)
    reaches = [view.layout.size * abs(view.layout.steps[0]) for view in views.values() if view]
    wide = schedule.is_wide(layout.size, bins, math.prod(tables or ()), reach, *reaches)

    compared = request.compared_as
    if compared is None:
        compared = np.dtype(np.uint64) if wide or layout.dtype.itemsize > COUNT.itemsize else COUNT
    macros: dict[str, str | int] = {
        "FORMS": 1,
        "IN": memory_type(layout.dtype),
        "VALUE_TYPE": value_type(compared),
        "LOAD(x, n)": load("x", layout.dtype, compared),
        **_access(profile, layout),
    }
    if edges:
        own = edges.layout.dtype
        macros |= {"EDGES": memory_type(own), "LOAD_EDGE(x, n)": load("x", own, compared)}
        macros["FLOATING"] = int(compared.kind == "f")
    if lines:
        macros["LINE"] = value_type(lines.layout.dtype)
    if tables:
        launch = Launch("bins/tables", "own", 1, 1, wide, macros, params, [], [values, edges, lines])
        _in_tables(schedule, launch, tables, result)
    else:
        operands = [values, edges, lines, result]
        _by_atomics(
            schedule, Launch("bins/tally", "", 1, profile.group_size, wide, macros, params, [], operands)
        )


def _access(profile: DeviceProfile, values: Layout) -> Macros:
    is_dense = values.steps == (1,)
    if not profile.gpu:
        return {"LANES": profile.tuning.cpu_lanes, "ACCESS": "PLAIN" if is_dense else "SPACED"}
    if is_dense and not values.misalignment:
        return {"LANES": WORD // values.dtype.itemsize, "ACCESS": "ALIGNED"}
    return {"LANES": 1, "ACCESS": "SPACED"}


def _by_atomics(schedule: Schedule, launch: Launch) -> None:
    profile, tuning, group = schedule.profile, schedule.profile.tuning, launch.group_size
    size, bins = int(launch.params["size"]), int(launch.params["bins"])
    local_bins = power_of_two_within(min(tuning.local_bins, profile.local_share // COUNT.itemsize))
    sharing = schedule.choose({name: name for name in ["local"] * (bins <= local_bins) + ["global"]})
    macros: Macros = {"SHARING": sharing.upper(), "LOCAL_BINS": local_bins, "RACY": int(profile.racy_words)}
    launch = replace(launch, variant=sharing, macros={**launch.macros, **macros})

    clearing = {**launch.params, "size": 0, "is_extra": 1}
    schedule.launches.append(
        replace(launch, groups=ceil_div(min(bins, 4 * profile.workers), group), params=clearing)
    )
    wanted = max(ceil_div(size, MOST_IN_A_ROW), profile.workers // group)
    share = round_up(max(ceil_div(size, wanted), 1), group * GPU_STEP)
    groups = max(1, ceil_div(size, share))
    schedule.launches.append(replace(launch, groups=groups, params={**launch.params, "share": share}))


def _tables(profile: DeviceProfile, values: Layout, bins: int) -> tuple[int, int, int]:
    """How many, the copies in each, and the words of a copy."""
    tuning, size, pitch = profile.tuning, values.size, bins + profile.tuning.cpu_lanes
    room = max(tuning.private_bins_bytes, values.nbytes) // (pitch * COUNT.itemsize)
    cheap = max(profile.compute_units, size // (COPIES * pitch * tuning.own_tables_share))
    worthwhile = size // max(bins, tuning.bytes_per_group // COUNT.itemsize)
    rows = max(1, ceil_div(size, MOST_IN_A_ROW), min(profile.workers, room, cheap, worthwhile))
    rows -= rows % profile.compute_units * (profile.compute_units < rows and size < MOST_IN_A_ROW)
    return rows, COPIES if bins <= tuning.copied_bins and size >= rows * COPIES * pitch else 1, pitch


def _in_tables(schedule: Schedule, launch: Launch, shape: tuple[int, int, int], result: View) -> None:
    tables, (rows, copies, pitch) = schedule.scratch(shape, COUNT), shape
    params, cells = {**launch.params, "rows": rows, "copies": copies, "pitch": pitch}, result.layout.size
    share = ceil_div(int(params["size"]), rows)
    added = schedule.profile.tasks_per_group(cells, rows * COUNT.itemsize)
    steps: list[tuple[int, dict[str, int], View | None]]
    if rows == 1 and added == cells:
        steps = [(1, {"share": max(share, cells), "is_alone": 1}, result)]
    else:
        steps = [
            (rows, {"share": share}, None),
            (ceil_div(cells, added), {"share": added, "is_extra": 1}, result),
        ]
    for groups, own, written in steps:
        operands = [*launch.operands, tables, written]
        schedule.launches.append(replace(launch, groups=groups, params={**params, **own}, operands=operands))
