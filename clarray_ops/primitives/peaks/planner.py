"""The launches that find maxima within labels, and those that space peaks out."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import Shape
from clarray_ops.arguments.formulas import constant
from clarray_ops.arguments.peaks import Maxima, Spacing, Thinning, cells_of
from clarray_ops.core.arithmetic import ceil_div
from clarray_ops.core.elements import BYTE, memory_type
from clarray_ops.core.layout import Space, packed_strides
from clarray_ops.core.schedule import Launch, Macros, Params, Schedule, View
from clarray_ops.primitives.copy.transfer import transfer
from clarray_ops.primitives.flood.keys import as_bits, key_of
from clarray_ops.primitives.map.formulas import compute

EXTENT = np.dtype(np.int32)
SMALL_WINDOW = 512  # cells; a search of more is worth the pass that finds the boxes of the labels


def plan_maxima(schedule: Schedule, request: Maxima, image: View, labels: View, out: View) -> None:
    shape, cells, dtype = request.shape, cells_of(request.window, request.footprint), image.layout.dtype
    offsets, is_boxed = np.argwhere(cells) - np.array(cells.shape) // 2, not _narrows_inward(cells)
    offsets = offsets if is_boxed else offsets[(abs(offsets) < shape).all(axis=1)]
    table = np.vstack([shape, offsets[np.lexsort([(offsets**2).sum(axis=1), abs(offsets).max(axis=1)])]])
    params = {"neighbours": len(offsets), "bounded": int(not is_boxed and len(offsets) > SMALL_WINDOW)}
    has_boxes = is_boxed or bool(params["bounded"])

    key = key_of(0, dtype)
    keys, varied = schedule.scratch(shape, key.dtype), schedule.scratch((request.labels,), BYTE)
    compute(schedule, key, as_bits(image), keys)
    compute(schedule, constant(cells.size == 1, BYTE), varied)  # without neighbours, no label counts as flat
    boxes = schedule.scratch((request.labels, len(shape), 2), EXTENT) if has_boxes else None
    if boxes:
        compute(schedule, constant(np.iinfo(EXTENT).min, EXTENT), boxes)
    macros: Macros = {
        "KEY": memory_type(key.dtype), "LABEL": memory_type(labels.layout.dtype),
        "FLOATING": int(dtype.kind == "f"), "BOXED": int(is_boxed),
    }  # fmt: skip
    for step in ["extents"] * has_boxes + ["maxima", "loners"]:
        operands = [keys, labels, boxes, varied, out]
        _launch(schedule, "maxima", step, shape, out.layout.size, macros, params, table, operands)


def plan_thinning(schedule: Schedule, request: Thinning, source: View, cells: View, *operands: View) -> None:
    order, *labels, state = operands
    if source.slot != state.slot:
        transfer(schedule, source, state)
    tuning, shape, count = schedule.profile.tuning, request.image, request.peaks
    macros = {"COUNT": memory_type(request.dtype)}
    if labels:
        macros["LABEL"] = memory_type(labels[0].layout.dtype)
    reach = [min(int(request.spacing.distance), n - 1) for n in shape]
    table = np.concatenate([packed_strides(shape), reach, _row_reaches(request.spacing, reach).ravel()])
    rounds = max(2, min(2 << request.batch, tuning.flood_launches // 2))
    steps = (
        ["rank"] * (request.batch == 0) + ["claim", "clear"] * rounds if schedule.profile.gpu else ["serial"]
    )
    for number, step in enumerate(steps):
        params = {"count": count, "budget": tuning.spacing_batch, "reports": int(number >= len(steps) - 2)}
        views = [cells, order, labels[0] if labels else None, state]
        _launch(
            schedule, "spacing", step, shape, 1 if step == "serial" else count, macros, params, table, views
        )


def _narrows_inward(cells: NDArray[np.bool_]) -> bool:
    """Whether no step toward the centre leaves it. A label's box then makes no difference."""
    for axis, n in enumerate(cells.shape):
        lines = np.moveaxis(cells, axis, 0)
        if (lines[: n // 2] > lines[1 : n // 2 + 1]).any() or (
            lines[n // 2 + 1 :] > lines[n // 2 : -1]
        ).any():
            return False
    return True


def _row_reaches(spacing: Spacing, reach: list[int]) -> NDArray[np.int64]:
    """By bisection, for each distance along the other axes. It is -1 if nothing in that row is near."""
    others = list(np.ix_(*[np.arange(n + 1.0) for n in reach[:-1]]))
    found = np.full([n + 1 for n in reach[:-1]], -1, np.int64)
    for bit in reversed(range((reach[-1] + 1).bit_length())):
        further = found + (1 << bit)
        found = np.where((further <= reach[-1]) & spacing.is_near([*others, further * 1.0]), further, found)
    return found


def _launch(
    schedule: Schedule, kernel: str, step: str, shape: Shape, tasks: int, macros: Macros, params: Params,
    table: NDArray[Any], operands: list[View | None],
) -> None:  # fmt: skip
    profile, rank = schedule.profile, len(shape)
    group, share = (profile.group_size, 1) if profile.gpu else (1, profile.tasks_per_group(tasks, 1 + rank))
    space = Space.over(shape[::-1], *map(tuple, np.eye(rank, dtype=int)[:, ::-1].tolist()))
    groups, wide = ceil_div(tasks, group * share), schedule.is_wide(space.size, table.size)
    macros = {"FORMS": rank, "STEP": step.upper(), **macros}
    params = {"tasks": tasks, "tasks_per_group": share, **params}
    schedule.launches.append(
        Launch(f"peaks/{kernel}", step, groups, group, wide, macros, params, [(space,), table], operands)
    )
