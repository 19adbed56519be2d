"""Products where each work-item walks long runs."""

from __future__ import annotations

import math

from clarray_ops.arguments.common import real_dtype
from clarray_ops.engines.product.job import NO_AXIS, A, B, Job
from clarray_ops.plan.arithmetic import ceil_div
from clarray_ops.plan.elements import value_type
from clarray_ops.plan.layout import Axis
from clarray_ops.plan.schedule import Macros


def _lanes(job: Job) -> int:
    tuning = job.schedule.profile.tuning
    return max(2, min(tuning.cpu_lanes, tuning.register_bytes // real_dtype(job.work).itemsize))


def panels(job: Job) -> Job:
    job = job.by_columns()
    profile, tuning, real = job.schedule.profile, job.schedule.profile.tuning, real_dtype(job.work)
    rows, columns, others = job.matrices()
    height, reals = tuning.panel_rows * tuning.block_panels, tuning.block_bytes // real.itemsize
    width = tuning.block_bytes // job.work.itemsize
    tasks = math.prod([ceil_div(rows.size, height), ceil_div(columns.size, width), *(x.size for x in others)])
    job = job.cut(tasks, profile.compute_units, tuning.longest_dot * width, 4 * width, width)
    macros: Macros = {
        "REAL": value_type(real), "LANES": _lanes(job), "ROWS": tuning.panel_rows, "HEIGHT": height,
        "WIDTH": reals, "DEPTH": reals,
    }  # fmt: skip
    job.launch("panels", *job.matrices(), block=(height, width), group=1, macros=macros)
    return job


def strips(job: Job) -> Job:
    profile, tuning, lanes = job.schedule.profile, job.schedule.profile.tuning, _lanes(job)
    is_real, terms = job.work.kind != "c", job.terms
    if any(_is_run(axis, B, A, lanes) for axis in job.outputs):
        job = job.swapped()
    if is_real and terms.strides[:2] == (1, 1) and terms.size >= lanes:
        vectors = "TERMS"
    else:
        vectors = "COLUMNS" if is_real and any(_is_run(axis, A, B, lanes) for axis in job.outputs) else "NONE"

    def split(job: Job) -> tuple[Axis, list[Axis]]:
        axes = job.outputs
        runs = [axis for axis in axes if _is_run(axis, A, B, lanes)] if vectors == "COLUMNS" else []
        # Of few terms, the cost is in finding a task, so the strip is along the longest axis.
        columns = max(runs or axes, key=lambda axis: axis.size, default=NO_AXIS)
        return columns, [axis for axis in axes if axis is not columns]

    columns, others = split(job)
    strip, chains = tuning.product_strip, lanes if vectors == "TERMS" else 1
    tasks = math.prod([ceil_div(columns.size, strip), *(axis.size for axis in others)])
    shortest = max(tuning.shortest_product_piece, tuning.bytes_per_group // columns.size)
    job = job.cut(tasks, profile.compute_units, tuning.longest_dot * chains * 4, shortest, 4 * lanes)
    columns, others = split(job)
    job.launch(
        "strips", NO_AXIS, columns, others, block=(1, strip), group=1, a_row=columns.strides[A],
        macros={"VECTORS": vectors, "LANES": lanes, "STRIP": strip},
    )  # fmt: skip
    return job


def _is_run(axis: Axis, still: int, moving: int, lanes: int) -> bool:
    return axis.size >= lanes and (axis.strides[still], axis.strides[moving]) == (0, 1)
