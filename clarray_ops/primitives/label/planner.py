"""The launches that build a forest of runs, and those that write what it says. See kernels/label/label.h."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import Shape
from clarray_ops.arguments.components import MOST_RUNS, Labelling, Selection, check_runs
from clarray_ops.arguments.formulas import constant
from clarray_ops.core.arithmetic import ceil_div, power_of_two_within
from clarray_ops.core.elements import BOOL, BYTE, bits_of, value_type
from clarray_ops.core.layout import WORD, Axis, Space, packed_strides
from clarray_ops.core.schedule import Launch, Macros, Schedule, Table, View
from clarray_ops.primitives.copy.transfer import transfer
from clarray_ops.primitives.map.formulas import compute

BITS, UINT = 32, np.dtype(np.uint32)
LEFT, RIGHT = 1, 2


def label(schedule: Schedule, request: Labelling, source: View, target: View) -> None:
    if not source.layout.size:
        compute(schedule, constant(0, request.dtype), target)
        return
    forest, tuning = Forest(schedule, request, source), schedule.profile.tuning
    values, totals = forest.for_each_run(), forest.for_each_block()
    forest.launch("flatten", [*forest.views, values, totals], counting=1)
    forest.launch("offsets", [totals], groups=1)
    forest.launch("number", [*forest.views, values, totals])
    lanes, steps, groups = tuning.cpu_lanes, 1, None
    if forest.group > 1:
        lanes, steps = WORD // request.dtype.itemsize, tuning.paint_steps
        groups = ceil_div(source.layout.size, lanes * steps * forest.group)
    macros: Macros = {"OUT": value_type(request.dtype), "LANES": lanes, "STEPS": steps}
    with _dense_target(schedule, target) as out:
        forest.launch("paint", [*forest.views, values, totals, out], macros=macros, groups=groups)


def select(schedule: Schedule, request: Selection, source: View, *others: View) -> None:
    seeds = _truths(schedule, others[0]) if request.seeded else None
    forest = Forest(schedule, request, source)
    if min(request.limit, source.layout.size) > MOST_RUNS // 2:
        raise ValueError(
            f"{request.name}: a size of {request.limit:,} is past the limit of {MOST_RUNS // 2:,}"
        )
    values, limit = forest.for_each_run(), UINT.type(min(request.limit, source.layout.size)).tobytes()
    depths = dict(enumerate(request.depths or ()))
    edges = _edges(request.shape, {axis: depth for axis, depth in depths.items() if depth})
    shared: dict[str, Any] = {"seeded": request.seeded, "limit": limit}
    forest.launch("flatten", [*forest.views, values, None], clearing=1)
    forest.launch("weigh", [seeds, *forest.views, values], [edges], whole=request.depths is None, **shared)
    with _dense_target(schedule, others[-1]) as out:
        forest.launch("select", [seeds, *forest.views, values, out], invert=request.inverted, **shared)


class Forest:
    """Making one plans the launches after which the runs of each component are one tree."""

    def __init__(self, schedule: Schedule, request: Labelling | Selection, source: View) -> None:
        check_runs(request)
        self._schedule, profile, graph, shape = schedule, schedule.profile, request.graph, request.image
        self._runs, words = graph.most_runs(shape), ceil_div(source.layout.size, BITS)
        self.group = profile.group_size if profile.gpu else 1
        span = 1 if self.group > 1 else power_of_two_within(profile.tasks_per_group(words, BITS))
        self._blocks = ceil_div(words, span * self.group)
        self._wide = schedule.is_wide(source.layout.size + BITS * span * self.group)
        self._params = {
            "size": source.layout.size, "words": words, "span": span, "blocks": self._blocks,
            "block_shift": (span * self.group).bit_length() - 1,
        }  # fmt: skip
        self.views = schedule.scratch((words, 4), UINT), self.for_each_block(), self.for_each_run()

        macros: dict[str, str | int] = {}
        if graph.background is None:
            source = _truths(schedule, source)
        else:
            source, macros["VALUE_OF"] = _dense(schedule, source), value_type(bits_of(source.layout.dtype))
        lanes = {"LANES": WORD // source.layout.dtype.itemsize}
        neighbours, axes = _neighbours(shape, graph.offsets(len(shape)), graph.joins_rows(shape))
        self.launch(
            "pack", [source, *self.views[:2]], [axes], macros | lanes,
            along=graph.joins_rows(shape), invert=graph.inverted, background=graph.background or b"",
        )  # fmt: skip
        self.launch("offsets", [self.views[1]], groups=1)
        operands = [source if macros else None, *self.views, schedule.scratch((words,), BYTE)]
        macros["AXES"], tables = len(axes[0].axes), (axes, neighbours)
        self.launch("merge", operands, tables, macros, neighbours=len(neighbours), linking=1)
        if len(neighbours):
            if profile.gpu:  # or each work-item would walk the length of a comb's tooth
                self.launch("flatten", [*self.views, None, None])
            self.launch("merge", operands, tables, macros, neighbours=len(neighbours))

    def for_each_run(self) -> View:
        return self._schedule.scratch((self._runs,), UINT)

    def for_each_block(self) -> View:
        return self._schedule.scratch((self._blocks + 1,), UINT)

    def launch(
        self, kernel: str, operands: Sequence[View | None], tables: Sequence[Table] = (),
        macros: Macros | None = None, *, groups: int | None = None, **params: Any,
    ) -> None:  # fmt: skip
        """By default with a work-group for each block."""
        own = {"RACY": int(self._schedule.profile.racy_words), **(macros or {})}
        self._schedule.launches.append(
            Launch(
                f"label/{kernel}", "runs", groups or self._blocks, self.group, self._wide, own,
                self._params | params, tables, operands,
            )
        )  # fmt: skip


def _neighbours(shape: Shape, offsets: NDArray[np.int8], along: bool) -> tuple[NDArray[Any], tuple[Space]]:
    """The tables of merge.cl. The first of the axes is that of the runs."""
    moving = [axis for axis, n in enumerate(shape) if n > 1][::-1]
    steps = offsets[~np.delete(offsets, moving, axis=1).any(axis=1)][:, moving].astype(np.int64)
    steps = steps[steps[:, 1:].any(axis=1)]  # the others lie within a run
    used = [k for k in range(len(moving)) if k == 0 or steps[:, k].any()]
    axes = _edges(shape, {moving[k]: 1 for k in used})[0].axes or (Axis(1, (1,)),)
    distances = -steps @ np.array(packed_strides(shape), np.int64)[moving]
    starts, ends = ((steps[:, used] == side) @ (1 << np.arange(len(used))) for side in (-1, 1))
    straight = {tuple(step[1:]) for step in steps.tolist() if step[0] == 0}
    corners = [(0, RIGHT, LEFT)[x] * (along and tuple(rest) in straight) for x, *rest in steps.tolist()]
    table = np.stack([distances, starts, ends, np.array(corners, np.int64)], axis=1)
    return table, (Space(axes * (2 if len(axes) == 1 else 1), (0,)),)  # a line shares the build of a plane


def _edges(shape: Shape, depths: dict[int, int]) -> tuple[Space]:
    """The table that `edges_of` takes, for those axes."""
    strides = [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
    axes = [Axis(shape[k] * strides[k], (min(depth, shape[k]) * strides[k],)) for k, depth in depths.items()]
    return (Space(tuple(axes), (0,)),)


def _is_dense(view: View) -> bool:
    return view.layout.c_contiguous and not view.layout.misalignment


def _dense(schedule: Schedule, source: View, dtype: Any = None) -> View:
    if dtype is None and _is_dense(source):
        return source
    copy = schedule.scratch(source.layout.shape, dtype or source.layout.dtype)
    transfer(schedule, source, copy)
    return copy


def _truths(schedule: Schedule, source: View) -> View:
    """As bytes that are zero or not."""
    return _dense(schedule, source, None if source.layout.dtype.itemsize == 1 else BOOL)


@contextlib.contextmanager
def _dense_target(schedule: Schedule, target: View) -> Iterator[View]:
    own = target if _is_dense(target) else schedule.scratch(target.layout.shape, target.layout.dtype)
    yield own
    if own is not target:
        transfer(schedule, own, target)
