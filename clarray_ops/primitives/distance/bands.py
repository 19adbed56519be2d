"""The pass along one axis, which kernels/distance/distance.h describes."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from clarray_ops.arguments.common import DType, real_dtype
from clarray_ops.core.arithmetic import ceil_div, power_of_two_above, power_of_two_within
from clarray_ops.core.elements import value_type
from clarray_ops.core.layout import Space
from clarray_ops.core.schedule import Macros, Params, View
from clarray_ops.primitives.distance.problem import BAND, Problem

WORD_PAIR = np.dtype(np.uint64)
STRIP = 64  # lines, whose bytes fill a cache line
# In the first pass all metrics choose the same sites, so up to the painting one build serves them.
_ANY_METRIC: Macros = {"BINARY": 1, "METRIC": "TAXICAB", "COST": "uint", "NONE": "0", "SPACED": 0}


class Planes(NamedTuple):
    """What a pass reads or writes."""

    costs: View | None
    keys: View | None = None


class Pass:
    """The first of a whole transform reads the input itself."""

    def __init__(self, problem: Problem, axis: int, source: Planes, *, is_binary: bool) -> None:
        self.problem, self.axis, self.source, self.is_binary = problem, axis, source, is_binary
        self.length = problem.request.image[axis]
        self.lines, self.bands = problem.size // self.length, ceil_div(self.length, BAND)
        self.tasks, self.task_bytes = self.lines * self.bands, 8 * min(self.length, BAND)
        self.macros: Macros = _ANY_METRIC if is_binary else {"BINARY": 0}
        self.params: Params = {
            "lines": self.lines,
            "length": self.length,
            "bands": self.bands,
            "half_tree": power_of_two_above(self.bands) // 2,
            "pitch": self.lines + problem.padding(axis),
            "spacing": problem.spacings[axis].tobytes(),
        }

    def plan(self, target: Planes, next_axis: int | None) -> None:
        problem, scratch = self.problem, self.problem.schedule.scratch
        links = hulls = scratch((self.tasks,), WORD_PAIR)
        cuts = scratch((self.tasks,), problem.index) if self.bands > 1 else None
        line = [None if self.is_binary else self.source.costs, hulls, cuts]
        if self.is_binary and self.source.costs:
            self._first_hulls(self.source.costs, hulls)
        else:
            self._hulls(line[:2])
        if cuts:
            self._cuts(line)
            links = scratch((self.tasks,), WORD_PAIR)
            problem.launch("trim", self.tasks, self.task_bytes, self.macros, self.params, [], [*line, links])
        self._paint([*line, links], target, next_axis)

    def _hulls(self, operands: list[View | None]) -> None:
        group, work = (
            self.problem.group_size(BAND * self.problem.cost.itemsize),
            (self.tasks, self.task_bytes),
        )
        self.problem.launch("hull", *work, self.macros, self.params, [None], operands, group=group)

    def _first_hulls(self, source: View, hulls: View) -> None:
        problem, profile, layout = self.problem, self.problem.schedule.profile, source.layout
        later = slice(None, self.axis, -1)  # the axes before have length 1
        lines = Space.over(layout.shape[later], *[layout.steps[later]] * 2).ordered(lambda _: 0)
        macros = {**self.macros, **_site_test(layout.dtype, problem.request.gives == "labels")}
        params = {**self.params, "pitch": layout.steps[self.axis] if layout.shape else 0}
        are_adjacent = lines.fastest == (self.lines, (1, 1)) and layout.dtype.itemsize <= 8
        if profile.gpu or self.lines < STRIP or not are_adjacent:
            problem.launch("hull", self.tasks, self.task_bytes, macros, params, [(lines,)], [source, hulls])
            return
        macros |= {"LANES": profile.tuning.cpu_lanes, "STRIP": STRIP}
        params["strips"] = strips = ceil_div(self.lines, STRIP)
        problem.launch(
            "strips", strips * self.bands, STRIP * self.task_bytes, macros, params, [], [source, hulls]
        )

    def _cuts(self, line: list[View | None]) -> None:
        """As many levels in a launch as a group's share of nodes allows."""
        profile = self.problem.schedule.profile
        tuning, child = profile.tuning, 1
        while child < self.bands:
            nodes = power_of_two_above(ceil_div(self.bands, 2 * child))
            across = min(tuning.distance_nodes // nodes, self.lines // (4 * profile.compute_units))
            across = power_of_two_within(max(across, min(tuning.distance_lines, self.lines)))
            nodes = min(nodes, power_of_two_within(tuning.distance_nodes // across))
            blocks, last = ceil_div(self.lines, across), child * nodes
            params = {
                **self.params, "blocks": blocks, "across_bits": across.bit_length() - 1,
                "first_child": child, "last_child": last,
            }  # fmt: skip
            tasks, work = blocks * ceil_div(self.bands, 2 * last), across * nodes * self.task_bytes
            self.problem.launch("cuts", tasks, work, self.macros, params, [], line, shared=True)
            child = 2 * last

    def _paint(self, line: list[View | None], target: Planes, next_axis: int | None) -> None:
        problem, image = self.problem, self.problem.request.image
        macros: dict[str, str | int] = {"BINARY": int(self.is_binary), "KEYS": int(bool(target.keys))}
        macros["CHAINED"] = int(bool(self.source.keys))
        params = {
            **self.params,
            "width_bits": (min(self.length, BAND) - 1).bit_length(),
            "axis": self.axis,
            "key_step": math.prod(image[self.axis + 1 :]),
        }
        if next_axis is not None:
            params |= {"row_lines": self.lines // image[next_axis], "padding": problem.padding(next_axis)}
        if target.costs and next_axis is None and problem.request.metric == "euclidean":
            own_macros, own_params = problem.roots()
            macros, params = {**macros, **own_macros}, {**params, **own_params}
        elif target.costs:
            macros["OUT"] = value_type(problem.cost)
        kept = problem.cost.itemsize * bool(target.costs) + problem.index.itemsize * bool(target.keys)
        problem.launch(
            "paint", self.tasks, self.task_bytes, macros, params, [problem.axes(), problem.spacings],
            [*line, self.source.keys, *target], group=problem.group_size((BAND + 1) * kept + 9),
        )  # fmt: skip


def bits_type(dtype: DType) -> str:
    """In which any device moves such an element."""
    return "ulong2" if dtype.itemsize > 8 else value_type(np.dtype(f"u{dtype.itemsize}"))


def _site_test(dtype: DType, inverted: bool) -> Macros:
    """A float is zero if all bits are but the sign."""
    bits = "(x).s0 | (x).s1" if dtype.itemsize > 8 else "x"
    if dtype.kind in "fc":
        size = real_dtype(dtype).itemsize
        magnitude = ("7f" + "ff" * (size - 1)) * (min(dtype.itemsize, 8) // size)
        bits = f"({bits}) & ({'ulong' if dtype.itemsize > 8 else 'IN'})0x{magnitude}"
    return {"IN": bits_type(dtype), "IS_SITE(x)": f"(({bits}) {'!=' if inverted else '=='} (uchar)0)"}
