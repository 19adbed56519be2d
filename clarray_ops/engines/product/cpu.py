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


def suits_strips(job: Job) -> bool:
    """Not if they would walk down the columns of a large matrix one by one."""
    terms, least = job.terms, job.schedule.profile.tuning.narrowest_flat_tile
    return _vectors(job)[1] != "NONE" or not any(
        min(axis.size, terms.size) >= least and abs(axis.strides[form]) < abs(terms.strides[form])
        for axis, form in zip(job.matrices()[:2], (A, B), strict=True)
    )


def _vectors(job: Job) -> tuple[Job, str]:
    """The job with its operands in the order that the kernel needs, and its VECTORS."""
    lanes, terms = _lanes(job), job.terms
    if job.work.kind == "c":
        return job, "NONE"
    if terms.strides[:2] == (1, 1) and terms.size >= lanes:
        return job, "TERMS"
    runs = (one for one in (job, job.swapped()) if any(_is_run(axis, lanes) for axis in one.outputs))
    return next(((one, "COLUMNS") for one in runs), (job, "NONE"))


def strips(job: Job) -> Job:
    profile, tuning, lanes = job.schedule.profile, job.schedule.profile.tuning, _lanes(job)
    job, vectors = _vectors(job)

    def split(job: Job) -> tuple[Axis, list[Axis]]:
        axes = job.outputs
        runs = [axis for axis in axes if _is_run(axis, lanes)] if vectors == "COLUMNS" else []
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


def _is_run(axis: Axis, lanes: int) -> bool:
    """Whether b is contiguous along it, while a stays still."""
    return axis.size >= lanes and axis.strides[:2] == (0, 1)
