"""A sort by score, and then two launches for each block of boxes. kernels/nms/nms.h explains the terms."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clarray_ops.arguments.common import DType
from clarray_ops.arguments.sorting import INDEX, Sorting
from clarray_ops.arguments.vision.boxes import Suppression
from clarray_ops.core.arithmetic import ceil_div, power_of_two_within, round_up
from clarray_ops.core.elements import bits_of, load, memory_type, value_type
from clarray_ops.core.schedule import Launch, Macros, Params, Schedule, View
from clarray_ops.primitives.sort import planner as sort

FLAGS = np.dtype(np.uint32)
WORD_BITS = 32


@dataclass(frozen=True)
class Boxes:
    """What all launches of a call have."""

    schedule: Schedule
    count: int
    macros: Macros
    params: Params
    operands: Sequence[View | None]

    def launch(
        self, kernel: str, variant: str, tasks: int, group: int, scratch: View, macros: Macros, **params: int
    ) -> None:
        share = params.get("tasks_per_group", 1)
        wide = self.schedule.is_wide(*[x.layout.reach for x in (*self.operands, scratch) if x])
        self.schedule.launches.append(
            Launch(
                f"nms/{kernel}", variant, ceil_div(tasks, share), group, wide, {**self.macros, **macros},
                {**self.params, "tasks": tasks, "tasks_per_group": share, **params}, [],
                [*self.operands, scratch],
            )
        )  # fmt: skip


def plan(schedule: Schedule, request: Suppression, threshold: View, boxes: View, *operands: View) -> None:
    scores, *classes, result = operands
    count, work, profile = request.shape[0] - 1, threshold.layout.dtype, schedule.profile
    order = schedule.scratch((count,), INDEX)
    sort.plan(schedule, Sorting(request.name, (count,), INDEX, 0, True, True), scores, order, varies=True)

    stored, ranked = boxes.layout.dtype, scores.layout.dtype
    macros: dict[str, str | int] = {
        "FORMS": 1,
        "IN": memory_type(stored),
        "REAL": value_type(work),
        "LOAD(x, n)": load("(x)", stored, work),
    }
    if ranked.kind == "f":
        macros["SCORE"] = memory_type(bits_of(ranked))
    params = {"count": count, "score_stride": scores.layout.steps[0]}
    params["box_stride"], params["corner_stride"] = boxes.layout.steps
    for view in classes:
        kind = view.layout.dtype
        macros |= {
            "STORED_CLASS": memory_type(kind),
            "CLASS": value_type(kind),
            "LOAD_CLASS(x, n)": load("(x)", kind, kind),
        }
        params["class_stride"] = view.layout.steps[0]

    block = profile.tuning.suppressed_block if profile.gpu else profile.tuning.cpu_suppressed_block
    dropped = schedule.scratch((min(block, count),), FLAGS) if count > block else None
    views = [threshold, boxes, scores, classes[0] if classes else None, order, dropped, result]
    (_by_masks if profile.gpu else _by_lists)(Boxes(schedule, count, macros, params, views), block, work)


def _by_masks(boxes: Boxes, block: int, _: DType) -> None:
    profile, pitch = boxes.schedule.profile, round_up(min(block, boxes.count), WORD_BITS)
    group, columns = profile.small_group_size, profile.tuning.suppressed_columns
    resolvers = min(profile.tuning.resolving_items, power_of_two_within(profile.max_group_size))
    masks = boxes.schedule.scratch((pitch // WORD_BITS, pitch), FLAGS)
    for first in range(0, boxes.count, block):
        size = min(block, boxes.count - first)
        rows, own = ceil_div(size, group), {"first": first, "size": size, "pitch": pitch}
        tasks = rows * (ceil_div(size, columns) + ceil_div(first, columns))
        boxes.launch("overlaps", "masks", tasks, group, masks, {"COLUMNS": columns}, rows=rows, **own)
        boxes.launch("resolve", "masks", 1, resolvers, masks, {"BLOCK": block}, **own)


def _by_lists(boxes: Boxes, block: int, work: DType) -> None:
    profile = boxes.schedule.profile
    lanes = min(profile.tuning.cpu_lanes, 2 * profile.tuning.register_bytes // work.itemsize)
    vectors = 6 if "CLASS" in boxes.macros else 5
    listed = boxes.schedule.scratch((ceil_div(boxes.count, lanes), vectors, lanes), work)
    for first in range(0, boxes.count, block):
        size = min(block, boxes.count - first)
        own, macros = {"first": first, "size": size}, {"LANES": lanes, "VECTORS": vectors}
        if first:
            share = profile.tasks_per_group(size, first)
            boxes.launch("lists", "lists", size, 1, listed, macros, tasks_per_group=share, screens=1, **own)
        boxes.launch("lists", "lists", 1, 1, listed, macros, **own)
