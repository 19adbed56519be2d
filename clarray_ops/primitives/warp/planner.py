"""The launch of a warp, in the terms of kernels/warp/warp.h."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from clarray_ops.arguments.formulas import Special, Term
from clarray_ops.arguments.warps import TAP_MODES, Warp
from clarray_ops.core.arithmetic import ceil_div, even_share, power_of_two_above, round_up
from clarray_ops.core.borders import MODES
from clarray_ops.core.layout import Axis, Space
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.core.schedule import Launch, Schedule, View
from clarray_ops.primitives.map.formulas import compute
from clarray_ops.primitives.warp.conversions import conversions

BOUNDS = {"constant": 1, "wrap": 2}
CPU_LANES = 8
SHORTEST_ROW = 16  # a shorter axis is x only if all are


class Line(NamedTuple):
    """An axis of the result."""

    m: int = 1
    in_stride: int = 0  # if it is a batch
    out_stride: int = 0
    steps: tuple[int, ...] = ()  # in the forms from AT_MAP on
    map: int = -1  # its column, or its stride in the list

    def axis(self, size: int, x: int = 0, y: int = 0) -> Axis:
        strides = (self.in_stride, self.out_stride, x, y, *self.steps)
        return Axis(1, strides).every(size, ceil_div(self.m, size))

    def params(self, prefix: str) -> dict[str, int]:
        fields = {"m": self.m, "in": self.in_stride, "out": self.out_stride, "map": self.map}
        return {f"{prefix}_{name}": value for name, value in fields.items()}


class Tile(NamedTuple):
    width: int
    height: int
    lanes: int
    span: int
    downward: bool = False
    team: int = 1


def plan(schedule: Schedule, request: Warp, source: View, map: View, *operands: View) -> None:
    offsets, target, profile = operands[0] if operands[1:] else None, operands[-1], schedule.profile
    dtypes = source.layout.dtype, map.layout.dtype, offsets and offsets.layout.dtype
    macros, params = conversions(profile, request, *dtypes)
    if not source.layout.size:
        compute(schedule, Term(Special.CONSTANT, request.dtype, (), params["fill"]), target)
        return
    lines, origin = _lines(request, source, map, target, affine=offsets is not None)
    lines.append(Line(steps=(0,) * len(origin)))  # for a result of one axis
    x, y, *others = sorted(lines, key=lambda line: line.m < SHORTEST_ROW)
    # Longer spans share more of a map's set-up, as long as they leave a GPU enough work-items.
    longest = profile.tuning.warp_span if offsets else profile.tuning.listed_span
    tile = _tile(profile, x, y, min(longest, target.layout.size // profile.workers))
    # The channels of a tile follow each other, and find its inputs in the cache.
    channels = [line.axis(1) for line in others if abs(line.out_stride) < abs(x.out_stride)]
    slower = [line.axis(1) for line in others if abs(line.out_stride) >= abs(x.out_stride)]
    axes = [*channels, x.axis(tile.width, x=1), y.axis(tile.height, y=1), *slower]
    tiles = Space.of(axes, (0, 0, 0, 0, *origin))

    table = _sources(request, source, map, offsets)
    taps, rank = request.order + 1, len(request.axes)
    macros = {
        **macros, "ORDER": request.order, "RANK": rank, "TAP_ROWS": taps ** (rank - 1),
        "PUT_WIDTH": tile.lanes, "ADJACENT": int(table[0][1] == 1), "ON_CPU": int(not profile.gpu),
        "AT_ONCE": 1 if profile.gpu else profile.tuning.cpu_warp_span // tile.lanes,
        **({"COLUMNS": len(origin)} if offsets else {}),
    }  # fmt: skip
    per_group = (
        1 if profile.gpu else profile.tasks_per_group(tiles.size, 4 * tile.width * tile.height * taps**rank)
    )
    params = {
        **params, **x.params("x"), **y.params("y"), "tasks": tiles.size, "tasks_per_group": per_group,
        "mode": MODES.index(TAP_MODES[request.mode]), "bounds": BOUNDS.get(request.mode, 0),
        "margin": request.margin, "centred": request.centred, "diagonal": len(map.layout.shape) == 1,
        "column_stride": map.layout.steps[1] if map.layout.shape[1:] else 0, "tile_width": tile.width,
        "tile_height": tile.height, "team_bits": tile.team.bit_length() - 1, "span": tile.span,
        "downward": tile.downward,
    }  # fmt: skip
    spans = source.layout.reach, map.layout.reach
    wide = schedule.is_wide(tiles.reach, *spans, *[2 * (n + abs(start)) for n, _, start, *_ in table])
    schedule.launches.append(
        Launch(
            "warp/splines", "affine" if offsets else "listed", ceil_div(tiles.size, per_group),
            profile.small_group_size if profile.gpu else 1, wide, macros, params,
            [(tiles,), np.array(table, np.int64)], [source, map, offsets, target],
        )
    )  # fmt: skip


def _lines(
    request: Warp, source: View, map: View, target: View, *, affine: bool
) -> tuple[list[Line], list[int]]:
    """The fastest first, and the forms from AT_MAP on of the first result."""
    columns, lines = request.columns(len(source.layout.shape)), []
    for axis, (m, stride) in enumerate(zip(request.shape, target.layout.steps, strict=True)):
        if not affine:
            lines.append(Line(m, 0, stride, (map.layout.steps[1 + axis],), map.layout.steps[1 + axis]))
        elif axis in columns:
            lines.append(Line(m, 0, stride, tuple([int(k == axis) for k in columns]), columns.index(axis)))
        else:
            lines.append(Line(m, source.layout.steps[axis], stride, (0,) * len(columns)))
    origin = [request.first[axis] if request.first else 0 for axis in columns] if affine else [0]
    return sorted(lines, key=lambda line: (line.m == 1, abs(line.out_stride))), origin


def _sources(request: Warp, source: View, map: View, offsets: View | None) -> list[tuple[int, ...]]:
    """The fastest first."""
    shape, steps = source.layout.shape, source.layout.steps
    down, across, *_ = *(offsets.layout.steps if offsets else ()), 0, 0  # they may be a matrix's last column
    rows = [
        (
            shape[axis], steps[axis], request.starts[row] if request.starts else 0, row,
            row * map.layout.steps[0],
            row * down + len(request.axes) * across,
        )
        for row, axis in enumerate(request.axes)
    ]  # fmt: skip
    return sorted(rows, key=lambda row: (row[0] == 1, abs(row[1])))


def _tile(profile: DeviceProfile, x: Line, y: Line, longest: int) -> Tile:
    tuning = profile.tuning
    if not profile.gpu:
        lanes = min(CPU_LANES, tuning.cpu_lanes)
        height = even_share(y.m, tuning.warp_tile_height)
        width = even_share(x.m, tuning.warp_tile_width * tuning.warp_tile_height // height)
        return Tile(round_up(width, lanes), height, lanes, tuning.cpu_warp_span)
    group, lanes = profile.small_group_size, tuning.warp_rows
    if y.m < lanes:
        return Tile(group * lanes, 1, lanes, lanes, False, group)
    span = round_up(even_share(y.m, max(lanes, longest)), lanes)
    team = min(group, max(tuning.warp_team, group // power_of_two_above(ceil_div(y.m, span))))
    return Tile(team, group // team * span, lanes, span, True, team)
